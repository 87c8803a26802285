//! A warp's turn: it issues one instruction after another, for as long as no other warp could tell.

use super::execute::Execution;
use super::schedule::Bookings;
use super::timing::Stall;
use crate::code::{Opcode, Pc};
use crate::exec::Position;

/// The cycles before which a warp may issue in this turn.
#[derive(Clone, Copy)]
pub struct Limits {
    /// From here on, another warp of the SM comes first.
    pub in_order: u64,
    /// For instructions that concern only the warp itself.
    pub ahead: u64,
}

pub enum Turn {
    /// The warp needs its next one in this cycle.
    Over(u64),
    /// The SM has to attend to this instruction.
    Interrupted(Issued),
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
    /// The first cycle in which the warp could go on.
    pub next: u64,
    /// The warp could not issue from `waiting_since` until `ready_at`, because of `stall`.
    pub waiting_since: u64,
    pub ready_at: u64,
    pub stall: Stall,
}

impl Execution<'_, '_> {
    /// The turn is interrupted at the latest when the warp has issued `last` instructions.
    #[inline(always)]
    pub fn take_turn(&mut self, bookings: &mut Bookings, limits: Limits, last: u64) -> Turn {
        let (code, costs) = (self.context.code, &self.context.setup.costs);
        loop {
            let warp = &mut *self.warp;
            let (at, mask, ready) = (warp.paths.current.at, warp.paths.current.mask, warp.ready);
            let instr = code.instr(at.pc);
            let cost = costs[instr.unit as usize];
            // Long instructions booked ahead would leave gaps that nothing fits into.
            let bookable = if cost.slots > 1 { limits.in_order } else { limits.ahead };
            let cycle = match warp.booked {
                Some(cycle) => cycle,
                None if ready.cycle() >= bookable => return Turn::Over(ready.cycle()),
                None => bookings.book(ready.cycle(), cost.slots),
            };
            if cycle >= if instr.opcode.is_private() { limits.ahead } else { limits.in_order } {
                warp.booked = Some(cycle);
                return Turn::Over(cycle);
            }

            let user_pc = warp.paths.user_pc(&warp.paths.current, code);
            (self.instr, self.mask, self.cycle) = (instr, mask, cycle);
            self.cost = cost.starting_at(cycle);
            self.cost.result = self.cost.result.max(warp.operands);
            let taken = self.run();

            let warp = &mut *self.warp;
            let issued = Issued {
                at,
                user_pc,
                mask,
                taken,
                cycle,
                slots: cost.slots,
                next: self.cost.next.cycle(),
                waiting_since: warp.waiting_since,
                ready_at: ready.cycle(),
                stall: ready.stall(),
            };
            self.context.across.tally.of(user_pc).add_issue(instr, &issued);
            warp.scoreboard.write(instr, at.base, self.cost.result, mask == warp.paths.live);
            (warp.issued, warp.waiting_since) = (warp.issued + 1, cycle + cost.slots);
            warp.prepare(self.cost.next, code);
            if warp.issued == last
                || matches!(instr.opcode, Opcode::Arrive | Opcode::Exit)
                || !warp.paths.can_run()
                || self.context.outcome.is_some()
            {
                return Turn::Interrupted(issued);
            }
        }
    }
}
