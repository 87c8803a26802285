//! Runs blocks without timing: one block at a time, and each warp until it has to wait.

use warpscope_timing::memory::L2Clock;
use warpscope_timing::{Balance, SmLoad};

use super::{Companion, SampleRole};
use crate::device::execute::Execution;
use crate::device::grid::{GridContext, GridOutcome, UNTIMED_WORK};
use crate::device::{Block, ExecutedInstruction, stuck};

/// A warp that is still running after this many instructions makes way for the next.
const TURN_INSTRUCTIONS: u64 = 1024;

/// The timed block that the companions go with.
#[derive(Clone, Copy, Default)]
struct LeadBlock {
    started_at: u64,
    ended_at: u64,
    l2_clock_at_start: L2Clock,
    l2_clock_at_end: L2Clock,
    /// The instructions of the block's longest warp.
    instructions: u64,
    load: SmLoad,
    is_first_in_slot: bool,
}

impl LeadBlock {
    /// How much of its time a companion has used after some instructions. It is taken to get on as
    /// its lead did on average.
    fn share_after(&self, instructions: u64) -> f64 {
        (instructions as f64 / self.instructions as f64).min(1.0)
    }

    fn cycle_after(&self, instructions: u64) -> u64 {
        let length = self.ended_at - 1 - self.started_at;
        self.started_at + (self.share_after(instructions) * length as f64) as u64
    }

    /// L2's clock in the middle of a turn that starts after some instructions.
    #[inline(always)]
    fn l2_clock_around(&self, instructions: u64) -> L2Clock {
        let half_turn = self.instructions.min(TURN_INSTRUCTIONS) / 2;
        let share = self.share_after(instructions + half_turn);
        self.l2_clock_at_start.towards(self.l2_clock_at_end, share)
    }
}

/// The blocks of a sampled launch that run without timing.
#[derive(Clone)]
pub struct Companions {
    lead: LeadBlock,
    role: SampleRole,
    /// The companions that have yet to start. The next is last.
    waiting: Vec<Companion>,
    /// All companions take this one place, so that their registers stay in the processor's cache.
    block: Block,
    has_started: bool,
    /// The warp whose turn it is.
    warp: usize,
    /// The count of that warp's instructions at which its turn ends, once the turn has begun.
    turn_end: Option<u64>,
    /// The latest estimate of the cycle that the block has reached.
    cycle: u64,
    balance: Balance,
}

impl Companions {
    /// `slot` is the first that no timed block has.
    pub fn new(slot: usize, balance: Balance) -> Self {
        let mut block = Block::default();
        block.state.slot = slot;
        Self {
            lead: LeadBlock::default(),
            role: SampleRole::Companion,
            waiting: Vec::new(),
            block,
            has_started: false,
            warp: 0,
            turn_end: None,
            cycle: 0,
            balance,
        }
    }

    pub(super) fn for_trial(blocks: &[u64], role: SampleRole) -> Self {
        let waiting = blocks.iter().rev().map(|&block| Companion { block, sm: 0 }).collect();
        Self { role, waiting, ..Self::new(0, Balance::new(1, 1)) }
    }

    /// The companion that is running, or that ran last.
    pub fn block(&self) -> Option<&Block> {
        self.has_started.then_some(&self.block)
    }

    pub fn waiting(&self) -> &[Companion] {
        &self.waiting
    }

    /// How much longer the whole launch takes than its sample.
    pub fn stretch(&self) -> f64 {
        self.balance.stretch()
    }

    /// Takes on the companions of a timed block that has just ended.
    pub fn follow(&mut self, lead: &Block, ended_at: u64, l2_clock_at_end: L2Clock) {
        self.lead = LeadBlock {
            started_at: lead.state.started_at,
            ended_at,
            l2_clock_at_start: lead.state.l2_clock_at_start,
            l2_clock_at_end,
            instructions: lead.warps.iter().map(|warp| warp.issued).max().unwrap_or(0).max(1),
            load: lead.load(),
            is_first_in_slot: lead.state.is_first_in_slot,
        };
        self.waiting.extend(lead.state.companions.iter().rev());
        self.weigh(self.lead.load, lead.state.sm);
    }

    /// Adds a block that has ended to the balance, beside the lead that was timed for it.
    fn weigh(&mut self, load: SmLoad, sm: usize) {
        let first_sm = self.lead.is_first_in_slot.then_some(sm);
        self.balance.add(load, self.lead.load, first_sm);
    }

    /// Runs until no companion is left, or until there is an outcome.
    #[inline(never)]
    pub fn run(&mut self, context: &mut GridContext) {
        context.is_followed = context.observer.follows(self.block.state.sm);
        while context.outcome.is_none() {
            if !self.block.is_resident() {
                let Some(companion) = self.waiting.pop() else { return };
                self.start(companion, context);
            } else if context.grid.work_left() == 0 {
                context.outcome = Some(GridOutcome::OutOfFuel);
            } else if self.block.warps[self.warp].paths.can_run() {
                self.give_turn(context);
            } else {
                self.pass_turn(context);
            }
        }
    }

    fn start(&mut self, companion: Companion, context: &mut GridContext) {
        self.has_started = true;
        self.warp = 0;
        self.turn_end = None;
        self.cycle = self.lead.started_at;
        self.block.state.sm = companion.sm;
        self.block.state.role = self.role;
        let addresses = &mut context.grid.memory.addresses;
        addresses.set_running_block(self.block.state.slot, self.lead.l2_clock_at_start);
        self.block.start(companion.block, self.cycle, context);
    }

    #[inline(always)]
    fn pass_turn(&mut self, context: &mut GridContext) {
        self.turn_end = None;
        self.warp += 1;
        if self.warp == self.block.warps.len() {
            self.warp = 0;
            if self.block.is_resident() && stuck::is_stuck(&self.block, context.grid.progress) {
                context.outcome.get_or_insert(GridOutcome::Stuck);
            }
        }
    }

    /// A turn that is interrupted goes on next time just where it was.
    #[inline(always)]
    fn give_turn(&mut self, context: &mut GridContext) {
        let number = self.warp;
        let warp = &mut self.block.warps[number];
        let issued_before = warp.issued;
        let needs_l2_clock = issued_before == 0 || self.lead.instructions > TURN_INSTRUCTIONS;
        if self.turn_end.is_none() && needs_l2_clock {
            context.grid.memory.addresses.untimed_clock = self.lead.l2_clock_around(issued_before);
        }

        let turn_end = *self.turn_end.get_or_insert(issued_before + TURN_INSTRUCTIONS);
        let affordable = context.grid.work_left().div_ceil(UNTIMED_WORK);
        let allowed =
            if context.is_followed { 1 } else { affordable.min(turn_end - issued_before) };
        let last = issued_before + allowed;

        let mut execution = Execution::new(context, &mut self.block.state, warp, number, last);
        let is_interrupted = execution.run_untimed();
        let Execution { last_run: at, mask, taken, .. } = execution;

        let issued = warp.issued;
        let instructions = issued - issued_before;
        context.grid.issued += instructions;
        context.grid.work += instructions * UNTIMED_WORK;

        let is_turn_over = issued >= turn_end || !warp.paths.can_run();
        if is_interrupted {
            if context.is_followed {
                self.cycle = self.cycle.max(self.lead.cycle_after(issued));
            }
            let executed = ExecutedInstruction { at, mask, taken, cycle: self.cycle };
            self.block.attend(number, &executed, context);
        }
        if !self.block.is_resident() {
            self.weigh(self.block.load(), self.block.state.sm);
        } else if is_turn_over {
            self.pass_turn(context);
        }
    }
}
