//! Runs an answer on one case of an exercise, under each seed.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use warpscope_sim::finding::{FindingKind, WarpId};
use warpscope_sim::report::{FindingReport, Report};
use warpscope_watch::Anchor;

use super::comparison::{Difference, ExpectedResult, compare};
use super::exercise::{Case, Exercise};
use super::inputs::{Dice, settle_ranges, with_other_random_numbers};
use super::results::{CopiedArray, ResultArray};
use super::run::{FinishedRun, LessonRun, LessonRunner};
use super::value::{one_line, total_microseconds, worst_finding};
use super::verdict::{COMMON_GOALS, GoalCheck, GoalFailure, NO_FINDING, OUTPUT, RUNS};
use super::{END_OF_LAUNCH, Result, clock, condition, culprit};
use crate::{Scenario, View};

/// A case that is not timed is run under this many seeds.
const SEEDS: u64 = 3;
/// A message quotes at most this many characters of a wrong output.
const LONGEST_QUOTE: usize = 100;

/// How an answer fares on one case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judgement {
    /// A check for each common goal.
    pub(super) checks: Vec<GoalCheck>,
    /// The exercise's own goals and the time, if this is the case that those are about.
    pub(super) goals: Vec<GoalCheck>,
    pub(super) microseconds: f64,
    /// The failure to give if the results are right without the kernels.
    pub(super) bypass: Option<GoalFailure>,
}

impl Judgement {
    fn new() -> Self {
        let checks = vec![GoalCheck::Passed; COMMON_GOALS.len()];
        Self { checks, goals: Vec::new(), microseconds: 0.0, bypass: None }
    }

    pub(super) fn of_refusal(failure: GoalFailure) -> Self {
        let mut judgement = Self::new();
        judgement.fail(RUNS, failure);
        judgement
    }

    /// Keeps the first failure of each goal.
    pub(super) fn fail(&mut self, goal: usize, failure: GoalFailure) {
        if self.checks[goal].has_passed() {
            self.checks[goal] = GoalCheck::Failed(Box::new(failure));
        }
    }

    /// The first failure, with the reasons of the others: a finding is often why a result is wrong.
    pub(super) fn failure(&self) -> Option<GoalFailure> {
        let failures: Vec<_> = self.checks.iter().filter_map(GoalCheck::failure).collect();
        let reasons: Vec<_> = failures.iter().map(|failure| failure.reason.as_str()).collect();
        Some(GoalFailure { reason: reasons.join("\n"), replay: failures.first()?.replay.clone() })
    }

    fn is_right(&self) -> bool {
        self.checks.iter().all(GoalCheck::has_passed)
    }
}

/// Runs an answer on one case. Goals and the time are measured only if it is right.
pub fn judge(
    exercise: &Exercise,
    case: usize,
    answer: &Rc<str>,
    runner: &mut LessonRunner,
) -> Judgement {
    let mut judgement = Judgement::new();
    let rounds = if exercise.cases[case].is_timed { 1 } else { SEEDS };
    for number in 0..rounds {
        let round = CaseRound::new(exercise, case, number, answer, runner);
        if let Err(failure) = round.judge(&mut judgement, runner) {
            judgement.fail(RUNS, *failure);
            break;
        }
    }
    if !judgement.is_right() {
        return judgement;
    }

    let first = CaseRound::new(exercise, case, 0, answer, runner);
    if case == 0 && exercise.rules().open.has_host_code() {
        judgement.bypass = first.bypass(runner);
    }
    if case == exercise.measured_case() {
        let outcome = runner.outcome(&first.run);
        judgement.microseconds = outcome.map_or(0.0, |outcome| total_microseconds(&outcome.report));
        for goal in &exercise.goals {
            let objection = condition::objection(&goal.condition, &first.run, runner);
            judgement.goals.push(match objection.unwrap_or_else(Some) {
                Some(why) => {
                    GoalCheck::Failed(Box::new(GoalFailure::new(&why, first.run.scenario())))
                }
                None => GoalCheck::Passed,
            });
        }
    }
    judgement
}

