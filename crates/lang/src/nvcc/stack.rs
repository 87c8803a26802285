//! Host locals that are too large for a real stack. nvcc builds such a program, which then crashes.

use rustc_hash::FxHashMap;

use super::{Edit, Warning};
use crate::ast::Ident;
use crate::ir::{
    Expr, ExprKind, Function, FunctionId, Init, LocalId, Program, Side, Stmt, StmtKind,
};
use crate::source::Span;

/// What Linux and macOS give the main thread.
const STACK_BYTES: u64 = 8 << 20;
/// Longer chains of calls are not followed.
const MAX_DEPTH: usize = 64;

/// The stack that some code needs, and its largest variable.
#[derive(Clone, Copy, Default)]
struct StackNeed {
    bytes: u64,
    largest: Option<StackVariable>,
}

/// One local on the stack.
#[derive(Clone, Copy)]
struct StackVariable {
    function: FunctionId,
    local: LocalId,
    bytes: u64,
    /// The local's declaration, if `static` before that changes nothing else.
    plain_declaration: Option<Span>,
}

impl StackNeed {
    /// What both need at the same time.
    fn plus(self, other: Self) -> Self {
        let largest = other.largest.into_iter().chain(self.largest).max_by_key(|local| local.bytes);
        Self { bytes: self.bytes.saturating_add(other.bytes), largest }
    }

    /// What both need one after the other.
    fn or(self, other: Self) -> Self {
        if other.bytes > self.bytes { other } else { self }
    }
}

/// Works out how much stack each function needs, with its callees.
struct StackEstimator<'p> {
    program: &'p Program,
    needs: FxHashMap<FunctionId, StackNeed>,
}

impl StackEstimator<'_> {
    fn of_call(&mut self, id: FunctionId, depth: usize) -> StackNeed {
        let function = &self.program.functions[id];
        let is_on_host = matches!(function.side, Side::Host | Side::Both);
        let Some(body) = &function.body else { return StackNeed::default() };
        if !is_on_host || depth >= MAX_DEPTH {
            return StackNeed::default();
        }
        if let Some(known) = self.needs.get(&id) {
            return *known;
        }

        // A recursive call counts as nothing.
        self.needs.insert(id, StackNeed::default());
        let mut deepest = StackNeed::default();
        for callee in self.program.named_by(id) {
            deepest = deepest.or(self.of_call(callee, depth + 1));
        }
        let frame = FrameEstimator { id, function, values: FxHashMap::default() }.need(body);
        let need = frame.plus(deepest);
        self.needs.insert(id, need);
        need
    }
}

/// Works out how much stack one function needs for its own locals.
struct FrameEstimator<'p> {
    id: FunctionId,
    function: &'p Function,
    /// The variables that keep a known value, from which an array's length may follow.
    values: FxHashMap<LocalId, u64>,
}

impl FrameEstimator<'_> {
    /// Blocks that follow one another may share their room.
    fn need(&mut self, stmt: &Stmt) -> StackNeed {
        let mut own = StackNeed::default();
        let mut inner = StackNeed::default();
        for part in stmt.parts().1 {
            match &part.kind {
                StmtKind::Declare(locals) => own = own.plus(self.declare(locals, part.span)),
                _ => inner = inner.or(self.need(part)),
            }
        }
        own.plus(inner)
    }

    fn declare(&mut self, locals: &[(LocalId, Init)], span: Span) -> StackNeed {
        let is_plain = &*self.function.name == "main"
            && locals.iter().all(|(_, init)| matches!(init, Init::None));
        let mut need = StackNeed::default();
        for (id, init) in locals {
            let local = &self.function.locals[*id];
            let mut bytes = local.ty.size().unwrap_or(0);
            match init {
                Init::Bytes(size) => bytes = self.value(size).unwrap_or(0),
                Init::Value(value) if !local.reassigned && !local.address_taken => {
                    self.values.extend(self.value(value).map(|bits| (*id, bits)));
                }
                _ => {}
            }
            let plain_declaration = is_plain.then_some(span);
            let variable =
                StackVariable { function: self.id, local: *id, bytes, plain_declaration };
            need = need.plus(StackNeed { bytes, largest: Some(variable) });
        }
        need
    }

    fn value(&self, expr: &Expr) -> Option<u64> {
        match &expr.kind {
            ExprKind::Constant(bits) => Some(*bits),
            ExprKind::Local(id) => self.values.get(id).copied(),
            ExprKind::Retype(inner) => self.value(inner),
            ExprKind::Op(op, operands) => {
                let mut values = [0; 3];
                for (value, operand) in values.iter_mut().zip(operands) {
                    *value = self.value(operand)?;
                }
                Some(op.evaluate(values))
            }
            _ => None,
        }
    }
}

pub fn check(program: &Program) -> Option<Warning> {
    let need = StackEstimator { program, needs: FxHashMap::default() }.of_call(program.entry, 0);
    let largest = need.largest.filter(|_| need.bytes >= STACK_BYTES)?;
    let local = &program.functions[largest.function].locals[largest.local];
    if local.span.is_builtin() {
        return None;
    }

    let megabytes = need.bytes as f64 / f64::from(1 << 20);
    let message = format!(
        "built with nvcc, this would crash: with `{}`, local variables take {megabytes:.1} MB of a \
         stack of 8",
        local.name,
    );
    let hint = "make large arrays `static`, or allocate them with `malloc` or `std::vector`";
    let fix = largest.plain_declaration.map(|span| Edit::before(span, "static "));
    let warning = Warning { message, ..Warning::new(local.span, "", hint) };
    Some(warning.fixed_by(&Ident::new(&local.name, local.span), Vec::from_iter(fix)))
}
