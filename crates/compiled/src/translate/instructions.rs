//! What each instruction does to the state.

use warpscope_bytecode::analysis::BlockId;
use warpscope_bytecode::{Computation, Exchange, Instruction, Pc, Reg, Rows};
use warpscope_lang::intrinsic::{Collective, Library};
use warpscope_lang::math::MathFunction;
use warpscope_lang::ops::Op;

use super::state::{State, is_in_registers};
use super::{Edge, RETURN, Translator};
use crate::costs;
use crate::values::{Kind, Pinned, Pure, Value};

/// Where translation goes on after an instruction.
pub enum Next {
    Instruction(State),
    Edges(Vec<Edge>),
}

impl Translator<'_> {
    pub(super) fn instruction(&mut self, mut state: State) -> Next {
        let instruction = self.code.instruction(self.pc);
        match *instruction {
            Instruction::Compute(computation) | Instruction::Divide(computation) => {
                let value = self.computation(&state, computation);
                self.write(&mut state, computation.result, value);
            }
            Instruction::Math { function, result, operands } => {
                let operands =
                    operands.map(|operand| self.read(&state, operand.rows(result.count)));
                let has_own_cost =
                    matches!(function, MathFunction::fast_sin | MathFunction::fast_cos);
                let value = if self.code.origin(self.pc).is_fast_math && !has_own_cost {
                    // The function's number keeps two functions of one argument apart.
                    let name = self.graph.values.constant(function as u64, 1);
                    self.graph.values.pure(Pure::FastMath, result.count as u8, &[operands[0], name])
                } else {
                    self.graph.values.math(function, result.count as u8, &operands)
                };
                self.add_to_size(value, costs::unrolling_size(&self.graph.values, value));
                self.write(&mut state, result.first, value);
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
                self.effect(Pinned::Fence(scope), 0, Vec::new());
            }
            Instruction::Branch { comparison, left, right, target } => {
                let operands = [left, right].map(|operand| self.read(&state, operand.rows(1)));
                let test = self.graph.values.compute(comparison.op(), &operands);
                let ways = match self.graph.values.as_constant(test) {
                    Some(0) => vec![self.pc + 1],
                    Some(_) => vec![target],
                    None => vec![self.pc + 1, target],
                };
                return self.branch(test, &ways, state);
            }
            Instruction::Jump { target } => {
                return Next::Edges(vec![self.edge(self.block_at(target), state)]);
            }
            Instruction::Switch { value, table } => return self.switch(value, table, state),
            Instruction::Call { function, result, arguments } => {
                return Next::Edges(self.call(function, result, arguments, state));
            }
            Instruction::Return => return Next::Edges(vec![self.edge(RETURN, state)]),
            Instruction::Exit => {
                self.effect(Pinned::Exit, 0, Vec::new());
                self.node().pauses = true;
                return Next::Edges(Vec::new());
            }
            Instruction::Arrive { predicate } => {
                state.synchronize();
                let predicate = self.read(&state, predicate.rows(1));
                self.effect(Pinned::Arrive, 0, vec![predicate]);
                self.node().pauses = true;
            }
            Instruction::Depart { result, .. } if result.count == 0 => {}
            Instruction::Depart { .. } | Instruction::ActiveMask { .. } => {
                self.effect_on_registers(Pinned::Vote, instruction, &mut state);
            }
            Instruction::Exchange(exchange) => self.exchange(exchange, &mut state),
            Instruction::Library { call, .. } => match self.code.calls[call as usize].function {
                Library::Device(function) => self.device_call(function, instruction, &mut state),
                _ => self.call_outside(instruction, &mut state),
            },
            Instruction::Launch { .. } => {
                state.synchronize();
                self.effect_on_registers(Pinned::Launch, instruction, &mut state);
            }
            Instruction::Undefine { result } => {
                let undefined = self.graph.values.undefined();
                for register in result.iter() {
                    self.write(&mut state, register, undefined);
                }
            }
            Instruction::ThreadIndex { result, axis } => {
                self.index(Pure::ThreadIndex(axis), result, &mut state)
            }
            Instruction::BlockIndex { result, axis } => {
                self.index(Pure::BlockIndex(axis), result, &mut state)
            }
            Instruction::Clock { .. } => {
                self.effect_on_registers(Pinned::Clock, instruction, &mut state)
            }
        }
        Next::Instruction(state)
    }

    fn computation(
        &mut self,
        state: &State,
        Computation { op, operands, .. }: Computation,
    ) -> Value {
        let operands = operands.into_iter().zip(op.operand_rows()).filter(|&(_, rows)| rows > 0);
        let operands: Vec<_> =
            operands.map(|(first, rows)| self.read(state, first.rows(rows))).collect();
        let values = &mut self.graph.values;
        let value = if op == Op::DivF32 && self.code.origin(self.pc).is_fast_math {
            let inverse = values.pure(Pure::FastMath, 1, &operands[1..]);
            values.compute(Op::MulF32, &[operands[0], inverse])
        } else {
            values.compute(op, &operands)
        };
        if !matches!(op, Op::Move32 | Op::Move64) {
            self.add_to_size(value, costs::unrolling_size(&self.graph.values, value));
        }
        value
    }

    fn exchange(&mut self, exchange: Exchange, state: &mut State) {
        let word = self.read(state, exchange.value.first.rows(1));
        let is_from_shared = matches!(
            self.graph.values[word].kind,
            Kind::Pinned(Pinned::Load { location, .. }) if location.root.is_shared()
        );
        match exchange.collective {
            // This is only for the checks.
            Collective::Tile => return,
            // The load of a matrix from shared memory can turn it on the way.
            Collective::Transpose if is_from_shared => {
                return self.write(state, exchange.result.first, word);
            }
            Collective::SyncWarp => state.synchronize(),
            _ => {}
        }
        self.effect_on_registers(
            Pinned::Exchange(exchange.collective),
            &Instruction::Exchange(exchange),
            state,
        );
    }

    fn index(&mut self, index: Pure, result: Reg, state: &mut State) {
        let value = self.graph.values.pure(index, 1, &[]);
        self.write(state, result, value);
    }

    /// An effect that reads all of an instruction's operands and writes its result.
    pub(super) fn effect_on_registers(
        &mut self,
        pinned: Pinned,
        instruction: &Instruction,
        state: &mut State,
    ) {
        let operands =
            instruction.uses().into_iter().flat_map(|rows| self.read_rows(state, rows)).collect();
        let result = instruction.defs();
        let value = self.effect(pinned, result.count as u8, operands);
        self.write(state, result.first, value);
    }

    /// A call of code that is not seen here, and so may use any memory.
    pub(super) fn call_outside(&mut self, instruction: &Instruction, state: &mut State) {
        /// Calls are not worth unrolling around.
        const SIZE: u32 = 100;
        state.forget(|location| !is_in_registers(location));
        state.unread_stores.clear();
        self.effect_on_registers(Pinned::Call, instruction, state);
        self.size.instructions += SIZE;
    }

    fn switch(&mut self, value: Rows, table: u32, state: State) -> Next {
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

    fn branch(&mut self, test: Value, ways: &[Pc], state: State) -> Next {
        if ways.len() > 1 {
            self.request(test);
            let branch = self.effect(Pinned::Branch, 0, vec![test]);
            self.node().branch = Some(branch);
        }
        let states = std::iter::repeat_n(state, ways.len());
        Next::Edges(
            ways.iter()
                .zip(states)
                .map(|(&pc, state)| self.edge(self.block_at(pc), state))
                .collect(),
        )
    }

    pub(super) fn block_at(&self, pc: Pc) -> BlockId {
        self.code.flow.block_of(pc)
    }
}
