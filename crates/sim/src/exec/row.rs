//! A row of 32-bit lanes. The loops here compile to SIMD, which takes four lanes, a quad, at once.

use std::array::from_fn;

pub type Row<const N: usize> = [u32; N];
pub type Quad = [u32; 4];

/// Each lane's own bit. A table, because SIMD cannot shift each lane by a different amount.
const LANE_BITS: Row<32> = {
    let (mut bits, mut lane) = ([0; 32], 0);
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

/// For each mask of four lanes, all ones in those lanes.
static QUAD_MASKS: [Quad; 16] = {
    let (mut masks, mut index) = ([[0; 4]; 16], 0);
    while index < 64 {
        masks[index / 4][index % 4] = all_or_none((index / 4) >> (index % 4) & 1 == 1);
        index += 1;
    }
    masks
};

#[inline(always)]
const fn all_or_none(test: bool) -> u32 {
    (test as u32).wrapping_neg()
}

#[inline(always)]
pub fn lanes_where<const N: usize>(test: impl Fn(usize) -> bool) -> u32 {
    (0..N).fold(0, |mask, lane| mask | LANE_BITS[lane] & all_or_none(test(lane)))
}

#[inline(always)]
pub fn quad<const N: usize>(row: &Row<N>, index: usize) -> Quad {
    from_fn(|lane| row[4 * index + lane])
}

/// Writes those lanes of a quad that are in `mask`.
#[inline(always)]
pub fn write_quad<const N: usize>(row: &mut Row<N>, index: usize, values: Quad, mask: u32) {
    let (old, bits) = (quad(row, index), QUAD_MASKS[(mask >> (4 * index)) as usize % 16]);
    for lane in 0..4 {
        row[4 * index + lane] = match mask {
            u32::MAX => values[lane],
            _ => values[lane] & bits[lane] | old[lane] & !bits[lane],
        };
    }
}

/// Writes the lanes of `mask`, quad by quad.
#[inline(always)]
pub fn write_quads<const N: usize>(row: &mut Row<N>, mask: u32, values: impl Fn(usize) -> Quad) {
    match mask {
        u32::MAX => (0..N / 4).for_each(|index| write_quad(row, index, values(index), u32::MAX)),
        _ => (0..N / 4).for_each(|index| write_quad(row, index, values(index), mask)),
    }
}

#[inline(always)]
pub fn write_lanes<const N: usize>(row: &mut Row<N>, values: &Row<N>, mask: u32) {
    if N == 1 { *row = *values } else { blend(row, values, mask) }
}

/// It blends even a whole row, because in WebAssembly a copy is a slow call into the browser.
#[inline(never)]
fn blend<const N: usize>(row: &mut Row<N>, values: &Row<N>, mask: u32) {
    *row = select(mask, values, row);
}

/// `chosen` in the lanes of `mask`, and `others` elsewhere.
#[inline(always)]
pub fn select<const N: usize>(mask: u32, chosen: &Row<N>, others: &Row<N>) -> Row<N> {
    let mut row = [0; N];
    for lane in 0..N {
        let bits = all_or_none(mask & LANE_BITS[lane] == LANE_BITS[lane]);
        row[lane] = chosen[lane] & bits | others[lane] & !bits;
    }
    row
}

/// The bits that are set in any lane of `mask`.
#[inline(always)]
pub fn any_bits<const N: usize>(row: &Row<N>, mask: u32) -> u32 {
    let or = |row: &Row<N>| row.iter().fold(0, |bits, value| bits | value);
    if mask == u32::MAX { or(row) } else { or(&select(mask, row, &[0; N])) }
}
