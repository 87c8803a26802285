//! What lies outside the subset stops a program only if the program uses it.

use crate::diagnostic::{Cause, Diagnostic, Diagnostics, Error, MAX_SHOWN};
use crate::ir::Program;
use crate::source::{FileId, Span};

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
    let part_of = |span: Span| {
        parts.iter().filter(|part| part.overlaps(span)).min_by_key(|it| it.end - it.start)
    };
    // An unknown header may have declared any name.
    let is_excuse = |it: &&Diagnostic| {
        it.cause == Cause::Unsupported
            || it.cause == Cause::Undeclared && !unknown_headers.is_empty()
    };
    let used = used_bodies(program);
    let suspects = found
        .list
        .iter()
        .filter(is_excuse)
        .map(|it| it.span)
        .chain(found.consequences.iter().copied());
    let mut excused: Vec<_> = suspects.take(2000).filter_map(part_of).collect();
    excused.retain(|part| {
        !found.is_full()
            && used.as_ref().is_some_and(|used| !used.iter().any(|it| it.overlaps(**part)))
    });
    let counts = |span: Span| part_of(span).is_none_or(|part| !excused.contains(&part));
    let own: Vec<_> = found.list.iter().filter(|it| counts(it.span)).cloned().collect();
    let is_blocked = found.consequences.iter().any(|&span| counts(span));
    if own.is_empty() && !is_blocked {
        return own;
    }
    let needs_header = is_blocked || own.iter().any(|it| is_excuse(&it));
    // Something that is used may have failed for what was passed over.
    found.list.retain(|it| is_blocked || counts(it.span));
    unknown_headers.into_iter().filter(|_| needs_header).for_each(|error| found.report(error));
    if found.list.is_empty() {
        let span = found.consequences.iter().copied().find(|it| !it.is_builtin());
        found.report(Error::unsupported(
            span.unwrap_or(Span { file: FileId::MAIN, start: 0, end: 0 }),
            "this is",
        ));
    }
    found.list.sort_by_key(|it| (it.cause == Cause::MissingMain, it.span));
    // Other errors are reason enough not to find a `main`.
    let has_others = found.list.len() > 1;
    found.list.retain(|it| it.cause != Cause::MissingMain || !has_others);
    found.list.truncate(MAX_SHOWN);
    found.list
}

/// Where the functions are that a run can reach. `None` if the program has no entry.
fn used_bodies(program: &Program) -> Option<Vec<Span>> {
    program
        .functions
        .get(program.entry)
        .filter(|entry| entry.parameter_count == 2 && entry.name.is_empty())?;
    let used = program.reachable(program.roots()).into_iter();
    Some(used.filter_map(|id| Some(program.functions[id].body.as_ref()?.span)).collect())
}
