//! Makes a grid of a launch, and takes back what outlasts it.

use std::array::from_fn;
use std::rc::Rc;

use warpscope_timing::{Balance, MemorySystem, Plan, Tally};

use super::{Grid, GridContext, GridState};
use crate::code::{Code, FunctionCode, Pc, Processor, Reg};
use crate::device::habit::Habits;
use crate::device::library::ChildLaunches;
use crate::device::managed::ManagedPages;
use crate::device::sample::{Companions, should_sample, sm_groups, try_sharing};
use crate::device::sm::Sm;
use crate::device::{CompiledKernel, KernelOutput, Launch, PersistentState};
use crate::event::Unobserved;
use crate::exec::Row;
use crate::gpu::{Gpu, WARP_SIZE};
use crate::memory::{Heap, MAX_BYTES};
use crate::random::Random;
use crate::settings::Settings;

/// What stays the same throughout a launch.
pub struct LaunchSetup {
    pub launch: Rc<Launch>,
    pub kernel: FunctionCode,
    pub plan: Rc<Plan>,
    /// The kernel's blocks may wait for each other.
    pub may_wait: bool,
    pub constants: Rc<Vec<Row<WARP_SIZE>>>,
    /// `threadIdx` along each axis, for each warp of a block.
    pub thread_indices: Vec<[Row<WARP_SIZE>; 3]>,
    /// How many blocks an SM holds at one time.
    pub slots_per_sm: usize,
    /// Bytes that each warp may use for registers.
    pub room: u64,
    /// The GPU's cycle counter when the launch began.
    pub first_cycle: u64,
    order: StartOrder,
}

/// The `n`th block to start is number `(n * stride + first) % count`.
#[derive(Clone, Copy)]
struct StartOrder {
    stride: u64,
    first: u64,
}

impl LaunchSetup {
    pub fn starts_in_order(&self) -> bool {
        self.order.stride == 1 && self.order.first == 0
    }

    /// The block that is the `turn`th to start.
    pub fn block_at(&self, turn: u64) -> Option<u64> {
        let count = self.launch.grid.volume();
        if turn >= count {
            return None;
        }
        let StartOrder { stride, first } = self.order;
        let unwrapped = u128::from(turn) * u128::from(stride) + u128::from(first);
        Some((unwrapped % u128::from(count)) as u64)
    }
}

/// How much of a launch is on the GPU at one time.
#[derive(Clone, Copy)]
struct Residency {
    sms: usize,
    slots_per_sm: usize,
}

impl Residency {
    fn of(launch: &Launch, gpu: &Gpu) -> Self {
        let blocks = launch.grid.volume();
        let sms = blocks.min(gpu.sms.into());
        let slots_per_sm = blocks.div_ceil(sms).min(launch.occupancy.blocks_per_sm.into());
        Self { sms: sms as usize, slots_per_sm: slots_per_sm as usize }
    }
}

