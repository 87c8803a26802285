//! Builds typed expressions, folding constants on the way.

use super::narrow;
use crate::ast::BinaryOp;
use crate::intrinsic::Intrinsic;
use crate::ir::{Expr, ExprKind, FunctionId, Stmt, StmtKind};
use crate::ops::Op;
use crate::source::Span;
use crate::types::{RegisterClass, Scalar, Type, TypeKind};

pub fn constant(bits: u64, ty: impl Into<Type>, span: Span) -> Expr {
    Expr::new(ExprKind::Constant(bits), ty, span)
}

pub fn integer(value: i128, scalar: Scalar, span: Span) -> Expr {
    convert(constant(value as u64, Scalar::LongLong, span), scalar)
}

pub fn operation(op: Op, operands: Vec<Expr>, ty: impl Into<Type>, span: Span) -> Expr {
    let mut values = [0; 3];
    let mut all_constant = true;
    for (operand, value) in operands.iter().zip(&mut values) {
        match operand.constant() {
            Some(bits) => *value = bits,
            None => all_constant = false,
        }
    }

    // A division by zero is left for the run to report.
    if all_constant && !(op.divides_integers() && values[1] == 0) {
        return constant(op.evaluate(values), ty, span);
    }
    Expr::new(ExprKind::Op(op, operands), ty, span)
}

/// Applies `op` to operands that already have their common type. Gives `None` if C has no such
/// operator.
pub fn arithmetic(op: BinaryOp, left: Expr, right: Expr, span: Span) -> Option<Expr> {
    let scalar = left.ty.scalar()?;
    if scalar.is_narrow_float() {
        return narrow::arithmetic(op, left, right, span);
    }
    let ty = if op.is_comparison() { Scalar::Bool } else { scalar };
    Some(operation(Op::binary(op, scalar.class())?, vec![left, right], ty, span))
}

/// A float with the other sign. An integer stands for a pair of narrow floats.
pub fn negated(value: Expr) -> Expr {
    let ty = value.ty.unqualified();
    let span = value.span;
    let signs = |bits| constant(bits, Scalar::UInt, span);
    match ty.scalar() {
        Some(Scalar::Double) => operation(Op::NegF64, vec![value], ty, span),
        Some(Scalar::Float) => operation(Op::NegF32, vec![value], ty, span),
        Some(Scalar::Half | Scalar::BFloat16) => {
            operation(Op::FlipSigns, vec![value, signs(0x8000)], ty, span)
        }
        _ => operation(Op::FlipSigns, vec![value, signs(0x8000_8000)], ty, span),
    }
}

/// The same bits under another type.
pub fn retype(expr: Expr, ty: impl Into<Type>) -> Expr {
    let ty = ty.into();
    let span = expr.span;
    if ty == expr.ty {
        expr
    } else if expr.is_place() || ty.is_void() || matches!(expr.kind, ExprKind::Offset { .. }) {
        Expr::new(ExprKind::Retype(expr.into()), ty, span)
    } else if let ExprKind::Constant(_) | ExprKind::Op(..) | ExprKind::Retype(_) = expr.kind {
        Expr { ty, ..expr }
    } else {
        Expr::new(ExprKind::Retype(expr.into()), ty, span)
    }
}

/// Converts a number or an address by C's rules.
pub fn convert(expr: Expr, to: Scalar) -> Expr {
    let from = expr.ty.scalar().unwrap_or(to);
    let span = expr.span;
    if from == to {
        return retype(expr, to);
    } else if from.is_narrow_float() {
        return convert(narrow::widened(expr), to);
    } else if to.is_narrow_float() {
        return narrow::narrowed(expr, to);
    }
    if to == Scalar::Bool {
        let op = Op::binary(BinaryOp::Ne, from.class()).unwrap_or(Op::Ne32);
        return operation(op, vec![expr, constant(0, from, span)], to, span);
    }

    // A float becomes a narrow integer by way of `int`, and a wide integer by dropping a half.
    let is_narrow = to.size() < 4;
    let register = if is_narrow { RegisterClass::I32 } else { to.class() };
    let expr = match Op::conversion(from.class(), register) {
        Some(op) => operation(op, vec![expr], to.promoted(), span),
        None => expr,
    };
    if !is_narrow || from == Scalar::Bool {
        retype(expr, to)
    } else if to.is_signed() {
        let extend = if to.size() == 1 { Op::Extend8 } else { Op::Extend16 };
        operation(extend, vec![expr], to, span)
    } else {
        let mask = constant((1 << (8 * to.size())) - 1, Scalar::UInt, span);
        operation(Op::And32, vec![expr, mask], to, span)
    }
}

