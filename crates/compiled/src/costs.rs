//! What each operation costs. Counts and latencies are an H100's, from its machine code and from
//! `tests/conformance/micro`.

use strum::EnumCount;
use warpscope_lang::intrinsic::TensorFactors;
use warpscope_lang::ops::Op;

use crate::math_costs;
use crate::values::{KernelValues, PinnedOp, PureOp, SsaValue, ValueKind};

/// A unit that a scheduler feeds, and that may need several cycles for one warp.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumCount, strum::VariantArray)]
pub enum Pipe {
    Float,
    /// Logic, shifts, comparisons and selects. Plain additions fit into either this or the next.
    Integer,
    /// Multiplies integers. A result of 64 bits, or a high half, takes it twice.
    Multiply,
    Double,
    /// Approximates functions, counts bits, and converts between most types.
    Special,
    /// Adds and multiplies narrow floats, one or a pair.
    Half,
    Tensor,
}

/// What one machine operation costs, which may be a sequence of instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OperationCost {
    pub instructions: u16,
    /// The cycles for which it keeps its scheduler busy.
    pub busy: u16,
    /// How often it uses each [`Pipe`].
    pub pipes: [u8; Pipe::COUNT],
    /// The cycles from its start to its result.
    pub latency: u16,
    /// Whether it has branches of its own, so that no other instruction moves past it or into it.
    pub branches: bool,
    /// The floating-point operations of the source that it does in each lane.
    pub flops: u16,
}

/// The cycles from an arithmetic instruction to one that uses its result.
pub const LATENCY: u16 = 4;

impl Pipe {
    /// The most floating-point operations that one use does in a lane.
    pub fn peak_flops(self) -> f32 {
        let tensor_core = of_tensor_core(TensorFactors::Halves);
        match self {
            Self::Float | Self::Double => 2.0,
            Self::Half => 4.0,
            Self::Tensor => {
                f32::from(tensor_core.flops) / f32::from(tensor_core.pipes[self as usize])
            }
            Self::Integer | Self::Multiply | Self::Special => 0.0,
        }
    }
}

impl OperationCost {
    pub const FREE: Self = plain(0, 0);
    pub const ONE: Self = plain(1, LATENCY);

    pub const fn using(mut self, pipe: Pipe, times: u8) -> Self {
        self.pipes[pipe as usize] += times;
        self
    }
}

pub const fn plain(instructions: u16, latency: u16) -> OperationCost {
    OperationCost {
        instructions,
        busy: instructions,
        pipes: [0; Pipe::COUNT],
        latency,
        branches: false,
        flops: 0,
    }
}

/// A sequence of instructions, of which some are special functions and some work on doubles.
pub const fn straight(
    instructions: u16,
    busy: u16,
    special: u8,
    double: u8,
    latency: u16,
) -> OperationCost {
    OperationCost { busy, ..plain(instructions, latency) }
        .using(Pipe::Special, special)
        .using(Pipe::Double, double)
}

/// A sequence like [`straight`] that has branches. The figures are those of its usual way.
pub const fn branching(
    instructions: u16,
    busy: u16,
    special: u8,
    double: u8,
    latency: u16,
) -> OperationCost {
    OperationCost { branches: true, ..straight(instructions, busy, special, double, latency) }
}

const fn integer(instructions: u8) -> OperationCost {
    plain(instructions as u16, instructions as u16 * LATENCY).using(Pipe::Integer, instructions)
}

/// A launch by a kernel, which is mostly a wait for the runtime.
pub const LAUNCH: OperationCost = branching(200, 200, 0, 0, 13_000);
const FLOAT: OperationCost = OperationCost::ONE.using(Pipe::Float, 1);
const HALF: OperationCost = plain(1, 5).using(Pipe::Half, 1);
const DOUBLE: OperationCost = plain(1, 2 * LATENCY).using(Pipe::Double, 1);
const SPECIAL: OperationCost = straight(1, 1, 1, 0, 18);
const MULTIPLY: OperationCost = OperationCost::ONE.using(Pipe::Multiply, 1);
const WIDE_MULTIPLY: OperationCost = plain(1, 6).using(Pipe::Multiply, 2);
const LONG_MULTIPLY: OperationCost = plain(4, 16).using(Pipe::Multiply, 4);
const WIDE_ADD: OperationCost = plain(2, 2 * LATENCY).using(Pipe::Integer, 1);

