//! Which values are needed at all, and in which node each is computed.

use crate::graph::{Graph, NodeId, Request};
use crate::values::{Kind, Pinned, Pure, Root, Value};

#[derive(Clone, Copy)]
pub struct Home {
    pub node: NodeId,
    /// The first instruction that needs it, and that instruction's node.
    pub request: Request,
    pub requested_in: NodeId,
}

pub struct Placement {
    /// By value. Only those that are needed have one.
    homes: Vec<Option<Home>>,
    /// How many needed values have each as an operand.
    pub uses: Vec<u32>,
    /// By node, with each value after its operands and otherwise in the order of the source.
    pub contents: Vec<Vec<Value>>,
}

impl Placement {
    pub fn of(graph: &Graph) -> Self {
        let count = graph.values.count();
        let mut placement =
            Self { homes: vec![None; count], uses: vec![0; count], contents: Vec::new() };
        let is_needed = placement.count_uses(graph);
        placement.follow_requests(graph, &is_needed);
        placement.hoist(graph);
        placement.order(graph);
        placement
    }

    pub fn home(&self, value: Value) -> Option<Home> {
        self.homes[value.index()]
    }

    /// The locals that were assumed to be in registers, but whose address something needs.
    pub fn addressed_locals(&self, graph: &Graph) -> Vec<u32> {
        let used = graph.values.all().filter(|value| self.uses[value.index()] > 0);
        used.filter_map(|value| match graph.values.as_pure(value)? {
            Pure::Object(Root::Registers(object)) => Some(object),
            _ => None,
        })
        .collect()
    }

    /// Follows operands from everything that has an effect, and tells which values it got to.
    fn count_uses(&mut self, graph: &Graph) -> Vec<bool> {
        let values = &graph.values;
        let requested =
            || graph.nodes.iter().flat_map(|node| &node.requests).map(|request| request.value);
        let mut is_needed = vec![false; values.count()];
        for value in requested() {
            is_needed[value.index()] =
                matches!(values[value].kind, Kind::Pinned(pinned) if has_effect(pinned));
        }
        for value in requested() {
            if let Kind::Pinned(Pinned::Store { replaces: Some(earlier), .. }) = values[value].kind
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
    fn follow_requests(&mut self, graph: &Graph, is_needed: &[bool]) {
        for node in graph.ids() {
            for &request in
                graph.node(node).requests.iter().filter(|request| is_needed[request.value.index()])
            {
                self.need(graph, request.value, Home { node, request, requested_in: node });
            }
        }
        // Steps on the way to a value were never asked for themselves.
        for value in graph.values.all().rev() {
            let definition = &graph.values[value];
            let Some(home) =
                self.home(value).filter(|_| definition.kind != Kind::Pinned(Pinned::Phi))
            else {
                continue;
            };
            for &operand in &definition.operands {
                self.need(graph, operand, home);
            }
        }
    }

    fn need(&mut self, graph: &Graph, value: Value, wanted: Home) {
        let home = self.homes[value.index()].get_or_insert(wanted);
        if graph.values.as_pure(value).is_some() {
            let node = graph.common_dominator(home.node, wanted.node);
            let first = if wanted.requested_in < home.requested_in { wanted } else { *home };
            *home = Home { node, ..first };
        }
    }

    /// Lifts pure values out of as many loops as their operands allow.
    fn hoist(&mut self, graph: &Graph) {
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

    fn order(&mut self, graph: &Graph) {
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
            let is_last = |&value: &Value| {
                matches!(
                    graph.values[value].kind,
                    Kind::Pinned(Pinned::Branch | Pinned::Arrive | Pinned::Exit)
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
        graph: &Graph,
        node: NodeId,
        value: Value,
        is_listed: &mut [bool],
        contents: &mut Vec<Value>,
    ) {
        let mut pending = vec![value];
        while let Some(&value) = pending.last() {
            let is_due = |value: Value| {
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

fn has_effect(pinned: Pinned) -> bool {
    match pinned {
        Pinned::Phi | Pinned::Opaque | Pinned::Vote => false,
        Pinned::Load { is_volatile, .. } => is_volatile,
        Pinned::Store { .. }
        | Pinned::Update { .. }
        | Pinned::Exchange(_)
        | Pinned::Fence(_)
        | Pinned::Copies(_)
        | Pinned::Launch
        | Pinned::Clock
        | Pinned::Call
        | Pinned::Prologue
        | Pinned::CountRounds { .. }
        | Pinned::Branch
        | Pinned::Arrive
        | Pinned::Exit => true,
    }
}
