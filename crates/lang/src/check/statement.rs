//! Statements and blocks.

use super::jump::OpenBlock;
use super::{Checker, Nesting, Symbol, build};
use crate::ast::{self, StmtKind as Syntax};
use crate::diagnostic::{Error, ErrorCause, Result, bail};
use crate::ir::{Expr, ExprKind, Stmt, StmtKind};
use crate::lexer::Name;
use crate::source::Span;
use crate::types::Type;

impl Checker<'_> {
    /// Checks statements in the current scope. One with an error is reported and left out.
    pub(super) fn statements(&mut self, statements: &[ast::Stmt]) -> Vec<Stmt> {
        let outer = self.diagnostics.statement;
        let mut output = Vec::new();
        for stmt in statements {
            if self.diagnostics.is_full() {
                break;
            }
            self.diagnostics.statement = stmt.span;
            let result = self.deeper(Nesting::Syntax, stmt.span, |checker| match &stmt.kind {
                Syntax::Declaration(declaration) => checker.declaration(declaration, &mut output),
                _ => {
                    let kind = checker.statement(stmt)?;
                    output.push(Stmt { kind, span: stmt.span });
                    Ok(())
                }
            });
            self.body.temporaries.clear();
            if let Err(error) = result {
                self.leave_out(stmt.span, error);
            }
        }
        self.diagnostics.statement = outer;
        output
    }

    /// Reports why a statement failed. The cause may lie in something that looks unused and is
    /// passed over, such as a member's default value, so the statement itself is marked too.
    fn leave_out(&mut self, statement: Span, error: Error) {
        let earlier = self.diagnostics.list.len();
        self.diagnostics.report(error);

        // An error that adds nothing repeats one of the earlier ones.
        let list = &self.diagnostics.list;
        let causes = if list.len() > earlier { &list[earlier..] } else { list };
        let may_be_passed_over = causes.iter().any(|error| error.cause != ErrorCause::Mistake);
        if may_be_passed_over && !list.iter().any(|error| error.span.overlaps(statement)) {
            self.diagnostics.report(Error::ALREADY_REPORTED);
        }
    }

    /// The statements of a block, and then the end of the objects that they declare.
    pub(super) fn block_contents(&mut self, statements: &[ast::Stmt], span: Span) -> Vec<Stmt> {
        let label = |stmt: &ast::Stmt| match &stmt.kind {
            Syntax::Label(label) => Some(label.name.clone()),
            _ => None,
        };
        let labels = statements.iter().filter_map(label).collect();
        let kept = self.open_block(labels);
        let mut output = self.statements(statements);
        output.extend(self.close_block(kept, span));
        output
    }

    /// Starts a block that has `labels` directly in it, and tells how many objects are alive.
    pub(super) fn open_block(&mut self, labels: Vec<Name>) -> usize {
        let objects = self.body.cleanups.len();
        self.body.jumps.blocks.push(OpenBlock { objects, labels });
        objects
    }

    /// Ends a block, and gives the statements that destroy all objects but the first `kept`.
    pub(super) fn close_block(&mut self, kept: usize, span: Span) -> Vec<Stmt> {
        self.body.jumps.blocks.pop();
        let statements = self.cleanups_since(kept, span.last());
        self.body.cleanups.truncate(kept);
        statements
    }

    /// Checks the body of an `if`, a loop or a handler, which is a block even without braces.
    pub(super) fn substatement(&mut self, stmt: &ast::Stmt) -> Box<Stmt> {
        let statements = std::slice::from_ref(stmt);
        let inner = self.in_new_scope(|checker| checker.block_contents(statements, stmt.span));
        Box::new(build::block(inner, stmt.span))
    }

    pub(super) fn statement(&mut self, stmt: &ast::Stmt) -> Result<StmtKind> {
        let span = stmt.span;
        match &stmt.kind {
            Syntax::Expr(expr) => self.expression_statement(expr).map(StmtKind::Expr),
            Syntax::Block(statements) => {
                let inner = self.in_new_scope(|checker| checker.block_contents(statements, span));
                Ok(StmtKind::Block(inner))
            }
            Syntax::If { condition, then, otherwise, is_constexpr: true } => {
                let holds = self.integer_constant(condition)? != 0;
                let arm = if holds { Some(then) } else { otherwise.as_ref() };
                Ok(arm.map_or(StmtKind::Block(Vec::new()), |arm| self.substatement(arm).kind))
            }
            Syntax::If { condition, then, otherwise, .. } => {
                // The arms are checked even if the condition fails, to report their errors too.
                let condition = self.full_condition(condition);
                let then = self.substatement(then);
                let otherwise = otherwise.as_ref().map(|otherwise| self.substatement(otherwise));
                Ok(StmtKind::If { condition: condition?, then, otherwise })
            }
            Syntax::Loop(syntax) => {
                self.in_new_scope(|checker| checker.loop_statement(syntax, span))
            }
            Syntax::Switch { value, body } => self.switch(value, body),
            Syntax::Try(body, handlers) => self.try_statement(body, handlers, span),
            Syntax::Case(value) => self.case(value.as_ref(), span).map(StmtKind::Label),
            Syntax::Label(name) => self.label(name).map(StmtKind::Label),
            Syntax::Goto(name) => self.goto_statement(name, span),
            Syntax::Break => self.break_statement(span),
            Syntax::Continue => self.continue_statement(span),
            Syntax::Return(value) => self.return_statement(value.as_ref(), span),
            _ => {
                self.directive(stmt)?;
                Ok(StmtKind::Block(Vec::new()))
            }
        }
    }

    /// A statement that does nothing at run time.
    fn directive(&mut self, stmt: &ast::Stmt) -> Result<()> {
        match &stmt.kind {
            Syntax::StaticAssert(condition, message) if self.integer_constant(condition)? == 0 => {
                // The built-in headers name what they leave out this way.
                if stmt.span.is_builtin() {
                    return Err(Error::unsupported(stmt.span, message));
                }
                bail!(stmt.span, "static assertion failed: {message}")
            }
            Syntax::Namespace(name, items) => self.namespace(name, items)?,
            Syntax::NamespaceAlias(name, path) => {
                let scope = self.named_namespace(path)?;
                self.innermost().symbols.insert(name.name.clone(), Symbol::Namespace(scope));
            }
            Syntax::UsingNamespace(path) => {
                let scope = self.named_namespace(path)?;
                self.innermost().includes.push(scope);
            }
            Syntax::Using(path) => self.import(path)?,
            _ => {}
        }
        Ok(())
    }

    /// Checks an expression that is there only for its effects.
    fn expression_statement(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let mut expr = self.expression(expr)?;
        expr = self.discard(expr);
        // The object that `a = b` or `out << x` gives back is not wanted, so it is not read.
        if expr.ty.scalar().is_none()
            && let ExprKind::Deref(pointer) = expr.kind
        {
            expr = *pointer;
        }
        if !self.body.temporaries.is_empty() {
            expr = build::retype(expr, Type::VOID);
        }
        Ok(self.end_full_expression(expr))
    }

    fn full_condition(&mut self, condition: &ast::Expr) -> Result<Expr> {
        let condition = self.condition(condition)?;
        Ok(self.end_full_expression(condition))
    }

    fn loop_statement(&mut self, syntax: &ast::Loop, span: Span) -> Result<StmtKind> {
        if let Some(unroll) = &syntax.unroll {
            self.note_unroll(unroll, span);
        }
        let kept = self.open_block(Vec::new());
        let mut statements = self.statements(syntax.init.as_slice());
        let condition = syntax.condition.as_ref().map(|condition| self.full_condition(condition));
        let condition = self.diagnostics.recover(condition.transpose()).flatten();
        let step = syntax.step.as_ref().map(|step| self.expression_statement(step)).transpose();

        let objects = self.body.cleanups.len();
        self.body.jumps.breaks.push(objects);
        self.body.jumps.continues.push(objects);
        let body = self.substatement(&syntax.body);
        self.body.jumps.breaks.pop();
        self.body.jumps.continues.pop();
        let ends = self.close_block(kept, span);

        let kind = StmtKind::Loop { condition, step: step?, body, tests_first: syntax.tests_first };
        statements.push(Stmt { kind, span });
        statements.extend(ends);
        Ok(StmtKind::Block(statements))
    }
}
