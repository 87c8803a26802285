//! Loops. Each is bounded, so that no kernel can hang the GPU.

use std::collections::BTreeSet;

use warpscope_lang::intrinsic::Coordinate;
use warpscope_lang::ir::{Expr, ExprKind, LocalId, Side, Stmt, StmtKind};
use warpscope_lang::ops::Op;

use super::call::Body;
use super::statement::Target;
use super::{Result, Site};

/// A loop with nothing but this few rounds in it needs no fuel, and drivers then unroll it.
const FEW_ROUNDS: i128 = 64;

pub struct Loop<'s> {
    /// The test, before the body or after it.
    pub before: Option<&'s Expr>,
    pub after: Option<&'s Expr>,
    pub step: Option<&'s Expr>,
    pub body: &'s Stmt,
    /// The variable that the `for` declares, and its first value.
    pub counter: Option<(LocalId, &'s Expr)>,
}

fn is_local(expr: &Expr, id: LocalId) -> bool {
    matches!(expr.kind, ExprKind::Local(own) if own == id)
}

impl Loop<'_> {
    /// Whether only the step changes the counter.
    fn has_own_counter(&self, id: LocalId) -> bool {
        let assigns = |it: &Expr| match &it.kind {
            ExprKind::Assign { place, .. } => is_local(place.outermost_object(), id),
            _ => false,
        };
        !self.body.any(&|stmt| stmt.parts().0.iter().any(|expr| expr.any(&assigns)))
    }

    /// Whether it counts from one small constant up to another, with no loop or call inside.
    fn is_short(&self) -> Option<bool> {
        let ((id, first), test, step) = (self.counter?, &self.before?.kind, &self.step?.kind);
        let (ExprKind::Op(Op::LtI32, test), ExprKind::Assign { place, value, .. }) = (test, step)
        else {
            return None;
        };
        let ExprKind::Op(Op::Add32, sum) = &value.kind else { return None };
        let is_deep = |stmt: &Stmt| {
            let calls = |expr: &&Expr| expr.any(&|it| matches!(it.kind, ExprKind::Call(..)));
            matches!(stmt.kind, StmtKind::Loop { .. }) || stmt.parts().0.iter().any(calls)
        };
        let counts = is_local(&test[0], id)
            && is_local(place, id)
            && matches!(sum[0].kind, ExprKind::Previous);
        let is_few = sum[1].integer()? == 1 && test[1].integer()? - first.integer()? <= FEW_ROUNDS;
        Some(counts && is_few && self.has_own_counter(id) && !self.body.any(&is_deep))
    }
}

/// Whether a statement has a jump that leaves it, or a label.
fn has_exit(stmt: &Stmt, in_loop: bool) -> bool {
    match stmt.kind {
        StmtKind::Break | StmtKind::Continue => !in_loop,
        StmtKind::Return(_) | StmtKind::Goto(_) | StmtKind::Label(_) => true,
        _ => stmt
            .parts()
            .1
            .iter()
            .any(|inner| has_exit(inner, in_loop || matches!(stmt.kind, StmtKind::Loop { .. }))),
    }
}

impl Body<'_, '_> {
    pub fn repeat(&mut self, it: &Loop, waits: bool) -> Result<()> {
        let fuel = self.module.site(Site::Stop(
            "this loop ran for so long that it was stopped, to keep the GPU from hanging",
            "check its condition, or launch fewer threads, so that each may run longer; \
             a thread cannot wait for another in a loop here",
        ));
        let counter = it.counter.filter(|&(id, _)| !self.source.locals[id].address_taken);
        let it = &Loop { counter, ..*it };
        match waits {
            false => self.own_loop(it, &fuel),
            true if self.is_uniform_loop(it) => self.uniform_loop(it, &fuel),
            true => self.voted_loop(it, &fuel),
        }
    }

    /// Whether WGSL can prove that all threads of the block get the same value here.
    pub fn is_uniform(&self, expr: &Expr, counter: Option<LocalId>) -> bool {
        let varies = |it: &Expr| match &it.kind {
            ExprKind::Local(id) => !self.uniform[*id] && counter != Some(*id),
            ExprKind::Assign { place, .. } => !counter.is_some_and(|id| is_local(place, id)),
            ExprKind::Coordinate(coordinate, _) => {
                !matches!(coordinate, Coordinate::BlockDim | Coordinate::GridDim)
            }
            ExprKind::Constant(_) | ExprKind::Op(..) | ExprKind::Retype(_) | ExprKind::Previous => {
                false
            }
            _ => true,
        };
        self.source.side == Side::Kernel && self.out.is_common() && !expr.any(&varies)
    }

