//! Initial values, and lists in braces.

use std::rc::Rc;

use super::fit::FitRank;
use super::overload::CallSite;
use super::template::TemplateBinding;
use super::{Callable, Checker, Nesting, Symbol, build};
use crate::ast::{self, CONSTRUCTOR, Initializer};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::{Expr, ExprKind, GlobalSpace, InitialPart};
use crate::lexer::Name;
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

/// The offset of the count in a `std::initializer_list`, which starts with a pointer.
const LIST_COUNT_OFFSET: u64 = 8;

/// The values of a list, each with the member that it names, as in `.x = 1`.
fn designated_values(list: Expr) -> Vec<(Option<Name>, Expr)> {
    let TypeKind::List(names) = list.ty.kind else { return Vec::new() };
    let ExprKind::Aggregate(values) = list.kind else { return Vec::new() };
    names.iter().cloned().zip(values.into_iter().map(|(_, value)| value)).collect()
}

impl Checker<'_> {
    /// Checks an expression, or a list that is still to get its type.
    pub(super) fn operand(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let ast::ExprKind::List(elements) = &expr.kind else { return self.expression(expr) };
        let mut names = Vec::new();
        let mut values = Vec::new();
        for (name, element) in elements {
            for value in self.arguments(std::slice::from_ref(element))? {
                names.push(name.as_ref().map(|name| name.name.clone()));
                values.push((0, value));
            }
        }
        Ok(Expr::new(ExprKind::Aggregate(values), TypeKind::List(names.into()), expr.span))
    }

    /// The value that `expr` gives to an object of type `ty`. An array of unknown length gets one.
    pub(super) fn initial_value(&mut self, expr: &ast::Expr, ty: &Type) -> Result<Expr> {
        let value = self.operand(expr)?;
        self.convert(value, ty)
    }

    /// The value that `= value`, `{…}` or `(…)` gives to an object of type `ty`.
    pub(super) fn initializer(
        &mut self,
        initializer: &Initializer,
        ty: &Type,
        span: Span,
    ) -> Result<Expr> {
        let mut arguments = match initializer {
            Initializer::Value(value) => return self.initial_value(value, ty),
            Initializer::Arguments(arguments) => self.arguments(arguments)?,
        };
        if arguments.len() != 1 {
            return self.construct(ty, arguments, span);
        }

        let only = arguments.remove(0);
        let involves_class = ty.class().is_some() || only.ty.class().is_some();
        if involves_class && ty.referent().is_none() {
            self.cast(only, ty, span)
        } else {
            self.convert(only, ty)
        }
    }

    /// The bytes of a string literal that can initialise `ty`.
    pub(super) fn text_for(&self, value: &Expr, ty: &Type) -> Option<&[u8]> {
        let ExprKind::Global(id) = &value.kind else { return None };
        let TypeKind::Array(element, _) = &ty.kind else { return None };
        let global = &self.program.globals[*id];
        match &global.initial[..] {
            [(_, InitialPart::Bytes(bytes))]
                if global.space == GlobalSpace::Literal
                    && global.span == value.span
                    && element.size() == Some(1)
                    && element.is_integer() =>
            {
                Some(bytes)
            }
            _ => None,
        }
    }

    /// The value that a string literal or a list gives to an array.
    pub(super) fn array_value(&mut self, value: Expr, ty: &Type) -> Result<Expr> {
        let span = value.span;
        match (self.text_for(&value, ty), &ty.kind) {
            (Some(bytes), TypeKind::Array(element, length)) => {
                let needed = bytes.len() as u64 + 1;
                if length.is_some_and(|length| length < needed) {
                    bail!(span, "this text needs {needed} bytes, with its closing zero");
                }
                let scalar = element.scalar().unwrap_or(Scalar::Char);
                let characters =
                    bytes.iter().map(|&byte| build::integer(byte.into(), scalar, span));
                let parts = (0..).zip(characters).collect();
                let array = TypeKind::Array(element.clone(), length.or(Some(needed)));
                Ok(Expr::new(ExprKind::Aggregate(parts), array, span))
            }
            _ if matches!(value.ty.kind, TypeKind::List(_)) => {
                self.deeper(Nesting::Initializer, span, |checker| checker.list(value, ty))
            }
            _ => bail!(span, "an array is initialised with a list in braces"),
        }
    }

    /// The `T` of `std::initializer_list<T>`.
    pub(super) fn list_element(&self, ty: &Type) -> Option<Type> {
        let (template, bindings) = self.template_of(ty)?;
        let is_list = &*template.name.name == "initializer_list" && template.name.span.is_builtin();
        match &bindings[..] {
            [TemplateBinding::Type(element)] if is_list => Some(element.clone()),
            _ => None,
        }
    }

    pub(super) fn initializer_list_of(&mut self, element: Type, span: Span) -> Result<Type> {
        let Symbol::Template(template) = self.builtin(&["std", "initializer_list"])? else {
            return Err(Error::ALREADY_REPORTED);
        };
        let Symbol::Type(ty) =
            self.instance(&template, vec![TemplateBinding::Type(element)], span)?
        else {
            return Err(Error::ALREADY_REPORTED);
        };
        self.complete(&ty, span)?;
        Ok(ty)
    }

    /// Whether a type is a class with a constructor that is not `= default`.
    pub(super) fn has_constructors(&self, ty: &Type) -> bool {
        let Some(class) = ty.class() else { return false };
        self.own_methods(class, CONSTRUCTOR).iter().any(|constructor| !constructor.is_defaulted())
    }

    /// The constructors that take a whole list as a `std::initializer_list`.
    fn list_constructors(&self, ty: &Type) -> Vec<Rc<Callable>> {
        let Some(class) = ty.class() else { return Vec::new() };
        let mut constructors = self.own_methods(class, CONSTRUCTOR);
        constructors.retain(|constructor| {
            constructor.first_operand_type().is_some_and(|ty| self.list_element(ty).is_some())
        });
        constructors
    }

    /// Whether one of the [`Self::list_constructors`] fits a list.
    fn takes_whole(&mut self, ty: &Type, list: &Expr) -> bool {
        let constructors = self.list_constructors(ty);
        if constructors.is_empty() {
            return false;
        }
        let call = CallSite::new(CONSTRUCTOR, vec![build::likeness(list)], list.span);
        !self.viable_candidates(&constructors, &call).is_empty()
    }

    /// How well a list converts to a type, if it does.
    pub(super) fn list_rank(&mut self, list: &Expr, ty: &Type) -> Option<FitRank> {
        let ExprKind::Aggregate(values) = &list.kind else { return None };
        self.complete(ty, list.span).ok()?;

        // Each value in the list may have a conversion by a constructor or an operator of its own.
        let outer = std::mem::take(&mut self.in_conversion);
        let rank = match (&ty.kind, &values[..]) {
            (TypeKind::Array(element, _), _) => self.worst_rank(values, element),
            (_, [] | [_]) if ty.scalar().is_some() => self.worst_rank(values, ty),
            (_, [(_, only)]) if only.ty.kind == ty.kind => Some(FitRank::Exact),
            // A `std::initializer_list` beats any other class that could be made from the list.
            _ if let Some(element) = self.list_element(ty) => {
                self.worst_rank(values, &element).map(|rank| rank.min(FitRank::Conversion))
            }
            _ if self.has_constructors(ty) => {
                let arguments = values.iter().map(|(_, value)| build::likeness(value)).collect();
                let fits =
                    self.takes_whole(ty, list) || self.can_construct(ty, arguments, list.span);
                fits.then_some(FitRank::Custom)
            }
            _ => self.may_fill(ty, values).then_some(FitRank::Custom),
        };
        self.in_conversion = outer;
        rank
    }

    /// The worst conversion that any of some values needs to become a `ty`, if all can.
    fn worst_rank(&mut self, values: &[(u64, Expr)], ty: &Type) -> Option<FitRank> {
        let mut worst = FitRank::Exact;
        for (_, value) in values {
            worst = worst.max(self.fit(value, ty)?.rank);
        }
        Some(worst)
    }

    /// Whether some values may be the members of a struct. Only a struct of scalars is checked,
    /// because the values for any other may leave out inner braces.
    fn may_fill(&mut self, ty: &Type, values: &[(u64, Expr)]) -> bool {
        let Some(layout) = ty.layout() else { return false };
        if layout.fields.iter().any(|field| field.ty.scalar().is_none()) {
            return true;
        }
        let mut pairs = layout.fields.iter().zip(values);
        values.len() <= layout.fields.len()
            && pairs.all(|(field, (_, value))| self.fit(value, &field.ty).is_some())
    }

    /// The value that a list gives to an object of type `ty`.
    pub(super) fn list(&mut self, list: Expr, ty: &Type) -> Result<Expr> {
        let span = list.span;
        self.complete(ty, span)?;
        let is_empty = matches!(&list.kind, ExprKind::Aggregate(values) if values.is_empty());
        if !is_empty && let Some(element) = self.list_element(ty) {
            return self.initializer_list(list, ty, element);
        } else if !is_empty && self.takes_whole(ty, &list) {
            let call = CallSite::new(CONSTRUCTOR, vec![list], span);
            return self.call_overloaded(&self.list_constructors(ty), call);
        }

        let mut elements = designated_values(list);
        let is_array = matches!(ty.kind, TypeKind::Array(..));
        match &elements[..] {
            [] if ty.size().is_some() => self.construct(ty, Vec::new(), span),
            [(None, only)]
                if ty.scalar().is_some()
                    || self.text_for(only, ty).is_some()
                    || !is_array && only.ty.kind == ty.kind =>
            {
                let (_, only) = elements.remove(0);
                self.convert(only, ty)
            }
            _ if self.has_constructors(ty) => {
                let arguments = elements.into_iter().map(|(_, value)| value).collect();
                self.construct_in_order(ty, arguments, span)
            }
            _ if !is_array && ty.layout().is_none() => {
                bail!(span, "a `{ty}` cannot be made from this list")
            }
            [(None, first), ..] if self.starts_with_base(ty, first) => {
                Err(Error::unsupported(first.span, "giving a base class its own part of a list is"))
            }
            _ => self.aggregate(elements, ty, span),
        }
    }

    /// Makes `ty`, which is a `std::initializer_list` of `element`, point to an array of the list.
    fn initializer_list(&mut self, list: Expr, ty: &Type, element: Type) -> Result<Expr> {
        let span = list.span;
        let array = self.list(list, &TypeKind::Array(Rc::new(element.clone()), None).into())?;
        let count = array.ty.size().unwrap_or(0) / element.size().unwrap_or(1);
        let count = build::constant(count, Scalar::ULong, span);
        let parts = vec![(0, self.read(array)), (LIST_COUNT_OFFSET, count)];
        Ok(Expr::new(ExprKind::Aggregate(parts), ty.unqualified(), span))
    }

    /// Calls a constructor with arguments in braces. Those are worked out first to last, unlike the
    /// arguments of a call.
    fn construct_in_order(
        &mut self,
        ty: &Type,
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let may_have_effects = |argument: &Expr| {
            argument.has_effects()
                || argument.any(&|inner| matches!(inner.kind, ExprKind::Intrinsic(..)))
        };
        let mut steps = Vec::new();
        if arguments.iter().filter(|argument| may_have_effects(argument)).count() > 1 {
            for argument in &mut arguments {
                let is_scalar_value = argument.ty.scalar().is_some() && !argument.has_address();
                if !is_scalar_value || !may_have_effects(argument) {
                    continue;
                }
                let kept = self.new_temporary(argument.ty.unqualified(), argument.span);
                let value = std::mem::replace(argument, build::copied(kept.clone()));
                steps.push(build::assign(kept, value, span));
            }
        }
        steps.push(self.construct(ty, arguments, span)?);
        Ok(build::sequence_of(steps, span))
    }

    /// Whether a list's first element is meant for a whole base. Here the members of a base count
    /// one by one instead.
    fn starts_with_base(&self, ty: &Type, first: &Expr) -> bool {
        let has_base = ty.class().is_some_and(|class| self.lineage(class).len() > 1);
        has_base && (matches!(first.ty.kind, TypeKind::List(_)) || first.ty.class().is_some())
    }
}
