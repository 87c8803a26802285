//! Who has used each unit of an object: its last writer, two readers, and two atomics.
//!
//! A unit is as wide as the narrowest access to the object so far, so words split into bytes only
//! on demand. Units come in lines of 32. While a line is used the usual way, lane `i` on unit `i`,
//! one record stands for all of it. Readers that two cannot stand for go to [`super::crowd`].

use super::reach::Means;
use crate::code::Pc;
use crate::gpu::WARP_SIZE;

pub const LINE: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Class {
    #[default]
    None,
    Read,
    /// A plain read of the value that an `atomicCAS` starts from.
    Guess,
    VolatileRead,
    Write,
    VolatileWrite,
    /// A volatile store after a fence.
    Release,
    Atomic,
    BlockAtomic,
}

impl Class {
    pub fn is_write(self) -> bool {
        matches!(self, Self::Write | Self::VolatileWrite | Self::Release)
    }

    pub fn is_read(self) -> bool {
        matches!(self, Self::Read | Self::Guess | Self::VolatileRead)
    }

    /// Neither volatile nor atomic.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Read | Self::Guess | Self::Write)
    }

    #[inline(always)]
    pub fn conflicts_with(self, other: Self, same_block: bool) -> bool {
        use Class::*;
        match (self, other) {
            (None, _) | (Read | Guess | VolatileRead, Read | Guess | VolatileRead) => false,
            (BlockAtomic, _) | (_, BlockAtomic) if !same_block => true,
            (Release, Release) => true,
            // These are how threads are meant to signal each other.
            (
                Atomic | BlockAtomic | Release | VolatileRead,
                Atomic | BlockAtomic | Release | VolatileRead,
            ) => false,
            _ => true,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub block: u32,
    /// The block's count of barriers, warp syncs and fences at the time.
    pub time: u32,
    pub pc: Pc,
    pub thread: u16,
    pub class: Class,
}

impl Record {
    pub fn lane(&self) -> usize {
        usize::from(self.thread) % WARP_SIZE
    }

    pub fn warp(&self) -> usize {
        usize::from(self.thread) / WARP_SIZE
    }

    pub fn is_same_warp(&self, other: &Self) -> bool {
        self.block == other.block && self.warp() == other.warp()
    }
}

/// How an old record stands to a new one, and so how much it is worth keeping.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Distance {
    /// It happens before the new one, which can take its place.
    Covered,
    Lane,
    Warp,
    Block,
}

/// `K` records for each unit of one line.
#[derive(Clone)]
pub struct Column<const K: usize> {
    stamp: u32,
    /// The units that have records.
    units: u32,
    /// Those whose two records are as far apart as this memory allows.
    settled: u32,
    is_spread: bool,
    /// While `is_spread`, the records of unit 0. Unit `i` has the same for lane `i`.
    spread: [Record; K],
    each: Option<Box<[[Record; K]; LINE]>>,
}

impl<const K: usize> Column<K> {
    fn empty() -> Self {
        Self {
            stamp: 0,
            units: 0,
            settled: 0,
            is_spread: true,
            spread: [Record::default(); K],
            each: None,
        }
    }

    #[inline(always)]
    fn current(columns: &[Self], line: usize, stamp: u32) -> Option<&Self> {
        columns.get(line).filter(|column| column.stamp == stamp)
    }

    #[inline(always)]
    pub fn at(columns: &[Self], line: usize, unit: usize, stamp: u32) -> [Record; K] {
        Self::current(columns, line, stamp)
            .map_or([Record::default(); K], |column| column.get(unit))
    }

    /// Whether every record of a unit passes a test.
    #[inline(always)]
    pub fn all(
        columns: &[Self],
        line: usize,
        unit: usize,
        stamp: u32,
        test: impl Fn(&Record) -> bool,
    ) -> bool {
        let used = Self::current(columns, line, stamp).filter(|it| it.units >> unit & 1 == 1);
        used.is_none_or(|column| column.get(unit).iter().all(test))
    }

    #[inline(always)]
    fn get(&self, unit: usize) -> [Record; K] {
        match &self.each {
            _ if self.units >> unit & 1 == 0 => [Record::default(); K],
            Some(each) if !self.is_spread => each[unit],
            _ => self.spread.map(|record| Record { thread: record.thread + unit as u16, ..record }),
        }
    }

