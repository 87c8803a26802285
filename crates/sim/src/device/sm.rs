//! One SM: it gives turns to its warps in order of time, and looks after their blocks.

use std::ops::Range;

use warpscope_timing::memory::Sender;
use warpscope_timing::{NEVER, Queue, Ready, SmTiming, Stall};

use super::Block;
use super::execute::Execution;
use super::grid::{Context, Outcome, TIMED_WORK};
use super::sample::{Companion, SmGroup};
use super::turn::{Executed, TurnEnd, TurnLimits};
use crate::gpu::Gpu;

/// In a long launch, a turn takes in the steps of this many cycles.
const LEAD_CYCLES: u64 = 32;

/// A warp's block slot, its number in the block, and its scheduler.
#[derive(Clone, Copy)]
struct Seat(u8, u8, u8);

#[derive(Clone)]
pub struct Sm {
    /// The SMs that it stands for.
    pub(super) group: SmGroup,
    pub blocks: Vec<Block>,
    /// By slot, how far its block has moved L2's clock by first uses of lines.
    l2_uses: Vec<u32>,
    /// By place in the queue.
    seats: Vec<Seat>,
    queue: Queue,
    pub(super) timing: SmTiming,
    /// The cycle after its last instruction.
    pub busy_until: u64,
    /// A slot whose block has just ended, and the cycle from which it is free.
    vacated: Option<(usize, u64)>,
    /// The same, until the grid has heard of it.
    ended: Option<(usize, u64)>,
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
        let seat = |place: usize| {
            let (slot, number) = (place / warps_per_block, place % warps_per_block);
            Seat(slot as u8, number as u8, (place % schedulers) as u8)
        };
        Self {
            group,
            l2_uses: vec![0; blocks.len()],
            blocks,
            seats: (0..warps).map(seat).collect(),
            queue: Queue::new(warps),
            timing: SmTiming::new(gpu, shared_bytes),
            busy_until: 0,
            vacated: None,
            ended: None,
        }
    }

    pub(super) fn next_cycle(&self) -> u64 {
        self.queue.first().0.min(self.vacated_at().unwrap_or(NEVER))
    }

    /// The cycle from which it has room for a waiting block. It stands still until it has got one.
    pub(super) fn vacated_at(&self) -> Option<u64> {
        self.vacated.map(|(_, cycle)| cycle)
    }

    /// The block that has just ended, the cycle after its last, and how far it has moved L2's clock.
    pub(super) fn take_ended(&mut self) -> Option<(&Block, u64, u32)> {
        let (slot, cycle) = self.ended.take()?;
        Some((&self.blocks[slot], cycle, std::mem::take(&mut self.l2_uses[slot])))
    }

    pub(super) fn refill(&mut self, context: &mut Context) {
        if let Some((slot, cycle)) = self.vacated.take() {
            self.start_block(slot, Some(cycle), context);
        }
    }

    /// Gives a free slot the next block of the grid, if there is one, and the same slot of each
    /// other SM of the group too.
    pub(super) fn start_block(
        &mut self,
        slot: usize,
        vacated_at: Option<u64>,
        context: &mut Context,
    ) {
        let (setup, block) = (context.setup, &mut self.blocks[slot]);
        let companions = &mut block.state.companions;
        let blocks = (context.grid.started_blocks..).map_while(|turn| setup.block_at(turn));
        let mut dealt = self
            .group
            .sms
            .clone()
            .zip(blocks)
            .map(|(sm, block)| Companion { block, sm })
            .peekable();
        if dealt.peek().is_none() {
            return;
        }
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
        self.wake_block(slot, Ready::at(cycle, Stall::Wait), context);
    }

    /// Lets a block's warps issue again from `ready` on. A seed makes each of them start late.
    fn wake_block(&mut self, slot: usize, ready: Ready, context: &mut Context) {
        let warps = &mut self.blocks[slot].warps;
        for (place, warp) in (slot * warps.len()..).zip(warps) {
            let delay = context.grid.random.delay(4 * context.settings.gpu.global_latency);
            warp.timing.wake(Ready::at(ready.cycle() + delay, ready.stall()));
            self.queue.set(place, if warp.can_issue() { warp.ready().cycle() } else { NEVER });
        }
    }

    /// Ends every hold, because nothing else can run. Tells whether there was one.
    pub(super) fn release_held(&mut self, cycle: u64, context: &mut Context) -> bool {
        let mut any = false;
        for slot in 0..self.blocks.len() {
            let held = self.blocks[slot].warps.iter_mut().filter(|warp| warp.is_held);
            if held.map(|warp| (warp.hold, warp.is_held) = (None, false)).count() > 0 {
                self.wake_block(slot, Ready::at(cycle, Stall::NotSelected), context);
                any = true;
            }
        }
        any
    }

    /// Issues instructions until `horizon`, until there is an outcome, or until a block has ended.
    #[inline(never)]
    pub(super) fn run(&mut self, horizon: u64, context: &mut Context) {
        context.is_followed = context.observer.follows(self.blocks[0].state.sm);

        while context.outcome.is_none() && self.vacated.is_none() && self.ended.is_none() {
            let (now, place) = self.queue.first();
            if now >= horizon {
                return;
            } else if context.grid.work_left() == 0 {
                context.outcome = Some(Outcome::OutOfFuel);
                return;
            }
            let lead = if context.grid.is_long { LEAD_CYCLES } else { 0 };
            self.give_turn(place, now, (now + lead).min(horizon - 1), context);
        }
    }

    /// A turn that is interrupted leaves its warp first in the queue, and so goes on next time.
    #[inline(always)]
    fn give_turn(&mut self, place: usize, now: u64, last_cycle: u64, context: &mut Context) {
        let Seat(slot, number, scheduler) = self.seats[place];
        let number = usize::from(number);
        let block = &mut self.blocks[usize::from(slot)];
        let warp = &mut block.warps[number];
        let before = warp.issued;
        let allowed = if context.is_followed || warp.hold.is_some() {
            1
        } else {
            context.grid.work_left().div_ceil(TIMED_WORK)
        };
        let weight = block.state.companions.len() as u32 + 1;
        context.grid.memory.sender = Sender { sm: self.group.timed as u8, weight };
        let l2_clock = context.grid.memory.addresses.l2_clock();
        let last = before + context.settings.warp_budget().saturating_sub(before).clamp(1, allowed);
        let mut execution = Execution::new(context, &mut block.state, warp, number, last);
        let limits = TurnLimits { scheduler: scheduler.into(), now, last_cycle };
        let end = execution.take_turn(&mut self.timing, limits);
        let Execution { last_run: at, mask, taken, .. } = execution;
        context.grid.work += (warp.issued - before) * TIMED_WORK;
        context.grid.timed_instructions += warp.issued - before;
        self.l2_uses[usize::from(slot)] +=
            context.grid.memory.addresses.l2_clock().first_uses_since(l2_clock);
        context.grid.issued += warp.issued - before;
        self.busy_until = self.busy_until.max(warp.waiting_since());
        match end {
            TurnEnd::Until(cycle) => self.queue.set(place, cycle),
            TurnEnd::Blocked => self.queue.set(place, NEVER),
            TurnEnd::Interrupted => {
                let cycle = warp.ready().cycle();
                self.attend(place, &Executed { at, mask, taken, cycle }, context);
            }
        }
    }

    /// Does what an instruction means beyond its warp.
    #[inline(never)]
    fn attend(&mut self, place: usize, executed: &Executed, context: &mut Context) {
        let Seat(slot, number, _) = self.seats[place];
        let (slot, number) = (usize::from(slot), usize::from(number));
        let (block, cycle) = (&mut self.blocks[slot], executed.cycle);
        let warp = &mut block.warps[number];
        if warp.hold.is_some() {
            warp.approach_hold(Some(executed.at.pc), context.code);
        }
        if !warp.can_issue() {
            self.queue.set(place, NEVER);
        }
        if block.attend(number, executed, context) {
            self.wake_block(slot, Ready::at(cycle, Stall::Barrier), context);
        } else if !block.is_resident() {
            self.busy_until = self.busy_until.max(cycle + 1);
            self.ended = Some((slot, cycle + 1));
            let has_more = context.grid.started_blocks < context.setup.launch.grid.volume();
            self.vacated = self.ended.filter(|_| has_more);
        }
    }
}
