//! Cuts the graph into regions without branches. A short `if` needs none: its instructions issue
//! for every warp, under a predicate.

use std::ops::Range;

use crate::costs::OperationCost;
use crate::graph::{KernelGraph, NodeId};
use crate::kernel::OperationAction;
use crate::placement::ValuePlacement;
use crate::select::{DraftOperation, Selection};

/// The most instructions that nvcc predicates, and the most if a load is among them.
const MOST_PREDICATED: u16 = 9;
const MOST_PREDICATED_WITH_A_LOAD: u16 = 17;
/// A longer stretch is cut in two, which bounds the work of scheduling it.
const MOST_OPERATIONS: usize = 6000;

/// A region whose operations are yet to be scheduled.
pub struct RegionDraft {
    pub nodes: Range<usize>,
    /// The guard of each node: itself, or for a predicated one the branch before it.
    pub guards: Vec<NodeId>,
    /// The phis by which values come in from other regions.
    pub incoming: Vec<DraftOperation>,
    pub operations: Vec<DraftOperation>,
}

impl RegionDraft {
    pub fn is_predicated(&self, node: NodeId) -> bool {
        self.guards[node.index() - self.nodes.start] != node
    }
}

/// Takes operations out of their nodes, and puts them in regions.
struct RegionFormer<'a> {
    graph: &'a KernelGraph,
    /// The operations of each node that no region has taken yet.
    drafts: Vec<Vec<DraftOperation>>,
    successors: Vec<Vec<usize>>,
}

pub fn form(
    graph: &KernelGraph,
    placement: &ValuePlacement,
    selection: &Selection,
) -> Vec<RegionDraft> {
    let drafts = placement
        .contents
        .iter()
        .map(|values| values.iter().filter_map(|&value| selection.draft(value)).collect());
    let mut former = RegionFormer {
        graph,
        drafts: drafts.collect(),
        successors: vec![Vec::new(); graph.nodes.len()],
    };
    for (index, node) in graph.nodes.iter().enumerate() {
        for from in node.predecessors.iter().chain(&node.latches) {
            former.successors[from.index()].push(index);
        }
    }

    let mut regions = Vec::new();
    let mut next = 0;
    while next < graph.nodes.len() {
        let mut region = former.region_from(next, selection);
        next = region.nodes.end;
        // Lanes that may part need a barrier to be set up before, and waited at after.
        if let Some(last) = region.operations.last_mut()
            && last.action == OperationAction::Branch
            && selection.varies(last.value)
            && former.splits_for_a_while(next - 1)
        {
            last.cost = crate::costs::plain(2, 0);
        }
        regions.push(region);
    }
    regions
}

