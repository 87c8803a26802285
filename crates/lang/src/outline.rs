//! A source as a list of its outermost parts, found from the tokens alone. It works on text that
//! does not compile, and lets a part be moved or replaced as it was written.

mod conditionals;
mod sizes;

use std::ops::Range;

use self::conditionals::{
    Conditionals, conditional_lines, directive, ends_arm, switched_off_length,
};
pub use self::sizes::{NamedNumber, named_numbers};
use crate::lexer::{Token, TokenKind, tokenize};
use crate::source::FileId;

/// What an outermost part of a source is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemRole {
    /// `#define` or `#undef`.
    Macro,
    Directive,
    Kernel,
    /// A function or a variable of the GPU alone.
    Device,
    HostFunction,
    /// A type, a constant, or a function for both sides.
    Other,
}

/// One outermost part of a source: a directive, a declaration or a definition.
#[derive(Clone, Debug)]
pub struct Item {
    /// The item's text, with the comments and blank lines before it.
    pub range: Range<usize>,
    pub name: String,
    pub role: ItemRole,
    /// The item's lines from `#if` to `#endif`, which may pair with others outside it.
    pub conditionals: Vec<Range<usize>>,
    /// The item's tokens, without the directives within it and the arms that those leave out.
    pub(crate) tokens: Vec<Token>,
}

pub(crate) fn range(token: &Token) -> Range<usize> {
    token.span.start as usize..token.span.end as usize
}

/// The outermost parts of a text, which must have plain line ends; see [`crate::source::plain`].
pub fn outline(text: &str) -> Vec<Item> {
    let tokens = tokenize(text, FileId::MAIN);
    let macros = macros_in(&tokens);
    let mut items = Vec::new();
    let mut rest = &tokens[..];
    let mut start = 0;
    while !rest.is_empty() {
        let (own, length) = first_item(rest, &macros);
        let mut end = range(&rest[length - 1]).end;
        let after = &rest[length..];
        // A comment at the end of an item's last line belongs to the item.
        let gap = &text[end..after.first().map_or(text.len(), |next| range(next).start)];
        if let Some(newline) = gap.find('\n')
            && !gap[..newline].contains("/*")
        {
            end += newline + 1;
        }
        let conditionals = conditional_lines(&rest[..length]);
        let (name, role) = classify(&own);
        items.push(Item { range: start..end, name, role, conditionals, tokens: own });
        rest = after;
        start = end;
    }
    items
}

/// The tokens of the item that `tokens` start with, and how many of them it spans.
fn first_item(tokens: &[Token], macros: &[String]) -> (Vec<Token>, usize) {
    if tokens[0].is("#") {
        let own = directive(tokens);
        return (own.to_vec(), switched_off_length(tokens).unwrap_or(own.len()));
    }

    let mut own: Vec<Token> = Vec::new();
    let mut conditionals = Conditionals::new(macros);
    let mut ending =
        ItemEndFinder { ends_at_brace: tokens[0].is("namespace"), ..ItemEndFinder::default() };
    let mut at = 0;
    let mut end_of_own_arm = None;
    while at < tokens.len() && !(ending.is_reached && conditionals.are_closed()) {
        if tokens[at].is("#") && tokens[at].starts_line {
            let line = directive(&tokens[at..]);
            if conditionals.are_closed() && ends_arm(line) {
                end_of_own_arm.get_or_insert((own.len(), at));
            }
            conditionals.follow(line);
            at += line.len();
            continue;
        }
        if conditionals.is_active() {
            ending.follow(&own, &tokens[at], tokens.get(at + 1));
            own.push(tokens[at].clone());
        }
        at += 1;
    }
    // In an arm that is not compiled, braces need never close.
    if !ending.is_reached
        && let Some((count, length)) = end_of_own_arm
    {
        own.truncate(count);
        return (own, length);
    }
    (own, at)
}

/// Looks for the `;` or `}` that ends an item.
#[derive(Default)]
struct ItemEndFinder {
    depth: i32,
    ends_at_brace: bool,
    is_reached: bool,
}

impl ItemEndFinder {
    fn follow(&mut self, earlier: &[Token], token: &Token, next: Option<&Token>) {
        let first = earlier.first().unwrap_or(token);
        let before = earlier.last().unwrap_or(token);
        match &*token.text {
            "{" if self.depth == 0 => {
                self.ends_at_brace |=
                    before.is(")") || before.is("const") || before.kind == TokenKind::Text;
                self.ends_at_brace |=
                    earlier.iter().any(|word| word.is("->") || word.is("noexcept"));
            }
            "=" if self.depth == 0 && !first.is("template") && !before.is("operator") => {
                self.ends_at_brace = false
            }
            _ => {}
        }
        match &*token.text {
            "{" | "(" | "[" => self.depth += 1,
            "}" | ")" | "]" => self.depth -= 1,
            _ => {}
        }
        let is_lambda = next.is_some_and(|next| next.is(";"));
        let is_last = token.is(";") || token.is("}") && self.ends_at_brace && !is_lambda;
        self.is_reached = self.depth <= 0 && is_last;
    }
}

