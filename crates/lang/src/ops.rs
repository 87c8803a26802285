//! What every scalar operation means. Constant folding, the host and the device all use this table.
//!
//! Where C leaves a result open, it is the GPU's: integers wrap, shifts clamp at the width,
//! conversions to integers saturate, and a division by zero gives all ones. For the host,
//! `sides.rs` picks other operations where x86 differs.

pub mod narrow_float;

use self::narrow_float::NarrowFloat;
use crate::ast::BinaryOp;
use crate::types::RegisterClass;

const HALF: NarrowFloat = NarrowFloat::HALF;
const BFLOAT16: NarrowFloat = NarrowFloat::BFLOAT16;

/// A value that fits in one or two 32-bit registers.
pub trait Bits: Copy {
    const WIDE: bool;
    /// The registers that the value takes.
    const ROWS: u32 = if size_of::<Self>() == 0 { 0 } else { 1 + Self::WIDE as u32 };
    fn from_word(word: u64) -> Self;
    fn to_word(self) -> u64;
}

/// Each row gives a type, whether it is wide, and how it is read from a word and written to one.
macro_rules! bits {
    ($($ty:ty, $wide:literal, |$word:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Bits for $ty {
            const WIDE: bool = $wide;
            #[inline(always)]
            fn from_word($word: u64) -> Self { $from }
            #[inline(always)]
            fn to_word(self) -> u64 { let $value = self; $to }
        }
    )*};
}

bits! {
    bool, false, |word| word as u32 != 0, |value| value as u64;
    i32, false, |word| word as i32, |value| value as u32 as u64;
    u32, false, |word| word as u32, |value| value as u64;
    i64, true, |word| word as i64, |value| value as u64;
    u64, true, |word| word, |value| value;
    f32, false, |word| f32::from_bits(word as u32), |value| value.to_bits() as u64;
    f64, true, |word| f64::from_bits(word), |value| value.to_bits();
}

/// Receives an operation as a plain function, so that it can be inlined into a loop over lanes.
/// Operands that an operation lacks have the type [`NoOperand`].
pub trait Apply {
    type Output;
    fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(self, f: impl Fn(A, B, C) -> R) -> Self::Output;
}

/// The type of an operand that an operation lacks.
#[derive(Clone, Copy)]
pub struct NoOperand;

bits! { NoOperand, false, |_word| NoOperand, |_value| 0; }

/// Makes a closure of three operands of a row that names one, two or three.
macro_rules! function {
    (($a:ident: $A:ty) $body:block) => {
        |$a: $A, _: NoOperand, _: NoOperand| $body
    };
    (($a:ident: $A:ty, $b:ident: $B:ty) $body:block) => {
        |$a: $A, $b: $B, _: NoOperand| $body
    };
    (($a:ident: $A:ty, $b:ident: $B:ty, $c:ident: $C:ty) $body:block) => {
        |$a: $A, $b: $B, $c: $C| $body
    };
}

/// Each row defines one operation per `Name: type` pair, with `T` standing for the type.
macro_rules! operations {
    ($([$($name:ident: $ty:ty),+] $parameters:tt $body:block)*) => {
        /// One scalar operation on operands of one type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
        pub enum Op { $($($name,)+)* }

        impl Op {
            #[inline(always)]
            #[allow(clippy::unnecessary_cast, reason = "one body serves several types")]
            pub fn apply<V: Apply>(self, visitor: V) -> V::Output {
                match self {
                    $($(Self::$name => {
                        type T = $ty;
                        visitor.apply(function!($parameters $body))
                    })+)*
                }
            }
        }
    };
}

