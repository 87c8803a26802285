//! The interpreter, generic over its lane count: 32 for a warp, and 1 for the host.

mod arithmetic;
mod calls;
mod registers;
mod row;
mod undefined;

use warpscope_lang::math::MathFunction;
use warpscope_lang::ops::Op;

pub use self::calls::{Calls, Position};
pub use self::registers::Registers;
pub use self::row::{
    Row, all_are, any_bits, any_bits_of, counts_up, lanes_where, select, vector, write_lanes,
    write_quads,
};
pub use self::undefined::{Mark, Marks, Use};
use crate::code::{Code, FunctionCode, Instr, Opcode, Pc, Processor};
use crate::memory::{Pointer, Region, Stack};

/// What [`step`] leaves for its caller to do.
pub enum Flow {
    Next,
    /// These lanes go to the instruction's target.
    Branch(u32),
    Load,
    Store,
    Other,
}

/// Runs an instruction that needs nothing but registers. An inner loop, which `IS_HOT`, gets its own
/// copy of every operation.
#[inline(always)]
pub fn step<const N: usize, const IS_HOT: bool>(
    instr: &Instr,
    registers: &mut Registers<N>,
    mask: u32,
) -> Flow {
    // Most are plain arithmetic, which one comparison finds sooner than a jump through a table.
    // `black_box` keeps the compiler from making one table of both.
    if IS_HOT && let Opcode::Alu(op) = instr.opcode {
        registers.compute(op, instr, mask);
        return Flow::Next;
    }
    std::hint::black_box(());
    match instr.opcode {
        Opcode::Divide(_) if registers.zero_divisors(instr) & mask != 0 => return Flow::Other,
        Opcode::Alu(op) | Opcode::Divide(op) => registers.compute_apart(op, instr, mask),
        Opcode::BranchEq => return Flow::Branch(registers.test(Op::Eq32, instr) & mask),
        Opcode::BranchNe => return Flow::Branch(registers.test(Op::Ne32, instr) & mask),
        Opcode::BranchLt => return Flow::Branch(registers.test(Op::LtI32, instr) & mask),
        Opcode::BranchLe => return Flow::Branch(registers.test(Op::LeI32, instr) & mask),
        Opcode::BranchBelow => return Flow::Branch(registers.test(Op::LtU32, instr) & mask),
        Opcode::BranchBelowOrEq => return Flow::Branch(registers.test(Op::LeU32, instr) & mask),
        Opcode::Jump => return Flow::Branch(mask),
        Opcode::Offset if N == 1 => {
            registers.set_lane(instr.dst, 2, 0, registers.address(instr, 0).0)
        }
        Opcode::Offset => offset(instr, registers, mask),
        Opcode::Math(function) => math(function, instr, registers, mask),
        Opcode::Load => return Flow::Load,
        Opcode::Store => return Flow::Store,
        _ => return Flow::Other,
    }
    Flow::Next
}

#[inline(never)]
fn offset<const N: usize>(instr: &Instr, registers: &mut Registers<N>, mask: u32) {
    let mut halves = [[0; N]; 2];
    registers.addresses(instr, mask, &mut halves);
    registers.write(instr.dst, &halves[0], mask);
    registers.write(instr.dst.plus(1), &halves[1], mask);
}

#[inline(never)]
fn math<const N: usize>(
    function: MathFunction,
    instr: &Instr,
    registers: &mut Registers<N>,
    mask: u32,
) {
    let rows = instr.rows.into();
    for lane in crate::lanes(mask) {
        let [a, b] = [instr.a, instr.b].map(|it| registers.lane(it, rows, lane));
        registers.set_lane(instr.dst, rows, lane, function.evaluate(rows == 2, a, b));
    }
}

/// The stack has no more room.
pub struct Overflow;

/// The private state of `N` threads. Paths in different calls share rows, because their lanes differ.
#[derive(Clone, Default)]
pub struct Threads<const N: usize> {
    pub rows: Vec<Row<N>>,
    pub marks: Marks,
    pub stack: Stack,
}

impl<const N: usize> Threads<N> {
    const PROCESSOR: Processor = if N == 1 { Processor::Host } else { Processor::Device };
    const MAX_CALL_DEPTH: u32 = if N == 1 { 200_000 } else { 1024 };

