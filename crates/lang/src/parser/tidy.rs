//! Evens out the tokens, so that the grammar has fewer cases.

use std::collections::BTreeMap;

use super::keywords::SCALAR_WORDS;
use crate::lexer::{Token, TokenKind};

/// Advice to the compiler. It may stand in many places, so it is kept out of the grammar.
#[derive(Clone)]
pub enum CompilerAdvice {
    Restrict,
    /// The name of an attribute, without underscores around it.
    Attribute(String),
    /// `#pragma unroll`, with the tokens of its count.
    Unroll(Vec<Token>),
}

/// The tokens that the grammar sees, and what was taken out of them.
#[derive(Default)]
pub struct TidiedTokens {
    pub tokens: Vec<Token>,
    /// The advice before each token, by that token's index.
    pub advice: BTreeMap<usize, Vec<CompilerAdvice>>,
    /// Each `__restrict__` that qualifies a number rather than a pointer.
    pub misplaced_restricts: Vec<Token>,
}

impl TidiedTokens {
    fn advise(&mut self, advice: CompilerAdvice) {
        self.advice.entry(self.tokens.len()).or_default().push(advice);
    }

    fn split_angle_brackets(&mut self, token: &Token) {
        for index in 0..token.text.len() {
            self.tokens.push(Token {
                text: ">".into(),
                after_space: token.after_space && index == 0,
                starts_line: token.starts_line && index == 0,
                ..token.clone()
            });
        }
    }

    fn attribute(&mut self, words: &[Token]) {
        for (index, word) in words.iter().enumerate() {
            let arguments = &words[index + 1..];
            match word.text.trim_matches('_') {
                "aligned" | "align" => {
                    self.tokens.push(Token { text: "alignas".into(), ..word.clone() });
                    self.tokens.extend_from_slice(&arguments[..balanced(arguments, "(", ")")]);
                }
                // These would change a layout, so the parser must see and refuse them.
                "packed" | "vector_size" => {
                    self.tokens.push(Token { text: "__packed__".into(), ..word.clone() });
                }
                name if word.kind == TokenKind::Word => {
                    self.advise(CompilerAdvice::Attribute(name.into()))
                }
                _ => {}
            }
        }
    }

    fn restrict(&mut self, word: &Token, after: &[Token]) {
        let is_qualifier = |token: &&Token| token.is("const") || token.is("volatile");
        let previous = self.tokens.iter().rfind(|token| !is_qualifier(token));
        let next = after.iter().find(|token| !is_qualifier(token));
        if previous.into_iter().chain(next).any(|token| SCALAR_WORDS.contains(&&*token.text)) {
            self.misplaced_restricts.push(word.clone());
        } else {
            self.advise(CompilerAdvice::Restrict);
        }
    }

    /// `words` are the brackets of a `_Pragma`, and what is between them.
    fn pragma(&mut self, words: &[Token]) {
        if let [_, name, count @ .., _] = words
            && name.is("unroll")
        {
            self.advise(CompilerAdvice::Unroll(count.to_vec()));
        }
    }
}

/// Splits `>>` and `>>>`, which may close several lists, and sets attributes and pragmas aside.
pub fn tidy(tokens: &[Token]) -> TidiedTokens {
    // The parser adds a token for the end.
    let mut output =
        TidiedTokens { tokens: Vec::with_capacity(tokens.len() + 1), ..TidiedTokens::default() };
    let mut rest = tokens;
    while let [token, after @ ..] = rest {
        rest = after;
        match (&*token.text, after) {
            (">>" | ">>>", _) => output.split_angle_brackets(token),
            // An attribute such as `[[nodiscard]]` is dropped.
            ("[", [next, name, ..]) if next.is("[") && name.kind == TokenKind::Word => {
                rest = &after[balanced(after, "[", "]")..];
                rest = rest.get(1..).unwrap_or_default();
            }
            ("__attribute__" | "__declspec" | "_Pragma", [next, ..]) if next.is("(") => {
                let (words, after) = after.split_at(balanced(after, "(", ")"));
                rest = after;
                if token.is("_Pragma") { output.pragma(words) } else { output.attribute(words) }
            }
            ("__restrict__" | "__restrict", _) => output.restrict(token, after),
            ("__noinline__", _) => output.advise(CompilerAdvice::Attribute("noinline".into())),
            _ => output.tokens.push(token.clone()),
        }
    }
    output
}

/// How many tokens there are up to and including the bracket that closes the first.
pub fn balanced(tokens: &[Token], open: &str, close: &str) -> usize {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(token.is(open)) - i32::from(token.is(close));
        depth <= 0
    };
    tokens.iter().position(closes).map_or(tokens.len(), |at| at + 1)
}
