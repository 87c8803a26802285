//! A warp's turn, in which execution and timing take turns themselves: the warp issues steps until
//! one needs a mask or addresses, and then runs bytecode until those are known.

use warpscope_timing::{Issue, IssuePause, SmTiming, Turn, TurnEnvironment};

use super::Path;
use super::execute::Execution;
use crate::code::Pc;
use crate::event::{Event, Observer};
use crate::exec::CallPosition;
use crate::random::Random;

/// Where and when a turn takes place.
#[derive(Clone, Copy)]
pub struct TurnLimits {
    pub scheduler: usize,
    /// The cycle in which the turn begins.
    pub now: u64,
    /// Steps that are ready by this cycle belong to the turn.
    pub last_cycle: u64,
}

/// Why a warp's turn is over.
pub enum TurnEnd {
    /// The warp needs its next turn in this cycle.
    Until(u64),
    /// None of the warp's lanes can run.
    Blocked,
    /// The SM has to attend to the instruction that the warp has just run.
    Interrupted,
}

/// One instruction of bytecode, as a warp ran it.
pub struct ExecutedInstruction {
    pub at: CallPosition,
    pub mask: u32,
    /// For a branch, the lanes that jumped; for a `switch`, those that go first.
    pub taken: u32,
    pub cycle: u64,
}

/// Gives timing its random delays, and tells each step to an observer that follows the SM.
struct Onlooker<'a> {
    random: &'a mut Random,
    observer: Option<&'a mut dyn Observer>,
    slot: usize,
    warp: usize,
}

impl TurnEnvironment for Onlooker<'_> {
    #[inline(always)]
    fn delay(&mut self, longest: u32) -> u64 {
        self.random.delay(longest)
    }

    #[inline(always)]
    fn issued(&mut self, issue: impl FnOnce() -> Issue) {
        if let Some(observer) = &mut self.observer {
            observer.on(&Event::Issued { slot: self.slot, warp: self.warp, issue: &issue() });
        }
    }
}

impl Execution<'_, '_> {
    /// A turn that is interrupted goes on next time just where it was.
    #[inline(never)]
    pub fn take_turn(&mut self, sm: &mut SmTiming, limits: TurnLimits) -> TurnEnd {
        loop {
            if !self.warp.is_executing {
                if let IssuePause::Until(cycle) = self.issue(sm, limits) {
                    return TurnEnd::Until(cycle);
                }
                self.warp.is_executing = true;
            }
            if let Some(end) = self.execute() {
                return end;
            }
            self.warp.is_executing = false;
        }
    }

    /// Issues steps until one needs bytecode to be run, or has to wait for a later turn.
    #[inline(always)]
    fn issue(
        &mut self,
        sm: &mut SmTiming,
        TurnLimits { scheduler, now, last_cycle }: TurnLimits,
    ) -> IssuePause {
        let context = &mut *self.context;
        let grid = &mut *context.grid;
        let mut turn = Turn {
            plan: &context.setup.plan,
            gpu: &context.settings.gpu,
            memory: &mut grid.memory,
            tally: &mut grid.tally,
            scheduler,
            now,
            last_cycle,
            runs_ahead: grid.is_long,
        };
        let observer: Option<&mut dyn Observer> =
            if context.is_followed { Some(context.observer) } else { None };
        let mut onlooker = Onlooker {
            random: &mut grid.random,
            observer,
            slot: self.block.slot,
            warp: self.number,
        };
        sm.issue(&mut self.warp.timing, &mut turn, &mut onlooker)
    }

    /// Runs bytecode until timing has what it asked for, unless the turn ends first.
    #[inline(always)]
    fn execute(&mut self) -> Option<TurnEnd> {
        let flow = &self.context.code.flow;
        let plan = &*self.context.setup.plan;
        let runs_ahead = self.context.grid.is_long;
        loop {
            let warp = &mut *self.warp;
            let current = warp.paths.current;
            let pc = current.at.pc;
            if current.mask == 0 {
                return Some(TurnEnd::Blocked);
            }

            let block_end = match warp.block_end {
                Some(end) => end,
                None if !runs_ahead && warp.timing.is_satisfied() => return None,
                None => {
                    let block = flow.block_of(pc);
                    if !warp.timing.enter(block, current.mask, plan, &mut self.context.grid.tally) {
                        return None;
                    }
                    flow.block(block).end
                }
            };
            warp.block_end = Some(block_end);

            let stop = warp.timing.stop(pc, runs_ahead, plan).min(block_end);
            if stop == pc {
                return None;
            }
            let reached = self.run_towards(stop, false);
            self.warp.timing.ran_to(reached);
            if self.warp.issued >= self.last {
                return Some(TurnEnd::Interrupted);
            }
        }
    }

    /// Runs a warp that is not timed. Tells whether it was interrupted, rather than blocked.
    #[inline(never)]
    pub fn run_untimed(&mut self) -> bool {
        let flow = &self.context.code.flow;
        let plan = &*self.context.setup.plan;
        while self.warp.paths.can_run() {
            let can_hurry = self.warp.block_end.is_none() && self.can_hurry();
            let is_at_special = can_hurry && self.run_plain_blocks();
            if !self.warp.paths.can_run() {
                break;
            }

            let warp = &mut *self.warp;
            let block_end = *warp.block_end.get_or_insert_with(|| {
                let current = &warp.paths.current;
                let block = flow.block_of(current.at.pc);
                warp.timing.enter_untimed(block, current.mask, plan, &mut self.context.grid.tally);
                flow.block(block).end
            });
            self.run_towards(block_end, is_at_special);
            if self.warp.issued >= self.last {
                return true;
            }
        }
        false
    }

    /// Runs the basic block up to `stop`, unless the turn ends first. Gives the place reached.
    #[inline(always)]
    fn run_towards(&mut self, stop: Pc, starts_with_special: bool) -> Pc {
        let Path { at, mask, .. } = self.warp.paths.current;
        let allowed = (self.last - self.warp.issued).min((stop - at.pc).into()) as Pc;
        self.mask = mask;
        let reached = self.run(at.pc..at.pc + allowed, starts_with_special);

        if Some(reached) == self.warp.block_end {
            self.warp.block_end = None;
        }
        if self.warp.issued >= self.last {
            self.last_run = CallPosition { pc: reached - 1, ..at };
        }
        reached
    }
}
