//! Runs the kernels of a program whose host code is beyond us.

use super::{Errors, Offer};
use crate::Cause;
use crate::outline::{Item, Role, outline};
use crate::source::FileId;

/// Switches the host code off, if the kernels need nothing that it lacks.
pub fn without_host(original: &str, errors_in: Errors) -> Option<Offer> {
    const MOST_ROUNDS: usize = 6;
    let (items, mut errors) = (outline(original), errors_in(original));
    let is_beyond_us = errors
        .iter()
        .any(|(_, it)| matches!(it.cause, Cause::Unsupported | Cause::MissingHeader(_)));
    items.iter().find(|item| item.role == Role::Kernel && is_beyond_us)?;
    let mut is_off: Vec<_> = items.iter().map(|item| item.role == Role::HostFunction).collect();
    for _ in 0..MOST_ROUNDS {
        for (index, item) in
            items.iter().enumerate().filter(|it| !matches!(it.1.role, Role::Kernel | Role::Device))
        {
            is_off[index] |= errors.iter().any(|(_, it)| {
                it.span.file == FileId::MAIN && item.range.contains(&(it.span.start as usize))
            });
        }
        // With blanks in their place, the other parts stay where they are.
        let part = |(item, &is_off): (&Item, &bool)| match is_off {
            true => format!("{}\n", " ".repeat(item.range.len() - 1)),
            false => original[item.range.clone()].into(),
        };
        errors = errors_in(&items.iter().zip(&is_off).map(part).collect::<String>());
        if errors.is_empty() {
            let runs: Vec<_> = items.iter().zip(is_off).collect();
            let text = runs.chunk_by(|a, b| a.1 == b.1).map(|run| {
                let text = &original[run[0].0.range.start..run[run.len() - 1].0.range.end];
                if run[0].1 { format!("#if 0\n{}\n#endif\n", text.trim_end()) } else { text.into() }
            });
            return Some(Offer::Rewrite(
                "Run the kernel without this host code".into(),
                text.collect(),
            ));
        }
    }
    None
}
