//! Who waits for whom, and the proof that nobody ever will stop waiting.

use warpscope_lang::intrinsic::AtomicOp;
use warpscope_lang::source::FileId;

use super::{Block, Grid, Path, PathWait, Warp};
use crate::code::{Code, Instruction, Pc, Reg};
use crate::event::{Event, Fault, Observer};
use crate::explain::{capitalized, count, grouped, lane_list};
use crate::finding::{Explanation, FindingKind, Moment, WaitChainEntry, WarpId};

/// A warp that can issue within this many cycles is shown as running, and not as stalled.
const SHORTEST_SHOWN_STALL: u64 = 8;

/// Whether a block can never change anything again, unless another block does first.
pub fn is_stuck(block: &Block, progress: u64) -> bool {
    let proof = |warp: &Warp| warp.spin.proof(progress);
    let barrier_opens =
        || block.warps.iter().any(|warp| proof(warp).is_some_and(|proof| proof.passes_barriers));
    let is_waiting = |warp: &Warp| {
        warp.paths.live == 0 || (!warp.paths.can_run() || warp.is_held) && !barrier_opens()
    };
    block.warps.iter().all(|warp| proof(warp).is_some() || is_waiting(warp))
}

impl WaitChainEntry {
    /// "is spinning…" or "are waiting…", to go with `who`.
    fn state(&self) -> String {
        let is_one = ["warp ", "lane ", "1 block"].iter().any(|start| self.who.starts_with(start));
        format!("{} {}", if is_one { "is" } else { "are" }, self.what)
    }
}

/// Follows the waits from one lane until they end at someone who runs, or close a circle.
pub fn why_waiting(
    grid: &Grid,
    code: &Code,
    block: &Block,
    warp: usize,
    lane: usize,
) -> Vec<WaitChainEntry> {
    let mut chain: Vec<WaitChainEntry> = Vec::new();
    let mut visited: Vec<(usize, u32)> = Vec::new();
    let mut next = Some((warp, lane));
    while let Some((number, lane)) = next {
        let has_lane = |&(warp, lanes): &(usize, u32)| warp == number && lanes >> lane & 1 == 1;
        if let Some(earlier) = visited.iter().position(has_lane) {
            if let Some(last) = chain.last_mut() {
                last.back_to = Some(earlier);
            }
            break;
        }

        let Some(link) = link(grid, code, block, number, lane) else { break };
        let who = if link.lanes == grid.setup.launch.lanes_of(number) {
            format!("warp {number}")
        } else {
            format!("{} of warp {number}", lane_list(link.lanes))
        };
        let id = WarpId {
            launch: grid.setup.launch.index,
            block: block.state.index,
            warp: number as u32,
        };
        chain.push(WaitChainEntry {
            who,
            what: link.what,
            line: code.line(link.pc),
            header: header_of(code, link.pc),
            warp: Some(id),
            back_to: None,
            pc: link.pc,
        });

        visited.push((number, link.lanes));
        next = link.next;
        // Blocks that have yet to start could only queue up for a lock too.
        if link.polls && next.is_none() && !waits_for_lock(code, link.pc) {
            chain.extend(queued_blocks(grid, code, chain.len() - 1));
        }
    }
    chain
}

fn header_of(code: &Code, pc: Pc) -> Option<String> {
    let file = code.span(pc).file;
    (file != FileId::MAIN).then(|| code.sources.file(file).name.clone())
}

/// Whether the loop that ends at `branch` tries to take a lock: it swaps in a value of its own.
fn waits_for_lock(code: &Code, branch: Pc) -> bool {
    let takes_lock = |pc: Pc| match code.instruction(pc) {
        Instruction::Update(update) => match update.atomic {
            AtomicOp::Exchange => update.value != Reg::ZERO,
            AtomicOp::CompareAndSwap => {
                update.value != update.expected && update.value != Reg::ZERO
            }
            AtomicOp::Update(_) => false,
        },
        _ => false,
    };
    let round = code.flow.loop_closed_by(branch, code);
    round.is_some_and(|round| round.instructions.clone().any(takes_lock))
}