/// The cost of a pure value. One that is part of another instruction, or just another name for
/// registers, has none.
pub fn of_pure(values: &KernelValues, value: SsaValue, pure: PureOp) -> Option<OperationCost> {
    let definition = &values[value];
    let is_wide = definition.rows == 2;
    Some(match pure {
        PureOp::Constant(_)
        | PureOp::Undefined
        | PureOp::Parameter(_)
        | PureOp::Banked
        | PureOp::Object(_)
        | PureOp::Part(_)
        | PureOp::Pack => return None,
        PureOp::ThreadIndex(_) | PureOp::BlockIndex(_) => plain(1, 24),
        PureOp::Offset(_) if is_wide => WIDE_ADD,
        PureOp::Offset(_) => OperationCost::ONE,
        PureOp::Scaled(factor) if is_wide && !is_narrow(values, definition.operands[0]) => {
            if factor.unsigned_abs().is_power_of_two() { WIDE_ADD } else { LONG_MULTIPLY }
        }
        PureOp::Scaled(1) if is_wide && values.as_constant(definition.operands[1]).is_some() => {
            integer(1)
        }
        PureOp::Scaled(_) if is_wide => WIDE_MULTIPLY,
        PureOp::Scaled(factor) if factor.unsigned_abs().is_power_of_two() => OperationCost::ONE,
        PureOp::Scaled(_) => MULTIPLY,
        PureOp::Compute(op) => OperationCost {
            flops: flops(op) << u8::from(is_on_pairs(values, value)),
            ..of_op(values, op, &definition.operands)?
        },
        PureOp::Reciprocal => straight(9, 10, 3, 0, 68),
        PureOp::Math(function) => {
            OperationCost { flops: 1, ..math_costs::costs(function)[usize::from(is_wide)] }
        }
        // Scaling for subnormal numbers goes with it.
        PureOp::FastMath => OperationCost { flops: 1, ..straight(3, 3, 1, 0, 30) },
        PureOp::Permute(_) => integer(1),
    })
}

fn flops(op: Op) -> u16 {
    use Op::*;
    match op {
        FmaF32 | FmaF64 | FmaF16 | FmaB16 => 2,
        AddF16 | SubF16 | MulF16 | AddB16 | SubB16 | MulB16 => 1,
        AddF32 | SubF32 | MulF32 | DivF32 | SqrtF32 | RsqrtF32 => 1,
        AddF64 | SubF64 | MulF64 | DivF64 | SqrtF64 | RsqrtF64 => 1,
        _ => 0,
    }
}

/// Whether arithmetic on narrow floats has one in each half of its registers.
fn is_on_pairs(values: &KernelValues, value: SsaValue) -> bool {
    use Op::*;
    let is_narrow = |value: &SsaValue| {
        matches!(
            values.as_pure(*value),
            Some(PureOp::Compute(
                AddF16 | SubF16 | MulF16 | FmaF16 | AddB16 | SubB16 | MulB16 | FmaB16 | FlipSigns
            ))
        )
    };
    let oldest_input = |value: &SsaValue| {
        let inputs = values[*value].operands.iter().copied();
        inputs.filter(|&input| values.as_constant(input).is_none()).min()
    };
    let source = std::iter::successors(Some(value), oldest_input).find(|value| !is_narrow(value));
    source.filter(|_| is_narrow(&value)).is_some_and(|source| match values[source].kind {
        ValueKind::Pinned(PinnedOp::Load { location, .. }) => location.width >= 4,
        kind => matches!(kind, ValueKind::Pure(PureOp::Compute(JoinHalves) | PureOp::Part(_))),
    })
}

