//! Exercises. An answer is graded by running it.

use warpscope_lang::MAX_SOURCE_BYTES;
use warpscope_lang::outline::{Role, outline};
use warpscope_lang::source::plain;
use warpscope_sim::config::File;
use warpscope_sim::report::FindingReport;
use warpscope_watch::Anchor;

use super::markdown::{Block, Document, Line};
use super::run::{Run, Runner};
use super::value::{self, one_line, worst_finding};
use super::verdict::{COMMON_GOALS, Check, NO_FINDING, OUTPUT, Verdict};
use super::{Result, Task};
use crate::Scenario;

const SEEDS: u64 = 3;

pub struct Exercise {
    files: Vec<File>,
    pub(super) starter: Run,
    pub(super) solution: Option<String>,
    cases: Vec<Case>,
    /// Each with its condition.
    goals: Vec<(String, String)>,
    hints: Vec<String>,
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
        for line in &block.lines {
            match line.field()? {
                ("starter", run) => {
                    starter =
                        Some(Run::default().changed(run, runner).map_err(|why| line.blame(why))?)
                }
                ("solution", name) => solution = runner.file(name).map(|file| file.text),
                ("case", _) => case_lines.push(line.clone()),
                ("more", name) => case_lines
                    .extend(runner.file(name).iter().flat_map(|it| Line::all(name, 1, &it.text))),
                ("goal", text) => goals.push(
                    line.halves(text).map(|(text, condition)| (text.into(), condition.into()))?,
                ),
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
        Ok(Self { files: Vec::new(), starter, solution, cases, goals, hints })
    }

    pub fn goals(&self) -> Vec<String> {
        COMMON_GOALS
            .map(String::from)
            .into_iter()
            .chain(self.goals.iter().map(|goal| goal.0.clone()))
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
        let (mut verdict, mut runner) = (self.unblemished(), Runner::new(&self.files));
        let answered = |case: &Case| Run { answer: Some(answer.into()), ..case.run.clone() };
        for (later, case) in
            (0..SEEDS).flat_map(|later| self.cases.iter().map(move |case| (later, case)))
        {
            let mut run = answered(case);
            run.config.seed = run.config.seed.wrapping_add(later);
            let with = format!("with {} seed={}", case.changes, run.config.seed).replace("  ", " ");
            let report = match runner.report(&run) {
                Ok(report) => report,
                Err(why) => return verdict.abandon(why, run.scenario()),
            };
            let printed = one_line(&report.stdout);
            if printed != case.output {
                let shown: String = printed.chars().take(100).collect();
                let why = format!("it prints \"{shown}\" and should print \"{}\"", case.output);
                verdict.fail(OUTPUT, format!("{with}, {why}"), run.scenario());
            }
            if let Some(finding) = worst_finding(&report) {
                let why = format!("{with}, {}: {}", finding.kind, finding.message);
                verdict.fail(NO_FINDING, why, paused_at(finding, run.scenario()));
            }
        }
        let first = answered(&self.cases[0]);
        for (index, (_, condition)) in (COMMON_GOALS.len()..).zip(&self.goals) {
            if let Some(why) = value::objection(condition, &first, &mut runner).unwrap_or_else(Some)
            {
                verdict.fail(index, why, first.scenario());
            }
        }
        verdict
    }
}

/// A scenario that watches the warp of a finding, and pauses at its line.
fn paused_at(finding: &FindingReport, scenario: Scenario) -> Scenario {
    let Some(moment) = finding.moment else { return scenario };
    let anchor = finding.places.first().map(|it| Anchor { line: it.line, ..Anchor::default() });
    Scenario { watch: moment.warp, moment: anchor, ..scenario }
}