/// What some lanes of a warp are waiting for.
struct WaitLink {
    lanes: u32,
    pc: Pc,
    what: String,
    /// Whether the lanes are spinning on memory.
    polls: bool,
    /// The warp and the lane that they wait for.
    next: Option<(usize, usize)>,
}

fn link(grid: &Grid, code: &Code, block: &Block, number: usize, lane: usize) -> Option<WaitLink> {
    let warp = block.warps.get(number)?;
    let paths = &warp.paths;
    let has_lane = |path: &&Path| path.mask >> lane & 1 == 1;
    let first_of = |lanes: u32| crate::lanes(lanes).next().map(|lane| (number, lane));
    let link = |path: &Path, what: &str, next| WaitLink {
        lanes: path.mask,
        pc: paths.user_pc(path, code),
        what: what.into(),
        polls: false,
        next,
    };

    if let Some(join) = paths.joins.iter().find(|join| has_lane(&&join.parked)) {
        let parked = link(
            &join.parked,
            "waiting for the rest of the warp to get here",
            first_of(join.expected & !join.parked.mask),
        );
        return Some(WaitLink { pc: code.destination(parked.pc), ..parked });
    }

    let path = paths.active().find(has_lane)?;
    let proof = warp
        .spin
        .proof(grid.state.progress)
        .filter(|proof| proof.lanes >> lane & 1 == 1 || path.wait == PathWait::Spinning);
    Some(match (path.wait, proof) {
        (_, Some(proof)) => {
            // In lockstep, the lanes that would end the wait are the ones held back in this warp.
            let held_back = paths
                .active()
                .chain(paths.parked())
                .find(|other| other.mask & path.mask == 0 && other.wait == PathWait::None);
            let what = if proof.polls {
                "spinning until another thread changes memory"
            } else {
                "in a loop that changes nothing, and so never ends"
            };
            let next = held_back.filter(|_| proof.polls).and_then(|other| first_of(other.mask));
            WaitLink { pc: proof.pc, polls: proof.polls, ..link(path, what, next) }
        }
        (PathWait::Barrier, _) => {
            let missing = block.state.live_threads - block.state.barrier.arrived;
            let what = format!("waiting at the barrier for {}", count(missing, "more thread"));
            link(path, &what, first_straggler(block))
        }
        (PathWait::Collective, _) => {
            let absent = warp.named_lanes(path, code, &grid.setup.constants) & !path.mask;
            let what = format!("waiting for {}, which the mask names", lane_list(absent));
            link(path, &what, first_of(absent))
        }
        _ if path.mask != paths.current.mask => {
            let other = paths.active().find(|other| other.mask != path.mask);
            let next = other.and_then(|other| first_of(other.mask));
            link(path, "waiting for a turn, because a warp runs one path at a time", next)
        }
        _ if warp.is_held => link(path, "held back by you", None),
        _ if warp.ready().cycle() > warp.waiting_since() + SHORTEST_SHOWN_STALL => {
            link(path, warp.ready().stall().describe(), None)
        }
        _ => link(path, "running", None),
    })
}

/// The warp and the lane of the first thread that has not arrived at the block's barrier.
fn first_straggler(block: &Block) -> Option<(usize, usize)> {
    block.warps.iter().enumerate().find_map(|(number, warp)| {
        let at_barrier = warp.paths.active().filter(|path| path.wait == PathWait::Barrier);
        let arrived = at_barrier.fold(0, |lanes, path| lanes | path.mask);
        // In lockstep, one path arrives for its whole warp.
        if arrived != 0 && warp.paths.is_lockstep() {
            return None;
        }
        Some((number, crate::lanes(warp.paths.live & !arrived).next()?))
    })
}

/// The blocks that cannot start while the spinning ones keep their places.
fn queued_blocks(grid: &Grid, code: &Code, spinner: usize) -> Option<WaitChainEntry> {
    let launch = &grid.setup.launch;
    let queued = launch.grid.volume() - grid.state.started_blocks;
    if queued == 0 {
        return None;
    }
    let resident = grouped(grid.state.started_blocks - grid.state.finished_blocks);
    let what = format!("waiting to start until one of the {resident} resident blocks finishes");
    Some(WaitChainEntry {
        who: count(queued, "block"),
        what,
        line: code.line(launch.pc),
        header: header_of(code, launch.pc),
        warp: None,
        back_to: Some(spinner),
        pc: launch.pc,
    })
}

