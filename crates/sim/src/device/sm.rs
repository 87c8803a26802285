//! One SM: it gives turns to its warps in order of time, and looks after their blocks.

use std::ops::Range;

use warpscope_timing::memory::SendingSm;
use warpscope_timing::{NEVER, ReadyCycle, SmTiming, Stall, WarpQueue};

use super::Block;
use super::execute::Execution;
use super::grid::{GridContext, GridOutcome, TIMED_WORK};
use super::sample::{Companion, SmGroup};
use super::turn::{ExecutedInstruction, TurnEnd, TurnLimits};
use crate::gpu::Gpu;

/// In a long launch, a turn takes in the steps of this many cycles.
const LEAD_CYCLES: u64 = 32;
/// A seed delays a warp that wakes by up to this many latencies of global memory.
const LONGEST_DELAY_LATENCIES: u32 = 4;

/// The warp that has a place in the queue.
#[derive(Clone, Copy)]
struct Occupant {
    /// The slot of the warp's block.
    slot: u8,
    /// The warp's number in its block.
    number: u8,
    scheduler: u8,
}

/// A slot whose block has ended.
#[derive(Clone, Copy)]
struct Vacancy {
    slot: usize,
    /// The cycle from which the slot is free.
    cycle: u64,
}

/// A timed block that has just ended.
pub(super) struct EndedBlock<'a> {
    pub block: &'a Block,
    /// The cycle after the block's last.
    pub cycle: u64,
}

/// One streaming multiprocessor, with its resident blocks.
#[derive(Clone)]
pub struct Sm {
    /// The SMs that this one stands for.
    pub(super) group: SmGroup,
    pub blocks: Vec<Block>,
    /// By place in the queue.
    occupants: Vec<Occupant>,
    queue: WarpQueue,
    pub(super) timing: SmTiming,
    /// The cycle after the SM's last instruction.
    pub busy_until: u64,
    /// The slot that a waiting block of the grid is to take.
    vacated: Option<Vacancy>,
    /// The slot whose block has just ended, until the grid has heard of it.
    ended: Option<Vacancy>,
}

impl Sm {
    pub(super) fn new(
        group: SmGroup,
        slots: Range<usize>,
        warps_per_block: usize,
        shared_bytes: u32,
        gpu: &Gpu,
    ) -> Self {
        let mut blocks = vec![Block::default(); slots.len()];
        for (block, slot) in blocks.iter_mut().zip(slots) {
            block.state.sm = group.timed;
            block.state.slot = slot;
        }

        let schedulers = gpu.schedulers_per_sm as usize;
        let warps = blocks.len() * warps_per_block;
        let occupant = |place: usize| Occupant {
            slot: (place / warps_per_block) as u8,
            number: (place % warps_per_block) as u8,
            scheduler: (place % schedulers) as u8,
        };
        Self {
            group,
            blocks,
            occupants: (0..warps).map(occupant).collect(),
            queue: WarpQueue::new(warps),
            timing: SmTiming::new(gpu, shared_bytes),
            busy_until: 0,
            vacated: None,
            ended: None,
        }
    }

    pub(super) fn next_cycle(&self) -> u64 {
        let (next_turn, _) = self.queue.first();
        next_turn.min(self.vacated_at().unwrap_or(NEVER))
    }

    /// The cycle from which the SM has room for a waiting block. It stands still until it has one.
    pub(super) fn vacated_at(&self) -> Option<u64> {
        self.vacated.map(|vacancy| vacancy.cycle)
    }

