//! Sweeps: the watched launch again and again, with one number changed.

mod panel;
mod picture;

use warpscope_lang::assist::LaunchForm;
use warpscope_scenario::View;
use warpscope_sim::config::File;
use warpscope_sim::report::LaunchReport;
use warpscope_watch::trials::{Axis, Sweep, TrialOutcome};

pub use self::panel::occupancy;
use crate::app::App;
use crate::model::Model;
use crate::run::RunStatus;
use crate::trials::TrialPurpose;

/// A sweep starts by itself if the whole run has no more warp instructions than this.
const QUICK_RUN: u64 = 400_000;

/// What the Occupancy panel plots.
#[derive(Default)]
pub struct SweepState {
    axis: Axis,
    /// Until the visitor chooses an axis, it is the one that suits the launch.
    is_axis_chosen: bool,
    plots_scheduler_use: bool,
    /// The sweep stays for as long as the run on show is one of its points.
    current: Option<CurrentSweep>,
}

/// A sweep, with the program that it runs.
struct CurrentSweep {
    sweep: Sweep,
    is_stopped: bool,
    files: Vec<File>,
    form: Option<LaunchForm>,
}

/// A choice in the Occupancy panel.
#[derive(Clone)]
pub enum SweepAction {
    Start(Axis),
    Stop,
    PlotSchedulerUse(bool),
}

impl CurrentSweep {
    fn is_of(&self, model: &Model) -> bool {
        let scenario = &model.scenario;
        self.sweep.launch == scenario.watch.launch
            && self.files == scenario.files
            && self.form == scenario.form
            && self.sweep.includes(&scenario.config)
    }
}

impl App {
    pub fn sweep(&mut self, action: SweepAction) {
        match action {
            SweepAction::Start(axis) => {
                self.model.program.sweep.is_axis_chosen = true;
                self.start_sweep(axis);
            }
            SweepAction::Stop => self.stop_sweep(),
            SweepAction::PlotSchedulerUse(plots) => {
                self.model.program.sweep.plots_scheduler_use = plots
            }
        }
    }

    fn start_sweep(&mut self, axis: Axis) {
        let model = &self.model;
        let scenario = &model.scenario;
        let Some(launch) = model.launch().filter(|_| !model.is_stale()) else { return };
        let sweep = Sweep::new(scenario.watch.launch, launch, &scenario.config, axis);
        let files = scenario.files.clone();
        let form = scenario.form.clone();
        self.order_trials(TrialPurpose::Sweep, sweep.orders());

        let state = &mut self.model.program.sweep;
        state.axis = axis;
        state.current = Some(CurrentSweep { sweep, is_stopped: false, files, form });
    }

    pub fn stop_sweep(&mut self) {
        self.pool.cancel(TrialPurpose::Sweep);
        if let Some(current) = &mut self.model.program.sweep.current {
            current.is_stopped = true;
        }
    }

    pub fn take_sweep_outcome(&mut self, index: usize, outcome: TrialOutcome) {
        if let Some(current) = &mut self.model.program.sweep.current {
            current.sweep.receive(index, outcome);
        }
    }

    /// Drops a sweep of anything but what is on show, and starts one that will be quick.
    pub fn keep_sweep_current(&mut self) {
        let model = &self.model;
        if model.program.sweep.current.as_ref().is_some_and(|current| current.is_of(model)) {
            return;
        }

        let is_wanted = model.shows(View::Gpu)
            && !model.is_comparing()
            && !model.is_concealed()
            && self.edit_timer.is_none()
            && model.status == RunStatus::Ended { can_go_on: false }
            && model.timeline().is_some_and(|timeline| timeline.watch == model.scenario.watch)
            && is_quick(model.run.sides[0].launches());

        if model.shows(View::Gpu)
            && !model.program.sweep.is_axis_chosen
            && let Some(launch) = model.launch()
        {
            self.model.program.sweep.axis = Axis::suiting(launch, &model.scenario.config);
        }
        self.model.program.sweep.current = None;
        self.pool.cancel(TrialPurpose::Sweep);
        if is_wanted {
            self.start_sweep(self.model.program.sweep.axis);
        }
    }
}

fn is_quick(launches: &[LaunchReport]) -> bool {
    launches.iter().map(|launch| launch.counters.warp_instructions).sum::<u64>() < QUICK_RUN
}