operations! {
    [Move32: u32, Move64: u64] (a: T) { a }
    [Select32: u32, Select64: u64] (test: bool, a: T, b: T) { if test { a } else { b } }

    [Add32: u32, Add64: u64] (a: T, b: T) { a.wrapping_add(b) }
    [Sub32: u32, Sub64: u64] (a: T, b: T) { a.wrapping_sub(b) }
    [Mul32: u32, Mul64: u64] (a: T, b: T) { a.wrapping_mul(b) }
    [MulAdd32: u32, MulAdd64: u64] (a: T, b: T, c: T) { a.wrapping_mul(b).wrapping_add(c) }
    [DivU32: u32] (a: T, b: T) { if b == 0 { !0 } else { quotient(a, b) } }
    [DivI32: i32] (a: T, b: T) { if b == 0 { !0 } else { signed_quotient(a, b) } }
    [RemU32: u32] (a: T, b: T) { a.wrapping_sub(quotient(a, b).wrapping_mul(b)) }
    [RemI32: i32] (a: T, b: T) { a.wrapping_sub(signed_quotient(a, b).wrapping_mul(b)) }
    [DivI64: i64, DivU64: u64] (a: T, b: T) { if b == 0 { !0 } else { a.wrapping_div(b) } }
    [RemI64: i64, RemU64: u64] (a: T, b: T) { if b == 0 { a } else { a.wrapping_rem(b) } }
    // Adds `b` to a negative `a`, so that a shift by the bits of `b` rounds towards zero.
    [BiasI32: i32, BiasI64: i64] (a: T, b: T) { a.wrapping_add(a >> (T::BITS - 1) & b) }
    // The remainder of a division by the power of two `b + 1`.
    [RemMaskI32: i32, RemMaskI64: i64] (a: T, b: T) {
        a.wrapping_sub(a.wrapping_add(a >> (T::BITS - 1) & b) & !b)
    }
    [And32: u32, And64: u64] (a: T, b: T) { a & b }
    // As `And64`, but the bits that it keeps count as having a value even if they have none.
    [Keep64: u64] (a: T, mask: T) { a & mask }
    [Or32: u32, Or64: u64] (a: T, b: T) { a | b }
    [Xor32: u32, Xor64: u64] (a: T, b: T) { a ^ b }
    [Shl32: u32, Shl64: u64] (a: T, b: u32) { a.unbounded_shl(b) }
    [ShrI32: i32, ShrU32: u32, ShrI64: i64, ShrU64: u64] (a: T, b: u32) { a.unbounded_shr(b) }
    [MinI32: i32, MinU32: u32, MinI64: i64, MinU64: u64, MinF32: f32, MinF64: f64] (a: T, b: T) {
        a.min(b)
    }
    [MaxI32: i32, MaxU32: u32, MaxI64: i64, MaxU64: u64, MaxF32: f32, MaxF64: f64] (a: T, b: T) {
        a.max(b)
    }
    [AbsI32: i32, AbsI64: i64] (a: T) { a.wrapping_abs() }
    [MulHighI32: i32, MulHighU32: u32] (a: T, b: T) {
        ((a as i64).wrapping_mul(b as i64) >> 32) as T
    }
    [MulHighI64: i64, MulHighU64: u64] (a: T, b: T) {
        ((a as i128).wrapping_mul(b as i128) >> 64) as T
    }
    [DotI8: i8, DotU8: u8] (a: u32, b: u32, c: u32) {
        c.wrapping_add_signed(dot_of_bytes(a, b, |byte| byte as T as i32))
    }
    [Popcount32: u32, Popcount64: u64] (a: T) { a.count_ones() }
    [LeadingZeros32: u32, LeadingZeros64: u64] (a: T) { a.leading_zeros() }
    [FirstSet32: u32, FirstSet64: u64] (a: T) { if a == 0 { 0 } else { a.trailing_zeros() + 1 } }
    [Reverse32: u32, Reverse64: u64] (a: T) { a.reverse_bits() }
    [WrapInc32: u32] (a: T, limit: T) { if a >= limit { 0 } else { a + 1 } }
    [WrapDec32: u32] (a: T, limit: T) { if a == 0 || a > limit { limit } else { a - 1 } }

    [AddF32: f32, AddF64: f64] (a: T, b: T) { a + b }
    [SubF32: f32, SubF64: f64] (a: T, b: T) { a - b }
    [MulF32: f32, MulF64: f64] (a: T, b: T) { a * b }
    [DivF32: f32, DivF64: f64] (a: T, b: T) { a / b }
    [NegF32: f32, NegF64: f64] (a: T) { -a }
    [AbsF32: f32, AbsF64: f64] (a: T) { a.abs() }
    [SqrtF32: f32, SqrtF64: f64] (a: T) { a.sqrt() }
    [RsqrtF32: f32, RsqrtF64: f64] (a: T) { (1.0 / (a as f64).sqrt()) as T }
    [FmaF32: f32] (a: T, b: T, c: T) { fused_multiply_add(a, b, c) }
    [FmaF64: f64] (a: T, b: T, c: T) { libm::fma(a, b, c) }

    // These work on one `half` (F16) or `bfloat16` (B16), and on a pair in one word.
    [AddF16: u32] (a: T, b: T) { HALF.on_pairs([a, b, 0], sum) }
    [AddB16: u32] (a: T, b: T) { BFLOAT16.on_pairs([a, b, 0], sum) }
    [SubF16: u32] (a: T, b: T) { HALF.on_pairs([a, b, 0], difference) }
    [SubB16: u32] (a: T, b: T) { BFLOAT16.on_pairs([a, b, 0], difference) }
    [MulF16: u32] (a: T, b: T) { HALF.on_pairs([a, b, 0], product) }
    [MulB16: u32] (a: T, b: T) { BFLOAT16.on_pairs([a, b, 0], product) }
    [FmaF16: u32] (a: T, b: T, c: T) { HALF.on_pairs([a, b, c], product_and_sum) }
    [FmaB16: u32] (a: T, b: T, c: T) { BFLOAT16.on_pairs([a, b, c], product_and_sum) }
    [FlipSigns: u32] (a: T, signs: T) { a ^ signs }
    [JoinHalves: u32] (low: T, high: T) { high << 16 | low }
    [LowHalf: u32] (a: T) { a & 0xffff }
    [HighHalf: u32] (a: T) { a >> 16 }
    [F16ToF32: u32] (a: T) { HALF.value(a) }
    [B16ToF32: u32] (a: T) { a << 16 }
    [F32ToF16: f32, F64ToF16: f64] (a: T) { HALF.nearest(a as f64) }
    [F32ToB16: f32, F64ToB16: f64] (a: T) { BFLOAT16.nearest(a as f64) }

    [Eq32: u32, Eq64: u64, EqF32: f32, EqF64: f64] (a: T, b: T) { a == b }
    [Ne32: u32, Ne64: u64, NeF32: f32, NeF64: f64] (a: T, b: T) { a != b }
    [LtI32: i32, LtU32: u32, LtI64: i64, LtU64: u64, LtF32: f32, LtF64: f64] (a: T, b: T) { a < b }
    [LeI32: i32, LeU32: u32, LeI64: i64, LeU64: u64, LeF32: f32, LeF64: f64] (a: T, b: T) { a <= b }
    [GtI32: i32, GtU32: u32, GtI64: i64, GtU64: u64, GtF32: f32, GtF64: f64] (a: T, b: T) { a > b }
    [GeI32: i32, GeU32: u32, GeI64: i64, GeU64: u64, GeF32: f32, GeF64: f64] (a: T, b: T) { a >= b }

    [Extend8: i8, Extend16: i16] (a: u32) { a as T as i32 }
    [WidenI32: i32, WidenU32: u32] (a: T) { a as i64 }
    [I32ToF32: i32, U32ToF32: u32, I64ToF32: i64, U64ToF32: u64, F64ToF32: f64] (a: T) { a as f32 }
    [I32ToF64: i32, U32ToF64: u32, I64ToF64: i64, U64ToF64: u64, F32ToF64: f32] (a: T) { a as f64 }
    [F32ToI32: i32, F32ToU32: u32] (a: f32) { a as T }
    // With 64 bits on either side, a NaN becomes the highest bit alone rather than zero.
    [F32ToI64: i64, F32ToU64: u64] (a: f32) { if a.is_nan() { 1 << (T::BITS - 1) } else { a as T } }
    [F64ToI32: i32, F64ToU32: u32, F64ToI64: i64, F64ToU64: u64] (a: f64) {
        if a.is_nan() { 1 << (T::BITS - 1) } else { a as T }
    }
    // An x86 host gives the lowest signed number for whatever is out of range.
    [HostF64ToI32: i32, HostF64ToI64: i64] (a: f64) {
        if a < -(T::MIN as f64) { a as T } else { T::MIN }
    }
    [HostF64ToU64: u64] (a: f64) {
        if a >= T::MAX as f64 {
            0
        } else if a >= 0.0 {
            a as T
        } else if a < 0.0 {
            a as i64 as T
        } else {
            1 << 63
        }
    }
}

