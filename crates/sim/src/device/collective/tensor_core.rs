//! The arithmetic of one tensor core instruction, to the last bit as an H100 does it.
//!
//! Each line of a factor, which is a row of A or a column of B, lies in four lanes. Each lane gets
//! two neighbouring sums in row `lane / 4`, and two more 8 rows further down.

use std::array::from_fn;

use warpscope_lang::intrinsic::TensorFactors;
use warpscope_lang::ops::Op;
use warpscope_lang::ops::narrow_float::{NarrowFloat, power_of_two};

use crate::exec::WarpRow;
use crate::gpu::WARP_SIZE;

/// Products are cut off this many bits below the largest exponent among them, then added exactly.
const KEPT_BITS: i32 = 25;
const LOWEST_FLOAT_EXPONENT: i32 = -126;
/// The low bits of a float's fraction that a tensor float does without.
const TENSOR_FLOAT_DROPPED_BITS: u32 = 0x1fff;
/// The exponent of a zero, which is below that of any product.
const NO_EXPONENT: i32 = -400;

/// `operands` are four words of A, two of B and four of C.
pub fn multiply(factors: TensorFactors, operands: &[WarpRow; 10]) -> [WarpRow; 4] {
    let [a0, a1, a2, a3, b0, b1, sums @ ..] = operands;
    let line_of = |words: [&WarpRow; 2], line: usize| -> [u32; 8] {
        from_fn(|at| words[at / 4][4 * line + at % 4])
    };
    let rows: [_; 16] = from_fn(|row| line_of(if row < 8 { [a0, a2] } else { [a1, a3] }, row % 8));
    let columns: [_; 8] = from_fn(|column| line_of([b0, b1], column));
    match factors {
        TensorFactors::Doubles => multiply_doubles([a0, a1], [b0, b1], sums),
        TensorFactors::SignedBytes => {
            multiply_bytes(&rows, &columns, sums, |byte| (byte as i8).into())
        }
        TensorFactors::UnsignedBytes => multiply_bytes(&rows, &columns, sums, i32::from),
        _ => {
            let rows = rows.map(|words| FloatLine::of(factors, words));
            let columns = columns.map(|words| FloatLine::of(factors, words));
            multiply_floats(factors, &rows, &columns, sums)
        }
    }
}

/// The row and the column of one of a lane's four sums.
fn place_of(sum: usize, lane: usize) -> (usize, usize) {
    (lane / 4 + sum / 2 * 8, lane % 4 * 2 + sum % 2)
}

fn multiply_bytes(
    rows: &[[u32; 8]; 16],
    columns: &[[u32; 8]; 8],
    sums: &[WarpRow; 4],
    value: fn(u8) -> i32,
) -> [WarpRow; 4] {
    let numbers = |words: [u32; 8]| -> [i32; 32] {
        from_fn(|at| value((words[at / 4] >> (at % 4 * 8)) as u8))
    };
    let rows = rows.map(numbers);
    let columns = columns.map(numbers);
    from_fn(|sum| {
        from_fn(|lane| {
            let (row, column) = place_of(sum, lane);
            let products = rows[row].iter().zip(&columns[column]).map(|(left, right)| left * right);
            sums[sum][lane].wrapping_add_signed(products.sum())
        })
    })
}

/// Doubles come in tiles of 8 by 8 by 4, with one factor in each lane.
fn multiply_doubles(
    rows: [&WarpRow; 2],
    columns: [&WarpRow; 2],
    sums: &[WarpRow; 4],
) -> [WarpRow; 4] {
    let double = |[low, high]: [&WarpRow; 2], lane: usize| {
        u64::from(high[lane]) << 32 | u64::from(low[lane])
    };
    let total = |sum: usize, lane: usize| {
        let (row, column) = place_of(sum, lane);
        let start = double([&sums[2 * sum], &sums[2 * sum + 1]], lane);
        (0..4).fold(start, |total, k| {
            Op::FmaF64.evaluate([double(rows, 4 * row + k), double(columns, 4 * column + k), total])
        })
    };
    let totals: [[u64; WARP_SIZE]; 2] = from_fn(|sum| from_fn(|lane| total(sum, lane)));
    from_fn(|word| totals[word / 2].map(|total| (total >> (word % 2 * 32)) as u32))
}

