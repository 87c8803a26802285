//! The registers that decide nothing within a small loop, such as a count of failed tries. A loop
//! whose other registers repeat will go on for ever.

use std::ops::Range;

use crate::{Code, Effect, Instruction, Pc, Reg};

/// A loop of more instructions than this is taken to have no counters.
const LONGEST_LOOP: usize = 64;

/// The registers that a loop on the device reads only to update them.
pub fn counters(instructions: Range<Pc>, code: &Code) -> Vec<Reg> {
    let body = &code.instructions[instructions.start as usize..instructions.end as usize];
    let is_opaque = |instruction: &Instruction| {
        matches!(instruction.effect(), Effect::Anything | Effect::Meets)
    };
    if instructions.start < code.first_device_pc
        || body.len() > LONGEST_LOOP
        || body.iter().any(is_opaque)
    {
        return Vec::new();
    }
    let mut counters = Vec::new();
    for update in body.iter().filter(|instruction| is_update(instruction)) {
        let updated = update.defs();
        let is_own = |other: &Instruction| is_update(other) && other.defs().first == updated.first;
        for register in updated.iter() {
            let reads =
                |other: &Instruction| other.uses().iter().any(|rows| rows.contains(register));
            if body.iter().all(|other| is_own(other) || !reads(other)) {
                counters.push(register);
            }
        }
    }
    counters
}

/// Whether an instruction is like `x += y`.
fn is_update(instruction: &Instruction) -> bool {
    matches!(instruction, Instruction::Compute(update) if update.operands.contains(&update.result))
}
