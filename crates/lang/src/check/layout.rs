//! The data members of a class, and where in an object each lies.

use std::rc::Rc;

use super::class::ClassPart;
use super::special::SpecialMember;
use super::{Checker, Symbol};
use crate::ast::{self, BaseType, Declaration, Ident};
use crate::diagnostic::{Result, bail};
use crate::ids::ClassId;
use crate::source::Span;
use crate::types::{Field, Layout};

/// The most fields that a class may have, those of its bases included.
const MAX_FIELDS: usize = 10_000;

impl Checker<'_> {
    /// Lays out the members that one declaration in a class declares.
    pub(super) fn data_members(
        &mut self,
        class: ClassId,
        declaration: &Rc<Declaration>,
        layout: &mut Layout,
    ) -> Result<()> {
        let ast::Specifiers { keywords, alignment, span, .. } = &declaration.specifiers;
        let base = self.declared_base(declaration)?;
        let alignment = self.alignment(alignment)?;
        if keywords.shared || keywords.constant || keywords.device || keywords.managed {
            bail!(*span, "a member lives wherever its object does";
                "put the memory space on the object");
        }

        if let BaseType::Record(record) = &declaration.specifiers.base
            && record.name.is_none()
            && declaration.declarators.is_empty()
            && let Some(inner) = base.class()
        {
            let anonymous = ClassPart::new("".into(), class, base);
            let start = self.add_member(layout, anonymous, alignment, *span)?;
            return self.adopt_members(class, inner, start, *span);
        }

        for (index, init) in declaration.declarators.iter().enumerate() {
            let declarator = &init.declarator;
            if let Some(width) = &declarator.width {
                let name = declarator.name.as_ref().map(|name| name.name.clone());
                let member = ClassPart::new(name.unwrap_or_default(), class, base.clone());
                self.add_bit_field(layout, member, width)?;
            } else if let Some(name) = &declarator.name {
                let ty = self.derive(base.clone(), &declarator.derived, name.span)?;
                let member = ClassPart {
                    is_mutable: keywords.is_mutable,
                    default: init.initializer.is_some().then(|| (declaration.clone(), index)),
                    ..ClassPart::new(name.name.clone(), class, ty)
                };
                self.add_member(layout, member, alignment, name.span)?;
            }
        }
        Ok(())
    }

    /// Declares the members of the anonymous struct or union `inner`, which lies at the offset
    /// `start`, as members of `class`.
    fn adopt_members(
        &mut self,
        class: ClassId,
        inner: ClassId,
        start: u64,
        span: Span,
    ) -> Result<()> {
        for (name, symbol) in self.scopes[self.classes[inner].scope].symbols.clone() {
            if let Symbol::Member(member) = symbol {
                let member =
                    ClassPart { class, offset: start + member.offset, ..(*member).clone() };
                self.declare(&Ident { name, span }, Symbol::Member(member.into()))?;
            }
        }
        Ok(())
    }

    /// Makes room for a member and gives its offset.
    pub(super) fn add_member(
        &mut self,
        layout: &mut Layout,
        mut member: ClassPart,
        alignment: u64,
        span: Span,
    ) -> Result<u64> {
        self.complete(&member.ty, span)?;
        let Some(mut size) = member.ty.size() else {
            bail!(span, "a member cannot have the incomplete type `{}`", member.ty);
        };

        let is_empty_base =
            member.is_base && member.ty.layout().is_some_and(|inner| inner.fields.is_empty());
        if is_empty_base {
            size = 0;
        } else if member.is_base
            && let Some(base) = member.ty.class()
            && self.classes[base].size_as_base < size
        {
            size = self.classes[base].size_as_base;
            // Assigning all of the base's bytes would overwrite what now lies in its padding.
            for special in [SpecialMember::Assign, SpecialMember::MoveAssign] {
                self.classes[base].needs.entry(special).or_default();
            }
        }

        let alignment = member.ty.alignment().max(alignment);
        let overlaps = layout.is_union || is_empty_base;
        let offset = if overlaps { 0 } else { layout.size.next_multiple_of(alignment) };
        layout.size = layout.size.max(offset + size);
        layout.alignment = layout.alignment.max(alignment);
        layout.spare_bits = 0;

        member.offset = offset;
        self.place_member(layout, member, span)?;
        Ok(offset)
    }

    /// Declares a member that has been given its offset.
    pub(super) fn place_member(
        &mut self,
        layout: &mut Layout,
        member: ClassPart,
        span: Span,
    ) -> Result<()> {
        layout.depth = layout.depth.max(member.ty.depth());
        add_fields(layout, &member);
        if layout.fields.len() > MAX_FIELDS {
            bail!(span, "this struct has too many members");
        }

        let member = Rc::new(member);
        let class = &mut self.classes[member.class];
        class.parts.push(member.clone());
        if member.name.is_empty() {
            return Ok(());
        }
        let symbols = &mut self.scopes[class.scope].symbols;
        if symbols.insert(member.name.clone(), Symbol::Member(member.clone())).is_some() {
            bail!(span, "there is already a member `{}`", member.name);
        }
        Ok(())
    }

    /// The value in `alignas(…)`, or 1 without that.
    pub(super) fn alignment(&mut self, requested: &Option<Box<ast::Expr>>) -> Result<u64> {
        let Some(expr) = requested else { return Ok(1) };
        match self.integer_constant(expr)? {
            value @ 1..=4096 if (value as u64).is_power_of_two() => Ok(value as u64),
            value => bail!(expr.span, "an alignment is a power of two up to 4096, not {value}"),
        }
    }
}

/// Lists a member in a layout. A base or an anonymous member is listed as the fields inside it.
fn add_fields(layout: &mut Layout, member: &ClassPart) {
    let is_alternative = layout.is_union && !layout.fields.is_empty();
    if member.name.is_empty()
        && let Some(inner) = member.ty.layout()
    {
        layout.fields.extend(inner.fields.iter().map(|field| Field {
            offset: member.offset + field.offset,
            is_alternative: field.is_alternative || is_alternative,
            ..field.clone()
        }));
    } else {
        let ClassPart { name, ty, offset, bits, .. } = member.clone();
        layout.fields.push(Field { name, ty, offset, is_alternative, bits });
    }
}