    fn is_uniform_loop(&self, it: &Loop) -> bool {
        let (Some((id, first)), Some(test), Some(step)) = (it.counter, it.before, it.step) else {
            return false;
        };
        let is_controlled = self.is_uniform(first, None)
            && [test, step].iter().all(|it| self.is_uniform(it, Some(id)));
        is_controlled && it.has_own_counter(id) && !has_exit(it.body, false)
    }

    fn loop_body(&mut self, body: &Stmt, on_break: Target, on_continue: Target) -> Result<()> {
        let is_split = self.is_split;
        self.breaks.push(on_break);
        self.continues.push(on_continue);
        self.statement(body)?;
        (_, _, self.is_split) = (self.breaks.pop(), self.continues.pop(), is_split);
        Ok(())
    }

    fn break_unless(&mut self, condition: Option<&Expr>) -> Result<()> {
        condition.map_or(Ok(()), |it| {
            self.test(it).map(|test| self.out.line(&format!("if !{test} {{ break; }}")))
        })
    }

    fn skip_unless(&mut self, condition: Option<&Expr>, point: u32) -> Result<()> {
        condition.map_or(Ok(()), |it| self.test(it).map(|test| self.out.skip_unless(&test, point)))
    }

    /// A loop that each thread leaves by itself.
    fn own_loop(&mut self, it: &Loop, fuel: &str) -> Result<()> {
        self.out.open("loop");
        self.break_unless(it.before)?;
        if it.is_short() != Some(true) {
            self.out.line(&format!("if is_spent({fuel}) {{ break; }}"));
        }
        self.loop_body(it.body, None, None)?;
        let jumps = self.out.leave_if_skipping();
        if it.step.or(it.after).is_some() {
            self.out.open("continuing");
            it.step.map_or(Ok(()), |step| self.discard(step))?;
            if let Some(condition) = it.after {
                let test = self.test(condition)?;
                self.out.line(&format!("break if !{test};"));
            }
            self.out.close(BTreeSet::new());
        }
        self.out.close(jumps);
        Ok(())
    }

    /// A loop with a barrier, which all threads plainly go round together.
    fn uniform_loop(&mut self, it: &Loop, fuel: &str) -> Result<()> {
        self.declare_once("var rounds = launch.fuel;");
        self.out.open_for_all("loop");
        self.break_unless(it.before)?;
        self.out.line(&format!("if rounds == 0u {{ stop({fuel}); break; }}"));
        self.out.line("rounds -= 1u;");
        self.loop_body(it.body, None, None)?;
        it.step.map_or(Ok(()), |step| self.discard(step))?;
        self.out.close_for_all();
        Ok(())
    }

    /// Any other loop with a barrier. The block goes round until none of its threads wants to.
    fn voted_loop(&mut self, it: &Loop, fuel: &str) -> Result<()> {
        let (next, end) = (self.module.fresh(), self.module.fresh());
        // Threads that are on their way to a label inside would be left behind by the vote.
        if it.body.any(
            &|stmt| matches!(stmt.kind, StmtKind::Label(label) if self.labels.contains_key(&label)),
        ) {
            return self.refuse_jump();
        }
        self.out.open_for_all(&format!("for (var round{end} = 1u; ; round{end}++)"));
        self.out.expect(end);
        self.skip_unless(it.before, end)?;
        self.out.for_all(&format!("if skip == 0u && is_spent({fuel}) {{ skip = {end}u; }}"));
        self.out.for_all(&format!("if !anyone_goes_on(round{end}) {{ break; }}"));
        self.loop_body(it.body, Some(end), Some(next))?;
        self.out.resume(next);
        it.step.map_or(Ok(()), |step| self.discard(step))?;
        self.skip_unless(it.after, end)?;
        self.out.close_for_all();
        self.out.resume(end);
        Ok(())
    }
}
