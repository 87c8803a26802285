//! Which product goes into which sum. nvcc decides that in two stages, as experiments show.
//!
//! Its optimiser fuses into additions the products that only additions use, the earlier of two. Its
//! assembler then fuses a product that is left if it can do so into every use, the left of two.

use rustc_hash::FxHashMap;

use super::values::{Node, Sum, Value};

/// What to fuse into one addition or subtraction.
pub struct Fusion {
    /// Which of its operands is the product.
    pub side: usize,
    pub product: Node,
    /// The product is written right there, rather than read from a variable.
    pub is_operand: bool,
    /// An odd number of minus signs lie between.
    pub is_negated: bool,
}

/// A sum as the optimiser leaves it.
struct Shape {
    /// Its sides, in their new order.
    order: [usize; 2],
    is_addition: bool,
}

fn shape(sum: &Sum, values: &[Value]) -> Shape {
    let value = |side: usize| &values[sum.operands[side].value];
    let is_product = |side: usize| sum.operands[side].product.is_some();
    let is_minus = |side: usize| {
        let operand = sum.operands[side];
        operand.is_negated ^ operand.has_negated_factor ^ (sum.subtracts && side == 1)
    };
    let swaps = match (is_minus(0), is_minus(1)) {
        (false, false) => sum.operands[1].rank < sum.operands[0].rank,
        (left, right) => left && !right,
    };
    let order = if swaps { [1, 0] } else { [0, 1] };
    // A constant factor takes over the minus sign.
    let is_addition =
        !is_minus(order[1]) || is_product(order[1]) && value(order[1]).has_constant_factor;
    Shape { order, is_addition }
}

/// For each sum that is fused, how.
pub fn choose(mut values: Vec<Value>, sums: &[Sum]) -> FxHashMap<Node, Fusion> {
    let shapes: Vec<_> = sums.iter().map(|sum| shape(sum, &values)).collect();
    let mut is_subtracted = vec![false; values.len()];
    let mut uses = vec![0; values.len()];
    for (sum, shape) in sums.iter().zip(&shapes) {
        for operand in sum.operands {
            is_subtracted[operand.value] |= !shape.is_addition;
            uses[operand.value] += 1;
        }
    }
    let can_fuse = |values: &[Value], sum: &Sum, side: usize| {
        sum.operands[side].product.is_some() && !values[sum.operands[side].value].is_needed
    };

    let mut sides: Vec<Option<usize>> = Vec::new();
    for (sum, shape) in sums.iter().zip(&shapes) {
        // What does not change in a loop has been moved out of it, and out of the optimiser's sight.
        let is_outside = sum.operands.map(|operand| operand.rank < sum.loop_rank);
        let fits = |&side: &usize| {
            can_fuse(&values, sum, side)
                && !is_subtracted[sum.operands[side].value]
                && (!is_outside[side] || is_outside[1 - side])
        };
        sides.push(shape.order.into_iter().find(fits));
    }
    for (sum, side) in sums.iter().zip(&sides) {
        if let Some(side) = side {
            values[sum.operands[1 - side].value].is_needed = true;
        }
    }

    let mut late_sides = Vec::new();
    let mut fused_uses = vec![0; values.len()];
    for (index, (sum, shape)) in sums.iter().zip(&shapes).enumerate() {
        let value = |side: usize| sum.operands[side].value;
        let fits = |&side: &usize| can_fuse(&values, sum, side) && !values[value(side)].is_doubling;
        let side = shape.order.into_iter().filter(fits).min_by_key(|&side| uses[value(side)] > 1);
        if let (None, Some(side)) = (sides[index], side) {
            fused_uses[value(side)] += 1;
            late_sides.push((index, side, value(side)));
        }
    }
    for (index, side, value) in late_sides {
        sides[index] = (fused_uses[value] == uses[value]).then_some(side);
    }

    let fusion = |(sum, side): (&Sum, Option<usize>)| {
        let side = side?;
        let held = sum.operands[side];
        let is_operand = sum.are_written_out[side];
        let can_rewrite = !values[held.value].is_exact && (is_operand || sum.are_replaceable[side]);
        let fusion =
            Fusion { side, product: held.product?, is_operand, is_negated: held.is_negated };
        can_rewrite.then_some((sum.node, fusion))
    };
    sums.iter().zip(sides).filter_map(fusion).collect()
}