/// The run of an answer that goals and ranks are about.
pub fn measured_run(exercise: &Exercise, answer: &Rc<str>, runner: &LessonRunner) -> LessonRun {
    CaseRound::new(exercise, exercise.measured_case(), 0, answer, runner).run
}

/// One run of one case.
struct CaseRound<'e> {
    exercise: &'e Exercise,
    case: &'e Case,
    /// The run under the case's own seed, which adds no delays if it is 0.
    plain_run: LessonRun,
    run: LessonRun,
    /// What messages call this round, such as "with n=100 seed=1".
    label: String,
}

impl<'e> CaseRound<'e> {
    fn new(
        exercise: &'e Exercise,
        index: usize,
        number: u64,
        answer: &Rc<str>,
        runner: &LessonRunner,
    ) -> Self {
        let case = &exercise.cases[index];
        let solution = exercise.rules().solution.as_deref();
        let knows_any_result = solution.is_some() || !exercise.needs_solution();
        // The first round is the one that a learner can try in the editor.
        let has_hidden_inputs =
            knows_any_result && case.output.is_none() && (number > 0 || case.is_timed);

        let mut changes = settle_ranges(&case.changes, |_, high| high);
        let mut plain_run = case.run.clone();
        if has_hidden_inputs {
            let mut dice = Dice::new(answer, solution.unwrap_or_default(), index, number);
            changes = settle_ranges(&case.changes, |low, high| dice.between(low, high));
            plain_run = exercise.starter.changed(&changes, runner).unwrap_or(plain_run);
            plain_run.file.text = with_other_random_numbers(&plain_run.file.text, &mut dice);
        }
        let plain_run = plain_run.with_answer(answer);

        let mut run = plain_run.clone();
        run.config.seed = run.config.seed.wrapping_add(number);
        let label = one_line(&format!("with {changes} seed={}", run.config.seed));
        Self { exercise, case, plain_run, run, label }
    }

    fn failure(&self, why: &str, replay: Scenario) -> GoalFailure {
        GoalFailure::new(&format!("{}, {why}", self.label), replay)
    }

    /// Notes what the answer gets wrong. Fails if it does not compile or end.
    fn judge(
        &self,
        judgement: &mut Judgement,
        runner: &mut LessonRunner,
    ) -> std::result::Result<(), Box<GoalFailure>> {
        let outcome =
            runner.outcome(&self.run).map_err(|why| GoalFailure::new(&why, self.run.scenario()))?;
        let report = &outcome.report;
        if report.exit_code.is_none() {
            return Err(self.failure_to_end(report).into());
        }

        if judgement.checks[OUTPUT].has_passed() {
            let failure =
                self.wrong_result(&outcome, runner).or_else(|| self.wrong_output(report, runner));
            if let Some(failure) = failure {
                judgement.fail(OUTPUT, failure);
            }
        }
        if let Some(finding) = worst_finding(report) {
            let why = format!("{}: {}", finding.kind, finding.message);
            judgement.fail(NO_FINDING, self.failure(&why, paused_at(finding, self.run.scenario())));
        }
        Ok(())
    }

    fn failure_to_end(&self, report: &Report) -> GoalFailure {
        let stops = |finding: &&FindingReport| {
            matches!(finding.kind, FindingKind::Deadlock | FindingKind::Limit)
        };
        match report.findings.iter().find(stops) {
            Some(cause) => {
                let why = format!("it does not end: {}", cause.message);
                self.failure(&why, paused_at(cause, self.run.scenario()))
            }
            None => self.failure("it does not end", self.run.scenario()),
        }
    }

    fn wrong_output(&self, report: &Report, runner: &mut LessonRunner) -> Option<GoalFailure> {
        let wanted = self.case.output.as_ref()?;
        let printed = one_line(&report.stdout);
        if printed == *wanted {
            return None;
        }
        let has_other_seed = self.run != self.plain_run;
        if has_other_seed && clock::explains_difference(&self.plain_run, &self.run, runner) {
            return None;
        }
        let shown: String = printed.chars().take(LONGEST_QUOTE).collect();
        let why = format!("it prints \"{shown}\" and should print \"{wanted}\"");
        Some(self.failure(&why, self.run.scenario()))
    }

