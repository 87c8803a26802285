//! Plain loads that only fetch the value that an `atomicCAS` starts from.
//!
//! A stale guess costs another round of the loop and no more, and NVIDIA's own examples are written
//! so. The value is followed along every path. It may feed the swap and decide whether to try one,
//! but must go nowhere else until it has been compared with what the swap found.

use rustc_hash::FxHashSet;
use warpscope_lang::intrinsic::AtomicOp;
use warpscope_lang::ir::FunctionId;

use crate::code::analysis::{callee, reachable_instructions};
use crate::code::{Code, Effect, Instruction, Load, Pc, Processor, Reg, RegisterRows, Store};

/// A value that is still about after this many steps is taken to be more than a guess.
const MAX_STEPS: usize = 2000;

pub fn is_swap(instruction: &Instruction) -> bool {
    matches!(instruction, Instruction::Update(update) if update.atomic == AtomicOp::CompareAndSwap)
}

/// The loads in device code that are only guesses.
pub fn first_guesses(code: &Code) -> FxHashSet<Pc> {
    let mut guesses = FxHashSet::default();
    for id in code.functions.keys() {
        let Some(function) = code.function(id, Processor::Device) else { continue };
        let all = function.entry..function.end;
        if all.clone().any(|pc| is_swap(code.instruction(pc))) {
            guesses.extend(all.filter(|&pc| is_first_guess(code, id, pc)));
        }
    }
    guesses
}

/// Some registers, by number. They are kept sorted, so that equal sets compare and hash as equal.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct SortedRegisters(Vec<u32>);

impl SortedRegisters {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn overlaps(&self, rows: RegisterRows) -> bool {
        rows.iter().any(|register| self.0.binary_search(&register.0).is_ok())
    }

    /// Puts some registers in, or takes them out.
    fn set(&mut self, rows: RegisterRows, is_member: bool) {
        for register in rows.iter() {
            match self.0.binary_search(&register.0) {
                Err(place) if is_member => self.0.insert(place, register.0),
                Ok(place) if !is_member => _ = self.0.remove(place),
                _ => {}
            }
        }
    }
}

/// A local in memory, as a load or a store reaches it.
#[derive(Clone, Copy)]
struct LocalInMemory {
    /// The registers that point to it. In a [`ValueTrail`] they stand for what it holds.
    pointer: RegisterRows,
    bytes: u64,
}

/// Where the value has got to on one path.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct ValueTrail {
    function: FunctionId,
    pc: Pc,
    /// What came of the value.
    guessed: SortedRegisters,
    /// What came of the result of a swap.
    found: SortedRegisters,
    has_swapped: bool,
}

impl ValueTrail {
    fn new(function: FunctionId, pc: Pc, value: RegisterRows) -> Self {
        let mut trail = Self { function, pc, ..Self::default() };
        trail.guessed.set(value, true);
        trail
    }
}

fn is_first_guess(code: &Code, function: FunctionId, pc: Pc) -> bool {
    let load @ Instruction::Load(_) = code.instruction(pc) else { return false };

    let mut pending = vec![ValueTrail::new(function, pc + 1, load.defs())];
    let mut visited = FxHashSet::default();
    let mut is_expected = false;
    while let Some(trail) = pending.pop() {
        if trail.guessed.is_empty() || !visited.insert(trail.clone()) {
            continue;
        }
        if let Instruction::Update(update) = code.instruction(trail.pc) {
            is_expected |= trail.guessed.overlaps(update.expected.rows(1));
        }
        if visited.len() > MAX_STEPS || !follow(code, trail, &mut pending) {
            return false;
        }
    }
    is_expected
}

