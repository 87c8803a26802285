//! Declarations, declarators and function definitions.

use std::rc::Rc;

use super::{NameKind, Parser};
use crate::ast::*;
use crate::diagnostic::{Result, bail};
use crate::lexer::TokenKind;

impl Parser<'_> {
    /// Parses one thing at file level.
    pub(super) fn item(&mut self, items: &mut Vec<Stmt>) -> Result<()> {
        if self.eat(";") {
            return Ok(());
        }
        if self.at("}") {
            bail!(self.peek().span, "this `}}` closes nothing");
        }
        if self.at("extern") && self.ahead(1).kind == TokenKind::Text {
            self.position += 2;
            if self.eat("{") {
                while !self.eat("}") {
                    self.nested(|parser| parser.item(items))?;
                }
            }
            return Ok(());
        }
        items.push(self.declaration_statement()?);
        Ok(())
    }

    pub(super) fn declaration_statement(&mut self) -> Result<Stmt> {
        let start = self.peek().span;
        let kind = if self.eat("static_assert") {
            self.expect("(")?;
            let condition = self.assignment()?;
            let message = if self.eat(",") { self.text()? } else { Vec::new() };
            self.expect(")")?;
            self.expect_semicolon()?;
            StmtKind::StaticAssert(condition, String::from_utf8_lossy(&message).into())
        } else if self.eat("using") {
            self.using()?
        } else if self.eat("template") {
            let declaration = self.scoped(Self::template)?;
            for name in declaration.declarators.iter().filter_map(|d| d.declarator.name.as_ref()) {
                self.declare(name, NameKind::Template);
            }
            StmtKind::Declaration(Rc::new(declaration))
        } else {
            StmtKind::Declaration(Rc::new(self.declaration(None)?))
        };
        Ok(Stmt { kind, span: self.span_from(start) })
    }

    fn using(&mut self) -> Result<StmtKind> {
        // The C library is all that `std` would hold, and it is visible already.
        if self.at("namespace") && self.ahead(1).is("std") {
            self.position += 2;
            self.expect_semicolon()?;
            return Ok(StmtKind::Block(Vec::new()));
        }
        let name = self.identifier()?;
        self.expect("=")?;
        let TypeName { mut specifiers, mut declarator } = self.type_name()?;
        self.expect_semicolon()?;
        self.declare(&name, NameKind::Type);
        let span = self.span_from(name.span);
        specifiers.keywords.is_typedef = true;
        declarator.name = Some(name);
        let declarators = vec![InitDeclarator { declarator, initializer: None, intrinsic: None }];
        let alias = Declaration { template: None, specifiers, declarators, body: None, span };
        Ok(StmtKind::Declaration(Rc::new(alias)))
    }

    fn template(&mut self) -> Result<Declaration> {
        let start = self.previous_span();
        self.expect("<")?;
        let parameters = self.list(">", |parser| {
            let is_type = parser.eat("typename") || parser.eat("class");
            let value_type = if is_type {
                None
            } else {
                Some(TypeName {
                    specifiers: parser.specifiers()?,
                    declarator: Declarator::default(),
                })
            };
            let name = parser.identifier()?;
            parser.declare(&name, if is_type { NameKind::Type } else { NameKind::Value });
            let default = if parser.eat("=") { Some(parser.type_or_value()?) } else { None };
            Ok(TemplateParameter { name, value_type, default })
        })?;
        if parameters.is_empty() {
            bail!(start, "template specialisations are not supported");
        }
        let declaration = self.declaration(Some(parameters))?;
        match &declaration.declarators[..] {
            [only] if only.declarator.parameters().is_some() => Ok(declaration),
            _ => bail!(start, "only functions can be templates"),
        }
    }

    pub(super) fn declaration(
        &mut self,
        template: Option<Vec<TemplateParameter>>,
    ) -> Result<Declaration> {
        let specifiers = self.specifiers()?;
        let kind = if specifiers.keywords.is_typedef { NameKind::Type } else { NameKind::Value };
        let (mut declarators, mut body) = (Vec::new(), None);
        let mut more = !self.at(";");
        while more {
            let declarator = self.declarator()?;
            let Some(name) = &declarator.name else { return Err(self.unexpected("a name")) };
            self.declare(name, kind);
            let mut intrinsic = None;
            if name.span.is_builtin() && self.eat("asm") {
                self.expect("(")?;
                intrinsic = Some(String::from_utf8_lossy(&self.text()?).into());
                self.expect(")")?;
            }
            let mut initializer = None;
            match declarator.parameters() {
                Some(parameters) if self.at("{") && declarators.is_empty() => {
                    body = Some(self.function_body(parameters)?);
                }
                Some(_) => {}
                None => initializer = self.initializer()?,
            }
            declarators.push(InitDeclarator { declarator, initializer, intrinsic });
            more = body.is_none() && self.eat(",");
        }
        if body.is_none() {
            self.expect_semicolon()?;
        }
        let span = self.span_from(specifiers.span);
        Ok(Declaration { template, specifiers, declarators, body, span })
    }

    fn function_body(&mut self, parameters: &[Parameter]) -> Result<Stmt> {
        self.scoped(|parser| {
            for name in parameters.iter().filter_map(|p| p.ty.declarator.name.as_ref()) {
                parser.declare(name, NameKind::Value);
            }
            parser.block()
        })
    }

    fn initializer(&mut self) -> Result<Option<Initializer>> {
        if self.at(":") {
            bail!(self.peek().span, "bit-fields and range-based `for` are not supported");
        }
        Ok(if self.eat("=") || self.at("{") {
            Some(Initializer::Value(self.assignment()?))
        } else if self.eat("(") {
            Some(Initializer::Arguments(self.list(")", Self::assignment)?))
        } else {
            None
        })
    }

    pub(super) fn type_name(&mut self) -> Result<TypeName> {
        Ok(TypeName { specifiers: self.specifiers()?, declarator: self.declarator()? })
    }

    pub(super) fn type_or_value(&mut self) -> Result<TypeOrValue> {
        Ok(if self.is_type_start(0) {
            TypeOrValue::Type(Box::new(self.type_name()?))
        } else {
            TypeOrValue::Value(Box::new(self.assignment()?))
        })
    }

    fn declarator(&mut self) -> Result<Declarator> {
        self.nested(|parser| {
            let mut derived = parser.pointers()?;
            let mut inner = Declarator::default();
            if parser.at("(") && (parser.ahead(1).is("*") || parser.ahead(1).is("&")) {
                parser.advance();
                inner = parser.declarator()?;
                parser.expect(")")?;
            } else if parser.at_identifier() {
                inner.name = Some(parser.identifier()?);
            }
            derived.extend(parser.suffixes()?.into_iter().rev());
            derived.append(&mut inner.derived);
            Ok(Declarator { name: inner.name, derived })
        })
    }

    fn pointers(&mut self) -> Result<Vec<Derived>> {
        let mut derived = Vec::new();
        loop {
            self.deepen()?;
            if self.eat("&") {
                derived.push(Derived::Reference);
            } else if self.eat("*") {
                let mut is_const = self.eat("const");
                let is_volatile = self.eat("volatile");
                is_const |= self.eat("const");
                derived.push(Derived::Pointer { is_const, is_volatile });
            } else {
                return Ok(derived);
            }
        }
    }

    fn suffixes(&mut self) -> Result<Vec<Derived>> {
        let mut suffixes = Vec::new();
        loop {
            self.deepen()?;
            if self.eat("[") {
                suffixes.push(Derived::Array(self.optional_expression("]")?));
            } else if self.at_parameters() {
                self.advance();
                suffixes.push(self.parameters()?);
            } else {
                return Ok(suffixes);
            }
        }
    }

    /// Tells `f(int n)` from the arguments in `dim3 block(16, 16)`.
    fn at_parameters(&self) -> bool {
        let (first, second) = (self.ahead(1), self.ahead(2));
        let is_cast = second.is("(") && !self.ahead(3).is("*") && !self.ahead(3).is("&");
        let is_unknown_type = first.kind == TokenKind::Word
            && self.name_kind(&first.text).is_none()
            && (second.kind == TokenKind::Word || second.is("*"))
            && !first.is("sizeof");
        self.at("(")
            && (first.is(")")
                || first.is("...")
                || is_unknown_type
                || self.is_type_start(1) && !is_cast)
    }

    fn parameters(&mut self) -> Result<Derived> {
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
            let default = if parser.eat("=") { Some(parser.assignment()?) } else { None };
            Ok(Some(Parameter { ty, default }))
        })?;
        Ok(Derived::Function { parameters: parameters.into_iter().flatten().collect(), variadic })
    }
}
