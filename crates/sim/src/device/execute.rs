//! What one warp does for an instruction that needs more than its registers.

use super::Warp;
use super::access::MemoryOperation;
use super::block::BlockState;
use super::grid::{GridContext, GridOutcome};
use super::stretch::Decision;
use crate::code::limits::LOCAL_BYTES;
use crate::code::{Instruction, Pc, Reg, RegisterRows, SwitchTable};
use crate::error::CudaError;
use crate::event::{Event, Fault, ObjectSet};
use crate::exec::{
    CallPosition, Registers, Row, Threads, UndefinedMark, UndefinedUse, lanes_where,
};
use crate::finding::{Explanation, FindingKind, Moment, WarpId};
use crate::gpu::WARP_SIZE;
use crate::memory::Pointer;
use crate::{explain, lanes, sorted};

/// One warp, with all that its instructions can reach.
pub struct Execution<'a, 'c> {
    pub context: &'a mut GridContext<'c>,
    pub block: &'a mut BlockState,
    pub warp: &'a mut Warp,
    /// The warp's number in its block.
    pub number: usize,
    pub constants: &'a [Row<WARP_SIZE>],
    pub unheard_reads: ObjectSet,
    /// The turn is interrupted once the warp has run this many instructions.
    pub last: u64,
    /// Where it was before the instruction after which that happened.
    pub last_run: CallPosition,
    /// Added to the place of an instruction of the running stretch, it counts those before it.
    pub first_number: u64,
    /// In built-in code, the call to it; otherwise the instruction that is running.
    pub user_pc: Pc,
    pub mask: u32,
    /// For a branch, the lanes that jumped; for a `switch`, those that go first.
    pub taken: u32,
}

impl<'a, 'c> Execution<'a, 'c> {
    #[inline(always)]
    pub fn new(
        context: &'a mut GridContext<'c>,
        block: &'a mut BlockState,
        warp: &'a mut Warp,
        number: usize,
        last: u64,
    ) -> Self {
        let constants = &context.setup.constants;
        let last_run = CallPosition::default();
        let unheard_reads = context.observer.ignored_reads(block.slot);
        Self {
            context,
            block,
            warp,
            number,
            constants,
            unheard_reads,
            last,
            last_run,
            first_number: 0,
            user_pc: 0,
            mask: 0,
            taken: 0,
        }
    }

    /// Brings the warp's place up to date, which plain instructions do not need.
    #[inline(always)]
    pub fn arrive_at(&mut self, pc: Pc) {
        let paths = &mut self.warp.paths;
        paths.current.at.pc = pc;
        self.user_pc = paths.user_pc(&paths.current, self.context.code);
        self.warp.issued = self.first_number.wrapping_add(pc.into());
    }

    #[inline(always)]
    pub fn pc(&self) -> Pc {
        self.warp.paths.current.at.pc
    }

    #[inline(always)]
    pub fn base(&self) -> u32 {
        self.warp.paths.current.at.base
    }

