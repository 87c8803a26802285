//! **Prove it**: looks for a seed under which a race goes the other way, and opens both runs.

use warpscope_scenario::View;
use warpscope_sim::config::Config;
use warpscope_watch::Target;
use warpscope_watch::trials::{Conclusion, Outcome, Proof};

use crate::app::App;
use crate::trials::Purpose;

/// A `usize` pair is the side and the index of the finding in question.
#[derive(Default)]
pub enum ProofState {
    #[default]
    NotTried,
    Searching((usize, usize), Box<Proof>),
    /// What the two runs on show prove.
    Found(String),
    /// With the number of other seeds that were tried.
    NotFound((usize, usize), usize),
}

impl ProofState {
    pub fn progress(&self) -> Option<(usize, usize)> {
        if let Self::Searching(_, proof) = self { Some(proof.progress()) } else { None }
    }
}

impl App {
    pub fn prove(&mut self, side: usize, finding: usize) {
        let model = &self.model;
        let findings = model.run.sides[side].findings();
        let Some(proof) = Proof::new(findings, finding, model.config(side)) else { return };
        self.order_trials(Purpose::Proof, proof.orders());
        self.model.run.proof = ProofState::Searching((side, finding), proof.into());
    }

    pub fn stop_proof(&mut self) {
        self.pool.cancel(Purpose::Proof);
        if self.model.run.proof.progress().is_some() {
            self.model.run.proof = ProofState::NotTried;
        }
    }

    pub fn take_proof_outcome(&mut self, index: usize, outcome: Outcome) {
        let ProofState::Searching(finding, proof) = &mut self.model.run.proof else { return };
        let (finding, Some(conclusion)) = (*finding, proof.receive(index, outcome)) else { return };
        self.stop_proof();
        match conclusion {
            Conclusion::NotFound(tried) => {
                self.model.run.proof = ProofState::NotFound(finding, tried)
            }
            Conclusion::Found { seed, text, moment, lane } => {
                let config = self.model.config(finding.0).clone();
                let scenario = &mut self.model.scenario;
                scenario.compare = Some(Config { seed, ..config.clone() });
                scenario.config = config;
                scenario.view = View::Warp;
                scenario.watch = moment.warp;
                scenario.lane = lane;
                self.model.playback.cycle = None;
                self.pause();
                self.save_settings();
                self.start_run_at(Target::Instruction(moment.issued));
                self.request.proof = ProofState::Found(text);
            }
        }
    }
}
