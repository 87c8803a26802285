//! Statements. Those with no barrier in them become WGSL's own `if` and `loop`.

use std::collections::BTreeSet;

use warpscope_lang::ir::{Expr, Init, LabelId, Stmt, StmtKind};

use super::call::Body;
use super::value::{Ty, Value, bare};
use super::{Result, Site};

/// Where `break` or `continue` skips to. With `None`, it is WGSL's own.
pub type Target = Option<u32>;

impl Body<'_, '_> {
    pub fn statement(&mut self, stmt: &Stmt) -> Result<()> {
        if !stmt.span.is_builtin() {
            self.module.span = stmt.span;
        }
        self.is_split = stmt.parts().0.into_iter().any(|expr| self.module.waits_in(expr));
        match &stmt.kind {
            StmtKind::Expr(expr) => self.discard(expr)?,
            StmtKind::Declare(locals) => {
                for (id, init) in locals {
                    if let Init::Value(value) = init {
                        let (place, local) = (self.local(*id), &self.source.locals[*id]);
                        self.initialize(&place, &local.ty, value)?;
                        if !local.reassigned && !local.address_taken {
                            self.spaces[*id] = self.space_of(value);
                        }
                    }
                }
            }
            StmtKind::Block(statements) => {
                statements.iter().try_for_each(|it| self.statement(it))?
            }
            StmtKind::If { condition, then, otherwise } => {
                let (test, waits) = (self.test(condition)?, self.module.has_barrier(stmt));
                let arms = [Some(&**then), otherwise.as_deref()];
                self.branch(&test, waits, otherwise.is_some(), |body, arm| {
                    arms[arm].map_or(Ok(()), |stmt| body.statement(stmt))
                })?;
            }
            StmtKind::Loop { condition, step, body, tests_first } => {
                let [before, after] =
                    [*tests_first, !tests_first].map(|here| condition.as_ref().filter(|_| here));
                let fuel = self.module.site(Site::Stop(
                    "this loop ran for so long that it was stopped, to keep the GPU from hanging",
                    "check its condition, or make the problem smaller; a thread cannot wait for another in a loop here",
                ));
                if self.module.has_barrier(stmt) {
                    self.common_loop(&fuel, [before, step.as_ref(), after], body)?
                } else {
                    self.own_loop(&fuel, [before, step.as_ref(), after], body)?
                }
            }
            StmtKind::Switch { value, cases, default, body } => {
                let (value, end) = (self.value(value)?, self.module.fresh());
                let (value, other) =
                    (self.keep(value), default.map_or(end, |label| self.label(label)));
                let mut points = vec![other];
                self.out.line(&format!("skip = {other}u;"));
                for &(bits, label) in cases {
                    let (case, point) = (Value::constant(bits, value.ty).text, self.label(label));
                    let test = format!("{} == {case}", value.text);
                    let test = if value.ty == Ty::Wide { format!("all({test})") } else { test };
                    self.out.line(&format!("if {test} {{ skip = {point}u; }}"));
                    points.push(point);
                }
                points.into_iter().for_each(|point| self.out.expect(point));
                self.breaks.push(Some(end));
                self.statement(body)?;
                self.breaks.pop();
                self.out.resume(end);
            }
            // A jump that is not pending at its label stays so, and the function is then refused.
            StmtKind::Label(label) => {
                let point = self.label(*label);
                self.out.resume(point);
            }
            StmtKind::Goto(label) => {
                let point = self.label(*label);
                self.out.skip_to(point);
            }
            StmtKind::Break => self.jump(self.breaks.last().copied().flatten(), "break;"),
            StmtKind::Continue => self.jump(self.continues.last().copied().flatten(), "continue;"),
            StmtKind::Return(value) => {
                let value = value.as_ref().map(|value| self.value(value)).transpose()?;
                let result = &self.source.result;
                let text =
                    value.filter(|_| !result.is_void()).map(|value| value.to(Ty::of(result)));
                if let (Some(_), Some(text)) = (self.end, &text) {
                    self.out.line(&format!("result = {};", bare(text)));
                }
                self.jump(
                    self.end,
                    &text.map_or("return;".into(), |text| format!("return {};", bare(&text))),
                );
            }
        }
        Ok(())
    }

