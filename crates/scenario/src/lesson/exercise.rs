//! An `exercise` block, as it is written. [`grading`](super::grading) runs answers against it.

use std::rc::Rc;

use warpscope_sim::config::File;

use super::edits::{IgnoredEdit, ignored_edits};
use super::inputs::{has_range, settle_ranges};
use super::markdown::{FencedBlock, LessonDocument, LessonLine};
use super::results::ResultArray;
use super::rules::{OpenParts, Rules, read_budget, read_kinds};
use super::run::{LessonRun, LessonRunner};
use super::stored_results::{self, StoredResults};
use super::value::{self, one_line};
use super::verdict::COMMON_GOALS;
use super::{ExerciseTask, Result, condition};

const KEYS: &str = "expected `starter`, `solution`, `write`, `result`, `case`, `timed`, `more`, \
                    `goal`, `rank`, `points`, `allow`, `budget` or `hint`";

/// A task for the learner, with all that is needed to grade an answer to it.
#[derive(Default)]
pub struct Exercise {
    /// The title of its step, which also names an answer in a hand-in.
    pub title: String,
    pub(super) files: Vec<File>,
    pub(super) starter: LessonRun,
    pub(super) cases: Vec<Case>,
    pub(super) goals: Vec<Goal>,
    /// The solutions that set the ranks, the slowest first.
    pub(super) ladder: Vec<Rung>,
    pub(super) stored: StoredResults,
    /// What the points of its cases and goals are scaled to add up to.
    total_points: Option<f64>,
    hints: Vec<String>,
    /// The `more` and `rank` lines whose files are not there, as in a published lesson.
    missing: Vec<LessonLine>,
}

/// A condition that a right answer should also meet.
pub(super) struct Goal {
    pub line: LessonLine,
    pub text: String,
    pub condition: String,
    pub points: Option<f64>,
}

/// One input that an answer is run on.
pub(super) struct Case {
    /// The changes to the starter as they are written, ranges included.
    pub changes: String,
    /// The starter with those changes, and with the upper end of each range.
    pub run: LessonRun,
    pub output: Option<String>,
    pub points: Option<f64>,
    /// The case's number among those that learners see, from one.
    pub public_number: Option<usize>,
    /// A timed case runs under its own seed alone, and goals and ranks are about it.
    pub is_timed: bool,
}

/// A known solution, which an answer must about match in time to earn its rank.
pub(super) struct Rung {
    pub line: LessonLine,
    pub rank: String,
    pub pace: RungPace,
}

/// Where a rung's time comes from.
pub(super) enum RungPace {
    /// The source of a solution, which is run to get the time.
    Of(Rc<str>),
    /// The time itself, as a published lesson has it.
    Microseconds(f64),
}

impl Exercise {
    /// A lesson's first exercise.
    pub fn read(files: &[File]) -> Result<Self> {
        Self::read_one(files, 0)
    }

    /// Reads one of a lesson's exercises, which are counted from zero.
    pub fn read_one(files: &[File], index: usize) -> Result<Self> {
        Self::read_all(files)?
            .into_iter()
            .nth(index)
            .ok_or("the lesson has no such exercise".into())
    }

    /// Reads all of a lesson's exercises, and fails if there is none.
    pub fn read_all(files: &[File]) -> Result<Vec<Self>> {
        let runner = LessonRunner::new(files);
        let mut exercises = Vec::new();
        for section in LessonDocument::of_lesson(files)?.steps {
            if let Some(block) = section.blocks_of("exercise").last() {
                let exercise = Self::of_block(block, &runner)?;
                exercises.push(Self {
                    title: section.title.clone(),
                    files: files.to_vec(),
                    ..exercise
                });
            }
        }
        if exercises.is_empty() {
            return Err("this lesson has no exercise".into());
        }
        Ok(exercises)
    }

