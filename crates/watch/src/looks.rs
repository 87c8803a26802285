//! What someone has chosen to see of the arrays. A link keeps it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The choices that the Data and Flow views are drawn with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Looks {
    pub colouring: Colouring,
    /// The array to show alone in Data, or to follow in Flow.
    pub array: Option<String>,
    pub cell: Option<Cell>,
    /// How often the view is doubled, around the chosen cell or else what the watched block uses.
    pub zoom: u8,
    /// The shapes that were set by hand.
    pub shapes: Vec<ArrayShape>,
    pub flow_rows: FlowRows,
    /// The row of Flow in which the cell was chosen.
    pub flow_row: Option<u32>,
    /// What a failed check has found. Links leave it out.
    pub wrong: Option<WrongCells>,
}

/// One of an array's numbers, counted from its start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub array: String,
    pub index: u32,
}

/// The shape that someone has given an array.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArrayShape {
    pub array: String,
    /// The pixels in a row, and the cells in a pixel.
    pub columns: u32,
    pub channels: u32,
}

/// The parts of an array that a failed check has found wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrongCells {
    pub array: String,
    /// Offsets in the array's object.
    pub bytes: Vec<Range<u32>>,
}

/// What the colours of the Data view stand for.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::Display,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Colouring {
    /// Arrays of bytes, and of pixels, are drawn as images.
    #[default]
    Value,
    /// Every array is drawn as an image.
    Image,
    Block,
    Thread,
    Reads,
    Unwritten,
}

/// What the rows of Flow stand for.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::Display,
)]
#[strum(serialize_all = "lowercase")]
pub enum FlowRows {
    /// Phases, unless the kernel has no barrier and the program several launches.
    #[default]
    Auto,
    Phases,
    Launches,
}
