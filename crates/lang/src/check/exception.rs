//! `try`, `catch` and `throw`, on top of `exceptions.cuh`. [`crate::unwinding`] adds the jumps.
//!
//! In a program without a `try`, every `throw` ends the run, and none of this is needed.

use super::lifetime::Cleanup;
use super::variable::Variable;
use super::{Checker, build};
use crate::ast::{self, Handler};
use crate::diagnostic::{Error, Result, bail};
use crate::intrinsic::Intrinsic;
use crate::ir::{Expr, ExprKind, Initial, LabelId, Side, Space, Stmt, StmtKind};
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};
use crate::unwinding::{Landing, Step};

/// What one function needs for the exceptions that pass through it.
#[derive(Default)]
pub struct Unwinding {
    /// For each open `try`, the label of its handlers and how many objects are alive before it.
    tries: Vec<(LabelId, usize)>,
    pub steps: Vec<Step>,
}

impl Checker<'_> {
    /// Marks an outermost expression with what to do if one of its calls throws.
    pub(super) fn guarded(&mut self, expr: Expr, temporaries: &[Cleanup]) -> Expr {
        let is_on_host = matches!(self.body.side, Side::Host | Side::Both) && !self.at_file_level();
        if !self.catches || !is_on_host || !expr.any(&|it| matches!(it.kind, ExprKind::Call(..))) {
            return expr;
        }
        let Unwinding { tries, steps } = &mut self.body.unwinding;
        let (mut landing, kept) = match tries.last() {
            Some(&(label, kept)) => (Landing::Handlers(label), kept),
            None => (Landing::Caller, 0),
        };
        let mut add_step = |action: Expr, next: Landing| {
            steps.push(Step { action, next });
            Landing::Step(steps.len() - 1)
        };
        let alive = &mut self.body.cleanups[kept..];
        let newest_known = alive.iter().rposition(|cleanup| cleanup.landing.is_some());
        for cleanup in &mut alive[newest_known.unwrap_or(0)..] {
            landing = cleanup.landing.unwrap_or_else(|| add_step(cleanup.action.clone(), landing));
            cleanup.landing = Some(landing);
        }
        for temporary in temporaries {
            landing = add_step(temporary.if_made(expr.span), landing);
        }
        let (ty, span) = (expr.ty.clone(), expr.span);
        Expr::new(ExprKind::Intrinsic(Intrinsic::Guarded(landing), vec![expr]), ty, span)
    }

    pub(super) fn throw(&mut self, value: Option<&ast::Expr>, span: Span) -> Result<Expr> {
        let value = match value {
            _ if !self.catches || matches!(self.body.side, Side::Device | Side::Kernel) => {
                // What is thrown does not matter to the run, but nvcc wants its header.
                _ = value.map(|value| self.unevaluated(value));
                return self.call_builtin("__throw", Vec::new(), span);
            }
            None => return self.call_builtin("__rethrow", Vec::new(), span),
            Some(value) => self.expression(value)?,
        };
        let ty = value.ty.decayed();
        let Some(size) = ty.size() else { bail!(value.span, "a `{ty}` cannot be thrown") };
        let value = self.convert(value, &ty)?;
        let types = self.types_that_catch(&ty, span);

        let pointer = self.new_local("".into(), ty.pointer_to(), span);
        let memory =
            self.call_builtin("malloc", vec![build::constant(size, Scalar::ULong, span)], span)?;
        let steps = vec![
            build::assign(pointer.clone(), build::retype(memory, pointer.ty.clone()), span),
            self.emplace(build::deref(pointer.clone(), span), value),
            self.call_builtin("__raise", vec![pointer, types], span)?,
        ];
        Ok(build::sequence_of(steps, span))
    }

    /// A number for each type, from 1 on.
    fn type_number(&mut self, ty: &Type) -> u64 {
        // Each file of a program has its own copy of a class.
        let is_same = |known: &Type| {
            known.kind == ty.kind
                || self.linkage.roots.len() > 1 && known.declare("") == ty.declare("")
        };
        let known = self.numbered_types.iter().position(is_same);
        let index = known.unwrap_or_else(|| {
            self.numbered_types.push(ty.clone());
            self.numbered_types.len() - 1
        });
        index as u64 + 1
    }

    /// A table of pairs, ended by zero: the number of a type that catches `ty`, and its offset in one.
    fn types_that_catch(&mut self, ty: &Type, span: Span) -> Expr {
        let mut views = vec![(ty.clone(), 0)];
        views.extend(ty.pointee().map(|target| (target.qualified(true, false).pointer_to(), 0)));
        if let Some(class) = ty.class() {
            for base in self.lineage(class) {
                views.push((
                    self.classes[base].ty.clone(),
                    self.base_offset(class, base).unwrap_or(0),
                ));
            }
        }
        let numbers = views.iter().flat_map(|(view, offset)| [self.type_number(view), *offset]);
        let bytes: Vec<_> = numbers.chain([0]).flat_map(u64::to_le_bytes).collect();
        let array = TypeKind::Array(Type::from(Scalar::Long).into(), Some(bytes.len() as u64 / 8));
        let table = self.add_global("".into(), array.into(), Space::Literal, span);
        if let Some(global) = self.program.globals.last_mut() {
            global.initial = vec![(0, Initial::Bytes(bytes))];
        }
        table
    }

    pub(super) fn attempt(
        &mut self,
        body: &ast::Stmt,
        handlers: &[Handler],
        span: Span,
    ) -> Result<StmtKind> {
        if matches!(self.body.side, Side::Device | Side::Kernel) {
            bail!(span, "device code has no exceptions"; "return an error code, or use `assert`");
        } else if self.body.side == Side::Both {
            return Err(Error::unsupported(span, "`try` in a function for both sides is"));
        }
        let [start, end] = [(); 2].map(|()| self.body.jumps.made_up_label());
        self.body.unwinding.tries.push((start, self.body.cleanups.len()));
        let tried = self.between("__enter_try", "__leave_try", body.span, |checker| {
            Ok(vec![*checker.nested(body)])
        });
        self.body.unwinding.tries.pop();

        let statement = |kind| Stmt { kind, span: body.span.last() };
        let mut statements =
            vec![tried?, statement(StmtKind::Goto(end)), statement(StmtKind::Label(start))];
        for handler in handlers {
            let (matches, handling) = self.scoped(|checker| checker.handler(handler))?;
            statements.push(build::when(matches, vec![handling, statement(StmtKind::Goto(end))]));
        }
        let resume = self.call_builtin("__resume", Vec::new(), span)?;
        statements.push(build::statement(self.full(resume)));
        statements.push(statement(StmtKind::Label(end)));
        Ok(StmtKind::Block(statements))
    }

    /// Whether a handler takes the exception in flight, and what it then does.
    fn handler(&mut self, handler: &Handler) -> Result<(Expr, Stmt)> {
        let span = handler.caught.as_ref().map_or(handler.body.span, |it| it.specifiers.span);
        let declared = handler.caught.as_ref().map(|caught| self.type_name(caught)).transpose()?;
        let object = declared.as_ref().map(|ty| ty.referent().unwrap_or(ty).unqualified());
        let number = object.as_ref().map_or(0, |ty| self.type_number(ty));
        let address = self.new_local("".into(), Type::VOID.pointer_to(), span);
        let found = self.call_builtin(
            "__caught_as",
            vec![build::constant(number, Scalar::Long, span)],
            span,
        )?;
        let matches = build::convert(build::assign(address.clone(), found, span), Scalar::Bool);

        let handling =
            self.between("__enter_catch", "__leave_catch", handler.body.span, |checker| {
                let mut statements = Vec::new();
                let name =
                    handler.caught.as_ref().and_then(|caught| caught.declarator.name.as_ref());
                if let (Some(name), Some(ty), Some(object)) = (name, declared, object) {
                    let thrown = build::deref(build::retype(address, object.pointer_to()), span);
                    let value = Some(checker.convert(thrown, &ty)?);
                    let variable = Variable {
                        name,
                        ty,
                        keywords: Default::default(),
                        initializer: None,
                        value,
                    };
                    statements.push(Stmt {
                        kind: StmtKind::Declare(vec![checker.local(variable, &[])?]),
                        span,
                    });
                }
                statements.push(*checker.nested(&handler.body));
                Ok(statements)
            })?;
        Ok((matches, handling))
    }

    /// A block that starts by calling the builtin `enter`, and calls `leave` however it ends.
    fn between(
        &mut self,
        enter: &str,
        leave: &str,
        span: Span,
        inside: impl FnOnce(&mut Self) -> Result<Vec<Stmt>>,
    ) -> Result<Stmt> {
        let mut statements = vec![build::statement(self.call_builtin(enter, Vec::new(), span)?)];
        let leave = self.call_builtin(leave, Vec::new(), span.last())?;
        let outside = self.body.cleanups.len();
        self.body.jumps.blocks.push((outside, Vec::new()));
        self.body.cleanups.push(Cleanup::new(None, leave));
        let inner = inside(self);
        self.body.jumps.blocks.pop();
        let ends = self.end_objects(outside, span);
        statements.extend(inner?);
        statements.extend(ends);
        Ok(Stmt { kind: StmtKind::Block(statements), span })
    }

    /// A constructor that throws destroys the members that it has made.
    pub(super) fn destroy_if_thrown(&mut self, member: Expr) -> Result<()> {
        if self.catches
            && let Some(action) = self.destroy(member)?
        {
            self.body
                .cleanups
                .push(Cleanup { is_only_for_exceptions: true, ..Cleanup::new(None, action) });
        }
        Ok(())
    }
}
