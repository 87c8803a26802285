//! Lessons: Markdown whose steps drive the playground, and whose numbers come from runs.
//!
//! [`markdown`] reads the text, [`run`] and [`value`] are the little language in its blocks, and
//! [`exercise`] grades an answer. `docs/lessons.md` describes the format.

mod exercise;
mod markdown;
mod run;
mod splice;
mod value;

use serde::{Deserialize, Serialize};
use warpscope_sim::config::File;
use warpscope_sim::finding::WarpId;
use warpscope_sim::watch::Anchor;

pub use self::exercise::{Check, Exercise, Failure, Verdict};
use self::markdown::{Block, Document, Line};
pub use self::markdown::{Node, Tag};
use self::run::{Run, Runner};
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

/// Whether these files are a lesson, whose Markdown comes first.
pub fn is_lesson(files: &[File]) -> bool {
    files.first().is_some_and(|file| file.name.ends_with(".md"))
}

/// The files that a lesson names, each with whether it may be kept private.
pub fn named_files(lesson: &File) -> Vec<(String, bool)> {
    let document = Document::read(lesson);
    let lines = document.steps.iter().flat_map(|step| &step.blocks).flat_map(|block| &block.lines);
    let is_private =
        |line: &Line| line.text.starts_with("solution:") || line.text.starts_with("more:");
    let (private, public): (Vec<_>, Vec<_>) = lines.partition(|line| is_private(line));
    let in_values = lesson.text.split("{{").skip(1).filter_map(|rest| rest.split("}}").next());
    let public = public
        .iter()
        .filter(|it| !it.text.starts_with("hint:"))
        .map(|it| it.text.rsplit('|').next().unwrap_or_default())
        .chain(in_values);
    let public =
        public.flat_map(|text| text.split([' ', ':'])).filter(|word| word.ends_with(".cu"));
    let private = private
        .iter()
        .filter_map(|line| line.field().ok())
        .map(|field| (field.1.to_string(), true));
    let mut names: Vec<_> = public.map(|name| (name.to_string(), false)).chain(private).collect();
    names.sort();
    names.dedup_by(|later, first| later.0 == first.0);
    names.retain(|(name, _)| name.chars().all(|it| it.is_alphanumeric() || "._-".contains(it)));
    names
}

impl Lesson {
    pub fn prepare(files: &[File]) -> Result<Self> {
        let document = Document::read(files.first().ok_or("there is no lesson")?);
        if document.title.is_empty() || document.steps.is_empty() {
            return Err("a lesson needs a `#` title and at least one `##` step".into());
        }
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

fn show(block: &Block, run: &mut Run, step: &mut Step, runner: &Runner) -> Result<()> {
    let (mut scenario, mut compare) = (Scenario::default(), None);
    for line in &block.lines {
        let (key, text) = line.field()?;
        let numbers: Vec<u32> =
            text.split_whitespace().map_while(|word| word.parse().ok()).collect();
        let unknown = |_| line.blame(format!("there is no {key} `{text}`"));
        match (key, &numbers[..]) {
            ("run", _) => {
                let from = if text.split(' ').any(|word| word.ends_with(".cu")) { &Run::default() } else { &*run };
                *run = from.changed(text, runner).map_err(|why| line.blame(why))?;
            }
            ("compare", _) => compare = Some(line),
            ("view", _) => scenario.view = text.parse().map_err(unknown)?,
            ("tab", _) => step.tab = Some(text.parse().map_err(unknown)?),
            ("watch", &[launch, block, warp]) => scenario.watch = WarpId { launch, block: block.into(), warp },
            ("line", &[line] | &[line, _]) => {
                let occurrence = numbers.get(1).map_or(0, |time| time.saturating_sub(1));
                scenario.moment = Some(Anchor { line, occurrence, extra: 0 });
            }
            _ => return Err(line.blame("expected `run`, `compare`, `view`, `tab`, `watch` with three numbers, or `line` with one or two")),
        }
    }
    if run.file.name.is_empty() {
        return Err(block.line.blame("no `run` has named a file yet"));
    }
    if let Some(line) = compare {
        let other = run.changed(line.field()?.1, runner).map_err(|why| line.blame(why))?;
        if other.file != run.file {
            return Err(line.blame("compared runs can differ only in the GPU and the seed"));
        }
        scenario.compare = Some(other.config);
    }
    let Scenario { files, config, .. } = run.scenario();
    step.scenario = Some(Scenario { files, config, ..scenario });
    Ok(())
}

fn prediction(block: &Block, run: &Run, runner: &mut Runner) -> Result<Prediction> {
    let (options, question): (Vec<_>, Vec<_>) =
        block.lines.iter().partition(|line| line.text.starts_with("- "));
    let question = question.iter().map(|line| &*line.text).collect::<Vec<_>>().join(" ");
    let question = value::fill_in(&question, run, runner).map_err(|why| block.line.blame(why))?;
    let (mut texts, mut holding) = (Vec::new(), Vec::new());
    for (index, line) in options.iter().enumerate() {
        let (text, condition) = line.halves(&line.text[2..])?;
        texts.push(value::fill_in(text, run, runner).map_err(|why| line.blame(why))?);
        let objection = value::objection(condition, run, runner).map_err(|why| line.blame(why))?;
        holding.extend(objection.is_none().then_some(index));
    }
    match holding[..] {
        [answer] => Ok(Prediction { question, options: texts, answer }),
        _ => {
            Err(block.line.blame(format!("exactly one option must hold, and {} do", holding.len())))
        }
    }
}

fn doubts(block: &Block, run: &Run, runner: &mut Runner) -> Result<Vec<String>> {
    let doubt = |line: &Line| match value::objection(&line.text, run, runner) {
        Ok(objection) => objection.map(|why| Ok(line.blame(why))),
        Err(why) => Some(Err(line.blame(why))),
    };
    block.lines.iter().filter_map(doubt).collect()
}

/// Everything in a lesson that does not hold: its checks, its programs and its exercise.
pub fn problems(lesson: &Lesson, files: &[File]) -> Result<Vec<String>> {
    let (mut problems, mut runner) = (lesson.doubts.clone(), Runner::new(files));
    for Scenario { files, config, compare, .. } in
        lesson.steps.iter().filter_map(|step| step.scenario.clone())
    {
        for config in [config].into_iter().chain(compare) {
            problems
                .extend(runner.report(&Run { file: files[0].clone(), config, answer: None }).err());
        }
    }
    if lesson.steps.iter().any(|step| step.task.is_some()) {
        let exercise = Exercise::read(files)?;
        if exercise.grade(&exercise.starter.file.text).has_passed() {
            problems.push("the starter passes its own exercise".into());
        }
        let verdict = exercise.solution.as_ref().map(|solution| exercise.grade(solution));
        problems.extend(
            verdict
                .iter()
                .flat_map(Verdict::failures)
                .map(|it| format!("the solution fails: {}", it.reason)),
        );
    }
    Ok(problems)
}
