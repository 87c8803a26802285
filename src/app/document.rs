//! Editing, opening and running programs.

use warpscope_lang::MAX_SOURCE_BYTES;
use warpscope_scenario::lesson::is_lesson;
use warpscope_scenario::{Scenario, View, link};
use warpscope_sim::config::{Config, File};
use warpscope_sim::explain::capitalized;
use warpscope_sim::finding::{Kind, WarpId};
use warpscope_sim::report::{FindingReport, Report};
use warpscope_watch::Target;
use warpscope_workers::protocol::{Errand, LessonSource, RealJob, Request, Update};

use super::App;
use crate::action::{Document, Load};
use crate::browser::{self, files, storage};
use crate::examples::EXAMPLES;
use crate::model::{ProofStatus, RealState, RunStatus, Side};

/// The pause in typing after which the program runs.
const TYPING_PAUSE_MS: f64 = 120.0;

impl App {
    pub(super) fn document(&mut self, action: Document) {
        match action {
            Document::Edit { text, is_new } => self.edit(text, is_new),
            Document::Rewrite(text) => {
                let model = &mut self.model;
                model.revision += u32::from(std::mem::take(&mut model.open_file) != 0);
                (model.rewrite, model.form, model.is_playing) =
                    ((text, model.rewrite.1 + 1), None, !browser::prefers_still());
            }
            Document::AddHeader(name) => {
                let model = &mut self.model;
                (model.open_file, model.revision) =
                    (model.scenario.files.len(), model.revision + 1);
                model
                    .scenario
                    .files
                    .push(File { text: format!("// Paste the text of {name} here.\n"), name });
                self.save();
                self.start_run();
            }
            Document::Launch(form) => {
                (self.model.is_form_edited, self.model.scenario.watch) = (true, WarpId::default());
                let only_names_kernel = form.kernels.is_empty();
                self.model.form = Some(form);
                self.start_run();
                if only_names_kernel { self.model.form = None } else { self.save() }
            }
            Document::Run => self.start_run(),
            Document::RunForReal { in_float } => {
                // The last edit may not have been run yet.
                if self.edit_timer.is_some() {
                    self.start_run();
                }
                self.run_for_real(in_float);
            }
            Document::Stop => {
                (self.model.proof, self.model.real.is_running) = (ProofStatus::NotTried, false);
                self.send(Request::Stop);
            }
            Document::KeepGoing => {
                self.model.status = RunStatus::Starting;
                self.send(Request::KeepGoing);
                self.seek(Target::Step(self.model.step()));
            }
            Document::Configure(config) => {
                self.model.scenario.config = config;
                if self.drafts.as_ref().is_some_and(|drafts| drafts.is_open()) {
                    self.save();
                }
                self.start_run();
            }
            Document::Compare(other) => {
                (self.model.scenario.compare, self.model.sides[1], self.model.cycle) =
                    (other, Side::default(), None);
                self.start_run();
                self.show_view();
            }
            Document::OpenExample(index) => self.visit(EXAMPLES[index].scenario()),
            Document::OpenDraft(id) => {
                if let Some(scenario) = self.drafts.as_mut().and_then(|drafts| drafts.open(id)) {
                    browser::clear_fragment();
                    self.close_lesson();
                    self.open(scenario);
                }
            }
            Document::DeleteDraft(id) => {
                if browser::confirm("Delete this draft for good?") {
                    self.drafts.iter_mut().for_each(|drafts| drafts.delete(id));
                    self.list_drafts();
                }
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
            Document::Download => self.model.file().into_iter().for_each(files::download_text),
        }
    }

    pub(super) fn open_first_scenario(&mut self) {
        self.list_drafts();
        self.list_progress();
        match browser::lesson() {
            _ if self.open_link() => {}
            Some(lesson) => self.fetch_lesson(&lesson),
            None => self.open_own_scenario(),
        }
    }

    pub(super) fn open_own_scenario(&mut self) {
        let Some(drafts) = &mut self.drafts else {
            // An embed without a link waits for its parent to send a program.
            self.model.scenario = Scenario::of_source("");
            return;
        };
        match drafts.open_latest() {
            Some(scenario) if storage::was_running() => self.model.scenario = scenario,
            Some(scenario) => self.open(scenario),
            None => self.open(EXAMPLES[0].scenario()),
        }
    }

    /// Opens the scenario in the address, if there is one and it can be read.
    fn open_link(&mut self) -> bool {
        let Some(opened) = browser::fragment().map(|fragment| link::open(&fragment)) else {
            return false;
        };
        self.model.notice =
            opened.as_ref().err().map(|error| format!("{}.", capitalized(&error.to_string())));
        let Ok(scenario) = opened else { return false };
        self.drafts.iter_mut().for_each(|drafts| drafts.leave());
        self.model.lesson = None;
        match is_lesson(&scenario.files) {
            true => self.load_lesson(LessonSource::Files(scenario.files)),
            false => self.open(scenario),
        }
        true
    }

    /// Opens something that is not the visitor's own. It becomes a new draft once they edit it.
    fn visit(&mut self, scenario: Scenario) {
        self.drafts.iter_mut().for_each(|drafts| drafts.leave());
        browser::clear_fragment();
        self.close_lesson();
        self.model.notice = None;
        self.open(scenario);
    }

    pub(super) fn open(&mut self, scenario: Scenario) {
        let model = &mut self.model;
        let has_moment = scenario.moment.is_some();
        model.is_playing = !browser::prefers_still()
            && match &model.embed {
                Some(embed) => embed.autoplay && !(has_moment && model.lesson.is_some()),
                None => !has_moment,
            };
        (model.scenario, model.sides, model.open_file, model.revision) =
            (scenario, Default::default(), 0, model.revision + 1);
        (model.breakpoints, model.array_windows, model.gpu, model.cycle, model.pinned) =
            Default::default();
        (model.real, self.is_new_program, self.keeps_tab) = (RealState::default(), true, false);
        (model.form, model.is_form_edited) = (None, false);
        self.show_view();
        self.start_run();
        self.list_drafts();
    }

    /// A file with `main` starts a new scenario, and one in Markdown a lesson. Headers alone join the current one.
    fn open_files(&mut self, mut files: Vec<File>) {
        if let Some(file) =
            files.iter().find(|file| file.text.len() > MAX_SOURCE_BYTES || file.text.contains('\0'))
        {
            self.model.notice = Some(format!(
                "{} was not opened: it is not UTF-8 text, or it is larger than 1 MB.",
                file.name
            ));
            return;
        }
        // Sorts with `u64` keys share their code, which keeps the page small.
        files.sort_by_cached_key(|file| u64::from(!file.name.ends_with(".md")));
        if is_lesson(&files) {
            browser::set_lesson(None);
            return self.load_lesson(LessonSource::Files(files));
        }
        let is_header =
            |file: &File| [".h", ".cuh", ".hpp"].iter().any(|ending| file.name.ends_with(ending));
        files.sort_by_cached_key(|file| {
            2 * u64::from(is_header(file)) + u64::from(!file.text.contains("main"))
        });
        let mut scenario = Scenario { config: self.plain_config(), ..Scenario::default() };
        if files.first().is_none_or(is_header) {
            scenario = self.model.scenario.clone();
            scenario.files.retain(|old| files.iter().all(|new| new.name != old.name));
        }
        scenario.files.append(&mut files);
        self.visit(scenario);
        self.save();
    }

    /// The current GPU, without what belongs to one particular program.
    fn plain_config(&self) -> Config {
        Config { holds: Vec::new(), regroup: None, ..self.model.scenario.config.clone() }
    }

    fn edit(&mut self, text: String, is_new: bool) {
        let (config, model) = (self.plain_config(), &mut self.model);
        let Some(file) = model.scenario.files.get_mut(model.open_file) else { return };
        (file.text, model.scenario.config) = (text, config);
        if is_new {
            (model.scenario.moment, model.scenario.watch, model.is_playing) =
                (None, WarpId::default(), !browser::prefers_still());
            (model.cycle, model.scenario.note, self.is_new_program) = (None, String::new(), true);
            (model.form, model.is_form_edited) = (None, false);
        }
        self.save();
        if is_new {
            self.start_run()
        } else {
            self.edit_timer = self.after(TYPING_PAUSE_MS, Document::Run)
        }
    }

    fn save(&mut self) {
        if self.save_answer() {
            return;
        }
        let Some(drafts) = &mut self.drafts else { return };
        let is_new = !drafts.is_open();
        if drafts.save(&Scenario { moment: None, ..self.model.whole_scenario() }) {
            // A reload should now bring back the edits, not the link that they began from.
            self.model.lesson.is_none().then(browser::clear_fragment);
        } else {
            self.model.notice = Some("This browser cannot save your draft. Download it, or share it as a link, before you leave.".into());
        }
        if is_new {
            self.list_drafts();
        }
    }

    fn list_drafts(&mut self) {
        self.model.drafts = self.drafts.iter().flat_map(|drafts| drafts.list()).collect();
    }

    pub(super) fn start_run(&mut self) {
        let model = &mut self.model;
        let Scenario { files, config, compare, watch, moment, .. } = model.scenario.clone();
        (self.run, self.edit_timer, self.play_timer, self.wanted_step, self.follows_frame_cycle) =
            (self.run + 1, None, None, None, true);
        (model.status, model.why, model.cell, model.proof) =
            (RunStatus::Starting, None, None, ProofStatus::NotTried);
        model.real.clear();
        if self.drafts.is_some() {
            storage::set_running(true);
        }
        let (configs, at) = (
            [config].into_iter().chain(compare).collect(),
            moment.map_or(Target::Step(0), Target::Anchor),
        );
        let form = self.model.form.clone().filter(|_| self.model.is_form_edited).map(Box::new);
        self.send(Request::Run { id: self.run, files, configs, watch, at, form });
    }

    fn run_for_real(&mut self, in_float: bool) {
        let model = &mut self.model;
        // A limit may only mean that the program is too large to simulate.
        let is_current =
            |it: &&FindingReport| model.status != RunStatus::Starting && it.kind != Kind::Limit;
        let findings = model.findings().iter().filter(is_current).cloned().collect();
        let Scenario { mut files, config, .. } = model.scenario.clone();
        if let (Some(form), Some(file)) = (&model.form, files.first_mut()) {
            file.text = form.complete(&file.text);
        }
        model.real.clear();
        model.real.is_running = true;
        self.pause();
        self.send_errand(&Errand::RunForReal(
            self.run,
            RealJob { files, config, in_float, findings },
        ));
    }

    /// Ends the current run with an error that is not the source's.
    pub(super) fn refuse(&mut self, message: String) {
        self.run += 1;
        self.model.real.clear();
        self.send(Request::Stop);
        self.apply(0, Update::Refused(Report::of_refusal(message), Vec::new()));
    }
}
