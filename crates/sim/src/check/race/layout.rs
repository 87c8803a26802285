//! The units of an object that a pattern of offsets covers, as masks.

use std::rc::Rc;

use crate::device::traffic::{Footprint, PATTERN_SLOTS, PatternId};
use crate::exec::Row;
use crate::gpu::WARP_SIZE;
use crate::lanes;

/// Up to 32 units that lie close together.
#[derive(Clone, Copy)]
pub struct Window {
    /// From the unit of lane 0 to the first.
    pub distance: u32,
    pub units: u32,
}

pub struct Layout {
    pattern: Option<PatternId>,
    unit_shift: u32,
    /// From lane 0's offset to each lane's.
    pub steps: Row<WARP_SIZE>,
    pub lanes: u32,
    pub width: u32,
    /// They may overlap.
    pub windows: Vec<Window>,
    /// Two lanes of one window use the same unit.
    pub has_repeats: bool,
}

impl Layout {
    fn new(footprint: &Footprint, unit_shift: u32) -> Self {
        let Footprint { offsets, lanes: active, width, pattern, .. } = *footprint;
        let steps = offsets.map(|offset| offset.wrapping_sub(offsets[0]));
        let units_per_lane = width >> unit_shift;
        let mut windows: Vec<Window> = Vec::new();
        let mut has_repeats = false;
        for lane in lanes(active) {
            let distance = (steps[lane] as i32 >> unit_shift) as u32;
            let units = (1 << units_per_lane) - 1;
            match windows.last_mut().map(|last| (distance.wrapping_sub(last.distance), last)) {
                Some((shift, last)) if shift <= u32::BITS - units_per_lane => {
                    has_repeats |= last.units & units << shift != 0;
                    last.units |= units << shift;
                }
                _ => windows.push(Window { distance, units }),
            }
        }
        Self { pattern, unit_shift, steps, lanes: active, width, windows, has_repeats }
    }
}

/// The layouts of the patterns that were used lately.
#[derive(Default)]
pub struct Layouts(Vec<Option<Rc<Layout>>>);

impl Layouts {
    /// Gives a footprint's layout, and whether that is new.
    #[inline(always)]
    pub fn of(&mut self, footprint: &Footprint, unit_shift: u32) -> (&Rc<Layout>, bool) {
        if self.0.is_empty() {
            self.0.resize(PATTERN_SLOTS, None);
        }
        let slot = &mut self.0[footprint.pattern.unwrap_or_default().slot()];
        slot.take_if(|known| {
            known.pattern.is_none()
                || known.pattern != footprint.pattern
                || known.unit_shift != unit_shift
        });
        let is_new = slot.is_none();
        (slot.get_or_insert_with(|| Rc::new(Layout::new(footprint, unit_shift))), is_new)
    }
}
