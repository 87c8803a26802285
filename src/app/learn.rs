//! Opening a lesson, moving through it, and its exercise.

use warpscope_scenario::lesson::{Lesson, Verdict};
use warpscope_scenario::{Scenario, View, hand_in};
use warpscope_sim::config::File;
use warpscope_sim::explain::capitalized;
use warpscope_workers::protocol::{Errand, LessonSource};

use super::App;
use crate::action::Learn;
use crate::browser::{self, files, storage};
use crate::course::{OpenLesson, course};

impl App {
    pub(super) fn learn(&mut self, action: Learn) {
        if let Learn::Open(name) = &action {
            browser::set_lesson(Some(name));
            return self.fetch_lesson(name);
        }
        let Some(open) = &mut self.model.lesson else { return };
        let current = open.index;
        match action {
            Learn::Open(_) => {}
            Learn::Close => self.close_lesson(),
            Learn::GoTo(index) => self.show_step(index),
            Learn::Predict(option) => {
                open.progress.predictions.insert(open.step().title.clone(), option);
                self.show_step(current);
            }
            Learn::Hint => open.hints_shown += 1,
            Learn::Check => {
                let errand =
                    Errand::Grade(self.errand + 1, open.files.clone(), open.answer().into());
                (open.is_checking, self.errand) = (true, self.errand + 1);
                self.send_errand(&errand);
            }
            Learn::Replay(scenario) => {
                open.is_replaying = true;
                self.open(*scenario);
            }
            Learn::Restart if browser::confirm("Replace your answer with the starter?") => {
                (open.progress.answer, open.verdict) = (None, None);
                self.show_step(current);
            }
            Learn::Restart => {}
            Learn::Name(name) => {
                open.progress.name = name;
                self.save_progress();
            }
            Learn::Download => {
                let text = hand_in::write(&open.progress.name, open.answer());
                files::download_text(&File { name: "answer.cu".into(), text });
            }
        }
    }

    /// `name` is a lesson of the course, or the address of any other.
    pub(super) fn fetch_lesson(&mut self, name: &str) {
        let is_ours = course().any(|(folder, _)| folder == name);
        match browser::web_address(&if is_ours {
            format!("lessons/{name}/lesson.md")
        } else {
            name.into()
        }) {
            Some(address) => self.load_lesson(LessonSource::Address(address)),
            None => self.receive_lesson(Err("its address must start with http or https".into())),
        }
    }

    pub(super) fn load_lesson(&mut self, source: LessonSource) {
        (self.errand, self.model.is_loading_lesson) = (self.errand + 1, true);
        self.send_errand(&Errand::OpenLesson(self.errand, source));
    }

    pub(super) fn receive_lesson(&mut self, opened: Result<(Lesson, Vec<File>), String>) {
        self.model.is_loading_lesson = false;
        self.model.notice =
            opened.as_ref().err().map(|why| format!("The lesson cannot be opened: {why}."));
        let Ok((lesson, files)) = opened else {
            return if self.model.scenario.files.is_empty() {
                self.open_own_scenario()
            };
        };
        let progress = storage::progress(&lesson.title);
        let index = lesson.steps.iter().position(|step| step.title == progress.step).unwrap_or(0);
        let lesson = lesson.into();
        self.model.lesson = Some(OpenLesson {
            lesson,
            files,
            index,
            progress,
            verdict: None,
            is_checking: false,
            hints_shown: 0,
            is_replaying: false,
        });
        self.show_step(index);
    }

    pub(super) fn receive_verdict(&mut self, verdict: Result<Verdict, String>) {
        let Some(open) = &mut self.model.lesson else { return };
        self.model.notice = verdict.as_ref().err().map(|why| capitalized(why));
        open.progress.is_done |= verdict.as_ref().is_ok_and(Verdict::has_passed);
        (open.is_checking, open.verdict) = (false, verdict.ok());
        self.save_progress();
    }

    fn show_step(&mut self, index: usize) {
        let Some(open) = &mut self.model.lesson else { return };
        open.index = index.min(open.last_reachable());
        (open.progress.step, open.is_replaying) = (open.step().title.clone(), false);
        let (lesson, step) = (&open.lesson, open.step().clone());
        let is_finished = open.index + 1 == lesson.steps.len() && !open.is_unanswered(&step);
        open.progress.is_done |= is_finished && lesson.steps.iter().all(|step| step.task.is_none());
        let shown = lesson.steps[..=open.index].iter().rev().find_map(|step| step.scenario.clone());
        let mut scenario = shown.unwrap_or_else(|| Scenario::of_source(""));
        if open.is_in_exercise() {
            scenario.files[0].text = open.answer().into();
        }
        self.drafts.iter_mut().for_each(|drafts| drafts.leave());
        self.open(scenario);
        self.model.is_playing &= !self.model.is_concealed();
        // Played by statement, the run would end with the watched warp, before later blocks start.
        if self.model.shows(View::Gpu) && self.model.scenario.moment.is_none() {
            self.model.cycle = Some(0);
        }
        if let Some(tab) = step.tab {
            (self.model.info_tab, self.keeps_tab) = (tab, true);
        }
        self.save_progress();
    }

    /// Keeps an edit as the answer, if an exercise is open. Tells whether one is.
    pub(super) fn save_answer(&mut self) -> bool {
        let Some(open) = self.model.lesson.as_mut().filter(|open| open.is_in_exercise()) else {
            return false;
        };
        let text = self.model.scenario.files.first().map(|file| file.text.clone());
        if !open.is_replaying && text.as_deref() != Some(open.answer()) {
            // A verdict is about the text that was checked.
            (open.progress.answer, open.verdict, open.is_checking, self.errand) =
                (text, None, false, self.errand + 1);
            self.save_progress();
        }
        true
    }

    fn save_progress(&mut self) {
        let Some(OpenLesson { lesson, progress, .. }) = &self.model.lesson else { return };
        if !storage::set_progress(&lesson.title, progress) && progress.answer.is_some() {
            self.model.notice = Some("This browser cannot save your answer. Use Hand in to keep a copy before you leave.".into());
        }
        self.list_progress();
    }

    pub(super) fn list_progress(&mut self) {
        let state = |(_, title)| {
            Some(storage::progress(title)).filter(|it| !it.step.is_empty()).map(|it| it.is_done)
        };
        self.model.course = course().filter(|_| self.model.embed.is_none()).map(state).collect();
    }

    pub(super) fn close_lesson(&mut self) {
        if self.model.lesson.take().is_some() | std::mem::take(&mut self.model.is_loading_lesson) {
            (self.errand, self.model.revision) = (self.errand + 1, self.model.revision + 1);
            browser::set_lesson(None);
        }
    }
}
