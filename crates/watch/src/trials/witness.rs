//! Records what the accesses of each race read and leave, to tell which race two schedules
//! differ in.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use warpscope_lang::types::Scalar;
use warpscope_sim::code::{Code, Pc};
use warpscope_sim::event::{Access, AccessKind, Event, ObjectSet, Observer};
use warpscope_sim::finding::Moment;
use warpscope_sim::lanes;
use warpscope_sim::memory::PointerRegion;
use warpscope_sim::report::FindingReport;

use crate::arrays::buffer_of;
use crate::variables::{number_kind, widened};
use crate::view::NumberFormat;

/// Of the race's own block, and of all others, this many reads are kept to be quoted.
const MAX_READS: usize = 20_000;
const MAX_WRITTEN_CELLS: usize = 300_000;

/// A race that a run has found, as another run can recognise it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownRace {
    places: Vec<AccessPlace>,
    pub moment: Moment,
}

/// Where one of the accesses of a race is written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct AccessPlace {
    file: String,
    line: u32,
    column: u32,
}

impl KnownRace {
    pub fn of(finding: &FindingReport) -> Option<Self> {
        let places = finding.places.iter().map(|place| AccessPlace {
            file: place.file.clone(),
            line: place.line,
            column: place.column,
        });
        Some(Self { places: places.collect(), moment: finding.moment? })
    }
}

/// What the accesses of one race read and left in one run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Testimony {
    /// Covers every read, in any order, and the last value of the cells that are kept.
    pub digest: u64,
    pub reads: Vec<Sighting>,
    /// The last write to each cell.
    pub writes: Vec<Sighting>,
    pub accesses: Vec<QuotedAccess>,
}

/// How a sentence names an access, and writes its values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuotedAccess {
    pub pc: Pc,
    /// Such as "`x[i]` on line 7".
    pub text: String,
    pub number: NumberFormat,
}

/// A value that one lane read or wrote.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    /// The same in any schedule: for a read who makes it and when, and for a write its cell.
    pub key: u64,
    pub moment: Moment,
    pub lane: u8,
    pub pc: Pc,
    pub bits: u64,
}

/// A testimony while the run goes on.
#[derive(Default)]
struct RaceLog {
    testimony: Testimony,
    /// The reads that are kept of the race's own block, and of all others.
    reads_of_own_block: usize,
    reads_of_others: usize,
    last_writes: FxHashMap<u64, Sighting>,
    /// No write is kept then, since which came first would depend on the schedule.
    has_too_many_writes: bool,
}

/// The observer that keeps a log for each race.
pub struct RaceWitness {
    code: Rc<Code>,
    races: Vec<KnownRace>,
    logs: Vec<RaceLog>,
    /// By instruction, the races that it has a part in.
    parts: FxHashMap<Pc, Vec<usize>>,
}

impl RaceWitness {
    pub fn new(code: Rc<Code>, races: Vec<KnownRace>) -> Self {
        let logs = races.iter().map(|_| RaceLog::default()).collect();
        Self { code, races, logs, parts: FxHashMap::default() }
    }

    /// Only the first race's sightings are wanted.
    pub fn testimonies(&mut self) -> Vec<Testimony> {
        let conclude = |(index, log): (usize, RaceLog)| {
            let writes: Vec<_> = log.last_writes.into_values().collect();
            let digests =
                writes.iter().map(|write| FxBuildHasher.hash_one((write.key, write.bits)));
            let digest = digests.fold(log.testimony.digest, u64::wrapping_add);
            match index {
                0 => Testimony { digest, writes, ..log.testimony },
                _ => Testimony { digest, ..Testimony::default() },
            }
        };
        self.logs.drain(..).enumerate().map(conclude).collect()
    }

    fn note(&mut self, access: &Access) {
        let code = &self.code;
        let parts = self.parts.entry(access.pc).or_insert_with(|| {
            let span = code.span(access.pc);
            let place = AccessPlace {
                file: code.sources.file(span.file).name.clone(),
                line: code.sources.line(span),
                column: code.sources.column(span),
            };
            (0..self.races.len()).filter(|&race| self.races[race].places.contains(&place)).collect()
        });
        for &race in parts.iter() {
            self.logs[race].note(access, &self.races[race], code);
        }
    }
}

impl RaceLog {
    fn note(&mut self, access: &Access, race: &KnownRace, code: &Code) {
        let Access { pc, moment, footprint, .. } = *access;
        let Some(buffer) = buffer_of(access) else { return };
        let scalar = code.origin(pc).scalar.unwrap_or(Scalar::Int);
        if self.testimony.accesses.iter().all(|known| known.pc != pc) {
            let text = format!("`{}` on {}", code.quote(pc), code.place(pc));
            self.testimony.accesses.push(QuotedAccess { pc, text, number: number_kind(scalar) });
        }

        let is_in_launch = moment.warp.launch == race.moment.warp.launch;
        let is_own_block = moment.warp.block == race.moment.warp.block;
        // Each block has its own copy of a shared array.
        let owner = (access.object.region() == PointerRegion::Shared).then_some(moment.warp.block);
        for lane in lanes(footprint.lanes) {
            let offset = footprint.offsets[lane];
            let bits = buffer.value(offset, footprint.width.min(scalar.size() as u32));
            let bits = widened(bits.unwrap_or(0), scalar);
            let sighting = |key| Sighting { key, moment, lane: lane as u8, pc, bits };

            if access.kind == AccessKind::Read {
                let digest = FxBuildHasher.hash_one((moment.warp, lane, offset, bits));
                self.testimony.digest = self.testimony.digest.wrapping_add(digest);
                let count = if is_own_block {
                    &mut self.reads_of_own_block
                } else {
                    &mut self.reads_of_others
                };
                if is_in_launch && *count < MAX_READS {
                    *count += 1;
                    let key =
                        FxBuildHasher.hash_one((moment.warp, moment.issued, lane, pc, offset));
                    self.testimony.reads.push(sighting(key));
                }
            } else if is_in_launch && !self.has_too_many_writes {
                let key = FxBuildHasher.hash_one((access.object.0, owner, offset));
                self.last_writes.insert(key, sighting(key));
                if self.last_writes.len() > MAX_WRITTEN_CELLS {
                    self.has_too_many_writes = true;
                    self.last_writes.clear();
                }
            }
        }
    }
}

impl Observer for RaceWitness {
    fn ignored_reads(&self, _: usize) -> ObjectSet {
        if self.races.is_empty() { ObjectSet::ALL } else { ObjectSet::NONE }
    }

    fn on(&mut self, event: &Event) -> bool {
        if let Event::Access(access) = event
            && !self.races.is_empty()
        {
            self.note(access);
        }
        false
    }
}
