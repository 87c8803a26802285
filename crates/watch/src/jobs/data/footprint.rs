//! Where in an array the watched block works: so far, now and later.

use warpscope_sim::lanes;

use super::survey::{ArrayRecord, BlockAccess, LaunchSurvey};
use super::view::{ArrayWindow, CellLayout, IN_USE, PixelArea, TO_BE_USED, USED};
use crate::frame::{BlockPresence, Scene};

/// The parts of one array that the watched block uses.
pub struct BlockFootprint<'a> {
    record: &'a ArrayRecord,
    grid: CellLayout,
    /// For each of the record's uses, [`USED`], [`IN_USE`] or [`TO_BE_USED`].
    times: Vec<u8>,
    /// The rectangles around what the block reads, what it writes, and what is in use.
    pub read: PixelArea,
    pub written: PixelArea,
    pub in_use: PixelArea,
}

impl<'a> BlockFootprint<'a> {
    pub fn new(
        record: &'a ArrayRecord,
        grid: CellLayout,
        survey: &LaunchSurvey,
        scene: &Scene,
    ) -> Self {
        let mut footprint = Self {
            record,
            grid,
            times: times(&record.uses, survey.phases > 0, scene),
            read: PixelArea::default(),
            written: PixelArea::default(),
            in_use: PixelArea::default(),
        };
        for (index, used) in record.uses.iter().enumerate() {
            for place in places(record, grid, used) {
                let around = if used.writes { &mut footprint.written } else { &mut footprint.read };
                *around = around.grown_to(place);
                if footprint.times[index] == IN_USE {
                    footprint.in_use = footprint.in_use.grown_to(place);
                }
            }
        }
        footprint
    }

    /// What the block reads, or with `writes` what it writes, if that is a whole rectangle.
    pub fn tile(&self, writes: bool) -> Option<PixelArea> {
        let area = if writes { self.written } else { self.read };
        let cells = u64::from(self.record.own_cells[usize::from(writes)].count());
        // A kernel may leave one channel alone.
        let is_whole = (1..=self.grid.channels).any(|used| cells == area.size() * u64::from(used));
        Some(area).filter(|_| cells > 0 && is_whole)
    }

    /// Where to zoom in.
    pub fn focus(&self) -> Option<PixelArea> {
        [self.in_use, self.written, self.read].into_iter().find(|area| area.size() > 0)
    }

    /// Flags the samples that the block uses. Writes that make a tile are left to its outline,
    /// which hides no values.
    pub fn mark(&self, window: &ArrayWindow, flags: &mut [u8]) {
        let shows_writes = self.tile(true).is_none();
        for (used, time) in self.record.uses.iter().zip(&self.times) {
            if used.writes && !shows_writes {
                continue;
            }
            for place in places(self.record, self.grid, used) {
                if let Some(sample) = window.sample_of(place) {
                    flags[sample] |= time;
                }
            }
        }
    }
}

fn places(
    record: &ArrayRecord,
    grid: CellLayout,
    used: &BlockAccess,
) -> impl Iterator<Item = (u32, u32)> {
    let cells =
        lanes(used.lanes).flat_map(|lane| record.array.cells_at(used.offsets[lane], used.width));
    cells.map(move |cell| grid.place_of(cell))
}

/// Tells of each access whether it is past, in use or to come. In use is what the latest phase
/// does with the array, or without barriers each warp's latest access.
fn times(uses: &[BlockAccess], has_barriers: bool, scene: &Scene) -> Vec<u8> {
    let time = |used: &BlockAccess| if scene.has_run(used.moment) { USED } else { TO_BE_USED };
    let mut times: Vec<_> = uses.iter().map(time).collect();
    if scene.presence != BlockPresence::Resident || scene.block.live_threads() == 0 {
        return times;
    }

    let current = scene.block.barrier().passed;
    let latest_phase = uses.iter().map(|used| used.phase).filter(|&phase| phase <= current).max();
    let mut warps_seen = 0u32;
    for (used, time) in uses.iter().zip(&mut times).rev() {
        let warp = 1 << used.moment.warp.warp;
        if has_barriers && Some(used.phase) == latest_phase {
            *time = IN_USE;
        } else if !has_barriers && *time == USED && warps_seen & warp == 0 {
            *time = IN_USE;
            warps_seen |= warp;
        }
    }
    times
}
