//! Which product goes into which sum. nvcc decides that in two stages, as experiments show.
//!
//! Its optimiser fuses into additions the products that only additions use, the earlier of two. Its
//! assembler then fuses a product that is left if it can do so into every use, the left of two.

use rustc_hash::FxHashMap;

use super::values::{FloatSum, HeldValue, OperationId, TracedValue};

/// What to fuse into one addition or subtraction.
pub struct Fusion {
    /// Which of the sum's operands is the product.
    pub side: usize,
    pub product: OperationId,
    /// The product is written right there, rather than read from a variable.
    pub is_operand: bool,
    /// An odd number of minus signs lie between the product and the sum.
    pub is_negated: bool,
}

/// A sum as the optimiser leaves it.
struct OrderedSum {
    /// The sum's sides, in their new order.
    order: [usize; 2],
    is_addition: bool,
}

fn ordered(sum: &FloatSum, values: &[TracedValue]) -> OrderedSum {
    let value = |side: usize| &values[sum.operands[side].value.0];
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
    OrderedSum { order, is_addition }
}

/// For each sum that is fused, how.
pub fn choose(mut values: Vec<TracedValue>, sums: &[FloatSum]) -> FxHashMap<OperationId, Fusion> {
    let ordered_sums: Vec<_> = sums.iter().map(|sum| ordered(sum, &values)).collect();
    let mut sides = fuse_in_optimiser(&values, sums, &ordered_sums);
    // The other operand of a fused sum is now needed as it is.
    for (sum, side) in sums.iter().zip(&sides) {
        if let Some(side) = side {
            values[sum.operands[1 - side].value.0].is_needed = true;
        }
    }
    fuse_in_assembler(&values, sums, &ordered_sums, &mut sides);

    let fusion = |(sum, side): (&FloatSum, Option<usize>)| {
        let side = side?;
        let held = sum.operands[side];
        let is_operand = sum.are_written_out[side];
        let can_rewrite =
            !values[held.value.0].is_exact && (is_operand || sum.are_replaceable[side]);
        let fusion =
            Fusion { side, product: held.product?, is_operand, is_negated: held.is_negated };
        can_rewrite.then_some((sum.node, fusion))
    };
    sums.iter().zip(sides).filter_map(fusion).collect()
}

fn can_fuse(operand: HeldValue, values: &[TracedValue]) -> bool {
    operand.product.is_some() && !values[operand.value.0].is_needed
}

/// For each sum, the side whose product the optimiser fuses.
fn fuse_in_optimiser(
    values: &[TracedValue],
    sums: &[FloatSum],
    ordered_sums: &[OrderedSum],
) -> Vec<Option<usize>> {
    let mut is_subtracted = vec![false; values.len()];
    for (sum, ordered) in sums.iter().zip(ordered_sums) {
        for operand in sum.operands {
            is_subtracted[operand.value.0] |= !ordered.is_addition;
        }
    }

    let mut sides = Vec::new();
    for (sum, ordered) in sums.iter().zip(ordered_sums) {
        // What does not change in a loop has been moved out of it, where the optimiser cannot see.
        let is_outside = sum.operands.map(|operand| operand.rank < sum.loop_rank);
        let fits = |&side: &usize| {
            let operand = sum.operands[side];
            can_fuse(operand, values)
                && !is_subtracted[operand.value.0]
                && (!is_outside[side] || is_outside[1 - side])
        };
        sides.push(ordered.order.into_iter().find(fits));
    }
    sides
}

/// Fills in `sides` for the sums that the optimiser has left and the assembler fuses.
fn fuse_in_assembler(
    values: &[TracedValue],
    sums: &[FloatSum],
    ordered_sums: &[OrderedSum],
    sides: &mut [Option<usize>],
) {
    let mut uses = vec![0; values.len()];
    for operand in sums.iter().flat_map(|sum| sum.operands) {
        uses[operand.value.0] += 1;
    }

    let mut candidates = Vec::new();
    let mut fused_uses = vec![0; values.len()];
    for (index, (sum, ordered)) in sums.iter().zip(ordered_sums).enumerate() {
        let value = |side: usize| sum.operands[side].value.0;
        let fits = |&side: &usize| {
            can_fuse(sum.operands[side], values) && !values[value(side)].is_doubling
        };
        let best = ordered.order.into_iter().filter(fits).min_by_key(|&side| uses[value(side)] > 1);
        if sides[index].is_none()
            && let Some(side) = best
        {
            fused_uses[value(side)] += 1;
            candidates.push((index, side));
        }
    }

    for (index, side) in candidates {
        let value = sums[index].operands[side].value.0;
        if fused_uses[value] == uses[value] {
            sides[index] = Some(side);
        }
    }
}
