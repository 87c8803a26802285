//! Expressions. Their effects become lines, and what is left is a WGSL expression.

use warpscope_lang::intrinsic::{Coordinate, Intrinsic};
use warpscope_lang::ir::{Expr, ExprKind};

use super::Result;
use super::address::scaled;
use super::call::Body;
use super::place::Place;
use super::value::{Ty, Value, bare, call};

const LONGEST_TEXT: usize = 120;

pub fn has_effects(expr: &Expr) -> bool {
    expr.any(&|it| match it.kind {
        ExprKind::Intrinsic(intrinsic, _) => !matches!(intrinsic, Intrinsic::Math(_)),
        ExprKind::Assign { .. } | ExprKind::Call(..) => true,
        _ => false,
    })
}

impl Body<'_, '_> {
    pub fn value(&mut self, expr: &Expr) -> Result<Value> {
        let outer = self.module.span;
        self.module.span = if expr.span.is_builtin() { outer } else { expr.span };
        let value = self.value_here(expr)?;
        self.module.span = outer;
        // Some uses repeat the text, which in deep nesting would double it again and again.
        Ok(if value.text.len() > LONGEST_TEXT { self.keep(value) } else { value })
    }

    fn value_here(&mut self, expr: &Expr) -> Result<Value> {
        let ty = Ty::of(&expr.ty);
        Ok(match &expr.kind {
            ExprKind::Constant(bits) => Value::constant(*bits, ty),
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Deref(_)
            | ExprKind::Field(..)
            | ExprKind::Previous => {
                let place = self.place(expr)?;
                self.read(&place, &expr.ty)?
            }
            ExprKind::AddressOf(_) => Value::new(self.address(expr)?.pointer("moved"), Ty::Wide),
            ExprKind::Coordinate(coordinate, axis) => {
                let name = match coordinate {
                    Coordinate::ThreadIdx => "threadIdx",
                    Coordinate::BlockIdx => "blockIdx",
                    Coordinate::BlockDim => {
                        // As a constant, it would make C's wrapping arithmetic an error.
                        self.declare_once("let blockDim = vec3u(BLOCK_X, BLOCK_Y, BLOCK_Z);");
                        "blockDim"
                    }
                    Coordinate::GridDim => "launch.gridDim",
                };
                Value::new(format!("{name}.{}", ["x", "y", "z"][usize::from(*axis)]), Ty::U32)
            }
            ExprKind::Retype(inner) if expr.ty.is_void() => {
                self.discard(inner).map(|()| Value::nothing())?
            }
            ExprKind::Retype(inner) => self.value(inner)?.retyped(ty),
            ExprKind::Op(op, operands) => self.operation(*op, operands, expr)?.retyped(ty),
            ExprKind::Offset { pointer, index, scale } => {
                let values = self.values([&**pointer, index])?;
                Value::new(
                    call("moved", &[values[0].text.clone(), scaled(&values[1], *scale).text]),
                    Ty::Wide,
                )
            }
            ExprKind::Assign { place, value, yields_previous } => {
                self.assign(place, value, Some(*yields_previous))?
            }
            ExprKind::Conditional(parts) => self.conditional(expr, parts)?,
            ExprKind::Sequence(first, second) => {
                self.discard(first)?;
                self.value(second)?
            }
            ExprKind::Aggregate(_) => {
                let result = self.temporary(ty);
                self.initialize(&Place::Variable(result.text.clone(), 0, ty), &expr.ty, expr)?;
                result
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments)?,
            ExprKind::Intrinsic(intrinsic, arguments) => {
                self.intrinsic(*intrinsic, arguments, expr)?.retyped(ty)
            }
            ExprKind::Function(_) => self.refuse_function_pointer()?,
            ExprKind::Launch { .. } => self
                .module
                .refuse("on WebGPU a kernel cannot launch a kernel", "launch it from the host")?,
        })
    }

    /// Evaluates from first to last.
    pub fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Value>> {
        let (exprs, mut values) = (exprs.into_iter().collect::<Vec<_>>(), Vec::new());
        for (index, expr) in exprs.iter().enumerate() {
            let value = self.value(expr)?;
            let may_change = exprs[index + 1..].iter().any(|later| has_effects(later));
            values.push(if may_change { self.keep(value) } else { value });
        }
        Ok(values)
    }

    pub fn discard(&mut self, expr: &Expr) -> Result<()> {
        match &expr.kind {
            ExprKind::Assign { place, value, .. } => self.assign(place, value, None).map(drop),
            ExprKind::Sequence(first, second) => {
                self.discard(first).and_then(|()| self.discard(second))
            }
            _ => self.value(expr).map(drop),
        }
    }

    /// `yields_previous` is `None` if nothing uses the result.
    fn assign(
        &mut self,
        target: &Expr,
        value: &Expr,
        yields_previous: Option<bool>,
    ) -> Result<Value> {
        let mut early = None;
        if !value.starts_from_previous() {
            let new = self.value(value)?;
            early = Some(if has_effects(target) { self.keep(new) } else { new });
        }
        let mut place = self.place(target)?;
        if let (Place::Memory(address), true) = (&mut place, early.is_none() && has_effects(value))
        {
            self.keep_address(address);
        }
        let previous = match yields_previous {
            Some(true) => Some(self.read(&place, &target.ty).map(|old| self.keep(old))?),
            _ => None,
        };
        self.assigned.push(place.clone());
        let mut new = early.map_or_else(|| self.value(value), Ok)?;
        self.assigned.pop();
        if yields_previous == Some(false) {
            new = self.keep(new);
        }
        self.write(&place, &target.ty, new.clone())?;
        Ok(previous.unwrap_or(new))
    }

    fn conditional(
        &mut self,
        expr: &Expr,
        [condition, then, otherwise]: &[Expr; 3],
    ) -> Result<Value> {
        let (test, ty, arms) = (self.test(condition)?, Ty::of(&expr.ty), [then, otherwise]);
        let is_plain = |arm: &Expr| {
            !has_effects(arm)
                && !arm.any(&|it| matches!(it.kind, ExprKind::Deref(_) | ExprKind::Aggregate(_)))
        };
        if expr.ty.scalar().is_some() && arms.into_iter().all(is_plain) {
            let [yes, no] = [self.value(then)?.to(ty), self.value(otherwise)?.to(ty)];
            let text = match (yes.as_str(), no.as_str()) {
                ("true", _) => format!("({test} || {no})"),
                (_, "false") => format!("({test} && {yes})"),
                _ => call("select", &[no, yes, test]),
            };
            return Ok(Value::new(text, ty));
        }
        let result = (!expr.ty.is_void()).then(|| self.temporary(ty));
        let waits = arms.into_iter().any(|arm| self.module.waits_in(arm));
        self.branch(&test, waits, true, |body, arm| {
            let value = body.value(arms[arm])?;
            result
                .iter()
                .for_each(|it| body.out.line(&format!("{} = {};", it.text, bare(&value.to(ty)))));
            Ok(())
        })?;
        Ok(result.unwrap_or_else(Value::nothing))
    }
}
