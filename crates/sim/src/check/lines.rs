//! Memory in lines of 128 bytes, so that any set of a line's bytes is one number.

pub const LINE_BYTES: u64 = 128;

/// The starts of the lines that a range of bytes lies in, each with a mask of its bytes.
pub fn line_masks(start: u64, bytes: u64) -> impl Iterator<Item = (u64, u128)> {
    (start / LINE_BYTES..(start + bytes).div_ceil(LINE_BYTES)).map(move |line| {
        let from = start.saturating_sub(line * LINE_BYTES);
        let to = (start + bytes - line * LINE_BYTES).min(LINE_BYTES);
        (line * LINE_BYTES, u128::MAX >> (LINE_BYTES - (to - from)) << from)
    })
}
