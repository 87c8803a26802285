//! A run as a lesson writes it, such as `sum.cu gpu=mini n=100`, and the running of it.

use std::ops::Range;
use std::rc::Rc;

use warpscope_lang::outline::set_constant;
use warpscope_lang::source::{FileId, plain};
use warpscope_sim::check::Checkers;
use warpscope_sim::code::Code;
use warpscope_sim::config::{Config, File, Knob};
use warpscope_sim::event::{Event, Observer};
use warpscope_sim::memory::MemoryKind;
use warpscope_sim::report::Report;
use warpscope_sim::{Machine, Settings, build_files};

use super::Result;
use super::files::normal_name;
use super::results::{CopiedArray, ProbedProgram};
use super::rules::Rules;
use super::splice::{SplicedProgram, splice};
use crate::Scenario;

/// The most work of one run, which takes about half a second. It is counted in instructions, so
/// that a grade is the same everywhere.
pub const MAX_WORK: u64 = 100_000_000;

const KNOBS: [(&str, Knob); 5] = [
    ("sms", Knob::Sms),
    ("warps-per-sm", Knob::WarpsPerSm),
    ("blocks-per-sm", Knob::BlocksPerSm),
    ("latency", Knob::GlobalLatency),
    ("registers", Knob::Registers),
];

/// A program with its settings, and perhaps with a learner's answer in it.
#[derive(Clone, Default, PartialEq)]
pub struct LessonRun {
    pub file: File,
    pub config: Config,
    /// A learner's source, whose open parts take the place of the file's.
    pub answer: Option<Rc<str>>,
    /// The rules of the exercise whose starter the file is.
    pub rules: Rc<Rules>,
}

impl LessonRun {
    /// This run with some changes as a lesson writes them, such as `other.cu seed=2 n=100`.
    pub fn changed(&self, changes: &str, runner: &LessonRunner) -> Result<Self> {
        let mut run = self.clone();
        let (settings, programs): (Vec<_>, Vec<_>) =
            changes.split_whitespace().partition(|word| word.contains('='));
        for name in programs {
            run.choose_program(name, runner)?;
        }
        for (name, value) in settings.iter().filter_map(|word| word.split_once('=')) {
            run.set(name, value)?;
        }
        Ok(run)
    }

    fn choose_program(&mut self, name: &str, runner: &LessonRunner) -> Result<()> {
        match name {
            "starter" => self.answer = None,
            "solution" => {
                let solution = self.rules.solution.clone();
                self.answer = Some(solution.ok_or("there is no solution to compare with")?);
            }
            _ => {
                self.file = runner.file(name).ok_or(format!("the file `{name}` is missing"))?;
                self.answer = None;
                self.rules = Rc::new(Rules { budget: self.rules.budget, ..Rules::default() });
            }
        }
        Ok(())
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let not_a_number = |_| format!("`{name}` needs a whole number, not `{value}`");
        let config = &mut self.config;
        if name == "gpu" {
            config.preset = value.parse().or(Err(format!("there is no GPU `{value}`")))?;
        } else if name == "seed" {
            config.seed = value.parse().map_err(not_a_number)?;
        } else if let Some(&(_, knob)) = KNOBS.iter().find(|(known, _)| *known == name) {
            config.edits.retain(|(edited, _)| *edited != knob);
            config.edits.push((knob, value.parse().map_err(not_a_number)?));
        } else {
            self.file.text = set_constant(&self.file.text, name, value)
                .ok_or(format!("{} has no constant `{name}`", self.file.name))?;
        }
        Ok(())
    }

    pub fn with_answer(&self, answer: &Rc<str>) -> Self {
        Self { answer: Some(Rc::clone(answer)), ..self.clone() }
    }

    pub fn most_work(&self) -> u64 {
        MAX_WORK * self.rules.budget.unwrap_or(1)
    }

    fn spliced(&self) -> Result<Option<SplicedProgram>> {
        let spliced = |answer| splice(&self.file.text, answer, &self.rules.open);
        self.answer.as_deref().map(spliced).transpose()
    }

    pub fn scenario(&self) -> Scenario {
        let text = match self.spliced() {
            Ok(Some(spliced)) => spliced.text,
            Ok(None) => self.file.text.clone(),
            Err(_) => return Scenario::default(),
        };
        let files = vec![File { name: self.file.name.clone(), text }];
        Scenario { files, config: self.config.clone(), ..Scenario::default() }
    }

    /// Builds the program as its scenario has it.
    pub fn build(&self) -> Result<Rc<Code>> {
        self.build_text(self.spliced()?.map_or(self.file.text.clone(), |spliced| spliced.text))
    }

