//! Applies an operation to every lane of its registers.

use warpscope_lang::ops::{Apply, Bits, Op};
use wide::{f32x4, u32x4};

use super::Registers;
use super::row::{
    Row, any_bits_of, for_quads, four, lanes_where, quad, vector, write_quad, write_quads,
};
use crate::code::{Comparison, Computation, Reg};

impl<const N: usize> Registers<'_, N> {
    #[inline(always)]
    pub fn compute(&mut self, computation: &Computation, mask: u32) {
        // SIMD can shift only by one amount for all lanes.
        let is_by_constant = || N > 1 && computation.operands[1].is_constant();
        let by_constant = RowComputation::<N, true> { registers: self, computation, mask };
        match computation.op {
            Op::Shl32 if is_by_constant() => Op::Shl32.apply(by_constant),
            Op::ShrI32 if is_by_constant() => Op::ShrI32.apply(by_constant),
            Op::ShrU32 if is_by_constant() => Op::ShrU32.apply(by_constant),
            Op::Shl64 if is_by_constant() => Op::Shl64.apply(by_constant),
            Op::ShrU64 if is_by_constant() => Op::ShrU64.apply(by_constant),
            Op::FmaF32 if N > 1 && self.fuse_quickly(computation, mask) => {}
            Op::DivI32 | Op::DivU32 | Op::RemI32 | Op::RemU32
                if self.divide_small_numbers(computation, mask) => {}
            op => op.apply(RowComputation::<N, false> { registers: self, computation, mask }),
        }
    }

    /// A fused product of floats, rounded by way of a double. That second rounding is harmless
    /// unless the double lies just between two floats, or the float is subnormal. Then it does
    /// nothing, and gives false.
    #[inline(never)]
    fn fuse_quickly(&mut self, computation: &Computation, mask: u32) -> bool {
        const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
        let left = self.row(computation.operands[0]);
        let right = self.row(computation.operands[1]);
        let addend = self.row(computation.operands[2]);
        let double = |bits: u32| f64::from(f32::from_bits(bits));
        let mut results = [0; N];
        let mut is_doubtful = false;
        for lane in 0..N {
            let sum = double(left[lane]) * double(right[lane]) + double(addend[lane]);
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

    /// Divides integers as floats, which is exact for the small numbers that indices are. It does
    /// nothing, and gives false, if an operand is larger or negative or if a divisor is zero.
    #[inline(always)]
    pub fn divide_small_numbers(&mut self, division: &Computation, mask: u32) -> bool {
        N > 1
            && match division.op {
                Op::DivI32 | Op::DivU32 => self.divide_as_floats::<false>(division, mask),
                Op::RemI32 | Op::RemU32 => self.divide_as_floats::<true>(division, mask),
                _ => false,
            }
    }

    #[inline(never)]
    fn divide_as_floats<const GIVES_REMAINDER: bool>(
        &mut self,
        division: &Computation,
        mask: u32,
    ) -> bool {
        const LIMIT: u32 = 1 << (f32::MANTISSA_DIGITS - 2);
        let dividends = self.row(division.operands[0]);
        let divisors = self.row(division.operands[1]);
        let operand_bits = any_bits_of(mask, |index| {
            vector(dividends, index) | (vector(divisors, index) - u32x4::ONE)
        });
        if operand_bits >= LIMIT {
            return false;
        }

        let mut results = [[0; 4]; 8];
        for (index, result) in results.iter_mut().enumerate() {
            let dividend = vector(dividends, index);
            let divisor = vector(divisors, index);
            let quotient = small_quotient(dividend, divisor);
            let whole = if GIVES_REMAINDER { dividend - quotient * divisor } else { quotient };
            *result = whole.into();
        }
        write_quads(
            &mut self.rows[division.result.index()],
            mask,
            #[inline(always)]
            |index| results[index],
        );
        true
    }

    /// The same as `compute`, without another copy of every operation in the caller.
    #[inline(never)]
    pub fn compute_apart(&mut self, computation: &Computation, mask: u32) {
        self.compute(computation, mask);
    }

    /// The lanes, active or not, in which a comparison holds.
    #[inline(always)]
    pub fn test(&self, comparison: Comparison, left: Reg, right: Reg) -> u32 {
        let test = RowComparison(self.row(left), self.row(right));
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

#[inline(always)]
fn small_quotient(dividend: u32x4, divisor: u32x4) -> u32x4 {
    // In a float of this size, the low bits hold a whole number as they would in an integer.
    let whole = f32x4::splat((3 << 22) as f32);
    let float = |number: u32x4| f32x4::from_i32x4(bytemuck::cast(number));
    let bits = bytemuck::cast::<f32x4, u32x4>;
    // The halves keep the result away from every tie, and make rounding to nearest round it down.
    bits((float(dividend) + 0.5) / float(divisor) - 0.5 + whole) - bits(whole)
}

/// `SAME_B` promises that all lanes have the same second operand.
struct RowComputation<'r, 'a, const N: usize, const SAME_B: bool> {
    registers: &'r mut Registers<'a, N>,
    computation: &'r Computation,
    mask: u32,
}

impl<const N: usize, const SAME_B: bool> Apply for RowComputation<'_, '_, N, SAME_B> {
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
            let first = registers.quad(computation.operands[0], index);
            let second = same_b.unwrap_or_else(|| registers.quad(computation.operands[1], index));
            let third = registers.quad(computation.operands[2], index);
            let words: [u64; 4] = four(
                #[inline(always)]
                |lane| f(first[lane], second[lane], third[lane]).to_word(),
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

/// Compares two rows.
struct RowComparison<'r, const N: usize>(&'r Row<N>, &'r Row<N>);

impl<const N: usize> Apply for RowComparison<'_, N> {
    type Output = u32;

    #[inline(always)]
    fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(self, f: impl Fn(A, B, C) -> R) -> u32 {
        let holds = move |left: u32, right: u32| {
            f(A::from_word(left.into()), B::from_word(right.into()), C::from_word(0)).to_word() != 0
        };
        if N == 1 {
            holds(self.0[0], self.1[0]).into()
        } else {
            compare_rows(self.0, self.1, holds)
        }
    }
}

/// Each comparison is a function of its own. Side by side, the compiler would share their loads
/// and then no longer use SIMD for them.
#[inline(never)]
fn compare_rows<const N: usize>(
    left: &Row<N>,
    right: &Row<N>,
    holds: impl Fn(u32, u32) -> bool,
) -> u32 {
    lanes_where::<N>(|lane| holds(left[lane], right[lane]))
}
