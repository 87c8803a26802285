//! The control flow of a kernel after inlining and unrolling.

use warpscope_bytecode::Pc;
use warpscope_bytecode::analysis::BlockId;

use crate::values::{KernelValues, SsaValue};

/// Nodes are numbered so that every edge leads to a later one, except those that close loops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeId(pub u32);

impl NodeId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An instruction has asked for a value.
#[derive(Clone, Copy, Debug)]
pub struct ValueRequest {
    pub value: SsaValue,
    pub pc: Pc,
    /// In built-in code, the call to it; otherwise `pc`.
    pub user_pc: Pc,
}

/// One copy of a block of bytecode.
#[derive(Debug, Default)]
pub struct GraphNode {
    pub block: BlockId,
    pub user_pc: Pc,
    pub predecessors: Vec<NodeId>,
    /// The rounds of an unrolled loop after which lanes may come here. Real code counts its rounds
    /// beforehand, so these edges cost no test.
    pub early_exits: Vec<NodeId>,
    /// If the node heads a loop, the nodes that go back to it, and the loop's last node.
    pub latches: Vec<NodeId>,
    pub loop_end: Option<NodeId>,
    /// The last node that every way here passes. The first node is its own dominator.
    pub dominator: NodeId,
    /// How many loops around the node are still loops.
    pub loop_depth: u32,
    /// What the node's instructions ask for, in the order of the source.
    pub requests: Vec<ValueRequest>,
    /// The node's branch, unless the way on is known.
    pub branch: Option<SsaValue>,
    /// Whether lanes stop after the node, at a barrier, an exit or a call that is not inlined.
    pub pauses: bool,
}

/// A kernel's nodes, and the values that they compute.
#[derive(Default)]
pub struct KernelGraph {
    pub values: KernelValues,
    pub nodes: Vec<GraphNode>,
}

impl KernelGraph {
    pub fn node(&self, id: NodeId) -> &GraphNode {
        &self.nodes[id.index()]
    }

    pub fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// The last node that every way to either of two passes.
    pub fn common_dominator(&self, mut first: NodeId, mut second: NodeId) -> NodeId {
        while first != second {
            if first > second {
                first = self.node(first).dominator
            } else {
                second = self.node(second).dominator
            }
        }
        first
    }
}
