//! Which values are needed at all, and in which node each is computed.

use crate::graph::{KernelGraph, NodeId, ValueRequest};
use crate::values::{PinnedOp, PointerRoot, PureOp, SsaValue, ValueKind};

/// The node in which a value is computed.
#[derive(Clone, Copy)]
pub struct ValueHome {
    pub node: NodeId,
    /// The first instruction that needs the value, and that instruction's node.
    pub request: ValueRequest,
    pub requested_in: NodeId,
}

/// Where each needed value is computed, and in which order.
pub struct ValuePlacement {
    /// The home of each value that is needed.
    homes: Vec<Option<ValueHome>>,
    /// How many needed values have each as an operand.
    pub uses: Vec<u32>,
    /// The values of each node, each after its operands and otherwise in the order of the source.
    pub contents: Vec<Vec<SsaValue>>,
}

impl ValuePlacement {
    pub fn of(graph: &KernelGraph) -> Self {
        let count = graph.values.count();
        let mut placement =
            Self { homes: vec![None; count], uses: vec![0; count], contents: Vec::new() };
        let is_needed = placement.count_uses(graph);
        placement.follow_requests(graph, &is_needed);
        placement.hoist(graph);
        placement.order(graph);
        placement
    }

    pub fn home(&self, value: SsaValue) -> Option<ValueHome> {
        self.homes[value.index()]
    }

    /// The locals that were assumed to be in registers, but whose address something needs.
    pub fn addressed_locals(&self, graph: &KernelGraph) -> Vec<u32> {
        let used = graph.values.all().filter(|value| self.uses[value.index()] > 0);
        used.filter_map(|value| match graph.values.as_pure(value)? {
            PureOp::Object(PointerRoot::Registers(object)) => Some(object),
            _ => None,
        })
        .collect()
    }

    /// Follows operands from everything that has an effect, and tells which values it got to.
    fn count_uses(&mut self, graph: &KernelGraph) -> Vec<bool> {
        let values = &graph.values;
        let requested =
            || graph.nodes.iter().flat_map(|node| &node.requests).map(|request| request.value);
        let mut is_needed = vec![false; values.count()];
        for value in requested() {
            is_needed[value.index()] =
                matches!(values[value].kind, ValueKind::Pinned(pinned) if has_effect(pinned));
        }
        for value in requested() {
            if let ValueKind::Pinned(PinnedOp::Store { replaces: Some(earlier), .. }) =
                values[value].kind
            {
                is_needed[earlier.index()] = false;
            }
        }

        let mut pending: Vec<_> = values.all().filter(|value| is_needed[value.index()]).collect();
        while let Some(value) = pending.pop() {
            for &operand in &values[value].operands {
                self.uses[operand.index()] += 1;
                if !std::mem::replace(&mut is_needed[operand.index()], true) {
                    pending.push(operand);
                }
            }
        }
        is_needed
    }

    /// Puts each pure value in the last node that comes before all that need it.
    fn follow_requests(&mut self, graph: &KernelGraph, is_needed: &[bool]) {
        for node in graph.ids() {
            let requests = graph.node(node).requests.iter();
            for &request in requests.filter(|request| is_needed[request.value.index()]) {
                self.need(graph, request.value, ValueHome { node, request, requested_in: node });
            }
        }

        // Steps on the way to a value were never asked for themselves.
        for value in graph.values.all().rev() {
            let definition = &graph.values[value];
            let Some(home) =
                self.home(value).filter(|_| definition.kind != ValueKind::Pinned(PinnedOp::Phi))
            else {
                continue;
            };
            for &operand in &definition.operands {
                self.need(graph, operand, home);
            }
        }
    }

    fn need(&mut self, graph: &KernelGraph, value: SsaValue, wanted: ValueHome) {
        let home = self.homes[value.index()].get_or_insert(wanted);
        if graph.values.as_pure(value).is_some() {
            let node = graph.common_dominator(home.node, wanted.node);
            let first = if wanted.requested_in < home.requested_in { wanted } else { *home };
            *home = ValueHome { node, ..first };
        }
    }

    /// Lifts pure values out of as many loops as their operands allow.
    fn hoist(&mut self, graph: &KernelGraph) {
        for value in graph.values.all().filter(|&value| graph.values.as_pure(value).is_some()) {
            let operands = graph.values[value].operands.iter();
            let earliest = operands
                .filter_map(|&operand| Some(self.home(operand)?.node))
                .max()
                .unwrap_or_default();
            let Some(home) = &mut self.homes[value.index()] else { continue };
            let mut candidate = home.node;
            while candidate > earliest && graph.node(home.node).loop_depth > 0 {
                candidate = graph.node(candidate).dominator;
                if candidate >= earliest
                    && graph.node(candidate).loop_depth < graph.node(home.node).loop_depth
                {
                    home.node = candidate;
                }
            }
        }
    }

    fn order(&mut self, graph: &KernelGraph) {
        let mut residents = vec![Vec::new(); graph.nodes.len()];
        for value in graph.values.all() {
            if let Some(home) = self.home(value) {
                residents[home.node.index()].push(value);
            }
        }

        let mut is_listed = vec![false; graph.values.count()];
        for (node, residents) in graph.ids().zip(residents) {
            // What was lifted into a node goes before the branch or the barrier that ends it.
            let requested = graph.node(node).requests.iter().map(|request| request.value);
            let is_last = |&value: &SsaValue| {
                matches!(
                    graph.values[value].kind,
                    ValueKind::Pinned(PinnedOp::Branch | PinnedOp::Arrive | PinnedOp::Exit)
                )
            };
            let (last, others): (Vec<_>, Vec<_>) = requested.partition(is_last);
            let lifted = residents.into_iter().filter(|value| !is_last(value));
            let mut contents = Vec::new();
            for value in others.into_iter().chain(lifted).chain(last) {
                self.list(graph, node, value, &mut is_listed, &mut contents);
            }
            self.contents.push(contents);
        }
    }

    /// Lists a value of a node, after those of its operands that are not listed yet.
    fn list(
        &self,
        graph: &KernelGraph,
        node: NodeId,
        value: SsaValue,
        is_listed: &mut [bool],
        contents: &mut Vec<SsaValue>,
    ) {
        let mut pending = vec![value];
        while let Some(&value) = pending.last() {
            let is_due = |value: SsaValue| {
                !is_listed[value.index()] && self.home(value).is_some_and(|home| home.node == node)
            };
            let mut operands = graph.values[value].operands.iter().copied();
            if !is_due(value) {
                pending.pop();
            } else if let Some(operand) =
                operands.find(|&operand| operand < value && is_due(operand))
            {
                pending.push(operand);
            } else {
                is_listed[value.index()] = true;
                contents.push(value);
            }
        }
    }
}

fn has_effect(pinned: PinnedOp) -> bool {
    match pinned {
        PinnedOp::Phi | PinnedOp::Opaque | PinnedOp::Vote => false,
        PinnedOp::Load { is_volatile, .. } => is_volatile,
        PinnedOp::Store { .. }
        | PinnedOp::Update { .. }
        | PinnedOp::Exchange(_)
        | PinnedOp::Fence(_)
        | PinnedOp::Copies(_)
        | PinnedOp::Launch
        | PinnedOp::Clock
        | PinnedOp::Call
        | PinnedOp::Prologue
        | PinnedOp::CountRounds { .. }
        | PinnedOp::Branch
        | PinnedOp::Arrive
        | PinnedOp::Exit => true,
    }
}
