//! What a warp's offsets come to: sectors and lines of global memory, or passes through the banks
//! of shared memory.

use warpscope_bytecode::limits::WARP_SIZE;
use wide::u32x4;

use crate::recording::LineUse;

pub const SECTOR_BYTES: u32 = 32;
pub const LINE_BYTES: u32 = 128;
pub(crate) const LINE_SECTORS: u32 = LINE_BYTES / SECTOR_BYTES;
pub const BANKS: u32 = 32;
pub const BANK_BYTES: u32 = 4;

/// The offsets that some lanes use within one object, whose start is aligned.
pub struct OffsetSpread<'a> {
    /// Lanes outside `lanes` repeat the offset of one inside, except in [`Self::lines`].
    pub offsets: &'a [u32; WARP_SIZE],
    pub lanes: u32,
    /// Bytes per lane.
    pub width: u32,
    /// The distance from the lowest offset to the highest.
    pub span: u32,
}

/// Up to 32 different numbers, each with its place in the order in which they came.
struct DistinctNumbers {
    numbers: [u32; WARP_SIZE],
    count: u8,
    /// A hash table of one more than those places.
    places: [u8; 256],
}

impl DistinctNumbers {
    fn new() -> Self {
        Self { numbers: [0; WARP_SIZE], count: 0, places: [0; 256] }
    }

    /// Gives a number's place, and whether it is new.
    #[inline(always)]
    fn add(&mut self, number: u32) -> (usize, bool) {
        let mut slot = (number.wrapping_mul(0x9e37_79b1) >> 24) as usize;
        while let Some(place) = self.places[slot].checked_sub(1).map(usize::from) {
            if self.numbers[place % WARP_SIZE] == number {
                return (place % WARP_SIZE, false);
            }
            slot = (slot + 1) % self.places.len();
        }
        let place = usize::from(self.count) % WARP_SIZE;
        self.numbers[place] = number;
        self.count += 1;
        self.places[slot] = self.count;
        (place, true)
    }
}

/// How many of a line's four sectors are named. Not every processor has an instruction for that.
#[inline(always)]
pub(crate) fn sector_count(sectors: u8) -> u32 {
    // The constant is a table of the number of bits in each of 0 to 15, four bits to an entry.
    (0x4332_3221_3221_2110u64 >> (4 * (sectors % 16))) as u32 % 8
}

/// The fewest passes that so many bytes need.
pub fn fewest_wavefronts(lanes: u32, width: u32) -> u32 {
    (lanes.count_ones() * width).div_ceil(BANKS * BANK_BYTES)
}

/// The lowest and the highest of a warp's offsets.
#[inline]
pub fn extremes(offsets: &[u32; WARP_SIZE]) -> (u32, u32) {
    let mut lowest = u32x4::MAX;
    let mut highest = u32x4::ZERO;
    for &quad in offsets.as_chunks::<4>().0 {
        lowest = lowest.min(quad.into());
        highest = highest.max(quad.into());
    }
    let lowest = lowest.to_array().into_iter().fold(u32::MAX, u32::min);
    let highest = highest.to_array().into_iter().fold(0, u32::max);
    (lowest, highest)
}

impl<'a> OffsetSpread<'a> {
    pub fn new(offsets: &'a [u32; WARP_SIZE], lanes: u32, width: u32) -> Self {
        let (lowest, highest) = extremes(offsets);
        Self { offsets, lanes, width, span: highest - lowest }
    }

    #[inline(always)]
    fn offsets_of(&self, lanes: u32) -> impl Iterator<Item = u32> {
        let mut remaining = lanes;
        std::iter::from_fn(move || {
            let lane = (remaining != 0).then(|| remaining.trailing_zeros() as usize % WARP_SIZE)?;
            remaining &= remaining - 1;
            Some(self.offsets[lane])
        })
    }

    /// How many different remainders by `modulus`, of at most 64, the numbers of the lanes' pieces
    /// of `1 << shift` bytes leave.
    #[inline(always)]
    fn count_remainders(&self, shift: u32, modulus: u32) -> u32 {
        let mut remainders = 0u64;
        for offset in self.offsets {
            remainders |= 1 << ((offset >> shift) % modulus);
        }
        remainders.count_ones()
    }

    /// The pieces of `1 << shift` bytes that the lanes use, by their numbers' remainders by 32.
    /// `None` if those are too far apart for a bit each.
    #[inline(never)]
    fn pieces_by_remainder(&self, shift: u32) -> Option<[u64; 32]> {
        let mut pieces = [0u64; 32];
        if self.span >> shift >= 32 * u64::BITS - 1 {
            return None;
        }
        for offset in self.offsets {
            let piece = offset >> shift;
            pieces[piece as usize % 32] |= 1 << (piece / 32 % u64::BITS);
        }
        Some(pieces)
    }

    /// How many different pieces of `unit` bytes the lanes use.
    pub(crate) fn count(&self, unit: u32) -> u32 {
        if self.span >> unit.ilog2() < u64::BITS - 1 {
            return self.count_remainders(unit.ilog2(), u64::BITS);
        }
        if let Some(pieces) = &self.pieces_by_remainder(unit.ilog2()) {
            return pieces.iter().map(|bits| bits.count_ones()).sum();
        }
        let mut pieces = DistinctNumbers::new();
        for offset in self.offsets {
            pieces.add(offset >> unit.ilog2());
        }
        pieces.count.into()
    }

