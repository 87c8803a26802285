//! The checking of an access against the crowds on its lines.

use super::AccessCheck;
use crate::check::lines::LINE_BYTES;
use crate::check::race::crowd::{Crowd, CrowdMember, CrowdOwner, Sharers};
use crate::check::race::record::{AccessClass, AccessRecord};
use crate::device::traffic::Footprint;
use crate::event::Access;
use crate::exec::lanes_where;
use crate::finding::FindingKind;
use crate::gpu::WARP_SIZE;
use crate::lanes;
use crate::memory::PointerRegion;

/// The part of an access that falls in one line of bytes.
#[derive(Clone, Copy)]
struct LinePart {
    /// The offset at which the line starts.
    start: u32,
    lanes: u32,
    /// The bytes of the line that those lanes use.
    bytes: u128,
}

impl AccessCheck<'_> {
    #[inline(always)]
    pub(super) fn owner(&self) -> CrowdOwner {
        let Access { object, slot, .. } = *self.access;
        CrowdOwner { object, slot: if object.region() == PointerRegion::Shared { slot } else { 0 } }
    }

    /// Gives the crowds each set of more than two lanes that use one address.
    #[inline(never)]
    pub(super) fn keep_lanes_that_share(&mut self, mut remaining: u32) {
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

    #[inline(never)]
    pub(super) fn check_crowds(&mut self) {
        self.crowds.earn_credit();
        // Crowds hold only readers and atomics, and readers never conflict with each other.
        if self.record.class.is_read() && self.shadow.atomics.is_empty() {
            return;
        }

        let line_bytes = LINE_BYTES as u32;
        let offsets = self.access.footprint.offsets;
        let mut remaining = self.access.footprint.lanes;
        while let Some(first) = lanes(remaining).next() {
            let start = offsets[first] / line_bytes * line_bytes;
            let is_in_line = |lane: usize| offsets[lane].wrapping_sub(start) < line_bytes;
            let group = lanes_where::<WARP_SIZE>(is_in_line) & remaining;
            remaining &= !group;
            self.check_crowd(start, group);
        }
    }

    /// Checks a group of lanes against the crowd on their line, as far as the credit goes.
    #[inline(always)]
    fn check_crowd(&mut self, start: u32, group: u32) {
        let class = self.record.class;
        let Some(crowd) = self.crowds.at(self.owner(), self.stamp, start) else { return };
        if !crowd.classes.iter().any(|old| old.conflicts_with(class, false)) {
            return;
        }
        let Some(mut credit) = self.crowds.credit.checked_sub(crowd.members.len()) else { return };

        let bytes = lanes(group).fold(0, |bytes, lane| bytes | self.bytes_of(lane));
        let part = LinePart { start, lanes: group, bytes };
        let race = self.first_race_with(crowd, part, &mut credit);
        self.crowds.credit = credit;

        if let Some((old, new)) = race
            && self.reported.is_none()
        {
            self.report(FindingKind::Race, old, new);
        }
        if class == AccessClass::Write {
            self.crowds.overwrite(self.owner(), start, bytes);
        }
    }

    /// The bytes of its line that a lane uses.
    fn bytes_of(&self, lane: usize) -> u128 {
        let Footprint { offsets, width, .. } = *self.access.footprint;
        ((1 << width) - 1) << (offsets[lane] % LINE_BYTES as u32)
    }

    /// The old and the new record of a race, if one is found before the credit runs out.
    fn first_race_with(
        &self,
        crowd: &Crowd,
        part: LinePart,
        credit: &mut usize,
    ) -> Option<(AccessRecord, AccessRecord)> {
        for CrowdMember { sharers, bytes } in &crowd.members {
            if bytes & part.bytes == 0 || self.are_all_harmless(sharers) {
                continue;
            }
            for lane in lanes(part.lanes) {
                let common_bytes = bytes & self.bytes_of(lane);
                if common_bytes == 0 {
                    continue;
                }
                let new = self.record_of(lane);
                for old in sharers.users_of(part.start, common_bytes) {
                    *credit = credit.checked_sub(1)?;
                    if self.races(&old, &new) {
                        return Some((old, new));
                    }
                }
            }
        }
        None
    }

    /// Whether it is clear, without a look at single lanes, that no sharer races with this access.
    #[inline(always)]
    fn are_all_harmless(&self, sharers: &Sharers) -> bool {
        let old = &sharers.record;
        let is_same_block = old.block == self.record.block;
        let is_same_warp = old.is_same_warp(&self.record);
        let last_sync = if is_same_warp { self.block.warps[old.warp()].last_full_sync } else { 0 };
        let all_precede = is_same_block && old.time < self.block.last_barrier.max(last_sync);
        all_precede || !old.class.conflicts_with(self.record.class, is_same_block)
    }
}
