//! Ways out for pasted text that is not a whole program.

mod launch;
pub(crate) mod repair;
mod wrap;

use serde::{Deserialize, Serialize};

pub use self::launch::{Argument, Form};
use crate::outline::{Role, outline};
use crate::source::{FileId, plain};
use crate::{Cause, Compilation, Diagnostic, Input, compile};

/// A longer text is no fragment, and trying things on it would take too long.
const LONGEST_FRAGMENT: usize = 100_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Offer {
    /// What to call the change, and the whole text after it.
    Rewrite(String, String),
    AddHeader(String),
}

/// What can be done in one click about the errors in a source.
pub fn offers(input: &Input, errors: &[Diagnostic]) -> Vec<Offer> {
    let (text, mut offers) = (plain(input.text), Vec::new());
    let errors_in = |text: &str| {
        let Compilation { sources, result } = compile(&Input { text, ..*input });
        let errors = result
            .err()
            .unwrap_or_default()
            .into_iter()
            .filter(|it| it.cause != Cause::MissingMain);
        errors.map(|it| (sources.text(it.span).to_string(), it)).collect()
    };
    match errors.first().map(|error| &error.cause) {
        Some(Cause::Damaged) => {
            return repair::repair(&text)
                .map(|it| Offer::Rewrite("Fix it".into(), it.text))
                .into_iter()
                .collect();
        }
        Some(Cause::MissingHeader(name)) => offers.push(Offer::AddHeader(name.clone())),
        _ => {}
    }
    if text.len() <= LONGEST_FRAGMENT {
        offers.extend(wrap::wrap(&text, &errors_in));
        offers.extend(without_host(&text, &errors_in));
    }
    offers
}

/// Compiles a text, and gives each error other than a missing `main` with the text that it is about.
type Errors<'a> = &'a dyn Fn(&str) -> Vec<(String, Diagnostic)>;

/// Switches the host code off, if the kernels need nothing that it lacks.
fn without_host(original: &str, errors_in: Errors) -> Option<Offer> {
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
        let part = |(item, &is_off): (&crate::outline::Item, &bool)| match is_off {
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
