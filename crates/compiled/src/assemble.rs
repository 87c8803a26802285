//! Writes scheduled regions as a [`Kernel`]: phis vanish, and results that take a varying time get
//! the scoreboards by which they are waited for.

use rustc_hash::FxHashMap;

use crate::graph::KernelGraph;
use crate::kernel::{
    Kernel, KernelNode, KernelRegion, Operation, OperationAction, RegionId, SCOREBOARDS,
};
use crate::regions::RegionDraft;
use crate::select::DraftOperation;
use crate::values::SsaValue;

/// The last scoreboards are for results that only a later region waits for.
const LOCAL_SCOREBOARDS: usize = 24;

pub fn assemble(graph: &KernelGraph, drafts: Vec<RegionDraft>, registers: u32) -> Kernel {
    let mut assembler = Assembler::default();
    let producers: Vec<_> = drafts.iter().map(|region| assembler.note_pending(region)).collect();
    assembler.follow_phis(&drafts);
    let regions = drafts
        .iter()
        .zip(producers)
        .map(|(region, producers)| assembler.region(region, &producers));
    let nodes = nodes(graph, &drafts);
    let any_copy = graph.ids().map(|id| (graph.node(id).block, id)).collect();
    Kernel { nodes, regions: regions.collect(), any_copy, registers }
}

fn nodes(graph: &KernelGraph, regions: &[RegionDraft]) -> Vec<KernelNode> {
    let mut nodes = Vec::new();
    for (number, region) in (0..).zip(regions) {
        for (node, &guard) in graph.nodes[region.nodes.clone()].iter().zip(&region.guards) {
            nodes.push(KernelNode {
                block: node.block,
                region: RegionId(number),
                guard,
                successors: Vec::new(),
                user_pc: node.user_pc,
            });
        }
    }

    for (id, node) in graph.ids().zip(&graph.nodes) {
        for from in node.predecessors.iter().chain(&node.early_exits).chain(&node.latches) {
            nodes[from.index()].successors.push(id);
        }
    }
    nodes
}

fn is_real(draft: &DraftOperation) -> bool {
    draft.cost.instructions > 0
}

/// What an operation reads, seen through the phis of its region.
#[derive(Clone, Default)]
struct Producers {
    /// The places of real operations in the region's drafts.
    inside: Vec<usize>,
    outside: Vec<SsaValue>,
}

/// Hands out the scoreboards that last beyond a region.
#[derive(Default)]
struct Assembler {
    /// For values that may still be on their way when their region ends, their scoreboards.
    pending: FxHashMap<SsaValue, u32>,
    lasting_count: usize,
}

impl Assembler {
    /// Gives a scoreboard to each result that its own region does not wait for.
    fn note_pending(&mut self, region: &RegionDraft) -> Vec<Producers> {
        let drafts = &region.operations;
        let mut places: FxHashMap<SsaValue, usize> = FxHashMap::default();
        let mut all: Vec<Producers> = Vec::new();
        let mut is_awaited = vec![false; drafts.len()];
        for (index, draft) in drafts.iter().enumerate() {
            let mut producers = Producers::default();
            for input in &draft.inputs {
                match places.get(input) {
                    Some(&place) if is_real(&drafts[place]) => producers.inside.push(place),
                    Some(&place) => {
                        producers.inside.extend(&all[place].inside);
                        producers.outside.extend(&all[place].outside);
                    }
                    None => producers.outside.push(*input),
                }
            }
            producers.inside.sort_unstable();
            producers.inside.dedup();
            producers.outside.sort_unstable();
            producers.outside.dedup();

            for &place in producers.inside.iter().filter(|_| is_real(draft)) {
                is_awaited[place] = true;
            }
            places.insert(draft.value, index);
            all.push(producers);
        }

        for (draft, _) in drafts.iter().zip(is_awaited).filter(|&(_, is_awaited)| !is_awaited) {
            if draft.action.has_varying_latency() && draft.rows > 0 {
                let scoreboard =
                    LOCAL_SCOREBOARDS + self.lasting_count % (SCOREBOARDS - LOCAL_SCOREBOARDS);
                self.pending.insert(draft.value, 1 << scoreboard);
                self.lasting_count += 1;
            }
        }
        all
    }

    /// A phi is on its way for as long as any of its inputs is.
    fn follow_phis(&mut self, regions: &[RegionDraft]) {
        let drafts =
            || regions.iter().flat_map(|region| region.incoming.iter().chain(&region.operations));
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for phi in drafts().filter(|draft| !is_real(draft)) {
                let scoreboards = self.scoreboards_of(&phi.inputs);
                if scoreboards != 0 {
                    has_changed |= self.pending.insert(phi.value, scoreboards) != Some(scoreboards);
                }
            }
        }
    }

    fn scoreboards_of(&self, values: &[SsaValue]) -> u32 {
        values.iter().filter_map(|value| self.pending.get(value)).fold(0, |all, more| all | more)
    }

    fn region(&self, region: &RegionDraft, producers: &[Producers]) -> KernelRegion {
        let drafts = &region.operations;
        let mut operations: Vec<Operation> = Vec::new();
        // For each draft: its place among the operations, and the scoreboard of its result until
        // something has waited for that.
        let mut places = vec![0; drafts.len()];
        let mut unawaited = vec![0u32; drafts.len()];
        let mut in_use = 0u32;
        let mut awaited_from_outside = 0;
        for (index, draft) in drafts.iter().enumerate().filter(|(_, draft)| is_real(draft)) {
            let Producers { inside, outside } = &producers[index];
            let mut awaits = self.scoreboards_of(outside) & !awaited_from_outside;
            awaited_from_outside |= awaits;
            for &producer in inside {
                awaits |= std::mem::take(&mut unawaited[producer]);
            }
            in_use &= !awaits;

            let mut signals = self.pending.get(&draft.value).map(|bit| bit.trailing_zeros() as u8);
            if signals.is_none() && draft.rows > 0 && draft.action.has_varying_latency() {
                // If no scoreboard is left, the result shares one, and a wait is then for both.
                let scoreboard = (in_use.trailing_ones() as usize).min(LOCAL_SCOREBOARDS - 1);
                in_use |= 1 << scoreboard;
                unawaited[index] = 1 << scoreboard;
                signals = Some(scoreboard as u8);
            }

            let fixed =
                inside.iter().filter(|&&producer| !drafts[producer].action.has_varying_latency());
            let inputs = fixed.map(|&producer| places[producer]).collect();
            places[index] = operations.len();
            let DraftOperation { action, cost, node, source, user_pc, .. } = *draft;
            let signals = signals
                .filter(|_| !matches!(action, OperationAction::Spill | OperationAction::Reload));
            operations.push(Operation {
                action,
                cost,
                node,
                source,
                user_pc,
                inputs,
                awaits,
                signals,
            });
        }
        KernelRegion { operations }
    }
}
