//! Reading values, implicit conversions and casts.

use std::cmp::Ordering;
use std::rc::Rc;

use super::overload::Call;
use super::{Callable, Checker, build};
use crate::ast::{self, CONVERSION};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::{Expr, ExprKind, Side};
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

/// How well an argument fits a parameter, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    Qualified,
    Promotion,
    Conversion,
    /// By a constructor or a conversion operator.
    Custom,
    Variadic,
}

#[derive(Clone, Copy)]
pub struct Fit {
    pub rank: Rank,
    /// Decides between two references, pointers or conversion operators of the same rank.
    pub tie: Option<u8>,
    /// Decides between two references to a temporary that the same conversion has made.
    binding: Option<u8>,
}

impl From<Rank> for Fit {
    fn from(rank: Rank) -> Self {
        Self::new(rank, None)
    }
}

impl Fit {
    pub fn new(rank: Rank, tie: Option<u8>) -> Self {
        Self { rank, tie, binding: None }
    }

    pub fn compare(self, other: Self) -> Ordering {
        let if_both = |a: Option<u8>, b| a.zip(b).map_or(Ordering::Equal, |(a, b)| a.cmp(&b));
        self.rank
            .cmp(&other.rank)
            .then(if_both(self.tie, other.tie))
            .then(if_both(self.binding, other.binding))
    }
}

