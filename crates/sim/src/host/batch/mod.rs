//! Runs up to 32 rounds of a host loop at once, as the lanes of a warp.
//!
//! Nothing takes effect until the end. A round that goes another way than the first, needs what an
//! earlier one stores, or does anything wrong is dropped with all that follow it, to run as usual.

mod memory;
mod scan;

use std::array::from_fn;

use self::memory::BatchedAccess;
use super::rand::Rand;
use crate::code::rounds::{BatchedLoop, Treatment};
use crate::exec::{self, Flow, Registers, Row, write_quads};
use crate::gpu::WARP_SIZE;
use crate::memory::View;

type Lanes = Row<WARP_SIZE>;

/// Room that is kept from one batch to the next.
#[derive(Clone, Default)]
pub struct Scratch {
    rows: Vec<Lanes>,
    /// The first `used` are this batch's.
    accesses: Vec<BatchedAccess>,
    used: usize,
    randoms: Vec<u32>,
}

pub struct Batch<'a> {
    pub scratch: &'a mut Scratch,
    pub frame: &'a mut [Row<1>],
    pub view: View<'a>,
    pub rand: &'a mut Rand,
    /// Observers need to hear of accesses to memory that kernels can reach too.
    pub is_watched: bool,
    /// The rounds that are still in it, which are always the first few.
    pub mask: u32,
}

impl Batch<'_> {
    /// Gives the number of rounds that were run, and of instructions in each.
    #[inline(never)]
    pub fn run(&mut self, plan: &BatchedLoop) -> Option<(u32, u32)> {
        let Scratch { rows, used, randoms, .. } = &mut *self.scratch;
        rows.resize(rows.len().max(plan.rows.len() + plan.own_rows.len()), [0; WARP_SIZE]);
        let values = plan.rows.iter().map(|&at| &self.frame[at as usize][0]).chain(&plan.own_rows);
        for (row, &value) in rows.iter_mut().zip(values) {
            write_quads(row, u32::MAX, |_| [value; 4]);
        }
        *used = 0;
        randoms.clear();
        let mut rand = None;
        for (instruction, treatment) in &plan.body {
            match treatment {
                Treatment::Counter => self.scan(instruction, true),
                Treatment::Random => {
                    let rand = rand.get_or_insert_with(|| self.rand.clone());
                    self.scratch.randoms.extend((0..WARP_SIZE).map(|_| rand.next()))
                }
                _ => {}
            }
        }

        let length = self.go_round(plan)?;
        let rounds = self.mask.count_ones() as usize;
        self.store_all();
        for (row, &at) in self.scratch.rows.iter().zip(&plan.rows) {
            self.frame[at as usize] = [row[rounds - 1]];
        }
        if let (WARP_SIZE, Some(rand)) = (rounds, rand) {
            *self.rand = rand;
        } else {
            (0..self.scratch.randoms.len() / WARP_SIZE * rounds).for_each(|_| _ = self.rand.next());
        }
        Some((rounds as u32, length))
    }

    /// Follows the first round back to the top of the loop, and counts the instructions on the way.
    fn go_round(&mut self, plan: &BatchedLoop) -> Option<u32> {
        let (mut at, mut length, mut drawn) = (0, 0, 0);
        loop {
            let (instruction, treatment) = plan.body.get(at)?;
            (at, length) = (at + 1, length + 1);
            match treatment {
                Treatment::Alone => return None,
                Treatment::Total => self.scan(instruction, false),
                Treatment::Random => {
                    let Scratch { rows, randoms, .. } = &mut *self.scratch;
                    let each = randoms.len() / WARP_SIZE;
                    rows[instruction.defs().first.index()] =
                        from_fn(|lane| randoms[lane * each + drawn]);
                    drawn += 1;
                }
                Treatment::Plain | Treatment::Counter => {
                    let mask = self.mask;
                    match exec::step::<WARP_SIZE, false>(instruction, &mut self.registers(), mask) {
                        Flow::Next => {}
                        Flow::Load(load) => self.load(load)?,
                        Flow::Store(store) => self.note_store(store)?,
                        Flow::Branch { taken, .. } if taken & 1 == 0 => self.keep(!taken)?,
                        Flow::Branch { taken, target } => {
                            self.keep(taken)?;
                            at = target as usize;
                        }
                        Flow::Other => return None,
                    }
                }
            }
            if at == 0 {
                return Some(length);
            }
        }
    }

    fn registers(&mut self) -> Registers<'_, WARP_SIZE> {
        Registers { rows: &mut self.scratch.rows, constants: &[] }
    }

    /// Drops the first round that is not among `lanes`, and all later ones. `None` if none is left.
    fn keep(&mut self, lanes: u32) -> Option<()> {
        self.mask &= lanes & !lanes.wrapping_add(1);
        (self.mask != 0).then_some(())
    }
}
