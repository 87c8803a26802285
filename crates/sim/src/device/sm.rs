//! One SM. Each of its schedulers issues, in order, from whichever of its warps has been ready longest.

use super::execute::Execution;
use super::grid::{Context, Outcome};
use super::timing::{Pipes, Ready, Stall};
use super::{Block, Warp, barrier};
use crate::code::{Code, Opcode, Unit};
use crate::event::{Event, Issue};
use crate::finding::WarpId;
use crate::gpu::Gpu;

pub const NEVER: u64 = u64::MAX >> (2 * INDEX_BITS);
/// A queue entry is a cycle with a warp's place in its low bits, so the least is the next to issue.
const INDEX_BITS: u32 = 8;

#[derive(Clone)]
struct Scheduler {
    queue: Vec<u64>,
    /// Each warp's block slot and number.
    warps: Vec<(u8, u8)>,
    free_at: u64,
    /// The least entry of `queue`, but no earlier than `free_at`.
    next: u64,
}

impl Scheduler {
    #[inline(always)]
    fn choose(&mut self) {
        // In fours, so that the comparisons do not all wait for each other.
        let fours = self.queue.as_chunks().0.iter();
        let least = fours.fold(u64::MAX, |least, &[a, b, c, d]| least.min(a.min(b).min(c.min(d))));
        self.next = least.max(self.free_at << INDEX_BITS | least & ((1 << INDEX_BITS) - 1));
    }

    #[inline(always)]
    fn enqueue(&mut self, place: usize, warp: &Warp) {
        let cycle = if warp.paths.can_run() && !warp.is_held { warp.ready.cycle() } else { NEVER };
        self.queue[place] = cycle << INDEX_BITS | place as u64;
    }
}

#[derive(Clone)]
pub struct Sm {
    pub blocks: Vec<Block>,
    schedulers: Vec<Scheduler>,
    pub(super) pipes: Pipes,
    /// A slot whose block has just ended, and the cycle from which it is free.
    vacated: Option<(usize, u64)>,
}

impl Sm {
    pub(super) fn new(index: usize, slots: usize, warps_per_block: usize, gpu: &Gpu) -> Self {
        let mut blocks = vec![Block::default(); slots];
        for (slot, block) in blocks.iter_mut().enumerate() {
            (block.common.sm, block.common.slot) = (index, index * slots + slot);
        }
        let (count, total) = (gpu.schedulers_per_sm as usize, slots * warps_per_block);
        let scheduler = |first: usize| {
            let warps: Vec<_> = (first..total)
                .step_by(count)
                .map(|it| ((it / warps_per_block) as u8, (it % warps_per_block) as u8))
                .collect();
            Scheduler {
                queue: vec![NEVER << INDEX_BITS; warps.len().next_multiple_of(4)],
                warps,
                free_at: 0,
                next: NEVER << INDEX_BITS,
            }
        };
        Self {
            blocks,
            schedulers: (0..count.min(total)).map(scheduler).collect(),
            pipes: Pipes::default(),
            vacated: None,
        }
    }

    pub(super) fn next_cycle(&self) -> u64 {
        self.schedulers.iter().map(|scheduler| scheduler.next >> INDEX_BITS).min().unwrap_or(NEVER)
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
        self.wake_block(slot, Ready::at(cycle, Stall::Wait), context);
    }

    /// Lets a block's warps issue again from `ready` on. A seed makes each of them start late.
    fn wake_block(&mut self, slot: usize, ready: Ready, context: &mut Context) {
        let (warps, count) = (&mut self.blocks[slot].warps, self.schedulers.len());
        for (number, warp) in (slot * warps.len()..).zip(warps) {
            let delay = context.across.random.delay(4 * context.settings.gpu.global_latency);
            warp.ready =
                next_ready(warp, Ready::at(ready.cycle() + delay, ready.stall()), context.code);
            self.schedulers[number % count].enqueue(number / count, warp);
        }
        self.schedulers.iter_mut().for_each(Scheduler::choose);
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

    /// Issues instructions, cycle by cycle, until `horizon` or until there is an outcome.
    #[inline(never)]
    pub(super) fn run(&mut self, horizon: u64, fuel: &mut u64, context: &mut Context) {
        'cycles: while context.outcome.is_none() {
            if let Some((slot, cycle)) = self.vacated.take() {
                self.start_block(slot, cycle, context);
            }
            let cycle = self.next_cycle();
            if cycle >= horizon {
                return;
            }
            for index in 0..self.schedulers.len() {
                while self.schedulers[index].next >> INDEX_BITS == cycle {
                    if *fuel == 0 {
                        context.outcome = Some(Outcome::OutOfFuel);
                        return;
                    }
                    *fuel -= 1;
                    if self.issue(index, cycle, context) || context.outcome.is_some() {
                        continue 'cycles;
                    }
                }
            }
        }
    }