#[inline(always)]
fn dot_of_bytes(a: u32, b: u32, value: fn(u8) -> i32) -> i32 {
    let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
    pairs.map(|(a, b)| value(a) * value(b)).sum()
}

fn sum([a, b, _]: [f64; 3]) -> f64 {
    a + b
}

fn difference([a, b, _]: [f64; 3]) -> f64 {
    a - b
}

fn product([a, b, _]: [f64; 3]) -> f64 {
    a * b
}

/// A double has so many more digits than a narrow float that only the last rounding shows.
fn product_and_sum([a, b, c]: [f64; 3]) -> f64 {
    a * b + c
}

/// `a / b`, by way of doubles, because SIMD cannot divide integers. For a zero `b` it is arbitrary.
#[inline(always)]
fn quotient(a: u32, b: u32) -> u32 {
    // In a double of this size, the low bits hold a whole number as they would in an integer.
    const WHOLE: f64 = (3u64 << 51) as f64;
    let double = |value: u32| f64::from_bits(WHOLE.to_bits() | u64::from(value)) - WHOLE;
    // The halves keep the result away from every tie, and make rounding to nearest round it down.
    ((double(a) + 0.5) / double(b) - 0.5 + WHOLE).to_bits() as u32
}

#[inline(always)]
fn signed_quotient(a: i32, b: i32) -> i32 {
    let sign = (a ^ b) >> 31;
    (quotient(a.unsigned_abs(), b.unsigned_abs()) as i32 ^ sign).wrapping_sub(sign)
}

