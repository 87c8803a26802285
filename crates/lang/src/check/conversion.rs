//! Reading values, implicit conversions and casts.

use super::{Checker, build};
use crate::ast;
use crate::diagnostic::{Error, Result, bail};
use crate::ir::{Expr, ExprKind};
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

/// How well an argument fits a parameter, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    Qualified,
    Promotion,
    Conversion,
    Constructor,
    Variadic,
}

impl Checker<'_> {
    /// Checks an expression whose value is wanted.
    pub(super) fn value(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let expr = self.expression(expr)?;
        Ok(self.read(expr))
    }

    /// Turns arrays into pointers, and variables whose value is known into constants.
    pub(super) fn read(&mut self, expr: Expr) -> Expr {
        let known = match expr.kind {
            ExprKind::Local(id) => self.body.locals[id].constant,
            ExprKind::Global(id) => self.program.globals[id].constant,
            _ => None,
        };
        match (&expr.ty.kind, known) {
            (_, Some(bits)) => build::constant(bits, expr.ty.unqualified(), expr.span),
            (TypeKind::Array(..) | TypeKind::Function(_), _) => {
                let ty = expr.ty.decayed();
                Expr { ty, ..self.address_of(expr) }
            }
            _ => expr,
        }
    }

    /// The address of a place. Any other value is first put in a temporary.
    pub(super) fn address_of(&mut self, expr: Expr) -> Expr {
        let (ty, span) = (expr.ty.clone().pointer_to(), expr.span);
        if let ExprKind::Field(object, offset) = &expr.kind
            && !expr.is_place()
        {
            let object = build::deref(self.address_of((**object).clone()), span);
            return self.address_of(Expr { kind: ExprKind::Field(object.into(), *offset), ..expr });
        }
        if expr.has_address()
            && let ExprKind::Conditional(parts) = expr.kind
        {
            let [condition, then, otherwise] = *parts;
            return build::conditional(
                condition,
                self.address_of(then),
                self.address_of(otherwise),
                span,
            );
        }
        if !expr.is_place() {
            let temporary = self.new_local("".into(), expr.ty.unqualified(), span);
            let address = self.address_of(temporary.clone());
            let store = build::assign(temporary, expr, span);
            return Expr::new(ExprKind::Sequence(store.into(), address.into()), ty, span);
        }
        if let ExprKind::Local(id) = expr.outermost_object().kind {
            self.body.locals[id].address_taken = true;
        }
        Expr::new(ExprKind::AddressOf(expr.into()), ty, span)
    }

    pub(super) fn condition(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let value = self.value(expr)?;
        if value.ty.scalar().is_none() {
            bail!(value.span, "a `{}` is neither true nor false", value.ty);
        }
        Ok(build::convert(value, Scalar::Bool))
    }

    /// `None` if there is no implicit conversion.
    pub(super) fn rank(&self, expr: &Expr, to: &Type) -> Option<Rank> {
        if let Some(target) = to.referent() {
            if expr.has_address()
                && let Some(rank) = adds_qualifiers(&expr.ty, target)
            {
                return Some(rank);
            }
            return self.rank(expr, target).filter(|_| target.is_const);
        }
        let from = expr.ty.decayed();
        match (&from.kind, &to.kind) {
            (TypeKind::Void, _) => None,
            (a, b) if a == b => Some(Rank::Exact),
            (TypeKind::Scalar(a) | TypeKind::Enum(_, a), TypeKind::Scalar(b)) => {
                let promoted = if *a == Scalar::Float { Scalar::Double } else { a.promoted() };
                Some(if promoted == *b { Rank::Promotion } else { Rank::Conversion })
            }
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) if b.is_void() && !a.is_void() => {
                adds_qualifiers(&Type { kind: TypeKind::Void, ..**a }, b).map(|_| Rank::Conversion)
            }
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => adds_qualifiers(a, b),
            (TypeKind::Pointer(_), TypeKind::Scalar(Scalar::Bool))
            | (TypeKind::Null, TypeKind::Pointer(_)) => Some(Rank::Conversion),
            (_, TypeKind::Pointer(_)) => (expr.integer() == Some(0)).then_some(Rank::Conversion),
            (_, TypeKind::Record(_)) => {
                self.converts_by_constructor(expr, to).then_some(Rank::Constructor)
            }
            _ => None,
        }
    }

    /// Converts implicitly. For a reference, this gives the address to bind it to.
    pub(super) fn convert(&mut self, expr: Expr, to: &Type) -> Result<Expr> {
        let span = expr.span;
        let Some(rank) = self.rank(&expr, to) else { return Err(mismatch(&expr, to)) };
        if let Some(target) = to.referent() {
            let binds = expr.has_address() && adds_qualifiers(&expr.ty, target).is_some();
            let object = if binds { expr } else { self.convert(expr, target)? };
            return Ok(self.address_of(object));
        }
        if rank == Rank::Constructor {
            return self.construct_from(to, vec![expr], span);
        }
        let value = self.read(expr);
        Ok(match to.kind {
            TypeKind::Record(_) => value,
            _ => convert_scalar(value, to),
        })
    }

    pub(super) fn cast(&mut self, expr: Expr, to: &Type, span: Span) -> Result<Expr> {
        if let Some(target) = to.referent()
            && expr.is_place()
        {
            let pointer = build::retype(self.address_of(expr), target.clone().pointer_to());
            return Ok(build::deref(pointer, span));
        }
        let value = self.read(expr);
        let mixes_float_and_pointer = |a: &Type, b: &Type| {
            a.pointee().is_some() && b.arithmetic().is_some_and(Scalar::is_float)
        };
        let result = if to.is_void() {
            build::retype(value, Type::VOID)
        } else if value.ty.scalar().is_none() || to.scalar().is_none() || to.referent().is_some() {
            self.convert(value, to.referent().unwrap_or(to))?
        } else if mixes_float_and_pointer(&value.ty, to) || mixes_float_and_pointer(to, &value.ty) {
            bail!(span, "cannot cast `{}` to `{to}`", value.ty.unqualified());
        } else {
            convert_scalar(value, to)
        };
        Ok(Expr { span, ..result })
    }
}