    pub(super) fn of_block(block: &FencedBlock, runner: &LessonRunner) -> Result<Self> {
        let incomplete = || block.line.blame("an exercise needs a `starter` and a `case`");
        let is_starter = |line: &&LessonLine| matches!(line.field(), Ok(("starter", _)));
        let line = block.lines.iter().rfind(is_starter).ok_or_else(incomplete)?;
        let starter =
            LessonRun::default().changed(line.field()?.1, runner).map_err(|why| line.blame(why))?;

        let mut exercise = Self { starter, ..Self::default() };
        let mut case_lines = Vec::new();
        for line in &block.lines {
            match line.scored_field()? {
                ("case" | "timed", ..) => case_lines.push((line.clone(), true)),
                ("more", None, name) => match runner.file(name) {
                    Some(file) => {
                        let private = LessonLine::all(name, 1, &file.text);
                        case_lines.extend(private.into_iter().map(|line| (line, false)));
                    }
                    None => exercise.missing.push(line.clone()),
                },
                ("goal", points, text) => exercise.add_goal(line, text, points)?,
                ("rank", None, text) => exercise.add_rung(line, text, runner)?,
                (key, None, text) => {
                    exercise.read_setting(key, text, runner).map_err(|why| line.blame(why))?
                }
                _ => return Err(line.blame("only a case or a goal has points of its own")),
            }
        }
        for (line, is_public) in &case_lines {
            exercise.add_case(line, *is_public, runner)?;
        }
        if exercise.cases.is_empty() {
            return Err(incomplete());
        }
        Ok(exercise)
    }

    fn read_setting(&mut self, key: &str, text: &str, runner: &LessonRunner) -> Result<()> {
        let rules: &mut Rules = Rc::make_mut(&mut self.starter.rules);
        match key {
            "starter" => {}
            "solution" => rules.solution = runner.file(text).map(|file| file.text.into()),
            "write" => rules.open = OpenParts::read(text, &self.starter.file.text)?,
            "result" => rules.results.push(ResultArray::read(text)?),
            "allow" => rules.allowed.extend(read_kinds(text)?),
            "budget" => rules.budget = Some(read_budget(text)?),
            "points" => self.total_points = Some(read_points(text)?),
            "hint" => self.hints.push(text.into()),
            "expected" => {
                let file = runner.file(text).ok_or(format!("the file `{text}` is missing"))?;
                self.stored = stored_results::read(text, &file.text)?;
            }
            _ => return Err(KEYS.into()),
        }
        Ok(())
    }

    fn add_goal(&mut self, line: &LessonLine, text: &str, points: Option<f64>) -> Result<()> {
        let (text, condition) = line.halves(text)?;
        let line = line.clone();
        self.goals.push(Goal { line, text: text.into(), condition: condition.into(), points });
        Ok(())
    }

    fn add_rung(&mut self, line: &LessonLine, text: &str, runner: &LessonRunner) -> Result<()> {
        let (rank, source) = line.halves(text)?;
        let pace = if let Ok(microseconds) = source.parse() {
            RungPace::Microseconds(microseconds)
        } else if let Some(file) = runner.file(source) {
            RungPace::Of(file.text.into())
        } else {
            self.missing.push(line.clone());
            return Ok(());
        };
        self.ladder.push(Rung { line: line.clone(), rank: rank.into(), pace });
        Ok(())
    }

    fn add_case(
        &mut self,
        line: &LessonLine,
        is_public: bool,
        runner: &LessonRunner,
    ) -> Result<()> {
        let (key, points, text) = line.scored_field()?;
        let (changes, output) = match line.halves(text) {
            Ok((changes, output)) => (changes, Some(one_line(output))),
            Err(_) if !self.rules().results.is_empty() => (text, None),
            Err(why) => return Err(why + ", unless the exercise has a `result`"),
        };
        let is_timed = key == "timed";
        if has_range(changes) && (output.is_some() || is_timed) {
            return Err(line.blame("a case with a range cannot be timed, or have a fixed output"));
        }
        if is_timed && self.cases.iter().any(|case| case.is_timed) {
            return Err(line.blame("an exercise has at most one `timed` case"));
        }

        let largest = settle_ranges(changes, |_, high| high);
        let run = self.starter.changed(&largest, runner).map_err(|why| line.blame(why))?;
        let earlier = self.cases.iter().filter(|case| case.public_number.is_some()).count();
        let public_number = is_public.then_some(earlier + 1);
        self.cases.push(Case {
            changes: changes.into(),
            run,
            output,
            points,
            public_number,
            is_timed,
        });
        Ok(())
    }