/// One instruction of a tensor core. For halves that is 16 × 8 × 16 products.
pub fn of_tensor_core(factors: TensorFactors) -> OperationCost {
    let (uses, latency, flops) = match factors {
        TensorFactors::Halves | TensorFactors::HalvesIntoHalves | TensorFactors::BFloat16s => {
            (3, 24, 128)
        }
        TensorFactors::TensorFloats => (4, 33, 64),
        TensorFactors::SignedBytes | TensorFactors::UnsignedBytes => (2, 17, 0),
        TensorFactors::Doubles => (8, 25, 16),
    };
    OperationCost { flops, ..plain(1, latency).using(Pipe::Tensor, uses) }
}

/// Whether a value is a word, or only a word that was widened.
fn is_narrow(values: &KernelValues, value: SsaValue) -> bool {
    let operands = &values[value].operands;
    match values.as_pure(value) {
        Some(PureOp::Compute(Op::WidenU32)) => true,
        Some(PureOp::Scaled(1)) if values.as_constant(operands[1]).is_some() => {
            values[operands[0]].rows == 1
        }
        _ => values[value].rows == 1,
    }
}

/// Whether a 64-bit number looks like an index or a size. Dividing those takes a short way at run
/// time, since they fit in 32 bits; the products of hashes and of modular arithmetic do not.
fn looks_small(values: &KernelValues, value: SsaValue) -> bool {
    const LARGEST_FACTOR: u64 = 1 << 16;
    values.sum_of(value).terms.iter().all(|&(term, factor)| {
        let is_mixed =
            matches!(values.as_pure(term), Some(PureOp::Compute(Op::Xor64 | Op::Shl64 | Op::Or64)));
        let is_product = values.as_pure(term) == Some(PureOp::Compute(Op::Mul64))
            && !values[term].operands.iter().any(|&operand| values[operand].is_fixed);
        factor.unsigned_abs() <= LARGEST_FACTOR && !is_mixed && !is_product
    })
}

