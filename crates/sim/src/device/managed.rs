//! The pages of managed memory that a launch uses, and that therefore have to be on the GPU.

use rustc_hash::FxHashMap;

use super::traffic::Footprint;
use crate::bus::{Bus, MAPPING_ON_GPU, UNMAPPING_ON_HOST};
use crate::memory::{Heap, Home, PAGE_BYTES};
use crate::sorted;

#[derive(Clone, Default)]
pub struct ManagedPages {
    /// By object, then by page.
    used: FxHashMap<usize, Vec<bool>>,
    /// Some that are among those, which spares looking them up again.
    recent: [(usize, usize); 8],
    /// How long the launch stalled for them, once it has ended.
    pub migration_ns: u64,
}

fn page_of(offset: u32) -> usize {
    offset as usize / PAGE_BYTES
}

impl ManagedPages {
    #[inline(always)]
    pub fn note(&mut self, object: usize, footprint: &Footprint) {
        let (first, last) = (page_of(footprint.lowest), page_of(footprint.highest));
        // Counted from one, so that no page looks noted at first.
        let key = (object, last + 1);
        let recent = &mut self.recent[object % 8];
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

    /// Brings them all to the GPU, and works out how long that takes.
    pub fn migrate(&mut self, heap: &mut Heap, bus: &Bus) {
        let (mut missing, mut from_host) = (0, 0);
        for (object, page) in self.all() {
            match heap.objects[object].buffer.move_page(page, Home::Gpu) {
                None | Some((Home::Gpu, _)) => {}
                Some((Home::Nowhere, bytes)) => missing += bytes,
                Some((Home::Host, bytes)) => {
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

    /// Each as its object and its number there, in that order.
    fn all(&self) -> Vec<(usize, usize)> {
        let objects = self.used.iter();
        sorted(objects.flat_map(|(&object, pages)| {
            (0..pages.len()).filter(|&page| pages[page]).map(move |page| (object, page))
        }))
    }
}
