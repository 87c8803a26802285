//! Structs, classes and unions: their members and their bases.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::ScopeKind;
use super::special::SpecialMember;
use super::template::{Template, TemplateBinding};
use super::type_name::{MAX_OBJECT_BYTES, MAX_TYPE_DEPTH};
use super::virtuals::VirtualFunctions;
use super::{BodyState, Callable, Checker, Nesting, Symbol};
use crate::ast::{self, Declaration, Ident, Initializer, StmtKind};
use crate::diagnostic::{Error, Result, bail};
use crate::ids::{ClassId, ScopeId};
use crate::ir::FunctionId;
use crate::lexer::Name;
use crate::source::Span;
use crate::types::{BitRange, Layout, Record, Type, TypeKind};

/// What a class without a name is called. It is a keyword, so no other class can be.
pub const UNNAMED_CLASS: &str = "struct";

/// What the checker knows of a struct, a class or a union beyond its layout.
pub struct ClassInfo {
    pub ty: Type,
    pub scope: ScopeId,
    pub state: ClassState,
    /// The bases, and then the data members.
    pub parts: Vec<Rc<ClassPart>>,
    pub instance_of: Option<(Rc<Template>, Vec<TemplateBinding>)>,
    /// The members that only the class and its heirs may name. A class with a friend has none.
    pub private: FxHashSet<Name>,
    /// The functions that are defined in the class with `friend`, and found through arguments.
    pub friends: FxHashMap<Name, Vec<Rc<Callable>>>,
    /// The special members that take more than copying bytes or doing nothing, each with the
    /// function that does the work, once that has been made.
    pub needs: FxHashMap<SpecialMember, Option<FunctionId>>,
    pub is_closure: bool,
    pub is_builtin: bool,
    /// Objects of this class must stay where they were made. See [`super::pinned`].
    pub is_pinned: bool,
    /// The offset at which a derived class goes on. C++ lets a derived class use the padding at
    /// the end of any base but a C struct.
    pub size_as_base: u64,
    is_like_c: bool,
    /// For a lambda that captures nothing, its `operator()` as a plain function.
    pub as_function: Option<Rc<Callable>>,
    pub virtuals: VirtualFunctions,
}

/// How far the definition of a class has got.
#[derive(Clone, Copy, PartialEq)]
pub enum ClassState {
    Declared,
    /// The members are being declared, or all have been.
    Opened,
    /// The definition had an error, so uses of the class are not reported.
    Broken,
}

/// A data member, or with no name a base or an anonymous struct or union.
#[derive(Clone)]
pub struct ClassPart {
    pub name: Name,
    pub class: ClassId,
    pub ty: Type,
    pub offset: u64,
    pub is_base: bool,
    pub is_mutable: bool,
    /// The declaration that gives the member a default value, and the index of its declarator.
    pub default: Option<(Rc<Declaration>, usize)>,
    /// For a bit-field, which bits of `ty` it is, and the type of its value.
    pub bits: Option<(BitRange, Type)>,
}

impl ClassPart {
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
        let id = self.classes.next_key();
        let name = Name::from(format!("{}{name}", self.scopes[parent].prefix));
        let scope = self.new_scope(parent, ScopeKind::Class(id));
        self.scopes[scope].prefix = format!("{name}::").into();

