//! A running launch: hands blocks to SMs, and advances the SMs through time.

use std::array::from_fn;
use std::rc::Rc;

use warpscope_timing::{Balance, Counters, MemorySystem, NEVER, Plan, Tally, Usage};

use super::habit::Habits;
use super::library::Children;
use super::managed::ManagedPages;
use super::pattern::Patterns;
use super::sample::{Companions, should_sample, sm_groups};
use super::sm::Sm;
use super::{Compiled, Lasting, Launch, LaunchCost, Printed, stuck};
use crate::code::{Code, FunctionCode, Pc, Processor, Reg};
use crate::error::CudaError;
use crate::event::{Observer, Unobserved};
use crate::exec::Row;
use crate::finding::WarpId;
use crate::gpu::{Gpu, LAUNCH_OVERHEAD_NS, WARP_SIZE};
use crate::memory::{Heap, MAX_BYTES};
use crate::random::Random;
use crate::settings::Settings;

/// A launch keeps strictly to the order of cycles for this many instructions, which is all of one
/// that is small enough to watch whole. After that it counts as long, and takes quicker ways.
const STRICT_INSTRUCTIONS: u64 = 50_000;
/// The turn of an SM that has nothing more to do with the others. It keeps one SM in the cache.
const LONG_TURN_CYCLES: u64 = 4096;

/// Work is counted in host instructions. A warp's instruction takes about this many times as long.
pub const TIMED_WORK: u64 = 16;
pub const UNTIMED_WORK: u64 = 4;

/// Why [`Grid::advance`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    OutOfFuel,
    /// An observer asked for it.
    Paused,
    Finished,
    /// CUDA aborts the kernel, and the host goes on with this error.
    Failed(CudaError),
    /// No thread can ever make progress.
    Stuck,
    /// This warp has run for longer than any should.
    Endless(WarpId),
    /// A limit of the simulator was reached and reported.
    Stopped,
}

/// What stays the same throughout a launch.
pub struct Setup {
    pub launch: Rc<Launch>,
    pub kernel: FunctionCode,
    pub plan: Rc<Plan>,
    /// Its blocks may wait for each other.
    pub may_wait: bool,
    pub constants: Rc<Vec<Row<WARP_SIZE>>>,
    /// `threadIdx` along each axis, for each warp of a block.
    pub thread_indices: Vec<[Row<WARP_SIZE>; 3]>,
    /// Bytes that each warp may use for registers.
    pub room: u64,
    /// The GPU's cycle counter when the launch began.
    pub first_cycle: u64,
    /// Block `n` to start is number `(n * stride + first) % count`.
    order: (u64, u64),
}

/// What the SMs of a launch share.
#[derive(Clone)]
pub struct GridState {
    pub started_blocks: u64,
    pub finished_blocks: u64,
    /// Changes whenever anything happens that a spinning thread could notice.
    pub progress: u64,
    pub random: Random,
    pub memory: MemorySystem,
    pub tally: Tally,
    pub patterns: Patterns,
    pub habits: Habits,

    pub managed_pages: ManagedPages,
    pub children: Children,
    /// The instructions of bytecode that have run.
    pub issued: u64,
    /// Those that were timed, in this launch and the earlier ones.
    pub timed_instructions: u64,
    /// The work so far, and that at which the slice ends.
    pub work: u64,
    pub work_allowed: u64,
    /// The pages of locals that the resident warps have touched.
    pub local_bytes: u64,
    /// Fences and library calls, which are slow to simulate, weighed by how slow.
    pub effort: u64,
    /// Warps take longer turns, and execution runs ahead of timing.
    pub is_long: bool,
}

impl GridState {
    #[inline(always)]
    pub fn work_left(&self) -> u64 {
        self.work_allowed.saturating_sub(self.work)
    }
}

