//! Two runs of one program: where they first differ.

use super::Session;

/// The first step at which the watched warps differ, and how. `None` if they have not yet.
pub fn first_difference(left: &Session, right: &Session) -> Option<(u32, String)> {
    let (a, b) = (&left.trace.steps, &right.trace.steps);
    let (code_a, code_b) = (&left.machine().code, &right.machine().code);
    let differs = |index: usize| {
        let (a, b) = (&a[index], &b[index]);
        let (line, other) = (a.line(code_a), b.line(code_b));
        if line != other {
            Some(format!("one run is at line {line}, and the other at line {other}"))
        } else if a.mask != b.mask {
            Some(format!("different lanes run line {line}"))
        } else {
            (a.loaded != b.loaded).then(|| format!("line {line} reads different values"))
        }
    };
    let common = a.len().min(b.len());
    let one_ends = a.len() != b.len() && left.trace.is_complete && right.trace.is_complete;
    let found = (0..common).find_map(|index| Some((index as u32, differs(index)?)));
    found.or(one_ends.then(|| (common.saturating_sub(1) as u32, "one run ends here".into())))
}
