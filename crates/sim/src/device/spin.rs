//! Spinning: when a path should yield to its siblings, and when a warp provably loops for ever.

use super::Paths;
use super::execute::Execution;
use super::sample::SampleRole;
use super::stretch::Decision;
use crate::code::{Pc, Reg};
use crate::exec::Row;
use crate::gpu::WARP_SIZE;

/// Rounds without any progress on the GPU before a warp's state is first recorded.
const QUIET_LAPS: u64 = 8;
/// [`QUIET_LAPS`] for a warp that has never polled, in a long launch.
/// Nearly all such warps are busy.
const QUIET_LAPS_WHEN_BUSY: u64 = 64;
/// A companion that has never polled is left alone for this long.
const TRUSTED_INSTRUCTIONS: u64 = 100_000;
/// A loop that polls and also writes is only suspected of spinning after this many rounds.
const BUSY_LAPS: u32 = 256;
/// A path that is spinning gets another turn once its sibling has made this many quiet rounds.
const LAPS_PER_TURN: u64 = 4096;

/// What is known of whether one warp's loop gets anywhere.
#[derive(Clone, Default)]
pub struct Spin {
    /// A digest of the atomics and volatile loads in this round of a loop, or zero if it has none.
    polls: u64,
    /// The digest of the last round that had any.
    previous_polls: u64,
    wrote: bool,
    polling_laps: u32,
    /// The GPU's progress count at the last round, and the rounds since it changed.
    progress: u64,
    quiet_laps: u64,
    snapshot: Option<Box<SpinSnapshot>>,
    /// The last word found to differ from the snapshot, and its value there. In a loop that gets
    /// somewhere it usually still does, which spares the comparison.
    witness: Option<(usize, u32)>,
    proof: Option<SpinProof>,
}

/// A warp's state at the end of one round, for comparing later rounds with.
#[derive(Clone)]
struct SpinSnapshot {
    lap: u64,
    pc: Pc,
    paths: Paths,
    rows: Vec<Row<WARP_SIZE>>,
    barriers_passed: u64,
}

/// The warp came back to the same state with memory unchanged, so it always will.
#[derive(Clone, Copy)]
pub struct SpinProof {
    /// The loop's backward branch.
    pub pc: Pc,
    pub lanes: u32,
    pub polls: bool,
    pub passes_barriers: bool,
}

impl Spin {
    pub fn note_poll(&mut self, pc: Pc, offset: u32) {
        let place = u64::from(pc) << 32 | u64::from(offset);
        self.polls = (self.polls ^ place).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    }

    pub fn note_write(&mut self) {
        self.wrote = true;
    }

    fn start_afresh(&mut self) {
        self.quiet_laps = 0;
        self.snapshot = None;
        self.proof = None;
    }

    /// The proof, if nothing has happened since that could undo it.
    pub fn proof(&self, progress: u64) -> Option<SpinProof> {
        self.proof.filter(|_| self.progress == progress)
    }
}

impl SpinSnapshot {
    /// The index of the first word of `rows` that has changed, and its old value.
    #[inline(always)]
    fn first_difference(
        &self,
        rows: &[Row<WARP_SIZE>],
        is_ignored: impl Fn(usize) -> bool,
    ) -> Option<(usize, u32)> {
        let mut pairs = rows.iter().zip(&self.rows).enumerate();
        let (row, (new, old)) = pairs.find(|(row, (new, old))| new != old && !is_ignored(*row))?;
        let lane = (0..WARP_SIZE).find(|&lane| new[lane] != old[lane])?;
        Some((row * WARP_SIZE + lane, old[lane]))
    }
}

impl Execution<'_, '_> {
    /// Whether lanes have gone round a loop, and that needs looking at.
    #[inline(always)]
    pub fn may_be_spinning(&self, decision: Decision) -> bool {
        // A companion is unlikely to be spinning, because its lead has got to the end.
        let is_trusted = || {
            self.block.role == SampleRole::Companion
                && self.warp.issued < TRUSTED_INSTRUCTIONS
                && self.warp.spin.polls == 0
        };
        decision.target <= decision.pc && decision.taken != 0 && !is_trusted()
    }

    /// Called when `lanes` have gone round the loop that ends at `pc`.
    #[inline(never)]
    pub fn look_for_spinning(&mut self, pc: Pc, lanes: u32) {
        let progress = self.context.grid.progress;
        let spin = &mut self.warp.spin;
        let polls = spin.polls;
        let previous = spin.previous_polls;

        let mut yields = false;
        if polls != 0 {
            spin.polling_laps += 1;
            let repeats_itself = polls == previous && !spin.wrote;
            yields = repeats_itself || spin.polling_laps.is_multiple_of(BUSY_LAPS);
            spin.previous_polls = polls;
            spin.polls = 0;
            spin.wrote = false;
        }

        if spin.progress != progress {
            spin.progress = progress;
            spin.start_afresh();
        }
        spin.quiet_laps += 1;
        let is_busy = previous == 0 && polls == 0 && self.context.grid.is_long;
        let enough_laps = if is_busy { QUIET_LAPS_WHEN_BUSY } else { QUIET_LAPS };
        if spin.quiet_laps >= enough_laps {
            yields |= self.compare_with_snapshot(pc, lanes, polls != 0);
        }

        if yields && self.warp.paths.current.mask & lanes != 0 {
            self.warp.paths.yield_spinning();
        }
    }

    /// Looks for a repeated state, as in Brent's cycle search. Tells whether to yield first.
    fn compare_with_snapshot(&mut self, pc: Pc, lanes: u32, polls: bool) -> bool {
        let barriers_passed = self.block.barrier.passed;
        let warp = &mut *self.warp;
        let spin = &mut warp.spin;
        let rows = &warp.threads.rows;
        let lap = spin.quiet_laps;

        let words = rows.as_flattened();
        let differs = spin.witness.is_some_and(|(at, old)| words[at] != old);
        if !differs
            && spin.proof.is_none()
            && let Some(old) = &spin.snapshot
            && old.pc == pc
        {
            // Counters can be ignored only if the warp has not left this loop in between.
            let code = self.context.code;
            let same_loop = code.flow.loop_closed_by(pc, code).filter(|_| old.lap + 1 == lap);
            let base = warp.paths.current.at.base;
            let is_counter = |row: usize| {
                let register = Reg((row as u32).wrapping_sub(base));
                same_loop.is_some_and(|round| round.counters.contains(&register))
            };
            spin.witness = old.first_difference(rows, is_counter);
            if spin.witness.is_none() && old.paths == warp.paths {
                // Lanes that have not had their turn yet might still end the wait.
                if warp.paths.has_others_to_run() {
                    spin.polling_laps = 0;
                    spin.start_afresh();
                    return true;
                }
                spin.proof = Some(SpinProof {
                    pc,
                    lanes,
                    polls,
                    passes_barriers: old.barriers_passed != barriers_passed,
                });
            }
        }

        if lap.is_power_of_two() && spin.proof.is_none() {
            spin.witness = None;
            spin.snapshot = Some(Box::new(SpinSnapshot {
                lap,
                pc,
                paths: warp.paths.clone(),
                rows: rows.clone(),
                barriers_passed,
            }));
        }

        // Paths that all spin take turns, so that each notices when its wait is over.
        spin.proof.is_some()
            || lap.is_multiple_of(LAPS_PER_TURN)
                && warp.paths.others.iter().any(|path| path.wait == super::PathWait::Spinning)
    }
}
