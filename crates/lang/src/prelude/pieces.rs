//! Cuts the tokens of a built-in header into pieces, without parsing them.
//!
//! A few tokens tell where a function or a struct starts only because the headers are written
//! plainly. A test holds every piece to what the parser makes of the whole header.

use crate::lexer::{Name, Token};
use crate::parser::{balanced, is_name};

/// What some tokens outside every namespace declare.
pub enum PieceKind {
    /// One overload of a function. An operator does not count, since nothing spells its name.
    Function { name: Name, is_template: bool },
    /// A struct with nothing but data.
    Struct { name: Name },
    /// Any number of other declarations.
    Other,
}

/// The kind of the piece that `tokens` start with, and how many of them it has.
pub fn first_piece(tokens: &[Token]) -> (PieceKind, usize) {
    if let Some(piece) = named_piece(tokens) {
        return piece;
    }
    let mut length = through_semicolon_or_block(tokens);
    while length < tokens.len() && named_piece(&tokens[length..]).is_none() {
        length += through_semicolon_or_block(&tokens[length..]);
    }
    (PieceKind::Other, length)
}

fn named_piece(tokens: &[Token]) -> Option<(PieceKind, usize)> {
    if tokens[0].is("struct") { plain_struct(tokens) } else { function(tokens) }
}

fn function(tokens: &[Token]) -> Option<(PieceKind, usize)> {
    let mut open = 0;
    loop {
        match &*tokens.get(open)?.text {
            "(" => break,
            "__attribute__" => open += 1 + balanced(&tokens[open + 1..], "(", ")"),
            "{" | ";" | "=" | "typedef" | "operator" => return None,
            _ => open += 1,
        }
    }
    let [.., before, name] = &tokens[..open] else { return None };
    let is_pointer = tokens.get(open + 1)?.is("*");
    if !is_name(name) || before.is("::") || before.is("~") || is_pointer {
        return None;
    }

    let close = open + balanced(&tokens[open..], "(", ")");
    let is_template = tokens[0].is("template");
    let kind = PieceKind::Function { name: name.text.clone(), is_template };
    Some((kind, close + through_semicolon_or_block(&tokens[close..])))
}

fn plain_struct(tokens: &[Token]) -> Option<(PieceKind, usize)> {
    let mut rest = &tokens[1..];
    if rest.first()?.is("alignas") {
        rest = &rest[1 + balanced(&rest[1..], "(", ")")..];
    }
    let [name, open, rest @ ..] = rest else { return None };
    if !is_name(name) || !open.is("{") {
        return None;
    }

    let ends_data = |token: &Token| matches!(&*token.text, "}" | "{" | "(" | "static" | "struct");
    let [close, semicolon, rest @ ..] = &rest[rest.iter().position(ends_data)?..] else {
        return None;
    };
    let kind = PieceKind::Struct { name: name.text.clone() };
    (close.is("}") && semicolon.is(";")).then_some((kind, tokens.len() - rest.len()))
}

/// How many tokens there are up to and including the first `;`, or the end of the first block.
fn through_semicolon_or_block(tokens: &[Token]) -> usize {
    match tokens.iter().position(|token| token.is(";") || token.is("{")) {
        Some(at) => at + balanced(&tokens[at..], "{", "}"),
        None => tokens.len(),
    }
}
