//! The block view: how far each warp has got, and the barrier as a gate.

use warpscope_sim::code::{Instruction, Pc};
use warpscope_sim::device::{Path, PathWait, Paths, Stall, Warp};

use super::frame::Scene;
use super::trace::StepKind;
use super::view::{BarrierGate, BlockView, WarpState, WarpView};

/// The values of [`WarpView::position`] at the kernel's start, at the gate and at the end.
pub const AT_START: f32 = 0.0;
const AT_GATE: f32 = 1.0;
pub const AT_END: f32 = 2.0;

/// Where the barrier that is drawn as the gate lies.
struct GateSite {
    /// The barrier, or the call that leads to it, in the kernel's own code.
    in_kernel: Pc,
    barrier: Pc,
}

/// Where lanes are in the kernel's own code, whatever they have called.
fn in_kernel(paths: &Paths, path: &Path) -> Pc {
    paths.calls.leading_to(path.at, path.mask).next().unwrap_or(path.at.pc)
}

impl Scene<'_> {
    pub fn block_view(&self) -> BlockView {
        let (gate_pc, gate) = self.gate().unzip();
        let warps = self.block.warps().iter().enumerate();
        BlockView {
            name: self.grid.launch().grid.name(self.watch.block),
            warps: warps.map(|(number, warp)| self.warp_view(number, warp, gate_pc)).collect(),
            gate,
            is_timed: self.block.is_timed(),
        }
    }

    /// Whether a path is at the barrier. One that has been let go still counts as being there
    /// until the gate is seen to open.
    pub fn is_at_gate(&self, path: &Path) -> bool {
        let is_departing = matches!(self.code.instruction(path.at.pc), Instruction::Depart { .. });
        path.wait == PathWait::Barrier || is_departing && self.is_arrival()
    }

    fn is_arrival(&self) -> bool {
        matches!(self.kind(), Some(StepKind::Arrival { .. }))
    }

    /// What has just happened, unless the machine has run on since.
    fn kind(&self) -> Option<StepKind> {
        self.later.is_none().then_some(self.step.kind)
    }

    /// The barrier that matters now, and where it is in the kernel.
    fn gate(&self) -> Option<(Pc, BarrierGate)> {
        let own = self.own_place_in_kernel();
        let barriers = self.barriers(own);
        let site = self.gate_site(own, barriers.clone())?;

        let barrier = self.block.barrier();
        let has_passed_all =
            || barrier.first.is_none() && barrier.passed > 0 && barriers.clone().all(|pc| pc < own);
        let is_open =
            self.kind() == Some(StepKind::Release) || !self.is_arrival() && has_passed_all();
        let (arrived, expected) = self.arrivals();
        let gate = BarrierGate {
            text: self.code.quote(site.barrier),
            line: self.code.line(site.barrier),
            arrived,
            expected,
            counts_warps: self.is_lockstep(),
            is_open,
        };
        Some((site.in_kernel, gate))
    }

    /// Where the watched warp's running lanes are in the kernel's own code.
    fn own_place_in_kernel(&self) -> Pc {
        let paths = &self.detail.paths;
        match paths.active().next() {
            Some(path) if self.detail.depth > 0 => in_kernel(paths, path),
            _ => self.step.pc,
        }
    }

    /// The barriers in the kernel's own code. Those from `own` on count only while the watched
    /// warp may still come to one.
    fn barriers(&self, own: Pc) -> impl DoubleEndedIterator<Item = Pc> + Clone {
        let kernel = self.grid.kernel();
        let is_ahead = !self.trace.is_complete || self.trace.arrives_from(self.index);
        (kernel.entry..kernel.end).filter(move |&pc| {
            matches!(self.code.instruction(pc), Instruction::Arrive { .. })
                && (pc < own || is_ahead)
        })
    }

    /// Picks the barrier that is opening or filling, or else the next one, or else the last.
    fn gate_site(
        &self,
        own: Pc,
        mut barriers: impl DoubleEndedIterator<Item = Pc> + Clone,
    ) -> Option<GateSite> {
        if self.kind() == Some(StepKind::Release) {
            let in_kernel = own - u32::from(self.detail.depth == 0);
            return Some(GateSite { in_kernel, barrier: self.step.pc });
        }
        if let Some(first) = &self.block.barrier().first {
            let in_kernel = *first.calls.first().unwrap_or(&first.pc);
            return Some(GateSite { in_kernel, barrier: first.pc });
        }
        if self.is_arrival() {
            let paths = self.warp.paths();
            let path = paths.active().find(|path| self.is_at_gate(path))?;
            return Some(GateSite { in_kernel: in_kernel(paths, path), barrier: path.at.pc });
        }
        let next = barriers.clone().find(|&pc| pc >= own);
        let pc = next.or_else(|| barriers.next_back())?;
        Some(GateSite { in_kernel: pc, barrier: pc })
    }

    /// How many are at the gate, and how many it waits for. A lockstep GPU counts warps.
    fn arrivals(&self) -> (u32, u32) {
        if self.is_lockstep() {
            let live = || self.block.warps().iter().filter(|warp| warp.paths().live != 0);
            let has_arrived =
                |warp: &&Warp| warp.paths().active().any(|path| self.is_at_gate(path));
            return (live().filter(has_arrived).count() as u32, live().count() as u32);
        }
        match self.kind() {
            Some(StepKind::Arrival { arrived, expected, .. }) => (arrived.into(), expected.into()),
            _ => (self.block.barrier().arrived, self.block.live_threads()),
        }
    }

    fn warp_view(&self, number: usize, warp: &Warp, gate: Option<Pc>) -> WarpView {
        let lanes = self.grid.launch().lanes_of(number);
        let is_watched =
            number == self.watch.warp as usize && self.later.is_none() && !self.is_arrival();
        let paths = if is_watched { &self.detail.paths } else { warp.paths() };
        let Some(path) = paths.active().next() else {
            let line = self.code.line(self.grid.kernel().end - 1);
            return WarpView { mask: 0, lanes, line, state: WarpState::Finished, position: AT_END };
        };

        let state = if is_watched { WarpState::Running } else { self.state_of(warp, path) };
        let line = if is_watched {
            self.step.line(self.code)
        } else {
            self.code.statement_line(paths.user_pc(path, self.code))
        };
        if state == WarpState::AtBarrier {
            let at_gate = paths.active().filter(|path| self.is_at_gate(path));
            let mask = at_gate.fold(0, |all, path| all | path.mask);
            return WarpView { mask, lanes, line, state, position: AT_GATE };
        }

        let mut position = self.position_of(in_kernel(paths, path), gate);
        // Lanes may run on while others of their warp wait, but the warp has not passed.
        if paths.active().any(|path| path.wait == PathWait::Barrier) {
            position = position.min(AT_GATE);
        }
        WarpView { mask: path.mask, lanes, line, state, position }
    }

    fn state_of(&self, warp: &Warp, path: &Path) -> WarpState {
        let now = self.later.unwrap_or(self.step.cycle);
        let short_wait = 2 * u64::from(self.machine.settings.gpu.arithmetic_latency);
        let is_slow = warp.ready().cycle() > now + short_wait;
        let stall = warp.ready().stall();
        if self.is_at_gate(path) {
            WarpState::AtBarrier
        } else if path.wait == PathWait::Collective {
            WarpState::Blocked
        } else if warp.is_held() {
            WarpState::Held
        } else if is_slow && matches!(stall, Stall::LongScoreboard | Stall::ShortScoreboard) {
            WarpState::Stalled(stall)
        } else {
            WarpState::Running
        }
    }

    /// Where to draw a warp that is at `pc`. A tenth is kept clear beside the gate and the end.
    fn position_of(&self, pc: Pc, gate: Option<Pc>) -> f32 {
        let kernel = self.grid.kernel();
        let last = kernel.end - 1;
        let share = |from: Pc, to: Pc| (pc - from) as f32 / (to - from).max(1) as f32;
        match gate {
            None => 1.9 * share(kernel.entry, last),
            Some(gate) if pc < gate || pc == gate && self.step.kind != StepKind::Release => {
                0.9 * share(kernel.entry, gate)
            }
            Some(gate) => 1.1 + 0.8 * share(gate, last),
        }
    }
}
