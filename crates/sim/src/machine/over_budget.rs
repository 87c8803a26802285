//! What to say about a run that has gone on for too long.

use super::{Machine, MachineStatus};
use crate::code::Pc;
use crate::device::{Grid, Warp};
use crate::event::{Event, Fault, Observer};
use crate::explain::{count, grouped, still_running};
use crate::finding::{Explanation, FindingKind, Moment, WarpId};

impl Machine {
    /// Whether the running launch alone would take twice the budget, going by its blocks so far.
    pub(super) fn is_hopeless(&self, budget: u64) -> bool {
        let Some(grid) = self.grid().filter(|grid| grid.state.finished_blocks > 0) else {
            return false;
        };
        // This errs low, since it takes the blocks that are under way to be done.
        let per_block = grid.state.work as f64 / grid.state.started_blocks as f64;
        per_block * grid.setup.launch.grid.volume() as f64 > 2.0 * budget as f64
    }

    /// Reports a run that is over its budget, at `endless` or else at whatever is running.
    pub(super) fn give_up(&mut self, endless: Option<WarpId>, observer: &mut dyn Observer) {
        self.status = MachineStatus::OverBudget;
        let Some(grid) = self.grid().filter(|_| self.halt.is_some()) else {
            let subject = "The host code is still running at the end of its budget";
            return self.blame_host(subject, self.host.user_pc(&self.code), observer);
        };
        let launch = &grid.setup.launch;
        let Some((id, warp)) = suspect_warp(grid, endless) else {
            let subject = "The program is still running at the end of its budget";
            return self.blame_host(subject, launch.pc, observer);
        };

        if endless.is_none() && grid.state.work < self.work / 100 {
            // A launch that has had little of the budget is not to blame, but the host's loop is.
            let kernels = count(launch.index + 1, "kernel");
            let subject = format!("The host is still running after launching {kernels}");
            self.blame_host(&subject, launch.pc, observer);
        } else if endless.is_none() && grid.state.finished_blocks > 0 {
            observer.fault(FindingKind::Limit, &[launch.pc], &|| too_large(grid));
        } else {
            self.blame_warp(grid, id, warp, observer);
        }
    }

    fn blame_host(&self, subject: &str, place: Pc, observer: &mut dyn Observer) {
        let explain = &|| still_running(&self.code, subject, self.host.calls_outwards(&self.code));
        observer.fault(FindingKind::Limit, &[place], explain);
    }

    fn blame_warp(&self, grid: &Grid, id: WarpId, warp: &Warp, observer: &mut dyn Observer) {
        let code = &self.code;
        let launch = &grid.setup.launch;
        let path = warp.paths.active().next();
        let explain = &|| {
            let subject = format!(
                "Warp {} of block {} is still running after {} instructions",
                id.warp,
                launch.grid.name(id.block),
                grouped(warp.issued)
            );
            let calls = path
                .into_iter()
                .flat_map(|path| warp.paths.calls.outwards(path.at, path.mask, code));
            still_running(code, &subject, calls.map(|position| position.pc))
        };
        observer.on(&Event::Fault(&Fault {
            kind: FindingKind::Limit,
            places: &[path.map_or(launch.pc, |path| warp.paths.user_pc(path, code))],
            moment: Some(Moment { warp: id, issued: warp.issued.saturating_sub(1) }),
            count: 1,
            reach: 0,
            explain,
        }));
    }
}

/// The warp `endless`, or without one the first warp that can run.
fn suspect_warp(grid: &Grid, endless: Option<WarpId>) -> Option<(WarpId, &Warp)> {
    let launch = grid.setup.launch.index;
    let warps = grid.blocks().flat_map(|block| {
        let id = move |warp| WarpId { launch, block: block.state.index, warp };
        (0..).map(id).zip(&block.warps)
    });
    warps
        .filter(|(id, warp)| endless.map_or(warp.paths.can_run(), |endless| endless == *id))
        .min_by_key(|(id, _)| (id.block, id.warp))
}

fn too_large(grid: &Grid) -> Explanation {
    let message = format!(
        "The run is too long to simulate whole. It was stopped with {} of this launch's {} blocks \
         done.",
        grouped(grid.state.finished_blocks),
        grouped(grid.setup.launch.grid.volume())
    );
    Explanation::new(message, "Make the problem smaller: the warps behave the same.")
}