    pub(super) fn take_ended(&mut self) -> Option<EndedBlock<'_>> {
        let Vacancy { slot, cycle } = self.ended.take()?;
        Some(EndedBlock { block: &self.blocks[slot], cycle })
    }

    /// Starts the next block of the grid in the slot that was vacated.
    pub(super) fn refill(&mut self, context: &mut GridContext) {
        if let Some(Vacancy { slot, cycle }) = self.vacated.take() {
            self.start_block(slot, Some(cycle), context);
        }
    }

    /// Gives a free slot the next block of the grid, if there is one, and the same slot of each
    /// other SM of the group too.
    pub(super) fn start_block(
        &mut self,
        slot: usize,
        vacated_at: Option<u64>,
        context: &mut GridContext,
    ) {
        if !context.has_waiting_blocks() {
            return;
        }

        let setup = context.setup;
        let block = &mut self.blocks[slot];
        let waiting = (context.grid.started_blocks..).map_while(|turn| setup.block_at(turn));
        let dealt = self.group.sms.clone().zip(waiting).map(|(sm, block)| Companion { block, sm });
        let companions = &mut block.state.companions;
        companions.clear();
        companions.extend(dealt);
        context.grid.started_blocks += companions.len() as u64;
        // At the end of the grid, the blocks may run out before the timed SM's turn.
        let place = (self.group.timed - self.group.sms.start).min(companions.len() - 1);
        let index = companions.remove(place).block;

        let warps = setup.launch.warps_per_block();
        let cycle = self.timing.dispatch(&context.settings.gpu, vacated_at, warps);
        block.state.is_first_in_slot = vacated_at.is_none();
        block.start(index, cycle, context);
        self.wake_block(slot, ReadyCycle::at(cycle, Stall::Wait), context);
    }

    /// Lets a block's warps issue again from `ready` on. A seed makes each of them start late.
    fn wake_block(&mut self, slot: usize, ready: ReadyCycle, context: &mut GridContext) {
        let longest_delay = LONGEST_DELAY_LATENCIES * context.settings.gpu.global_latency;
        let warps = &mut self.blocks[slot].warps;
        for (place, warp) in (slot * warps.len()..).zip(warps) {
            let delay = context.grid.random.delay(longest_delay);
            warp.timing.wake(ReadyCycle::at(ready.cycle() + delay, ready.stall()));
            self.queue.set(place, if warp.can_issue() { warp.ready().cycle() } else { NEVER });
        }
    }

    /// Ends every hold, because nothing else can run. Tells whether there was one.
    pub(super) fn release_held(&mut self, cycle: u64, context: &mut GridContext) -> bool {
        let mut has_released = false;
        for slot in 0..self.blocks.len() {
            if self.blocks[slot].release_held() {
                self.wake_block(slot, ReadyCycle::at(cycle, Stall::NotSelected), context);
                has_released = true;
            }
        }
        has_released
    }

    /// Issues instructions until `horizon`, until there is an outcome, or until a block has ended.
    #[inline(never)]
    pub(super) fn run(&mut self, horizon: u64, context: &mut GridContext) {
        context.is_followed = context.observer.follows(self.blocks[0].state.sm);

        while context.outcome.is_none() && self.vacated.is_none() && self.ended.is_none() {
            let (now, place) = self.queue.first();
            if now >= horizon {
                return;
            }
            if context.grid.work_left() == 0 {
                context.outcome = Some(GridOutcome::OutOfFuel);
                return;
            }
            let lead = if context.grid.is_long { LEAD_CYCLES } else { 0 };
            self.give_turn(place, now, (now + lead).min(horizon - 1), context);
        }
    }

    /// A turn that is interrupted leaves its warp first in the queue, and so goes on next time.
    #[inline(always)]
    fn give_turn(&mut self, place: usize, now: u64, last_cycle: u64, context: &mut GridContext) {
        let occupant = self.occupants[place];
        let slot = usize::from(occupant.slot);
        let number = usize::from(occupant.number);
        let block = &mut self.blocks[slot];
        context.grid.memory.sender =
            SendingSm { sm: self.group.timed as u8, weight: block.weight() };
        let addresses = &mut context.grid.memory.addresses;
        addresses.set_running_block(block.state.slot, block.state.l2_clock_at_start);

        let warp = &mut block.warps[number];
        let issued_before = warp.issued;
        let allowed = if context.is_followed || warp.hold.is_some() {
            1
        } else {
            context.grid.work_left().div_ceil(TIMED_WORK)
        };
        let budget_left = context.settings.warp_budget().saturating_sub(issued_before);
        let last = issued_before + budget_left.clamp(1, allowed);

        let mut execution = Execution::new(context, &mut block.state, warp, number, last);
        let limits = TurnLimits { scheduler: occupant.scheduler.into(), now, last_cycle };
        let end = execution.take_turn(&mut self.timing, limits);
        let Execution { last_run: at, mask, taken, .. } = execution;

        let instructions = warp.issued - issued_before;
        let grid = &mut *context.grid;
        grid.issued += instructions;
        grid.timed_instructions += instructions;
        grid.work += instructions * TIMED_WORK;
        self.busy_until = self.busy_until.max(warp.waiting_since());

        match end {
            TurnEnd::Until(cycle) => self.queue.set(place, cycle),
            TurnEnd::Blocked => self.queue.set(place, NEVER),
            TurnEnd::Interrupted => {
                let cycle = warp.ready().cycle();
                self.attend(place, &ExecutedInstruction { at, mask, taken, cycle }, context);
            }
        }
    }

    /// Does what an instruction means beyond its warp.
    #[inline(never)]
    fn attend(&mut self, place: usize, executed: &ExecutedInstruction, context: &mut GridContext) {
        let occupant = self.occupants[place];
        let slot = usize::from(occupant.slot);
        let number = usize::from(occupant.number);
        let block = &mut self.blocks[slot];
        let warp = &mut block.warps[number];
        if warp.hold.is_some() {
            warp.approach_hold(Some(executed.at.pc), context.code);
        }
        if !warp.can_issue() {
            self.queue.set(place, NEVER);
        }

        let has_opened_barrier = block.attend(number, executed, context);
        if has_opened_barrier {
            self.wake_block(slot, ReadyCycle::at(executed.cycle, Stall::Barrier), context);
        } else if !block.is_resident() {
            let vacancy = Vacancy { slot, cycle: executed.cycle + 1 };
            self.busy_until = self.busy_until.max(vacancy.cycle);
            self.ended = Some(vacancy);
            self.vacated = context.has_waiting_blocks().then_some(vacancy);
        }
    }
}
