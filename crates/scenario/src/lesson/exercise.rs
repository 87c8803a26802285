//! Exercises. An answer is graded by running it.

use warpscope_lang::MAX_SOURCE_BYTES;
use warpscope_lang::outline::{Role, outline};
use warpscope_lang::source::plain;
use warpscope_sim::config::File;
use warpscope_sim::finding::Kind;
use warpscope_sim::report::FindingReport;
use warpscope_watch::Anchor;

use super::markdown::{Block, Document, Line};
use super::run::{Run, Runner};
use super::value::{self, one_line, worst_finding};
use super::verdict::{COMMON_GOALS, Check, Failure, NO_FINDING, OUTPUT, Verdict};
use super::{Result, Task, clock, condition};
use crate::Scenario;

const SEEDS: u64 = 3;

pub struct Exercise {
    files: Vec<File>,
    pub(super) starter: Run,
    pub(super) solution: Option<String>,
    cases: Vec<Case>,
    goals: Vec<Goal>,
    hints: Vec<String>,
    /// The `more` lines whose files are not there, as in a published lesson.
    missing_cases: Vec<Line>,
}

struct Goal {
    line: Line,
    text: String,
    condition: String,
}

struct Case {
    changes: String,
    run: Run,
    output: String,
}

impl Exercise {
    pub fn read(files: &[File]) -> Result<Self> {
        let document = Document::of_lesson(files)?;
        let block = document.blocks().find(|block| block.kind == "exercise");
        let block = block.ok_or("this lesson has no exercise")?;
        Ok(Self { files: files.to_vec(), ..Self::of_block(block, &Runner::new(files))? })
    }

    pub(super) fn of_block(block: &Block, runner: &Runner) -> Result<Self> {
        let (mut starter, mut solution, mut case_lines) = (None, None, Vec::new());
        let (mut goals, mut hints) = (Vec::new(), Vec::new());
        let mut missing_cases = Vec::new();
        for line in &block.lines {
            match line.field()? {
                ("starter", run) => {
                    starter =
                        Some(Run::default().changed(run, runner).map_err(|why| line.blame(why))?)
                }
                ("solution", name) => solution = runner.file(name).map(|file| file.text),
                ("case", _) => case_lines.push(line.clone()),
                ("more", name) => match runner.file(name) {
                    Some(file) => case_lines.extend(Line::all(name, 1, &file.text)),
                    None => missing_cases.push(line.clone()),
                },
                ("goal", text) => {
                    let (text, condition) = line.halves(text)?;
                    let line = line.clone();
                    goals.push(Goal { line, text: text.into(), condition: condition.into() });
                }
                ("hint", text) => hints.push(text.into()),
                _ => {
                    return Err(line.blame(
                        "expected `starter`, `solution`, `case`, `more`, `goal` or `hint`",
                    ));
                }
            }
        }
        let starter = starter.filter(|_| !case_lines.is_empty());
        let starter = starter
            .ok_or_else(|| block.line.blame("an exercise needs a `starter` and a `case`"))?;
        let case = |line: &Line| {
            let (changes, output) = line.halves(line.field()?.1)?;
            let run = starter.changed(changes, runner).map_err(|why| line.blame(why))?;
            Ok(Case { changes: changes.into(), run, output: one_line(output) })
        };
        let cases = case_lines.iter().map(case).collect::<Result<_>>()?;
        Ok(Self { files: Vec::new(), starter, solution, cases, goals, hints, missing_cases })
    }

    /// Fails if grades would be wrong whatever is handed in.
    pub fn check_for_grading(&self) -> Result<()> {
        if let Some(line) = self.missing_cases.first() {
            let (_, name) = line.field()?;
            let why = format!("`{name}` is missing, and without its cases a wrong answer may pass");
            return Err(line.blame(why));
        }
        self.broken_goals().into_iter().next().map_or(Ok(()), Err)
    }

    /// What is wrong with each goal that no answer could meet, such as a misspelt one.
    pub(super) fn broken_goals(&self) -> Vec<String> {
        let runner = Runner::new(&self.files);
        let fault = |goal: &Goal| {
            let why = condition::check(&goal.condition, self.first_case(), &runner).err()?;
            Some(goal.line.blame(why))
        };
        self.goals.iter().filter_map(fault).collect()
    }

    /// The run that goals are about.
    pub(super) fn first_case(&self) -> &Run {
        &self.cases[0].run
    }

    /// How many runs the cases of one answer take.
    pub fn run_count(&self) -> u64 {
        SEEDS * self.cases.len() as u64
    }

