//! The one description of what each instruction reads, writes and does.

use warpscope_lang::intrinsic::Collective;
use warpscope_lang::ops::{Apply, Bits, Op};

use crate::limits::WARP_SIZE;
use crate::{Address, Instruction, Pc, Reg, RegisterRows, WarpExchange};

/// What an instruction does with an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandRole {
    /// It is written. All the others are read.
    Result,
    /// The result is computed from it.
    Input,
    /// It tells where in memory to go, or which function to call.
    Pointer,
    /// It decides where lanes go, or whom they wait for.
    Condition,
    /// An atomic combines it with memory.
    Combined,
    /// It is handed on as it is: to memory, to a callee or to another lane.
    Passed,
}

/// What an instruction does beyond its registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    /// It reads the clock, or which lanes are active.
    Observes,
    Reads,
    Writes,
    /// It reads and writes memory in one step.
    Updates,
    /// It orders the accesses before it and after it.
    Orders,
    /// It may go on elsewhere in its function.
    Branches,
    /// It enters or leaves a function.
    Calls,
    /// Its lanes wait for others of their warp.
    Meets,
    /// Its lanes wait for their block, or stop holding it up by leaving.
    Arrives,
    /// The library may do anything.
    Anything,
}

impl Effect {
    /// Whether other lanes, or another instruction than the next, may run after it.
    #[inline]
    pub fn ends_block(self) -> bool {
        matches!(self, Self::Branches | Self::Calls | Self::Meets | Self::Arrives)
    }

    /// Whether memory may be different by the time that the next instruction of its function runs.
    pub fn may_write(self) -> bool {
        matches!(self, Self::Writes | Self::Updates | Self::Calls | Self::Anything)
    }
}

/// The registers that an operation's result takes.
pub fn result_rows(op: Op) -> u32 {
    struct ResultRows;

    impl Apply for ResultRows {
        type Output = u32;
        fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(self, _: impl Fn(A, B, C) -> R) -> u32 {
            R::ROWS
        }
    }

    op.apply(ResultRows)
}

impl WarpExchange {
    /// The lane that a shuffle reads from. Past the edge of its segment, a lane reads itself.
    #[inline]
    pub fn source_lane(kind: Collective, lane: usize, argument: u32, width: u32) -> Option<usize> {
        let within = (width as usize).wrapping_sub(1) % WARP_SIZE;
        let argument = argument as usize % WARP_SIZE;
        let first = lane & !within;
        let last = lane | within;
        let source = match kind {
            Collective::Shuffle => Some(first | argument & within),
            Collective::ShuffleUp => lane.checked_sub(argument).filter(|&source| source >= first),
            Collective::ShuffleDown => Some(lane + argument),
            Collective::ShuffleXor => Some(lane ^ argument),
            _ => return None,
        };
        Some(source.filter(|&source| source <= last).unwrap_or(lane))
    }
}