    #[inline(always)]
    fn renew(&mut self, stamp: u32) {
        if self.stamp != stamp {
            (self.stamp, self.units, self.settled, self.is_spread) = (stamp, 0, 0, true);
        }
    }

    /// The records of one unit, to be changed.
    #[inline(always)]
    fn unit(&mut self, unit: usize) -> &mut [Record; K] {
        let each = self.each.get_or_insert_with(|| Box::new([[Record::default(); K]; LINE]));
        if std::mem::take(&mut self.is_spread) {
            for unit in crate::lanes(self.units) {
                each[unit] = self
                    .spread
                    .map(|record| Record { thread: record.thread + unit as u16, ..record });
            }
        }
        if self.units >> unit & 1 == 0 {
            each[unit] = [Record::default(); K];
            self.units |= 1 << unit;
        }
        &mut each[unit]
    }

    /// The same records, for units that are `1 << by` times narrower.
    fn split(columns: &[Self], by: u32) -> Vec<Self> {
        let mut narrow = vec![Self::empty(); columns.len() << by];
        for (line, column) in columns.iter().enumerate() {
            for unit in crate::lanes(column.units) {
                for part in (line * LINE + unit) << by..(line * LINE + unit + 1) << by {
                    narrow[part / LINE].renew(column.stamp);
                    *narrow[part / LINE].unit(part % LINE) = column.get(unit);
                }
            }
        }
        narrow
    }
}

/// Keeps the new record and the old one farthest from it. Whatever later races with a dropped one
/// then usually races with one of these, and `lose` is shown those for which that is not sure.
/// Gives the distance between the two that are kept, if they are of one class.
#[inline(always)]
fn keep_two(
    records: &mut [Record; 2],
    new: Record,
    means: Means,
    distance: impl Fn(&Record) -> Distance,
    mut lose: impl FnMut(Record),
) -> Option<Distance> {
    let distances = [distance(&records[0]), distance(&records[1])];
    let kept = usize::from(distances[0] <= distances[1]);
    let farthest = distances[kept];
    let is_alike = |old: &Record| old.class == new.class || old.class == Class::None;
    let are_alike = is_alike(&records[0]) && is_alike(&records[1]);
    if !are_alike || means.can_order_partly() {
        let two_suffice = are_alike && !means.has_fences && farthest > Distance::Lane;
        for (index, old) in records.iter().enumerate() {
            let is_lost = match distances[index] {
                Distance::Covered => !is_alike(old),
                _ => index != kept && !two_suffice,
            };
            if is_lost {
                lose(*old);
            }
        }
    }
    *records = [if farthest == Distance::Covered { Record::default() } else { records[kept] }, new];
    are_alike.then_some(farthest)
}

/// A record that is to be kept, in a kernel with these means of ordering threads.
#[derive(Clone, Copy)]
pub struct Recording {
    pub new: Record,
    pub stamp: u32,
    pub means: Means,
}

#[derive(Default)]
pub struct Shadow {
    pub unit_shift: u32,
    pub bytes: u32,
    /// Shared memory is settled by two warps, and global memory only by two blocks.
    is_shared: bool,
    pub has_block_atomics: bool,
    /// Some of its records have gone to a crowd.
    pub has_crowds: bool,
    /// Each is empty until the object is first used that way.
    pub writes: Vec<Column<1>>,
    pub reads: Vec<Column<2>>,
    pub atomics: Vec<Column<2>>,
}

impl Shadow {
    /// Makes room for an access.
    #[inline(always)]
    pub fn prepare(&mut self, bytes: u32, width: u32, class: Class, is_shared: bool) {
        let shift = width.trailing_zeros();
        if self.bytes != bytes {
            *self = Self { unit_shift: shift, bytes, is_shared, ..Self::default() };
        } else if shift < self.unit_shift {
            self.narrow(shift);
        }
        self.has_block_atomics |= class == Class::BlockAtomic;
        let lines = (bytes as usize).div_ceil(LINE << self.unit_shift);
        match class {
            _ if class.is_write() => self.writes.resize_with(lines, Column::empty),
            _ if class.is_read() => self.reads.resize_with(lines, Column::empty),
            _ => self.atomics.resize_with(lines, Column::empty),
        }
    }

