//! Updates that go from round to round, such as a counter's or a sum's.

use std::array::from_fn;

use warpscope_lang::ops::{Apply, Bits, Once, Op};

use super::Batch;
use crate::code::{Computation, Instruction, result_rows};
use crate::exec::Registers;
use crate::gpu::WARP_SIZE;

impl Batch<'_> {
    /// Runs an update lane after lane, leaving in each the value from before its round or after.
    pub(super) fn scan(&mut self, instruction: &Instruction, before: bool) {
        let Instruction::Compute(computation) = instruction else { return };
        let op = computation.op;
        let scan = Scan { registers: self.registers(), computation, before };
        // The usual ones get loops of their own.
        match op {
            Op::Add32 => Op::Add32.apply(scan),
            Op::Add64 => Op::Add64.apply(scan),
            Op::AddF32 => Op::AddF32.apply(scan),
            Op::AddF64 => Op::AddF64.apply(scan),
            Op::MulAdd32 => Op::MulAdd32.apply(scan),
            Op::MulAdd64 => Op::MulAdd64.apply(scan),
            _ => scan.run(op.operand_rows(), |operands| op.evaluate(operands)),
        }
    }
}

struct Scan<'a> {
    registers: Registers<'a, WARP_SIZE>,
    computation: &'a Computation,
    before: bool,
}

impl Scan<'_> {
    #[inline(always)]
    fn run(self, widths: [u32; 3], update: impl Fn([u64; 3]) -> u64) {
        let Self { mut registers, computation, before } = self;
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
        let (sources, is_own) =
            ([0, 1, 2].map(halves), operands.map(|it| it == computation.result));
        for lane in 0..WARP_SIZE {
            let next = update(from_fn(|index| match sources[index] {
                _ if is_own[index] => value,
                [low, high] => u64::from(high[lane]) << 32 | u64::from(low[lane]),
            }));
            let result = if before { value } else { next };
            (results[0][lane], results[1][lane], value) =
                (result as u32, (result >> 32) as u32, next);
        }
        (0..rows).for_each(|row| {
            registers.write(computation.result.plus(row), &results[row as usize], u32::MAX)
        });
    }
}

impl Apply for Scan<'_> {
    type Output = ();

    #[inline(always)]
    fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(self, f: impl Fn(A, B, C) -> R) {
        self.run([A::ROWS, B::ROWS, C::ROWS], |operands| Once(operands).apply(&f));
    }
}
