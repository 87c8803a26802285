//! Declarators: a name with the pointers, arrays and parameter lists around it.

use super::Parser;
use super::names::NameKind;
use super::tidy::balanced;
use crate::ast::*;
use crate::diagnostic::{Error, Result};
use crate::lexer::TokenKind;

impl Parser<'_> {
    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        let outer = self.class.take();
        let name = self.nested(|parser| {
            let specifiers = parser.specifiers()?;
            Ok(TypeName { specifiers, declarator: parser.declarator()? })
        });
        self.class = outer;
        name
    }

    pub(super) fn type_or_value(&mut self) -> Result<TypeOrValue> {
        // `void(int)` is the type of a function, and `int(2)` a value.
        let open = self.scan_path(0).map_or(1, |path| path.end);
        let is_value = self.is_construction(0) && !self.is_parameter_list(open);
        Ok(if self.is_type_start(0) && !is_value {
            TypeOrValue::Type(Box::new(self.type_name()?))
        } else {
            TypeOrValue::Value(Box::new(self.argument()?))
        })
    }

    /// Whether a bracket groups a declarator, as in `(*rows)[4]` or `(&)(int)`.
    pub(super) fn is_grouped_declarator(&self, ahead: usize) -> bool {
        /// The closing bracket is looked for among this many tokens.
        const LONGEST_GROUP: usize = 100;
        let is = |at: usize, texts: &[&str]| texts.contains(&&*self.ahead(at).text);
        if !is(ahead, &["("]) || !is(ahead + 1, &["*", "&"]) {
            return false;
        }
        let rest = &self.tokens[self.position + ahead..];
        let length = balanced(&rest[..rest.len().min(LONGEST_GROUP)], "(", ")");
        is(ahead + length, &["(", "["])
    }

    pub(super) fn declarator(&mut self) -> Result<Declarator> {
        self.nested(|parser| {
            let mut derived = parser.pointers()?;
            let mut inner = Declarator { is_pack: parser.eat("..."), ..Declarator::default() };
            inner.is_restrict = parser.at_restricted_name();
            let converts_to = parser.declared_name(&mut inner)?;

            let mut suffixes = Vec::new();
            if parser.at("(") || parser.at("[") {
                suffixes = parser.within(&inner.qualifiers, Self::suffixes)?;
            }
            if let Some(ty) = converts_to
                && let Some(TypeDerivation::Function(function)) = suffixes.first_mut()
            {
                function.result = Some(ty);
            }
            // Every object is aligned as widely as any access needs.
            if parser.class.is_none() && parser.eat("alignas") {
                parser.first_argument()?;
            }

            derived.extend(suffixes.into_iter().rev());
            derived.append(&mut inner.derived);
            Ok(Declarator { derived, ..inner })
        })
    }

    /// Reads a declarator's name into `inner`, or what stands in place of one. For a conversion
    /// such as `operator int`, gives the type.
    fn declared_name(&mut self, inner: &mut Declarator) -> Result<Option<Box<TypeName>>> {
        let start = self.peek().span;
        if self.at("(") && (self.ahead(1).is("*") || self.ahead(1).is("&")) {
            self.advance();
            *inner = self.declarator()?;
            self.expect(")")?;
        } else if self.is_identifier(0) && self.ahead(1).is("::") && self.ahead(2).is("*") {
            return Err(Error::unsupported(start, "pointers to members are"));
        } else if self.at_parts() {
            self.advance();
            inner.parts = self.list("]", Self::identifier)?;
            let hidden_name = format!("(parts {})", self.position);
            inner.name = Some(Ident::new(&hidden_name, self.span_from(start)));
        } else if self.is_identifier(0) || self.at("operator") || self.at("~") {
            let QualifiedName { qualifiers, last, .. } = self.path()?;
            inner.qualifiers = qualifiers;
            inner.arguments = last.arguments;
            let name = inner.name.insert(last.name);
            if self.class.as_ref() == Some(&name.name) && self.at("(") {
                name.name = CONSTRUCTOR.into();
            } else if &*name.name == CONVERSION {
                let specifiers = self.specifiers()?;
                let declarator = Declarator { derived: self.pointers()?, ..Declarator::default() };
                return Ok(Some(Box::new(TypeName { specifiers, declarator })));
            }
        }
        Ok(None)
    }

    /// Whether the brackets of `auto [a, b]` are next.
    fn at_parts(&self) -> bool {
        let mut before = self.tokens[..self.position].iter().rev().take(2);
        let type_word = before.find(|token| !token.is("&") && !token.is("&&"));
        self.at("[") && type_word.is_some_and(|word| word.is("auto"))
    }

    pub(super) fn pointers(&mut self) -> Result<Vec<TypeDerivation>> {
        let mut derived = Vec::new();
        self.nested(|parser| {
            loop {
                parser.deepen()?;
                if parser.at("&") || parser.at("&&") {
                    derived
                        .push(TypeDerivation::Reference { is_rvalue: parser.advance().is("&&") });
                } else if parser.eat("*") {
                    let mut is_const = parser.eat("const");
                    let is_volatile = parser.eat("volatile");
                    is_const |= parser.eat("const");
                    derived.push(TypeDerivation::Pointer { is_const, is_volatile });
                } else {
                    return Ok(derived);
                }
            }
        })
    }

    fn suffixes(&mut self) -> Result<Vec<TypeDerivation>> {
        let mut suffixes = Vec::new();
        loop {
            self.deepen()?;
            if self.eat("[") {
                suffixes.push(TypeDerivation::Array(self.optional_expression("]")?));
            } else if self.is_parameter_list(0) || self.class.is_some() && self.at("(") {
                let mut function = self.parameters()?;
                self.after_parameters(&mut function)?;
                suffixes.push(TypeDerivation::Function(function));
            } else {
                return Ok(suffixes);
            }
        }
    }

    /// Tells `f(int n)` from the arguments in `dim3 block(16, 16)`.
    fn is_parameter_list(&self, ahead: usize) -> bool {
        if !self.ahead(ahead).is("(") {
            return false;
        }
        let first = ahead + 1;
        let is_unknown_type = || {
            let Some(end) = self.unknown_path_end(first) else { return false };
            let after = self.ahead(end);
            after.kind == TokenKind::Word || matches!(&*after.text, "*" | "&" | "<")
        };
        matches!(&*self.ahead(first).text, ")" | "...")
            || !self.in_function && is_unknown_type()
            || self.is_type_start(first) && !self.is_construction(first)
    }

    pub(super) fn parameters(&mut self) -> Result<FunctionDeclarator> {
        self.expect("(")?;
        if self.at("void") && self.ahead(1).is(")") {
            self.advance();
        }
        let mut variadic = false;
        let parameters = self.list(")", |parser| {
            if parser.eat("...") {
                variadic = true;
                return Ok(None);
            }
            let ty = parser.type_name()?;
            if let Some(name) = &ty.declarator.name {
                parser.names.declare(&name.name, NameKind::Value);
            }
            let default = if parser.eat("=") { Some(parser.assignment()?) } else { None };
            Ok(Some(Parameter { ty, default }))
        })?;
        let parameters = parameters.into_iter().flatten().collect();
        Ok(FunctionDeclarator { parameters, variadic, ..FunctionDeclarator::default() })
    }

    pub(super) fn after_parameters(&mut self, function: &mut FunctionDeclarator) -> Result<()> {
        function.is_const = self.eat("const");
        self.eat("volatile");
        function.is_noexcept = self.eat("noexcept") || self.eat("throw");
        if function.is_noexcept && self.at("(") {
            function.is_noexcept = !self.ahead(1).is("false");
            self.first_argument()?;
        }
        if self.eat("->") {
            function.result = Some(Box::new(self.type_name()?));
        }
        while self.at("override") || self.at("final") {
            function.overrides |= self.advance().is("override");
        }
        Ok(())
    }
}
