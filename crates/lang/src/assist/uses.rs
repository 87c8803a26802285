//! What a kernel does with an array, as far as its text tells.

use crate::lexer::{Token, TokenKind};
use crate::outline::Item;

/// What one mention of an array does with it.
#[derive(Clone, Copy, PartialEq)]
pub enum ArrayUse {
    Read,
    /// Assigned or added to, which works as well on zeros.
    Written,
    /// Scaled, or handed to something that may read and write it.
    Changed,
}

/// Each use of an array in a body. `items` are the other parts of the source.
pub fn uses(array: &str, body: &[Token], items: &[Item]) -> impl Iterator<Item = ArrayUse> {
    let places = (1..body.len()).filter(move |&at| body[at].is(array) && !body[at - 1].is("."));
    places.map(|at| classify(&body[..at], &body[at + 1..], items))
}

/// Judges a mention of an array by the tokens around it.
fn classify(before: &[Token], after: &[Token], items: &[Item]) -> ArrayUse {
    let earlier = |back: usize| before.iter().rev().nth(back).map_or("", |token| &*token.text);
    let is_indexed = after.first().is_some_and(|token| token.is("["));
    let mut depth = 0;
    let mut rest = after.iter().filter(|token| {
        depth += i32::from(token.is("[")) - i32::from(token.is("]"));
        depth <= 0 && !token.is("]")
    });
    let mut next = rest.next().map_or("", |token| &token.text);
    // The operator may follow a bracket, as in `(*count)++`.
    if next == ")" && [earlier(0), earlier(1)].contains(&"(") {
        let beyond = rest.next().map_or("", |token| &token.text);
        let is_condition =
            [earlier(1), earlier(2)].iter().any(|word| matches!(*word, "if" | "while"));
        if !is_condition && (beyond.ends_with('=') || matches!(beyond, "++" | "--")) {
            next = beyond;
        }
    }

    let is_element = is_indexed || earlier(0) == "*";
    let is_whole_argument = matches!(earlier(0), "(" | ",") && matches!(next, ")" | ",");
    let is_own = |name: &str| name == "swap" || items.iter().any(|item| item.name == name);
    match next {
        _ if (1..3).any(|back| earlier(back).starts_with("atomic")) => ArrayUse::Written,
        _ if !is_element => ArrayUse::Changed,
        "=" | "+=" | "-=" | "|=" | "^=" | "++" | "--" => ArrayUse::Written,
        "*=" | "/=" | "%=" | "&=" | "<<=" | ">>=" => ArrayUse::Changed,
        _ if matches!(earlier(usize::from(!is_indexed)), "++" | "--") => ArrayUse::Written,
        _ if earlier(0) == "&" && matches!(earlier(1), "(" | "," | "=" | ")") => ArrayUse::Changed,
        // A reference is bound to the element, as in `int &cell = array[i]`.
        _ if earlier(0) == "=" && earlier(2) == "&" => ArrayUse::Changed,
        // The parameter may be a reference.
        _ if is_whole_argument && callee(before).is_some_and(is_own) => ArrayUse::Changed,
        _ => ArrayUse::Read,
    }
}

/// The name before the parenthesis that is open after these tokens.
fn callee(before: &[Token]) -> Option<&str> {
    let mut depth = 0;
    let open = before.iter().rposition(|token| {
        depth += i32::from(token.is(")")) - i32::from(token.is("("));
        depth < 0
    })?;
    before[..open].last().filter(|token| token.kind == TokenKind::Word).map(|token| &*token.text)
}