impl RegionFormer<'_> {
    fn region_from(&mut self, first: usize, selection: &Selection) -> RegionDraft {
        let phis = self.drafts[first].extract_if(.., |draft| selection.is_phi(draft.value));
        let mut region = RegionDraft {
            nodes: first..first,
            guards: Vec::new(),
            incoming: phis.collect(),
            operations: Vec::new(),
        };
        let mut node = first;
        loop {
            self.add(&mut region, node, node);
            node = if let Some(join) = self.join_of_short_branch(node) {
                self.predicate(&mut region, node, join, selection);
                join
            } else if self.leads_straight_on(node) && region.operations.len() < MOST_OPERATIONS {
                node + 1
            } else {
                return region;
            };
        }
    }

    fn add(&mut self, region: &mut RegionDraft, node: usize, guard: usize) {
        region.nodes.end = node + 1;
        region.guards.push(NodeId(guard as u32));
        region.operations.append(&mut self.drafts[node]);
    }

    /// Adds the nodes between a branch and its join.
    /// Each operation there needs the tests before it.
    fn predicate(
        &mut self,
        region: &mut RegionDraft,
        branch: usize,
        join: usize,
        selection: &Selection,
    ) {
        let tests =
            |nodes: Range<usize>| self.graph.nodes[nodes].iter().filter_map(|node| node.branch);
        let first = region.operations.len() - 1;
        for node in branch + 1..=join {
            let earlier: Vec<_> = tests(branch..node).collect();
            let drafts = self.drafts[node].iter_mut();
            for draft in drafts.filter(|draft| node < join || selection.is_phi(draft.value)) {
                draft.inputs.extend(&earlier);
            }
        }

        for node in branch + 1..join {
            self.add(region, node, branch);
        }
        let added = region.operations[first..].iter_mut();
        for draft in added.filter(|draft| draft.action == OperationAction::Branch) {
            draft.action = OperationAction::Compute;
            draft.cost = OperationCost::FREE;
        }
    }

    /// Whether all ways into a node come from some others, and none from a loop.
    fn is_entered_only_from(&self, node: usize, others: Range<usize>) -> bool {
        self.graph.nodes.get(node).is_some_and(|node| {
            node.loop_end.is_none()
                && node.early_exits.is_empty()
                && node.predecessors.iter().all(|from| others.contains(&from.index()))
        })
    }

    fn leads_straight_on(&self, node: usize) -> bool {
        !self.graph.nodes[node].pauses
            && self.graph.nodes[node].branch.is_none()
            && self.successors[node] == [node + 1]
            && self.is_entered_only_from(node + 1, node..node + 1)
    }

    /// The node where the ways from a branch meet again, if there is little on them.
    fn join_of_short_branch(&self, branch: usize) -> Option<usize> {
        self.graph.nodes[branch].branch?;
        let mut join = branch + 1;
        let mut instructions = 0;
        let mut limit = MOST_PREDICATED;
        for node in branch.. {
            if node == join {
                break;
            }
            let successors = &self.successors[node];
            let goes_forward = !successors.is_empty() && successors.iter().all(|&next| next > node);
            if self.graph.nodes[node].pauses
                || !goes_forward
                || !self.is_entered_only_from(node + 1, branch..node + 1)
            {
                return None;
            }

            join = successors.iter().copied().fold(join, usize::max);
            for draft in
                self.drafts[node].iter().filter(|draft| draft.action != OperationAction::Branch)
            {
                if draft.cost.branches
                    || matches!(draft.action, OperationAction::Fence(_) | OperationAction::Clock)
                {
                    return None;
                } else if matches!(draft.action, OperationAction::Load { .. }) {
                    limit = MOST_PREDICATED_WITH_A_LOAD;
                }
                instructions += draft.cost.instructions;
            }
            if instructions > MOST_PREDICATED_WITH_A_LOAD {
                return None;
            }
        }

        if instructions > limit || self.nests_a_load(branch + 1..join) {
            return None;
        }
        // Lanes that have nothing left to do simply exit.
        (!self.only_exits(join)).then_some(join)
    }

    /// Whether some nodes load, and access memory under more than one depth of condition, as in
    /// `if (is_edge) tile[0] = x > 0 ? in[x - 1] : 0`. nvcc keeps the outer branch of those.
    fn nests_a_load(&self, nodes: Range<usize>) -> bool {
        let is_load = |draft: &DraftOperation| matches!(draft.action, OperationAction::Load { .. });
        let is_access = |draft: &DraftOperation| draft.action.width().is_some();
        let contents = &self.drafts[nodes.clone()];
        self.graph.nodes[nodes].iter().any(|node| node.branch.is_some())
            && contents.iter().flatten().any(is_load)
            && contents.iter().filter(|drafts| drafts.iter().any(is_access)).count() > 1
    }

    fn only_exits(&self, node: usize) -> bool {
        matches!(&self.drafts[node][..], [only] if only.action == OperationAction::Exit)
    }

    /// Whether lanes that part at a branch have to meet again before its next time or their exit.
    fn splits_for_a_while(&self, branch: usize) -> bool {
        self.successors[branch].iter().all(|&next| next > branch && !self.only_exits(next))
    }
}
