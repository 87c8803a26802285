//! Up to 64 KiB of an object, and which of its bytes were never written.

use std::ops::Range;

use wide::u32x4;

use crate::code::Pc;
use crate::exec::{Row, four};

pub const PAGE_BYTES: usize = 1 << 16;
/// Spare bytes after the bits of a page, so that any of those can be read as part of a word.
const PADDING: usize = 8;
/// The bytes whose bits make one word.
const GROUP_BYTES: usize = 32;

/// Which bytes of a range hold defined values.
pub enum Definedness {
    All,
    None,
    Mixed,
}

/// One piece of a [`Buffer`](super::Buffer), which checkpoints share until it is written.
#[derive(Clone)]
pub struct Page {
    pub bytes: Box<[u8]>,
    /// One bit per byte that holds no defined value. Empty while `undefined_count` is zero.
    undefined: Vec<u8>,
    undefined_count: u32,
    /// Per word, the instruction where an undefined value stored here began, or zero.
    origins: Vec<Pc>,
}

impl Page {
    pub(super) fn new(size: usize, defined: bool) -> Self {
        let bytes = vec![0; size.next_multiple_of(16)].into();
        let mut page =
            Self { bytes, undefined: Vec::new(), undefined_count: 0, origins: Vec::new() };
        if !defined {
            page.undefine_all(size);
        }
        page
    }

    /// Makes its `size` bytes zero and unwritten.
    pub(super) fn wipe(&mut self, size: usize) {
        self.bytes.fill(0);
        self.undefine_all(size);
    }

    fn undefine_all(&mut self, size: usize) {
        self.origins.clear();
        self.undefined.clear();
        self.undefined.resize(size / 8, 0xff);
        self.undefined.push((1 << (size % 8)) - 1);
        self.make_room_for_bits();
        self.undefined_count = size as u32;
    }

    fn make_room_for_bits(&mut self) {
        self.undefined.resize(self.bytes.len() / 8 + PADDING, 0);
    }

    /// Makes a range unwritten again.
    pub(super) fn forget(&mut self, at: usize, length: usize) {
        self.set_defined(at, length, false);
        self.origins.clear();
    }

    /// The same for some lanes' words of an interleaved local.
    pub(super) fn forget_lanes(&mut self, lanes: u32) {
        if lanes == u32::MAX {
            return self.undefine_all(self.bytes.len());
        }
        let bits = crate::lanes(lanes).fold(0u128, |bits, lane| bits | 0xf << (4 * lane));
        self.make_room_for_bits();
        for word in self.undefined.as_chunks_mut().0 {
            *word = (u128::from_le_bytes(*word) | bits).to_le_bytes();
        }
        self.undefined_count = count_ones(&self.undefined);
        self.origins.clear();
    }

    /// One bit for each undefined byte of 16, in a page that is not all defined.
    #[inline(always)]
    pub fn undefined_in_quad(&self, at: usize) -> u16 {
        let bits = self.undefined[at / 8..].first_chunk().copied().unwrap_or_default();
        (u32::from_le_bytes(bits) >> (at % 8)) as u16
    }

    /// Whether any byte of a value of up to 16 is undefined, in a page that is not all defined.
    #[inline(always)]
    pub fn has_undefined(&self, at: usize, width: usize) -> bool {
        self.undefined_in_quad(at) & u16::MAX >> (16 - width) != 0
    }

    #[inline(always)]
    pub fn is_all_defined(&self) -> bool {
        self.undefined_count == 0
    }

    /// One bit for each undefined byte of an aligned value of up to 8 bytes.
    #[inline(always)]
    pub fn undefined_bytes(&self, at: usize, width: usize) -> u32 {
        if self.is_all_defined() {
            0
        } else {
            u32::from(self.undefined[at / 8] >> (at % 8)) & ((1 << width) - 1)
        }
    }

