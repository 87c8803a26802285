//! Runs up to 32 rounds of a host loop at once, as the lanes of a warp.
//!
//! Nothing takes effect until the end. A round that goes another way than the first, needs what an
//! earlier one stores, or does anything wrong is dropped with all that follow it, to run as usual.

use std::array::from_fn;

use warpscope_lang::ops::{Apply, Bits, Once, Op};

use super::access::locate;
use super::rand::Rand;
use crate::code::rounds::{Loop, Role};
use crate::code::{Instr, Opcode};
use crate::exec::{
    self, Flow, Registers, Row, all_are, counts_up, lanes_where, vector, write_quads,
};
use crate::gpu::WARP_SIZE;
use crate::memory::{PAGE_BYTES, Page, Pointer, View};

type Lanes = Row<WARP_SIZE>;

/// Room that is kept from one batch to the next.
#[derive(Clone, Default)]
pub struct Scratch {
    rows: Vec<Lanes>,
    /// The first `used` are this batch's.
    accesses: Vec<Access>,
    used: usize,
    randoms: Vec<u32>,
}

#[derive(Clone, Default)]
struct Access {
    /// Lane 0's.
    pointer: u64,
    offsets: Lanes,
    width: usize,
    is_consecutive: bool,
    writes: bool,
    /// What a store is to write, as low and high halves.
    values: [Lanes; 2],
}

pub struct Batch<'a> {
    pub scratch: &'a mut Scratch,
    pub frame: &'a mut [Row<1>],
    pub view: View<'a>,
    pub rand: &'a mut Rand,
    /// Observers need to hear of accesses to memory that kernels can reach too.
    pub is_watched: bool,
    /// The rounds that are still in it, which are always the first few.
    pub mask: u32,
}

