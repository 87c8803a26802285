//! What each instruction does to the state.

use warpscope_bytecode::analysis::BlockId;
use warpscope_bytecode::{Computation, Instruction, Pc, Reg, RegisterRows, WarpExchange};
use warpscope_lang::intrinsic::{Collective, LibraryFunction};
use warpscope_lang::math::MathFunction;
use warpscope_lang::ops::Op;

use super::state::{KnownState, is_in_registers};
use super::{PendingEdge, RETURN, Translator};
use crate::costs;
use crate::values::{PinnedOp, PureOp, SsaValue, ValueKind};

/// Where translation goes on after an instruction.
pub enum Continuation {
    Instruction(KnownState),
    Edges(Vec<PendingEdge>),
}

impl Translator<'_> {
    pub(super) fn instruction(&mut self, mut state: KnownState) -> Continuation {
        let instruction = self.code.instruction(self.pc);
        match *instruction {
            Instruction::Compute(computation) | Instruction::Divide(computation) => {
                let value = self.computation(&state, computation);
                self.write(&mut state, computation.result, value);
            }
            Instruction::Math { function, result, operands } => {
                self.math(function, result, operands, &mut state);
            }
            Instruction::Locate { result, address } => {
                let sum = self.address(&state, &address);
                let pointer = self.graph.values.value_of(sum, 2);
                self.write(&mut state, result, pointer);
            }
            Instruction::Load(load) => self.load(&mut state, &load),
            Instruction::Store(store) => self.store(&mut state, &store),
            Instruction::Update(update) => self.update(&mut state, &update),
            Instruction::Allocate(allocation) => self.allocate(&mut state, &allocation),
            Instruction::Fence(scope) => {
                state.synchronize();
                self.effect(PinnedOp::Fence(scope), 0, Vec::new());
            }
            Instruction::Branch { comparison, left, right, target } => {
                let operands = [left, right].map(|operand| self.read(&state, operand.rows(1)));
                let test = self.graph.values.compute(comparison.op(), &operands);
                return self.branch_if(test, target, state);
            }
            Instruction::Jump { target } => {
                return Continuation::Edges(vec![self.edge(self.block_at(target), state)]);
            }
            Instruction::Switch { value, table } => return self.switch(value, table, state),
            Instruction::Call { function, result, arguments } => {
                return Continuation::Edges(self.call(function, result, arguments, state));
            }
            Instruction::Return => return Continuation::Edges(vec![self.edge(RETURN, state)]),
            Instruction::Exit => {
                self.effect(PinnedOp::Exit, 0, Vec::new());
                self.node().pauses = true;
                return Continuation::Edges(Vec::new());
            }
            Instruction::Arrive { predicate } => {
                state.synchronize();
                let predicate = self.read(&state, predicate.rows(1));
                self.effect(PinnedOp::Arrive, 0, vec![predicate]);
                self.node().pauses = true;
            }
            Instruction::Depart { result, .. } if result.count == 0 => {}
            Instruction::Depart { .. } | Instruction::ActiveMask { .. } => {
                self.effect_on_registers(PinnedOp::Vote, instruction, &mut state);
            }
            Instruction::Exchange(exchange) => self.exchange(exchange, &mut state),
            Instruction::Library { call, .. } => match self.code.calls[call as usize].function {
                LibraryFunction::Device(function) => {
                    self.device_call(function, instruction, &mut state)
                }
                _ => self.call_outside(instruction, &mut state),
            },
            Instruction::Launch { .. } => {
                state.synchronize();
                self.effect_on_registers(PinnedOp::Launch, instruction, &mut state);
            }
            Instruction::Undefine { result } => {
                let undefined = self.graph.values.undefined();
                for register in result.iter() {
                    self.write(&mut state, register, undefined);
                }
            }
            Instruction::ThreadIndex { result, axis } => {
                self.index(PureOp::ThreadIndex(axis), result, &mut state)
            }
            Instruction::BlockIndex { result, axis } => {
                self.index(PureOp::BlockIndex(axis), result, &mut state)
            }
            Instruction::Clock { .. } => {
                self.effect_on_registers(PinnedOp::Clock, instruction, &mut state)
            }
        }
        Continuation::Instruction(state)
    }

    fn computation(
        &mut self,
        state: &KnownState,
        Computation { op, operands, .. }: Computation,
    ) -> SsaValue {
        let operands = operands.into_iter().zip(op.operand_rows()).filter(|&(_, rows)| rows > 0);
        let operands: Vec<_> =
            operands.map(|(first, rows)| self.read(state, first.rows(rows))).collect();
        let values = &mut self.graph.values;
        let value = if op == Op::DivF32 && self.code.origin(self.pc).is_fast_math {
            let inverse = values.pure(PureOp::FastMath, 1, &operands[1..]);
            values.compute(Op::MulF32, &[operands[0], inverse])
        } else {
            values.compute(op, &operands)
        };
        if !matches!(op, Op::Move32 | Op::Move64) {
            self.add_to_size(value, costs::unrolling_size(&self.graph.values, value));
        }
        value
    }

    fn math(
        &mut self,
        function: MathFunction,
        result: RegisterRows,
        operands: [Reg; 2],
        state: &mut KnownState,
    ) {
        let operands = operands.map(|operand| self.read(state, operand.rows(result.count)));
        let has_own_cost = matches!(function, MathFunction::fast_sin | MathFunction::fast_cos);
        let values = &mut self.graph.values;
        let value = if self.code.origin(self.pc).is_fast_math && !has_own_cost {
            // The function's number keeps two functions of one argument apart.
            let name = values.constant(function as u64, 1);
            values.pure(PureOp::FastMath, result.count as u8, &[operands[0], name])
        } else {
            values.math(function, result.count as u8, &operands)
        };
        self.add_to_size(value, costs::unrolling_size(&self.graph.values, value));
        self.write(state, result.first, value);
    }

    fn exchange(&mut self, exchange: WarpExchange, state: &mut KnownState) {
        let word = self.read(state, exchange.value.first.rows(1));
        let is_from_shared = matches!(
            self.graph.values[word].kind,
            ValueKind::Pinned(PinnedOp::Load { location, .. }) if location.root.is_shared()
        );
        match exchange.collective {
            // Lanes meet at a tile only for the sake of the checks.
            Collective::Tile => return,
            // The load of a matrix from shared memory can turn it on the way.
            Collective::Transpose if is_from_shared => {
                return self.write(state, exchange.result.first, word);
            }
            Collective::SyncWarp => state.synchronize(),
            _ => {}
        }
        self.effect_on_registers(
            PinnedOp::Exchange(exchange.collective),
            &Instruction::Exchange(exchange),
            state,
        );
    }

    fn index(&mut self, index: PureOp, result: Reg, state: &mut KnownState) {
        let value = self.graph.values.pure(index, 1, &[]);
        self.write(state, result, value);
    }

    /// An effect that reads all of an instruction's operands and writes its result.
    pub(super) fn effect_on_registers(
        &mut self,
        pinned: PinnedOp,
        instruction: &Instruction,
        state: &mut KnownState,
    ) {
        let operands =
            instruction.uses().into_iter().flat_map(|rows| self.read_rows(state, rows)).collect();
        let result = instruction.defs();
        let value = self.effect(pinned, result.count as u8, operands);
        self.write(state, result.first, value);
    }

    /// A call of code that is not seen here, and so may use any memory.
    pub(super) fn call_outside(&mut self, instruction: &Instruction, state: &mut KnownState) {
        /// Calls are not worth unrolling around.
        const SIZE: u32 = 100;
        state.forget(|location| !is_in_registers(location));
        state.unread_stores.clear();
        self.effect_on_registers(PinnedOp::Call, instruction, state);
        self.size.instructions += SIZE;
    }

    fn switch(&mut self, value: RegisterRows, table: u32, state: KnownState) -> Continuation {
        let value = self.read(&state, value);
        let table = &self.code.switches[table as usize];
        let mut ways: Vec<_> = match self.graph.values.as_constant(value) {
            Some(bits) => vec![table.target(bits)],
            None => table.cases.iter().map(|case| case.1).chain([table.default]).collect(),
        };
        ways.sort_unstable();
        ways.dedup();
        self.branch(value, &ways, state)
    }

    fn branch_if(&mut self, test: SsaValue, target: Pc, state: KnownState) -> Continuation {
        let next = self.pc + 1;
        match self.graph.values.as_constant(test) {
            Some(0) => self.branch(test, &[next], state),
            Some(_) => self.branch(test, &[target], state),
            None => self.branch(test, &[next, target], state),
        }
    }

    fn branch(&mut self, test: SsaValue, ways: &[Pc], state: KnownState) -> Continuation {
        if ways.len() > 1 {
            self.request(test);
            let branch = self.effect(PinnedOp::Branch, 0, vec![test]);
            self.node().branch = Some(branch);
        }
        let states = std::iter::repeat_n(state, ways.len());
        let edges = ways.iter().zip(states).map(|(&pc, state)| self.edge(self.block_at(pc), state));
        Continuation::Edges(edges.collect())
    }

    pub(super) fn block_at(&self, pc: Pc) -> BlockId {
        self.code.flow.block_of(pc)
    }
}
