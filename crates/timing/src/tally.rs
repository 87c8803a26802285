//! Counts what a launch does, by step and by node, and adds that up by the user's instructions.

use strum::EnumCount;
use warpscope_bytecode::Pc;
use warpscope_compiled::{NodeId, OperationAction, Pipe};

use crate::counters::Counters;
use crate::memory::footprint::SECTOR_BYTES;
use crate::plan::{Plan, PlannedStep};
use crate::port::CONSTANT_CYCLES;
use crate::recording::MemorySpace;
use crate::stall::{ReadyCycle, Stall};
use crate::summary::AccessSummary;
use crate::usage::Usage;

/// How often warps and lanes have run one node.
#[derive(Clone, Copy, Default)]
struct NodeTally {
    visits: u64,
    lanes: u64,
    branches: u64,
    divergent_branches: u64,
}

/// The sums over all requests of one step.
#[derive(Clone, Copy, Default)]
struct AccessTally {
    requests: u64,
    sectors: u64,
    /// The passes through the banks, or for constant memory the different addresses.
    passes: u64,
    bank_conflicts: u64,
    /// The space of the latest request.
    space: MemorySpace,
}

/// Everything that has been counted during one launch.
#[derive(Clone)]
pub struct Tally {
    nodes: Vec<NodeTally>,
    /// The waits before each step, by their reason.
    stall_cycles: Vec<[u64; Stall::COUNT]>,
    accesses: Vec<AccessTally>,
}

impl Tally {
    pub fn new(plan: &Plan) -> Self {
        Self {
            nodes: vec![NodeTally::default(); plan.nodes.len()],
            stall_cycles: vec![[0; Stall::COUNT]; plan.steps.len()],
            accesses: vec![AccessTally::default(); plan.steps.len()],
        }
    }

    #[inline(always)]
    pub(crate) fn visit(&mut self, node: NodeId, lane_count: u32) {
        let tally = &mut self.nodes[node.index()];
        tally.visits += 1;
        tally.lanes += u64::from(lane_count);
    }

    #[inline(always)]
    pub(crate) fn count_branch(&mut self, node: NodeId, diverges: bool) {
        if let Some(tally) = self.nodes.get_mut(node.index()) {
            tally.branches += 1;
            tally.divergent_branches += u64::from(diverges);
        }
    }

    /// A warp that has waited `since` some cycle issues a step in `cycle`.
    #[inline(always)]
    pub(crate) fn count_wait(&mut self, step: u32, since: u64, ready: ReadyCycle, cycle: u64) {
        let stalls = &mut self.stall_cycles[step as usize];
        let ready_at = ready.cycle().max(since).min(cycle);
        stalls[ready.stall_index()] += ready_at.saturating_sub(since);
        stalls[Stall::NotSelected as usize] += cycle - ready_at;
    }

    #[inline(always)]
    pub(crate) fn count_access(&mut self, step: u32, space: MemorySpace, summary: &AccessSummary) {
        let tally = &mut self.accesses[step as usize];
        tally.requests += u64::from(summary.sectors > 0);
        tally.sectors += u64::from(summary.sectors);
        tally.passes += u64::from(summary.passes);
        tally.bank_conflicts += u64::from(summary.bank_conflicts);
        tally.space = space;
    }

    /// The counters of each of the user's instructions that has any, in the order of the code.
    /// Waits are known only for timed warps, each of which stands for `stall_scale`.
    pub fn by_instruction(&self, plan: &Plan, stall_scale: f64) -> Vec<(Pc, Counters)> {
        let steps = plan.steps.iter().enumerate();
        let mut of_steps: Vec<_> = steps
            .map(|(index, step)| (step.user_pc, self.of_step(index, step, stall_scale)))
            .collect();
        let is_barrier = |action| action == OperationAction::Arrive;
        let is_access = |action: OperationAction| {
            action.width().is_some() || action == OperationAction::Shuffle
        };
        charge_to_cause(&mut of_steps, plan, Stall::Barrier, is_barrier);
        charge_to_cause(&mut of_steps, plan, Stall::Throttle, is_access);

        let of_nodes = plan.nodes.iter().zip(&self.nodes).map(|(node, tally)| {
            let NodeTally { branches, divergent_branches, .. } = *tally;
            (node.user_pc, Counters { branches, divergent_branches, ..Counters::default() })
        });
        let mut totals: Vec<(Pc, Counters)> = Vec::new();
        for (pc, counters) in of_steps.into_iter().chain(of_nodes) {
            if counters == Counters::default() {
                continue;
            }
            match totals.binary_search_by_key(&pc, |&(known, _)| known) {
                Ok(place) => totals[place].1.add(&counters),
                Err(place) => totals.insert(place, (pc, counters)),
            }
        }
        totals
    }

