//! Opens a lesson in the worker, does its runs, and checks answers to it.

mod fetch;

use warpscope_scenario::lesson::{
    Exercise, GradingShare, GradingTrial, Lesson, publish, restore_folders,
};

use self::fetch::fetch_all;
use crate::protocol::{ExerciseAnswer, LessonSource, LoadedLesson, Response};

pub async fn open(source: LessonSource) -> Result<LoadedLesson, String> {
    let (files, published) = match source {
        LessonSource::Address(address) => (fetch_all(&address).await?, None),
        LessonSource::Files(mut files) => {
            restore_folders(&mut files);
            let published = publish(&files);
            (files, Some(published))
        }
    };
    Ok(LoadedLesson { lesson: Lesson::prepare(&files)?, files, published })
}

pub fn try_share(id: u32, answer: &ExerciseAnswer, share: GradingShare) -> Response {
    let trials = exercise_of(answer).map(|exercise| exercise.try_share(&answer.source, share));
    Response::Trials(id, trials.unwrap_or_default())
}

pub fn conclude(id: u32, answer: &ExerciseAnswer, trials: Vec<GradingTrial>) -> Response {
    let verdict = exercise_of(answer).map(|exercise| exercise.conclude(&answer.source, trials));
    Response::Verdict(id, verdict)
}

pub fn review(answer: ExerciseAnswer) -> Response {
    let edits = exercise_of(&answer).map(|exercise| exercise.ignored_edits(&answer.source));
    Response::Review(answer.source, edits.unwrap_or_default())
}

fn exercise_of(answer: &ExerciseAnswer) -> Result<Exercise, String> {
    Exercise::read_one(&answer.files, answer.exercise)
}
