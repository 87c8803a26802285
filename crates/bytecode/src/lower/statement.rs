//! Statements and branches.

use rustc_hash::FxHashSet;
use warpscope_lang::ir::{
    Expr, ExprKind, Init, LabelId, LocalId, Side, Stmt, StmtKind, is_made_up,
};
use warpscope_lang::ops::Op;
use warpscope_lang::types::Scalar;

use super::place::{MemoryPlace, ValuePlace};
use super::{Label, LoweredLabel, Lowering};
use crate::{
    Comparison, Instruction, LocalAllocation, Processor, Reg, SiteKind, SwitchTable, shape,
};

impl Lowering<'_, '_> {
    /// A function's outermost block, whose variables last until its end.
    pub(super) fn body(&mut self, body: &Stmt) {
        self.backward_targets = backward_targets(body);
        // Temporaries that the checker made have no declaration.
        for id in self.source.locals.keys().skip(self.source.parameter_count) {
            if self.source.locals[id].name.is_empty() {
                self.storage(id, None);
            }
        }
        self.objects.clear();
        match &body.kind {
            StmtKind::Block(statements) => self.statements(statements),
            _ => self.statement(body),
        }
    }

    fn statements(&mut self, statements: &[Stmt]) {
        for stmt in statements {
            self.statement(stmt);
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        let outer_free = self.free;
        let outer_scope = self.origin.scope;
        let outer_objects = self.objects.len();
        match &stmt.kind {
            StmtKind::Expr(expr) => {
                self.start_site(SiteKind::Plain, stmt.span);
                self.discard(expr);
            }
            StmtKind::Declare(locals) => return self.declaration(stmt, locals),
            StmtKind::Block(statements) => self.statements(statements),
            StmtKind::If { condition, then, otherwise } => {
                self.choose(condition, then, otherwise.as_deref())
            }
            StmtKind::Loop { condition, step, body, tests_first } => {
                self.repeat(stmt, condition.as_ref(), step.as_ref(), body, *tests_first);
            }
            StmtKind::Switch { value, cases, default, body } => {
                self.switch(value, cases, *default, body)
            }
            StmtKind::Label(id) => {
                let label = self.named(*id);
                self.bind(label);
                for allocation in self.skipped_objects(*id) {
                    self.emit(Instruction::Allocate(LocalAllocation {
                        may_exist: true,
                        ..allocation
                    }));
                }
            }
            StmtKind::Goto(id) => {
                let label = self.named(*id);
                self.leave(SiteKind::Goto, stmt, Some(label));
            }
            StmtKind::Break => self.leave(SiteKind::Break, stmt, self.breaks.last().copied()),
            StmtKind::Continue => {
                self.leave(SiteKind::Continue, stmt, self.continues.last().copied())
            }
            StmtKind::Return(value) => {
                self.start_site(SiteKind::Return, stmt.span);
                if let Some(value) = value {
                    self.result(value);
                }
                if self.source.side == Side::Kernel {
                    self.emit(Instruction::Exit);
                } else {
                    self.jump(self.end);
                }
            }
        }

        self.free = outer_free;
        self.origin.scope = outer_scope;
        self.origin.starts_site = false;
        self.objects.truncate(outer_objects);
    }

    fn choose(&mut self, condition: &Expr, then: &Stmt, otherwise: Option<&Stmt>) {
        let skip = self.label();
        let end = self.label();
        self.test(SiteKind::If, condition, false, skip);
        self.statement(then);
        if otherwise.is_some() {
            self.jump(end);
        }
        self.bind(skip);
        if let Some(otherwise) = otherwise {
            self.statement(otherwise);
        }
        self.bind(end);
    }

    fn leave(&mut self, kind: SiteKind, stmt: &Stmt, to: Option<Label>) {
        self.start_site(kind, stmt.span);
        self.jump(to.unwrap_or(self.end));
    }

    pub(super) fn named(&mut self, id: LabelId) -> Label {
        let objects_before = self.linker.code.objects.len() as u32;
        let fresh = LoweredLabel { label: self.label(), objects_before };
        self.named_labels.entry(id).or_insert(fresh).label
    }

    /// The objects in scope at a label whose making some jump to it may have passed over.
    fn skipped_objects(&self, id: LabelId) -> Vec<LocalAllocation> {
        let first_after_jump = self.named_labels[&id].objects_before;
        let first = match id {
            _ if is_made_up(id) => self.objects.len(),
            _ if self.backward_targets.contains(&id) => 0,
            _ => self.objects.partition_point(|allocation| allocation.object < first_after_jump),
        };
        self.objects[first..].to_vec()
    }

    fn result(&mut self, value: &Expr) {
        let place = match &self.source.result {
            ty if ty.is_void() => return self.discard(value),
            ty if shape::in_registers(ty) => ValuePlace::Registers(Reg(0)),
            _ => ValuePlace::Memory(MemoryPlace::at(Reg(0))),
        };
        self.initialize(&place, value);
    }

    fn declaration(&mut self, stmt: &Stmt, locals: &[(LocalId, Init)]) {
        self.start_site(SiteKind::Plain, stmt.span);
        for (id, init) in locals {
            let bytes =
                if let Init::Bytes(bytes) = init { Some(self.value(bytes, None)) } else { None };
            let local = &self.source.locals[*id];
            let place = self.at(local.span, |lowering| lowering.storage(*id, bytes));
            let free = self.free;
            match (init, &place) {
                (Init::Value(value), _) => self.initialize(&place, value),
                (Init::InPlace(call), _) => self.discard(call),
                (_, ValuePlace::Registers(first)) => {
                    let result = first.rows(shape::rows(&local.ty));
                    self.at(local.span, |lowering| lowering.emit(Instruction::Undefine { result }));
                }
                _ => {}
            }
            self.free = free;
        }
        if let Some(site) = self.origin.site {
            self.linker.code.sites[site as usize].scope = self.origin.scope;
        }
    }

    /// Lowers a loop. The test is written twice, so that a round costs one branch.
    fn repeat(
        &mut self,
        stmt: &Stmt,
        condition: Option<&Expr>,
        step: Option<&Expr>,
        body: &Stmt,
        tests_first: bool,
    ) {
        let top = self.label();
        let again = self.label();
        let end = self.label();
        if let Some(condition) = condition.filter(|_| tests_first) {
            self.test(SiteKind::LoopEntry, condition, false, end);
        }

        self.bind(top);
        self.breaks.push(end);
        self.continues.push(again);
        self.statement(body);
        self.breaks.pop();
        self.continues.pop();

        self.bind(again);
        // `do { … } while (0)` only makes a macro one statement.
        if step.is_some() || condition.and_then(Expr::constant) != Some(0) {
            let span = condition.or(step).map_or(stmt.span, |expr| expr.span);
            self.start_site(SiteKind::LoopAgain, span);
            if let Some(step) = step {
                self.discard(step);
            }
            match condition {
                Some(condition) => self.branch(condition, true, top, true),
                None => {
                    self.origin.decides = Some(true);
                    self.jump(top);
                }
            }
            if let Some(branch) = self.linker.code.origins.last_mut() {
                branch.unroll = self.source.tuning.unroll(stmt);
                branch.has_signed_step = step.or(last_expression(body)).is_some_and(is_signed_step);
            }
        }
        self.bind(end);
    }

    fn switch(
        &mut self,
        value: &Expr,
        cases: &[(u64, LabelId)],
        default: Option<LabelId>,
        body: &Stmt,
    ) {
        self.start_site(SiteKind::Switch, value.span);
        let register = self.value(value, None);
        let end = self.label();
        let cases = cases.iter().map(|&(bits, id)| (bits, self.named(id).0)).collect();
        let default = default.map_or(end, |id| self.named(id)).0;
        let table = self.linker.code.switches.len() as u32;
        self.linker.code.switches.push(SwitchTable { cases, default });
        self.origin.decides = Some(true);
        self.emit(Instruction::Switch { value: register.rows(shape::rows(&value.ty)), table });
        self.breaks.push(end);
        self.statement(body);
        self.breaks.pop();
        self.bind(end);
    }

    fn test(&mut self, kind: SiteKind, condition: &Expr, jump_if: bool, to: Label) {
        self.start_site(kind, condition.span);
        let free = self.free;
        self.branch(condition, jump_if, to, true);
        self.free = free;
    }

    /// Jumps where `condition` is `jump_if`. On the device, `a || b` is worked out first and then
    /// tested once, so that all lanes for which it holds take the branch together.
    pub(super) fn branch(&mut self, condition: &Expr, jump_if: bool, to: Label, decides: bool) {
        if self.processor == Processor::Host
            && let Some(chain) = ShortCircuit::of(condition)
        {
            let skip = self.label();
            let when_settled = if chain.settled_by == jump_if { to } else { skip };
            self.branch(chain.first, chain.settled_by, when_settled, false);
            self.branch(chain.second, jump_if, to, false);
            return self.bind(skip);
        }

        let branch = if let ExprKind::Op(op, operands) = &condition.kind
            && let Some((comparison, swaps)) = comparison(*op, jump_if)
        {
            let mut left = self.value(&operands[0], None);
            let mut right = self.value(&operands[1], None);
            if swaps {
                std::mem::swap(&mut left, &mut right);
            }
            Instruction::Branch { comparison, left, right, target: to.0 }
        } else {
            let comparison = if jump_if { Comparison::NotEqual } else { Comparison::Equal };
            let left = self.value(condition, None);
            Instruction::Branch { comparison, left, right: Reg::ZERO, target: to.0 }
        };
        self.origin.decides = decides.then_some(jump_if);
        self.at(condition.span, |lowering| lowering.emit(branch));
    }
}

/// `first || second` or `first && second`, which the typed program holds as a `?:`.
struct ShortCircuit<'e> {
    first: &'e Expr,
    second: &'e Expr,
    /// The value of `first` that makes `second` needless.
    settled_by: bool,
}

