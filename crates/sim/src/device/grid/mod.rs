//! A running launch: hands blocks to SMs, and advances the SMs through time.

mod measures;
mod setup;
mod state;

use std::rc::Rc;

use warpscope_timing::NEVER;

use self::setup::LaunchSetup;
pub use self::state::{GridContext, GridState, TIMED_WORK, UNTIMED_WORK};
use super::sample::Companions;
use super::sm::Sm;
use super::{KernelOutput, stuck};
use crate::code::Code;
use crate::error::CudaError;
use crate::event::Observer;
use crate::finding::WarpId;
use crate::memory::Heap;
use crate::settings::Settings;

/// A launch keeps strictly to the order of cycles for this many instructions, which is all of one
/// that is small enough to watch whole. After that it counts as long, and takes quicker ways.
const STRICT_INSTRUCTIONS: u64 = 50_000;
/// The turn of an SM that has nothing more to do with the others. It keeps one SM in the cache.
const LONG_TURN_CYCLES: u64 = 4096;

/// Why [`Grid::advance`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridOutcome {
    OutOfFuel,
    /// An observer asked for it.
    Paused,
    Finished,
    /// CUDA aborts the kernel, and the host goes on with this error.
    Failed(CudaError),
    /// No thread can ever make progress.
    Stuck,
    /// This warp has run for longer than any should.
    Endless(WarpId),
    /// A limit of the simulator was reached and reported.
    Stopped,
}

/// A launch that is running.
#[derive(Clone)]
pub struct Grid {
    pub(crate) setup: Rc<LaunchSetup>,
    pub(crate) state: GridState,
    /// The SMs that are timed.
    pub(crate) sms: Vec<Sm>,
    /// The blocks that run without timing, in a launch that is timed on a sample.
    pub(super) companions: Option<Companions>,
    /// SMs take turns to run up to this cycle. No SM can see another's store sooner than that.
    horizon: u64,
    /// The SM whose turn it is.
    running_sm: usize,
    /// The last SM that has begun to run up to the horizon.
    last_begun_sm: usize,
}

impl Grid {
    /// Runs the launch until it has done about `work` more, or has another outcome.
    pub(crate) fn advance(
        &mut self,
        work: u64,
        code: &Code,
        settings: &Settings,
        heap: &mut Heap,
        printed: &mut KernelOutput,
        observer: &mut dyn Observer,
    ) -> GridOutcome {
        self.state.work_allowed = self.state.work + work;
        let mut context = GridContext {
            code,
            settings,
            setup: &self.setup,
            grid: &mut self.state,
            heap,
            printed,
            observer,
            is_followed: false,
            outcome: None,
        };
        if context.grid.started_blocks == 0 {
            start_first_blocks(&mut self.sms, &mut context);
        }
        let pause_at = match settings.last_cycle {
            Some((launch, cycle)) if launch == self.setup.launch.index => cycle + 1,
            _ => NEVER,
        };

        loop {
            let sm = &mut self.sms[self.running_sm];
            let until = self.horizon.min(pause_at);
            let has_ended_block = run_sm(sm, &mut self.companions, until, &mut context);
            if let Some(outcome) = context.outcome {
                return outcome;
            }
            if has_ended_block {
                continue;
            }
            if context.grid.issued >= STRICT_INSTRUCTIONS {
                context.grid.is_long = true;
            }

            // The turn passes to an SM that is still short of the horizon.
            if self.last_begun_sm + 1 < self.sms.len() {
                self.last_begun_sm += 1;
                self.running_sm = self.last_begun_sm;
                continue;
            }
            if let Some(index) = first_with_room(&self.sms) {
                self.sms[index].refill(&mut context);
                self.running_sm = index;
                continue;
            }

            // Every SM has reached the horizon.
            if context.grid.finished_blocks == self.setup.launch.grid.volume() {
                return GridOutcome::Finished;
            }
            if self.horizon >= pause_at {
                return GridOutcome::Paused;
            }
            if are_all_stuck(&self.sms, context.grid.progress)
                && !release_held_warps(&mut self.sms, self.horizon, &mut context)
            {
                return GridOutcome::Stuck;
            }

            let earliest = earliest_cycle(&self.sms);
            context.grid.memory.advance_to(earliest);
            self.horizon = earliest.max(self.horizon) + turn_cycles(&context);
            self.running_sm = 0;
            self.last_begun_sm = 0;
        }
    }
}

/// Deals blocks out to the empty SMs, one to each before any gets a second.
fn start_first_blocks(sms: &mut [Sm], context: &mut GridContext) {
    for slot in 0..sms[0].blocks.len() {
        for sm in &mut *sms {
            sm.start_block(slot, None, context);
        }
    }
}

/// Runs the companions that are due, and then an SM up to the cycle `until`. Tells whether the SM
/// stopped early because one of its blocks ended.
#[inline(always)]
fn run_sm(
    sm: &mut Sm,
    companions: &mut Option<Companions>,
    until: u64,
    context: &mut GridContext,
) -> bool {
    if let Some(companions) = companions {
        companions.run(context);
    }
    sm.run(until, context);

    let Some(ended) = sm.take_ended() else { return false };
    if let Some(companions) = companions {
        let addresses = &mut context.grid.memory.addresses;
        companions.follow(ended.block, ended.cycle, addresses.l2_clock());
        addresses.expect_companions(ended.block.state.slot, ended.block.weight());
    }
    true
}

/// The SM that gets the next block: the first in time to have room, not the first to have a turn.
fn first_with_room(sms: &[Sm]) -> Option<usize> {
    let vacancies = sms.iter().zip(0..).filter_map(|(sm, index)| Some((sm.vacated_at()?, index)));
    vacancies.min().map(|(_, index)| index)
}

fn are_all_stuck(sms: &[Sm], progress: u64) -> bool {
    sms.iter().flat_map(|sm| &sm.blocks).all(|block| stuck::is_stuck(block, progress))
}

/// Ends the holds on every SM, and tells whether there were any.
fn release_held_warps(sms: &mut [Sm], cycle: u64, context: &mut GridContext) -> bool {
    let mut has_released = false;
    for sm in sms {
        has_released |= sm.release_held(cycle, context);
    }
    has_released
}

/// The first cycle in which any SM has something left to do.
fn earliest_cycle(sms: &[Sm]) -> u64 {
    sms.iter().map(Sm::next_cycle).min().unwrap_or(NEVER)
}

/// How many cycles the next turn of each SM takes.
fn turn_cycles(context: &GridContext) -> u64 {
    let are_sms_independent = context.grid.is_long
        && !context.setup.plan.may_signal
        && context.grid.memory.is_quiet()
        && !context.has_waiting_blocks();
    let shortest = if are_sms_independent { LONG_TURN_CYCLES } else { 1 };
    shortest.max(context.settings.gpu.global_latency.into())
}