impl Grid {
    /// `None` if the registers of the resident warps would not fit in the simulator's memory.
    pub(crate) fn new(
        launch: Rc<Launch>,
        CompiledKernel { plan, may_wait }: CompiledKernel,
        PersistentState { addresses, mut constants, patterns, timed_instructions }: PersistentState,
        code: &Code,
        settings: &Settings,
        heap: &mut Heap,
        start_ns: u64,
    ) -> Option<Self> {
        let gpu = &settings.gpu;
        let kernel = code.function(launch.kernel, Processor::Device)?.clone();
        let residency = Residency::of(&launch, gpu);
        let resident_warps = residency.sms * residency.slots_per_sm * launch.warps_per_block();
        let room = MAX_BYTES / resident_warps as u64;
        if u64::from(kernel.rows) * size_of::<Row<WARP_SIZE>>() as u64 > room {
            return None;
        }

        write_launch_constants(Rc::make_mut(&mut constants).as_mut_slice(), &launch, &kernel);
        let mut random = Random::new(settings.seed, launch.index);
        let (stride, first) = random.permutation(launch.grid.volume());
        let setup = LaunchSetup {
            thread_indices: thread_indices(&launch),
            launch,
            kernel,
            plan,
            may_wait,
            constants,
            slots_per_sm: residency.slots_per_sm,
            room,
            first_cycle: gpu.cycles(start_ns),
            order: StartOrder { stride, first },
        };
        let mut state = GridState {
            started_blocks: 0,
            finished_blocks: 0,
            progress: 1,
            random,
            memory: MemorySystem::new(gpu, addresses),
            tally: Tally::new(&setup.plan),
            patterns,
            habits: Habits::new(code.first_device_pc..code.instructions.len() as Pc),
            managed_pages: ManagedPages::default(),
            children: ChildLaunches::default(),
            issued: 0,
            timed_instructions,
            work: 0,
            work_allowed: 0,
            local_bytes: 0,
            effort: 0,
            is_long: false,
        };

        let mut context = GridContext {
            code,
            settings,
            setup: &setup,
            grid: &mut state,
            heap,
            printed: &mut KernelOutput::default(),
            observer: &mut Unobserved,
            is_followed: false,
            outcome: None,
        };
        let is_sampled = should_sample(&context);
        if is_sampled {
            try_sharing(&mut context);
        }
        state.is_long = is_sampled;

        let sms = timed_sms(&setup.launch, residency, is_sampled, gpu);
        let companions = is_sampled.then(|| {
            let balance = Balance::new(residency.sms, gpu.schedulers_per_sm);
            Companions::new(sms.len() * residency.slots_per_sm, balance)
        });
        Some(Self {
            setup: Rc::new(setup),
            state,
            sms,
            companions,
            horizon: 0,
            running_sm: 0,
            last_begun_sm: 0,
        })
    }

    /// Gives up what the next launch needs. What is left can still be looked at.
    pub(crate) fn take_lasting(&mut self) -> PersistentState {
        PersistentState {
            addresses: std::mem::take(&mut self.state.memory.addresses),
            constants: self.setup.constants.clone(),
            patterns: std::mem::take(&mut self.state.patterns),
            timed_instructions: self.state.timed_instructions,
        }
    }
}

/// Puts `blockDim`, `gridDim` and the kernel's arguments where its instructions read them.
fn write_launch_constants(
    constants: &mut [Row<WARP_SIZE>],
    launch: &Launch,
    kernel: &FunctionCode,
) {
    let dimensions = launch.block.0.iter().chain(&launch.grid.0);
    for (index, &value) in (Reg::DIMENSIONS.index()..).zip(dimensions) {
        constants[index] = [value; WARP_SIZE];
    }
    for (index, &value) in (kernel.parameters as usize..).zip(&launch.arguments) {
        constants[index] = [value; WARP_SIZE];
    }
}

fn thread_indices(launch: &Launch) -> Vec<[Row<WARP_SIZE>; 3]> {
    let of_warp = |warp: usize| {
        let lanes: [_; WARP_SIZE] =
            from_fn(|lane| launch.block.coordinates((warp * WARP_SIZE + lane) as u64));
        from_fn(|axis| lanes.map(|coordinates| coordinates[axis]))
    };
    (0..launch.warps_per_block()).map(of_warp).collect()
}

/// One SM for each group, with no blocks yet.
fn timed_sms(launch: &Launch, residency: Residency, is_sampled: bool, gpu: &Gpu) -> Vec<Sm> {
    let Residency { sms, slots_per_sm } = residency;
    let shared_bytes = slots_per_sm as u32 * (launch.demand.shared_bytes + gpu.reserved_shared());
    let new_sm = |(index, group)| {
        let slots = index * slots_per_sm..(index + 1) * slots_per_sm;
        Sm::new(group, slots, launch.warps_per_block(), shared_bytes, gpu)
    };
    sm_groups(sms, is_sampled).into_iter().enumerate().map(new_sm).collect()
}