impl Batch<'_> {
    /// Gives the number of rounds that were run, and of instructions in each.
    #[inline(never)]
    pub fn run(&mut self, plan: &Loop) -> Option<(u32, u32)> {
        let Scratch { rows, used, randoms, .. } = &mut *self.scratch;
        rows.resize(rows.len().max(plan.rows.len() + plan.own_rows.len()), [0; WARP_SIZE]);
        let values = plan.rows.iter().map(|&at| &self.frame[at as usize][0]).chain(&plan.own_rows);
        for (row, &value) in rows.iter_mut().zip(values) {
            write_quads(row, u32::MAX, |_| [value; 4]);
        }
        *used = 0;
        randoms.clear();
        let mut rand = None;
        for (instr, role) in &plan.body {
            match role {
                Role::Counter => self.scan(instr, true),
                Role::Random => {
                    let rand = rand.get_or_insert_with(|| self.rand.clone());
                    self.scratch.randoms.extend((0..WARP_SIZE).map(|_| rand.next()))
                }
                _ => {}
            }
        }

        let length = self.go_round(plan)?;
        let rounds = self.mask.count_ones() as usize;
        self.store_all(rounds);
        for (row, &at) in self.scratch.rows.iter().zip(&plan.rows) {
            self.frame[at as usize] = [row[rounds - 1]];
        }
        if let (WARP_SIZE, Some(rand)) = (rounds, rand) {
            *self.rand = rand;
        } else {
            (0..self.scratch.randoms.len() / WARP_SIZE * rounds).for_each(|_| _ = self.rand.next());
        }
        Some((rounds as u32, length))
    }

    /// Follows the first round back to the top of the loop, and counts the instructions on the way.
    fn go_round(&mut self, plan: &Loop) -> Option<u32> {
        let (mut at, mut length, mut drawn) = (0, 0, 0);
        loop {
            let (instr, role) = plan.body.get(at)?;
            (at, length) = (at + 1, length + 1);
            match role {
                Role::Alone => return None,
                Role::Total => self.scan(instr, false),
                Role::Random => {
                    let Scratch { rows, randoms, .. } = &mut *self.scratch;
                    let each = randoms.len() / WARP_SIZE;
                    rows[instr.dst.0 as usize] = from_fn(|lane| randoms[lane * each + drawn]);
                    drawn += 1;
                }
                Role::Plain | Role::Counter => {
                    let mask = self.mask;
                    match exec::step::<WARP_SIZE, false>(instr, &mut self.registers(), mask) {
                        Flow::Next => {}
                        Flow::Load | Flow::Store => self.access(instr)?,
                        Flow::Branch(taken) if taken & 1 == 0 => self.keep(!taken)?,
                        Flow::Branch(taken) => {
                            self.keep(taken)?;
                            at = instr.target as usize;
                        }
                        Flow::Other => return None,
                    }
                }
            }
            if at == 0 {
                return Some(length);
            }
        }
    }

    fn registers(&mut self) -> Registers<'_, WARP_SIZE> {
        Registers { rows: &mut self.scratch.rows, constants: &[] }
    }

    /// Drops the first round that is not among `lanes`, and all later ones. `None` if none is left.
    fn keep(&mut self, lanes: u32) -> Option<()> {
        self.mask &= lanes & !lanes.wrapping_add(1);
        (self.mask != 0).then_some(())
    }

    /// Runs an update lane after lane, leaving in each the value from before its round or after.
    fn scan(&mut self, instr: &Instr, before: bool) {
        let Opcode::Alu(op) = instr.opcode else { return };
        let scan = Scan { registers: self.registers(), instr, before };
        // The usual ones get loops of their own.
        match op {
            Op::Add32 => Op::Add32.apply(scan),
            Op::Add64 => Op::Add64.apply(scan),
            Op::AddF32 => Op::AddF32.apply(scan),
            Op::AddF64 => Op::AddF64.apply(scan),
            Op::MulAdd32 => Op::MulAdd32.apply(scan),
            Op::MulAdd64 => Op::MulAdd64.apply(scan),
            _ => scan.run(op.operand_rows(), |operands| op.evaluate(operands)),
        }
    }

    /// Does a load, or notes a store. All rounds must stay in the page of the first.
    fn access(&mut self, instr: &Instr) -> Option<()> {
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

    fn store_all(&mut self, rounds: usize) {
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

struct Scan<'a> {
    registers: Registers<'a, WARP_SIZE>,
    instr: &'a Instr,
    before: bool,
}

impl Scan<'_> {
    #[inline(always)]
    fn run(self, widths: [u32; 3], update: impl Fn([u64; 3]) -> u64) {
        let Self { mut registers, instr, before } = self;
        let (rows, operands) = (instr.rows.into(), [instr.a, instr.b, instr.c]);
        let (mut value, mut results) = (registers.lane(instr.dst, rows, 0), [[0; WARP_SIZE]; 2]);
        let halves = |index: usize| {
            [0, 1].map(|row| {
                if row < widths[index] {
                    registers.row(operands[index].plus(row))
                } else {
                    &[0; WARP_SIZE]
                }
            })
        };
        let (sources, is_own) = ([0, 1, 2].map(halves), operands.map(|it| it == instr.dst));
        for lane in 0..WARP_SIZE {
            let next = update(from_fn(|index| match sources[index] {
                _ if is_own[index] => value,
                [low, high] => u64::from(high[lane]) << 32 | u64::from(low[lane]),
            }));
            let result = if before { value } else { next };
            (results[0][lane], results[1][lane], value) =
                (result as u32, (result >> 32) as u32, next);
        }
        (0..rows)
            .for_each(|row| registers.write(instr.dst.plus(row), &results[row as usize], u32::MAX));
    }
}

impl Apply for Scan<'_> {
    type Output = ();

    #[inline(always)]
    fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(self, f: impl Fn(A, B, C) -> R) {
        self.run([A::ROWS, B::ROWS, C::ROWS], |operands| Once(operands).apply(&f));
    }
}
