//! What the worker sends.

use std::rc::Rc;

use warpscope_sim::report::Report;
use warpscope_watch::view::{Frame, Timeline};
use warpscope_watch::{Answer, AnswerLifetime};
use warpscope_workers::protocol::{Response, RunUpdate};

use super::{RunStatus, ShownRun, ViewAnswers};
use crate::app::{App, start_simulator};
use crate::browser::{drafts, embed};
use crate::document::BuildOutcome;
use crate::layout::InfoTab;
use crate::playback::Breakpoint;

const NOT_LOADED: &str = "The simulator could not be loaded. Reload the page; \
                          in a sandboxed frame, the server must send CORS headers.";
const CRASHED: &str = "The simulator ran out of memory or failed on this program. \
                       Your text is safe, and the next edit runs it again.";

impl App {
    pub fn receive(&mut self, response: Response) {
        match response {
            Response::Ready(builtins) => {
                self.worker.set_ready();
                if self.model.editor.builtins.is_empty() && self.model.embed.is_some() {
                    embed::post_ready();
                }
                self.model.editor.builtins =
                    serde_json::to_string(&builtins).unwrap_or_default().into();
            }
            Response::Update { run, side, update } if run == self.request.number => {
                self.apply(side, *update)
            }
            Response::ErrandsReady => {
                if let Some(errands) = &mut self.errands {
                    errands.set_ready();
                }
            }
            Response::Lesson(errand, opened) if errand == self.errand_number => {
                self.receive_lesson(opened)
            }
            Response::Trials(errand, trials) if errand == self.errand_number => {
                self.receive_trials(trials)
            }
            Response::Review(answer, edits) => self.receive_review(answer, edits),
            Response::Verdict(errand, verdict) if errand == self.errand_number => {
                self.receive_verdict(verdict)
            }
            _ => {}
        }
    }

    pub fn replace_worker(&mut self) {
        if !self.worker.is_ready() {
            return self.refuse(NOT_LOADED.into());
        }
        self.worker = start_simulator(&self.dispatch);
        self.refuse(CRASHED.into());
        self.forget_questions();
    }

    pub fn lose_errands(&mut self) {
        let why = "a part of Warpscope could not be loaded, or ran out of memory; try again";
        self.errands = None;
        if self.model.is_loading_lesson {
            self.receive_lesson(Err(why.into()));
        } else if self.model.program.real.is_running {
            self.apply(0, RunUpdate::Real(Report::of_refusal(why.into())));
        } else {
            self.receive_verdict(Err(why.into()));
        }
    }

    pub fn apply(&mut self, side: usize, update: RunUpdate) {
        let model = &mut self.model;
        match update {
            RunUpdate::Form(form) => model.program.form = form,
            RunUpdate::Refused(report, offers) => {
                self.request.arrival = None;
                model.build = BuildOutcome {
                    diagnostics: report.diagnostics.clone(),
                    offers,
                    ..BuildOutcome::default()
                };
                model.status = RunStatus::Refused;
                model.playback.is_seeking = false;
                self.conclude(&report);
            }
            RunUpdate::Nvcc(nvcc) => model.build = BuildOutcome { nvcc, ..BuildOutcome::default() },
            RunUpdate::Started => {
                let proof = std::mem::take(&mut self.request.proof);
                model.run = ShownRun { proof, ..ShownRun::default() };
                model.status = RunStatus::Running;
            }
            RunUpdate::Progress { text, share, report } => {
                model.status = RunStatus::Computing(text, share);
                self.take_report(side, report, false);
            }
            RunUpdate::Report(report) => self.take_report(side, report, true),
            RunUpdate::Written(files) => {
                model.run.sides[side].written = files.into_iter().map(Into::into).collect()
            }
            RunUpdate::Smaller(smaller) => model.run.smaller = Some(smaller),
            RunUpdate::Ended { can_go_on } => self.end(can_go_on),
            RunUpdate::Timeline(timeline) => self.take_timeline(side, timeline),
            RunUpdate::Answer(answer) => self.take_answer(side, answer),
            RunUpdate::Real(report) => {
                if model.embed.is_some() {
                    embed::post_result(&report);
                }
                model.program.real.is_running = false;
                model.program.real.report = Some(report);
            }
            RunUpdate::Difference(difference) => model.run.difference = difference,
        }
    }

