//! The run in the simulator that comes first, and what keeps a program off a real GPU.

use warpscope_sim::check::Checkers;
use warpscope_sim::event::{Event, Observer};
use warpscope_sim::finding::FindingKind;
use warpscope_sim::memory::Heap;
use warpscope_sim::report::{FindingReport, Report};
use warpscope_sim::{Machine, MachineStatus};

use super::SLICE;

/// The work after which a program counts as too large to simulate first: a second or two.
const REHEARSAL_WORK: u64 = 400_000_000;

/// The simulator's run, with its memory as the last launch left it.
pub struct Rehearsal {
    pub report: Report,
    pub heap: Option<Heap>,
}

/// Pauses the simulator at the end of each launch, so that its memory can be copied.
struct PauseAfterLaunches;

impl Observer for PauseAfterLaunches {
    fn on(&mut self, event: &Event) -> bool {
        matches!(event, Event::LaunchEnded(_))
    }
}

/// The refusal for the first finding that makes a program unsafe to dispatch.
pub fn danger<'f>(mut findings: impl Iterator<Item = &'f FindingReport>) -> Option<Report> {
    let finding = findings.find(|finding| is_unsafe(finding.kind))?;
    let kind = finding.kind;
    let message =
        format!("this is not sent to a real GPU, because the simulator finds `{kind}` here");
    Some(objection_to(message, "see the finding, and mend that first", finding))
}

/// The refusal for a race that only shows once lanes are scheduled independently.
pub fn reliance_on_lockstep(independent: &[FindingReport]) -> Option<Report> {
    let message = "this relies on a warp running in lockstep, which WebGPU does not promise";
    race(independent).map(|race| objection_to(message.into(), "add `__syncwarp()`", race))
}

pub fn race(findings: &[FindingReport]) -> Option<&FindingReport> {
    findings.iter().find(|finding| finding.kind == FindingKind::Race)
}

fn objection_to(message: String, hint: &str, finding: &FindingReport) -> Report {
    Report::of_refusal_at(message, hint, finding.places.first().cloned().unwrap_or_default())
}

/// Whether a program with this finding could hang a GPU, or would mean something else there.
fn is_unsafe(kind: FindingKind) -> bool {
    use FindingKind::*;
    matches!(
        kind,
        Deadlock
            | Limit
            | BarrierDivergence
            | WarpMask
            | OutOfBounds
            | BadPointer
            | Misaligned
            | Assert
    )
}

/// Simulates the program for a limited time. A cancelled run gives `None`.
pub async fn rehearse(mut machine: Machine, goes_on: &impl AsyncFn() -> bool) -> Option<Rehearsal> {
    let mut checkers = Checkers::new(&machine);
    let mut heap = None;
    while !machine.is_over() && machine.work < REHEARSAL_WORK {
        let status = machine.run(SLICE, &mut (&mut checkers, &mut PauseAfterLaunches));
        if status == MachineStatus::Paused && !machine.has_queued_launch() {
            heap = Some(machine.heap().clone());
        }
        if !goes_on().await {
            return None;
        }
    }
    Some(Rehearsal {
        report: Report::of_run(&machine, &mut checkers),
        heap: heap.filter(|_| machine.is_over()),
    })
}
