//! The bytes of one object: paged, copy-on-write, and knowing which were never written.

use std::ops::Range;
use std::rc::Rc;

use super::Home;
use crate::code::Pc;
use crate::exec::{Row, lanes_where};
use crate::gpu::WARP_SIZE;

pub const PAGE_BYTES: usize = 1 << 16;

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
    fn new(size: usize, defined: bool) -> Self {
        let bytes = vec![0; size.next_multiple_of(16)].into();
        let mut page =
            Self { bytes, undefined: Vec::new(), undefined_count: 0, origins: Vec::new() };
        if !defined {
            (page.undefined, page.undefined_count) = (vec![0xff; size / 8], (size / 8 * 8) as u32);
            page.undefined.resize(page.bytes.len() / 8, 0);
            page.set_defined(size / 8 * 8, size % 8, false);
        }
        page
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
        self.undefined.resize(self.bytes.len() / 8, 0);
        let (first, last) = (at / 8, (at + length - 1) / 8);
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
    fn copy_undefined(&mut self, at: usize, source: &Self, range: Range<usize>) {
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

    #[inline(always)]
    pub fn set(&mut self, at: usize, width: usize, value: u32) {
        match width {
            1 => self.bytes[at] = value as u8,
            2 => self.bytes.as_chunks_mut().0[at / 2] = (value as u16).to_le_bytes(),
            _ => self.bytes.as_chunks_mut().0[at / 4] = value.to_le_bytes(),
        }
    }

    /// Four consecutive words.
    #[inline(always)]
    pub fn get_words(&self, at: usize) -> Row<4> {
        let words = self.bytes[at..at + 16].as_chunks().0;
        std::array::from_fn(|index| u32::from_le_bytes(words[index]))
    }

    /// Stores consecutive words, and gives the lanes that changed anything. It declines, with
    /// `None`, a range that is only partly defined.
    #[inline(always)]
    pub fn replace_words(&mut self, at: usize, values: &Row<WARP_SIZE>) -> Option<u32> {
        const BYTES: usize = 4 * WARP_SIZE;
        let old = self.bytes[at..][..BYTES].as_chunks().0;
        let mut changed =
            lanes_where::<WARP_SIZE>(|lane| u32::from_le_bytes(old[lane]) != values[lane]);
        if !self.is_all_defined() {
            // The range's bits start at the first or the middle bit of a byte.
            let shift = at as u32 % 8;
            let (bits, rest) = self.undefined.get_mut(at / 8..)?.split_first_chunk_mut()?;
            let (spare, spill) = (&mut 0, (1 << shift) - 1);
            let (word, next) = (u128::from_le_bytes(*bits), rest.first_mut().unwrap_or(spare));
            match word >> shift | u128::from(*next).unbounded_shl(128 - shift) {
                0 => {}
                u128::MAX => {
                    (*bits, *next) = ((word & u128::from(spill)).to_le_bytes(), *next & !spill);
                    (self.undefined_count, changed) =
                        (self.undefined_count - BYTES as u32, u32::MAX);
                }
                _ => return None,
            }
        }
        let quads = self.bytes[at..][..BYTES].as_chunks_mut::<16>().0;
        for (index, bytes) in quads.iter_mut().enumerate() {
            for (lane, word) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
                *word = values[4 * index + lane].to_le_bytes();
            }
        }
        Some(changed)
    }

    /// Stores a value, and tells whether that changed anything.
    #[inline(always)]
    pub fn replace(&mut self, at: usize, width: usize, value: u32) -> bool {
        let old = self.get(at, width);
        self.set(at, width, value);
        self.define(at, width) | (old != self.get(at, width))
    }
}

#[derive(Clone, Default)]
pub struct Buffer {
    size: u32,
    /// Whether untouched bytes count as zeros, as in a static variable, or as never written.
    zeroed: bool,
    pages: Vec<Option<Rc<Page>>>,
    /// For managed memory, where each page is. Otherwise it is empty.
    pub(super) homes: Box<[Home]>,
}

