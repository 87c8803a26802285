//! Runs up to 32 rounds of a host loop at once, as the lanes of a warp.
//!
//! Nothing takes effect until the end. A round that goes another way than the first, needs what an
//! earlier one stores, or does anything wrong is dropped with all that follow it, to run as usual.

use std::array::from_fn;

use warpscope_lang::ops::{Apply, Bits, Op};

use super::access::locate;
use super::rand::Rand;
use crate::code::rounds::{Loop, Role};
use crate::code::{Instr, Opcode};
use crate::exec::{self, Flow, Registers, Row, lanes_where};
use crate::gpu::WARP_SIZE;
use crate::memory::{PAGE_BYTES, Pointer, View};

type Lanes = Row<WARP_SIZE>;

/// Room that is kept from one batch to the next.
#[derive(Clone, Default)]
pub struct Scratch {
    rows: Vec<Lanes>,
    accesses: Vec<Access>,
    randoms: Vec<u32>,
}

#[derive(Clone)]
struct Access {
    /// Lane 0's.
    pointer: Pointer,
    offsets: Lanes,
    width: usize,
    /// What a store is to write, as low and high halves.
    values: Option<[Lanes; 2]>,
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
        let Scratch { rows, accesses, randoms } = &mut *self.scratch;
        rows.resize(plan.rows.len().max(rows.len()), [0; WARP_SIZE]);
        rows.iter_mut().zip(&plan.rows).for_each(|(row, &at)| row.fill(self.frame[at as usize][0]));
        accesses.clear();
        randoms.clear();
        let mut rand = self.rand.clone();
        for (instr, role) in &plan.body {
            match role {
                Role::Counter => self.scan(instr, true),
                Role::Random => self.scratch.randoms.extend((0..WARP_SIZE).map(|_| rand.next())),
                _ => {}
            }
        }

        let length = self.go_round(plan)?;
        let rounds = self.mask.count_ones() as usize;
        self.store_all(rounds);
        for (row, &at) in self.scratch.rows.iter().zip(&plan.rows) {
            self.frame[at as usize] = [row[rounds - 1]];
        }
        if rounds == WARP_SIZE {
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
        let registers = Registers { rows: &mut self.scratch.rows, constants: &[] };
        let (offsets, high) =
            (registers.near_addresses(instr, mask)?, registers.row(instr.a.plus(1)));
        let pointer = Pointer::of_words(&[offsets[0], high[0]]);
        let (buffer, _, size) = locate(pointer, width, &mut self.view, writes, self.is_watched)?;
        let outside = !(PAGE_BYTES as u32 - width as u32);
        let mut legal = lanes_where::<WARP_SIZE>(|lane| {
            let strays = (high[lane] ^ high[0]) | (offsets[lane] ^ offsets[0]) & outside;
            (strays == 0) & (offsets[lane] as i32 <= (size - width as u32) as i32)
        });
        let values =
            writes.then(|| [0, width as u32 / 8].map(|row| *registers.row(instr.c.plus(row))));
        if !writes {
            let (page, dst) = (buffer.page(offsets[0])?, instr.dst.0 as usize);
            for lane in 0..(legal & mask).trailing_ones() as usize {
                let at = offsets[lane] as usize % PAGE_BYTES;
                legal &= !(u32::from(page.undefined_bytes(at, width) != 0) << lane);
                registers.rows[dst][lane] = instr.access.extend(page.get(at, width));
                if width == 8 {
                    registers.rows[dst + 1][lane] = page.get(at + 4, 4);
                }
            }
        }
        let access = Access { pointer, offsets, width, values };
        for earlier in &self.scratch.accesses {
            legal &= earlier.independent_rounds(&access, (legal & mask).trailing_ones() as usize);
        }
        self.scratch.accesses.push(access);
        self.keep(legal)
    }

    fn store_all(&mut self, rounds: usize) {
        for &Access { pointer, ref offsets, width, ref values } in &self.scratch.accesses {
            let Some([low, high]) = values else { continue };
            let Some((buffer, first, _)) = locate(pointer, width, &mut self.view, true, false)
            else {
                continue;
            };
            let page = buffer.page_mut(first);
            let at = |lane: usize| offsets[lane] as usize % PAGE_BYTES;
            for lane in 0..rounds {
                page.set(at(lane), width, low[lane]);
                if width == 8 {
                    page.set(at(lane) + 4, 4, high[lane]);
                }
            }
            let follows =
                lanes_where::<WARP_SIZE>(|lane| offsets[lane] == first + (lane * width) as u32);
            if follows & self.mask == self.mask {
                page.set_defined(at(0), rounds * width, true);
            } else {
                (0..rounds).for_each(|lane| _ = page.define(at(lane), width));
            }
        }
    }
}

impl Access {
    /// Those of some rounds in which it does no harm that all of this comes before all of `later`,
    /// and all loads before all stores.
    fn independent_rounds(&self, later: &Self, rounds: usize) -> u32 {
        if self.pointer.base() != later.pointer.base()
            || self.values.is_none() && later.values.is_none()
        {
            return u32::MAX;
        }
        let range = |it: &Self, lane: usize| (it.offsets[lane], it.offsets[lane] + it.width as u32);
        let around = |a: (u32, u32), b: (u32, u32)| (a.0.min(b.0), a.1.max(b.1));
        let overlap = |a: (u32, u32), b: (u32, u32)| a.0 < b.1 && b.0 < a.1;
        // What each has covered in the rounds so far.
        let [mut ours, mut theirs] = [(u32::MAX, 0); 2];
        for lane in 0..rounds {
            let (own, other) = (range(self, lane), range(later, lane));
            let reads_own_store = later.values.is_none() && overlap(own, other);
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
        let mut value = registers.lane(instr.dst, rows, 0);
        for lane in 0..WARP_SIZE {
            let next = update(from_fn(|index| match widths[index] {
                0 => 0,
                _ if operands[index] == instr.dst => value,
                width => registers.lane(operands[index], width, lane),
            }));
            registers.set_lane(instr.dst, rows, lane, if before { value } else { next });
            value = next;
        }
    }
}

impl Apply for Scan<'_> {
    type Output = ();

    #[inline(always)]
    fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(self, f: impl Fn(A, B, C) -> R) {
        self.run([A::ROWS, B::ROWS, C::ROWS], |[a, b, c]| {
            f(A::from_word(a), B::from_word(b), C::from_word(c)).to_word()
        });
    }
}
