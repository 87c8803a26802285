//! An SM's way to memory. Shared memory, L1 and shuffles all pass through the same 32 banks.

use warpscope_compiled::{AtomicStyle, OperationAction};

use crate::issue::Turn;
use crate::memory::l1::L1;
use crate::plan::PlannedStep;
use crate::recording::{LineUse, MemorySpace};
use crate::stall::{ReadyCycle, Stall};
use crate::warp::WarpTiming;

/// The banks' time is kept in halves of a cycle.
const CYCLE: u64 = 2;
/// A request to L1 takes at least a cycle and a half.
const SHORTEST_L1_REQUEST: u64 = 3;
/// The cycles of work that may wait for the banks, and for the way out, before warps have to.
const BANK_QUEUE: u64 = 96;
const OUTWARD_QUEUE: u64 = 256;
/// What the constant cache needs for each different address.
pub const CONSTANT_CYCLES: u64 = 2;
const MOST_SCHEDULERS: usize = 4;

/// The cycles from which each part of an SM's way to memory is free, and its L1.
#[derive(Clone)]
pub struct MemoryPort {
    banks_free_at: u64,
    constants_free_at: u64,
    returns_free_at: [u64; MOST_SCHEDULERS],
    /// Stores and atomics leave at 32 bytes a cycle.
    outward_free_at: u64,
    /// When L2 has taken the latest store or atomic.
    pub stores_taken_at: u64,
    l1: L1,
}

impl MemoryPort {
    pub fn new(l1_bytes: u32) -> Self {
        Self {
            banks_free_at: 0,
            constants_free_at: 0,
            returns_free_at: [0; MOST_SCHEDULERS],
            outward_free_at: 0,
            stores_taken_at: 0,
            l1: L1::new(l1_bytes),
        }
    }

    pub fn drained_at(&self) -> u64 {
        self.outward_free_at.max(self.banks_free_at / CYCLE)
    }

    /// Takes an access that issues in `cycle`, and tells when its result is back. `None` if no lane
    /// makes it.
    #[inline(always)]
    pub fn serve(
        &mut self,
        step: &PlannedStep,
        cycle: u64,
        warp: &mut WarpTiming,
        turn: &mut Turn,
    ) -> Option<ReadyCycle> {
        let shared_latency = u64::from(turn.gpu.shared_latency);
        if step.action.width().is_none() {
            let passed = self.pass_banks(u64::from(step.instructions) * CYCLE, cycle, warp, turn);
            if step.action == OperationAction::Spill {
                let taken = turn.memory.spill(passed);
                self.send(4, taken, turn);
            }
            return Some(ReadyCycle::at(passed + shared_latency, Stall::ShortScoreboard));
        }

        let recorded = warp.accesses[usize::from(step.access)];
        let passes = u64::from(recorded.passes);
        match recorded.space {
            // An access that no lane makes still takes its turn.
            MemorySpace::Nowhere => {
                self.pass_banks(CYCLE, cycle, warp, turn);
                None
            }
            MemorySpace::Shared => {
                let passed = self.pass_banks(passes * CYCLE, cycle, warp, turn);
                // Each round of compare-and-swap has to come back before the next can start.
                if matches!(step.action, OperationAction::Update { style: AtomicStyle::Float, .. })
                {
                    let rounds_done = passed.max(cycle + passes * shared_latency * 3 / 4);
                    warp.wait_until(rounds_done, Stall::ShortScoreboard);
                }
                let words = passes.min(step.action.width().unwrap_or(4).div_ceil(4).into());
                let returned = self.return_words(words, passed, turn);
                Some(ReadyCycle::at(returned + shared_latency, Stall::ShortScoreboard))
            }
            MemorySpace::Constant => {
                self.constants_free_at =
                    self.constants_free_at.max(turn.now) + passes * CONSTANT_CYCLES;
                let done = self.constants_free_at.max(cycle + passes * CONSTANT_CYCLES);
                warp.wait_until(done.saturating_sub(BANK_QUEUE), Stall::Throttle);
                Some(ReadyCycle::at(done + shared_latency, Stall::ShortScoreboard))
            }
            space @ (MemorySpace::Local | MemorySpace::Global | MemorySpace::Host) => {
                let passed =
                    self.pass_banks((passes * CYCLE).max(SHORTEST_L1_REQUEST), cycle, warp, turn);
                let lines =
                    &warp.lines[recorded.first_line as usize..][..recorded.line_count.into()];
                let done = match step.action {
                    OperationAction::Load { .. } => {
                        // Results come back in order, and pass the banks only once they are there.
                        let fetched = self.load(space, lines, passed, turn).max(warp.last_return);
                        let hit = passed + u64::from(turn.gpu.l1_latency);
                        warp.last_return = hit.max(fetched + passes);
                        warp.last_return
                    }
                    _ => self.store(space, lines, step.action, passed, turn),
                };
                Some(ReadyCycle::at(done, Stall::LongScoreboard))
            }
        }
    }

