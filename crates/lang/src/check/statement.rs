//! Statements and the targets of jumps.

use rustc_hash::FxHashMap;

use super::lifetime::{Exit, OBJECTS_PER_LABEL};
use super::special::Special;
use super::{Checker, Symbol, build};
use crate::ast::{self, Ident, StmtKind as Syntax};
use crate::diagnostic::{Cause, Error, Result, bail};
use crate::ir::{Expr, ExprKind, FIRST_MADE_UP_LABEL, Function, LabelId, Stmt, StmtKind};
use crate::lexer::Name;
use crate::source::Span;
use crate::types::{Scalar, Type};

/// What the jumps in one function can reach.
#[derive(Default)]
pub struct Jumps {
    labels: FxHashMap<Name, NamedLabel>,
    label_count: usize,
    /// Holds the result while objects are destroyed.
    result: Option<Expr>,
    switches: Vec<Switch>,
    /// How many objects are alive where `break` and `continue` lead, innermost last.
    breaks: Vec<usize>,
    continues: Vec<usize>,
    /// The same at the start of each open block, with the labels that are directly in it.
    pub blocks: Vec<(usize, Vec<Name>)>,
}

struct NamedLabel {
    id: LabelId,
    first_use: Span,
    /// How many objects are alive at the label, once it has been passed.
    objects: Option<usize>,
}

struct Switch {
    scalar: Scalar,
    cases: Vec<(u64, LabelId)>,
    default: Option<LabelId>,
}

impl Jumps {
    fn named(&mut self, name: &Ident) -> &mut NamedLabel {
        self.label_count += 1;
        let label = NamedLabel { id: self.label_count, first_use: name.span, objects: None };
        self.labels.entry(name.name.clone()).or_insert(label)
    }

    pub fn made_up_label(&mut self) -> LabelId {
        self.label_count += 1;
        FIRST_MADE_UP_LABEL + self.label_count
    }

    pub fn missing_labels(&self) -> impl Iterator<Item = Error> {
        let missing = self.labels.iter().filter(|(_, label)| label.objects.is_none());
        missing
            .map(|(name, label)| Error::new(label.first_use, format!("there is no label `{name}`")))
    }
}

