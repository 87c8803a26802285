//! Structs, classes and unions: their members and their layout.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::{ScopeId, ScopeKind};
use super::special::Special;
use super::template::{Binding, Template};
use super::type_name::{MAX_OBJECT_BYTES, MAX_TYPE_DEPTH};
use super::virtuals::Virtuals;
use super::{Body, Callable, Checker, Symbol};
use crate::ast::{self, BaseType, Declaration, Ident, Initializer, StmtKind};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::FunctionId;
use crate::lexer::Name;
use crate::source::Span;
use crate::types::{BitRange, Field, Layout, Record, Type, TypeKind};

pub type ClassId = usize;

pub struct Class {
    pub ty: Type,
    pub scope: ScopeId,
    pub state: State,
    /// Its bases, and then its data members.
    pub parts: Vec<Rc<Member>>,
    pub instance_of: Option<(Rc<Template>, Vec<Binding>)>,
    /// The members that only it and its heirs may name. Empty if it has any friend.
    pub private: FxHashSet<Name>,
    /// Functions defined inside it with `friend`, which are found through their arguments.
    pub friends: FxHashMap<Name, Vec<Rc<Callable>>>,
    /// What takes more than copying bytes or doing nothing, and the functions made for that.
    pub needs: FxHashMap<Special, Option<FunctionId>>,
    pub is_closure: bool,
    pub is_builtin: bool,
    /// See [`super::pinned`].
    pub is_pinned: bool,
    /// Where a derived class goes on. C++ lets it use the padding at the end of all but a C struct.
    pub size_as_base: u64,
    is_like_c: bool,
    /// For a lambda that captures nothing, the same as a plain function.
    pub as_function: Option<Rc<Callable>>,
    pub virtuals: Virtuals,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Declared,
    /// Its members are being declared, or all have been.
    Opened,
    Broken,
}

/// A data member, or with no name a base or an anonymous struct or union.
#[derive(Clone)]
pub struct Member {
    pub name: Name,
    pub class: ClassId,
    pub ty: Type,
    pub offset: u64,
    pub is_base: bool,
    pub is_mutable: bool,
    /// The declaration and declarator that give it a default value.
    pub default: Option<(Rc<Declaration>, usize)>,
    /// As in [`Field`].
    pub bits: Option<(BitRange, Type)>,
}

impl Member {
    pub fn new(name: Name, class: ClassId, ty: Type) -> Self {
        Self {
            name,
            class,
            ty,
            offset: 0,
            is_base: false,
            is_mutable: false,
            default: None,
            bits: None,
        }
    }

    pub fn initializer(&self) -> Option<&Initializer> {
        let (declaration, index) = self.default.as_ref()?;
        declaration.declarators[*index].initializer.as_ref()
    }
}