    pub fn refuse_jump<T>(&mut self) -> Result<T> {
        self.module.refuse(
            "WebGPU has no jump backwards, or into a branch or a loop, and this function has one",
            "write it as a loop",
        )
    }

    fn label(&mut self, label: LabelId) -> u32 {
        *self.labels.entry(label).or_insert_with(|| self.module.fresh())
    }

    fn jump(&mut self, target: Target, native: &str) {
        match target {
            Some(point) => self.out.skip_to(point),
            None => self.out.line(native),
        }
    }

    pub fn test(&mut self, condition: &Expr) -> Result<String> {
        Ok(self.value(condition)?.to(Ty::Bool))
    }

    /// Writes arm 0 for the threads in which `test` holds, and arm 1 for the others.
    pub fn branch(
        &mut self,
        test: &str,
        waits: bool,
        has_else: bool,
        mut arm: impl FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        if waits {
            let (second, end) = (self.module.fresh(), self.module.fresh());
            self.out.skip_unless(test, second);
            arm(self, 0)?;
            has_else.then(|| self.out.skip_to(end));
            self.out.resume(second);
            arm(self, 1)?;
            self.out.resume(end);
            return Ok(());
        }
        self.out.open(&format!("if {}", bare(test)));
        arm(self, 0)?;
        let jumps = if has_else { self.out.otherwise() } else { BTreeSet::new() };
        arm(self, 1)?;
        self.out.close(jumps);
        Ok(())
    }

    fn loop_body(&mut self, body: &Stmt, on_break: Target, on_continue: Target) -> Result<()> {
        let is_split = self.is_split;
        self.breaks.push(on_break);
        self.continues.push(on_continue);
        self.statement(body)?;
        (_, _, self.is_split) = (self.breaks.pop(), self.continues.pop(), is_split);
        Ok(())
    }

    /// A loop that each thread leaves by itself.
    fn own_loop(
        &mut self,
        fuel: &str,
        [before, step, after]: [Option<&Expr>; 3],
        body: &Stmt,
    ) -> Result<()> {
        self.out.open("loop");
        if let Some(condition) = before {
            let test = self.test(condition)?;
            self.out.line(&format!("if !{test} {{ break; }}"));
        }
        self.out.line(&format!("if is_spent({fuel}) {{ break; }}"));
        self.loop_body(body, None, None)?;
        let jumps = self.out.leave_if_skipping();
        if step.or(after).is_some() {
            self.out.open("continuing");
            step.map_or(Ok(()), |step| self.discard(step))?;
            if let Some(condition) = after {
                let test = self.test(condition)?;
                self.out.line(&format!("break if !{test};"));
            }
            self.out.close(BTreeSet::new());
        }
        self.out.close(jumps);
        Ok(())
    }

    /// A loop with a barrier in it. The block goes round until none of its threads wants to.
    fn common_loop(
        &mut self,
        fuel: &str,
        [before, step, after]: [Option<&Expr>; 3],
        body: &Stmt,
    ) -> Result<()> {
        let (next, end) = (self.module.fresh(), self.module.fresh());
        // Threads that are on their way to a label inside would be left behind by the vote.
        if body.has_entry(&|label| self.labels.contains_key(&label)) {
            return self.refuse_jump();
        }
        self.out.open_for_all(&format!("for (var round{end} = 1u; ; round{end}++)"));
        self.out.expect(end);
        let leave_unless = |body: &mut Self, condition: Option<&Expr>| {
            condition
                .map_or(Ok(()), |it| body.test(it).map(|test| body.out.skip_unless(&test, end)))
        };
        leave_unless(self, before)?;
        self.out.line(&format!("if is_spent({fuel}) {{ skip = {end}u; }}"));
        self.out.for_all(&format!("if !anyone_goes_on(round{end}) {{ break; }}"));
        self.loop_body(body, Some(end), Some(next))?;
        self.out.resume(next);
        step.map_or(Ok(()), |step| self.discard(step))?;
        leave_unless(self, after)?;
        self.out.close_for_all();
        self.out.resume(end);
        Ok(())
    }
}
