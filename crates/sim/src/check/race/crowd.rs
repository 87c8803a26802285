//! The readers and atomics that the shadow has no room for.
//!
//! Two far-apart readers stand for all others only while an order covers a whole warp or block.
//! A fence, or a sync of part of a warp, can order those two and leave out a third. In kernels
//! that have such things, whatever the shadow drops is kept here.

use rustc_hash::{FxHashMap, FxHashSet};

use super::shadow::{Class, Record};
use crate::check::lines::{LINE_BYTES, line_masks};
use crate::lanes;
use crate::memory::Pointer;

/// Past these bounds on memory and time, only the shadow's two readers are checked.
const MAX_SHARERS: usize = 1 << 20;
const FIRST_CREDIT: usize = 1 << 22;
const CREDIT_PER_ACCESS: usize = 64;

/// Lanes of one warp that used memory in one instruction.
#[derive(Clone, Copy)]
pub struct Sharers {
    /// The access as lane 0 would make it.
    pub record: Record,
    pub lanes: u32,
    /// Lane `i` used `width` bytes at `offset + i * stride`.
    pub offset: u32,
    pub stride: u8,
    pub width: u8,
}

impl Sharers {
    pub fn of_one(record: Record, offset: u32, width: u32) -> Self {
        let lane = record.lane();
        let record = Record { thread: record.thread - lane as u16, ..record };
        Self { record, lanes: 1 << lane, offset, stride: 0, width: width as u8 }
    }

    pub fn offset_of(&self, lane: usize) -> u32 {
        self.offset + lane as u32 * u32::from(self.stride)
    }

    pub fn record_of(&self, lane: usize) -> Record {
        Record { thread: self.record.thread + lane as u16, ..self.record }
    }
}

/// The sharers of one line, each with the bytes that no plain store has overwritten since.
#[derive(Default)]
pub struct Crowd {
    stamp: u32,
    pub members: Vec<(Sharers, u128)>,
    /// Every class that a member has had.
    pub classes: Vec<Class>,
    /// How many members there were when repeats were last taken out.
    distinct: usize,
}

/// An object, and for shared memory the slot of its block.
pub type Owner = (Pointer, usize);

pub struct Crowds {
    /// By the address of the line, and the slot.
    lines: FxHashMap<(u64, usize), Crowd>,
    size: usize,
    /// How many more comparisons may be made.
    pub credit: usize,
}

impl Default for Crowds {
    fn default() -> Self {
        Self { lines: FxHashMap::default(), size: 0, credit: FIRST_CREDIT }
    }
}

impl Crowds {
    pub fn earn_credit(&mut self) {
        self.credit = (self.credit + CREDIT_PER_ACCESS).min(FIRST_CREDIT);
    }

    #[inline(never)]
    pub fn add(&mut self, (object, slot): Owner, stamp: u32, sharers: Sharers) {
        let first = sharers.offset_of(sharers.lanes.trailing_zeros() as usize);
        let last = sharers.offset_of(sharers.lanes.ilog2() as usize) + u32::from(sharers.width);
        for (line, bytes) in line_masks(first.into(), (last - first).into()) {
            if self.size >= MAX_SHARERS {
                return;
            }
            let crowd = self.lines.entry((object.0 + line, slot)).or_default();
            self.size -= crowd.members.len();
            crowd.add(stamp, sharers, bytes);
            self.size += crowd.members.len();
        }
    }

    /// The crowd on the line around an offset.
    pub fn at(&self, (object, slot): Owner, stamp: u32, offset: u32) -> Option<&Crowd> {
        let line = u64::from(offset) / LINE_BYTES * LINE_BYTES;
        self.lines.get(&(object.0 + line, slot)).filter(|crowd| crowd.stamp == stamp)
    }

    /// Whatever races with a use that a plain store has followed races with that store too.
    pub fn overwrite(&mut self, (object, slot): Owner, offset: u32, written: u128) {
        let key = (object.0 + u64::from(offset) / LINE_BYTES * LINE_BYTES, slot);
        let Some(crowd) = self.lines.get_mut(&key) else { return };
        self.size -= crowd.members.len();
        crowd.members.retain_mut(|(_, bytes)| {
            *bytes &= !written;
            *bytes != 0
        });
        self.size += crowd.members.len();
        if crowd.members.is_empty() {
            self.lines.remove(&key);
        }
    }

    pub fn forget(&mut self, object: Pointer, bytes: u32) {
        for offset in (0..bytes).step_by(LINE_BYTES as usize) {
            self.overwrite((object, 0), offset, u128::MAX);
        }
    }
}

impl Crowd {
    fn add(&mut self, stamp: u32, sharers: Sharers, bytes: u128) {
        if self.stamp != stamp {
            self.stamp = stamp;
            self.members.clear();
            self.classes.clear();
            self.distinct = 0;
        }
        if !self.classes.contains(&sharers.record.class) {
            self.classes.push(sharers.record.class);
        }
        self.members.push((sharers, bytes));
        if self.members.len() > 2 * self.distinct + 32 {
            self.remove_repeats();
        }
    }

    /// Of the uses that the same lanes made of the same bytes in the same way, the latest is enough.
    fn remove_repeats(&mut self) {
        let key = |(Sharers { record, lanes, offset, stride, width }, bytes): (Sharers, u128)| {
            (record.block, record.thread, record.class as u8, lanes, offset, stride, width, bytes)
        };
        let mut latest = FxHashMap::default();
        for &member in &self.members {
            let time = latest.entry(key(member)).or_insert(0);
            *time = member.0.record.time.max(*time);
        }
        let mut kept = FxHashSet::default();
        self.members.retain(|&member| {
            latest[&key(member)] == member.0.record.time && kept.insert(key(member))
        });
        self.distinct = self.members.len();
    }

    /// The records of a member's lanes that used any of these bytes of the line.
    pub fn users(sharers: &Sharers, line: u32, bytes: u128) -> impl Iterator<Item = Record> {
        let uses_bytes = move |&lane: &usize| {
            let within = sharers.offset_of(lane).wrapping_sub(line);
            bytes.unbounded_shr(within) & ((1 << sharers.width) - 1) != 0
        };
        lanes(sharers.lanes).filter(uses_bytes).map(|lane| sharers.record_of(lane))
    }
}