    fn build_text(&self, text: String) -> Result<Rc<Code>> {
        let files = [File { name: self.file.name.clone(), text }];
        build_files(&files, &self.config.settings()).map_err(|refusal| {
            let first = refusal.report().diagnostics.into_iter().next().unwrap_or_default();
            format!("{} does not compile: line {}: {}", self.subject(), first.line, first.message)
        })
    }

    /// What messages call the program.
    fn subject(&self) -> &str {
        if self.answer.is_some() { "it" } else { &self.file.name }
    }

    /// Runs the host code alone, as if each kernel were empty.
    pub fn outcome_without_kernels(&self) -> Result<FinishedRun> {
        self.outcome(Settings { is_external: true, ..self.config.settings() })
    }

    fn outcome(&self, settings: Settings) -> Result<FinishedRun> {
        let spliced = self.spliced()?;
        let answer = spliced.as_ref().map_or(0..0, SplicedProgram::answer);
        let probed = match &spliced {
            Some(spliced) => ProbedProgram::new(&spliced.text, answer.end, &self.rules.results),
            None => ProbedProgram::new(&self.file.text, 0, &[]),
        };
        let code = self.build_text(probed.text.clone())?;
        let open = &self.rules.open;
        if spliced.as_ref().is_some_and(|spliced| spliced.intrudes_on_host(&code, open)) {
            return Err(format!(
                "it has code of its own that would run on the host, outside what is graded: {}",
                open.describe()
            ));
        }

        let mut machine = Machine::new(Rc::clone(&code), settings);
        let mut checkers = Checkers::new(&machine);
        let mut copies = CopyCounter { code, answer, bytes: 0 };
        while !machine.is_over() && machine.work < self.most_work() {
            let work = self.most_work() - machine.work;
            // Only host code can copy, and a second observer costs a little at every access.
            if open.has_host_code() {
                machine.run(work, &mut (&mut checkers, &mut copies));
            } else {
                machine.run(work, &mut checkers);
            }
            if let Some(skipped) = machine.take_launch() {
                machine.finish_launch(&skipped, &[], 0);
            }
        }
        if !machine.is_over() {
            return Err(format!("{} runs for too long, perhaps without end", self.subject()));
        }

        if let Some(spliced) = &spliced {
            checkers.findings.list.retain(|finding| {
                !spliced.is_fixed_codes_warning(finding)
                    && !self.rules.allowed.contains(&finding.kind)
            });
        }
        Ok(FinishedRun {
            report: Report::of_run(&machine, &mut checkers),
            arrays: probed.arrays(&machine)?,
            copied_bytes: copies.bytes,
        })
    }
}

/// What a run that has ended leaves behind.
pub struct FinishedRun {
    pub report: Report,
    /// The exercise's results and their references, if the run has an answer.
    arrays: Vec<CopiedArray>,
    /// How much of the GPU's memory the answer's own host code copies from.
    pub copied_bytes: u64,
}

impl FinishedRun {
    pub fn array(&self, name: &str) -> Option<&CopiedArray> {
        self.arrays.iter().find(|array| array.name == name)
    }
}

/// The observer that adds up what the answer's host code copies from the GPU.
struct CopyCounter {
    code: Rc<Code>,
    answer: Range<usize>,
    bytes: u64,
}

impl Observer for CopyCounter {
    #[inline]
    fn on(&mut self, event: &Event) -> bool {
        if let Event::Copied { pc, pointer, bytes, writes: false, heap, .. } = *event {
            let span = self.code.span(pc);
            let is_answers =
                span.file == FileId::MAIN && self.answer.contains(&(span.start as usize));
            let is_on_gpu =
                heap.object(pointer).is_some_and(|object| object.kind != MemoryKind::Pinned);
            if is_answers && is_on_gpu {
                self.bytes += bytes;
            }
        }
        false
    }
}

/// A lesson's files, and the runs that have been made of them.
pub struct LessonRunner<'f> {
    files: &'f [File],
    known: Vec<(LessonRun, Result<Rc<FinishedRun>>)>,
}

impl<'f> LessonRunner<'f> {
    pub fn new(files: &'f [File]) -> Self {
        Self { files, known: Vec::new() }
    }

    pub fn file(&self, name: &str) -> Option<File> {
        let name = normal_name(name);
        let file = self.files.iter().find(|file| file.name == name)?;
        Some(File { name, text: plain(&file.text) })
    }

    /// Runs a program, unless that has been done. Fails if it does not compile, or end soon.
    pub fn outcome(&mut self, run: &LessonRun) -> Result<Rc<FinishedRun>> {
        if let Some((_, outcome)) = self.known.iter().find(|(known, _)| known == run) {
            return outcome.clone();
        }
        let outcome = run.outcome(run.config.settings()).map(Rc::new);
        self.known.push((run.clone(), outcome.clone()));
        outcome
    }
}