fn multiply_floats(
    factors: TensorFactors,
    rows: &[FloatLine; 16],
    columns: &[FloatLine; 8],
    sums: &[WarpRow; 4],
) -> [WarpRow; 4] {
    let mut results = [[0; WARP_SIZE]; 4];
    for sum in 0..4 {
        for lane in 0..WARP_SIZE {
            let (row, column) = place_of(sum, lane);
            let row = &rows[row];
            let column = &columns[column];
            if factors == TensorFactors::HalvesIntoHalves {
                let shift = sum % 2 * 16;
                let start = NarrowFloat::HALF.value(sums[sum / 2][lane] >> shift);
                let total = row.times(column, 0..16, start.into());
                results[sum / 2][lane] |= NarrowFloat::HALF.nearest(total) << shift;
                continue;
            }
            let mut total = f32::from_bits(sums[sum][lane]);
            if factors == TensorFactors::TensorFloats {
                total = towards_zero(row.times(column, 0..4, total.into()));
                total = towards_zero(row.times(column, 4..8, total.into()));
            } else {
                total = towards_zero(row.times(column, 0..16, total.into()));
            }
            results[sum][lane] = total.to_bits();
        }
    }
    results
}

/// A row or a column of floats.
struct FloatLine {
    values: [f64; 16],
    exponents: [i32; 16],
}

impl FloatLine {
    fn of(factors: TensorFactors, words: [u32; 8]) -> Self {
        let format = if factors == TensorFactors::BFloat16s {
            NarrowFloat::BFLOAT16
        } else {
            NarrowFloat::HALF
        };
        let (values, lowest) = match factors {
            TensorFactors::TensorFloats => (
                from_fn(|at| f32::from_bits(words[at % 8] & !TENSOR_FLOAT_DROPPED_BITS).into()),
                LOWEST_FLOAT_EXPONENT,
            ),
            _ => (
                from_fn(|at| format.value(words[at / 2] >> (at % 2 * 16)).into()),
                format.lowest_exponent(),
            ),
        };
        Self { values, exponents: values.map(|value| exponent_of(value, lowest)) }
    }

    /// `start` plus the products of some places of two lines, before the last rounding.
    #[inline(always)]
    fn times(&self, other: &Self, places: std::ops::Range<usize>, start: f64) -> f64 {
        let product = |at: usize| self.values[at] * other.values[at];
        let exponents = places.clone().map(|at| self.exponents[at] + other.exponents[at]);
        let largest = exponents.fold(exponent_of(start, LOWEST_FLOAT_EXPONENT), i32::max);
        // An infinity or a NaN, even times zero, has an exponent beyond that of any number.
        if largest > -NO_EXPONENT {
            return places.map(product).sum::<f64>() + start;
        }
        let scale = power_of_two(KEPT_BITS - largest);
        let units = |term: f64| i64::from((term * scale) as i32);
        let total = places.map(|at| units(product(at))).sum::<i64>() + units(start);
        total as f64 / scale
    }
}

fn exponent_of(value: f64, lowest: i32) -> i32 {
    let own = (value.abs().to_bits() >> 52) as i32 - 1023;
    if value == 0.0 { NO_EXPONENT } else { own.max(lowest) }
}

fn towards_zero(value: f64) -> f32 {
    let nearest = value as f32;
    let is_too_large = nearest.is_finite() && f64::from(nearest).abs() > value.abs();
    f32::from_bits(nearest.to_bits() - u32::from(is_too_large))
}
