//! What the Flow view draws.

use serde::{Deserialize, Serialize};

use crate::view::data;

data! {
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
        /// Its place among all rows, also those of arrays that are hidden.
        pub number: u32,
        pub label: String,
        pub array: String,
        /// By column on show. A row may be shorter than the others.
        pub cells: Vec<FlowCell>,
        /// The row that its cells keep their values from, unless they are written.
        pub previous: Option<u32>,
        /// Pairs of columns whose values were compared.
        pub comparisons: Vec<(u32, u32)>,
    }

    #[derive(Default)]
    pub struct FlowCell {
        pub index: u32,
        /// Empty if nothing is known of it, or if there are too many columns for texts.
        pub text: String,
        pub is_known: bool,
        pub is_written: bool,
        /// It gets this value only after the moment on show.
        pub is_later: bool,
        /// It has a part in the chosen cell, or is that cell.
        pub is_traced: bool,
        pub is_chosen: bool,
        /// The lane that writes it, if the watched warp does.
        pub lane: Option<u8>,
        /// The row on show and the column of what it is made of.
        pub inputs: Vec<(u32, u32)>,
    }
}
