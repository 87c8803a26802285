//! What the Flow view draws.

use serde::{Deserialize, Serialize};

use crate::view::data;

data! {
    /// Everything that the Flow view draws.
    pub struct FlowView {
        pub rows: Vec<FlowRow>,
        /// The columns on show, of all that there are.
        pub first_column: u32,
        pub columns: u32,
        pub all_columns: u32,
        pub most_zoom: u8,
        /// The name of each array that has a row, its first cell there, and its length.
        pub arrays: Vec<(String, u32, u32)>,
        pub sentence: String,
        pub is_by_launch: bool,
    }

    /// One array after some writes, or as they found it.
    pub struct FlowRow {
        /// The row's place among all rows, even those of arrays that are hidden.
        pub number: u32,
        pub label: String,
        pub array: String,
        /// The cell in each column on show. A row may be shorter than the others.
        pub cells: Vec<FlowCell>,
        /// The row that its cells keep their values from, unless they are written.
        pub previous: Option<u32>,
        /// Pairs of columns whose values were compared.
        pub comparisons: Vec<(u32, u32)>,
    }

    /// One cell in one row.
    #[derive(Default)]
    pub struct FlowCell {
        pub index: u32,
        /// The value, which is empty if it is not known or there are too many columns for texts.
        pub text: String,
        pub is_known: bool,
        pub is_written: bool,
        /// The cell gets this value only after the moment on show.
        pub is_later: bool,
        /// The cell has a part in the chosen one, or is that cell.
        pub is_traced: bool,
        pub is_chosen: bool,
        /// The lane that writes the cell, if the watched warp does.
        pub lane: Option<u8>,
        /// The row on show and the column of each value that the cell is made of.
        pub inputs: Vec<(u32, u32)>,
    }
}
