//! A row of 32-bit lanes. The loops here compile to SIMD, which takes four lanes, a quad, at once.

use wide::{i8x16, i16x8, i16x16, i32x8, u32x4};

use crate::gpu::WARP_SIZE;

/// A word for each of `N` lanes.
pub type Row<const N: usize> = [u32; N];

/// A word for each lane of a warp.
pub type WarpRow = Row<WARP_SIZE>;

/// The words of four neighbouring lanes.
pub type Quad = [u32; 4];

/// For each mask of four lanes, all ones in those lanes.
static QUAD_MASKS: [Quad; 16] = {
    let mut masks = [[0; 4]; 16];
    let mut index = 0;
    while index < 64 {
        masks[index / 4][index % 4] = all_or_none((index / 4) >> (index % 4) & 1 == 1);
        index += 1;
    }
    masks
};

/// Like `array::from_fn`, which the compiler does not always inline.
#[inline(always)]
pub fn four<T>(value: impl Fn(usize) -> T) -> [T; 4] {
    [value(0), value(1), value(2), value(3)]
}

#[inline(always)]
const fn all_or_none(test: bool) -> u32 {
    (test as u32).wrapping_neg()
}

/// The lanes that pass a test, one bit each.
#[inline(always)]
pub fn lanes_where<const N: usize>(test: impl Fn(usize) -> bool) -> u32 {
    if N == 1 {
        return test(0).into();
    }
    let mut mask = 0;
    for half in 0..N / 16 {
        // Results are narrowed to a byte each, so that one instruction gathers 16 of them.
        let low = eight_results(&test, 16 * half);
        let high = eight_results(&test, 16 * half + 8);
        let bytes = i8x16::from_i16x16_saturate(bytemuck::cast::<_, i16x16>([low, high]));
        mask |= bytes.to_bitmask() << (16 * half);
    }
    mask
}

#[inline(always)]
fn eight_results(test: &impl Fn(usize) -> bool, first_lane: usize) -> i16x8 {
    let low = u32x4::from(four(|lane| all_or_none(test(first_lane + lane))));
    let high = u32x4::from(four(|lane| all_or_none(test(first_lane + 4 + lane))));
    i16x8::from_i32x8_saturate(bytemuck::cast::<_, i32x8>([low, high]))
}

#[inline(always)]
pub fn quad<const N: usize>(row: &Row<N>, index: usize) -> Quad {
    four(|lane| row[4 * index + lane])
}

/// A quad for arithmetic that the compiler does not turn into SIMD by itself.
#[inline(always)]
pub fn vector<const N: usize>(row: &Row<N>, index: usize) -> u32x4 {
    quad(row, index).into()
}

/// All ones in those lanes of a quad that are in `mask`.
#[inline(always)]
pub fn quad_mask(mask: u32, index: usize) -> u32x4 {
    QUAD_MASKS[(mask >> (4 * index)) as usize % 16].into()
}

#[inline(always)]
fn blend_quad<const N: usize>(row: &mut Row<N>, index: usize, values: Quad, mask: u32) {
    let blended = quad_mask(mask, index).bitselect(values.into(), vector(row, index));
    row.as_chunks_mut().0[index] = blended.into();
}

/// Writes those lanes of a quad that are in `mask`.
#[inline(always)]
pub fn write_quad<const N: usize>(row: &mut Row<N>, index: usize, values: Quad, mask: u32) {
    match mask {
        u32::MAX => row.as_chunks_mut().0[index] = values,
        _ => blend_quad(row, index, values, mask),
    }
}

/// Writes the lanes of `mask`, quad by quad.
#[inline(always)]
pub fn write_quads<const N: usize>(row: &mut Row<N>, mask: u32, values: impl Fn(usize) -> Quad) {
    for_quads::<N>(
        mask,
        #[inline(always)]
        |index, mask| write_quad(row, index, values(index), mask),
    );
}

/// Gives `visit` each quad's index and `mask`. A whole warp gets a loop of its own, without
/// blending.
#[inline(always)]
pub fn for_quads<const N: usize>(mask: u32, mut visit: impl FnMut(usize, u32)) {
    if mask == u32::MAX {
        for index in 0..N / 4 {
            visit(index, u32::MAX);
        }
    } else {
        for index in 0..N / 4 {
            visit(index, mask);
        }
    }
}

#[inline(always)]
pub fn write_lanes<const N: usize>(row: &mut Row<N>, values: &Row<N>, mask: u32) {
    if N == 1 { *row = *values } else { blend(row, values, mask) }
}

/// It blends even a whole row, because in WebAssembly a copy is a slow call into the browser.
#[inline(never)]
fn blend<const N: usize>(row: &mut Row<N>, values: &Row<N>, mask: u32) {
    for index in 0..N / 4 {
        blend_quad(row, index, quad(values, index), mask);
    }
}

/// `chosen` in the lanes of `mask`, and `other` elsewhere.
#[inline(always)]
pub fn select<const N: usize>(mask: u32, chosen: &Row<N>, other: u32) -> Row<N> {
    let mut row = [other; N];
    blend(&mut row, chosen, mask);
    row
}

/// The bits that are set in any lane of `mask`, of a row that is given quad by quad.
#[inline(always)]
pub fn any_bits_of(mask: u32, values: impl Fn(usize) -> u32x4) -> u32 {
    let mut bits = u32x4::ZERO;
    for_quads::<32>(
        mask,
        #[inline(always)]
        |index, mask| bits |= values(index) & quad_mask(mask, index),
    );
    let [first, second, third, fourth] = bits.into();
    first | second | third | fourth
}

#[inline(always)]
pub fn any_bits<const N: usize>(row: &Row<N>, mask: u32) -> u32 {
    any_bits_of(mask, |index| vector(row, index))
}

/// Whether all lanes of `mask` have `value`.
#[inline(always)]
pub fn all_are<const N: usize>(row: &Row<N>, value: u32, mask: u32) -> bool {
    any_bits_of(mask, |index| vector(row, index) ^ u32x4::splat(value)) == 0
}

/// Whether all lanes of `mask` have less than `limit`.
#[inline(always)]
pub fn is_below<const N: usize>(row: &Row<N>, limit: u32, mask: u32) -> bool {
    // No lane has more than all their bits together, which are quicker to find.
    if any_bits(row, mask) < limit {
        return true;
    }
    let highest = u32x4::splat(limit.wrapping_sub(1));
    limit > 0 && any_bits_of(mask, |index| vector(row, index).max(highest) ^ highest) == 0
}

/// Whether each lane `i` of `mask` has `start + i * step`.
#[inline(always)]
pub fn counts_up<const N: usize>(row: &Row<N>, start: u32, step: u32, mask: u32) -> bool {
    let first = u32x4::splat(start) + u32x4::splat(step) * u32x4::from([0, 1, 2, 3]);
    let stride = u32x4::splat(step) << 2u32;
    any_bits_of(mask, |index| vector(row, index) ^ (first + stride * u32x4::splat(index as u32)))
        == 0
}
