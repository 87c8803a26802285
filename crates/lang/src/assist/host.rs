//! Runs the kernels of a program whose host code is outside what Warpscope supports.

use super::{ErrorsIn, Offer};
use crate::ErrorCause;
use crate::outline::{Item, ItemRole, outline};
use crate::source::FileId;

/// Switching a part off may break others, which the next round switches off in turn.
const MOST_ROUNDS: usize = 6;

/// One outermost part of the source, and whether it is to be switched off.
struct SwitchedItem {
    item: Item,
    is_off: bool,
}

/// Switches the host code off, if the kernels need nothing that it lacks.
pub fn without_host(original: &str, errors_in: ErrorsIn) -> Option<Offer> {
    let items = outline(original);
    let mut errors = errors_in(original);
    let is_unsupported = errors
        .iter()
        .any(|error| matches!(error.cause, ErrorCause::Unsupported | ErrorCause::MissingHeader(_)));
    if !is_unsupported || !items.iter().any(|item| item.role == ItemRole::Kernel) {
        return None;
    }

    let switch = |item: Item| SwitchedItem { is_off: item.role == ItemRole::HostFunction, item };
    let mut parts: Vec<_> = items.into_iter().map(switch).collect();
    for _ in 0..MOST_ROUNDS {
        for SwitchedItem { item, is_off } in &mut parts {
            let is_for_gpu = matches!(item.role, ItemRole::Kernel | ItemRole::Device);
            let has_error = errors.iter().any(|error| {
                error.span.file == FileId::MAIN && item.range.contains(&(error.span.start as usize))
            });
            *is_off |= has_error && !is_for_gpu;
        }
        errors = errors_in(&with_blanks(original, &parts));
        if errors.is_empty() {
            let label = "Run the kernel without this host code".into();
            return Some(Offer::Rewrite(label, with_conditionals(original, &parts)));
        }
    }
    None
}

/// The text with blanks for the parts that are off, so that the others stay where they are.
fn with_blanks(original: &str, parts: &[SwitchedItem]) -> String {
    let mut text = String::new();
    for SwitchedItem { item, is_off } in parts {
        if *is_off {
            text += &" ".repeat(item.range.len() - 1);
            text += "\n";
        } else {
            text += &original[item.range.clone()];
        }
    }
    text
}

/// The text with `#if 0` around each run of parts that are off.
fn with_conditionals(original: &str, parts: &[SwitchedItem]) -> String {
    let mut text = String::new();
    for run in parts.chunk_by(|part, next| part.is_off == next.is_off) {
        let written = &original[run[0].item.range.start..run[run.len() - 1].item.range.end];
        if run[0].is_off {
            text += &format!("#if 0\n{}\n#endif\n", written.trim_end());
        } else {
            text += written;
        }
    }
    text
}
