//! Where in one object a warp's access goes, as observers hear of it.

pub use warpscope_timing::memory::footprint::{
    BANK_BYTES, BANKS, SECTOR_BYTES, Spread, fewest_wavefronts,
};

use crate::exec::{Row, Shape};
use crate::gpu::WARP_SIZE;

/// The offsets that some lanes use within one object, whose start is aligned.
pub struct Footprint<'a> {
    /// Lanes outside `lanes` repeat the offset of one inside.
    pub offsets: &'a Row<WARP_SIZE>,
    pub lanes: u32,
    pub width: u32,
    pub lowest: u32,
    pub highest: u32,
    pub shape: Shape,
}
