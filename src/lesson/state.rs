//! The lessons in the Lessons menu, and the state of the open one.

use std::rc::Rc;

use warpscope_scenario::lesson::{Lesson, Step, Verdict};
use warpscope_scenario::progress::Progress;
use warpscope_sim::config::File;

use crate::lesson::storage::Record;

/// Each lesson's folder and title.
pub fn course() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../../static/lessons/course.txt").lines().filter_map(|line| line.split_once(' '))
}

/// How a link can lead to a lesson.
pub enum Origin {
    /// A folder of the course, or an address.
    Named(String),
    /// The files that may be passed on, or why there are none.
    Files(Result<Vec<File>, String>),
}

pub struct OpenLesson {
    pub lesson: Rc<Lesson>,
    pub files: Vec<File>,
    pub origin: Origin,
    pub record: Record,
    pub index: usize,
    pub progress: Progress,
    /// Answers to other lessons of this title, which may be earlier editions of this one.
    pub namesake_answers: Vec<String>,
    pub verdict: Option<Verdict>,
    pub is_checking: bool,
    pub hints_shown: usize,
    /// The playground shows a case that the answer fails, rather than the answer.
    pub is_replaying: bool,
}

impl OpenLesson {
    pub fn step(&self) -> &Step {
        &self.lesson.steps[self.index]
    }

    /// The option that was chosen in a step.
    pub fn choice(&self, step: &Step) -> Option<usize> {
        let chosen = self.progress.predictions.get(&step.key)?;
        step.prediction.as_ref()?.options.iter().position(|option| option == chosen)
    }

    pub fn is_unanswered(&self, step: &Step) -> bool {
        step.prediction.is_some() && self.choice(step).is_none()
    }

    /// Steps after an open prediction cannot be reached.
    pub fn last_reachable(&self) -> usize {
        let steps = &self.lesson.steps;
        steps.iter().position(|step| self.is_unanswered(step)).unwrap_or(steps.len() - 1)
    }

    /// The step whose program the current one shows.
    pub fn showing_step(&self) -> Option<usize> {
        self.lesson.steps[..=self.index].iter().rposition(|step| step.scenario.is_some())
    }

    /// Tells this step of this lesson from all others.
    pub fn step_id(&self) -> String {
        format!("{}\n{}", self.record.key(), self.step().key)
    }

    /// The answers that the learner can go back to.
    pub fn other_answers(&self) -> impl Iterator<Item = &String> {
        let earlier = &self.progress.earlier_answers;
        let of_namesakes = self.namesake_answers.iter().filter(|answer| !earlier.contains(answer));
        earlier.iter().chain(of_namesakes).filter(|answer| *answer != self.answer())
    }

    pub fn is_in_exercise(&self) -> bool {
        self.step().task.is_some()
    }

    /// The learner's source, which at first is the starter.
    pub fn answer(&self) -> &str {
        self.progress.answer.as_deref().unwrap_or(starter(&self.lesson))
    }
}

/// It is empty if the lesson has no exercise.
pub fn starter(lesson: &Lesson) -> &str {
    let exercise = lesson.steps.iter().find(|step| step.task.is_some());
    exercise.and_then(|step| step.scenario.as_ref()).map_or("", |shown| &shown.files[0].text)
}
