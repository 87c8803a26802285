//! Expressions. Their effects become lines, and what is left is a WGSL expression.

use warpscope_lang::intrinsic::{Coordinate, Intrinsic};
use warpscope_lang::ir::{Expr, ExprKind};

use super::Result;
use super::address::scaled;
use super::call::FunctionTranslator;
use super::place::ShaderPlace;
use super::value::{ShaderValue, WgslType, bare, call};

/// An expression with a longer text than this is kept in a variable.
const LONGEST_TEXT: usize = 120;

pub fn has_effects(expr: &Expr) -> bool {
    expr.any(&|part| match part.kind {
        ExprKind::Intrinsic(intrinsic, _) => !matches!(intrinsic, Intrinsic::Math(_)),
        ExprKind::Assign { .. } | ExprKind::Call(..) => true,
        _ => false,
    })
}

impl FunctionTranslator<'_, '_> {
    pub fn value(&mut self, expr: &Expr) -> Result<ShaderValue> {
        let outer = self.module.span;
        self.module.span = if expr.span.is_builtin() { outer } else { expr.span };
        let value = self.value_here(expr)?;
        self.module.span = outer;
        // Some uses repeat the text, which in deep nesting would double it again and again.
        Ok(if value.text.len() > LONGEST_TEXT { self.keep(value) } else { value })
    }

    fn value_here(&mut self, expr: &Expr) -> Result<ShaderValue> {
        let ty = WgslType::of(&expr.ty);
        Ok(match &expr.kind {
            ExprKind::Constant(bits) => ShaderValue::constant(*bits, ty),
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Deref(_)
            | ExprKind::Field(..)
            | ExprKind::Previous => {
                let place = self.place(expr)?;
                self.read(&place, &expr.ty)?
            }
            ExprKind::AddressOf(_) => {
                ShaderValue::new(self.address(expr)?.pointer("moved"), WgslType::Wide)
            }
            ExprKind::Coordinate(coordinate, axis) => self.coordinate(*coordinate, *axis),
            ExprKind::Retype(inner) if expr.ty.is_void() => {
                self.discard(inner)?;
                ShaderValue::nothing()
            }
            ExprKind::Retype(inner) => self.value(inner)?.retyped(ty),
            ExprKind::Op(op, operands) => self.operation(*op, operands, expr)?.retyped(ty),
            ExprKind::Offset { pointer, index, scale } => {
                let values = self.values([&**pointer, index])?;
                let bytes = scaled(&values[1], *scale);
                ShaderValue::new(
                    call("moved", &[values[0].text.clone(), bytes.text]),
                    WgslType::Wide,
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
                self.initialize(&ShaderPlace::variable(result.text.clone(), ty), &expr.ty, expr)?;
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

    fn coordinate(&mut self, coordinate: Coordinate, axis: u8) -> ShaderValue {
        let name = match coordinate {
            Coordinate::ThreadIdx => "threadIdx",
            Coordinate::BlockIdx => "blockIdx",
            Coordinate::BlockDim => {
                // With a constant `blockDim`, WGSL would refuse arithmetic that wraps in C.
                self.declare_once("let blockDim = vec3u(BLOCK_X, BLOCK_Y, BLOCK_Z);");
                "blockDim"
            }
            Coordinate::GridDim => "launch.gridDim",
        };
        ShaderValue::new(format!("{name}.{}", ["x", "y", "z"][usize::from(axis)]), WgslType::U32)
    }

    /// Evaluates several expressions, from first to last.
    pub fn values<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Vec<ShaderValue>> {
        let exprs: Vec<_> = exprs.into_iter().collect();
        let mut values = Vec::new();
        for (index, expr) in exprs.iter().enumerate() {
            let value = self.value(expr)?;
            let may_change = exprs[index + 1..].iter().any(|later| has_effects(later));
            values.push(if may_change { self.keep(value) } else { value });
        }
        Ok(values)
    }

    /// Evaluates an expression for its effects alone.
    pub fn discard(&mut self, expr: &Expr) -> Result<()> {
        match &expr.kind {
            ExprKind::Assign { place, value, .. } => self.assign(place, value, None).map(drop),
            ExprKind::Sequence(first, second) => {
                self.discard(first)?;
                self.discard(second)
            }
            _ => self.value(expr).map(drop),
        }
    }

    /// Writes an assignment. `yields_previous` is `None` if nothing uses the result.
    fn assign(
        &mut self,
        target: &Expr,
        value: &Expr,
        yields_previous: Option<bool>,
    ) -> Result<ShaderValue> {
        // The right side comes before the left, unless it starts by reading the left.
        let mut early = None;
        if !value.starts_from_previous() {
            let new = self.value(value)?;
            early = Some(if has_effects(target) { self.keep(new) } else { new });
        }
        let mut place = self.place(target)?;
        if let ShaderPlace::Memory(address) = &mut place
            && early.is_none()
            && has_effects(value)
        {
            self.keep_address(address);
        }

        let previous = match yields_previous {
            Some(true) => Some(self.read(&place, &target.ty).map(|old| self.keep(old))?),
            _ => None,
        };
        self.assigned.push(place.clone());
        let mut new = match early {
            Some(new) => new,
            None => self.value(value)?,
        };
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
    ) -> Result<ShaderValue> {
        let test = self.test(condition)?;
        let ty = WgslType::of(&expr.ty);
        let arms = [then, otherwise];

        // Arms that are harmless to evaluate are both evaluated, which needs no branch.
        let uses_memory =
            |part: &Expr| matches!(part.kind, ExprKind::Deref(_) | ExprKind::Aggregate(_));
        let is_plain = |arm: &Expr| !has_effects(arm) && !arm.any(&uses_memory);
        if expr.ty.scalar().is_some() && arms.into_iter().all(is_plain) {
            let yes = self.value(then)?.to(ty);
            let no = self.value(otherwise)?.to(ty);
            let text = match (yes.as_str(), no.as_str()) {
                ("true", _) => format!("({test} || {no})"),
                (_, "false") => format!("({test} && {yes})"),
                _ => call("select", &[no, yes, test]),
            };
            return Ok(ShaderValue::new(text, ty));
        }

        let result = (!expr.ty.is_void()).then(|| self.temporary(ty));
        let waits = arms.into_iter().any(|arm| self.module.waits_in(arm));
        self.branch(&test, waits, true, |body, arm| {
            let value = body.value(arms[arm])?;
            if let Some(result) = &result {
                body.out.line(&format!("{} = {};", result.text, bare(&value.to(ty))));
            }
            Ok(())
        })?;
        Ok(result.unwrap_or_else(ShaderValue::nothing))
    }
}
