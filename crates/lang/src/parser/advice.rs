//! Finds the advice that [`tidy`](super::tidy) set aside: pragmas, `__restrict__` and attributes.

use super::Parser;
use super::tidy::{CompilerAdvice, tidy};
use crate::ast::{Ident, Keywords, Unroll};
use crate::lexer::{Token, TokenKind};
use crate::nvcc::{Edit, Warning};

impl Parser<'_> {
    /// The advice from just before the token at `start` to just before the current one.
    fn advice_since(&self, start: usize) -> impl Iterator<Item = &CompilerAdvice> {
        self.advice.range(start..=self.position).flat_map(|(_, advice)| advice)
    }

    /// Whether the name that comes next has `__restrict__` among the qualifiers before it.
    pub(super) fn at_restricted_name(&self) -> bool {
        let before = self.tokens[..self.position].iter().rev();
        let qualifiers = before.take_while(|token| token.is("const") || token.is("volatile"));
        let start = self.position - qualifiers.count();
        self.advice_since(start).any(|advice| matches!(advice, CompilerAdvice::Restrict))
    }

    pub(super) fn note_attributes(&self, start: usize, keywords: &mut Keywords) {
        for advice in self.advice_since(start) {
            let CompilerAdvice::Attribute(name) = advice else { continue };
            match name.as_str() {
                "noinline" => keywords.is_noinline = true,
                "async_copy" => keywords.is_async_copy = true,
                "fast_math" => keywords.is_fast_math = true,
                "read_only_load" => keywords.is_read_only_load = true,
                _ => {}
            }
        }
    }

    /// The `#pragma unroll` before the current token. One that makes no sense is ignored.
    pub(super) fn unroll(&mut self) -> Option<Unroll> {
        let count = self.advice_since(self.position).find_map(|advice| match advice {
            CompilerAdvice::Unroll(count) => Some(count.clone()),
            _ => None,
        })?;
        let Some(last) = count.last() else { return Some(Unroll::Fully) };
        let end = Token::new(TokenKind::End, "", last.span);
        let mut tokens = tidy(&count).tokens;
        tokens.push(end);

        self.parse_apart(tokens, Self::expression).ok().map(Unroll::By)
    }
}

pub(super) fn misplaced_restrict(word: &Token) -> Warning {
    let reason = format!("`{}` is for a pointer, and here it qualifies a number", word.text);
    let warning = Warning::new(word.span, reason, "put it after the `*`");
    warning.fixed_by(&Ident::new(&word.text, word.span), vec![Edit::replace(word.span, "")])
}
