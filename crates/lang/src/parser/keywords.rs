//! The words that cannot be names.

use crate::lexer::{Token, TokenKind};

pub const SCALAR_WORDS: [&str; 10] =
    ["void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned"];
/// What the built-in headers define `half` and `nv_bfloat16` as.
const NARROW_FLOAT_WORDS: [&str; 2] = ["__half_float", "__brain_float"];
pub const CUDA_WORDS: [&str; 6] =
    ["__global__", "__device__", "__host__", "__shared__", "__constant__", "__managed__"];

#[rustfmt::skip]
pub fn is_specifier(word: &str) -> bool {
    SCALAR_WORDS.contains(&word)
        || NARROW_FLOAT_WORDS.contains(&word)
        || CUDA_WORDS.contains(&word)
        || matches!(
            word,
            "const" | "constexpr" | "volatile" | "static" | "extern" | "typedef" | "inline"
                | "explicit" | "friend" | "mutable" | "virtual" | "struct" | "class" | "union"
                | "enum" | "auto" | "typename" | "decltype" | "alignas" | "__launch_bounds__"
        )
}

pub fn is_name(token: &Token) -> bool {
    token.kind == TokenKind::Word && !is_keyword(&token.text)
}

#[rustfmt::skip]
fn is_keyword(word: &str) -> bool {
    is_specifier(word) || unsupported_feature(word).is_some() || matches!(
        word,
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "break"
            | "continue" | "return" | "goto" | "sizeof" | "alignof" | "true" | "false" | "nullptr"
            | "template" | "using" | "namespace" | "static_assert" | "this" | "operator" | "new"
            | "delete" | "public" | "private" | "protected" | "try" | "catch" | "throw"
            | "noexcept" | "static_cast" | "reinterpret_cast" | "const_cast"
    )
}

/// Names the part of C++ that a word belongs to, if it is outside the subset.
pub fn unsupported_feature(word: &str) -> Option<&'static str> {
    Some(match word {
        "dynamic_cast" => "`dynamic_cast` is",
        "typeid" => "`typeid` is",
        "asm" | "__asm__" | "__asm" => "assembly outside a function is",
        "__packed__" => "packed and vector attributes are",
        _ => return None,
    })
}
