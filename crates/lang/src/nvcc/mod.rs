//! Warnings about code that runs here, but that plain nvcc 13 would refuse.
//!
//! The preprocessor, the parser and `check/nvcc` note them as they go. The files here find those
//! that need the whole program. Where nvcc's verdict depends on the host compiler, there is none.

pub(crate) mod includes;
mod jumps;
mod stack;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::Ident;
use crate::diagnostic::MAX_SHOWN;
use crate::ir::Program;
use crate::source::{FileId, Sources, Span, plain};
use crate::{CompilerInput, compile};

pub(crate) const RELAXED_CONSTEXPR: &str = "--expt-relaxed-constexpr";
pub(crate) const EXTENDED_LAMBDA: &str = "--extended-lambda";

/// Something that nvcc would refuse, or build into a program that crashes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub span: Span,
    pub message: String,
    pub hint: String,
    /// The changes to the main file that put it right, if they are known.
    pub fix: Vec<Edit>,
    /// The option with which nvcc accepts the code as it is.
    flag: Option<&'static str>,
    /// The fix holds only if this name is written at its span, and does not come from a macro.
    anchor: Option<Ident>,
}

/// Replaces the text of a span, which may be empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub(crate) fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub(crate) fn before(span: Span, text: impl Into<String>) -> Self {
        Self::replace(Span { end: span.start, ..span }, text)
    }

    pub(crate) fn after(span: Span, text: impl Into<String>) -> Self {
        Self::replace(Span { start: span.end, ..span }, text)
    }
}

impl Warning {
    pub(crate) fn new(span: Span, reason: impl std::fmt::Display, hint: impl Into<String>) -> Self {
        let message = format!("nvcc would refuse this: {reason}");
        Self { span, message, hint: hint.into(), fix: Vec::new(), flag: None, anchor: None }
    }

    pub(crate) fn fixed_by(self, anchor: &Ident, fix: Vec<Edit>) -> Self {
        Self { fix, anchor: Some(anchor.clone()), ..self }
    }

    pub(crate) fn allowed_by(self, flag: &'static str) -> Self {
        Self { flag: Some(flag), ..self }
    }

    /// Drops a fix that the main file's text cannot take. Naming nvcc's option is the fallback.
    fn settle_fix(&mut self, sources: &Sources) {
        let is_written_out = |anchor: &Ident| {
            let Span { file, start, end } = anchor.span;
            sources.file(file).text.get(start as usize..end as usize) == Some(&anchor.name)
        };
        let is_in_macro = self.anchor.as_ref().is_some_and(|anchor| !is_written_out(anchor));
        if is_in_macro || self.fix.iter().any(|edit| edit.span.file != FileId::MAIN) {
            self.fix.clear();
        }
        if self.fix.is_empty()
            && let Some(flag) = self.flag
        {
            self.fix.push(Edit::before(Span::START, format!("// nvcc: {flag}\n")));
        }
    }
}

/// What one compilation has noted.
#[derive(Debug, Default)]
pub(crate) struct NvccNotes {
    warnings: FxHashMap<Span, Warning>,
    /// The system headers that the program includes.
    pub headers: FxHashSet<String>,
    /// Warnings that hold only if they turn out to be in device code.
    pub macros_in_unroll: BTreeMap<Span, Warning>,
    /// The first use of each built-in name.
    uses: FxHashMap<String, Span>,
}

impl NvccNotes {
    pub fn warn(&mut self, warning: Warning) {
        if !warning.span.is_builtin() {
            self.warnings.entry(warning.span).or_insert(warning);
        }
    }

    pub fn note_use(&mut self, name: String, span: Span) {
        if !span.is_builtin() {
            let first = self.uses.entry(name).or_insert(span);
            *first = span.min(*first);
        }
    }

    /// All the warnings about a program, in the order of the source.
    pub fn finish(mut self, program: &Program, sources: &Sources) -> Vec<Warning> {
        let text = &sources.file(FileId::MAIN).text;
        let mut warnings = includes::missing(&self, text);
        jumps::check(program, &mut self);
        warnings.extend(stack::check(program));
        warnings.extend(self.warnings.into_values());
        warnings.retain(|warning| !warning.flag.is_some_and(|flag| names_flag(text, flag)));

        warnings
            .sort_by(|left, right| (left.span, &left.message).cmp(&(right.span, &right.message)));
        warnings.dedup_by(|later, earlier| {
            later.message == earlier.message
                && sources.line(later.span) == sources.line(earlier.span)
                && later.fix == earlier.fix
        });
        warnings.truncate(MAX_SHOWN);
        for warning in &mut warnings {
            warning.settle_fix(sources);
        }
        warnings
    }
}

/// Whether a comment says that the program is built with this option.
fn names_flag(text: &str, flag: &str) -> bool {
    // The option for lambdas has an older name too, `--expt-extended-lambda`.
    let flag = flag.trim_start_matches('-');
    text.lines().any(|line| line.contains("nvcc") && line.contains(flag))
}

/// The main file's text with the fixes of these warnings.
pub fn fixed(text: &str, warnings: &[Warning]) -> String {
    let text = plain(text);
    let mut edits: Vec<_> = warnings.iter().flat_map(|warning| &warning.fix).collect();
    // Of what goes in at one place, comments come first and includes next.
    edits.sort_by_key(|edit| (edit.span, !edit.text.starts_with("//"), &edit.text));
    edits.dedup();

    let mut output = String::new();
    let mut copied = 0;
    for Edit { span, text: replacement } in edits {
        if let Some(before) = text.get(copied..span.start as usize) {
            output += before;
            output += replacement;
            copied = span.end as usize;
        }
    }
    output + text.get(copied..).unwrap_or_default()
}

/// The main file's text with every fix that is known. One that does not compile stays as it is.
pub fn buildable(input: &CompilerInput) -> String {
    // A fix may bring another fault to light, and only so many warnings are given at a time.
    const MOST_ROUNDS: usize = 8;
    let mut accepted = input.text.to_string();
    let mut proposed = accepted.clone();
    for _ in 0..MOST_ROUNDS {
        let Ok(program) = compile(&CompilerInput { text: &proposed, ..*input }).result else {
            break;
        };
        accepted = proposed;
        if program.warnings.iter().all(|warning| warning.fix.is_empty()) {
            break;
        }
        proposed = fixed(&accepted, &program.warnings);
    }
    accepted
}