    pub fn goals(&self) -> Vec<String> {
        COMMON_GOALS
            .map(String::from)
            .into_iter()
            .chain(self.goals.iter().map(|goal| goal.text.clone()))
            .collect()
    }

    pub(super) fn task(&self, runner: &mut Runner) -> Result<Task> {
        let mut fill = |texts: &[String]| {
            texts.iter().map(|it| value::fill_in(it, &self.starter, runner)).collect::<Result<_>>()
        };
        Ok(Task {
            goals: fill(&self.goals())?,
            hints: fill(&self.hints)?,
            solution: self.solution.clone(),
        })
    }

    /// The verdict on something that cannot be read at all.
    pub fn refuse(&self, reason: String) -> Verdict {
        self.unblemished().abandon(reason, Scenario::default())
    }

    fn unblemished(&self) -> Verdict {
        Verdict { checks: vec![Check::Passed; COMMON_GOALS.len() + self.goals.len()] }
    }

    pub fn grade(&self, answer: &str) -> Verdict {
        if answer.len() > MAX_SOURCE_BYTES || answer.contains('\0') {
            return self.refuse("it is not UTF-8 text, or it is larger than 1 MB".into());
        } else if answer.trim().is_empty() {
            return self.refuse("it is empty".into());
        } else if !outline(&plain(answer)).iter().any(|item| item.role == Role::Kernel) {
            return self.refuse("it has no kernel".into());
        }
        let mut verdict = self.unblemished();
        let mut runner = Runner::new(&self.files);
        let answered = |run: &Run| Run { answer: Some(answer.into()), ..run.clone() };
        for later in 0..SEEDS {
            for case in &self.cases {
                let judged = case.judge(&answered(&case.run), later, &mut verdict, &mut runner);
                if let Err(failure) = judged {
                    return verdict.abandon(failure.reason, failure.replay);
                }
            }
        }

        // A kernel that does nothing is fast, and never diverges.
        let is_right = verdict.has_passed();
        let first = answered(self.first_case());
        for (index, goal) in (COMMON_GOALS.len()..).zip(&self.goals) {
            if !is_right {
                verdict.checks[index] = Check::NotTried;
            } else if let Some(why) =
                condition::objection(&goal.condition, &first, &mut runner).unwrap_or_else(Some)
            {
                verdict.fail(index, why, first.scenario());
            }
        }
        verdict
    }
}

impl Case {
    /// Runs an answer under the seed that is `later` than the case's own, and notes what it gets
    /// wrong. Fails if the answer does not compile or end.
    fn judge(
        &self,
        answered: &Run,
        later: u64,
        verdict: &mut Verdict,
        runner: &mut Runner,
    ) -> std::result::Result<(), Box<Failure>> {
        let mut run = answered.clone();
        run.config.seed = run.config.seed.wrapping_add(later);
        let with = format!("with {} seed={}", self.changes, run.config.seed).replace("  ", " ");
        let report =
            runner.report(&run).map_err(|reason| Failure { reason, replay: run.scenario() })?;

        if report.exit_code.is_none() {
            let stops =
                |finding: &&FindingReport| matches!(finding.kind, Kind::Deadlock | Kind::Limit);
            let cause = report.findings.iter().find(stops);
            let why = cause.map_or(String::new(), |cause| format!(": {}", cause.message));
            let replay = cause.map_or(run.scenario(), |cause| paused_at(cause, run.scenario()));
            return Err(Failure { reason: format!("{with}, it does not end{why}"), replay }.into());
        }
        let printed = one_line(&report.stdout);
        let is_excused =
            |runner: &mut Runner| later > 0 && clock::explains_difference(answered, &run, runner);
        if printed != self.output && !is_excused(runner) {
            let shown: String = printed.chars().take(100).collect();
            let why = format!("it prints \"{shown}\" and should print \"{}\"", self.output);
            verdict.fail(OUTPUT, format!("{with}, {why}"), run.scenario());
        }
        if let Some(finding) = worst_finding(&report) {
            let why = format!("{with}, {}: {}", finding.kind, finding.message);
            verdict.fail(NO_FINDING, why, paused_at(finding, run.scenario()));
        }
        Ok(())
    }
}

/// A scenario that watches the warp of a finding, and pauses at its line.
fn paused_at(finding: &FindingReport, scenario: Scenario) -> Scenario {
    let Some(moment) = finding.moment else { return scenario };
    let anchor = finding.places.first().map(|it| Anchor { line: it.line, ..Anchor::default() });
    Scenario { watch: moment.warp, moment: anchor, ..scenario }
}
