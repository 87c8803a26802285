//! Whether a value converts implicitly to a type, and how well, for choosing between overloads.

use std::cmp::Ordering;

use super::{Checker, Nesting, build};
use crate::diagnostic::Error;
use crate::ir::Expr;
use crate::types::{Scalar, Type, TypeKind};

/// How well an argument fits a parameter, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FitRank {
    Exact,
    Qualified,
    Promotion,
    Conversion,
    /// By a constructor or a conversion operator.
    Custom,
    Variadic,
}

/// The rank of a conversion, and what decides between two of the same rank.
#[derive(Clone, Copy)]
pub struct ArgumentFit {
    pub rank: FitRank,
    /// Decides between two references, pointers or conversion operators. The lesser wins.
    pub tie: Option<u8>,
    /// Decides between two references to a temporary that the same conversion has made.
    binding: Option<u8>,
}

impl From<FitRank> for ArgumentFit {
    fn from(rank: FitRank) -> Self {
        Self::new(rank, None)
    }
}

impl ArgumentFit {
    pub fn new(rank: FitRank, tie: Option<u8>) -> Self {
        Self { rank, tie, binding: None }
    }

    /// The better fit is the lesser. A tie-breaker counts only if both have it.
    pub fn compare(self, other: Self) -> Ordering {
        let if_both = |own: Option<u8>, theirs: Option<u8>| match own.zip(theirs) {
            Some((own, theirs)) => own.cmp(&theirs),
            None => Ordering::Equal,
        };
        self.rank
            .cmp(&other.rank)
            .then(if_both(self.tie, other.tie))
            .then(if_both(self.binding, other.binding))
    }
}

/// What a pointer can be converted to, best first.
#[derive(Clone, Copy)]
enum PointerTarget {
    /// A pointer to a base class, or for a string literal a plain `char *`.
    Object,
    Void,
    /// A pointer to `void` that differs in `const` too.
    VoidOfOtherConstness,
    Bool,
}

impl From<PointerTarget> for ArgumentFit {
    fn from(target: PointerTarget) -> Self {
        Self::new(FitRank::Conversion, Some(target as u8))
    }
}

