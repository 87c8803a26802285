//! Which of a unit's records really race with an access, and the findings for those.

use super::AccessCheck;
use crate::check::race::column::RecordColumn;
use crate::check::race::record::{AccessClass, AccessRecord};
use crate::check::race::{explain, guess};
use crate::event::Fault;
use crate::finding::FindingKind;

impl AccessCheck<'_> {
    /// Reports the last write of a unit, and the farthest of its other users, if they race with
    /// `new`. `collides` tells that an earlier lane of this very store wrote the unit too. Even in
    /// lockstep, nothing orders those.
    #[inline(never)]
    pub(super) fn report_races_on_unit(
        &mut self,
        line: usize,
        unit: usize,
        new: AccessRecord,
        collides: bool,
    ) {
        let [write] = RecordColumn::records(&self.shadow.writes, line, unit, self.stamp);
        let reads = RecordColumn::records(&self.shadow.reads, line, unit, self.stamp);
        let atomics = RecordColumn::records(&self.shadow.atomics, line, unit, self.stamp);

        // Lanes that read a unit together and then store to it together lose all updates but one.
        let is_lost_update = |read: &AccessRecord| {
            collides
                && read.class != AccessClass::None
                && read.thread != new.thread
                && read.is_same_warp(&new)
                && read.time == new.time
        };
        let rivals = reads.into_iter().chain(atomics).filter(|old| self.races(old, &new));
        let rival = rivals
            .max_by_key(|old| self.order.distance(self.block, old, &new))
            .or_else(|| reads.into_iter().find(is_lost_update));

        if collides || self.races(&write, &new) {
            let is_same_value = new.class.is_write() && self.access.changed >> new.lane() & 1 == 0;
            if !is_same_value {
                self.report(FindingKind::Race, write, new);
            } else if rival.is_none() {
                self.report(FindingKind::SameValueRace, write, new);
            }
        }
        if let Some(rival) = rival {
            self.report(FindingKind::Race, rival, new);
        }
    }

    /// Whether two records conflict, and nothing at all orders or excuses them.
    pub(super) fn races(&self, old: &AccessRecord, new: &AccessRecord) -> bool {
        let guesses_for = |read: &AccessRecord, other: &AccessRecord| {
            read.class == AccessClass::Guess && guess::is_swap(self.code.instruction(other.pc))
        };
        old.class.conflicts_with(new.class, old.block == new.block)
            && !guesses_for(old, new)
            && !guesses_for(new, old)
            && !self.order.precedes(self.block, self.access, old, new)
    }

    #[cold]
    pub(super) fn report(&mut self, kind: FindingKind, old: AccessRecord, new: AccessRecord) {
        let report = Some((new.lane(), old.pc));
        if self.reported == report {
            return;
        }
        self.reported = report;

        let race = explain::RacingPair {
            code: self.code,
            launch: self.launch,
            access: self.access,
            order: self.order,
            old,
            new,
        };
        self.findings.add(&Fault {
            kind,
            places: &[new.pc, old.pc],
            moment: Some(self.access.moment),
            count: 1,
            reach: self.order.distance(self.block, &old, &new) as u8,
            explain: &|| race.explain(kind),
        });
    }
}
