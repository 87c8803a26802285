//! How long a launch has taken so far, and how much of the GPU it has used.

use warpscope_timing::{Counters, Usage};

use super::{Grid, earliest_cycle};
use crate::code::Pc;
use crate::device::LaunchCost;
use crate::device::sample::Companions;
use crate::gpu::{Gpu, LAUNCH_OVERHEAD_NS};

impl Grid {
    /// No SM has run past this cycle.
    pub fn horizon(&self) -> u64 {
        self.horizon
    }

    /// Every SM has run up to this cycle.
    pub fn floor(&self) -> u64 {
        earliest_cycle(&self.sms)
    }

    /// The launch's cycles so far, or in all once it has finished.
    pub fn cycles(&self) -> u64 {
        let sm_ends = self.sms.iter().map(|sm| sm.busy_until.max(sm.timing.drained_at()));
        let timed_cycles = sm_ends.fold(self.state.memory.drained_at(), u64::max);
        self.stretched(timed_cycles)
    }

    /// The cycles for which each SM had a block, added up.
    pub(crate) fn sm_cycles(&self) -> u64 {
        let by_group = self.sms.iter().map(|sm| sm.busy_until * sm.group.sms.len() as u64);
        self.stretched(by_group.sum())
    }

    /// Corrects cycles for how much longer the whole launch takes than its timed blocks.
    fn stretched(&self, cycles: u64) -> u64 {
        let stretch = self.companions.as_ref().map_or(1.0, Companions::stretch);
        (cycles as f64 * stretch) as u64
    }

    /// The launch's duration as Nsight Compute would report it.
    pub(crate) fn nanoseconds(&self, gpu: &Gpu) -> u64 {
        let simulated = LAUNCH_OVERHEAD_NS + gpu.nanoseconds(self.cycles());
        self.setup.launch.estimated_ns.unwrap_or(simulated)
    }

    /// The counters of each of the user's instructions so far.
    pub(crate) fn counters(&self) -> Vec<(Pc, Counters)> {
        let timed_cycles: u64 = self.sms.iter().map(|sm| sm.busy_until).sum();
        let stall_scale = self.sm_cycles().max(1) as f64 / timed_cycles.max(1) as f64;
        self.state.tally.by_instruction(&self.setup.plan, stall_scale)
    }

    pub(crate) fn usage(&self) -> Usage {
        self.state.memory.complete(self.state.tally.usage(&self.setup.plan))
    }

    /// The launch's share of the GPU is that of the room for blocks, the schedulers, a pipe or the
    /// memory, whichever is most.
    pub(crate) fn cost(&self, gpu: &Gpu) -> LaunchCost {
        let launch = &self.setup.launch;
        let room_for_blocks = gpu.sms * launch.occupancy.blocks_per_sm;
        let share_of_room = launch.grid.volume() as f64 / f64::from(room_for_blocks);
        let share_of_time = self.busiest_unit_cycles(gpu) as f64 / self.cycles().max(1) as f64;
        let share = share_of_room.max(share_of_time).min(1.0);
        LaunchCost { nanoseconds: self.nanoseconds(gpu), share }
    }

    /// The cycles for which the schedulers, a pipe or the memory were busy, whichever is most.
    fn busiest_unit_cycles(&self, gpu: &Gpu) -> u64 {
        let issue_cycles: u64 =
            self.counters().iter().map(|(_, counters)| counters.issue_cycles).sum();
        let pipe_cycles = self.state.tally.busiest_pipe_cycles(&self.setup.plan);
        let schedulers = u64::from(gpu.sms * gpu.schedulers_per_sm);
        self.state.memory.busiest_cycles().max(issue_cycles.max(pipe_cycles) / schedulers)
    }
}
