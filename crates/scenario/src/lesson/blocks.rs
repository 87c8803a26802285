//! What the `show`, `predict` and `check` blocks of a step do.

use warpscope_sim::finding::WarpId;
use warpscope_watch::{Anchor, Cell};

use super::exercise::Exercise;
use super::markdown::{FencedBlock, Section};
use super::run::{LessonRun, LessonRunner};
use super::{END_OF_LAUNCH, LessonStep, Prediction, Result, condition, value};
use crate::Scenario;

/// Acts on the blocks that set the run which a step's other blocks, and its text, are about.
pub fn set_up(
    section: &Section,
    run: &mut LessonRun,
    step: &mut LessonStep,
    runner: &LessonRunner,
) -> Result<Option<Exercise>> {
    let mut exercise = None;
    for block in section.blocks_of("exercise") {
        let read = Exercise::of_block(block, runner)?;
        run.clone_from(&read.starter);
        step.scenario = Some(run.scenario());
        exercise = Some(read);
    }
    for block in section.blocks_of("show") {
        show(block, run, step, runner)?;
    }
    Ok(exercise)
}

fn show(
    block: &FencedBlock,
    run: &mut LessonRun,
    step: &mut LessonStep,
    runner: &LessonRunner,
) -> Result<()> {
    let mut scenario = Scenario::default();
    let mut compare = None;
    for line in &block.lines {
        let (key, text) = line.field()?;
        let numbers: Vec<u32> =
            text.split_whitespace().map_while(|word| word.parse().ok()).collect();
        let unknown = |_| line.blame(format!("there is no {key} `{text}`"));
        match (key, &numbers[..]) {
            ("run", _) => {
                let names_file = text.split_whitespace().any(|word| word.ends_with(".cu"));
                let from = if names_file { &LessonRun::default() } else { &*run };
                *run = from.changed(text, runner).map_err(|why| line.blame(why))?;
            }
            ("compare", _) => compare = Some(line),
            ("view", _) => scenario.view = text.parse().map_err(unknown)?,
            ("array", _) => scenario.looks.array = Some(text.into()),
            ("colour" | "color", _) => scenario.looks.colouring = text.parse().map_err(unknown)?,
            ("cell", _) => {
                let cell =
                    read_cell(text).ok_or_else(|| line.blame("expected an array and an index"))?;
                scenario.looks.cell = Some(cell);
            }
            ("at", _) if text == "end" => scenario.cycle = Some(END_OF_LAUNCH),
            ("tab", _) => step.tab = Some(text.parse().map_err(unknown)?),
            ("watch", &[launch, block, warp]) => {
                scenario.watch = WarpId { launch, block: block.into(), warp }
            }
            ("line", &[line] | &[line, _]) => {
                let occurrence = numbers.get(1).map_or(0, |time| time.saturating_sub(1));
                scenario.moment = Some(Anchor { line, occurrence, extra: 0 });
            }
            _ => {
                return Err(line.blame(
                    "expected `run`, `compare`, `view`, `tab`, `array`, `colour`, `cell`, \
                     `at: end`, `watch` with three numbers, or `line` with one or two",
                ));
            }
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

fn read_cell(text: &str) -> Option<Cell> {
    let (array, index) = text.split_once(' ')?;
    Some(Cell { array: array.into(), index: index.trim().parse().ok()? })
}

/// Reads a `predict` block, and finds the one option that the run bears out.
pub fn prediction(
    block: &FencedBlock,
    run: &LessonRun,
    runner: &mut LessonRunner,
) -> Result<Prediction> {
    let (options, question): (Vec<_>, Vec<_>) =
        block.lines.iter().partition(|line| line.text.starts_with("- "));
    let question = question.iter().map(|line| &*line.text).collect::<Vec<_>>().join(" ");
    let question = value::fill_in(&question, run, runner).map_err(|why| block.line.blame(why))?;

    let mut texts = Vec::new();
    let mut holding = Vec::new();
    for (index, line) in options.iter().enumerate() {
        let (text, condition) = line.halves(&line.text[2..])?;
        texts.push(value::fill_in(text, run, runner).map_err(|why| line.blame(why))?);
        let objection =
            condition::objection(condition, run, runner).map_err(|why| line.blame(why))?;
        if objection.is_none() {
            holding.push(index);
        }
    }
    match holding[..] {
        [answer] => Ok(Prediction { question, options: texts, answer }),
        _ => {
            Err(block.line.blame(format!("exactly one option must hold, and {} do", holding.len())))
        }
    }
}

/// The objection to each line of a `check` that does not hold.
pub fn doubts(
    block: &FencedBlock,
    run: &LessonRun,
    runner: &mut LessonRunner,
) -> Result<Vec<String>> {
    let mut doubts = Vec::new();
    for line in &block.lines {
        let objection =
            condition::objection(&line.text, run, runner).map_err(|why| line.blame(why))?;
        doubts.extend(objection.map(|why| line.blame(why)));
    }
    Ok(doubts)
}
