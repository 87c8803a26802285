//! The math library, applied to every lane.

use warpscope_lang::math::MathFunction;
use wide::{f32x4, f64x4};

use super::Registers;
use super::row::{Quad, four, quad, write_quad};
use crate::code::{Reg, RegisterRows};
use crate::lanes;

/// An estimate is off by far less than this share of itself.
const TOLERANCE: f64 = 1e-11;
/// Beyond this, an estimate of a sine or an exponential loses too many digits.
const LARGEST_ARGUMENT: f64 = 80.0;
/// Nearer to zero than this, a sine has lost too many.
const SMALLEST_SINE: f64 = 1e-3;

#[inline(never)]
pub fn apply<const N: usize>(
    function: MathFunction,
    result: RegisterRows,
    [a, b]: [Reg; 2],
    registers: &mut Registers<N>,
    mask: u32,
) {
    let rows = result.count;
    let mut remaining = mask;
    if N > 1 && rows == 1 {
        for index in (0..N / 4).filter(|index| mask >> (4 * index) & 0b1111 != 0) {
            let doubles = |register| {
                let words = quad(registers.row(register), index);
                f64x4::from(four(|lane| f64::from(f32::from_bits(words[lane]))))
            };
            let Some(estimates) = estimate(function, doubles(a), doubles(b)) else { break };
            let (floats, sure_in_quad) = rounded(estimates);
            let sure = sure_in_quad << (4 * index) & mask;
            write_quad(&mut registers.rows[result.first.index()], index, floats, sure);
            remaining &= !sure;
        }
    }
    for lane in lanes(remaining) {
        let a = registers.lane(a, rows, lane);
        let b = registers.lane(b, rows, lane);
        registers.set_lane(result.first, rows, lane, function.evaluate(rows == 2, a, b));
    }
}

/// The usual functions, worked out with SIMD. A lane whose estimate cannot be trusted gets a NaN.
#[inline(always)]
fn estimate(function: MathFunction, a: f64x4, b: f64x4) -> Option<f64x4> {
    let only_where = |test: f64x4, value| test.bitselect(value, f64x4::splat(f64::NAN));
    let modest = |value: f64x4| only_where(value.abs().simd_lt(LARGEST_ARGUMENT), value);
    let positive = || a.simd_gt(f64x4::ZERO) & a.is_finite();
    Some(match function {
        MathFunction::exp => exponential(modest(a)),
        MathFunction::log => only_where(positive(), logarithm(a)),
        MathFunction::pow => exponential(modest(only_where(positive(), b * logarithm(a)))),
        MathFunction::sin | MathFunction::cos => {
            let (sine, cosine) = modest(a).sin_cos();
            let value = if function == MathFunction::sin { sine } else { cosine };
            only_where(value.abs().simd_gt(SMALLEST_SINE), value)
        }
        _ => return None,
    })
}

#[inline(never)]
fn exponential(value: f64x4) -> f64x4 {
    value.exp()
}

#[inline(never)]
fn logarithm(value: f64x4) -> f64x4 {
    value.ln()
}

/// The bits of four estimates as floats, and the lanes in which the exact value is sure to round
/// the same way, because all values near the estimate do.
#[inline(always)]
fn rounded(estimates: f64x4) -> (Quad, u32) {
    let floats = |factor: f64| {
        let doubles = (estimates * factor).to_array();
        f32x4::from(four(|lane| doubles[lane] as f32))
    };
    let below = floats(1.0 - TOLERANCE);
    let above = floats(1.0 + TOLERANCE);
    (bytemuck::cast(below), below.simd_eq(above).to_bitmask())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_warp_gets_just_what_one_lane_would(
            a in prop::array::uniform32(prop_oneof![any::<f32>(), -100.0..100f32, 0.9..1.1f32]),
            b in prop::array::uniform32(prop_oneof![any::<f32>(), -9.0..9f32, Just(2.0)]),
        ) {
            use MathFunction::{cos, exp, log, pow, sin};
            let a = a.map(f32::to_bits);
            let b = b.map(f32::to_bits);
            for function in [exp, log, pow, sin, cos] {
                let mut rows = [a, b];
                let mut registers = Registers { rows: &mut rows, constants: &[] };
                apply(function, Reg(0).rows(1), [Reg(0), Reg(1)], &mut registers, u32::MAX);
                for lane in 0..32 {
                    let alone = function.evaluate(false, a[lane].into(), b[lane].into());
                    prop_assert_eq!(u64::from(rows[0][lane]), alone, "{:?}", function);
                }
            }
        }
    }
}
