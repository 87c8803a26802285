//! Calls that are replaced by what they do: `v[i]` and `block.sync()` then cost, and are reported,
//! as the `p[i]` and `__syncthreads()` that they stand for.

use warpscope_lang::ir::{Expr, ExprKind, Function, FunctionId, StmtKind};

use super::Lowering;
use super::place::Place;
use crate::{Processor, Reg, shape};

const MAX_DEPTH: usize = 6;

/// What a function does, if that is one expression on its parameters as they were passed.
fn only_expression(function: &Function) -> Option<&Expr> {
    let StmtKind::Block(statements) = &function.body.as_ref()?.kind else { return None };
    let is_plain = function.locals.len() == function.parameter_count
        && function
            .locals
            .iter()
            .all(|it| !it.address_taken && !it.reassigned && shape::in_registers(&it.ty));
    match statements.as_slice() {
        [only] if let StmtKind::Return(Some(value)) = &only.kind => Some(value),
        [only] if let (StmtKind::Expr(effect), true) = (&only.kind, function.result.is_void()) => {
            Some(effect)
        }
        _ => None,
    }
    .filter(|_| is_plain && (function.result.is_void() || shape::in_registers(&function.result)))
}

impl<'p> Lowering<'_, 'p> {
    /// A function's expression, if it may stand for the call. On the GPU, people step into their own.
    pub(super) fn inlinable(&self, call: &Expr) -> Option<(FunctionId, &'p Expr)> {
        let ExprKind::Call(callee, _) = &call.kind else { return None };
        let ExprKind::Function(id) = callee.kind else { return None };
        let function = &self.linker.program.functions[id];
        let may = (function.span.is_builtin() || self.processor == Processor::Host)
            && self.inlined.len() < MAX_DEPTH;
        only_expression(function)
            .filter(|_| may && !self.inlined.contains(&id))
            .map(|expr| (id, expr))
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
        self.require_side_of(id);
        let has_effects = call.any(&|it| matches!(it.kind, ExprKind::Assign { .. }));
        let mut registers = vec![Reg::ZERO; arguments.len()];
        for index in self.argument_order(arguments.len()) {
            let copy = has_effects.then(|| self.temporary(shape::rows(&arguments[index].ty)));
            registers[index] = self.value(&arguments[index], copy);
        }
        let locals = registers.into_iter().map(|it| Some(Place::Registers(it))).collect();
        let source = &self.linker.program.functions[id];
        let outer = (
            std::mem::replace(&mut self.source, source),
            std::mem::replace(&mut self.locals, locals),
        );
        self.inlined.push(id);
        let result = lower(self);
        self.inlined.pop();
        (self.source, self.locals) = outer;
        result
    }
}
