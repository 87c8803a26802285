//! The quick ways to run host code. They stop before anything that is in any way special.

use super::batch::Batch;
use super::{Host, Process, access};
use crate::code::{Pc, Reg};
use crate::exec::{self, Flow, Registers};
use crate::memory::View;

/// A batch of fewer rounds is slower than running them one by one.
const FEWEST_WORTHWHILE: u32 = 8;
const LONGEST_PAUSE: u32 = 512;

/// When to try a batch of a loop's rounds.
#[derive(Clone, Default)]
pub struct Batching {
    /// The loop, if the host is at its top and one is to be tried now.
    due: Option<usize>,
    /// Rounds to let pass first, and how many that was last time. It doubles with each failure.
    wait: u32,
    pause: u32,
}

impl Process<'_> {
    /// Goes on until the next instruction is special, or a little beyond `fuel`. Gives the number run.
    pub(super) fn run_simple(&mut self, fuel: u64) -> u64 {
        let mut done = 0;
        while done < fuel {
            if let Some(index) = self.host.batching.due {
                done += self.run_batch(index);
            } else {
                done += self.run_one_by_one(fuel - done);
                if self.host.batching.due.is_none() {
                    break;
                }
            }
        }
        done
    }

    fn run_batch(&mut self, index: usize) -> u64 {
        let Host { threads, at, batching, scratch, rand, unsynchronized, .. } = &mut *self.host;
        let (plan, marks) = (&self.code.batched_loops.loops[index], &threads.marks);
        let is_marked =
            marks.any() && plan.rows.iter().any(|&row| marks.get(at.base, Reg(row)).lanes != 0);
        let view = View::of_host(self.heap, &mut threads.stack);
        let (frame, is_watched) = (&mut threads.rows[at.base as usize..], *unsynchronized);
        let mut batch = Batch { scratch, frame, view, rand, is_watched, mask: u32::MAX };
        let (rounds, length) = if is_marked { None } else { batch.run(plan) }.unwrap_or_default();
        if rounds >= FEWEST_WORTHWHILE {
            batching.pause = 0;
        } else {
            let pause = (2 * batching.pause + 1).min(LONGEST_PAUSE);
            *batching = Batching { due: None, wait: pause, pause };
        }
        (rounds * length).into()
    }

    /// It looks at its fuel only after jumps.
    #[inline(never)]
    fn run_one_by_one(&mut self, fuel: u64) -> u64 {
        let Host { threads, at, batching, unsynchronized, .. } = &mut *self.host;
        let mut registers =
            Registers { rows: &mut threads.rows[at.base as usize..], constants: &[] };
        let mut view = View::of_host(self.heap, &mut threads.stack);
        let (instructions, is_watched, mut done) =
            (&self.code.instructions[..], *unsynchronized, 0);
        let is_marked = threads.marks.any();
        while done < fuel {
            let mut rest = instructions[at.pc as usize..].iter();
            let jump = loop {
                let Some(instruction) = rest.next() else { break None };
                if is_marked && threads.marks.touch(instruction, at.base) {
                    break None;
                }
                let went = match exec::step::<1, true>(instruction, &mut registers, 1) {
                    Flow::Next | Flow::Branch { taken: 0, .. } => continue,
                    Flow::Branch { target, .. } => break Some(target),
                    Flow::Load(load) => {
                        access::load_simply(load, &mut registers, &mut view, is_watched)
                    }
                    Flow::Store(store) => {
                        access::store_simply(store, &registers, &mut view, is_watched)
                    }
                    Flow::Other => None,
                };
                if went.is_none() {
                    break None;
                }
            };
            let last = (instructions.len() - rest.len() - 1) as Pc;
            done += u64::from(last - at.pc) + u64::from(jump.is_some());
            at.pc = jump.unwrap_or(last);
            match jump.map(|_| self.code.batched_loops.closed_by(last)) {
                None => break,
                Some(None) => {}
                Some(Some(_)) if batching.wait > 0 => batching.wait -= 1,
                Some(index) => {
                    batching.due = index;
                    break;
                }
            }
        }
        done
    }
}
