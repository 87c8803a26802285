//! A running launch: hands blocks to SMs, and advances the SMs through time.

use std::array::from_fn;
use std::rc::Rc;

use strum::VariantArray;

use super::counters::Tally;
use super::pattern::Patterns;
use super::schedule::NEVER;
use super::sm::Sm;
use super::timing::{self, Cost, Pipe};
use super::{Block, Launch, Printed, stuck};
use crate::code::{Code, FunctionCode, Instruction, Processor, Reg, Unit};
use crate::error::CudaError;
use crate::event::Observer;
use crate::exec::Row;
use crate::finding::WarpId;
use crate::gpu::WARP_SIZE;
use crate::memory::{Heap, MAX_BYTES};
use crate::random::Random;
use crate::settings::Settings;

/// A launch keeps strictly to the order of cycles for this many instructions, which is all of one
/// that is small enough to watch whole. After that its warps have a lead, which is much faster.
const STRICT_INSTRUCTIONS: u64 = 50_000;
const LEAD_CYCLES: u64 = 32;
/// The turn of an SM that has nothing more to do with the others. It keeps one SM in the cache.
const LONG_TURN_CYCLES: u64 = 4096;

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
    pub constants: Vec<Row<WARP_SIZE>>,
    /// `threadIdx` along each axis, for each warp of a block.
    pub thread_indices: Vec<[Row<WARP_SIZE>; 3]>,
    pub costs: [Cost; Unit::VARIANTS.len()],
    pub sector_work: u64,
    pub units: Vec<Unit>,
    /// Bytes that each warp may use for registers and locals.
    pub room: u64,
    /// The GPU's cycle counter when the launch began.
    pub first_cycle: u64,
    /// Its blocks may talk to each other, through atomics or volatile accesses.
    may_signal: bool,
    /// Block `n` to start is number `(n * stride + first) % count`.
    order: (u64, u64),
}

/// What the SMs of a launch share.
#[derive(Clone)]
pub struct Across {
    pub started_blocks: u64,
    pub finished_blocks: u64,
    /// Changes whenever anything happens that a spinning thread could notice.
    pub progress: u64,
    /// The units that serialise global atomics, chosen by address.
    pub atomic_units: Vec<Pipe>,
    pub random: Random,
    pub patterns: Patterns,
    pub issued: u64,
    /// By how many cycles a warp may book its instructions ahead of the others.
    pub lead: u64,
}

/// Everything that an instruction can reach beyond its own SM.
pub struct Context<'a> {
    pub code: &'a Code,
    pub settings: &'a Settings,
    pub setup: &'a Setup,
    pub across: &'a mut Across,
    pub tally: &'a mut Tally,
    pub heap: &'a mut Heap,
    pub printed: &'a mut Printed,
    pub observer: &'a mut dyn Observer,
    /// The observer follows the SM that is running.
    pub is_followed: bool,
    /// Set to end [`Grid::advance`] after the current instruction.
    pub outcome: Option<Outcome>,
}

impl Setup {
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
    pub setup: Rc<Setup>,
    pub across: Across,
    pub tally: Tally,
    pub sms: Vec<Sm>,
    /// SMs take turns to run up to this cycle. No SM can see another's store sooner than that.
    horizon: u64,
    /// The SM that is running, and the last that has begun to run up to the horizon.
    turn: usize,
    last_begun: usize,
}

impl Grid {
    /// `None` if the registers of the resident warps would not fit in the simulator's memory.
    pub fn new(
        launch: Rc<Launch>,
        code: &Code,
        settings: &Settings,
        start_ns: u64,
    ) -> Option<Self> {
        let gpu = &settings.gpu;
        let kernel = code.function(launch.kernel, Processor::Device)?.clone();
        let mut constants = code.device_constants.clone();
        let dimensions = launch.block.0.iter().chain(&launch.grid.0);
        for (index, &value) in (Reg::DIMENSIONS.index()..)
            .zip(dimensions)
            .chain((kernel.parameters as usize..).zip(&launch.arguments))
        {
            constants[index] = [value; WARP_SIZE];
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
        let mut random = Random::new(settings.seed, launch.index);
        let setup = Setup {
            thread_indices: thread_indices.collect(),
            constants,
            kernel,
            costs: timing::costs(gpu),
            units: Unit::of_all(code),
            sector_work: timing::sector_work(gpu, sms as usize),
            room,
            first_cycle: start_ns * u64::from(gpu.clock_mhz) / 1000,
            may_signal: code.instructions[code.first_device_pc as usize..]
                .iter()
                .any(Instruction::signals),
            order: random.permutation(blocks),
            launch: launch.clone(),
        };
        Some(Self {
            setup: Rc::new(setup),
            across: Across {
                started_blocks: 0,
                finished_blocks: 0,
                progress: 1,
                atomic_units: vec![Pipe::default(); 256],
                random,

                patterns: Patterns::new(code),
                issued: 0,
                lead: 0,
            },
            sms: (0..sms as usize)
                .map(|index| Sm::new(index, slots as usize, launch.warps_per_block(), gpu))
                .collect(),
            tally: Tally::new(code),
            horizon: 0,
            turn: 0,
            last_begun: 0,
        })
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.sms.iter().flat_map(|sm| &sm.blocks)
    }

    /// Whether a block is sure not to have started. With a seed's order, no block is.
    pub fn is_yet_to_start(&self, block: u64) -> bool {
        self.across.started_blocks == 0
            || self.setup.order == (1, 0) && block >= self.across.started_blocks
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
        let sms = self.sms.iter().map(|sm| sm.busy_until.max(sm.pipes.global.free_at()));
        sms.chain(self.across.atomic_units.iter().map(|unit| unit.free_at())).fold(0, u64::max)
    }

    /// Issues up to `fuel` instructions.
    pub fn advance(
        &mut self,
        fuel: &mut u64,
        code: &Code,
        settings: &Settings,
        heap: &mut Heap,
        printed: &mut Printed,
        observer: &mut dyn Observer,
    ) -> Outcome {
        let mut context = Context {
            code,
            settings,
            setup: &self.setup,
            across: &mut self.across,
            tally: &mut self.tally,
            heap,
            printed,
            observer,
            is_followed: false,
            outcome: None,
        };
        if context.across.started_blocks == 0 {
            for slot in 0..self.sms[0].blocks.len() {
                self.sms.iter_mut().for_each(|sm| sm.start_block(slot, 0, &mut context));
            }
        }
        let last = settings.last_cycle.filter(|last| last.0 == self.setup.launch.index);
        let end = last.map_or(NEVER, |last| last.1 + 1);
        loop {
            self.sms[self.turn].run(self.horizon.min(end), fuel, &mut context);
            if let Some(outcome) = context.outcome {
                return outcome;
            } else if context.across.issued >= STRICT_INSTRUCTIONS {
                context.across.lead = LEAD_CYCLES;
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
            if context.across.finished_blocks == self.setup.launch.grid.volume() {
                return Outcome::Finished;
            } else if self.horizon >= end {
                return Outcome::Paused;
            }
            let progress = context.across.progress;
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
            let are_independent = context.across.lead > 0
                && !self.setup.may_signal
                && context.across.started_blocks == self.setup.launch.grid.volume();
            let turn = if are_independent { LONG_TURN_CYCLES } else { 1 };
            self.horizon =
                earliest.max(self.horizon) + turn.max(settings.gpu.global_latency.into());
            (self.turn, self.last_begun) = (0, 0);
        }
    }
}
