//! What the grammar must know of names: `a * b` and `a<b>(c)` depend on what `a` is.

use rustc_hash::FxHashMap;

use crate::lexer::Name;

/// As much of what a name is as the grammar needs.
#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    Type,
    TypeTemplate,
    Value,
    ValueTemplate,
    Namespace,
}

impl NameKind {
    pub fn is_type(self) -> bool {
        matches!(self, Self::Type | Self::TypeTemplate)
    }

    pub fn is_template(self) -> bool {
        matches!(self, Self::TypeTemplate | Self::ValueTemplate)
    }
}

/// An index into [`DeclaredNames::scopes`].
#[derive(Clone, Copy, PartialEq)]
struct NameScopeId(usize);

const FILE_SCOPE: NameScopeId = NameScopeId(0);

/// The names that one block, class, namespace or template declares.
#[derive(Clone, Default)]
struct NameScope {
    kinds: FxHashMap<Name, NameKind>,
    /// The scopes of a class's bases, and of the namespaces that this one uses.
    includes: Vec<NameScopeId>,
    is_named: bool,
    /// The scope holds a template's parameters, and what the template declares goes outside it.
    is_template: bool,
}

/// The names declared so far. Classes and namespaces are told apart by their last name alone, which
/// is enough for the grammar.
#[derive(Clone)]
pub struct DeclaredNames {
    scopes: Vec<NameScope>,
    /// The scopes that the parser is in, the innermost last.
    open: Vec<NameScopeId>,
    /// The scope of each class and namespace.
    owners: FxHashMap<Name, NameScopeId>,
    /// The types and templates in any class, for when the class is an alias or a parameter.
    members: FxHashMap<Name, NameKind>,
}

impl Default for DeclaredNames {
    fn default() -> Self {
        Self {
            scopes: vec![NameScope::default()],
            open: vec![FILE_SCOPE],
            owners: FxHashMap::default(),
            members: FxHashMap::default(),
        }
    }
}

impl DeclaredNames {
    pub fn enter(&mut self, owner: Option<&Name>) {
        let fresh = NameScopeId(self.scopes.len());
        let scope = owner.map_or(fresh, |name| *self.owners.entry(name.clone()).or_insert(fresh));
        if scope == fresh {
            self.scopes.push(NameScope { is_named: owner.is_some(), ..NameScope::default() });
        }
        self.open.push(scope);
    }

    pub fn leave(&mut self) {
        let is_newest = self.open.pop() == Some(NameScopeId(self.scopes.len() - 1));
        // A scope without a name can never be entered again.
        self.scopes.pop_if(|scope| is_newest && !scope.is_named);
    }

    fn innermost(&mut self) -> &mut NameScope {
        &mut self.scopes[self.open[self.open.len() - 1].0]
    }

    pub fn begin_template(&mut self) {
        self.innermost().is_template = true;
    }

    pub fn declare(&mut self, name: &Name, kind: NameKind) {
        let in_template = self.innermost().is_template;
        let kind = match kind {
            NameKind::Type if in_template => NameKind::TypeTemplate,
            NameKind::Value if in_template => NameKind::ValueTemplate,
            _ => kind,
        };
        let outside = self.open.iter().rfind(|&&scope| !self.scopes[scope.0].is_template);
        let scope = &mut self.scopes[outside.copied().unwrap_or(FILE_SCOPE).0];
        let known = scope.kinds.entry(name.clone()).or_insert(kind);
        // An overload does not hide a template.
        let overloads_template = *known == NameKind::ValueTemplate && kind == NameKind::Value;
        if !overloads_template {
            *known = kind;
        }
        if scope.is_named && kind != NameKind::Value {
            self.members.insert(name.clone(), kind);
        }
    }

    /// Makes the names of a class or a namespace visible here.
    pub fn include(&mut self, owner: &Name) {
        let Some(&scope) = self.owners.get(owner) else { return };
        let includes = &mut self.innermost().includes;
        if !includes.contains(&scope) {
            includes.push(scope);
        }
    }

    /// Lets `alias::` stand for `owner::`.
    pub fn alias(&mut self, alias: &Name, owner: &Name) {
        if let Some(&scope) = self.owners.get(owner) {
            self.owners.insert(alias.clone(), scope);
        }
    }

    /// Looks a name up in a scope, and then breadth first in those that it includes.
    fn find(&self, scope: NameScopeId, name: &str) -> Option<NameKind> {
        let NameScope { kinds, includes, .. } = &self.scopes[scope.0];
        if includes.is_empty() {
            return kinds.get(name).copied();
        }
        let mut reached = vec![scope];
        let mut next = 0;
        while let Some(scope) = reached.get(next).map(|id| &self.scopes[id.0]) {
            if let Some(&kind) = scope.kinds.get(name) {
                return Some(kind);
            }
            for included in &scope.includes {
                if !reached.contains(included) {
                    reached.push(*included);
                }
            }
            next += 1;
        }
        None
    }

    /// What `name` or `owner::name` is. The owner of `::name` is empty.
    pub fn kind(&self, owner: Option<&str>, name: &str) -> Option<NameKind> {
        let Some(owner) = owner else {
            return self.open.iter().rev().find_map(|&scope| self.find(scope, name));
        };
        let own = self.owners.get(owner).and_then(|&scope| self.find(scope, name));
        // The C library is in `std` too.
        let outer = || {
            if matches!(owner, "" | "std") {
                self.find(FILE_SCOPE, name)
            } else {
                self.member(name)
            }
        };
        own.or_else(outer)
    }

    pub fn is_template_parameter(&self, name: &str) -> bool {
        let mut open = self.open.iter().map(|&scope| &self.scopes[scope.0]);
        open.any(|scope| scope.is_template && scope.kinds.contains_key(name))
    }

    /// Whether the parser is inside this class or namespace.
    pub fn is_open(&self, owner: &str) -> bool {
        self.owners.get(owner).is_some_and(|scope| self.open.contains(scope))
    }

    pub fn member(&self, name: &str) -> Option<NameKind> {
        self.members.get(name).copied()
    }

    pub fn visible_types(&self) -> impl Iterator<Item = &str> {
        let all = self.open.iter().flat_map(|&scope| &self.scopes[scope.0].kinds);
        all.filter(|(_, kind)| kind.is_type()).map(|(name, _)| &**name)
    }
}
