//! Running programs. [`super::editing`] and [`super::opening`] handle the other changes to them.

use warpscope_scenario::{Scenario, View};
use warpscope_sim::finding::Kind;
use warpscope_sim::report::{FindingReport, Report};
use warpscope_watch::Target;
use warpscope_workers::protocol::{Errand, RealJob, Request, Update};

use super::App;
use crate::action::{Document, Load};
use crate::browser::{self, files};
use crate::examples::{EXAMPLES, NEW_PROGRAM};
use crate::model::{EditorCommand, ProofStatus, RunStatus, Side};

impl App {
    pub(super) fn document(&mut self, action: Document) {
        match action {
            Document::Edit(_)
            | Document::Rewrite(_)
            | Document::AddHeader(_)
            | Document::Launch(_)
                if self.model.is_read_only() => {}
            Document::Edit(edit) => self.edit(edit),
            Document::Rewrite(text) => {
                self.model.scenario.open_file = 0;
                self.model.editor.give(EditorCommand::Rewrite(text));
            }
            Document::Undo => self.model.editor.give(EditorCommand::Undo),
            Document::Redo => self.model.editor.give(EditorCommand::Redo),
            Document::AddHeader(name) => self.add_header(name),
            Document::Launch(form) => self.edit_form(form),
            Document::Run => self.start_run(),
            Document::RunForReal { in_float } => {
                // The last edit may not have been run yet.
                if self.edit_timer.is_some() {
                    self.start_run();
                }
                self.run_for_real(in_float);
            }
            Document::Stop => {
                self.model.proof = ProofStatus::NotTried;
                self.model.real.is_running = false;
                self.send(Request::Stop);
            }
            Document::KeepGoing => {
                self.model.status = RunStatus::Starting;
                self.send(Request::KeepGoing);
                self.seek(Target::Step(self.model.step()));
            }
            Document::Configure(config) => {
                self.model.scenario.config = config;
                self.save_settings();
                self.start_run();
            }
            Document::Compare(other) => {
                self.model.scenario.compare = other;
                self.model.sides[1] = Side::default();
                self.model.cycle = None;
                self.save_settings();
                self.start_run();
                self.show_view();
            }
            Document::New => {
                let config = self.plain_config();
                self.visit(Scenario { config, ..Scenario::of_source(NEW_PROGRAM) });
                self.model.editor.give(EditorCommand::Focus);
            }
            Document::OpenExample(index) => self.visit(EXAMPLES[index].scenario()),
            Document::OpenDraft(id) => self.open_draft(id),
            Document::DeleteDraft(id) => {
                if let Some(drafts) = &mut self.drafts
                    && browser::confirm("Delete this draft for good?")
                {
                    drafts.delete(id);
                    self.list_drafts();
                }
            }
            Document::NameDraft(id, name) => {
                if let Some(drafts) = &self.drafts {
                    drafts.name(id, &name);
                }
                self.model.renamed_draft = None;
                self.list_drafts();
            }
            Document::ListSaved => {
                self.model.renamed_draft = None;
                self.list_drafts();
                self.list_lessons();
            }
            Document::OpenFiles(files) => self.open_files(files),
            Document::OpenLink => _ = self.open_link(),
            Document::Load(Ok(Load { source, config, is_for_real })) => {
                self.close_lesson();
                let view = if is_for_real { View::Real } else { self.model.scenario.view };
                self.open(Scenario { config, view, ..Scenario::of_source(&source) });
                if is_for_real {
                    self.run_for_real(false);
                }
            }
            Document::Load(Err(message)) => self.refuse(message),
            Document::Note(note) => self.model.scenario.note = note,
            Document::Download => self.download(),
        }
    }

    /// Every file, with the launch form written as a `main`, and with the fixes that nvcc needs.
    fn download(&self) {
        let mut files = self.model.scenario.files.clone();
        if let Some(first) = files.first_mut() {
            let text = self.model.first_file_with_main();
            first.text = self.model.nvcc.fix_for(&text).map_or(text, |fix| fix.after.clone());
        }
        for file in &files {
            files::download_text(file);
        }
    }

    pub(super) fn start_run(&mut self) {
        let model = &mut self.model;
        let Scenario { files, form, config, compare, watch, moment, .. } = model.scenario.clone();
        let at = match self.arrival.as_ref().and_then(|arrival| arrival.cycle) {
            Some(cycle) => Target::Cycle(cycle),
            None => moment.map_or(Target::Step(0), Target::Anchor),
        };
        self.run += 1;
        self.edit_timer = None;
        self.play_timer = None;
        self.wanted_step = None;
        self.follows_frame_cycle = !matches!(at, Target::Cycle(_));

        model.status = RunStatus::Starting;
        model.why = None;
        model.cell = None;
        model.proof = ProofStatus::NotTried;
        model.real.clear();
        if let Some(drafts) = &self.drafts {
            drafts.set_running();
        }
        let configs = [config].into_iter().chain(compare).collect();
        let form = form.map(Box::new);
        self.send(Request::Run { id: self.run, files, configs, watch, at, form });
    }

    fn run_for_real(&mut self, in_float: bool) {
        let model = &mut self.model;
        // A limit may only mean that the program is too large to simulate.
        let is_current = |finding: &&FindingReport| {
            model.status != RunStatus::Starting && finding.kind != Kind::Limit
        };
        let findings = model.findings().iter().filter(is_current).cloned().collect();
        let Scenario { files, form, config, .. } = model.scenario.clone();
        model.real.clear();
        model.real.is_running = true;
        self.pause();
        let job = RealJob { files, form, config, in_float, findings };
        self.send_errand(&Errand::RunForReal(self.run, job.into()));
    }

    /// Ends the current run with an error that is not the source's.
    pub(super) fn refuse(&mut self, message: String) {
        self.run += 1;
        self.model.real.clear();
        self.send(Request::Stop);
        self.apply(0, Update::Refused(Report::of_refusal(message), Vec::new()));
    }
}