/// `a * b + c`, rounded once. It has no branch, so that a loop over lanes is vectorised.
#[inline(always)]
fn fused_multiply_add(a: f32, b: f32, c: f32) -> f32 {
    let product = f64::from(a) * f64::from(b);
    let addend = f64::from(c);
    let sum = product + addend;
    let part = sum - product;
    let lost = (product - (sum - part)) + (addend - part);

    // Rounding an inexact sum to an odd last bit makes the second rounding, to float, the only one.
    let is_inexact = u64::from(lost.abs() > 0.0);
    let is_too_large = (sum.to_bits() ^ lost.to_bits()) >> 63 & is_inexact;
    f64::from_bits(sum.to_bits().wrapping_sub(is_too_large) | is_inexact) as f32
}

/// Applies an operation to one set of operands.
pub struct ApplyOnce(pub [u64; 3]);

impl Apply for ApplyOnce {
    type Output = u64;

    #[inline(always)]
    fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(self, f: impl Fn(A, B, C) -> R) -> u64 {
        let [a, b, c] = self.0;
        f(A::from_word(a), B::from_word(b), C::from_word(c)).to_word()
    }
}

impl Op {
    /// The operation on one set of operands. Those it lacks are ignored.
    pub fn evaluate(self, operands: [u64; 3]) -> u64 {
        self.apply(ApplyOnce(operands))
    }

    /// The registers that each operand takes.
    pub fn operand_rows(self) -> [u32; 3] {
        struct OperandRows;

        impl Apply for OperandRows {
            type Output = [u32; 3];
            fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(
                self,
                _: impl Fn(A, B, C) -> R,
            ) -> [u32; 3] {
                [A::ROWS, B::ROWS, C::ROWS]
            }
        }

        self.apply(OperandRows)
    }

    pub fn multiplies_floats(self) -> bool {
        matches!(self, Self::MulF32 | Self::MulF64 | Self::MulF16 | Self::MulB16)
    }