    /// Tells whether the other schedulers' queues may change, as when a barrier opens.
    #[inline(always)]
    fn issue(&mut self, scheduler: usize, cycle: u64, context: &mut Context) -> bool {
        let scheduler = &mut self.schedulers[scheduler];
        let place = scheduler.next as usize % (1 << INDEX_BITS);
        let (slot, number) = (scheduler.warps[place].0 as usize, scheduler.warps[place].1 as usize);
        let block = &mut self.blocks[slot];
        let warp = &mut block.warps[number];
        let (code, setup, path) = (context.code, context.setup, &warp.paths.current);
        let (pc, base, depth, mask) = (path.at.pc, path.at.base, path.at.calls.len(), path.mask);
        let user_pc = path.at.user_pc(code);
        let (instr, waited, waiting_since) = (code.instr(pc), warp.ready, warp.waiting_since);
        let mut cost = setup.costs[instr.unit as usize].starting_at(cycle);
        if instr.unit == Unit::Free {
            cost.result = cost.result.max(warp.scoreboard.operands(instr, base));
        }

        let mut taken = 0;
        // Most instructions need only registers, and are spared the setting up of an `Execution`.
        if let (Opcode::Alu(op), false) = (instr.opcode, warp.threads.marks.any()) {
            warp.threads.registers(base, &setup.constants).compute_apart(op, instr, mask);
            warp.paths.go_to(pc + 1);
        } else {
            let (pipes, block) = (&mut self.pipes, &mut block.common);
            let mut execution =
                Execution { context, pipes, block, warp, number, instr, mask, cycle, cost };
            (taken, cost) = (execution.run(), execution.cost);
        }
        warp.scoreboard.write(instr, base, cost.result, mask == warp.paths.live);
        (warp.issued, warp.waiting_since) = (warp.issued + 1, cycle + cost.slots);
        warp.ready = next_ready(warp, cost.next, code);
        if warp.hold.is_some() {
            warp.approach_hold(Some(pc), code);
        }
        scheduler.free_at = cycle + cost.slots;
        scheduler.enqueue(place, warp);
        scheduler.choose();

        let launch = &*setup.launch;
        let may_release = matches!(instr.opcode, Opcode::Arrive | Opcode::Exit);
        let released = may_release && barrier::release_if_complete(block, context);
        let issue = Issue {
            launch,
            block,
            warp: number,
            pc,
            instr,
            user_pc,
            base,
            depth,
            mask,
            taken,
            cycle,
            slots: cost.slots,
            waiting_since,
            ready_at: waited.cycle().min(cycle).max(waiting_since),
            stall: waited.stall(),
        };
        if context.observer.on(&Event::Issued(&issue)) {
            context.outcome.get_or_insert(Outcome::Paused);
        }
        if released {
            self.wake_block(slot, Ready::at(cost.next.cycle(), Stall::Barrier), context);
        } else if may_release && !block.is_resident() {
            context.observer.on(&Event::BlockEnded { launch, block, cycle: cycle + 1 });
            let across = &mut *context.across;
            (across.finished_blocks, across.progress) =
                (across.finished_blocks + 1, across.progress + 1);
            across.last_cycle = across.last_cycle.max(cycle + 1);
            // A paused observer wants to see this block, so its successor starts on resuming.
            self.vacated = Some((slot, cycle + 1));
        } else if block.warps[number].issued == context.settings.warp_budget() {
            let warp =
                WarpId { launch: launch.index, block: block.common.index, warp: number as u32 };
            context.outcome = Some(Outcome::Endless(warp));
        }
        may_release
    }
}

/// When a warp's next instruction can issue, given that it cannot before `earliest`.
#[inline(always)]
fn next_ready(warp: &Warp, earliest: Ready, code: &Code) -> Ready {
    let at = &warp.paths.current.at;
    let instr = code.instr(at.pc);
    if instr.unit == Unit::Free {
        earliest
    } else {
        earliest.max(warp.scoreboard.operands(instr, at.base))
    }
}
