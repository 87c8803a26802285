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
        let name = self.nested(|it| {
            Ok(TypeName { specifiers: it.specifiers()?, declarator: it.declarator()? })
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
        let is = |at: usize, texts: &[&str]| texts.contains(&&*self.ahead(at).text);
        let stars = (ahead + 1..).take_while(|&at| is(at, &["*", "&", "const"])).take(9).count();
        let rest = &self.tokens[(self.position + ahead).min(self.tokens.len())..];
        let after = || ahead + balanced(&rest[..rest.len().min(100)], "(", ")");
        is(ahead, &["("]) && stars > 0 && is(ahead + 1, &["*", "&"]) && is(after(), &["(", "["])
    }

    pub(super) fn declarator(&mut self) -> Result<Declarator> {
        self.nested(|parser| {
            let mut derived = parser.pointers()?;
            let mut inner = Declarator { is_pack: parser.eat("..."), ..Declarator::default() };
            inner.is_restrict = parser.at_restricted_name();
            let start = parser.peek().span;
            let mut converts_to = None;
            if parser.at("(") && (parser.ahead(1).is("*") || parser.ahead(1).is("&")) {
                parser.advance();
                inner = parser.declarator()?;
                parser.expect(")")?;
            } else if parser.is_identifier(0) && parser.ahead(1).is("::") && parser.ahead(2).is("*")
            {
                return Err(Error::unsupported(start, "pointers to members are"));
            } else if parser.at_parts() {
                parser.advance();
                inner.parts = parser.list("]", Self::identifier)?;
                inner.name = Some(Ident::new(
                    &format!("(parts {})", parser.position),
                    parser.span_from(start),
                ));
            } else if parser.is_identifier(0) || parser.at("operator") || parser.at("~") {
                let Path { qualifiers, last: Segment { mut name, arguments }, .. } =
                    parser.path()?;
                if parser.class.as_ref() == Some(&name.name) && parser.at("(") {
                    name.name = CONSTRUCTOR.into();
                } else if &*name.name == CONVERSION {
                    let (specifiers, derived) = (parser.specifiers()?, parser.pointers()?);
                    let declarator = Declarator { derived, ..Declarator::default() };
                    converts_to = Some(Box::new(TypeName { specifiers, declarator }));
                }
                inner = Declarator { name: Some(name), qualifiers, arguments, ..inner };
            }
            let mut suffixes = Vec::new();
            if parser.at("(") || parser.at("[") {
                suffixes = parser.within(&inner.qualifiers, Self::suffixes)?;
            }
            if let (Some(Derived::Function(function)), Some(ty)) =
                (suffixes.first_mut(), converts_to)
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

    /// Whether the brackets of `auto [a, b]` are next.
    fn at_parts(&self) -> bool {
        let mut before = self.tokens[..self.position].iter().rev().take(2);
        self.at("[")
            && before.find(|it| !it.is("&") && !it.is("&&")).is_some_and(|it| it.is("auto"))
    }

    pub(super) fn pointers(&mut self) -> Result<Vec<Derived>> {
        let mut derived = Vec::new();
        self.nested(|parser| {
            loop {
                parser.deepen()?;
                if parser.at("&") || parser.at("&&") {
                    derived.push(Derived::Reference { is_rvalue: parser.advance().is("&&") });
                } else if parser.eat("*") {
                    let mut is_const = parser.eat("const");
                    let is_volatile = parser.eat("volatile");
                    is_const |= parser.eat("const");
                    derived.push(Derived::Pointer { is_const, is_volatile });
                } else {
                    return Ok(derived);
                }
            }
        })
    }

    fn suffixes(&mut self) -> Result<Vec<Derived>> {
        let mut suffixes = Vec::new();
        loop {
            self.deepen()?;
            if self.eat("[") {
                suffixes.push(Derived::Array(self.optional_expression("]")?));
            } else if self.is_parameter_list(0) || self.class.is_some() && self.at("(") {
                let mut function = self.parameters()?;
                self.after_parameters(&mut function)?;
                suffixes.push(Derived::Function(function));
            } else {
                return Ok(suffixes);
            }
        }
    }

    /// Tells `f(int n)` from the arguments in `dim3 block(16, 16)`.
    fn is_parameter_list(&self, ahead: usize) -> bool {
        let first = self.ahead(ahead + 1);
        let is_unknown_type = || {
            let path = self.scan_path(ahead + 1).filter(|path| path.kind.is_none());
            let after = path.map(|path| self.ahead(path.end)).filter(|_| !self.in_function);
            after.is_some_and(|it| {
                it.kind == TokenKind::Word || matches!(&*it.text, "*" | "&" | "<")
            })
        };
        self.ahead(ahead).is("(")
            && (first.is(")")
                || first.is("...")
                || is_unknown_type()
                || self.is_type_start(ahead + 1) && !self.is_construction(ahead + 1))
    }

    pub(super) fn parameters(&mut self) -> Result<Function> {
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
            ty.declarator
                .name
                .iter()
                .for_each(|it| parser.names.declare(&it.name, NameKind::Value));
            let default = if parser.eat("=") { Some(parser.assignment()?) } else { None };
            Ok(Some(Parameter { ty, default }))
        })?;
        let parameters = parameters.into_iter().flatten().collect();
        Ok(Function { parameters, variadic, ..Function::default() })
    }

    pub(super) fn after_parameters(&mut self, function: &mut Function) -> Result<()> {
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
