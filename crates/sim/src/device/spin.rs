//! Spinning: when a path should yield to its siblings, and when a warp provably loops for ever.

use super::Paths;
use super::execute::Execution;
use super::sample::Role;
use super::stretch::Decision;
use crate::code::{Pc, Reg};
use crate::exec::Row;
use crate::gpu::WARP_SIZE;

/// Rounds without any progress on the GPU before a warp's state is first recorded.
const QUIET_LAPS: u64 = 8;
/// The same in a long launch, for a warp that has never polled. Nearly all of those are just busy.
const QUIET_LAPS_WHEN_BUSY: u64 = 64;
/// A companion that has never polled is left alone for this long.
const TRUSTED_INSTRUCTIONS: u64 = 100_000;
/// A loop that polls and also writes is only suspected of spinning after this many rounds.
const BUSY_LAPS: u32 = 256;

#[derive(Clone, Default)]
pub struct Spin {
    /// A digest of the atomics and volatile loads in this round of a loop, and in the last.
    polls: (u64, u64),
    wrote: bool,
    polling_laps: u32,
    /// The GPU's progress count at the last round, and the rounds since it changed.
    progress: u64,
    quiet_laps: u64,
    snapshot: Option<Box<Snapshot>>,
    /// The last word found to differ from the snapshot, and its value there. In a loop that gets
    /// somewhere it usually still does, which spares the comparison.
    witness: Option<(usize, u32)>,
    proof: Option<Proof>,
}

#[derive(Clone)]
struct Snapshot {
    lap: u64,
    pc: Pc,
    paths: Paths,
    rows: Vec<Row<WARP_SIZE>>,
    barriers_passed: u64,
}

/// The warp came back to the same state with memory unchanged, so it always will.
#[derive(Clone, Copy)]
pub struct Proof {
    /// The loop's backward branch.
    pub pc: Pc,
    pub lanes: u32,
    pub polls: bool,
    pub passes_barriers: bool,
}

impl Spin {
    pub fn note_poll(&mut self, pc: Pc, offset: u32) {
        self.polls.0 = (self.polls.0 ^ (u64::from(pc) << 32 | u64::from(offset)))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            | 1;
    }

    pub fn note_write(&mut self) {
        self.wrote = true;
    }

    fn start_afresh(&mut self) {
        (self.quiet_laps, self.snapshot, self.proof) = (0, None, None);
    }

    /// The proof, if nothing has happened since that could undo it.
    pub fn proof(&self, progress: u64) -> Option<Proof> {
        self.proof.filter(|_| self.progress == progress)
    }
}

impl Execution<'_, '_> {
    /// Whether lanes have gone round a loop, and that needs looking at.
    #[inline(always)]
    pub fn may_be_spinning(&self, decision: Decision) -> bool {
        // Its lead has got to the end, so a companion is unlikely to be spinning.
        let is_trusted = || {
            self.block.role == Role::Companion
                && self.warp.issued < TRUSTED_INSTRUCTIONS
                && self.warp.spin.polls.0 == 0
        };
        decision.target <= decision.pc && decision.taken != 0 && !is_trusted()
    }

    /// Called when `lanes` have gone round the loop that ends at `pc`.
    #[inline(never)]
    pub fn look_for_spinning(&mut self, pc: Pc, lanes: u32) {
        let (spin, progress) = (&mut self.warp.spin, self.context.across.progress);
        let (polls, previous) = spin.polls;
        let mut yields = false;
        if polls != 0 {
            spin.polling_laps += 1;
            yields =
                polls == previous && !spin.wrote || spin.polling_laps.is_multiple_of(BUSY_LAPS);
            (spin.polls, spin.wrote) = ((0, polls), false);
        }
        if spin.progress != progress {
            spin.progress = progress;
            spin.start_afresh();
        }
        spin.quiet_laps += 1;
        let is_busy = previous == 0 && polls == 0 && self.context.across.is_long;
        if spin.quiet_laps >= if is_busy { QUIET_LAPS_WHEN_BUSY } else { QUIET_LAPS } {
            yields |= self.compare_with_snapshot(pc, lanes, polls != 0);
        }
        if yields && self.warp.paths.current.mask & lanes != 0 {
            self.warp.paths.yield_spinning();
        }
    }

    /// Looks for a repeated state, as in Brent's cycle search. Tells whether to yield first.
    fn compare_with_snapshot(&mut self, pc: Pc, lanes: u32, polls: bool) -> bool {
        let (warp, barriers_passed) = (&mut *self.warp, self.block.barrier.passed);
        let (spin, rows) = (&mut warp.spin, &warp.threads.rows);
        let lap = spin.quiet_laps;
        let words = rows.as_flattened();
        let differs = spin.witness.is_some_and(|(at, old)| words[at] != old);
        if let Some(old) =
            spin.snapshot.as_ref().filter(|old| !differs && old.pc == pc && spin.proof.is_none())
        {
            // Counters can be ignored only if the warp has not left this loop in between.
            let code = self.context.code;
            let same_loop = code.flow.loop_closed_by(pc, code).filter(|_| old.lap + 1 == lap);
            let base = warp.paths.current.at.base;
            let is_counter = |row: usize| {
                let register = Reg((row as u32).wrapping_sub(base));
                same_loop.is_some_and(|round| round.counters.contains(&register))
            };
            let mut pairs = rows.iter().zip(&old.rows).enumerate();
            spin.witness = pairs
                .find(|(row, (new, old))| new != old && !is_counter(*row))
                .and_then(|(row, (new, old))| {
                    let lane = (0..WARP_SIZE).find(|&lane| new[lane] != old[lane])?;
                    Some((row * WARP_SIZE + lane, old[lane]))
                });
            if spin.witness.is_none() && old.paths == warp.paths {
                // Lanes that have not had their turn yet might still end the wait.
                if warp.paths.has_others_to_run() {
                    spin.polling_laps = 0;
                    spin.start_afresh();
                    return true;
                }
                spin.proof = Some(Proof {
                    pc,
                    lanes,
                    polls,
                    passes_barriers: old.barriers_passed != barriers_passed,
                });
            }
        }
        if lap.is_power_of_two() && spin.proof.is_none() {
            spin.witness = None;
            spin.snapshot = Some(Box::new(Snapshot {
                lap,
                pc,
                paths: warp.paths.clone(),
                rows: rows.clone(),
                barriers_passed,
            }));
        }
        // Paths that all spin take turns, so that each notices when its wait is over.
        spin.proof.is_some()
            || lap.is_multiple_of(4096)
                && warp.paths.others.iter().any(|path| path.wait == super::Wait::Spinning)
    }
}
