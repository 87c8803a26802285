//! Who has used each unit of an object: its last writer, two readers, and two atomics.
//!
//! A unit is as wide as the narrowest access to the object so far, so words split into bytes only
//! on demand. Units come in lines, each with a [`RecordColumn`] for each way of using it. Readers
//! that two cannot stand for go to [`super::crowd`].

use super::column::{LINE_UNITS, RecordColumn};
use super::means::OrderingMeans;
use super::record::{AccessClass, AccessRecord, RecordDistance};

/// The units of a line that have been used in each way.
#[derive(Clone, Copy)]
pub struct UsedUnits {
    pub written: u32,
    pub read: u32,
    /// By atomics.
    pub updated: u32,
}

/// A record that is to be kept, in a kernel with these means of ordering threads.
#[derive(Clone, Copy)]
pub struct PendingRecord {
    pub new: AccessRecord,
    pub stamp: u32,
    pub means: OrderingMeans,
}

/// The latest uses of each unit of one object, which new accesses are checked against.
#[derive(Default)]
pub struct Shadow {
    /// A unit has `1 << unit_shift` bytes.
    pub unit_shift: u32,
    pub bytes: u32,
    /// Shared memory is settled by two warps, and global memory only by two blocks.
    is_shared: bool,
    pub has_block_atomics: bool,
    /// Some of its records have gone to a crowd.
    pub has_crowds: bool,
    /// Each is empty until the object is first used that way.
    pub writes: Vec<RecordColumn<1>>,
    pub reads: Vec<RecordColumn<2>>,
    pub atomics: Vec<RecordColumn<2>>,
}

impl Shadow {
    /// Makes room for an access.
    #[inline(always)]
    pub fn prepare(&mut self, bytes: u32, width: u32, class: AccessClass, is_shared: bool) {
        let shift = width.trailing_zeros();
        if self.bytes != bytes {
            *self = Self { unit_shift: shift, bytes, is_shared, ..Self::default() };
        } else if shift < self.unit_shift {
            self.narrow(shift);
        }

        self.has_block_atomics |= class == AccessClass::BlockAtomic;
        let lines = (bytes as usize).div_ceil(LINE_UNITS << self.unit_shift);
        match class {
            _ if class.is_write() => self.writes.resize_with(lines, RecordColumn::empty),
            _ if class.is_read() => self.reads.resize_with(lines, RecordColumn::empty),
            _ => self.atomics.resize_with(lines, RecordColumn::empty),
        }
    }

    #[cold]
    fn narrow(&mut self, shift: u32) {
        let halvings = self.unit_shift - shift;
        self.unit_shift = shift;
        self.writes = RecordColumn::split(&self.writes, halvings);
        self.reads = RecordColumn::split(&self.reads, halvings);
        self.atomics = RecordColumn::split(&self.atomics, halvings);
    }

    #[inline(always)]
    pub fn used(&self, line: usize, stamp: u32) -> UsedUnits {
        UsedUnits {
            written: RecordColumn::used_units(&self.writes, line, stamp),
            read: RecordColumn::used_units(&self.reads, line, stamp),
            updated: RecordColumn::used_units(&self.atomics, line, stamp),
        }
    }

    /// The units of a line that far-apart threads have shared, so that one more access of this
    /// class adds nothing.
    #[inline(always)]
    pub fn settled(&self, line: usize, stamp: u32, class: AccessClass) -> u32 {
        let columns = match class {
            AccessClass::Read => &self.reads,
            AccessClass::Atomic => &self.atomics,
            _ => return 0,
        };
        RecordColumn::current(columns, line, stamp).map_or(0, |column| column.settled)
    }

    /// Every record on these units as lane 0 would see it, if they are all spread.
    #[inline(always)]
    pub fn spread_records(
        &self,
        line: usize,
        stamp: u32,
        units: u32,
    ) -> Option<impl Iterator<Item = &AccessRecord>> {
        let writes = RecordColumn::spread_records(&self.writes, line, stamp, units)?;
        let reads = RecordColumn::spread_records(&self.reads, line, stamp, units)?;
        let atomics = RecordColumn::spread_records(&self.atomics, line, stamp, units)?;
        Some(writes.iter().chain(reads).chain(atomics))
    }