impl Instruction {
    /// Shows `visit` each operand's role, first register and number of rows. The result is last.
    #[inline(always)]
    pub fn visit_operands(&mut self, mut visit: impl FnMut(OperandRole, &mut Reg, u32)) {
        let mut visit_address = |role, address: &mut Address| {
            visit(role, &mut address.base, 2);
            visit(role, &mut address.index, address.index_type.rows());
        };
        match self {
            Self::Compute(computation) | Self::Divide(computation) => {
                let widths = computation.op.operand_rows();
                for (operand, rows) in computation.operands.iter_mut().zip(widths) {
                    visit(OperandRole::Input, operand, rows);
                }
                visit(OperandRole::Result, &mut computation.result, result_rows(computation.op));
            }
            Self::Math { function: _, result, operands } => {
                for operand in operands {
                    visit(OperandRole::Input, operand, result.count);
                }
                visit(OperandRole::Result, &mut result.first, result.count);
            }
            Self::Locate { result, address } => {
                visit_address(OperandRole::Input, address);
                visit(OperandRole::Result, result, 2);
            }
            Self::Load(load) => {
                visit_address(OperandRole::Pointer, &mut load.address);
                visit(OperandRole::Result, &mut load.result, load.access.rows());
            }
            Self::Store(store) => {
                visit_address(OperandRole::Pointer, &mut store.address);
                visit(OperandRole::Passed, &mut store.value, store.access.rows());
            }
            Self::Update(update) => {
                let rows = update.width.div_ceil(4).into();
                visit(OperandRole::Pointer, &mut update.pointer, 2);
                visit(OperandRole::Combined, &mut update.value, rows);
                visit(OperandRole::Combined, &mut update.expected, rows);
                visit(OperandRole::Result, &mut update.result, rows);
            }
            Self::Branch { comparison: _, left, right, target: _ } => {
                visit(OperandRole::Condition, left, 1);
                visit(OperandRole::Condition, right, 1);
            }
            Self::Switch { value, table: _ } => {
                visit(OperandRole::Condition, &mut value.first, value.count)
            }
            Self::Call { function, result, arguments } => {
                visit(OperandRole::Pointer, function, 2);
                visit(OperandRole::Passed, &mut arguments.first, arguments.count);
                visit(OperandRole::Result, &mut result.first, result.count);
            }
            Self::Arrive { predicate } => visit(OperandRole::Condition, predicate, 1),
            Self::Exchange(exchange) => {
                let source_rows = if exchange.collective.is_shuffle() { 2 } else { 0 };
                visit(OperandRole::Condition, &mut exchange.mask, 1);
                visit(OperandRole::Passed, &mut exchange.value.first, exchange.value.count);
                visit(OperandRole::Passed, &mut exchange.source, source_rows);
                visit(OperandRole::Result, &mut exchange.result.first, exchange.result.count);
            }
            Self::Library { call: _, result, arguments } => {
                visit(OperandRole::Passed, &mut arguments.first, arguments.count);
                visit(OperandRole::Result, &mut result.first, result.count);
            }
            Self::Launch { launch: _, kernel, arguments } => {
                visit(OperandRole::Passed, kernel, 2);
                visit(OperandRole::Passed, &mut arguments.first, arguments.count);
            }
            Self::Allocate(allocation) => {
                visit(OperandRole::Passed, &mut allocation.bytes, 2);
                visit(OperandRole::Result, &mut allocation.result, 2);
            }
            Self::Depart { barrier: _, result } | Self::Undefine { result } => {
                visit(OperandRole::Result, &mut result.first, result.count);
            }
            Self::ThreadIndex { result, axis: _ }
            | Self::BlockIndex { result, axis: _ }
            | Self::ActiveMask { result } => visit(OperandRole::Result, result, 1),
            Self::Clock { result } => visit(OperandRole::Result, result, 2),
            Self::Fence(_) | Self::Jump { .. } | Self::Return | Self::Exit => {}
        }
    }

    #[inline]
    pub fn effect(&self) -> Effect {
        match self {
            Self::Compute(_)
            | Self::Divide(_)
            | Self::Math { .. }
            | Self::Locate { .. }
            | Self::Depart { .. }
            | Self::Allocate(_)
            | Self::Undefine { .. }
            | Self::ThreadIndex { .. }
            | Self::BlockIndex { .. } => Effect::None,
            Self::ActiveMask { .. } | Self::Clock { .. } => Effect::Observes,
            Self::Load(_) => Effect::Reads,
            Self::Store(_) => Effect::Writes,
            Self::Update(_) => Effect::Updates,
            Self::Fence(_) => Effect::Orders,
            Self::Branch { .. } | Self::Jump { .. } | Self::Switch { .. } => Effect::Branches,
            Self::Call { .. } | Self::Return => Effect::Calls,
            Self::Exchange(_) => Effect::Meets,
            Self::Arrive { .. } | Self::Exit => Effect::Arrives,
            Self::Library { .. } | Self::Launch { .. } => Effect::Anything,
        }
    }

    /// Shows `visit` each operand that has any register.
    #[inline(always)]
    pub fn for_each_operand(&self, mut visit: impl FnMut(OperandRole, RegisterRows)) {
        let mut copy = *self;
        copy.visit_operands(|role, first, count| {
            if count > 0 {
                visit(role, first.rows(count));
            }
        });
    }

    /// The registers that the instruction reads.
    pub fn uses(&self) -> Vec<RegisterRows> {
        let mut uses = Vec::new();
        self.for_each_operand(|role, rows| {
            if role != OperandRole::Result {
                uses.push(rows);
            }
        });
        uses
    }

    /// The registers that the instruction writes, which may be none.
    pub fn defs(&self) -> RegisterRows {
        let mut defs = Reg(0).rows(0);
        self.for_each_operand(|role, rows| {
            if role == OperandRole::Result {
                defs = rows;
            }
        });
        defs
    }

    /// The same instruction on other registers.
    pub fn with_registers(mut self, place: impl Fn(Reg) -> Reg) -> Self {
        self.visit_operands(|_, register, _| *register = place(*register));
        self
    }

    /// Where a branch or a jump leads.
    pub fn target(&self) -> Option<Pc> {
        let mut copy = *self;
        copy.target_mut().copied()
    }

    pub fn target_mut(&mut self) -> Option<&mut Pc> {
        let (Self::Branch { target, .. } | Self::Jump { target }) = self else { return None };
        Some(target)
    }

    /// Whether threads can signal to each other with the instruction, as with an atomic or a
    /// volatile access.
    pub fn signals(&self) -> bool {
        match self {
            Self::Update(_) => true,
            Self::Load(load) => load.access.is_volatile,
            Self::Store(store) => store.access.is_volatile,
            _ => false,
        }
    }
}
