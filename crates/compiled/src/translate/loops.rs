//! Loops that stay loops. What changes from round to round is found by trying: the body is
//! translated as if nothing did, and again with a phi for whatever came out different.

use warpscope_bytecode::analysis::NaturalLoop;

use super::state::{KnownState, WordSlot, is_in_registers};
use super::{CodeSize, PendingEdge, Translator};
use crate::graph::NodeId;
use crate::values::{MemoryLocation, PinnedOp, PureOp, SsaValue, ValueKind};

/// A point to which translation can be taken back. Values made since are simply never used.
#[derive(Clone, Copy)]
pub struct RewindPoint {
    nodes: usize,
    pub size: CodeSize,
}

/// One pass through a loop's body.
pub struct LoopRound {
    /// The edge to the next round, if any way leads there.
    pub back: Option<PendingEdge>,
    pub exits: Vec<PendingEdge>,
}

impl LoopRound {
    /// The node that decides whether to go round again, if it is the only way out.
    pub fn only_test(&self) -> Option<NodeId> {
        let [exit] = &self.exits[..] else { return None };
        let back = self.back.as_ref()?;
        (exit.from == back.from && exit.from.len() == 1).then(|| exit.from[0])
    }
}

/// A loop as it was translated.
pub struct RolledLoop {
    /// The loop's last round, with the exits of all its rounds.
    pub last: LoopRound,
    pub at_header: KnownState,
    pub phis: Vec<(WordSlot, SsaValue)>,
    /// Values of a higher rank change from round to round.
    pub outer_rank: u32,
}

/// How to write a loop's body.
#[derive(Default)]
pub struct Unrolling {
    pub extra_copies: u32,
    /// What each round adds to the slots that count.
    pub steps: Vec<(WordSlot, i64)>,
}

