//! Keeps copies of the first run, and finds the best one to replay from.

use super::{Runner, Session};
use warpscope_sim::Machine;
use warpscope_sim::finding::WarpId;

const MAX_CHECKPOINTS: u64 = 16;
/// The most that checkpoints may hold if the program rewrites all of its memory between them.
const CHECKPOINT_BYTES: u64 = 600 << 20;

impl Session {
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

    /// The latest machine at hand that has not got to a cycle of a launch.
    pub(super) fn machine_before(&self, launch: u32, cycle: u64) -> Machine {
        let is_early = |runner: &&Runner| {
            let machine = &runner.machine;
            machine.launches_started() <= launch
                || machine.launches_started() == launch + 1
                    && machine.grid().is_some_and(|grid| grid.horizon() <= cycle)
        };
        let start =
            self.all_checkpoints().filter(is_early).max_by_key(|runner| runner.machine.work);
        self.resume(start.unwrap_or(&self.checkpoints[0])).machine
    }

    fn all_checkpoints(&self) -> impl Iterator<Item = &Runner> {
        self.checkpoints.iter().chain(&self.at_launch).chain(&self.nearby)
    }

    /// The latest checkpoint from which the watched warp has yet to finish a step.
    pub(super) fn best_checkpoint(&self, step: usize) -> &Runner {
        let is_tracing = |runner: &Runner| {
            runner.tracer.watch == self.watch
                && !runner.tracer.is_done
                && (1..=step).contains(&runner.tracer.count)
        };
        let usable = self
            .all_checkpoints()
            .filter(|runner| is_before(&runner.machine, self.watch) || is_tracing(runner));
        usable.max_by_key(|runner| runner.machine.work).unwrap_or(&self.checkpoints[0])
    }

    pub(super) fn rewind(&self, step: usize) -> Runner {
        self.resume(self.best_checkpoint(step))
    }

    pub(super) fn resume(&self, checkpoint: &Runner) -> Runner {
        let mut runner = checkpoint.clone();
        runner.machine.set_patience(self.first.machine.settings.patience);
        if is_before(&runner.machine, self.watch) {
            runner.tracer.restart(self.watch);
        }
        (runner.tracer.pause_at, runner.tracer.pauses_at_launch) = (usize::MAX, false);
        runner
    }
}

/// Whether a warp's block is sure not to have started yet.
pub(super) fn is_before(machine: &Machine, warp: WarpId) -> bool {
    let is_queued = |grid: &warpscope_sim::device::Grid| {
        let launch = grid.launch();
        launch.index == warp.launch
            && warp.block < launch.grid.volume()
            && (warp.warp as usize) < launch.warps_per_block()
            && grid.is_yet_to_start(warp.block)
    };
    machine.launches_started() <= warp.launch || machine.grid().is_some_and(is_queued)
}