impl Checker<'_> {
    /// How an object of type `from` can be seen as a `to`, without a copy.
    pub(super) fn view_as(&self, from: &Type, to: &Type) -> Option<FitRank> {
        if let Some(derived) = from.class()
            && let Some(base) = to.class()
            && derived != base
            && self.base_offset(derived, base).is_some()
        {
            adds_qualifiers(&Type { kind: to.kind.clone(), ..*from }, to)?;
            return Some(FitRank::Conversion);
        }
        adds_qualifiers(from, to)
    }

    /// How well a value converts to a type. Gives `None` if there is no implicit conversion.
    pub(super) fn fit(&mut self, expr: &Expr, to: &Type) -> Option<ArgumentFit> {
        let TypeKind::Reference(target, is_rvalue) = &to.kind else {
            return self.fit_value(expr, to);
        };
        let direct = self.view_as(&expr.ty, target);
        let is_lvalue = expr.is_lvalue();
        let takes_temporary = *is_rvalue || target.is_const && !target.is_volatile;
        // A temporary sooner binds to `&&` than to `const &`. That outweighs an added `const`.
        let is_natural = *is_rvalue || is_lvalue && direct.is_some();
        let binding = if is_natural { 0 } else { 2 };

        match direct {
            Some(_) if is_lvalue && *is_rvalue || !is_lvalue && !takes_temporary => None,
            Some(rank) => {
                let rank = if rank == FitRank::Qualified { FitRank::Exact } else { rank };
                let adds_const = target.is_const != expr.ty.is_const;
                Some(ArgumentFit::new(rank, Some(binding + u8::from(adds_const))))
            }
            None if !takes_temporary || *is_rvalue && expr.ty.kind == target.kind => None,
            None => {
                let fit = self.fit_value(expr, target)?;
                let tie = fit.tie.or(Some(binding));
                Some(ArgumentFit { rank: fit.rank, tie, binding: Some(binding) })
            }
        }
    }

    /// As [`Self::fit`], for a type that is no reference.
    fn fit_value(&mut self, expr: &Expr, to: &Type) -> Option<ArgumentFit> {
        let from = expr.ty.decayed();
        match (&from.kind, &to.kind) {
            (TypeKind::Void, _) => None,
            (TypeKind::List(_), _) => self.fit_list(expr, to),
            _ if from.kind == to.kind => Some(FitRank::Exact.into()),
            // An enum that is based on `char` is sooner a `char` than an `int`.
            (TypeKind::Enum(_, base), TypeKind::Scalar(wanted))
                if base == wanted || base.promoted() == *wanted =>
            {
                Some(ArgumentFit::new(FitRank::Promotion, Some(u8::from(base != wanted))))
            }
            (TypeKind::Scalar(given) | TypeKind::Enum(_, given), TypeKind::Scalar(wanted)) => {
                self.fit_number(*given, *wanted)
            }
            // Compilers still let a string literal lose its `const`, as in C.
            (_, TypeKind::Pointer(target))
                if !target.is_const
                    && (target.is_void() || target.arithmetic() == Some(Scalar::Char))
                    && self.is_string_literal(expr) =>
            {
                if target.is_void() {
                    Some(PointerTarget::VoidOfOtherConstness.into())
                } else {
                    Some(PointerTarget::Object.into())
                }
            }
            (TypeKind::Pointer(given), TypeKind::Pointer(wanted)) => {
                self.fit_pointee(given, wanted)
            }
            (TypeKind::Pointer(_), TypeKind::Scalar(Scalar::Bool)) => {
                Some(PointerTarget::Bool.into())
            }
            (TypeKind::Null, TypeKind::Pointer(_)) => Some(FitRank::Conversion.into()),
            (TypeKind::Scalar(_), TypeKind::Pointer(_)) => {
                (expr.integer() == Some(0)).then_some(FitRank::Conversion.into())
            }
            (TypeKind::Record(_), TypeKind::Record(_))
                if self.view_as(&from, &to.unqualified()).is_some() =>
            {
                Some(FitRank::Conversion.into())
            }
            _ if self.in_conversion => None,
            _ => self.fit_custom(expr, &from, to),
        }
    }

    fn fit_list(&mut self, list: &Expr, to: &Type) -> Option<ArgumentFit> {
        let rank = self
            .deeper(Nesting::Initializer, list.span, |checker| Ok(checker.list_rank(list, to)))
            .ok()??;
        // A list is sooner a `std::initializer_list` than a number or a pointer.
        let tie = if self.list_element(to).is_some() {
            Some(0)
        } else if to.scalar().is_some() {
            Some(1)
        } else {
            None
        };
        Some(ArgumentFit::new(rank, tie))
    }

    fn fit_number(&self, from: Scalar, to: Scalar) -> Option<ArgumentFit> {
        // In CUDA a narrow float is a class, which sooner becomes a `float` than anything else.
        if from.is_narrow_float() || to.is_narrow_float() {
            let tie = Some(u8::from(to != Scalar::Float));
            return (!self.in_conversion).then_some(ArgumentFit::new(FitRank::Custom, tie));
        }
        let promoted = if from == Scalar::Float { Scalar::Double } else { from.promoted() };
        let rank = if promoted == to { FitRank::Promotion } else { FitRank::Conversion };
        Some(rank.into())
    }

    /// How a pointer to `from` converts to a pointer to `to`.
    fn fit_pointee(&self, from: &Type, to: &Type) -> Option<ArgumentFit> {
        if to.is_void() && !from.is_void() {
            adds_qualifiers(&Type { kind: TypeKind::Void, ..*from }, to)?;
            return Some(if to.is_const == from.is_const {
                PointerTarget::Void.into()
            } else {
                PointerTarget::VoidOfOtherConstness.into()
            });
        }
        Some(match self.view_as(from, to)? {
            FitRank::Conversion => PointerTarget::Object.into(),
            rank => rank.into(),
        })
    }

    /// A conversion by an operator, by a constructor, or of a lambda to a pointer.
    fn fit_custom(&mut self, expr: &Expr, from: &Type, to: &Type) -> Option<ArgumentFit> {
        if let Some((_, rank)) = self.conversion_to(expr, to, false) {
            return Some(ArgumentFit::new(FitRank::Custom, Some(rank as u8)));
        }
        let converts = if to.class().is_some() {
            let arguments = vec![build::likeness(expr)];
            self.converting(|checker| checker.can_construct(to, arguments, expr.span))
        } else {
            self.lambda_as_function(from, to).is_some()
        };
        converts.then_some(FitRank::Custom.into())
    }
}

/// Whether `to` is `from`, with at most more `const` or `volatile`.
fn adds_qualifiers(from: &Type, to: &Type) -> Option<FitRank> {
    if from == to {
        return Some(FitRank::Exact);
    }
    let same_inside = match (&from.kind, &to.kind) {
        (TypeKind::Array(given, given_length), TypeKind::Array(wanted, wanted_length)) => {
            given_length == wanted_length && adds_qualifiers(given, wanted).is_some()
        }
        (TypeKind::Pointer(given), TypeKind::Pointer(wanted)) if to.is_const => {
            adds_qualifiers(given, wanted).is_some()
        }
        (given, wanted) => given == wanted,
    };
    let keeps = to.is_const >= from.is_const && to.is_volatile >= from.is_volatile;
    (same_inside && keeps).then_some(FitRank::Qualified)
}

/// The error for a value that has no implicit conversion to a type.
pub fn mismatch(expr: &Expr, to: &Type) -> Error {
    let from = expr.ty.decayed();
    let to = to.unqualified();
    let hint = match (from.pointee(), to.pointee()) {
        (Some(given), Some(_)) if given.is_void() => {
            Some(format!("CUDA is C++, which needs the cast `({to})`"))
        }
        (Some(given), Some(wanted)) if given.kind == wanted.kind => {
            Some("that would drop `const` or `volatile`".into())
        }
        (Some(given), None) if given.kind == to.kind => {
            Some("use `*` or `[…]` to get the value".into())
        }
        (_, Some(wanted)) if wanted.kind == from.kind => Some("use `&` to take its address".into()),
        _ if to.referent().is_some() => {
            Some("a reference needs a variable of exactly its type".into())
        }
        _ => None,
    };
    Error::new(expr.span, format!("expected `{to}`, found `{from}`")).hint(hint)
}
