//! **Prove it**: looks for a seed under which a race goes the other way, and opens both runs.

use warpscope_scenario::View;
use warpscope_sim::config::Config;
use warpscope_watch::StepTarget;
use warpscope_watch::trials::{Conclusion, Proof, TrialOutcome};

use crate::app::App;
use crate::trials::TrialPurpose;

/// A finding of one of the runs on show.
#[derive(Clone, Copy, PartialEq)]
pub struct FindingId {
    pub side: usize,
    pub index: usize,
}

/// How far the proof of a race has got.
#[derive(Default)]
pub enum ProofState {
    #[default]
    NotTried,
    Searching {
        finding: FindingId,
        proof: Box<Proof>,
    },
    /// The two runs on show prove what this sentence says.
    Found(String),
    NotFound {
        finding: FindingId,
        seeds_tried: usize,
    },
}

impl ProofState {
    pub fn progress(&self) -> Option<(usize, usize)> {
        if let Self::Searching { proof, .. } = self { Some(proof.progress()) } else { None }
    }
}

impl App {
    pub fn prove(&mut self, finding: FindingId) {
        let findings = self.model.run.sides[finding.side].findings();
        let config = self.model.config(finding.side);
        let Some(proof) = Proof::new(findings, finding.index, config) else { return };
        self.order_trials(TrialPurpose::Proof, proof.orders());
        self.model.run.proof = ProofState::Searching { finding, proof: proof.into() };
    }

    pub fn stop_proof(&mut self) {
        self.pool.cancel(TrialPurpose::Proof);
        if self.model.run.proof.progress().is_some() {
            self.model.run.proof = ProofState::NotTried;
        }
    }

    pub fn take_proof_outcome(&mut self, index: usize, outcome: TrialOutcome) {
        let ProofState::Searching { finding, proof } = &mut self.model.run.proof else { return };
        let finding = *finding;
        let Some(conclusion) = proof.receive(index, outcome) else { return };

        self.stop_proof();
        match conclusion {
            Conclusion::NotFound(seeds_tried) => {
                self.model.run.proof = ProofState::NotFound { finding, seeds_tried }
            }
            Conclusion::Found { seed, text, moment, lane } => {
                let config = self.model.config(finding.side).clone();
                let scenario = &mut self.model.scenario;
                scenario.compare = Some(Config { seed, ..config.clone() });
                scenario.config = config;
                scenario.view = View::Warp;
                scenario.watch = moment.warp;
                scenario.lane = lane;

                self.model.playback.cycle = None;
                self.pause();
                self.save_settings();
                self.start_run_at(StepTarget::Instruction(moment.issued));
                self.request.proof = ProofState::Found(text);
            }
        }
    }
}
