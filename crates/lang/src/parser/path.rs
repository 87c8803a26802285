//! Paths such as `std::vector<int>::iterator`: looking ahead over them, and reading them.

use std::ops::Range;

use super::Parser;
use super::names::NameKind;
use crate::ast::{CONSTRUCTOR, CONVERSION, DESTRUCTOR, Ident, NameSegment, QualifiedName};
use crate::diagnostic::Result;
use crate::lexer::TokenKind;

/// No list of template arguments is longer than this many tokens.
const LONGEST_ARGUMENTS: usize = 300;

/// What a look ahead tells about a path.
pub struct ScannedPath {
    /// How far ahead the token after it is.
    pub end: usize,
    pub kind: Option<NameKind>,
    /// The path names a constructor, a destructor or an operator.
    pub is_special: bool,
}

impl Parser<'_> {
    /// Looks at the path that starts `ahead` tokens on, without reading it.
    pub(super) fn scan_path(&self, ahead: usize) -> Option<ScannedPath> {
        let from_root = self.ahead(ahead).is("::");
        let mut end = ahead + usize::from(from_root);
        let mut owner = from_root.then_some("");
        loop {
            let is_marked = owner.is_some() && self.ahead(end).is("template");
            end += usize::from(is_marked);
            let name = &*self.ahead(end).text;
            if owner.is_some() && (matches!(name, "~" | "operator") || owner == Some(name)) {
                return Some(ScannedPath { end, kind: Some(NameKind::Value), is_special: true });
            }
            if !self.is_identifier(end) || end > ahead + LONGEST_ARGUMENTS {
                return None;
            }
            let kind = self.names.kind(owner, name);
            end += 1;
            if is_marked || kind.is_some_and(NameKind::is_template) {
                end = self.arguments_end(end).unwrap_or(end);
            }
            if !self.ahead(end).is("::") {
                return Some(ScannedPath { end, kind, is_special: false });
            }
            end += 1;
            owner = Some(name);
        }
    }

    /// How far ahead the token after a path is, if nothing has declared that path.
    pub(super) fn unknown_path_end(&self, ahead: usize) -> Option<usize> {
        let path = self.scan_path(ahead)?;
        path.kind.is_none().then_some(path.end)
    }

    pub(super) fn names_template_parameter(&self, tokens: Range<usize>) -> bool {
        let is_member = |at: usize| self.tokens[at.saturating_sub(1)].is("::");
        let mut own_names = tokens.filter(|&at| !is_member(at));
        own_names.any(|at| self.names.is_template_parameter(&self.tokens[at].text))
    }

    /// Whether C++ takes the path that began at token `first` for a type only after `typename`.
    pub(super) fn needs_typename(&self, path: &QualifiedName, first: usize) -> bool {
        let Some(owner) = path.qualifiers.last() else { return false };
        let is_open = |segment: &NameSegment| self.names.is_open(&segment.name.name);
        let is_own_class = is_open(owner)
            || path
                .qualifiers
                .iter()
                .any(|segment| segment.arguments.is_some() && is_open(segment));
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
        let mut angles = 1;
        let mut brackets = 0;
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

    pub(super) fn path(&mut self) -> Result<QualifiedName> {
        let from_root = self.eat("::");
        let mut qualifiers: Vec<NameSegment> = Vec::new();
        self.nested(|parser| {
            loop {
                parser.deepen()?;
                let owner = qualifiers.last().map(|segment| segment.name.name.clone());
                let owner = owner.or_else(|| from_root.then(|| "".into()));
                let is_marked = owner.is_some() && parser.eat("template");
                let mut name = parser.name()?;
                if owner.as_ref() == Some(&name.name) {
                    name.name = CONSTRUCTOR.into();
                }
                let kind = parser.names.kind(owner.as_deref(), &name.name);
                let is_template = is_marked || kind.is_some_and(NameKind::is_template);
                let last = parser.segment(name, is_template)?;
                if !parser.eat("::") {
                    return Ok(QualifiedName { from_root, qualifiers, last });
                }
                qualifiers.push(last);
            }
        })
    }

    /// What follows `.` or `->`.
    pub(super) fn member_path(&mut self) -> Result<QualifiedName> {
        if self.ahead(1).is("::") {
            return self.path();
        }
        let is_marked = self.eat("template");
        let name = self.name()?;
        let is_called = self.names.member(&name.name) == Some(NameKind::ValueTemplate)
            && self.arguments_end(0).is_some_and(|end| self.ahead(end).is("("));
        let last = self.segment(name, is_marked || is_called)?;
        Ok(QualifiedName { from_root: false, qualifiers: Vec::new(), last })
    }

    pub(super) fn segment(&mut self, name: Ident, is_template: bool) -> Result<NameSegment> {
        let mut arguments = None;
        if is_template && self.arguments_end(0).is_some() {
            self.advance();
            arguments = Some(self.nested(|parser| parser.list(">", Self::type_or_value))?);
        }
        Ok(NameSegment { name, arguments })
    }

    /// An identifier, `~Class` or `operator+`. A conversion's type is left to be read.
    fn name(&mut self) -> Result<Ident> {
        let start = self.peek().span;
        if self.eat("~") {
            return Ok(Ident::new(DESTRUCTOR, start.to(self.identifier()?.span)));
        }
        if !self.eat("operator") {
            return self.identifier();
        }
        if self.is_type_start(0) {
            return Ok(Ident::new(CONVERSION, start));
        }
        let is_word = self.at("new") || self.at("delete");
        if self.peek().kind != TokenKind::Punctuation && !is_word {
            return Err(self.unexpected("an operator"));
        }
        let space = if is_word { " " } else { "" };
        let mut text = format!("operator{space}{}", self.advance().text);
        let rest: &[&str] = match &*text {
            "operator(" => &[")"],
            "operator[" => &["]"],
            "operator>" => &[">"],
            _ if is_word => &["[", "]"],
            _ => &[],
        };
        for part in rest {
            if self.eat(part) {
                text += part;
            }
        }
        Ok(Ident::new(&text, self.span_from(start)))
    }
}
