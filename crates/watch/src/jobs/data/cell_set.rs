//! Sets of an array's cells, at a bit for each.

use std::ops::Range;

/// A set of cells, which takes no memory until something is put in.
#[derive(Clone, Default)]
pub struct CellSet {
    words: Vec<u64>,
    count: u32,
}

impl CellSet {
    /// Adds a cell, and tells whether it is new to the set.
    #[inline]
    pub fn insert(&mut self, cell: u32) -> bool {
        let index = cell as usize / 64;
        let bit = 1 << (cell % 64);
        if index >= self.words.len() {
            self.words.resize(index + 1, 0);
        }
        let is_new = self.words[index] & bit == 0;
        self.words[index] |= bit;
        self.count += u32::from(is_new);
        is_new
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    #[inline]
    pub fn contains(&self, cell: u32) -> bool {
        self.word(cell) >> (cell % 64) & 1 == 1
    }

    fn word(&self, cell: u32) -> u64 {
        self.words.get(cell as usize / 64).copied().unwrap_or(0)
    }

    /// Finds the first cell of a range that is in the set, or without `is_member` that is not.
    pub fn find(&self, cells: Range<u32>, is_member: bool) -> Option<u32> {
        let mut cell = cells.start;
        while cell < cells.end {
            let word = if is_member { self.word(cell) } else { !self.word(cell) };
            match word >> (cell % 64) {
                0 => cell += 64 - cell % 64,
                rest => {
                    return Some(cell + rest.trailing_zeros()).filter(|&found| found < cells.end);
                }
            }
        }
        None
    }
}
