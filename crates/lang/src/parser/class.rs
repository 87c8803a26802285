//! Structs, classes and unions.

use std::rc::Rc;

use super::Parser;
use super::names::NameKind;
use super::tidy::balanced;
use crate::ast::{Base, BaseType, Member, Record, StmtKind};
use crate::diagnostic::{Error, Result};
use crate::lexer::Token;

const ACCESS: [&str; 3] = ["public", "private", "protected"];

impl Parser<'_> {
    /// What follows `struct`, `class` or `union`.
    pub(super) fn record(&mut self, keyword: &Token) -> Result<BaseType> {
        let mut alignment = if self.eat("alignas") { self.first_argument()? } else { None };
        let mut name = None;
        if !self.at("{") && !self.at(":") {
            let path = self.path()?;
            if path.is_qualified() && self.at("{") {
                return Err(Error::unsupported(
                    path.last.name.span,
                    "defining a class outside its own scope is",
                ));
            } else if path.is_qualified() {
                return Ok(BaseType::Named(path));
            }
            self.eat("final");
            let declares = self.at("{") || self.at(":") || self.at(";");
            let is_new = self.names.kind(None, &path.last.name.name).is_none();
            if path.last.arguments.is_none() && (declares || is_new) {
                self.names.declare(&path.last.name.name, NameKind::Type);
            }
            name = Some(path.last);
        }
        let mut bases = Vec::new();
        while self.eat(if bases.is_empty() { ":" } else { "," }) {
            _ = ACCESS.iter().any(|word| self.eat(word));
            if self.at("virtual") {
                return Err(Error::unsupported(self.peek().span, "virtual bases are"));
            }
            let start = self.position;
            let path = self.path()?;
            bases.push(Base {
                path,
                is_dependent: self.names_template_parameter(start..self.position),
            });
        }
        let mut members = None;
        if self.eat("{") {
            let own = name.as_ref().map_or("".into(), |it| it.name.name.clone());
            let outer = self.class.replace(own.clone());
            let owner = Some(&own).filter(|_| name.is_some());
            members = Some(self.scoped(owner, |it| it.members(&bases, !keyword.is("class")))?);
            self.class = outer;
            if self.eat("alignas") {
                alignment = self.first_argument()?;
            }
        }
        let (is_union, span) = (keyword.is("union"), self.span_from(keyword.span));
        Ok(BaseType::Record(Rc::new(Record { name, is_union, alignment, bases, members, span })))
    }

    fn members(&mut self, bases: &[Base], mut is_public: bool) -> Result<Vec<Member>> {
        bases.iter().for_each(|base| self.names.include(&base.path.last.name.name));
        let (mut members, mut bodies) = (Vec::new(), Vec::new());
        while !self.eat("}") {
            if ACCESS.contains(&&*self.peek().text) {
                is_public = self.advance().is("public");
                self.expect(":")?;
            } else if !self.eat(";") {
                let stmt = self.declaration_statement()?;
                if let StmtKind::Declaration(declaration) = &stmt.kind
                    && self.at_body(declaration)
                {
                    bodies.push((declaration.clone(), self.position));
                    self.skip_body();
                }
                members.push(Member { stmt, is_public });
            }
        }
        // A method may use members that are declared below it.
        let end = self.position;
        for (declaration, start) in bodies {
            self.position = start;
            self.definition(&declaration)?;
        }
        self.position = end;
        Ok(members)
    }

    /// Passes over a constructor's list and a body.
    fn skip_body(&mut self) {
        while !self.at_end() {
            let (is_block, close) = (self.at("{"), if self.at("{") { "}" } else { ")" });
            let rest = &self.tokens[self.position..self.tokens.len() - 1];
            self.position += balanced(rest, if is_block { "{" } else { "(" }, close);
            if is_block && !self.at(",") && !self.at("{") {
                return;
            }
        }
    }
}