/// Adds where a trail leads after one instruction. False if the value does more than a guess may.
fn follow(code: &Code, mut trail: ValueTrail, pending: &mut Vec<ValueTrail>) -> bool {
    let instruction = code.instruction(trail.pc);
    let local = local_of(code, trail.function, trail.pc);
    // A store to a local does not use what the local held before.
    let uses = match *instruction {
        Instruction::Store(store) if local.is_some() => vec![store.value.rows(store.access.rows())],
        _ => instruction.uses(),
    };
    let uses_guess = uses.iter().any(|&rows| trail.guessed.overlaps(rows));
    let uses_found = uses.iter().any(|&rows| trail.found.overlaps(rows));
    let is_pure = matches!(instruction.effect(), Effect::None | Effect::Branches);
    // The guess meets what the swap found, and is from here on as good as that.
    if uses_guess && uses_found && is_pure {
        return true;
    }

    let is_allowed = match *instruction {
        Instruction::Exit => return true,
        Instruction::Return => {
            pending.extend(trails_in_callers(code, &trail));
            return true;
        }
        Instruction::Update(update) if is_swap(instruction) => {
            trail.has_swapped |= uses_guess;
            !trail.guessed.overlaps(update.pointer.rows(2))
        }
        Instruction::Branch { .. } | Instruction::Switch { .. } => !trail.has_swapped,
        Instruction::Call { function, .. } => !uses_guess || only_computes(code, function),
        _ => is_pure || local.is_some(),
    };
    if uses_guess && !is_allowed {
        return false;
    }

    let is_swap = is_swap(instruction);
    trail.guessed.set(instruction.defs(), uses_guess && !is_swap);
    trail.found.set(instruction.defs(), uses_found || (is_swap && trail.has_swapped));
    if let Instruction::Store(store) = instruction
        && let Some(local) = local
    {
        let is_partial = local.bytes > store.access.width.into();
        let keeps_guess = is_partial && trail.guessed.overlaps(local.pointer);
        trail.guessed.set(local.pointer, uses_guess || keeps_guess);
        trail.found.set(local.pointer, uses_found);
    }
    add_successors(code, trail, pending);
    true
}

/// Adds a trail at each instruction that may run next.
fn add_successors(code: &Code, trail: ValueTrail, pending: &mut Vec<ValueTrail>) {
    let block = code.flow.block(code.flow.block_of(trail.pc));
    if trail.pc == block.last() {
        let starts = block.successors.iter().map(|&next| code.flow.block(next).start);
        pending.extend(starts.map(|pc| ValueTrail { pc, ..trail.clone() }));
    } else {
        pending.push(ValueTrail { pc: trail.pc + 1, ..trail });
    }
}

/// The local that a load or a store uses, as in `*(float *)&guess`.
fn local_of(code: &Code, function: FunctionId, pc: Pc) -> Option<LocalInMemory> {
    let (Instruction::Load(Load { address, .. }) | Instruction::Store(Store { address, .. })) =
        code.instruction(pc)
    else {
        return None;
    };
    let entry = code.function(function, Processor::Device)?.entry;
    let mut earlier = code.instructions[entry as usize..pc as usize].iter();
    let last_change = earlier.rfind(|instruction| instruction.defs().contains(address.base))?;
    let Instruction::Allocate(allocation) = last_change else { return None };
    let bytes = code.objects[allocation.object as usize].ty.size()?;
    Some(LocalInMemory { pointer: address.base.rows(2), bytes })
}

/// Whether a call is of a known function that writes no memory.
fn only_computes(code: &Code, function: Reg) -> bool {
    let Some(callee) = callee(code, function) else { return false };
    reachable_instructions(code, callee).into_iter().all(|pc| {
        let effect = code.instruction(pc).effect();
        effect == Effect::Calls || !effect.may_write()
    })
}

/// Where a guess goes on if a function returns it, in the first registers of its frame.
fn trails_in_callers(code: &Code, returning: &ValueTrail) -> Vec<ValueTrail> {
    let mut trails = Vec::new();
    for id in code.functions.keys() {
        let Some(caller) = code.function(id, Processor::Device) else { continue };
        for pc in caller.entry..caller.end {
            if let Instruction::Call { function, result, .. } = *code.instruction(pc)
                && callee(code, function).is_none_or(|callee| callee == returning.function)
                && returning.guessed.overlaps(Reg(0).rows(result.count))
            {
                trails
                    .push(ValueTrail { has_swapped: true, ..ValueTrail::new(id, pc + 1, result) });
            }
        }
    }
    trails
}
