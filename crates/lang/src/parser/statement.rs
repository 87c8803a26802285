//! Statements.

use super::Parser;
use crate::ast::{Expr, Loop, Stmt, StmtKind};
use crate::diagnostic::{Error, Result, bail};
use crate::lexer::TokenKind;

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Stmt> {
        let open = self.peek().span;
        self.expect("{")?;
        let mut statements = Vec::new();
        self.scoped(|parser| {
            while !parser.eat("}") {
                // A kernel or `main` cannot stand in a block, so the block lost its end.
                if parser.at_end()
                    || parser.at("__global__")
                    || parser.at("int") && parser.ahead(1).is("main")
                {
                    let error = Error::new(open, "this `{` is never closed");
                    parser.diagnostics.report(error.hint("add the matching `}`".to_string()));
                    break;
                }
                parser.recovering(|parser| parser.statement().map(|stmt| statements.push(stmt)));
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
        let kind = self.nested(Self::statement_kind)?;
        Ok(Stmt { kind, span: self.span_from(start) })
    }

    /// The statement that an `if` or a loop controls, with any labels before it.
    fn body(&mut self) -> Result<Stmt> {
        let mut statements = vec![self.statement()?];
        while matches!(
            statements[statements.len() - 1].kind,
            StmtKind::Label(_) | StmtKind::Case(_)
        ) {
            statements.push(self.statement()?);
        }
        Ok(Stmt { span: self.span_from(statements[0].span), kind: StmtKind::Block(statements) })
    }

    fn at_declaration(&self) -> bool {
        // Two names in a row on a line can only be a declaration, whose type is then misspelt.
        let next = self.ahead(1);
        let two_names = self.at_identifier() && next.kind == TokenKind::Word && !next.starts_line;
        self.is_type_start(0) || two_names || self.at("using") || self.at("static_assert")
    }

    fn statement_kind(&mut self) -> Result<StmtKind> {
        if self.at_identifier() && self.ahead(1).is(":") {
            let label = self.identifier()?;
            self.advance();
            return Ok(StmtKind::Label(label));
        }
        let start = self.position;
        let first = self.advance();
        let kind = match &*first.text {
            ";" => return Ok(StmtKind::Block(Vec::new())),
            "if" => {
                let condition = self.condition()?;
                let then = Box::new(self.body()?);
                let otherwise = if self.eat("else") { Some(Box::new(self.body()?)) } else { None };
                return Ok(StmtKind::If { condition, then, otherwise });
            }
            "else" => bail!(first.span, "this `else` has no `if`";
                "an `if` with several statements needs braces, and no `;` after its condition"),
            "switch" => {
                return Ok(StmtKind::Switch {
                    value: self.condition()?,
                    body: Box::new(self.body()?),
                });
            }
            "case" | "default" => {
                let value = if first.is("case") { Some(self.assignment()?) } else { None };
                self.expect(":")?;
                return Ok(StmtKind::Case(value));
            }
            "for" => return self.scoped(Self::for_loop),
            "while" => {
                let (condition, body) = (Some(self.condition()?), self.body()?);
                let it = Loop { init: None, condition, step: None, body, tests_first: true };
                return Ok(StmtKind::Loop(Box::new(it)));
            }
            "do" => {
                let body = self.body()?;
                self.expect("while")?;
                let condition = Some(self.condition()?);
                StmtKind::Loop(Box::new(Loop {
                    init: None,
                    condition,
                    step: None,
                    body,
                    tests_first: false,
                }))
            }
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

    fn condition(&mut self) -> Result<Expr> {
        if self.at("constexpr") {
            bail!(self.peek().span, "`if constexpr` is not supported"; "a plain `if` on a constant costs nothing");
        }
        self.expect("(")?;
        if self.at_declaration() && !self.ahead(1).is("(") {
            bail!(self.peek().span, "declarations in a condition are not supported"; "declare the variable on the line before");
        }
        let condition = self.expression()?;
        self.expect(")")?;
        Ok(condition)
    }

    fn for_loop(&mut self) -> Result<StmtKind> {
        self.expect("(")?;
        let init = if self.at_declaration() {
            Some(self.declaration_statement()?)
        } else {
            let init = self.optional_expression(";")?;
            init.map(|expr| Stmt { span: expr.span, kind: StmtKind::Expr(expr) })
        };
        let condition = self.optional_expression(";")?;
        let step = self.optional_expression(")")?;
        let body = self.body()?;
        Ok(StmtKind::Loop(Box::new(Loop { init, condition, step, body, tests_first: true })))
    }
}
