//! Compares a result with what it should be, cell by cell.

use std::fmt;

use warpscope_sim::explain::grouped;

use super::results::CopiedArray;

/// This share is far above what reordering a few thousand float additions makes, and far below
/// what a mistake does.
const USUAL_TOLERANCE: f64 = 1e-4;

/// One number of a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ResultCell {
    Unwritten,
    Integer(i128),
    Float(f32),
    Double(f64),
}

impl ResultCell {
    fn number(self) -> Option<f64> {
        match self {
            Self::Unwritten => None,
            Self::Integer(integer) => Some(integer as f64),
            Self::Float(float) => Some(float.into()),
            Self::Double(double) => Some(double),
        }
    }
}

impl fmt::Display for ResultCell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unwritten => f.write_str("never written"),
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Float(float) => write!(f, "{float:?}"),
            Self::Double(double) => write!(f, "{double:?}"),
        }
    }
}

/// How far a cell may be from the right value.
#[derive(Clone, Copy, PartialEq)]
pub enum Tolerance {
    /// Integers must be exact, and other numbers get [`USUAL_TOLERANCE`].
    Usual,
    /// A share of the right value, or of the array's mean size if that is more: a sum that nearly
    /// cancels is no more exact than its terms.
    Relative(f64),
    Absolute(f64),
}

/// What a result should be. A published exercise may know only every few cells of a large one.
#[derive(Clone)]
pub struct ExpectedResult {
    pub cell_count: usize,
    pub stride: usize,
    pub cells: Vec<ResultCell>,
}

impl ExpectedResult {
    pub fn of(array: &CopiedArray, stride: usize) -> Self {
        let cell_count = array.cell_count();
        let cells = (0..cell_count).step_by(stride).map(|index| array.cell(index)).collect();
        Self { cell_count, stride, cells }
    }

    fn mean_size(&self) -> f64 {
        let numbers = self.cells.iter().filter_map(|cell| cell.number());
        let sizes: Vec<_> = numbers.filter(|number| number.is_finite()).map(f64::abs).collect();
        sizes.iter().sum::<f64>() / sizes.len().max(1) as f64
    }
}

/// How a result differs from what it should be.
pub struct Difference {
    /// The wrong cells in order, each with its right value. Arrays that differ in length have none.
    pub wrong_cells: Vec<(usize, ResultCell)>,
    pub description: String,
}

pub fn compare(
    array: &CopiedArray,
    expected: &ExpectedResult,
    tolerance: Tolerance,
) -> Option<Difference> {
    if array.cell_count() != expected.cell_count {
        let description = format!(
            "`{}` has {} numbers, and should have {}",
            array.name,
            array.cell_count(),
            expected.cell_count
        );
        return Some(Difference { wrong_cells: Vec::new(), description });
    }

    let mean_size = expected.mean_size();
    let mut wrong_cells = Vec::new();
    for (index, &wanted) in (0..).step_by(expected.stride).zip(&expected.cells) {
        if !agrees(array.cell(index), wanted, tolerance, mean_size) {
            wrong_cells.push((index, wanted));
        }
    }

    let &(first, wanted) = wrong_cells.first()?;
    let mut description =
        format!("`{}` is {} and should be {}", array.name_of(first), array.cell(first), wanted);
    if expected.cells.len() > 1 {
        let wrong = grouped(wrong_cells.len() as u64);
        let all = grouped(expected.cells.len() as u64);
        let verb = if wrong_cells.len() == 1 { "is" } else { "are" };
        let sampled = if expected.stride > 1 { " sampled" } else { "" };
        description = format!("{wrong} of {all}{sampled} cells {verb} wrong: {description}");
    }
    Some(Difference { wrong_cells, description })
}

fn agrees(cell: ResultCell, wanted: ResultCell, tolerance: Tolerance, mean_size: f64) -> bool {
    let Some(right) = wanted.number() else { return true };
    let Some(number) = cell.number() else { return false };
    let allowed = match (tolerance, cell, wanted) {
        _ if right.is_nan() => return number.is_nan(),
        _ if right.is_infinite() => return number == right,
        (Tolerance::Usual, ResultCell::Integer(_), ResultCell::Integer(_)) => {
            return cell == wanted;
        }
        (Tolerance::Usual, ..) => USUAL_TOLERANCE * right.abs().max(mean_size),
        (Tolerance::Relative(share), ..) => share * right.abs().max(mean_size),
        (Tolerance::Absolute(amount), ..) => amount,
    };
    (number - right).abs() <= allowed
}
