//! Who has used which bytes of one object since the host last waited for everything.
//!
//! Uses are kept by line, and those of whole lines by stretches of 128 lines, so that a large copy
//! is quick to check.

use rustc_hash::FxHashMap;

use crate::check::lines::{LINE_BYTES, line_masks};
use crate::code::Pc;
use crate::device::{StreamClock, WorkId};
use crate::event::AccessKind;
use crate::finding::Moment;

const STRETCH_LINES: u64 = 128;
/// Of more unordered uses of one line than this, the oldest are forgotten.
const MAX_USES: usize = 64;

/// The piece of work that uses some memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Actor {
    Host { launches_made: u32 },
    Kernel { work: WorkId, host_index: u32, launch_pc: Pc },
    Copy(WorkId),
}

/// One actor's reads, writes or atomics of some bytes.
#[derive(Clone, Copy)]
pub struct MemoryUse {
    pub actor: Actor,
    pub kind: AccessKind,
    /// The latest instruction that made such an access.
    pub pc: Pc,
    pub moment: Option<Moment>,
}

impl MemoryUse {
    /// Whether the two race if they share a byte and nothing orders them.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        use AccessKind::{Atomic, Read};
        !matches!((self.kind, other.kind), (Read, Read) | (Atomic(_), Atomic(_)))
    }
}

/// A use that is to be checked.
pub struct NewUse<'a> {
    pub new: MemoryUse,
    /// What the host has waited for, and what the use's own stream has.
    pub after: [&'a StreamClock; 2],
    /// Whether to remember the use, because later work may be in no order with it.
    pub is_kept: bool,
    /// A volatile flag is how the host and a kernel are meant to talk while the kernel runs.
    pub is_volatile: bool,
}

impl NewUse<'_> {
    fn follows(&self, old: &MemoryUse) -> bool {
        match (old.actor, self.new.actor) {
            (Actor::Kernel { .. }, _) if self.is_volatile => true,
            (Actor::Kernel { work, .. } | Actor::Copy(work), _) => {
                self.after.iter().any(|point| point.follows(work))
            }
            // Only a launch is run later than it is issued.
            (Actor::Host { launches_made }, Actor::Kernel { host_index, .. }) => {
                launches_made <= host_index
            }
            (Actor::Host { .. }, _) => true,
        }
    }

    fn races_with(&self, old: &MemoryUse) -> bool {
        old.conflicts_with(&self.new) && !self.follows(old)
    }

    /// Whether all that races with `old` in some bytes races with this use of them too.
    fn stands_for(&self, old: &MemoryUse) -> bool {
        let is_host = |actor| matches!(actor, Actor::Host { .. });
        is_host(old.actor) == is_host(self.new.actor)
            && (old.kind == self.new.kind || self.new.kind == AccessKind::Write)
            && self.follows(old)
    }
}

/// Uses, each with a mask of the bytes of a line or the lines of a stretch.
#[derive(Default)]
struct MaskedUses(Vec<(MemoryUse, u128)>);

impl MaskedUses {
    /// A use that races with the newcomer, and the first place that they share.
    fn rival(&self, newcomer: &NewUse, mask: u128) -> Option<(MemoryUse, u64)> {
        let races = |(old, used): &&(MemoryUse, u128)| used & mask != 0 && newcomer.races_with(old);
        let &(old, used) = self.0.iter().find(races)?;
        Some((old, (used & mask).trailing_zeros().into()))
    }

    fn keep(&mut self, newcomer: &NewUse, mask: u128) {
        let new = newcomer.new;
        let is_own = |old: &MemoryUse| old.actor == new.actor && old.kind == new.kind;
        if let Some((old, used)) = self.0.iter_mut().find(|(old, _)| is_own(old)) {
            *old = new;
            *used |= mask;
            return;
        }

        self.0.retain(|(old, used)| used & !mask != 0 || !newcomer.stands_for(old));
        if self.0.len() == MAX_USES {
            let reader = self.0.iter().position(|(old, _)| old.kind == AccessKind::Read);
            self.0.remove(reader.unwrap_or(0));
        }
        self.0.reserve_exact(1);
        self.0.push((new, mask));
    }
}

