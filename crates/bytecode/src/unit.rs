//! Which part of an SM runs each instruction.

use super::{Effect, Instruction};

/// The hardware that an instruction needs, which decides its cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Unit {
    /// A compiler would remove it: a move, or the bookkeeping of an inlined call.
    Free,
    Arithmetic,
    Double,
    Conversion,
    Special,
    Divide,
    Math,
    /// A branch around so little code that hardware would predicate it.
    Predicate,
    Branch,
    Memory,
    Shuffle,
    Sync,
}

impl Unit {
    pub fn of(instruction: &Instruction) -> Self {
        use warpscope_lang::ops::Op::*;
        match instruction {
            Instruction::Divide(_) => Self::Divide,
            Instruction::Compute(computation) => match computation.op {
                Move32 | Move64 => Self::Free,
                AddF64 | SubF64 | MulF64 | FmaF64 | MinF64 | MaxF64 | EqF64 | NeF64 | LtF64
                | LeF64 | GtF64 | GeF64 => Self::Double,
                F32ToI32 | F32ToU32 | F32ToI64 | F32ToU64 | F64ToI32 | F64ToU32 | F64ToI64
                | F64ToU64 | F64ToF32 | F32ToF64 | I64ToF32 | U64ToF32 | I32ToF64 | U32ToF64
                | I64ToF64 | U64ToF64 | Popcount32 | Popcount64 | LeadingZeros32
                | LeadingZeros64 | FirstSet32 | FirstSet64 | Reverse32 | Reverse64 => {
                    Self::Conversion
                }
                RsqrtF32 | SqrtF32 => Self::Special,
                DivF32 => Self::Divide,
                DivF64 | SqrtF64 | RsqrtF64 => Self::Math,
                // A compiler turns division by a constant into a few multiplications.
                op if op.divides_integers() => Self::Conversion,
                _ => Self::Arithmetic,
            },
            Instruction::Math { function, .. } if function.is_cheap() => Self::Conversion,
            Instruction::Math { .. } | Instruction::Library { .. } => Self::Math,
            Instruction::Load(_) | Instruction::Store(_) | Instruction::Update(_) => Self::Memory,
            Instruction::Call { .. }
            | Instruction::Return
            | Instruction::Allocate(_)
            | Instruction::Undefine { .. }
            | Instruction::Depart { .. } => Self::Free,
            Instruction::Exchange(exchange) if exchange.result.count > 0 => Self::Shuffle,
            Instruction::Arrive { .. } | Instruction::Fence(_) => Self::Sync,
            other if other.effect() == Effect::Branches => Self::Branch,
            _ => Self::Arithmetic,
        }
    }

    /// The unit of each instruction, with short branches predicated.
    pub fn of_all(code: &super::Code) -> Vec<Self> {
        let mut units: Vec<_> = code.instructions.iter().map(Self::of).collect();
        for pc in code.first_device_pc as usize..units.len() {
            let join = code.flow.join_after(pc as u32) as usize;
            if !matches!(code.instructions[pc], Instruction::Branch { .. })
                || !(pc + 1..=pc + 16).contains(&join)
            {
                continue;
            }
            let is_straight = (pc..join).all(|at| match code.instructions[at] {
                Instruction::Call { .. }
                | Instruction::Switch { .. }
                | Instruction::Arrive { .. }
                | Instruction::Library { .. } => false,
                other => other.target().is_none_or(|to| (at + 1..=join).contains(&(to as usize))),
            });
            if is_straight {
                units[pc] = Self::Predicate;
                for at in pc..join {
                    if matches!(code.instructions[at], Instruction::Jump { .. }) {
                        units[at] = Self::Free;
                    }
                }
            }
        }
        units
    }
}
