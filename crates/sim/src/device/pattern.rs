//! How a warp's offsets lie relative to each other. An instruction nearly always repeats its
//! pattern, so what follows from one is worked out only once.

use wide::u32x4;

use super::traffic::Footprint;
use crate::code::Pc;
use crate::exec::{Row, Shape, any_bits, any_bits_of, counts_up, vector, write_quads};
use crate::gpu::WARP_SIZE;

type Lanes = Row<WARP_SIZE>;

#[derive(Clone, Default)]
pub struct Pattern {
    /// From lane 0's offset to each lane's, to the lowest, and to the highest.
    steps: Lanes,
    lowest: u32,
    highest: u32,
    lanes: u32,
    shape: Shape,
    /// Changes with each new pattern of its instruction.
    pub number: u64,
}

impl Pattern {
    /// Takes on the pattern of these offsets. `None` if one is misaligned, or too large for any object.
    #[inline(always)]
    pub fn fit<'a>(&mut self, offsets: &'a Lanes, lanes: u32, width: u32) -> Option<Footprint<'a>> {
        let first = offsets[0];
        let odd = any_bits_of(u32::MAX, |at| {
            (vector(offsets, at) - u32x4::splat(first)) ^ vector(&self.steps, at)
        });
        if odd != 0 || lanes != self.lanes {
            self.learn(offsets, lanes, width)?;
        }
        let (lowest, highest) = (first.wrapping_add(self.lowest), first.wrapping_add(self.highest));
        let is_valid = (lowest | highest) & (1 << 31 | (width - 1)) == 0;
        is_valid.then_some(Footprint { offsets, lanes, width, lowest, highest, shape: self.shape })
    }

    #[inline(never)]
    fn learn(&mut self, offsets: &Lanes, lanes: u32, width: u32) -> Option<()> {
        if any_bits(offsets, u32::MAX) & (1 << 31 | (width - 1)) != 0 {
            return None;
        }
        let first = u32x4::splat(offsets[0]);
        write_quads(&mut self.steps, u32::MAX, |at| (vector(offsets, at) - first).into());
        let quads = || (0..WARP_SIZE / 4).map(|at| vector(offsets, at));
        let lowest =
            quads().fold(first, u32x4::min).to_array().into_iter().fold(u32::MAX, u32::min);
        let highest = quads().fold(first, u32x4::max).to_array().into_iter().fold(0, u32::max);
        (self.lowest, self.highest) = (lowest.wrapping_sub(offsets[0]), highest - offsets[0]);
        let by_quads = |step: u32| {
            let steps = u32x4::from([0, step, 2 * step, 3 * step]);
            any_bits_of(u32::MAX, |at| {
                vector(offsets, at) ^ (u32x4::splat(offsets[4 * at]) + steps)
            }) == 0
        };
        self.shape = if by_quads(0) {
            Shape::Repeats
        } else if !by_quads(width) {
            Shape::Scattered
        } else if counts_up(offsets, offsets[0], width, u32::MAX) {
            Shape::Consecutive
        } else {
            Shape::Runs
        };
        self.lanes = lanes;
        self.number += 1;
        Some(())
    }
}

/// The latest pattern of each instruction that can run on the GPU.
#[derive(Clone, Default)]
pub struct Patterns {
    first: Pc,
    patterns: Vec<Option<Box<Pattern>>>,
}

impl Patterns {
    pub fn new(instructions: std::ops::Range<Pc>) -> Self {
        Self { first: instructions.start, patterns: vec![None; instructions.len()] }
    }

    #[inline(always)]
    pub fn of(&mut self, pc: Pc) -> &mut Pattern {
        self.patterns[(pc - self.first) as usize].get_or_insert_default()
    }
}