impl Grid {
    /// Raises the finding for a launch that is stuck.
    pub fn report_deadlock(&self, code: &Code, observer: &mut dyn Observer) {
        let Some(block) = self.blocks().find(|block| block.is_resident()) else { return };
        let live = block.warps.iter().enumerate().filter(|(_, warp)| warp.paths.live != 0);
        // Start from a lane that spins or waits in a collective: a barrier only passes the wait on.
        let is_cause = |path: &&Path| path.wait != PathWait::Barrier;
        let causes = live
            .clone()
            .filter_map(|(number, warp)| Some((number, warp.paths.active().find(is_cause)?.mask)));
        let Some((number, lanes)) =
            causes.chain(live.map(|(number, warp)| (number, warp.paths.live))).next()
        else {
            return;
        };

        let chain = why_waiting(self, code, block, number, lanes.trailing_zeros() as usize);
        let places: Vec<_> = chain.iter().map(|link| link.pc).collect();
        let warp = WarpId {
            launch: self.setup.launch.index,
            block: block.state.index,
            warp: number as u32,
        };
        let moment = Some(Moment { warp, issued: block.warps[number].issued.saturating_sub(1) });
        let explain = &|| self.explain_deadlock(code, &chain, block);
        observer.on(&Event::Fault(&Fault {
            kind: FindingKind::Deadlock,
            places: &places,
            moment,
            count: 1,
            reach: 0,
            explain,
        }));
    }

    fn explain_deadlock(
        &self,
        code: &Code,
        chain: &[WaitChainEntry],
        block: &Block,
    ) -> Explanation {
        let links: Vec<_> = chain
            .iter()
            .map(|link| {
                format!("{}, at {}, {}.", capitalized(&link.who), code.place(link.pc), link.state())
            })
            .collect();
        let (cause, hint) = self.cause_and_hint(code, chain);
        let block_name = self.setup.launch.grid.name(block.state.index);
        let message = format!("Block {block_name} can never finish. {} {cause}", links.join(" "));
        let explanation =
            Explanation { chain: chain.to_vec(), ..Explanation::new(message.trim_end(), hint) };
        explanation.labelled(chain.iter().map(|link| format!("{}: {}", link.who, link.what)))
    }

    /// The likely cause of a deadlock, and the usual fix.
    fn cause_and_hint(
        &self,
        code: &Code,
        chain: &[WaitChainEntry],
    ) -> (&'static str, &'static str) {
        let has = |text| chain.iter().any(|link| link.what.contains(text));
        let has_queued_blocks = chain.iter().any(|link| link.warp.is_none());
        if has_queued_blocks && self.state.finished_blocks > 0 {
            (
                "Either a thread has exited without ending the wait, or the one that should end \
                 it is in a block that does not fit.",
                "Check that every way out of the kernel ends the wait. A block can wait only for \
                 blocks that have started.",
            )
        } else if has_queued_blocks {
            (
                "Blocks keep their SM until they finish, so they cannot wait for blocks that do \
                 not fit.",
                "End the kernel here and launch a second one, or launch no more blocks than fit \
                 at once.",
            )
        } else if has("spinning") && has("the rest of the warp") {
            (
                "On this GPU a warp runs in lockstep, so lanes that have left the loop cannot go \
                 on before the others.",
                "Do the work and the release inside the loop, in the branch that won, or let one \
                 lane per warp take the lock.",
            )
        } else if has("the mask names") {
            ("", "Let every lane in the mask make the call, or name only the lanes that do.")
        } else if has("spinning") && chain.iter().any(|link| waits_for_lock(code, link.pc)) {
            (
                "The lock is never freed: the thread that took it has exited or is waiting too, \
                 or it was never free to begin with.",
                "Free the lock on every way out of the critical section, an early `return` \
                 included, and start it as free.",
            )
        } else if has("spinning") {
            (
                "No thread is left that could change it.",
                "Check who should end the wait, and whether they can get there.",
            )
        } else {
            (
                "",
                "Check the loop's condition, and that something in the loop changes it. A flag \
                 that another thread sets must be `volatile` or read with an atomic.",
            )
        }
    }
}
