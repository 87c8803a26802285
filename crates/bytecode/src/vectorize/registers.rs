//! The registers that an instruction of a loop reads and writes, as sets.

use crate::{Effect, Instruction, RegisterRows};

/// A set of the loop's registers, with one bit for each.
pub type RegisterSet = u128;

pub fn set_of(rows: RegisterRows) -> RegisterSet {
    rows.iter().fold(0, |set, register| set | 1 << register.0)
}

pub fn union(sets: impl IntoIterator<Item = RegisterSet>) -> RegisterSet {
    sets.into_iter().fold(0, |all, set| all | set)
}

pub fn members(set: RegisterSet) -> Vec<usize> {
    (0..RegisterSet::BITS as usize).filter(|row| set >> row & 1 == 1).collect()
}

pub fn has_vector_form(instruction: &Instruction) -> bool {
    use Instruction::*;
    let stays_in_registers = matches!(
        instruction,
        Compute(_) | Divide(_) | Math { .. } | Locate { .. } | Branch { .. } | Jump { .. }
    );
    stays_in_registers || matches!(instruction.effect(), Effect::Reads | Effect::Writes)
}

/// The result and then the inputs. Of an instruction with no vector form, only the result matters.
pub fn operands(instruction: &Instruction) -> Vec<RegisterRows> {
    let mut operands = vec![instruction.defs()];
    if has_vector_form(instruction) {
        operands.extend(instruction.uses());
    }
    operands
}

pub fn writes(instruction: &Instruction) -> RegisterSet {
    set_of(instruction.defs())
}

pub fn reads(instruction: &Instruction) -> RegisterSet {
    union(operands(instruction).into_iter().skip(1).map(set_of))
}
