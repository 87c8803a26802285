//! The quick ways to run host code. They stop before anything that is in any way special.

use super::batch::{Batch, FEWEST_WORTHWHILE};
use super::{Host, HostContext, access};
use crate::code::{Code, Pc, Reg};
use crate::exec::{self, Registers, Row, StepOutcome};
use crate::memory::ReachableMemory;

/// An instruction of a batch takes about as long as this many that run alone.
const BATCH_WORK: u64 = 4;
/// A loop whose batches keep failing is still tried again after this many rounds.
const LONGEST_BACKOFF: u32 = 512;

/// When to try a batch of a loop's rounds.
#[derive(Clone, Default)]
pub struct Batching {
    /// The loop, if the host is at its top and one is to be tried now.
    due: Option<usize>,
    /// By loop.
    backoffs: Vec<Backoff>,
}

/// How long a loop runs round by round after a batch of it has failed.
#[derive(Clone, Copy, Default)]
struct Backoff {
    /// The rounds to let pass before the next batch.
    rounds_left: u32,
    /// The rounds to let pass after the next failure. This doubles with each failure in a row.
    next_length: u32,
}

impl Host {
    /// The instruction that is running and each call that led to it, with their registers.
    pub fn frames_outwards<'a>(
        &'a self,
        code: &'a Code,
    ) -> impl Iterator<Item = (Pc, &'a [Row<1>])> {
        let positions = self.calls.outwards(self.at, 1, code);
        positions.map(|at| (at.pc, &self.threads.rows[at.base as usize..]))
    }
}

impl HostContext<'_> {
    /// Goes on until the next instruction is special, or a little beyond `fuel`, and gives the
    /// work done.
    pub(super) fn run_simple(&mut self, fuel: u64) -> u64 {
        let mut done = 0;
        while done < fuel {
            if let Some(index) = self.host.batching.due {
                done += self.run_batch(index);
            } else {
                self.host.scratch.unload();
                let instructions = self.run_one_by_one(fuel - done);
                self.host.instructions += instructions;
                done += instructions;
                if self.host.batching.due.is_none() {
                    break;
                }
            }
        }
        done
    }

    /// Tries a batch of the loop at `index`, and gives the work done.
    fn run_batch(&mut self, index: usize) -> u64 {
        let Host { threads, at, batching, scratch, rand, unsynchronized, instructions, .. } =
            &mut *self.host;
        let plan = &self.code.vectorized_loops.loops[index];
        let marks = &threads.marks;
        let is_marked =
            marks.any() && plan.rows.iter().any(|&row| marks.get(at.base, Reg(row)).lanes != 0);

        let mut batch = Batch {
            scratch,
            frame: &mut threads.rows[at.base as usize..],
            view: ReachableMemory::of_host(self.heap, &mut threads.stack),
            rand,
            is_watched: *unsynchronized,
            mask: u32::MAX,
            length: 0,
        };
        let rounds = if is_marked { 0 } else { batch.run(index, plan).unwrap_or(0) };
        *instructions += u64::from(rounds * batch.length);

        let backoff = &mut batching.backoffs[index];
        if rounds >= FEWEST_WORTHWHILE {
            backoff.next_length = 0;
        } else {
            backoff.rounds_left = backoff.next_length;
            backoff.next_length = (2 * backoff.next_length + 1).min(LONGEST_BACKOFF);
            batching.due = None;
        }
        u64::from(batch.length) * BATCH_WORK
    }

    /// Runs instructions until one is special or a batch is due, and gives their number. Only a
    /// jump looks at the fuel.
    #[inline(never)]
    fn run_one_by_one(&mut self, fuel: u64) -> u64 {
        let Host { threads, at, batching, unsynchronized, .. } = &mut *self.host;
        let mut registers =
            Registers { rows: &mut threads.rows[at.base as usize..], constants: &[] };
        let mut view = ReachableMemory::of_host(self.heap, &mut threads.stack);
        let instructions = &self.code.instructions[..];
        let is_watched = *unsynchronized;
        let is_marked = threads.marks.any();
        batching.backoffs.resize(self.code.vectorized_loops.loops.len(), Backoff::default());

        let mut done = 0;
        while done < fuel {
            let mut rest = instructions[at.pc as usize..].iter();
            let jump = loop {
                let Some(instruction) = rest.next() else { break None };
                let pc = (instructions.len() - rest.len() - 1) as Pc;
                if is_marked && threads.marks.touch(self.code, pc, at.base, 1) {
                    break None;
                }
                let accessed = match exec::step::<1, true>(instruction, &mut registers, 1) {
                    StepOutcome::Next | StepOutcome::Branch { taken: 0, .. } => continue,
                    StepOutcome::Branch { target, .. } => break Some(target),
                    StepOutcome::Load(load) => {
                        access::load_simply(load, &mut registers, &mut view, is_watched)
                    }
                    StepOutcome::Store(store) => {
                        access::store_simply(store, &registers, &mut view, is_watched)
                    }
                    StepOutcome::Other => None,
                };
                if accessed.is_none() {
                    break None;
                }
            };

            // The last instruction has run if it was a jump. Otherwise it is special, and is next.
            let last = (instructions.len() - rest.len() - 1) as Pc;
            done += u64::from(last - at.pc) + u64::from(jump.is_some());
            at.pc = jump.unwrap_or(last);
            if jump.is_none() {
                break;
            }

            if let Some(index) = self.code.vectorized_loops.closed_by(last) {
                let backoff = &mut batching.backoffs[index];
                if backoff.rounds_left == 0 {
                    batching.due = Some(index);
                    break;
                }
                backoff.rounds_left -= 1;
            }
        }
        done
    }
}
