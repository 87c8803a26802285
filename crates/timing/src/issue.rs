//! One SM issues its warps' steps. Each of its units serves requests in the order in which warps
//! become ready, so a unit is just the cycle from which it is free.

use strum::EnumCount;
use warpscope_bytecode::Pc;
use warpscope_compiled::{OperationAction, Pipe, SCOREBOARDS};

use crate::gpu::Gpu;
use crate::memory::MemorySystem;
use crate::plan::{Plan, PlannedStep, RegionProgress};
use crate::port::MemoryPort;
use crate::stall::{ReadyCycle, Stall};
use crate::tally::Tally;
use crate::warp::WarpTiming;

/// The barrier unit takes this long over each warp.
const BARRIER_CYCLES: u64 = 2;

/// The cycles from which one scheduler, and each of its pipes, is free.
#[derive(Clone, Copy, Default)]
struct Scheduler {
    free_at: u64,
    pipes_free_at: [u64; Pipe::COUNT],
}

/// The units of one SM.
#[derive(Clone)]
pub struct SmTiming {
    schedulers: Vec<Scheduler>,
    port: MemoryPort,
    barrier_free_at: u64,
    /// The earliest cycle in which the SM can start its next block.
    next_dispatch: u64,
}

/// A warp's turn on its SM.
pub struct Turn<'a> {
    pub plan: &'a Plan,
    pub gpu: &'a Gpu,
    pub memory: &'a mut MemorySystem,
    pub tally: &'a mut Tally,
    pub scheduler: usize,
    /// When the turn began. No warp of the SM is ready before that.
    pub now: u64,
    /// Steps that are ready by this cycle belong to the turn.
    pub last_cycle: u64,
    /// Whether execution may run ahead of the steps.
    pub runs_ahead: bool,
}

/// Why a warp has stopped issuing.
pub enum IssuePause {
    Until(u64),
    /// Execution has to go on first.
    ForExecution,
}

/// One step, as it was issued.
pub struct Issue {
    pub user_pc: Pc,
    /// The warp could not issue from `waiting_since` until `ready`.
    pub waiting_since: u64,
    pub ready: ReadyCycle,
    pub cycle: u64,
    /// The cycles for which the step keeps its scheduler busy.
    pub busy: u64,
}

/// What a turn needs of the machine around it.
pub trait TurnEnvironment {
    /// The extra cycles, up to `longest`, that the run's seed gives a result.
    fn delay(&mut self, longest: u32) -> u64;
    fn issued(&mut self, issue: impl FnOnce() -> Issue);
}

impl Scheduler {
    /// Lets a step that issues in `cycle` use its slow pipes. The warp waits for any that is busy.
    #[inline(always)]
    fn occupy_pipes(&mut self, step: &PlannedStep, cycle: u64, now: u64, warp: &mut WarpTiming) {
        let mut pipes = step.slow_pipes;
        while pipes != 0 {
            let pipe = pipes.trailing_zeros() as usize % Pipe::COUNT;
            let start = self.pipes_free_at[pipe].max(now);
            self.pipes_free_at[pipe] = start + u64::from(step.pipe_cycles[pipe]);
            if start > cycle {
                warp.wait_until(start + u64::from(step.delay), Stall::PipeThrottle);
            }
            pipes &= pipes - 1;
        }
    }
}

impl SmTiming {
    /// `shared_bytes` is what the resident blocks take away from L1.
    pub fn new(gpu: &Gpu, shared_bytes: u32) -> Self {
        Self {
            schedulers: vec![Scheduler::default(); gpu.schedulers_per_sm as usize],
            port: MemoryPort::new(gpu.l1_bytes_beside(shared_bytes)),
            barrier_free_at: 0,
            next_dispatch: 0,
        }
    }

    /// Gives the cycle in which a block starts.
    /// `vacated_at` is when the last one in its place ended.
    pub fn dispatch(&mut self, gpu: &Gpu, vacated_at: Option<u64>, warps: usize) -> u64 {
        // A block keeps its place until its stores have left, and its warps are cleared one by one.
        let clearing = if gpu.turnover_cycles > 0 {
            u64::from(gpu.turnover_cycles) + 2 * warps as u64
        } else {
            0
        };
        let free_at = vacated_at.map_or(0, |cycle| cycle.max(self.port.stores_taken_at) + clearing);
        let start = free_at.max(self.next_dispatch);
        if gpu.dispatch_cycles > 0 {
            self.next_dispatch = start + u64::from(gpu.dispatch_cycles) + warps as u64 / 2;
        }
        start
    }

