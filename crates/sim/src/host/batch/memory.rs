//! A batch's loads and stores. Stores wait until it is known which rounds are kept.

use super::{Batch, BatchScratch};
use crate::code::{AccessMode, Address, Load, Store};
use crate::device::traffic::extremes;
use crate::exec::{
    LaneOffsets, LaneSpacing, Registers, WarpRow, all_are, any_bits_of, lanes_where, vector,
    write_quads,
};
use crate::gpu::WARP_SIZE;
use crate::host::access::locate;
use crate::memory::{PAGE_BYTES, Pointer};

/// A batch keeps this many loads and this many stores. Of later loads it keeps only the span.
const MOST_ACCESSES: usize = 32;
const MOST_SPANS: usize = 8;

/// Some bytes of one object.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct ByteSpan {
    /// The high word of the pointers.
    object: u32,
    start: u32,
    end: u32,
}

impl ByteSpan {
    #[inline(always)]
    fn overlaps(self, other: Self) -> bool {
        self.object == other.object && self.start < other.end && other.start < self.end
    }

    #[inline(always)]
    fn around(self, other: Self) -> Self {
        Self {
            object: other.object,
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }
}

#[derive(Clone, Default)]
struct BatchedAccess {
    span: ByteSpan,
    offsets: WarpRow,
    access: AccessMode,
    shape: LaneSpacing,
    /// What a store is to write, as low and high halves.
    values: [WarpRow; 2],
}

/// Accesses in their order, and room for one more.
#[derive(Clone, Default)]
struct AccessList {
    room: Vec<BatchedAccess>,
    count: usize,
}

impl AccessList {
    #[inline(always)]
    fn all(&self) -> &[BatchedAccess] {
        &self.room[..self.count]
    }

    /// The accesses so far, and the room for the next.
    #[inline(always)]
    fn with_next(&mut self) -> (&mut [BatchedAccess], &mut BatchedAccess) {
        if self.room.len() == self.count {
            self.room.push(BatchedAccess::default());
        }
        let (all, rest) = self.room.split_at_mut(self.count);
        (all, &mut rest[0])
    }
}

/// The loads and the waiting stores of one batch.
#[derive(Clone, Default)]
pub struct BatchAccesses {
    loads: AccessList,
    stores: AccessList,
    /// Around the loads that are not kept.
    other_loads: Vec<ByteSpan>,
    /// One has been scattered since this was last cleared.
    pub has_scattered: bool,
}

impl BatchAccesses {
    pub fn clear(&mut self) {
        self.loads.count = 0;
        self.stores.count = 0;
        self.other_loads.clear();
        self.has_scattered = false;
    }
}

/// When there are many, those of one object become one.
#[inline(always)]
fn note_span(spans: &mut Vec<ByteSpan>, span: ByteSpan) {
    let are_many = spans.len() >= MOST_SPANS;
    match spans.iter_mut().rfind(|other| other.object == span.object) {
        Some(other) if are_many || other.start <= span.end && span.start <= other.end => {
            *other = other.around(span)
        }
        _ => spans.push(span),
    }
}

impl Batch<'_> {
    /// A load from the same place in all rounds.
    #[inline(never)]
    pub(super) fn load_once(&mut self, load: &Load) -> Option<()> {
        let BatchScratch { rows, accesses, .. } = &mut *self.scratch;
        let pointer = Registers { rows, constants: &[] }.address(&load.address, 0);
        let width = load.access.width;
        let (buffer, start, _) =
            locate(pointer, width.into(), &mut self.view, false, self.is_watched)?;
        let span =
            ByteSpan { object: (pointer.0 >> 32) as u32, start, end: start + u32::from(width) };
        // The rounds would get different values.
        if accesses.stores.all().iter().any(|store| store.span.overlaps(span)) {
            return None;
        }
        note_span(&mut accesses.other_loads, span);

        let page = buffer.page(start)?;
        let place = LaneOffsets { start, steps: &[0], lanes: 1, shape: LaneSpacing::Scattered };
        (place.undefined_lanes(page, load.access) == 0).then_some(())?;
        let mut words = [[0]; 2];
        place.load(page, load.access, &mut words);
        for (row, [word]) in load.result.rows(load.access.rows()).iter().zip(words) {
            write_quads(&mut rows[row.index()], u32::MAX, |_| [word; 4]);
        }
        Some(())
    }

