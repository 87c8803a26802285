//! The units in L2 that carry out atomics.

use rustc_hash::FxHashMap;
use warpscope_compiled::AtomicStyle;

use super::channel::{CYCLE, Channel};
use super::footprint::sector_count;
use super::{LineNumber, SendingSm};
use crate::recording::LineUse;

const UNITS: u32 = 64;
/// What a unit needs for each sector, and for each further turn on an integer and on a float.
const SECTOR: u32 = CYCLE * 117 / 100;
const TURN: u32 = CYCLE * 145 / 100;
const FLOAT_TURN: u32 = CYCLE * 347 / 100;
const MOST_KNOWN_LINES: usize = 1 << 16;

/// Who has updated a line, in a launch that is timed on a sample.
#[derive(Clone, Copy)]
enum LineUsers {
    /// One SM. The others of its group are taken to update lines of their own, with this much work.
    One {
        sm: u8,
        work_elsewhere: u32,
    },
    Several,
}

/// The queues of L2's atomic units.
#[derive(Clone, Default)]
pub struct AtomicUnits {
    /// The units, which are made when first needed.
    units: Vec<Channel>,
    /// All units as one, for the work whose unit is not known.
    pool: Channel,
    users: FxHashMap<LineNumber, LineUsers>,
    /// A bit for each unit that has been given the work of SMs which are not timed.
    shared_units: u64,
}

impl AtomicUnits {
    pub fn channels(&self) -> impl Iterator<Item = &Channel> {
        self.units.iter().chain([&self.pool])
    }

    /// Gives the cycle in which an atomic is done. No request comes before `floor` any more.
    pub fn serve(
        &mut self,
        used: LineUse,
        style: AtomicStyle,
        sender: SendingSm,
        cycle: u64,
        floor: u64,
    ) -> u64 {
        let turn = if style == AtomicStyle::Float { FLOAT_TURN } else { TURN };
        let own = TURN.max(sector_count(used.sectors) * SECTOR) + u32::from(used.repeats) * turn;

        // Each kilobyte is served by two units, which take 256 bytes in turns.
        let unit = (used.line / 8 * 2 + used.line / 2 % 2) % UNITS;
        self.units.resize(UNITS as usize, Channel::default());
        if sender.weight == 1 {
            return self.units[unit as usize].serve(cycle, own, floor);
        }

        let pool_done = self.pool.serve(cycle, sender.weight * own / UNITS, floor);
        let others = self.work_of_others(used.line, sender.sm, (sender.weight - 1) * own);
        self.shared_units |= u64::from(others > 0) << unit;
        let unit_done = self.units[unit as usize].serve(cycle, own + others, floor);

        // The work of the others comes in lumps. These queue by chance where single updates would
        // have spread over the units, so the sender is spared as many lumps as there are units.
        let lumps = u64::from(self.shared_units.count_ones());
        pool_done.max(unit_done.saturating_sub(lumps * u64::from(others / CYCLE)))
    }

    /// Once two timed SMs have updated a line, all SMs are taken to do so, and to have done so.
    fn work_of_others(&mut self, line: LineNumber, sender: u8, work: u32) -> u32 {
        if self.users.len() == MOST_KNOWN_LINES {
            self.users.clear();
        }
        let users =
            self.users.entry(line).or_insert(LineUsers::One { sm: sender, work_elsewhere: 0 });
        match users {
            LineUsers::Several => work,
            LineUsers::One { sm, work_elsewhere } if *sm == sender => {
                *work_elsewhere = work_elsewhere.saturating_add(work).min(u32::MAX / 2);
                0
            }
            &mut LineUsers::One { work_elsewhere, .. } => {
                *users = LineUsers::Several;
                work + work_elsewhere
            }
        }
    }
}
