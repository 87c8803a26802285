//! A warp's way through the plan. Execution runs only as far as the next step needs, or somewhat
//! ahead where nobody can tell, and never beyond the region that is being issued.

use warpscope_bytecode::Pc;
use warpscope_bytecode::analysis::BlockId;
use warpscope_bytecode::limits::WARP_SIZE;
use warpscope_compiled::{NodeId, SCOREBOARDS};

use crate::balance::SmLoad;
use crate::copies::CopyGroups;
use crate::plan::{Plan, RegionProgress};
use crate::recording::{LineUse, RecordedAccess};
use crate::stall::{ReadyCycle, Stall};
use crate::tally::Tally;

/// Where lanes are that have yet to start, and those that run code which the compiler thought dead.
const START: NodeId = NodeId(u32::MAX - 1);
const NOWHERE: NodeId = NodeId(u32::MAX);

/// Where one warp is in its plan, and what it is waiting for.
#[derive(Clone, Default)]
pub struct WarpTiming {
    /// When the warp's next step can issue, as far as is known.
    pub(crate) ready: ReadyCycle,
    /// The cycle after its last step.
    pub(crate) waiting_since: u64,
    pub(crate) scoreboards: [ReadyCycle; SCOREBOARDS],
    /// When the result of its latest load through L1 is back.
    pub(crate) last_return: u64,
    pub(crate) copy_groups: CopyGroups,

    /// The steps of the region that are yet to issue.
    pub(crate) next_step: u32,
    pub(crate) end_step: u32,
    region: Option<u32>,
    /// The first and the last guard of the region that lanes have got to.
    pub(crate) first_guard: NodeId,
    pub(crate) last_guard: NodeId,
    /// The lanes that got to the last guard.
    guard_lanes: u32,
    /// Execution is at least this far, and the next step waits for it to get to `demand`.
    pub(crate) progress: RegionProgress,
    pub(crate) demand: RegionProgress,
    /// The step that made that demand.
    pub(crate) asked_for: u32,

    /// The node that `lanes` are in, and the last of each group of other lanes.
    pub(crate) node: NodeId,
    lanes: u32,
    lane_count: u32,
    others: Vec<(u32, NodeId)>,
    /// The first of the node's accesses that may be yet to come.
    pub(crate) next_site: usize,
    /// The region's accesses by number, and the lines of memory that they name.
    pub(crate) accesses: Vec<RecordedAccess>,
    pub(crate) lines: Vec<LineUse>,
    pub(crate) load: SmLoad,
}

impl WarpTiming {
    /// Starts a warp afresh, in the room that the last one had.
    pub fn reset(&mut self, cycle: u64) {
        self.ready = ReadyCycle::default();
        self.waiting_since = cycle;
        self.scoreboards = Default::default();
        self.last_return = 0;
        self.copy_groups = CopyGroups::default();
        self.next_step = 0;
        self.end_step = 0;
        self.region = None;
        self.progress = RegionProgress::END;
        self.node = START;
        self.lanes = u32::MAX;
        self.lane_count = WARP_SIZE as u32;
        self.others.clear();
        self.load = SmLoad::default();
    }

    pub fn load(&self) -> SmLoad {
        self.load
    }

    /// When the warp can issue next, and why no sooner.
    #[inline(always)]
    pub fn ready(&self) -> ReadyCycle {
        self.ready
    }

    pub fn waiting_since(&self) -> u64 {
        self.waiting_since
    }

    /// Lets a warp that has been waiting go on, no sooner than `ready`.
    #[inline(always)]
    pub fn wake(&mut self, ready: ReadyCycle) {
        self.ready = self.ready.max(ready);
    }

    #[inline(always)]
    pub(crate) fn wait_until(&mut self, cycle: u64, stall: Stall) {
        self.wake(ReadyCycle::at(cycle, stall));
    }

    /// The user's instruction that the warp is waiting to issue, if that is in the region.
    pub fn next_user_pc(&self, plan: &Plan) -> Option<Pc> {
        (self.next_step < self.end_step).then(|| plan.steps[self.next_step as usize].user_pc)
    }

    /// Whether execution has done what the next step needs. Once all steps have issued, that takes
    /// getting to the next region.
    #[inline(always)]
    pub fn is_satisfied(&self) -> bool {
        self.progress >= self.demand && self.demand != RegionProgress::END
    }

    /// Notes that some lanes are about to run a block. They may not if that would leave the region
    /// before all of it has issued.
    #[inline(always)]
    pub fn enter(&mut self, block: BlockId, lanes: u32, plan: &Plan, tally: &mut Tally) -> bool {
        let Some(node) = self.next_node(block, lanes, plan) else {
            return self.enter_dead_code(plan);
        };
        let planned = &plan.nodes[node.index()];
        let is_predicated = planned.guard != node;
        let is_onward =
            if is_predicated { planned.guard == self.last_guard } else { node > self.last_guard };
        if Some(planned.region) != self.region || !is_onward || self.progress == RegionProgress::END
        {
            if self.demand != RegionProgress::END {
                self.progress = RegionProgress::END;
                return false;
            }
            self.open(planned.region, planned.guard, plan);
            self.guard_lanes = lanes;
        }

        if !is_predicated {
            self.guard_lanes = lanes;
        }
        self.last_guard = planned.guard;
        self.progress = if lanes == self.guard_lanes {
            RegionProgress::at(node, 0)
        } else {
            // The other lanes may yet run a predicated node that comes before this one.
            self.progress.max(RegionProgress::at(planned.guard, Pc::MAX))
        };
        self.visit(node, plan, tally);
        true
    }

