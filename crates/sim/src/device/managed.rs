//! The pages of managed memory that a launch uses, and that therefore have to be on the GPU.

use rustc_hash::FxHashMap;

use super::traffic::Footprint;
use crate::bus::{Bus, MAPPING_ON_GPU, UNMAPPING_ON_HOST};
use crate::memory::{Heap, PAGE_BYTES, PageHome};
use crate::sorted;

const RECENT_PAGES: usize = 8;

/// The managed pages that one launch has used so far.
#[derive(Clone, Default)]
pub struct ManagedPages {
    /// For each object, whether each of its pages has been used.
    used: FxHashMap<usize, Vec<bool>>,
    /// Some objects and pages that are known to be in `used`, which spares looking them up.
    recent: [(usize, usize); RECENT_PAGES],
    /// How long the launch stalled for its pages, once it has ended.
    pub migration_ns: u64,
}

fn page_of(offset: u32) -> usize {
    offset as usize / PAGE_BYTES
}

impl ManagedPages {
    #[inline(always)]
    pub fn note(&mut self, object: usize, footprint: &Footprint) {
        let first = page_of(footprint.lowest);
        let last = page_of(footprint.highest);
        // The key counts pages from one, so that no page looks noted at first.
        let key = (object, last + 1);
        let recent = &mut self.recent[object % RECENT_PAGES];
        if first != last || *recent != key {
            *recent = key;
            self.add(object, *footprint);
        }
    }

    #[inline(never)]
    fn add(&mut self, object: usize, footprint: Footprint) {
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

    /// Brings all used pages to the GPU, and works out how long that takes.
    pub fn migrate(&mut self, heap: &mut Heap, bus: &Bus) {
        let mut missing = 0;
        let mut from_host = 0;
        for (object, page) in self.all() {
            match heap.objects[object].buffer.move_page(page, PageHome::Gpu) {
                None | Some((PageHome::Gpu, _)) => {}
                Some((PageHome::Nowhere, bytes)) => missing += bytes,
                Some((PageHome::Host, bytes)) => {
                    missing += bytes;
                    from_host += bytes;
                }
            }
        }

        if missing > 0 {
            self.migration_ns += MAPPING_ON_GPU.nanoseconds(missing);
        }
        if from_host > 0 {
            self.migration_ns += UNMAPPING_ON_HOST.nanoseconds(from_host);
            self.migration_ns += bus.upload.nanoseconds(from_host);
        }
    }

    /// The used pages in order, each as its object and its number there.
    fn all(&self) -> Vec<(usize, usize)> {
        let objects = self.used.iter();
        sorted(objects.flat_map(|(&object, pages)| {
            (0..pages.len()).filter(|&page| pages[page]).map(move |page| (object, page))
        }))
    }
}