impl<'e> ShortCircuit<'e> {
    fn of(condition: &'e Expr) -> Option<Self> {
        let ExprKind::Conditional(parts) = &condition.kind else { return None };
        let [first, then, otherwise] = &**parts;
        if then.constant() == Some(1) {
            Some(Self { first, second: otherwise, settled_by: true })
        } else if otherwise.constant() == Some(0) {
            Some(Self { first, second: then, settled_by: false })
        } else {
            None
        }
    }
}

/// The labels that a `goto` further down leads to.
fn backward_targets(body: &Stmt) -> FxHashSet<LabelId> {
    let mut passed = FxHashSet::default();
    let mut targets = FxHashSet::default();
    body.visit(&mut |stmt| match stmt.kind {
        StmtKind::Label(id) => _ = passed.insert(id),
        StmtKind::Goto(id) if passed.contains(&id) => _ = targets.insert(id),
        _ => {}
    });
    targets
}

/// The branch taken when `op` gives `result`, and whether its operands change places.
fn comparison(op: Op, result: bool) -> Option<(Comparison, bool)> {
    use Comparison::*;
    let (when_true, when_false) = match op {
        Op::Eq32 => (Equal, NotEqual),
        Op::Ne32 => (NotEqual, Equal),
        Op::LtI32 | Op::GtI32 => (Less, LessOrEqual),
        Op::LeI32 | Op::GeI32 => (LessOrEqual, Less),
        Op::LtU32 | Op::GtU32 => (Below, BelowOrEqual),
        Op::LeU32 | Op::GeU32 => (BelowOrEqual, Below),
        _ => return None,
    };
    let is_greater = matches!(op, Op::GtI32 | Op::GeI32 | Op::GtU32 | Op::GeU32);
    Some(if result { (when_true, is_greater) } else { (when_false, !is_greater) })
}

/// Where a `while` loop usually has its step.
fn last_expression(stmt: &Stmt) -> Option<&Expr> {
    match &stmt.kind {
        StmtKind::Expr(expr) => Some(expr),
        StmtKind::Block(statements) => statements.last().and_then(last_expression),
        _ => None,
    }
}

/// Whether a step is like `i += stride` with both of them signed.
fn is_signed_step(step: &Expr) -> bool {
    let is_signed = |operand: &Expr| operand.ty.scalar().is_some_and(Scalar::is_signed);
    match &step.kind {
        ExprKind::Assign { value: inner, .. } | ExprKind::Retype(inner) => is_signed_step(inner),
        ExprKind::Sequence(first, second) => is_signed_step(first) || is_signed_step(second),
        ExprKind::Op(_, operands) => operands.len() == 2 && operands.iter().all(is_signed),
        _ => false,
    }
}
