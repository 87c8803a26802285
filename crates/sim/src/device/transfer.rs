//! Moves the data of an access that is known to be legal, and the marks of undefined values with it.

use std::array::from_fn;

use warpscope_lang::intrinsic::Atomic;
use warpscope_lang::ops::{Once, Op};

use super::traffic::Shape;
use crate::code::{Access, Instr, Pc};
use crate::exec::{Mark, Marks, Registers, Row, write_quads};
use crate::gpu::WARP_SIZE;
use crate::lanes;
use crate::memory::{Buffer, PAGE_BYTES, Page};

pub struct Transfer<'a> {
    pub instr: &'a Instr,
    pub pc: Pc,
    pub base: u32,
    pub registers: Registers<'a, WARP_SIZE>,
    pub marks: &'a mut Marks,
    pub buffer: &'a mut Buffer,
    /// Valid in every lane, also outside `group`.
    pub offsets: &'a Row<WARP_SIZE>,
    pub group: u32,
    pub one_page: bool,
    pub shape: Shape,
    /// Storing an undefined value here is a fault, noted in `stored`, rather than just a copy.
    pub reports_undefined: bool,
    pub stored: Mark,
}

/// Each method gives the lanes that changed memory.
impl Transfer<'_> {
    /// The bytes that go to or from each register, and the number of registers.
    fn layout(&self) -> (usize, u32) {
        let width = self.instr.access.width;
        (width.min(4).into(), width.div_ceil(4).into())
    }

    #[inline(always)]
    pub fn load(&mut self) -> u32 {
        let ((width, rows), offsets, group) = (self.layout(), self.offsets, self.group);
        let page = self.buffer.page(offsets[0]).filter(|it| self.one_page && it.is_all_defined());
        let Some(page) = page else {
            (0..rows).for_each(|row| self.load_each(row, width));
            return 0;
        };
        let dst = &mut self.registers.rows[self.instr.dst.0 as usize..];
        let at = |quad: usize| offsets[4 * quad] as usize % PAGE_BYTES;
        match (self.shape, self.instr.access.width) {
            (Shape::Consecutive | Shape::Runs, 4) => {
                write_quads(&mut dst[0], group, |quad| page.get_words(at(quad)))
            }
            (Shape::Repeats, 4) => {
                write_quads(&mut dst[0], group, |quad| [page.get(at(quad), 4); 4])
            }
            _ => gather(page, offsets, group, self.instr.access, &mut dst[..rows as usize]),
        }
        0
    }

    #[inline(never)]
    fn load_each(&mut self, row: u32, width: usize) {
        let (mut values, mut mark) = ([0; WARP_SIZE], Mark::default());
        for lane in lanes(self.group) {
            let (value, origin) = self.buffer.load(
                self.offsets[lane] + 4 * row,
                width,
                self.instr.access.is_copy,
                self.pc,
            );
            values[lane] = self.instr.access.extend(value);
            if let Some(origin) = origin {
                mark = mark.or(Mark { lanes: 1 << lane, origin });
            }
        }
        if mark.lanes != 0 {
            self.marks.set(self.base + self.instr.dst.0 + row, self.group, mark);
            // Half of a 64-bit number is no use.
            if !self.instr.access.is_copy {
                self.marks.set(self.base + self.instr.dst.0, mark.lanes, mark);
            }
        }
        self.registers.write(self.instr.dst.plus(row), &values, self.group);
    }

    #[inline(always)]
    pub fn store(&mut self) -> u32 {
        let (width, rows) = self.layout();
        if self.shape == Shape::Consecutive
            && self.one_page
            && (width, rows) == (4, 1)
            && !self.marks.any()
        {
            let (page, at) =
                (self.buffer.page_mut(self.offsets[0]), self.offsets[0] as usize % PAGE_BYTES);
            if let Some(changed) = page.replace_words(at, self.registers.row(self.instr.c)) {
                return changed;
            }
        }
        self.store_each()
    }

    #[inline(never)]
    fn store_each(&mut self) -> u32 {
        let ((width, rows), mut changed) = (self.layout(), 0);
        for row in 0..rows {
            let values = self.registers.row(self.instr.c.plus(row));
            let mut put = |page: &mut Page, lane: usize, width| {
                let at = (self.offsets[lane] + 4 * row) as usize % PAGE_BYTES;
                changed |= u32::from(page.replace(at, width, values[lane])) << lane;
            };
            if self.one_page && width == 4 {
                let page = self.buffer.page_mut(self.offsets[0]);
                lanes(self.group).for_each(|lane| put(page, lane, 4));
            } else {
                lanes(self.group)
                    .for_each(|lane| put(self.buffer.page_mut(self.offsets[lane]), lane, width));
            }
            if self.marks.any() {
                let mark = self.marks.get(self.base, self.instr.c.plus(row)).within(self.group);
                self.store_undefined(mark, 4 * row, width);
            }
        }
        changed
    }

    fn store_undefined(&mut self, mark: Mark, offset: u32, width: usize) {
        if self.reports_undefined {
            self.stored = self.stored.or(mark);
            return;
        }
        for offset in lanes(mark.lanes).map(|lane| self.offsets[lane] + offset) {
            self.buffer.page_mut(offset).undefine(offset as usize % PAGE_BYTES, width, mark.origin);
        }
    }

    /// Lanes take their turns from `first_lane` on: hardware promises no order.
    #[inline(never)]
    pub fn update(&mut self, atomic: Atomic, first_lane: u32) -> u32 {
        let (width, rows) = self.layout();
        match (atomic, width, rows) {
            // The usual ones get loops of their own.
            (Atomic::Update(Op::Add32), 4, 1) => {
                self.update_each(Atomic::Update(Op::Add32), first_lane, 4, 1)
            }
            (Atomic::Update(Op::AddF32), 4, 1) => {
                self.update_each(Atomic::Update(Op::AddF32), first_lane, 4, 1)
            }
            _ => self.update_each(atomic, first_lane, width, rows),
        }
    }

    #[inline(always)]
    fn update_each(&mut self, atomic: Atomic, first_lane: u32, width: usize, rows: u32) -> u32 {
        let (instr, offsets, mut changed, mut mark) =
            (self.instr, self.offsets, 0, Mark::default());
        let mut page = self.buffer.page_mut(offsets[0]);
        for turn in lanes(self.group.rotate_right(first_lane)) {
            let lane = (turn + first_lane as usize) % WARP_SIZE;
            if !self.one_page {
                page = self.buffer.page_mut(offsets[lane]);
            }
            let at = offsets[lane] as usize % PAGE_BYTES;
            let high = if rows == 2 { page.get(at + 4, 4) } else { 0 };
            let old = u64::from(high) << 32 | u64::from(page.get(at, width));
            if page.undefined_bytes(at, width) != 0 {
                mark =
                    mark.or(Mark { lanes: 1 << lane, origin: page.origin(at).unwrap_or(self.pc) });
            }
            let value = self.registers.lane(instr.b, rows, lane);
            let new = match atomic {
                Atomic::Update(op @ (Op::Add32 | Op::AddF32)) => op.apply(Once([old, value, 0])),
                Atomic::Update(op) => op.evaluate([old, value, 0]),
                Atomic::CompareAndSwap if old != self.registers.lane(instr.c, rows, lane) => old,
                Atomic::CompareAndSwap | Atomic::Exchange => value,
            };
            let differs = page.replace(at, width, new as u32)
                | (rows == 2 && page.replace(at + 4, 4, (new >> 32) as u32));
            changed |= u32::from(differs) << lane;
            self.registers.set_lane(instr.dst, rows, lane, old);
        }
        if mark.lanes != 0 {
            (0..rows)
                .for_each(|row| self.marks.set(self.base + instr.dst.0 + row, self.group, mark));
            if atomic != Atomic::Exchange {
                self.store_undefined(mark, 0, instr.access.width.into());
            }
        }
        changed
    }
}

/// Loads from a page in which everything is defined.
#[inline(never)]
fn gather(
    page: &Page,
    offsets: &Row<WARP_SIZE>,
    group: u32,
    access: Access,
    dst: &mut [Row<WARP_SIZE>],
) {
    for (row, dst) in dst.iter_mut().enumerate() {
        let at = |lane: usize| offsets[lane] as usize % PAGE_BYTES + 4 * row;
        match access.width {
            4.. => write_quads(dst, group, |quad| from_fn(|lane| page.get(at(4 * quad + lane), 4))),
            width => lanes(group)
                .for_each(|lane| dst[lane] = access.extend(page.get(at(lane), width.into()))),
        }
    }
}
