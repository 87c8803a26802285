//! Loops. Each is bounded, so that no kernel can hang the GPU.

use std::collections::BTreeSet;

use warpscope_lang::intrinsic::Coordinate;
use warpscope_lang::ir::{Expr, ExprKind, LocalId, Side, Stmt, StmtKind};
use warpscope_lang::ops::Op;

use super::call::FunctionTranslator;
use super::statement::SkipTarget;
use super::writer::SkipPoint;
use super::{LogSite, Result};

/// An innermost loop with at most this many rounds needs no fuel, and drivers then unroll it.
const FEW_ROUNDS: i128 = 64;

/// The parts of a `for`, `while` or `do` loop.
pub struct LoopParts<'s> {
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

impl LoopParts<'_> {
    /// Whether only the step changes the counter.
    fn has_own_counter(&self, id: LocalId) -> bool {
        let assigns = |part: &Expr| match &part.kind {
            ExprKind::Assign { place, .. } => is_local(place.outermost_object(), id),
            _ => false,
        };
        !self.body.any(&|stmt| stmt.parts().0.iter().any(|expr| expr.any(&assigns)))
    }

    /// Whether the loop counts from one small constant up to another, with no loop or call inside.
    fn is_short(&self) -> Option<bool> {
        let (id, first) = self.counter?;
        let ExprKind::Op(Op::LtI32, test) = &self.before?.kind else { return None };
        let ExprKind::Assign { place, value, .. } = &self.step?.kind else { return None };
        let ExprKind::Op(Op::Add32, sum) = &value.kind else { return None };

        let is_deep = |stmt: &Stmt| {
            let calls = |expr: &&Expr| expr.any(&|part| matches!(part.kind, ExprKind::Call(..)));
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
        _ => {
            let in_loop = in_loop || matches!(stmt.kind, StmtKind::Loop { .. });
            let (_, statements) = stmt.parts();
            statements.iter().any(|inner| has_exit(inner, in_loop))
        }
    }
}

impl FunctionTranslator<'_, '_> {
    /// Writes a loop. `waits` tells whether it has a barrier or a warp operation in it.
    pub fn repeat(&mut self, parts: &LoopParts, waits: bool) -> Result<()> {
        let fuel = self.module.site(LogSite::Stop {
            reason: "this loop ran for so long that it was stopped, to keep the GPU from hanging",
            hint: "check its condition, or launch fewer threads, so that each may run longer; \
                   a thread cannot wait for another in a loop here",
        });
        let counter = parts.counter.filter(|&(id, _)| !self.source.locals[id].address_taken);
        let parts = &LoopParts { counter, ..*parts };
        match waits {
            false => self.own_loop(parts, &fuel),
            true if self.is_uniform_loop(parts) => self.uniform_loop(parts, &fuel),
            true => self.voted_loop(parts, &fuel),
        }
    }

    /// Whether WGSL can prove that all threads of the block get the same value here.
    pub fn is_uniform(&self, expr: &Expr, counter: Option<LocalId>) -> bool {
        let varies = |part: &Expr| match &part.kind {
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

    fn is_uniform_loop(&self, parts: &LoopParts) -> bool {
        let LoopParts { counter: Some((id, first)), before: Some(test), step: Some(step), .. } =
            *parts
        else {
            return false;
        };
        let is_controlled = self.is_uniform(first, None)
            && self.is_uniform(test, Some(id))
            && self.is_uniform(step, Some(id));
        is_controlled && parts.has_own_counter(id) && !has_exit(parts.body, false)
    }

    fn loop_body(
        &mut self,
        body: &Stmt,
        on_break: SkipTarget,
        on_continue: SkipTarget,
    ) -> Result<()> {
        let is_split = self.is_split;
        self.breaks.push(on_break);
        self.continues.push(on_continue);
        self.statement(body)?;
        self.breaks.pop();
        self.continues.pop();
        self.is_split = is_split;
        Ok(())
    }

    fn break_unless(&mut self, condition: Option<&Expr>) -> Result<()> {
        if let Some(condition) = condition {
            let test = self.test(condition)?;
            self.out.line(&format!("if !{test} {{ break; }}"));
        }
        Ok(())
    }

    fn skip_unless(&mut self, condition: Option<&Expr>, point: SkipPoint) -> Result<()> {
        if let Some(condition) = condition {
            let test = self.test(condition)?;
            self.out.skip_unless(&test, point);
        }
        Ok(())
    }

    fn loop_step(&mut self, parts: &LoopParts) -> Result<()> {
        parts.step.map_or(Ok(()), |step| self.discard(step))
    }

    /// A loop that each thread leaves by itself.
    fn own_loop(&mut self, parts: &LoopParts, fuel: &str) -> Result<()> {
        self.out.open("loop");
        self.break_unless(parts.before)?;
        if parts.is_short() != Some(true) {
            self.out.line(&format!("if is_spent({fuel}) {{ break; }}"));
        }
        self.loop_body(parts.body, None, None)?;

        let jumps = self.out.leave_if_skipping();
        if parts.step.or(parts.after).is_some() {
            self.out.open("continuing");
            self.loop_step(parts)?;
            if let Some(condition) = parts.after {
                let test = self.test(condition)?;
                self.out.line(&format!("break if !{test};"));
            }
            self.out.close(BTreeSet::new());
        }
        self.out.close(jumps);
        Ok(())
    }

    /// A loop with a barrier, which all threads plainly go round together.
    fn uniform_loop(&mut self, parts: &LoopParts, fuel: &str) -> Result<()> {
        self.declare_once("var rounds = launch.fuel;");
        self.out.open_for_all("loop");
        self.break_unless(parts.before)?;
        self.out.line(&format!("if rounds == 0u {{ stop({fuel}); break; }}"));
        self.out.line("rounds -= 1u;");
        self.loop_body(parts.body, None, None)?;
        self.loop_step(parts)?;
        self.out.close_for_all();
        Ok(())
    }

    /// Any other loop with a barrier. The block goes round until none of its threads wants to.
    fn voted_loop(&mut self, parts: &LoopParts, fuel: &str) -> Result<()> {
        let next = self.module.fresh_point();
        let end = self.module.fresh_point();
        // Threads that are on their way to a label inside would be left behind by the vote.
        let is_jumped_to = |stmt: &Stmt| match stmt.kind {
            StmtKind::Label(label) => self.labels.contains_key(&label),
            _ => false,
        };
        if parts.body.any(&is_jumped_to) {
            return self.refuse_jump();
        }

        self.out.open_for_all(&format!("for (var round{end} = 1u; ; round{end}++)"));
        self.out.expect(end);
        self.skip_unless(parts.before, end)?;
        self.out.for_all(&format!("if skip == 0u && is_spent({fuel}) {{ skip = {end}u; }}"));
        self.out.for_all(&format!("if !anyone_goes_on(round{end}) {{ break; }}"));
        self.loop_body(parts.body, Some(end), Some(next))?;
        self.out.resume(next);
        self.loop_step(parts)?;
        self.skip_unless(parts.after, end)?;
        self.out.close_for_all();
        self.out.resume(end);
        Ok(())
    }
}
