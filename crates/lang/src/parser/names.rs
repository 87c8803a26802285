//! Names, and what the grammar must know of them: `a * b` and `a<b>(c)` depend on what `a` is.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Parser;
use crate::ast::{CONSTRUCTOR, DESTRUCTOR, Ident, Path, Segment};
use crate::diagnostic::Result;
use crate::lexer::{Name, TokenKind};

/// No list of template arguments is longer than this many tokens.
const LONGEST_ARGUMENTS: usize = 300;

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

    fn is_template(self) -> bool {
        matches!(self, Self::TypeTemplate | Self::ValueTemplate)
    }
}

#[derive(Clone, Default)]
struct Scope {
    kinds: FxHashMap<Name, NameKind>,
    /// Its base classes, and the namespaces that it uses.
    includes: Vec<usize>,
    is_named: bool,
    /// It holds a template's parameters, and what the template declares goes outside it.
    is_template: bool,
}

/// Classes and namespaces are told apart by their last name alone, which is enough for grammar.
#[derive(Clone)]
pub struct Names {
    scopes: Vec<Scope>,
    open: Vec<usize>,
    owners: FxHashMap<Name, usize>,
    /// The types and templates in any class, for when the class is an alias or a parameter.
    members: FxHashMap<Name, NameKind>,
}

impl Default for Names {
    fn default() -> Self {
        let (owners, members) = Default::default();
        Self { scopes: vec![Scope::default()], open: vec![0], owners, members }
    }
}

impl Names {
    pub fn enter(&mut self, owner: Option<&Name>) {
        let fresh = self.scopes.len();
        let scope = owner.map_or(fresh, |name| *self.owners.entry(name.clone()).or_insert(fresh));
        if scope == fresh {
            self.scopes.push(Scope { is_named: owner.is_some(), ..Scope::default() });
        }
        self.open.push(scope);
    }

    pub fn leave(&mut self) {
        let is_newest = self.open.pop() == Some(self.scopes.len() - 1);
        self.scopes.pop_if(|scope| is_newest && !scope.is_named);
    }

    fn innermost(&mut self) -> &mut Scope {
        &mut self.scopes[self.open[self.open.len() - 1]]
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
        let outside = self.open.iter().rfind(|&&scope| !self.scopes[scope].is_template);
        let scope = &mut self.scopes[outside.copied().unwrap_or(0)];
        let known = scope.kinds.entry(name.clone()).or_insert(kind);
        // An overload does not hide a template.
        if (*known, kind) != (NameKind::ValueTemplate, NameKind::Value) {
            *known = kind;
        }
        if scope.is_named && kind != NameKind::Value {
            self.members.insert(name.clone(), kind);
        }
    }

    /// Makes the names of a class or a namespace visible here.
    pub fn include(&mut self, owner: &Name) {
        let scope = self.owners.get(owner).copied();
        let includes = &mut self.innermost().includes;
        includes.extend(scope.filter(|scope| !includes.contains(scope)));
    }

    /// Lets `alias::` stand for `owner::`.
    pub fn alias(&mut self, alias: &Name, owner: &Name) {
        if let Some(&scope) = self.owners.get(owner) {
            self.owners.insert(alias.clone(), scope);
        }
    }

    fn find(&self, scope: usize, name: &str) -> Option<NameKind> {
        let Scope { kinds, includes, .. } = &self.scopes[scope];
        if includes.is_empty() {
            return kinds.get(name).copied();
        }
        let (mut reached, mut next) = (vec![scope], 0);
        while let Some(scope) = reached.get(next).map(|&index| &self.scopes[index]) {
            if let Some(&kind) = scope.kinds.get(name) {
                return Some(kind);
            }
            let new: Vec<_> = scope.includes.iter().filter(|it| !reached.contains(it)).collect();
            reached.extend(new);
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
        let outer =
            || if matches!(owner, "" | "std") { self.find(0, name) } else { self.member(name) };
        own.or_else(outer)
    }

    fn is_template_parameter(&self, name: &str) -> bool {
        let mut open = self.open.iter().map(|&scope| &self.scopes[scope]);
        open.any(|scope| scope.is_template && scope.kinds.contains_key(name))
    }

    /// Whether the parser is inside this class or namespace.
    fn is_open(&self, owner: &str) -> bool {
        self.owners.get(owner).is_some_and(|scope| self.open.contains(scope))
    }

    pub fn member(&self, name: &str) -> Option<NameKind> {
        self.members.get(name).copied()
    }

    pub fn visible_types(&self) -> impl Iterator<Item = &str> {
        let all = self.open.iter().flat_map(|&scope| &self.scopes[scope].kinds);
        all.filter(|(_, kind)| kind.is_type()).map(|(name, _)| &**name)
    }
}

/// What a look ahead tells about a path.
pub struct Scanned {
    /// How far ahead the token after it is.
    pub end: usize,
    pub kind: Option<NameKind>,
    /// It names a constructor, a destructor or an operator.
    pub is_special: bool,
}

impl Parser<'_> {
    pub(super) fn scan_path(&self, ahead: usize) -> Option<Scanned> {
        let from_root = self.ahead(ahead).is("::");
        let (mut end, mut owner) = (ahead + usize::from(from_root), from_root.then_some(""));
        loop {
            let is_marked = owner.is_some() && self.ahead(end).is("template");
            end += usize::from(is_marked);
            let name = &*self.ahead(end).text;
            if owner.is_some() && (matches!(name, "~" | "operator") || owner == Some(name)) {
                return Some(Scanned { end, kind: Some(NameKind::Value), is_special: true });
            } else if !self.is_identifier(end) || end > ahead + LONGEST_ARGUMENTS {
                return None;
            }
            let kind = self.names.kind(owner, name);
            end += 1;
            if is_marked || kind.is_some_and(NameKind::is_template) {
                end = self.arguments_end(end).unwrap_or(end);
            }
            if !self.ahead(end).is("::") {
                return Some(Scanned { end, kind, is_special: false });
            }
            (end, owner) = (end + 1, Some(name));
        }
    }

