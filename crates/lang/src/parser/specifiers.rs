//! The words before a declared name: its base type, qualifiers and CUDA keywords.

use super::{NameKind, Parser};
use crate::ast::{BaseType, Enum, Expr, Ident, Keywords, Record, Specifiers};
use crate::diagnostic::{Error, Result, bail, did_you_mean};
use crate::lexer::TokenKind;
use crate::types::Scalar;

const SCALAR_WORDS: [&str; 10] =
    ["void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned"];
const CUDA_WORDS: [&str; 6] =
    ["__global__", "__device__", "__host__", "__shared__", "__constant__", "__managed__"];

fn is_specifier(word: &str) -> bool {
    SCALAR_WORDS.contains(&word)
        || CUDA_WORDS.contains(&word)
        || matches!(
            word,
            "const"
                | "constexpr"
                | "volatile"
                | "static"
                | "extern"
                | "typedef"
                | "struct"
                | "union"
                | "enum"
                | "auto"
                | "alignas"
                | "__launch_bounds__"
                | "inline"
        )
}

pub fn is_keyword(word: &str) -> bool {
    is_specifier(word)
        || unsupported_feature(word).is_some()
        || matches!(
            word,
            "if" | "else"
                | "for"
                | "while"
                | "do"
                | "switch"
                | "case"
                | "default"
                | "break"
                | "continue"
                | "return"
                | "goto"
                | "sizeof"
                | "alignof"
                | "true"
                | "false"
                | "nullptr"
                | "template"
                | "typename"
                | "using"
                | "static_assert"
        )
}