    fn take_report(&mut self, side: usize, report: Report, has_ended: bool) {
        let side = &mut self.model.run.sides[side];
        side.report = Some(report.into());
        side.has_ended = has_ended;
        side.answers.expire(AnswerLifetime::Report);
    }

    fn take_timeline(&mut self, side: usize, timeline: Timeline) {
        let side = &mut self.model.run.sides[side];
        if timeline.steps == 0 && timeline.is_complete {
            side.frame = None;
        }
        if side.timeline.as_ref().is_some_and(|old| old.watch != timeline.watch) {
            side.answers = ViewAnswers::default();
        }
        side.timeline = Some(timeline.into());
    }

    fn end(&mut self, can_go_on: bool) {
        let Some(report) = self.model.run.sides[0].report.clone() else { return };
        self.model.status = RunStatus::Ended { can_go_on };
        self.choose_info_tab(&report);
        self.conclude(&report);
    }

    /// Turns to the tab that shows what is new, and otherwise leaves the one that was chosen.
    fn choose_info_tab(&mut self, report: &Report) {
        let is_new = std::mem::take(&mut self.is_new_program);
        let has_findings = self.model.has_findings();
        let had_findings = std::mem::replace(&mut self.had_findings, has_findings);
        if std::mem::take(&mut self.keeps_tab) {
            return;
        }

        let tab = &mut self.model.layout.info_tab;
        let has_lost_its_findings = had_findings && *tab == InfoTab::Findings;
        if has_findings && (is_new || !had_findings) {
            *tab = InfoTab::Findings;
        } else if !has_findings && (is_new || has_lost_its_findings) {
            let has_output =
                !report.stdout.is_empty() || !report.stderr.is_empty() || !report.files.is_empty();
            let shows_output = has_output && self.model.scenario.lane.is_none();
            *tab = if shows_output { InfoTab::Output } else { InfoTab::Variables };
        }
    }

    /// Notes that the run is over, or in an embed tells the parent its result.
    fn conclude(&self, report: &Report) {
        if self.model.embed.is_none() {
            drafts::clear_running();
        } else if !self.model.program.real.is_running && self.model.program.real.report.is_none() {
            embed::post_result(report);
        }
    }

    fn take_answer(&mut self, side: usize, answer: Answer) {
        match self.model.run.sides[side].answers.keep(answer) {
            Some(Answer::Frame(frame)) => self.show(side, frame.into()),
            Some(Answer::Why(chain)) => self.model.run.why = Some(chain),
            _ => {}
        }
    }

    fn show(&mut self, index: usize, frame: Rc<Frame>) {
        let model = &mut self.model;
        let previous_cycle = model.shown_cycle();
        let side = &mut model.run.sides[index];
        let old = side.frame.replace(frame.clone());
        let old_step = old.as_ref().filter(|old| old.watch == frame.watch).map(|old| old.step);
        side.has_stepped = old_step.is_some_and(|step| step + 1 == frame.step);
        side.answers.expire(AnswerLifetime::Moment);
        side.answers.writer = None;

        model.run.why = None;
        model.playback.is_seeking = false;
        self.wanted_step.take_if(|wanted| model.last_step().min(*wanted) == model.step());

        if index == 0 {
            model.scenario.watch = frame.watch;
            model.scenario.moment = Some(frame.anchor);
            model.program.array_windows.clear();
            if self.follows_frame_cycle {
                model.playback.previous_cycle = previous_cycle;
                model.playback.cycle = model.playback.cycle.and(Some(frame.cycle));
            }
            if old_step != Some(frame.step) {
                self.come_to_step(&frame, old.is_some());
            }
            self.arrive(&frame);
        }
        self.schedule_tick();
    }

    /// Stops at a breakpoint, and turns the editor to the step's file.
    fn come_to_step(&mut self, frame: &Frame, has_moved: bool) {
        let model = &mut self.model;
        let Some(file) = model.file_of(frame) else { return };
        let is_at_breakpoint = model.playback.is_playing
            && has_moved
            && frame.anchor.extra == 0
            && model.program.breakpoints.contains(&Breakpoint { file, line: frame.line });
        if is_at_breakpoint {
            model.playback.is_playing = false;
        }

        // Present mode has no tabs to choose a file by.
        if is_at_breakpoint || model.playback.follows_file || model.layout.is_presenting {
            model.scenario.open_file = file;
        }
    }
}
