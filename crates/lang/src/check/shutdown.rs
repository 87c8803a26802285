//! Destroying static objects at the end, the one that was made last first.
//!
//! Each such object has a number, and a variable with the number of the object made before it.
//! Together those are a list, which a routine works through when the program ends.

use typed_index_collections::ti_vec;

use super::{Checker, build};
use crate::intrinsic::{Intrinsic, LibraryFunction};
use crate::ir::{Expr, ExprKind, FunctionId, GlobalSpace, LabelId, Local, LocalId, Stmt, StmtKind};
use crate::source::Span;
use crate::types::Scalar;

/// The static objects that need destroying.
#[derive(Default)]
pub struct Shutdown {
    /// The variable with the number of the newest object, or zero.
    newest: Option<Expr>,
    /// For each object from number 1 on, the statements that take it off the list and destroy it.
    steps: Vec<[Stmt; 2]>,
}

impl Checker<'_> {
    /// Registers the `destruction` of an object, and gives the statements that put the object on
    /// the list. Those must run once it is made.
    pub(super) fn destroy_at_exit(&mut self, destruction: Stmt) -> Vec<Stmt> {
        let span = destruction.span;
        let known = self.shutdown.newest.take();
        let mut variable =
            || self.add_global("".into(), Scalar::Int.into(), GlobalSpace::Host, span);
        let newest = known.unwrap_or_else(&mut variable);
        let earlier = variable();
        self.shutdown.newest = Some(newest.clone());

        let assign = |to: &Expr, from: &Expr| {
            build::statement(build::assign(to.clone(), from.clone(), span))
        };
        self.shutdown.steps.push([assign(&newest, &earlier), destruction]);
        let number = build::constant(self.shutdown.steps.len() as u64, Scalar::Int, span);
        vec![assign(&earlier, &newest), assign(&newest, &number)]
    }

    /// Makes the end of `main`, and each `exit` in the program, destroy the static objects first.
    pub(super) fn add_shutdown(&mut self, span: Span) {
        let Shutdown { newest: Some(newest), steps } = std::mem::take(&mut self.shutdown) else {
            return;
        };
        let routine = self.shutdown_routine(newest, steps, span);

        for function in &mut self.program.functions {
            let Some(body) = &mut function.body else { continue };
            body.rewrite_expressions(&mut |expr| {
                // The built-in headers' own call is that of `abort`, which destroys nothing.
                if let ExprKind::Intrinsic(Intrinsic::Library(LibraryFunction::Exit), arguments) =
                    &mut expr.kind
                    && !expr.span.is_builtin()
                {
                    let status = std::mem::take(arguments);
                    let callee = build::function(routine, expr.span);
                    arguments.push(build::call(callee, status, Scalar::Int, expr.span));
                }
            });
        }
    }

    /// Adds the function that destroys the objects on the list. It takes the exit status and gives
    /// it back, so that a call of it can stand around the argument of `exit`.
    fn shutdown_routine(&mut self, newest: Expr, steps: Vec<[Stmt; 2]>, span: Span) -> FunctionId {
        let statement = |kind| Stmt { kind, span };
        let cases = (1..=steps.len()).map(|number| (number as u64, LabelId::new(number))).collect();
        let mut arms = Vec::new();
        for (number, step) in (1..).zip(steps) {
            arms.push(statement(StmtKind::Label(LabelId::new(number))));
            arms.extend(step);
            arms.push(statement(StmtKind::Break));
        }

        // This is `while (newest) switch (newest) { … }`.
        let body = statement(StmtKind::Block(arms)).into();
        let choice = StmtKind::Switch { value: newest.clone(), cases, default: None, body };
        let condition = Some(build::convert(newest, Scalar::Bool));
        let repeat = StmtKind::Loop {
            condition,
            step: None,
            body: statement(choice).into(),
            tests_first: true,
        };

        let status = Expr::new(ExprKind::Local(LocalId::new(0)), Scalar::Int, span);
        let statements = vec![statement(repeat), statement(StmtKind::Return(Some(status)))];
        let locals = ti_vec![Local::new("".into(), Scalar::Int.into(), span)];
        let routine = self.add_routine(locals, 1, statements, span);
        self.program.functions[routine].result = Scalar::Int.into();
        routine
    }
}
