//! A run that can be explored while it is still being computed. All work is done in slices.

mod checkpoints;
mod replay;

use std::rc::Rc;

use warpscope_sim::check::{Checkers, LaunchRecord};
use warpscope_sim::code::Code;
use warpscope_sim::event::{Observer, Unobserved};
use warpscope_sim::finding::WarpId;
use warpscope_sim::report::Report;
use warpscope_sim::{Machine, MachineStatus, Settings};

use self::checkpoints::is_before;
use self::replay::LAST_CYCLE;
pub use self::replay::{LaunchInstant, Replay, TracedMachine};
use super::frame::Scene;
use super::jobs::{Answer, JobProgress, Jobs, Question};
use super::trace::{StepTarget, Trace};
use super::tracer::Tracer;
use super::view::{Phrase, PhraseStyle};

/// The work between two checkpoints at first: what can be replayed in a fraction of a second.
const CHECKPOINT_WORK: u64 = 40_000_000;
/// After a long replay, a checkpoint is left this many steps back, so that stepping back is quick.
const STEPS_KEPT_NEAR: usize = 24;
const LONG_REPLAY_WORK: u64 = 4_000_000;

/// A run of a program, with one watched warp and the replays that answer questions about it.
pub struct Session {
    /// The first run, which alone is checked.
    first: TracedMachine,
    pub(super) checkers: Checkers,
    is_stopped: bool,
    /// Copies of the first run in order of time, beginning with its very start.
    checkpoints: Vec<TracedMachine>,
    checkpoint_work: u64,
    /// Checkpoints that are of use only for the current watch.
    at_launch: Option<TracedMachine>,
    nearby: Option<TracedMachine>,
    pub(super) watch: WarpId,
    /// Whether someone has picked the watched warp since the run began.
    is_watch_picked: bool,
    pub(super) trace: Trace,
    /// The replay that traces a warp which the first run had passed before it was picked.
    scout: Option<TracedMachine>,
    /// The replay that stands at the step on show.
    cursor: Option<TracedMachine>,
    /// The cycle on show, if one was asked for, and the replay to it.
    cycle: Option<u64>,
    at_cycle: Option<Replay<Unobserved>>,
    seeking: Option<Seek>,

    /// The questions that have no answer yet, oldest first.
    questions: Vec<Question>,
    jobs: Jobs,
    answers: Vec<Answer>,
}

/// The way to a moment that has been asked for.
struct Seek {
    target: StepTarget,
    /// The work that the cursor had done when it set out.
    set_out_at: u64,
    /// Tells, with the frame, why that is not what was asked for.
    remark: Option<String>,
}

