//! Tokens to a syntax tree. Parsing never gives up: it reports an error and finds its feet again.

mod advice;
mod assembly;
mod class;
mod declaration;
mod declarator;
mod expression;
mod keywords;
mod lambda;
mod names;
mod path;
mod ptx;
mod specifiers;
mod statement;
mod sugar;
mod tidy;
mod unknown_template;

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

pub use self::keywords::is_name;
pub use self::names::{DeclaredNames, NameKind};
pub use self::tidy::balanced;
use self::tidy::{CompilerAdvice, TidiedTokens};
use crate::ast::{Expr, Ident, Stmt};
use crate::diagnostic::{Diagnostics, Error, Result, bail};
use crate::lexer::{Name, Token, TokenKind};
use crate::prelude::Prelude;
use crate::source::Span;

/// Bounds the depth of the tree, and so the stack that every later stage needs.
const MAX_DEPTH: usize = 400;

pub const LAUNCH_BRACKETS: &str =
    "a launch has three brackets on each side: `<<<blocks, threads>>>`";

/// One parsed `.cu` file, or one piece of the built-in headers.
#[derive(Default)]
pub struct ParsedUnit {
    /// The built-in headers that come before the unit.
    pub prelude: Option<Rc<Prelude>>,
    pub items: Vec<Stmt>,
    /// Names in text that could not be parsed. They may have been declared there.
    pub skipped_names: FxHashSet<Name>,
    /// Every function and every declaration outside one. A program may not need all of them.
    pub parts: Vec<Span>,
    /// The unit has a `try`.
    pub catches: bool,
    pub unnamed_namespaces: Vec<Span>,
}

/// Parses a file after its prelude. `end` is the span of errors about an empty file.
pub fn parse(
    prelude: Rc<Prelude>,
    tokens: &[Token],
    end: Span,
    diagnostics: &mut Diagnostics,
) -> ParsedUnit {
    let mut unit = parse_with(&mut prelude.names.clone(), tokens, end, diagnostics);
    unit.parts.extend(&prelude.parts);
    ParsedUnit { prelude: Some(prelude), ..unit }
}

/// Parses declarations that see some `names`, and adds their own to those.
pub fn parse_with(
    names: &mut DeclaredNames,
    tokens: &[Token],
    end: Span,
    diagnostics: &mut Diagnostics,
) -> ParsedUnit {
    let mut parser = Parser::new(names, tokens, end, diagnostics);
    let mut items = Vec::new();
    while !parser.at_end() {
        parser.item(&mut items);
    }
    ParsedUnit { items, ..parser.unit }
}

/// Parses tokens that must form exactly one expression.
pub fn parse_expression(tokens: &[Token], end: Span) -> Result<Expr> {
    let mut diagnostics = Diagnostics::default();
    let mut names = DeclaredNames::default();
    let mut parser = Parser::new(&mut names, tokens, end, &mut diagnostics);
    let expr = parser.expression()?;
    if parser.at_end() { Ok(expr) } else { Err(parser.unexpected("the end of the line")) }
}

/// Reads tokens from left to right. Each file here adds the methods for one part of the grammar.
struct Parser<'a> {
    tokens: Vec<Token>,
    /// What [`tidy`] has set aside, by the index of the token that follows it.
    advice: BTreeMap<usize, Vec<CompilerAdvice>>,
    position: usize,
    depth: usize,
    names: &'a mut DeclaredNames,
    /// What closes the innermost list. Before `>` or `>>>`, a `>` may be no operator.
    closer: &'static str,
    in_function: bool,
    /// The class whose members are being declared.
    class: Option<Name>,
    unit: ParsedUnit,
    diagnostics: &'a mut Diagnostics,
}

