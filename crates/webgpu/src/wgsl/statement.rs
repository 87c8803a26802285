//! Statements. Those with no barrier in them become WGSL's own `if` and `loop`.

use std::collections::BTreeSet;

use warpscope_lang::ir::{Expr, Init, LabelId, LocalId, Stmt, StmtKind};

use super::Result;
use super::call::FunctionTranslator;
use super::loops::LoopParts;
use super::value::{ShaderValue, WgslType, bare};
use super::writer::SkipPoint;

/// Where `break` or `continue` skips to. With `None`, it is WGSL's own.
pub type SkipTarget = Option<SkipPoint>;

impl FunctionTranslator<'_, '_> {
    pub fn statement(&mut self, stmt: &Stmt) -> Result<()> {
        self.statement_after(stmt, None)
    }

    /// Writes a statement. `counter` is the variable that the statement before has declared, if it
    /// declared just one, with its first value.
    fn statement_after(&mut self, stmt: &Stmt, counter: Option<(LocalId, &Expr)>) -> Result<()> {
        if !stmt.span.is_builtin() {
            self.module.span = stmt.span;
        }
        self.is_split = stmt.parts().0.into_iter().any(|expr| self.module.waits_in(expr));

        // A loop's accesses come before its barriers too, and it may not run at all.
        let uses_global =
            |stmt: &Stmt| stmt.parts().0.iter().any(|expr| self.uses_global_memory(expr));
        let is_loop = matches!(stmt.kind, StmtKind::Loop { .. });
        let is_unordered = if is_loop {
            self.needs_storage_barrier || stmt.any(&uses_global)
        } else {
            uses_global(stmt)
        };
        self.needs_storage_barrier |= is_unordered;

        match &stmt.kind {
            StmtKind::Expr(expr) => self.discard(expr)?,
            StmtKind::Declare(locals) => {
                for (id, init) in locals {
                    self.declare(*id, init)?;
                }
            }
            StmtKind::Block(statements) => self.block(statements)?,
            StmtKind::If { condition, then, otherwise } => {
                let test = self.test(condition)?;
                let waits = self.module.has_barrier(stmt);
                let arms = [Some(&**then), otherwise.as_deref()];
                self.branch(&test, waits, otherwise.is_some(), |body, arm| {
                    arms[arm].map_or(Ok(()), |stmt| body.statement(stmt))
                })?;
            }
            StmtKind::Loop { condition, step, body, tests_first } => {
                let before = condition.as_ref().filter(|_| *tests_first);
                let after = condition.as_ref().filter(|_| !tests_first);
                let waits = self.module.has_barrier(stmt);
                self.repeat(
                    &LoopParts { before, after, step: step.as_ref(), body, counter },
                    waits,
                )?;
            }
            StmtKind::Switch { value, cases, default, body } => {
                self.switch(value, cases, *default, body)?;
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
            StmtKind::Return(value) => self.return_from_function(value.as_ref())?,
        }
        self.needs_storage_barrier |= is_unordered;
        Ok(())
    }

    fn declare(&mut self, id: LocalId, init: &Init) -> Result<()> {
        if let Init::InPlace(call) = init {
            self.discard(call)?;
        } else if let Init::Value(value) = init {
            let place = self.local(id);
            let local = &self.source.locals[id];
            self.initialize(&place, &local.ty, value)?;
            if !local.reassigned && !local.address_taken {
                self.spaces[id] = self.space_of(value);
                self.uniform[id] = self.is_uniform(value, None);
            }
        }
        Ok(())
    }

    fn block(&mut self, statements: &[Stmt]) -> Result<()> {
        let mut declared = None;
        for stmt in statements {
            self.statement_after(stmt, declared)?;
            declared = None;
            if let StmtKind::Declare(locals) = &stmt.kind
                && let [(id, Init::Value(first))] = &locals[..]
            {
                declared = Some((*id, first));
            }
        }
        Ok(())
    }

    /// Writes a `switch`: each thread skips to its own case, and falls through from there.
    fn switch(
        &mut self,
        value: &Expr,
        cases: &[(u64, LabelId)],
        default: Option<LabelId>,
        body: &Stmt,
    ) -> Result<()> {
        let value = self.value(value)?;
        let end = self.module.fresh_point();
        let value = self.keep(value);

        let other = default.map_or(end, |label| self.label(label));
        let mut points = vec![other];
        self.out.line(&format!("skip = {other}u;"));
        for &(bits, label) in cases {
            let point = self.label(label);
            let test = format!("{} == {}", value.text, ShaderValue::constant(bits, value.ty).text);
            let test = if value.ty == WgslType::Wide { format!("all({test})") } else { test };
            self.out.line(&format!("if {test} {{ skip = {point}u; }}"));
            points.push(point);
        }
        for point in points {
            self.out.expect(point);
        }

        self.breaks.push(Some(end));
        self.statement(body)?;
        self.breaks.pop();
        self.out.resume(end);
        Ok(())
    }

    fn return_from_function(&mut self, value: Option<&Expr>) -> Result<()> {
        let value = value.map(|value| self.value(value)).transpose()?;
        let result = &self.source.result;
        let Some(value) = value.filter(|_| !result.is_void()) else {
            self.jump(self.end, "return;");
            return Ok(());
        };

        let text = value.to(WgslType::of(result));
        if self.end.is_some() {
            self.out.line(&format!("result = {};", bare(&text)));
        }
        self.jump(self.end, &format!("return {};", bare(&text)));
        Ok(())
    }

    pub fn refuse_jump<T>(&mut self) -> Result<T> {
        self.module.refuse(
            "WebGPU has no jump backwards, or into a branch or a loop, and this function has one",
            "write it as a loop",
        )
    }

    fn label(&mut self, label: LabelId) -> SkipPoint {
        *self.labels.entry(label).or_insert_with(|| self.module.fresh_point())
    }

    fn jump(&mut self, target: SkipTarget, native: &str) {
        match target {
            Some(point) => self.out.skip_to(point),
            None => self.out.line(native),
        }
    }

    pub fn test(&mut self, condition: &Expr) -> Result<String> {
        Ok(self.value(condition)?.to(WgslType::Bool))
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
            let second = self.module.fresh_point();
            let end = self.module.fresh_point();
            self.out.skip_unless(test, second);
            arm(self, 0)?;
            if has_else {
                self.out.skip_to(end);
            }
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
}
