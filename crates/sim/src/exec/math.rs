//! The math library, applied to every lane.

use warpscope_lang::math::MathFunction;
use wide::f64x2;

use super::Registers;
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
        for first in (0..N).step_by(2).filter(|first| mask >> first & 0b11 != 0) {
            let pair = |register| {
                let row = registers.row(register);
                f64x2::from([row[first], row[first + 1]].map(|bits| f32::from_bits(bits).into()))
            };
            let Some(estimates) = estimate(function, pair(a), pair(b)) else { break };
            for (lane, estimate) in (first..).zip(estimates.to_array()) {
                if let Some(float) = sure_float(estimate).filter(|_| mask >> lane & 1 == 1) {
                    registers.set_lane(result.first, 1, lane, float.to_bits().into());
                    remaining &= !(1 << lane);
                }
            }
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
fn estimate(function: MathFunction, a: f64x2, b: f64x2) -> Option<f64x2> {
    let only_where = |test: f64x2, value| test.bitselect(value, f64x2::splat(f64::NAN));
    let modest = |value: f64x2| only_where(value.abs().simd_lt(LARGEST_ARGUMENT), value);
    let positive = || a.simd_gt(f64x2::ZERO) & a.is_finite();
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
fn exponential(value: f64x2) -> f64x2 {
    value.exp()
}

#[inline(never)]
fn logarithm(value: f64x2) -> f64x2 {
    value.ln()
}

/// The float that the exact value rounds to, if all values near the estimate round to the same.
#[inline(always)]
fn sure_float(estimate: f64) -> Option<f32> {
    let below = (estimate * (1.0 - TOLERANCE)) as f32;
    (below == (estimate * (1.0 + TOLERANCE)) as f32).then_some(below)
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
