//! The interpreter, generic over its lane count: 32 for a warp, and 1 for the host.

mod arithmetic;
mod buffer_access;
mod calls;
mod consecutive;
mod math;
mod page_access;
mod registers;
mod row;
mod transfer;
mod undefined;

pub use self::calls::{CallPosition, Calls};
pub use self::page_access::{LaneOffsets, LaneSpacing};
pub use self::registers::Registers;
pub use self::row::{
    Row, WarpRow, all_are, any_bits, any_bits_of, counts_up, four, is_below, lanes_where, select,
    vector, write_lanes, write_quads,
};
pub use self::transfer::Transfer;
pub use self::undefined::{UndefinedMark, UndefinedMarks, UndefinedUse};
use crate::code::{
    Address, Code, FunctionCode, Instruction, Load, LocalAllocation, Pc, Processor, Reg,
    RegisterRows, Store,
};
use crate::memory::{Pointer, PointerRegion, Stack};

/// What [`step`] leaves for its caller to do.
pub enum StepOutcome<'a> {
    Next,
    /// The `taken` lanes go to `target`.
    Branch {
        taken: u32,
        target: Pc,
    },
    Load(&'a Load),
    Store(&'a Store),
    Other,
}

/// Runs an instruction that needs nothing but registers. An inner loop, which `IS_HOT`, gets its
/// own copy of every operation.
#[inline(always)]
pub fn step<'a, const N: usize, const IS_HOT: bool>(
    instruction: &'a Instruction,
    registers: &mut Registers<N>,
    mask: u32,
) -> StepOutcome<'a> {
    // Most are plain arithmetic, which one comparison finds sooner than a jump through a table.
    // `black_box` keeps the compiler from making one table of both.
    if IS_HOT && let Instruction::Compute(computation) = instruction {
        registers.compute(computation, mask);
        return StepOutcome::Next;
    }
    std::hint::black_box(());
    match instruction {
        Instruction::Divide(division) if registers.divide_small_numbers(division, mask) => {}
        Instruction::Divide(division) if registers.zero_divisors(division) & mask != 0 => {
            return StepOutcome::Other;
        }
        Instruction::Compute(computation) | Instruction::Divide(computation) => {
            registers.compute_apart(computation, mask);
        }
        &Instruction::Branch { comparison, left, right, target } => {
            return StepOutcome::Branch {
                taken: registers.test(comparison, left, right) & mask,
                target,
            };
        }
        &Instruction::Jump { target } => return StepOutcome::Branch { taken: mask, target },
        Instruction::Locate { result, address } if N == 1 => {
            registers.set_lane(*result, 2, 0, registers.address(address, 0).0);
        }
        Instruction::Locate { result, address } => locate(*result, address, registers, mask),
        &Instruction::Math { function, result, operands } => {
            math::apply(function, result, operands, registers, mask);
        }
        Instruction::Load(load) => return StepOutcome::Load(load),
        Instruction::Store(store) => return StepOutcome::Store(store),
        Instruction::Update(_)
        | Instruction::Fence(_)
        | Instruction::Switch { .. }
        | Instruction::Call { .. }
        | Instruction::Return
        | Instruction::Exit
        | Instruction::Arrive { .. }
        | Instruction::Depart { .. }
        | Instruction::Exchange(_)
        | Instruction::Library { .. }
        | Instruction::Launch { .. }
        | Instruction::Allocate(_)
        | Instruction::Undefine { .. }
        | Instruction::ThreadIndex { .. }
        | Instruction::BlockIndex { .. }
        | Instruction::ActiveMask { .. }
        | Instruction::Clock { .. } => return StepOutcome::Other,
    }
    StepOutcome::Next
}

#[inline(never)]
fn locate<const N: usize>(result: Reg, address: &Address, registers: &mut Registers<N>, mask: u32) {
    let mut halves = [[0; N]; 2];
    registers.addresses(address, mask, &mut halves);
    registers.write(result, &halves[0], mask);
    registers.write(result.plus(1), &halves[1], mask);
}