    /// Marks an aligned value of up to 8 bytes as written, and tells whether that is news.
    #[inline(always)]
    pub fn define(&mut self, at: usize, width: usize) -> bool {
        let bits = self.undefined_bytes(at, width);
        if bits != 0 {
            self.undefined[at / 8] &= !((bits << (at % 8)) as u8);
            self.undefined_count -=
                if bits == (1 << width) - 1 { width as u32 } else { bits.count_ones() };
        }
        bits != 0
    }

    pub fn set_defined(&mut self, at: usize, length: usize, defined: bool) {
        if defined && self.is_all_defined() || length == 0 {
            return;
        }
        self.make_room_for_bits();
        let first = at / 8;
        let last = (at + length - 1) / 8;
        let from_first = 0xff << (at % 8);
        let up_to_last = 0xff >> (7 - (at + length - 1) % 8);
        let groups = &mut self.undefined[first..=last];
        let kept_before = groups[0] & !from_first;
        let kept_after = groups[last - first] & !up_to_last;
        self.undefined_count -= count_ones(groups);

        groups.fill(if defined { 0 } else { 0xff });
        groups[0] = groups[0] & from_first | kept_before;
        groups[last - first] = groups[last - first] & up_to_last | kept_after;
        self.undefined_count += count_ones(groups);
    }

    /// Notes that a store put an undefined value here, which began at `origin`.
    pub fn undefine(&mut self, at: usize, width: usize, origin: Pc) {
        self.set_defined(at, width, false);
        self.origins.resize(self.bytes.len() / 4, 0);
        self.origins[at / 4] = origin;
    }

    /// Makes the bytes from `at` on undefined wherever those of another page's range are.
    pub(super) fn copy_undefined(&mut self, at: usize, source: &Self, range: Range<usize>) {
        if source.is_all_defined() {
            return;
        }
        let mut start = source.next_byte(range.clone(), true);
        while start < range.end {
            let end = source.next_byte(start..range.end, false);
            self.set_defined(at + start - range.start, end - start, false);
            for from in (start..end).take_while(|_| !source.origins.is_empty()) {
                if let Some(origin) = source.origin(from) {
                    self.undefine(at + from - range.start, 1, origin);
                }
            }
            start = source.next_byte(end..range.end, true);
        }
    }

    /// The first byte of a range that is undefined, or else defined, or the end if there is none.
    fn next_byte(&self, range: Range<usize>, is_undefined: bool) -> usize {
        let mut at = range.start;
        let unwanted = [if is_undefined { 0 } else { 0xff }; 8];
        while at < range.end {
            if self.undefined[at / 8..].starts_with(&unwanted) {
                at += 64 - at % 8;
                continue;
            }
            let group = self.undefined[at / 8];
            let wanted = if is_undefined { group } else { !group } >> (at % 8);
            if wanted != 0 {
                return range.end.min(at + wanted.trailing_zeros() as usize);
            }
            at += 8 - at % 8;
        }
        range.end
    }

    pub fn origin(&self, at: usize) -> Option<Pc> {
        self.origins.get(at / 4).copied().filter(|&origin| origin != 0)
    }

    /// An aligned value of 1, 2 or 4 bytes.
    #[inline(always)]
    pub fn get(&self, at: usize, width: usize) -> u32 {
        match width {
            1 => self.bytes[at].into(),
            2 => u16::from_le_bytes(self.bytes.as_chunks().0[at / 2]).into(),
            _ => u32::from_le_bytes(self.bytes.as_chunks().0[at / 4]),
        }
    }

    /// Four consecutive words.
    #[inline(always)]
    pub fn get_words(&self, at: usize) -> Row<4> {
        words_of(&self.bytes[at..at + 16].as_chunks().0[0])
    }

