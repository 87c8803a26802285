//! A run that can be explored while it is still being computed. All work is done in slices.

mod checkpoints;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use self::checkpoints::is_before;
use super::activity::Survey;
use super::between::Between;
use super::frame::Scene;
use super::memory::{Cell, WriterSearch};
use super::trace::{Target, Trace};
use super::tracer::Tracer;
use super::view::{Activity, Frame, Phrase, Rows, Style};
use warpscope_sim::check::{Checkers, LineCost};
use warpscope_sim::code::Code;
use warpscope_sim::device::Waiting;
use warpscope_sim::finding::WarpId;
use warpscope_sim::report::Report;
use warpscope_sim::{Machine, Settings, Status};

/// The work between two checkpoints at first: what can be replayed in a fraction of a second.
const CHECKPOINT_WORK: u64 = 40_000_000;
/// After a long replay, a checkpoint is left this many steps back, so that stepping back is quick.
const STEPS_KEPT_NEAR: usize = 24;
const LONG_REPLAY_WORK: u64 = 4_000_000;

/// A machine, and its place among the watched warp's steps.
#[derive(Clone)]
pub(super) struct Runner {
    pub machine: Machine,
    pub tracer: Tracer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    Rows {
        middle: u32,
    },
    /// Why a lane of the watched block waits at the current step. `None` takes any of the warp's.
    Why {
        warp: u32,
        lane: Option<u32>,
    },
    Profile,
    /// What the GPU does during some cycles of a launch.
    Activity {
        launch: u32,
        sm: u32,
        from: u64,
        cycles: u64,
    },
    Writer(Cell),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Frame(Box<Frame>),
    Rows(Rows),
    Why(Vec<Waiting>),
    Profile(Vec<LineCost>),
    Activity(Box<Activity>),
    Writer(String),
}

pub struct Session {
    first: Runner,
    pub(super) checkers: Checkers,
    is_stopped: bool,
    /// In order of time. The first is the very start.
    checkpoints: Vec<Runner>,
    checkpoint_work: u64,
    /// Checkpoints that are of use only for the current watch.
    at_launch: Option<Runner>,
    nearby: Option<Runner>,
    pub(super) watch: WarpId,
    pub(super) trace: Trace,
    /// Traces a warp that the first run had passed before it was picked.
    scout: Option<Runner>,
    cursor: Option<Runner>,
    /// Where the cursor is going, and the work it had done when it set out.
    target: Option<Target>,
    set_out_at: u64,
    /// The cycle that was asked for, and the replay on to it from the cursor's step.
    cycle: Option<u64>,
    between: Option<Between>,
    /// Tells, with the next frame, why that is not what was asked for.
    remark: Option<String>,
    /// The window of each array to show, if memory is wanted at all.
    pub memory: Option<Vec<(String, u32)>>,
    survey: Option<(Machine, Survey)>,
    search: Option<(Runner, WriterSearch)>,
    answers: Vec<Answer>,
}

impl Session {
    /// A run that is compared with another leaves out the other warps' arrivals at barriers. Their
    /// number varies with the schedule, and would put the two runs out of step.
    pub fn new(code: Rc<Code>, settings: Settings, watch: WarpId, is_compared: bool) -> Self {
        let machine = Machine::new(code.clone(), settings);
        let start = Runner { machine, tracer: Tracer::new(code, watch, !is_compared) };
        let mut first = start.clone();
        first.tracer.pauses_at_launch = true;
        Self {
            checkers: Checkers::new(&first.machine),
            first,
            is_stopped: false,
            checkpoints: vec![start],
            checkpoint_work: CHECKPOINT_WORK,
            at_launch: None,
            nearby: None,
            watch,
            trace: Trace::default(),
            scout: None,
            cursor: None,
            target: None,
            set_out_at: 0,
            cycle: None,
            between: None,
            remark: None,
            memory: None,
            survey: None,
            search: None,
            answers: Vec::new(),
        }
    }

    pub fn machine(&self) -> &Machine {
        &self.first.machine
    }

    /// Whether the first run has ended or was stopped.
    pub fn is_over(&self) -> bool {
        self.is_stopped || self.first.machine.is_over()
    }

    pub fn report(&mut self) -> Report {
        Report::of_run(&self.first.machine, &mut self.checkers)
    }

    pub fn finding_count(&self) -> usize {
        self.checkers.findings.list.len()
    }

    pub fn stop(&mut self) {
        self.is_stopped = true;
        self.trace.is_complete |= self.scout.is_none();
    }

