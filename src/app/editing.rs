//! Changes to the program, and saving them as a draft.

use warpscope_lang::assist::Form;
use warpscope_sim::config::{Config, File};
use warpscope_sim::finding::WarpId;

use super::App;
use crate::action::{Document, Edit};
use crate::browser;
use crate::browser::drafts::Saved;
use crate::model::EditorCommand;

/// The pause in typing after which the program runs.
const TYPING_PAUSE_MS: f64 = 120.0;

const CANNOT_SAVE: &str =
    "This browser cannot save your draft. Download it, or share it as a link, before you leave.";
const FORKED: &str = "Another tab has changed this draft, so yours goes on as a new one. \
                      Both are under Examples.";

fn placeholder(header: &str) -> String {
    format!("// Paste the text of {header} here.\n")
}

impl App {
    pub(super) fn edit(&mut self, edit: Edit) {
        let config = self.plain_config();
        let scenario = &mut self.model.scenario;
        let Some(file) = scenario.files.get_mut(scenario.open_file) else { return };
        let is_replaced =
            edit.removes_most && !edit.is_rewrite && file.text != placeholder(&file.name);
        file.text = edit.text;
        scenario.config = config;
        self.arrival = None;

        if is_replaced {
            self.keep_replaced_text();
        }
        if is_replaced || edit.adds_most {
            self.return_to_draft();
        }
        self.save();
        if edit.adds_most || edit.is_rewrite {
            self.play_from_start();
        } else {
            self.edit_timer = self.after(TYPING_PAUSE_MS, Document::Run);
        }
    }

    /// What was there stays as a draft or an earlier answer, and the new text becomes another.
    fn keep_replaced_text(&mut self) {
        let scenario = &mut self.model.scenario;
        if scenario.open_file == 0 {
            scenario.form = None;
        }
        if let Some(open) = self.model.lesson.as_mut().filter(|open| open.is_in_exercise()) {
            open.progress.replace_answer(None);
        } else {
            self.leave_draft();
        }
    }

    /// A text that is some draft's already, as after an undo, goes on as that draft.
    fn return_to_draft(&mut self) {
        if let Some(drafts) = &mut self.drafts
            && !drafts.is_open()
            && !self.model.is_in_exercise()
            && let Some(draft) = drafts.open_with(&self.model.scenario.files)
        {
            self.model.scenario.form = draft.form;
        }
    }

    fn play_from_start(&mut self) {
        let model = &mut self.model;
        model.scenario.moment = None;
        model.scenario.watch = WarpId::default();
        model.scenario.note.clear();
        model.received_note.clear();
        model.cycle = None;
        model.is_playing = !browser::prefers_still() && !model.is_concealed();
        self.is_new_program = true;
        self.start_run();
    }

    pub(super) fn add_header(&mut self, name: String) {
        let scenario = &mut self.model.scenario;
        scenario.open_file = scenario.files.len();
        scenario.files.push(File { text: placeholder(&name), name });
        self.model.editor.give(EditorCommand::Focus);
        self.save();
        self.start_run();
    }

    pub(super) fn edit_form(&mut self, form: Form) {
        // A form that only names another kernel is filled in by the worker.
        if !form.kernels.is_empty() {
            self.model.form = Some(form.clone());
        }
        self.model.scenario.form = Some(form);
        self.model.scenario.watch = WarpId::default();
        self.save();
        self.start_run();
    }

    /// The current GPU, without what belongs to one particular program.
    pub(super) fn plain_config(&self) -> Config {
        Config { holds: Vec::new(), regroup: None, ..self.model.scenario.config.clone() }
    }

    pub(super) fn save(&mut self) {
        if self.save_answer() {
            return;
        }
        let Some(drafts) = &mut self.drafts else { return };
        let saved = drafts.save(&self.model.as_draft());
        match &self.model.lesson {
            Some(open) => drafts.remember_step(&open.step_id()),
            // A reload should now bring back the edits, not the link or lesson that they began from.
            None if !self.model.is_loading_lesson => browser::set_lesson(None),
            None => {}
        }
        match saved {
            Saved::InPlace => {}
            Saved::AsNew => self.list_drafts(),
            Saved::AsFork => {
                self.model.notice = Some(FORKED.into());
                self.list_drafts();
            }
            Saved::Refused => self.model.notice = Some(CANNOT_SAVE.into()),
        }
    }

    /// Settings go into a draft, but do not make one.
    pub(super) fn save_settings(&mut self) {
        if self.drafts.as_ref().is_some_and(|drafts| drafts.is_open()) {
            self.save();
        } else {
            self.remember();
        }
    }

    /// Makes a reload show what is on screen, unless the page's address leads there anyway.
    pub(super) fn remember(&self) {
        if let Some(drafts) = &self.drafts
            && self.model.lesson.is_none()
            && browser::fragment().is_none()
        {
            drafts.remember(&self.model.as_draft());
        }
    }

    pub(super) fn list_drafts(&mut self) {
        self.model.drafts = self.drafts.iter().flat_map(|drafts| drafts.list()).collect();
    }
}
