//! Runs the program again, up to the moment on show, for an observer.

use std::rc::Rc;

use warpscope_sim::event::{Observer, PauseAfter};
use warpscope_sim::{Machine, MachineStatus};

use crate::tracer::Tracer;

/// A machine, and its place among the watched warp's steps.
#[derive(Clone)]
pub struct TracedMachine {
    pub machine: Machine,
    pub tracer: Tracer,
}

/// A moment of the watched launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaunchInstant {
    /// The watched warp has just done this many steps.
    AfterSteps(usize),
    Cycle(u64),
}

/// Far beyond the end of any launch, and safe to count on from.
pub const LAST_CYCLE: u64 = 1 << 48;

impl LaunchInstant {
    pub const END_OF_LAUNCH: Self = Self::Cycle(LAST_CYCLE);
}

/// A replay for an observer. It keeps its place, so a later moment costs only the way there.
pub struct Replay<O> {
    instant: LaunchInstant,
    runner: TracedMachine,
    observer: O,
    /// A machine that has stopped all SMs at one cycle cannot go on as the first run did. So a copy
    /// goes there, and `runner` follows as far as the copy has shown to be safe.
    copy: Option<(Machine, O)>,
    safe_work: u64,
    has_arrived: bool,
}

/// Whether no SM has got past a cycle of a launch.
pub fn is_before_cycle(machine: &Machine, launch: u32, cycle: u64) -> bool {
    machine.launches_started() <= launch
        || machine.launches_started() == launch + 1
            && machine.grid().is_some_and(|grid| grid.horizon() <= cycle)
}

impl<O: Observer + Clone> Replay<O> {
    pub fn new(runner: TracedMachine, observer: O, instant: LaunchInstant) -> Self {
        Self { instant, runner, observer, copy: None, safe_work: 0, has_arrived: false }
    }

    /// Turns to another moment. Tells whether it could, which it cannot if that has passed.
    pub fn turn_to(&mut self, instant: LaunchInstant) -> bool {
        if instant == self.instant {
            return true;
        }
        let TracedMachine { machine, tracer } = &self.runner;
        let is_ahead = match instant {
            LaunchInstant::AfterSteps(steps) => tracer.count < steps,
            LaunchInstant::Cycle(cycle) => is_before_cycle(machine, tracer.watch.launch, cycle),
        };
        let is_later_cycle = match (self.instant, instant) {
            (LaunchInstant::Cycle(old), LaunchInstant::Cycle(new)) => old < new,
            _ => false,
        };
        if !is_later_cycle {
            self.safe_work = 0;
        }
        self.instant = instant;
        self.copy = None;
        self.has_arrived = false;
        is_ahead
    }

    /// The work that this replay would not have to do again for a later moment.
    pub fn work_saved(&self) -> u64 {
        self.runner.machine.work.max(self.safe_work)
    }

    /// Works on, and tells whether the moment has been reached.
    pub fn advance(&mut self, work: u64) -> bool {
        self.has_arrived = self.has_arrived
            || match self.instant {
                LaunchInstant::AfterSteps(steps) => self.advance_to_step(steps, work),
                LaunchInstant::Cycle(cycle) => self.advance_to_cycle(cycle, work),
            };
        self.has_arrived
    }

    pub fn machine(&self) -> &Machine {
        self.copy.as_ref().map_or(&self.runner.machine, |(machine, _)| machine)
    }

    pub fn observer(&self) -> &O {
        self.copy.as_ref().map_or(&self.observer, |(_, observer)| observer)
    }

    fn run(&mut self, work: u64, pause_at: usize) {
        let TracedMachine { machine, tracer } = &mut self.runner;
        tracer.pause_at = pause_at;
        machine.run(work, &mut (&mut *tracer, &mut self.observer));
        tracer.fresh.clear();
    }

    fn advance_to_step(&mut self, steps: usize, work: u64) -> bool {
        self.run(work, steps);
        let TracedMachine { machine, tracer } = &self.runner;
        tracer.count >= steps || tracer.is_done || machine.is_over()
    }

    fn advance_to_cycle(&mut self, cycle: u64, work: u64) -> bool {
        let lag = self.safe_work.saturating_sub(self.runner.machine.work);
        if self.copy.is_none() && lag > 0 {
            self.run(work.min(lag), usize::MAX);
            return false;
        }

        let launch = self.runner.tracer.watch.launch;
        let (machine, observer) = self.copy.get_or_insert_with(|| {
            let mut machine = self.runner.machine.clone();
            Rc::make_mut(&mut machine.settings).last_cycle = Some((launch, cycle));
            (machine, self.observer.clone())
        });
        let work_before = machine.work;
        let status = machine.run(work, &mut (observer, &mut PauseAfter(launch)));
        if status == MachineStatus::Running && is_before_cycle(machine, launch, cycle) {
            self.safe_work = work_before;
        }
        status != MachineStatus::Running
    }
}