    /// Goes on after [`Self::stop`], or with a larger budget after running out.
    pub fn keep_going(&mut self) {
        if self.first.machine.status() == Status::OverBudget {
            self.checkers.findings.withdraw_limit();
            self.first.machine.set_patience(self.first.machine.settings.patience * 4);
        }
        self.is_stopped = false;
        self.watch_anew(self.watch);
    }

    pub fn watch(&mut self, warp: WarpId) {
        if warp != self.watch {
            self.watch_anew(warp);
        }
    }

    fn watch_anew(&mut self, warp: WarpId) {
        self.at_launch.take_if(|_| warp.launch != self.watch.launch);
        (self.watch, self.trace, self.cursor, self.nearby, self.search) =
            (warp, Trace::default(), None, None, None);
        self.first.tracer.restart(warp);
        self.first.tracer.pauses_at_launch = true;
        (self.scout, self.between) = (None, None);
        if !is_before(&self.first.machine, warp) || self.is_over() {
            self.first.tracer.finish();
            self.scout = Some(self.rewind(0));
        }
    }

    pub fn seek(&mut self, target: Target) {
        self.cycle = if let Target::Cycle(cycle) = target { Some(cycle) } else { None };
        (self.target, self.between) = (Some(target), None);
        self.set_out_at = self.cursor.as_ref().map_or(0, |cursor| cursor.machine.work);
    }

    pub fn ask(&mut self, question: Question) {
        let code = self.first.machine.code.clone();
        match question {
            Question::Rows { middle } => {
                self.answers.push(Answer::Rows(self.trace.rows_around(middle as usize, &code)))
            }
            Question::Why { warp, lane } => {
                let chain = self.scene().map(|scene| scene.why(warp as usize, lane));
                self.answers.push(Answer::Why(chain.unwrap_or_default()));
            }
            Question::Profile => {
                self.checkers.profile.catch_up(&self.first.machine);
                let record = self.checkers.profile.launches.get(self.watch.launch as usize);
                self.answers.push(Answer::Profile(
                    record.map(|record| record.lines(&code)).unwrap_or_default(),
                ));
            }
            Question::Activity { launch, sm, from, cycles } => {
                let machine = self.machine_before(launch, from);
                self.survey =
                    Some((machine.clone(), Survey::new(&machine, launch, sm, from, cycles)));
            }
            Question::Writer(cell) => {
                let search = self.scene().and_then(|scene| WriterSearch::new(&scene, &cell));
                let mut runner = self.resume(&self.checkpoints[0]);
                runner.tracer.pause_at =
                    self.cursor.as_ref().map_or(0, |cursor| cursor.tracer.count);
                self.search = search.map(|search| (runner, search));
            }
        }
    }

    pub fn has_answers(&self) -> bool {
        !self.answers.is_empty()
    }

    pub fn take_answers(&mut self) -> Vec<Answer> {
        std::mem::take(&mut self.answers)
    }

    /// Does about `work` of whatever is most urgent. Returns false if there is nothing to do.
    pub fn advance(&mut self, work: u64) -> bool {
        let code = self.first.machine.code.clone();
        if let Some(index) =
            self.target.as_ref().and_then(|target| self.trace.resolve(target, &code))
        {
            if let Some(Target::Line { lines, wraps: true, .. }) =
                self.target.replace(Target::Step(index as u32))
                && !lines.contains(&self.trace.steps[index].line(&code))
            {
                self.remark =
                    lines.first().map(|line| format!("This warp never runs line {line}."));
            }
            self.move_cursor(index, work);
        } else if let Some(between) = &mut self.between {
            if between.advance(work) {
                self.answer_with_frame();
            }
        } else if self.scout.is_some() {
            self.run_scout(work);
        } else if let Some((machine, survey)) = &mut self.survey {
            if let Some(activity) = survey.advance(machine, work) {
                self.answers.extend(activity.map(|it| Answer::Activity(it.into())));
                self.survey = None;
            }
        } else if let Some((runner, search)) = &mut self.search {
            runner.machine.run(work, &mut (&mut runner.tracer, &mut *search));
            if runner.tracer.count >= runner.tracer.pause_at || runner.machine.is_over() {
                self.answers.push(Answer::Writer(search.describe()));
                self.search = None;
            }
        } else if !self.is_over() {
            self.run_first(work);
        } else if self.trace.steps.is_empty() && self.watch != WarpId::default() && !self.is_stopped
        {
            // The watched launch is gone since the last edit, or its block never started.
            self.remark =
                Some("The warp that was picked never starts, so this is the first one.".into());
            let launch =
                self.watch.launch.min(self.first.machine.launches_started().saturating_sub(1));
            self.watch_anew(
                if (launch, 0, 0) == (self.watch.launch, self.watch.block, self.watch.warp) {
                    WarpId::default()
                } else {
                    WarpId { launch, ..WarpId::default() }
                },
            );
        } else {
            return false;
        }
        true
    }