    #[inline(always)]
    pub fn registers(&mut self) -> Registers<'_, WARP_SIZE> {
        self.warp.threads.registers(self.warp.paths.current.at.base, self.constants)
    }

    #[inline(always)]
    fn count_branch(&mut self, taken: u32) {
        let diverges = taken != 0 && taken != self.mask;
        self.warp.timing.count_branch(diverges, &mut self.context.grid.tally);
    }

    /// Gives the place after the branch.
    #[inline(always)]
    pub fn branch(&mut self, decision: Decision) -> Pc {
        self.follow_decision(decision);
        if self.may_be_spinning(decision) {
            self.look_for_spinning(decision.pc, decision.taken);
        }
        decision.pc + 1
    }

    #[inline(always)]
    pub fn follow_decision(&mut self, Decision { pc, taken, target, is_jump }: Decision) {
        self.warp.issued = self.first_number.wrapping_add(u64::from(pc) + 1);
        self.taken = taken;
        if !is_jump {
            self.count_branch(taken);
        }
        if taken == 0 {
            self.warp.paths.go_to(pc + 1);
        } else if taken == self.mask {
            self.warp.paths.go_to(target);
        } else {
            self.part(pc, taken, target);
        }
    }

    #[inline(never)]
    fn part(&mut self, pc: Pc, taken: u32, target: Pc) {
        let join = self.context.code.flow.join_after(pc);
        self.split(&mut [(pc + 1, self.mask & !taken), (target, taken)], join);
    }

    #[inline(always)]
    fn split(&mut self, groups: &mut [(Pc, u32)], join: Pc) {
        self.context.grid.random.shuffle(groups);
        self.warp.paths.split(groups, join);
    }

    /// Groups the active lanes by a value, in the order of their first lanes.
    fn group_by<T: Copy + PartialEq + Default>(
        &mut self,
        value: impl Fn(&Registers<WARP_SIZE>, usize) -> T,
    ) -> Vec<(T, u32)> {
        let mut remaining = self.mask;
        let registers = self.registers();
        let mut values = [T::default(); WARP_SIZE];
        for lane in lanes(remaining) {
            values[lane] = value(&registers, lane);
        }

        let mut groups = Vec::new();
        while let Some(first) = lanes(remaining).next() {
            let group = lanes_where::<WARP_SIZE>(|lane| values[lane] == values[first]) & remaining;
            groups.push((values[first], group));
            remaining &= !group;
        }
        groups
    }

    #[inline(never)]
    pub fn other(&mut self, instruction: &Instruction) {
        let mask = self.mask;
        let code = self.context.code;
        let setup = self.context.setup;
        match *instruction {
            Instruction::ThreadIndex { .. } | Instruction::BlockIndex { .. } => {
                self.with_registers(|this, registers| this.run_plain_other(instruction, registers));
            }
            Instruction::Divide(ref division) => {
                let zeros = self.registers().zero_divisors(division) & mask;
                self.registers().compute_apart(division, mask);
                let at = self.user_pc;
                self.fault(FindingKind::DivisionByZero, &[at], zeros, &|who| {
                    explain::division_by_zero(code, at, who, false)
                });
            }
            Instruction::Update(ref update) => self.access(MemoryOperation::Update(update)),
            Instruction::Switch { value, table } => {
                self.switch(value, &code.switches[table as usize]);
            }
            Instruction::Call { function, result, arguments: _ } => {
                self.call(function, result.first);
            }
            Instruction::Return => {
                let Warp { threads, paths, .. } = &mut *self.warp;
                threads.leave(&mut paths.current.at, &paths.calls, mask, code);
                self.warp.paths.go_to(self.pc());
            }
            Instruction::Exit => {
                self.block.live_threads -= mask.count_ones();
                self.block.last_exit = Some(self.pc());
                self.warp.paths.retire();
                self.last = 0;
                self.complete_collectives();
            }
            Instruction::Arrive { predicate } => {
                self.last = 0;
                self.arrive(predicate);
            }
            Instruction::Exchange(ref exchange) => self.collective(exchange),
            Instruction::Depart { barrier, result } => self.depart(barrier, result.first),
            Instruction::Allocate(ref allocation) => {
                let Warp { threads, paths, .. } = &mut *self.warp;
                let at = &paths.current.at;
                if threads.allocate(allocation, at, &setup.constants, mask, LOCAL_BYTES).is_err() {
                    self.overflow();
                }
            }
            Instruction::Undefine { result } => {
                self.warp.threads.undefine(result, &self.warp.paths.current.at, mask)
            }
            Instruction::Fence(scope) => self.fence(scope),
            Instruction::ActiveMask { result } => {
                self.registers().fill(result, 1, mask.into(), mask)
            }
            Instruction::Clock { result } => {
                let now = if self.context.settings.has_steady_clocks {
                    self.warp.issued
                } else {
                    setup.first_cycle + self.warp.ready().cycle()
                };
                self.registers().fill(result, 2, now, mask);
                self.context.grid.progress += 1;
            }
            Instruction::Library { call, result, arguments } => {
                self.library(&code.calls[call as usize], result, arguments)
            }
            Instruction::Compute(_)
            | Instruction::Math { .. }
            | Instruction::Locate { .. }
            | Instruction::Load(_)
            | Instruction::Store(_)
            | Instruction::Branch { .. }
            | Instruction::Jump { .. } => unreachable!("`exec::step` leaves these to nobody"),
            Instruction::Launch { launch, kernel, arguments } => {
                self.launch_children(kernel, arguments, &code.launches[launch as usize])
            }
        }
    }

    fn switch(&mut self, value: RegisterRows, table: &SwitchTable) {
        let target_of = |registers: &Registers<WARP_SIZE>, lane| {
            table.target(registers.lane(value.first, value.count, lane))
        };
        let mut groups = sorted(self.group_by(target_of));
        self.taken = groups[0].1;
        self.count_branch(self.taken);
        match groups[..] {
            [(target, _)] => _ = self.warp.paths.go_to(target),
            _ => self.split(&mut groups, self.context.code.flow.join_after(self.pc())),
        }
    }

    fn call(&mut self, callee: Reg, frame: Reg) {
        let pc = self.pc();
        let code = self.context.code;
        let first = self.mask.trailing_zeros() as usize;
        let pointer = self.registers().lane(callee, 2, first);
        if !callee.is_constant() {
            // Lanes that call different functions take turns, and meet after the call.
            let groups = self.group_by(|registers, lane| registers.lane(callee, 2, lane));
            if groups.len() > 1 {
                let mut turns: Vec<_> = groups.iter().map(|&(_, lanes)| (pc, lanes)).collect();
                return self.split(&mut turns, pc + 1);
            }
        }
        let Some(function) = Threads::<WARP_SIZE>::callee(code, Pointer(pointer)) else {
            self.fault(
                FindingKind::BadPointer,
                &[self.user_pc],
                self.mask,
                &explain::not_a_function,
            );
            return self.abort(CudaError::IllegalAddress);
        };
        let Warp { threads, paths, .. } = &mut *self.warp;
        let room = self.context.setup.room;
        let at = &mut paths.current.at;
        if threads.call(frame, function, at, &mut paths.calls, self.mask, room).is_err() {
            self.overflow();
        }
    }

    pub fn overflow(&mut self) {
        self.fault(FindingKind::Limit, &[self.user_pc], self.mask, &explain::stack_overflow);
        self.stop(GridOutcome::Stopped);
    }

    pub fn abort(&mut self, error: CudaError) {
        self.stop(GridOutcome::Failed(error));
    }

    pub fn stop(&mut self, outcome: GridOutcome) {
        self.context.outcome = Some(outcome);
        self.last = 0;
    }

    #[cold]
    pub fn follow_undefined(&mut self, instruction: &Instruction) {
        let base = self.base();
        let threads = &mut self.warp.threads;
        let registers = Registers {
            rows: &mut threads.rows[base as usize..],
            constants: &self.context.setup.constants,
        };
        if let Some((how, mark)) = threads.marks.follow(instruction, &registers, base, self.mask) {
            self.use_undefined(how, mark);
        }
    }

    pub fn use_undefined(&mut self, how: UndefinedUse, mark: UndefinedMark) {
        let code = self.context.code;
        let at = self.user_pc;
        if explain::is_copy_in_flight(code, mark.origin) {
            return self.report_read_in_flight(mark);
        }
        let origin = if code.span(mark.origin).is_builtin() { at } else { mark.origin };
        let kind = explain::undefined_kind(code, origin);
        self.fault(kind, &[origin, at], mark.lanes, &|who| {
            explain::undefined(code, origin, at, how, who)
        });
    }

    pub fn moment(&self) -> Moment {
        let warp = WarpId {
            launch: self.context.setup.launch.index,
            block: self.block.index,
            warp: self.number as u32,
        };
        Moment { warp, issued: self.warp.issued }
    }

    /// Raises a fault of some lanes, if there are any. `explain` gets the name of the first.
    pub fn fault(
        &mut self,
        kind: FindingKind,
        places: &[Pc],
        at_fault: u32,
        explain: &dyn Fn(&str) -> Explanation,
    ) {
        let Some(lane) = lanes(at_fault).next() else { return };
        let launch = &self.context.setup.launch;
        let block = self.block.index;
        let thread = self.number * WARP_SIZE + lane;
        let explain = &|| explain(&launch.thread_name(block, thread));
        let fault = Fault {
            kind,
            places,
            moment: Some(self.moment()),
            count: at_fault.count_ones(),
            reach: 0,
            explain,
        };
        self.context.observer.on(&Event::Fault(&fault));
    }
}
