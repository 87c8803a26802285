//! Merges accesses of neighbouring words into one of 8 or 16 bytes. The compiler can do that only
//! on the chip, where it knows how variables are aligned.

use crate::kernel::OperationAction;
use crate::regions::RegionDraft;
use crate::select::{DraftOperation, Selection};
use crate::values::MemoryLocation;

/// How many operations apart two accesses may be.
const REACH: usize = 600;

pub fn merge_neighbours(region: &mut RegionDraft, selection: &mut Selection) {
    let mut is_merged = vec![false; region.operations.len()];
    for first in 0..region.operations.len() {
        let group = [16, 8]
            .into_iter()
            .find_map(|width| neighbours(region, first, width, &is_merged, selection));
        let Some((whole, members)) = group else { continue };
        let operations = &mut region.operations;
        let is_load = matches!(operations[first].action, OperationAction::Load { .. });
        let lowest = members.iter().find(|&&member| {
            operations[member].location.is_some_and(|own| own.offset == whole.offset)
        });
        let source = lowest.and_then(|&lowest| operations[lowest].source);
        let inputs = members.iter().flat_map(|&member| operations[member].inputs.clone()).collect();

        // A load takes the place of the first of them, and a store that of the last.
        let kept = if is_load { first } else { members[members.len() - 1] };
        for &member in members.iter().filter(|&&member| member != kept) {
            is_merged[member] = true;
            selection.replaced_by[operations[member].value.index()] = Some(operations[kept].value);
        }
        let width = whole.width;
        operations[kept] = DraftOperation {
            action: if is_load {
                OperationAction::Load { width }
            } else {
                OperationAction::Store { width }
            },
            rows: if is_load { whole.rows() } else { 0 },
            location: Some(whole),
            source,
            inputs,
            ..operations[kept].clone()
        };
    }
    let mut is_merged = is_merged.into_iter();
    region.operations.retain(|_| is_merged.next() == Some(false));
}

/// The aligned `width` bytes around an access, and the accesses from it on that cover just those.
fn neighbours(
    region: &RegionDraft,
    first: usize,
    width: u8,
    is_merged: &[bool],
    selection: &Selection,
) -> Option<(MemoryLocation, Vec<usize>)> {
    let leader = &region.operations[first];
    let own =
        leader.location.filter(|own| own.root.is_on_chip() && (4..width).contains(&own.width))?;
    if is_merged[first] || leader.is_ordered || u32::from(selection.zeros(own.base)) < width.ilog2()
    {
        return None;
    }

    let whole = MemoryLocation { offset: own.offset & -i64::from(width), width, ..own };
    let is_load = |draft: &DraftOperation| matches!(draft.action, OperationAction::Load { .. });
    let mut members = Vec::new();
    let mut covered = 0u32;
    for (index, other) in region.operations.iter().enumerate().skip(first).take(REACH) {
        if other.cost.branches
            || matches!(other.action, OperationAction::Fence(_) | OperationAction::Clock)
        {
            return None;
        }
        let Some(place) =
            other.location.filter(|place| !is_merged[index] && place.may_overlap(&whole))
        else {
            continue;
        };

        let runs_together = other.node == leader.node
            || !region.is_predicated(other.node) && !region.is_predicated(leader.node);
        let is_alike = is_load(other) == is_load(leader) && !other.is_ordered && runs_together;
        if is_alike
            && place.root == own.root
            && place.base == own.base
            && (4..width).contains(&place.width)
        {
            members.push(index);
            covered |= ((1 << place.width) - 1) << (place.offset.wrapping_sub(whole.offset) & 15);
        } else if !is_load(other) || !is_load(leader) {
            return None;
        }
        if covered == (1 << width) - 1 {
            return Some((whole, members));
        }
    }
    None
}