impl Buffer {
    pub fn new(size: u32, zeroed: bool) -> Self {
        let pages = vec![None; (size as usize).div_ceil(PAGE_BYTES)];
        Self { size, zeroed, pages, homes: Box::default() }
    }

    #[inline(always)]
    pub fn size(&self) -> u32 {
        self.size
    }

    /// The page around an offset, unless it was never touched.
    #[inline(always)]
    pub fn page(&self, offset: u32) -> Option<&Page> {
        self.pages.get(offset as usize / PAGE_BYTES)?.as_deref()
    }

    #[inline(always)]
    pub fn page_mut(&mut self, offset: u32) -> &mut Page {
        let (index, size, zeroed) = (offset as usize / PAGE_BYTES, self.size as usize, self.zeroed);
        let page =
            self.pages[index].get_or_insert_with(|| new_page(size - index * PAGE_BYTES, zeroed));
        if Rc::strong_count(page) > 1 {
            unshare(page);
        }
        Rc::get_mut(page).unwrap_or_else(|| unreachable!("nothing else holds the page"))
    }

    /// A value of up to 4 bytes, and where its being undefined began, if it is. That is `reader`
    /// for memory never written. A struct copy minds only words with nothing defined.
    #[inline]
    pub fn load(&self, offset: u32, width: usize, is_copy: bool, reader: Pc) -> (u32, Option<Pc>) {
        if offset as usize & (width - 1) != 0 {
            let value = self.value(offset, width as u32);
            return value.map_or((0, Some(reader)), |value| (value as u32, None));
        }
        let Some(page) = self.page(offset) else {
            return (0, Some(reader).filter(|_| !self.zeroed));
        };
        let at = offset as usize % PAGE_BYTES;
        let missing = page.undefined_bytes(at, width);
        let is_undefined = if is_copy { missing == (1 << width) - 1 } else { missing != 0 };
        (page.get(at, width), is_undefined.then(|| page.origin(at).unwrap_or(reader)))
    }

    /// Stores a value of up to 4 bytes, and tells whether that may have changed anything.
    #[inline]
    pub fn store(&mut self, offset: u32, width: usize, value: u32) -> bool {
        if offset as usize & (width - 1) != 0 {
            self.write(offset, &value.to_le_bytes()[..width]);
            return true;
        }
        self.page_mut(offset).replace(offset as usize % PAGE_BYTES, width, value)
    }

    /// A byte, and whether it is defined.
    pub fn byte(&self, offset: u32) -> (u8, bool) {
        let at = offset as usize % PAGE_BYTES;
        self.page(offset)
            .map_or((0, self.zeroed), |page| (page.bytes[at], page.undefined_bytes(at, 1) == 0))
    }

    /// A little-endian value of up to 8 bytes at any offset, or `None` if part of it is undefined.
    pub fn value(&self, offset: u32, width: u32) -> Option<u64> {
        (0..width).rev().try_fold(0, |value, index| {
            let (byte, defined) = self.byte(offset + index);
            defined.then_some(value << 8 | u64::from(byte))
        })
    }

    /// Calls `visit` with the position in the range, the page's offset and the length of each
    /// stretch of a range that lies within one page.
    fn stretches(offset: u32, length: u32, mut visit: impl FnMut(usize, u32, usize)) {
        let mut done = 0;
        while done < length {
            let count =
                (length - done).min(PAGE_BYTES as u32 - (offset + done) % PAGE_BYTES as u32);
            visit(done as usize, offset + done, count as usize);
            done += count;
        }
    }

    /// The parts that have been touched, by offset. The last may be padded to a multiple of 16.
    pub fn stored(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let pages = self.pages.iter().enumerate();
        pages.filter_map(|(index, page)| Some((index * PAGE_BYTES, &*page.as_ref()?.bytes)))
    }

    pub fn write(&mut self, offset: u32, bytes: &[u8]) {
        self.update(offset, bytes.len() as u32, |done, to| {
            to.copy_from_slice(&bytes[done..done + to.len()])
        });
    }

    pub fn fill(&mut self, offset: u32, length: u32, byte: u8) {
        self.update(offset, length, |_, to| to.fill(byte));
    }