    /// Counts a block that some lanes are about to run, in a warp that is not timed.
    #[inline(always)]
    pub fn enter_untimed(&mut self, block: BlockId, lanes: u32, plan: &Plan, tally: &mut Tally) {
        match self.next_node(block, lanes, plan) {
            Some(node) => self.visit(node, plan, tally),
            None => self.node = NOWHERE,
        }
    }

    /// The copy of a block that some lanes come to.
    #[inline(always)]
    fn next_node(&mut self, block: BlockId, lanes: u32, plan: &Plan) -> Option<NodeId> {
        if lanes != self.lanes {
            self.change_lanes(lanes);
        }
        if self.node == START { Some(NodeId(0)) } else { plan.node_after(self.node, block) }
    }

    #[inline(always)]
    fn visit(&mut self, node: NodeId, plan: &Plan, tally: &mut Tally) {
        let planned = &plan.nodes[node.index()];
        self.node = node;
        self.next_site = 0;
        self.load.issue += u64::from(planned.issue_cycles);
        self.load.alone += u64::from(planned.lone_cycles);
        tally.visit(node, self.lane_count);
    }

    #[inline(never)]
    fn change_lanes(&mut self, lanes: u32) {
        // Lanes mostly leave a few at a time, and those that stay need no note.
        let leaving = self.lanes & !lanes;
        for (left, _) in &mut self.others {
            *left &= !leaving;
        }
        if leaving != 0 {
            match self.others.iter_mut().find(|(left, node)| *left == 0 || *node == self.node) {
                Some((left, node)) => {
                    *left |= leaving;
                    *node = self.node;
                }
                None => self.others.push((leaving, self.node)),
            }
        }

        let first = lanes & lanes.wrapping_neg();
        if self.lanes & first == 0 {
            let group = self.others.iter().find(|(left, _)| left & first != 0);
            self.node = group.map_or(NOWHERE, |&(_, node)| node);
        }
        self.lanes = lanes;
        self.lane_count = lanes.count_ones();
    }

    #[inline(always)]
    fn open(&mut self, index: u32, first_guard: NodeId, plan: &Plan) {
        if self.region.is_some_and(|last| last + 1 != index) {
            self.ready =
                ReadyCycle::at(self.ready.cycle() + plan.jump_cycles, Stall::BranchResolving);
        }
        let region = &plan.regions[index as usize];
        self.region = Some(index);
        self.next_step = region.steps.start;
        self.end_step = region.steps.end;
        self.first_guard = first_guard;
        self.asked_for = u32::MAX;
        self.demand = RegionProgress::default();
        self.accesses.clear();
        self.accesses.resize(region.accesses.into(), RecordedAccess::default());
        self.lines.clear();
    }

    /// Only a race or undefined behaviour leads here. Each block then costs what a jump does.
    #[cold]
    fn enter_dead_code(&mut self, plan: &Plan) -> bool {
        self.progress = RegionProgress::END;
        if self.demand != RegionProgress::END {
            return false;
        }
        self.ready = ReadyCycle::at(self.ready.cycle() + plan.jump_cycles, Stall::BranchResolving);
        self.node = NOWHERE;
        self.demand = RegionProgress::default();
        true
    }

    /// The instruction of the current block, from `pc` on, that execution has to stop before.
    /// If it `runs_ahead`, it goes on past the demand until other warps could notice.
    #[inline(always)]
    pub fn stop(&self, pc: Pc, runs_ahead: bool, plan: &Plan) -> Pc {
        let Some(node) = plan.nodes.get(self.node.index()) else { return Pc::MAX };
        let owed = if self.is_satisfied() {
            pc
        } else if self.node == self.demand.node() {
            self.demand.pc().max(pc)
        } else {
            return Pc::MAX;
        };
        if runs_ahead {
            node.stops.iter().copied().find(|&stop| stop >= owed).unwrap_or(Pc::MAX)
        } else {
            owed
        }
    }

    /// Notes that the current block has run up to `pc`.
    #[inline(always)]
    pub fn ran_to(&mut self, pc: Pc) {
        if self.node == self.progress.node() {
            self.progress = self.progress.max(RegionProgress::at(self.node, pc));
        }
        if self.node == self.demand.node() && pc >= self.demand.pc() {
            self.demand = RegionProgress::default();
        }
    }

    /// Counts a decision of the source that ends the current block.
    #[inline(always)]
    pub fn count_branch(&self, diverges: bool, tally: &mut Tally) {
        tally.count_branch(self.node, diverges);
    }
}