impl<'a> Parser<'a> {
    fn new(
        names: &'a mut DeclaredNames,
        tokens: &[Token],
        end: Span,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let TidiedTokens { mut tokens, advice, misplaced_restricts } = tidy::tidy(tokens);
        for word in misplaced_restricts {
            diagnostics.nvcc.warn(advice::misplaced_restrict(&word));
        }
        tokens.push(Token::new(TokenKind::End, "", end));
        Self {
            tokens,
            advice,
            position: 0,
            depth: 0,
            names,
            closer: "",
            in_function: false,
            class: None,
            unit: ParsedUnit::default(),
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
        self.position += usize::from(found);
        found
    }

    /// Takes the next token if it is one of these.
    fn eat_any(&mut self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.eat(text))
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

    fn is_identifier(&self, ahead: usize) -> bool {
        is_name(self.ahead(ahead))
    }

    fn identifier(&mut self) -> Result<Ident> {
        if !self.is_identifier(0) {
            return Err(self.unexpected("a name"));
        }
        let token = self.advance();
        Ok(Ident { name: token.text, span: token.span })
    }

    /// The different names from the token at `start` up to here, without those of members.
    fn mentions(&self, start: usize) -> Vec<Ident> {
        let mut seen = FxHashSet::default();
        let pairs = self.tokens[start.max(1) - 1..self.position].windows(2);
        pairs
            .filter(|pair| !matches!(&*pair[0].text, "." | "->" | "::"))
            .map(|pair| &pair[1])
            .filter(|token| token.kind == TokenKind::Word && seen.insert(&token.text))
            .map(|token| Ident { name: token.text.clone(), span: token.span })
            .collect()
    }

    fn unexpected(&self, expected: &str) -> Error {
        let Token { kind, text, span, from_macro, .. } = self.peek();
        if let Some(feature) = keywords::unsupported_feature(text) {
            return Error::unsupported(*span, feature);
        }
        if let Some(error) = self.unknown_template() {
            return error;
        }

        let before = &self.tokens[self.position.saturating_sub(3)..self.position];
        let follows_two_brackets = before.iter().map(|token| &*token.text).eq([">", ">", "("]);
        match kind {
            TokenKind::End => {
                let message = format!("expected {expected}, but the text ends here");
                Error::new(self.previous_span(), message)
            }
            TokenKind::Stray => stray(text, *span),
            _ if self.at(")") && follows_two_brackets => {
                Error::new(*span, "this is not a launch").hint(LAUNCH_BRACKETS.to_string())
            }
            _ => {
                let hint = || format!("the `{text}` comes from this macro: check its `#define`");
                Error::new(*span, format!("expected {expected}, found `{text}`"))
                    .hint(from_macro.then(hint))
            }
        }
    }

    /// Parses items separated by commas, up to and including `close`.
    fn list<T>(
        &mut self,
        close: &'static str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let outer = std::mem::replace(&mut self.closer, close);
        let mut items = Vec::new();
        let mut more = !self.at(&close[..1]);
        while more {
            items.push(item(self)?);
            more = self.eat(",") && !(close == "}" && self.at(close));
        }
        self.closer = outer;
        // Angle brackets count one by one, so `>> >` closes a launch.
        for _ in 0..close.len() {
            if !self.eat(&close[..1]) {
                return Err(self.unexpected(&format!("`{close}`")));
            }
        }
        Ok(items)
    }

    /// Counts one more level of the tree, until the enclosing [`Self::nested`] ends.
    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            bail!(self.peek().span, "this is nested too deeply";
                "split it into several statements");
        }
        Ok(())
    }

    /// Parses one level further down the tree.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        result
    }

    /// Parses in a scope of its own, or in that of the class or namespace `owner`.
    fn scoped<T>(
        &mut self,
        owner: Option<&Name>,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.names.enter(owner);
        let result = self.nested(parse);
        self.names.leave();
        result
    }

    /// Parses other tokens, which have their own end, as if they stood here.
    fn parse_apart<T>(&mut self, tokens: Vec<Token>, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer_tokens = std::mem::replace(&mut self.tokens, tokens);
        let outer_advice = std::mem::take(&mut self.advice);
        let outer_position = std::mem::take(&mut self.position);
        let outer_closer = std::mem::take(&mut self.closer);
        let result = parse(self);
        self.tokens = outer_tokens;
        self.advice = outer_advice;
        self.position = outer_position;
        self.closer = outer_closer;
        result
    }

    /// Runs `parse`; on an error, reports it and skips to the end of the statement.
    fn recovering(&mut self, parse: impl FnOnce(&mut Self) -> Result<()>) {
        let start = self.position;
        let was_in_function = self.in_function;
        let outer_class = self.class.clone();
        let Err(error) = parse(self) else { return };

        self.diagnostics.statement = self.tokens[start].span;
        self.diagnostics.report(error);
        self.closer = "";
        self.in_function = was_in_function;
        self.class = outer_class;
        self.skip_failed_statement(start);
    }

    /// Goes back to the token at `start`, and on to the first end of a statement past the error.
    fn skip_failed_statement(&mut self, start: usize) {
        let failed_at = std::mem::replace(&mut self.position, start);
        let mut braces = 0;
        let mut in_for_header = false;
        while self.peek().kind != TokenKind::End {
            let closes_enclosing_block = self.at("}") && braces == 0 && self.position > start;
            if closes_enclosing_block {
                break;
            }

            let token = self.advance();
            braces += i32::from(token.is("{")) - i32::from(token.is("}"));
            in_for_header =
                token.is("for") || in_for_header && !token.is("{") && !self.peek().starts_line;
            let ends = token.is(";") && !in_for_header || token.is("}");
            self.unit.skipped_names.insert(token.text);
            let goes_on = self.at("else") || self.at(")") || self.at(",");
            if ends && braces <= 0 && self.position >= failed_at && !goes_on {
                break;
            }
        }
    }
}

/// The error for text that is no token.
fn stray(text: &str, span: Span) -> Error {
    match text.chars().next().unwrap_or_default() {
        '/' => {
            Error::new(span, "this comment is never closed").hint("end it with `*/`".to_string())
        }
        'R' => Error::new(span, "this raw string is never closed"),
        quote @ ('"' | '\'') => Error::new(span, format!("this {quote} is never closed")),
        other => Error::new(span, format!("the character {other:?} cannot be used here")),
    }
}
