//! What an author should know of before a lesson goes out.

use warpscope_sim::build_files;
use warpscope_sim::config::File;
use warpscope_sim::finding::WarpId;
use warpscope_sim::report::Report;
use warpscope_watch::{Anchor, Answer, Session, Target};

use super::run::{MAX_WORK, Run, Runner};
use super::{Exercise, Lesson, Result, Verdict};
use crate::Scenario;

/// Everything in a lesson that does not hold: its checks, its programs and its exercise.
pub fn problems(lesson: &Lesson, files: &[File]) -> Result<Vec<String>> {
    let mut problems = lesson.doubts.clone();
    let mut runner = Runner::new(files);
    for step in &lesson.steps {
        if let Some(shown) = &step.scenario
            && let Err(why) = check_shown(shown, &mut runner)
        {
            problems.push(format!("in the step \"{}\": {why}", step.title));
        }
    }

    if lesson.has_exercise() {
        let exercise = Exercise::read(files)?;
        problems.extend(exercise.broken_goals());
        if exercise.grade(&exercise.starter.file.text).has_passed() {
            problems.push("the starter passes its own exercise".into());
        }
        let verdict = exercise.solution.as_ref().map(|solution| exercise.grade(solution));
        let failures = verdict.iter().flat_map(Verdict::failures);
        problems.extend(failures.map(|failure| format!("the solution fails: {}", failure.reason)));
    }
    Ok(problems)
}

fn check_shown(shown: &Scenario, runner: &mut Runner) -> Result<()> {
    let run = Run { file: shown.files[0].clone(), config: shown.config.clone(), answer: None };
    let report = runner.report(&run)?;
    if let Some(config) = shown.compare.clone() {
        runner.report(&Run { config, ..run })?;
    }

    let WarpId { launch, block, warp } = shown.watch;
    if shown.watch != WarpId::default() && !has_warp(&report, shown.watch) {
        return Err(format!("`watch: {launch} {block} {warp}` is no warp of the run"));
    }
    match shown.moment {
        Some(wanted) if moment_reached(shown, wanted) != Some(wanted) => {
            Err(match wanted.occurrence {
                0 => format!("the watched warp never runs line {}", wanted.line),
                earlier => format!(
                    "the watched warp does not run line {} as many as {} times",
                    wanted.line,
                    earlier + 1
                ),
            })
        }
        _ => Ok(()),
    }
}

fn has_warp(report: &Report, watch: WarpId) -> bool {
    report.launches.get(watch.launch as usize).is_some_and(|launch| {
        watch.block < launch.grid.volume() && u64::from(watch.warp) * 32 < launch.block.volume()
    })
}

/// Where the page would pause, which is somewhere near if the warp never gets to `wanted`.
fn moment_reached(shown: &Scenario, wanted: Anchor) -> Option<Anchor> {
    let settings = shown.config.settings();
    let code = build_files(&shown.files, &settings).ok()?;
    let mut session = Session::new(code, settings, shown.watch, shown.compare.is_some());
    session.seek(Target::Anchor(wanted));
    while !session.has_answers() && session.advance(MAX_WORK) {}
    match session.take_answers().pop()? {
        Answer::Frame(frame) => Some(frame.anchor),
        _ => None,
    }
}
