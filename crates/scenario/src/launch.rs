//! A kernel that has no `main` gets one from its launch form.

use std::rc::Rc;

use warpscope_lang::ErrorCause;
use warpscope_lang::assist::LaunchForm;
use warpscope_lang::outline::mentions;
use warpscope_lang::source::plain;
use warpscope_sim::code::Code;
use warpscope_sim::config::File;
use warpscope_sim::report::{DiagnosticReport, Report, SourcePlace};
use warpscope_sim::{Refusal, Settings, build_files};

use crate::Scenario;

/// A scenario's files as the compiler gets them, with a `main` from the launch form if need be.
#[derive(Default)]
pub struct ProgramFiles {
    /// The files that are compiled.
    pub files: Vec<File>,
    /// The form to show. A slip in the kernel does not take it away.
    pub form: Option<LaunchForm>,
    /// The first file as someone wrote it, if the form's `main` has been added to it.
    own_text: Option<String>,
}

impl ProgramFiles {
    pub fn build(
        files: Vec<File>,
        edited: Option<&LaunchForm>,
        settings: &Settings,
    ) -> (Self, Result<Rc<Code>, Refusal>) {
        let built = build_files(&files, settings);
        let mut program = Self { files, ..Self::default() };
        let Err(refusal) = &built else { return (program, built) };
        let cause = &refusal.diagnostics[0].cause;
        let has_no_main = || !program.files.iter().any(|file| mentions(&file.text, &["main"]));
        if *cause == ErrorCause::MissingMain || *cause != ErrorCause::Damaged && has_no_main() {
            program.form =
                program.files.first().and_then(|file| LaunchForm::of(&file.text, edited));
        }
        let Some(form) = program.form.as_ref().filter(|_| *cause == ErrorCause::MissingMain) else {
            return (program, built);
        };

        let own_text = plain(&program.files[0].text);
        program.files[0].text = form.complete(&own_text);
        program.own_text = Some(own_text);
        let built = build_files(&program.files, settings);
        (program, built)
    }

    pub fn has_added_main(&self) -> bool {
        self.own_text.is_some()
    }

    /// Whether a place is in the added `main`.
    pub(crate) fn is_added(&self, place: &SourcePlace) -> bool {
        let last_line = |text: &String| text.trim_end().lines().count() as u32;
        place.in_main_file && self.own_text.as_ref().is_some_and(|own| place.line > last_line(own))
    }

    /// Takes the added `main` off a changed text of the first file, as the editor would have it.
    pub(crate) fn without_added_main(&self, changed: &str) -> Option<String> {
        let Some(own_text) = &self.own_text else { return Some(changed.into()) };
        let own = own_text.trim_end();
        let added = self.files[0].text.strip_prefix(own)?;
        Some(format!("{}{}", changed.strip_suffix(added)?, &own_text[own.len()..]))
    }

    /// Nobody sees the lines of the added `main`, so this makes a report speak of the form instead.
    pub fn blame_form(&self, mut report: Report) -> Report {
        let Some(form) = &self.form else { return report };
        let Some(own_text) = &self.own_text else { return report };
        let last_line = own_text.trim_end().lines().count() as u32;
        let is_added = |place: &SourcePlace| self.is_added(place);

        // The first error in the form is the cause of any others there.
        let first_in_form = report.errors().into_iter().find(|error| is_added(&error.place));
        let in_form = first_in_form.map(|error| as_error_in_form(error, form, own_text));
        report.diagnostics.retain(|error| !is_added(&error.place));
        report.diagnostics.extend(in_form);

        for finding in &mut report.findings {
            for place in finding.places.iter().filter(|place| is_added(place)) {
                finding.lines.retain(|&line| line != place.line);
            }
            finding.places.retain(|place| !is_added(place));
            finding.message = without_lines_after(last_line, &finding.message);
            finding.hint = without_lines_after(last_line, &finding.hint);
        }
        for timing in report.webgpu.iter_mut().flat_map(|real| &mut real.timings) {
            if timing.line > last_line {
                timing.line = 0;
            }
        }
        report
    }
}

fn as_error_in_form(
    error: &DiagnosticReport,
    form: &LaunchForm,
    own_text: &str,
) -> DiagnosticReport {
    let field = form.field_at(own_text, error.place.line, error.place.column);
    let field = field.map_or(String::new(), |field| format!(", for {field}"));
    DiagnosticReport {
        message: format!("in the launch form{field}: {}", error.message),
        hint: error.hint.clone(),
        ..DiagnosticReport::default()
    }
}

/// Makes a sentence say "the launch form" wherever it names a line after `last_line`.
fn without_lines_after(last_line: u32, sentence: &str) -> String {
    let mut parts = sentence.split("line ");
    let mut changed = parts.next().unwrap_or_default().to_string();
    for part in parts {
        let rest = part.trim_start_matches(|letter: char| letter.is_ascii_digit());
        if part[..part.len() - rest.len()].parse().is_ok_and(|line: u32| line > last_line) {
            if let Some(start) = changed.strip_suffix(" on ").or(changed.strip_suffix(" at ")) {
                changed = format!("{start} in ");
            }
            changed += &format!("the launch form{rest}");
        } else {
            changed += &format!("line {part}");
        }
    }
    changed
}

impl Scenario {
    /// This scenario with the launch form written as a `main`, if it has no other.
    pub fn with_main(self) -> Self {
        let (program, _) =
            ProgramFiles::build(self.files, self.form.as_ref(), &self.config.settings());
        Self { files: program.files, ..self }
    }
}
