//! The checking of one access against the shadow, and against the crowds beside it.
//!
//! This file takes the access line by line, and records it. Where that shows a possible race,
//! [`verdict`] decides. [`crowds`] looks at the sharers that the shadow had no room for.

mod crowds;
mod verdict;

use super::column::{LINE_UNITS, RecordColumn};
use super::crowd::{Crowds, Sharers};
use super::means::OrderingMeans;
use super::order::{BlockOrder, LaunchOrder};
use super::record::{AccessClass, AccessRecord};
use super::shadow::{PendingRecord, Shadow, UsedUnits};
use crate::check::Findings;
use crate::code::{Code, Pc};
use crate::device::Launch;
use crate::device::traffic::Footprint;
use crate::event::Access;
use crate::exec::{counts_up, lanes_where};
use crate::gpu::WARP_SIZE;
use crate::lanes;

/// An access whose ends are this many lines apart counts as scattered.
const SCATTERED_LINES: u32 = 8;

/// One access of a warp, with all that it is compared with.
pub struct AccessCheck<'a> {
    pub code: &'a Code,
    pub launch: &'a Launch,
    pub order: &'a LaunchOrder,
    pub block: &'a BlockOrder,
    pub access: &'a Access<'a>,
    /// The access as lane 0 makes it.
    pub record: AccessRecord,
    /// Records with another stamp are from before a launch, or in shared memory a barrier.
    pub stamp: u32,
    pub shadow: &'a mut Shadow,
    pub crowds: &'a mut Crowds,
    pub means: OrderingMeans,
    pub findings: &'a mut Findings,
    /// The lane and the other instruction of the last report, so that it is counted once.
    pub reported: Option<(usize, Pc)>,
    /// The answer of [`Self::repeating_lanes`], once that has been asked.
    pub repeating_lanes: Option<u32>,
}

