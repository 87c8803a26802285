//! What stands between a program that runs here and one that nvcc builds.

use serde::{Deserialize, Serialize};
use warpscope_lang::nvcc::buildable;
use warpscope_sim::code::Code;
use warpscope_sim::report::DiagnosticReport;
use warpscope_sim::{Settings, with_input};

use crate::launch::ProgramFiles;

/// What nvcc would refuse in a program, and how to mend that.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct NvccAdvice {
    pub warnings: Vec<DiagnosticReport>,
    pub fix: Option<NvccFix>,
}

/// A change to the first file that makes nvcc build it.
#[derive(Debug, Serialize, Deserialize)]
pub struct NvccFix {
    /// The first file as it was compiled, with the launch form's `main`.
    pub before: String,
    pub after: String,
    /// `after` without that `main`, unless the editor's own text needs no change.
    pub for_editor: Option<String>,
}

impl NvccAdvice {
    pub fn new(program: &ProgramFiles, code: &Code, settings: &Settings) -> Self {
        if code.program.warnings.is_empty() {
            return Self::default();
        }
        let all = code.program.warnings.iter();
        let mut warnings: Vec<_> =
            all.map(|warning| DiagnosticReport::of_warning(warning, &code.sources)).collect();
        warnings.retain(|warning| !program.is_added(&warning.place));

        let before = program.files[0].text.clone();
        let after = with_input(&program.files, settings, buildable);
        let for_editor = program.without_added_main(&after).filter(|_| !warnings.is_empty());
        let fix = (after != before).then_some(NvccFix { before, after, for_editor });
        Self { warnings, fix }
    }

    /// The fix, unless the file has changed since it was worked out.
    pub fn fix_for(&self, first_file: &str) -> Option<&NvccFix> {
        self.fix.as_ref().filter(|fix| fix.before == first_file)
    }
}
