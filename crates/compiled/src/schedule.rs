//! Orders the operations of a region: loads as early as possible, and otherwise whatever can issue
//! soonest, for as long as there are registers to hold the results.

use rustc_hash::FxHashMap;

use crate::kernel::OperationAction;
use crate::select::DraftOperation;
use crate::values::SsaValue;

/// An operation moves at most this far ahead.
const WINDOW: usize = 200;
/// What the compiler assumes of results that take a varying time.
const GLOBAL_LATENCY: u32 = 300;
const ON_CHIP_LATENCY: u32 = 60;

/// The registers in use at some point of a region.
#[derive(Clone)]
pub struct RegisterPressure {
    alive: u32,
    /// For the values that die in the region, their registers and how many uses are to come.
    dying: FxHashMap<SsaValue, (u8, u32)>,
}

impl RegisterPressure {
    pub fn new(alive: u32) -> Self {
        Self { alive, dying: FxHashMap::default() }
    }

    pub fn add_last_use(&mut self, value: SsaValue, rows: u8) {
        let (_, uses) = self.dying.entry(value).or_insert((rows, 0));
        *uses += 1;
    }

    fn after(&self, operation: &DraftOperation) -> u32 {
        let inputs = operation.inputs.iter().filter_map(|input| self.dying.get(input));
        let freed: u32 =
            inputs.filter(|(_, uses)| *uses == 1).map(|&(rows, _)| u32::from(rows)).sum();
        (self.alive + u32::from(operation.rows)).saturating_sub(freed)
    }

    fn pass(&mut self, operation: &DraftOperation) {
        self.alive = self.after(operation);
        for input in &operation.inputs {
            if let Some((_, uses)) = self.dying.get_mut(input) {
                *uses -= 1;
            }
        }
    }

    /// The most registers in use when operations run in this order.
    pub fn peak(&self, operations: &[DraftOperation]) -> u32 {
        let mut pressure = self.clone();
        let mut peak = self.alive;
        for operation in operations {
            pressure.pass(operation);
            peak = peak.max(pressure.alive + scratch_registers(operation));
        }
        peak
    }
}

/// What a long sequence of instructions needs for itself.
fn scratch_registers(operation: &DraftOperation) -> u32 {
    let doubles = u32::from(operation.cost.pipes[crate::Pipe::Double as usize] > 1);
    (u32::from(operation.cost.instructions) / 4).min(6) << doubles
}

fn latency(operation: &DraftOperation) -> u32 {
    let is_on_chip = operation.location.is_none_or(|location| location.root.is_on_chip());
    if !operation.action.has_varying_latency() {
        operation.cost.latency.into()
    } else if is_on_chip {
        ON_CHIP_LATENCY
    } else {
        GLOBAL_LATENCY
    }
}

/// Whether nothing moves past an operation, in either direction.
fn stays_in_place(operation: &DraftOperation) -> bool {
    use OperationAction::*;
    operation.cost.branches
        || matches!(operation.action, Fence(_) | Copies(_) | Clock | Branch | Arrive | Exit)
}

fn must_stay_in_order(earlier: &DraftOperation, later: &DraftOperation) -> bool {
    let Some((first, second)) = earlier.location.zip(later.location) else { return false };
    let writes =
        |operation: &DraftOperation| !matches!(operation.action, OperationAction::Load { .. });
    earlier.is_ordered && later.is_ordered
        || (writes(earlier) || writes(later)) && first.may_overlap(&second)
}

pub fn reorder(operations: &mut Vec<DraftOperation>, mut pressure: RegisterPressure, budget: u32) {
    let mut ordered = Vec::with_capacity(operations.len());
    for stretch in operations.split_inclusive(stays_in_place) {
        let fixed = stretch.last().filter(|last| stays_in_place(last));
        let movable = &stretch[..stretch.len() - usize::from(fixed.is_some())];
        for index in order(movable, &mut pressure, budget) {
            ordered.push(movable[index].clone());
        }
        if let Some(fixed) = fixed {
            pressure.pass(fixed);
            ordered.push(fixed.clone());
        }
    }
    *operations = ordered;
}

/// For each operation, the later ones that wait for it, and how many cycles.
fn followers(operations: &[DraftOperation]) -> Vec<Vec<(usize, u32)>> {
    let mut followers = vec![Vec::new(); operations.len()];
    let mut places = FxHashMap::default();
    let mut accesses: Vec<usize> = Vec::new();
    for (index, operation) in operations.iter().enumerate() {
        for &earlier in operation.inputs.iter().filter_map(|input| places.get(input)) {
            let earlier: usize = earlier;
            followers[earlier].push((index, latency(&operations[earlier])));
        }
        places.insert(operation.value, index);
        if operation.location.is_some() {
            for &earlier in accesses.iter().rev().take_while(|&&earlier| earlier + WINDOW > index) {
                if must_stay_in_order(&operations[earlier], operation) {
                    followers[earlier].push((index, 0));
                }
            }
            accesses.push(index);
        }
    }
    followers
}

fn order(
    operations: &[DraftOperation],
    pressure: &mut RegisterPressure,
    budget: u32,
) -> Vec<usize> {
    let followers = followers(operations);
    let mut blockers = vec![0u32; operations.len()];
    for &(follower, _) in followers.iter().flatten() {
        blockers[follower] += 1;
    }

    let mut ready_at = vec![0; operations.len()];
    let mut ready: Vec<_> = (0..operations.len()).filter(|&index| blockers[index] == 0).collect();
    let mut order = Vec::new();
    let mut now = 0;
    // `ready` stays sorted, so its first is the oldest of all that are left, and may always go.
    while let Some(&oldest) = ready.first() {
        let within_reach = ready.iter().copied().take_while(|&index| index < oldest + WINDOW);
        let fits = |&index: &usize| {
            let operation = &operations[index];
            let is_roomy = pressure.alive + u32::from(operation.rows) <= budget;
            index == oldest || is_roomy || pressure.after(operation) <= pressure.alive.max(budget)
        };
        let urgency = |&index: &usize| {
            (ready_at[index].max(now), !operations[index].action.has_varying_latency(), index)
        };
        let chosen = within_reach.filter(fits).min_by_key(urgency).unwrap_or(oldest);

        ready.retain(|&index| index != chosen);
        order.push(chosen);
        pressure.pass(&operations[chosen]);
        now = now.max(ready_at[chosen]);
        for &(follower, cycles) in &followers[chosen] {
            ready_at[follower] = ready_at[follower].max(now + cycles);
            blockers[follower] -= 1;
            if blockers[follower] == 0 {
                ready.insert(ready.partition_point(|&index| index < follower), follower);
            }
        }
        now += u32::from(operations[chosen].cost.busy);
    }
    order
}
