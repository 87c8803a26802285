//! Moves the data of an access that is known to be legal, and the marks of undefined values with
//! it.

use warpscope_lang::intrinsic::AtomicOp;
use warpscope_lang::ops::{ApplyOnce, Op};

use super::{LaneOffsets, Registers, UndefinedMark, UndefinedMarks};
use crate::code::{AtomicUpdate, Load, Pc, Store};
use crate::lanes;
use crate::memory::{Buffer, PAGE_BYTES};

/// The two ends of a legal access: the lanes' registers, and their places in a buffer.
pub struct Transfer<'a, const N: usize> {
    pub pc: Pc,
    /// The first register of the frame.
    pub base: u32,
    pub registers: Registers<'a, N>,
    pub marks: &'a mut UndefinedMarks,
    pub buffer: &'a mut Buffer,
    pub places: LaneOffsets<'a, N>,
    /// Every lane's value is aligned, and all are in the same page.
    pub is_in_one_page: bool,
    /// Storing an undefined value here is a fault, noted in `stored`, rather than just a copy.
    pub reports_undefined: bool,
    pub stored: UndefinedMark,
}

impl<const N: usize> Transfer<'_, N> {
    #[inline(always)]
    pub fn load(&mut self, load: &Load) {
        let result = &mut self.registers.rows[load.result.index()..];
        // The host's values need not be aligned, which only the way with marks allows for.
        let is_loaded = N > 1
            && self
                .places
                .load_defined(self.buffer, self.is_in_one_page, load.access, result)
                .is_some();
        if !is_loaded {
            self.load_with_marks(load);
        }
    }

    #[inline(never)]
    fn load_with_marks(&mut self, &Load { result, access, .. }: &Load) {
        let width = access.width.min(4).into();
        let group = self.places.lanes;
        for row in 0..access.rows() {
            let mut values = [0; N];
            let mut mark = UndefinedMark::default();
            for lane in lanes(group) {
                let offset = self.places.offset(lane) + 4 * row;
                let (value, origin) = self.buffer.load(offset, width, access.is_copy, self.pc);
                values[lane] = access.extend(value);
                if let Some(origin) = origin {
                    mark = mark.or(UndefinedMark { lanes: 1 << lane, origin });
                }
            }
            // A struct's members are defined one by one, but a number only as a whole.
            let marked = if access.is_copy { row..row + 1 } else { 0..access.rows() };
            for marked_row in marked.filter(|_| mark.lanes != 0) {
                self.marks.set(self.base + result.0 + marked_row, mark.lanes, mark);
            }
            self.registers.write(result.plus(row), &values, group);
        }
    }

    /// Gives the lanes that changed memory.
    #[inline(always)]
    pub fn store(&mut self, store: &Store) -> u32 {
        let values = self.registers.rows_from(store.value);
        let changed = self.places.store_in(self.buffer, self.is_in_one_page, store.access, values);
        if self.marks.any() {
            for row in 0..store.access.rows() {
                let mark = self.marks.get(self.base, store.value.plus(row));
                self.store_undefined(
                    mark.within(self.places.lanes),
                    4 * row,
                    store.access.width.min(4),
                );
            }
        }
        changed
    }

    #[cold]
    fn store_undefined(&mut self, mark: UndefinedMark, distance: u32, width: u8) {
        if self.reports_undefined {
            self.stored = self.stored.or(mark);
            return;
        }
        for lane in lanes(mark.lanes) {
            let first = self.places.offset(lane) + distance;
            for byte in first..first + u32::from(width) {
                self.buffer.page_mut(byte).undefine(byte as usize % PAGE_BYTES, 1, mark.origin);
            }
        }
    }

    /// Lanes take their turns from `first_lane` on: hardware promises no order. Gives those that
    /// changed memory.
    #[inline(never)]
    pub fn update(&mut self, update: &AtomicUpdate, first_lane: u32) -> u32 {
        match update.atomic {
            AtomicOp::Update(Op::Add32) => self.add_quickly(update, first_lane, Op::Add32),
            AtomicOp::Update(Op::AddF32) => self.add_quickly(update, first_lane, Op::AddF32),
            _ => None,
        }
        .unwrap_or_else(|| self.update_each(update, first_lane))
    }

    /// The usual atomic. `None`, with nothing done, unless it is on words in one page that is
    /// all defined.
    #[inline(always)]
    fn add_quickly(&mut self, update: &AtomicUpdate, first_lane: u32, op: Op) -> Option<u32> {
        let places = self.places;
        let page = self.buffer.page_mut(places.offset(0));
        (self.is_in_one_page && update.width == 4 && page.is_all_defined()).then_some(())?;
        let words = page.bytes.as_chunks_mut::<4>().0;
        let values = self.registers.row(update.value);
        let mut found = [0; N];
        let mut changed = 0;
        for turn in lanes(places.lanes.rotate_right(first_lane)) {
            let lane = (turn + first_lane as usize) % N;
            let word = &mut words[places.offset(lane) as usize % PAGE_BYTES / 4];
            found[lane] = u32::from_le_bytes(*word);
            let new = op.apply(ApplyOnce([found[lane].into(), values[lane].into(), 0])) as u32;
            *word = new.to_le_bytes();
            changed |= u32::from(new != found[lane]) << lane;
        }
        self.registers.write(update.result, &found, places.lanes);
        Some(changed)
    }

    fn update_each(&mut self, update: &AtomicUpdate, first_lane: u32) -> u32 {
        let width = update.width.min(4).into();
        let rows = update.width.div_ceil(4).into();
        let places = self.places;
        let group = places.lanes;
        let mut changed = 0;
        let mut mark = UndefinedMark::default();
        let mut page = self.buffer.page_mut(places.offset(0));
        for turn in lanes(group.rotate_right(first_lane)) {
            let lane = (turn + first_lane as usize) % N;
            if !self.is_in_one_page {
                page = self.buffer.page_mut(places.offset(lane));
            }
            let at = places.offset(lane) as usize % PAGE_BYTES;
            let high = if rows == 2 { page.get(at + 4, 4) } else { 0 };
            let old = u64::from(high) << 32 | u64::from(page.get(at, width));
            if page.undefined_bytes(at, width) != 0 {
                let origin = page.origin(at).unwrap_or(self.pc);
                mark = mark.or(UndefinedMark { lanes: 1 << lane, origin });
            }
            let value = self.registers.lane(update.value, rows, lane);
            let new = match update.atomic {
                AtomicOp::Update(op) => op.evaluate([old, value, 0]),
                AtomicOp::CompareAndSwap
                    if old != self.registers.lane(update.expected, rows, lane) =>
                {
                    old
                }
                AtomicOp::CompareAndSwap | AtomicOp::Exchange => value,
            };
            let differs = page.replace(at, width, new as u32)
                | (rows == 2 && page.replace(at + 4, 4, (new >> 32) as u32));
            changed |= u32::from(differs) << lane;
            self.registers.set_lane(update.result, rows, lane, old);
        }
        if mark.lanes != 0 {
            for row in 0..rows {
                self.marks.set(self.base + update.result.0 + row, group, mark);
            }
            if update.atomic != AtomicOp::Exchange {
                self.store_undefined(mark, 0, update.width);
            }
        }
        changed
    }
}
