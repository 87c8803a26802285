//! A warp's turn: it issues one instruction after another, for as long as no other warp could tell.

use super::execute::Execution;
use super::schedule::{Bookings, NEVER};
use super::timing::Stall;
use crate::code::{Effect, Pc};
use crate::exec::Position;

/// The cycles that a turn must not get to. Without a lead they are all the same.
#[derive(Clone, Copy)]
pub struct Limits {
    /// From here on, another warp of the SM comes first.
    pub in_order: u64,
    /// For instructions that concern only the warp itself.
    pub ahead: u64,
    /// The same for those that take several cycles, which are booked in order.
    pub far_ahead: u64,
}

/// One instruction, as a warp ran it.
pub struct Issued {
    pub at: Position,
    /// In built-in code, the call to it; otherwise the instruction itself.
    pub user_pc: Pc,
    pub mask: u32,
    /// For a branch, the lanes that jumped; for a `switch`, those that go first.
    pub taken: u32,
    pub cycle: u64,
    /// The cycles for which it keeps its scheduler busy.
    pub slots: u64,
    /// The warp could not issue from `waiting_since` until `ready_at`, because of `stall`.
    pub waiting_since: u64,
    pub ready_at: u64,
    pub stall: Stall,
}

impl Execution<'_, '_> {
    /// Gives the cycle in which the warp needs its next turn, or `None` if the SM has to attend to
    /// the instruction that it has just run.
    #[inline(never)]
    pub fn take_turn(&mut self, bookings: &mut Bookings, limits: &Limits) -> Option<u64> {
        let mut pc = self.pc();
        loop {
            let (context, warp) = (&mut *self.context, &mut *self.warp);
            let (at, mask) = (warp.paths.current.at, warp.paths.current.mask);
            let instruction = &self.instructions[pc as usize];
            let operands = warp.scoreboard.operands(instruction, at.base);
            let ready = self.cost.next.after(operands, context.setup.units[pc as usize]);
            warp.ready = ready;
            if warp.issued >= self.last {
                return None;
            } else if mask == 0 {
                return Some(NEVER);
            }

            let cost = &context.setup.costs[context.setup.units[pc as usize] as usize];
            // Long instructions booked ahead would leave gaps that nothing fits into.
            let is_long = cost.slots > 1;
            let bookable = if is_long { limits.in_order } else { limits.ahead };
            let cycle = match warp.booked {
                Some(_) => warp.booked.take()?,
                None if ready.cycle() >= bookable => return Some(ready.cycle()),
                None => bookings.book(ready.cycle(), cost.slots),
            };
            if cycle >= limits.in_order
                && (cycle >= if is_long { limits.far_ahead } else { limits.ahead }
                    || !matches!(
                        instruction.effect(),
                        Effect::None
                            | Effect::Observes
                            | Effect::Branches
                            | Effect::Calls
                            | Effect::Meets
                    ))
            {
                warp.booked = Some(cycle);
                return Some(cycle);
            }

            self.user_pc = warp.paths.user_pc(&warp.paths.current, context.code);
            let counters = context.tally.of(self.user_pc);
            counters.add_issue(mask, warp.waiting_since, ready, cycle, cost.slots);
            warp.waiting_since = cycle + cost.slots;
            (self.instruction, self.mask, self.cycle) = (instruction, mask, cycle);
            self.cost = cost.starting_at(cycle, operands);
            pc = self.run(pc);
            let warp = &mut *self.warp;
            warp.scoreboard.write(
                instruction,
                at.base,
                self.cost.result,
                self.mask == warp.paths.live,
            );
            warp.issued += 1;
        }
    }
}
