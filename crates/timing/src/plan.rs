//! A compiled kernel priced for one GPU. As in real machine code, the waits for arithmetic are
//! worked out beforehand, and only memory is waited for while running.

use strum::{EnumCount, VariantArray};
use warpscope_bytecode::analysis::BlockId;
use warpscope_bytecode::{Code, Effect, Pc};
use warpscope_compiled::{Kernel, NodeId, Operation, OperationAction, Pipe};
use warpscope_lang::intrinsic::ThreadScope;
use warpscope_lang::ir::FunctionId;

use crate::gpu::Gpu;
use crate::stall::Stall;

/// The latencies of compiled operations are for a GPU with this one.
const NOMINAL_LATENCY: u32 = 4;

/// A place in a warp's way through a region: a node, and the instruction that runs next there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RegionProgress(u64);

impl RegionProgress {
    pub const END: Self = Self(u64::MAX);

    #[inline(always)]
    pub fn at(node: NodeId, pc: Pc) -> Self {
        Self(u64::from(node.0) << 32 | u64::from(pc))
    }

    #[inline(always)]
    pub fn node(self) -> NodeId {
        NodeId((self.0 >> 32) as u32)
    }

    #[inline(always)]
    pub fn pc(self) -> Pc {
        self.0 as Pc
    }
}

/// One operation, ready to issue.
#[derive(Clone, Debug)]
pub struct PlannedStep {
    /// How far execution has to be before the step issues. The first shows each statement at its
    /// own cycle, and the second, for execution that runs ahead, just tells what the step costs.
    pub needs: [RegionProgress; 2],
    pub action: OperationAction,
    pub node: NodeId,
    /// The step issues only if lanes get to this node.
    pub guard: NodeId,
    pub awaits: u32,
    pub signals: Option<u8>,
    /// For an access, its number in the region.
    pub access: u16,
    pub instructions: u16,
    pub busy: u16,
    /// The floating-point operations in each lane.
    pub flops: u16,
    /// The cycles until the next step can issue, and why.
    pub delay: u16,
    pub stall: Stall,
    /// A bit for each pipe that the step keeps for longer than its scheduler.
    pub slow_pipes: u8,
    pub pipe_cycles: [u16; Pipe::COUNT],
    pub user_pc: Pc,
}

/// An access in the source that a step stands for.
#[derive(Clone, Copy, Debug)]
pub struct AccessSite {
    pub pc: Pc,
    pub step: u32,
    pub action: OperationAction,
    /// The action as a number, which is quicker to compare.
    pub action_code: u16,
}

impl AccessSite {
    fn new(pc: Pc, step: usize, action: OperationAction) -> Self {
        let kind = match action {
            OperationAction::Update { style, .. } => 3 + style as u8,
            OperationAction::Store { .. } => 2,
            _ => 1,
        };
        let action_code = u16::from_le_bytes([kind, action.width().unwrap_or(0)]);
        Self { pc, step: step as u32, action, action_code }
    }
}

/// One copy of a block of bytecode, with what timing needs to follow a warp through it.
#[derive(Debug)]
pub struct PlannedNode {
    pub region: u32,
    pub guard: NodeId,
    /// The successors of all but a `switch`, for a quick look-up. A spare one names no block.
    pub first_successors: [(BlockId, NodeId); 2],
    pub successors: Vec<(BlockId, NodeId)>,
    /// The node's accesses, in the order of the source.
    pub accesses: Vec<AccessSite>,
    /// The instructions that other warps can notice, and that therefore never run early.
    pub stops: Vec<Pc>,
    pub user_pc: Pc,
    /// The cycles for which the node's steps keep a scheduler or a pipe busy.
    pub issue_cycles: u32,
    /// The cycles that its steps take a warp that has the SM to itself.
    pub lone_cycles: u32,
}

/// The steps of one region, and how many of them are accesses.
#[derive(Clone, Debug)]
pub struct PlannedRegion {
    pub steps: std::ops::Range<u32>,
    pub accesses: u16,
}

/// A kernel's steps on one GPU.
#[derive(Debug)]
pub struct Plan {
    kernel: Kernel,
    pub(crate) nodes: Vec<PlannedNode>,
    pub(crate) regions: Vec<PlannedRegion>,
    pub(crate) steps: Vec<PlannedStep>,
    /// What going to any region but the next adds to a branch.
    pub(crate) jump_cycles: u64,
    /// Whether the kernel's blocks may talk to each other, through atomics or volatile accesses.
    pub may_signal: bool,
}