/// Names the part of C++ that a token belongs to, if it is outside the subset.
pub fn unsupported_feature(token: &str) -> Option<&'static str> {
    Some(match token {
        "class" | "public" | "private" | "protected" | "this" | "virtual" | "friend" => {
            "classes are"
        }
        "namespace" | "::" => "namespaces and `::` are",
        "new" | "delete" => "`new` and `delete` are",
        "operator" => "operator overloading is",
        "try" | "catch" | "throw" => "exceptions are",
        "asm" | "__asm__" => "inline assembly is",
        "decltype" => "`decltype` is",
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn is_type_start(&self, ahead: usize) -> bool {
        let token = self.ahead(ahead);
        token.kind == TokenKind::Word
            && (is_specifier(&token.text) || self.name_kind(&token.text) == Some(NameKind::Type))
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let start = self.peek().span;
        let mut keywords = Keywords::default();
        let (mut base, mut alignment, mut launch_bounds) = (None, None, None);
        let mut scalar_words = Vec::new();
        while self.is_type_start(0) {
            let has_type = base.is_some() || !scalar_words.is_empty();
            if has_type && self.at_identifier() {
                break;
            }
            let token = self.advance();
            match &*token.text {
                "const" => keywords.is_const = true,
                "constexpr" => keywords.is_constexpr = true,
                "volatile" => keywords.is_volatile = true,
                "static" => keywords.is_static = true,
                "extern" => keywords.is_extern = true,
                "typedef" => keywords.is_typedef = true,
                "__host__" => keywords.host = true,
                "__device__" => keywords.device = true,
                "__global__" => keywords.global = true,
                "__shared__" => keywords.shared = true,
                "__constant__" => keywords.constant = true,
                "__managed__" => keywords.managed = true,
                "inline" => {}
                "alignas" => alignment = self.first_argument()?,
                "__launch_bounds__" => launch_bounds = self.first_argument()?,
                word if base.is_none() && SCALAR_WORDS.contains(&word) => {
                    scalar_words.push(token.text)
                }
                word if has_type => bail!(token.span, "`{word}` follows another type";
                    "is a `;` missing before it?"),
                "struct" | "union" => base = Some(self.nested(|p| p.record(token.is("union")))?),
                "enum" => base = Some(self.nested(Self::enumeration)?),
                "auto" => base = Some(BaseType::Auto),
                _ => base = Some(BaseType::Named(Ident { name: token.text, span: token.span })),
            }
        }
        let span = self.span_from(start);
        let base = match base {
            Some(base) => base,
            None if scalar_words.is_empty() => return Err(self.missing_type()),
            None => {
                let mut words: Vec<&str> = scalar_words.iter().map(|word| &**word).collect();
                words.sort_unstable();
                scalar_type(&words).ok_or_else(|| {
                    Error::new(
                        span,
                        format!("the type `{}` is not supported", scalar_words.join(" ")),
                    )
                })?
            }
        };
        Ok(Specifiers { base, keywords, alignment, launch_bounds, span })
    }

    fn first_argument(&mut self) -> Result<Option<Box<Expr>>> {
        self.expect("(")?;
        Ok(self.list(")", Self::assignment)?.into_iter().next().map(Box::new))
    }

    fn missing_type(&mut self) -> Error {
        if self.ahead(1).is("::") {
            self.advance();
        }
        if !self.at_identifier() {
            return self.unexpected("a type");
        }
        let token = self.peek();
        if self.skipped_names.contains(&token.text) {
            return Error::ALREADY_REPORTED;
        }
        if self.ahead(1).is("(") {
            return Error::new(token.span, format!("`{}` has no return type", token.text)).hint(
                "write `void` or another type before it; statements go inside a function"
                    .to_string(),
            );
        }
        let declared = self.scopes.iter().flatten().filter(|(_, kind)| **kind == NameKind::Type);
        let candidates = declared.map(|(name, _)| &**name).chain(SCALAR_WORDS).chain(CUDA_WORDS);
        let candidates = candidates.chain(["const", "static", "struct", "return"]);
        Error::new(token.span, format!("unknown type `{}`", token.text))
            .hint(did_you_mean(&token.text, candidates))
    }

    fn tag(&mut self) -> Result<Option<Ident>> {
        if self.at("{") || self.at(":") {
            return Ok(None);
        }
        let name = self.identifier()?;
        self.declare(&name, NameKind::Type);
        Ok(Some(name))
    }

    fn record(&mut self, is_union: bool) -> Result<BaseType> {
        let alignment = if self.eat("alignas") { self.first_argument()? } else { None };
        let name = self.tag()?;
        if self.at(":") {
            bail!(self.peek().span, "inheritance is not supported");
        }
        let mut members = None;
        if self.eat("{") {
            let members = members.insert(Vec::new());
            self.scoped(|parser| {
                while !parser.eat("}") {
                    let is_constructor = name.as_ref().is_some_and(|name| {
                        (0..3).any(|at| {
                            parser.ahead(at).is(&name.name) && parser.ahead(at + 1).is("(")
                        })
                    });
                    if is_constructor {
                        bail!(parser.peek().span, "constructors are not supported");
                    }
                    members.push(parser.declaration(None)?);
                }
                Ok(())
            })?;
        }
        Ok(BaseType::Record(Record { name, is_union, alignment, members }))
    }

    fn enumeration(&mut self) -> Result<BaseType> {
        if self.at("class") || self.at("struct") {
            bail!(self.peek().span, "`enum class` is not supported"; "use a plain `enum`");
        }
        let name = self.tag()?;
        let underlying = if self.eat(":") { Some(Box::new(self.type_name()?)) } else { None };
        let mut values = None;
        if self.eat("{") {
            values = Some(self.list("}", |parser| {
                let name = parser.identifier()?;
                parser.declare(&name, NameKind::Value);
                Ok((name, if parser.eat("=") { Some(parser.assignment()?) } else { None }))
            })?);
        }
        Ok(BaseType::Enum(Enum { name, underlying, values }))
    }
}

/// The type that some sorted keywords spell.
fn scalar_type(words: &[&str]) -> Option<BaseType> {
    use Scalar::*;
    let (sign, words) = match words {
        [rest @ .., sign @ ("signed" | "unsigned")] => (Some(*sign), rest),
        _ => (None, words),
    };
    let (signed, unsigned) = match (words, sign) {
        (["void"], None) => return Some(BaseType::Void),
        (["bool"], None) => (Bool, Bool),
        (["float"], None) => (Float, Float),
        (["double"], None) => (Double, Double),
        (["char"], None) => (Char, Char),
        (["char"], _) => (SChar, UChar),
        (["short"] | ["int", "short"], _) => (Short, UShort),
        ([] | ["int"], _) => (Int, UInt),
        (["long"] | ["int", "long"], _) => (Long, ULong),
        (["long", "long"] | ["int", "long", "long"], _) => (LongLong, ULongLong),
        _ => return None,
    };
    Some(BaseType::Scalar(if sign == Some("unsigned") { unsigned } else { signed }))
}
