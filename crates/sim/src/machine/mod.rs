//! The whole computer. It runs in slices, can stop anywhere, and a clone of it is a checkpoint.

mod over_budget;
mod progress;

use std::rc::Rc;

pub use self::progress::{ProgressEstimator, RunProgress};
use crate::bus::Bus;
use crate::code::Code;
use crate::device::{Device, Grid, GridOutcome, PersistentState};
use crate::event::{Event, Observer};
use crate::finding::{Explanation, FindingKind};
use crate::host::{Halt, Host, HostContext, ProgramOutput};
use crate::memory::Heap;
use crate::settings::Settings;

/// The work that a run may do at a patience of 1, counted in host instructions.
const WORK_BUDGET: u64 = 5_000_000_000;
/// After each stretch of this much work, a launch is stopped if it is far too long for the budget.
const LOOK_AHEAD_WORK: u64 = 150_000_000;
/// The work of starting and ending a launch that a kernel has made.
const CHILD_WORK: u64 = 5_000;

/// Whether a run can go on, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MachineStatus {
    Running,
    /// An observer asked for a pause.
    Paused,
    Exited(i32),
    /// The run could go on with more [`Settings::patience`].
    OverBudget,
    /// A deadlock, or a limit that no patience helps with.
    Stopped,
}

/// The host, the GPU and their memory, in the middle of running one program.
#[derive(Clone)]
pub struct Machine {
    pub code: Rc<Code>,
    pub settings: Rc<Settings>,
    pub(crate) heap: Heap,
    pub(crate) host: Host,
    pub(crate) device: Device,
    pub output: ProgramOutput,
    /// Why the host is not running.
    halt: Option<Halt>,
    /// The work done so far, counted in host instructions.
    pub work: u64,
    status: MachineStatus,
}

impl Machine {
    pub fn new(code: Rc<Code>, settings: Settings) -> Self {
        let mut heap = Heap::new(&code);
        let host = Host::new(&code, &mut heap, &settings);
        Self {
            code,
            settings: Rc::new(settings),
            heap,
            host,
            device: Device::default(),
            output: ProgramOutput::default(),
            halt: None,
            work: 0,
            status: MachineStatus::Running,
        }
    }

    pub fn status(&self) -> MachineStatus {
        self.status
    }

    /// The launch that is running.
    pub fn grid(&self) -> Option<&Grid> {
        self.device.running.as_deref()
    }

    /// The last launch as it was when an error aborted it, if one did.
    pub fn aborted_grid(&self) -> Option<&Grid> {
        self.device.aborted.as_deref()
    }

    pub fn launches_started(&self) -> u32 {
        self.device.launches_started
    }

    /// What kernels have printed and the host has yet to show.
    pub fn buffered_output(&self) -> &[u8] {
        &self.device.printed.text
    }

    pub fn is_over(&self) -> bool {
        !matches!(self.status, MachineStatus::Running | MachineStatus::Paused)
    }

    /// Lets a run that is over its budget go on.
    pub fn set_patience(&mut self, patience: u64) {
        if patience != self.settings.patience {
            Rc::make_mut(&mut self.settings).patience = patience;
            if self.status == MachineStatus::OverBudget {
                self.status = MachineStatus::Running;
            }
        }
    }

    /// Does about `work` more. How a run is cut into slices makes no difference to it.
    pub fn run(&mut self, work: u64, observer: &mut dyn Observer) -> MachineStatus {
        if self.status == MachineStatus::Paused {
            self.status = MachineStatus::Running;
        }
        let budget = WORK_BUDGET.saturating_mul(self.settings.patience);
        let until = self.work.saturating_add(work).min(budget);
        while self.status == MachineStatus::Running && self.work < until {
            match self.halt {
                None => self.run_host(until - self.work, observer),
                Some(Halt::Stopped) => self.status = MachineStatus::Stopped,
                Some(_) if !self.device.is_idle() => self.run_device_until(until, budget, observer),
                Some(Halt::Exit(code)) => self.exit(code, observer),
                Some(Halt::Wait | Halt::Synchronize | Halt::Poll) => self.halt = None,
                Some(Halt::Input) => {
                    self.halt = None;
                    self.status = MachineStatus::Paused;
                }
            }
            if self.device.running.is_none() {
                for span in self.device.streams.spans.drain(..) {
                    observer.on(&Event::Spent(&span));
                }
            }
        }
        if self.status == MachineStatus::Running && self.work >= budget {
            self.give_up(None, observer);
        }
        self.status
    }

    fn run_host(&mut self, work: u64, observer: &mut dyn Observer) {
        let Self { host, code, settings, heap, device, output, .. } = self;
        let mut process =
            HostContext { host, code, settings, heap, device, output, observer, extra_work: 0 };
        let mut fuel = work;
        self.halt = process.run(&mut fuel).err();
        self.work += work - fuel + process.extra_work;
    }

