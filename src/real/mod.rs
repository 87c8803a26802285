//! The "My GPU" view: the same program, with its launches on the visitor's own GPU.

mod view;

use warpscope_scenario::Scenario;
use warpscope_sim::finding::FindingKind;
use warpscope_sim::report::{FindingReport, MeasuredTiming, Report};
use warpscope_workers::protocol::{Errand, RealJob};

use crate::app::App;
use crate::run::RunStatus;
use crate::view::ViewKind;

pub const VIEW: ViewKind = ViewKind {
    needs_warp: false,
    has_picture: false,
    ..ViewKind::new("My GPU", |shown, dispatch| view::real(shown.model, dispatch))
};

/// The run on the visitor's own GPU.
#[derive(Default)]
pub struct RealState {
    pub is_running: bool,
    pub report: Option<Report>,
    /// The times of the run before, to compare with.
    pub earlier: Vec<MeasuredTiming>,
}

impl RealState {
    pub fn clear(&mut self) {
        self.is_running = false;
        let real = self.report.take().and_then(|report| report.webgpu);
        if let Some(real) = real.filter(|real| !real.timings.is_empty()) {
            self.earlier = real.timings;
        }
    }
}

impl App {
    pub fn run_for_real(&mut self, in_float: bool) {
        let model = &mut self.model;
        // Reaching a limit may only mean that the program is too large to simulate.
        let is_current = |finding: &&FindingReport| {
            model.status != RunStatus::Starting && finding.kind != FindingKind::Limit
        };
        let findings = model.findings().iter().filter(is_current).cloned().collect();
        let Scenario { files, form, config, .. } = model.scenario.clone();

        model.program.real.clear();
        model.program.real.is_running = true;
        self.pause();
        let job = RealJob { files, form, config, in_float, findings };
        self.send_errand(&Errand::RunForReal(self.request.number, job.into()));
    }
}