impl Plan {
    pub fn new(code: &Code, kernel: FunctionId, gpu: &Gpu, register_limit: Option<u32>) -> Self {
        let kernel = warpscope_compiled::compile(code, kernel, register_limit);
        let mut nodes = planned_nodes(&kernel, code);
        let mut regions = Vec::new();
        let mut steps = Vec::new();
        for region in &kernel.regions {
            let first = steps.len();
            let mut accesses = 0;
            for operation in &region.operations {
                if let Some((node, pc)) = operation.source
                    && operation.action.width().is_some()
                {
                    let node = &mut nodes[node.index()];
                    let place = node.accesses.partition_point(|site| site.pc < pc);
                    let site = AccessSite::new(pc, steps.len(), operation.action);
                    node.accesses.insert(place, site);
                }
                steps.push(step(operation, accesses, &kernel, gpu));
                accesses += u16::from(operation.action.width().is_some());
            }
            add_waits(&mut steps[first..], &region.operations, gpu);
            keep_stores_in_their_time(&mut steps[first..], &region.operations);
            regions.push(PlannedRegion { steps: first as u32..steps.len() as u32, accesses });
        }

        for node in &mut nodes {
            // A store to a local that is kept in registers has no step.
            let has_step = |pc: Pc| node.accesses.iter().any(|site| site.pc == pc);
            node.stops
                .retain(|&pc| code.instruction(pc).effect() != Effect::Writes || has_step(pc));
        }
        add_up_cycles(&mut nodes, &steps, gpu);

        let jump_cycles = (3 * gpu.arithmetic_latency).into();
        let may_signal =
            nodes.iter().flat_map(|node| &node.stops).any(|&pc| code.instruction(pc).signals());
        Self { kernel, nodes, regions, steps, jump_cycles, may_signal }
    }

    /// The registers per thread.
    pub fn registers(&self) -> u32 {
        self.kernel.registers
    }

    /// The copy of a block that lanes come to from a node.
    #[inline(always)]
    pub(crate) fn node_after(&self, from: NodeId, block: BlockId) -> Option<NodeId> {
        match self.nodes.get(from.index()).map(|node| node.first_successors) {
            Some([(first, node), _]) if first == block => Some(node),
            Some([_, (second, node)]) if second == block => Some(node),
            _ => self.any_node_after(from, block),
        }
    }

    #[cold]
    fn any_node_after(&self, from: NodeId, block: BlockId) -> Option<NodeId> {
        let successors = self.nodes.get(from.index()).map_or(&[][..], |node| &node.successors);
        let successor = successors.iter().find(|(target, _)| *target == block);
        successor.map(|(_, node)| node).or_else(|| self.kernel.any_copy.get(&block)).copied()
    }
}

/// Adds each step's cycles to the node that makes it issue.
fn add_up_cycles(nodes: &mut [PlannedNode], steps: &[PlannedStep], gpu: &Gpu) {
    for step in steps {
        let guard = &mut nodes[step.guard.index()];
        guard.issue_cycles += u32::from(step.pipe_cycles.into_iter().fold(step.busy, u16::max));
        guard.lone_cycles += u32::from(step.delay);
        if step.awaits != 0 {
            guard.lone_cycles += gpu.l1_latency;
        }
    }
}

fn planned_nodes(kernel: &Kernel, code: &Code) -> Vec<PlannedNode> {
    let is_noticed = |&pc: &Pc| {
        let instruction = code.instruction(pc);
        instruction.signals()
            || !matches!(
                instruction.effect(),
                Effect::None | Effect::Reads | Effect::Branches | Effect::Calls | Effect::Meets
            )
    };
    let nodes = kernel.nodes.iter().map(|node| {
        let block = code.flow.block(node.block);
        let successors: Vec<_> =
            node.successors.iter().map(|&next| (kernel.nodes[next.index()].block, next)).collect();
        let successor =
            |place: usize| successors.get(place).copied().unwrap_or((BlockId(u32::MAX), NodeId(0)));
        PlannedNode {
            region: node.region.0,
            guard: node.guard,
            first_successors: [successor(0), successor(1)],
            successors,
            accesses: Vec::new(),
            stops: (block.start..block.end).filter(is_noticed).collect(),
            user_pc: node.user_pc,
            issue_cycles: 0,
            lone_cycles: 0,
        }
    });
    nodes.collect()
}

fn scaled(latency: u16, gpu: &Gpu) -> u32 {
    (u32::from(latency) * gpu.arithmetic_latency).div_ceil(NOMINAL_LATENCY)
}

