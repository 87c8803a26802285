//! Ways out for pasted text that is not a whole program.

mod clues;
mod host;
mod launch;
pub(crate) mod repair;
mod uses;
mod wrap;

use serde::{Deserialize, Serialize};

pub use self::launch::{FormArgument, LaunchForm, PrintedType};
use crate::source::{Span, plain};
use crate::{Compilation, CompilerInput, Diagnostic, ErrorCause, compile};

/// A longer text is no fragment, and trying things on it would take too long.
const LONGEST_FRAGMENT: usize = 100_000;

/// A change that one click makes, in answer to an error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Offer {
    /// What to call the change, and the whole text after it.
    Rewrite(String, String),
    AddHeader(String),
}

/// What can be done in one click about the errors in a source.
pub fn offers(input: &CompilerInput, errors: &[Diagnostic]) -> Vec<Offer> {
    let text = plain(input.text);
    let errors_in = |text: &str| {
        let Compilation { sources, result } = compile(&CompilerInput { text, ..*input });
        let mut errors = Vec::new();
        for Diagnostic { span, cause, .. } in result.err().unwrap_or_default() {
            if cause != ErrorCause::MissingMain {
                errors.push(TrialError { span, cause, text: sources.text(span).into() });
            }
        }
        errors
    };

    let mut offers = Vec::new();
    match errors.first().map(|error| &error.cause) {
        Some(ErrorCause::Damaged) => {
            return repair::repair(&text).map(|repair| repair.offers).unwrap_or_default();
        }
        Some(ErrorCause::MissingHeader(name)) => offers.push(Offer::AddHeader(name.clone())),
        _ => {}
    }
    if text.len() <= LONGEST_FRAGMENT {
        offers.extend(wrap::wrap(&text, &errors_in));
        offers.extend(host::without_host(&text, &errors_in));
    }
    offers
}

/// An error in a text that is being tried out.
struct TrialError {
    span: Span,
    cause: ErrorCause,
    /// The text of the span.
    text: String,
}

/// Compiles a text, and gives each error but a missing `main`.
type ErrorsIn<'a> = &'a dyn Fn(&str) -> Vec<TrialError>;
