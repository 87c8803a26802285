//! Makes exceptions travel. A `throw` sets a flag and returns. After each call that may throw, the
//! caller tests the flag, destroys its objects, and goes to a handler or returns in turn.

use typed_index_collections::{TiVec, ti_vec};

use crate::check::build;
use crate::intrinsic::Intrinsic;
use crate::ir::{
    Expr, ExprKind, FIRST_MADE_UP_LABEL, Function, FunctionId, LabelId, Local, LocalId, Program,
    Stmt, StmtKind,
};
use crate::source::Span;
use crate::types::{Scalar, Type};

/// The label at a function's end. Those of its steps follow it.
const END: LabelId = LabelId::new(2 * FIRST_MADE_UP_LABEL.index());

/// Where an exception goes from some place in a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExceptionLanding {
    /// An index into the function's steps.
    Step(usize),
    Handlers(LabelId),
    Caller,
}

/// Destroys one object on an exception's way.
#[derive(Clone, Debug)]
pub struct UnwindStep {
    pub action: Expr,
    pub next: ExceptionLanding,
}

/// Replaces each [`Intrinsic::Guarded`]. Functions from `first_on_device` on are the GPU's copies.
pub(crate) fn add_jumps(program: &mut Program, first_on_device: FunctionId) {
    let may_throw = throwers(program);
    let is_flag = |name: &str, span: Span| name == "__is_unwinding" && span.is_builtin();
    let flag = program.globals.position(|global| is_flag(&global.name, global.span));
    let Some(flag) = flag else { return };

    for (id, function) in program.functions.iter_mut_enumerated() {
        let Function { body: Some(body), locals, steps, span, .. } = function else { continue };
        let flag = Expr::new(ExprKind::Global(flag), Scalar::Bool, *span);
        let steps = std::mem::take(steps).into_iter().map(Some).collect();
        let mut jumps = JumpWriter { flag, locals, steps, leaves: false };
        body.rewrite_expressions(&mut |expr| {
            let ExprKind::Intrinsic(Intrinsic::Guarded(landing), inner) = &mut expr.kind else {
                return;
            };
            let landing = *landing;
            *expr = inner.remove(0);
            expr.rewrite(&mut |part| {
                let throws = match &part.kind {
                    ExprKind::Call(callee, _) if let ExprKind::Function(id) = callee.kind => {
                        may_throw[id]
                    }
                    kind => matches!(kind, ExprKind::Call(..)),
                };
                if throws && id < first_on_device {
                    jumps.test_after(part, landing);
                }
            });
        });
        if jumps.leaves
            && let StmtKind::Block(statements) = &mut body.kind
        {
            statements.push(Stmt { kind: StmtKind::Label(END), span: body.span.last() });
        }
    }
}

/// For each function, whether a call of it may end in an exception.
fn throwers(program: &Program) -> TiVec<FunctionId, bool> {
    let mut callers: TiVec<FunctionId, Vec<FunctionId>> =
        ti_vec![Vec::new(); program.functions.len()];
    let mut throwing = Vec::new();
    for (id, function) in program.functions.iter_enumerated() {
        if &*function.name == "__resume" && function.span.is_builtin() {
            throwing.push(id);
        }
        let Some(body) = &function.body else { continue };
        body.visit_expressions(&mut |expr| match &expr.kind {
            ExprKind::Call(callee, _) if let ExprKind::Function(callee) = callee.kind => {
                callers[callee].push(id)
            }
            ExprKind::Call(..) => throwing.push(id),
            _ => {}
        });
    }
    let mut may_throw = ti_vec![false; program.functions.len()];
    while let Some(id) = throwing.pop() {
        if !std::mem::replace(&mut may_throw[id], true) {
            throwing.append(&mut callers[id]);
        }
    }
    may_throw
}

/// Writes the tests of the flag, and the jumps after them, into one function.
struct JumpWriter<'f> {
    flag: Expr,
    locals: &'f mut TiVec<LocalId, Local>,
    /// Each step is written out where it is first needed, and jumped to from then on.
    steps: Vec<Option<UnwindStep>>,
    /// Some exception leaves the function, which then needs a label at its end.
    leaves: bool,
}

impl JumpWriter<'_> {
    fn test_after(&mut self, call: &mut Expr, landing: ExceptionLanding) {
        let span = call.span;
        let parts =
            [Expr { span, ..self.flag.clone() }, self.unwind(landing, span), build::nothing(span)];
        let test = Expr::new(ExprKind::Conditional(parts.into()), Type::VOID, span);
        let made = std::mem::replace(call, build::nothing(span));
        *call = if made.ty.is_void() {
            build::sequence(made, test)
        } else {
            let id = self.locals.push_and_get_key(Local::new("".into(), made.ty.clone(), span));
            let result = Expr::new(ExprKind::Local(id), made.ty.clone(), span);
            let store = build::assign(result.clone(), made, span);
            build::sequence(store, build::sequence(test, result))
        };
    }

    /// Destroys the objects from `landing` on, and then jumps to a handler or the function's end.
    /// The flag is clear meanwhile, because destructors and handlers may make calls of their own.
    fn unwind(&mut self, mut landing: ExceptionLanding, span: Span) -> Expr {
        let mark =
            |intrinsic| Expr::new(ExprKind::Intrinsic(intrinsic, Vec::new()), Type::VOID, span);
        let mut actions = vec![build::set(&self.flag, false)];
        let target = loop {
            match landing {
                ExceptionLanding::Handlers(label) => break label,
                ExceptionLanding::Caller => {
                    actions.push(build::set(&self.flag, true));
                    self.leaves = true;
                    break END;
                }
                ExceptionLanding::Step(index) => {
                    let label = LabelId::new(END.index() + 1 + index);
                    let Some(step) = self.steps[index].take() else { break label };
                    actions.extend([mark(Intrinsic::Label(label)), step.action]);
                    landing = step.next;
                }
            }
        };
        actions.push(mark(Intrinsic::Goto(target)));
        build::sequence_of(actions, span)
    }
}