    fn run_first(&mut self, work: u64) {
        let first = &mut self.first;
        let status = first.machine.run(work, &mut (&mut self.checkers, &mut first.tracer));
        if first.machine.is_over() {
            first.tracer.finish();
        }
        if !self.trace.is_complete {
            (self.watch, self.trace.is_complete) = (first.tracer.watch, first.tracer.is_done);
            self.trace.steps.append(&mut first.tracer.fresh);
        }
        if status == Status::Paused {
            self.at_launch = Some(first.clone());
        }
        if status == Status::Running {
            self.keep_checkpoint_if_due();
        }
    }

    fn run_scout(&mut self, work: u64) {
        let Some(scout) = &mut self.scout else { return };
        scout.tracer.pauses_at_launch = self.at_launch.is_none();
        if scout.machine.run(work, &mut scout.tracer) == Status::Paused {
            self.at_launch = Some(scout.clone());
        }
        if scout.machine.is_over()
            || self.is_stopped && scout.machine.work >= self.first.machine.work
        {
            scout.tracer.finish();
        }
        self.trace.steps.append(&mut scout.tracer.fresh);
        (self.watch, self.trace.is_complete) = (scout.tracer.watch, scout.tracer.is_done);
        self.scout.take_if(|scout| scout.tracer.is_done);
    }

    fn move_cursor(&mut self, index: usize, work: u64) {
        let wanted = index + 1;
        let best = self.best_checkpoint(index).machine.work;
        if self.cursor.as_ref().is_none_or(|cursor| {
            cursor.tracer.count > wanted
                || cursor.machine.work < best && cursor.tracer.count < wanted
        }) {
            self.cursor = Some(self.rewind(index));
            self.set_out_at = best;
        }
        let Some(cursor) = &mut self.cursor else { return };
        if cursor.tracer.count < wanted {
            let near = wanted.saturating_sub(STEPS_KEPT_NEAR);
            cursor.tracer.pause_at = if cursor.tracer.count < near { near } else { wanted };
            cursor.machine.run(work, &mut cursor.tracer);
            cursor.tracer.fresh.clear();
            if cursor.tracer.count == near
                && near > 0
                && cursor.machine.work > self.set_out_at + LONG_REPLAY_WORK
            {
                self.nearby = Some(cursor.clone());
                self.set_out_at = cursor.machine.work;
            }
            if cursor.machine.is_over() && cursor.tracer.count < wanted {
                cursor.tracer.finish();
            } else if cursor.tracer.count < wanted {
                return;
            }
        }
        self.target = None;
        self.between = self.cycle.and_then(|cycle| self.replay_to(cycle));
        if self.between.is_none() {
            self.answer_with_frame();
        }
    }

    fn replay_to(&self, cycle: u64) -> Option<Between> {
        let (scene, launch) = (self.scene()?, self.watch.launch);
        let earlier = self.machine_before(launch, cycle);
        // At the cursor, other SMs may be past the cycle. That shows only in global memory.
        let is_usable = scene.step.cycle <= cycle
            && scene.machine.grid().is_some()
            && (self.memory.is_none() || scene.grid.horizon() <= cycle);
        let is_nearer = is_usable && scene.machine.work > earlier.work;
        Some(Between::new(if is_nearer { scene.machine.clone() } else { earlier }, launch, cycle))
    }

    fn answer_with_frame(&mut self) {
        let (between, remark) = (self.between.take(), self.remark.take());
        let Some(scene) = self.scene() else { return };
        let mut frame = scene.frame(self.memory.as_deref());
        let trouble = self.trouble(&scene);
        frame.narration.extend(trouble.map(|text| Phrase { text, style: Style::Fault }));
        between.inspect(|between| between.update(&mut frame, scene, self.memory.as_deref()));
        frame
            .narration
            .splice(..0, remark.map(|text| Phrase { text: text + " ", style: Style::Strong }));
        self.answers.push(Answer::Frame(frame.into()));
    }

    fn scene(&self) -> Option<Scene<'_>> {
        Scene::new(self.cursor.as_ref()?, &self.trace)
    }
}