fn step(operation: &Operation, access: u16, kernel: &Kernel, gpu: &Gpu) -> PlannedStep {
    let Operation { action, cost, node, awaits, signals, user_pc, .. } = *operation;
    let guard = kernel.nodes[node.index()].guard;
    let reached = RegionProgress::at(guard, 0);
    let executed = operation
        .source
        .map_or(reached, |(node, pc)| RegionProgress::at(node, pc + 1).max(reached));
    let needs = match action {
        // Lanes arrive or leave once the instruction that does so has had its effect.
        OperationAction::Arrive | OperationAction::Exit => [reached; 2],
        OperationAction::Compute
        | OperationAction::Branch
        | OperationAction::Shuffle
        | OperationAction::Spill
        | OperationAction::Reload => [executed, reached],
        OperationAction::Load { .. }
        | OperationAction::Store { .. }
        | OperationAction::Update { .. }
        | OperationAction::Fence(_)
        | OperationAction::Copies(_)
        | OperationAction::Clock
        | OperationAction::Call => [executed; 2],
    };
    let (delay, stall) = match action {
        OperationAction::Branch => (5 * gpu.arithmetic_latency / 2, Stall::BranchResolving),
        OperationAction::Arrive => (2 * gpu.arithmetic_latency, Stall::Barrier),
        OperationAction::Fence(ThreadScope::Block) => (2 * gpu.arithmetic_latency, Stall::Membar),
        OperationAction::Fence(ThreadScope::Device) => {
            (2 * gpu.global_latency + gpu.l1_latency, Stall::Membar)
        }
        _ if cost.branches => (scaled(cost.latency, gpu), Stall::Wait),
        _ => (0, Stall::Wait),
    };
    let pipe_cycles: [u16; Pipe::COUNT] = std::array::from_fn(|index| {
        u16::from(cost.pipes[index]) * gpu.cycles_in(Pipe::VARIANTS[index]) as u16
    });
    let is_slow =
        |&index: &usize| pipe_cycles[index] > 0 && gpu.cycles_in(Pipe::VARIANTS[index]) > 1;

    PlannedStep {
        needs,
        action,
        node,
        guard,
        awaits,
        signals,
        access,
        instructions: cost.instructions,
        busy: cost.busy,
        flops: cost.flops,
        delay: (delay as u16).max(cost.busy),
        stall,
        slow_pipes: (0..Pipe::COUNT).filter(is_slow).fold(0, |pipes, index| pipes | 1 << index),
        pipe_cycles,
        user_pc,
    }
}

/// Arithmetic that was moved ahead of a store must not make that store run early. Other warps would
/// never get between it and its load, and races would lose no updates.
fn keep_stores_in_their_time(steps: &mut [PlannedStep], operations: &[Operation]) {
    let mut first_later_store = RegionProgress::END;
    for (step, operation) in steps.iter_mut().zip(operations).rev() {
        if matches!(step.action, OperationAction::Store { .. } | OperationAction::Update { .. })
            && let Some((node, pc)) = operation.source
        {
            first_later_store = first_later_store.min(RegionProgress::at(node, pc));
        } else if step.action.width().is_none() {
            step.needs = step.needs.map(|needs| needs.min(first_later_store));
        }
    }
}

/// Lengthens each step's delay until the inputs of the next are there.
fn add_waits(steps: &mut [PlannedStep], operations: &[Operation], gpu: &Gpu) {
    let mut results_at: Vec<u32> = Vec::new();
    let mut now = 0;
    for (index, operation) in operations.iter().enumerate() {
        let inputs = operation.inputs.iter().copied();
        let mut latest = inputs.map(|input| (results_at[input], input)).max();
        if operation.action == OperationAction::Branch
            && let Some((cycle, _)) = &mut latest
        {
            // A predicate takes longer to get to the branch unit than to arithmetic.
            *cycle += 3 * gpu.arithmetic_latency / 2;
        } else if index + 1 == operations.len() {
            // The next region counts on all of this one's arithmetic being done.
            let slack = 4 * gpu.arithmetic_latency;
            let earlier = (0..index).map(|input| (results_at[input].saturating_sub(slack), input));
            latest = latest.max(earlier.max());
        }

        if let Some((cycle, input)) = latest
            && cycle > now
        {
            let before = &mut steps[index - 1];
            before.delay += (cycle - now) as u16;
            if operations[input].cost.pipes[Pipe::Special as usize] > 0 {
                before.stall = Stall::ShortScoreboard;
            }
            now = cycle;
        }
        results_at.push(now + scaled(operation.cost.latency, gpu));
        now += u32::from(steps[index].delay);
    }
}
