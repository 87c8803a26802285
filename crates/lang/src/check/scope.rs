//! Scopes, and looking names up in them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::class::ClassPart;
use super::template::Template;
use super::{BodyId, Callable, Checker};
use crate::ast::{CONSTRUCTOR, Ident, NameSegment, QualifiedName, Stmt};
use crate::diagnostic::{Error, Result, bail, did_you_mean};
use crate::ids::{ClassId, ScopeId};
use crate::ir::Expr;
use crate::lexer::Name;
use crate::types::{Type, TypeKind};

/// What a name stands for.
#[derive(Clone)]
pub enum Symbol {
    /// A static variable, an enumerator or a coordinate.
    Value(Expr),
    /// A variable of one body. Other bodies can use only its `constant` value.
    Local {
        body: BodyId,
        place: Expr,
        constant: Option<u64>,
    },
    Member(Rc<ClassPart>),
    Type(Type),
    Functions(Vec<Rc<Callable>>),
    /// The template of a class, an alias or a variable.
    Template(Rc<Template>),
    Namespace(ScopeId),
    Pack(Vec<Symbol>),
    /// A name whose declaration had an error, so that its uses are not reported.
    Broken,
}

/// What has opened a scope.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum ScopeKind {
    #[default]
    Namespace,
    Class(ClassId),
    Block,
}

/// The names that a namespace, a class or a block declares.
#[derive(Default)]
pub struct SymbolScope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    /// What to write before this scope's names, such as `std::`.
    pub prefix: Name,
    pub symbols: FxHashMap<Name, Symbol>,
    /// `struct` and `enum` names, which a variable or function does not hide.
    pub tags: FxHashMap<Name, Type>,
    /// The bases of a class, or the namespaces that `using namespace` has named here.
    pub includes: Vec<ScopeId>,
    /// The bases that depend on a template parameter, in which C++ looks for no plain name.
    pub dependent_bases: Vec<ScopeId>,
}

impl SymbolScope {
    /// What this scope itself declares under a name.
    fn get(&self, name: &str) -> Option<Symbol> {
        self.symbols.get(name).cloned().or_else(|| self.tags.get(name).cloned().map(Symbol::Type))
    }

    fn declares(&self, name: &str) -> bool {
        self.symbols.contains_key(name) || self.tags.contains_key(name)
    }
}

/// Adds those of `more` that are not yet among `overloads`.
pub fn add_overloads(overloads: &mut Vec<Rc<Callable>>, more: &[Rc<Callable>]) {
    for callable in more {
        if !overloads.iter().any(|known| Rc::ptr_eq(known, callable)) {
            overloads.push(callable.clone());
        }
    }
}