impl AccessCheck<'_> {
    #[inline(always)]
    pub fn run(&mut self) {
        let footprint = self.access.footprint;
        let line_shift = self.shadow.unit_shift + LINE_UNITS.trailing_zeros();
        let line_of = |lane: usize| (footprint.offsets[lane] >> line_shift) as usize;

        let mut remaining = footprint.lanes;
        while let Some(first) = lanes(remaining).next() {
            let line = line_of(first);
            let is_in_one_line = (footprint.lowest ^ footprint.highest) >> line_shift == 0;
            let group = if is_in_one_line {
                remaining
            } else if (footprint.highest - footprint.lowest) >> line_shift >= SCATTERED_LINES {
                // Scattered lanes seldom share a line, unless with neighbours on the same address.
                let neighbours = (self.repeating_lanes() >> first >> 1).trailing_ones();
                (u32::MAX >> (u32::BITS - 1 - neighbours) << first) & remaining
            } else {
                lanes_where::<WARP_SIZE>(|lane| line_of(lane) == line) & remaining
            };
            remaining &= !group;
            self.check_line(line, group);
        }

        if self.shadow.has_crowds {
            self.check_crowds();
        }
    }

    /// The lanes whose offset is that of the lane before.
    #[inline(always)]
    fn repeating_lanes(&mut self) -> u32 {
        let offsets = self.access.footprint.offsets;
        *self.repeating_lanes.get_or_insert_with(|| {
            let shifted: [u32; WARP_SIZE] =
                std::array::from_fn(|lane| offsets[lane.saturating_sub(1)]);
            lanes_where::<WARP_SIZE>(|lane| offsets[lane] == shifted[lane]) & !1
        })
    }

    /// Checks and records a group of lanes that fall in one line.
    #[inline(always)]
    fn check_line(&mut self, line: usize, group: u32) {
        let class = self.record.class;
        let contested = self.contested_units(line);
        let settled = self.shadow.settled(line, self.stamp, class) & !contested;
        let within_reach = self.units_within_reach(line);
        if within_reach & !settled == 0 {
            return;
        }
        if self.is_spread(line, group)
            && (group & !settled == 0 || self.check_spread(line, group, contested))
        {
            return;
        }

        // The shadow has room for only two lanes of those that read a unit.
        let mut recorded = group;
        if contested & within_reach == 0 && !class.is_write() && group.count_ones() > 2 {
            let follows_twin = self.repeating_lanes() & (group << 1);
            recorded &= !(follows_twin & (follows_twin << 1));
        }
        let has_shared_a_unit = self.check_each_lane(line, recorded, contested, settled);
        if self.means.can_order_partly() && !class.is_write() && has_shared_a_unit {
            self.keep_lanes_that_share(group);
        }
    }

    /// The units of a line with records that may conflict with this access.
    #[inline(always)]
    fn contested_units(&self, line: usize) -> u32 {
        let UsedUnits { written, read, updated } = self.shadow.used(line, self.stamp);
        match self.record.class {
            AccessClass::Read | AccessClass::Guess | AccessClass::VolatileRead => written | updated,
            AccessClass::Atomic if !self.shadow.has_block_atomics => written | read,
            _ => written | read | updated,
        }
    }

    /// The units of a line that lie between the lowest and the highest byte of the access.
    #[inline(always)]
    fn units_within_reach(&self, line: usize) -> u32 {
        let Footprint { lowest, highest, width, .. } = *self.access.footprint;
        let nearest_unit = |offset: u32| {
            let unit = (offset >> self.shadow.unit_shift) as usize;
            unit.saturating_sub(line * LINE_UNITS).min(LINE_UNITS - 1)
        };
        let from_first = u32::MAX << nearest_unit(lowest);
        let up_to_last = u32::MAX >> (LINE_UNITS - 1 - nearest_unit(highest + width - 1));
        from_first & up_to_last
    }

    /// Whether a group has several lanes, and lane `i` uses just unit `i` of the line.
    #[inline(always)]
    fn is_spread(&self, line: usize, group: u32) -> bool {
        let Footprint { offsets, width, .. } = *self.access.footprint;
        width == 1 << self.shadow.unit_shift
            && group.count_ones() > 1
            && counts_up(offsets, self.offset_of(line, 0), width, group)
    }

    #[inline(always)]
    fn offset_of(&self, line: usize, unit: usize) -> u32 {
        ((line * LINE_UNITS + unit) << self.shadow.unit_shift) as u32
    }

    /// The usual case: lane `i` uses unit `i`, and so did whoever came before. One lane then stands
    /// for all. Returns false if it cannot.
    #[inline(always)]
    fn check_spread(&mut self, line: usize, units: u32, contested: u32) -> bool {
        let new = self.record;
        // Some lanes may have fenced and others not, so their classes may differ.
        if new.class == AccessClass::VolatileWrite {
            return false;
        }
        if contested & units != 0 {
            let records = self.shadow.spread_records(line, self.stamp, units);
            if !records.is_some_and(|mut records| records.all(|old| self.is_harmless(old, &new))) {
                return false;
            }
        }
        self.remember_spread(line, units)
    }

    /// Checks and records lanes one by one. Tells whether two of them used one unit that was not
    /// yet settled.
    #[inline(always)]
    fn check_each_lane(&mut self, line: usize, group: u32, contested: u32, settled: u32) -> bool {
        let footprint = self.access.footprint;
        let shift = self.shadow.unit_shift;
        let writes = self.record.class.is_write();

        let mut used_once = settled;
        let mut used_twice = settled;
        for lane in lanes(group) {
            let first_unit = (footprint.offsets[lane] >> shift) as usize % LINE_UNITS;
            for unit in first_unit..first_unit + (footprint.width >> shift) as usize {
                let bit = 1 << unit;
                let is_contested = contested & bit != 0;
                if used_twice & bit != 0 && !is_contested && !writes {
                    continue;
                }

                let record = self.record_of(lane);
                let collides = used_once & bit != 0 && writes;
                if collides || (is_contested && !self.is_in_order(line, unit, &record)) {
                    self.report_races_on_unit(line, unit, record, collides);
                }
                self.remember(line, unit, record);
                used_twice |= used_once & bit;
                used_once |= bit;
            }
        }
        used_twice != settled
    }

    /// The access as one lane makes it.
    fn record_of(&self, lane: usize) -> AccessRecord {
        let mut record = self.record.for_lane(lane);
        if record.class == AccessClass::VolatileWrite && self.block.has_fenced(record.thread) {
            record.class = AccessClass::Release;
        }
        record
    }

    /// Whether all records of a unit are harmless at a glance, as they nearly always are.
    #[inline(always)]
    fn is_in_order(&self, line: usize, unit: usize, new: &AccessRecord) -> bool {
        let Shadow { writes, reads, atomics, .. } = &*self.shadow;
        let is_harmless = |old: &AccessRecord| self.is_harmless(old, new);
        RecordColumn::all(writes, line, unit, self.stamp, is_harmless)
            && RecordColumn::all(reads, line, unit, self.stamp, is_harmless)
            && RecordColumn::all(atomics, line, unit, self.stamp, is_harmless)
    }

    #[inline(always)]
    fn is_harmless(&self, old: &AccessRecord, new: &AccessRecord) -> bool {
        !old.class.conflicts_with(new.class, old.block == new.block)
            || self.order.plainly_precedes(self.block, old, new)
    }

    /// Puts a record in the shadow, and what the shadow loses for it in a crowd.
    #[inline(always)]
    fn remember(&mut self, line: usize, unit: usize, new: AccessRecord) {
        let owner = self.owner();
        let offset = self.offset_of(line, unit);
        let width = 1 << self.shadow.unit_shift;
        let recording = PendingRecord { new, stamp: self.stamp, means: self.means };

        let mut has_lost = false;
        let distance = |old: &AccessRecord| self.order.distance(self.block, old, &new);
        let lose = |record| {
            self.crowds.add(owner, recording.stamp, Sharers::of_one(record, offset, width));
            has_lost = true;
        };
        self.shadow.remember(line, unit, recording, distance, lose);
        self.shadow.has_crowds |= has_lost;
    }

    /// Does what [`Self::remember`] does, for lane `i` on unit `i`. Returns false if it cannot.
    #[inline(always)]
    fn remember_spread(&mut self, line: usize, units: u32) -> bool {
        let new = self.record;
        let owner = self.owner();
        let offset = self.offset_of(line, 0);
        let width = 1 << self.shadow.unit_shift;
        let recording = PendingRecord { new, stamp: self.stamp, means: self.means };

        let mut has_lost = false;
        let distance = |old: &AccessRecord| self.order.distance(self.block, old, &new);
        let lose = |record| {
            let sharers = Sharers { record, lanes: units, offset, stride: width, width };
            self.crowds.add(owner, recording.stamp, sharers);
            has_lost = true;
        };
        let is_recorded = self.shadow.remember_spread(line, units, recording, distance, lose);
        self.shadow.has_crowds |= has_lost;
        is_recorded
    }
}