impl Checker<'_> {
    /// Checks statements in the current scope. One with an error is reported and left out.
    pub(super) fn statements(&mut self, statements: &[ast::Stmt]) -> Vec<Stmt> {
        let (mut output, outer) = (Vec::new(), self.diagnostics.statement);
        for stmt in statements {
            if self.diagnostics.is_full() {
                break;
            }
            self.diagnostics.statement = stmt.span;
            let result = self.deeper(1, stmt.span, |checker| match &stmt.kind {
                Syntax::Declaration(declaration) => checker.declaration(declaration, &mut output),
                _ => {
                    checker.statement(stmt).map(|kind| output.push(Stmt { kind, span: stmt.span }))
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
        let list = &self.diagnostics.list;
        // An error that adds nothing repeats one of the earlier ones.
        let causes = if list.len() > earlier { &list[earlier..] } else { list };
        let may_be_passed_over = causes.iter().any(|it| it.cause != Cause::Mistake);
        if may_be_passed_over && !list.iter().any(|it| it.span.overlaps(statement)) {
            self.diagnostics.report(Error::ALREADY_REPORTED);
        }
    }

    /// The statements of a block, and then the end of the objects that they declare.
    pub(super) fn contents(&mut self, statements: &[ast::Stmt], span: Span) -> Vec<Stmt> {
        let label = |stmt: &ast::Stmt| {
            if let Syntax::Label(it) = &stmt.kind { Some(it.name.clone()) } else { None }
        };
        let objects = self.body.cleanups.len();
        self.body.jumps.blocks.push((objects, statements.iter().filter_map(label).collect()));
        let mut output = self.statements(statements);
        self.body.jumps.blocks.pop();
        output.extend(self.end_objects(objects, span));
        output
    }

    pub(super) fn end_objects(&mut self, kept: usize, span: Span) -> Vec<Stmt> {
        let statements = self.cleanups_since(kept, span.last());
        self.body.cleanups.truncate(kept);
        statements
    }

    pub(super) fn nested(&mut self, stmt: &ast::Stmt) -> Box<Stmt> {
        let inner = self.scoped(|checker| checker.contents(std::slice::from_ref(stmt), stmt.span));
        Box::new(Stmt { kind: StmtKind::Block(inner), span: stmt.span })
    }

    pub(super) fn statement(&mut self, stmt: &ast::Stmt) -> Result<StmtKind> {
        let (span, objects, jumps) = (stmt.span, self.body.cleanups.len(), &mut self.body.jumps);
        let (jump, kept) = match &stmt.kind {
            Syntax::Expr(expr) => return self.effect(expr).map(StmtKind::Expr),
            Syntax::Block(statements) => {
                return Ok(StmtKind::Block(self.scoped(|it| it.contents(statements, span))));
            }
            Syntax::If { condition, then, otherwise, is_constexpr: true } => {
                let arm = if self.integer_constant(condition)? != 0 {
                    Some(then)
                } else {
                    otherwise.as_ref()
                };
                return Ok(arm.map_or(StmtKind::Block(Vec::new()), |arm| self.nested(arm).kind));
            }
            Syntax::If { condition, then, otherwise, .. } => {
                let (condition, then) = (self.test(condition), self.nested(then));
                let otherwise = otherwise.as_ref().map(|otherwise| self.nested(otherwise));
                return Ok(StmtKind::If { condition: condition?, then, otherwise });
            }
            Syntax::Loop(syntax) => {
                return self.scoped(|checker| checker.loop_statement(syntax, span));
            }
            Syntax::Switch { value, body } => return self.switch(value, body),
            Syntax::Try(body, handlers) => return self.attempt(body, handlers, span),
            Syntax::Case(value) => return self.case(value.as_ref(), span).map(StmtKind::Label),
            Syntax::Return(value) => return self.result(value.as_ref(), span),
            Syntax::Label(name) => {
                let label = jumps.named(name);
                if label.objects.replace(objects).is_some() {
                    bail!(name.span, "there is already a label `{}`", name.name);
                }
                return Ok(StmtKind::Label(label.id));
            }
            Syntax::Goto(name) => {
                let home = jumps.blocks.iter().position(|block| block.1.contains(&name.name));
                let ahead = home
                    .and_then(|home| jumps.blocks.get(home + 1))
                    .map_or(objects, |block| block.0);
                let label = jumps.named(name);
                ((Exit::Goto(label.id), StmtKind::Goto(label.id)), label.objects.unwrap_or(ahead))
            }
            Syntax::Break => match jumps.breaks.last() {
                Some(&kept) => ((Exit::Break, StmtKind::Break), kept),
                None => bail!(span, "`break` is not inside a loop or a `switch`"),
            },
            Syntax::Continue => match jumps.continues.last() {
                Some(&kept) => ((Exit::Continue, StmtKind::Continue), kept),
                None => bail!(span, "`continue` is not inside a loop"),
            },
            _ => return self.directive(stmt).map(|()| StmtKind::Block(Vec::new())),
        };
        Ok(as_one(self.leaving(jump, kept, None, span)?))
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

    fn effect(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let mut expr = self.expression(expr)?;
        expr = self.discard(expr);
        // The object that `a = b` or `out << x` gives back is not wanted, so it is not read.
        if expr.ty.scalar().is_none() && expr.is_place() {
            expr = if let ExprKind::Deref(pointer) = expr.kind { *pointer } else { expr };
        }
        if !self.body.temporaries.is_empty() {
            expr = build::retype(expr, Type::VOID);
        }
        Ok(self.full(expr))
    }

    fn test(&mut self, condition: &ast::Expr) -> Result<Expr> {
        self.condition(condition).map(|it| self.full(it))
    }

    fn loop_statement(&mut self, syntax: &ast::Loop, span: Span) -> Result<StmtKind> {
        if let Some(unroll) = &syntax.unroll {
            self.note_unroll(unroll, span);
        }
        let outside = self.body.cleanups.len();
        self.body.jumps.blocks.push((outside, Vec::new()));
        let mut statements = self.statements(syntax.init.as_slice());
        let condition = syntax.condition.as_ref().map(|it| self.test(it)).transpose();
        let condition = self.diagnostics.recover(condition).flatten();
        let step = syntax.step.as_ref().map(|step| self.effect(step)).transpose();
        let (objects, jumps) = (self.body.cleanups.len(), &mut self.body.jumps);
        jumps.breaks.push(objects);
        jumps.continues.push(objects);
        let body = self.nested(&syntax.body);
        let jumps = &mut self.body.jumps;
        _ = (jumps.breaks.pop(), jumps.continues.pop(), jumps.blocks.pop());
        let ends = self.end_objects(outside, span);
        let kind = StmtKind::Loop { condition, step: step?, body, tests_first: syntax.tests_first };
        statements.push(Stmt { kind, span });
        statements.extend(ends);
        Ok(StmtKind::Block(statements))
    }

    fn switch(&mut self, value: &ast::Expr, body: &ast::Stmt) -> Result<StmtKind> {
        let value = self.value(value).map(|it| self.full(it))?;
        let Some(scalar) = value.ty.arithmetic().filter(|it| !it.is_float()).map(Scalar::promoted)
        else {
            bail!(value.span, "`switch` needs an integer, not `{}`", value.ty);
        };
        self.body.jumps.switches.push(Switch { scalar, cases: Vec::new(), default: None });
        self.body.jumps.breaks.push(self.body.cleanups.len());
        let body = self.nested(body);
        self.body.jumps.breaks.pop();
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

    fn result(&mut self, syntax: Option<&ast::Expr>, span: Span) -> Result<StmtKind> {
        let id = self.body.function.ok_or(Error::ALREADY_REPORTED)?;
        let value = syntax.map(|value| self.operand(value)).transpose()?;
        if let (Some(declaration), Some(value)) = (self.body.undeduced.take(), &value) {
            let derived = &declaration.declarators[0].declarator.derived;
            let ty =
                self.deduce_auto(&declaration.specifiers, &derived[..derived.len() - 1], value)?;
            self.program.functions[id].result = ty.unqualified();
        }
        let Function { result: ty, name, parameter_count, .. } = &self.program.functions[id];
        let ty = ty.clone();
        if let (Some(syntax), Some(value), true) = (syntax, &value, self.is_pinned(&ty)) {
            let made = self.make_result(syntax, value.clone(), &ty)?;
            let mut statements = vec![Stmt { kind: StmtKind::Expr(self.full(made)), span }];
            let jump = (Exit::Return, StmtKind::Return(None));
            statements.extend(self.leaving(jump, 0, self.body.result_site.named, span)?);
            return Ok(as_one(statements));
        }
        // A local that is returned becomes the result, and a parameter is moved from.
        let is_object = self.needs(&ty, Special::Copy) || self.needs(&ty, Special::Destroy);
        let own = value
            .as_ref()
            .filter(|it| it.ty.kind == ty.kind)
            .and_then(Expr::local)
            .filter(|_| is_object);
        let shares_code = self.body.cleanups.len() >= OBJECTS_PER_LABEL;
        let spared = own.filter(|id| id >= parameter_count && !shares_code);
        let value = match value {
            None if !ty.is_void() => bail!(span, "`{name}` must return a `{ty}`"),
            Some(value) if ty.is_void() && !value.ty.is_void() => {
                bail!(value.span, "`{name}` is `void` and returns no value")
            }
            Some(value) if !ty.is_void() && spared.is_none() => {
                let value = if own.is_some() { self.expiring(value) } else { value };
                Some(self.convert(value, &ty)?)
            }
            value => value,
        };
        let mut value = value.map(|it| self.full(it));
        let mut statements = Vec::new();
        let destroys = self.body.cleanups.iter().any(|it| spared.is_none() || it.local != spared);
        if let Some(early) = value.take_if(|_| destroys) {
            value = (!ty.is_void()).then(|| Expr { span, ..self.result_variable(ty, span) });
            statements.push(build::statement(match &value {
                Some(kept) => build::assign(kept.clone(), early, span),
                None => early,
            }));
        }
        statements.extend(self.leaving(
            (Exit::Return, StmtKind::Return(value)),
            0,
            spared,
            span,
        )?);
        Ok(as_one(statements))
    }

    fn result_variable(&mut self, ty: Type, span: Span) -> Expr {
        let known = self.body.jumps.result.take();
        let variable = known.unwrap_or_else(|| self.new_local("".into(), ty, span));
        self.body.jumps.result.insert(variable).clone()
    }
}

fn as_one(mut statements: Vec<Stmt>) -> StmtKind {
    if statements.len() == 1 { statements.remove(0).kind } else { StmtKind::Block(statements) }
}
