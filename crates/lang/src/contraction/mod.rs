//! Fuses multiplications with additions in device code, as nvcc does by default.
//!
//! nvcc fuses a product if nothing but sums use it, whatever statements lie between.
//! [`values`] finds the uses, [`choice`] decides as nvcc would, and this file rewrites the sums.

mod choice;
mod values;

use rustc_hash::{FxHashMap, FxHashSet};
use typed_index_collections::TiVec;

use self::choice::Fusion;
use self::values::OperationId;
use crate::check::build::negated;
use crate::intrinsic::Intrinsic;
use crate::ir::{Expr, ExprKind, Function, Local, LocalId};

pub fn fuse(function: &mut Function) {
    let Some(body) = &mut function.body else { return };
    let mut multiplies = false;
    body.visit_expressions(&mut |expr| {
        multiplies |= matches!(expr.kind, ExprKind::Op(op, _) if op.multiplies_floats());
    });
    if !multiplies {
        return;
    }
    let (values, sums) = values::follow(body, &function.locals, function.parameter_count);
    let fusions = choice::choose(values, &sums);
    let mut rewriter = FusionRewriter {
        locals: &mut function.locals,
        parameter_count: function.parameter_count,
        kept: FxHashMap::default(),
    };
    // These products reach their sums through variables.
    let far = fusions.values().filter(|fusion| !fusion.is_operand);
    let far: FxHashSet<OperationId> = far.map(|fusion| fusion.product).collect();

    // The `x` of `x *= y` is spelled out, because inside another assignment `Previous` would mean
    // that assignment's place.
    body.rewrite_expressions(&mut |expr| {
        if let ExprKind::Assign { place, value, .. } = &mut expr.kind
            && OperationId::of(value).is_some_and(|node| far.contains(&node))
            && let ExprKind::Op(_, factors) = &mut value.kind
            && matches!(factors[0].kind, ExprKind::Previous)
        {
            factors[0] = (**place).clone();
        }
    });
    // All factors are kept first, because a loop's step is met before its body.
    body.rewrite_expressions(&mut |expr| {
        if OperationId::of(expr).is_some_and(|node| far.contains(&node)) {
            rewriter.keep_factors(expr);
        }
    });
    body.rewrite_expressions(&mut |expr| {
        if let Some(fusion) = OperationId::of(expr).and_then(|node| fusions.get(&node)) {
            rewriter.fuse(expr, fusion);
        }
    });
}

/// Turns the sums of one function into fused operations.
struct FusionRewriter<'f> {
    locals: &'f mut TiVec<LocalId, Local>,
    parameter_count: usize,
    /// How to get at the factors of a product once it has gone into a variable.
    kept: FxHashMap<OperationId, [Expr; 2]>,
}

impl FusionRewriter<'_> {
    /// Makes `value` also store itself in a new variable, and gives that variable.
    fn keep(&mut self, value: &mut Expr) -> Expr {
        let ty = value.ty.unqualified();
        let span = value.span;
        let id = self.locals.push_and_get_key(Local::new("".into(), ty.clone(), span));
        let variable = Expr::new(ExprKind::Local(id), ty, span);
        value.kind = ExprKind::Assign {
            place: variable.clone().into(),
            value: std::mem::replace(value, variable.clone()).into(),
            yields_previous: false,
        };
        variable
    }

    fn keep_factors(&mut self, product: &mut Expr) {
        let Some(node) = OperationId::of(product) else { return };
        let ExprKind::Op(_, factors) = &mut product.kind else { return };
        let kept = [0, 1].map(|index| {
            let factor = &mut factors[index];
            let is_lasting = factor.local().is_some_and(|id| {
                id.index() < self.parameter_count
                    && !self.locals[id].reassigned
                    && !self.locals[id].address_taken
            });
            if is_lasting || factor.constant().is_some() {
                factor.clone()
            } else {
                self.keep(factor)
            }
        });
        self.kept.insert(node, kept);
    }

    fn fuse(&mut self, sum: &mut Expr, fusion: &Fusion) {
        let ExprKind::Op(op, operands) = &mut sum.kind else { return };
        let Some(fused) = op.fused() else { return };
        let subtracts = op.subtracts_floats();
        let mut product = operands.remove(fusion.side);
        let mut addend = operands.remove(0);

        // What is written first is still worked out first, where that can show.
        let mut first = None;
        if fusion.side == 1 && !addend.starts_from_previous() && (acts(&addend) || acts(&product)) {
            let variable = self.keep(&mut addend);
            first = Some(std::mem::replace(&mut addend, variable));
        }
        let [mut left, right] = match self.kept.get(&fusion.product) {
            Some(kept) if !fusion.is_operand => kept.clone(),
            _ => take_factors(&mut product),
        };
        if fusion.is_negated != (subtracts && fusion.side == 1) {
            left = negated(left);
        }
        if subtracts && fusion.side == 0 {
            addend = negated(addend);
        }
        sum.kind = ExprKind::Op(fused, vec![left, right, addend]);
        if let Some(first) = first {
            let placeholder = Expr::new(ExprKind::Previous, sum.ty.clone(), sum.span);
            sum.kind = ExprKind::Sequence(first.into(), std::mem::replace(sum, placeholder).into());
        }
    }
}

/// Whether working an expression out may change anything.
fn acts(expr: &Expr) -> bool {
    expr.any(&|part| match &part.kind {
        ExprKind::Intrinsic(intrinsic, _) => {
            !matches!(intrinsic, Intrinsic::Math(_) | Intrinsic::PairAsWord | Intrinsic::WordAsPair)
        }
        kind => matches!(kind, ExprKind::Assign { .. } | ExprKind::Call(..)),
    })
}

/// The factors of a product, under any minus signs.
fn take_factors(product: &mut Expr) -> [Expr; 2] {
    let placeholder = Expr::new(ExprKind::Previous, product.ty.clone(), product.span);
    match &mut product.parts_mut()[..] {
        [inner] => take_factors(inner),
        parts => [0, 1].map(|index| std::mem::replace(parts[index], placeholder.clone())),
    }
}
