//! Initial values: brace lists, constructors, and the bytes that static variables start with.

use std::iter::Peekable;
use std::slice::Iter;

use super::{Checker, Symbol, build};
use crate::ast::{self, ExprKind as Syntax, Ident};
use crate::diagnostic::{Result, bail};
use crate::ir::{Expr, ExprKind, GlobalId, Initial};
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};

type Elements<'a> = Peekable<Iter<'a, (Option<Ident>, ast::Expr)>>;

/// The values of a list so far, by byte offset.
type Parts = Vec<(u64, Expr)>;

impl Checker<'_> {
    /// The value that `expr` gives to an object of type `ty`. An array of unknown length gets one.
    pub(super) fn initial_value(&mut self, expr: &ast::Expr, ty: &Type) -> Result<Expr> {
        let span = expr.span;
        match (&expr.kind, &ty.kind) {
            (Syntax::List(elements), _) => self.list(elements, ty, span),
            (Syntax::Text(bytes), TypeKind::Array(element, length))
                if element.size() == Some(1) =>
            {
                let needed = bytes.len() as u64 + 1;
                if length.is_some_and(|length| length < needed) {
                    bail!(span, "this text needs {needed} bytes, with its closing zero");
                }
                let character = |byte: &u8| {
                    build::integer(*byte as i128, element.scalar().unwrap_or(Scalar::Char), span)
                };
                let parts = (0..).zip(bytes.iter().map(character)).collect();
                let ty = TypeKind::Array(element.clone(), length.or(Some(needed)));
                Ok(Expr::new(ExprKind::Aggregate(parts), ty, span))
            }
            (_, TypeKind::Array(..)) => {
                bail!(span, "an array is initialised with a list in braces")
            }
            _ => {
                let value = self.expression(expr)?;
                self.convert(value, ty)
            }
        }
    }

    /// `T(arguments)`.
    pub(super) fn construct(
        &mut self,
        ty: &Type,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Expr> {
        match arguments {
            [list @ ast::Expr { kind: Syntax::List(_), .. }] => self.initial_value(list, ty),
            [only] => {
                let value = self.expression(only)?;
                self.cast(value, ty, span)
            }
            [] => self.list(&[], ty, span),
            _ => {
                let arguments = self.arguments(arguments)?;
                self.construct_from(ty, arguments, span)
            }
        }
    }

    /// A built-in struct's constructors are the built-in functions that share its name.
    pub(super) fn constructors(&self, ty: &Type) -> &[std::rc::Rc<super::Callable>] {
        let (TypeKind::Record(record), Some(builtins)) = (&ty.kind, self.scopes.first()) else {
            return &[];
        };
        match (builtins.symbols.get(&record.name), builtins.tags.get(&record.name)) {
            (Some(Symbol::Functions(overloads)), Some(tag)) if tag.kind == ty.kind => overloads,
            _ => &[],
        }
    }

    pub(super) fn converts_by_constructor(&self, expr: &Expr, ty: &Type) -> bool {
        let first_parameters = self.constructors(ty).iter().filter_map(|it| it.first_parameter());
        first_parameters.into_iter().any(|parameter| self.rank(expr, parameter).is_some())
    }

    pub(super) fn construct_from(
        &mut self,
        ty: &Type,
        arguments: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let constructors = self.constructors(ty).to_vec();
        let Some(first) = constructors.first() else {
            bail!(span, "`{ty}` has no constructor"; "give its members in braces: `{{…}}`");
        };
        let name = Ident { name: first.name.name.clone(), span };
        self.call_overloaded(&name, &constructors, None, arguments, span)
    }

    fn list(
        &mut self,
        elements: &[(Option<Ident>, ast::Expr)],
        ty: &Type,
        span: Span,
    ) -> Result<Expr> {
        if !self.constructors(ty).is_empty() {
            let arguments = elements.iter().map(|(_, element)| self.expression(element));
            let arguments = arguments.collect::<Result<_>>()?;
            return self.construct_from(ty, arguments, span);
        }
        let is_array = matches!(ty.kind, TypeKind::Array(..));
        match elements {
            [] if ty.scalar().is_some() && ty.referent().is_none() => {
                Ok(build::constant(0, ty.unqualified(), span))
            }
            [(None, only)] if ty.scalar().is_some() || is_text_for(only, ty) => {
                self.initial_value(only, ty)
            }
            _ if !is_array && ty.layout().is_none() => {
                bail!(span, "a `{ty}` cannot be made from this list")
            }
            _ => {
                let (mut elements, mut parts) = (elements.iter().peekable(), Vec::new());
                let count = self.fill(&mut elements, ty, 0, &mut parts)?;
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

    /// Takes as many elements as an array or a record has room for, and counts its members.
    fn fill(
        &mut self,
        elements: &mut Elements,
        ty: &Type,
        base: u64,
        parts: &mut Parts,
    ) -> Result<u64> {
        let layout = ty.layout();
        let mut count = 0;
        while let Some((designator, _)) = elements.peek() {
            let (member, offset) = match (&ty.kind, &layout) {
                (TypeKind::Array(element, length), _)
                    if length.is_none_or(|length| count < length) =>
                {
                    (&**element, count * element.size().unwrap_or(0))
                }
                (_, Some(layout)) => {
                    if let Some(name) = designator {
                        let Some(index) =
                            layout.fields.iter().position(|field| field.name == name.name)
                        else {
                            bail!(name.span, "`{ty}` has no member `{}`", name.name);
                        };
                        count = index as u64;
                    } else {
                        let rest = layout.fields.iter().skip(count as usize);
                        count += rest.take_while(|field| field.is_alternative).count() as u64;
                    }
                    let Some(field) = layout.fields.get(count as usize) else { break };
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
        Ok(count)
    }

    fn fill_member(
        &mut self,
        elements: &mut Elements,
        ty: &Type,
        offset: u64,
        parts: &mut Parts,
    ) -> Result<()> {
        let Some((_, element)) = elements.peek().copied() else { return Ok(()) };
        let is_whole = matches!(element.kind, Syntax::List(_))
            || ty.scalar().is_some()
            || is_text_for(element, ty);
        let value = if is_whole {
            self.initial_value(element, ty)?
        } else {
            let value = self.expression(element)?;
            if ty.layout().is_none() || self.rank(&value, ty).is_none() {
                // The inner braces were left out, as in `int m[2][2] = {1, 2, 3, 4}`.
                return self.fill(elements, ty, offset, parts).map(drop);
            }
            self.convert(value, ty)?
        };
        elements.next();
        match value.kind {
            ExprKind::Aggregate(inner) => {
                parts.extend(inner.into_iter().map(|(at, part)| (offset + at, part)))
            }
            _ => parts.push((offset, value)),
        }
        Ok(())
    }
}

fn is_text_for(expr: &ast::Expr, ty: &Type) -> bool {
    matches!((&expr.kind, &ty.kind), (Syntax::Text(_), TypeKind::Array(element, _))
        if element.size() == Some(1) && element.is_integer())
}

/// The bytes of a value that is known before the program starts.
pub fn static_value(value: &Expr) -> Option<Vec<(u64, Initial)>> {
    let scalar = |value: &Expr| match value.kind {
        ExprKind::Constant(bits) => {
            Some(Initial::Bytes(bits.to_le_bytes()[..value.ty.size()? as usize].to_vec()))
        }
        ExprKind::Function(id) => Some(Initial::Function(id)),
        _ => static_address(value).map(|(id, offset)| Initial::Address(id, offset)),
    };
    match &value.kind {
        ExprKind::Aggregate(parts) => {
            parts.iter().map(|(at, part)| Some((*at, scalar(part)?))).collect()
        }
        _ => Some(vec![(0, scalar(value)?)]),
    }
}

pub fn static_address(pointer: &Expr) -> Option<(GlobalId, i64)> {
    fn of_place(place: &Expr) -> Option<(GlobalId, i64)> {
        match &place.kind {
            ExprKind::Global(id) => Some((*id, 0)),
            ExprKind::Field(object, offset) => {
                of_place(object).map(|(id, at)| (id, at.wrapping_add(*offset as i64)))
            }
            ExprKind::Deref(pointer) => static_address(pointer),
            _ => None,
        }
    }
    match &pointer.kind {
        ExprKind::AddressOf(place) => of_place(place),
        ExprKind::Retype(inner) => static_address(inner),
        ExprKind::Offset { pointer, index, scale } => {
            let (id, at) = static_address(pointer)?;
            Some((id, at.wrapping_add((index.integer()? as i64).wrapping_mul(*scale))))
        }
        _ => None,
    }
}
