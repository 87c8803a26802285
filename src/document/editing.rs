//! Changes to the program, and saving them as a draft.

use warpscope_lang::assist::LaunchForm;
use warpscope_scenario::View;
use warpscope_sim::config::{Config, File};
use warpscope_sim::finding::WarpId;
use warpscope_watch::Anchor;

use crate::action::DocumentAction;
use crate::app::App;
use crate::browser;
use crate::browser::drafts::SaveOutcome;
use crate::document::EditorChange;
use crate::editor::EditorCommand;

/// The pause in typing after which the program runs.
const TYPING_PAUSE_MS: f64 = 120.0;

const CANNOT_SAVE: &str =
    "This browser cannot save your draft. Download it, or share it as a link, before you leave.";
const FORKED: &str = "Another tab has changed this draft, so yours goes on as a new one. \
                      Both are under Examples.";

fn placeholder(header: &str) -> String {
    format!("// Paste the text of {header} here.\n")
}

fn first_differing_line(before: &str, after: &str) -> u32 {
    1 + before.lines().zip(after.lines()).take_while(|(old, new)| old == new).count() as u32
}

impl App {
    pub fn edit(&mut self, edit: EditorChange) {
        self.stop_proof();
        let config = self.plain_config();
        let scenario = &mut self.model.scenario;
        let Some(file) = scenario.files.get_mut(scenario.open_file) else { return };
        let is_replaced =
            edit.removes_most && !edit.is_rewrite && file.text != placeholder(&file.name);
        let edited_line = first_differing_line(&file.text, &edit.text);
        file.text = edit.text;
        scenario.config = config;
        self.model.scenario.looks.wrong = None;
        self.model.playback.follows_file = false;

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
            self.return_from_end(edited_line);
            self.edit_timer = self.after(TYPING_PAUSE_MS, DocumentAction::Run);
        }
    }

    /// The last step shows nothing of an edit, so a run that has played to there plays the edited
    /// line again.
    fn return_from_end(&mut self, line: u32) {
        let model = &mut self.model;
        let is_on_steps = model.shows(View::Warp) || model.shows(View::Memory);
        if self.has_played_to_end && is_on_steps && model.playback.cycle.is_none() {
            model.scenario.moment = Some(Anchor { line, ..Anchor::default() });
            model.playback.is_playing = !browser::prefers_still();
            self.play_timer = None;
        }
    }

    /// Keeps the text that was there as a draft or an earlier answer. The new text becomes another.
    fn keep_replaced_text(&mut self) {
        let scenario = &mut self.model.scenario;
        if scenario.open_file == 0 {
            scenario.form = None;
        }
        if let Some(open) = self.model.lesson.as_mut().filter(|open| open.is_in_exercise()) {
            open.replace_answer(None);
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
        model.scenario.looks = Default::default();
        model.scenario.note.clear();
        model.program.received_note.clear();
        model.program.is_welcoming = false;
        model.playback.cycle = None;
        model.playback.is_playing = !browser::prefers_still() && !model.is_concealed();

        self.is_new_program = true;
        self.start_run();
    }

    pub fn add_header(&mut self, name: String) {
        let scenario = &mut self.model.scenario;
        scenario.open_file = scenario.files.len();
        scenario.files.push(File { text: placeholder(&name), name });
        self.model.editor.give(EditorCommand::Focus);
        self.save();
        self.start_run();
    }

    pub fn edit_form(&mut self, form: LaunchForm) {
        // A form that only names another kernel is filled in by the worker.
        if !form.kernels.is_empty() {
            self.model.program.form = Some(form.clone());
        }
        self.model.scenario.form = Some(form);
        self.model.scenario.watch = WarpId::default();
        self.save();
        self.start_run();
    }

    /// The current GPU, without what belongs to one particular program.
    pub fn plain_config(&self) -> Config {
        Config { holds: Vec::new(), regroup: None, ..self.model.scenario.config.clone() }
    }

    /// The settings for another program, which has no use for this one's input either.
    pub fn fresh_config(&self) -> Config {
        Config { input: Default::default(), ..self.plain_config() }
    }

    pub fn save(&mut self) {
        if self.save_answer() {
            return;
        }

        let Some(drafts) = &mut self.drafts else { return };
        let saved = drafts.save(&self.model.as_draft());
        match &self.model.lesson {
            Some(open) => drafts.remember_step(&open.step_id()),
            // A reload now brings back the edits, not the link or lesson that they began from.
            None if !self.model.is_loading_lesson => browser::set_lesson(None),
            None => {}
        }
        match saved {
            SaveOutcome::InPlace => {}
            SaveOutcome::AsNew => self.list_drafts(),
            SaveOutcome::AsFork => {
                self.model.notice = Some(FORKED.into());
                self.list_drafts();
            }
            SaveOutcome::Refused => self.model.notice = Some(CANNOT_SAVE.into()),
        }
    }

    /// Settings go into a draft, but do not make one.
    pub fn save_settings(&mut self) {
        if self.drafts.as_ref().is_some_and(|drafts| drafts.is_open()) {
            self.save();
        } else {
            self.remember();
        }
    }

    /// Makes a reload show what is on screen, unless the page's address leads there anyway.
    pub fn remember(&self) {
        if let Some(drafts) = &self.drafts
            && self.model.lesson.is_none()
            && browser::fragment().is_none()
        {
            drafts.remember(&self.model.as_draft());
        }
    }

    pub fn list_drafts(&mut self) {
        self.model.drafts = self.drafts.iter().flat_map(|drafts| drafts.list()).collect();
    }
}