    fn update(&mut self, offset: u32, length: u32, mut write: impl FnMut(usize, &mut [u8])) {
        Self::stretches(offset, length, |done, offset, count| {
            let (page, at) = (self.page_mut(offset), offset as usize % PAGE_BYTES);
            write(done, &mut page.bytes[at..at + count]);
            page.set_defined(at, count, true);
        });
    }

    pub fn has_same_bytes(&self, other: &Self) -> bool {
        let bytes = |page: &Option<Rc<Page>>| page.as_ref().map(|page| page.bytes.clone());
        self.pages.iter().map(bytes).eq(other.pages.iter().map(bytes))
    }

    /// Makes a range unwritten again.
    pub fn forget(&mut self, offset: u32, length: u32) {
        Self::stretches(offset, length, |_, offset, count| {
            if self.page(offset).is_some() {
                let page = self.page_mut(offset);
                page.set_defined(offset as usize % PAGE_BYTES, count, false);
                page.origins.clear();
            }
        });
    }

    /// The pages that a range lies in, as a buffer of their own that later writes leave alone.
    pub fn excerpt(&self, offset: u32, length: u32) -> Self {
        let pages = offset as usize / PAGE_BYTES..((offset + length) as usize).div_ceil(PAGE_BYTES);
        Self { pages: self.pages[pages].to_vec(), homes: Box::default(), ..*self }
    }

    /// Copies a range, undefined bytes included. Whole pages are shared rather than copied.
    pub fn copy(&mut self, offset: u32, source: &Self, from: u32, length: u32) {
        Self::stretches(offset, length, |done, offset, count| {
            let from = from + done as u32;
            if count == PAGE_BYTES
                && (from as usize).is_multiple_of(PAGE_BYTES)
                && source.page(from).is_some()
            {
                return self.pages[offset as usize / PAGE_BYTES]
                    .clone_from(&source.pages[from as usize / PAGE_BYTES]);
            }
            let (page, start) = (self.page_mut(offset), offset as usize % PAGE_BYTES);
            Self::stretches(from, count as u32, |done, from, count| {
                let (at, source_at) = (start + done, from as usize % PAGE_BYTES);
                let Some(source) = source.page(from) else {
                    page.bytes[at..at + count].fill(0);
                    return page.set_defined(at, count, source.zeroed);
                };
                page.bytes[at..at + count]
                    .copy_from_slice(&source.bytes[source_at..source_at + count]);
                page.set_defined(at, count, true);
                page.copy_undefined(at, source, source_at..source_at + count);
            });
        });
    }
}

fn count_ones(bytes: &[u8]) -> u32 {
    let (words, rest) = bytes.as_chunks();
    let in_words: u32 = words.iter().map(|&word| u64::from_le_bytes(word).count_ones()).sum();
    in_words + rest.iter().map(|byte| byte.count_ones()).sum::<u32>()
}

#[cold]
fn new_page(remaining: usize, zeroed: bool) -> Rc<Page> {
    Rc::new(Page::new(remaining.min(PAGE_BYTES), zeroed))
}

/// Apart from [`Buffer::page_mut`], so that the usual case there is small enough to inline.
#[cold]
fn unshare(page: &mut Rc<Page>) {
    Rc::make_mut(page);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_takes_along_which_bytes_are_undefined() {
        let mut source = Buffer::new(1000, false);
        for written in [3..5, 70..300, 301..302, 900..1000] {
            source.fill(written.start, written.len() as u32, 1);
        }
        for (to, from, length) in [(0, 0, 1000), (5, 2, 7), (11, 60, 900), (64, 299, 3)] {
            let mut copy = Buffer::new(1000, true);
            copy.copy(to, &source, from, length);
            for offset in 0..1000 {
                let is_copied = (to..to + length).contains(&offset);
                let expected = if is_copied { source.byte(offset - to + from) } else { (0, true) };
                assert_eq!(copy.byte(offset), expected, "byte {offset} of {to}, {from}, {length}");
            }
            copy.fill(0, 1000, 0);
            assert!(copy.page(0).is_some_and(Page::is_all_defined));
        }
    }
}
