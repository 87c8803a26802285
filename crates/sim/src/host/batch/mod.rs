//! Runs up to 32 rounds of a host loop at once, as the lanes of a warp.
//!
//! Nothing takes effect until the end. A round that goes another way than the first, needs what an
//! earlier one stores, or does anything wrong is dropped with all that follow it, to run as usual.

mod memory;
mod scan;

use std::array::from_fn;

use self::memory::BatchAccesses;
use self::scan::ScanResult;
use super::rand::Rand;
use crate::code::Instruction;
use crate::code::vectorize::{BatchTreatment, VectorizedLoop};
use crate::exec::{self, Registers, Row, StepOutcome, WarpRow, write_quads};
use crate::gpu::WARP_SIZE;
use crate::memory::ReachableMemory;

/// A batch of fewer rounds is slower than running them one by one.
pub const FEWEST_WORTHWHILE: u32 = 6;
/// A batch cannot pause, so it gives up on rounds of more instructions than this.
const LONGEST_ROUND: u32 = 200_000;
/// An inner loop that goes round this often with scattered accesses is better batched itself.
const LONG_INNER_LOOP: u32 = 32;

/// Room that is kept from one batch to the next.
#[derive(Clone, Default)]
pub struct BatchScratch {
    rows: Vec<WarpRow>,
    accesses: BatchAccesses,
    /// What the calls of `rand` in a full batch return, in order.
    randoms: Vec<u32>,
    /// The loop whose values the rows still hold.
    loaded: Option<usize>,
}

impl BatchScratch {
    /// The frame has changed in some other way than by a batch.
    pub fn unload(&mut self) {
        self.loaded = None;
    }
}

/// Up to 32 rounds of a host loop that are running side by side.
pub struct Batch<'a> {
    pub scratch: &'a mut BatchScratch,
    pub frame: &'a mut [Row<1>],
    pub view: ReachableMemory<'a>,
    pub rand: &'a mut Rand,
    /// Observers need to hear of accesses to memory that kernels can reach too.
    pub is_watched: bool,
    /// The rounds that are still in the batch, which are always the first few.
    pub mask: u32,
    /// The instructions of one round so far.
    pub length: u32,
}

