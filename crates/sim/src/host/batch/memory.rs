//! A batch's loads and stores. Stores wait until it is known which rounds are kept.

use super::{Batch, Lanes, Scratch};
use crate::code::{Instr, Opcode};
use crate::exec::{Registers, all_are, counts_up, lanes_where, vector, write_quads};
use crate::gpu::WARP_SIZE;
use crate::host::access::locate;
use crate::memory::{PAGE_BYTES, Page, Pointer};

#[derive(Clone, Default)]
pub struct Access {
    /// Lane 0's.
    pointer: u64,
    offsets: Lanes,
    width: usize,
    is_consecutive: bool,
    writes: bool,
    /// What a store is to write, as low and high halves.
    values: [Lanes; 2],
}

impl Batch<'_> {
    /// Does a load, or notes a store. All rounds must stay in the page of the first.
    pub(super) fn access(&mut self, instr: &Instr) -> Option<()> {
        let (mask, width) = (self.mask, usize::from(instr.access.width));
        let writes = instr.opcode == Opcode::Store;
        let Scratch { rows, accesses, used, .. } = &mut *self.scratch;
        accesses.resize_with(accesses.len().max(*used + 1), Access::default);
        let (earlier, [access, ..]) = accesses.split_at_mut(*used) else { return None };
        let mut registers = Registers { rows, constants: &[] };
        registers.near_addresses(instr, mask, &mut access.offsets)?;
        let (offsets, high) = (&access.offsets, registers.row(instr.a.plus(1)));
        let pointer = Pointer::of_words(&[offsets[0], high[0]]);
        let (buffer, first, size) =
            locate(pointer, width, &mut self.view, writes, self.is_watched)?;
        let outside = !(PAGE_BYTES as u32 - width as u32);
        let mut legal = mask
            & lanes_where::<WARP_SIZE>(|lane| {
                let strays = (high[lane] ^ high[0]) | (offsets[lane] ^ first) & outside;
                (strays == 0) & (offsets[lane] as i32 <= (size - width as u32) as i32)
            });
        (access.pointer, access.width, access.writes) = (pointer.0, width, writes);
        access.is_consecutive = legal == u32::MAX && counts_up(offsets, first, width as u32, legal);
        if writes {
            for (row, values) in (0..).zip(&mut access.values[..width.div_ceil(4)]) {
                write_quads(values, u32::MAX, |at| {
                    vector(registers.row(instr.c.plus(row)), at).into()
                });
            }
        } else {
            legal &= access.load(instr, buffer.page(first)?, &mut registers, legal);
        }
        for earlier in earlier {
            legal &= earlier.independent_rounds(access, legal.trailing_ones() as usize);
        }
        *used += 1;
        self.keep(legal)
    }

    pub(super) fn store_all(&mut self, rounds: usize) {
        for access in self.scratch.accesses[..self.scratch.used].iter().filter(|it| it.writes) {
            let pointer = Pointer(access.pointer);
            if let Some((buffer, first, _)) =
                locate(pointer, access.width, &mut self.view, true, false)
            {
                access.store(buffer.page_mut(first), rounds);
            }
        }
    }
}

impl Access {
    fn at(&self, lane: usize) -> usize {
        self.offsets[lane] as usize % PAGE_BYTES
    }

    /// Gives the lanes whose value is defined.
    fn load(
        &self,
        instr: &Instr,
        page: &Page,
        registers: &mut Registers<WARP_SIZE>,
        mut legal: u32,
    ) -> u32 {
        let (dst, width) = (instr.dst.0 as usize, self.width);
        if self.is_consecutive && width == 4 && page.is_all_defined() {
            write_quads(&mut registers.rows[dst], u32::MAX, |at| page.get_words(self.at(4 * at)));
            return legal;
        }
        // One variable for all rounds is read only once.
        let is_same = all_are(&self.offsets, self.offsets[0], legal);
        for lane in 0..if is_same { 1 } else { legal.trailing_ones() as usize } {
            let at = self.at(lane);
            legal &= !(u32::from(page.undefined_bytes(at, width) != 0) << lane);
            registers.rows[dst][lane] = instr.access.extend(page.get(at, width));
            if width == 8 {
                registers.rows[dst + 1][lane] = page.get(at + 4, 4);
            }
        }
        for row in registers.rows[dst..][..width.div_ceil(4)].iter_mut().filter(|_| is_same) {
            let value = row[0];
            write_quads(row, u32::MAX, |_| [value; 4]);
        }
        legal
    }

    fn store(&self, page: &mut Page, rounds: usize) {
        let ([low, high], width) = (&self.values, self.width);
        let is_whole = self.is_consecutive && width == 4 && rounds == WARP_SIZE;
        if is_whole && page.replace_words(self.at(0), low).is_some() {
            return;
        }
        for lane in 0..rounds {
            page.set(self.at(lane), width, low[lane]);
            if width == 8 {
                page.set(self.at(lane) + 4, 4, high[lane]);
            }
            page.define(self.at(lane), width);
        }
    }

    /// Those of some rounds in which it does no harm that all of this comes before all of `later`,
    /// and all loads before all stores.
    fn independent_rounds(&self, later: &Self, rounds: usize) -> u32 {
        if self.pointer >> 32 != later.pointer >> 32 || !self.writes && !later.writes {
            return u32::MAX;
        }
        let range = |it: &Self, lane: usize| (it.offsets[lane], it.offsets[lane] + it.width as u32);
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
