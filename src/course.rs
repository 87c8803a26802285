//! The lessons in the Lessons menu, and the state of the open one.

use std::rc::Rc;

use warpscope_scenario::lesson::{Lesson, Step, Verdict};
use warpscope_scenario::progress::Progress;
use warpscope_sim::config::File;

/// Each lesson's folder and title.
pub fn course() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../static/lessons/course.txt").lines().filter_map(|line| line.split_once(' '))
}

pub struct OpenLesson {
    pub lesson: Rc<Lesson>,
    pub files: Vec<File>,
    pub index: usize,
    pub progress: Progress,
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
        let chosen = self.progress.predictions.get(&step.title)?;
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

    pub fn is_in_exercise(&self) -> bool {
        self.step().task.is_some()
    }

    /// The learner's source, which at first is the starter.
    pub fn answer(&self) -> &str {
        let starter =
            self.step().scenario.iter().flat_map(|it| it.files.first()).map(|it| &*it.text).next();
        self.progress.answer.as_deref().or(starter).unwrap_or_default()
    }
}
