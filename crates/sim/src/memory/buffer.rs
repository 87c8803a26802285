//! The bytes of one object: paged, copy-on-write, and knowing which were never written.

use std::rc::Rc;

use super::{PAGE_BYTES, Page, PageHome};
use crate::code::Pc;

/// Up to this size, it is quicker to wipe a page than to make another.
const LARGEST_REUSED: u32 = 16 * 1024;

/// The bytes of one object, in pages that are made when they are first written.
#[derive(Clone, Default)]
pub struct Buffer {
    size: u32,
    /// Whether untouched bytes count as zeros, as in a static variable, or as never written.
    zeroed: bool,
    pages: Vec<Option<Rc<Page>>>,
    /// The size of the pages that stores have made.
    held_bytes: u32,
    /// For managed memory, where each page is. Otherwise it is empty.
    pub(super) homes: Box<[PageHome]>,
}

impl Buffer {
    pub fn new(size: u32, zeroed: bool) -> Self {
        let pages = vec![None; (size as usize).div_ceil(PAGE_BYTES)];
        Self { size, zeroed, pages, held_bytes: 0, homes: Box::default() }
    }

    #[inline(always)]
    pub fn size(&self) -> u32 {
        self.size
    }

    #[inline(always)]
    pub fn held_bytes(&self) -> u32 {
        self.held_bytes
    }

    /// Makes a buffer that is not zeroed as it was when new.
    #[inline]
    pub fn clear(&mut self) {
        if self.held_bytes == 0 {
            return;
        }
        if self.size <= LARGEST_REUSED {
            let size = self.size as usize;
            self.page_mut(0).wipe(size);
        } else {
            self.pages.fill(None);
            self.held_bytes = 0;
        }
    }

    /// The page around an offset, unless it was never touched.
    #[inline(always)]
    pub fn page(&self, offset: u32) -> Option<&Page> {
        self.pages.get(offset as usize / PAGE_BYTES)?.as_deref()
    }

    #[inline(always)]
    pub fn page_mut(&mut self, offset: u32) -> &mut Page {
        let index = offset as usize / PAGE_BYTES;
        let page = self.pages[index].get_or_insert_with(|| {
            let bytes = (self.size as usize - index * PAGE_BYTES).min(PAGE_BYTES);
            self.held_bytes += bytes as u32;
            new_page(bytes, self.zeroed)
        });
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
        // The whole pages are all one, until they are written.
        let mut whole_page: Option<Rc<Page>> = None;
        Self::stretches(offset, length, |_, offset, count| {
            let index = offset as usize / PAGE_BYTES;
            if count == PAGE_BYTES && whole_page.is_some() {
                return self.pages[index].clone_from(&whole_page);
            }
            self.update(offset, count as u32, |_, to| to.fill(byte));
            if count == PAGE_BYTES {
                whole_page.clone_from(&self.pages[index]);
            }
        });
    }

    fn update(&mut self, offset: u32, length: u32, mut write: impl FnMut(usize, &mut [u8])) {
        Self::stretches(offset, length, |done, offset, count| {
            let page = self.page_mut(offset);
            let at = offset as usize % PAGE_BYTES;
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
                self.page_mut(offset).forget(offset as usize % PAGE_BYTES, count);
            }
        });
    }

    /// The same for some lanes' parts of an interleaved local.
    pub fn forget_lanes(&mut self, lanes: u32) {
        for offset in (0..self.size).step_by(PAGE_BYTES) {
            if self.page(offset).is_some() {
                self.page_mut(offset).forget_lanes(lanes);
            }
        }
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
            let page = self.page_mut(offset);
            let start = offset as usize % PAGE_BYTES;
            Self::stretches(from, count as u32, |done, from, count| {
                let at = start + done;
                let source_at = from as usize % PAGE_BYTES;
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

#[cold]
fn new_page(bytes: usize, zeroed: bool) -> Rc<Page> {
    Rc::new(Page::new(bytes, zeroed))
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
