//! Checking an answer. Its cases are shared among the errands worker and a few helpers.

use warpscope_scenario::lesson::{GradingShare, GradingTrial, IgnoredEdit, Verdict, is_figure};
use warpscope_sim::explain::capitalized;
use warpscope_workers::protocol::{Errand, ExerciseAnswer, Response};

use super::{LessonAction, OpenLesson};
use crate::action::Action;
use crate::app::App;
use crate::browser;
use crate::browser::worker::Worker;

const MOST_HELPERS: usize = 3;

/// What belongs to the exercise on show, and ends when another is turned to.
#[derive(Default)]
pub struct ExerciseAttempt {
    /// The index of the exercise's step.
    pub step: Option<usize>,
    pub check: Option<RunningCheck>,
    pub verdict: Option<Verdict>,
    pub hints_shown: usize,
    /// The latest answer that was looked through, and its edits that will not count.
    pub reviewed_answer: String,
    pub ignored_edits: Vec<IgnoredEdit>,
}

/// A check whose trials are still coming in from the workers.
pub struct RunningCheck {
    trials: Vec<GradingTrial>,
    awaited_shares: usize,
}

impl OpenLesson {
    fn answer_to_check(&self) -> ExerciseAnswer {
        let files = self.files.iter().filter(|file| !is_figure(&file.name)).cloned().collect();
        let earlier = self.lesson.steps[..self.index].iter().filter(|step| step.task.is_some());
        ExerciseAnswer { files, exercise: earlier.count(), source: self.answer().into() }
    }
}

impl App {
    /// Helpers take a moment to load, so they start with the learner's first edit of an answer.
    fn start_helpers(&mut self) {
        // The errands worker does a share of each check too, on the remaining core.
        let wanted = (browser::cores() - 1).min(MOST_HELPERS);
        for index in self.helpers.len()..wanted {
            let route = move |response| match response {
                Some(Response::ErrandsReady) => LessonAction::HelperReady(index).into(),
                Some(response) => Action::Worker(response),
                None => LessonAction::HelperDied(index).into(),
            };
            self.helpers.push(Worker::start("errands", &self.dispatch, Box::new(route)));
        }
    }

    pub(super) fn lose_helper(&mut self, index: usize) {
        let had_work = self.helpers.get(index).is_some_and(Worker::is_ready);
        let is_checking =
            self.model.lesson.as_ref().is_some_and(|open| open.attempt.check.is_some());
        // A helper that never loaded stays in its place, so that it is not started at each key.
        if had_work {
            self.helpers.clear();
        }
        if had_work && is_checking {
            self.errand_number += 1;
            self.receive_verdict(Err("checking this answer ran out of memory".into()));
        }
    }

    pub(super) fn check_answer(&mut self) {
        let Some(open) = &mut self.model.lesson else { return };
        self.errand_number += 1;
        let helpers: Vec<_> = self.helpers.iter_mut().filter(|helper| helper.is_ready()).collect();
        let count = 1 + helpers.len();
        open.attempt.check = Some(RunningCheck { trials: Vec::new(), awaited_shares: count });

        let answer = open.answer_to_check();
        let share =
            |index| Errand::Try(self.errand_number, answer.clone(), GradingShare { index, count });
        for (index, helper) in helpers.into_iter().enumerate() {
            helper.send(&share(index + 1));
        }
        let own_share = share(0);
        self.send_errand(&own_share);
    }

    pub fn receive_trials(&mut self, trials: Vec<GradingTrial>) {
        let Some(open) = &mut self.model.lesson else { return };
        let Some(check) = &mut open.attempt.check else { return };
        check.trials.extend(trials);
        check.awaited_shares -= 1;
        if check.awaited_shares == 0 {
            let trials = std::mem::take(&mut check.trials);
            let errand = Errand::Conclude(self.errand_number, open.answer_to_check(), trials);
            self.send_errand(&errand);
        }
    }

    pub fn receive_verdict(&mut self, verdict: Result<Verdict, String>) {
        let Some(open) = &mut self.model.lesson else { return };
        self.model.notice = verdict.as_ref().err().map(|why| capitalized(why));
        if let Ok(verdict) = &verdict {
            open.record_success(verdict);
        }
        open.attempt.check = None;
        open.attempt.verdict = verdict.ok();
        self.save_progress(true);
    }

    /// Drops the verdict and any running check, which are about a text that has since changed.
    pub(super) fn forget_verdict(&mut self) {
        let Some(open) = &mut self.model.lesson else { return };
        open.attempt.verdict = None;
        if open.attempt.check.take().is_some() {
            self.errand_number += 1;
        }
    }

    /// Asks which of the answer's edits will not count.
    pub(super) fn review_answer(&mut self) {
        let Some(open) = &self.model.lesson else { return };
        if open.edited_answer().is_none() {
            return;
        }

        let errand = Errand::Review(open.answer_to_check());
        self.send_errand(&errand);
        self.start_helpers();
    }

    pub fn receive_review(&mut self, answer: String, edits: Vec<IgnoredEdit>) {
        if let Some(open) = self.model.lesson.as_mut().filter(|open| open.answer() == answer) {
            open.attempt.reviewed_answer = answer;
            open.attempt.ignored_edits = edits;
        }
    }
}
