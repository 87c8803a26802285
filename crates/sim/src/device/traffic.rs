//! What a warp's access asks of the memory system: sectors of global memory, or passes through
//! the banks of shared memory.

use crate::exec::{Row, Shape};
use crate::gpu::WARP_SIZE;
use crate::lanes;

pub const SECTOR_BYTES: u32 = 32;
pub const BANKS: u32 = 32;
pub const BANK_BYTES: u32 = 4;

/// The offsets that some lanes use within one object, whose start is aligned.
pub struct Footprint<'a> {
    /// Lanes outside `lanes` repeat the offset of one inside.
    pub offsets: &'a Row<WARP_SIZE>,
    pub lanes: u32,
    pub width: u32,
    pub lowest: u32,
    pub highest: u32,
    pub shape: Shape,
}

impl Footprint<'_> {
    #[inline(never)]
    pub fn sectors(&self) -> u32 {
        let (first, last) = (self.lowest / SECTOR_BYTES, self.highest / SECTOR_BYTES);
        match last - first {
            span if span <= 1 || self.shape == Shape::Consecutive => span + 1,
            2..64 => self
                .offsets
                .iter()
                .fold(0u64, |seen, offset| seen | 1 << (offset / SECTOR_BYTES - first))
                .count_ones(),
            _ if self.offsets.is_sorted() => {
                1 + (1..WARP_SIZE)
                    .map(|lane| {
                        u32::from((self.offsets[lane] ^ self.offsets[lane - 1]) >= SECTOR_BYTES)
                    })
                    .sum::<u32>()
            }
            _ => self.distinct(self.lanes, SECTOR_BYTES, |_| {}),
        }
    }

    #[inline(never)]
    pub fn wavefronts(&self, is_load: bool) -> u32 {
        if self.width <= BANK_BYTES {
            let is_compact = self.highest / BANK_BYTES - self.lowest / BANK_BYTES < BANKS;
            return if is_compact { 1 } else { self.deepest_bank(self.lanes) };
        }
        // Wide accesses go by half or quarter warps. Loads pair those up when neighbours agree.
        let agree = |distance: usize| {
            lanes(self.lanes).all(|lane| {
                self.lanes & 1 << (lane ^ distance) == 0
                    || self.offsets[lane] == self.offsets[lane ^ distance]
            })
        };
        let group =
            (BANKS * BANK_BYTES / self.width) << u32::from(is_load && (agree(1) || agree(2)));
        let groups = (0..32)
            .step_by(group as usize)
            .map(|first| self.lanes & !u32::MAX.unbounded_shl(group) << first);
        groups.map(|lanes| self.deepest_bank(lanes)).sum()
    }

    /// The most different words that these lanes want from any one bank.
    fn deepest_bank(&self, lanes: u32) -> u32 {
        let unit = self.width.max(BANK_BYTES);
        let mut depths = [0u8; BANKS as usize];
        self.distinct(lanes, unit, |index| {
            depths[(index * unit / BANK_BYTES % BANKS) as usize] += 1
        });
        depths.into_iter().max().unwrap_or(0).into()
    }

    /// The most lanes that use the same bank, or the same address. Atomics cannot be merged.
    pub fn most_lanes_per(&self, key: impl Fn(u32) -> u32) -> u32 {
        let mut counts = [0u8; 256];
        lanes(self.lanes).for_each(|lane| counts[key(self.offsets[lane]) as u8 as usize] += 1);
        counts.into_iter().max().unwrap_or(0).into()
    }

    /// Visits each different value of `offset / unit` once, and counts them.
    #[inline]
    fn distinct(&self, mask: u32, unit: u32, mut visit: impl FnMut(u32)) -> u32 {
        let (mut seen, mut count, mut highest) = ([0; WARP_SIZE], 0, 0);
        for lane in lanes(mask) {
            let index = self.offsets[lane] >> unit.trailing_zeros();
            // Offsets mostly rise or repeat, and then there is nothing to search.
            if count == 0
                || index > highest
                || !seen[..count].iter().rev().any(|&known| known == index)
            {
                (seen[count], highest) = (index, highest.max(index));
                count += 1;
                visit(index);
            }
        }
        count as u32
    }
}
