//! Applies an operation to every lane of its registers.

use warpscope_lang::ops::{Apply, Bits, Op};

use super::Registers;
use super::row::{Row, for_quads, four, lanes_where, quad, write_quad, write_quads};
use crate::code::{Comparison, Computation, Reg};

impl<const N: usize> Registers<'_, N> {
    #[inline(always)]
    pub fn compute(&mut self, computation: &Computation, mask: u32) {
        // SIMD can shift only by one amount for all lanes.
        let is_by_constant = || N > 1 && computation.operands[1].is_constant();
        let by_constant = Compute::<N, true> { registers: self, computation, mask };
        match computation.op {
            Op::Shl32 if is_by_constant() => Op::Shl32.apply(by_constant),
            Op::ShrI32 if is_by_constant() => Op::ShrI32.apply(by_constant),
            Op::ShrU32 if is_by_constant() => Op::ShrU32.apply(by_constant),
            Op::FmaF32 if N > 1 && self.fuse_quickly(computation, mask) => {}
            op => op.apply(Compute::<N, false> { registers: self, computation, mask }),
        }
    }

    /// A fused product of floats, rounded by way of a double. That second rounding is harmless unless
    /// the double lies just between two floats, or the float is subnormal. Then it does nothing,
    /// and gives false.
    #[inline(never)]
    fn fuse_quickly(&mut self, computation: &Computation, mask: u32) -> bool {
        const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
        let [a, b, c] = computation.operands;
        let (a, b, c) = (self.row(a), self.row(b), self.row(c));
        let double = |bits: u32| f64::from(f32::from_bits(bits));
        let mut results = [0; N];
        let mut is_doubtful = false;
        for lane in 0..N {
            let sum = double(a[lane]) * double(b[lane]) + double(c[lane]);
            let bits = (sum as f32).to_bits();
            let is_tie = (sum.to_bits() as u32) << (32 - DROPPED_BITS) == 1 << 31;
            let is_tiny = (bits << 1).wrapping_sub(1) < f32::MIN_POSITIVE.to_bits() << 1;
            results[lane] = bits;
            is_doubtful |= is_tie | is_tiny;
        }
        if !is_doubtful {
            write_quads(
                &mut self.rows[computation.result.index()],
                mask,
                #[inline(always)]
                |index| quad(&results, index),
            );
        }
        !is_doubtful
    }

    /// The same as `compute`, without another copy of every operation in the caller.
    #[inline(never)]
    pub fn compute_apart(&mut self, computation: &Computation, mask: u32) {
        self.compute(computation, mask);
    }

    /// The lanes, active or not, in which a comparison holds.
    #[inline(always)]
    pub fn test(&self, comparison: Comparison, left: Reg, right: Reg) -> u32 {
        let test = Test(self.row(left), self.row(right));
        // Each arm names its operation, so that only these six are compiled here.
        match comparison {
            Comparison::Equal => Comparison::Equal.op().apply(test),
            Comparison::NotEqual => Comparison::NotEqual.op().apply(test),
            Comparison::Less => Comparison::Less.op().apply(test),
            Comparison::LessOrEqual => Comparison::LessOrEqual.op().apply(test),
            Comparison::Below => Comparison::Below.op().apply(test),
            Comparison::BelowOrEqual => Comparison::BelowOrEqual.op().apply(test),
        }
    }

    #[inline(always)]
    fn scalar<T: Bits>(&self, register: Reg) -> T {
        T::from_word(if T::ROWS == 0 { 0 } else { self.lane(register, T::ROWS, 0) })
    }

    #[inline(always)]
    fn quad<T: Bits>(&self, register: Reg, index: usize) -> [T; 4] {
        let low = if T::ROWS == 0 { [0; 4] } else { quad(self.row(register), index) };
        let high = if T::WIDE { quad(self.row(register.plus(1)), index) } else { [0; 4] };
        four(
            #[inline(always)]
            |lane| T::from_word(u64::from(high[lane]) << 32 | u64::from(low[lane])),
        )
    }
}

/// `SAME_B` promises that all lanes have the same second operand.
struct Compute<'r, 'a, const N: usize, const SAME_B: bool> {
    registers: &'r mut Registers<'a, N>,
    computation: &'r Computation,
    mask: u32,
}

impl<const N: usize, const SAME_B: bool> Apply for Compute<'_, '_, N, SAME_B> {
    type Output = ();

    #[inline(always)]
    fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(self, f: impl Fn(A, B, C) -> R) {
        let Self { registers, computation, mask } = self;
        if N > 1 {
            return by_quads::<N, SAME_B, _, _, _, _>(registers, computation, mask, f);
        }
        let result = f(
            registers.scalar(computation.operands[0]),
            registers.scalar(computation.operands[1]),
            registers.scalar(computation.operands[2]),
        );
        registers.set_lane(computation.result, R::ROWS, 0, result.to_word());
    }
}

/// A function for each operation, so that a browser optimises only those that a program uses.
#[inline(never)]
fn by_quads<const N: usize, const SAME_B: bool, A: Bits, B: Bits, C: Bits, R: Bits>(
    registers: &mut Registers<N>,
    computation: &Computation,
    mask: u32,
    f: impl Fn(A, B, C) -> R,
) {
    let same_b = SAME_B.then(|| [registers.scalar(computation.operands[1]); 4]);
    for_quads::<N>(
        mask,
        #[inline(always)]
        |index, mask| {
            let (a, c) = (
                registers.quad(computation.operands[0], index),
                registers.quad(computation.operands[2], index),
            );
            let b = same_b.unwrap_or_else(|| registers.quad(computation.operands[1], index));
            let words: [u64; 4] = four(
                #[inline(always)]
                |lane| f(a[lane], b[lane], c[lane]).to_word(),
            );
            for row in 0..R::ROWS {
                let halves = four(|lane| (words[lane] >> (32 * row)) as u32);
                write_quad(
                    &mut registers.rows[(computation.result.0 + row) as usize],
                    index,
                    halves,
                    mask,
                );
            }
        },
    );
}

struct Test<'r, const N: usize>(&'r Row<N>, &'r Row<N>);

impl<const N: usize> Apply for Test<'_, N> {
    type Output = u32;

    #[inline(always)]
    fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(self, f: impl Fn(A, B, C) -> R) -> u32 {
        lanes_where::<N>(|lane| {
            let (a, b) = (A::from_word(self.0[lane].into()), B::from_word(self.1[lane].into()));
            f(a, b, C::from_word(0)).to_word() != 0
        })
    }
}
