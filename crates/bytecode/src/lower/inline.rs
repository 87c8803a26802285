//! Calls that are replaced by what they do: `v[i]` and `block.sync()` then cost, and are reported,
//! as the `p[i]` and `__syncthreads()` that they stand for.

use warpscope_lang::ir::{Expr, ExprKind, Function, FunctionId, Local, StmtKind};

use super::Lowering;
use super::place::ValuePlace;
use crate::{Processor, shape};

/// How deeply replaced calls may lie inside each other.
const MAX_DEPTH: usize = 6;

/// What a function does, if that is one expression on its parameters as they were passed.
fn only_expression(function: &Function) -> Option<&Expr> {
    let StmtKind::Block(statements) = &function.body.as_ref()?.kind else { return None };
    let [only] = statements.as_slice() else { return None };
    let expr = match &only.kind {
        StmtKind::Return(Some(value)) => value,
        StmtKind::Expr(effect) if function.result.is_void() => effect,
        _ => return None,
    };

    let stays_as_passed =
        |local: &Local| !local.address_taken && !local.reassigned && shape::in_registers(&local.ty);
    let has_only_parameters = function.locals.len() == function.parameter_count;
    let is_plain = has_only_parameters && function.locals.iter().all(stays_as_passed);
    let returns_in_registers = function.result.is_void() || shape::in_registers(&function.result);
    (is_plain && returns_in_registers).then_some(expr)
}

impl<'p> Lowering<'_, 'p> {
    /// A function's expression, if it may stand for the call.
    pub(super) fn inlinable(&self, call: &Expr) -> Option<(FunctionId, &'p Expr)> {
        let ExprKind::Call(callee, _) = &call.kind else { return None };
        let ExprKind::Function(id) = callee.kind else { return None };
        let function = &self.linker.program.functions[id];
        // A user's device functions stay calls, so that people can step into them.
        let is_stepped_into = !function.span.is_builtin() && self.processor == Processor::Device;
        if is_stepped_into || self.inlined.len() >= MAX_DEPTH || self.inlined.contains(&id) {
            return None;
        }
        Some((id, only_expression(function)?))
    }

    /// Runs `lower` with a call's arguments as the locals of the function that it calls.
    pub(super) fn inline<T>(
        &mut self,
        id: FunctionId,
        call: &Expr,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let arguments =
            if let ExprKind::Call(_, arguments) = &call.kind { &arguments[..] } else { &[] };
        let source = &self.linker.program.functions[id];
        self.require_side(source.side);
        let assigns = call.has_assignment();
        let mut locals = vec![None; arguments.len()];
        for index in self.argument_order(arguments.len()) {
            locals[index] =
                Some(ValuePlace::Registers(self.value_or_copy(&arguments[index], assigns)));
        }

        let outer_source = std::mem::replace(&mut self.source, source);
        let outer_locals = std::mem::replace(&mut self.locals, locals.into());
        self.inlined.push(id);
        let result = lower(self);
        self.inlined.pop();
        self.source = outer_source;
        self.locals = outer_locals;
        result
    }
}