    /// Each scheduler's registers take in a quarter of what the banks can give.
    #[inline(always)]
    fn return_words(&mut self, words: u64, cycle: u64, turn: &Turn) -> u64 {
        let cycles = u64::from(turn.gpu.schedulers_per_sm);
        let free_at = &mut self.returns_free_at[turn.scheduler % MOST_SCHEDULERS];
        *free_at = (*free_at).max(turn.now) + words * cycles;
        cycle.max(*free_at - cycles)
    }

    /// Gives the cycle of the last pass. A warp that finds a long queue has to wait.
    #[inline(always)]
    fn pass_banks(&mut self, work: u64, cycle: u64, warp: &mut WarpTiming, turn: &Turn) -> u64 {
        let start = self.banks_free_at.max(turn.now * CYCLE);
        self.banks_free_at = start + work;
        warp.wait_until((start / CYCLE).saturating_sub(BANK_QUEUE), Stall::Throttle);
        (start.max(cycle * CYCLE) + work).saturating_sub(CYCLE) / CYCLE
    }

    /// Gives the cycle in which all of some lines are in L1.
    #[inline(always)]
    fn load(&mut self, space: MemorySpace, lines: &[LineUse], cycle: u64, turn: &mut Turn) -> u64 {
        let mut done = 0;
        for used in lines {
            let Some(cached) = self.l1.entry(used.line) else {
                done = done.max(turn.memory.read(space, used.line, used.sectors, cycle));
                continue;
            };
            let missing = used.sectors & !cached.sectors;
            if missing != 0 {
                cached.sectors |= missing;
                cached.arrives_at =
                    cached.arrives_at.max(turn.memory.read(space, used.line, missing, cycle));
            }
            done = done.max(cached.arrives_at);
        }
        done
    }

    /// Sends a store or an atomic. Gives the cycle in which an atomic's result is back.
    #[inline(never)]
    fn store(
        &mut self,
        space: MemorySpace,
        lines: &[LineUse],
        action: OperationAction,
        cycle: u64,
        turn: &mut Turn,
    ) -> u64 {
        let mut done = cycle;
        for &used in lines {
            // Anything but a whole line needs a header that tells which bytes it writes.
            let is_whole = used.sectors == 0b1111 && !used.is_partial;
            let flits = used.sectors.count_ones() + u32::from(!is_whole);
            let leaves_at = self.outward_free_at.max(cycle);
            let taken = if let OperationAction::Update { style, .. } = action {
                turn.memory.update(space, used, style, flits, leaves_at)
            } else {
                if let Some(cached) = self.l1.entry(used.line)
                    && !used.is_partial
                {
                    cached.sectors |= used.sectors;
                }
                turn.memory.write(space, used, flits, leaves_at)
            };
            self.send(flits, taken, turn);
            done = done.max(taken);
        }
        // The result of an atomic takes two thirds longer than that of a load.
        done + u64::from(turn.gpu.global_latency) * 5 / 3
    }

    /// What cannot get out holds up what follows it, in the end also the banks.
    fn send(&mut self, flits: u32, taken_at: u64, turn: &Turn) {
        let sent = self.outward_free_at.max(turn.now) + u64::from(flits);
        self.stores_taken_at = sent.max(taken_at);
        self.outward_free_at = sent.max(taken_at.saturating_sub(OUTWARD_QUEUE));
        self.banks_free_at =
            self.banks_free_at.max(self.outward_free_at.saturating_sub(OUTWARD_QUEUE) * CYCLE);
    }
}