    pub fn sectors(&self) -> u32 {
        self.count(SECTOR_BYTES)
    }

    pub(crate) fn addresses(&self) -> u32 {
        self.count(self.width.max(BANK_BYTES))
    }

    /// The passes through the banks that the access needs.
    pub fn wavefronts(&self, is_shared_load: bool) -> u32 {
        if self.width <= BANK_BYTES {
            let is_in_one_row = self.span <= (BANKS - 1) * BANK_BYTES;
            let banks_used = || self.count_remainders(BANK_BYTES.ilog2(), BANKS);
            if is_in_one_row || banks_used() == self.lanes.count_ones() {
                return 1;
            }
            return match &self.pieces_by_remainder(BANK_BYTES.ilog2()) {
                Some(banks) => banks.iter().map(|words| words.count_ones()).fold(0, u32::max),
                None => self.deepest_bank(self.lanes),
            };
        }

        // Wide accesses go by half or quarter warps. Loads pair those up when neighbours agree.
        let is_active = |lane: usize| self.lanes >> lane & 1 == 1;
        let agree = |distance: usize| {
            let mut pairs =
                (0..WARP_SIZE).filter(|&lane| is_active(lane) && is_active(lane ^ distance));
            pairs.all(|lane| self.offsets[lane] == self.offsets[lane ^ distance])
        };
        let is_paired = is_shared_load && (agree(1) || agree(2));
        let group = (BANKS * BANK_BYTES / self.width) << u32::from(is_paired);
        let groups = (0..32)
            .step_by(group as usize)
            .map(|first| self.lanes & !u32::MAX.unbounded_shl(group) << first);
        groups.map(|lanes| self.deepest_bank(lanes)).sum()
    }

    /// The most different words that these lanes want from any one bank.
    fn deepest_bank(&self, lanes: u32) -> u32 {
        let shift = self.width.max(BANK_BYTES).ilog2();
        let mut words = DistinctNumbers::new();
        let mut depths = [0u8; BANKS as usize];
        for offset in self.offsets_of(lanes) {
            let (_, is_new) = words.add(offset >> shift);
            depths[(offset / BANK_BYTES % BANKS) as usize] += u8::from(is_new);
        }
        depths.into_iter().max().unwrap_or(0).into()
    }

    /// Atomics on one word take turns too, where loads would share it.
    pub fn most_lanes_in_a_bank(&self) -> u32 {
        let mut depths = [0u8; BANKS as usize];
        for offset in self.offsets_of(self.lanes) {
            depths[(offset / BANK_BYTES % BANKS) as usize] += 1;
        }
        depths.into_iter().max().unwrap_or(0).into()
    }

    /// Lists the lines that the lanes use, counted from that of lane 0, and gives their sectors.
    pub(crate) fn lines(&self, counts_repeats: bool, uses: &mut Vec<LineUse>) -> u32 {
        let mut lines = DistinctNumbers::new();
        let mut lanes_in_line = [0u8; WARP_SIZE];
        let mut sectors_in_line = [0u8; WARP_SIZE];
        for offset in self.offsets_of(self.lanes) {
            let line = (offset / LINE_BYTES).wrapping_sub(self.offsets[0] / LINE_BYTES);
            let (place, _) = lines.add(line);
            sectors_in_line[place] |= 1 << (offset % LINE_BYTES / SECTOR_BYTES);
            lanes_in_line[place] += 1;
        }

        let mut total = 0;
        uses.extend((0..usize::from(lines.count).min(WARP_SIZE)).map(|place| {
            let sectors = sectors_in_line[place];
            let count = sector_count(sectors);
            total += count;
            let is_partial = u32::from(lanes_in_line[place]) * self.width < count * SECTOR_BYTES;
            LineUse { line: lines.numbers[place], sectors, is_partial, repeats: 0 }
        }));
        if counts_repeats {
            self.count_repeats(&mut lines, uses);
        }
        total
    }

    /// L2 updates all different words of a sector at once, so a sector needs as many turns as its
    /// busiest word has lanes.
    fn count_repeats(&self, lines: &mut DistinctNumbers, uses: &mut [LineUse]) {
        let mut words = DistinctNumbers::new();
        let mut lanes_at_word = [0u8; WARP_SIZE];
        let mut turns = [[1u8; 4]; WARP_SIZE];
        for offset in self.offsets_of(self.lanes) {
            let (word, _) = words.add(offset);
            let lanes = &mut lanes_at_word[word];
            *lanes += 1;

            let line = (offset / LINE_BYTES).wrapping_sub(self.offsets[0] / LINE_BYTES);
            let (place, _) = lines.add(line);
            let turns = &mut turns[place][(offset % LINE_BYTES / SECTOR_BYTES) as usize];
            if *lanes > *turns {
                *turns = *lanes;
                uses[place].repeats += 1;
            }
        }
    }
}
