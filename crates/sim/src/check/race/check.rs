//! The checking of one access against the shadow, and against the crowds beside it.

use super::crowd::{Crowd, Crowds, Owner, Sharers};
use super::order::{BlockOrder, Order};
use super::reach::Means;
use super::shadow::{Class, Column, LINE, Record, Recording, Shadow};
use super::{explain, guess};
use crate::check::Findings;
use crate::check::lines::LINE_BYTES;
use crate::code::Code;
use crate::device::Launch;
use crate::device::traffic::Footprint;
use crate::event::{Access, Fault};
use crate::exec::{counts_up, lanes_where};
use crate::finding::Kind;
use crate::gpu::WARP_SIZE;
use crate::lanes;
use crate::memory::Region;

pub struct Check<'a> {
    pub code: &'a Code,
    pub launch: &'a Launch,
    pub order: &'a Order,
    pub block: &'a BlockOrder,
    pub access: &'a Access<'a>,
    /// The access as lane 0 makes it.
    pub record: Record,
    /// Records with another stamp are from before a launch, or in shared memory a barrier.
    pub stamp: u32,
    pub shadow: &'a mut Shadow,
    pub crowds: &'a mut Crowds,
    pub means: Means,
    pub findings: &'a mut Findings,
    /// The lane and the other instruction of the last report, so that it is counted once.
    pub reported: Option<(usize, u32)>,
    pub repeats: Option<u32>,
}

