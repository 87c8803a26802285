//! Updates that go from round to round, such as a counter's or a sum's.

use warpscope_lang::ops::{Apply, Bits, Once, Op};

use wide::u32x4;

use super::Batch;
use crate::code::{Computation, Instruction, Reg, result_rows};
use crate::exec::{Registers, write_quads};
use crate::gpu::WARP_SIZE;

impl Batch<'_> {
    /// Runs an update lane after lane, leaving in each the value from before its round or after.
    pub(super) fn scan(&mut self, instruction: &Instruction, before: bool) {
        let Instruction::Compute(computation) = instruction else { return };
        let op = computation.op;
        if before
            && op == Op::Add32
            && let Some(step) = step_of(computation)
        {
            return self.count(computation.result, step);
        }
        let scan = Scan { registers: self.registers(), computation, before, is_own: [false; 3] };

        // The usual ones get loops of their own.
        let owns = computation.operands.map(|operand| operand == computation.result);
        match (op, owns) {
            (Op::Add32, [true, false, _]) => Op::Add32.apply(scan.owning([true, false, false])),
            (Op::Add64, [true, false, _]) => Op::Add64.apply(scan.owning([true, false, false])),
            (Op::AddF32, [true, false, _]) => Op::AddF32.apply(scan.owning([true, false, false])),
            (Op::AddF64, [true, false, _]) => Op::AddF64.apply(scan.owning([true, false, false])),
            (Op::MulAdd32, [false, false, true]) => {
                Op::MulAdd32.apply(scan.owning([false, false, true]))
            }
            (Op::MulAdd64, [false, false, true]) => {
                Op::MulAdd64.apply(scan.owning([false, false, true]))
            }
            _ => scan.owning(owns).run(op.operand_rows(), |operands| op.evaluate(operands)),
        }
    }

    /// A counter that goes up by the same step in each round needs no scan.
    fn count(&mut self, counter: Reg, step: Reg) {
        let rows = &mut self.scratch.rows;
        let (start, step) = (rows[counter.index()][0], u32x4::splat(rows[step.index()][0]));
        let first_rounds = u32x4::splat(start) + step * u32x4::from([0, 1, 2, 3]);
        let later = |quad: usize| first_rounds + step * u32x4::splat(4 * quad as u32);
        write_quads(&mut rows[counter.index()], u32::MAX, |quad| later(quad).into());
    }
}

/// What a sum adds to its own result, unless it doubles that.
fn step_of(sum: &Computation) -> Option<Reg> {
    sum.operands[..2].iter().copied().find(|&operand| operand != sum.result)
}

struct Scan<'a> {
    registers: Registers<'a, WARP_SIZE>,
    computation: &'a Computation,
    before: bool,
    /// Which operands are the register that is updated.
    is_own: [bool; 3],
}

impl Scan<'_> {
    #[inline(always)]
    fn owning(self, is_own: [bool; 3]) -> Self {
        Self { is_own, ..self }
    }

    #[inline(always)]
    fn run(self, widths: [u32; 3], update: impl Fn([u64; 3]) -> u64) {
        let Self { mut registers, computation, before, is_own } = self;
        let rows = result_rows(computation.op);
        let operands = computation.operands;
        let (mut value, mut results) =
            (registers.lane(computation.result, rows, 0), [[0; WARP_SIZE]; 2]);
        let halves = |index: usize| {
            [0, 1].map(|row| {
                if row < widths[index] {
                    registers.row(operands[index].plus(row))
                } else {
                    &[0; WARP_SIZE]
                }
            })
        };
        let sources = [halves(0), halves(1), halves(2)];

        for lane in 0..WARP_SIZE {
            let operand = |index: usize| match sources[index] {
                _ if is_own[index] => value,
                [low, high] => u64::from(high[lane]) << 32 | u64::from(low[lane]),
            };
            let next = update([operand(0), operand(1), operand(2)]);
            let result = if before { value } else { next };
            results[0][lane] = result as u32;
            results[1][lane] = (result >> 32) as u32;
            value = next;
        }
        for row in 0..rows {
            registers.write(computation.result.plus(row), &results[row as usize], u32::MAX);
        }
    }
}

impl Apply for Scan<'_> {
    type Output = ();

    #[inline(always)]
    fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(self, f: impl Fn(A, B, C) -> R) {
        self.run([A::ROWS, B::ROWS, C::ROWS], |operands| Once(operands).apply(&f));
    }
}
