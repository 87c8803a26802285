//! Statements.

use super::{Parser, sugar};
use crate::ast::{CatchHandler, Declaration, Expr, ExprKind, Loop, QualifiedName, Stmt, StmtKind};
use crate::diagnostic::{Error, Result, bail};
use crate::lexer::TokenKind;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Stmt> {
        let open = self.peek().span;
        self.expect("{")?;
        let mut statements = Vec::new();
        self.scoped(None, |parser| {
            while !parser.eat("}") {
                // A kernel or `main` cannot stand in a block, so the block lost its end.
                let at_main = parser.at("int") && parser.ahead(1).is("main");
                if parser.at_end() || parser.at("__global__") || at_main {
                    let error = Error::new(open, "this `{` is never closed");
                    parser.diagnostics.report(error.hint("add the matching `}`".to_string()));
                    break;
                }
                parser.recovering(|parser| {
                    statements.push(parser.statement()?);
                    Ok(())
                });
            }
            Ok(())
        })?;
        Ok(Stmt { kind: StmtKind::Block(statements), span: self.span_from(open) })
    }

    fn statement(&mut self) -> Result<Stmt> {
        if self.at("{") {
            return self.block();
        }
        if self.at_declaration() {
            return self.declaration_statement();
        }
        let start = self.peek().span;
        let unroll = self.unroll();
        let mut kind = self.nested(Self::statement_kind)?;
        if let Some(unroll) = unroll {
            sugar::advise_loop(&mut kind, unroll);
        }
        Ok(Stmt { kind, span: self.span_from(start) })
    }

    /// The statement that an `if` or a loop controls, with any labels before it.
    fn body(&mut self) -> Result<Stmt> {
        let mut statements = vec![self.statement()?];
        let is_label = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Label(_) | StmtKind::Case(_));
        while statements.last().is_some_and(is_label) {
            statements.push(self.statement()?);
        }
        Ok(Stmt { span: self.span_from(statements[0].span), kind: StmtKind::Block(statements) })
    }

    fn at_declaration(&self) -> bool {
        // Two names in a row on a line can only be a declaration, whose type is then unknown.
        let unknown_end = self.unknown_path_end(0);
        let next = unknown_end.map(|end| self.ahead(self.arguments_end(end).unwrap_or(end)));
        next.is_some_and(|next| next.kind == TokenKind::Word && !next.starts_line)
            || self.is_type_start(0) && !self.is_construction(0)
            || matches!(&*self.peek().text, "using" | "namespace" | "static_assert")
    }

    fn statement_kind(&mut self) -> Result<StmtKind> {
        if self.is_identifier(0) && self.ahead(1).is(":") {
            let label = self.identifier()?;
            self.advance();
            return Ok(StmtKind::Label(label));
        }
        let start = self.position;
        let first = self.advance();
        let kind = match &*first.text {
            ";" => return Ok(StmtKind::Block(Vec::new())),
            "if" => return self.if_statement(),
            "else" => bail!(first.span, "this `else` has no `if`";
                "an `if` with several statements needs braces, and no `;` after its condition"),
            "switch" => {
                return self.conditioned(|parser, value| {
                    Ok(StmtKind::Switch { value, body: parser.body()?.into() })
                });
            }
            "try" => return self.try_statement(),
            "case" | "default" => {
                let value = if first.is("case") { Some(self.assignment()?) } else { None };
                self.expect(":")?;
                return Ok(StmtKind::Case(value));
            }
            "for" => return self.scoped(None, Self::for_loop),
            "while" => return self.scoped(None, Self::while_loop),
            "do" => self.do_loop()?,
            "asm" | "__asm__" | "__asm" => self.assembly(first.span)?,
            "break" => StmtKind::Break,
            "continue" => StmtKind::Continue,
            "goto" => StmtKind::Goto(self.identifier()?),
            "return" if self.at(";") || self.at("}") => StmtKind::Return(None),
            "return" => StmtKind::Return(Some(self.expression()?)),
            _ => {
                self.position = start;
                StmtKind::Expr(self.expression()?)
            }
        };
        self.expect_semicolon()?;
        Ok(kind)
    }

    fn if_statement(&mut self) -> Result<StmtKind> {
        let is_constexpr = self.eat("constexpr");
        self.conditioned(|parser, condition| {
            let then = Box::new(parser.body()?);
            let otherwise = if parser.eat("else") { Some(Box::new(parser.body()?)) } else { None };
            Ok(StmtKind::If { condition, then, otherwise, is_constexpr })
        })
    }

    fn try_statement(&mut self) -> Result<StmtKind> {
        self.unit.catches = true;
        let body = self.block()?;
        let mut handlers = Vec::new();
        while self.eat("catch") {
            handlers.push(self.scoped(None, |parser| {
                let caught = parser.parameters()?.parameters.pop().map(|parameter| parameter.ty);
                Ok(CatchHandler { caught, body: parser.block()? })
            })?);
        }
        Ok(StmtKind::Try(body.into(), handlers))
    }

    /// An expression or a declaration, without its `;`.
    fn clause(&mut self) -> Result<Stmt> {
        let start = self.peek().span;
        if !self.at_declaration() {
            let kind = StmtKind::Expr(self.expression()?);
            return Ok(Stmt { kind, span: self.span_from(start) });
        }
        self.variables().map(sugar::declare)
    }

    fn variables(&mut self) -> Result<Declaration> {
        let specifiers = self.specifiers()?;
        let mut declarators = vec![self.init_declarator(&specifiers)?];
        while self.eat(",") {
            declarators.push(self.init_declarator(&specifiers)?);
        }
        let span = self.span_from(specifiers.span);
        Ok(Declaration::new(specifiers, declarators, span))
    }

    /// `(value)`, `(T x = value)` or `(first; value)`: what runs first, and what is tested.
    fn condition(&mut self) -> Result<(Vec<Stmt>, Expr)> {
        self.expect("(")?;
        let mut first = Vec::new();
        let mut last = self.clause()?;
        if self.eat(";") {
            first.push(std::mem::replace(&mut last, self.clause()?));
        }
        self.expect(")")?;
        let name = match last.kind {
            StmtKind::Expr(value) => return Ok((first, value)),
            StmtKind::Declaration(ref declaration) => {
                declaration.declarators[0].declarator.name.clone()
            }
            _ => None,
        };
        let name = name.ok_or_else(|| self.unexpected("a condition"))?;
        first.push(last);
        Ok((first, Expr { span: name.span, kind: ExprKind::Name(QualifiedName::of(name)) }))
    }

    /// Parses a condition and then `rest`, in a scope that holds what the condition declares.
    fn conditioned(
        &mut self,
        rest: impl FnOnce(&mut Self, Expr) -> Result<StmtKind>,
    ) -> Result<StmtKind> {
        self.names.enter(None);
        let start = self.previous_span();
        let parsed = self.condition().and_then(|(first, value)| Ok((first, rest(self, value)?)));
        self.names.leave();
        let (mut first, kind) = parsed?;
        if first.is_empty() {
            return Ok(kind);
        }
        first.push(Stmt { kind, span: self.span_from(start) });
        Ok(StmtKind::Block(first))
    }

    fn while_loop(&mut self) -> Result<StmtKind> {
        let (mut first, condition) = self.condition()?;
        let body = self.body()?;
        if first.len() > 1 || first.iter().any(|stmt| matches!(stmt.kind, StmtKind::Expr(_))) {
            bail!(condition.span, "a `while` has one condition"; "did you mean `for`?");
        }
        Ok(match first.pop() {
            Some(declaration) => sugar::while_declared(declaration, condition, body),
            None => StmtKind::Loop(Box::new(Loop::new(Some(condition), body))),
        })
    }

    /// What follows `do`, up to the `;`.
    fn do_loop(&mut self) -> Result<StmtKind> {
        let body = self.body()?;
        self.expect("while")?;
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")")?;
        Ok(StmtKind::Loop(Box::new(Loop {
            tests_first: false,
            ..Loop::new(Some(condition), body)
        })))
    }

    fn for_loop(&mut self) -> Result<StmtKind> {
        self.expect("(")?;
        let mut init = None;
        if self.at_declaration() {
            let declaration = self.variables()?;
            if self.eat(":") {
                let range = self.expression()?;
                self.expect(")")?;
                return Ok(sugar::range_for(declaration, range, self.body()?));
            }
            init = Some(sugar::declare(declaration));
        } else if !self.at(";") {
            init = Some(self.clause()?);
        }
        self.expect(";")?;
        let condition = self.optional_expression(";")?;
        let step = self.optional_expression(")")?;
        let body = self.body()?;
        Ok(StmtKind::Loop(Box::new(Loop { init, step, ..Loop::new(condition, body) })))
    }
}
