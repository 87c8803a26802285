//! Updates that go from round to round, such as a counter's or a sum's.

use warpscope_lang::ops::{Apply, ApplyOnce, Bits, Op};
use wide::u32x4;

use super::Batch;
use crate::code::{Computation, Instruction, Reg, result_rows};
use crate::exec::{Registers, write_quads};
use crate::gpu::WARP_SIZE;

/// Which value of the updated register a scan leaves in each lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScanResult {
    /// The value from before the lane's round.
    Before,
    /// The value from after the lane's round.
    After,
}

/// For each operand of an update, whether it is the register that is updated.
type OwnOperands = [bool; 3];

/// As in `sum = sum + term`.
const OWN_FIRST: OwnOperands = [true, false, false];
/// As in `sum = left * right + sum`.
const OWN_THIRD: OwnOperands = [false, false, true];

impl Batch<'_> {
    /// Runs an update lane after lane.
    pub(super) fn scan(&mut self, instruction: &Instruction, leaves: ScanResult) {
        let Instruction::Compute(computation) = instruction else { return };
        let op = computation.op;
        if leaves == ScanResult::Before
            && op == Op::Add32
            && let Some(step) = step_of(computation)
        {
            return self.count(computation.result, step);
        }

        let is_own = computation.operands.map(|operand| operand == computation.result);
        let scan = Scan { registers: self.registers(), computation, leaves, is_own };

        // The usual updates get loops of their own, in which `is_own` is a constant.
        match (op, is_own) {
            (Op::Add32, [true, false, _]) => Op::Add32.apply(scan.owning(OWN_FIRST)),
            (Op::Add64, [true, false, _]) => Op::Add64.apply(scan.owning(OWN_FIRST)),
            (Op::AddF32, [true, false, _]) => Op::AddF32.apply(scan.owning(OWN_FIRST)),
            (Op::AddF64, [true, false, _]) => Op::AddF64.apply(scan.owning(OWN_FIRST)),
            (Op::MulAdd32, OWN_THIRD) => Op::MulAdd32.apply(scan.owning(OWN_THIRD)),
            (Op::MulAdd64, OWN_THIRD) => Op::MulAdd64.apply(scan.owning(OWN_THIRD)),
            _ => scan.run(op.operand_rows(), |operands| op.evaluate(operands)),
        }
    }

    /// A counter that goes up by the same step in each round needs no scan.
    fn count(&mut self, counter: Reg, step: Reg) {
        let rows = &mut self.scratch.rows;
        let start = u32x4::splat(rows[counter.index()][0]);
        let step = u32x4::splat(rows[step.index()][0]);
        let first_rounds = start + step * u32x4::from([0, 1, 2, 3]);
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
    leaves: ScanResult,
    is_own: OwnOperands,
}

impl Scan<'_> {
    #[inline(always)]
    fn owning(self, is_own: OwnOperands) -> Self {
        Self { is_own, ..self }
    }

    /// `widths` are the rows that each operand takes.
    #[inline(always)]
    fn run(self, widths: [u32; 3], update: impl Fn([u64; 3]) -> u64) {
        let Self { mut registers, computation, leaves, is_own } = self;
        let rows = result_rows(computation.op);
        let operands = computation.operands;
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

        let mut value = registers.lane(computation.result, rows, 0);
        let mut results = [[0; WARP_SIZE]; 2];
        for lane in 0..WARP_SIZE {
            let operand = |index: usize| match sources[index] {
                _ if is_own[index] => value,
                [low, high] => u64::from(high[lane]) << 32 | u64::from(low[lane]),
            };
            let next = update([operand(0), operand(1), operand(2)]);
            let result = if leaves == ScanResult::Before { value } else { next };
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
    fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(self, update: impl Fn(A, B, C) -> R) {
        self.run([A::ROWS, B::ROWS, C::ROWS], |operands| ApplyOnce(operands).apply(&update));
    }
}
