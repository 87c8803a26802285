//! Statements and the targets of jumps.

use rustc_hash::FxHashMap;

use super::{Checker, build};
use crate::ast::{self, Ident, StmtKind as Syntax};
use crate::diagnostic::{Error, Result, bail};
use crate::ir::{Expr, LabelId, Stmt, StmtKind};
use crate::lexer::Name;
use crate::source::Span;
use crate::types::Scalar;

/// What the jumps in one function can reach.
#[derive(Default)]
pub struct Jumps {
    labels: FxHashMap<Name, NamedLabel>,
    label_count: usize,
    loops: usize,
    switches: Vec<Switch>,
}

struct NamedLabel {
    id: LabelId,
    first_use: Span,
    defined: bool,
}

struct Switch {
    scalar: Scalar,
    cases: Vec<(u64, LabelId)>,
    default: Option<LabelId>,
}

impl Jumps {
    fn named(&mut self, name: &Ident) -> &mut NamedLabel {
        self.label_count += 1;
        let label = NamedLabel { id: self.label_count, first_use: name.span, defined: false };
        self.labels.entry(name.name.clone()).or_insert(label)
    }

    pub fn missing_labels(&self) -> impl Iterator<Item = Error> {
        let missing = self.labels.iter().filter(|(_, label)| !label.defined);
        missing
            .map(|(name, label)| Error::new(label.first_use, format!("there is no label `{name}`")))
    }
}

impl Checker<'_> {
    /// Checks statements in the current scope. One with an error is reported and left out.
    pub(super) fn statements(&mut self, statements: &[ast::Stmt]) -> Vec<Stmt> {
        let mut output = Vec::new();
        for stmt in statements {
            if self.diagnostics.is_full() {
                break;
            }
            if let Syntax::Declaration(declaration) = &stmt.kind {
                self.declaration(declaration, &mut output);
            } else {
                let kind = self.statement(stmt);
                output.extend(
                    self.diagnostics.recover(kind).map(|kind| Stmt { kind, span: stmt.span }),
                );
            }
        }
        output
    }

    fn nested(&mut self, stmt: &ast::Stmt) -> Box<Stmt> {
        let kind =
            StmtKind::Block(self.scoped(|checker| checker.statements(std::slice::from_ref(stmt))));
        Box::new(Stmt { kind, span: stmt.span })
    }

    fn statement(&mut self, stmt: &ast::Stmt) -> Result<StmtKind> {
        let (span, jumps) = (stmt.span, &mut self.body.jumps);
        Ok(match &stmt.kind {
            Syntax::Expr(expr) => StmtKind::Expr(self.expression(expr)?),
            Syntax::Declaration(_) => self.nested(stmt).kind,
            Syntax::StaticAssert(condition, message) => match self.integer_constant(condition)? {
                0 => bail!(span, "static assertion failed: {message}"),
                _ => StmtKind::Block(Vec::new()),
            },
            Syntax::Block(statements) => {
                StmtKind::Block(self.scoped(|checker| checker.statements(statements)))
            }
            Syntax::If { condition, then, otherwise } => {
                let (condition, then) = (self.condition(condition), self.nested(then));
                let otherwise = otherwise.as_ref().map(|otherwise| self.nested(otherwise));
                StmtKind::If { condition: condition?, then, otherwise }
            }
            Syntax::Loop(syntax) => self.scoped(|checker| checker.loop_statement(syntax, span))?,
            Syntax::Switch { value, body } => self.switch(value, body)?,
            Syntax::Case(value) => StmtKind::Label(self.case(value.as_ref(), span)?),
            Syntax::Label(name) => {
                let label = jumps.named(name);
                if std::mem::replace(&mut label.defined, true) {
                    bail!(name.span, "there is already a label `{}`", name.name);
                }
                StmtKind::Label(label.id)
            }
            Syntax::Goto(name) => StmtKind::Goto(jumps.named(name).id),
            Syntax::Break if jumps.loops + jumps.switches.len() == 0 => {
                bail!(span, "`break` is not inside a loop or a `switch`")
            }
            Syntax::Break => StmtKind::Break,
            Syntax::Continue if jumps.loops == 0 => bail!(span, "`continue` is not inside a loop"),
            Syntax::Continue => StmtKind::Continue,
            Syntax::Return(value) => StmtKind::Return(self.result(value.as_ref(), span)?),
        })
    }

    fn loop_statement(&mut self, syntax: &ast::Loop, span: Span) -> Result<StmtKind> {
        let mut statements = self.statements(syntax.init.as_slice());
        let condition =
            syntax.condition.as_ref().map(|condition| self.condition(condition)).transpose();
        let condition = self.diagnostics.recover(condition).flatten();
        let step = syntax.step.as_ref().map(|step| self.expression(step)).transpose();
        self.body.jumps.loops += 1;
        let body = self.nested(&syntax.body);
        self.body.jumps.loops -= 1;
        let kind = StmtKind::Loop { condition, step: step?, body, tests_first: syntax.tests_first };
        statements.push(Stmt { kind, span });
        Ok(StmtKind::Block(statements))
    }

    fn switch(&mut self, value: &ast::Expr, body: &ast::Stmt) -> Result<StmtKind> {
        let value = self.value(value)?;
        let Some(scalar) = value.ty.arithmetic().filter(|it| !it.is_float()).map(Scalar::promoted)
        else {
            bail!(value.span, "`switch` needs an integer, not `{}`", value.ty);
        };
        self.body.jumps.switches.push(Switch { scalar, cases: Vec::new(), default: None });
        let body = self.nested(body);
        let Switch { cases, default, .. } =
            self.body.jumps.switches.pop().ok_or(Error::ALREADY_REPORTED)?;
        Ok(StmtKind::Switch { value: build::convert(value, scalar), cases, default, body })
    }

    fn case(&mut self, value: Option<&ast::Expr>, span: Span) -> Result<LabelId> {
        let value = value.map(|value| self.integer_constant(value)).transpose()?;
        let jumps = &mut self.body.jumps;
        let Some(switch) = jumps.switches.last_mut() else {
            bail!(span, "this is not inside a `switch`")
        };
        jumps.label_count += 1;
        let label = jumps.label_count;
        match value.and_then(|value| build::integer(value, switch.scalar, span).constant()) {
            Some(bits) if switch.cases.iter().all(|case| case.0 != bits) => {
                switch.cases.push((bits, label))
            }
            None if switch.default.is_none() => switch.default = Some(label),
            _ => bail!(span, "this `switch` already has this case"),
        }
        Ok(label)
    }

    fn result(&mut self, value: Option<&ast::Expr>, span: Span) -> Result<Option<Expr>> {
        let ty = self.body.result.clone().ok_or(Error::ALREADY_REPORTED)?;
        match value {
            None if ty.is_void() => Ok(None),
            None => bail!(span, "`{}` must return a `{ty}`", self.body.name),
            Some(value) if ty.is_void() => match self.value(value)? {
                value if value.ty.is_void() => Ok(Some(value)),
                value => bail!(value.span, "`{}` is `void` and returns no value", self.body.name),
            },
            Some(value) => self.initial_value(value, &ty).map(Some),
        }
    }
}