    /// Records an access to one unit. `lose` is shown the records that a crowd has to keep.
    #[inline(always)]
    pub fn remember(
        &mut self,
        line: usize,
        unit: usize,
        PendingRecord { new, stamp, means }: PendingRecord,
        distance: impl Fn(&AccessRecord) -> RecordDistance,
        lose: impl FnMut(AccessRecord),
    ) {
        if new.class.is_write() {
            self.writes[line].renew(stamp);
            *self.writes[line].unit_mut(unit) = [new];
            return;
        }

        let settling = self.settling_distance(new.class, means);
        let column = self.sharers(line, stamp, new.class);
        let apart = keep_two(column.unit_mut(unit), new, means, distance, lose);
        if apart.is_some() && apart == settling {
            column.settled |= 1 << unit;
        }
    }

    /// Records lane `i` on unit `i` for all of `units` at once. Returns false if it cannot.
    #[inline(always)]
    pub fn remember_spread(
        &mut self,
        line: usize,
        units: u32,
        PendingRecord { new, stamp, means }: PendingRecord,
        distance: impl Fn(&AccessRecord) -> RecordDistance,
        lose: impl FnMut(AccessRecord),
    ) -> bool {
        if new.class.is_write() {
            let column = &mut self.writes[line];
            column.renew(stamp);
            let replaces_all = column.units & !units == 0;
            if replaces_all {
                column.units = units;
                column.is_spread = true;
                column.spread = [new];
            }
            return replaces_all;
        }

        let settling = self.settling_distance(new.class, means);
        let column = self.sharers(line, stamp, new.class);
        if column.units == 0 {
            column.units = units;
            column.spread = [AccessRecord::default(), new];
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
    fn settling_distance(
        &self,
        class: AccessClass,
        means: OrderingMeans,
    ) -> Option<RecordDistance> {
        let can_settle =
            matches!(class, AccessClass::Read | AccessClass::Atomic) && !means.has_fences;
        can_settle.then_some(if self.is_shared {
            RecordDistance::Warp
        } else {
            RecordDistance::Block
        })
    }

    /// The readers or the atomics of a line.
    #[inline(always)]
    fn sharers(&mut self, line: usize, stamp: u32, class: AccessClass) -> &mut RecordColumn<2> {
        let column = if class.is_read() { &mut self.reads[line] } else { &mut self.atomics[line] };
        column.renew(stamp);
        column
    }
}

/// Keeps the new record and the old one farthest from it. Whatever later races with a dropped one
/// then usually races with one of these, and `lose` is shown those for which that is not sure.
/// Gives the distance between the two that are kept, if they are of one class.
#[inline(always)]
fn keep_two(
    records: &mut [AccessRecord; 2],
    new: AccessRecord,
    means: OrderingMeans,
    distance: impl Fn(&AccessRecord) -> RecordDistance,
    mut lose: impl FnMut(AccessRecord),
) -> Option<RecordDistance> {
    let distances = [distance(&records[0]), distance(&records[1])];
    let kept = usize::from(distances[0] <= distances[1]);
    let farthest = distances[kept];

    let is_alike = |old: &AccessRecord| old.class == new.class || old.class == AccessClass::None;
    let are_alike = is_alike(&records[0]) && is_alike(&records[1]);
    if !are_alike || means.can_order_partly() {
        let two_suffice = are_alike && !means.has_fences && farthest > RecordDistance::Lane;
        for (index, old) in records.iter().enumerate() {
            let is_lost = match distances[index] {
                RecordDistance::Covered => !is_alike(old),
                _ => index != kept && !two_suffice,
            };
            if is_lost {
                lose(*old);
            }
        }
    }

    let old =
        if farthest == RecordDistance::Covered { AccessRecord::default() } else { records[kept] };
    *records = [old, new];
    are_alike.then_some(farthest)
}
