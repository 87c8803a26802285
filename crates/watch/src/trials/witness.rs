//! Records what the accesses of each race read and leave, to tell which race two schedules differ in.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use warpscope_lang::types::Scalar;
use warpscope_sim::code::{Code, Pc};
use warpscope_sim::event::{Access, AccessKind, Event, ObjectSet, Observer};
use warpscope_sim::finding::Moment;
use warpscope_sim::lanes;
use warpscope_sim::memory::Region;
use warpscope_sim::report::FindingReport;

use crate::arrays::buffer_of;
use crate::variables::{number_kind, widened};
use crate::view::Number;

/// Of the race's own block, and of all others, this many reads are kept to be quoted.
const MAX_READS: usize = 20_000;
const MAX_WRITTEN_CELLS: usize = 300_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Race {
    /// The file, line and column of each access.
    places: Vec<(String, u32, u32)>,
    pub moment: Moment,
}

impl Race {
    pub fn of(finding: &FindingReport) -> Option<Self> {
        let places = finding.places.iter().map(|at| (at.file.clone(), at.line, at.column));
        Some(Self { places: places.collect(), moment: finding.moment? })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Testimony {
    /// Covers every read, in any order, and the last value of the cells that are kept.
    pub digest: u64,
    pub reads: Vec<Sighting>,
    /// The last write to each cell.
    pub writes: Vec<Sighting>,
    /// Each access as "`x[i]` on line 7", with the kind of its number.
    pub accesses: Vec<(Pc, String, Number)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    /// The same in any schedule: for a read who makes it and when, and for a write its cell.
    pub key: u64,
    pub moment: Moment,
    pub lane: u8,
    pub pc: Pc,
    pub bits: u64,
}

#[derive(Default)]
struct Record {
    testimony: Testimony,
    /// Of the race's own block, and of the others.
    read_counts: [usize; 2],
    last_writes: FxHashMap<u64, Sighting>,
    /// None is kept then, since which came first would depend on the schedule.
    has_too_many_writes: bool,
}

pub struct Witness {
    code: Rc<Code>,
    races: Vec<Race>,
    records: Vec<Record>,
    /// By instruction, the races that it has a part in.
    parts: FxHashMap<Pc, Vec<usize>>,
}

impl Witness {
    pub fn new(code: Rc<Code>, races: Vec<Race>) -> Self {
        let records = races.iter().map(|_| Record::default()).collect();
        Self { code, races, records, parts: FxHashMap::default() }
    }

    /// Only the first race's sightings are wanted.
    pub fn testimonies(&mut self) -> Vec<Testimony> {
        let conclude = |(index, record): (usize, Record)| {
            let writes: Vec<_> = record.last_writes.into_values().collect();
            let digests =
                writes.iter().map(|write| FxBuildHasher.hash_one((write.key, write.bits)));
            let digest = digests.fold(record.testimony.digest, u64::wrapping_add);
            match index {
                0 => Testimony { digest, writes, ..record.testimony },
                _ => Testimony { digest, ..Testimony::default() },
            }
        };
        self.records.drain(..).enumerate().map(conclude).collect()
    }

    fn note(&mut self, access: &Access) {
        let code = &self.code;
        let parts = self.parts.entry(access.pc).or_insert_with(|| {
            let span = code.span(access.pc);
            let file = code.sources.file(span.file).name.clone();
            let place = (file, code.sources.line(span), code.sources.column(span));
            (0..self.races.len()).filter(|&race| self.races[race].places.contains(&place)).collect()
        });
        for &race in parts.iter() {
            self.records[race].note(access, &self.races[race], code);
        }
    }
}

impl Record {
    fn note(&mut self, access: &Access, race: &Race, code: &Code) {
        let Access { pc, moment, footprint, .. } = *access;
        let Some(buffer) = buffer_of(access) else { return };
        let scalar = code.origin(pc).scalar.unwrap_or(Scalar::Int);
        if self.testimony.accesses.iter().all(|(known, ..)| *known != pc) {
            let text = format!("`{}` on {}", code.quote(pc), code.place(pc));
            self.testimony.accesses.push((pc, text, number_kind(scalar)));
        }

        let is_in_launch = moment.warp.launch == race.moment.warp.launch;
        let owner = (access.object.region() == Region::Shared).then_some(moment.warp.block);
        for lane in lanes(footprint.lanes) {
            let offset = footprint.offsets[lane];
            let bits = buffer.value(offset, footprint.width.min(scalar.size() as u32));
            let bits = widened(bits.unwrap_or(0), scalar);
            let sighting = |key| Sighting { key, moment, lane: lane as u8, pc, bits };
            if access.kind == AccessKind::Read {
                let digest = FxBuildHasher.hash_one((moment.warp, lane, offset, bits));
                self.testimony.digest = self.testimony.digest.wrapping_add(digest);
                let count =
                    &mut self.read_counts[usize::from(moment.warp.block != race.moment.warp.block)];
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

impl Observer for Witness {
    fn ignored_reads(&self, _: usize) -> ObjectSet {
        if self.races.is_empty() { ObjectSet::ALL } else { ObjectSet::NONE }
    }

    fn on(&mut self, event: &Event) -> bool {
        if let (Event::Access(access), false) = (event, self.races.is_empty()) {
            self.note(access);
        }
        false
    }
}
