//! Runs a warp's instructions one after another. Plain ones go by in a loop that keeps no books,
//! and the warp's place is brought up to date only for the others.

use std::ops::Range;

use warpscope_lang::intrinsic::BarrierKind;

use super::access::MemoryOperation;
use super::execute::Execution;
use crate::code::{Instruction, Pc};
use crate::exec::{self, Registers, Row, StepOutcome, vector, write_quads};
use crate::gpu::WARP_SIZE;

/// A branch or a jump whose outcome is known.
#[derive(Clone, Copy)]
pub struct Decision {
    pub pc: Pc,
    /// The lanes that go to `target`.
    pub taken: u32,
    pub target: Pc,
    pub is_jump: bool,
}

/// What has ended a run of plain instructions.
enum PlainEnd {
    EndOfStretch,
    Decision(Decision),
    /// The instruction here has yet to run.
    Special(Pc),
}

impl Execution<'_, '_> {
    /// Runs some instructions of the current block, and gives the place after the last that it
    /// ran. That is their end, unless one of them interrupts the turn.
    #[inline(never)]
    pub fn run(&mut self, stretch: Range<Pc>, starts_with_special: bool) -> Pc {
        self.first_number = self.warp.issued.wrapping_sub(stretch.start.into());
        let mut pc = stretch.start;
        let mut is_special = starts_with_special;
        while pc < stretch.end {
            if !std::mem::take(&mut is_special) && self.can_hurry() {
                let end = self.with_registers(
                    #[inline(always)]
                    |this, registers| this.run_plain(pc..stretch.end, registers),
                );
                match end {
                    PlainEnd::EndOfStretch => break,
                    PlainEnd::Decision(decision) => return self.branch(decision),
                    PlainEnd::Special(special) => pc = special,
                }
            }
            if !self.run_one(pc) {
                return pc + 1;
            }
            pc += 1;
        }
        self.go_on_at(stretch.end);
        stretch.end
    }

    /// Runs whole blocks of a warp that is not timed, for as long as they are plain and well within
    /// the turn. Tells whether it has stopped at a special instruction, in the middle of a block.
    #[inline(never)]
    pub fn run_plain_blocks(&mut self) -> bool {
        let flow = &self.context.code.flow;
        let plan = &*self.context.setup.plan;
        let base = self.base();
        let mut lap = None;
        let is_at_special = self.with_registers(
            #[inline(always)]
            |this, registers| loop {
                let warp = &mut *this.warp;
                let pc = warp.paths.current.at.pc;
                let mask = warp.paths.current.mask;
                if mask == 0 || warp.paths.current.at.base != base {
                    return false;
                }
                let block = flow.block_of(pc);
                let end = flow.block(block).end;
                if warp.issued + u64::from(end - pc) >= this.last {
                    return false;
                }
                warp.timing.enter_untimed(block, mask, plan, &mut this.context.grid.tally);
                this.first_number = warp.issued.wrapping_sub(pc.into());
                this.mask = mask;

                match this.run_plain(pc..end, registers) {
                    PlainEnd::EndOfStretch => this.go_on_at(end),
                    PlainEnd::Decision(decision) => {
                        this.follow_decision(decision);
                        if this.may_be_spinning(decision) {
                            lap = Some(decision);
                            return false;
                        }
                    }
                    PlainEnd::Special(special) => {
                        this.arrive_at(special);
                        this.warp.block_end = Some(end);
                        return true;
                    }
                }
            },
        );
        if let Some(decision) = lap {
            self.look_for_spinning(decision.pc, decision.taken);
        }
        is_at_special
    }

    #[inline(always)]
    pub fn can_hurry(&self) -> bool {
        self.context.settings.takes_short_cuts
    }

    /// Takes the registers out of the warp meanwhile, so that both can be borrowed.
    #[inline(always)]
    pub fn with_registers<T>(
        &mut self,
        run: impl FnOnce(&mut Self, &mut Registers<WARP_SIZE>) -> T,
    ) -> T {
        let mut rows: Vec<Row<WARP_SIZE>> = std::mem::take(&mut self.warp.threads.rows);
        let frame = &mut rows[self.base() as usize..];
        let result = run(self, &mut Registers { rows: frame, constants: self.constants });
        self.warp.threads.rows = rows;
        result
    }

