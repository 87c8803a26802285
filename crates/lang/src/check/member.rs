//! `a.b`, `a->b`, and the members that a method names without an object.

use super::class::{ClassId, Member};
use super::scope::ScopeKind;
use super::special::Special;
use super::{Checker, Symbol, bit_field, build, operator};
use crate::ast::{self, Ident, Path};
use crate::diagnostic::{Cause, Error, Result, bail, did_you_mean};
use crate::ir::{Expr, ExprKind};
use crate::source::Span;

impl Checker<'_> {
    /// The object before `.` or `->`.
    pub(super) fn object(
        &mut self,
        syntax: &ast::Expr,
        through_pointer: bool,
        span: Span,
    ) -> Result<Expr> {
        let mut object = self.expression(syntax)?;
        if !through_pointer {
            return Ok(object);
        }
        if object.ty.class().is_some() {
            object = match self.overloaded("->", object, Vec::new(), span)? {
                Ok(pointer) => pointer,
                Err((object, _)) => {
                    bail!(span, "`{}` is not a pointer", object.ty; "use `.` in place of `->`")
                }
            };
        }
        operator::dereference(self.read(object), syntax.span)
    }

    pub(super) fn member_symbol(
        &mut self,
        object: &Expr,
        path: &Path,
        span: Span,
    ) -> Result<Symbol> {
        let (ty, name) = (object.ty.unqualified(), &path.last.name);
        self.complete(&ty, span)?;
        let Some(scope) =
            ty.class().filter(|_| ty.size().is_some()).map(|it| self.classes[it].scope)
        else {
            let is_pointer = ty.pointee().is_some_and(|target| target.class().is_some());
            return Err(Error::new(span, format!("`{ty}` has no members"))
                .hint(is_pointer.then(|| "use `->` on a pointer".to_string())));
        };
        self.note_member(&ty, name);
        if path.is_qualified() {
            return self.in_scope(scope, |checker| checker.resolve_path(path));
        }
        self.find_in(scope, &name.name).ok_or_else(|| {
            let mut names: Vec<_> = self.scopes[scope].symbols.keys().map(|name| &**name).collect();
            names.retain(|name| !name.starts_with(['(', '_']) && !name.starts_with("operator"));
            names.sort_unstable();
            let all =
                || (1..=8).contains(&names.len()).then(|| format!("it has {}", names.join(", ")));
            let error = Error::new(name.span, format!("`{ty}` has no member `{}`", name.name));
            let error = error.hint(did_you_mean(&name.name, names.iter().copied()).or_else(all));
            if scope < self.root || ty.to_string().contains("std::") {
                error.because(Cause::Unsupported)
            } else {
                error
            }
        })
    }

    /// The value of a data member, on `object` or else on `this`.
    pub(super) fn member_value(
        &mut self,
        member: &Member,
        object: Option<Expr>,
        name: &Ident,
        span: Span,
    ) -> Result<Expr> {
        let class = &self.classes[member.class];
        let stand_in = || self.body.unevaluated.then(|| build::stand_in(&class.ty, span));
        let object = object.or_else(|| self.implicit_object(member.class, span)).or_else(stand_in);
        let Some(object) = object.filter(|it| {
            it.ty.class().is_some_and(|it| self.base_offset(it, member.class).is_some())
        }) else {
            match class.is_closure || self.body.class.is_some_and(|it| self.classes[it].is_closure)
            {
                true => return Err(not_captured(name)),
                false => bail!(name.span, "`{}` is a member, and needs an object", name.name),
            }
        };
        if class.private.contains(&name.name) && !self.is_inside(member.class) {
            bail!(name.span, "`{}` is private to `{}`", name.name, class.ty; "put `public:` above it");
        }
        if let ExprKind::Aggregate(axes) = &object.kind
            && axes.iter().all(|(_, axis)| matches!(axis.kind, ExprKind::Coordinate(..)))
            && let Some((_, axis)) = axes.iter().find(|(offset, _)| *offset == member.offset)
        {
            return Ok(Expr { span, ..axis.clone() });
        }
        let field = self.part_of(object, member, span);
        if let Some(bits) = &member.bits {
            return Ok(bit_field::read(field, bits));
        }
        Ok(if field.ty.referent().is_some() { build::deref(field, span) } else { field })
    }

    /// Whether the current code belongs to a class, or to one of its heirs.
    pub(super) fn is_inside(&self, class: ClassId) -> bool {
        self.outwards(self.scope).any(|scope| match self.scopes[scope].kind {
            ScopeKind::Class(around) => self.base_offset(around, class).is_some(),
            _ => false,
        })
    }

    /// A member or a base as it is stored, so a reference is not followed.
    pub(super) fn part_of(&mut self, mut object: Expr, part: &Member, span: Span) -> Expr {
        let start =
            object.ty.class().and_then(|class| self.base_offset(class, part.class)).unwrap_or(0);
        if !object.is_place() && (object.has_address() || self.needs(&object.ty, Special::Destroy))
        {
            object = build::deref(self.address_of(object), span);
        }
        let ty = part.ty.qualified(object.ty.is_const && !part.is_mutable, object.ty.is_volatile);
        Expr::new(ExprKind::Field(object.into(), start + part.offset), ty, span)
    }

    pub(super) fn parts_of_this(&mut self, class: ClassId, span: Span) -> Vec<Expr> {
        let is_union = self.classes[class].ty.layout().is_some_and(|layout| layout.is_union);
        let parts = self.classes[class].parts.clone().into_iter().filter(|_| !is_union);
        parts.map(|part| self.part_of(self.this(span), &part, span)).collect()
    }

    /// An object as the base class `to` of its own.
    pub(super) fn as_base(&mut self, object: Expr, to: ClassId) -> Expr {
        let Some(offset) =
            object.ty.class().filter(|&it| it != to).and_then(|it| self.base_offset(it, to))
        else {
            return object;
        };
        let (ty, span) =
            (self.classes[to].ty.qualified(object.ty.is_const, object.ty.is_volatile), object.span);
        let reference = ty.reference_to(!object.is_lvalue());
        build::deref(
            build::retype(build::moved(self.address_of(object), offset as i64), reference),
            span,
        )
    }

    /// The object of the current method, or of the current lambda.
    pub(super) fn this(&self, span: Span) -> Expr {
        build::deref(Expr::new(ExprKind::Local(0), self.body.locals[0].ty.clone(), span), span)
    }

    /// `*this` as a program means it, which a lambda has only if it captured it.
    pub(super) fn written_this(&self, span: Span) -> Option<Expr> {
        let class = &self.classes[self.body.class?];
        if !class.is_closure {
            return Some(self.this(span));
        }
        let captured = class.parts.iter().find(|part| &*part.name == "this")?;
        let field = Expr::new(
            ExprKind::Field(self.this(span).into(), captured.offset),
            captured.ty.clone(),
            span,
        );
        Some(if field.ty.pointee().is_some() { build::deref(field, span) } else { field })
    }

    /// The object that a member of `class` is used on when none is written.
    pub(super) fn implicit_object(&self, class: ClassId, span: Span) -> Option<Expr> {
        let object =
            if self.body.class? == class { self.this(span) } else { self.written_this(span)? };
        self.base_offset(object.ty.class()?, class).map(|_| object)
    }
}

pub fn not_captured(name: &Ident) -> Error {
    Error::new(name.span, format!("`{}` belongs to the function around this one", name.name))
        .hint("a lambda can capture it: write `[=]` or `[&]`".to_string())
}