fn of_op(values: &KernelValues, op: Op, operands: &[SsaValue]) -> Option<OperationCost> {
    use Op::*;
    let constant =
        |index: usize| operands.get(index).and_then(|&operand| values.as_constant(operand));
    let are_predicates = || {
        operands
            .iter()
            .all(|&operand| values[operand].is_predicate || values.as_constant(operand).is_some())
    };
    Some(match op {
        Move32 | Move64 | WidenU32 | NegF32 | NegF64 | AbsF32 | AbsF64 => return None,
        // An instruction on narrow floats can take either half of a register, with either sign.
        FlipSigns | LowHalf | HighHalf => return None,
        // A pair that goes round a loop has never been apart.
        JoinHalves
            if operands
                .iter()
                .all(|&half| values[half].kind == ValueKind::Pinned(PinnedOp::Phi)) =>
        {
            return None;
        }
        // Any instruction can take the opposite of a predicate.
        Eq32 | Xor32 if constant(1).is_some() && are_predicates() => return None,
        Add32 | Sub32 => OperationCost::ONE,
        Add64 | Sub64 => WIDE_ADD,
        Mul32 | MulAdd32 | DotI8 | DotU8 => MULTIPLY,
        Mul64 if operands.iter().all(|&operand| is_narrow(values, operand)) => WIDE_MULTIPLY,
        Mul64 | MulAdd64 => LONG_MULTIPLY,
        MulHighI32 | MulHighU32 => WIDE_MULTIPLY,
        MulHighI64 | MulHighU64 => plain(8, 32).using(Pipe::Multiply, 8),
        Select32 | And32 | Or32 | Xor32 | Shl32 | ShrI32 | ShrU32 | MinI32 | MinU32 | MaxI32
        | MaxU32 | MinF32 | MaxF32 | AbsI32 | Extend8 | Extend16 | WidenI32 | I32ToF32
        | U32ToF32 => integer(1),
        Eq32 | Ne32 | LtI32 | LtU32 | LeI32 | LeU32 | GtI32 | GtU32 | GeI32 | GeU32 | EqF32
        | NeF32 | LtF32 | LeF32 | GtF32 | GeF32 => integer(1),
        Select64 | Keep64 | And64 | Or64 | Xor64 | Shl64 | ShrI64 | ShrU64 => {
            OperationCost { latency: 6, ..integer(2) }
        }
        Eq64 | Ne64 | LtI64 | LtU64 | LeI64 | LeU64 | GtI64 | GtU64 | GeI64 | GeU64 | BiasI32 => {
            integer(2)
        }
        RemMaskI32 | WrapInc32 | WrapDec32 | BiasI64 => integer(3),
        MinI64 | MinU64 | MaxI64 | MaxU64 | AbsI64 => integer(4),
        RemMaskI64 => integer(6),
        DivI32 | DivU32 | RemI32 | RemU32 if constant(1).is_some() => {
            plain(3, 16).using(Pipe::Multiply, 2).using(Pipe::Integer, 2)
        }
        DivU32 | RemU32 => OperationCost { busy: 11, ..plain(8, 54) },
        DivI32 | RemI32 => OperationCost { busy: 17, ..plain(12, 66) },
        DivI64 | DivU64 | RemI64 | RemU64 if constant(1).is_some() => {
            OperationCost { busy: 25, ..plain(16, 58) }
        }
        DivI64 | DivU64 | RemI64 | RemU64 if looks_small(values, operands[0]) => {
            branching(24, 33, 3, 0, 172)
        }
        DivI64 | DivU64 | RemI64 | RemU64 => branching(89, 139, 3, 0, 360),
        Popcount32 | Reverse32 => SPECIAL,
        LeadingZeros32 => straight(2, 2, 1, 0, 22),
        FirstSet32 | Popcount64 | Reverse64 => straight(3, 3, 2, 0, 40),
        LeadingZeros64 | FirstSet64 => straight(7, 7, 2, 0, 52),
        AddF32 | SubF32 | MulF32 | FmaF32 => FLOAT,
        AddF16 | SubF16 | MulF16 | FmaF16 | AddB16 | SubB16 | MulB16 | FmaB16 | F16ToF32 => HALF,
        JoinHalves | B16ToF32 | F32ToF16 | F32ToB16 => integer(1),
        AddF64 | SubF64 | MulF64 | FmaF64 | EqF64 | NeF64 | LtF64 | LeF64 | GtF64 | GeF64 => DOUBLE,
        MinF64 | MaxF64 => straight(8, 8, 0, 1, 25),
        DivF32 if constant(0) == Some(1f32.to_bits().into()) => branching(10, 12, 1, 0, 76),
        DivF32 => branching(10, 14, 2, 0, 56),
        DivF64 if constant(0) == Some(1f64.to_bits()) => branching(11, 15, 1, 5, 72),
        DivF64 => branching(16, 25, 1, 8, 123),
        SqrtF32 => branching(10, 11, 1, 0, 55),
        SqrtF64 => branching(18, 26, 1, 8, 91),
        RsqrtF32 => straight(4, 4, 1, 0, 38),
        RsqrtF64 => branching(14, 19, 1, 5, 67),
        I64ToF32 | U64ToF32 | F64ToF32 | I32ToF64 | U32ToF64 | I64ToF64 | U64ToF64 | F32ToF64
        | F32ToI32 | F32ToU32 | F32ToI64 | F32ToU64 | F64ToI32 | F64ToU32 | F64ToI64 | F64ToU64
        | HostF64ToI32 | HostF64ToI64 | HostF64ToU64 | F64ToF16 | F64ToB16 => SPECIAL,
    })
}

/// How large a value counts for when a loop is unrolled. That is before multiplications are
/// fused and divisions expanded, but after the maths library is inlined with all of its branches.
pub fn unrolling_size(values: &KernelValues, value: SsaValue) -> u32 {
    match values.as_pure(value) {
        Some(PureOp::Compute(Op::FmaF32 | Op::FmaF64 | Op::FmaF16 | Op::FmaB16)) => 2,
        Some(pure @ PureOp::Math(_)) => {
            let cost = of_pure(values, value, pure).unwrap_or(OperationCost::FREE);
            u32::from(cost.instructions) * if cost.branches { 2 } else { 1 }
        }
        _ => 1,
    }
}
