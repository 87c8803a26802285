//! Moving through a lesson, and its exercise.

use warpscope_scenario::{Scenario, View};

use super::checking::ExerciseAttempt;
use super::storage;
use crate::action::{LayoutAction, LessonAction};
use crate::app::App;
use crate::browser::files;
use crate::layout::Dialog;
use crate::lesson::WantedLesson;

const CANNOT_SAVE: &str =
    "This browser cannot save your answer. Use Hand in to keep a copy before you leave.";
const FORKED: &str = "Another tab has changed your answer too. This one counts now, and that one \
                      is kept under Other answers.";
const DELETE_EDITED: &str =
    "Delete this edited lesson? Your edits are lost, unless you have downloaded them.";
const TAKE_OFF_LIST: &str = "Take this lesson off the list? Your answer is kept.";

impl App {
    pub fn learn(&mut self, action: LessonAction) {
        match action {
            LessonAction::Open(name) => {
                self.model.layout.dialog = None;
                self.open_named_lesson(name, WantedLesson::default());
            }
            LessonAction::ShowCourse => {
                self.list_lessons();
                self.layout(LayoutAction::Dialog(Some(Dialog::Course)));
            }
            LessonAction::Author(action) => self.author(action),
            LessonAction::HelperReady(index) => {
                if let Some(helper) = self.helpers.get_mut(index) {
                    helper.set_ready();
                }
            }
            LessonAction::HelperDied(index) => self.lose_helper(index),
            LessonAction::CancelOpening => self.cancel_lesson(),
            LessonAction::Forget(name) => {
                let is_edited = storage::is_edited_name(&name);
                if gloo_dialogs::confirm(if is_edited { DELETE_EDITED } else { TAKE_OFF_LIST }) {
                    storage::forget(&name);
                    self.list_lessons();
                }
            }
            LessonAction::Close => {
                let was_read_only = self.model.is_read_only();
                self.close_lesson();
                if was_read_only {
                    self.model.editor.revision += 1;
                }
                self.list_lessons();
                self.remember();
            }
            action => self.learn_in_open_lesson(action),
        }
    }

    fn learn_in_open_lesson(&mut self, action: LessonAction) {
        let Some(open) = &mut self.model.lesson else { return };
        let current = open.index;
        match action {
            LessonAction::GoTo(index) => self.go_to_step(index),
            LessonAction::Predict(option) => {
                open.progress.predictions.insert(open.step().key.clone(), option);
                self.go_to_step(current);
            }
            LessonAction::Hint => open.attempt.hints_shown += 1,
            LessonAction::Check if !self.model.is_loading_lesson => self.check_answer(),
            LessonAction::Replay(scenario) => {
                open.is_replaying = true;
                self.open(*scenario);
            }
            LessonAction::Restart
                if gloo_dialogs::confirm("Replace your answer with the starter?") =>
            {
                self.replace_answer(None)
            }
            LessonAction::UseAnswer(answer) => self.replace_answer(Some(answer)),
            LessonAction::Name(name) => {
                open.progress.name = name;
                self.save_progress(true);
            }
            LessonAction::Download => files::download_text(&open.file_to_hand_in()),
            _ => {}
        }
    }

    fn replace_answer(&mut self, answer: Option<String>) {
        let Some(open) = &mut self.model.lesson else { return };
        open.replace_answer(answer);
        let current = open.index;
        self.forget_verdict();
        self.show_step(current);
    }

    /// The code stays as the learner has made it, for as long as the steps show one program.
    fn go_to_step(&mut self, index: usize) {
        let Some(open) = &mut self.model.lesson else { return };
        let shown_before = open.showing_step().filter(|_| !open.is_replaying);
        let was_in_exercise = open.is_in_exercise();
        let index_before = open.index;
        let index = index.min(open.last_reachable());
        open.index = index;

        let shows_same_program = shown_before.is_some() && open.showing_step() == shown_before;
        let involves_exercise = was_in_exercise || open.is_in_exercise();
        let keeps_code = shows_same_program && (index == index_before || !involves_exercise);
        if !keeps_code {
            return self.show_step(index);
        }

        let Some(scenario) = self.turn_to_step(index, true) else { return };
        let Scenario { files, open_file, form, .. } = self.model.scenario.clone();
        self.show_scenario(Scenario { files, open_file, form, ..scenario });
        self.adapt_to_step();
        self.save_settings();
    }

    pub fn show_step(&mut self, index: usize) {
        let Some(scenario) = self.turn_to_step(index, false) else { return };
        self.leave_draft();
        self.open(scenario);
        self.adapt_to_step();
    }

    /// Records a step as the current one, and gives what it shows.
    fn turn_to_step(&mut self, index: usize, keeps_code: bool) -> Option<Scenario> {
        let open = self.model.lesson.as_mut()?;
        open.index = index.min(open.last_reachable());
        open.progress.step = open.step().key.clone();
        open.is_replaying = false;

        if open.attempt.check.take().is_some() {
            self.errand_number += 1;
        }
        if open.is_in_exercise() && open.attempt.step != Some(open.index) {
            open.attempt = ExerciseAttempt { step: Some(open.index), ..ExerciseAttempt::default() };
        }

        let is_finished =
            open.index + 1 == open.lesson.steps.len() && !open.is_unanswered(open.step());
        open.progress.is_done |= is_finished && !open.lesson.has_exercise();
        self.save_progress(keeps_code);
        self.review_answer();

        let open = self.model.lesson.as_ref()?;
        let shown = open.showing_step().and_then(|step| open.lesson.steps[step].scenario.clone());
        let mut scenario = shown.unwrap_or_else(|| Scenario::of_source(""));
        if open.is_in_exercise() {
            scenario.files[0].text = open.answer().into();
        }
        Some(scenario)
    }

    fn adapt_to_step(&mut self) {
        let model = &mut self.model;
        model.playback.is_playing &= !model.is_concealed();
        // Played by statement, the run would end with the watched warp, before later blocks start.
        if model.shows(View::Gpu)
            && model.scenario.moment.is_none()
            && model.playback.cycle.is_none()
        {
            model.playback.cycle = Some(0);
        }
        if let Some(tab) = model.lesson.as_ref().and_then(|open| open.step().tab) {
            model.layout.info_tab = tab;
            self.keeps_tab = true;
        }
    }

    /// Keeps an edit as the answer, if an exercise is open. Tells whether one is.
    pub fn save_answer(&mut self) -> bool {
        let Some(open) = self.model.lesson.as_mut().filter(|open| open.is_in_exercise()) else {
            return false;
        };
        if !open.is_replaying {
            open.set_answer(self.model.scenario.files.first().map(|file| file.text.clone()));
            self.forget_verdict();
            self.save_progress(true);
            self.review_answer();
        }
        true
    }

    /// Stores the progress. Unless `keeps_code`, the editor is about to be filled again, so another
    /// tab's answer may come in.
    pub(super) fn save_progress(&mut self, keeps_code: bool) {
        let Some(open) = &mut self.model.lesson else { return };
        let answer_before = open.edited_answer().cloned();
        let merged = open.record.merge(&mut open.progress, keeps_code);

        if merged.is_fork && merged.is_stored {
            self.model.notice = Some(FORKED.into());
        } else if !merged.is_stored && open.edited_answer().is_some() {
            self.model.notice = Some(CANNOT_SAVE.into());
        }
        if open.edited_answer() != answer_before.as_ref() {
            self.forget_verdict();
        }
    }
}
