//! Which side holds each page of managed memory. This decides times only, never values.

use super::{Buffer, PAGE_BYTES};
use crate::bus::MANAGED_BLOCK_BYTES;

/// The side that holds one page of managed memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageHome {
    /// Nobody has touched the page yet, so there is nothing to move.
    Nowhere,
    Host,
    Gpu,
}

impl Buffer {
    /// Makes this managed memory, with all of its pages in one place.
    pub fn manage(&mut self, home: PageHome) {
        self.homes = vec![home; (self.size() as usize).div_ceil(PAGE_BYTES)].into();
    }

    /// Where the page around an offset is. `None` unless it is managed.
    #[inline(always)]
    pub fn home(&self, offset: u32) -> Option<PageHome> {
        self.homes.get(offset as usize / PAGE_BYTES).copied()
    }

    /// Whether the host has to fetch the page around an offset before it can use it.
    #[inline(always)]
    pub fn is_away_from_host(&self, offset: u32) -> bool {
        self.home(offset).is_some_and(|home| home != PageHome::Host)
    }

    /// Moves a page, and gives where it was and its size. `None` unless it is managed.
    pub fn move_page(&mut self, page: usize, to: PageHome) -> Option<(PageHome, u64)> {
        let from = std::mem::replace(self.homes.get_mut(page)?, to);
        let bytes = (self.size() as usize - page * PAGE_BYTES).min(PAGE_BYTES);
        Some((from, bytes as u64))
    }

    /// Moves the pages of a range, and gives the bytes that cross the bus.
    pub fn move_range(&mut self, offset: u32, bytes: u32, to: PageHome) -> u64 {
        let first_page = offset as usize / PAGE_BYTES;
        let end_page = ((offset + bytes) as usize).div_ceil(PAGE_BYTES);
        let mut crossing = 0;
        for page in first_page..end_page {
            if let Some((from, page_bytes)) = self.move_page(page, to)
                && from != to
                && from != PageHome::Nowhere
            {
                crossing += page_bytes;
            }
        }
        crossing
    }

    /// Serves a fault of the host at an offset, and gives the bytes that cross the bus. As the
    /// driver does, it fetches as many pages as the host already has in a row before this one.
    pub fn fetch_to_host(&mut self, offset: u32) -> u64 {
        const BLOCK_PAGES: usize = MANAGED_BLOCK_BYTES / PAGE_BYTES;
        let page = offset as usize / PAGE_BYTES;
        let place_in_block = page % BLOCK_PAGES;
        let before = self.homes[page - place_in_block..page].iter().rev();
        let held = before.take_while(|&&home| home == PageHome::Host).count();
        let pages = held.clamp(1, BLOCK_PAGES - place_in_block);
        self.move_range((page * PAGE_BYTES) as u32, (pages * PAGE_BYTES) as u32, PageHome::Host)
    }
}