    /// The cycles for which the busiest kind of pipe was occupied, over all schedulers.
    pub fn busiest_pipe_cycles(&self, plan: &Plan) -> u64 {
        self.usage(plan).pipe_cycles.into_iter().fold(0, u64::max)
    }

    /// What the SMs have been asked for. The memory beyond them adds its own part.
    pub fn usage(&self, plan: &Plan) -> Usage {
        let mut usage = Usage::default();
        for (step, access) in plan.steps.iter().zip(&self.accesses) {
            let NodeTally { visits, lanes, .. } = self.nodes[step.node.index()];
            for (total, cycles) in usage.pipe_cycles.iter_mut().zip(step.pipe_cycles) {
                *total += visits * u64::from(cycles);
            }
            let flops = lanes * u64::from(step.flops);
            usage.flops += flops;
            if step.pipe_cycles[Pipe::Double as usize] > 0 {
                usage.double_flops += flops;
            }

            let bytes = lanes * u64::from(step.action.width().unwrap_or(4));
            let loads = u64::from(matches!(step.action, OperationAction::Load { .. }));
            match access.space {
                MemorySpace::Nowhere
                    if matches!(step.action, OperationAction::Spill | OperationAction::Reload) =>
                {
                    usage.local_bytes += bytes;
                    usage.l1_passes += visits;
                }
                MemorySpace::Nowhere if step.action == OperationAction::Shuffle => {
                    usage.l1_passes += visits
                }
                MemorySpace::Nowhere => {}
                MemorySpace::Shared => {
                    usage.shared_bytes += bytes;
                    usage.shared_passes += access.passes;
                }
                MemorySpace::Constant => usage.constant_cycles += access.passes * CONSTANT_CYCLES,
                MemorySpace::Local => {
                    usage.local_bytes += bytes;
                    usage.l1_passes += access.passes;
                    usage.l1_read_sectors += loads * bytes / u64::from(SECTOR_BYTES);
                }
                MemorySpace::Global | MemorySpace::Host => {
                    usage.global_sectors += access.sectors;
                    // A request takes at least a cycle and a half.
                    usage.l1_passes += access.passes.max(access.requests * 3 / 2);
                    if access.space == MemorySpace::Global {
                        usage.l1_read_sectors += loads * access.sectors;
                    }
                }
            }
        }
        usage
    }

    fn of_step(&self, index: usize, step: &PlannedStep, stall_scale: f64) -> Counters {
        let own = self.nodes[step.node.index()];
        let guard = self.nodes[step.guard.index()];
        let issues = guard.visits.max(own.visits);
        // Where a whole warp skips a predicated step, no lane is idle through divergence.
        let skipping_lanes =
            u128::from(guard.lanes) * u128::from(issues - own.visits) / u128::from(issues.max(1));
        let mut counters = Counters {
            warp_instructions: issues * u64::from(step.instructions),
            thread_instructions: (own.lanes + skipping_lanes as u64) * u64::from(step.instructions),
            issue_cycles: issues * u64::from(step.busy),
            stall_cycles: self.stall_cycles[index]
                .map(|cycles| (cycles as f64 * stall_scale) as u64),
            ..Counters::default()
        };

        let access = self.accesses[index];
        let wavefronts = if access.space == MemorySpace::Shared { access.passes } else { 0 };
        if matches!(step.action, OperationAction::Load { .. }) {
            counters.global_load_requests = access.requests;
            counters.global_load_sectors = access.sectors;
            counters.shared_load_wavefronts = wavefronts;
            counters.bank_conflicts = access.bank_conflicts;
        } else if matches!(step.action, OperationAction::Store { .. }) {
            counters.global_store_requests = access.requests;
            counters.global_store_sectors = access.sectors;
            counters.shared_store_wavefronts = wavefronts;
            counters.bank_conflicts = access.bank_conflicts;
        }
        counters
    }
}

/// A wait is counted at the step that issues after it. This moves one kind of wait back to the
/// latest step that can have caused it, which is where a reader looks for it.
fn charge_to_cause(
    steps: &mut [(Pc, Counters)],
    plan: &Plan,
    stall: Stall,
    is_cause: fn(OperationAction) -> bool,
) {
    let mut cause = None;
    for (index, step) in plan.steps.iter().enumerate() {
        if let Some(cause) = cause {
            let cycles = std::mem::take(&mut steps[index].1.stall_cycles[stall as usize]);
            let (_, counters): &mut (Pc, Counters) = &mut steps[cause];
            counters.stall_cycles[stall as usize] += cycles;
        }
        if is_cause(step.action) && steps[index].1.warp_instructions > 0 {
            cause = Some(index);
        }
    }
}
