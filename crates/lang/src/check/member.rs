//! `a.b`, `a->b`, and the members that a method names without an object.

use super::class::ClassPart;
use super::operator::OperatorLookup;
use super::scope::ScopeKind;
use super::special::SpecialMember;
use super::{Checker, Symbol, bit_field, build, operator};
use crate::ast::{self, Ident, QualifiedName};
use crate::diagnostic::{Error, ErrorCause, Result, bail, did_you_mean};
use crate::ids::{ClassId, ScopeId};
use crate::ir::{Expr, ExprKind, LocalId};
use crate::source::Span;
use crate::types::Type;

/// The error for a member that does not exist lists those that do, if they are no more than this.
const MAX_LISTED_MEMBERS: usize = 8;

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
                OperatorLookup::Overloaded(pointer) => pointer,
                OperatorLookup::BuiltIn { first, .. } => {
                    bail!(span, "`{}` is not a pointer", first.ty; "use `.` in place of `->`")
                }
            };
        }
        operator::dereference(self.read(object), syntax.span)
    }

    /// What `object.path` names.
    pub(super) fn member_symbol(
        &mut self,
        object: &Expr,
        path: &QualifiedName,
        span: Span,
    ) -> Result<Symbol> {
        let ty = object.ty.unqualified();
        let name = &path.last.name;
        self.complete(&ty, span)?;
        let Some(class) = ty.class().filter(|_| ty.size().is_some()) else {
            let is_pointer = ty.pointee().is_some_and(|target| target.class().is_some());
            return Err(Error::new(span, format!("`{ty}` has no members"))
                .hint(is_pointer.then(|| "use `->` on a pointer".to_string())));
        };

        let scope = self.classes[class].scope;
        self.note_member(&ty, name);
        if path.is_qualified() {
            return self.in_scope(scope, |checker| checker.resolve_path(path));
        }
        self.find_in(scope, &name.name).ok_or_else(|| self.no_such_member(&ty, scope, name))
    }

    fn no_such_member(&self, ty: &Type, scope: ScopeId, name: &Ident) -> Error {
        let mut names: Vec<_> = self.scopes[scope].symbols.keys().map(|name| &**name).collect();
        names.retain(|name| !name.starts_with(['(', '_']) && !name.starts_with("operator"));
        names.sort_unstable();
        let is_few = (1..=MAX_LISTED_MEMBERS).contains(&names.len());
        let listing = || is_few.then(|| format!("it has {}", names.join(", ")));
        let hint = did_you_mean(&name.name, names.iter().copied()).or_else(listing);
        let error =
            Error::new(name.span, format!("`{ty}` has no member `{}`", name.name)).hint(hint);

        // The real library may well have a member that the built-in headers lack.
        let is_from_library = scope < self.root || ty.to_string().contains("std::");
        if is_from_library { error.because(ErrorCause::Unsupported) } else { error }
    }

    /// The value of a data member, on `object` or else on `this`.
    pub(super) fn member_value(
        &mut self,
        member: &ClassPart,
        object: Option<Expr>,
        name: &Ident,
        span: Span,
    ) -> Result<Expr> {
        let class = &self.classes[member.class];
        let stand_in = || self.body.unevaluated.then(|| build::stand_in(&class.ty, span));
        let object = object.or_else(|| self.implicit_object(member.class, span)).or_else(stand_in);
        let has_member = |object: &Expr| {
            object.ty.class().and_then(|own| self.base_offset(own, member.class)).is_some()
        };
        let Some(object) = object.filter(has_member) else {
            let is_in_lambda = self.body.class.is_some_and(|own| self.classes[own].is_closure);
            if class.is_closure || is_in_lambda {
                return Err(not_captured(name));
            }
            bail!(name.span, "`{}` is a member, and needs an object", name.name);
        };
        if class.private.contains(&name.name) && !self.is_inside(member.class) {
            bail!(name.span, "`{}` is private to `{}`", name.name, class.ty;
                "put `public:` above it");
        }

        // `threadIdx.x` and its like are values of their own, and no members in memory.
        if let ExprKind::Aggregate(axes) = &object.kind
            && axes.iter().all(|(_, axis)| matches!(axis.kind, ExprKind::Coordinate(..)))
            && let Some((_, axis)) = axes.iter().find(|(offset, _)| *offset == member.offset)
        {
            return Ok(Expr { span, ..axis.clone() });
        }

        let field = self.part_of(object, member, span);
        Ok(match &member.bits {
            Some(bits) => bit_field::read(field, bits),
            None => build::follow_reference(field),
        })
    }

    /// Whether the current code belongs to a class, or to one of its heirs.
    pub(super) fn is_inside(&self, class: ClassId) -> bool {
        self.outwards(self.scope).any(|scope| match self.scopes[scope].kind {
            ScopeKind::Class(around) => self.base_offset(around, class).is_some(),
            _ => false,
        })
    }

    /// A member or a base as it is stored, so a reference is not followed.
    pub(super) fn part_of(&mut self, mut object: Expr, part: &ClassPart, span: Span) -> Expr {
        let start =
            object.ty.class().and_then(|class| self.base_offset(class, part.class)).unwrap_or(0);
        let needs_address = object.has_address() || self.needs(&object.ty, SpecialMember::Destroy);
        if needs_address && !object.is_place() {
            object = build::deref(self.address_of(object), span);
        }
        let ty = part.ty.qualified(object.ty.is_const && !part.is_mutable, object.ty.is_volatile);
        build::field(object, start + part.offset, ty, span)
    }

    /// The bases and members of `this` that its destructor destroys. A union has none.
    pub(super) fn parts_of_this(&mut self, class: ClassId, span: Span) -> Vec<Expr> {
        if self.classes[class].ty.layout().is_some_and(|layout| layout.is_union) {
            return Vec::new();
        }
        let parts = self.classes[class].parts.clone();
        parts.iter().map(|part| self.part_of(self.this(span), part, span)).collect()
    }

    /// An object as the base class `to` of its own.
    pub(super) fn as_base(&mut self, object: Expr, to: ClassId) -> Expr {
        let derived = object.ty.class().filter(|&class| class != to);
        let Some(offset) = derived.and_then(|class| self.base_offset(class, to)) else {
            return object;
        };
        let span = object.span;
        let base = self.classes[to].ty.qualified(object.ty.is_const, object.ty.is_volatile);
        let reference = base.reference_to(!object.is_lvalue());
        let address = build::moved(self.address_of(object), offset as i64);
        build::deref(build::retype(address, reference), span)
    }

    /// The object of the current method, or of the current lambda.
    pub(super) fn this(&self, span: Span) -> Expr {
        const THIS: LocalId = LocalId::new(0);
        let reference = Expr::new(ExprKind::Local(THIS), self.body.locals[THIS].ty.clone(), span);
        build::deref(reference, span)
    }

    /// The value of `this` where a program writes it.
    pub(super) fn this_pointer(&mut self, span: Span) -> Result<Expr> {
        match self.written_this(span) {
            Some(object) => Ok(self.address_of(object)),
            None => bail!(span, "there is no `this` here"),
        }
    }

    /// `*this` as a program means it, which a lambda has only if it captured it.
    pub(super) fn written_this(&self, span: Span) -> Option<Expr> {
        let class = &self.classes[self.body.class?];
        if !class.is_closure {
            return Some(self.this(span));
        }
        let captured = class.parts.iter().find(|part| &*part.name == "this")?;
        let field = build::field(self.this(span), captured.offset, captured.ty.clone(), span);
        Some(if field.ty.pointee().is_some() { build::deref(field, span) } else { field })
    }

    /// The object that a member of `class` is used on when none is written.
    pub(super) fn implicit_object(&self, class: ClassId, span: Span) -> Option<Expr> {
        let object =
            if self.body.class? == class { self.this(span) } else { self.written_this(span)? };
        self.base_offset(object.ty.class()?, class).map(|_| object)
    }
}

/// The error for a variable of another function, which a lambda has not captured.
pub fn not_captured(name: &Ident) -> Error {
    Error::new(name.span, format!("`{}` belongs to the function around this one", name.name))
        .hint("a lambda can capture it: write `[=]` or `[&]`".to_string())
}