impl Batch<'_> {
    /// Runs the batch, and gives the number of its rounds that took effect.
    #[inline(never)]
    pub fn run(&mut self, loop_index: usize, plan: &VectorizedLoop) -> Option<u32> {
        self.load_rows(loop_index, plan);
        self.scratch.accesses.clear();
        for counter in &plan.counters {
            self.scan(counter, ScanResult::Before);
        }
        let rand_after_full_batch = (plan.draws > 0).then(|| self.draw_ahead(plan.draws));

        self.go_round(plan)?;

        let rounds = self.mask.trailing_ones() as usize;
        self.store_all();
        self.store_rows(rounds - 1, plan);
        if rounds == WARP_SIZE
            && let Some(rand) = rand_after_full_batch
        {
            *self.rand = rand;
        } else {
            for _ in 0..plan.draws * rounds {
                self.rand.next();
            }
        }
        self.scratch.loaded = Some(loop_index);
        Some(rounds as u32)
    }

    /// Draws the random numbers of a full batch from a copy of the generator, and gives that copy.
    #[inline(always)]
    fn draw_ahead(&mut self, draws_per_round: usize) -> Rand {
        let mut rand = self.rand.clone();
        self.scratch.randoms.clear();
        self.scratch.randoms.extend((0..draws_per_round * WARP_SIZE).map(|_| rand.next()));
        rand
    }

    /// Gives every lane the values that the loop's registers have now.
    fn load_rows(&mut self, loop_index: usize, plan: &VectorizedLoop) {
        let BatchScratch { rows, loaded, .. } = &mut *self.scratch;
        let count = plan.rows.len() + plan.own_rows.len();
        if rows.len() < count {
            rows.resize(count, [0; WARP_SIZE]);
        }

        let mut load = |row: usize| {
            let value = match plan.rows.get(row) {
                Some(&place) => self.frame[place as usize][0],
                None => plan.own_rows[row - plan.rows.len()],
            };
            write_quads(&mut rows[row], u32::MAX, |_| [value; 4]);
        };
        if loaded.take() == Some(loop_index) {
            for &row in &plan.carried {
                load(row);
            }
        } else {
            for row in 0..count {
                load(row);
            }
        }
    }

    /// Gives the frame the values that the last round has left in the loop's registers.
    #[inline(always)]
    fn store_rows(&mut self, last_round: usize, plan: &VectorizedLoop) {
        for &row in &plan.written {
            if let Some(&place) = plan.rows.get(row) {
                self.frame[place as usize] = [self.scratch.rows[row][last_round % WARP_SIZE]];
            }
        }
    }

    /// Follows the first round back to the top of the loop. `None` if the batch has failed.
    fn go_round(&mut self, plan: &VectorizedLoop) -> Option<()> {
        let mut at = 0;
        let mut drawn = 0;
        let mut inner_rounds = 0;
        loop {
            let batched = plan.body.get(at)?;
            let instruction = &batched.instruction;
            at += 1;
            self.length += 1;
            match batched.treatment {
                BatchTreatment::Vector | BatchTreatment::Counter => {}
                BatchTreatment::Scalar => return None,
                BatchTreatment::Reduction => {
                    self.scan(instruction, ScanResult::After);
                    continue;
                }
                BatchTreatment::Random => {
                    let BatchScratch { rows, randoms, .. } = &mut *self.scratch;
                    rows[instruction.defs().first.index()] =
                        from_fn(|lane| randoms[lane * plan.draws + drawn]);
                    drawn += 1;
                    continue;
                }
            }

            // The rounds that are gone may as well compute too, unless that is slow for each.
            let is_per_lane = !matches!(instruction, Instruction::Compute(_));
            let mask = if is_per_lane { self.mask } else { u32::MAX };
            match exec::step::<WARP_SIZE, true>(instruction, &mut self.registers(), mask) {
                StepOutcome::Next => {}
                StepOutcome::Load(load) if batched.has_uniform_operands => self.load_once(load)?,
                StepOutcome::Load(load) => self.load(load)?,
                StepOutcome::Store(store) => self.note_store(store)?,
                // The first round decides the way, and here it does not jump.
                StepOutcome::Branch { taken, target } if taken & 1 == 0 => {
                    self.keep(!taken)?;
                    if (target as usize) < at {
                        inner_rounds = 0;
                        self.scratch.accesses.has_scattered = false;
                    }
                }
                StepOutcome::Branch { taken, target: 0 } => return self.keep(taken),
                StepOutcome::Branch { taken, target } => {
                    self.keep(taken)?;
                    if (target as usize) < at {
                        inner_rounds += 1;
                        if !self.is_worth_going_on(inner_rounds) {
                            return None;
                        }
                    }
                    at = target as usize;
                }
                StepOutcome::Other => return None,
            }
        }
    }

    #[inline(always)]
    fn is_worth_going_on(&mut self, inner_rounds: u32) -> bool {
        let is_scattered = std::mem::take(&mut self.scratch.accesses.has_scattered);
        self.length < LONGEST_ROUND
            && self.mask.trailing_ones() >= FEWEST_WORTHWHILE
            && !(is_scattered && inner_rounds >= LONG_INNER_LOOP)
    }

    #[inline(always)]
    fn registers(&mut self) -> Registers<'_, WARP_SIZE> {
        Registers { rows: &mut self.scratch.rows, constants: &[] }
    }

    /// Drops the first round that is not among `lanes`, and all later ones. `None` if none is left.
    #[inline(always)]
    fn keep(&mut self, lanes: u32) -> Option<()> {
        let before_first_gap = lanes & !lanes.wrapping_add(1);
        self.mask &= before_first_gap;
        (self.mask != 0).then_some(())
    }
}
