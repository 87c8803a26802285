//! How many registers a thread needs. The count follows from which values are alive together, and
//! in turn limits how early loads can be issued.

use warpscope_lang::ir::Function;

use crate::costs::plain;
use crate::graph::KernelGraph;
use crate::kernel::OperationAction;
use crate::regions::RegionDraft;
use crate::schedule::{self, RegisterPressure};
use crate::select::DraftOperation;
use crate::values::SsaValue;

const FEWEST: u32 = 16;
const MOST: u32 = 255;
const REGISTERS_PER_SM: u32 = 65_536;
/// The stack pointer, two that hardware keeps, and one that alignment wastes.
const RESERVED: u32 = 4;
/// The compiler takes the first of these that leaves it some room to move loads in. Each is the
/// most that lets some number of warps be resident.
const BUDGETS: [u32; 11] = [32, 40, 48, 56, 64, 72, 80, 96, 128, 168, MOST];
const ROOM_FOR_LOADS: u32 = 2;

/// The most registers with which the blocks that `__launch_bounds__` asks for fit on an SM.
pub fn allowed(kernel: &Function) -> u32 {
    let Some(threads) = kernel.max_threads else { return MOST };
    let resident = threads.clamp(1, 1024).next_multiple_of(128)
        * kernel.tuning.min_blocks.unwrap_or(1).clamp(1, 32);
    (REGISTERS_PER_SM / resident / 8 * 8).clamp(FEWEST, MOST)
}

/// Schedules every region, spills what exceeds `limit`, and gives the registers that are used.
pub fn allocate(graph: &KernelGraph, regions: &mut [RegionDraft], limit: u32) -> u32 {
    let lifetimes = Lifetimes::of(graph, regions);
    let pressures: Vec<_> = regions
        .iter()
        .enumerate()
        .map(|(index, region)| lifetimes.pressure(index, region))
        .collect();
    let needs: Vec<_> = regions
        .iter()
        .zip(&pressures)
        .map(|(region, pressure)| pressure.peak(&region.operations) + RESERVED)
        .collect();

    let needed = needs.iter().copied().fold(0, u32::max);
    let budget = BUDGETS
        .into_iter()
        .find(|&budget| budget >= needed + ROOM_FOR_LOADS)
        .unwrap_or(MOST)
        .min(limit);

    let mut used = FEWEST;
    for ((region, pressure), need) in regions.iter_mut().zip(&pressures).zip(needs) {
        schedule::reorder(
            &mut region.operations,
            pressure.clone(),
            budget.saturating_sub(RESERVED),
        );
        used = used.max(pressure.peak(&region.operations) + RESERVED);
        spill(&mut region.operations, need, limit.max(FEWEST));
    }
    used.min(budget)
}

/// Spreads stores and loads over a region that needs more registers than it may have. The share of
/// its operations whose result has to go to memory is that of the registers which do not fit.
fn spill(operations: &mut Vec<DraftOperation>, need: u32, limit: u32) {
    let count = operations.len() * need.saturating_sub(limit) as usize / need as usize;
    let spacing = operations.len() / count.max(1);
    for place in (0..count).rev().map(|number| number * spacing) {
        for action in [OperationAction::Reload, OperationAction::Spill] {
            let draft = DraftOperation {
                value: SsaValue::default(),
                action,
                cost: plain(1, 0),
                inputs: Vec::new(),
                source: None,
                location: None,
                rows: 0,
                ..operations[place].clone()
            };
            operations.insert(place, draft);
        }
    }
}

/// Points in a kernel: `2 * region` is within that region, and one more is past its end.
type LifetimePoint = usize;

/// Each value lives from its region to the last point that needs it, in the order of regions.
struct Lifetimes {
    born_in: Vec<usize>,
    last_needed: Vec<LifetimePoint>,
    rows: Vec<u8>,
    /// For each region, the registers of the values that are alive as it starts.
    alive_at_start: Vec<u32>,
}

impl Lifetimes {
    fn of(graph: &KernelGraph, regions: &[RegionDraft]) -> Self {
        let count = graph.values.count();
        let mut lifetimes = Self {
            born_in: vec![0; count],
            last_needed: vec![0; count],
            rows: vec![0; count],
            alive_at_start: Vec::new(),
        };
        let region_of = |node: usize| regions.partition_point(|region| region.nodes.end <= node);
        let mut loops = Vec::new();
        for (index, region) in regions.iter().enumerate() {
            if let Some(end) = graph.nodes[region.nodes.start].loop_end {
                loops.push((index, region_of(end.index())));
            }
            for draft in region.incoming.iter().chain(&region.operations) {
                lifetimes.born_in[draft.value.index()] = index;
                lifetimes.rows[draft.value.index()] = draft.rows;
            }
        }

        let mut starts_a_loop = vec![false; count];
        for (index, region) in regions.iter().enumerate() {
            let is_around = |&(first, last): &(usize, usize)| (first..=last).contains(&index);
            let around: Vec<_> = loops.iter().copied().filter(is_around).collect();
            let own_loop = around.last().filter(|(first, _)| *first == index);
            let outer_loops = &around[..around.len() - usize::from(own_loop.is_some())];
            for &input in region.incoming.iter().flat_map(|phi| &phi.inputs) {
                // A way round a loop leaves the first value in the loop's own register.
                if own_loop.is_none() && starts_a_loop[input.index()] {
                    continue;
                }
                starts_a_loop[input.index()] |= own_loop.is_some();
                let from = if lifetimes.born_in[input.index()] < index {
                    index - 1
                } else {
                    own_loop.map_or(index, |&(_, last)| last)
                };
                lifetimes.need(input, 2 * from + 1, outer_loops);
            }
            for &input in region.operations.iter().flat_map(|operation| &operation.inputs) {
                lifetimes.need(input, 2 * index, &around);
            }
        }
        lifetimes.add_up(regions.len());
        lifetimes
    }

    /// A value from before a loop is needed in all of its rounds.
    fn need(&mut self, value: SsaValue, point: LifetimePoint, loops_around: &[(usize, usize)]) {
        let entered =
            loops_around.iter().filter(|&&(first, _)| self.born_in[value.index()] < first);
        let point = entered.map(|&(_, last)| 2 * last + 1).fold(point, LifetimePoint::max);
        let last = &mut self.last_needed[value.index()];
        *last = point.max(*last);
    }

    fn add_up(&mut self, regions: usize) {
        let mut changes = vec![0i32; regions + 1];
        for ((&born_in, &last_needed), &rows) in
            self.born_in.iter().zip(&self.last_needed).zip(&self.rows)
        {
            if last_needed / 2 > born_in {
                changes[born_in + 1] += i32::from(rows);
                changes[last_needed / 2 + 1] -= i32::from(rows);
            }
        }
        let mut alive = 0;
        for change in changes {
            alive += change;
            self.alive_at_start.push(alive as u32);
        }
    }

    fn pressure(&self, index: usize, region: &RegionDraft) -> RegisterPressure {
        let incoming: u32 = region.incoming.iter().map(|phi| u32::from(phi.rows)).sum();
        let mut pressure = RegisterPressure::new(self.alive_at_start[index] + incoming);
        for &input in region.operations.iter().flat_map(|operation| &operation.inputs) {
            if self.last_needed[input.index()] == 2 * index {
                pressure.add_last_use(input, self.rows[input.index()]);
            }
        }
        pressure
    }
}
