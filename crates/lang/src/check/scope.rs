//! Scopes, and looking names up in them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::class::{ClassId, Member};
use super::template::Template;
use super::{Callable, Checker};
use crate::ast::{CONSTRUCTOR, Ident, Path, Segment, Stmt};
use crate::diagnostic::{Error, Result, bail, did_you_mean};
use crate::ir::Expr;
use crate::lexer::Name;
use crate::types::{Type, TypeKind};

pub type ScopeId = usize;

#[derive(Clone)]
pub enum Symbol {
    /// A static variable, an enumerator or a coordinate.
    Value(Expr),
    /// A variable of one body. Other bodies can use only its `constant` value.
    Local {
        body: usize,
        place: Expr,
        constant: Option<u64>,
    },
    Member(Rc<Member>),
    Type(Type),
    Functions(Vec<Rc<Callable>>),
    /// Of a class, an alias or a variable.
    Template(Rc<Template>),
    Namespace(ScopeId),
    Pack(Vec<Symbol>),
    /// Its declaration had an error, so its uses are not reported.
    Broken,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ScopeKind {
    #[default]
    Namespace,
    Class(ClassId),
    Block,
}

#[derive(Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    /// What to write before the names in it, such as `std::`.
    pub prefix: Name,
    pub symbols: FxHashMap<Name, Symbol>,
    /// `struct` and `enum` names, which a variable or function does not hide.
    pub tags: FxHashMap<Name, Type>,
    /// Its base classes, or the namespaces that it uses.
    pub includes: Vec<ScopeId>,
    /// The bases that depend on a template parameter, in which C++ looks for no plain name.
    pub dependent_bases: Vec<ScopeId>,
}

