//! The records of one line of an object, for one way of using it.
//!
//! While a line is used the usual way, lane `i` on unit `i`, one record stands for all of it. The
//! column is then said to be spread.

use super::record::AccessRecord;
use crate::lanes;

/// The units of a line, so that any set of them is one mask.
pub const LINE_UNITS: usize = 32;

/// `K` records for each unit of one line.
#[derive(Clone)]
pub struct RecordColumn<const K: usize> {
    /// The records count only under this stamp.
    stamp: u32,
    /// The units that have records.
    pub units: u32,
    /// The units whose two records are as far apart as this memory allows.
    pub settled: u32,
    pub is_spread: bool,
    /// While `is_spread`, the records of unit 0. Unit `i` has the same for lane `i`.
    pub spread: [AccessRecord; K],
    /// Otherwise, the records of every unit.
    by_unit: Option<Box<[[AccessRecord; K]; LINE_UNITS]>>,
}

impl<const K: usize> RecordColumn<K> {
    pub fn empty() -> Self {
        Self {
            stamp: 0,
            units: 0,
            settled: 0,
            is_spread: true,
            spread: [AccessRecord::default(); K],
            by_unit: None,
        }
    }

    /// The column of a line, unless its records are out of date.
    #[inline(always)]
    pub fn current(columns: &[Self], line: usize, stamp: u32) -> Option<&Self> {
        columns.get(line).filter(|column| column.stamp == stamp)
    }

    /// The units of a line that have records.
    #[inline(always)]
    pub fn used_units(columns: &[Self], line: usize, stamp: u32) -> u32 {
        Self::current(columns, line, stamp).map_or(0, |column| column.units)
    }

    /// The records of a unit, which are empty if it has none.
    #[inline(always)]
    pub fn records(columns: &[Self], line: usize, unit: usize, stamp: u32) -> [AccessRecord; K] {
        Self::current(columns, line, stamp)
            .map_or([AccessRecord::default(); K], |column| column.get(unit))
    }

    /// The records on some units as lane 0 would see them. `None` if they are not spread.
    #[inline]
    pub fn spread_records(
        columns: &[Self],
        line: usize,
        stamp: u32,
        units: u32,
    ) -> Option<&[AccessRecord]> {
        match Self::current(columns, line, stamp).filter(|column| column.units & units != 0) {
            Some(column) => column.is_spread.then_some(&column.spread[..]),
            None => Some(&[]),
        }
    }

    /// Whether every record of a unit passes a test.
    #[inline(always)]
    pub fn all(
        columns: &[Self],
        line: usize,
        unit: usize,
        stamp: u32,
        test: impl Fn(&AccessRecord) -> bool,
    ) -> bool {
        Self::current(columns, line, stamp)
            .filter(|column| column.units >> unit & 1 == 1)
            .is_none_or(|column| column.get(unit).iter().all(test))
    }

    #[inline(always)]
    fn get(&self, unit: usize) -> [AccessRecord; K] {
        match &self.by_unit {
            _ if self.units >> unit & 1 == 0 => [AccessRecord::default(); K],
            Some(by_unit) if !self.is_spread => by_unit[unit],
            _ => self.spread.map(|record| record.for_lane(unit)),
        }
    }

    /// Drops the records if they have another stamp.
    #[inline(always)]
    pub fn renew(&mut self, stamp: u32) {
        if self.stamp != stamp {
            self.stamp = stamp;
            self.units = 0;
            self.settled = 0;
            self.is_spread = true;
        }
    }

    /// The records of one unit, to be changed. The column is no longer spread after this.
    #[inline(always)]
    pub fn unit_mut(&mut self, unit: usize) -> &mut [AccessRecord; K] {
        let by_unit = self
            .by_unit
            .get_or_insert_with(|| Box::new([[AccessRecord::default(); K]; LINE_UNITS]));
        if std::mem::take(&mut self.is_spread) {
            for used in lanes(self.units) {
                by_unit[used] = self.spread.map(|record| record.for_lane(used));
            }
        }
        if self.units >> unit & 1 == 0 {
            by_unit[unit] = [AccessRecord::default(); K];
            self.units |= 1 << unit;
        }
        &mut by_unit[unit]
    }

    /// The same records, for units that have been halved some number of times.
    pub fn split(columns: &[Self], halvings: u32) -> Vec<Self> {
        let mut narrow = vec![Self::empty(); columns.len() << halvings];
        for (line, column) in columns.iter().enumerate() {
            for unit in lanes(column.units) {
                let whole = line * LINE_UNITS + unit;
                for part in whole << halvings..(whole + 1) << halvings {
                    let narrow_column = &mut narrow[part / LINE_UNITS];
                    narrow_column.renew(column.stamp);
                    *narrow_column.unit_mut(part % LINE_UNITS) = column.get(unit);
                }
            }
        }
        narrow
    }
}
