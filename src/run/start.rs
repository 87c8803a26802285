//! Starting a run, and ending one that cannot go on.

use warpscope_scenario::Scenario;
use warpscope_sim::config::Config;
use warpscope_sim::report::Report;
use warpscope_watch::StepTarget;
use warpscope_workers::protocol::{Request, RunUpdate};

use super::RunStatus;
use crate::app::App;
use crate::proof::ProofState;

/// The latest run that the worker was asked for.
#[derive(Default)]
pub struct RunRequest {
    /// What a run with another number still sends is dropped.
    pub number: u32,
    /// What is left to do for the moment of a link, until its first step is on show.
    pub arrival: Option<LinkArrival>,
    /// What the run is there to prove.
    pub proof: ProofState,
}

/// The parts of a link's moment that its line does not tell.
pub struct LinkArrival {
    pub steps_beyond: u32,
}

impl App {
    /// Runs the scenario, and shows the moment that is on show now.
    pub fn start_run(&mut self) {
        let moment = self.model.scenario.moment;
        self.start_run_at(moment.map_or(StepTarget::Step(0), StepTarget::Anchor));
    }

    pub fn start_run_at(&mut self, at: StepTarget) {
        self.request = RunRequest { number: self.request.number + 1, ..RunRequest::default() };
        self.edit_timer = None;
        self.start_seeking(&at);
        self.stop_proof();
        self.model.status = RunStatus::Starting;
        self.model.program.real.clear();
        if let Some(drafts) = &self.drafts {
            drafts.set_running();
        }

        let Scenario { files, form, config, compare, watch, .. } = self.model.scenario.clone();
        // Compared runs have the same input.
        let compare = compare.map(|other| Config { input: config.input.clone(), ..other });
        let configs = [config].into_iter().chain(compare).collect();
        let form = form.map(Box::new);
        self.send(Request::Run { id: self.request.number, files, configs, watch, at, form });
    }

    /// Ends the current run with an error that is not the source's.
    pub fn refuse(&mut self, message: String) {
        self.request.number += 1;
        self.model.program.real.clear();
        self.send(Request::Stop);
        self.apply(0, RunUpdate::Refused(Report::of_refusal(message), Vec::new()));
    }
}
