//! Tokens to a syntax tree. Parsing never gives up: it reports an error and finds its feet again.

mod declaration;
mod expression;
mod specifiers;
mod statement;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Expr, Ident, Stmt};
use crate::diagnostic::{Diagnostics, Error, Result, bail};
use crate::lexer::{Name, Token, TokenKind};
use crate::source::Span;

/// Bounds the depth of the tree, and so the stack that every later stage needs.
const MAX_DEPTH: usize = 400;

pub const LAUNCH_BRACKETS: &str =
    "a launch has three brackets on each side: `<<<blocks, threads>>>`";

pub struct Unit {
    pub items: Vec<Stmt>,
    /// Names in text that could not be parsed. They may have been declared there.
    pub skipped_names: FxHashSet<Name>,
}

pub fn parse(tokens: Vec<Token>, end: Span, diagnostics: &mut Diagnostics) -> Unit {
    let mut parser = Parser::new(tokens, end, diagnostics);
    let mut items = Vec::new();
    while !parser.at_end() {
        parser.recovering(|parser| parser.item(&mut items));
    }
    Unit { items, skipped_names: parser.skipped_names }
}

/// Parses tokens that must form exactly one expression.
pub fn parse_expression(tokens: Vec<Token>, end: Span) -> Result<Expr> {
    let mut diagnostics = Diagnostics::default();
    let mut parser = Parser::new(tokens, end, &mut diagnostics);
    let expr = parser.expression()?;
    if parser.at_end() { Ok(expr) } else { Err(parser.unexpected("the end of the line")) }
}

/// What C's grammar needs to know about a name.
#[derive(Clone, Copy, PartialEq)]
enum NameKind {
    Type,
    Template,
    Value,
}

struct Parser<'a> {
    tokens: Vec<Token>,
    position: usize,
    depth: usize,
    scopes: Vec<FxHashMap<Name, NameKind>>,
    /// The brackets around this point end with `>`, which is then no operator.
    in_angles: bool,
    skipped_names: FxHashSet<Name>,
    diagnostics: &'a mut Diagnostics,
}

impl<'a> Parser<'a> {
    fn new(mut tokens: Vec<Token>, end: Span, diagnostics: &'a mut Diagnostics) -> Self {
        tokens.push(Token::new(TokenKind::End, "", end));
        Self {
            tokens,
            position: 0,
            depth: 0,
            scopes: vec![FxHashMap::default()],
            in_angles: false,
            skipped_names: FxHashSet::default(),
            diagnostics,
        }
    }

    fn peek(&self) -> &Token {
        self.ahead(0)
    }

    fn ahead(&self, count: usize) -> &Token {
        &self.tokens[(self.position + count).min(self.tokens.len() - 1)]
    }

