//! What the worker sends.

use std::rc::Rc;

use warpscope_sim::config::Config;
use warpscope_sim::report::Report;
use warpscope_watch::view::Frame;
use warpscope_watch::{Answer, Target};
use warpscope_workers::protocol::{Response, Update};

use super::App;
use crate::action::{Action, Document};
use crate::browser::worker::Worker;
use crate::browser::{drafts, embed};
use crate::model::{InfoTab, ProofStatus, RunStatus};

impl App {
    pub(super) fn receive(&mut self, response: Response) {
        match response {
            Response::Ready(builtins) => {
                self.worker.set_ready();
                if self.model.editor.builtins.is_empty() && self.model.embed.is_some() {
                    embed::post_ready();
                }
                self.model.editor.builtins =
                    serde_json::to_string(&builtins).unwrap_or_default().into();
            }
            Response::Update { run, side, update } if run == self.run => self.apply(side, *update),
            Response::ErrandsReady => self.errands.iter_mut().for_each(Worker::set_ready),
            Response::Lesson(errand, opened) if errand == self.errand => {
                self.receive_lesson(opened)
            }
            Response::Verdict(errand, verdict) if errand == self.errand => {
                self.receive_verdict(verdict)
            }
            _ => {}
        }
    }

    pub(super) fn replace_worker(&mut self) {
        if !self.worker.is_ready() {
            return self.refuse("The simulator could not be loaded. Reload the page; in a sandboxed frame, the server must send CORS headers.".into());
        }
        self.worker = Worker::start("worker", &self.dispatch, || Action::WorkerDied);
        self.refuse("The simulator ran out of memory or failed on this program. Your text is safe, and the next edit runs it again.".into());
        self.show_view();
    }

    pub(super) fn lose_errands(&mut self) {
        let why = "a part of Warpscope could not be loaded, or ran out of memory; try again";
        self.errands = None;
        if self.model.is_loading_lesson {
            self.receive_lesson(Err(why.into()));
        } else if self.model.real.is_running {
            self.apply(0, Update::Real(Report::of_refusal(why.into())));
        } else {
            self.receive_verdict(Err(why.into()));
        }
    }

    pub(super) fn apply(&mut self, side: usize, update: Update) {
        let model = &mut self.model;
        match update {
            Update::Form(form) => model.form = form,
            Update::Refused(report, offers) => {
                self.arrival = None;
                model.offers = offers;
                model.nvcc = Default::default();
                (model.status, model.diagnostics) =
                    (RunStatus::Refused, report.diagnostics.clone());
                self.conclude(&report);
            }
            Update::Nvcc(advice) => model.nvcc = advice,
            Update::Started => {
                (model.diagnostics, model.offers) = Default::default();
                (model.gpu.points, model.difference, self.asked_activity, self.asked_rows) =
                    (None, None, None, None);
                model.sides.iter_mut().for_each(|side| side.rows = Rc::default());
            }
            Update::Progress(text, share, report) => {
                model.status = RunStatus::Computing(text, share);
                model.sides[side].report = Some(report.into());
            }
            Update::Report(report) => model.sides[side].report = Some(report.into()),
            Update::Ended { can_go_on } => self.end(can_go_on),
            Update::Timeline(timeline) => {
                if timeline.steps == 0 && timeline.is_complete {
                    model.sides[side].frame = None;
                }
                model.sides[side].timeline = Some(timeline.into());
            }
            Update::Answer(answer) => self.answer(side, answer),
            Update::Real(report) => {
                model.embed.iter().for_each(|_| embed::post_result(&report));
                (model.real.is_running, model.real.report) = (false, Some(report));
            }
            Update::Difference(difference) => model.difference = difference,
            Update::Proof(_, Some((seed, what))) => {
                let other = Config { seed, ..model.scenario.config.clone() };
                self.document(Document::Compare(Some(other)));
                self.model.proof = ProofStatus::Found(what);
            }
            Update::Proof(tried, None) => model.proof = ProofStatus::NotFound(tried),
            Update::Point(axis, point) => {
                if let Some(points) =
                    model.gpu.points.as_mut().filter(|_| model.gpu.axis == Some(axis))
                {
                    Rc::make_mut(points).push(point);
                }
            }
        }
    }

