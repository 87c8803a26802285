//! One SM: it gives turns to its warps in order of time, and looks after their blocks.

use super::execute::Execution;
use super::grid::{Context, Outcome};
use super::schedule::{Bookings, NEVER, Queue};
use super::timing::{Pipes, Ready, Stall};
use super::turn::{Issued, Limits};
use super::{Block, barrier};
use crate::code::Effect;
use crate::event::Event;
use crate::finding::WarpId;
use crate::gpu::Gpu;

/// A warp's block slot, its number in the block, and its scheduler.
#[derive(Clone, Copy)]
struct Seat(u8, u8, u8);

#[derive(Clone)]
pub struct Sm {
    pub blocks: Vec<Block>,
    /// By place in the queue.
    seats: Vec<Seat>,
    queue: Queue,
    schedulers: Vec<Bookings>,
    pub(super) pipes: Pipes,
    /// The cycle after its last instruction.
    pub busy_until: u64,
    /// A slot whose block has just ended, and the cycle from which it is free.
    vacated: Option<(usize, u64)>,
}

impl Sm {
    pub(super) fn new(index: usize, slots: usize, warps_per_block: usize, gpu: &Gpu) -> Self {
        let mut blocks = vec![Block::default(); slots];
        for (slot, block) in blocks.iter_mut().enumerate() {
            (block.common.sm, block.common.slot) = (index, index * slots + slot);
        }
        let (schedulers, warps) = (gpu.schedulers_per_sm as usize, slots * warps_per_block);
        let seat = |place: usize| {
            let (slot, number) = (place / warps_per_block, place % warps_per_block);
            Seat(slot as u8, number as u8, (place % schedulers) as u8)
        };
        Self {
            blocks,
            seats: (0..warps).map(seat).collect(),
            queue: Queue::new(warps),
            schedulers: vec![Bookings::default(); schedulers.min(warps)],
            pipes: Pipes::default(),
            busy_until: 0,
            vacated: None,
        }
    }

    pub(super) fn next_cycle(&self) -> u64 {
        self.queue.first().0.min(self.vacated_at().unwrap_or(NEVER))
    }

    /// The cycle from which it has room for a waiting block. It stands still until it has got one.
    pub(super) fn vacated_at(&self) -> Option<u64> {
        self.vacated.map(|(_, cycle)| cycle)
    }

    pub(super) fn refill(&mut self, context: &mut Context) {
        if let Some((slot, cycle)) = self.vacated.take() {
            self.start_block(slot, cycle, context);
        }
    }

    /// Puts the next block of the grid, if there is one, into a free slot.
    pub(super) fn start_block(&mut self, slot: usize, cycle: u64, context: &mut Context) {
        let Some(index) = context.setup.block_at(context.across.started_blocks) else { return };
        context.across.started_blocks += 1;
        let (launch, block) = (&context.setup.launch, &mut self.blocks[slot]);
        block.start(
            index,
            launch,
            &context.setup.kernel,
            context.code,
            context.settings.gpu.is_lockstep(),
        );
        for hold in context
            .settings
            .holds
            .iter()
            .filter(|it| (it.warp.launch, it.warp.block) == (launch.index, index))
        {
            if let Some(warp) = block.warps.get_mut(hold.warp.warp as usize) {
                warp.hold = Some(*hold);
                warp.approach_hold(None, context.code);
            }
        }
        block.warps.iter_mut().for_each(|warp| warp.waiting_since = cycle);
        context.observer.on(&Event::BlockStarted { launch, block, cycle });
        context.is_followed = context.observer.follows(block.common.sm);
        self.wake_block(slot, Ready::at(cycle, Stall::Wait), context);
    }