impl Checker<'_> {
    /// Checks an expression whose value is wanted as a number or a pointer, if it can be one.
    pub(super) fn value(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let expr = self.expression(expr)?;
        self.number(expr)
    }

    pub(super) fn number(&mut self, expr: Expr) -> Result<Expr> {
        let is_scalar = |it: &Rc<Callable>| {
            it.signature.as_ref().is_some_and(|it| it.result.scalar().is_some())
        };
        let expr = match self.conversions(&expr, false).into_iter().find(is_scalar) {
            Some(conversion) => self.convert_with(conversion, expr)?,
            None => expr,
        };
        Ok(self.read(expr))
    }

    fn known_value(&self, expr: &Expr) -> Option<u64> {
        match expr.kind {
            ExprKind::Local(id) => self.body.locals[id].constant,
            ExprKind::Global(id) => self.program.globals[id].constant,
            _ => None,
        }
    }

    /// Turns arrays into pointers, and variables whose value is known into constants.
    pub(super) fn read(&mut self, expr: Expr) -> Expr {
        match (&expr.ty.kind, self.known_value(&expr)) {
            (_, Some(bits)) => build::constant(bits, expr.ty.unqualified(), expr.span),
            (TypeKind::Array(..) | TypeKind::Function(_), _) => {
                let ty = expr.ty.decayed();
                Expr { ty, ..self.address_of(expr) }
            }
            _ => expr,
        }
    }

    pub(super) fn condition(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let value = self.expression(expr)?;
        self.truth(value)
    }

    pub(super) fn truth(&mut self, mut value: Expr) -> Result<Expr> {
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
        let all = lineage.into_iter().flat_map(|class| self.own_methods(class, CONVERSION));
        let is_const =
            |it: &Callable| it.declarator().declarator.function().is_some_and(|it| it.is_const);
        all.filter(|it| {
            (allows_explicit || !it.keywords().is_explicit) && (is_const(it) || !expr.ty.is_const)
        })
        .collect()
    }

    fn conversion_to(
        &mut self,
        expr: &Expr,
        to: &Type,
        allows_explicit: bool,
    ) -> Option<(Rc<Callable>, Rank)> {
        let all = self.conversions(expr, allows_explicit);
        let is_on_host = self.body.side == Side::Host;
        let with_rank = |callable: Rc<Callable>| {
            let result = build::stand_in(&callable.signature.as_ref()?.result, expr.span);
            Some((callable, self.converting(|checker| checker.fit(&result, to))?.rank))
        };
        // A built-in class may have one operator for the host and another for the rest.
        let is_for_other_side = |side| (side == Side::Host) != is_on_host;
        all.into_iter().filter_map(with_rank).min_by_key(|it| (it.1, is_for_other_side(it.0.side)))
    }

    fn convert_with(&mut self, conversion: Rc<Callable>, expr: Expr) -> Result<Expr> {
        let call = Call::new(CONVERSION, Vec::new(), expr.span);
        self.call_overloaded(&[conversion], Call { object: Some(expr), ..call })
    }

    /// Runs `check` with no further conversion by a constructor or an operator allowed.
    pub(super) fn converting<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_conversion, true);
        let result = check(self);
        self.in_conversion = outer;
        result
    }

    /// How an object of type `from` can be seen as a `to`, without a copy.
    fn view_as(&self, from: &Type, to: &Type) -> Option<Rank> {
        let is_derived = from
            .class()
            .zip(to.class())
            .is_some_and(|(a, b)| a != b && self.base_offset(a, b).is_some());
        match is_derived {
            true => adds_qualifiers(&Type { kind: to.kind.clone(), ..*from }, to)
                .map(|_| Rank::Conversion),
            false => adds_qualifiers(from, to),
        }
    }

    /// `None` if there is no implicit conversion.
    pub(super) fn fit(&mut self, expr: &Expr, to: &Type) -> Option<Fit> {
        let TypeKind::Reference(target, is_rvalue) = &to.kind else {
            return self.fit_value(expr, to);
        };
        let (direct, is_lvalue) = (self.view_as(&expr.ty, target), expr.is_lvalue());
        let takes_temporary = *is_rvalue || target.is_const && !target.is_volatile;
        let unlike = 2 * u8::from(!(*is_rvalue || is_lvalue && direct.is_some()));
        match direct {
            Some(_) if is_lvalue && *is_rvalue || !is_lvalue && !takes_temporary => None,
            Some(rank) => {
                let tie = Some(unlike + u8::from(target.is_const != expr.ty.is_const));
                Some(Fit::new(if rank == Rank::Qualified { Rank::Exact } else { rank }, tie))
            }
            None if !takes_temporary || *is_rvalue && expr.ty.kind == target.kind => None,
            None => {
                let fit = self.fit_value(expr, target)?;
                let tie = fit.tie.or(Some(unlike));
                Some(Fit { rank: fit.rank, tie, binding: Some(unlike) })
            }
        }
    }

    fn fit_value(&mut self, expr: &Expr, to: &Type) -> Option<Fit> {
        let from = expr.ty.decayed();
        let rank = match (&from.kind, &to.kind) {
            (TypeKind::Void, _) => None,
            (TypeKind::List(_), _) => {
                let rank = self.deeper(4, expr.span, |it| Ok(it.list_rank(expr, to))).ok()??;
                // A list is sooner a `std::initializer_list` than a number or a pointer.
                let is_list = self.list_element(to).is_some();
                return Some(Fit::new(
                    rank,
                    (is_list || to.scalar().is_some()).then_some(u8::from(!is_list)),
                ));
            }
            (a, b) if a == b => Some(Rank::Exact),
            // An enum that is based on `char` is sooner a `char` than an `int`.
            (TypeKind::Enum(_, a), TypeKind::Scalar(b)) if a == b || a.promoted() == *b => {
                return Some(Fit::new(Rank::Promotion, Some(u8::from(a != b))));
            }
            // In CUDA a narrow float is a class, which sooner becomes a `float` than anything else.
            (TypeKind::Scalar(a) | TypeKind::Enum(_, a), TypeKind::Scalar(b))
                if a.is_narrow_float() || b.is_narrow_float() =>
            {
                let tie = Some(u8::from(*b != Scalar::Float));
                return (!self.in_conversion).then_some(Fit::new(Rank::Custom, tie));
            }
            (TypeKind::Scalar(a) | TypeKind::Enum(_, a), TypeKind::Scalar(b)) => {
                let promoted = if *a == Scalar::Float { Scalar::Double } else { a.promoted() };
                Some(if promoted == *b { Rank::Promotion } else { Rank::Conversion })
            }
            // Compilers still let a string literal lose its `const`, as in C.
            (_, TypeKind::Pointer(b))
                if !b.is_const
                    && (b.is_void() || b.arithmetic() == Some(Scalar::Char))
                    && self.is_string_literal(expr) =>
            {
                return Some(Fit::new(Rank::Conversion, Some(2 * u8::from(b.is_void()))));
            }
            // A pointer prefers a base class to `void`, and that to `bool`.
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) if b.is_void() && !a.is_void() => {
                adds_qualifiers(&Type { kind: TypeKind::Void, ..**a }, b)?;
                return Some(Fit::new(
                    Rank::Conversion,
                    Some(1 + u8::from(b.is_const != a.is_const)),
                ));
            }
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => match self.view_as(a, b)? {
                Rank::Conversion => return Some(Fit::new(Rank::Conversion, Some(0))),
                rank => Some(rank),
            },
            (TypeKind::Pointer(_), TypeKind::Scalar(Scalar::Bool)) => {
                return Some(Fit::new(Rank::Conversion, Some(3)));
            }
            (TypeKind::Null, TypeKind::Pointer(_)) => Some(Rank::Conversion),
            (TypeKind::Scalar(_), TypeKind::Pointer(_)) => {
                (expr.integer() == Some(0)).then_some(Rank::Conversion)
            }
            (TypeKind::Record(_), TypeKind::Record(_))
                if self.view_as(&from, &to.unqualified()).is_some() =>
            {
                Some(Rank::Conversion)
            }
            _ if self.in_conversion => None,
            _ if let Some((_, rank)) = self.conversion_to(expr, to, false) => {
                return Some(Fit::new(Rank::Custom, Some(rank as u8)));
            }
            (_, TypeKind::Record(_)) => {
                let arguments = vec![build::likeness(expr)];
                self.converting(|it| it.can_construct(to, arguments, expr.span))
                    .then_some(Rank::Custom)
            }
            _ => self.lambda_as_function(&from, to).map(|_| Rank::Custom),
        };
        rank.map(Fit::from)
    }

    /// Converts implicitly. For a reference, this gives the address to bind it to.
    pub(super) fn convert(&mut self, expr: Expr, to: &Type) -> Result<Expr> {
        let (span, is_list) = (expr.span, matches!(expr.ty.kind, TypeKind::List(_)));
        if let TypeKind::Array(..) = to.kind {
            return self.array_value(expr, to);
        } else if is_list && to.referent().is_none() {
            return self.deeper(4, span, |checker| checker.list(expr, to));
        }
        let Some(Fit { rank, .. }) = self.fit(&expr, to) else { return Err(mismatch(&expr, to)) };
        if let Some(target) = to.referent() {
            // A constant may be named where its variable is out of reach.
            let is_far = matches!(expr.kind, ExprKind::Global(_))
                && self.known_value(&expr).is_some()
                && self.on_device();
            let object = match (self.view_as(&expr.ty, target), target.class()) {
                (Some(_), Some(class)) => self.as_base(expr, class),
                (Some(_), None) if !is_far => expr,
                _ => self.convert(expr, &target.unqualified()).map(build::copied)?,
            };
            return Ok(self.address_of(object));
        }
        if rank == Rank::Custom {
            if let Some((conversion, _)) = self.conversion_to(&expr, to, false) {
                let value = self.convert_with(conversion, expr)?;
                return self.convert(value, to);
            } else if let Some(mut function) = self.lambda_as_function(&expr.ty, to) {
                return self.refer_to(&mut function, span);
            }
        }
        if to.class().is_some() {
            return self.copy_or_construct(to, expr, rank == Rank::Custom);
        }
        self.note_implicit_conversion(&expr, to);
        let value = self.read(expr);
        Ok(self.convert_scalar(value, to))
    }

    pub(super) fn cast(&mut self, mut expr: Expr, to: &Type, span: Span) -> Result<Expr> {
        if let Some(target) = to.referent() {
            let pointer = match expr.has_address() {
                true => self.address_of(expr),
                false => self.convert(expr, to)?,
            };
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
        let mixes_float_and_pointer = |a: &Type, b: &Type| {
            a.pointee().is_some() && b.arithmetic().is_some_and(Scalar::is_float)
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

    /// A pointer as `other` is, if that points to a base of its class.
    pub(super) fn towards_base(&mut self, pointer: Expr, other: &Type) -> Expr {
        let classes =
            pointer.ty.pointee().and_then(Type::class).zip(other.pointee().and_then(Type::class));
        match classes.and_then(|(from, to)| self.base_offset(from, to)) {
            Some(1..) => self.convert_scalar(pointer, other),
            _ => pointer,
        }
    }

    fn convert_scalar(&mut self, value: Expr, to: &Type) -> Expr {
        let classes =
            value.ty.pointee().and_then(Type::class).zip(to.pointee().and_then(Type::class));
        let distance = |(from, to)| {
            let up = self.base_offset(from, to).map(|offset| offset as i64);
            up.or_else(|| Some(-(self.base_offset(to, from)? as i64)))
        };
        let value = match (to.scalar(), classes.and_then(distance)) {
            (_, Some(bytes)) if bytes != 0 && matches!(value.kind, ExprKind::AddressOf(_)) => {
                build::moved(value, bytes)
            }
            // A null pointer stays null.
            (_, Some(bytes)) if bytes != 0 => {
                let (span, null) = (value.span, build::zero(&value.ty, value.span));
                let kept = self.new_local("".into(), value.ty.unqualified(), span);
                let is_set = build::convert(build::assign(kept.clone(), value, span), Scalar::Bool);
                build::conditional(is_set, build::moved(kept, bytes), null, span)
            }
            (Some(scalar), _) if value.ty.scalar() != Some(scalar) => build::convert(value, scalar),
            _ => value,
        };
        build::retype(value, to.unqualified())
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
