//! Text to preprocessing tokens.

use std::rc::Rc;

use logos::Logos;
use rustc_hash::FxHashMap;

use crate::source::{FileId, Span};

/// The spelling of a token, cheap to copy.
pub type Name = Rc<str>;

/// The kinds of token, with the patterns that find them.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*")]
    Word,
    #[regex(r"\.?[0-9]([0-9A-Za-z_.]|'[0-9A-Fa-f]|[eEpP][+-])*")]
    Number,
    #[regex(r"'([^'\\\n]|\\[^\n])*'")]
    Character,
    #[regex(r#""([^"\\\n]|\\[^\n]|\\\n)*""#)]
    #[token("R\"", skip_raw_text)]
    Text,
    #[regex(r"[-+*/%&|^!=<>]=?|[~?:;,.(){}\[\]#]")]
    #[regex(r"\+\+|--|&&|\|\||<<=?|>>=?|<<<|>>>|->|::|##|\.\.\.")]
    Punctuation,
    #[regex(r"[ \t\x0b\x0c\u{a0}\u{2000}-\u{200b}\u{202f}\u{3000}\u{feff}]+|\\[ \t]*\n")]
    #[token("//", skip_line_comment)]
    #[token("/*", skip_block_comment)]
    Space,
    #[token("\n")]
    Newline,
    /// Text that is no token. It is an error only if it survives preprocessing.
    Stray,
    End,
}

fn skip_line_comment(lexer: &mut logos::Lexer<TokenKind>) {
    let rest = lexer.remainder();
    let mut line_ends = rest.match_indices('\n').map(|(at, _)| at);
    lexer.bump(line_ends.find(|&at| !rest[..at].ends_with('\\')).unwrap_or(rest.len()));
}

fn skip_block_comment(lexer: &mut logos::Lexer<TokenKind>) -> bool {
    let end = lexer.remainder().find("*/");
    lexer.bump(end.map_or(lexer.remainder().len(), |at| at + 2));
    end.is_some()
}

/// Passes over the rest of `R"end(…)end"`, and tells whether it is closed.
fn skip_raw_text(lexer: &mut logos::Lexer<TokenKind>) -> bool {
    const LONGEST_DELIMITER: usize = 16;
    let rest = lexer.remainder();
    let Some(open) = rest.bytes().take(LONGEST_DELIMITER + 1).position(|byte| byte == b'(') else {
        return false;
    };
    let end = rest[open..].find(&format!("){}\"", &rest[..open]));
    lexer.bump(end.map_or(rest.len(), |at| 2 * open + at + 2));
    end.is_some()
}

/// One token, with what the preprocessor must know of its surroundings.
#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Name,
    pub span: Span,
    pub starts_line: bool,
    pub after_space: bool,
    /// Set on a macro's name inside its own expansion, where it must stay as it is.
    pub frozen: bool,
    /// The token was written in a `#define`, and not where its span is.
    pub from_macro: bool,
}

impl Token {
    pub fn new(kind: TokenKind, text: &str, span: Span) -> Self {
        Self::with_shared_text(kind, text.into(), span)
    }

    fn with_shared_text(kind: TokenKind, text: Name, span: Span) -> Self {
        Self {
            kind,
            text,
            span,
            starts_line: false,
            after_space: true,
            frozen: false,
            from_macro: false,
        }
    }

    pub fn is(&self, text: &str) -> bool {
        &*self.text == text
    }
}

pub fn tokenize(text: &str, file: FileId) -> Vec<Token> {
    tokenize_from(text, file, 0)
}

/// The kind of the token that a text is, if it is exactly one.
pub fn single_token(text: &str) -> Option<TokenKind> {
    let mut lexer = TokenKind::lexer(text);
    let kind = lexer.next()?.unwrap_or(TokenKind::Stray);
    (kind != TokenKind::Space && lexer.remainder().is_empty()).then_some(kind)
}

/// Reads a text that starts `offset` bytes into its file.
pub fn tokenize_from(text: &str, file: FileId, offset: u32) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut spellings: FxHashMap<&str, Name> = FxHashMap::default();
    let mut starts_line = true;
    let mut after_space = false;
    let mut lexer = TokenKind::lexer(text);
    while let Some(kind) = lexer.next() {
        match kind.unwrap_or(TokenKind::Stray) {
            TokenKind::Space => after_space = true,
            TokenKind::Newline => {
                starts_line = true;
                after_space = true;
            }
            kind => {
                let range = lexer.span();
                let span = Span {
                    file,
                    start: offset + range.start as u32,
                    end: offset + range.end as u32,
                };
                let text = spellings.entry(lexer.slice()).or_insert_with_key(|&text| text.into());
                let token = Token::with_shared_text(kind, text.clone(), span);
                tokens.push(Token { starts_line, after_space, ..token });
                starts_line = false;
                after_space = false;
            }
        }
    }
    tokens
}