impl Checker<'_> {
    pub(super) fn new_class(&mut self, name: &str, parent: ScopeId) -> ClassId {
        let (id, name) =
            (self.classes.len(), Name::from(format!("{}{name}", self.scopes[parent].prefix)));
        let scope = self.new_scope(parent, ScopeKind::Class(id));
        self.scopes[scope].prefix = format!("{name}::").into();
        let record =
            Rc::new(Record { name, class: id, alias: OnceCell::new(), layout: RefCell::new(None) });
        self.program.records.push(record.clone());
        self.classes.push(Class {
            ty: TypeKind::Record(record).into(),
            scope,
            state: State::Declared,
            parts: Vec::new(),
            instance_of: None,
            private: FxHashSet::default(),
            friends: FxHashMap::default(),
            needs: FxHashMap::default(),
            is_closure: false,
            is_builtin: false,
            is_pinned: false,
            size_as_base: 0,
            is_like_c: true,
            as_function: None,
            virtuals: Virtuals::default(),
        });
        id
    }

    /// The type that `struct …` names, declares or defines.
    pub(super) fn record(&mut self, syntax: &ast::Record, stands_alone: bool) -> Result<Type> {
        let declares = stands_alone || syntax.members.is_some();
        let name = syntax.name.as_ref().map(|name| &name.name);
        let known = name.and_then(|name| match self.find(self.scope, &name.name, false) {
            _ if declares => self.innermost().tags.get(&name.name).cloned(),
            Some(Symbol::Type(ty)) => Some(ty),
            _ => self.lookup_tag(&name.name),
        });
        let ty = known.unwrap_or_else(|| {
            let home = if declares { self.scope } else { self.namespace_around(self.scope) };
            let class = self.new_class(name.map_or("struct", |name| &name.name), home);
            let ty = self.classes[class].ty.clone();
            self.scopes[home].tags.extend(name.map(|name| (name.name.clone(), ty.clone())));
            ty
        });
        if syntax.members.is_some() {
            if let Some(name) = name {
                self.note_type_name(name, &ty);
            }
            match ty.class().filter(|&class| self.classes[class].state == State::Declared) {
                Some(class) => self.define_class(class, syntax)?,
                None => bail!(name.map_or(syntax.span, |it| it.span), "`{ty}` is already defined"),
            }
        }
        Ok(ty)
    }

    pub(super) fn define_class(&mut self, class: ClassId, syntax: &ast::Record) -> Result<()> {
        let Class { scope, ref ty, .. } = self.classes[class];
        self.scopes[scope]
            .tags
            .extend(syntax.name.iter().map(|it| (it.name.name.clone(), ty.clone())));
        self.classes[class].state = State::Opened;
        self.classes[class].is_builtin = syntax.span.is_builtin();
        let fill =
            |checker: &mut Self| checker.deeper(8, syntax.span, |it| it.members(class, syntax));
        match self.elsewhere(Body::default(), scope, fill).0 {
            Ok(layout) => self.close_class(class, layout, syntax.span),
            Err(error) => {
                self.classes[class].state = State::Broken;
                Err(error)
            }
        }
    }

    pub(super) fn close_class(
        &mut self,
        class: ClassId,
        mut layout: Layout,
        span: Span,
    ) -> Result<()> {
        let used = layout.size;
        layout.size = layout.size.max(1).next_multiple_of(layout.alignment);
        if layout.size > MAX_OBJECT_BYTES || layout.depth > MAX_TYPE_DEPTH {
            bail!(span, "this struct is too large, or nested too deeply");
        }
        self.find_needs(class, layout.is_union);
        self.find_virtuals(class)?;
        self.classes[class].is_pinned = self.must_be_pinned(class);
        self.classes[class].is_like_c &= self.has_only_c_members(class);
        self.classes[class].size_as_base =
            if self.classes[class].is_like_c { layout.size } else { used };
        if let TypeKind::Record(record) = &self.classes[class].ty.kind {
            record.layout.replace(Some(Rc::new(layout)));
        }
        Ok(())
    }

    fn has_only_c_members(&self, class: ClassId) -> bool {
        let is_like_c = |part: &Rc<Member>| {
            let inner = part.ty.innermost_element().class();
            !part.is_base
                && part.ty.referent().is_none()
                && inner.is_none_or(|it| self.classes[it].is_like_c)
        };
        self.classes[class].needs.is_empty() && self.classes[class].parts.iter().all(is_like_c)
    }

    fn members(&mut self, class: ClassId, syntax: &ast::Record) -> Result<Layout> {
        let mut layout = Layout::new(self.alignment(&syntax.alignment)?, syntax.is_union);
        let mut bases = Vec::new();
        for ast::Base { path, is_dependent } in &syntax.bases {
            let (base, span) = (self.named_type(path)?, path.last.name.span);
            let Some(inherited) = base.class() else { bail!(span, "`{base}` is not a class") };
            let scope = self.classes[inherited].scope;
            self.innermost().includes.push(scope);
            if *is_dependent && !span.is_builtin() {
                self.innermost().dependent_bases.push(scope);
            }
            bases.push((base, span));
        }
        self.add_bases(class, syntax, bases, &mut layout)?;
        let mut has_friends = false;
        let mut private_methods = Vec::new();
        for ast::Member { stmt, is_public } in syntax.members.iter().flatten() {
            let StmtKind::Declaration(declaration) = &stmt.kind else {
                self.statement(stmt)?;
                continue;
            };
            let keywords = declaration.specifiers.keywords;
            let names = declaration.declarators.iter().filter_map(|it| it.declarator.name.as_ref());
            let is_function =
                declaration.declarators.iter().any(|it| it.declarator.function().is_some());
            if keywords.is_friend {
                has_friends = true;
                self.friend(class, declaration)?;
            } else if is_function
                || keywords.is_static
                || keywords.is_typedef
                || declaration.template.is_some()
            {
                self.declaration(declaration, &mut Vec::new())?;
            } else {
                self.data_members(class, declaration, &mut layout)?;
                self.classes[class].is_like_c &= *is_public;
            }
            private_methods.extend((is_function && !is_public).then_some(declaration.span));
            for name in names.filter(|_| !is_public && !is_function) {
                self.classes[class].private.insert(name.name.clone());
            }
        }
        if has_friends {
            self.classes[class].private.clear();
        } else {
            self.nvcc.private_methods.extend(private_methods);
        }
        Ok(layout)
    }

    fn data_members(
        &mut self,
        class: ClassId,
        declaration: &Rc<Declaration>,
        layout: &mut Layout,
    ) -> Result<()> {
        let ast::Specifiers { keywords, alignment, span, .. } = &declaration.specifiers;
        let (base, alignment) = (self.declared_base(declaration)?, self.alignment(alignment)?);
        if keywords.shared || keywords.constant || keywords.device || keywords.managed {
            bail!(*span, "a member lives wherever its object does"; "put the memory space on the object");
        }
        if let (BaseType::Record(record), [], Some(inner)) =
            (&declaration.specifiers.base, &declaration.declarators[..], base.class())
            && record.name.is_none()
        {
            // The members of an unnamed struct or union become this one's own.
            let start =
                self.add_member(layout, Member::new("".into(), class, base), alignment, *span)?;
            for (name, symbol) in self.scopes[self.classes[inner].scope].symbols.clone() {
                if let Symbol::Member(member) = symbol {
                    let member =
                        Member { class, offset: start + member.offset, ..(*member).clone() };
                    self.declare(&Ident { name, span: *span }, Symbol::Member(member.into()))?;
                }
            }
            return Ok(());
        }
        for (index, declarator) in declaration.declarators.iter().enumerate() {
            if let Some(width) = &declarator.declarator.width {
                let name = declarator.declarator.name.as_ref().map(|name| name.name.clone());
                self.add_bit_field(
                    layout,
                    Member::new(name.unwrap_or_default(), class, base.clone()),
                    width,
                )?;
                continue;
            }
            let Some(name) = &declarator.declarator.name else { continue };
            let ty = self.derive(base.clone(), &declarator.declarator.derived, name.span)?;
            let default = declarator.initializer.as_ref().map(|_| (declaration.clone(), index));
            let member = Member {
                is_mutable: keywords.is_mutable,
                default,
                ..Member::new(name.name.clone(), class, ty)
            };
            self.add_member(layout, member, alignment, name.span)?;
        }
        Ok(())
    }

    /// Makes room for a member and gives its offset.
    pub(super) fn add_member(
        &mut self,
        layout: &mut Layout,
        mut member: Member,
        alignment: u64,
        span: Span,
    ) -> Result<u64> {
        self.complete(&member.ty, span)?;
        let Some(mut size) = member.ty.size() else {
            bail!(span, "a member cannot have the incomplete type `{}`", member.ty);
        };
        let inner = member.ty.layout().filter(|_| member.name.is_empty());
        let is_empty_base = member.is_base && inner.as_ref().is_some_and(|it| it.fields.is_empty());
        if let Some(base) = member.ty.class().filter(|_| member.is_base && !is_empty_base)
            && self.classes[base].size_as_base < size
        {
            size = self.classes[base].size_as_base;
            // Assigning all of the base's bytes would overwrite what now lies in its padding.
            for special in [Special::Assign, Special::MoveAssign] {
                self.classes[base].needs.entry(special).or_default();
            }
        }
        let alignment = member.ty.alignment().max(alignment);
        let offset = if layout.is_union || is_empty_base {
            0
        } else {
            layout.size.next_multiple_of(alignment)
        };
        layout.size = layout.size.max(if is_empty_base { 0 } else { offset + size });
        layout.alignment = layout.alignment.max(alignment);
        layout.spare_bits = 0;
        member.offset = offset;
        self.place_member(layout, member, span).map(|()| offset)
    }

    /// Declares a member that has been given its offset.
    pub(super) fn place_member(
        &mut self,
        layout: &mut Layout,
        member: Member,
        span: Span,
    ) -> Result<()> {
        layout.depth = layout.depth.max(member.ty.depth());
        let inner = member.ty.layout().filter(|_| member.name.is_empty());
        let is_alternative = layout.is_union && !layout.fields.is_empty();
        let Member { name, ty, offset, bits, .. } = member.clone();
        let own = [Field { name, ty, offset: 0, is_alternative, bits }];
        layout.fields.extend(inner.as_ref().map_or(&own[..], |it| &it.fields).iter().map(
            |field| Field {
                offset: offset + field.offset,
                is_alternative: field.is_alternative || is_alternative,
                ..field.clone()
            },
        ));
        if layout.fields.len() > 10_000 {
            bail!(span, "this struct has too many members");
        }
        let (scope, member) = (self.classes[member.class].scope, Rc::new(member));
        self.classes[member.class].parts.push(member.clone());
        if !member.name.is_empty()
            && self.scopes[scope]
                .symbols
                .insert(member.name.clone(), Symbol::Member(member.clone()))
                .is_some()
        {
            bail!(span, "there is already a member `{}`", member.name);
        }
        Ok(())
    }

    fn alignment(&mut self, requested: &Option<Box<ast::Expr>>) -> Result<u64> {
        let Some(expr) = requested else { return Ok(1) };
        match self.integer_constant(expr)? {
            value @ 1..=4096 if (value as u64).is_power_of_two() => Ok(value as u64),
            value => bail!(expr.span, "an alignment is a power of two up to 4096, not {value}"),
        }
    }

    /// Gives a template's instance its members, if that was put off. Fails for a broken class.
    pub(super) fn complete(&mut self, ty: &Type, span: Span) -> Result<()> {
        let Some(class) = ty.innermost_element().class() else { return Ok(()) };
        match self.classes[class].state {
            State::Declared => self.instantiate_class(class, span),
            State::Opened => Ok(()),
            State::Broken => Err(Error::ALREADY_REPORTED),
        }
    }

    /// Where in an object of class `from` its part of class `to` is.
    pub(super) fn base_offset(&self, from: ClassId, to: ClassId) -> Option<u64> {
        let mut bases = self.classes[from].parts.iter().filter(|part| part.is_base);
        let within =
            |base: &Rc<Member>| Some(base.offset + self.base_offset(base.ty.class()?, to)?);
        if from == to { Some(0) } else { bases.find_map(within) }
    }

    /// A class and all of its bases.
    pub(super) fn lineage(&self, class: ClassId) -> Vec<ClassId> {
        let bases = self.classes[class].parts.iter().filter(|part| part.is_base);
        let inherited = bases.filter_map(|base| base.ty.class()).flat_map(|it| self.lineage(it));
        [class].into_iter().chain(inherited).collect()
    }

    /// The functions of this name that a class itself declares.
    pub(super) fn own_methods(&self, class: ClassId, name: &str) -> Vec<Rc<Callable>> {
        match self.scopes[self.classes[class].scope].symbols.get(name) {
            Some(Symbol::Functions(overloads)) => overloads.clone(),
            _ => Vec::new(),
        }
    }
}
