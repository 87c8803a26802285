//! The pages of managed memory that a launch uses, and that therefore have to be on the GPU.

use rustc_hash::FxHashMap;

use super::traffic::Footprint;
use crate::memory::PAGE_BYTES;
use crate::sorted;

#[derive(Clone, Default)]
pub struct ManagedPages {
    /// By object, then by page.
    used: FxHashMap<usize, Vec<bool>>,
}

impl ManagedPages {
    #[inline(never)]
    pub fn note(&mut self, object: usize, footprint: &Footprint) {
        let page_of = |offset: u32| offset as usize / PAGE_BYTES;
        let last = page_of(footprint.highest);
        let pages = self.used.entry(object).or_default();
        pages.resize(pages.len().max(last + 1), false);
        pages[last] = true;
        if page_of(footprint.lowest) != last {
            for &offset in footprint.offsets {
                pages[page_of(offset)] = true;
            }
        }
    }

    /// Each as its object and its number there, in that order.
    #[allow(dead_code)]
    pub fn all(&self) -> Vec<(usize, usize)> {
        let objects = self.used.iter();
        sorted(objects.flat_map(|(&object, pages)| {
            (0..pages.len()).filter(|&page| pages[page]).map(move |page| (object, page))
        }))
    }
}