        let record =
            Rc::new(Record { name, class: id, alias: OnceCell::new(), layout: RefCell::new(None) });
        self.program.records.push(record.clone());
        self.classes.push(ClassInfo {
            ty: TypeKind::Record(record).into(),
            scope,
            state: ClassState::Declared,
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
            virtuals: VirtualFunctions::default(),
        });
        id
    }

    /// The type that `struct …` names, declares or defines.
    pub(super) fn record(
        &mut self,
        syntax: &ast::RecordSpecifier,
        stands_alone: bool,
    ) -> Result<Type> {
        if stands_alone && let Some(builtin) = self.repeated_class(syntax) {
            return Ok(builtin);
        }

        let declares = stands_alone || syntax.members.is_some();
        let name = syntax.name.as_ref().map(|name| &name.name);
        let known = name.and_then(|name| self.known_record(&name.name, declares));
        let ty = known.unwrap_or_else(|| self.declare_record(name, declares));
        if syntax.members.is_none() {
            return Ok(ty);
        }

        if let Some(name) = name {
            self.note_type_name(name, &ty);
        }
        match ty.class() {
            Some(class) if self.classes[class].state == ClassState::Declared => {
                self.define_class(class, syntax)?
            }
            _ => bail!(name.map_or(syntax.span, |name| name.span), "`{ty}` is already defined"),
        }
        Ok(ty)
    }

    /// The earlier type that `struct name` means. A declaration looks only in its own scope.
    fn known_record(&mut self, name: &str, declares: bool) -> Option<Type> {
        self.declare_postponed(name);
        if declares {
            return self.scopes[self.scope].tags.get(name).cloned();
        }
        match self.find(self.scope, name) {
            Some(Symbol::Type(ty)) => Some(ty),
            _ => self.lookup_tag(name),
        }
    }

    /// Adds a class. One that is merely mentioned belongs to the namespace around the mention.
    fn declare_record(&mut self, name: Option<&Ident>, declares: bool) -> Type {
        let home = if declares { self.scope } else { self.namespace_around(self.scope) };
        let class = self.new_class(name.map_or(UNNAMED_CLASS, |name| &name.name), home);
        let ty = self.classes[class].ty.clone();
        if let Some(name) = name {
            self.scopes[home].tags.insert(name.name.clone(), ty.clone());
        }
        ty
    }

    pub(super) fn define_class(
        &mut self,
        class: ClassId,
        syntax: &ast::RecordSpecifier,
    ) -> Result<()> {
        let info = &mut self.classes[class];
        let scope = info.scope;
        info.state = ClassState::Opened;
        info.is_builtin = syntax.span.is_builtin();
        if let Some(segment) = &syntax.name {
            self.scopes[scope].tags.insert(segment.name.name.clone(), info.ty.clone());
        }

        let (layout, _) = self.in_body(BodyState::default(), scope, |checker| {
            checker
                .deeper(Nesting::Definition, syntax.span, |checker| checker.members(class, syntax))
        });
        match layout {
            Ok(layout) => self.close_class(class, layout, syntax.span),
            Err(error) => {
                self.classes[class].state = ClassState::Broken;
                Err(error)
            }
        }
    }

    /// Completes a class whose members have all been declared.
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

        let info = &mut self.classes[class];
        info.size_as_base = if info.is_like_c { layout.size } else { used };
        if let TypeKind::Record(record) = &info.ty.kind {
            record.layout.replace(Some(Rc::new(layout)));
        }
        Ok(())
    }

    fn has_only_c_members(&self, class: ClassId) -> bool {
        let is_like_c = |part: &Rc<ClassPart>| {
            let inner = part.ty.innermost_element().class();
            !part.is_base
                && part.ty.referent().is_none()
                && inner.is_none_or(|inner| self.classes[inner].is_like_c)
        };
        self.classes[class].needs.is_empty() && self.classes[class].parts.iter().all(is_like_c)
    }

    /// Declares the bases and the members of a class, in its scope.
    fn members(&mut self, class: ClassId, syntax: &ast::RecordSpecifier) -> Result<Layout> {
        let mut layout = Layout::new(self.alignment(&syntax.alignment)?, syntax.is_union);
        let bases = self.include_bases(syntax)?;
        self.add_bases(class, syntax, bases, &mut layout)?;

        let mut has_friends = false;
        let mut private_methods = Vec::new();
        for ast::Member { stmt, is_public } in syntax.members.iter().flatten() {
            let StmtKind::Declaration(declaration) = &stmt.kind else {
                self.statement(stmt)?;
                continue;
            };
            let keywords = declaration.specifiers.keywords;
            let declarators = declaration.declarators.iter().map(|init| &init.declarator);
            let is_function = declarators.clone().any(|declarator| declarator.function().is_some());
            let takes_no_room = is_function
                || keywords.is_static
                || keywords.is_typedef
                || declaration.template.is_some();
            if keywords.is_friend {
                has_friends = true;
                self.friend(class, declaration)?;
            } else if takes_no_room {
                self.declaration(declaration, &mut Vec::new())?;
            } else {
                self.data_members(class, declaration, &mut layout)?;
                self.classes[class].is_like_c &= *is_public;
            }

            if *is_public {
                continue;
            }
            if is_function {
                private_methods.push(declaration.span);
            } else {
                for name in declarators.filter_map(|declarator| declarator.name.as_ref()) {
                    self.classes[class].private.insert(name.name.clone());
                }
            }
        }

        if has_friends {
            self.classes[class].private.clear();
        } else {
            self.nvcc.private_methods.extend(private_methods);
        }
        Ok(layout)
    }

    /// Makes the names of a class's bases visible in its scope, and gives those bases.
    fn include_bases(&mut self, syntax: &ast::RecordSpecifier) -> Result<Vec<(Type, Span)>> {
        let mut bases = Vec::new();
        for ast::BaseSpecifier { path, is_dependent } in &syntax.bases {
            let base = self.named_type(path)?;
            let span = path.last.name.span;
            let Some(inherited) = base.class() else { bail!(span, "`{base}` is not a class") };

            let scope = self.classes[inherited].scope;
            self.innermost().includes.push(scope);
            if *is_dependent && !span.is_builtin() {
                self.innermost().dependent_bases.push(scope);
            }
            bases.push((base, span));
        }
        Ok(bases)
    }

    /// Gives a template's instance its members, if that was put off. Fails for a broken class.
    pub(super) fn complete(&mut self, ty: &Type, span: Span) -> Result<()> {
        let Some(class) = ty.innermost_element().class() else { return Ok(()) };
        match self.classes[class].state {
            ClassState::Declared => self.instantiate_class(class, span),
            ClassState::Opened => Ok(()),
            ClassState::Broken => Err(Error::ALREADY_REPORTED),
        }
    }

    /// The direct bases of a class.
    pub(super) fn bases(&self, class: ClassId) -> impl Iterator<Item = &Rc<ClassPart>> {
        self.classes[class].parts.iter().filter(|part| part.is_base)
    }

    /// Where in an object of class `from` its part of class `to` is.
    pub(super) fn base_offset(&self, from: ClassId, to: ClassId) -> Option<u64> {
        if from == to {
            return Some(0);
        }
        self.bases(from)
            .find_map(|base| Some(base.offset + self.base_offset(base.ty.class()?, to)?))
    }

    /// A class and all of its bases.
    pub(super) fn lineage(&self, class: ClassId) -> Vec<ClassId> {
        let bases = self.bases(class).filter_map(|base| base.ty.class());
        [class].into_iter().chain(bases.flat_map(|base| self.lineage(base))).collect()
    }

    /// The functions of this name that a class itself declares.
    pub(super) fn own_methods(&self, class: ClassId, name: &str) -> Vec<Rc<Callable>> {
        match self.scopes[self.classes[class].scope].symbols.get(name) {
            Some(Symbol::Functions(overloads)) => overloads.clone(),
            _ => Vec::new(),
        }
    }
}
