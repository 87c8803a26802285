//! The state of the open lesson.

use std::rc::Rc;

use warpscope_scenario::lesson::{IgnoredEdit, Lesson, LessonStep, Verdict};
use warpscope_scenario::progress::{AnswerSlot, LessonProgress};
use warpscope_sim::config::File;

use super::authoring::Authoring;
use super::checking::ExerciseAttempt;
use super::storage::ProgressRecord;

/// How a link can lead to a lesson.
pub enum LessonOrigin {
    /// A folder of the course, or an address.
    Named(String),
    /// The files that may be passed on, or why there are none.
    Files(Result<Vec<File>, String>),
}

/// A lesson, and the learner's place and work in it.
pub struct OpenLesson {
    pub lesson: Rc<Lesson>,
    pub files: Vec<File>,
    pub origin: LessonOrigin,
    pub record: ProgressRecord,
    /// The index of the current step.
    pub index: usize,
    pub progress: LessonProgress,
    /// Answers to other lessons of this title, which may be earlier editions of this one.
    pub namesake_answers: Vec<String>,
    pub attempt: ExerciseAttempt,
    /// The files as they are being edited, and whether their editor is on show.
    pub authoring: Option<Authoring>,
    pub is_authoring: bool,
    /// The playground shows a case that the answer fails, rather than the answer.
    pub is_replaying: bool,
}

impl OpenLesson {
    pub fn step(&self) -> &LessonStep {
        &self.lesson.steps[self.index]
    }

    /// The option that was chosen in a step.
    pub fn choice(&self, step: &LessonStep) -> Option<usize> {
        let chosen = self.progress.predictions.get(&step.key)?;
        step.prediction.as_ref()?.options.iter().position(|option| option == chosen)
    }

    pub fn is_unanswered(&self, step: &LessonStep) -> bool {
        step.prediction.is_some() && self.choice(step).is_none()
    }

    /// Steps after an open prediction cannot be reached, except by their author.
    pub fn last_reachable(&self) -> usize {
        let steps = &self.lesson.steps;
        let open = steps.iter().position(|step| self.is_unanswered(step));
        open.filter(|_| !self.is_authoring).unwrap_or(steps.len() - 1)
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

    pub fn is_named(&self, folder: &str) -> bool {
        matches!(&self.origin, LessonOrigin::Named(name) if name == folder)
    }

    /// The indices of the steps that have an exercise.
    pub fn exercise_steps(&self) -> impl Iterator<Item = usize> {
        (0..self.lesson.steps.len()).filter(|&step| self.lesson.steps[step].task.is_some())
    }

    /// The learner's source in the current step, unless that is still the starter.
    pub fn edited_answer(&self) -> Option<&String> {
        self.progress.answer_in(slot(&self.lesson, self.index)).filter(|_| self.is_in_exercise())
    }

    /// The learner's source, which at first is the starter.
    pub fn answer(&self) -> &str {
        self.answer_at(self.index)
    }

    pub fn answer_at(&self, step: usize) -> &str {
        let edited = self.progress.answer_in(slot(&self.lesson, step));
        edited.map_or(program_of(&self.lesson.steps[step]), String::as_str)
    }

    pub fn set_answer(&mut self, answer: Option<String>) {
        self.progress.set_answer(slot(&self.lesson, self.index), answer);
    }

    /// Keeps the answer that was there among the earlier ones.
    pub fn replace_answer(&mut self, answer: Option<String>) {
        self.progress.replace_answer(slot(&self.lesson, self.index), answer);
    }

    /// The edits that will not count. While an edit is being reviewed, they are the earlier text's.
    pub fn ignored_edits(&self) -> &[IgnoredEdit] {
        if self.edited_answer().is_some() { &self.attempt.ignored_edits } else { &[] }
    }

    pub fn has_passed_exercise(&self) -> bool {
        self.progress.is_done || self.progress.passed.contains(&self.step().key)
    }

    /// A lesson is done once each of its exercises has been passed.
    pub fn record_success(&mut self, verdict: &Verdict) {
        let step = self.step().key.clone();
        let ranks = self.step().task.as_ref().map_or(&[][..], |task| &task.ranks);
        if let Some(height) = ranks.iter().position(|rank| Some(rank.as_str()) == verdict.rank()) {
            let rank = ranks[height].clone();
            self.progress.earn_rank(&step, (height, rank));
        }

        if !verdict.has_passed() {
            return;
        }
        if self.exercise_steps().count() > 1 {
            self.progress.passed.insert(step);
        }
        let is_passed = |step: usize| {
            step == self.index || self.progress.passed.contains(&self.lesson.steps[step].key)
        };
        let are_all_passed = self.exercise_steps().all(is_passed);
        self.progress.is_done |= are_all_passed;
    }
}

/// Where the answer to a step's exercise is kept.
fn slot(lesson: &Lesson, step: usize) -> AnswerSlot<'_> {
    let has_earlier = lesson.steps[..step].iter().any(|earlier| earlier.task.is_some());
    if has_earlier { AnswerSlot::Later(&lesson.steps[step].key) } else { AnswerSlot::First }
}

fn program_of(step: &LessonStep) -> &str {
    step.scenario.as_ref().map_or("", |shown| &shown.files[0].text)
}

/// The starter of a lesson's first exercise, or nothing if it has none.
pub fn starter(lesson: &Lesson) -> &str {
    lesson.steps.iter().find(|step| step.task.is_some()).map_or("", program_of)
}