    /// Lets a block's warps issue again from `ready` on. A seed makes each of them start late.
    fn wake_block(&mut self, slot: usize, ready: Ready, context: &mut Context) {
        let warps = &mut self.blocks[slot].warps;
        for (place, warp) in (slot * warps.len()..).zip(warps) {
            let delay = context.across.random.delay(4 * context.settings.gpu.global_latency);
            let cycle = warp.waiting_since.max(ready.cycle() + delay);
            warp.prepare(Ready::at(cycle, ready.stall()), context.code);
            self.queue.set(place, if warp.can_issue() { warp.ready.cycle() } else { NEVER });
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

    /// Issues instructions until `horizon`, until there is an outcome, or until it needs a block.
    #[inline(never)]
    pub(super) fn run(&mut self, horizon: u64, fuel: &mut u64, context: &mut Context) {
        context.is_followed = context.observer.follows(self.blocks[0].common.sm);
        let mut has_begun = false;
        while context.outcome.is_none() && self.vacated.is_none() {
            let (now, place) = self.queue.first();
            if now >= horizon {
                return;
            } else if *fuel == 0 {
                context.outcome = Some(Outcome::OutOfFuel);
                return;
            } else if !std::mem::replace(&mut has_begun, true) {
                self.schedulers.iter_mut().for_each(|bookings| bookings.forget_before(now));
            }
            let in_order = self.queue.overtaken_at(place).min(horizon);
            let (ahead, far_ahead) = match context.across.lead {
                0 => (in_order, in_order),
                lead => (in_order.max(now + lead).min(horizon), horizon),
            };
            self.give_turn(place, Limits { in_order, ahead, far_ahead }, fuel, context);
        }
    }

    /// A turn that is interrupted leaves its warp first in the queue, and so goes on next time.
    #[inline(always)]
    fn give_turn(&mut self, place: usize, limits: Limits, fuel: &mut u64, context: &mut Context) {
        let Seat(slot, number, scheduler) = self.seats[place];
        let (slot, number) = (usize::from(slot), usize::from(number));
        let block = &mut self.blocks[slot];
        let warp = &mut block.warps[number];
        let (before, budget) = (warp.issued, context.settings.warp_budget());
        let allowed = if context.is_followed || warp.hold.is_some() { 1 } else { *fuel };
        let last = before + budget.saturating_sub(before).clamp(1, allowed);
        let (at, waiting_since, ready) = (warp.paths.current.at, warp.waiting_since, warp.ready);
        let mut execution =
            Execution::new(context, &mut self.pipes, &mut block.common, warp, number, last);
        let next_turn = execution.take_turn(&mut self.schedulers[usize::from(scheduler)], &limits);
        let Execution { instruction, user_pc, mask, taken, cycle, cost, .. } = execution;
        let effect = instruction.effect();
        *fuel -= warp.issued - before;
        context.across.issued += warp.issued - before;
        self.busy_until = self.busy_until.max(warp.waiting_since);
        if let Some(cycle) = next_turn {
            return self.queue.set(place, cycle);
        }
        // A warp that is followed or held has run only this one instruction.
        let (slots, ready_at, stall) = (cost.slots, ready.cycle(), ready.stall());
        let issued =
            Issued { at, user_pc, mask, taken, cycle, slots, waiting_since, ready_at, stall };
        self.attend(place, effect, &issued, cost.next.cycle(), context);
    }

    /// Does what an instruction means beyond its warp, which could go on in cycle `next`.
    #[inline(never)]
    fn attend(
        &mut self,
        place: usize,
        effect: Effect,
        issued: &Issued,
        next: u64,
        context: &mut Context,
    ) {
        let Seat(slot, number, _) = self.seats[place];
        let (slot, number) = (usize::from(slot), usize::from(number));
        let (code, launch, block) = (context.code, &*context.setup.launch, &mut self.blocks[slot]);
        let (warp, cycle) = (&mut block.warps[number], issued.cycle);
        if warp.hold.is_some() {
            warp.approach_hold(Some(issued.at.pc), code);
        }
        if !warp.can_issue() {
            self.queue.set(place, NEVER);
        }
        let may_release = effect == Effect::Arrives;
        let released = may_release && barrier::release_if_complete(block, context);
        if context.is_followed
            && context.observer.on(&Event::Issued { block, warp: number, issued })
        {
            context.outcome.get_or_insert(Outcome::Paused);
        }
        if released {
            self.wake_block(slot, Ready::at(next, Stall::Barrier), context);
        } else if may_release && !block.is_resident() {
            context.observer.on(&Event::BlockEnded { launch, block, cycle: cycle + 1 });
            let across = &mut *context.across;
            (across.finished_blocks, across.progress) =
                (across.finished_blocks + 1, across.progress + 1);
            self.vacated =
                (across.started_blocks < launch.grid.volume()).then_some((slot, cycle + 1));
        } else if block.warps[number].issued >= context.settings.warp_budget() {
            let warp =
                WarpId { launch: launch.index, block: block.common.index, warp: number as u32 };
            context.outcome = Some(Outcome::Endless(warp));
        }
    }
}
