//! The run on show, and all that the worker has told of it.

mod questions;
mod start;
mod updates;

use std::rc::Rc;

use warpscope_scenario::scale_down::ScaledDown;
use warpscope_sim::device::WaitChainEntry;
use warpscope_sim::report::{FindingReport, LaunchReport, Report};
use warpscope_watch::view::{Frame, Timeline};

pub use self::questions::ViewAnswers;
pub use self::start::{LinkArrival, RunRequest};
use crate::input_output::ShownFile;
use crate::proof::ProofState;

/// All that is known of the run on show. It is replaced whole when another run starts, so nothing
/// in it can be of an earlier one.
#[derive(Default)]
pub struct ShownRun {
    /// The run, and the one that it is compared with.
    pub sides: [RunSide; 2],
    /// The first step at which two compared runs differ, and how.
    pub difference: Option<(u32, String)>,
    /// Who waits for whom at the moment on show, once someone has asked.
    pub why: Option<Vec<WaitChainEntry>>,
    pub proof: ProofState,
    /// A size at which the program would run in a moment, if it does not at its own.
    pub smaller: Option<ScaledDown>,
}

/// The only run, or one of two that are compared.
#[derive(Default)]
pub struct RunSide {
    pub timeline: Option<Rc<Timeline>>,
    pub frame: Option<Rc<Frame>>,
    /// The frame follows straight on from the last one, so the change can be animated.
    pub has_stepped: bool,
    pub report: Option<Rc<Report>>,
    /// The run has ended, so the report will not change.
    pub has_ended: bool,
    pub written: Vec<ShownFile>,
    pub answers: ViewAnswers,
}

impl RunSide {
    pub fn findings(&self) -> &[FindingReport] {
        self.report.as_ref().map_or(&[], |report| &report.findings)
    }

    pub fn launches(&self) -> &[LaunchReport] {
        self.report.as_ref().map_or(&[], |report| &report.launches)
    }

    /// The watched launch.
    pub fn launch(&self) -> Option<&LaunchReport> {
        self.launches().get(self.timeline.as_ref()?.watch.launch as usize)
    }

    pub fn cycle_count(&self) -> u64 {
        let launch = self.timeline.as_ref().and_then(|timeline| timeline.launch.as_ref());
        launch.map_or(0, |launch| launch.cycles)
    }
}

/// How far the run of the latest text has got.
#[derive(Clone, Default, PartialEq)]
pub enum RunStatus {
    /// Nothing has been run, and nothing will be until someone asks.
    #[default]
    Waiting,
    /// The run on show is not yet that of the latest text.
    Starting,
    Running,
    /// The run is a long one. This tells what it is doing, and what share of that is done.
    Computing(String, Option<f32>),
    Ended {
        can_go_on: bool,
    },
    Refused,
}
