//! Loads and stores in which each lane uses the value after its neighbour's. The warp's values are
//! then one stretch of a page, which SIMD moves without looking up any lane's place.

use wide::u32x4;

use super::row::{Row, for_quads, four, lanes_where, quad_mask, vector, write_quads};
use crate::code::AccessMode;
use crate::gpu::WARP_SIZE;

/// The bytes of one value for each lane of a warp.
type WarpValueBytes<const WIDTH: usize> = [[u8; WIDTH]; WARP_SIZE];

/// Fills the first rows of `result` from the start of `bytes`. `None`, with nothing done, if those
/// are too few for a whole warp.
#[inline(always)]
pub fn load<const N: usize>(
    bytes: &[u8],
    access: AccessMode,
    lanes: u32,
    result: &mut [Row<N>],
) -> Option<()> {
    if access.width == 4 {
        return load_of_width::<N, 4>(bytes, lanes, result);
    }
    load_of_other_width(bytes, access, lanes, result)
}

#[inline(never)]
fn load_of_other_width<const N: usize>(
    bytes: &[u8],
    access: AccessMode,
    lanes: u32,
    result: &mut [Row<N>],
) -> Option<()> {
    match access.width {
        1 | 2 if access.sign_extends => None,
        1 => load_of_width::<N, 1>(bytes, lanes, result),
        2 => load_of_width::<N, 2>(bytes, lanes, result),
        8 => load_of_width::<N, 8>(bytes, lanes, result),
        _ => load_of_width::<N, 16>(bytes, lanes, result),
    }
}

#[inline(always)]
fn load_of_width<const N: usize, const WIDTH: usize>(
    bytes: &[u8],
    lanes: u32,
    result: &mut [Row<N>],
) -> Option<()> {
    let values: &WarpValueBytes<WIDTH> = bytes.as_chunks().0.first_chunk()?;
    for (row, result) in result[..WIDTH.div_ceil(4)].iter_mut().enumerate() {
        write_quads(
            result,
            lanes,
            #[inline(always)]
            |quad| four(|lane| word(&values[4 * quad + lane], row)),
        );
    }
    Some(())
}

/// Stores the first rows of `rows` at the start of `bytes`, which must have room for a whole warp.
/// Gives the lanes that changed anything.
#[inline(always)]
pub fn store<const N: usize>(bytes: &mut [u8], width: u8, lanes: u32, rows: &[Row<N>]) -> u32 {
    match width {
        1 => store_of_width::<N, 1>(bytes, lanes, rows),
        2 => store_of_width::<N, 2>(bytes, lanes, rows),
        4 => store_of_width::<N, 4>(bytes, lanes, rows),
        8 => store_of_width::<N, 8>(bytes, lanes, rows),
        _ => store_of_width::<N, 16>(bytes, lanes, rows),
    }
}

#[inline(never)]
fn store_of_width<const N: usize, const WIDTH: usize>(
    bytes: &mut [u8],
    lanes: u32,
    rows: &[Row<N>],
) -> u32 {
    let values = &mut bytes.as_chunks_mut::<WIDTH>().0[..WARP_SIZE];
    let stored_bits = u32::MAX >> (32 - 8 * WIDTH.min(4));
    let mut changed = 0;
    for (row, new) in rows[..WIDTH.div_ceil(4)].iter().enumerate() {
        changed |= lanes_where::<N>(|lane| word(&values[lane], row) != new[lane] & stored_bits);
        for_quads::<N>(
            lanes,
            #[inline(always)]
            |quad, lanes| {
                let old = u32x4::from(four(|lane| word(&values[4 * quad + lane], row)));
                let merged = quad_mask(lanes, quad).bitselect(vector(new, quad), old);
                for (lane, merged) in merged.to_array().into_iter().enumerate() {
                    set_word(&mut values[4 * quad + lane], row, merged);
                }
            },
        );
    }
    changed & lanes
}

/// One word of a value, or all of a value that is narrower.
#[inline(always)]
fn word<const WIDTH: usize>(value: &[u8; WIDTH], row: usize) -> u32 {
    match WIDTH {
        1 => value[0].into(),
        2 => u16::from_le_bytes(value.as_chunks().0[0]).into(),
        _ => u32::from_le_bytes(value.as_chunks().0[row]),
    }
}

#[inline(always)]
fn set_word<const WIDTH: usize>(value: &mut [u8; WIDTH], row: usize, word: u32) {
    match WIDTH {
        1 => value[0] = word as u8,
        2 => value.as_chunks_mut().0[0] = (word as u16).to_le_bytes(),
        _ => value.as_chunks_mut().0[row] = word.to_le_bytes(),
    }
}