    fn end(&mut self, can_go_on: bool) {
        let Some(report) = self.model.sides[0].report.clone() else { return };
        let (is_new, has_findings) =
            (std::mem::take(&mut self.is_new_program), !report.findings.is_empty());
        let had_findings = std::mem::replace(&mut self.had_findings, has_findings);
        self.model.status = RunStatus::Ended { can_go_on };
        // Show what is new, and otherwise leave the tab that was chosen.
        let may_choose = !std::mem::take(&mut self.keeps_tab);
        if may_choose && has_findings && (is_new || !had_findings) {
            self.model.info_tab = InfoTab::Findings;
        } else if may_choose
            && !has_findings
            && (is_new || had_findings && self.model.info_tab == InfoTab::Findings)
        {
            let has_output = !report.stdout.is_empty() || !report.stderr.is_empty();
            self.model.info_tab = if has_output && self.model.scenario.lane.is_none() {
                InfoTab::Output
            } else {
                InfoTab::Variables
            };
        }
        self.conclude(&report);
        self.refresh_launch();
    }

    fn conclude(&self, report: &Report) {
        if self.model.embed.is_none() {
            drafts::clear_running();
        } else if !self.model.real.is_running && self.model.real.report.is_none() {
            embed::post_result(report);
        }
    }

    fn answer(&mut self, side: usize, answer: Answer) {
        let model = &mut self.model;
        match answer {
            Answer::Frame(frame) => self.show(side, frame.into()),
            Answer::Rows(rows) => model.sides[side].rows = rows.into(),
            Answer::Why(chain) => model.why = Some(chain),
            Answer::Profile(lines) => model.profile = lines.into(),
            Answer::Activity(activity) => model.gpu.activity = Some(activity.into()),
            Answer::Writer(text) => model.cell.iter_mut().for_each(|cell| cell.1.clone_from(&text)),
        }
    }

    fn show(&mut self, side: usize, frame: Rc<Frame>) {
        let model = &mut self.model;
        let previous_cycle = model.shown_cycle();
        let old = model.sides[side].frame.replace(frame.clone());
        let old_step = old.as_ref().filter(|old| old.watch == frame.watch).map(|old| old.step);
        model.sides[side].has_stepped = old_step.is_some_and(|step| step + 1 == frame.step);
        if old_step.is_none() {
            (model.sides[side].rows, self.asked_rows) = Default::default();
        }
        self.wanted_step
            .take_if(|wanted| model.step_count().saturating_sub(1).min(*wanted) == model.step());
        if side == 0 {
            (model.scenario.watch, model.scenario.moment) = (frame.watch, Some(frame.anchor));
            if self.follows_frame_cycle {
                (model.gpu.previous_cycle, model.cycle) =
                    (previous_cycle, model.cycle.and(Some(frame.cycle)));
            }
            if old_step != Some(frame.step) {
                (model.why, model.cell) = (None, None);
                let file = model.file_of(&frame);
                let is_at_breakpoint = model.is_playing
                    && file.is_some_and(|file| model.breakpoints.contains(&(file, frame.line)))
                    && frame.anchor.extra == 0
                    && old.is_some();
                model.is_playing &= !is_at_breakpoint;
                // Present mode has no tabs to choose a file by.
                if let Some(file) = file.filter(|_| is_at_breakpoint || model.is_presenting) {
                    model.scenario.open_file = file;
                }
            }
            if old.is_some_and(|old| old.watch.launch != frame.watch.launch) {
                self.refresh_launch();
            }
            self.arrive(&frame);
        }
        self.schedule_tick();
    }

    /// Asks for the current step again, for example with memory in it.
    pub(super) fn refresh_frame(&mut self) {
        if self.model.frame().is_some() && self.model.status != RunStatus::Starting {
            self.seek(self.model.cycle.map_or(Target::Step(self.model.step()), Target::Cycle));
        }
    }
}