    /// How much of a range is defined, in a page that is not all defined. The length is a multiple
    /// of [`GROUP_BYTES`].
    #[inline(always)]
    pub fn definedness(&self, at: usize, length: usize) -> Definedness {
        let mut any_undefined = 0;
        let mut all_undefined = u32::MAX;
        for group in (at..at + length).step_by(GROUP_BYTES) {
            let bits = self.undefined[group / 8..].first_chunk().copied().unwrap_or_default();
            let undefined = (u64::from_le_bytes(bits) >> (at % 8)) as u32;
            any_undefined |= undefined;
            all_undefined &= undefined;
        }
        match (any_undefined, all_undefined) {
            (0, _) => Definedness::All,
            (_, u32::MAX) => Definedness::None,
            _ => Definedness::Mixed,
        }
    }

    /// Marks as written a range whose [`Self::definedness`] is none.
    #[inline(always)]
    pub fn define_groups(&mut self, at: usize, length: usize) {
        let kept = !(u64::from(u32::MAX) << (at % 8));
        for group in (at..at + length).step_by(GROUP_BYTES) {
            if let Some(bits) = self.undefined[group / 8..].first_chunk_mut() {
                *bits = (u64::from_le_bytes(*bits) & kept).to_le_bytes();
            }
        }
        self.undefined_count -= length as u32;
    }

    /// Stores four consecutive words, and gives those that changed anything.
    #[inline(always)]
    pub fn replace_words(&mut self, at: usize, values: Row<4>) -> u32 {
        let changed =
            replace_quad(&mut self.bytes[at..at + 16].as_chunks_mut().0[0], values.into());
        if self.is_all_defined() {
            return changed;
        }
        match self.undefined_in_quad(at) {
            0 => changed,
            u16::MAX => {
                if let Some(bits) = self.undefined[at / 8..].first_chunk_mut() {
                    *bits = (u32::from_le_bytes(*bits) & !(0xffff << (at % 8))).to_le_bytes();
                }
                self.undefined_count -= 16;
                0b1111
            }
            _ => changed | self.define_words(at),
        }
    }

    #[cold]
    fn define_words(&mut self, at: usize) -> u32 {
        (0..4).fold(0, |news, word| news | u32::from(self.define(at + 4 * word, 4)) << word)
    }

    /// Stores a value, and tells whether that changed anything.
    #[inline(always)]
    pub fn replace(&mut self, at: usize, width: usize, value: u32) -> bool {
        self.define(at, width) | replace_bytes(&mut self.bytes, at, width, value)
    }
}

#[inline(always)]
fn words_of(bytes: &[u8; 16]) -> Row<4> {
    four(|index| u32::from_le_bytes(bytes.as_chunks().0[index]))
}

/// Stores an aligned value of 1, 2 or 4 bytes, and tells whether it differs from the old one.
#[inline(always)]
pub fn replace_bytes(bytes: &mut [u8], at: usize, width: usize, value: u32) -> bool {
    #[inline(always)]
    fn replace<const WIDTH: usize>(bytes: &mut [u8], at: usize, new: [u8; WIDTH]) -> bool {
        std::mem::replace(&mut bytes.as_chunks_mut().0[at / WIDTH], new) != new
    }
    match width {
        1 => replace(bytes, at, [value as u8]),
        2 => replace(bytes, at, (value as u16).to_le_bytes()),
        _ => replace(bytes, at, value.to_le_bytes()),
    }
}

/// Gives the words that differ.
#[inline(always)]
fn replace_quad(bytes: &mut [u8; 16], values: u32x4) -> u32 {
    let same = u32x4::from(words_of(bytes)).simd_eq(values).to_bitmask();
    for (word, value) in bytes.as_chunks_mut().0.iter_mut().zip(values.to_array()) {
        *word = value.to_le_bytes();
    }
    same ^ 0b1111
}

fn count_ones(bytes: &[u8]) -> u32 {
    let (words, rest) = bytes.as_chunks();
    let in_words: u32 = words.iter().map(|&word| u64::from_le_bytes(word).count_ones()).sum();
    in_words + rest.iter().map(|byte| byte.count_ones()).sum::<u32>()
}