impl Check<'_> {
    #[inline(always)]
    pub fn run(&mut self) {
        let (access, shift) = (self.access, self.shadow.unit_shift);
        let line_shift = shift + LINE.trailing_zeros();
        let mut remaining = access.footprint.lanes;
        while let Some(first) = lanes(remaining).next() {
            let line = (access.footprint.offsets[first] >> line_shift) as usize;
            let group = if (access.footprint.lowest ^ access.footprint.highest) >> line_shift == 0 {
                remaining
            } else if (access.footprint.highest - access.footprint.lowest) >> line_shift >= 8 {
                // Scattered lanes seldom share a line, unless with neighbours on the same address.
                let run = (self.repeats() >> first >> 1).trailing_ones();
                u32::MAX >> (31 - run) << first & remaining
            } else {
                lanes_where::<WARP_SIZE>(|lane| {
                    (access.footprint.offsets[lane] >> line_shift) as usize == line
                }) & remaining
            };
            remaining &= !group;
            self.line(line, group);
        }
        if self.shadow.has_crowds {
            self.check_crowds();
        }
    }

    /// The lanes whose offset is that of the lane before.
    #[inline(always)]
    fn repeats(&mut self) -> u32 {
        let offsets = self.access.footprint.offsets;
        *self.repeats.get_or_insert_with(|| {
            let shifted: [u32; WARP_SIZE] =
                std::array::from_fn(|lane| offsets[lane.saturating_sub(1)]);
            lanes_where::<WARP_SIZE>(|lane| offsets[lane] == shifted[lane]) & !1
        })
    }

    /// Checks and records the lanes that fall in one line.
    #[inline(always)]
    fn line(&mut self, line: usize, mut group: u32) {
        let (access, shift, class) = (self.access, self.shadow.unit_shift, self.record.class);
        let [writes, reads, atomics] = self.shadow.used(line, self.stamp);
        let rivals = match class {
            Class::Read | Class::Guess | Class::VolatileRead => writes | atomics,
            Class::Atomic if !self.shadow.has_block_atomics => writes | reads,
            _ => writes | reads | atomics,
        };
        // Once far-apart threads have shared a unit, one more of them adds nothing.
        let settled = self.shadow.settled(line, self.stamp, class) & !rivals;
        let Footprint { lowest, highest, width, .. } = *access.footprint;
        let unit_of =
            |offset: u32| ((offset >> shift) as usize).saturating_sub(line * LINE).min(LINE - 1);
        let within_reach =
            u32::MAX << unit_of(lowest) & u32::MAX >> (LINE - 1 - unit_of(highest + width - 1));
        if within_reach & !settled == 0 {
            return;
        }
        if width == 1 << shift
            && group.count_ones() > 1
            && counts_up(access.footprint.offsets, ((line * LINE) << shift) as u32, width, group)
            && (group & !settled == 0 || self.whole_line(line, group, rivals))
        {
            return;
        }
        // The shadow has room for only two lanes of those that read a unit.
        let whole_group = group;
        if rivals & within_reach == 0 && !class.is_write() && group.count_ones() > 2 {
            let follows_twin = self.repeats() & group << 1;
            group &= !(follows_twin & follows_twin << 1);
        }
        let (mut once, mut twice) = (settled, settled);
        for lane in lanes(group) {
            let first_unit = (access.footprint.offsets[lane] >> shift) as usize % LINE;
            for unit in first_unit..first_unit + (access.footprint.width >> shift) as usize {
                let bit = 1 << unit;
                if twice & bit != 0 && rivals & bit == 0 && !class.is_write() {
                    continue;
                }
                let record = self.record_of(lane);
                let collides = once & bit != 0 && class.is_write();
                if collides || rivals & bit != 0 && !self.is_in_order(line, unit, &record) {
                    self.check_unit(line, unit, record, collides);
                }
                self.remember(line, unit, record);
                (once, twice) = (once | bit, twice | once & bit);
            }
        }
        if self.means.can_order_partly() && !class.is_write() && twice != settled {
            self.keep_lanes_that_share(whole_group);
        }
    }

    #[inline(always)]
    fn remember(&mut self, line: usize, unit: usize, new: Record) {
        let (owner, stamp, shift) = (self.owner(), self.stamp, self.shadow.unit_shift);
        let mut has_lost = false;
        let distance = |old: &Record| self.order.distance(self.block, old, &new);
        let recording = Recording { new, stamp, means: self.means };
        self.shadow.remember((line, unit), recording, distance, |lost| {
            let offset = ((line * LINE + unit) << shift) as u32;
            self.crowds.add(owner, stamp, Sharers::of_one(lost, offset, 1 << shift));
            has_lost = true;
        });
        self.shadow.has_crowds |= has_lost;
    }

    /// Gives the crowds each set of more than two lanes that use one address.
    #[inline(never)]
    fn keep_lanes_that_share(&mut self, mut remaining: u32) {
        let Footprint { offsets, width, .. } = *self.access.footprint;
        while let Some(first) = lanes(remaining).next() {
            let offset = offsets[first];
            let lanes = lanes_where::<WARP_SIZE>(|lane| offsets[lane] == offset) & remaining;
            remaining &= !lanes;
            if lanes.count_ones() > 2 {
                let sharers = Sharers { lanes, ..Sharers::of_one(self.record, offset, width) };
                self.crowds.add(self.owner(), self.stamp, sharers);
                self.shadow.has_crowds = true;
            }
        }
    }

    #[inline(always)]
    fn owner(&self) -> Owner {
        let Access { object, slot, .. } = *self.access;
        (object, if object.region() == Region::Shared { slot } else { 0 })
    }

    #[inline(never)]
    fn check_crowds(&mut self) {
        self.crowds.earn_credit();
        let (line_bytes, class) = (LINE_BYTES as u32, self.record.class);
        if class.is_read() && self.shadow.atomics.is_empty() {
            return;
        }
        let offsets = self.access.footprint.offsets;
        let mut remaining = self.access.footprint.lanes;
        while let Some(first) = lanes(remaining).next() {
            let line = offsets[first] / line_bytes * line_bytes;
            let group =
                lanes_where::<WARP_SIZE>(|lane| offsets[lane].wrapping_sub(line) < line_bytes)
                    & remaining;
            remaining &= !group;
            let Some(crowd) = self.crowds.at(self.owner(), self.stamp, line) else { continue };
            let may_conflict = crowd.classes.iter().any(|old| old.conflicts_with(class, false));
            let size = crowd.members.len();
            if !may_conflict || size > self.crowds.credit {
                continue;
            }

            let mut credit = self.crowds.credit - size;
            let used = lanes(group).fold(0, |used, lane| used | self.bytes_of(lane));
            let race = self.race_with(crowd, line, (group, used), &mut credit);
            self.crowds.credit = credit;
            if let Some((old, new)) = race.filter(|_| self.reported.is_none()) {
                self.report(Kind::Race, old, new);
            }
            if class == Class::Write {
                self.crowds.overwrite(self.owner(), line, used);
            }
        }
    }

    /// The bytes of its line that a lane uses.
    fn bytes_of(&self, lane: usize) -> u128 {
        let Footprint { offsets, width, .. } = *self.access.footprint;
        ((1 << width) - 1) << (offsets[lane] % LINE_BYTES as u32)
    }

    /// The first race between a crowd and the lanes of `group`, which use the bytes `used`.
    fn race_with(
        &self,
        crowd: &Crowd,
        line: u32,
        (group, used): (u32, u128),
        credit: &mut usize,
    ) -> Option<(Record, Record)> {
        for (sharers, bytes) in crowd.members.iter().filter(|(_, bytes)| bytes & used != 0) {
            let old = &sharers.record;
            let is_same_block = old.block == self.record.block;
            let synced =
                if old.is_same_warp(&self.record) { self.block.warps[old.warp()].whole } else { 0 };
            let all_precede = is_same_block && old.time < self.block.barrier.max(synced);
            if all_precede || !old.class.conflicts_with(self.record.class, is_same_block) {
                continue;
            }
            for lane in lanes(group).filter(|&lane| bytes & self.bytes_of(lane) != 0) {
                let new = self.record_of(lane);
                for old in Crowd::users(sharers, line, bytes & self.bytes_of(lane)) {
                    *credit = credit.checked_sub(1)?;
                    if self.races(&old, &new) {
                        return Some((old, new));
                    }
                }
            }
        }
        None
    }

    fn races(&self, old: &Record, new: &Record) -> bool {
        let guesses_for = |read: &Record, other: &Record| {
            read.class == Class::Guess && guess::is_swap(self.code.instruction(other.pc))
        };
        old.class.conflicts_with(new.class, old.block == new.block)
            && !guesses_for(old, new)
            && !guesses_for(new, old)
            && !self.order.precedes(self.block, self.access, old, new)
    }

    /// The usual case: lane `i` uses unit `i`, and so did whoever came before. One lane then stands
    /// for all. Returns false if it cannot.
    #[inline(always)]
    fn whole_line(&mut self, line: usize, units: u32, rivals: u32) -> bool {
        let record = self.record;
        if record.class == Class::VolatileWrite {
            return false;
        }
        if rivals & units != 0 {
            let is_harmless = |old| self.is_harmless(old, &record);
            if !self
                .shadow
                .spread_records(line, self.stamp, units)
                .is_some_and(|mut all| all.all(is_harmless))
            {
                return false;
            }
        }
        let (owner, stamp, shift) = (self.owner(), self.stamp, self.shadow.unit_shift);
        let mut has_lost = false;
        let distance = |old: &Record| self.order.distance(self.block, old, &record);
        let recording = Recording { new: record, stamp, means: self.means };
        let is_recorded =
            self.shadow.remember_spread((line, units), recording, distance, |record| {
                let (offset, width) = (((line * LINE) << shift) as u32, 1 << shift);
                self.crowds.add(
                    owner,
                    stamp,
                    Sharers { record, lanes: units, offset, stride: width, width },
                );
                has_lost = true;
            });
        self.shadow.has_crowds |= has_lost;
        is_recorded
    }

    fn record_of(&self, lane: usize) -> Record {
        let thread = self.record.thread + lane as u16;
        let is_release = self.record.class == Class::VolatileWrite && self.block.has_fenced(thread);
        Record {
            thread,
            class: if is_release { Class::Release } else { self.record.class },
            ..self.record
        }
    }

    #[inline(always)]
    fn is_harmless(&self, old: &Record, new: &Record) -> bool {
        !old.class.conflicts_with(new.class, old.block == new.block)
            || self.order.plainly_precedes(self.block, old, new)
    }

    /// Whether all records of a unit are harmless at a glance, as they nearly always are.
    #[inline(always)]
    fn is_in_order(&self, line: usize, unit: usize, new: &Record) -> bool {
        let Shadow { writes, reads, atomics, .. } = &*self.shadow;
        let is_harmless = |old: &Record| self.is_harmless(old, new);
        Column::all(writes, line, unit, self.stamp, is_harmless)
            && Column::all(reads, line, unit, self.stamp, is_harmless)
            && Column::all(atomics, line, unit, self.stamp, is_harmless)
    }

    /// `collides` tells that an earlier lane of this very store wrote the unit too. Even in lockstep,
    /// nothing orders those.
    #[inline(never)]
    fn check_unit(&mut self, line: usize, unit: usize, new: Record, collides: bool) {
        let Shadow { writes, reads, atomics, .. } = &*self.shadow;
        let races = |old: &Record| self.races(old, &new);
        let [write] = Column::at(writes, line, unit, self.stamp);
        let (reads, atomics) = (
            Column::at(reads, line, unit, self.stamp),
            Column::at(atomics, line, unit, self.stamp),
        );
        let lost_update = || {
            reads.into_iter().find(|read| {
                collides
                    && read.class != Class::None
                    && read.thread != new.thread
                    && read.is_same_warp(&new)
                    && read.time == new.time
            })
        };
        let rivals = reads.into_iter().chain(atomics).filter(races);
        let rival = rivals
            .max_by_key(|old| self.order.distance(self.block, old, &new))
            .or_else(lost_update);
        let write = Some(write).filter(|write| collides || races(write));
        let is_same_value = new.class.is_write() && self.access.changed >> new.lane() & 1 == 0;
        if let Some(write) = write.filter(|_| !is_same_value || rival.is_none()) {
            self.report(if is_same_value { Kind::SameValueRace } else { Kind::Race }, write, new);
        }
        if let Some(rival) = rival {
            self.report(Kind::Race, rival, new);
        }
    }

    #[cold]
    fn report(&mut self, kind: Kind, old: Record, new: Record) {
        if self.reported.replace((new.lane(), old.pc)) == Some((new.lane(), old.pc)) {
            return;
        }
        let explain =
            &|| explain::race(self.code, self.launch, self.access, self.order, kind, old, new);
        self.findings.add(&Fault {
            kind,
            places: &[new.pc, old.pc],
            moment: Some(self.access.moment),
            count: 1,
            reach: self.order.distance(self.block, &old, &new) as u8,
            explain,
        });
    }
}
