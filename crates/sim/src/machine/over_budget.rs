//! What to say about a run that has gone on for too long.

use super::{Machine, Status};
use crate::event::{Event, Fault, Observer};
use crate::explain::{count, grouped, still_running};
use crate::finding::{Explanation, Kind, Moment, WarpId};

impl Machine {
    /// Whether the running launch would by itself take twice the budget, going by its blocks so far.
    pub(super) fn is_hopeless(&self, budget: u64) -> bool {
        let Some(grid) = self.grid().filter(|grid| grid.across.finished_blocks > 0) else {
            return false;
        };
        // This errs low, since it takes the blocks that are under way to be done.
        let per_block = grid.across.work as f64 / grid.across.started_blocks as f64;
        per_block * grid.setup.launch.grid.volume() as f64 > 2.0 * budget as f64
    }

    /// Reports a run that is over its budget, at `endless` or else at whatever is running.
    pub(super) fn give_up(&mut self, endless: Option<WarpId>, observer: &mut dyn Observer) {
        self.status = Status::OverBudget;
        let code = &self.code;
        let Some(grid) = self.device.running.as_ref().filter(|_| self.halt.is_some()) else {
            let subject = "The host code is still running at the end of its budget";
            let explain = &|| still_running(code, subject, self.host.calls_outwards(code));
            return observer.fault(Kind::Limit, &[self.host.user_pc(code)], explain);
        };
        let launch = &grid.setup.launch;
        let warps = grid.blocks().flat_map(|block| {
            (0..).zip(&block.warps).map(|(warp, state)| {
                (WarpId { launch: launch.index, block: block.common.index, warp }, state)
            })
        });
        let Some((id, warp)) = warps
            .filter(|(id, warp)| endless.map_or(warp.paths.can_run(), |it| it == *id))
            .min_by_key(|(id, _)| (id.block, id.warp))
        else {
            let subject = "The program is still running at the end of its budget";
            let explain = &|| still_running(code, subject, self.host.calls_outwards(code));
            return observer.fault(Kind::Limit, &[launch.pc], explain);
        };
        // A launch that has had little of the budget is not to blame, but the host's loop around it.
        if endless.is_none() && grid.across.work < self.work / 100 {
            let subject = format!(
                "The host is still running after launching {}",
                count(launch.index + 1, "kernel")
            );
            let explain = &|| still_running(code, &subject, self.host.calls_outwards(code));
            return observer.fault(Kind::Limit, &[launch.pc], explain);
        }
        let (done, all) = (grid.across.finished_blocks, launch.grid.volume());
        let is_just_large = endless.is_none() && done > 0;
        let explain = &|| {
            if is_just_large {
                let message = format!(
                    "The run is too long to simulate whole. It was stopped with {} of this launch's {} blocks done.",
                    grouped(done),
                    grouped(all)
                );
                return Explanation::new(
                    message,
                    "Make the problem smaller: the warps behave the same.",
                );
            }
            let subject = format!(
                "Warp {} of block {} is still running after {} instructions",
                id.warp,
                launch.grid.name(id.block),
                grouped(warp.issued)
            );
            let path = warp.paths.active().next();
            let calls =
                path.into_iter().flat_map(|it| warp.paths.calls.outwards(it.at, it.mask, code));
            still_running(code, &subject, calls.map(|position| position.pc))
        };
        let place = if is_just_large {
            launch.pc
        } else {
            warp.paths
                .active()
                .next()
                .map_or(launch.pc, |path| warp.paths.user_pc(path, &self.code))
        };
        let moment =
            (!is_just_large).then_some(Moment { warp: id, issued: warp.issued.saturating_sub(1) });
        observer.on(&Event::Fault(&Fault {
            kind: Kind::Limit,
            places: &[place],
            moment,
            count: 1,
            reach: 0,
            explain,
        }));
    }
}