/// Everything that an instruction can reach beyond its own SM.
pub struct Context<'a> {
    pub code: &'a Code,
    pub settings: &'a Settings,
    pub setup: &'a Setup,
    pub grid: &'a mut GridState,

    pub heap: &'a mut Heap,
    pub printed: &'a mut Printed,
    pub observer: &'a mut dyn Observer,
    /// The observer follows the SM that is running.
    pub is_followed: bool,
    /// Set to end [`Grid::advance`] after the current instruction.
    pub outcome: Option<Outcome>,
}

impl Setup {
    pub fn starts_in_order(&self) -> bool {
        self.order == (1, 0)
    }

    /// The block that is the `turn`th to start.
    pub fn block_at(&self, turn: u64) -> Option<u64> {
        let (count, (stride, first)) = (self.launch.grid.volume(), self.order);
        (turn < count).then(|| {
            ((u128::from(turn) * u128::from(stride) + u128::from(first)) % u128::from(count)) as u64
        })
    }
}

#[derive(Clone)]
pub struct Grid {
    pub(crate) setup: Rc<Setup>,
    pub(crate) state: GridState,
    /// Those that are timed.
    pub(crate) sms: Vec<Sm>,
    /// Only in a launch that is timed on a sample.
    pub(super) companions: Option<Companions>,
    /// SMs take turns to run up to this cycle. No SM can see another's store sooner than that.
    horizon: u64,
    /// The SM that is running, and the last that has begun to run up to the horizon.
    turn: usize,
    last_begun: usize,
}

impl Grid {
    /// `None` if the registers of the resident warps would not fit in the simulator's memory.
    pub(crate) fn new(
        launch: Rc<Launch>,
        Compiled { plan, may_wait }: Compiled,
        Lasting { addresses, mut constants, patterns, timed_instructions }: Lasting,
        code: &Code,
        settings: &Settings,
        heap: &mut Heap,
        start_ns: u64,
    ) -> Option<Self> {
        let gpu = &settings.gpu;
        let kernel = code.function(launch.kernel, Processor::Device)?.clone();
        let bank = Rc::make_mut(&mut constants);
        let dimensions = launch.block.0.iter().chain(&launch.grid.0);
        for (index, &value) in (Reg::DIMENSIONS.index()..)
            .zip(dimensions)
            .chain((kernel.parameters as usize..).zip(&launch.arguments))
        {
            bank[index] = [value; WARP_SIZE];
        }
        let thread_indices = (0..launch.warps_per_block()).map(|warp| {
            let lanes: [_; WARP_SIZE] =
                from_fn(|lane| launch.block.coordinates((warp * WARP_SIZE + lane) as u64));
            from_fn(|axis| lanes.map(|coordinates| coordinates[axis]))
        });

        let blocks = launch.grid.volume();
        let sms = blocks.min(gpu.sms.into());
        let slots = blocks.div_ceil(sms).min(launch.occupancy.blocks_per_sm.into());
        let room = MAX_BYTES / (sms * slots * launch.warps_per_block() as u64);
        if u64::from(kernel.rows) * size_of::<Row<WARP_SIZE>>() as u64 > room {
            return None;
        }
        let shared_bytes = slots as u32 * (launch.demand.shared_bytes + gpu.reserved_shared());
        let mut random = Random::new(settings.seed, launch.index);
        let setup = Setup {
            thread_indices: thread_indices.collect(),
            constants,
            kernel,
            plan: plan.clone(),
            may_wait,
            room,
            first_cycle: gpu.cycles(start_ns),
            order: random.permutation(blocks),
            launch: launch.clone(),
        };
        let mut state = GridState {
            started_blocks: 0,
            finished_blocks: 0,
            progress: 1,
            random,
            memory: MemorySystem::new(gpu, addresses),
            tally: Tally::new(&plan),
            patterns,
            habits: Habits::new(code.first_device_pc..code.instructions.len() as Pc),
            managed_pages: ManagedPages::default(),
            children: Children::default(),
            issued: 0,
            timed_instructions,
            work: 0,
            work_allowed: 0,
            local_bytes: 0,
            effort: 0,
            is_long: false,
        };
        let is_sampled = should_sample(&mut Context {
            code,
            settings,
            setup: &setup,
            grid: &mut state,
            heap,
            printed: &mut Printed::default(),
            observer: &mut Unobserved,
            is_followed: false,
            outcome: None,
        });
        state.is_long = is_sampled;

        let (slots, warps) = (slots as usize, launch.warps_per_block());
        let groups = sm_groups(sms as usize, is_sampled);
        let companions = is_sampled.then(|| {
            Companions::new(groups.len() * slots, Balance::new(sms as usize, gpu.schedulers_per_sm))
        });
        let timed_sms = groups.into_iter().enumerate().map(|(index, group)| {
            Sm::new(group, index * slots..(index + 1) * slots, warps, shared_bytes, gpu)
        });
        Some(Self {
            setup: Rc::new(setup),
            state,
            sms: timed_sms.collect(),
            companions,
            horizon: 0,
            turn: 0,
            last_begun: 0,
        })
    }