    #[inline(never)]
    pub(super) fn load(&mut self, load: &Load) -> Option<()> {
        let BatchAccesses { loads, stores, other_loads, has_scattered } =
            &mut self.scratch.accesses;
        let (_, new) = loads.with_next();
        let rows = &mut self.scratch.rows;
        let pointer = new.aim(&load.address, load.access, rows, self.mask)?;
        let (buffer, first, size) =
            locate(pointer, load.access.width.into(), &mut self.view, false, self.is_watched)?;
        let mut rounds = new.fit(size, self.mask, rows, &load.address);
        *has_scattered |= new.shape == LaneSpacing::Scattered;

        let stores_there = || stores.all().iter().filter(|store| store.span.overlaps(new.span));
        let stored = stores_there()
            .next_back()
            .filter(|store| store.is_twin_of(new) && new.access.width >= 4);
        for store in stores_there() {
            rounds &= store.independent_rounds(new, rounds, stored.is_none());
        }
        let result = &mut rows[load.result.index()..];
        if let Some(store) = stored {
            for (row, values) in
                result.iter_mut().zip(&store.values).take(load.access.rows() as usize)
            {
                write_quads(row, u32::MAX, |quad| vector(values, quad).into());
            }
        } else {
            // What the rounds that are gone get does not matter.
            let page = buffer.page(first)?;
            let places = new.places(u32::MAX);
            places.load(page, load.access, result);
            rounds &= !places.undefined_lanes(page, load.access);
        }

        let span = new.span;
        if stored.is_some() {
            // The store stands for it.
        } else if loads.count < MOST_ACCESSES {
            loads.count += 1;
        } else {
            note_span(other_loads, span);
        }
        self.keep(rounds)
    }

    #[inline(never)]
    pub(super) fn note_store(&mut self, store: &Store) -> Option<()> {
        let BatchAccesses { loads, stores, other_loads, has_scattered } =
            &mut self.scratch.accesses;
        let (earlier_stores, new) = stores.with_next();
        let rows = &mut self.scratch.rows;
        let pointer = new.aim(&store.address, store.access, rows, self.mask)?;
        let (_, _, size) =
            locate(pointer, store.access.width.into(), &mut self.view, true, self.is_watched)?;
        let mut rounds = new.fit(size, self.mask, rows, &store.address);
        *has_scattered |= new.shape == LaneSpacing::Scattered;

        if earlier_stores.len() == MOST_ACCESSES
            || other_loads.iter().any(|span| span.overlaps(new.span))
        {
            return None;
        }
        for earlier in loads.all().iter().chain(&*earlier_stores) {
            if earlier.span.overlaps(new.span) {
                rounds &= earlier.independent_rounds(new, rounds, false);
            }
        }
        let last_there = earlier_stores.iter_mut().rfind(|earlier| earlier.span.overlaps(new.span));
        let replaced = last_there.filter(|earlier| earlier.is_twin_of(new));
        let is_added = replaced.is_none();
        let kept = &mut replaced.unwrap_or(new).values[..store.access.rows() as usize];
        for (kept, values) in kept.iter_mut().zip(&rows[store.value.index()..]) {
            write_quads(kept, u32::MAX, |quad| vector(values, quad).into());
        }
        stores.count += usize::from(is_added);
        self.keep(rounds)
    }

    pub(super) fn store_all(&mut self) {
        for store in self.scratch.accesses.stores.all() {
            let pointer = Pointer::of_words(&[store.offsets[0], store.span.object]);
            let width = store.access.width.into();
            if let Some((buffer, first, _)) = locate(pointer, width, &mut self.view, true, false) {
                store.places(self.mask).store(buffer.page_mut(first), store.access, &store.values);
            }
        }
    }
}

