//! Lessons: Markdown whose steps drive the playground, and whose numbers come from runs.
//!
//! [`markdown`] reads the text, [`blocks`] acts on its fenced blocks, and [`run`], [`value`] and
//! [`condition`] are the little language in those. [`exercise`] reads an exercise, [`grading`]
//! shares out its cases, and [`judge`] runs an answer on one, after [`splice`] has put it into the
//! starter. For the author, [`problems`] checks a lesson and [`publish`] leaves out what is
//! private. `docs/lessons.md` and `docs/homework.md` have the format.

mod blocks;
mod clock;
mod comparison;
mod condition;
mod constants;
mod culprit;
mod edits;
mod exercise;
mod figure;
mod files;
mod grading;
mod inputs;
mod judge;
mod markdown;
mod math;
mod problems;
mod publish;
mod results;
mod rules;
mod run;
mod splice;
mod stored_results;
mod tokens;
mod value;
mod verdict;

use serde::{Deserialize, Serialize};
use warpscope_sim::config::File;

use self::blocks::{doubts, prediction, set_up};
pub use self::edits::IgnoredEdit;
pub use self::exercise::Exercise;
pub use self::figure::{bytes_of_file, file_of_bytes, is_figure};
pub use self::files::{check_encoding, is_lesson, named_files, restore_folders};
pub use self::grading::{GradingShare, GradingTrial};
use self::markdown::LessonDocument;
pub use self::markdown::{MarkdownNode, MarkdownTag};
pub use self::problems::problems;
pub use self::publish::publish;
use self::run::{LessonRun, LessonRunner};
pub use self::verdict::{
    COMMON_GOALS, CaseVerdict, EarnedPoints, GoalCheck, GoalFailure, LadderStanding, Verdict,
};
use crate::Scenario;

/// A cycle that no launch gets to, so that a scenario opens at its last.
const END_OF_LAUNCH: u64 = u64::MAX;

/// What is wrong with a lesson, in a sentence that names its line.
pub type Result<T> = std::result::Result<T, String>;

/// A lesson with its runs done, ready to show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub title: String,
    pub steps: Vec<LessonStep>,
    /// Each `check` that does not hold, and what is repeated. Only the author is told of these.
    pub doubts: Vec<String>,
    /// Each figure or formula that is shown as plain text instead, and why.
    pub warnings: Vec<String>,
}

/// One page of a lesson.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LessonStep {
    pub title: String,
    /// What progress calls the step: the title, with a number if an earlier step has the same.
    pub key: String,
    pub text: Vec<MarkdownNode>,
    /// `None` leaves the playground as the step before did.
    pub scenario: Option<Scenario>,
    pub tab: Option<Tab>,
    pub prediction: Option<Prediction>,
    pub task: Option<ExerciseTask>,
}

/// A tab under the editor that a step can open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Tab {
    Output,
    Findings,
    #[default]
    Variables,
}

/// A question that the learner answers before seeing the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub question: String,
    pub options: Vec<String>,
    /// The option that the run bears out.
    pub answer: usize,
}

/// What a learner sees of an exercise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExerciseTask {
    pub goals: Vec<String>,
    pub hints: Vec<String>,
    pub solution: Option<String>,
    /// What the learner writes, as part of a sentence.
    pub open_parts: String,
    /// The author has given points, so a score means something to the learner.
    pub has_points: bool,
    /// The names of the ranks, the lowest first.
    pub ranks: Vec<String>,
}

impl Lesson {
    pub fn prepare(files: &[File]) -> Result<Self> {
        let document = LessonDocument::of_lesson(files)?;
        let mut lesson = Self {
            title: document.title,
            steps: Vec::new(),
            doubts: document.repetitions,
            warnings: Vec::new(),
        };
        let mut runner = LessonRunner::new(files);
        let mut run = LessonRun::default();
        for section in document.steps {
            let title = section.title.clone();
            let mut step =
                LessonStep { key: lesson.key_for(&title), title, ..LessonStep::default() };
            if let Some(exercise) = set_up(&section, &mut run, &mut step, &runner)? {
                step.task = Some(exercise.task(&mut runner)?);
            }
            for block in section.blocks_of("predict") {
                step.prediction = Some(prediction(block, &run, &mut runner)?);
            }
            for block in section.blocks_of("check") {
                lesson.doubts.extend(doubts(block, &run, &mut runner)?);
            }

            step.text = section.text;
            for node in &mut step.text {
                node.visit(&mut |node| {
                    if let Err(why) = illustrate(node, &runner) {
                        lesson.warnings.push(why);
                        *node = MarkdownNode::Text(node.text());
                    }
                });
            }
            let mut fill = |text: &str, is_code| {
                value::fill_in_part(text, is_code, &run, &mut runner)
                    .map_err(|why| format!("in the step \"{}\": {why}", step.title))
            };
            for node in &mut step.text {
                node.edit_text(false, &mut fill)?;
            }
            lesson.steps.push(step);
        }
        Ok(lesson)
    }

    pub fn has_exercise(&self) -> bool {
        self.steps.iter().any(|step| step.task.is_some())
    }

    fn key_for(&self, title: &str) -> String {
        match self.steps.iter().filter(|step| step.title == title).count() {
            0 => title.into(),
            earlier => format!("{title}\n{}", earlier + 1),
        }
    }
}

/// Gives a figure its picture, and a formula its MathML.
fn illustrate(node: &mut MarkdownNode, runner: &LessonRunner) -> Result<()> {
    match node {
        MarkdownNode::Element(MarkdownTag::Img(path), _) => {
            let address = runner.file(path).and_then(|file| figure::address(&file));
            *path = address.ok_or(format!("the figure `{path}` is missing"))?;
        }
        MarkdownNode::Element(MarkdownTag::Formula(written), children) => {
            let blame = |why| format!("the formula `{written}` is shown as it is written: {why}");
            children.push(math::typeset(written).map_err(blame)?);
        }
        _ => {}
    }
    Ok(())
}
