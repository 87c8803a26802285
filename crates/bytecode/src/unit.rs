//! Which part of an SM runs each instruction.

use super::Opcode;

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
    pub fn of(opcode: Opcode) -> Self {
        use warpscope_lang::ops::Op::*;
        match opcode {
            Opcode::Alu(op) | Opcode::Divide(op) => match op {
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
                _ if op.divides_integers() && opcode == Opcode::Alu(op) => Self::Conversion,
                _ if op.divides_integers() => Self::Divide,
                _ => Self::Arithmetic,
            },
            Opcode::Math(function) if function.is_cheap() => Self::Conversion,
            Opcode::Math(_) | Opcode::Library => Self::Math,
            Opcode::Load | Opcode::Store | Opcode::Atomic(_) => Self::Memory,
            Opcode::Call
            | Opcode::Return
            | Opcode::Allocate
            | Opcode::Reallocate
            | Opcode::Undefine
            | Opcode::Depart(_) => Self::Free,
            Opcode::Offset
            | Opcode::Coordinate(_)
            | Opcode::ActiveMask
            | Opcode::Clock
            | Opcode::Exit => Self::Arithmetic,
            Opcode::Collective => Self::Shuffle,
            Opcode::Arrive | Opcode::Fence(_) => Self::Sync,
            _ => Self::Branch,
        }
    }
}
