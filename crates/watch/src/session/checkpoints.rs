//! Keeps copies of the first run, and finds the best one to replay from.

use warpscope_sim::Machine;
use warpscope_sim::device::Grid;
use warpscope_sim::finding::WarpId;

use super::replay::is_before_cycle;
use super::{Session, TracedMachine};

const MAX_CHECKPOINTS: u64 = 16;
/// The most that checkpoints may hold if the program rewrites all of its memory between them.
const CHECKPOINT_BYTES: u64 = 600 << 20;

impl Session {
    /// Copies the first run if it has done enough work since the last copy. When there are too
    /// many copies, every other one is dropped, and the work between them doubles.
    pub(super) fn keep_checkpoint_if_due(&mut self) {
        let first = &self.first;
        let last = self.checkpoints.last().map_or(0, |checkpoint| checkpoint.machine.work);
        if first.machine.work >= last + self.checkpoint_work {
            self.checkpoints.push(first.clone());
            let most =
                (CHECKPOINT_BYTES / first.machine.heap().bytes.max(1)).clamp(2, MAX_CHECKPOINTS);
            if self.checkpoints.len() as u64 > most {
                self.checkpoints =
                    std::mem::take(&mut self.checkpoints).into_iter().step_by(2).collect();
                self.checkpoint_work *= 2;
            }
        }
    }

    fn latest(&self, is_early: &dyn Fn(&TracedMachine) -> bool) -> &TracedMachine {
        let early = self.all_checkpoints().filter(|runner| is_early(runner));
        early.max_by_key(|runner| runner.machine.work).unwrap_or(&self.checkpoints[0])
    }

    /// The latest checkpoint that has not got to a cycle of the watched launch.
    pub(super) fn checkpoint_before_cycle(&self, cycle: u64) -> &TracedMachine {
        self.latest(&|runner| is_before_cycle(&runner.machine, self.watch.launch, cycle))
    }

    pub(crate) fn before_cycle(&self, cycle: u64) -> TracedMachine {
        let mut runner = self.resume(self.checkpoint_before_cycle(cycle));
        // The checkpoint's tracer may be that of a warp which was watched earlier.
        if runner.tracer.watch != self.watch {
            runner.tracer.restart(self.watch);
        }
        runner
    }

    /// A replay in which no block of the launch has started, though the launch may have.
    pub(crate) fn before_launch(&self, launch: u32) -> TracedMachine {
        let first = WarpId { launch, ..WarpId::default() };
        self.resume(self.latest(&|runner| is_before(&runner.machine, first)))
    }

    pub(crate) fn before_watched_launch(&self) -> TracedMachine {
        self.before_launch(self.watch.launch)
    }

    pub(crate) fn start(&self) -> TracedMachine {
        self.resume(&self.checkpoints[0])
    }

    fn all_checkpoints(&self) -> impl Iterator<Item = &TracedMachine> {
        self.checkpoints.iter().chain(&self.at_launch).chain(&self.nearby)
    }

    /// The latest checkpoint from which the watched warp has yet to finish a step.
    pub(super) fn best_checkpoint(&self, step: usize) -> &TracedMachine {
        let is_tracing = |runner: &TracedMachine| {
            runner.tracer.watch == self.watch
                && !runner.tracer.is_done
                && (1..=step).contains(&runner.tracer.count)
        };
        self.latest(&|runner| is_before(&runner.machine, self.watch) || is_tracing(runner))
    }

    pub(super) fn rewind(&self, step: usize) -> TracedMachine {
        self.resume(self.best_checkpoint(step))
    }

    pub(super) fn resume(&self, checkpoint: &TracedMachine) -> TracedMachine {
        let mut runner = checkpoint.clone();
        runner.machine.set_patience(self.first.machine.settings.patience);
        if is_before(&runner.machine, self.watch) {
            runner.tracer.restart(self.watch);
        }
        runner.tracer.pause_at = usize::MAX;
        runner.tracer.pauses_at_launch = false;
        runner
    }
}

/// Whether a warp's block is sure not to have started yet.
pub(super) fn is_before(machine: &Machine, warp: WarpId) -> bool {
    let is_queued = |grid: &Grid| {
        let launch = grid.launch();
        launch.index == warp.launch
            && warp.block < launch.grid.volume()
            && (warp.warp as usize) < launch.warps_per_block()
            && grid.is_yet_to_start(warp.block)
    };
    machine.launches_started() <= warp.launch || machine.grid().is_some_and(is_queued)
}