impl Checker<'_> {
    pub(super) fn new_scope(&mut self, parent: ScopeId, kind: ScopeKind) -> ScopeId {
        let prefix = self.scopes[parent].prefix.clone();
        self.scopes.push_and_get_key(SymbolScope {
            parent: Some(parent),
            kind,
            prefix,
            ..SymbolScope::default()
        })
    }

    pub(super) fn in_scope<T>(&mut self, scope: ScopeId, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = check(self);
        self.scope = outer;
        result
    }

    pub(super) fn in_new_scope<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.new_scope(self.scope, ScopeKind::Block);
        self.in_scope(scope, check)
    }

    pub(super) fn innermost(&mut self) -> &mut SymbolScope {
        &mut self.scopes[self.scope]
    }

    /// A scope and those around it.
    pub(super) fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    pub(super) fn namespace_around(&self, scope: ScopeId) -> ScopeId {
        let is_namespace = |&outer: &ScopeId| self.scopes[outer].kind == ScopeKind::Namespace;
        self.outwards(scope).find(is_namespace).unwrap_or(self.root)
    }

    pub(super) fn declare(&mut self, name: &Ident, symbol: Symbol) -> Result<()> {
        let previous = self.innermost().symbols.insert(name.name.clone(), symbol.clone());
        match (previous, symbol) {
            (None | Some(Symbol::Broken), _) => Ok(()),
            (Some(Symbol::Type(old)), Symbol::Type(new)) if old == new => Ok(()),
            _ => bail!(name.span, "`{}` is already declared in this scope", name.name),
        }
    }

    /// What `scope::name` is.
    pub(super) fn find_in(&self, scope: ScopeId, name: &str) -> Option<Symbol> {
        self.scopes[self.home_of(scope, name)?].get(name)
    }

    /// The scope that declares `scope::name`.
    pub(super) fn home_of(&self, scope: ScopeId, name: &str) -> Option<ScopeId> {
        self.home_outside(&[], scope, name)
    }

    /// As [`Self::home_of`], but passes over the `skipped` bases. The search is breadth first.
    fn home_outside(&self, skipped: &[ScopeId], scope: ScopeId, name: &str) -> Option<ScopeId> {
        if self.scopes[scope].includes.is_empty() {
            return self.scopes[scope].declares(name).then_some(scope);
        }

        let mut reached = vec![scope];
        let mut next = 0;
        while let Some(&id) = reached.get(next) {
            if self.scopes[id].declares(name) {
                return Some(id);
            }
            for included in &self.scopes[id].includes {
                if !reached.contains(included) && !skipped.contains(included) {
                    reached.push(*included);
                }
            }
            next += 1;
        }
        None
    }

    /// What a plain name means in `start`. A dependent base is the last resort.
    pub(super) fn find(&self, start: ScopeId, name: &str) -> Option<Symbol> {
        self.find_strictly(start, name, false).or_else(|| {
            self.outwards(start)
                .flat_map(|scope| &self.scopes[scope].dependent_bases)
                .find_map(|&base| self.find_in(base, name))
        })
    }

    /// What a plain name means in `start`, if the members of classes do not count.
    pub(super) fn find_outside_classes(&self, start: ScopeId, name: &str) -> Option<Symbol> {
        self.find_strictly(start, name, true)
    }

    /// Whether a name that has been found was found only as the last resort of [`Self::find`].
    pub(super) fn is_only_in_dependent_base(&self, name: &str) -> bool {
        self.outwards(self.scope).any(|scope| !self.scopes[scope].dependent_bases.is_empty())
            && self.find_strictly(self.scope, name, false).is_none()
    }

    /// What a name means in `start`. The functions of used namespaces and of the built-in headers
    /// are overloads of the file's own.
    fn find_strictly(&self, start: ScopeId, name: &str, skips_classes: bool) -> Option<Symbol> {
        let mut overloads = Vec::new();
        let mut out_of_reach = None;
        for id in self.outwards(start) {
            let scope = &self.scopes[id];
            let (own, used) = match scope.kind {
                ScopeKind::Class(_) if skips_classes => continue,
                ScopeKind::Class(_) => {
                    let home = self.home_outside(&scope.dependent_bases, id, name);
                    (home.and_then(|home| self.scopes[home].get(name)), &[][..])
                }
                _ => (scope.get(name), &scope.includes[..]),
            };
            let hides_outer = matches!(own, Some(Symbol::Functions(_))) && id != self.root;

            let from_used = used.iter().filter_map(|&namespace| self.find_in(namespace, name));
            for symbol in own.into_iter().chain(from_used) {
                match symbol {
                    Symbol::Functions(more) => add_overloads(&mut overloads, &more),
                    Symbol::Local { body, constant: None, .. } if body != self.body.id => {
                        out_of_reach = Some(symbol)
                    }
                    _ if overloads.is_empty() => return Some(symbol),
                    _ => {}
                }
            }
            if hides_outer {
                break;
            }
        }
        if overloads.is_empty() { out_of_reach } else { Some(Symbol::Functions(overloads)) }
    }

    pub(super) fn lookup_tag(&mut self, name: &str) -> Option<Type> {
        self.declare_postponed(name);
        self.outwards(self.scope).find_map(|scope| self.scopes[scope].tags.get(name).cloned())
    }

    /// Looks a name up in `owner`, or without one from the current scope outwards.
    pub(super) fn lookup(&mut self, owner: Option<ScopeId>, name: &Ident) -> Result<Symbol> {
        self.declare_postponed(&name.name);
        let found = match owner {
            Some(scope) if scope != self.root => self.find_in(scope, &name.name),
            _ => self.find(owner.unwrap_or(self.scope), &name.name),
        };
        match found {
            Some(Symbol::Broken) => Err(Error::ALREADY_REPORTED),
            Some(symbol) => Ok(symbol),
            None if self.skipped_names.contains(&name.name) => Err(Error::ALREADY_REPORTED),
            None => Err(self.undeclared(owner, name)),
        }
    }

    /// The error for a name that [`Self::lookup`] has not found.
    fn undeclared(&self, owner: Option<ScopeId>, name: &Ident) -> Error {
        let depth = if owner.is_some() { 1 } else { usize::MAX };
        let scopes = self.outwards(owner.unwrap_or(self.scope)).take(depth);
        let declared = scopes.flat_map(|scope| self.scopes[scope].symbols.keys());
        let postponed = owner.is_none().then(|| self.postponed.function_names());
        let names = declared.chain(postponed.into_iter().flatten());
        let likely = did_you_mean(&name.name, names.map(|name| &**name));

        let prefix = owner.map_or("", |owner| &self.scopes[owner].prefix);
        let full = format!("{prefix}{}", name.name);
        Error::undeclared(name.span, format!("`{full}` is not declared"), &full, likely)
    }

    /// What a path names. The arguments of a function template are left for the call.
    pub(super) fn resolve_path(&mut self, path: &QualifiedName) -> Result<Symbol> {
        let owner = self.owner(path.from_root, &path.qualifiers)?;
        self.resolve_segment(owner, &path.last)
    }

    fn resolve_segment(&mut self, owner: Option<ScopeId>, segment: &NameSegment) -> Result<Symbol> {
        let NameSegment { name, arguments } = segment;
        let symbol = self.lookup(owner, name)?;
        self.note_name(owner, name, &symbol);
        let template = match (symbol, arguments) {
            (Symbol::Template(template), Some(_)) => template,
            // Inside a class template its name is the instance, and with arguments another one.
            (Symbol::Type(ty), Some(_)) if let Some((template, _)) = self.template_of(&ty) => {
                template.clone()
            }
            (symbol @ Symbol::Functions(_), _) | (symbol, None) => return Ok(symbol),
            _ => bail!(name.span, "`{}` is not a template", name.name),
        };
        let given = self.bindings(arguments.as_deref().unwrap_or_default())?;
        self.instance(&template, given, name.span)
    }

    /// The scope that some qualifiers name, if there are any.
    pub(super) fn owner(
        &mut self,
        from_root: bool,
        qualifiers: &[NameSegment],
    ) -> Result<Option<ScopeId>> {
        let mut owner = from_root.then_some(self.root);
        for segment in qualifiers {
            let symbol = self.resolve_segment(owner, segment)?;
            owner = Some(self.scope_of(symbol, &segment.name)?);
        }
        Ok(owner)
    }

    fn scope_of(&mut self, symbol: Symbol, name: &Ident) -> Result<ScopeId> {
        Ok(match symbol {
            Symbol::Namespace(scope) => scope,
            Symbol::Type(Type { kind: TypeKind::Enum(name, _), .. }) => self.enumerations[&name],
            Symbol::Type(ty) if let Some(class) = ty.class() => {
                self.complete(&ty, name.span)?;
                self.classes[class].scope
            }
            _ => bail!(name.span, "`{}` is not a namespace or a class", name.name),
        })
    }

    /// `namespace name { items }`.
    pub(super) fn namespace(&mut self, name: &Ident, items: &[Stmt]) -> Result<()> {
        let mut known = self.innermost().get(&name.name);
        if known.is_none() && self.scope == self.root {
            known = self.scopes[self.builtins].get(&name.name);
        }
        let scope = match known {
            Some(Symbol::Namespace(scope)) if name.span.is_builtin() || scope > self.root => scope,
            known => self.open_namespace(name, known)?,
        };
        self.in_scope(scope, |checker| checker.statements(items));
        Ok(())
    }

    /// Declares a namespace. One that continues a `known` namespace of the built-in headers gets a
    /// scope of its own, so that what a program adds to `std` sees the program's own names.
    fn open_namespace(&mut self, name: &Ident, known: Option<Symbol>) -> Result<ScopeId> {
        let scope = self.new_scope(self.scope, ScopeKind::Namespace);
        self.scopes[scope].prefix = format!("{}{}::", self.innermost().prefix, name.name).into();
        match known {
            Some(Symbol::Namespace(builtin)) => self.scopes[scope].includes.push(builtin),
            None if &*name.name == "std" => self.scopes[scope].includes.push(self.builtins),
            _ => {}
        }
        self.declare(name, Symbol::Namespace(scope))?;
        Ok(scope)
    }

    pub(super) fn named_namespace(&mut self, path: &QualifiedName) -> Result<ScopeId> {
        let symbol = self.resolve_path(path)?;
        self.scope_of(symbol, &path.last.name)
    }

    /// `using std::cout;`.
    pub(super) fn import(&mut self, path: &QualifiedName) -> Result<()> {
        let name = &path.last.name;
        if &*name.name == CONSTRUCTOR {
            return Err(Error::unsupported(name.span, "inherited constructors are"));
        }

        let symbol = self.resolve_path(path);
        if let Ok(Symbol::Functions(overloads)) = &symbol {
            // A class may make the methods of its base public this way.
            for callable in overloads {
                self.nvcc.private_methods.remove(&callable.declaration.span);
            }
        }

        let known = self.innermost().symbols.entry(name.name.clone()).or_insert(Symbol::Broken);
        match (known, symbol?) {
            (Symbol::Functions(overloads), Symbol::Functions(more)) => {
                add_overloads(overloads, &more)
            }
            (known, symbol) => *known = symbol,
        }
        Ok(())
    }

    /// Something that the built-in headers declare, by its path.
    pub(super) fn builtin(&mut self, path: &[&str]) -> Result<Symbol> {
        self.declare_postponed(path[0]);
        let inside = |outer, name: &&str| match outer {
            Symbol::Namespace(scope) => self.scopes[scope].get(name),
            _ => None,
        };
        path.iter()
            .try_fold(Symbol::Namespace(self.builtins), inside)
            .ok_or(Error::ALREADY_REPORTED)
    }
}