    #[inline(always)]
    fn run_plain(&mut self, stretch: Range<Pc>, registers: &mut Registers<WARP_SIZE>) -> PlainEnd {
        let mask = self.mask;
        let code = self.context.code;
        // An instruction that touches an undefined value is not plain.
        let marks = &self.warp.threads.marks;
        let mut end = stretch.end;
        if marks.any() {
            end = marks.first_touching(code, stretch.clone(), self.base(), mask);
        }

        let instructions = &code.instructions[..end as usize];
        let mut pc = stretch.start;
        while let Some(instruction) = instructions.get(pc as usize) {
            let done = match exec::step::<WARP_SIZE, true>(instruction, registers, mask) {
                StepOutcome::Next => Some(()),
                StepOutcome::Load(load) => self.load_quickly(load, pc, registers),
                StepOutcome::Store(store) => self.store_quickly(store, pc, registers),
                StepOutcome::Branch { taken, target } => {
                    let is_jump = matches!(instruction, Instruction::Jump { .. });
                    return PlainEnd::Decision(Decision { pc, taken, target, is_jump });
                }
                StepOutcome::Other => self.run_plain_other(instruction, registers),
            };
            if done.is_none() {
                return PlainEnd::Special(pc);
            }
            pc += 1;
        }
        if end == stretch.end { PlainEnd::EndOfStretch } else { PlainEnd::Special(end) }
    }

    /// Runs any instruction, and tells whether the next of its block may follow.
    #[inline(never)]
    fn run_one(&mut self, pc: Pc) -> bool {
        let instruction = self.context.code.instruction(pc);
        self.arrive_at(pc);
        let mask = self.mask;
        if self.warp.threads.marks.touch(self.context.code, pc, self.base(), mask) {
            self.follow_undefined(instruction);
        }
        match exec::step::<WARP_SIZE, false>(instruction, &mut self.registers(), mask) {
            StepOutcome::Next => {}
            StepOutcome::Load(load) => self.access(MemoryOperation::Load(load)),
            StepOutcome::Store(store) => self.access(MemoryOperation::Store(store)),
            StepOutcome::Branch { taken, target } => {
                let is_jump = matches!(instruction, Instruction::Jump { .. });
                self.branch(Decision { pc, taken, target, is_jump });
                return false;
            }
            StepOutcome::Other => self.other(instruction),
        }
        // What ends a block has moved the warp on by itself.
        if instruction.effect().ends_block() {
            self.warp.issued += 1;
            return false;
        } else if self.last == 0 {
            self.go_on_at(pc + 1);
        }
        self.last != 0
    }

    /// `None` unless the instruction reads `threadIdx` or `blockIdx`, or leaves a plain barrier.
    #[inline(never)]
    pub fn run_plain_other(
        &self,
        instruction: &Instruction,
        registers: &mut Registers<WARP_SIZE>,
    ) -> Option<()> {
        match *instruction {
            Instruction::ThreadIndex { result, axis } => {
                let indices = &self.context.setup.thread_indices[self.number][usize::from(axis)];
                write_quads(&mut registers.rows[result.index()], self.mask, |quad| {
                    vector(indices, quad).into()
                });
            }
            Instruction::BlockIndex { result, axis } => {
                let index = self.block.coordinates[usize::from(axis)];
                write_quads(&mut registers.rows[result.index()], self.mask, |_| [index; 4]);
            }
            Instruction::Depart { barrier: BarrierKind::Plain, .. } => {}
            _ => return None,
        }
        Some(())
    }

    #[inline(always)]
    fn go_on_at(&mut self, pc: Pc) {
        self.warp.issued = self.first_number.wrapping_add(pc.into());
        self.warp.paths.go_to(pc);
    }
}
