//! Grades as CSV, as JSON, and as Gradescope's `results.json`.

use std::io::Stdout;

use serde_json::{Value, json};
use warpscope_scenario::lesson::{
    COMMON_GOALS, EarnedPoints, Exercise, GoalCheck, GoalFailure, Verdict,
};
use warpscope_scenario::link;

use super::GradedSubmission;
use crate::print_json;

/// The ways to print grades.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum GradeFormat {
    /// A row for each submission
    #[default]
    Csv,
    /// A list of submissions, with a result for each case and goal
    Json,
    /// The results.json of one submission
    Gradescope,
}

/// Prints grades in one format, as they come in.
pub struct GradePrinter<'a> {
    format: GradeFormat,
    exercises: &'a [Exercise],
    base: &'a str,
    table: csv::Writer<Stdout>,
    records: Vec<Value>,
}

impl<'a> GradePrinter<'a> {
    pub fn new(
        format: GradeFormat,
        exercises: &'a [Exercise],
        base: &'a str,
    ) -> Result<Self, String> {
        let table = csv::Writer::from_writer(std::io::stdout());
        let mut printer = Self { format, exercises, base, table, records: Vec::new() };
        if format == GradeFormat::Csv {
            printer.write_row(&printer.header())?;
        }
        Ok(printer)
    }

    pub fn print(&mut self, graded: &GradedSubmission) -> Result<(), String> {
        match self.format {
            GradeFormat::Csv => self.write_row(&self.row(graded))?,
            GradeFormat::Json => self.records.push(self.record(graded)),
            GradeFormat::Gradescope => print_json(&self.gradescope(graded)),
        }
        Ok(())
    }

    pub fn finish(self) {
        if self.format == GradeFormat::Json {
            print_json(&self.records);
        }
    }

    /// A text about one exercise, with that one's title if there are several.
    fn titled(&self, exercise: &Exercise, text: &str) -> String {
        match self.exercises {
            [_] => text.into(),
            _ => format!("{}: {text}", exercise.title),
        }
    }

    fn replay(&self, failure: &GoalFailure) -> Option<String> {
        let has_program = !failure.replay.files.is_empty();
        link::make(&failure.replay, self.base, "").ok().filter(|_| has_program)
    }

    fn header(&self) -> Vec<String> {
        let mut header = ["submission", "name", "result"].map(String::from).to_vec();
        for exercise in self.exercises {
            header.extend(exercise.goals().iter().map(|goal| self.titled(exercise, goal)));
        }
        header.extend(["reason", "replay", "points", "out of", "ignored edits"].map(String::from));
        for exercise in self.exercises.iter().filter(|exercise| exercise.has_ranks()) {
            header.push(self.titled(exercise, "rank"));
        }
        header
    }

    fn row(&self, graded: &GradedSubmission) -> Vec<String> {
        let verdicts = || self.exercises.iter().zip(&graded.verdicts);
        let result = if graded.has_passed() { "pass" } else { "fail" };
        let mut row =
            vec![graded.submission.origin.clone(), graded.submission.name.clone(), result.into()];
        for check in graded.verdicts.iter().flat_map(|verdict| &verdict.checks) {
            row.push(word_for(check).into());
        }

        let failure =
            verdicts().find_map(|(exercise, verdict)| Some((exercise, verdict.failures().next()?)));
        let reason = failure.map(|(exercise, failure)| self.titled(exercise, &failure.reason));
        row.push(reason.unwrap_or_default());
        row.push(failure.and_then(|(_, failure)| self.replay(failure)).unwrap_or_default());

        let score = graded.score().rounded();
        row.push(score.points.to_string());
        row.push(score.out_of.to_string());
        row.push(self.ignored_edits(graded).join(" "));
        for (_, verdict) in verdicts().filter(|(exercise, _)| exercise.has_ranks()) {
            row.push(verdict.rank().unwrap_or_default().into());
        }
        row
    }

    fn ignored_edits(&self, graded: &GradedSubmission) -> Vec<String> {
        let mut messages = Vec::new();
        for (exercise, verdict) in self.exercises.iter().zip(&graded.verdicts) {
            for edit in &verdict.ignored_edits {
                messages.push(self.titled(exercise, &edit.message));
            }
        }
        messages
    }

    /// Prints a row at once, so that an interrupted run keeps what it has graded.
    fn write_row(&mut self, row: &[String]) -> Result<(), String> {
        let cells = row.iter().map(|cell| inert(cell));
        self.table.write_record(cells).map_err(|error| error.to_string())?;
        self.table.flush().map_err(|error| error.to_string())
    }

