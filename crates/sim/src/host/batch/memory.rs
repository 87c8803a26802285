//! A batch's loads and stores. Stores wait until it is known which rounds are kept.

use super::{Batch, Lanes, Scratch};
use crate::code::{Access, Address, Load, Store};
use crate::exec::{
    Places, Registers, Shape, all_are, counts_up, lanes_where, write_lanes, write_quads,
};
use crate::gpu::WARP_SIZE;
use crate::host::access::locate;
use crate::memory::{PAGE_BYTES, Pointer};

#[derive(Clone, Default)]
pub struct BatchedAccess {
    /// Lane 0's.
    pointer: u64,
    offsets: Lanes,
    access: Access,
    shape: Shape,
    writes: bool,
    /// What a store is to write, as low and high halves.
    values: [Lanes; 2],
}

impl Batch<'_> {
    pub(super) fn load(&mut self, load: &Load) -> Option<()> {
        let index = self.add_access(&load.address, load.access, false)?;
        let Scratch { rows, accesses, .. } = &mut *self.scratch;
        let batched = &accesses[index];
        let width = load.access.width.into();
        let (buffer, first, _) =
            locate(Pointer(batched.pointer), width, &mut self.view, false, false)?;
        let page = buffer.page(first)?;
        let places = batched.places(self.mask);
        places.load(page, load.access, &mut rows[load.result.index()..]);
        let defined = !places.undefined_lanes(page, load.access);
        self.keep(defined)
    }

    pub(super) fn note_store(&mut self, store: &Store) -> Option<()> {
        let index = self.add_access(&store.address, store.access, true)?;
        let Scratch { rows, accesses, .. } = &mut *self.scratch;
        let kept = &mut accesses[index].values[..store.access.rows() as usize];
        for (kept, values) in kept.iter_mut().zip(&rows[store.value.index()..]) {
            write_lanes(kept, values, u32::MAX);
        }
        Some(())
    }

    /// Keeps the rounds in which an access is legal, stays in the page of the first round, and
    /// does not depend on the order of the rounds. Gives its index.
    fn add_access(&mut self, address: &Address, access: Access, writes: bool) -> Option<usize> {
        let width = u32::from(access.width);
        let Scratch { rows, accesses, used, .. } = &mut *self.scratch;
        let index = *used;
        accesses.resize_with(accesses.len().max(index + 1), BatchedAccess::default);
        let (earlier, [batched, ..]) = accesses.split_at_mut(index) else { return None };
        let registers = Registers { rows, constants: &[] };
        registers.near_addresses(address, self.mask, &mut batched.offsets)?;
        let offsets = &mut batched.offsets;
        let high = registers.row(address.base.plus(1));
        let pointer = Pointer::of_words(&[offsets[0], high[0]]);
        let (_, first, size) =
            locate(pointer, width as usize, &mut self.view, writes, self.is_watched)?;
        let outside = !(PAGE_BYTES as u32 - width);
        let mut legal = self.mask
            & lanes_where::<WARP_SIZE>(|lane| {
                let strays = (high[lane] ^ high[0]) | (offsets[lane] ^ first) & outside;
                (strays == 0) & (offsets[lane] as i32 <= (size - width) as i32)
            });
        if legal != u32::MAX {
            write_quads(offsets, !legal, |_| [first; 4]);
        }
        batched.shape = if counts_up(offsets, first, width, u32::MAX) {
            Shape::Consecutive
        } else if all_are(offsets, first, u32::MAX) {
            Shape::Repeats
        } else {
            Shape::Scattered
        };
        batched.pointer = pointer.0;
        batched.access = access;
        batched.writes = writes;
        for earlier in earlier {
            legal &= earlier.independent_rounds(batched, legal.trailing_ones() as usize);
        }
        *used += 1;
        self.keep(legal)?;
        Some(index)
    }

    pub(super) fn store_all(&mut self) {
        let batch = &self.scratch.accesses[..self.scratch.used];
        for store in batch.iter().filter(|batched| batched.writes) {
            let width = store.access.width.into();
            if let Some((buffer, first, _)) =
                locate(Pointer(store.pointer), width, &mut self.view, true, false)
            {
                store.places(self.mask).store(buffer.page_mut(first), store.access, &store.values);
            }
        }
    }
}

impl BatchedAccess {
    fn places(&self, rounds: u32) -> Places<'_, WARP_SIZE> {
        let is_cut_short = self.shape == Shape::Consecutive && rounds != u32::MAX;
        let shape = if is_cut_short { Shape::Runs } else { self.shape };
        Places { offsets: &self.offsets, lanes: rounds, shape }
    }

    /// Those of some rounds in which it does no harm that all of this comes before all of `later`,
    /// and all loads before all stores.
    fn independent_rounds(&self, later: &Self, rounds: usize) -> u32 {
        if self.pointer >> 32 != later.pointer >> 32 || !self.writes && !later.writes {
            return u32::MAX;
        }
        let range = |it: &Self, lane: usize| {
            (it.offsets[lane], it.offsets[lane] + u32::from(it.access.width))
        };
        let around = |a: (u32, u32), b: (u32, u32)| (a.0.min(b.0), a.1.max(b.1));
        let overlap = |a: (u32, u32), b: (u32, u32)| a.0 < b.1 && b.0 < a.1;
        // What each has covered in the rounds so far.
        let [mut ours, mut theirs] = [(u32::MAX, 0); 2];
        for lane in 0..rounds {
            let (own, other) = (range(self, lane), range(later, lane));
            let reads_own_store = !later.writes && overlap(own, other);
            if reads_own_store || overlap(own, theirs) || overlap(other, ours) {
                return (1 << lane) - 1;
            }
            (ours, theirs) = (around(ours, own), around(theirs, other));
        }
        u32::MAX
    }
}