impl BatchedAccess {
    /// Works out the offsets, and gives the first round's pointer.
    #[inline(always)]
    fn aim(
        &mut self,
        address: &Address,
        access: AccessMode,
        rows: &mut [WarpRow],
        rounds: u32,
    ) -> Option<Pointer> {
        let registers = Registers { rows, constants: &[] };
        registers.near_addresses(address, rounds, &mut self.offsets)?;
        self.access = access;
        self.span.object = registers.row(address.base.plus(1))[0];
        Some(Pointer::of_words(&[self.offsets[0], self.span.object]))
    }

    /// Gives the rounds in which the access is legal in an object of `size` bytes, and stays in the
    /// page of the first round. The others get that round's offset.
    #[inline(always)]
    fn fit(&mut self, size: u32, rounds: u32, rows: &[WarpRow], address: &Address) -> u32 {
        let first = self.offsets[0];
        let width = u32::from(self.access.width);
        let high = &rows[address.base.index() + 1];
        let limit = size.min((first | (PAGE_BYTES as u32 - 1)) + 1);
        self.shape = LaneSpacing::of(&self.offsets, u32::MAX, width);
        self.span.start = first;
        self.span.end = self.offsets[WARP_SIZE - 1].saturating_add(width);
        let is_regular = match self.shape {
            LaneSpacing::Consecutive => self.span.end <= limit,
            LaneSpacing::Uniform => true,
            LaneSpacing::ConsecutiveWithGaps
            | LaneSpacing::Runs
            | LaneSpacing::Repeats
            | LaneSpacing::Scattered => false,
        };
        if is_regular && all_are(high, self.span.object, u32::MAX) {
            return rounds;
        }
        self.fit_each_round(limit, rounds, high)
    }

    #[inline(never)]
    fn fit_each_round(&mut self, limit: u32, rounds: u32, high: &WarpRow) -> u32 {
        let offsets = &mut self.offsets;
        let first = offsets[0];
        let width = u32::from(self.access.width);
        let outside = !(PAGE_BYTES as u32 - width);
        let legal = rounds
            & lanes_where::<WARP_SIZE>(|lane| {
                let strays = (high[lane] ^ high[0]) | (offsets[lane] ^ first) & outside;
                (strays == 0) & (offsets[lane] as i32 <= (limit - width) as i32)
            });
        write_quads(offsets, !legal, |_| [first; 4]);
        self.shape = LaneSpacing::Scattered;
        let (lowest, highest) = extremes(offsets);
        self.span.start = lowest;
        self.span.end = highest + width;
        legal
    }

    #[inline(always)]
    fn places(&self, lanes: u32) -> LaneOffsets<'_, WARP_SIZE> {
        LaneOffsets { start: 0, steps: &self.offsets, lanes, shape: self.shape }
    }

    /// Whether each round uses the same bytes in both.
    #[inline(always)]
    fn is_twin_of(&self, other: &Self) -> bool {
        let differences = |quad| vector(&self.offsets, quad) ^ vector(&other.offsets, quad);
        self.span == other.span
            && self.access.width == other.access.width
            && any_bits_of(u32::MAX, differences) == 0
    }

    /// Those of some rounds in which it does no harm that all of this comes before all of `later`,
    /// and all loads before all stores. One of the two is a store. If `later_misses_this`, it is a
    /// load that does not get what this stores.
    #[inline(never)]
    fn independent_rounds(&self, later: &Self, rounds: u32, later_misses_this: bool) -> u32 {
        if self.shape == LaneSpacing::Consecutive && !later_misses_this && self.is_twin_of(later) {
            return u32::MAX;
        }
        let span_of = |access: &Self, lane: usize| {
            let start = access.offsets[lane];
            ByteSpan { object: 0, start, end: start + u32::from(access.access.width) }
        };
        // What each has covered in the rounds so far.
        let [mut ours, mut theirs] = [ByteSpan { object: 0, start: u32::MAX, end: 0 }; 2];
        for lane in 0..rounds.trailing_ones() as usize {
            let own = span_of(self, lane);
            let other = span_of(later, lane);
            let is_stale = later_misses_this && own.overlaps(other);
            if is_stale || own.overlaps(theirs) || other.overlaps(ours) {
                return (1 << lane) - 1;
            }
            ours = ours.around(own);
            theirs = theirs.around(other);
        }
        u32::MAX
    }
}
