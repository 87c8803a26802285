//! What each function of the maths library costs, from `tests/conformance/micro/operations.cu`.

use warpscope_lang::math::MathFunction;

use crate::costs::{OperationCost, branching, straight};

/// A function's cost for `float`, and for `double`.
pub fn costs(function: MathFunction) -> [OperationCost; 2] {
    use MathFunction::*;
    match function {
        sin => [branching(25, 27, 1, 0, 100), branching(41, 56, 2, 16, 235)],
        cos => [branching(26, 28, 1, 0, 105), branching(42, 57, 2, 16, 241)],
        tan => [branching(23, 25, 2, 0, 112), branching(72, 75, 2, 23, 260)],
        asin => [straight(23, 24, 1, 0, 95), branching(49, 74, 1, 27, 199)],
        acos => [straight(24, 25, 1, 0, 96), branching(69, 77, 1, 24, 237)],
        atan => [straight(18, 19, 1, 0, 75), branching(42, 63, 0, 24, 228)],
        sinh => [branching(23, 27, 3, 0, 102), branching(30, 33, 0, 9, 125)],
        cosh => [straight(15, 15, 3, 0, 93), branching(59, 69, 1, 21, 248)],
        tanh => [straight(15, 15, 2, 0, 63), branching(64, 73, 6, 21, 287)],
        asinh => [branching(37, 39, 2, 0, 161), branching(114, 141, 3, 44, 470)],
        acosh => [branching(39, 40, 1, 0, 144), branching(112, 137, 2, 43, 446)],
        atanh => [branching(33, 34, 1, 0, 132), branching(107, 131, 2, 42, 466)],
        exp => [straight(8, 8, 1, 0, 41), branching(28, 40, 0, 15, 151)],
        exp2 => [straight(4, 4, 1, 0, 38), branching(28, 41, 0, 16, 157)],
        exp10 => [straight(8, 8, 1, 0, 41), branching(31, 44, 0, 17, 167)],
        expm1 => [straight(28, 29, 2, 0, 97), branching(63, 70, 0, 19, 215)],
        log => [straight(26, 26, 0, 0, 88), branching(83, 97, 1, 30, 289)],
        log2 => [straight(28, 28, 0, 0, 96), branching(86, 101, 1, 32, 304)],
        log10 => [straight(27, 27, 0, 0, 91), branching(86, 101, 1, 32, 304)],
        log1p => [branching(25, 25, 0, 0, 89), branching(88, 103, 1, 31, 322)],
        cbrt => [straight(16, 16, 2, 0, 77), branching(41, 56, 6, 13, 258)],
        erf => [straight(23, 25, 1, 0, 68), branching(90, 124, 5, 42, 387)],
        erfc => [straight(46, 50, 4, 0, 120), branching(158, 182, 2, 62, 411)],
        tgamma => [branching(30, 33, 2, 0, 156), branching(95, 107, 1, 32, 408)],
        lgamma => [branching(27, 31, 0, 0, 182), branching(93, 96, 0, 25, 389)],
        round => [straight(3, 3, 1, 0, 28), straight(4, 4, 1, 1, 37)],
        pow => [branching(75, 79, 3, 0, 259), branching(183, 232, 1, 85, 764)],
        atan2 => [branching(34, 36, 2, 0, 134), branching(103, 118, 1, 37, 380)],
        hypot => [straight(24, 27, 1, 0, 109), branching(40, 54, 1, 14, 156)],
        floor | ceil | trunc | rint => [straight(1, 1, 1, 0, 18), straight(1, 1, 1, 0, 21)],
        // These two loop over the quotient's bits, so a large one takes longer.
        fmod => [branching(9, 10, 0, 0, 58), branching(15, 16, 0, 2, 88)],
        remainder => [branching(16, 19, 0, 0, 83), branching(24, 27, 0, 6, 158)],
        fast_sin | fast_cos => [straight(2, 2, 1, 0, 20); 2],
        copysign => [straight(1, 1, 0, 0, 4); 2],
        fdim => [straight(3, 3, 0, 0, 14), straight(4, 6, 0, 2, 24)],
    }
}
