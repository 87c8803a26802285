//! Structs, classes and unions.

use std::rc::Rc;

use super::Parser;
use super::names::NameKind;
use super::tidy::balanced;
use crate::ast::{BaseSpecifier, BaseType, Member, NameSegment, RecordSpecifier, StmtKind};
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
                let what = "defining a class outside its own scope is";
                return Err(Error::unsupported(path.last.name.span, what));
            }
            if path.is_qualified() {
                return Ok(BaseType::Named(path));
            }
            self.eat("final");
            self.declare_record(&path.last);
            name = Some(path.last);
        }
        let bases = self.bases()?;

        let mut members = None;
        if self.eat("{") {
            let owner = name.as_ref().map(|segment| &segment.name.name);
            let outer = self.class.replace(owner.cloned().unwrap_or_default());
            let is_public = !keyword.is("class");
            members = Some(self.scoped(owner, |parser| parser.members(&bases, is_public))?);
            self.class = outer;
            if self.eat("alignas") {
                alignment = self.first_argument()?;
            }
        }

        let is_union = keyword.is("union");
        let span = self.span_from(keyword.span);
        Ok(BaseType::Record(Rc::new(RecordSpecifier {
            name,
            is_union,
            alignment,
            bases,
            members,
            span,
        })))
    }

    /// Makes the name after `struct` a type, unless it only mentions one that is known.
    fn declare_record(&mut self, NameSegment { name, arguments }: &NameSegment) {
        let declares = self.at("{") || self.at(":") || self.at(";");
        let is_new = self.names.kind(None, &name.name).is_none();
        if arguments.is_none() && (declares || is_new) {
            self.names.declare(&name.name, NameKind::Type);
        }
    }

    fn bases(&mut self) -> Result<Vec<BaseSpecifier>> {
        let mut bases = Vec::new();
        while self.eat(if bases.is_empty() { ":" } else { "," }) {
            self.eat_any(&ACCESS);
            if self.at("virtual") {
                return Err(Error::unsupported(self.peek().span, "virtual bases are"));
            }
            let start = self.position;
            let path = self.path()?;
            let is_dependent = self.names_template_parameter(start..self.position);
            bases.push(BaseSpecifier { path, is_dependent });
        }
        Ok(bases)
    }

    fn members(&mut self, bases: &[BaseSpecifier], mut is_public: bool) -> Result<Vec<Member>> {
        for base in bases {
            self.names.include(&base.path.last.name.name);
        }

        let mut members = Vec::new();
        let mut bodies = Vec::new();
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
            let is_block = self.at("{");
            let rest = &self.tokens[self.position..self.tokens.len() - 1];
            self.position +=
                if is_block { balanced(rest, "{", "}") } else { balanced(rest, "(", ")") };
            if is_block && !self.at(",") && !self.at("{") {
                return;
            }
        }
    }
}
