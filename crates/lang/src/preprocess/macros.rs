//! Defining and expanding macros.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::macro_name;
use crate::diagnostic::{Result, bail};
use crate::lexer::{Name, Token, TokenKind, single_token};
use crate::literal::quote;
use crate::source::{Sources, Span};

/// Tokens that all expansions together may produce.
const MAX_EXPANDED_TOKENS: usize = 2_000_000;
/// How deeply macro calls may nest inside each other's arguments.
const MAX_ARGUMENT_DEPTH: usize = 100;
/// How deeply macros may nest inside each other's replacements.
const MAX_EXPANSION_DEPTH: usize = 1000;

/// What one `#define` says.
struct Macro {
    /// `None` for a macro without parentheses. A variadic macro's last name takes the rest.
    parameters: Option<Vec<Name>>,
    variadic: bool,
    body: Vec<Token>,
    is_builtin: bool,
}

/// The macros that are defined, and the state of expanding them.
#[derive(Clone, Default)]
pub struct Macros {
    definitions: FxHashMap<Name, Rc<Macro>>,
    /// The macros whose replacement is being read, which must not expand again.
    expanding: Vec<Name>,
    produced: usize,
    counter: usize,
    /// Where the program has used built-in macros.
    pub builtin_uses: Vec<(Name, Span)>,
}

/// What is still to be read.
struct MacroInput<'t> {
    /// What macros have been replaced by, last first. It is read before `written`.
    replacements: Vec<ExpansionItem>,
    written: std::slice::Iter<'t, Token>,
}

enum ExpansionItem {
    Token(Token),
    EndOfExpansion,
}

impl MacroInput<'_> {
    fn peek(&self) -> Option<&Token> {
        let replaced = self.replacements.iter().rev().find_map(|replaced| match replaced {
            ExpansionItem::Token(token) => Some(token),
            ExpansionItem::EndOfExpansion => None,
        });
        replaced.or(self.written.as_slice().first())
    }
}

