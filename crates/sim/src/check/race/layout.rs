//! The units of an object that a pattern of offsets covers, as masks.

use std::rc::Rc;

use crate::device::traffic::{Footprint, PATTERN_SLOTS, PatternId};
use crate::exec::Row;
use crate::gpu::WARP_SIZE;
use crate::lanes;

/// Up to 32 units that lie close together.
#[derive(Clone, Copy)]
pub struct UnitWindow {
    /// From the unit of lane 0 to the window's first, wrapping around if that comes before it.
    pub distance: u32,
    /// One bit for each unit, from the first on.
    pub units: u32,
}

/// Where the lanes of an access are, measured from lane 0.
pub struct LaneLayout {
    pattern: Option<PatternId>,
    unit_shift: u32,
    /// From lane 0's offset to each lane's.
    pub steps: Row<WARP_SIZE>,
    pub lanes: u32,
    pub width: u32,
    /// Together they hold every unit that is used. They may overlap.
    pub windows: Vec<UnitWindow>,
    /// Two lanes of one window use the same unit.
    pub has_repeats: bool,
}

impl LaneLayout {
    fn new(footprint: &Footprint, unit_shift: u32) -> Self {
        let Footprint { offsets, lanes: active, width, pattern, .. } = *footprint;
        let steps = offsets.map(|offset| offset.wrapping_sub(offsets[0]));
        let units_per_lane = width >> unit_shift;
        let lane_units = (1 << units_per_lane) - 1;

        let mut windows: Vec<UnitWindow> = Vec::new();
        let mut has_repeats = false;
        for lane in lanes(active) {
            let distance = (steps[lane] as i32 >> unit_shift) as u32;
            if let Some(last) = windows.last_mut()
                && let shift = distance.wrapping_sub(last.distance)
                && shift <= u32::BITS - units_per_lane
            {
                has_repeats |= last.units & (lane_units << shift) != 0;
                last.units |= lane_units << shift;
            } else {
                windows.push(UnitWindow { distance, units: lane_units });
            }
        }
        Self { pattern, unit_shift, steps, lanes: active, width, windows, has_repeats }
    }
}

/// The layouts of the patterns that were used lately.
#[derive(Default)]
pub struct LaneLayouts(Vec<Option<Rc<LaneLayout>>>);

impl LaneLayouts {
    /// Gives a footprint's layout, and whether that is new.
    #[inline(always)]
    pub fn of(&mut self, footprint: &Footprint, unit_shift: u32) -> (&Rc<LaneLayout>, bool) {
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
        let layout = slot.get_or_insert_with(|| Rc::new(LaneLayout::new(footprint, unit_shift)));
        (layout, is_new)
    }
}