    pub(crate) fn subtracts_floats(self) -> bool {
        matches!(self, Self::SubF32 | Self::SubF64 | Self::SubF16 | Self::SubB16)
    }

    /// For a sum or a difference of floats, the same fused with a product.
    pub fn fused(self) -> Option<Self> {
        match self {
            Self::AddF32 | Self::SubF32 => Some(Self::FmaF32),
            Self::AddF64 | Self::SubF64 => Some(Self::FmaF64),
            Self::AddF16 | Self::SubF16 => Some(Self::FmaF16),
            Self::AddB16 | Self::SubB16 => Some(Self::FmaB16),
            _ => None,
        }
    }

    /// Whether a zero second operand is a fault.
    pub fn divides_integers(self) -> bool {
        use Op::*;
        matches!(self, DivI32 | DivU32 | DivI64 | DivU64 | RemI32 | RemU32 | RemI64 | RemU64)
    }

    /// `None` where C has no such operator for the class.
    pub(crate) fn binary(op: BinaryOp, class: RegisterClass) -> Option<Self> {
        use Op::*;
        // Each list is in the order of `RegisterClass`: I32, U32, I64, U64, F32, F64.
        let by_class: &[Op] = match op {
            BinaryOp::Add => &[Add32, Add32, Add64, Add64, AddF32, AddF64],
            BinaryOp::Sub => &[Sub32, Sub32, Sub64, Sub64, SubF32, SubF64],
            BinaryOp::Mul => &[Mul32, Mul32, Mul64, Mul64, MulF32, MulF64],
            BinaryOp::Div => &[DivI32, DivU32, DivI64, DivU64, DivF32, DivF64],
            BinaryOp::Rem => &[RemI32, RemU32, RemI64, RemU64],
            BinaryOp::Shl => &[Shl32, Shl32, Shl64, Shl64],
            BinaryOp::Shr => &[ShrI32, ShrU32, ShrI64, ShrU64],
            BinaryOp::BitAnd => &[And32, And32, And64, And64],
            BinaryOp::BitOr => &[Or32, Or32, Or64, Or64],
            BinaryOp::BitXor => &[Xor32, Xor32, Xor64, Xor64],
            BinaryOp::Eq => &[Eq32, Eq32, Eq64, Eq64, EqF32, EqF64],
            BinaryOp::Ne => &[Ne32, Ne32, Ne64, Ne64, NeF32, NeF64],
            BinaryOp::Lt => &[LtI32, LtU32, LtI64, LtU64, LtF32, LtF64],
            BinaryOp::Le => &[LeI32, LeU32, LeI64, LeU64, LeF32, LeF64],
            BinaryOp::Gt => &[GtI32, GtU32, GtI64, GtU64, GtF32, GtF64],
            BinaryOp::Ge => &[GeI32, GeU32, GeI64, GeU64, GeF32, GeF64],
            BinaryOp::And | BinaryOp::Or | BinaryOp::Comma => &[],
        };
        by_class.get(class as usize).copied()
    }

    /// `None` where the bits stay as they are.
    pub(crate) fn conversion(from: RegisterClass, to: RegisterClass) -> Option<Self> {
        use Op::*;
        use RegisterClass::*;
        Some(match (from, to) {
            (I32 | U32, I32 | U32) | (I64 | U64, I64 | U64) | (F32, F32) | (F64, F64) => {
                return None;
            }
            (I64 | U64, I32 | U32) => Move32,
            (I32, I64 | U64) => WidenI32,
            (U32, I64 | U64) => WidenU32,
            (F64, F32) => F64ToF32,
            (F32, F64) => F32ToF64,
            (_, F32) => [I32ToF32, U32ToF32, I64ToF32, U64ToF32][from as usize],
            (_, F64) => [I32ToF64, U32ToF64, I64ToF64, U64ToF64][from as usize],
            (F32, _) => [F32ToI32, F32ToU32, F32ToI64, F32ToU64][to as usize],
            (F64, _) => [F64ToI32, F64ToU32, F64ToI64, F64ToU64][to as usize],
        })
    }
}