fn convert_scalar(value: Expr, to: &Type) -> Expr {
    match to.scalar() {
        Some(scalar) if value.ty.scalar() != Some(scalar) => {
            build::retype(build::convert(value, scalar), to.unqualified())
        }
        _ => build::retype(value, to.unqualified()),
    }
}

/// Whether `to` is `from`, with at most more `const` or `volatile`.
fn adds_qualifiers(from: &Type, to: &Type) -> Option<Rank> {
    if from == to {
        return Some(Rank::Exact);
    }
    let same_inside = match (&from.kind, &to.kind) {
        (TypeKind::Array(a, n), TypeKind::Array(b, m)) => n == m && adds_qualifiers(a, b).is_some(),
        (TypeKind::Pointer(a), TypeKind::Pointer(b)) if to.is_const => {
            adds_qualifiers(a, b).is_some()
        }
        (a, b) => a == b,
    };
    let keeps = to.is_const >= from.is_const && to.is_volatile >= from.is_volatile;
    (same_inside && keeps).then_some(Rank::Qualified)
}

pub fn mismatch(expr: &Expr, to: &Type) -> Error {
    let (from, to) = (expr.ty.decayed(), to.unqualified());
    let hint = match (from.pointee(), to.pointee()) {
        (Some(a), Some(_)) if a.is_void() => {
            Some(format!("CUDA is C++, which needs the cast `({to})`"))
        }
        (Some(a), Some(b)) if a.kind == b.kind => {
            Some("that would drop `const` or `volatile`".into())
        }
        (Some(a), None) if a.kind == to.kind => Some("use `*` or `[…]` to get the value".into()),
        (_, Some(b)) if b.kind == from.kind => Some("use `&` to take its address".into()),
        _ if to.referent().is_some() => {
            Some("a reference needs a variable of exactly its type".into())
        }
        _ => None,
    };
    Error::new(expr.span, format!("expected `{to}`, found `{from}`")).hint(hint)
}
