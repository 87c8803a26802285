//! Initial values, and lists in braces.

use std::iter::Peekable;
use std::rc::Rc;

use super::conversion::Rank;
use super::overload::Call;
use super::special::Special;
use super::template::Binding;
use super::{Callable, Checker, Symbol, build};
use crate::ast::{self, CONSTRUCTOR, Ident, Initializer};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::{Expr, ExprKind, Initial, Space};
use crate::lexer::Name;
use crate::ops::Op;
use crate::source::Span;
use crate::types::{BitRange, Scalar, Type, TypeKind};

/// Objects that a list leaves out are constructed one by one, up to this many.
const MAX_LEFT_OUT: u64 = 10_000;

type Elements = Peekable<std::vec::IntoIter<(Option<Name>, Expr)>>;
/// The values of a list so far, by byte offset.
type Parts = Vec<(u64, Expr)>;

fn elements(list: Expr) -> Vec<(Option<Name>, Expr)> {
    let (TypeKind::List(names), ExprKind::Aggregate(values)) = (list.ty.kind, list.kind) else {
        return Vec::new();
    };
    names.iter().cloned().zip(values.into_iter().map(|it| it.1)).collect()
}

impl Checker<'_> {
    /// Checks an expression, or a list that is still to get its type.
    pub(super) fn operand(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let ast::ExprKind::List(elements) = &expr.kind else { return self.expression(expr) };
        let (mut names, mut values) = (Vec::new(), Vec::new());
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

    pub(super) fn initializer(
        &mut self,
        initializer: &Initializer,
        ty: &Type,
        span: Span,
    ) -> Result<Expr> {
        match initializer {
            Initializer::Value(value) => self.initial_value(value, ty),
            Initializer::Arguments(arguments) => {
                let mut arguments = self.arguments(arguments)?;
                match &arguments[..] {
                    [only]
                        if ty.class().is_none() && only.ty.class().is_none()
                            || ty.referent().is_some() =>
                    {
                        self.convert(arguments.remove(0), ty)
                    }
                    [_] => self.cast(arguments.remove(0), ty, span),
                    _ => self.construct(ty, arguments, span),
                }
            }
        }
    }

    /// The bytes of a string literal that can initialise `ty`.
    fn text_for(&self, value: &Expr, ty: &Type) -> Option<&[u8]> {
        let (ExprKind::Global(id), TypeKind::Array(element, _)) = (&value.kind, &ty.kind) else {
            return None;
        };
        let global = &self.program.globals[*id];
        match &global.initial[..] {
            [(_, Initial::Bytes(bytes))]
                if global.space == Space::Literal
                    && global.span == value.span
                    && element.size() == Some(1)
                    && element.is_integer() =>
            {
                Some(bytes)
            }
            _ => None,
        }
    }

    pub(super) fn array_value(&mut self, value: Expr, ty: &Type) -> Result<Expr> {
        let span = value.span;
        match (self.text_for(&value, ty), &ty.kind) {
            (Some(bytes), TypeKind::Array(element, length)) => {
                let needed = bytes.len() as u64 + 1;
                if length.is_some_and(|length| length < needed) {
                    bail!(span, "this text needs {needed} bytes, with its closing zero");
                }
                let character = |byte: &u8| {
                    build::integer(*byte as i128, element.scalar().unwrap_or(Scalar::Char), span)
                };
                let parts = (0..).zip(bytes.iter().map(character)).collect();
                Ok(Expr::new(
                    ExprKind::Aggregate(parts),
                    TypeKind::Array(element.clone(), length.or(Some(needed))),
                    span,
                ))
            }
            _ if matches!(value.ty.kind, TypeKind::List(_)) => {
                self.deeper(4, span, |it| it.list(value, ty))
            }
            _ => bail!(span, "an array is initialised with a list in braces"),
        }
    }

    /// The `T` of `std::initializer_list<T>`.
    pub(super) fn list_element(&self, ty: &Type) -> Option<Type> {
        let (template, bindings) = self.template_of(ty)?;
        let is_list = &*template.name.name == "initializer_list" && template.name.span.is_builtin();
        if let (true, [Binding::Type(element)]) = (is_list, &bindings[..]) {
            Some(element.clone())
        } else {
            None
        }
    }

    pub(super) fn initializer_list_of(&mut self, element: Type, span: Span) -> Result<Type> {
        let Symbol::Template(template) = self.builtin(&["std", "initializer_list"])? else {
            return Err(Error::ALREADY_REPORTED);
        };
        let Symbol::Type(ty) = self.instance(&template, vec![Binding::Type(element)], span)? else {
            return Err(Error::ALREADY_REPORTED);
        };
        self.complete(&ty, span).map(|()| ty)
    }

    fn has_constructors(&self, ty: &Type) -> bool {
        ty.class()
            .is_some_and(|it| self.own_methods(it, CONSTRUCTOR).iter().any(|it| !it.is_defaulted()))
    }

    /// The constructors that take a whole list as a `std::initializer_list`.
    fn list_constructors(&self, ty: &Type) -> Vec<Rc<Callable>> {
        let mut constructors =
            ty.class().map(|it| self.own_methods(it, CONSTRUCTOR)).unwrap_or_default();
        constructors.retain(|it| {
            let first = it.signature.as_ref().and_then(|signature| it.written(signature).first());
            first.is_some_and(|ty| self.list_element(ty.referent().unwrap_or(ty)).is_some())
        });
        constructors
    }

    fn takes_whole(&mut self, ty: &Type, list: &Expr) -> bool {
        let constructors = self.list_constructors(ty);
        !constructors.is_empty()
            && !self
                .viable(
                    &constructors,
                    &Call::new(CONSTRUCTOR, vec![build::likeness(list)], list.span),
                )
                .is_empty()
    }

    pub(super) fn list_rank(&mut self, list: &Expr, ty: &Type) -> Option<Rank> {
        let ExprKind::Aggregate(values) = &list.kind else { return None };
        self.complete(ty, list.span).ok()?;
        let outer = std::mem::take(&mut self.in_conversion);
        let mut worst = |ty: &Type| {
            values
                .iter()
                .try_fold(Rank::Exact, |worst, it| Some(self.fit(&it.1, ty)?.rank.max(worst)))
        };
        let rank = match (&ty.kind, &values[..]) {
            (TypeKind::Array(element, _), _) => worst(element),
            (_, [] | [_]) if ty.scalar().is_some() => worst(ty),
            (_, [(_, only)]) if only.ty.kind == ty.kind => Some(Rank::Exact),
            // This beats making any other class from the list.
            _ if let Some(element) = self.list_element(ty) => {
                values.iter().try_fold(Rank::Exact, |worst, it| {
                    Some(self.fit(&it.1, &element)?.rank.min(Rank::Conversion).max(worst))
                })
            }
            _ if self.has_constructors(ty) => {
                let arguments = values.iter().map(|it| build::likeness(&it.1)).collect();
                (self.takes_whole(ty, list) || self.can_construct(ty, arguments, list.span))
                    .then_some(Rank::Custom)
            }
            _ => ty.layout().and_then(|layout| {
                let is_flat = layout.fields.iter().all(|field| field.ty.scalar().is_some());
                let fits = |(field, (_, value)): (&crate::types::Field, &(u64, Expr))| {
                    self.fit(value, &field.ty).is_some()
                };
                (!is_flat
                    || values.len() <= layout.fields.len()
                        && layout.fields.iter().zip(values).all(fits))
                .then_some(Rank::Custom)
            }),
        };
        self.in_conversion = outer;
        rank
    }

    pub(super) fn list(&mut self, list: Expr, ty: &Type) -> Result<Expr> {
        let span = list.span;
        self.complete(ty, span)?;
        let is_empty = matches!(&list.kind, ExprKind::Aggregate(all) if all.is_empty());
        if !is_empty && let Some(element) = self.list_element(ty) {
            let array = self.list(list, &TypeKind::Array(Rc::new(element.clone()), None).into())?;
            let count = array.ty.size().unwrap_or(0) / element.size().unwrap_or(1);
            let parts =
                vec![(0, self.read(array)), (8, build::constant(count, Scalar::ULong, span))];
            return Ok(Expr::new(ExprKind::Aggregate(parts), ty.unqualified(), span));
        } else if !is_empty && self.takes_whole(ty, &list) {
            return self.call_overloaded(
                &self.list_constructors(ty),
                Call::new(CONSTRUCTOR, vec![list], span),
            );
        }
        let mut elements = elements(list);
        let is_array = matches!(ty.kind, TypeKind::Array(..));
        match &elements[..] {
            [] if ty.size().is_some() => self.construct(ty, Vec::new(), span),
            [(None, only)]
                if ty.scalar().is_some()
                    || self.text_for(only, ty).is_some()
                    || !is_array && only.ty.kind == ty.kind =>
            {
                self.convert(elements.remove(0).1, ty)
            }
            _ if self.has_constructors(ty) => {
                self.construct_in_order(ty, elements.into_iter().map(|it| it.1).collect(), span)
            }
            _ if !is_array && ty.layout().is_none() => {
                bail!(span, "a `{ty}` cannot be made from this list")
            }
            [(None, first), ..] if self.starts_with_base(ty, first) => {
                Err(Error::unsupported(first.span, "giving a base class its own part of a list is"))
            }
            _ => {
                let (mut elements, mut parts) = (elements.into_iter().peekable(), Vec::new());
                let count = self.fill(&mut elements, ty, 0, &mut parts, span)?;
                if let Some((_, extra)) = elements.next() {
                    bail!(extra.span, "too many values for `{ty}`");
                }
                let kind = match &ty.kind {
                    TypeKind::Array(element, None) => TypeKind::Array(element.clone(), Some(count)),
                    kind => kind.clone(),
                };
                Ok(Expr::new(ExprKind::Aggregate(parts), kind, span))
            }
        }
    }

    /// A constructor's arguments in braces are worked out first to last, unlike those of a call.
    fn construct_in_order(
        &mut self,
        ty: &Type,
        mut arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let may_have_effects = |it: &Expr| {
            it.has_effects() || it.any(&|it| matches!(it.kind, ExprKind::Intrinsic(..)))
        };
        let mut steps = Vec::new();
        if arguments.iter().filter(|it| may_have_effects(it)).count() > 1 {
            for argument in arguments
                .iter_mut()
                .filter(|it| may_have_effects(it) && it.ty.scalar().is_some() && !it.has_address())
            {
                let kept = self.new_local("".into(), argument.ty.unqualified(), argument.span);
                let value = std::mem::replace(argument, build::copied(kept.clone()));
                steps.push(build::assign(kept, value, span));
            }
        }
        steps.push(self.construct(ty, arguments, span)?);
        Ok(build::sequence_of(steps, span))
    }

    /// Whether a list's first element is meant for a whole base, whose members count one by one here.
    fn starts_with_base(&self, ty: &Type, first: &Expr) -> bool {
        let has_base = ty.class().is_some_and(|class| self.lineage(class).len() > 1);
        has_base && (matches!(first.ty.kind, TypeKind::List(_)) || first.ty.class().is_some())
    }

    /// Takes as many elements as an array or a record has room for, and counts its members.
    fn fill(
        &mut self,
        elements: &mut Elements,
        ty: &Type,
        base: u64,
        parts: &mut Parts,
        span: Span,
    ) -> Result<u64> {
        let (layout, mut count, mut filled) = (ty.layout(), 0, Vec::new());
        while let Some((designator, value)) = elements.peek() {
            let (member, offset) = match (&ty.kind, &layout) {
                (TypeKind::Array(element, length), _)
                    if length.is_none_or(|length| count < length) =>
                {
                    (&**element, count * element.size().unwrap_or(0))
                }
                (_, Some(layout)) => {
                    if let Some(name) = designator {
                        let Some(index) =
                            layout.fields.iter().position(|field| field.name == *name)
                        else {
                            bail!(value.span, "`{ty}` has no member `{name}`");
                        };
                        count = index as u64;
                    } else {
                        let rest = layout.fields.iter().skip(count as usize);
                        count += rest.take_while(|field| field.is_alternative).count() as u64;
                    }
                    let Some(field) = layout.fields.get(count as usize) else { break };
                    filled.push(field.offset);
                    if let Some(bits) = &field.bits {
                        self.fill_bits(elements, bits, base + field.offset, parts)?;
                        count += 1;
                        continue;
                    }
                    (&field.ty, field.offset)
                }
                _ => break,
            };
            let remaining = elements.len();
            self.fill_member(elements, member, base + offset, parts)?;
            if elements.len() == remaining {
                break;
            }
            count += 1;
        }
        if self.needs(ty, Special::Zero) {
            self.fill_rest(ty, count, &filled, span)?
                .into_iter()
                .for_each(|(at, value)| add_part(parts, base + at, value));
        }
        Ok(count)
    }

    /// The values of the members that a list leaves out, where zeros will not do.
    fn fill_rest(&mut self, ty: &Type, count: u64, filled: &[u64], span: Span) -> Result<Parts> {
        let mut parts = Vec::new();
        if let TypeKind::Array(element, Some(length)) = &ty.kind {
            if length - count > MAX_LEFT_OUT {
                return Err(Error::unsupported(span, "a list that leaves out so many objects is"));
            }
            for index in count..*length {
                parts.push((
                    index * element.size().unwrap_or(0),
                    self.construct(element, Vec::new(), span)?,
                ));
            }
        } else if let (Some(class), Some(layout)) = (ty.class(), ty.layout()) {
            for field in
                layout.fields.iter().filter(|it| !it.is_alternative && !filled.contains(&it.offset))
            {
                if let Symbol::Member(member) =
                    self.lookup(Some(self.classes[class].scope), &Ident::new(&field.name, span))?
                {
                    parts.extend(
                        self.part_default(&member, Special::Zero, span)?
                            .map(|it| (field.offset, it)),
                    );
                }
            }
        }
        Ok(parts)
    }

    /// Neighbouring bit-fields may share a byte.
    fn fill_bits(
        &mut self,
        elements: &mut Elements,
        (bits, ty): &(BitRange, Type),
        offset: u64,
        parts: &mut Parts,
    ) -> Result<()> {
        let Some((_, value)) = elements.next() else { return Ok(()) };
        let value = self.convert(value, ty)?;
        for (byte, mut value) in self.bytes_of_bits(value, *bits) {
            if let Some((_, earlier)) = parts.pop_if(|(at, _)| *at == offset + byte) {
                let span = value.span;
                value = build::operation(Op::Or32, vec![earlier, value], Scalar::UChar, span);
            }
            parts.push((offset + byte, value));
        }
        Ok(())
    }

    fn fill_member(
        &mut self,
        elements: &mut Elements,
        ty: &Type,
        offset: u64,
        parts: &mut Parts,
    ) -> Result<()> {
        let Some((_, value)) = elements.peek() else { return Ok(()) };
        let is_whole = matches!(value.ty.kind, TypeKind::List(_))
            || ty.scalar().is_some()
            || self.has_constructors(ty)
            || self.text_for(value, ty).is_some()
            || ty.class().is_some() && self.fit(value, ty).is_some();
        if !is_whole {
            // The inner braces were left out, as in `int m[2][2] = {1, 2, 3, 4}`.
            let span = value.span;
            return self.fill(elements, ty, offset, parts, span).map(drop);
        }
        if let Some((_, value)) = elements.next() {
            add_part(parts, offset, self.convert(value, ty)?);
        }
        Ok(())
    }
}

fn add_part(parts: &mut Parts, offset: u64, value: Expr) {
    match value.kind {
        ExprKind::Aggregate(inner) => {
            parts.extend(inner.into_iter().map(|(at, part)| (offset + at, part)))
        }
        _ => parts.push((offset, value)),
    }
}
