//! Two runs of one program: where they first differ.

use super::Session;

/// The first step at which the watched warps differ, and how. `None` if they have not yet.
pub fn first_difference(left: &Session, right: &Session) -> Option<(u32, String)> {
    let common = left.trace.steps.len().min(right.trace.steps.len());
    for index in 0..common {
        if let Some(how) = difference_at(index, left, right) {
            return Some((index as u32, how));
        }
    }

    let are_complete = left.trace.is_complete && right.trace.is_complete;
    let one_ends = are_complete && left.trace.steps.len() != right.trace.steps.len();
    one_ends.then(|| (common.saturating_sub(1) as u32, "one run ends here".into()))
}

fn difference_at(index: usize, left: &Session, right: &Session) -> Option<String> {
    let left_step = &left.trace.steps[index];
    let right_step = &right.trace.steps[index];
    let line = left_step.line(&left.machine().code);
    let other = right_step.line(&right.machine().code);
    if line != other {
        Some(format!("one run is at line {line}, and the other at line {other}"))
    } else if left_step.mask != right_step.mask {
        Some(format!("different lanes run line {line}"))
    } else if left_step.loaded != right_step.loaded {
        Some(format!("line {line} reads different values"))
    } else {
        None
    }
}