pub fn conditional(condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Expr {
    let ty = then.ty.clone();
    match condition.constant() {
        Some(0) => Expr { span, ..otherwise },
        Some(_) => Expr { span, ..then },
        None => Expr::new(ExprKind::Conditional([condition, then, otherwise].into()), ty, span),
    }
}

pub fn not(condition: Expr, span: Span) -> Expr {
    operation(Op::Eq32, vec![condition, constant(0, Scalar::Bool, span)], Scalar::Bool, span)
}

pub fn deref(pointer: Expr, span: Span) -> Expr {
    let ty = match &pointer.ty.kind {
        TypeKind::Pointer(target) | TypeKind::Reference(target, _) => (**target).clone(),
        _ => Type::VOID,
    };
    Expr::new(ExprKind::Deref(pointer.into()), ty, span)
}

/// What a reference refers to. Any other value stays as it is.
pub fn follow_reference(expr: Expr) -> Expr {
    let span = expr.span;
    if expr.ty.referent().is_some() { deref(expr, span) } else { expr }
}

/// The member of type `ty` that lies `offset` bytes into an object.
pub fn field(object: Expr, offset: u64, ty: Type, span: Span) -> Expr {
    Expr::new(ExprKind::Field(object.into(), offset), ty, span)
}

pub fn assign(place: Expr, value: Expr, span: Span) -> Expr {
    let ty = place.ty.unqualified();
    let kind =
        ExprKind::Assign { place: place.into(), value: value.into(), yields_previous: false };
    Expr::new(kind, ty, span)
}

/// `flag = value`.
pub fn set(flag: &Expr, value: bool) -> Expr {
    assign(flag.clone(), constant(value.into(), Scalar::Bool, flag.span), flag.span)
}

pub fn statement(expr: Expr) -> Stmt {
    Stmt { span: expr.span, kind: StmtKind::Expr(expr) }
}

pub fn block(statements: Vec<Stmt>, span: Span) -> Stmt {
    Stmt { kind: StmtKind::Block(statements), span }
}

/// `(void)0`.
pub fn nothing(span: Span) -> Expr {
    retype(constant(0, Scalar::Int, span), Type::VOID)
}

pub fn zero(ty: &Type, span: Span) -> Expr {
    match ty.scalar() {
        _ if ty.is_void() => nothing(span),
        Some(_) => constant(0, ty.unqualified(), span),
        None => Expr::new(ExprKind::Aggregate(Vec::new()), ty.unqualified(), span),
    }
}

pub fn sequence(first: Expr, second: Expr) -> Expr {
    let ty = second.ty.unqualified();
    let span = second.span;
    Expr::new(ExprKind::Sequence(first.into(), second.into()), ty, span)
}

/// The steps in order, as a balanced tree, so that many steps do not make a deep expression.
pub fn sequence_of(mut steps: Vec<Expr>, span: Span) -> Expr {
    if steps.len() < 2 {
        return steps.pop().unwrap_or(nothing(span));
    }
    let later = steps.split_off(steps.len() / 2);
    sequence(sequence_of(steps, span), sequence_of(later, span))
}

/// The value in a place, which is then no longer that place.
pub fn copied(expr: Expr) -> Expr {
    let ty = expr.ty.unqualified();
    let span = expr.span;
    if expr.has_address() { Expr::new(ExprKind::Retype(expr.into()), ty, span) } else { expr }
}

/// A pointer moved by some bytes.
pub fn moved(pointer: Expr, bytes: i64) -> Expr {
    let ty = pointer.ty.clone();
    let span = pointer.span;
    let index = integer(bytes.into(), Scalar::Int, span).into();
    Expr::new(ExprKind::Offset { pointer: pointer.into(), index, scale: 1 }, ty, span)
}

/// Some object of a type, for working out types and overloads.
pub fn stand_in(ty: &Type, span: Span) -> Expr {
    let pointer = if ty.referent().is_some() { ty.clone() } else { ty.clone().pointer_to() };
    deref(constant(0, pointer, span), span)
}

/// Something small that fits the same parameters as an expression.
pub fn likeness(expr: &Expr) -> Expr {
    let kind = match &expr.kind {
        ExprKind::Aggregate(elements) if matches!(expr.ty.kind, TypeKind::List(_)) => {
            let alike = elements.iter().map(|(offset, element)| (*offset, likeness(element)));
            ExprKind::Aggregate(alike.collect())
        }
        ExprKind::Constant(bits) => ExprKind::Constant(*bits),
        _ if expr.is_lvalue() => return stand_in(&expr.ty, expr.span),
        _ => ExprKind::Previous,
    };
    Expr::new(kind, expr.ty.clone(), expr.span)
}

/// A pointer to a function, for a callee whose exact type nothing asks for.
pub fn function(id: FunctionId, span: Span) -> Expr {
    Expr::new(ExprKind::Function(id), Type::VOID.pointer_to(), span)
}

pub fn call(callee: Expr, arguments: Vec<Expr>, result: impl Into<Type>, span: Span) -> Expr {
    Expr::new(ExprKind::Call(callee.into(), arguments), result, span)
}

pub fn intrinsic(
    intrinsic: Intrinsic,
    arguments: Vec<Expr>,
    result: impl Into<Type>,
    span: Span,
) -> Expr {
    Expr::new(ExprKind::Intrinsic(intrinsic, arguments), result, span)
}

/// `if (condition) { statements }`.
pub fn when(condition: Expr, statements: Vec<Stmt>) -> Stmt {
    let span = condition.span;
    let then = Box::new(block(statements, span));
    Stmt { kind: StmtKind::If { condition, then, otherwise: None }, span }
}