impl Macros {
    pub fn is_defined(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    pub fn undefine(&mut self, name: &str) {
        self.definitions.remove(name);
    }

    /// Takes over the macros of a library, except those that `before` or this already defines.
    pub fn adopt(&mut self, library: &Self, before: &Self) {
        for (name, definition) in &library.definitions {
            if !before.is_defined(name) && !self.is_defined(name) {
                self.definitions.insert(name.clone(), definition.clone());
            }
        }
    }

    fn is_builtin(&self, name: &str) -> bool {
        self.definitions.get(name).is_some_and(|definition| definition.is_builtin)
    }

    /// Makes `assert` check its condition or not, as `NDEBUG` now says.
    pub fn settle_assert(&mut self) {
        let wanted = if self.is_defined("NDEBUG") { "__assert_off" } else { "__assert_on" };
        if let Some(definition) = self.definitions.get(wanted).cloned()
            && (self.is_builtin("assert") || !self.is_defined("assert"))
        {
            self.definitions.insert("assert".into(), definition);
        }
    }

    pub fn define(&mut self, tokens: &[Token], directive: Span) -> Result<()> {
        let name = macro_name(tokens, directive)?.text.clone();
        let is_builtin = directive.is_builtin();
        let mut definition =
            Macro { parameters: None, variadic: false, body: Vec::new(), is_builtin };
        let mut body = &tokens[1..];
        if body.first().is_some_and(|token| token.is("(") && !token.after_space) {
            let Some(close) = body.iter().position(|token| token.is(")")) else {
                bail!(directive, "the parameters of `{name}` have no closing `)`");
            };
            let mut parameters = Vec::new();
            if close > 1 {
                for parameter in body[1..close].split(|token| token.is(",")) {
                    definition.variadic = parameter.last().is_some_and(|token| token.is("..."));
                    parameters.push(match parameter {
                        [_] if definition.variadic => "__VA_ARGS__".into(),
                        _ => macro_name(parameter, directive)?.text.clone(),
                    });
                }
            }
            definition.parameters = Some(parameters);
            body = &body[close + 1..];
        }
        definition.body = body.to_vec();
        self.definitions.insert(name, Rc::new(definition));
        Ok(())
    }

    pub fn expand(&mut self, tokens: &[Token], sources: &Sources) -> Result<Vec<Token>> {
        self.expanding.clear();
        let mut output = Vec::with_capacity(tokens.len());
        self.expand_into(&mut output, tokens, sources, 0)?;
        Ok(output)
    }

    fn expand_into(
        &mut self,
        output: &mut Vec<Token>,
        tokens: &[Token],
        sources: &Sources,
        depth: usize,
    ) -> Result<()> {
        let mut input = MacroInput { replacements: Vec::new(), written: tokens.iter() };
        while let Some(mut token) = self.next(&mut input) {
            let definition = match token.kind {
                TokenKind::Word if !token.frozen => self.definitions.get(&token.text).cloned(),
                _ => None,
            };
            let Some(definition) = definition else {
                output.push(self.expand_special(token, sources));
                continue;
            };

            token.frozen = self.expanding.contains(&token.text);
            let is_called = input.peek().is_some_and(|next| next.is("("));
            if token.frozen || definition.parameters.is_some() && !is_called {
                output.push(token);
                continue;
            }
            if depth > MAX_ARGUMENT_DEPTH || self.expanding.len() > MAX_EXPANSION_DEPTH {
                bail!(token.span, "macros are nested too deeply");
            }

            let is_inside_builtin =
                self.expanding.last().is_some_and(|outer| self.is_builtin(outer));
            if definition.is_builtin && !is_inside_builtin && !token.span.is_builtin() {
                self.builtin_uses.push((token.text.clone(), token.span));
            }

            let arguments = self.arguments(&mut token, &definition, &mut input)?;
            let mut replacement =
                self.substitute(&token, &definition, &arguments, sources, depth)?;
            if let Some(first) = replacement.first_mut() {
                first.after_space = token.after_space;
            }
            self.expanding.push(token.text);
            input.replacements.push(ExpansionItem::EndOfExpansion);
            input.replacements.extend(replacement.into_iter().rev().map(ExpansionItem::Token));
        }
        Ok(())
    }

    fn next(&mut self, input: &mut MacroInput) -> Option<Token> {
        loop {
            match input.replacements.pop() {
                Some(ExpansionItem::Token(token)) => return Some(token),
                Some(ExpansionItem::EndOfExpansion) => self.expanding.pop(),
                None => return input.written.next().cloned(),
            };
        }
    }

    /// Reads the arguments of a call, and widens `name` to cover the whole call.
    fn arguments(
        &mut self,
        name: &mut Token,
        definition: &Macro,
        input: &mut MacroInput,
    ) -> Result<Vec<Vec<Token>>> {
        let Some(parameters) = &definition.parameters else { return Ok(Vec::new()) };
        self.next(input);
        let mut arguments = Vec::new();
        let mut argument = Vec::new();
        let mut nesting = 0;
        loop {
            let Some(token) = self.next(input) else {
                bail!(name.span, "this use of the macro `{}` has no closing `)`", name.text);
            };
            let takes_rest = definition.variadic && arguments.len() + 1 == parameters.len();
            if nesting == 0 && token.is(")") {
                name.span = name.span.to(token.span);
                break;
            } else if nesting == 0 && token.is(",") && !takes_rest {
                arguments.push(std::mem::take(&mut argument));
            } else {
                nesting += i32::from(token.is("(")) - i32::from(token.is(")"));
                argument.push(token);
            }
        }

        if !parameters.is_empty() || !argument.is_empty() {
            arguments.push(argument);
        }
        if definition.variadic && arguments.len() + 1 == parameters.len() {
            arguments.push(Vec::new());
        }
        if arguments.len() != parameters.len() {
            bail!(
                name.span,
                "the macro `{}` takes {} arguments, but this gives it {}",
                name.text,
                parameters.len(),
                arguments.len()
            );
        }
        Ok(arguments)
    }

    /// A macro's body, with the arguments of one call in place of its parameters.
    fn substitute(
        &mut self,
        call: &Token,
        definition: &Macro,
        arguments: &[Vec<Token>],
        sources: &Sources,
        depth: usize,
    ) -> Result<Vec<Token>> {
        let parameter = |token: &Token| {
            definition.parameters.as_ref()?.iter().position(|name| *name == token.text)
        };
        let mut output = Vec::with_capacity(definition.body.len());
        let mut pastes = false;
        let mut left_is_empty = true;
        let mut body = definition.body.iter().peekable();
        while let Some(token) = body.next() {
            if token.is("##") {
                pastes = true;
                continue;
            }
            let next = body.peek().copied();
            let start = output.len();
            match parameter(token) {
                _ if token.is("#")
                    && let Some(index) = next.and_then(parameter) =>
                {
                    body.next();
                    output.push(stringize(&arguments[index], call.span));
                }
                Some(index) if pastes || next.is_some_and(|next| next.is("##")) => {
                    output.extend_from_slice(&arguments[index]);
                }
                Some(index) => {
                    self.expand_into(&mut output, &arguments[index], sources, depth + 1)?;
                }
                // Errors and steps inside a macro are shown where it is used.
                None => output.push(Token { span: call.span, from_macro: true, ..token.clone() }),
            }
            let added = output.len() - start;
            self.produced += added + 1;
            if self.produced > MAX_EXPANDED_TOKENS {
                bail!(call.span, "macros expand to more than {MAX_EXPANDED_TOKENS} tokens");
            }

            if let Some(first) = output.get_mut(start) {
                first.after_space = token.after_space;
            }
            if pastes && !left_is_empty && start > 0 {
                paste_at(&mut output, start - 1, definition.variadic, call.span)?;
            }
            left_is_empty = added == 0 && (left_is_empty || !pastes);
            pastes = false;
        }
        Ok(output)
    }

    /// Replaces the macros whose value depends on where they stand.
    fn expand_special(&mut self, token: Token, sources: &Sources) -> Token {
        let span = token.span;
        match &*token.text {
            "__LINE__" => Token::new(TokenKind::Number, &sources.line(span).to_string(), span),
            "__FILE__" => Token::new(TokenKind::Text, &quote(&sources.file(span.file).name), span),
            "__COUNTER__" => {
                self.counter += 1;
                Token::new(TokenKind::Number, &(self.counter - 1).to_string(), span)
            }
            _ => token,
        }
    }
}

fn stringize(tokens: &[Token], span: Span) -> Token {
    let mut text = String::new();
    for token in tokens {
        if token.after_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    Token::new(TokenKind::Text, &quote(&text), span)
}

/// Carries out a `##` between the token at `left` and the one after it, if there is one.
fn paste_at(tokens: &mut Vec<Token>, left: usize, variadic: bool, span: Span) -> Result<()> {
    // In `, ##__VA_ARGS__` the comma stays only if arguments follow.
    let is_optional_comma = tokens[left].is(",") && variadic;
    let has_right = left + 1 < tokens.len();
    if has_right && !is_optional_comma {
        let right = tokens.remove(left + 1);
        tokens[left] = paste(&tokens[left], &right, span)?;
    } else if !has_right && is_optional_comma {
        tokens.pop();
    }
    Ok(())
}

fn paste(left: &Token, right: &Token, span: Span) -> Result<Token> {
    const LONGEST: usize = 1000;
    let text = [&*left.text, &*right.text].concat();
    match single_token(&text) {
        Some(kind) if text.len() <= LONGEST => {
            Ok(Token { after_space: left.after_space, ..Token::new(kind, &text, span) })
        }
        _ => bail!(span, "`##` cannot join `{}` and `{}`", left.text, right.text),
    }
}
