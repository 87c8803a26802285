//! The host's instructions, one at a time.

use super::{CRASHED, DIVIDED_BY_ZERO, Host, HostContext, HostResult, STACK_BYTES, WHO};
use crate::code::{Instruction, Pc};
use crate::event::Event;
use crate::exec::{self, Registers, StepOutcome, Threads};
use crate::explain;
use crate::finding::FindingKind;
use crate::memory::Pointer;
use crate::span::{SpanTask, TimeSpan};

impl HostContext<'_> {
    /// Runs up to `fuel` instructions. It returns early after a call that did much work.
    pub fn run(&mut self, fuel: &mut u64) -> HostResult {
        while *fuel > 0 && self.extra_work == 0 {
            let done = if self.settings.takes_short_cuts { self.run_simple(*fuel) } else { 0 };
            self.extra_work += done.saturating_sub(*fuel);
            *fuel = fuel.saturating_sub(done);
            if *fuel > 0 {
                self.run_one()?;
                self.host.instructions += 1;
                *fuel -= 1;
            }
        }
        Ok(())
    }

    fn run_one(&mut self) -> HostResult {
        let base = self.host.at.base;
        let instruction = self.code.instruction(self.host.at.pc);
        if self.host.threads.marks.any() {
            let threads = &mut self.host.threads;
            let registers = Registers { rows: &mut threads.rows[base as usize..], constants: &[] };
            if let Some((how, mark)) = threads.marks.follow(instruction, &registers, base, 1) {
                self.use_undefined(how, mark);
            }
        }

        match exec::step::<1, false>(instruction, &mut self.registers(), 1) {
            StepOutcome::Next | StepOutcome::Branch { taken: 0, .. } => {}
            StepOutcome::Branch { target, .. } => return self.go_to(target),
            StepOutcome::Load(load) => self.load(load)?,
            StepOutcome::Store(store) => self.store(store)?,
            StepOutcome::Other => return self.run_and_time(instruction),
        }
        self.go_to(self.host.at.pc + 1)
    }

    fn go_to(&mut self, pc: Pc) -> HostResult {
        self.host.at.pc = pc;
        Ok(())
    }

    /// Does [`Self::run_other`], and tells observers if the host waited or had the driver work.
    fn run_and_time(&mut self, instruction: &Instruction) -> HostResult {
        let at = self.host.at;
        let waited_before = self.host.waited_ns;
        let outcome = self.run_other(instruction);
        if self.host.waited_ns > waited_before {
            let end_ns = self.host.now_ns();
            let start_ns = end_ns - (self.host.waited_ns - waited_before);
            let pc = Some(self.host.calls.user_pc(at, 1, self.code));
            let span = TimeSpan { pc, end_ns, ..TimeSpan::starting(SpanTask::Call, 0, start_ns) };
            self.observer.on(&Event::Spent(&span));
        }
        outcome
    }

    /// Runs an instruction that [`exec::step`] leaves to the host.
    fn run_other(&mut self, instruction: &Instruction) -> HostResult {
        let code = self.code;
        let Host { threads, at, calls, .. } = &mut *self.host;
        match *instruction {
            Instruction::Call { function, result, arguments: _ } => {
                let pointer = Pointer(threads.registers(at.base, &[]).lane(function, 2, 0));
                let Some(function) = Threads::<1>::callee(code, pointer) else {
                    return self
                        .crash(FindingKind::BadPointer, CRASHED, &|| explain::not_a_function(WHO));
                };
                return threads
                    .call(result.first, function, at, calls, 1, STACK_BYTES)
                    .or_else(|_| self.overflow());
            }
            Instruction::Return => {
                threads.leave(at, calls, 1, code);
                return Ok(());
            }
            Instruction::Switch { value, table } => {
                let value = self.registers().lane(value.first, value.count, 0);
                let target = code.switches[table as usize].target(value);
                return self.go_to(target);
            }
            Instruction::Divide(_) => {
                let pc = self.pc();
                return self.crash(FindingKind::DivisionByZero, DIVIDED_BY_ZERO, &|| {
                    explain::division_by_zero(code, pc, WHO, true)
                });
            }
            Instruction::Allocate(allocation) => threads
                .allocate(&allocation, at, &[], 1, STACK_BYTES)
                .or_else(|_| self.overflow())?,
            Instruction::Undefine { result } => threads.undefine(result, at, 1),
            Instruction::Library { call, result, arguments } => {
                let call = &code.calls[call as usize];
                self.check_arguments(arguments, &call.parameters);
                let values = self.registers().arguments(arguments.first, &call.parameters, 0);
                let value = self.library(call, &values, arguments)?;
                self.registers().set_lane(result.first, result.count, 0, value);
            }
            Instruction::Launch { launch, kernel, arguments } => {
                self.launch(kernel, arguments, &code.launches[launch as usize])?;
            }
            Instruction::Compute(_)
            | Instruction::Math { .. }
            | Instruction::Locate { .. }
            | Instruction::Load(_)
            | Instruction::Store(_)
            | Instruction::Branch { .. }
            | Instruction::Jump { .. } => unreachable!("`exec::step` leaves these to nobody"),
            Instruction::Update(_)
            | Instruction::Fence(_)
            | Instruction::Exit
            | Instruction::Arrive { .. }
            | Instruction::Depart { .. }
            | Instruction::Exchange(_)
            | Instruction::ThreadIndex { .. }
            | Instruction::BlockIndex { .. }
            | Instruction::ActiveMask { .. }
            | Instruction::Clock { .. } => unreachable!("lowering refuses these on the host"),
        }
        self.go_to(self.host.at.pc + 1)
    }
}