    #[cold]
    fn narrow(&mut self, shift: u32) {
        let by = std::mem::replace(&mut self.unit_shift, shift) - shift;
        self.writes = Column::split(&self.writes, by);
        self.reads = Column::split(&self.reads, by);
        self.atomics = Column::split(&self.atomics, by);
    }

    /// The units of a line that have been written, read, and updated atomically.
    #[inline(always)]
    pub fn used(&self, line: usize, stamp: u32) -> [u32; 3] {
        let shared = |columns| Column::<2>::current(columns, line, stamp).map_or(0, |it| it.units);
        [
            Column::current(&self.writes, line, stamp).map_or(0, |it| it.units),
            shared(&self.reads),
            shared(&self.atomics),
        ]
    }

    #[inline(always)]
    pub fn settled(&self, line: usize, stamp: u32, class: Class) -> u32 {
        let columns = match class {
            Class::Read => &self.reads,
            Class::Atomic => &self.atomics,
            _ => return 0,
        };
        Column::current(columns, line, stamp).map_or(0, |column| column.settled)
    }

    /// Every record on these units as lane 0 would see it, if they are all spread.
    #[inline(always)]
    pub fn spread_records(
        &self,
        line: usize,
        stamp: u32,
        units: u32,
    ) -> Option<impl Iterator<Item = &Record>> {
        fn of<const K: usize>(
            columns: &[Column<K>],
            line: usize,
            stamp: u32,
            units: u32,
        ) -> Option<&[Record]> {
            match Column::current(columns, line, stamp).filter(|column| column.units & units != 0) {
                Some(column) => column.is_spread.then_some(&column.spread[..]),
                None => Some(&[]),
            }
        }
        let (writes, reads) =
            (of(&self.writes, line, stamp, units)?, of(&self.reads, line, stamp, units)?);
        Some(writes.iter().chain(reads).chain(of(&self.atomics, line, stamp, units)?))
    }

    #[inline(always)]
    pub fn remember(
        &mut self,
        (line, unit): (usize, usize),
        Recording { new, stamp, means }: Recording,
        distance: impl Fn(&Record) -> Distance,
        lose: impl FnMut(Record),
    ) {
        if new.class.is_write() {
            self.writes[line].renew(stamp);
            *self.writes[line].unit(unit) = [new];
            return;
        }
        let settling = self.settling_distance(new.class, means);
        let column = self.sharers(line, stamp, new.class);
        let apart = keep_two(column.unit(unit), new, means, distance, lose);
        if apart.is_some() && apart == settling {
            column.settled |= 1 << unit;
        }
    }

    /// Records lane `i` on unit `i` for all of `units` at once. Returns false if it cannot.
    #[inline(always)]
    pub fn remember_spread(
        &mut self,
        (line, units): (usize, u32),
        Recording { new, stamp, means }: Recording,
        distance: impl Fn(&Record) -> Distance,
        lose: impl FnMut(Record),
    ) -> bool {
        if new.class.is_write() {
            let column = &mut self.writes[line];
            column.renew(stamp);
            let replaces_all = column.units & !units == 0;
            if replaces_all {
                (column.units, column.is_spread, column.spread) = (units, true, [new]);
            }
            return replaces_all;
        }
        let settling = self.settling_distance(new.class, means);
        let column = self.sharers(line, stamp, new.class);
        if column.units == 0 {
            (column.units, column.spread) = (units, [Record::default(), new]);
            return true;
        }
        if column.units != units || !column.is_spread {
            return false;
        }
        let apart = keep_two(&mut column.spread, new, means, distance, lose);
        if apart.is_some() && apart == settling {
            column.settled = units;
        }
        true
    }

    /// How far apart two sharers must be for more of their class to add nothing.
    #[inline(always)]
    fn settling_distance(&self, class: Class, means: Means) -> Option<Distance> {
        let can_settle = matches!(class, Class::Read | Class::Atomic) && !means.has_fences;
        can_settle.then_some(if self.is_shared { Distance::Warp } else { Distance::Block })
    }

    #[inline(always)]
    fn sharers(&mut self, line: usize, stamp: u32, class: Class) -> &mut Column<2> {
        let column = if class.is_read() { &mut self.reads[line] } else { &mut self.atomics[line] };
        column.renew(stamp);
        column
    }
}
