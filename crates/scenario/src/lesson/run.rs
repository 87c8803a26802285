//! A run as a lesson writes it, such as `sum.cu gpu=mini n=100`, and the running of it.

use std::rc::Rc;

use warpscope_lang::outline::set_constant;
use warpscope_lang::source::plain;
use warpscope_sim::check::Checkers;
use warpscope_sim::config::{Config, File, Knob};
use warpscope_sim::report::Report;
use warpscope_sim::{Machine, build_files};

use super::Result;
use super::files::normal_name;
use super::splice::{Spliced, splice};
use crate::Scenario;

/// About half a second. It is counted in instructions, so that a grade is the same everywhere.
pub const MAX_WORK: u64 = 100_000_000;

const KNOBS: [(&str, Knob); 5] = [
    ("sms", Knob::Sms),
    ("warps-per-sm", Knob::WarpsPerSm),
    ("blocks-per-sm", Knob::BlocksPerSm),
    ("latency", Knob::GlobalLatency),
    ("registers", Knob::Registers),
];

#[derive(Clone, Default, PartialEq)]
pub struct Run {
    pub file: File,
    pub config: Config,
    /// A learner's source, whose device code takes the place of the file's.
    pub answer: Option<Rc<str>>,
}

impl Run {
    pub fn changed(&self, changes: &str, runner: &Runner) -> Result<Self> {
        let (mut run, (settings, files)): (_, (Vec<_>, Vec<_>)) =
            (self.clone(), changes.split_whitespace().partition(|word| word.contains('=')));
        for name in files {
            let file = runner.file(name).ok_or(format!("the file `{name}` is missing"))?;
            (run.file, run.answer) = (file, None);
        }
        for (name, value) in settings.iter().filter_map(|word| word.split_once('=')) {
            let not_a_number = |_| format!("`{name}` needs a whole number, not `{value}`");
            match (name, KNOBS.iter().find(|knob| knob.0 == name)) {
                ("gpu", _) => {
                    run.config.preset =
                        value.parse().or(Err(format!("there is no GPU `{value}`")))?
                }
                ("seed", _) => run.config.seed = value.parse().map_err(not_a_number)?,
                (_, Some(&(_, knob))) => {
                    run.config.edits.retain(|edit| edit.0 != knob);
                    run.config.edits.push((knob, value.parse().map_err(not_a_number)?));
                }
                _ => {
                    run.file.text = set_constant(&run.file.text, name, value)
                        .ok_or(format!("{} has no constant `{name}`", run.file.name))?
                }
            }
        }
        Ok(run)
    }

    fn spliced(&self) -> Option<Spliced> {
        self.answer.as_ref().map(|answer| splice(&self.file.text, answer))
    }

    pub fn scenario(&self) -> Scenario {
        let text = self.spliced().map_or(self.file.text.clone(), |it| it.text);
        let files = vec![File { name: self.file.name.clone(), text }];
        Scenario { files, config: self.config.clone(), ..Scenario::default() }
    }
}

/// A lesson's files, and the runs that have been made of them.
pub struct Runner<'f> {
    files: &'f [File],
    known: Vec<(Run, Rc<Report>)>,
}

impl<'f> Runner<'f> {
    pub fn new(files: &'f [File]) -> Self {
        Self { files, known: Vec::new() }
    }

    pub fn file(&self, name: &str) -> Option<File> {
        let name = normal_name(name);
        let file = self.files.iter().find(|file| file.name == name)?;
        Some(File { name, text: plain(&file.text) })
    }

    /// Fails for a program that does not compile, or does not end soon.
    pub fn report(&mut self, run: &Run) -> Result<Rc<Report>> {
        if let Some((_, report)) = self.known.iter().find(|known| known.0 == *run) {
            return Ok(report.clone());
        }
        let (settings, Scenario { files, .. }) = (run.config.settings(), run.scenario());
        let name = if run.answer.is_some() { "it" } else { &run.file.name };
        let code = build_files(&files, &settings).map_err(|refusal| {
            let first = refusal.report().diagnostics.into_iter().next().unwrap_or_default();
            format!("{name} does not compile: line {}: {}", first.line, first.message)
        })?;
        if run.spliced().is_some_and(|it| it.runs_answer_on_host(&code)) {
            return Err(
                "it has code of its own that would run on the host, and only device code is graded"
                    .into(),
            );
        }
        let mut machine = Machine::new(code, settings);
        let mut checkers = Checkers::new(&machine);
        machine.run(MAX_WORK, &mut checkers);
        if !machine.is_over() {
            return Err(format!("{name} runs for too long, perhaps without end"));
        }
        if let Some(spliced) = run.spliced() {
            checkers.findings.list.retain(|finding| !spliced.is_fixed_codes_warning(finding));
        }
        let report = Rc::new(Report::of_run(&machine, &mut checkers));
        self.known.push((run.clone(), report.clone()));
        Ok(report)
    }
}