    /// Gives up what the next launch needs. What is left can still be looked at.
    pub(crate) fn take_lasting(&mut self) -> Lasting {
        Lasting {
            addresses: std::mem::take(&mut self.state.memory.addresses),
            constants: self.setup.constants.clone(),
            patterns: std::mem::take(&mut self.state.patterns),
            timed_instructions: self.state.timed_instructions,
        }
    }

    /// No SM has run past this cycle.
    pub fn horizon(&self) -> u64 {
        self.horizon
    }

    /// Every SM has run up to this cycle.
    pub fn floor(&self) -> u64 {
        self.sms.iter().map(Sm::next_cycle).min().unwrap_or(NEVER)
    }

    /// The cycles so far, or in all once it has finished.
    pub fn cycles(&self) -> u64 {
        let sms = self.sms.iter().map(|sm| sm.busy_until.max(sm.timing.drained_at()));
        (sms.fold(self.state.memory.drained_at(), u64::max) as f64 * self.stretch()) as u64
    }

    /// How much longer the whole launch takes than its timed blocks.
    fn stretch(&self) -> f64 {
        self.companions.as_ref().map_or(1.0, Companions::stretch)
    }

    /// The cycles for which each SM had a block, added up.
    pub(crate) fn sm_cycles(&self) -> u64 {
        let cycles: u64 = self.sms.iter().map(|sm| sm.busy_until * sm.group.sms.len() as u64).sum();
        (cycles as f64 * self.stretch()) as u64
    }

    /// Its duration as Nsight Compute would report it.
    pub(crate) fn nanoseconds(&self, gpu: &Gpu) -> u64 {
        let simulated = LAUNCH_OVERHEAD_NS + gpu.nanoseconds(self.cycles());
        self.setup.launch.estimated_ns.unwrap_or(simulated)
    }

    /// The counters of each of the user's instructions so far.
    pub(crate) fn counters(&self) -> Vec<(Pc, Counters)> {
        let timed_cycles: u64 = self.sms.iter().map(|sm| sm.busy_until).sum();
        let stall_scale = self.sm_cycles().max(1) as f64 / timed_cycles.max(1) as f64;
        self.state.tally.by_instruction(&self.setup.plan, stall_scale)
    }

    pub(crate) fn usage(&self) -> Usage {
        self.state.memory.complete(self.state.tally.usage(&self.setup.plan))
    }

