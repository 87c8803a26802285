//! How a warp's offsets lie relative to each other. An instruction nearly always repeats a few
//! patterns, so what follows from each is worked out only once.

use warpscope_timing::AccessSummaries;
use wide::u32x4;

use super::traffic::{Footprint, PATTERN_SLOTS, PatternId, extremes};
use crate::code::Pc;
use crate::exec::{LaneSpacing, WarpRow, any_bits, any_bits_of, vector, write_quads};
use crate::gpu::WARP_SIZE;

/// How the offsets of a warp's access lie relative to lane 0's.
#[derive(Clone, Default)]
pub struct Pattern {
    /// From lane 0's offset to each lane's, to the lowest, and to the highest.
    pub steps: WarpRow,
    lowest: u32,
    highest: u32,
    lanes: u32,
    pc: Pc,
    pub shape: LaneSpacing,
    pub id: PatternId,
    pub summaries: AccessSummaries,
}

impl Pattern {
    /// The lowest and the highest offset, where lane 0 has `first`. `None` if they are misaligned,
    /// or too large for any object.
    #[inline(always)]
    pub fn bounds(&self, first: u32, width: u32) -> Option<(u32, u32)> {
        let lowest = first.wrapping_add(self.lowest);
        let highest = first.wrapping_add(self.highest);
        ((lowest | highest) & (1 << 31 | (width - 1)) == 0).then_some((lowest, highest))
    }

    #[inline(always)]
    pub fn footprint<'a>(&self, offsets: &'a WarpRow, width: u32) -> Option<Footprint<'a>> {
        let Self { lanes, shape, id, .. } = *self;
        let (lowest, highest) = self.bounds(offsets[0], width)?;
        Some(Footprint { offsets, lanes, width, lowest, highest, shape, pattern: Some(id) })
    }

    #[inline(always)]
    fn fits(&self, pc: Pc, offsets: &WarpRow, lanes: u32) -> bool {
        let first = u32x4::splat(offsets[0]);
        let differences = |quad| (vector(offsets, quad) - first) ^ vector(&self.steps, quad);
        self.pc == pc && self.lanes == lanes && any_bits_of(u32::MAX, differences) == 0
    }

    #[inline(never)]
    fn learn(&mut self, pc: Pc, offsets: &WarpRow, lanes: u32, width: u32) -> Option<()> {
        if any_bits(offsets, u32::MAX) & (1 << 31 | (width - 1)) != 0 {
            return None;
        }
        let first = u32x4::splat(offsets[0]);
        write_quads(&mut self.steps, u32::MAX, |quad| (vector(offsets, quad) - first).into());
        let (lowest, highest) = extremes(offsets);
        self.lowest = lowest.wrapping_sub(offsets[0]);
        self.highest = highest - offsets[0];
        self.shape = LaneSpacing::of(offsets, lanes, width);
        self.lanes = lanes;
        self.pc = pc;
        self.id = self.id.next_in_slot();
        self.summaries.forget();
        Some(())
    }
}

/// The patterns that were used lately.
#[derive(Clone)]
pub struct Patterns {
    slots: Box<[Option<Box<Pattern>>; PATTERN_SLOTS]>,
}

impl Default for Patterns {
    fn default() -> Self {
        Self { slots: Box::new([const { None }; PATTERN_SLOTS]) }
    }
}

impl Patterns {
    /// The pattern of an access. `None` if it is new, and has an offset that cannot be legal.
    #[inline(always)]
    pub fn of(
        &mut self,
        pc: Pc,
        offsets: &WarpRow,
        lanes: u32,
        width: u32,
    ) -> Option<&mut Pattern> {
        let span = offsets[WARP_SIZE - 1].wrapping_sub(offsets[0]);
        let hash = (lanes.wrapping_mul(0x85eb_ca6b) ^ span).wrapping_mul(0x9e37_79b1) >> 23;
        // An instruction has few slots, so that one with no regular pattern leaves the rest alone.
        let slot = (pc as usize * 37 + hash as usize % 32) % PATTERN_SLOTS;
        if self.slots[slot].is_none() {
            self.add_slot(slot);
        }
        let pattern = self.slots[slot].as_deref_mut()?;
        if !pattern.fits(pc, offsets, lanes) {
            pattern.learn(pc, offsets, lanes, width)?;
        }
        Some(pattern)
    }

    #[inline(always)]
    pub fn has(&self, id: PatternId) -> bool {
        self.slots[id.slot()].as_ref().is_some_and(|pattern| pattern.id == id)
    }

    /// What is in a pattern's slot.
    #[inline(always)]
    pub fn get(&mut self, id: PatternId) -> Option<&mut Pattern> {
        self.slots[id.slot()].as_deref_mut()
    }

    #[cold]
    fn add_slot(&mut self, slot: usize) {
        let id = PatternId::first_in_slot(slot);
        self.slots[slot] = Some(Box::new(Pattern { id, ..Pattern::default() }));
    }
}
