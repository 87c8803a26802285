//! Turns bytecode into a graph of values by running it on unknowns. What is constant folds on the
//! way, and a branch that folds is followed only where it leads.

mod calls;
mod hardware;
mod instructions;
mod locals;
mod loops;
mod memory;
mod state;
mod unroll;

use std::ops::RangeInclusive;

use warpscope_bytecode::analysis::BlockId;
use warpscope_bytecode::{Code, Pc};
use warpscope_lang::ir::FunctionId;

use self::calls::InlinedFrame;
use self::state::KnownState;
use crate::graph::{GraphNode, KernelGraph, NodeId, ValueRequest};
use crate::values::{PinnedOp, SsaValue};

/// After this many instructions, trials included, nothing more is unrolled or inlined.
const MOST_WORK: u32 = 400_000;
/// Where an edge out of a function leads, until its caller is known.
const RETURN: BlockId = BlockId(u32::MAX);

/// `locals_in_memory` are those objects of `Code::objects` that cannot be kept in registers.
pub fn translate(code: &Code, kernel: FunctionId, locals_in_memory: &[u32]) -> KernelGraph {
    let mut translator = Translator {
        code,
        locals_in_memory,
        graph: KernelGraph::default(),
        frames: Vec::new(),
        outlined: Vec::new(),
        pc: 0,
        loop_depth: 0,
        work: 0,
        size: CodeSize::default(),
        trial: 1,
        counted_in: Vec::new(),
    };
    translator.kernel(kernel);
    translator.graph
}

/// A way into a block that has no node yet.
#[derive(Clone)]
struct PendingEdge {
    from: Vec<NodeId>,
    early_exits: Vec<NodeId>,
    to: BlockId,
    state: KnownState,
    /// The phis that were made by merging other edges into this one.
    phis: Vec<SsaValue>,
}

/// How much code there is so far, as the compiler judges it when it unrolls.
#[derive(Clone, Copy, Default)]
struct CodeSize {
    instructions: u32,
    /// Accesses of local arrays by an index, which unrolling may turn into registers.
    indexed_locals: u32,
    /// How many of those accesses became a choice among registers.
    choices_of_register: u32,
}

/// The state of translating one kernel.
struct Translator<'a> {
    code: &'a Code,
    locals_in_memory: &'a [u32],
    graph: KernelGraph,
    /// The function that is being translated is last, after those that it is inlined into.
    frames: Vec<InlinedFrame>,
    /// The functions that are called without being inlined.
    outlined: Vec<FunctionId>,
    pc: Pc,
    loop_depth: u32,
    work: u32,
    size: CodeSize,
    /// A number that changes whenever nodes are taken back. A value adds to the size once in each.
    trial: u32,
    /// For each value, the last trial in which it added to the size.
    counted_in: Vec<u32>,
}

impl Translator<'_> {
    fn has_time(&self) -> bool {
        self.work < MOST_WORK
    }

    /// Translates what can be reached of some blocks, and gives the edges that leave them or go
    /// back. `is_round` tells that they are the body of the loop that starts at the first.
    fn walk(
        &mut self,
        blocks: RangeInclusive<BlockId>,
        entry: PendingEdge,
        is_round: bool,
    ) -> Vec<PendingEdge> {
        let flow = &self.code.flow;
        let mut pending = vec![entry];
        let mut leaving = Vec::new();
        while let Some(block) = pending.iter().map(|edge| edge.to).min() {
            let is_own_header = is_round && block == *blocks.start();
            let inner =
                flow.block(block).heads.filter(|_| !is_own_header).map(|index| &flow.loops[index]);
            // A `goto` into a loop counts as a way to its start.
            let last = inner.map_or(block, |inner| inner.latch);
            let arriving = pending.extract_if(.., |edge| edge.to <= last).collect();
            let entry = self.merge(arriving, block);
            let onward = match inner {
                Some(inner) => self.repeat(inner, entry),
                None => self.block(entry),
            };
            for edge in onward {
                let stays = edge.to > last && blocks.contains(&edge.to);
                if stays { pending.push(edge) } else { leaving.push(edge) }
            }
        }
        leaving
    }

    /// Adds the node for a block, and gives the edges out of it.
    fn block(&mut self, entry: PendingEdge) -> Vec<PendingEdge> {
        let PendingEdge { from, early_exits, to, mut state, phis } = entry;
        let block = self.code.flow.block(to);
        // An earlier store is sure to be replaced only if no lane can have gone another way.
        if !matches!(from[..], [only] if self.graph.node(only).branch.is_none()) {
            state.unread_stores.clear();
        }

        let dominator =
            from.iter().copied().reduce(|first, second| self.graph.common_dominator(first, second));
        self.pc = block.last();
        self.graph.nodes.push(GraphNode {
            block: to,
            user_pc: self.user_pc(),
            predecessors: from,
            early_exits,
            dominator: dominator.unwrap_or_default(),
            loop_depth: self.loop_depth,
            ..GraphNode::default()
        });

        self.pc = block.start;
        for phi in phis {
            self.request(phi);
        }
        for pc in block.start..block.end {
            self.pc = pc;
            self.work += 1;
            state = match self.instruction(state) {
                instructions::Continuation::Instruction(state) => state,
                instructions::Continuation::Edges(edges) => return edges,
            };
        }
        vec![self.edge(to.next(), state)]
    }

    /// The node that is being filled.
    fn node(&mut self) -> &mut GraphNode {
        let last = self.graph.nodes.len() - 1;
        &mut self.graph.nodes[last]
    }

    fn edge(&self, to: BlockId, state: KnownState) -> PendingEdge {
        let from = self.graph.nodes.len().checked_sub(1).map(|last| NodeId(last as u32));
        PendingEdge {
            from: from.into_iter().collect(),
            early_exits: Vec::new(),
            to,
            state,
            phis: Vec::new(),
        }
    }

    /// Notes that the current instruction needs a value, or has an effect.
    fn request(&mut self, value: SsaValue) {
        let request = ValueRequest { value, pc: self.pc, user_pc: self.user_pc() };
        self.node().requests.push(request);
    }

    fn effect(&mut self, pinned: PinnedOp, rows: u8, operands: Vec<SsaValue>) -> SsaValue {
        let value = self.graph.values.pinned(pinned, rows, operands);
        self.request(value);
        self.add_to_size(value, 1);
        value
    }

    fn add_to_size(&mut self, value: SsaValue, instructions: u32) {
        self.counted_in.resize(self.graph.values.count(), 0);
        let is_new =
            std::mem::replace(&mut self.counted_in[value.index()], self.trial) != self.trial;
        if is_new && self.graph.values.as_constant(value).is_none() {
            self.size.instructions += instructions;
        }
    }
}
