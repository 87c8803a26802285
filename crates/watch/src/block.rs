//! The block view: how far each warp has got, and the barrier as a gate.

use super::frame::Scene;
use super::trace::StepKind;
use super::view::{BlockView, Gate, WarpState, WarpView};
use warpscope_sim::code::{Instruction, Pc};
use warpscope_sim::device::{Path, Paths, Stall, Wait, Warp};

/// Where lanes are in the kernel's own code, whatever they have called.
fn in_kernel(paths: &Paths, path: &Path) -> Pc {
    paths.calls.leading_to(path.at, path.mask).next().unwrap_or(path.at.pc)
}

impl Scene<'_> {
    pub fn block_view(&self) -> BlockView {
        let gate = self.gate();
        let warps =
            self.block.warps().iter().enumerate().map(|(number, warp)| {
                self.warp_view(number, warp, gate.as_ref().map(|gate| gate.0))
            });
        BlockView {
            name: self.grid.launch().grid.name(self.watch.block),
            warps: warps.collect(),
            gate: gate.map(|gate| gate.1),
            is_timed: self.block.is_timed(),
        }
    }

    /// A path that the barrier has let go still counts as being there until the gate is seen to open.
    pub fn is_at_gate(&self, path: &Path) -> bool {
        let is_departing = matches!(self.code.instruction(path.at.pc), Instruction::Depart { .. });
        path.wait == Wait::Barrier
            || is_departing && matches!(self.kind(), Some(StepKind::Arrival { .. }))
    }

    /// What has just happened, unless the machine has run on since.
    fn kind(&self) -> Option<StepKind> {
        self.later.is_none().then_some(self.step.kind)
    }

    /// The barrier that matters now, and where it is in the kernel.
    fn gate(&self) -> Option<(Pc, Gate)> {
        let barrier = self.block.barrier();
        let kernel = self.grid.kernel();
        let paths = &self.detail.paths;
        let own = paths.active().next().map_or(self.step.pc, |path| in_kernel(paths, path));
        let own = if self.detail.depth == 0 { self.step.pc } else { own };
        let is_ahead = !self.trace.is_complete || self.trace.arrives_from(self.index);
        let barriers = (kernel.entry..kernel.end).filter(|&pc| {
            matches!(self.code.instruction(pc), Instruction::Arrive { .. })
                && (pc < own || is_ahead)
        });
        let is_open = self.kind() == Some(StepKind::Release)
            || barrier.first.is_none() && barrier.passed > 0 && barriers.clone().all(|pc| pc < own);
        let (place, pc) = match (self.kind(), &barrier.first) {
            (Some(StepKind::Release), _) => (own - u32::from(self.detail.depth == 0), self.step.pc),
            (_, Some(first)) => (*first.calls.first().unwrap_or(&first.pc), first.pc),
            (Some(StepKind::Arrival { .. }), _) => self
                .warp
                .paths()
                .active()
                .find(|path| self.is_at_gate(path))
                .map(|path| (in_kernel(self.warp.paths(), path), path.at.pc))?,
            _ => barriers
                .clone()
                .find(|&pc| pc >= own)
                .or(barriers.clone().next_back())
                .map(|pc| (pc, pc))?,
        };
        let warps = || self.block.warps().iter().filter(|warp| warp.paths().live != 0);
        let (arrived, expected) = match self.kind() {
            _ if self.is_lockstep() => (
                warps()
                    .filter(|warp| warp.paths().active().any(|path| self.is_at_gate(path)))
                    .count() as u32,
                warps().count() as u32,
            ),
            Some(StepKind::Arrival { arrived, expected, .. }) => (arrived.into(), expected.into()),
            _ => (barrier.arrived, self.block.live_threads()),
        };
        let is_open = is_open && !matches!(self.kind(), Some(StepKind::Arrival { .. }));
        Some((
            place,
            Gate {
                text: self.code.quote(pc),
                line: self.code.line(pc),
                arrived,
                expected,
                counts_warps: self.is_lockstep(),
                is_open,
            },
        ))
    }

    fn warp_view(&self, number: usize, warp: &Warp, gate: Option<Pc>) -> WarpView {
        let (kernel, lanes) = (self.grid.kernel(), self.grid.launch().lanes_of(number));
        let is_watched = number == self.watch.warp as usize
            && !matches!(self.kind(), None | Some(StepKind::Arrival { .. }));
        let paths = if is_watched { &self.detail.paths } else { warp.paths() };
        let Some(path) = paths.active().next() else {
            return WarpView {
                mask: 0,
                lanes,
                line: self.code.line(kernel.end - 1),
                state: WarpState::Finished,
                position: 2.0,
            };
        };
        let is_slow = warp.ready().cycle()
            > self.later.unwrap_or(self.step.cycle)
                + 2 * u64::from(self.machine.settings.gpu.arithmetic_latency);
        let state = match path.wait {
            _ if is_watched => WarpState::Running,
            _ if self.is_at_gate(path) => WarpState::AtBarrier,
            Wait::Collective => WarpState::Blocked,
            _ if warp.is_held() => WarpState::Held,
            _ if is_slow
                && matches!(
                    warp.ready().stall(),
                    Stall::LongScoreboard | Stall::ShortScoreboard
                ) =>
            {
                WarpState::Stalled(warp.ready().stall())
            }
            _ => WarpState::Running,
        };
        let mask = if state == WarpState::AtBarrier {
            paths.active().filter(|it| self.is_at_gate(it)).fold(0, |all, it| all | it.mask)
        } else {
            path.mask
        };
        let (pc, share) =
            (in_kernel(paths, path), |part: Pc, whole: Pc| part as f32 / whole.max(1) as f32);
        let position = match gate {
            _ if state == WarpState::AtBarrier => 1.0,
            None => 1.9 * share(pc - kernel.entry, kernel.end - 1 - kernel.entry),
            Some(gate) if pc < gate || pc == gate && self.step.kind != StepKind::Release => {
                0.9 * share(pc - kernel.entry, gate - kernel.entry)
            }
            Some(gate) => 1.1 + 0.8 * share(pc - gate, kernel.end - 1 - gate),
        };
        // Lanes may run on while others of their warp wait, but the warp has not passed.
        let has_waiting_lanes = paths.active().any(|path| path.wait == Wait::Barrier);
        let position = if has_waiting_lanes { position.min(1.0) } else { position };
        let line = if is_watched {
            self.step.line(self.code)
        } else {
            self.code.statement_line(paths.user_pc(path, self.code))
        };
        WarpView { mask, lanes, line, state, position }
    }
}
