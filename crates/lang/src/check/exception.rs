//! `try`, `catch` and `throw`, on top of `exceptions.cuh`. [`crate::unwinding`] adds the jumps.
//!
//! In a program without a `try`, every `throw` ends the run, and none of this is needed.

use super::lifetime::Cleanup;
use super::variable::DeclaredVariable;
use super::{Checker, build};
use crate::ast::{self, CatchHandler, Keywords};
use crate::diagnostic::{Error, Result, bail};
use crate::intrinsic::Intrinsic;
use crate::ir::{Expr, ExprKind, LabelId, Side, Stmt, StmtKind};
use crate::source::Span;
use crate::types::{Scalar, Type, TypeKind};
use crate::unwinding::{ExceptionLanding, UnwindStep};

/// What one function needs for the exceptions that pass through it.
#[derive(Default)]
pub struct Unwinding {
    /// For each open `try`, the label of its handlers and how many objects are alive before it.
    tries: Vec<(LabelId, usize)>,
    pub steps: Vec<UnwindStep>,
}

impl Checker<'_> {
    /// Marks an outermost expression with what to do if one of its calls throws.
    pub(super) fn guarded(&mut self, expr: Expr, temporaries: &[Cleanup]) -> Expr {
        let is_on_host = matches!(self.body.side, Side::Host | Side::Both) && !self.at_file_level();
        let is_call = |inner: &Expr| matches!(inner.kind, ExprKind::Call(..));
        if !self.catches || !is_on_host || !expr.any(&is_call) {
            return expr;
        }

        let Unwinding { tries, steps } = &mut self.body.unwinding;
        let (mut landing, kept) = match tries.last() {
            Some(&(label, kept)) => (ExceptionLanding::Handlers(label), kept),
            None => (ExceptionLanding::Caller, 0),
        };
        let mut add_step = |action: Expr, next: ExceptionLanding| {
            steps.push(UnwindStep { action, next });
            ExceptionLanding::Step(steps.len() - 1)
        };

        // Each object's step leads on to that of the object before it, and is made only once.
        let alive = &mut self.body.cleanups[kept..];
        let newest_known = alive.iter().rposition(|cleanup| cleanup.landing.is_some());
        for cleanup in &mut alive[newest_known.unwrap_or(0)..] {
            landing = cleanup.landing.unwrap_or_else(|| add_step(cleanup.action.clone(), landing));
            cleanup.landing = Some(landing);
        }
        for temporary in temporaries {
            landing = add_step(temporary.if_made(expr.span), landing);
        }

        let ty = expr.ty.clone();
        let span = expr.span;
        build::intrinsic(Intrinsic::Guarded(landing), vec![expr], ty, span)
    }

    pub(super) fn throw(&mut self, value: Option<&ast::Expr>, span: Span) -> Result<Expr> {
        let value = match value {
            _ if !self.catches || matches!(self.body.side, Side::Device | Side::Kernel) => {
                // What is thrown does not matter to the run, but nvcc wants its header.
                if let Some(value) = value {
                    _ = self.unevaluated(value);
                }
                return self.call_builtin("__throw", Vec::new(), span);
            }
            None => return self.call_builtin("__rethrow", Vec::new(), span),
            Some(value) => self.expression(value)?,
        };
        let ty = value.ty.decayed();
        let Some(size) = ty.size() else { bail!(value.span, "a `{ty}` cannot be thrown") };
        let value = self.convert(value, &ty)?;
        let types = self.types_that_catch(&ty, span);

        let pointer = self.new_temporary(ty.pointer_to(), span);
        let size = build::constant(size, Scalar::ULong, span);
        let memory = self.call_builtin("malloc", vec![size], span)?;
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

    /// A table that ends with a zero, and has a pair for each type that catches `ty`: the number of
    /// that type, and its offset in a `ty`.
    fn types_that_catch(&mut self, ty: &Type, span: Span) -> Expr {
        let mut views = vec![(ty.clone(), 0)];
        views.extend(ty.pointee().map(|target| (target.qualified(true, false).pointer_to(), 0)));
        if let Some(class) = ty.class() {
            for base in self.lineage(class) {
                let offset = self.base_offset(class, base).unwrap_or(0);
                views.push((self.classes[base].ty.clone(), offset));
            }
        }

        let mut words = Vec::new();
        for (view, offset) in &views {
            words.extend([self.type_number(view), *offset]);
        }
        words.push(0);

        let array = TypeKind::Array(Type::from(Scalar::Long).into(), Some(words.len() as u64));
        let bytes = words.into_iter().flat_map(u64::to_le_bytes).collect();
        self.add_literal("".into(), array.into(), bytes, span)
    }

    pub(super) fn try_statement(
        &mut self,
        body: &ast::Stmt,
        handlers: &[CatchHandler],
        span: Span,
    ) -> Result<StmtKind> {
        if matches!(self.body.side, Side::Device | Side::Kernel) {
            bail!(span, "device code has no exceptions"; "return an error code, or use `assert`");
        } else if self.body.side == Side::Both {
            return Err(Error::unsupported(span, "`try` in a function for both sides is"));
        }

        let start = self.body.jumps.made_up_label();
        let end = self.body.jumps.made_up_label();
        self.body.unwinding.tries.push((start, self.body.cleanups.len()));
        let tried = self.block_between("__enter_try", "__leave_try", body.span, |checker| {
            Ok(vec![*checker.substatement(body)])
        });
        self.body.unwinding.tries.pop();

        let statement = |kind| Stmt { kind, span: body.span.last() };
        let mut statements =
            vec![tried?, statement(StmtKind::Goto(end)), statement(StmtKind::Label(start))];
        for handler in handlers {
            let (matches, handling) = self.in_new_scope(|checker| checker.handler(handler))?;
            statements.push(build::when(matches, vec![handling, statement(StmtKind::Goto(end))]));
        }

        // An exception that no handler takes goes on outwards.
        let resume = self.call_builtin("__resume", Vec::new(), span)?;
        statements.push(build::statement(self.end_full_expression(resume)));
        statements.push(statement(StmtKind::Label(end)));
        Ok(StmtKind::Block(statements))
    }

    /// Whether a handler takes the exception in flight, and what it then does.
    fn handler(&mut self, handler: &CatchHandler) -> Result<(Expr, Stmt)> {
        let caught = handler.caught.as_ref();
        let span = caught.map_or(handler.body.span, |caught| caught.specifiers.span);
        let declared = caught.map(|caught| self.type_name(caught)).transpose()?;
        let object = declared.as_ref().map(|ty| ty.referent().unwrap_or(ty).unqualified());

        // No type has the number 0, which stands for `catch (...)`.
        let number = object.as_ref().map_or(0, |ty| self.type_number(ty));
        let number = build::constant(number, Scalar::Long, span);
        let address = self.new_temporary(Type::VOID.pointer_to(), span);
        let found = self.call_builtin("__caught_as", vec![number], span)?;
        let matches = build::convert(build::assign(address.clone(), found, span), Scalar::Bool);

        let handle = |checker: &mut Self| {
            let mut statements = Vec::new();
            if let Some(name) = caught.and_then(|caught| caught.declarator.name.as_ref())
                && let Some(ty) = declared
                && let Some(object) = object
            {
                let thrown = build::deref(build::retype(address, object.pointer_to()), span);
                let value = Some(checker.convert(thrown, &ty)?);
                let keywords = Keywords::default();
                let variable = DeclaredVariable { name, ty, keywords, initializer: None, value };
                let local = checker.local(variable, &[])?;
                statements.push(Stmt { kind: StmtKind::Declare(vec![local]), span });
            }
            statements.push(*checker.substatement(&handler.body));
            Ok(statements)
        };
        let handling =
            self.block_between("__enter_catch", "__leave_catch", handler.body.span, handle)?;
        Ok((matches, handling))
    }

    /// A block that starts by calling the builtin `enter`, and calls `leave` however it ends.
    fn block_between(
        &mut self,
        enter: &str,
        leave: &str,
        span: Span,
        inside: impl FnOnce(&mut Self) -> Result<Vec<Stmt>>,
    ) -> Result<Stmt> {
        let mut statements = vec![build::statement(self.call_builtin(enter, Vec::new(), span)?)];
        let leave = self.call_builtin(leave, Vec::new(), span.last())?;

        let kept = self.open_block(Vec::new());
        self.body.cleanups.push(Cleanup::new(None, leave));
        let inner = inside(self);
        let ends = self.close_block(kept, span);

        statements.extend(inner?);
        statements.extend(ends);
        Ok(build::block(statements, span))
    }

    /// Makes a constructor destroy a member that it has made, should it throw later on.
    pub(super) fn destroy_if_thrown(&mut self, member: Expr) -> Result<()> {
        if self.catches
            && let Some(action) = self.destroy(member)?
        {
            let cleanup = Cleanup { is_only_for_exceptions: true, ..Cleanup::new(None, action) };
            self.body.cleanups.push(cleanup);
        }
        Ok(())
    }
}
