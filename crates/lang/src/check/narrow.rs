//! Arithmetic on `half` and `bfloat16`, and on their pairs.
//!
//! CUDA has them as classes. Here a single one is a scalar, so that it stays in a register and
//! shows as a number. A pair is a struct of two, which becomes one word for each operation.

use super::build;
use crate::ast::BinaryOp;
use crate::intrinsic::Intrinsic;
use crate::ir::{Expr, ExprKind};
use crate::ops::Op;
use crate::source::Span;
use crate::types::{Scalar, Type};

/// Applies `op` to two narrow floats of one type. Hardware only adds and multiplies them.
pub fn arithmetic(op: BinaryOp, left: Expr, right: Expr, span: Span) -> Option<Expr> {
    let scalar = left.ty.scalar()?;
    let [for_half, for_bfloat16] = match op {
        BinaryOp::Add => [Op::AddF16, Op::AddB16],
        BinaryOp::Sub => [Op::SubF16, Op::SubB16],
        BinaryOp::Mul => [Op::MulF16, Op::MulB16],
        _ => {
            let result = build::arithmetic(op, widened(left), widened(right), span)?;
            return Some(if op.is_comparison() { result } else { narrowed(result, scalar) });
        }
    };
    let op = if scalar == Scalar::Half { for_half } else { for_bfloat16 };
    Some(build::operation(op, vec![left, right], scalar, span))
}

/// A narrow float as a `float`.
pub fn widened(value: Expr) -> Expr {
    let op = if value.ty.scalar() == Some(Scalar::Half) { Op::F16ToF32 } else { Op::B16ToF32 };
    let span = value.span;
    build::operation(op, vec![value], Scalar::Float, span)
}

/// Any number as a narrow float.
pub fn narrowed(value: Expr, to: Scalar) -> Expr {
    let (from, [for_half, for_bfloat16]) = match value.ty.scalar() {
        Some(Scalar::Double) => (Scalar::Double, [Op::F64ToF16, Op::F64ToB16]),
        _ => (Scalar::Float, [Op::F32ToF16, Op::F32ToB16]),
    };
    let op = if to == Scalar::Half { for_half } else { for_bfloat16 };
    let span = value.span;
    build::operation(op, vec![build::convert(value, from)], to, span)
}

/// `op` on pairs. If the first argument is a pointer, this is an update such as `+=`.
pub fn on_pairs(op: Op, mut arguments: Vec<Expr>, result: Type, span: Span) -> Expr {
    let mut place = None;
    let pair = result.referent().cloned().unwrap_or(result);
    if arguments[0].ty.scalar().is_some() {
        let previous = Expr::new(ExprKind::Previous, pair.clone(), span);
        place = Some(match std::mem::replace(&mut arguments[0], previous) {
            Expr { kind: ExprKind::AddressOf(place), .. } => *place,
            pointer => build::deref(pointer, span),
        });
    }

    let words = arguments.into_iter().map(as_word).collect();
    let word = build::operation(op, words, Scalar::UInt, span);
    let value = build::intrinsic(Intrinsic::WordAsPair, vec![word], pair, span);
    match place {
        Some(place) => build::assign(place, value, span),
        None => value,
    }
}

fn as_word(pair: Expr) -> Expr {
    let span = pair.span;
    match pair.kind {
        // Undoing a conversion leaves nothing between a product and a sum, so they can be fused.
        ExprKind::Intrinsic(Intrinsic::WordAsPair, mut word) => word.remove(0),
        _ => build::intrinsic(Intrinsic::PairAsWord, vec![pair], Scalar::UInt, span),
    }
}
