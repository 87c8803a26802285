//! Lessons: Markdown whose steps drive the playground, and whose numbers come from runs.
//!
//! [`markdown`] reads the text, [`blocks`] acts on its fenced blocks, [`run`] and [`value`] are the
//! little language in those, and [`exercise`] grades an answer. `docs/lessons.md` has the format.

mod blocks;
mod exercise;
mod files;
mod markdown;
mod run;
mod splice;
mod value;
mod verdict;

use serde::{Deserialize, Serialize};
use warpscope_sim::config::File;

use self::blocks::{doubts, prediction, show};
pub use self::exercise::Exercise;
pub use self::files::{is_lesson, named_files};
use self::markdown::Document;
pub use self::markdown::{Node, Tag};
use self::run::{Run, Runner};
pub use self::verdict::{Check, Failure, Verdict};
use crate::Scenario;

/// What is wrong with a lesson, in a sentence that names its line.
pub type Result<T> = std::result::Result<T, String>;

/// A lesson with its runs done, ready to show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub title: String,
    pub steps: Vec<Step>,
    /// Each `check` that does not hold. Learners are not troubled with these.
    pub doubts: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub title: String,
    pub text: Vec<Node>,
    /// `None` leaves the playground as the step before did.
    pub scenario: Option<Scenario>,
    pub tab: Option<Tab>,
    pub prediction: Option<Prediction>,
    pub task: Option<Task>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Tab {
    Output,
    Findings,
    #[default]
    Variables,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub question: String,
    pub options: Vec<String>,
    /// The option that the run bears out.
    pub answer: usize,
}

/// What a learner sees of an exercise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub goals: Vec<String>,
    pub hints: Vec<String>,
    pub solution: Option<String>,
}

impl Lesson {
    pub fn prepare(files: &[File]) -> Result<Self> {
        let document = Document::of_lesson(files)?;
        let mut lesson = Self { title: document.title, steps: Vec::new(), doubts: Vec::new() };
        let (mut runner, mut run) = (Runner::new(files), Run::default());
        for source in document.steps {
            let mut step = Step { title: source.title, ..Step::default() };
            // The other blocks, and the text, are about the run that these set.
            let (setting, others): (Vec<_>, Vec<_>) =
                source.blocks.iter().partition(|it| matches!(&*it.kind, "exercise" | "show"));
            for block in setting.iter().filter(|it| it.kind == "exercise") {
                if lesson.steps.iter().any(|step| step.task.is_some()) {
                    return Err(block.line.blame("a lesson has at most one exercise"));
                }
                let exercise = Exercise::of_block(block, &runner)?;
                (run, step.task) = (exercise.starter.clone(), Some(exercise.task(&mut runner)?));
                step.scenario = Some(run.scenario());
            }
            for block in setting.iter().filter(|it| it.kind == "show") {
                show(block, &mut run, &mut step, &runner)?;
            }
            for block in others {
                match &*block.kind {
                    "predict" => step.prediction = Some(prediction(block, &run, &mut runner)?),
                    _ => lesson.doubts.extend(doubts(block, &run, &mut runner)?),
                }
            }
            step.text = source.text;
            let mut fill = |text: &str| {
                value::fill_in(text, &run, &mut runner)
                    .map_err(|why| format!("in the step \"{}\": {why}", step.title))
            };
            step.text.iter_mut().try_for_each(|node| node.edit_text(&mut fill))?;
            lesson.steps.push(step);
        }
        Ok(lesson)
    }
}

/// Everything in a lesson that does not hold: its checks, its programs and its exercise.
pub fn problems(lesson: &Lesson, files: &[File]) -> Result<Vec<String>> {
    let (mut problems, mut runner) = (lesson.doubts.clone(), Runner::new(files));
    for shown in lesson.steps.iter().filter_map(|step| step.scenario.clone()) {
        for config in [shown.config].into_iter().chain(shown.compare) {
            let run = Run { file: shown.files[0].clone(), config, answer: None };
            problems.extend(runner.report(&run).err());
        }
    }
    if lesson.steps.iter().any(|step| step.task.is_some()) {
        let exercise = Exercise::read(files)?;
        if exercise.grade(&exercise.starter.file.text).has_passed() {
            problems.push("the starter passes its own exercise".into());
        }
        let verdict = exercise.solution.as_ref().map(|solution| exercise.grade(solution));
        let failures = verdict.iter().flat_map(Verdict::failures);
        problems.extend(failures.map(|it| format!("the solution fails: {}", it.reason)));
    }
    Ok(problems)
}