    /// The cycle in which the SM's last access has left it.
    pub fn drained_at(&self) -> u64 {
        self.port.drained_at()
    }

    /// Issues a warp's steps for as long as its turn lasts and execution has gone far enough.
    #[inline(always)]
    pub fn issue(
        &mut self,
        warp: &mut WarpTiming,
        turn: &mut Turn,
        witness: &mut impl TurnEnvironment,
    ) -> IssuePause {
        while warp.next_step < warp.end_step {
            let step = &turn.plan.steps[warp.next_step as usize];
            let mut awaited = step.awaits;
            while awaited != 0 {
                warp.wake(warp.scoreboards[awaited.trailing_zeros() as usize % SCOREBOARDS]);
                awaited &= awaited - 1;
            }
            if warp.ready.cycle() > turn.last_cycle {
                return IssuePause::Until(warp.ready.cycle());
            }

            let needs = step.needs[usize::from(turn.runs_ahead)];
            if warp.progress < needs && warp.asked_for != warp.next_step {
                warp.demand = needs;
                warp.asked_for = warp.next_step;
                return IssuePause::ForExecution;
            }

            let has_left_before =
                warp.progress == RegionProgress::END && step.guard > warp.last_guard;
            if step.guard >= warp.first_guard && !has_left_before {
                self.issue_step(step, warp, turn, witness);
            }
            warp.next_step += 1;
        }

        if warp.ready.cycle() > turn.last_cycle {
            return IssuePause::Until(warp.ready.cycle());
        }
        warp.demand = RegionProgress::END;
        IssuePause::ForExecution
    }

    #[inline(always)]
    fn issue_step(
        &mut self,
        step: &PlannedStep,
        warp: &mut WarpTiming,
        turn: &mut Turn,
        witness: &mut impl TurnEnvironment,
    ) {
        let ready = warp.ready;
        let busy = u64::from(step.busy);
        let scheduler = &mut self.schedulers[turn.scheduler];
        // A turn may run a little ahead of the others. Its work counts from its start all the same.
        let slot = scheduler.free_at.max(turn.now);
        scheduler.free_at = slot + busy;
        let waiting_since = std::mem::replace(&mut warp.waiting_since, slot + busy);
        turn.tally.count_wait(warp.next_step, waiting_since, ready, slot);
        witness.issued(|| Issue { user_pc: step.user_pc, waiting_since, ready, cycle: slot, busy });

        let cycle = slot.max(ready.cycle());
        warp.ready = ReadyCycle::at(cycle + u64::from(step.delay), step.stall);
        scheduler.occupy_pipes(step, cycle, turn.now, warp);

        match step.action {
            OperationAction::Compute
            | OperationAction::Branch
            | OperationAction::Exit
            | OperationAction::Fence(_)
            | OperationAction::Clock
            | OperationAction::Call => {}
            OperationAction::Copies(step) => {
                let arrival = warp.copy_groups.step(step, warp.last_return);
                warp.wait_until(arrival, Stall::LongScoreboard);
            }
            OperationAction::Arrive => {
                self.barrier_free_at = self.barrier_free_at.max(turn.now) + BARRIER_CYCLES;
                warp.wait_until(self.barrier_free_at + u64::from(step.delay), Stall::Barrier);
            }
            OperationAction::Load { .. }
            | OperationAction::Store { .. }
            | OperationAction::Update { .. }
            | OperationAction::Spill
            | OperationAction::Reload
            | OperationAction::Shuffle => {
                let Some(result) = self.port.serve(step, cycle, warp, turn) else { return };
                if let Some(scoreboard) = step.signals {
                    let latency = (result.cycle() - cycle).min(turn.gpu.global_latency.into());
                    let delayed = ReadyCycle::at(
                        result.cycle() + witness.delay(latency as u32),
                        result.stall(),
                    );
                    let scoreboard = &mut warp.scoreboards[usize::from(scoreboard) % SCOREBOARDS];
                    *scoreboard = delayed.max(*scoreboard);
                }
            }
        }
    }
}
