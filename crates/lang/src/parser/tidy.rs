//! Evens out the tokens, so that the grammar has fewer cases.

use crate::lexer::{Token, TokenKind};

/// Splits `>>` and `>>>`, which may close several lists, and drops the attributes that change no result.
pub fn tidy(tokens: Vec<Token>) -> Vec<Token> {
    let mut output = Vec::with_capacity(tokens.len());
    let mut rest = &tokens[..];
    while let [token, after @ ..] = rest {
        rest = after;
        match (&*token.text, after) {
            (">>" | ">>>", _) => output.extend((0..token.text.len()).map(|index| Token {
                text: ">".into(),
                after_space: token.after_space && index == 0,
                starts_line: token.starts_line && index == 0,
                ..token.clone()
            })),
            ("[", [next, name, ..]) if next.is("[") && name.kind == TokenKind::Word => {
                rest = &after[balanced(after, "[", "]")..];
                rest = rest.get(1..).unwrap_or_default();
            }
            ("__attribute__" | "__declspec", [next, ..]) if next.is("(") => {
                let (attribute, after) = after.split_at(balanced(after, "(", ")"));
                rest = after;
                for (index, word) in attribute.iter().enumerate() {
                    let arguments = &attribute[index + 1..];
                    match word.text.trim_matches('_') {
                        "aligned" | "align" => {
                            output.push(Token { text: "alignas".into(), ..word.clone() });
                            output.extend_from_slice(&arguments[..balanced(arguments, "(", ")")]);
                        }
                        // These would change a layout, so the parser must see and refuse them.
                        "packed" | "vector_size" => {
                            output.push(Token { text: "__packed__".into(), ..word.clone() });
                        }
                        _ => {}
                    }
                }
            }
            _ => output.push(token.clone()),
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
