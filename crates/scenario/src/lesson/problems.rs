//! What an author should know of before a lesson goes out.

use warpscope_sim::build_files;
use warpscope_sim::config::File;
use warpscope_sim::finding::WarpId;
use warpscope_sim::report::Report;
use warpscope_watch::{Anchor, Answer, Session, StepTarget};

use super::exercise::{Rung, RungPace};
use super::grading::RANK_ALLOWANCE;
use super::run::{LessonRun, LessonRunner, MAX_WORK};
use super::{Exercise, Lesson, Result};
use crate::Scenario;

/// Everything in a lesson that does not hold: its checks, its programs and its exercises.
pub fn problems(lesson: &Lesson, files: &[File]) -> Result<Vec<String>> {
    let mut problems = lesson.doubts.clone();
    let mut runner = LessonRunner::new(files);
    for step in &lesson.steps {
        if let Some(shown) = &step.scenario
            && let Err(why) = check_shown(shown, &mut runner)
        {
            problems.push(format!("in the step \"{}\": {why}", step.title));
        }
    }

    if lesson.has_exercise() {
        let exercises = Exercise::read_all(files)?;
        for exercise in &exercises {
            for why in problems_of_exercise(exercise) {
                problems.push(match exercises.len() {
                    1 => why,
                    _ => format!("in the step \"{}\": {why}", exercise.title),
                });
            }
        }
    }
    Ok(problems)
}

fn problems_of_exercise(exercise: &Exercise) -> Vec<String> {
    let mut problems = exercise.broken_goals();
    let rules = exercise.rules();
    if rules.open.has_host_code() && rules.results.is_empty() {
        let why = "host code can print whatever is expected; compare a `result` instead";
        problems.push(why.into());
    }
    if exercise.needs_solution() && rules.solution.is_none() && exercise.stored.is_empty() {
        problems.push("a `result` needs a `solution`, or a reference as `against=`".into());
        return problems;
    }

    // A challenge may start from a right answer that is slow.
    if !exercise.has_ranks() && exercise.grade(&exercise.starter.file.text).has_passed() {
        problems.push("the starter passes its own exercise".into());
    }
    let is_on_ladder = |solution: &str| {
        let has_solution =
            |rung: &Rung| matches!(&rung.pace, RungPace::Of(known) if **known == *solution);
        exercise.ladder.iter().any(has_solution)
    };
    if let Some(solution) = &rules.solution
        && !is_on_ladder(solution)
    {
        for failure in exercise.grade(solution).failures() {
            problems.push(format!("the solution fails: {}", failure.reason));
        }
    }
    problems.extend(problems_of_ladder(exercise));
    problems
}

/// Checks that each rung is right, and too fast for the one below it to earn its rank.
fn problems_of_ladder(exercise: &Exercise) -> Vec<String> {
    let mut problems = Vec::new();
    let mut time_below = f64::INFINITY;
    for rung in &exercise.ladder {
        let RungPace::Of(known) = &rung.pace else { continue };
        let verdict = exercise.conclude(known, exercise.try_cases(known));
        for failure in verdict.failures() {
            problems.push(rung.line.blame(format!("this solution fails: {}", failure.reason)));
        }
        let Some(time) = verdict.standing.map(|standing| standing.microseconds) else { continue };
        if time_below <= time * RANK_ALLOWANCE {
            problems.push(rung.line.blame(format!(
                "this solution takes {time:.1} µs and the one before it {time_below:.1} µs; \
                 each must be more than {RANK_ALLOWANCE} times as fast as the last"
            )));
        }
        time_below = time;
    }
    problems
}

fn check_shown(shown: &Scenario, runner: &mut LessonRunner) -> Result<()> {
    let run = LessonRun {
        file: shown.files[0].clone(),
        config: shown.config.clone(),
        ..LessonRun::default()
    };
    let outcome = runner.outcome(&run)?;
    if let Some(config) = shown.compare.clone() {
        runner.outcome(&LessonRun { config, ..run })?;
    }

    let WarpId { launch, block, warp } = shown.watch;
    if shown.watch != WarpId::default() && !has_warp(&outcome.report, shown.watch) {
        return Err(format!("`watch: {launch} {block} {warp}` is no warp of the run"));
    }

    if let Some(wanted) = shown.moment
        && moment_reached(shown, wanted) != Some(wanted)
    {
        let line = wanted.line;
        return Err(match wanted.occurrence.saturating_add(1) {
            1 => format!("the watched warp never runs line {line}"),
            times => format!("the watched warp does not run line {line} as many as {times} times"),
        });
    }
    Ok(())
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
    session.seek(StepTarget::Anchor(wanted));
    while !session.has_answers() && session.advance(MAX_WORK) {}
    match session.take_answers().pop()? {
        Answer::Frame(frame) => Some(frame.anchor),
        _ => None,
    }
}