/// The tokens before an item's parameters, value or body, without any `template <…>`.
pub(crate) fn head(tokens: &[Token]) -> &[Token] {
    let mut start = 0;
    if tokens[0].is("template") {
        let mut depth = 0;
        let closes = |token: &Token| {
            depth += i32::from(token.is("<"));
            depth -= token.text.matches('>').count() as i32;
            depth <= 0
        };
        start = tokens[1..].iter().position(closes).map_or(0, |at| at + 2);
    }
    let is_attribute = |at: usize| {
        at > 0 && matches!(&*tokens[at - 1].text, "__launch_bounds__" | "__align__" | "alignas")
    };
    let ends = |&at: &usize| {
        matches!(&*tokens[at].text, "(" | "=" | "[" | "{" | ";" | ":") && !is_attribute(at)
    };
    let end = (start..tokens.len()).find(ends).unwrap_or(tokens.len());
    &tokens[start..end]
}

fn classify(tokens: &[Token]) -> (String, ItemRole) {
    if let [hash, word, name, ..] = tokens
        && hash.is("#")
        && (word.is("define") || word.is("undef"))
    {
        return (name.text.to_string(), ItemRole::Macro);
    }
    if tokens[0].is("#") {
        return (String::new(), ItemRole::Directive);
    }

    let head = head(tokens);
    let named_in = if tokens[0].is("typedef") { tokens } else { head };
    let name = named_in.iter().rfind(|token| token.kind == TokenKind::Word);
    (name.map(|token| token.text.to_string()).unwrap_or_default(), role(tokens, head))
}

/// The role of an item that is no directive.
fn role(tokens: &[Token], head: &[Token]) -> ItemRole {
    // A namespace or an `extern "C"` block takes the role of what is inside it.
    let is_group =
        matches!(&*tokens[0].text, "namespace" | "extern") && tokens[tokens.len() - 1].is("}");
    let telling = if is_group { tokens } else { head };
    let has_any = |words: &[&str]| telling.iter().any(|token| words.contains(&&*token.text));
    let after_head =
        head.last().and_then(|end| tokens.iter().find(|token| token.span.start > end.span.start));

    let is_on_gpu = has_any(&["__device__", "__constant__", "__managed__", "__shared__"]);
    let is_function = after_head.is_some_and(|next| next.is("("));
    let suits_both_sides =
        has_any(&["__device__", "constexpr", "const", "typedef", "static_assert"]);
    if has_any(&["__global__"]) {
        ItemRole::Kernel
    } else if is_on_gpu && !has_any(&["__host__"]) {
        ItemRole::Device
    } else if is_function && !suits_both_sides {
        ItemRole::HostFunction
    } else {
        ItemRole::Other
    }
}

/// The macros that a text defines, wherever it does.
pub fn defined_macros(text: &str) -> Vec<String> {
    macros_in(&tokenize(text, FileId::MAIN))
}

/// Whether a text has any of these words outside its comments and strings.
pub fn mentions(text: &str, words: &[&str]) -> bool {
    tokenize(text, FileId::MAIN).iter().any(|token| words.contains(&&*token.text))
}

fn macros_in(tokens: &[Token]) -> Vec<String> {
    let mut macros = Vec::new();
    for [hash, word, name] in tokens.array_windows() {
        if hash.is("#") && word.is("define") && name.kind == TokenKind::Word {
            macros.push(name.text.to_string());
        }
    }
    macros
}

/// Where each token of a text is. Comments and spaces are no tokens.
pub fn token_ranges(text: &str) -> Vec<Range<usize>> {
    tokenize(text, FileId::MAIN).iter().map(range).collect()
}

/// Gives another value to the first `const T name = …` or `#define name …`.
pub fn set_constant(text: &str, name: &str, value: &str) -> Option<String> {
    let old = constant_range(text, name)?;
    Some(format!("{}{value}{}", &text[..old.start], &text[old.end..]))
}

/// Where the value of the first `const T name = …` or `#define name …` is.
pub fn constant_range(text: &str, name: &str) -> Option<Range<usize>> {
    let tokens = tokenize(text, FileId::MAIN);
    let mut uses = (1..tokens.len()).filter(|&at| tokens[at].is(name));
    let value = uses.find_map(|at| constant_value(&tokens[..at], &tokens[at + 1..]))?;
    Some(range(value.first()?).start..range(value.last()?).end)
}

/// The tokens of a name's value, if the tokens before and after the name make it a constant.
fn constant_value<'t>(before: &[Token], after: &'t [Token]) -> Option<&'t [Token]> {
    if before.last()?.is("define") {
        return Some(rest_of_line(after));
    }
    let is_const = |token: &Token| token.is("const") || token.is("constexpr");
    if !after.first()?.is("=") || !last_statement(before).iter().any(is_const) {
        return None;
    }

    let mut depth = 0;
    let ends = |token: &Token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth <= 0 && (token.is(";") || token.is(","))
    };
    after.get(1..after.iter().position(ends)?)
}

/// The tokens before the first that starts a line.
fn rest_of_line(tokens: &[Token]) -> &[Token] {
    tokens.split(|token| token.starts_line).next().unwrap_or_default()
}

/// The tokens after the last `;` or brace.
fn last_statement(tokens: &[Token]) -> &[Token] {
    tokens.rsplit(|token| matches!(&*token.text, ";" | "{" | "}")).next().unwrap_or_default()
}