    pub fn registers<'a>(&'a mut self, base: u32, constants: &'a [Row<N>]) -> Registers<'a, N> {
        Registers { rows: &mut self.rows[base as usize..], constants }
    }

    /// Sets up a frame at `base`, within `room` bytes for everything.
    pub fn enter(&mut self, function: &FunctionCode, base: u32, room: u64) -> Result<(), Overflow> {
        let end = (base + function.rows) as usize;
        if end > self.rows.len() {
            if (end * N * 4) as u64 + self.stack.bytes > room {
                return Err(Overflow);
            }
            self.rows.resize(end, [0; N]);
        }
        if N == 1 {
            let (first, constants) = &function.frame_constants;
            let first = base + first;
            self.rows.as_flattened_mut()[first as usize..][..constants.len()]
                .copy_from_slice(constants);
            self.marks.clear(first, constants.len() as u32, 1);
        }
        Ok(())
    }

    /// The function that a pointer names, if this side can run it.
    pub fn callee(code: &Code, pointer: Pointer) -> Option<&FunctionCode> {
        let function = code.function(pointer.object(), Self::PROCESSOR)?;
        let is_kernel =
            code.program.functions[pointer.object()].side == warpscope_lang::ir::Side::Kernel;
        (pointer == Pointer::to(Region::Function, pointer.object()) && !is_kernel)
            .then_some(function)
    }

    pub fn call(
        &mut self,
        instr: &Instr,
        function: &FunctionCode,
        at: &mut Position,
        calls: &mut Calls<N>,
        mask: u32,
        room: u64,
    ) -> Result<(), Overflow> {
        if at.depth == Self::MAX_CALL_DEPTH {
            return Err(Overflow);
        }
        self.enter(function, at.base + instr.dst.0, room)?;
        calls.push(*at, mask);
        *at = Position { pc: function.entry, base: at.base + instr.dst.0, depth: at.depth + 1 };
        Ok(())
    }

    pub fn leave(&mut self, at: &mut Position, calls: &Calls<N>, mask: u32, code: &Code) {
        self.stack.leave(at.depth as usize, mask);
        if let Some(call) = calls.caller(*at, mask, code) {
            *at = Position { pc: call.pc + 1, ..call };
        }
    }

    /// Runs `Allocate` or `Reallocate`.
    pub fn allocate(
        &mut self,
        instr: &Instr,
        at: &Position,
        constants: &[Row<N>],
        mask: u32,
        room: u64,
    ) -> Result<(), Overflow> {
        let (variable, depth) = (instr.target, at.depth as usize);
        let size =
            self.registers(at.base, constants).lane(instr.a, 2, mask.trailing_zeros() as usize);
        let existing =
            self.stack.find(variable, depth).filter(|_| instr.opcode == Opcode::Reallocate);
        let fresh = mask & !existing.map_or(0, |index| self.stack.objects[index].live);
        let index =
            self.stack.allocate(variable, depth, size, fresh, N as u32, room).ok_or(Overflow)?;
        let pointer =
            Pointer::to(if N == 1 { Region::HostStack } else { Region::DeviceStack }, index);
        self.registers(at.base, constants).fill(instr.dst, 2, pointer.0, mask);
        Ok(())
    }

    pub fn undefine(&mut self, instr: &Instr, at: &Position, mask: u32) {
        for row in 0..instr.rows.into() {
            self.marks.set(at.base + instr.dst.0 + row, mask, Mark { lanes: mask, origin: at.pc });
        }
        let mut registers = self.registers(at.base, &[]);
        (0..instr.rows.into()).for_each(|row| registers.fill(instr.dst.plus(row), 1, 0, mask));
    }
}

/// Where a `Switch` sends one lane.
pub fn switch_target<const N: usize>(
    code: &Code,
    instr: &Instr,
    registers: &Registers<N>,
    lane: usize,
) -> Pc {
    let table = &code.switches[instr.target as usize];
    let value = registers.lane(instr.a, 1 + table.is_wide as u32, lane);
    table.cases.iter().find(|case| case.0 == value).map_or(table.default, |case| case.1)
}