    /// Its share of the GPU is that of the room, the schedulers, a pipe or the memory, whichever is most.
    pub(crate) fn cost(&self, gpu: &Gpu) -> LaunchCost {
        let launch = &self.setup.launch;
        let cycles = self.cycles().max(1);
        let room =
            launch.grid.volume() as f64 / f64::from(gpu.sms * launch.occupancy.blocks_per_sm);
        let issue_cycles: u64 =
            self.counters().iter().map(|(_, counters)| counters.issue_cycles).sum();
        let pipe_cycles = self.state.tally.busiest_pipe_cycles(&self.setup.plan);
        let busiest = self
            .state
            .memory
            .busiest_cycles()
            .max(issue_cycles.max(pipe_cycles) / u64::from(gpu.sms * gpu.schedulers_per_sm));
        let share = room.max(busiest as f64 / cycles as f64).min(1.0);
        LaunchCost { nanoseconds: self.nanoseconds(gpu), share }
    }

    /// Does about `work` more.
    pub(crate) fn advance(
        &mut self,
        work: u64,
        code: &Code,
        settings: &Settings,
        heap: &mut Heap,
        printed: &mut Printed,
        observer: &mut dyn Observer,
    ) -> Outcome {
        self.state.work_allowed = self.state.work + work;
        let mut context = Context {
            code,
            settings,
            setup: &self.setup,
            grid: &mut self.state,

            heap,
            printed,
            observer,
            is_followed: false,
            outcome: None,
        };
        if context.grid.started_blocks == 0 {
            for slot in 0..self.sms[0].blocks.len() {
                for sm in &mut self.sms {
                    sm.start_block(slot, None, &mut context);
                }
            }
        }
        let last = settings.last_cycle.filter(|last| last.0 == self.setup.launch.index);
        let end = last.map_or(NEVER, |last| last.1 + 1);
        loop {
            if let Some(companions) = &mut self.companions {
                companions.run(&mut context);
            }
            let sm = &mut self.sms[self.turn];
            sm.run(self.horizon.min(end), &mut context);
            let ended = sm.take_ended();
            if let (Some((block, cycle, l2_uses)), Some(companions)) = (ended, &mut self.companions)
            {
                let addresses = &mut context.grid.memory.addresses;
                companions.follow(block, cycle, addresses.l2_clock());
                addresses.expect_companions(l2_uses, block.companions().len() as u32 + 1);
            }
            if let Some(outcome) = context.outcome {
                return outcome;
            } else if ended.is_some() {
                continue;
            } else if context.grid.issued >= STRICT_INSTRUCTIONS {
                context.grid.is_long = true;
            }
            if self.last_begun + 1 < self.sms.len() {
                (self.turn, self.last_begun) = (self.last_begun + 1, self.last_begun + 1);
                continue;
            }
            // The next block goes to the SM that has room first in time, not in the order of turns.
            let vacancies =
                self.sms.iter().zip(0..).filter_map(|(sm, index)| Some((sm.vacated_at()?, index)));
            if let Some((_, index)) = vacancies.min() {
                self.sms[index].refill(&mut context);
                self.turn = index;
                continue;
            }
            if context.grid.finished_blocks == self.setup.launch.grid.volume() {
                return Outcome::Finished;
            } else if self.horizon >= end {
                return Outcome::Paused;
            }
            let progress = context.grid.progress;
            if self
                .sms
                .iter()
                .flat_map(|sm| &sm.blocks)
                .all(|block| stuck::is_stuck(block, progress))
            {
                let released = self
                    .sms
                    .iter_mut()
                    .fold(false, |any, sm| sm.release_held(self.horizon, &mut context) | any);
                if !released {
                    return Outcome::Stuck;
                }
            }
            let earliest = self.sms.iter().map(Sm::next_cycle).min().unwrap_or(NEVER);
            context.grid.memory.advance_to(earliest);
            let are_independent = context.grid.is_long
                && !self.setup.plan.may_signal
                && context.grid.memory.is_quiet()
                && context.grid.started_blocks == self.setup.launch.grid.volume();
            let turn = if are_independent { LONG_TURN_CYCLES } else { 1 };
            self.horizon =
                earliest.max(self.horizon) + turn.max(settings.gpu.global_latency.into());
            (self.turn, self.last_begun) = (0, 0);
        }
    }
}
