//! The words before a declared name: its base type, qualifiers and CUDA keywords.

use super::Parser;
use super::keywords::{CUDA_WORDS, SCALAR_WORDS, is_specifier};
use super::names::NameKind;
use super::tidy::balanced;
use crate::ast::{BaseType, Enum, Expr, Ident, Keywords, Specifiers};
use crate::diagnostic::{Error, Result, bail, did_you_mean};
use crate::lexer::Token;
use crate::types::Scalar;

impl Parser<'_> {
    pub(super) fn is_type_start(&self, ahead: usize) -> bool {
        is_specifier(&self.ahead(ahead).text)
            || self.scan_path(ahead).is_some_and(|path| path.kind.is_some_and(NameKind::is_type))
    }

    /// Whether a value is made from a type here, as in `float(n)` or `Point{1, 2}`.
    pub(super) fn is_construction(&self, ahead: usize) -> bool {
        let start = ahead + usize::from(self.ahead(ahead).is("typename"));
        let end = match self.scan_path(start) {
            Some(path) if start > ahead || path.kind.is_some_and(NameKind::is_type) => path.end,
            _ if SCALAR_WORDS.contains(&&*self.ahead(ahead).text) => ahead + 1,
            _ => return false,
        };
        self.ahead(end).is("{") || self.ahead(end).is("(") && !self.is_grouped_declarator(end)
    }

    /// Whether a declarator starts here that has no type before it, as a constructor's.
    fn at_special_member(&self) -> bool {
        let is_constructor = self.class.as_ref() == Some(&self.peek().text)
            && self.ahead(1).is("(")
            && !self.is_grouped_declarator(1);
        is_constructor
            || self.class.is_some() && (self.at("~") || self.at("operator"))
            || self.scan_path(0).is_some_and(|path| path.is_special)
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let start = self.peek().span;
        let mut keywords = Keywords::default();
        let first_position = self.position;
        let mut base = None;
        let mut alignment = None;
        let mut launch_bounds = Vec::new();
        let mut scalar_words = Vec::new();
        loop {
            let has_type = base.is_some() || !scalar_words.is_empty();
            if !is_specifier(&self.peek().text) {
                if has_type {
                    break;
                }
                base = Some(self.named_type(&mut keywords)?);
                continue;
            }
            let token = self.advance();
            match &*token.text {
                word if set_keyword(&mut keywords, word) => {}
                "alignas" => alignment = self.first_argument()?,
                "__launch_bounds__" => {
                    self.expect("(")?;
                    launch_bounds = self.list(")", Self::assignment)?;
                }
                word if base.is_none() && SCALAR_WORDS.contains(&word) => {
                    scalar_words.push(token.text)
                }
                word if has_type => bail!(token.span, "`{word}` follows another type";
                    "is a `;` missing before it?"),
                _ => base = Some(self.type_after_keyword(&token)?),
            }
        }
        let span = self.span_from(start);
        if !matches!(base, Some(BaseType::Record(_))) {
            self.note_attributes(first_position, &mut keywords);
        }
        let mut words: Vec<&str> = scalar_words.iter().map(|word| &**word).collect();
        words.sort_unstable();
        let base = base.or_else(|| scalar_type(&words)).ok_or_else(|| {
            Error::unsupported(span, format!("the type `{}` is", scalar_words.join(" ")))
        })?;
        Ok(Specifiers { base, keywords, alignment, launch_bounds, span })
    }

    /// A type that starts with a name. A constructor and its like count as `void`.
    fn named_type(&mut self, keywords: &mut Keywords) -> Result<BaseType> {
        if self.at_special_member() {
            return Ok(BaseType::Void);
        }
        if !self.is_type_start(0) {
            return Err(self.missing_type());
        }
        let first = self.position;
        let path = self.path()?;
        keywords.lacks_typename = self.needs_typename(&path, first);
        Ok(BaseType::Named(path))
    }

    /// The type that starts with this keyword, which has just been read.
    fn type_after_keyword(&mut self, keyword: &Token) -> Result<BaseType> {
        match &*keyword.text {
            "enum" => self.nested(Self::enumeration),
            "__half_float" => Ok(BaseType::Scalar(Scalar::Half)),
            "__brain_float" => Ok(BaseType::Scalar(Scalar::BFloat16)),
            "auto" => Ok(BaseType::Auto),
            "typename" => Ok(BaseType::Named(self.path()?)),
            "decltype" if self.ahead(1).is("auto") => {
                Err(Error::unsupported(keyword.span, "`decltype(auto)` is"))
            }
            "decltype" => {
                self.expect("(")?;
                let rest = &self.tokens[self.position..];
                let is_bracketed = self.at("(") && self.ahead(balanced(rest, "(", ")")).is(")");
                let operand = self.expression()?;
                self.expect(")")?;
                Ok(BaseType::Decltype(operand.into(), is_bracketed))
            }
            _ => self.nested(|parser| parser.record(keyword)),
        }
    }

    /// Reads a list in brackets, and keeps only its first value.
    pub(super) fn first_argument(&mut self) -> Result<Option<Box<Expr>>> {
        self.expect("(")?;
        Ok(self.list(")", Self::assignment)?.into_iter().next().map(Box::new))
    }

    fn missing_type(&mut self) -> Error {
        let Some(path) = self.scan_path(0) else { return self.unexpected("a type") };
        let name: String = (0..path.end).map(|at| &*self.ahead(at).text).collect();
        let span = self.peek().span.to(self.ahead(path.end - 1).span);
        if self.unit.skipped_names.contains(&*name) {
            return Error::ALREADY_REPORTED;
        }
        if self.ahead(path.end).is("(") {
            let hint = "write `void` or another type before it; statements go inside a function";
            return Error::new(span, format!("`{name}` has no return type")).hint(hint.to_string());
        }
        if self.starts_statement(path.end) {
            return Error::new(span, "this statement is outside every function")
                .hint("move it into a kernel or into `main`".to_string());
        }
        let candidates = self.names.visible_types().chain(SCALAR_WORDS).chain(CUDA_WORDS);
        let likely = did_you_mean(&name, candidates.chain(["const", "static", "struct", "return"]));
        Error::undeclared(span, format!("unknown type `{name}`"), &name, likely)
    }

    /// Whether the name here, which ends `name_end` tokens on, starts what must be a statement.
    fn starts_statement(&self, name_end: usize) -> bool {
        const AFTER_OPERAND: &str = "[ . -> ++ -- << <<< = += -= *= /= %= &= |= ^= <<= >>=";
        let previous = self.tokens[..self.position].last();
        previous.is_none_or(|token| matches!(&*token.text, ";" | "{" | "}"))
            && AFTER_OPERAND.split(' ').any(|operator| self.ahead(name_end).is(operator))
    }

    fn enumeration(&mut self) -> Result<BaseType> {
        let is_scoped = self.eat("class") || self.eat("struct");
        let name = if self.at("{") || self.at(":") { None } else { Some(self.identifier()?) };
        if let Some(name) = &name {
            self.names.declare(&name.name, NameKind::Type);
        }
        let underlying = if self.eat(":") { Some(Box::new(self.type_name()?)) } else { None };
        let mut values = None;
        if self.eat("{") {
            let owner = name.as_ref().map(|name| &name.name);
            let list = self.scoped(owner, |parser| parser.list("}", Self::enumerator))?;
            if !is_scoped {
                for (name, _) in &list {
                    self.names.declare(&name.name, NameKind::Value);
                }
            }
            values = Some(list);
        }
        Ok(BaseType::Enum(Enum { name, is_scoped, underlying, values }))
    }

    fn enumerator(&mut self) -> Result<(Ident, Option<Expr>)> {
        let name = self.identifier()?;
        self.names.declare(&name.name, NameKind::Value);
        let value = if self.eat("=") { Some(self.assignment()?) } else { None };
        Ok((name, value))
    }
}

/// Notes a word that only sets a flag, and tells whether it is one.
pub fn set_keyword(keywords: &mut Keywords, word: &str) -> bool {
    let flag = match word {
        "const" => &mut keywords.is_const,
        "constexpr" => &mut keywords.is_constexpr,
        "volatile" => &mut keywords.is_volatile,
        "static" => &mut keywords.is_static,
        "extern" => &mut keywords.is_extern,
        "typedef" => &mut keywords.is_typedef,
        "explicit" => &mut keywords.is_explicit,
        "friend" => &mut keywords.is_friend,
        "virtual" => &mut keywords.is_virtual,
        "mutable" => &mut keywords.is_mutable,
        "__host__" => &mut keywords.host,
        "__device__" => &mut keywords.device,
        "__global__" => &mut keywords.global,
        "__shared__" => &mut keywords.shared,
        "__constant__" => &mut keywords.constant,
        "__managed__" => &mut keywords.managed,
        _ => return word == "inline",
    };
    *flag = true;
    true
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
        (["double"] | ["double", "long"], None) => (Double, Double),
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
