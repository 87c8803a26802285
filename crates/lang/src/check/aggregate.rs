//! Hands the values of a list out to the elements of an array or the members of a plain struct.

use std::iter::Peekable;

use super::special::SpecialMember;
use super::{Checker, Symbol, build};
use crate::ast::Ident;
use crate::diagnostic::{Error, Result, bail};
use crate::ir::{Expr, ExprKind};
use crate::lexer::Name;
use crate::ops::Op;
use crate::source::Span;
use crate::types::{BitRange, Layout, Scalar, Type, TypeKind};

/// Objects that a list leaves out are constructed one by one, up to this many.
const MAX_LEFT_OUT: u64 = 10_000;

/// The values of a list that are still to be used, each with the member that it names.
type RemainingValues = Peekable<std::vec::IntoIter<(Option<Name>, Expr)>>;
/// The values of a list that have been used, by byte offset.
type PlacedValues = Vec<(u64, Expr)>;

impl Checker<'_> {
    /// An array or a struct with the values of a list. An array of unknown length gets one.
    pub(super) fn aggregate(
        &mut self,
        values: Vec<(Option<Name>, Expr)>,
        ty: &Type,
        span: Span,
    ) -> Result<Expr> {
        let mut remaining = values.into_iter().peekable();
        let mut placed = Vec::new();
        let count = self.fill(&mut remaining, ty, 0, &mut placed, span)?;
        if let Some((_, extra)) = remaining.next() {
            bail!(extra.span, "too many values for `{ty}`");
        }

        let kind = match &ty.kind {
            TypeKind::Array(element, None) => TypeKind::Array(element.clone(), Some(count)),
            kind => kind.clone(),
        };
        Ok(Expr::new(ExprKind::Aggregate(placed), kind, span))
    }

    /// Takes as many values as the array or the record at the offset `base` has room for, and tells
    /// how many of its elements or members it has passed.
    fn fill(
        &mut self,
        remaining: &mut RemainingValues,
        ty: &Type,
        base: u64,
        placed: &mut PlacedValues,
        span: Span,
    ) -> Result<u64> {
        let layout = ty.layout();
        let mut count = 0;
        let mut filled_offsets = Vec::new();
        while let Some((designator, value)) = remaining.peek() {
            let (member, offset) = match (&ty.kind, &layout) {
                (TypeKind::Array(element, length), _)
                    if length.is_none_or(|length| count < length) =>
                {
                    (&**element, count * element.size().unwrap_or(0))
                }
                (_, Some(layout)) => {
                    count = next_field(ty, layout, count, designator.as_ref(), value.span)?;
                    let Some(field) = layout.fields.get(count as usize) else { break };
                    filled_offsets.push(field.offset);
                    if let Some(bits) = &field.bits {
                        self.fill_bits(remaining, bits, base + field.offset, placed)?;
                        count += 1;
                        continue;
                    }
                    (&field.ty, field.offset)
                }
                _ => break,
            };

            let before = remaining.len();
            self.fill_member(remaining, member, base + offset, placed)?;
            if remaining.len() == before {
                break;
            }
            count += 1;
        }

        if self.needs(ty, SpecialMember::Zero) {
            for (offset, value) in self.left_out(ty, count, &filled_offsets, span)? {
                place(placed, base + offset, value);
            }
        }
        Ok(count)
    }

    /// The values of the elements or members that a list leaves out, where zeros will not do.
    fn left_out(
        &mut self,
        ty: &Type,
        count: u64,
        filled_offsets: &[u64],
        span: Span,
    ) -> Result<PlacedValues> {
        let mut values = Vec::new();
        if let TypeKind::Array(element, Some(length)) = &ty.kind {
            if length - count > MAX_LEFT_OUT {
                return Err(Error::unsupported(span, "a list that leaves out so many objects is"));
            }
            for index in count..*length {
                let offset = index * element.size().unwrap_or(0);
                values.push((offset, self.construct(element, Vec::new(), span)?));
            }
        } else if let Some(class) = ty.class()
            && let Some(layout) = ty.layout()
        {
            let scope = self.classes[class].scope;
            for field in &layout.fields {
                if field.is_alternative || filled_offsets.contains(&field.offset) {
                    continue;
                }
                let name = Ident::new(&field.name, span);
                if let Symbol::Member(member) = self.lookup(Some(scope), &name)?
                    && let Some(value) = self.part_default(&member, SpecialMember::Zero, span)?
                {
                    values.push((field.offset, value));
                }
            }
        }
        Ok(values)
    }

    /// Gives the next value to a bit-field, byte by byte, because its neighbour may share a byte.
    fn fill_bits(
        &mut self,
        remaining: &mut RemainingValues,
        (bits, ty): &(BitRange, Type),
        offset: u64,
        placed: &mut PlacedValues,
    ) -> Result<()> {
        let Some((_, value)) = remaining.next() else { return Ok(()) };
        let value = self.convert(value, ty)?;
        for (byte, mut value) in self.bytes_of_bits(value, *bits) {
            if let Some((_, earlier)) = placed.pop_if(|(last, _)| *last == offset + byte) {
                let span = value.span;
                value = build::operation(Op::Or32, vec![earlier, value], Scalar::UChar, span);
            }
            placed.push((offset + byte, value));
        }
        Ok(())
    }

    /// Gives the next value to an element or a member, or the next several to what is inside that.
    fn fill_member(
        &mut self,
        remaining: &mut RemainingValues,
        ty: &Type,
        offset: u64,
        placed: &mut PlacedValues,
    ) -> Result<()> {
        let Some((_, value)) = remaining.peek() else { return Ok(()) };
        let is_whole = matches!(value.ty.kind, TypeKind::List(_))
            || ty.scalar().is_some()
            || self.has_constructors(ty)
            || self.text_for(value, ty).is_some()
            || ty.class().is_some() && self.fit(value, ty).is_some();
        if !is_whole {
            // The inner braces were left out, as in `int m[2][2] = {1, 2, 3, 4}`.
            let span = value.span;
            self.fill(remaining, ty, offset, placed, span)?;
        } else if let Some((_, value)) = remaining.next() {
            place(placed, offset, self.convert(value, ty)?);
        }
        Ok(())
    }
}

/// The index of the field that a value goes to: the one that its designator names, or else the
/// first from `start` on that is no later member of a union.
fn next_field(
    ty: &Type,
    layout: &Layout,
    start: u64,
    designator: Option<&Name>,
    span: Span,
) -> Result<u64> {
    let Some(name) = designator else {
        let rest = layout.fields.iter().skip(start as usize);
        return Ok(start + rest.take_while(|field| field.is_alternative).count() as u64);
    };
    match layout.fields.iter().position(|field| field.name == *name) {
        Some(index) => Ok(index as u64),
        None => bail!(span, "`{ty}` has no member `{name}`"),
    }
}

/// Puts a value at an offset. An aggregate is put there part by part, so that none is nested.
fn place(placed: &mut PlacedValues, start: u64, value: Expr) {
    match value.kind {
        ExprKind::Aggregate(parts) => {
            placed.extend(parts.into_iter().map(|(offset, part)| (start + offset, part)))
        }
        _ => placed.push((start, value)),
    }
}