/// The uses of [`STRETCH_LINES`] consecutive lines.
#[derive(Default)]
struct LineStretch {
    whole_lines: MaskedUses,
    /// The uses of parts of each line, up to the last line that has any.
    lines: Vec<MaskedUses>,
}

/// All remembered uses of one object.
#[derive(Default)]
pub struct ObjectUses {
    /// The stretches, by the number of their first line.
    stretches: FxHashMap<u64, LineStretch>,
}

impl ObjectUses {
    /// Notes a use of a range. Gives an earlier one that races with it, and the offset at which.
    #[inline]
    pub fn add(&mut self, newcomer: &NewUse, offset: u64, bytes: u64) -> Option<(MemoryUse, u64)> {
        const LONG: u64 = 8 * LINE_BYTES;
        if bytes < LONG {
            return self.add_bytes(newcomer, offset, bytes);
        }

        let end = offset + bytes;
        let first_line = offset.div_ceil(LINE_BYTES);
        let end_line = end / LINE_BYTES;
        let mut rival = None;
        if !offset.is_multiple_of(LINE_BYTES) {
            rival = self.add_bytes(newcomer, offset, first_line * LINE_BYTES - offset);
        }
        // A stretch has as many lines as a line has bytes.
        for (first, mask) in line_masks(first_line, end_line - first_line) {
            rival = rival.or(self.add_lines(newcomer, first, mask));
        }
        rival.or(self.add_bytes(newcomer, end_line * LINE_BYTES, end % LINE_BYTES))
    }

    #[inline]
    fn add_bytes(
        &mut self,
        newcomer: &NewUse,
        offset: u64,
        bytes: u64,
    ) -> Option<(MemoryUse, u64)> {
        let mut rival = None;
        for (start, mask) in line_masks(offset, bytes) {
            let line = start / LINE_BYTES;
            let index = (line % STRETCH_LINES) as usize;
            let Some(stretch) = self.stretch(newcomer, line - index as u64) else { continue };

            let of_line = stretch.whole_lines.rival(newcomer, 1 << index);
            let of_line = of_line.map(|(old, _)| (old, mask.trailing_zeros().into()));
            let of_bytes = stretch.lines.get(index).and_then(|uses| uses.rival(newcomer, mask));
            rival = rival.or(of_line.or(of_bytes).map(|(old, byte)| (old, start + byte)));

            if newcomer.is_kept {
                stretch.lines.resize_with(stretch.lines.len().max(index + 1), MaskedUses::default);
                stretch.lines[index].keep(newcomer, mask);
            }
        }
        rival
    }

    fn add_lines(&mut self, newcomer: &NewUse, first: u64, mask: u128) -> Option<(MemoryUse, u64)> {
        let stretch = self.stretch(newcomer, first)?;
        let of_lines = stretch.whole_lines.rival(newcomer, mask);
        let mut rival = of_lines.map(|(old, line)| (old, (first + line) * LINE_BYTES));
        for (line, uses) in (0..).zip(&mut stretch.lines).filter(|(line, _)| mask >> line & 1 == 1)
        {
            let of_bytes = uses.rival(newcomer, u128::MAX);
            rival = rival.or(of_bytes.map(|(old, byte)| (old, (first + line) * LINE_BYTES + byte)));
            if newcomer.is_kept {
                uses.0.retain(|(old, _)| !newcomer.stands_for(old));
            }
        }
        while stretch.lines.pop_if(|uses| uses.0.is_empty()).is_some() {}
        if newcomer.is_kept {
            stretch.whole_lines.keep(newcomer, mask);
        }
        rival
    }

    fn stretch(&mut self, newcomer: &NewUse, first_line: u64) -> Option<&mut LineStretch> {
        if newcomer.is_kept {
            Some(self.stretches.entry(first_line).or_default())
        } else {
            self.stretches.get_mut(&first_line)
        }
    }
}
