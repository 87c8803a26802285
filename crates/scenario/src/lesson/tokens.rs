//! Small edits and searches in a source that need not compile.

use std::ops::Range;

use warpscope_lang::outline::{outline, token_ranges};

/// A token, with its place in the source.
#[derive(Clone)]
pub struct SpelledToken<'t> {
    pub text: &'t str,
    pub range: Range<usize>,
}

impl SpelledToken<'_> {
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    /// How much deeper in brackets of any kind the text is after this token.
    pub fn nesting(&self) -> i32 {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

pub fn tokens(text: &str) -> Vec<SpelledToken<'_>> {
    let token = |range: Range<usize>| SpelledToken { text: &text[range.clone()], range };
    token_ranges(text).into_iter().map(token).collect()
}

/// A source without its comments and layout.
pub fn spellings(text: &str) -> Vec<&str> {
    tokens(text).into_iter().map(|token| token.text).collect()
}

/// How many tokens the bracket that `tokens` start with spans, with its partner.
pub fn bracket_length(tokens: &[SpelledToken]) -> Option<usize> {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        depth += token.nesting();
        if depth <= 0 {
            return Some(index + 1);
        }
    }
    None
}

/// The body of `main`, with its braces.
pub fn body_of_main(text: &str) -> Option<Vec<SpelledToken<'_>>> {
    let main = outline(text).into_iter().rfind(|item| item.name == "main")?;
    let mut body = tokens(text);
    body.retain(|token| main.range.contains(&token.range.start));
    let start = body.iter().position(|token| token.text == "{")?;
    let end = body.iter().rposition(|token| token.text == "}")?;
    Some(body.get(start..=end)?.to_vec())
}