impl Session {
    /// Starts a run. One that is compared with another leaves out the other warps' arrivals at
    /// barriers. Their number varies with the schedule, and would put the two runs out of step.
    pub fn new(code: Rc<Code>, settings: Settings, watch: WarpId, is_compared: bool) -> Self {
        let machine = Machine::new(code.clone(), settings);
        let start = TracedMachine { machine, tracer: Tracer::new(code, watch, !is_compared) };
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
            is_watch_picked: false,
            trace: Trace::default(),
            scout: None,
            cursor: None,
            cycle: None,
            at_cycle: None,
            seeking: None,
            questions: Vec::new(),
            jobs: Jobs::default(),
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

    /// Whether the first run has got past the end of a launch, or as far as it will.
    pub(crate) fn has_run_launch(&self, launch: u32) -> bool {
        let machine = self.machine();
        let ended = machine.launches_started() - u32::from(machine.grid().is_some());
        self.is_over() || ended > launch
    }

    /// Whether a replay has ended, or has got to where the first run was stopped.
    pub(crate) fn is_beyond_run(&self, replay: &Machine) -> bool {
        replay.is_over() || self.is_stopped && replay.work >= self.machine().work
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
        if self.first.machine.status() == MachineStatus::OverBudget {
            self.checkers.findings.withdraw_limit();
            self.first.machine.set_patience(self.first.machine.settings.patience * 4);
        }
        self.is_stopped = false;
        self.watch_anew(self.watch);
    }

    pub fn watch(&mut self, warp: WarpId) {
        self.is_watch_picked = true;
        if warp != self.watch {
            self.watch_anew(warp);
        }
    }

    fn watch_anew(&mut self, warp: WarpId) {
        if warp.launch != self.watch.launch {
            self.at_launch = None;
        }
        self.watch = warp;
        self.trace = Trace::default();
        self.jobs = Jobs::default();
        self.nearby = None;
        self.scout = None;
        self.cursor = None;
        self.at_cycle = None;

        self.first.tracer.restart(warp);
        self.first.tracer.pauses_at_launch = true;

        if !is_before(&self.first.machine, warp) || self.is_over() {
            self.first.tracer.finish();
            self.scout = Some(self.rewind(0));
        }
    }

    pub fn seek(&mut self, target: StepTarget) {
        self.cycle = match target {
            StepTarget::Cycle(cycle) => Some(cycle.min(LAST_CYCLE)),
            _ => None,
        };
        let set_out_at = self.cursor.as_ref().map_or(0, |cursor| cursor.machine.work);
        self.seeking = Some(Seek { target, set_out_at, remark: None });
    }

    /// Adds a question, in place of any open one of its topic.
    pub fn ask(&mut self, question: Question) {
        self.checkers.profile.catch_up(&self.first.machine);
        self.questions.retain(|open| open.topic() != question.topic());
        self.questions.push(question);
    }

    /// Drops the open questions, and frees what was kept for later ones.
    pub fn forget_questions(&mut self) {
        self.questions.clear();
        self.jobs = Jobs::default();
    }

    pub fn has_answers(&self) -> bool {
        !self.answers.is_empty()
    }

    pub fn take_answers(&mut self) -> Vec<Answer> {
        std::mem::take(&mut self.answers)
    }

    /// Does about `work` of whatever is most urgent. Returns false if there is nothing to do.
    pub fn advance(&mut self, work: u64) -> bool {
        self.advance_seek(work)
            || self.run_scout(work)
            || self.advance_job_and_first_run(work)
            || self.watch_own_kernel()
            || self.watch_a_warp_that_starts()
    }

    /// These take turns, because a job that replays a long launch must not hold up the run's end.
    fn advance_job_and_first_run(&mut self, work: u64) -> bool {
        let has_job_worked = self.advance_job(work);
        let has_run = self.run_first(work);
        has_job_worked || has_run
    }

    fn advance_seek(&mut self, work: u64) -> bool {
        let code = &self.first.machine.code;
        let Some(seek) = &mut self.seeking else { return false };
        let Some(index) = self.trace.resolve(&seek.target, code) else { return false };
        if let StepTarget::Line { lines, wraps: true, .. } = &seek.target
            && !lines.contains(&self.trace.steps[index].line(code))
        {
            seek.remark = lines.first().map(|line| format!("This warp never runs line {line}."));
        }
        seek.target = StepTarget::Step(index as u32);

        if self.move_cursor(index, work) && self.move_to_cycle(work) {
            self.answer_with_frame();
        }
        true
    }

    fn advance_job(&mut self, work: u64) -> bool {
        let mut jobs = std::mem::take(&mut self.jobs);
        let mut has_worked = false;
        for index in 0..self.questions.len() {
            match jobs.advance(&self.questions[index], self, work) {
                JobProgress::Waiting => continue,
                JobProgress::Working => {}
                JobProgress::Done(answer) => {
                    self.questions.remove(index);
                    self.answers.push(answer);
                }
            }
            has_worked = true;
            break;
        }
        self.jobs = jobs;
        has_worked
    }

    fn is_library_launch(&self, record: &LaunchRecord) -> bool {
        self.machine().code.program.functions[record.launch.kernel].is_library_kernel()
    }

    fn watches_library(&self) -> bool {
        let record = self.checkers.profile.launches.get(self.watch.launch as usize);
        record.is_some_and(|record| self.is_library_launch(record))
    }

    /// Turns from a library's launch that has nothing to step through to the program's own.
    fn watch_own_kernel(&mut self) -> bool {
        if self.is_watch_picked || !self.trace.steps.is_empty() || !self.watches_library() {
            return false;
        }
        self.is_watch_picked = true;
        let launches = &self.checkers.profile.launches;
        if let Some(own) = launches.iter().find(|record| !self.is_library_launch(record)) {
            self.watch_anew(WarpId { launch: own.launch.index, ..WarpId::default() });
        }
        true
    }

    /// Turns to a first warp if the watched one never starts, as may happen after an edit.
    fn watch_a_warp_that_starts(&mut self) -> bool {
        if !self.trace.steps.is_empty()
            || self.watch == WarpId::default()
            || self.is_stopped
            || self.watches_library()
        {
            return false;
        }
        if let Some(seek) = &mut self.seeking {
            let remark = "The warp that was picked never starts, so this is the first one.";
            seek.remark = Some(remark.into());
        }
        let launch = self.watch.launch.min(self.first.machine.launches_started().saturating_sub(1));
        let first = WarpId { launch, ..WarpId::default() };
        self.watch_anew(if first == self.watch { WarpId::default() } else { first });
        true
    }

    fn run_first(&mut self, work: u64) -> bool {
        if self.is_over() {
            return false;
        }
        let first = &mut self.first;
        let status = first.machine.run(work, &mut (&mut self.checkers, &mut first.tracer));
        if first.machine.is_over() {
            first.tracer.finish();
        }
        if !self.trace.is_complete {
            self.watch = first.tracer.watch;
            self.trace.take_from(&mut first.tracer);
        }
        if status == MachineStatus::Paused {
            self.at_launch = Some(first.clone());
        }
        if status == MachineStatus::Running {
            self.keep_checkpoint_if_due();
        }
        true
    }

    fn run_scout(&mut self, work: u64) -> bool {
        let Some(scout) = &mut self.scout else { return false };
        scout.tracer.pauses_at_launch = self.at_launch.is_none();
        if scout.machine.run(work, &mut scout.tracer) == MachineStatus::Paused {
            self.at_launch = Some(scout.clone());
        }
        if scout.machine.is_over()
            || self.is_stopped && scout.machine.work >= self.first.machine.work
        {
            scout.tracer.finish();
        }
        self.watch = scout.tracer.watch;
        self.trace.take_from(&mut scout.tracer);
        self.scout.take_if(|scout| scout.tracer.is_done);
        true
    }

    /// Replays towards the end of a step, and tells whether the cursor is there.
    fn move_cursor(&mut self, index: usize, work: u64) -> bool {
        let wanted = index + 1;
        let best = self.best_checkpoint(index).machine.work;
        let must_rewind = self.cursor.as_ref().is_none_or(|cursor| {
            cursor.tracer.count > wanted
                || cursor.machine.work < best && cursor.tracer.count < wanted
        });
        if must_rewind {
            self.cursor = Some(self.rewind(index));
        }
        let Some(cursor) = &mut self.cursor else { return true };
        let Some(seek) = &mut self.seeking else { return true };
        if must_rewind {
            seek.set_out_at = best;
        }
        if cursor.tracer.count >= wanted {
            return true;
        }

        let near = wanted.saturating_sub(STEPS_KEPT_NEAR);
        cursor.tracer.pause_at = if cursor.tracer.count < near { near } else { wanted };
        cursor.machine.run(work, &mut cursor.tracer);
        cursor.tracer.fresh.clear();
        let was_long = cursor.machine.work > seek.set_out_at + LONG_REPLAY_WORK;
        if cursor.tracer.count == near && near > 0 && was_long {
            self.nearby = Some(cursor.clone());
            seek.set_out_at = cursor.machine.work;
        }
        if cursor.machine.is_over() && cursor.tracer.count < wanted {
            cursor.tracer.finish();
        }
        cursor.tracer.count >= wanted || cursor.machine.is_over()
    }

    /// Replays towards the cycle that was asked for, if any, and tells whether it has been reached.
    fn move_to_cycle(&mut self, work: u64) -> bool {
        // A block that is not timed runs all at once, so no cycle lies between its steps.
        let at_step = self.cursor.as_ref().and_then(|cursor| Scene::new(cursor, &self.trace));
        if let Some(scene) = at_step.filter(|scene| !scene.block.is_timed()) {
            let has_exited = scene.is_exit();
            let step_cycle = scene.step.cycle;
            self.cycle
                .take_if(|&mut cycle| cycle == step_cycle || cycle > step_cycle && !has_exited);
        }
        let Some(cycle) = self.cycle else { return true };

        let best = self.checkpoint_before_cycle(cycle).machine.work;
        let mut kept = self.at_cycle.take().filter(|replay| replay.work_saved() >= best);
        let has_arrived =
            self.follow(&mut kept, || (self.before_cycle(cycle), Unobserved)).advance(work);
        self.at_cycle = kept;
        has_arrived
    }

    fn answer_with_frame(&mut self) {
        let remark = self.seeking.take().and_then(|seek| seek.remark);
        let Some((at_step, shown)) = self.scene_of_step().zip(self.scene()) else { return };
        let mut frame = at_step.frame();
        let trouble = self.trouble(&at_step);
        frame.narration.extend(trouble.map(|text| Phrase { text, style: PhraseStyle::Fault }));
        if self.cycle.is_some() {
            shown.update(&mut frame);
        }
        let remark = remark.map(|text| Phrase { text: text + " ", style: PhraseStyle::Strong });
        frame.narration.splice(..0, remark);
        self.answers.push(Answer::Frame(frame.into()));
    }

    fn scene_of_step(&self) -> Option<Scene<'_>> {
        Scene::new(self.cursor.as_ref()?, &self.trace).filter(|_| self.seeking.is_none())
    }

    /// The moment on show. There is none on the way to another.
    pub(crate) fn scene(&self) -> Option<Scene<'_>> {
        let at_step = self.scene_of_step()?;
        match self.cycle {
            Some(cycle) => Some(at_step.at_cycle(self.at_cycle.as_ref()?.machine(), cycle)),
            None => Some(at_step),
        }
    }

    /// Turns a kept replay to the moment on show, or else starts one.
    pub(crate) fn follow<'r, O: Observer + Clone>(
        &self,
        kept: &'r mut Option<Replay<O>>,
        start: impl FnOnce() -> (TracedMachine, O),
    ) -> &'r mut Replay<O> {
        let steps = self.cursor.as_ref().map_or(0, |cursor| cursor.tracer.count);
        let instant = self.cycle.map_or(LaunchInstant::AfterSteps(steps), LaunchInstant::Cycle);
        kept.take_if(|replay| !replay.turn_to(instant));
        kept.get_or_insert_with(|| {
            let (runner, observer) = start();
            Replay::new(runner, observer, instant)
        })
    }
}
