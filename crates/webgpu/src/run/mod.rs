//! A whole program on the real GPU: first in the simulator, to see that it is safe, and then with
//! each launch dispatched through WebGPU.

mod compare;
mod device;
mod journal;
mod launcher;
mod memory;
mod rehearsal;
mod timing;

use std::rc::Rc;

use warpscope_lang::Diagnostic;
use warpscope_sim::check::Checkers;
use warpscope_sim::code::Code;
use warpscope_sim::gpu::{FIRST_INDEPENDENT_ARCH, Gpu};
use warpscope_sim::report::{FindingReport, Report};
use warpscope_sim::{Machine, Settings};

use self::launcher::Launcher;
use self::rehearsal::{Rehearsal, danger, race, rehearse, reliance_on_lockstep};

/// The work that the simulator does between two chances to cancel.
const SLICE: u64 = 4_000_000;

/// What the caller can choose about a run on the GPU.
#[derive(Default)]
pub struct GpuOptions {
    /// See [`crate::wgsl::ShaderShape::in_float`].
    pub in_float: bool,
    /// What another run of the simulator has found so far.
    pub findings: Vec<FindingReport>,
}

/// Why a run on the GPU ends early.
enum GpuFailure {
    InSource(Diagnostic),
    /// The fault is not the program's.
    OfDevice(String),
    Cancelled,
}

impl From<Diagnostic> for GpuFailure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::InSource(diagnostic)
    }
}

/// Runs a program. `goes_on` is awaited between slices of work, and false from it ends the run
/// with `None`.
pub async fn run(
    code: Rc<Code>,
    settings: Settings,
    options: GpuOptions,
    goes_on: impl AsyncFn() -> bool,
) -> Option<Report> {
    let rehearsal = rehearse(Machine::new(code.clone(), settings.clone()), &goes_on).await?;
    let findings =
        if options.findings.is_empty() { &rehearsal.report.findings } else { &options.findings };

    // The caller's run may be longer than the rehearsal, or not have got as far yet.
    let mut objection = danger(options.findings.iter().chain(&rehearsal.report.findings));
    if objection.is_none() && settings.gpu.is_lockstep() && race(findings).is_none() {
        let gpu = Gpu { arch: FIRST_INDEPENDENT_ARCH, ..settings.gpu };
        let independent = Machine::new(code.clone(), Settings { gpu, ..settings.clone() });
        objection = reliance_on_lockstep(&rehearse(independent, &goes_on).await?.report.findings);
    }

    let mut machine = Machine::new(code.clone(), Settings { is_external: true, ..settings });
    let mut report = match objection {
        Some(report) => report,
        None => match perform(&mut machine, &rehearsal, options.in_float, &goes_on).await {
            Ok(report) => report,
            Err(GpuFailure::InSource(diagnostic)) => {
                Report::of_diagnostics(&[diagnostic], &code.sources)
            }
            Err(GpuFailure::OfDevice(message)) => Report::of_refusal(message),
            Err(GpuFailure::Cancelled) => return None,
        },
    };

    report.backend = "webgpu".into();
    if !findings.is_empty() {
        report.findings.clone_from(findings);
    }
    report.launches = rehearsal.report.launches;
    Some(report)
}

/// Runs the host in the interpreter and each launch on the GPU, and compares with the rehearsal.
async fn perform(
    machine: &mut Machine,
    rehearsal: &Rehearsal,
    in_float: bool,
    goes_on: &impl AsyncFn() -> bool,
) -> Result<Report, GpuFailure> {
    let mut launcher = Launcher::new(machine.code.clone(), in_float).await?;
    let mut checkers = Checkers::new(machine);
    let mut arrays = compare::NamedArrays::of_globals(&machine.code);
    let mut heap = None;
    while !machine.is_over() {
        machine.run(SLICE, &mut checkers);
        if let Some(launch) = machine.take_launch() {
            arrays.add_arguments(&machine.code, &launch);
            launcher.launch(machine, &launch).await?;
            heap = (!machine.has_queued_launch()).then(|| machine.heap().clone());
        }
        if !goes_on().await {
            return Err(GpuFailure::Cancelled);
        }
    }

    let mut report = Report::of_run(machine, &mut checkers);
    let mut real = launcher.finish();
    let simulated = &rehearsal.report;
    real.simulated_stdout = simulated.exit_code.map(|_| simulated.stdout.clone());
    if let Some(simulated) = &rehearsal.heap
        && let Some(heap) = &heap
    {
        real.buffers = arrays.compare(simulated, heap, &rehearsal.report.findings);
    }
    report.webgpu = Some(real);
    Ok(report)
}