    pub(super) fn rules(&self) -> &Rules {
        &self.starter.rules
    }

    pub fn starter(&self) -> &File {
        &self.starter.file
    }

    /// Whether a result can only be judged with the solution at hand, or with what that gave.
    pub(super) fn needs_solution(&self) -> bool {
        self.rules().results.iter().any(|result| result.against.is_none())
    }

    /// Fails if grades would be wrong whatever is handed in. A published lesson lacks its private
    /// files, which is no fault if `is_public`.
    pub fn check_for_grading(&self, is_public: bool) -> Result<()> {
        if let Some(line) = self.missing.first().filter(|_| !is_public) {
            let (key, text) = line.field()?;
            return Err(line.blame(match key {
                "more" => {
                    format!("`{text}` is missing, and without its cases a wrong answer may pass")
                }
                _ => format!("`{}` is missing", line.halves(text)?.1),
            }));
        }
        let has_stored = is_public && !self.stored.is_empty();
        if self.needs_solution() && self.rules().solution.is_none() && !has_stored {
            return Err(format!(
                "the solution of \"{}\" is missing, and without it no input can be hidden",
                self.title
            ));
        }
        self.broken_goals().into_iter().next().map_or(Ok(()), Err)
    }

    /// What is wrong with each goal that no answer could meet, such as a misspelt one.
    pub(super) fn broken_goals(&self) -> Vec<String> {
        let runner = LessonRunner::new(&self.files);
        let run = &self.cases[self.measured_case()].run;
        let fault = |goal: &Goal| {
            let why = condition::check(&goal.condition, run, &runner).err()?;
            Some(goal.line.blame(why))
        };
        self.goals.iter().filter_map(fault).collect()
    }

    /// The case that goals and ranks are about.
    pub(super) fn measured_case(&self) -> usize {
        self.cases.iter().position(|case| case.is_timed).unwrap_or(0)
    }

    pub fn goals(&self) -> Vec<String> {
        let own = self.goals.iter().map(|goal| goal.text.clone());
        COMMON_GOALS.map(String::from).into_iter().chain(own).collect()
    }

    pub fn has_ranks(&self) -> bool {
        !self.ladder.is_empty()
    }

    fn written_points(&self) -> impl Iterator<Item = Option<f64>> {
        let of_cases = self.cases.iter().map(|case| case.points);
        of_cases.chain(self.goals.iter().map(|goal| goal.points))
    }

    /// What a case or a goal with these points is worth.
    pub(super) fn worth(&self, points: Option<f64>) -> f64 {
        let sum: f64 = self.written_points().map(|points| points.unwrap_or(1.0)).sum();
        let scale = self.total_points.filter(|_| sum > 0.0).map_or(1.0, |total| total / sum);
        scale * points.unwrap_or(1.0)
    }

    pub fn ignored_edits(&self, answer: &str) -> Vec<IgnoredEdit> {
        ignored_edits(&self.starter.file.text, answer, &self.rules().open)
    }

    pub(super) fn task(&self, runner: &mut LessonRunner) -> Result<ExerciseTask> {
        let mut fill = |texts: &[String]| {
            let filled = texts.iter().map(|text| value::fill_in(text, &self.starter, runner));
            filled.collect::<Result<_>>()
        };
        Ok(ExerciseTask {
            goals: fill(&self.goals())?,
            hints: fill(&self.hints)?,
            solution: self.rules().solution.as_deref().map(String::from),
            open_parts: self.rules().open.describe(),
            has_points: self.total_points.is_some()
                || self.written_points().any(|points| points.is_some()),
            ranks: self.ladder.iter().map(|rung| rung.rank.clone()).collect(),
        })
    }
}

pub(super) fn read_points(text: &str) -> Result<f64> {
    let points = text.parse::<f64>().ok().filter(|points| (0.0..1e6).contains(points));
    points.ok_or(format!("`{text}` is no number of points"))
}