/// The stack has no more room.
pub struct StackOverflow;

/// The private state of `N` threads. Paths in different calls share rows, because their lanes
/// differ.
#[derive(Clone, Default)]
pub struct Threads<const N: usize> {
    pub rows: Vec<Row<N>>,
    pub marks: UndefinedMarks,
    pub stack: Stack,
}

impl<const N: usize> Threads<N> {
    const PROCESSOR: Processor = if N == 1 { Processor::Host } else { Processor::Device };
    const MAX_CALL_DEPTH: u32 = if N == 1 { 200_000 } else { 1024 };

    pub fn registers<'a>(&'a mut self, base: u32, constants: &'a [Row<N>]) -> Registers<'a, N> {
        Registers { rows: &mut self.rows[base as usize..], constants }
    }

    /// Sets up a frame at `base`, within `room` bytes. On the host, that includes its locals.
    pub fn enter(
        &mut self,
        function: &FunctionCode,
        base: u32,
        room: u64,
    ) -> Result<(), StackOverflow> {
        let end = (base + function.rows) as usize;
        if end > self.rows.len() {
            let locals = if N == 1 { self.stack.bytes } else { 0 };
            if (end * N * 4) as u64 + locals > room {
                return Err(StackOverflow);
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
        let id = pointer.function();
        let function = code.function(id, Self::PROCESSOR)?;
        let is_kernel = code.program.functions[id].side == warpscope_lang::ir::Side::Kernel;
        (pointer == Pointer::to_function(id) && !is_kernel).then_some(function)
    }

    /// The callee's frame starts at the caller's register `frame`.
    pub fn call(
        &mut self,
        frame: Reg,
        function: &FunctionCode,
        at: &mut CallPosition,
        calls: &mut Calls<N>,
        mask: u32,
        room: u64,
    ) -> Result<(), StackOverflow> {
        if at.depth == Self::MAX_CALL_DEPTH {
            return Err(StackOverflow);
        }
        self.enter(function, at.base + frame.0, room)?;
        calls.push(*at, mask);
        *at = CallPosition { pc: function.entry, base: at.base + frame.0, depth: at.depth + 1 };
        Ok(())
    }

    pub fn leave(&mut self, at: &mut CallPosition, calls: &Calls<N>, mask: u32, code: &Code) {
        self.stack.leave(at.depth as usize, mask);
        if let Some(call) = calls.caller(*at, mask, code) {
            *at = CallPosition { pc: call.pc + 1, ..call };
        }
    }

    pub fn allocate(
        &mut self,
        allocation: &LocalAllocation,
        at: &CallPosition,
        constants: &[Row<N>],
        mask: u32,
        room: u64,
    ) -> Result<(), StackOverflow> {
        let variable = allocation.object;
        let depth = at.depth as usize;
        let size = self.registers(at.base, constants).lane(
            allocation.bytes,
            2,
            mask.trailing_zeros() as usize,
        );
        let existing = self.stack.find(variable, depth).filter(|_| allocation.may_exist);
        let fresh = mask & !existing.map_or(0, |index| self.stack.objects[index].live);
        let index = self
            .stack
            .allocate(variable, depth, size, fresh, Self::PROCESSOR, room)
            .ok_or(StackOverflow)?;
        let pointer = Pointer::to(
            if N == 1 { PointerRegion::HostStack } else { PointerRegion::DeviceStack },
            index,
        );
        self.registers(at.base, constants).fill(allocation.result, 2, pointer.0, mask);
        Ok(())
    }

    pub fn undefine(&mut self, result: RegisterRows, at: &CallPosition, mask: u32) {
        for register in result.iter() {
            self.marks.set(
                at.base + register.0,
                mask,
                UndefinedMark { lanes: mask, origin: at.pc },
            );
            self.registers(at.base, &[]).fill(register, 1, 0, mask);
        }
    }
}
