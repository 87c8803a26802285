//! A whole program on the real GPU: first in the simulator, to see that it is safe, and then with
//! each launch dispatched through WebGPU.

mod compare;
mod device;
mod journal;
mod launcher;
mod memory;
mod timing;

use std::rc::Rc;

use warpscope_lang::Diagnostic;
use warpscope_sim::check::Checkers;
use warpscope_sim::code::Code;
use warpscope_sim::event::{Event, Observer};
use warpscope_sim::finding::Kind;
use warpscope_sim::gpu::{FIRST_INDEPENDENT_ARCH, Gpu};
use warpscope_sim::memory::Heap;
use warpscope_sim::report::{FindingReport, Report};
use warpscope_sim::{Machine, Settings, Status};

use self::launcher::Launcher;

/// The work after which a program counts as too large to simulate first: a second or two.
const REHEARSAL_WORK: u64 = 400_000_000;
const SLICE: u64 = 4_000_000;

#[derive(Default)]
pub struct Options {
    /// See [`crate::wgsl::Shape::in_float`].
    pub in_float: bool,
    /// What another run of the simulator has found so far.
    pub findings: Vec<FindingReport>,
}

/// Why a run on the GPU ends early.
enum Failure {
    InSource(Diagnostic),
    /// The fault is not the program's.
    OfDevice(String),
    Cancelled,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::InSource(diagnostic)
    }
}

/// The simulator's run, with its memory as the last launch left it.
struct Rehearsal {
    report: Report,
    heap: Option<Heap>,
}

struct PauseAfterLaunches;

impl Observer for PauseAfterLaunches {
    fn on(&mut self, event: &Event) -> bool {
        matches!(event, Event::LaunchEnded { .. })
    }
}

/// `goes_on` is awaited between slices of work. Once it gives false, the result is `None`.
pub async fn run(
    code: Rc<Code>,
    settings: Settings,
    options: Options,
    goes_on: impl AsyncFn() -> bool,
) -> Option<Report> {
    let rehearsal = rehearse(Machine::new(code.clone(), settings.clone()), &goes_on).await?;
    let findings =
        if options.findings.is_empty() { &rehearsal.report.findings } else { &options.findings };
    // The caller's run may be longer than the rehearsal, or not have got as far yet.
    let mut known = options.findings.iter().chain(&rehearsal.report.findings);
    let mut objection = known.find(|finding| is_unsafe(finding.kind)).map(|finding| {
        let message = format!(
            "this is not sent to a real GPU, because the simulator finds `{}` here",
            finding.kind
        );
        refusal(message, "see the finding, and mend that first", finding)
    });
    if objection.is_none() && settings.gpu.is_lockstep() && race(findings).is_none() {
        let independent = Settings {
            gpu: Gpu { arch: FIRST_INDEPENDENT_ARCH, ..settings.gpu },
            ..settings.clone()
        };
        let report = rehearse(Machine::new(code.clone(), independent), &goes_on).await?.report;
        let message = "this relies on a warp running in lockstep, which WebGPU does not promise";
        objection =
            race(&report.findings).map(|race| refusal(message.into(), "add `__syncwarp()`", race));
    }
    let mut machine = Machine::new(code.clone(), Settings { is_external: true, ..settings });
    let mut report = match objection {
        Some(report) => report,
        None => match perform(&mut machine, &rehearsal, options.in_float, &goes_on).await {
            Ok(report) => report,
            Err(Failure::InSource(diagnostic)) => {
                Report::of_diagnostics(&[diagnostic], &code.sources)
            }
            Err(Failure::OfDevice(message)) => Report::of_refusal(message),
            Err(Failure::Cancelled) => return None,
        },
    };
    report.backend = "webgpu".into();
    if !findings.is_empty() {
        report.findings.clone_from(findings);
    }
    report.launches = rehearsal.report.launches;
    Some(report)
}

fn race(findings: &[FindingReport]) -> Option<&FindingReport> {
    findings.iter().find(|finding| finding.kind == Kind::Race)
}

fn refusal(message: String, hint: &str, finding: &FindingReport) -> Report {
    Report::of_refusal_at(message, hint, finding.places.first().cloned().unwrap_or_default())
}

/// Whether a program with this finding could hang a GPU, or would mean something else there.
fn is_unsafe(kind: Kind) -> bool {
    use Kind::*;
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

async fn rehearse(mut machine: Machine, goes_on: &impl AsyncFn() -> bool) -> Option<Rehearsal> {
    let (mut checkers, mut heap) = (Checkers::new(&machine), None);
    while !machine.is_over() && machine.work < REHEARSAL_WORK {
        let status = machine.run(SLICE, &mut (&mut checkers, &mut PauseAfterLaunches));
        if status == Status::Paused && !machine.has_queued_launch() {
            heap = Some(machine.heap().clone());
        }
        goes_on().await.then_some(())?;
    }
    Some(Rehearsal {
        report: Report::of_run(&machine, &mut checkers),
        heap: heap.filter(|_| machine.is_over()),
    })
}

async fn perform(
    machine: &mut Machine,
    rehearsal: &Rehearsal,
    in_float: bool,
    goes_on: &impl AsyncFn() -> bool,
) -> Result<Report, Failure> {
    let mut launcher = Launcher::new(machine.code.clone(), in_float).await?;
    let (mut checkers, mut arrays, mut heap) =
        (Checkers::new(machine), compare::Arrays::of_globals(&machine.code), None);
    while !machine.is_over() {
        machine.run(SLICE, &mut checkers);
        if let Some(launch) = machine.take_launch() {
            arrays.add_arguments(&machine.code, &launch);
            launcher.launch(machine, &launch).await?;
            heap = (!machine.has_queued_launch()).then(|| machine.heap().clone());
        }
        if !goes_on().await {
            return Err(Failure::Cancelled);
        }
    }
    let (mut report, mut real) = (Report::of_run(machine, &mut checkers), launcher.finish());
    let simulated = &rehearsal.report;
    real.simulated_stdout = simulated.exit_code.map(|_| simulated.stdout.clone());
    if let (Some(simulated), Some(heap)) = (&rehearsal.heap, &heap) {
        real.buffers = arrays.compare(simulated, heap, &rehearsal.report.findings);
    }
    report.webgpu = Some(real);
    Ok(report)
}
