//! Conversions that nvcc would refuse.

use crate::check::Checker;
use crate::ir::{Expr, Side};
use crate::nvcc::Warning;
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

impl Checker<'_> {
    pub(in crate::check) fn note_implicit_conversion(&mut self, value: &Expr, to: &Type) {
        if let (TypeKind::Enum(name, _), TypeKind::Scalar(_)) = (&value.ty.kind, &to.kind)
            && self.nvcc.is_scoped_enum.get(name) == Some(&true)
            && !self.body.unevaluated
        {
            let reason =
                format!("`{name}` is an `enum class`, and does not become a number by itself");
            self.warn(Warning::new(value.span, reason, "cast it, as in `(int)`"));
        }
    }

    pub(in crate::check) fn note_static_cast(&mut self, value: &Expr, to: &Type, span: Span) {
        let from = value.ty.decayed();
        let wanted = match (from.pointee(), to.pointee()) {
            (Some(a), Some(b)) if a.is_const && !b.is_const && !self.is_string_literal(value) => {
                "const_cast"
            }
            (Some(a), Some(b)) if a.kind != b.kind && !a.is_void() && !b.is_void() => {
                // Between classes it depends on their bases, and between pointers on their `const`s.
                if a.arithmetic().is_none() && b.arithmetic().is_none() {
                    return;
                }
                "reinterpret_cast"
            }
            _ => return,
        };
        if !self.body.unevaluated {
            let reason = format!("`static_cast` cannot turn `{from}` into `{to}`");
            self.warn(Warning::new(span, reason, format!("use `{wanted}`")));
        }
    }

    pub(in crate::check) fn note_cast(&mut self, value: &Expr, to: &Type, span: Span) {
        let is_narrow = |scalar: Scalar| scalar != Scalar::Bool && scalar.size() < 8;
        // It is the host's compiler that objects to this, and it never sees device code.
        if value.ty.decayed().pointee().is_some()
            && to.arithmetic().is_some_and(is_narrow)
            && self.body.side == Side::Host
            && self.body.text.overlaps(span)
        {
            let reason = format!("a pointer does not fit in `{to}`");
            self.warn(Warning::new(span, reason, "cast it to `size_t` first"));
        }
    }

    pub(in crate::check) fn note_comparison(&mut self, left: &Type, right: &Type, span: Span) {
        let scalar = |pointer: &Type| pointer.pointee()?.arithmetic();
        if scalar(left).zip(scalar(right)).is_some_and(|(left, right)| left != right) {
            let reason = format!("`{left}` and `{right}` point to different types");
            self.warn(Warning::new(span, reason, "cast both to `const char *`"));
        }
    }
}
