//! Reading values, implicit conversions and casts.

use std::rc::Rc;

use super::fit::{ArgumentFit, FitRank, mismatch};
use super::overload::CallSite;
use super::{Callable, Checker, Nesting, build};
use crate::ast::{self, CONVERSION};
use crate::diagnostic::{Result, bail};
use crate::ir::{Expr, ExprKind, Side};
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

impl Checker<'_> {
    /// Checks an expression whose value is wanted as a number or a pointer, if it can be one.
    pub(super) fn value(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let expr = self.expression(expr)?;
        self.read_as_scalar(expr)
    }

    /// Reads a value. An object becomes a number or a pointer, if it has an operator for that.
    pub(super) fn read_as_scalar(&mut self, expr: Expr) -> Result<Expr> {
        let gives_scalar = |conversion: &Rc<Callable>| {
            let signature = conversion.signature.as_ref();
            signature.is_some_and(|signature| signature.result.scalar().is_some())
        };
        let expr = match self.conversions(&expr, false).into_iter().find(gives_scalar) {
            Some(conversion) => self.convert_with(conversion, expr)?,
            None => expr,
        };
        Ok(self.read(expr))
    }

    /// The value of a variable that is a constant.
    fn known_value(&self, expr: &Expr) -> Option<u64> {
        match expr.kind {
            ExprKind::Local(id) => self.body.locals[id].constant,
            ExprKind::Global(id) => self.program.globals[id].constant,
            _ => None,
        }
    }

    /// Turns arrays into pointers, and variables whose value is known into constants.
    pub(super) fn read(&mut self, expr: Expr) -> Expr {
        if let Some(bits) = self.known_value(&expr) {
            return build::constant(bits, expr.ty.unqualified(), expr.span);
        }
        match expr.ty.kind {
            TypeKind::Array(..) | TypeKind::Function(_) => {
                let ty = expr.ty.decayed();
                Expr { ty, ..self.address_of(expr) }
            }
            _ => expr,
        }
    }

    pub(super) fn condition(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let value = self.expression(expr)?;
        self.read_as_bool(value)
    }

    /// A value as the `bool` that a condition makes of it.
    pub(super) fn read_as_bool(&mut self, mut value: Expr) -> Result<Expr> {
        if let Some((conversion, _)) = self.conversion_to(&value, &Scalar::Bool.into(), true) {
            value = self.convert_with(conversion, value)?;
        }
        let value = self.read(value);
        if value.ty.scalar().is_none() {
            bail!(value.span, "a `{}` is neither true nor false", value.ty);
        }
        Ok(build::convert(value, Scalar::Bool))
    }

    /// The conversion operators that can be used on a value.
    fn conversions(&self, expr: &Expr, allows_explicit: bool) -> Vec<Rc<Callable>> {
        let lineage = expr.ty.class().map(|class| self.lineage(class)).unwrap_or_default();
        let mut conversions: Vec<_> =
            lineage.into_iter().flat_map(|class| self.own_methods(class, CONVERSION)).collect();
        conversions.retain(|conversion| allows_explicit || !conversion.keywords().is_explicit);
        conversions.retain(|conversion| conversion.is_const() || !expr.ty.is_const);
        conversions
    }

    /// The conversion operator whose result fits `to` best, and how well that fits.
    pub(super) fn conversion_to(
        &mut self,
        expr: &Expr,
        to: &Type,
        allows_explicit: bool,
    ) -> Option<(Rc<Callable>, FitRank)> {
        let conversions = self.conversions(expr, allows_explicit);
        let is_on_host = self.body.side == Side::Host;
        let with_rank = |callable: Rc<Callable>| {
            let result = build::stand_in(&callable.signature.as_ref()?.result, expr.span);
            let fit = self.converting(|checker| checker.fit(&result, to))?;
            Some((callable, fit.rank))
        };
        // A built-in class may have one operator for the host and another for the rest.
        let is_for_other_side = |side| (side == Side::Host) != is_on_host;
        let fitting = conversions.into_iter().filter_map(with_rank);
        fitting.min_by_key(|(conversion, rank)| (*rank, is_for_other_side(conversion.side)))
    }

    fn convert_with(&mut self, conversion: Rc<Callable>, expr: Expr) -> Result<Expr> {
        let span = expr.span;
        self.call_overloaded(&[conversion], CallSite::method(expr, CONVERSION, Vec::new(), span))
    }

    /// Runs `check` with no further conversion by a constructor or an operator allowed.
    pub(super) fn converting<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_conversion, true);
        let result = check(self);
        self.in_conversion = outer;
        result
    }

    /// Converts implicitly. For a reference, this gives the address to bind it to.
    pub(super) fn convert(&mut self, expr: Expr, to: &Type) -> Result<Expr> {
        let span = expr.span;
        let is_list = matches!(expr.ty.kind, TypeKind::List(_));
        if let TypeKind::Array(..) = to.kind {
            return self.array_value(expr, to);
        } else if is_list && to.referent().is_none() {
            return self.deeper(Nesting::Initializer, span, |checker| checker.list(expr, to));
        }

        let Some(ArgumentFit { rank, .. }) = self.fit(&expr, to) else {
            return Err(mismatch(&expr, to));
        };
        if let Some(target) = to.referent() {
            return self.bind_reference(expr, target);
        }
        if rank == FitRank::Custom {
            if let Some((conversion, _)) = self.conversion_to(&expr, to, false) {
                let value = self.convert_with(conversion, expr)?;
                return self.convert(value, to);
            } else if let Some(mut function) = self.lambda_as_function(&expr.ty, to) {
                return self.refer_to(&mut function, span);
            }
        }
        if to.class().is_some() {
            return self.copy_or_construct(to, expr, rank == FitRank::Custom);
        }

        self.note_implicit_conversion(&expr, to);
        let value = self.read(expr);
        Ok(self.convert_scalar(value, to))
    }

    /// The address for a reference to `target`: that of the object itself, or of a converted copy.
    fn bind_reference(&mut self, expr: Expr, target: &Type) -> Result<Expr> {
        // Device code may name a constant whose variable is out of its reach.
        let is_out_of_reach = matches!(expr.kind, ExprKind::Global(_))
            && self.known_value(&expr).is_some()
            && self.on_device();
        let object = match (self.view_as(&expr.ty, target), target.class()) {
            (Some(_), Some(class)) => self.as_base(expr, class),
            (Some(_), None) if !is_out_of_reach => expr,
            _ => self.convert(expr, &target.unqualified()).map(build::copied)?,
        };
        Ok(self.address_of(object))
    }

    /// Converts explicitly, as `(to)expr` does.
    pub(super) fn cast(&mut self, mut expr: Expr, to: &Type, span: Span) -> Result<Expr> {
        if let Some(target) = to.referent() {
            let pointer =
                if expr.has_address() { self.address_of(expr) } else { self.convert(expr, to)? };
            let pointer = self.convert_scalar(pointer, &target.clone().pointer_to());
            return Ok(build::deref(build::retype(pointer, to.clone()), span));
        } else if to.is_void() {
            return Ok(Expr { span, ..build::retype(self.discard(expr), Type::VOID) });
        }

        if let Some((conversion, _)) = self.conversion_to(&expr, to, true) {
            expr = self.convert_with(conversion, expr)?;
        } else if to.class().is_some() && !matches!(expr.ty.kind, TypeKind::List(_)) {
            return self.construct(to, vec![expr], span).map(build::copied);
        }

        let value = self.read(expr);
        let mixes_float_and_pointer = |pointer: &Type, number: &Type| {
            pointer.pointee().is_some() && number.arithmetic().is_some_and(Scalar::is_float)
        };
        let result = if value.ty.scalar().is_none() || to.scalar().is_none() {
            self.convert(value, to)?
        } else if mixes_float_and_pointer(&value.ty, to) || mixes_float_and_pointer(to, &value.ty) {
            bail!(span, "cannot cast `{}` to `{to}`", value.ty.unqualified());
        } else {
            self.convert_scalar(value, to)
        };
        Ok(Expr { span, ..build::copied(result) })
    }

    /// Converts a pointer to the type `other`, if that points to a base of the pointer's class.
    pub(super) fn towards_base(&mut self, pointer: Expr, other: &Type) -> Expr {
        match self.pointee_base_offset(&pointer.ty, other) {
            Some(1..) => self.convert_scalar(pointer, other),
            _ => pointer,
        }
    }

    /// As [`Self::base_offset`], for the classes that two pointer types point to.
    fn pointee_base_offset(&self, derived: &Type, base: &Type) -> Option<i64> {
        let offset = self.base_offset(derived.pointee()?.class()?, base.pointee()?.class()?)?;
        Some(offset as i64)
    }

    /// Converts a number or a pointer. A pointer moves between a class and its base.
    fn convert_scalar(&mut self, value: Expr, to: &Type) -> Expr {
        let upwards = self.pointee_base_offset(&value.ty, to);
        let downwards = || self.pointee_base_offset(to, &value.ty).map(|offset| -offset);
        let distance = upwards.or_else(downwards).unwrap_or(0);
        let value = match to.scalar() {
            _ if distance != 0 => self.moved_unless_null(value, distance),
            Some(scalar) if value.ty.scalar() != Some(scalar) => build::convert(value, scalar),
            _ => value,
        };
        build::retype(value, to.unqualified())
    }

    fn moved_unless_null(&mut self, pointer: Expr, bytes: i64) -> Expr {
        if let ExprKind::AddressOf(_) = pointer.kind {
            return build::moved(pointer, bytes);
        }
        let span = pointer.span;
        let null = build::zero(&pointer.ty, span);
        let kept = self.new_temporary(pointer.ty.unqualified(), span);
        let is_set = build::convert(build::assign(kept.clone(), pointer, span), Scalar::Bool);
        build::conditional(is_set, build::moved(kept, bytes), null, span)
    }
}
