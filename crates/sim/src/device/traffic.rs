//! Where in one object a warp's access goes, as observers hear of it.

pub use warpscope_timing::memory::footprint::{
    BANK_BYTES, BANKS, OffsetSpread, SECTOR_BYTES, extremes, fewest_wavefronts,
};

use crate::exec::{LaneSpacing, Row};
use crate::gpu::WARP_SIZE;

/// The offsets that some lanes use within one object, whose start is aligned.
#[derive(Clone, Copy)]
pub struct Footprint<'a> {
    /// Lanes outside `lanes` repeat the offset of one inside.
    pub offsets: &'a Row<WARP_SIZE>,
    pub lanes: u32,
    pub width: u32,
    pub lowest: u32,
    pub highest: u32,
    pub shape: LaneSpacing,
    pub pattern: Option<PatternId>,
}

impl<'a> Footprint<'a> {
    /// The footprint of offsets that are not known to follow any pattern.
    pub fn scattered(offsets: &'a Row<WARP_SIZE>, lanes: u32, width: u32) -> Self {
        let (lowest, highest) = extremes(offsets);
        let shape = LaneSpacing::Scattered;
        Self { offsets, lanes, width, lowest, highest, shape, pattern: None }
    }
}

/// How many patterns are remembered at one time.
pub const PATTERN_SLOTS: usize = 512;

/// Footprints with the same id have the same lanes and width, and differ only by a distance that is
/// added to all offsets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PatternId(u64);

impl PatternId {
    pub(super) fn first_in_slot(slot: usize) -> Self {
        Self(slot as u64)
    }

    pub(super) fn next_in_slot(self) -> Self {
        Self(self.0 + PATTERN_SLOTS as u64)
    }

    /// A number below [`PATTERN_SLOTS`], which no two patterns have at one time.
    #[inline(always)]
    pub fn slot(self) -> usize {
        self.0 as usize % PATTERN_SLOTS
    }
}