    pub(super) fn names_template_parameter(&self, tokens: Range<usize>) -> bool {
        let is_member = |at: usize| self.tokens[at.saturating_sub(1)].is("::");
        let mut own_names = tokens.filter(|&at| !is_member(at));
        own_names.any(|at| self.names.is_template_parameter(&self.tokens[at].text))
    }

    /// Whether C++ takes the path that began at token `first` for a type only after `typename`.
    pub(super) fn needs_typename(&self, path: &Path, first: usize) -> bool {
        let Some(owner) = path.qualifiers.last() else { return false };
        let is_open = |segment: &Segment| self.names.is_open(&segment.name.name);
        let is_own_class = is_open(owner)
            || path.qualifiers.iter().any(|it| it.arguments.is_some() && is_open(it));
        // The arguments of the last name do not count, as in `std::vector<T>`.
        let mut depth = 0;
        let mut last_name = first;
        for at in first..self.position {
            let token = &self.tokens[at];
            depth += i32::from(token.is("<")) - i32::from(token.is(">"));
            if depth == 0 && token.is("::") {
                last_name = at;
            }
        }
        !is_own_class && self.names_template_parameter(first..last_name)
    }

    /// Where the `<…>` that starts here ends, unless that `<` must be a comparison.
    pub(super) fn arguments_end(&self, ahead: usize) -> Option<usize> {
        if !self.ahead(ahead).is("<") {
            return None;
        }
        let (mut angles, mut brackets) = (1, 0);
        for at in ahead + 1..ahead + LONGEST_ARGUMENTS {
            let opens = || {
                let before = &self.ahead(at - 1).text;
                let is_member = self.ahead(at - 2).is("::");
                let kind = if is_member {
                    self.names.member(before)
                } else {
                    self.names.kind(None, before)
                };
                kind.is_some_and(NameKind::is_template) || before.ends_with("_cast")
            };
            match &*self.ahead(at).text {
                "(" | "[" | "{" => brackets += 1,
                ")" | "]" | "}" if brackets > 0 => brackets -= 1,
                ")" | "]" | "}" | ";" | "" => break,
                "<" if brackets == 0 && opens() => angles += 1,
                ">" if brackets == 0 && angles == 1 => return Some(at + 1),
                ">" if brackets == 0 => angles -= 1,
                _ => {}
            }
        }
        None
    }

    pub(super) fn path(&mut self) -> Result<Path> {
        let from_root = self.eat("::");
        let mut qualifiers: Vec<Segment> = Vec::new();
        self.nested(|parser| {
            loop {
                parser.deepen()?;
                let owner = qualifiers.last().map(|it| it.name.name.clone());
                let owner = owner.or_else(|| from_root.then(|| "".into()));
                let is_marked = owner.is_some() && parser.eat("template");
                let mut name = parser.name()?;
                if owner.as_ref() == Some(&name.name) {
                    name.name = CONSTRUCTOR.into();
                }
                let kind = parser.names.kind(owner.as_deref(), &name.name);
                let last =
                    parser.segment(name, is_marked || kind.is_some_and(NameKind::is_template))?;
                if !parser.eat("::") {
                    return Ok(Path { from_root, qualifiers, last });
                }
                qualifiers.push(last);
            }
        })
    }

    /// What follows `.` or `->`.
    pub(super) fn member_path(&mut self) -> Result<Path> {
        if self.ahead(1).is("::") {
            return self.path();
        }
        let (is_marked, name) = (self.eat("template"), self.name()?);
        let is_called = self.names.member(&name.name) == Some(NameKind::ValueTemplate)
            && self.arguments_end(0).is_some_and(|end| self.ahead(end).is("("));
        let last = self.segment(name, is_marked || is_called)?;
        Ok(Path { from_root: false, qualifiers: Vec::new(), last })
    }

    pub(super) fn segment(&mut self, name: Ident, is_template: bool) -> Result<Segment> {
        let mut arguments = None;
        if is_template && self.arguments_end(0).is_some() {
            self.advance();
            arguments = Some(self.nested(|parser| parser.list(">", Self::type_or_value))?);
        }
        Ok(Segment { name, arguments })
    }

    /// An identifier, `~Class` or `operator+`. A conversion's type is left to be read.
    fn name(&mut self) -> Result<Ident> {
        let start = self.peek().span;
        if self.eat("~") {
            return Ok(Ident::new(DESTRUCTOR, start.to(self.identifier()?.span)));
        } else if !self.eat("operator") {
            return self.identifier();
        } else if self.is_type_start(0) {
            return Ok(Ident::new(crate::ast::CONVERSION, start));
        }
        let is_word = self.at("new") || self.at("delete");
        if self.peek().kind != TokenKind::Punctuation && !is_word {
            return Err(self.unexpected("an operator"));
        }
        let mut text = format!("operator{}{}", if is_word { " " } else { "" }, self.advance().text);
        let rest: &[&str] = match &*text {
            "operator(" => &[")"],
            "operator[" => &["]"],
            "operator>" => &[">"],
            _ if is_word => &["[", "]"],
            _ => &[],
        };
        text.extend(rest.iter().copied().filter(|part| self.eat(part)));
        Ok(Ident::new(&text, self.span_from(start)))
    }
}
