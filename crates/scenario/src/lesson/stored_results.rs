//! The solution's results for the public cases, which a published exercise has instead of the
//! solution. Lessons in links hold these files, so the format must stay readable.
//!
//! Each line is one result of one case: the case's number, the array's name, its number of cells,
//! the stride between the cells that follow, and those. A float has an `f` in front, a double a
//! `d`, and `?` is a cell that the solution leaves unwritten.

use std::collections::BTreeMap;

use super::Result;
use super::comparison::{ExpectedResult, ResultCell};
use super::markdown::LessonLine;
use super::results::CopiedArray;

/// Only this many cells of a result are stored, which keeps a lesson small enough for a link.
const MOST_CELLS: usize = 2048;

/// The expected results by case, counted from one among the public ones, and by array.
pub type StoredResults = BTreeMap<(usize, String), ExpectedResult>;

pub fn write(case: usize, array: &CopiedArray) -> String {
    // An odd stride reaches every column of a matrix whose width is a power of two.
    let stride = array.cell_count().div_ceil(MOST_CELLS) | 1;
    let expected = ExpectedResult::of(array, stride);
    let mut line = format!("{case} {} {} {stride}", array.name, expected.cell_count);
    for cell in expected.cells {
        line += &match cell {
            ResultCell::Unwritten => " ?".into(),
            ResultCell::Integer(_) => format!(" {cell}"),
            ResultCell::Float(_) => format!(" f{cell}"),
            ResultCell::Double(_) => format!(" d{cell}"),
        };
    }
    line + "\n"
}

pub fn read(name: &str, text: &str) -> Result<StoredResults> {
    let read = |line: &LessonLine| {
        read_line(&line.text).ok_or_else(|| line.blame("this is damaged; publish the lesson again"))
    };
    LessonLine::all(name, 1, text).iter().map(read).collect()
}

fn read_line(line: &str) -> Option<((usize, String), ExpectedResult)> {
    let mut words = line.split_whitespace();
    let case = words.next()?.parse().ok()?;
    let array = words.next()?.into();
    let cell_count: usize = words.next()?.parse().ok()?;
    let stride = words.next()?.parse().ok().filter(|&stride| stride > 0)?;
    let cells: Vec<_> = words.map(read_cell).collect::<Option<_>>()?;
    let is_whole = cells.len() == cell_count.div_ceil(stride);
    is_whole.then_some(((case, array), ExpectedResult { cell_count, stride, cells }))
}

fn read_cell(word: &str) -> Option<ResultCell> {
    match word.split_at_checked(1)? {
        ("?", "") => Some(ResultCell::Unwritten),
        ("f", float) => float.parse().ok().map(ResultCell::Float),
        ("d", double) => double.parse().ok().map(ResultCell::Double),
        _ => word.parse().ok().map(ResultCell::Integer),
    }
}