    fn previous_span(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    fn span_from(&self, start: Span) -> Span {
        start.to(self.previous_span())
    }

    fn at(&self, text: &str) -> bool {
        self.peek().is(text)
    }

    fn at_end(&self) -> bool {
        self.peek().kind == TokenKind::End || self.diagnostics.is_full()
    }

    fn advance(&mut self) -> Token {
        let token = self.peek().clone();
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += found as usize;
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    /// A `;` missing at the end of a line is reported, and the statement is kept.
    fn expect_semicolon(&mut self) -> Result<()> {
        let next = self.peek();
        if (next.starts_line || next.is("}") || self.at_end()) && !next.is(";") {
            let error = Error::new(self.previous_span(), "expected `;` after this");
            self.diagnostics
                .report(error.hint("add a `;` at the end of the statement".to_string()));
            return Ok(());
        }
        self.expect(";")
    }

    fn at_identifier(&self) -> bool {
        self.peek().kind == TokenKind::Word && !specifiers::is_keyword(&self.peek().text)
    }

    fn identifier(&mut self) -> Result<Ident> {
        if !self.at_identifier() {
            return Err(self.unexpected("a name"));
        }
        let token = self.advance();
        Ok(Ident { name: token.text, span: token.span })
    }

    fn unexpected(&self, expected: &str) -> Error {
        let Token { kind, text, span, from_macro, .. } = self.peek();
        if let Some(feature) = specifiers::unsupported_feature(text) {
            return Error::new(*span, format!("{feature} not supported"));
        }
        match kind {
            TokenKind::End => Error::new(
                self.previous_span(),
                format!("expected {expected}, but the text ends here"),
            ),
            TokenKind::Stray => stray(text, *span),
            _ if &**text == ")" && self.tokens[self.position.saturating_sub(2)].is(">>") => {
                Error::new(*span, "this is not a launch").hint(LAUNCH_BRACKETS.to_string())
            }
            _ => Error::new(*span, format!("expected {expected}, found `{text}`")).hint(
                from_macro
                    .then(|| format!("the `{text}` comes from this macro: check its `#define`")),
            ),
        }
    }

    /// Parses items separated by commas, up to and including `close`.
    fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let outer = std::mem::replace(&mut self.in_angles, close.starts_with('>'));
        let mut items = Vec::new();
        let mut more = !self.at(close);
        while more {
            items.push(item(self)?);
            more = self.eat(",") && !(close == "}" && self.at(close));
        }
        self.in_angles = outer;
        self.close(close)?;
        Ok(items)
    }

    /// Expects a closing bracket. Angle brackets count one by one, so `>> >` closes a launch.
    fn close(&mut self, bracket: &str) -> Result<()> {
        if !bracket.starts_with('>') {
            return self.expect(bracket);
        }
        for _ in 0..bracket.len() {
            match self.peek().text.strip_prefix('>') {
                Some("") => self.position += 1,
                Some(rest) => self.tokens[self.position].text = rest.into(),
                None => return Err(self.unexpected(&format!("`{bracket}`"))),
            }
        }
        Ok(())
    }

    /// Counts one more level of the tree, until the enclosing [`Self::nested`] ends.
    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            bail!(self.peek().span, "this is nested too deeply"; "split it into several statements");
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        result
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(FxHashMap::default());
        let result = self.nested(parse);
        self.scopes.pop();
        result
    }

    fn declare(&mut self, name: &Ident, kind: NameKind) {
        if let Some(scope) = self.scopes.last_mut() {
            let known = scope.entry(name.name.clone()).or_insert(kind);
            // An overload does not hide a template, nor a constructor its type.
            let keeps = *known == NameKind::Template || name.span.is_builtin();
            if kind != NameKind::Value || !keeps {
                *known = kind;
            }
        }
    }

    fn name_kind(&self, name: &str) -> Option<NameKind> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name).copied())
    }

    /// Runs `parse`; on an error, reports it and skips to the end of the statement.
    fn recovering(&mut self, parse: impl FnOnce(&mut Self) -> Result<()>) {
        let start = self.position;
        let Err(error) = parse(self) else { return };
        self.diagnostics.report(error);
        self.in_angles = false;
        let failed_at = self.position;
        self.position = start;
        let (mut braces, mut in_for_header) = (0, false);
        while self.peek().kind != TokenKind::End {
            if self.at("}") && braces == 0 && self.position > start {
                break;
            }
            let token = self.advance();
            braces += token.is("{") as i32 - token.is("}") as i32;
            in_for_header =
                token.is("for") || in_for_header && !token.is("{") && !self.peek().starts_line;
            let ends = token.is(";") && !in_for_header || token.is("}");
            self.skipped_names.insert(token.text);
            if ends && braces <= 0 && self.position >= failed_at && !self.at("else") {
                break;
            }
        }
    }
}

fn stray(text: &str, span: Span) -> Error {
    let first = text.chars().next().unwrap_or_default();
    let retype =
        |plain: &str| format!("a word processor or web page changed it: type {plain} instead");
    let (message, hint) = match first {
        '/' => ("this comment is never closed".into(), Some("end it with `*/`".into())),
        '"' | '\'' => (format!("this {first} is never closed"), None),
        '“' | '”' => (format!("{first} is a curly quote"), Some(retype("\""))),
        '‘' | '’' => (format!("{first} is a curly quote"), Some(retype("'"))),
        '−' | '–' | '—' => (format!("{first} is not a plain minus sign"), Some(retype("-"))),
        _ => (format!("the character {first:?} cannot be used here"), None),
    };
    Error::new(span, message).hint(hint)
}
