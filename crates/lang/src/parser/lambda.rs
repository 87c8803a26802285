//! Lambdas. Each is parsed as the `operator()` of the class that it stands for.

use std::rc::Rc;

use super::Parser;
use super::names::NameKind;
use super::specifiers::set_keyword;
use crate::ast::*;
use crate::diagnostic::Result;

impl Parser<'_> {
    pub(super) fn lambda(&mut self) -> Result<Lambda> {
        let start = self.advance().span;
        let mut rest_by_reference = None;
        let captures = self.list("]", |parser| {
            if parser.at("=") || parser.at("&") && !parser.is_identifier(1) {
                rest_by_reference = Some(parser.advance().is("&"));
                return Ok(None);
            }
            parser.capture().map(Some)
        })?;

        let mut specifiers = Specifiers::of(BaseType::Auto, start);
        self.lambda_keywords(&mut specifiers.keywords);
        let mut function =
            if self.at("(") { self.parameters()? } else { FunctionDeclarator::default() };
        self.lambda_keywords(&mut specifiers.keywords);
        self.after_parameters(&mut function)?;
        function.is_const = !specifiers.keywords.is_mutable;

        let template = name_auto_parameters(&mut function.parameters);
        let declarator = Declarator {
            name: Some(Ident::new("operator()", start)),
            derived: vec![TypeDerivation::Function(function)],
            ..Declarator::default()
        };
        let declarators = vec![InitDeclarator::without_value(declarator)];
        let call = Declaration { template, ..Declaration::new(specifiers, declarators, start) };
        let body = self.position;
        self.definition(&call)?;
        let captures = captures.into_iter().flatten().collect();
        Ok(Lambda {
            captures,
            rest_by_reference,
            mentions: self.mentions(body),
            call: Rc::new(call),
        })
    }

    fn lambda_keywords(&mut self, keywords: &mut Keywords) {
        while set_keyword(keywords, &self.peek().text) {
            self.advance();
        }
    }

    fn capture(&mut self) -> Result<Capture> {
        let start = self.peek().span;
        if self.at("this") || self.at("*") && self.ahead(1).is("this") {
            let name = Ident::new("this", start);
            let value = self.assignment()?;
            return Ok(Capture { name, by_reference: false, value });
        }

        let by_reference = self.eat("&");
        let name = self.identifier()?;
        let value = if self.eat("=") {
            self.assignment()?
        } else {
            Expr { kind: ExprKind::Name(QualifiedName::of(name.clone())), span: name.span }
        };
        self.names.declare(&name.name, NameKind::Value);
        Ok(Capture { name, by_reference, value })
    }
}

/// Makes each `auto` parameter's type a parameter of a template.
fn name_auto_parameters(parameters: &mut [Parameter]) -> Option<Vec<TemplateParameter>> {
    let mut template = Vec::new();
    for Parameter { ty, .. } in parameters {
        if let BaseType::Auto = ty.specifiers.base {
            let name = Ident::new(&format!("auto {}", template.len() + 1), ty.specifiers.span);
            ty.specifiers.base = BaseType::Named(QualifiedName::of(name.clone()));
            let is_pack = ty.declarator.is_pack;
            template.push(TemplateParameter { name, value_type: None, default: None, is_pack });
        }
    }
    Some(template).filter(|template| !template.is_empty())
}