impl Scope {
    fn own(&self, name: &str) -> Option<Symbol> {
        self.symbols.get(name).cloned().or_else(|| self.tags.get(name).cloned().map(Symbol::Type))
    }
}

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
        self.scopes.push(Scope { parent: Some(parent), kind, prefix, ..Scope::default() });
        self.scopes.len() - 1
    }

    pub(super) fn in_scope<T>(&mut self, scope: ScopeId, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = check(self);
        self.scope = outer;
        result
    }

    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.new_scope(self.scope, ScopeKind::Block);
        self.in_scope(scope, check)
    }

    pub(super) fn innermost(&mut self) -> &mut Scope {
        &mut self.scopes[self.scope]
    }

    /// A scope and those around it.
    pub(super) fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    pub(super) fn namespace_around(&self, scope: ScopeId) -> ScopeId {
        let is_namespace = |&it: &ScopeId| self.scopes[it].kind == ScopeKind::Namespace;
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
        self.scopes[self.home_of(scope, name)?].own(name)
    }

    /// The scope that declares `scope::name`.
    pub(super) fn home_of(&self, scope: ScopeId, name: &str) -> Option<ScopeId> {
        self.home_outside(&[], scope, name)
    }

    fn home_outside(&self, skipped: &[ScopeId], scope: ScopeId, name: &str) -> Option<ScopeId> {
        let declares =
            |scope: &Scope| scope.symbols.contains_key(name) || scope.tags.contains_key(name);
        if self.scopes[scope].includes.is_empty() {
            return declares(&self.scopes[scope]).then_some(scope);
        }
        let (mut reached, mut next) = (vec![scope], 0);
        while let Some(&id) = reached.get(next) {
            if declares(&self.scopes[id]) {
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
    pub(super) fn find(&self, start: ScopeId, name: &str, skips_classes: bool) -> Option<Symbol> {
        let in_base = || {
            let mut bases = self.outwards(start).flat_map(|it| &self.scopes[it].dependent_bases);
            bases.find_map(|&base| self.find_in(base, name)).filter(|_| !skips_classes)
        };
        self.find_strictly(start, name, skips_classes).or_else(in_base)
    }

    /// For a name that has been found.
    pub(super) fn is_only_in_dependent_base(&self, name: &str) -> bool {
        self.outwards(self.scope).any(|scope| !self.scopes[scope].dependent_bases.is_empty())
            && self.find_strictly(self.scope, name, false).is_none()
    }

    /// What a name means in `start`. The functions of used namespaces and of the built-in headers
    /// are overloads of the file's own.
    fn find_strictly(&self, start: ScopeId, name: &str, skips_classes: bool) -> Option<Symbol> {
        let (mut overloads, mut unreachable) = (Vec::new(), None);
        for id in self.outwards(start) {
            let scope = &self.scopes[id];
            let (own, used) = match scope.kind {
                ScopeKind::Class(_) if skips_classes => continue,
                ScopeKind::Class(_) => {
                    let home = self.home_outside(&scope.dependent_bases, id, name);
                    (home.and_then(|home| self.scopes[home].own(name)), &[][..])
                }
                _ => (scope.own(name), &scope.includes[..]),
            };
            let hides_outer = matches!(own, Some(Symbol::Functions(_))) && id != self.root;
            for symbol in
                own.into_iter().chain(used.iter().filter_map(|&it| self.find_in(it, name)))
            {
                match symbol {
                    Symbol::Functions(more) => add_overloads(&mut overloads, &more),
                    Symbol::Local { body, constant: None, .. } if body != self.body.id => {
                        unreachable = Some(symbol)
                    }
                    _ if overloads.is_empty() => return Some(symbol),
                    _ => {}
                }
            }
            if hides_outer {
                break;
            }
        }
        if overloads.is_empty() { unreachable } else { Some(Symbol::Functions(overloads)) }
    }

    pub(super) fn lookup_tag(&self, name: &str) -> Option<Type> {
        self.outwards(self.scope).find_map(|scope| self.scopes[scope].tags.get(name).cloned())
    }

    /// Looks in `owner`, or without one from here outwards.
    pub(super) fn lookup(&self, owner: Option<ScopeId>, name: &Ident) -> Result<Symbol> {
        let found = match owner {
            Some(scope) if scope != self.root => self.find_in(scope, &name.name),
            _ => self.find(owner.unwrap_or(self.scope), &name.name, false),
        };
        match found {
            Some(Symbol::Broken) => Err(Error::ALREADY_REPORTED),
            Some(symbol) => Ok(symbol),
            None if self.skipped_names.contains(&name.name) => Err(Error::ALREADY_REPORTED),
            None => {
                let depth = if owner.is_some() { 1 } else { usize::MAX };
                let scopes = self.outwards(owner.unwrap_or(self.scope)).take(depth);
                let names = scopes.flat_map(|scope| self.scopes[scope].symbols.keys());
                let likely = did_you_mean(&name.name, names.map(|name| &**name));
                let full =
                    format!("{}{}", owner.map_or("", |it| &self.scopes[it].prefix), name.name);
                Err(Error::undeclared(
                    name.span,
                    format!("`{full}` is not declared"),
                    &full,
                    likely,
                ))
            }
        }
    }

    /// What a path names. The arguments of a function template are left for the call.
    pub(super) fn resolve_path(&mut self, path: &Path) -> Result<Symbol> {
        let owner = self.owner(path.from_root, &path.qualifiers)?;
        self.resolve_segment(owner, &path.last)
    }

    fn resolve_segment(&mut self, owner: Option<ScopeId>, segment: &Segment) -> Result<Symbol> {
        let Segment { name, arguments } = segment;
        let symbol = self.lookup(owner, name)?;
        self.note_name(owner, name, &symbol);
        let template = match (symbol, arguments) {
            (Symbol::Template(template), Some(_)) => template,
            // Inside a class template its name is the instance, and with arguments another one.
            (Symbol::Type(ty), Some(_)) if let Some(of) = self.template_of(&ty) => of.0.clone(),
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
        qualifiers: &[Segment],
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

    pub(super) fn namespace(&mut self, name: &Ident, items: &[Stmt]) -> Result<()> {
        let outer = (self.scope == self.root).then(|| self.scopes[self.builtins].own(&name.name));
        let scope = match self.innermost().own(&name.name).or(outer.flatten()) {
            Some(Symbol::Namespace(scope)) if name.span.is_builtin() || scope > self.root => scope,
            // What a program adds to `std` sees the program's own names.
            known => {
                let scope = self.new_scope(self.scope, ScopeKind::Namespace);
                self.scopes[scope].prefix =
                    format!("{}{}::", self.innermost().prefix, name.name).into();
                match known {
                    Some(Symbol::Namespace(builtin)) => self.scopes[scope].includes.push(builtin),
                    None if &*name.name == "std" => self.scopes[scope].includes.push(self.builtins),
                    _ => {}
                }
                self.declare(name, Symbol::Namespace(scope))?;
                scope
            }
        };
        self.in_scope(scope, |checker| checker.statements(items));
        Ok(())
    }

    pub(super) fn named_namespace(&mut self, path: &Path) -> Result<ScopeId> {
        let symbol = self.resolve_path(path)?;
        self.scope_of(symbol, &path.last.name)
    }

    /// `using std::cout;`.
    pub(super) fn import(&mut self, path: &Path) -> Result<()> {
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
    pub(super) fn builtin(&self, path: &[&str]) -> Result<Symbol> {
        let inside = |outer, name: &&str| match outer {
            Symbol::Namespace(scope) => self.scopes[scope].own(name),
            _ => None,
        };
        path.iter()
            .try_fold(Symbol::Namespace(self.builtins), inside)
            .ok_or(Error::ALREADY_REPORTED)
    }
}