    fn wrong_result(
        &self,
        outcome: &FinishedRun,
        runner: &mut LessonRunner,
    ) -> Option<GoalFailure> {
        for result in &self.exercise.rules().results {
            match self.difference(result, outcome, runner) {
                Ok(None) => {}
                Ok(Some((array, difference))) => return Some(self.show(array, difference)),
                Err(why) => return Some(self.failure(&why, self.run.scenario())),
            }
        }
        None
    }

    fn difference<'o>(
        &self,
        result: &ResultArray,
        outcome: &'o FinishedRun,
        runner: &mut LessonRunner,
    ) -> Result<Option<(&'o CopiedArray, Difference)>> {
        let array = array_in(outcome, &result.name)?;
        let expected = self.expected(result, outcome, runner)?;
        Ok(compare(array, &expected, result.tolerance).map(|difference| (array, difference)))
    }

    fn expected(
        &self,
        result: &ResultArray,
        outcome: &FinishedRun,
        runner: &mut LessonRunner,
    ) -> Result<ExpectedResult> {
        if let Some(reference) = &result.against {
            return Ok(ExpectedResult::of(array_in(outcome, reference)?, 1));
        }
        if let Some(solution) = &self.exercise.rules().solution {
            let blame = |why| format!("the exercise's own solution fails: {why}");
            let solved = runner.outcome(&self.plain_run.with_answer(solution)).map_err(blame)?;
            return Ok(ExpectedResult::of(array_in(&solved, &result.name).map_err(blame)?, 1));
        }
        let key = (self.case.public_number.unwrap_or(0), result.name.clone());
        let stored = self.exercise.stored.get(&key).cloned();
        stored.ok_or(format!(
            "there is nothing to compare `{}` with: the solution is missing",
            result.name
        ))
    }

    /// A failure whose replay shows the wrong cells, and watches the thread that wrote the first.
    fn show(&self, array: &CopiedArray, difference: Difference) -> GoalFailure {
        let mut replay = self.run.scenario();
        let mut why = difference.description;
        let Some(culprit) = culprit::find(&self.run, array, &difference.wrong_cells) else {
            return self.failure(&why, replay);
        };
        replay.view = View::Data;
        replay.cycle = Some(END_OF_LAUNCH);
        replay.looks.array = Some(culprit.cells.array.clone());
        replay.looks.wrong = Some(culprit.cells);
        replay.watch = WarpId { launch: culprit.launch, ..WarpId::default() };
        match culprit.writer {
            Some(writer) => {
                why +=
                    &format!(". It was last written by {}, on line {}", writer.name, writer.line);
                replay.watch = writer.warp;
                replay.lane = Some(writer.lane);
            }
            None => why += ". No thread wrote it",
        }
        self.failure(&why, replay)
    }

    /// Catches host code that works the results out by itself, by running it without the kernels.
    fn bypass(&self, runner: &mut LessonRunner) -> Option<GoalFailure> {
        let outcome = self.run.outcome_without_kernels().ok()?;
        let mut results = self.exercise.rules().results.iter();
        let is_right = results
            .all(|result| matches!(self.difference(result, &outcome, runner), Ok(None)))
            && self.wrong_output(&outcome.report, runner).is_none();
        let why = "the results are the same if every kernel does nothing, \
                   so the GPU does not compute them";
        is_right.then(|| self.failure(why, self.run.scenario()))
    }
}

fn array_in<'o>(outcome: &'o FinishedRun, name: &str) -> Result<&'o CopiedArray> {
    outcome.array(name).ok_or(format!("the program ends before `main` is done with `{name}`"))
}

/// A scenario that watches the warp of a finding, and pauses at its line.
fn paused_at(finding: &FindingReport, scenario: Scenario) -> Scenario {
    let Some(moment) = finding.moment else { return scenario };
    let anchor =
        finding.places.first().map(|place| Anchor { line: place.line, ..Anchor::default() });
    Scenario { watch: moment.warp, moment: anchor, ..scenario }
}
