//! One SM: it gives turns to its warps in order of time, and looks after their blocks.

use warpscope_timing::{NEVER, Queue, Ready, SmTiming, Stall};

use super::execute::Execution;
use super::grid::{Context, Outcome};
use super::turn::{Executed, TurnEnd, TurnLimits};
use super::{Block, barrier};
use crate::code::Effect;
use crate::event::Event;
use crate::finding::WarpId;
use crate::gpu::Gpu;

/// In a long launch, a turn takes in the steps of this many cycles.
const LEAD_CYCLES: u64 = 32;

/// A warp's block slot, its number in the block, and its scheduler.
#[derive(Clone, Copy)]
struct Seat(u8, u8, u8);

#[derive(Clone)]
pub struct Sm {
    pub blocks: Vec<Block>,
    /// By place in the queue.
    seats: Vec<Seat>,
    queue: Queue,
    pub(super) timing: SmTiming,
    /// The cycle after its last instruction.
    pub busy_until: u64,
    /// A slot whose block has just ended, and the cycle from which it is free.
    vacated: Option<(usize, u64)>,
}

impl Sm {
    pub(super) fn new(
        index: usize,
        slots: usize,
        warps_per_block: usize,
        shared_bytes: u32,
        gpu: &Gpu,
    ) -> Self {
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
            timing: SmTiming::new(gpu, shared_bytes),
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
            self.start_block(slot, Some(cycle), context);
        }
    }

    /// Puts the next block of the grid, if there is one, into a free slot.
    pub(super) fn start_block(
        &mut self,
        slot: usize,
        vacated_at: Option<u64>,
        context: &mut Context,
    ) {
        let Some(index) = context.setup.block_at(context.across.started_blocks) else { return };
        context.across.started_blocks += 1;
        let (launch, block) = (&context.setup.launch, &mut self.blocks[slot]);
        let cycle =
            self.timing.dispatch(&context.settings.gpu, vacated_at, launch.warps_per_block());
        block.start(
            index,
            cycle,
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

        context.observer.on(&Event::BlockStarted { launch, block, cycle });
        context.is_followed = context.observer.follows(block.common.sm);
        self.wake_block(slot, Ready::at(cycle, Stall::Wait), context);
    }

    /// Lets a block's warps issue again from `ready` on. A seed makes each of them start late.
    fn wake_block(&mut self, slot: usize, ready: Ready, context: &mut Context) {
        let warps = &mut self.blocks[slot].warps;
        for (place, warp) in (slot * warps.len()..).zip(warps) {
            let delay = context.across.random.delay(4 * context.settings.gpu.global_latency);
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

    /// Issues instructions until `horizon`, until there is an outcome, or until it needs a block.
    #[inline(never)]
    pub(super) fn run(&mut self, horizon: u64, fuel: &mut u64, context: &mut Context) {
        context.is_followed = context.observer.follows(self.blocks[0].common.sm);

        while context.outcome.is_none() && self.vacated.is_none() {
            let (now, place) = self.queue.first();
            if now >= horizon {
                return;
            } else if *fuel == 0 {
                context.outcome = Some(Outcome::OutOfFuel);
                return;
            }
            let lead = if context.across.is_long { LEAD_CYCLES } else { 0 };
            self.give_turn(place, now, (now + lead).min(horizon - 1), fuel, context);
        }
    }

    /// A turn that is interrupted leaves its warp first in the queue, and so goes on next time.
    #[inline(always)]
    fn give_turn(
        &mut self,
        place: usize,
        now: u64,
        last_cycle: u64,
        fuel: &mut u64,
        context: &mut Context,
    ) {
        let Seat(slot, number, scheduler) = self.seats[place];
        let number = usize::from(number);
        let block = &mut self.blocks[usize::from(slot)];
        let warp = &mut block.warps[number];
        let before = warp.issued;
        let allowed = if context.is_followed || warp.hold.is_some() { 1 } else { *fuel };
        let last = before + context.settings.warp_budget().saturating_sub(before).clamp(1, allowed);
        let mut execution = Execution::new(context, &mut block.common, warp, number, last);
        let limits = TurnLimits { scheduler: scheduler.into(), now, last_cycle };
        let end = execution.take_turn(&mut self.timing, limits);
        let Execution { last_run: at, mask, taken, .. } = execution;
        *fuel -= warp.issued - before;
        context.across.issued += warp.issued - before;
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
        let (code, launch, block) = (context.code, &*context.setup.launch, &mut self.blocks[slot]);
        let warp = &mut block.warps[number];
        let cycle = executed.cycle;

        if warp.hold.is_some() {
            warp.approach_hold(Some(executed.at.pc), code);
        }
        if !warp.can_issue() {
            self.queue.set(place, NEVER);
        }
        let may_release = code.instruction(executed.at.pc).effect() == Effect::Arrives;
        let released = may_release && barrier::release_if_complete(block, context);
        if context.is_followed
            && context.observer.on(&Event::Executed { block, warp: number, executed })
        {
            context.outcome.get_or_insert(Outcome::Paused);
        }
        if released {
            self.wake_block(slot, Ready::at(cycle, Stall::Barrier), context);
        } else if may_release && !block.is_resident() {
            context.observer.on(&Event::BlockEnded { launch, block, cycle: cycle + 1 });
            self.busy_until = self.busy_until.max(cycle + 1);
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