    /// Runs the GPU, and now and then looks whether its launch can end within the budget.
    fn run_device_until(&mut self, until: u64, budget: u64, observer: &mut dyn Observer) {
        let next_look = (self.work + 1).next_multiple_of(LOOK_AHEAD_WORK);
        self.run_device(until.min(next_look) - self.work, observer);
        if self.work >= next_look
            && self.status == MachineStatus::Running
            && self.is_hopeless(budget)
        {
            self.give_up(None, observer);
        }
    }

    fn run_device(&mut self, work: u64, observer: &mut dyn Observer) {
        let device = &mut self.device;
        let Some(grid) = &mut device.running else { return self.start_next_launch(observer) };
        let before = grid.state.work;
        let outcome = grid.advance(
            work,
            &self.code,
            &self.settings,
            &mut self.heap,
            &mut device.printed,
            observer,
        );
        self.work += grid.state.work - before;

        match outcome {
            GridOutcome::OutOfFuel => {}
            GridOutcome::Paused => self.status = MachineStatus::Paused,
            GridOutcome::Finished => self.end_launch(observer),
            GridOutcome::Failed(error) => {
                device.failure = Some(error);
                self.end_launch(observer);
            }
            // The kernel may be waiting for the host, which is only polling.
            GridOutcome::Stuck if self.halt == Some(Halt::Poll) => {
                grid.state.progress += 1;
                self.halt = None;
            }
            GridOutcome::Stuck => {
                grid.report_deadlock(&self.code, observer);
                self.status = MachineStatus::Stopped;
            }
            GridOutcome::Endless(warp) => self.give_up(Some(warp), observer),
            GridOutcome::Stopped => self.status = MachineStatus::Stopped,
        }
    }

    fn start_next_launch(&mut self, observer: &mut dyn Observer) {
        let device = &mut self.device;
        let bus = Bus::of(&self.settings.gpu);
        let Some(launch) = device.next_launch(&mut self.heap, &bus) else { return };
        if self.settings.is_external {
            device.external = Some(launch);
            self.status = MachineStatus::Paused;
            return;
        }
        if device.failure.is_some() {
            return;
        }

        let is_awaited = matches!(self.halt, Some(Halt::Synchronize | Halt::Exit(_)));
        let placement = &device.place_launch(&launch, is_awaited);
        let compiled = device.plans.compiled(launch.kernel, &self.code, &self.settings).clone();
        let lasting = device
            .lasting
            .take()
            .unwrap_or_else(|| PersistentState::new(&self.code, &self.settings));
        let Some(grid) = Grid::new(
            launch.clone(),
            compiled,
            lasting,
            &self.code,
            &self.settings,
            &mut self.heap,
            placement.start.ns,
        ) else {
            observer.fault(FindingKind::Limit, &[launch.pc], &|| {
                Explanation::new(
                    "This kernel has too many variables to simulate for so many threads.",
                    "Launch fewer threads.",
                )
            });
            self.status = MachineStatus::Stopped;
            return;
        };

        device.running = Some(Box::new(grid));
        device.launches_started = launch.index + 1;
        if observer.on(&Event::LaunchStarted { launch: &launch, placement }) {
            self.status = MachineStatus::Paused;
        }
    }

    fn end_launch(&mut self, observer: &mut dyn Observer) {
        let Some(mut grid) = self.device.running.take() else { return };
        self.device.lasting = Some(grid.take_lasting());
        let cost = grid.cost(&self.settings.gpu);

        let launch = &grid.setup.launch;
        let pages = &mut grid.state.managed_pages;
        pages.migrate(&mut self.heap, &Bus::of(&self.settings.gpu));
        self.device.streams.delay(launch.stream, pages.migration_ns);
        self.device.complete_launch(launch, cost, &mut self.heap);

        let children = self.device.adopt_children(&mut grid, &self.code, &self.settings);
        self.work += CHILD_WORK * children as u64;
        if observer.on(&Event::LaunchEnded(&grid)) {
            self.status = MachineStatus::Paused;
        }
        self.device.aborted = self.device.failure.map(|_| grid);
    }

    fn exit(&mut self, code: i32, observer: &mut dyn Observer) {
        if let Some(places) = self.device.printed.first {
            observer.fault(FindingKind::LostOutput, &places, &|| {
                let message = "The program ends while this `printf`'s text is still in the GPU's \
                    buffer, so it is never shown.";
                let hint = "Call `cudaDeviceSynchronize()` after the launch.";
                Explanation::new(message, hint)
                    .labelled(["prints into a buffer", "nothing waits for this launch"])
            });
        }
        self.status = MachineStatus::Exited(code);
    }
}
