//! The readers and atomics that the shadow has no room for.
//!
//! Two far-apart readers stand for all others only while an order covers a whole warp or block.
//! A fence, or a sync of part of a warp, can order those two and leave out a third. In kernels
//! that have such things, whatever the shadow drops is kept here.

use rustc_hash::{FxHashMap, FxHashSet};

use super::record::{AccessClass, AccessRecord};
use crate::check::lines::{LINE_BYTES, line_masks};
use crate::lanes;
use crate::memory::Pointer;

/// Past these bounds on memory and time, only the shadow's two readers are checked.
const MAX_SHARERS: usize = 1 << 20;
const FIRST_CREDIT: usize = 1 << 22;
const CREDIT_PER_ACCESS: usize = 64;
/// Repeats are taken out of a crowd when it has doubled, and grown by this many members too.
const SPARE_MEMBERS: usize = 32;

/// Lanes of one warp that used memory in one instruction.
#[derive(Clone, Copy)]
pub struct Sharers {
    /// The access as lane 0 would make it.
    pub record: AccessRecord,
    pub lanes: u32,
    /// Lane `i` used `width` bytes at `offset + i * stride`.
    pub offset: u32,
    pub stride: u8,
    pub width: u8,
}

impl Sharers {
    /// The thread of a record, alone.
    pub fn of_one(record: AccessRecord, offset: u32, width: u32) -> Self {
        let lane = record.lane();
        let record = AccessRecord { thread: record.thread - lane as u16, ..record };
        Self { record, lanes: 1 << lane, offset, stride: 0, width: width as u8 }
    }

    fn offset_of(&self, lane: usize) -> u32 {
        self.offset + lane as u32 * u32::from(self.stride)
    }

    /// The records of the lanes that used any of these bytes of the line that starts at `line`.
    pub fn users_of(&self, line: u32, bytes: u128) -> impl Iterator<Item = AccessRecord> {
        let uses_bytes = move |&lane: &usize| {
            let within = self.offset_of(lane).wrapping_sub(line);
            bytes.unbounded_shr(within) & ((1 << self.width) - 1) != 0
        };
        lanes(self.lanes).filter(uses_bytes).map(|lane| self.record.for_lane(lane))
    }
}

/// Sharers as part of one line's crowd.
#[derive(Clone, Copy)]
pub struct CrowdMember {
    pub sharers: Sharers,
    /// Their bytes of the line that no plain store has overwritten since.
    pub bytes: u128,
}

/// Which lanes used which bytes in which way: all of a [`CrowdMember`] but its time and
/// instruction.
#[derive(PartialEq, Eq, Hash)]
struct MemberKey {
    block: u32,
    thread: u16,
    class: u8,
    lanes: u32,
    offset: u32,
    stride: u8,
    width: u8,
    bytes: u128,
}

impl CrowdMember {
    fn key(&self) -> MemberKey {
        let Sharers { record, lanes, offset, stride, width } = self.sharers;
        let AccessRecord { block, thread, class, .. } = record;
        let bytes = self.bytes;
        MemberKey { block, thread, class: class as u8, lanes, offset, stride, width, bytes }
    }
}

/// The sharers of one line.
#[derive(Default)]
pub struct Crowd {
    stamp: u32,
    pub members: Vec<CrowdMember>,
    /// Every class that a member has had.
    pub classes: Vec<AccessClass>,
    /// How many members there were when repeats were last taken out.
    distinct: usize,
}

/// The object that a crowd is on.
#[derive(Clone, Copy)]
pub struct CrowdOwner {
    pub object: Pointer,
    /// For shared memory, the slot of its block. Otherwise 0.
    pub slot: usize,
}

impl CrowdOwner {
    /// The key of the line that starts at an offset.
    fn line_key(self, line: u64) -> (u64, usize) {
        (self.object.0 + line, self.slot)
    }
}

/// The crowds of the running launch.
pub struct Crowds {
    /// By the address of the line, and the slot.
    lines: FxHashMap<(u64, usize), Crowd>,
    /// The members of all crowds together.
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
    pub fn add(&mut self, owner: CrowdOwner, stamp: u32, sharers: Sharers) {
        let first = sharers.offset_of(sharers.lanes.trailing_zeros() as usize);
        let last = sharers.offset_of(sharers.lanes.ilog2() as usize) + u32::from(sharers.width);
        for (line, bytes) in line_masks(first.into(), (last - first).into()) {
            if self.size >= MAX_SHARERS {
                return;
            }
            let crowd = self.lines.entry(owner.line_key(line)).or_default();
            self.size -= crowd.members.len();
            crowd.add(stamp, CrowdMember { sharers, bytes });
            self.size += crowd.members.len();
        }
    }

    /// The crowd on the line that starts at an offset.
    pub fn at(&self, owner: CrowdOwner, stamp: u32, line: u32) -> Option<&Crowd> {
        self.lines.get(&owner.line_key(line.into())).filter(|crowd| crowd.stamp == stamp)
    }

    /// Drops the uses of some bytes of a line. Whatever races with a use that a plain store has
    /// followed races with that store too.
    pub fn overwrite(&mut self, owner: CrowdOwner, line: u32, written: u128) {
        let key = owner.line_key(line.into());
        let Some(crowd) = self.lines.get_mut(&key) else { return };
        self.size -= crowd.members.len();
        crowd.members.retain_mut(|member| {
            member.bytes &= !written;
            member.bytes != 0
        });
        self.size += crowd.members.len();
        if crowd.members.is_empty() {
            self.lines.remove(&key);
        }
    }

    /// Drops the crowds on a heap object.
    pub fn forget(&mut self, object: Pointer, bytes: u32) {
        for line in (0..bytes).step_by(LINE_BYTES as usize) {
            self.overwrite(CrowdOwner { object, slot: 0 }, line, u128::MAX);
        }
    }
}

impl Crowd {
    fn add(&mut self, stamp: u32, member: CrowdMember) {
        if self.stamp != stamp {
            self.stamp = stamp;
            self.members.clear();
            self.classes.clear();
            self.distinct = 0;
        }

        let class = member.sharers.record.class;
        if !self.classes.contains(&class) {
            self.classes.push(class);
        }
        self.members.push(member);
        if self.members.len() > 2 * self.distinct + SPARE_MEMBERS {
            self.remove_repeats();
        }
    }

    /// Keeps only the latest of the uses that the same lanes made of the same bytes in one way.
    fn remove_repeats(&mut self) {
        let mut latest_times = FxHashMap::default();
        for member in &self.members {
            let time = latest_times.entry(member.key()).or_insert(0);
            *time = member.sharers.record.time.max(*time);
        }

        let mut kept = FxHashSet::default();
        self.members.retain(|member| {
            latest_times[&member.key()] == member.sharers.record.time && kept.insert(member.key())
        });
        self.distinct = self.members.len();
    }
}
