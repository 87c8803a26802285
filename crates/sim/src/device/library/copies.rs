//! Asynchronous copies to shared memory.
//!
//! A copy is made at once, but its bytes count as having no value until its thread waits for it.
//! Observers then hear of the store again, so that other threads need a barrier after the wait.

use super::ImpliedAccess;
use crate::code::Pc;
use crate::device::execute::Execution;
use crate::event::AccessKind;
use crate::exec::{Row, UndefinedMark, lanes_where};
use crate::explain;
use crate::finding::FindingKind;
use crate::gpu::WARP_SIZE;
use crate::lanes;
use crate::memory::{PAGE_BYTES, Pointer, PointerRegion};

/// A warp whose threads never wait keeps only this many copies on their way.
const MOST_IN_FLIGHT: usize = 1024;

/// What some lanes of a warp have started to copy with one instruction.
#[derive(Clone)]
pub struct CopyInFlight {
    pc: Pc,
    object: Pointer,
    offsets: Row<WARP_SIZE>,
    bytes: u32,
    lanes: u32,
    /// For each lane, a bit for each word that had a value at its source.
    valued_words: [u8; WARP_SIZE],
    /// For each lane, how many groups its thread has committed since the copy started.
    commits: [u8; WARP_SIZE],
    /// For each lane, the `cuda::barrier` that waits for the copy, or zero.
    barriers: [u64; WARP_SIZE],
}

/// The offset and the width of each word of a copy, or of its one smaller piece.
fn words_of(offset: u32, bytes: u32) -> impl Iterator<Item = (u32, usize)> {
    (offset..offset + bytes).step_by(4).map(move |word| (word, bytes.min(4) as usize))
}

impl Execution<'_, '_> {
    pub(super) fn start_copies(
        &mut self,
        targets: &[u64; WARP_SIZE],
        bytes: u32,
        barriers: [u64; WARP_SIZE],
    ) {
        let mut remaining = self.mask;
        while let Some(first) = lanes(remaining).next() {
            let object = Pointer(targets[first]).base();
            let group = lanes_where::<WARP_SIZE>(|lane| Pointer(targets[lane]).base() == object)
                & remaining;
            remaining &= !group;
            // Hardware makes a copy of any other size, or to other memory, at once.
            if object.region() == PointerRegion::Shared && bytes.is_power_of_two() && bytes <= 16 {
                self.start_copy(CopyInFlight {
                    pc: self.user_pc,
                    object,
                    offsets: targets.map(|target| target as u32),
                    bytes,
                    lanes: group,
                    valued_words: [0; WARP_SIZE],
                    commits: [0; WARP_SIZE],
                    barriers,
                });
            }
        }
    }

    fn start_copy(&mut self, mut copy: CopyInFlight) {
        let Some(buffer) = self.block.shared.get_mut(copy.object.object()) else { return };
        // A lane with an illegal offset has already had its store refused.
        let is_legal = |offset: u32| {
            offset.is_multiple_of(copy.bytes) && offset.saturating_add(copy.bytes) <= buffer.size()
        };
        copy.lanes &= lanes_where::<WARP_SIZE>(|lane| is_legal(copy.offsets[lane]));
        for lane in lanes(copy.lanes) {
            for (word, (offset, width)) in words_of(copy.offsets[lane], copy.bytes).enumerate() {
                let page = buffer.page_mut(offset);
                let at = offset as usize % PAGE_BYTES;
                if page.undefined_bytes(at, width) == 0 {
                    page.undefine(at, width, copy.pc);
                    copy.valued_words[lane] |= 1 << word;
                }
            }
        }
        self.warp.copies.push(copy);
        if self.warp.copies.len() > MOST_IN_FLIGHT {
            let oldest = self.warp.copies.remove(0);
            self.land(&oldest, oldest.lanes);
        }
    }

    pub fn report_read_in_flight(&mut self, mark: UndefinedMark) {
        let code = self.context.code;
        let at = self.user_pc;
        self.fault(FindingKind::Race, &[mark.origin, at], mark.lanes, &|who| {
            explain::read_in_flight(code, mark.origin, at, who)
        });
    }

    pub(super) fn commit_copies(&mut self) {
        for copy in &mut self.warp.copies {
            for lane in lanes(copy.lanes & self.mask).filter(|&lane| copy.barriers[lane] == 0) {
                copy.commits[lane] = copy.commits[lane].saturating_add(1);
            }
        }
    }

    /// `kept` tells how many of its latest groups each lane does not wait for.
    pub(super) fn await_copies(&mut self, kept: &[u64; WARP_SIZE]) {
        self.land_where(|copy, lane| u64::from(copy.commits[lane]) > kept[lane]);
    }

    pub(super) fn await_copies_of(&mut self, barriers: &[u64; WARP_SIZE]) {
        self.land_where(|copy, lane| copy.barriers[lane] == barriers[lane]);
    }

    fn land_where(&mut self, is_awaited: impl Fn(&CopyInFlight, usize) -> bool) {
        let mut copies = std::mem::take(&mut self.warp.copies);
        for copy in &mut copies {
            let landing =
                lanes_where::<WARP_SIZE>(|lane| is_awaited(copy, lane)) & copy.lanes & self.mask;
            if landing != 0 {
                copy.lanes &= !landing;
                self.land(copy, landing);
            }
        }
        copies.retain(|copy| copy.lanes != 0);
        self.warp.copies = copies;
    }

    /// Lets a copy arrive in some lanes: its bytes get their values, and observers hear the store.
    fn land(&mut self, copy: &CopyInFlight, landing: u32) {
        let buffer = &mut self.block.shared[copy.object.object()];
        let mut overwritten = 0;
        for lane in lanes(landing) {
            for (word, (offset, width)) in words_of(copy.offsets[lane], copy.bytes).enumerate() {
                if copy.valued_words[lane] >> word & 1 == 1 {
                    let page = buffer.page_mut(offset);
                    let at = offset as usize % PAGE_BYTES;
                    overwritten |= u32::from(page.undefined_bytes(at, width) == 0) << lane;
                    page.set_defined(at, width, true);
                }
            }
        }

        let code = self.context.code;
        self.fault(FindingKind::Race, &[copy.pc, self.user_pc], overwritten, &|who| {
            explain::written_in_flight(code, copy.pc, who)
        });
        let CopyInFlight { pc, object, offsets, bytes, .. } = *copy;
        self.announce_implied(ImpliedAccess {
            pc,
            kind: AccessKind::Write,
            object,
            offsets,
            lanes: landing,
            width: bytes,
        });
    }
}
