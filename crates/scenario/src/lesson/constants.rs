//! Carries the constants that a learner may choose from the answer into the starter.

use warpscope_lang::outline::{constant_range, set_constant};

use super::Result;
use super::tokens::tokens;

const OPERATORS: [&str; 13] = ["+", "-", "*", "/", "%", "<<", ">>", "<", ">", "?", ":", "(", ")"];
/// How far one constant may be defined by others, and how long that may make it.
const MOST_DEPTH: usize = 8;
const MOST_LENGTH: usize = 1000;

/// The starter with the answer's values. A constant that the answer lacks keeps the starter's.
pub fn with_chosen_values(starter: &str, answer: &str, names: &[String]) -> Result<String> {
    let mut text = starter.to_string();
    for name in names {
        let Some(written) = value_in(answer, name) else { continue };
        let value = arithmetic(written, starter, answer, 0)
            .ok_or(format!("`{name}` must be a number, or arithmetic on constants"))?;
        text = set_constant(&text, name, &value).unwrap_or(text);
    }
    Ok(text)
}

pub fn value_in<'t>(source: &'t str, name: &str) -> Option<&'t str> {
    Some(&source[constant_range(source, name)?])
}

/// A value without the answer's own constants, which `main` cannot see. It lands in the author's
/// host code, so it must be nothing but arithmetic.
fn arithmetic(value: &str, starter: &str, answer: &str, depth: usize) -> Option<String> {
    let mut parts = Vec::new();
    let mut open_brackets = 0;
    for token in tokens(value) {
        open_brackets += token.nesting();
        if open_brackets < 0 || depth > MOST_DEPTH {
            return None;
        }
        let is_number = token.text.starts_with(|first: char| first.is_ascii_digit());
        let is_plain = is_number
            || OPERATORS.contains(&token.text)
            || matches!(token.text, "true" | "false")
            || token.is_name() && value_in(starter, token.text).is_some();
        if is_plain {
            parts.push(token.text.to_string());
        } else {
            let inner = arithmetic(value_in(answer, token.text)?, starter, answer, depth + 1)?;
            parts.push(format!("({inner})"));
        }
    }
    let joined = parts.join(" ");
    (open_brackets == 0 && joined.len() <= MOST_LENGTH).then_some(joined)
}