    fn record(&self, graded: &GradedSubmission) -> Value {
        let exercises = self.exercises.iter().zip(&graded.verdicts);
        let exercises: Vec<_> =
            exercises.map(|(exercise, verdict)| self.exercise_record(exercise, verdict)).collect();
        let score = graded.score().rounded();
        json!({
            "submission": graded.submission.origin,
            "name": graded.submission.name,
            "passed": graded.has_passed(),
            "points": score.points,
            "out_of": score.out_of,
            "exercises": exercises,
        })
    }

    fn exercise_record(&self, exercise: &Exercise, verdict: &Verdict) -> Value {
        let mut cases = Vec::new();
        for case in &verdict.cases {
            let result = if case.failure.is_none() { "pass" } else { "fail" };
            let mut record = self.part_record(result, case.score, case.failure.as_ref());
            record["case"] = json!(case.changes);
            record["private"] = json!(!case.is_public);
            cases.push(record);
        }
        let mut goals = Vec::new();
        for (text, check, score) in own_goals(exercise, verdict) {
            let mut record = self.part_record(word_for(check), score, check.failure());
            record["goal"] = json!(text);
            goals.push(record);
        }

        let score = verdict.score().rounded();
        json!({
            "title": exercise.title,
            "passed": verdict.has_passed(),
            "points": score.points,
            "out_of": score.out_of,
            "rank": verdict.rank(),
            "microseconds": verdict.standing.as_ref().map(|standing| standing.microseconds),
            "ignored_edits": verdict.ignored_edits,
            "cases": cases,
            "goals": goals,
        })
    }

    fn part_record(
        &self,
        result: &str,
        score: EarnedPoints,
        failure: Option<&GoalFailure>,
    ) -> Value {
        json!({
            "result": result,
            "points": score.rounded().points,
            "out_of": score.rounded().out_of,
            "reason": failure.map(|failure| &failure.reason),
            "replay": failure.and_then(|failure| self.replay(failure)),
        })
    }

    fn gradescope(&self, graded: &GradedSubmission) -> Value {
        let mut tests = Vec::new();
        let mut leaderboard = Vec::new();
        let mut notes = self.ignored_edits(graded);
        for (exercise, verdict) in self.exercises.iter().zip(&graded.verdicts) {
            for (index, case) in verdict.cases.iter().enumerate() {
                let name = self.titled(exercise, &format!("Case {}: {}", index + 1, case.changes));
                let check = match &case.failure {
                    Some(failure) => GoalCheck::Failed(failure.clone().into()),
                    None => GoalCheck::Passed,
                };
                let mut test = self.gradescope_test(&name, &check, case.score);
                if !case.is_public {
                    test["visibility"] = json!("after_published");
                }
                tests.push(test);
            }
            for (text, check, score) in own_goals(exercise, verdict) {
                tests.push(self.gradescope_test(&self.titled(exercise, &text), check, score));
            }
            if let Some(rank) = verdict.rank()
                && let Some(standing) = &verdict.standing
            {
                notes.push(self.titled(exercise, &format!("Rank: {rank}.")));
                let name = self.titled(exercise, "Microseconds");
                leaderboard
                    .push(json!({ "name": name, "value": standing.microseconds, "order": "asc" }));
            }
        }
        json!({
            "score": graded.score().rounded().points,
            "output": notes.join("\n"),
            "output_format": "text",
            "tests": tests,
            "leaderboard": leaderboard,
        })
    }

    /// One test for Gradescope. Messages quote the learner's code, so they are marked as text.
    fn gradescope_test(&self, name: &str, check: &GoalCheck, score: EarnedPoints) -> Value {
        let output = match check {
            GoalCheck::Passed => String::new(),
            GoalCheck::NotTried => "This is tried once every case is right.".into(),
            GoalCheck::Failed(failure) => match self.replay(failure) {
                Some(link) => format!("{}\n\nSee this run: {link}", failure.reason),
                None => failure.reason.clone(),
            },
        };
        json!({
            "name": name,
            "name_format": "text",
            "status": if check.has_passed() { "passed" } else { "failed" },
            "score": score.rounded().points,
            "max_score": score.rounded().out_of,
            "output": output,
            "output_format": "text",
            "visibility": "visible",
        })
    }
}

/// The goals that an exercise has beyond being right.
fn own_goals<'v>(
    exercise: &Exercise,
    verdict: &'v Verdict,
) -> impl Iterator<Item = (String, &'v GoalCheck, EarnedPoints)> {
    let goals = exercise.goals().into_iter().zip(&verdict.checks).skip(COMMON_GOALS.len());
    goals.zip(&verdict.goal_scores).map(|((text, check), score)| (text, check, *score))
}

fn word_for(check: &GoalCheck) -> &'static str {
    match check {
        GoalCheck::Passed => "pass",
        GoalCheck::Failed(_) => "fail",
        GoalCheck::NotTried => "not tried",
    }
}

/// Makes a cell harmless, since a spreadsheet runs one that starts like a formula.
fn inert(cell: &str) -> String {
    let cell = cell.replace(char::is_control, " ");
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}
