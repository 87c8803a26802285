//! What lies outside the subset stops a program only if the program uses it.

use crate::diagnostic::{Diagnostic, Diagnostics, Error, ErrorCause, MAX_SHOWN};
use crate::ir::Program;
use crate::source::Span;

/// Finding a failure's part takes a look at all parts, so only this many are looked into.
const MOST_EXCUSED: usize = 2000;

/// The errors that stop the program.
///
/// `parts` are the functions and file-level declarations, any of which a program may do without.
pub fn errors_that_count(
    mut found: Diagnostics,
    unknown_headers: Vec<Error>,
    parts: &[Span],
    program: &Program,
) -> Vec<Diagnostic> {
    if found.count() == 0 {
        return Vec::new();
    }
    // An unknown header may have declared any name.
    let has_unknown_header = !unknown_headers.is_empty();
    let is_excusable = |error: &Diagnostic| {
        error.cause == ErrorCause::Unsupported
            || error.cause == ErrorCause::Undeclared && has_unknown_header
    };
    let excused = excused_parts(&found, is_excusable, parts, program);
    let counts = |span: Span| part_of(span, parts).is_none_or(|part| !excused.contains(&part));

    // Something that is used may have failed for what was passed over, and then every error counts.
    let is_blocked = found.consequences.iter().any(|&span| counts(span));
    if !is_blocked {
        found.list.retain(|error| counts(error.span));
        if found.list.is_empty() {
            return Vec::new();
        }
    }
    if is_blocked || found.list.iter().any(is_excusable) {
        for error in unknown_headers {
            found.report(error);
        }
    }
    if found.list.is_empty() {
        let span = found.consequences.iter().copied().find(|span| !span.is_builtin());
        found.report(Error::unsupported(span.unwrap_or(Span::START), "this is"));
    }
    in_order_of_showing(found.list)
}

/// The smallest of the parts that a span touches.
fn part_of(span: Span, parts: &[Span]) -> Option<Span> {
    let touched = parts.iter().copied().filter(|part| part.overlaps(span));
    touched.min_by_key(|part| part.end - part.start)
}

/// The parts that have failed for something outside the subset, and that no run can reach.
fn excused_parts(
    found: &Diagnostics,
    is_excusable: impl Fn(&Diagnostic) -> bool,
    parts: &[Span],
    program: &Program,
) -> Vec<Span> {
    // With a full list, errors that count may have been dropped.
    if found.is_full() {
        return Vec::new();
    }
    let Some(used) = used_bodies(program) else { return Vec::new() };

    let excusable = found.list.iter().filter(|error| is_excusable(error));
    let failures = excusable.map(|error| error.span).chain(found.consequences.iter().copied());
    let failed_parts = failures.take(MOST_EXCUSED).filter_map(|span| part_of(span, parts));
    failed_parts.filter(|&part| !used.iter().any(|body| body.overlaps(part))).collect()
}

fn in_order_of_showing(mut errors: Vec<Diagnostic>) -> Vec<Diagnostic> {
    errors.sort_by_key(|error| error.span);
    // Other errors are reason enough not to find a `main`.
    if errors.len() > 1 {
        errors.retain(|error| error.cause != ErrorCause::MissingMain);
    }
    errors.truncate(MAX_SHOWN);
    errors
}

/// Where the functions are that a run can reach. `None` if the program has no entry.
fn used_bodies(program: &Program) -> Option<Vec<Span>> {
    let entry = program.functions.get(program.entry)?;
    // The entry that the checker makes has no name, and two parameters.
    if entry.parameter_count != 2 || !entry.name.is_empty() {
        return None;
    }
    let used = program.reachable(program.roots()).into_iter();
    Some(used.filter_map(|id| Some(program.functions[id].body.as_ref()?.span)).collect())
}
