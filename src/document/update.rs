//! Changes to what is run. [`super::editing`] and [`super::opening`] have the longer ones.

use warpscope_scenario::{Scenario, View};
use warpscope_sim::config::Config;
use warpscope_watch::StepTarget;
use warpscope_workers::protocol::Request;

use super::examples::{EXAMPLES, NEW_PROGRAM};
use super::{DocumentAction, LoadRequest};
use crate::app::App;
use crate::browser::drafts::DraftId;
use crate::browser::files;
use crate::editor::EditorCommand;
use crate::run::RunStatus;

impl App {
    pub fn document(&mut self, action: DocumentAction) {
        match action {
            DocumentAction::Edit(_)
            | DocumentAction::Rewrite(_)
            | DocumentAction::AddHeader(_)
            | DocumentAction::Launch(_)
                if self.model.is_read_only() => {}
            DocumentAction::Edit(edit) => self.edit(edit),
            DocumentAction::Rewrite(text) => {
                self.model.scenario.open_file = 0;
                self.model.editor.give(EditorCommand::Rewrite(text));
            }
            DocumentAction::Undo => self.model.editor.give(EditorCommand::Undo),
            DocumentAction::Redo => self.model.editor.give(EditorCommand::Redo),
            DocumentAction::AddHeader(name) => self.add_header(name),
            DocumentAction::Launch(form) => self.edit_form(form),
            DocumentAction::Run => self.start_run(),
            DocumentAction::RunForReal { in_float } => {
                // The last edit may not have been run yet.
                if self.edit_timer.is_some() {
                    self.start_run();
                }
                self.run_for_real(in_float);
            }
            DocumentAction::Stop => self.stop(),
            DocumentAction::KeepGoing => self.keep_going(),
            DocumentAction::Configure(config) => {
                self.model.scenario.config = config;
                self.save_settings();
                self.start_run();
            }
            DocumentAction::Compare(other) => self.compare_with(other),
            DocumentAction::New => {
                let config = self.fresh_config();
                self.visit(Scenario { config, ..Scenario::of_source(NEW_PROGRAM) });
                self.model.editor.give(EditorCommand::Focus);
            }
            DocumentAction::OpenExample(index) => self.visit(EXAMPLES[index].scenario()),
            DocumentAction::OpenDraft(id) => self.open_draft(id),
            DocumentAction::DeleteDraft(id) => self.delete_draft(id),
            DocumentAction::NameDraft(id, name) => self.name_draft(id, &name),
            DocumentAction::ListSaved => {
                self.model.layout.renamed_draft = None;
                self.list_drafts();
                self.list_lessons();
            }
            DocumentAction::OpenFiles(files) => self.open_files(files),
            DocumentAction::OpenLink => _ = self.open_link(),
            DocumentAction::Load(Ok(request)) => self.load(request),
            DocumentAction::Load(Err(message)) => self.refuse(message),
            DocumentAction::Note(note) => self.model.scenario.note = note,
            DocumentAction::Download => self.download(),
        }
    }

    fn stop(&mut self) {
        self.stop_proof();
        self.stop_sweep();
        self.model.program.real.is_running = false;
        self.send(Request::Stop);
    }

    fn keep_going(&mut self) {
        self.model.status = RunStatus::Computing("on".into(), None);
        self.send(Request::KeepGoing);
        self.seek(StepTarget::Step(self.model.step()));
    }

    fn compare_with(&mut self, other: Option<Config>) {
        self.model.scenario.compare = other;
        self.model.run.sides[1] = Default::default();
        self.model.layout.info_side = 0;
        self.model.playback.cycle = None;
        self.save_settings();
        self.start_run();
    }

    fn delete_draft(&mut self, id: DraftId) {
        if let Some(drafts) = &mut self.drafts
            && gloo_dialogs::confirm("Delete this draft for good?")
        {
            drafts.delete(id);
            self.list_drafts();
        }
    }

    fn name_draft(&mut self, id: DraftId, name: &str) {
        if let Some(drafts) = &self.drafts {
            drafts.name(id, name);
        }
        self.model.layout.renamed_draft = None;
        self.list_drafts();
    }

    fn load(&mut self, LoadRequest { source, config, is_for_real }: LoadRequest) {
        self.close_lesson();
        let view = if is_for_real { View::Real } else { self.model.scenario.view };
        self.open(Scenario { config, view, ..Scenario::of_source(&source) });
        if is_for_real {
            self.run_for_real(false);
        }
    }

    /// Downloads every file, with the launch form written as a `main` and with the fixes for nvcc.
    fn download(&self) {
        let mut files = self.model.scenario.files.clone();
        if let Some(first) = files.first_mut() {
            let text = self.model.first_file_with_main();
            first.text = self.model.build.nvcc.fix_for(&text).map_or(text, |fix| fix.after.clone());
        }
        for file in &files {
            files::download_text(file);
        }
    }
}
