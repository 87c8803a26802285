//! Conversions that nvcc would refuse.

use crate::check::Checker;
use crate::ir::{Expr, Side};
use crate::nvcc::Warning;
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

impl Checker<'_> {
    pub(in crate::check) fn note_implicit_conversion(&mut self, value: &Expr, to: &Type) {
        if let TypeKind::Enum(name, _) = &value.ty.kind
            && let TypeKind::Scalar(_) = to.kind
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
        let Some(given) = from.pointee() else { return };
        let Some(wanted) = to.pointee() else { return };

        let drops_const = given.is_const && !wanted.is_const && !self.is_string_literal(value);
        // Only numbers are judged: between classes it depends on their bases, and between pointers
        // on their `const`s.
        let has_number = given.arithmetic().is_some() || wanted.arithmetic().is_some();
        let is_unrelated =
            has_number && given.kind != wanted.kind && !given.is_void() && !wanted.is_void();
        if (drops_const || is_unrelated) && !self.body.unevaluated {
            let cast = if drops_const { "const_cast" } else { "reinterpret_cast" };
            let reason = format!("`static_cast` cannot turn `{from}` into `{to}`");
            self.warn(Warning::new(span, reason, format!("use `{cast}`")));
        }
    }

    pub(in crate::check) fn note_cast(&mut self, value: &Expr, to: &Type, span: Span) {
        let is_narrow = |scalar: Scalar| scalar != Scalar::Bool && scalar.size() < 8;
        // Only the host's compiler objects to a narrowed pointer, and it never sees device code.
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
