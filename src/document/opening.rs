//! Opening a program: at the start, or from a link, a menu or files.

use warpscope_lang::MAX_SOURCE_BYTES;
use warpscope_scenario::lesson::{bytes_of_file, check_encoding, is_lesson};
use warpscope_scenario::{Scenario, link};
use warpscope_sim::config::File;
use warpscope_sim::explain::capitalized;
use warpscope_watch::StepTarget;
use warpscope_watch::view::Frame;

use crate::app::App;
use crate::browser;
use crate::browser::drafts::DraftId;
use crate::document::examples::EXAMPLES;
use crate::layout::Dialog;
use crate::lesson::WantedLesson;
use crate::model::ProgramState;
use crate::run::{LinkArrival, ShownRun};

impl App {
    pub fn open_first_scenario(&mut self) {
        self.list_drafts();
        self.list_lessons();
        if !self.open_link() {
            match browser::lesson() {
                Some(name) => self.open_named_lesson(name, WantedLesson::default()),
                None => self.open_own_scenario(),
            }
        }
        if browser::take_flag("course") && self.model.embed.is_none() {
            self.model.layout.dialog = Some(Dialog::Course);
        }
    }

    pub fn open_own_scenario(&mut self) {
        let Some(drafts) = &mut self.drafts else {
            // An embed without a link waits for its parent to send a program.
            self.model.scenario = Scenario::of_source("");
            return;
        };
        match drafts.reopen() {
            Some(scenario) if drafts.was_running() => self.model.scenario = scenario,
            Some(scenario) => self.open(scenario),
            None => {
                self.open(EXAMPLES[0].scenario());
                self.model.program.is_welcoming = true;
            }
        }
    }

    /// Opens the scenario in the address, if there is one and it can be read.
    pub fn open_link(&mut self) -> bool {
        let Some(fragment) = browser::fragment() else { return false };
        let mut scenario = match link::open(&fragment) {
            Ok(scenario) => scenario,
            Err(error) => {
                self.model.notice = Some(format!("{}.", capitalized(&error.to_string())));
                return false;
            }
        };

        self.model.notice = None;
        if let Some(visit) = scenario.lesson.take() {
            self.continue_lesson(visit, scenario);
        } else if is_lesson(&scenario.files) {
            self.open_lesson_files(scenario.files, WantedLesson::default());
        } else {
            self.leave_draft();
            self.drop_lesson();
            self.open(scenario);
        }
        true
    }

    pub fn open_draft(&mut self, id: DraftId) {
        let Some(scenario) = self.drafts.as_mut().and_then(|drafts| drafts.open(id)) else {
            self.model.notice = Some("That draft has been deleted in another tab.".into());
            return self.list_drafts();
        };
        self.close_lesson();
        self.model.notice = None;
        self.open(scenario);
    }

    pub fn leave_draft(&mut self) {
        if let Some(drafts) = &mut self.drafts {
            drafts.leave();
        }
    }

    /// Opens something that is not the visitor's own. It becomes a new draft once they edit it.
    pub fn visit(&mut self, scenario: Scenario) {
        self.leave_draft();
        self.close_lesson();
        self.model.notice = None;
        self.open(scenario);
    }

    pub fn open(&mut self, scenario: Scenario) {
        let model = &mut self.model;
        model.editor.revision += 1;
        model.program = ProgramState::default();
        self.show_scenario(scenario);
        self.remember();
        self.list_drafts();
    }

    /// Runs a scenario afresh, and leaves the editor as it is.
    pub fn show_scenario(&mut self, mut scenario: Scenario) {
        let model = &mut self.model;
        let has_moment = scenario.moment.is_some() || scenario.cycle.is_some();
        let should_play = match &model.embed {
            Some(embed) => embed.autoplay && !(has_moment && model.lesson.is_some()),
            None => !has_moment,
        };
        model.playback.is_playing = should_play && !browser::prefers_still();
        model.playback.cycle = scenario.cycle.take();

        let steps_beyond = std::mem::take(&mut scenario.steps_beyond);
        model.program = ProgramState {
            received_note: std::mem::take(&mut scenario.note),
            // The form and the breakpoints belong to the text in the editor, which stays.
            form: model.program.form.take(),
            breakpoints: std::mem::take(&mut model.program.breakpoints),
            ..ProgramState::default()
        };
        model.scenario = scenario;
        model.run = ShownRun::default();
        model.layout.info_side = 0;
        self.is_new_program = true;
        self.keeps_tab = false;

        match model.playback.cycle {
            Some(cycle) => self.start_run_at(StepTarget::Cycle(cycle)),
            None => self.start_run(),
        }
        let steps_beyond = if self.model.playback.cycle.is_none() { steps_beyond } else { 0 };
        self.request.arrival = has_moment.then_some(LinkArrival { steps_beyond });
    }

    /// Finishes going to a link's moment, once the first step of its run is on show.
    pub fn arrive(&mut self, frame: &Frame) {
        let Some(LinkArrival { steps_beyond }) = self.request.arrival.take() else { return };
        if let Some(file) = self.model.file_of(frame) {
            self.model.scenario.open_file = file;
        }
        if steps_beyond > 0 {
            self.seek(StepTarget::Step(frame.step.saturating_add(steps_beyond)));
        }
    }

    /// A file with `main` starts a new scenario, and one in Markdown a lesson. Headers alone join
    /// the current one, as do files that may define what it lacks.
    pub fn open_files(&mut self, mut files: Vec<File>) {
        let is_unusable =
            |file: &&File| bytes_of_file(file).len() > MAX_SOURCE_BYTES || file.text.contains('\0');
        if let Some(File { name, .. }) = files.iter().find(is_unusable) {
            let why = "it is not UTF-8 text, or it is larger than 1 MB";
            self.model.notice = Some(format!("{name} was not opened: {why}."));
            return;
        }

        let encoding = files.iter().map(check_encoding).find(Result::is_err).unwrap_or(Ok(()));
        // Sorts with `u64` keys share their code, which keeps the page small.
        files.sort_by_cached_key(|file| u64::from(!is_lesson(std::slice::from_ref(file))));
        if is_lesson(&files) {
            let wanted = WantedLesson { keeps_files: true, ..WantedLesson::default() };
            return match encoding {
                Ok(()) => self.open_lesson_files(files, wanted),
                Err(why) => self.refuse_lesson(why),
            };
        }

        let scenario = self.scenario_with(files);
        self.visit(scenario);
        self.model.notice = encoding.err().map(|why| format!("Some letters are lost in {why}."));
        self.save();
    }

    /// The current scenario with these files added, if they only complete it, or else a new one.
    fn scenario_with(&self, mut files: Vec<File>) -> Scenario {
        let is_header =
            |file: &File| [".h", ".cuh", ".hpp"].iter().any(|ending| file.name.ends_with(ending));
        // The file with `main` comes first, and the headers last.
        files.sort_by_cached_key(|file| {
            2 * u64::from(is_header(file)) + u64::from(!file.text.contains("main"))
        });

        let mut errors = self.model.build.diagnostics.iter();
        let lacks_definition = errors.any(|error| error.message.ends_with("never defined"));
        let completes =
            |file: &File| is_header(file) || lacks_definition && !file.text.contains("main(");
        let mut scenario = Scenario { config: self.fresh_config(), ..Scenario::default() };
        if files.first().is_none_or(completes) {
            scenario = Scenario { open_file: 0, ..self.model.as_draft() };
            scenario.files.retain(|old| files.iter().all(|new| new.name != old.name));
        }
        scenario.files.append(&mut files);
        scenario
    }
}