impl Translator<'_> {
    pub(super) fn mark(&mut self) -> RewindPoint {
        self.trial += 1;
        RewindPoint { nodes: self.graph.nodes.len(), size: self.size }
    }

    pub(super) fn rewind(&mut self, mark: RewindPoint) {
        self.graph.nodes.truncate(mark.nodes);
        self.size = mark.size;
        self.trial += 1;
    }

    pub(super) fn round(&mut self, source: &NaturalLoop, entry: PendingEdge) -> LoopRound {
        let mut exits = self.walk(source.header..=source.latch, entry, true);
        let back: Vec<_> = exits.extract_if(.., |edge| edge.to == source.header).collect();
        exits.retain(|edge| !source.contains(edge.to));
        let back = if back.is_empty() { None } else { Some(self.merge(back, source.header)) };
        LoopRound { back, exits }
    }

    pub(super) fn roll(
        &mut self,
        source: &NaturalLoop,
        entry: &PendingEdge,
        unrolling: &Unrolling,
    ) -> RolledLoop {
        let mut entry = entry.clone();
        entry.state.unread_stores.clear();
        let written = source.written(self.code).into_iter();
        let mut changing: Vec<_> =
            written.map(|register| WordSlot::Row(self.row_of(register))).collect();
        let is_hurried = !self.has_time();
        if is_hurried {
            entry.state.forget(|location| !is_in_registers(location));
            changing
                .extend(entry.state.memory.iter().map(|&(location, _)| WordSlot::Memory(location)));
        }

        loop {
            let mark = self.mark();
            let rolled = self.roll_once(source, &entry, &changing, unrolling);
            let Some(back) = &rolled.last.back else { return rolled };
            let mut is_settled = true;
            for location in differences(&rolled.at_header, &back.state) {
                let slot = WordSlot::Memory(location);
                if back.state.get(slot).is_none() && !is_in_registers(&location) {
                    entry.state.forget(|known| *known == location);
                    changing.retain(|known| *known != slot);
                    is_settled = false;
                } else if !changing.contains(&slot) {
                    changing.push(slot);
                    is_settled = false;
                }
            }
            if is_settled || is_hurried {
                self.close_loop(NodeId(mark.nodes as u32), back, &rolled.phis);
                return rolled;
            }
            self.rewind(mark);
        }
    }

    fn roll_once(
        &mut self,
        source: &NaturalLoop,
        entry: &PendingEdge,
        changing: &[WordSlot],
        unrolling: &Unrolling,
    ) -> RolledLoop {
        let outer_rank = self.graph.values.count() as u32;
        let mut edge = entry.clone();
        let mut phis = Vec::new();
        for &slot in changing {
            let Some(initial) = self.content(&entry.state, slot) else { continue };
            let phi = self.graph.values.phi(vec![initial]);
            let zeros = self.graph.values[initial].zeros;
            let step = unrolling.steps.iter().find(|(counter, _)| *counter == slot);
            let stride = step
                .map_or(1, |(_, step)| step.wrapping_mul(i64::from(unrolling.extra_copies) + 1));
            let definition = self.graph.values.definition_mut(phi);
            definition.zeros = zeros.min(stride.trailing_zeros() as u8);
            definition.is_predicate = false;
            definition.rank = outer_rank + 1;
            edge.state.set(slot, phi);
            edge.phis.push(phi);
            phis.push((slot, phi));
        }
        let at_header = edge.state.clone();

        self.loop_depth += 1;
        let mut last = self.round(source, edge);
        let mut exits = Vec::new();
        let mut early_exits = Vec::new();
        for _ in 0..unrolling.extra_copies {
            let test = last.only_test();
            let Some(back) = last.back.take() else { break };
            match test {
                Some(node) => early_exits.push(self.drop_branch(node)),
                None => exits.append(&mut last.exits),
            }
            last = self.round(source, back);
        }
        self.loop_depth -= 1;

        last.exits.append(&mut exits);
        if let Some(exit) = last.exits.first_mut() {
            exit.early_exits.extend(early_exits);
        }
        RolledLoop { last, at_header, phis, outer_rank }
    }

    fn drop_branch(&mut self, id: NodeId) -> NodeId {
        let node = &mut self.graph.nodes[id.index()];
        let branch = node.branch.take();
        node.requests.retain(|request| Some(request.value) != branch);
        id
    }

    fn close_loop(&mut self, header: NodeId, back: &PendingEdge, phis: &[(WordSlot, SsaValue)]) {
        for &(slot, phi) in phis {
            let next = self.content(&back.state, slot).unwrap_or(phi);
            self.graph.values.definition_mut(phi).operands.push(next);
        }
        let loop_end = NodeId(self.graph.nodes.len() as u32 - 1);
        let header = &mut self.graph.nodes[header.index()];
        header.latches.clone_from(&back.from);
        header.loop_end = Some(loop_end);
    }

    /// What a value of a loop's header is in the round after.
    pub(super) fn in_next_round(
        &mut self,
        value: SsaValue,
        rolled: &RolledLoop,
    ) -> Option<SsaValue> {
        let values = &self.graph.values;
        if values[value].kind == ValueKind::Pinned(PinnedOp::Phi) {
            let is_own = rolled.phis.iter().any(|&(_, phi)| phi == value);
            return values[value].operands.get(1).copied().filter(|_| is_own);
        }
        let &[low, high] = &values[value].operands[..] else { return None };
        if values.as_pure(value) != Some(PureOp::Pack) {
            return None;
        }
        let low = self.in_next_round(low, rolled)?;
        let high = self.in_next_round(high, rolled)?;
        Some(self.graph.values.pack(low, high))
    }
}

/// The memory that a round leaves other than it found it. What it only comes to know is no change.
fn differences(before: &KnownState, after: &KnownState) -> Vec<MemoryLocation> {
    let changed = before
        .memory
        .iter()
        .filter(|&&(location, value)| after.get(WordSlot::Memory(location)) != Some(value));
    let written = after.memory.iter().filter(|(location, _)| {
        is_in_registers(location) && before.get(WordSlot::Memory(*location)).is_none()
    });
    changed.chain(written).map(|&(location, _)| location).collect()
}
