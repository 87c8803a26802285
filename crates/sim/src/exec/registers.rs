//! A frame's registers. Each is a row of 32-bit lanes, and the loops here compile to SIMD.

use warpscope_lang::ops::{Apply, Bits, Op};
use warpscope_lang::types::Type;

use crate::code::{Index, Instr, Reg, shape};
use crate::memory::Pointer;

pub type Row<const N: usize> = [u32; N];

pub struct Registers<'a, const N: usize> {
    pub rows: &'a mut [Row<N>],
    pub constants: &'a [Row<N>],
}

/// Each lane's own bit. A table, because SIMD cannot shift each lane by a different amount.
const LANE_BITS: Row<32> = {
    let (mut bits, mut lane) = ([0; 32], 0);
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

#[inline(always)]
pub fn lanes_where<const N: usize>(test: impl Fn(usize) -> bool) -> u32 {
    (0..N).fold(0, |mask, lane| mask | LANE_BITS[lane] & all_or_none(test(lane)))
}

#[inline(always)]
fn all_or_none(test: bool) -> u32 {
    u32::from(test).wrapping_neg()
}

/// `chosen` in the lanes of `mask`, and `others` elsewhere.
#[inline(always)]
pub fn select<const N: usize>(mask: u32, chosen: &Row<N>, others: &Row<N>) -> Row<N> {
    let mut row = [0; N];
    for lane in 0..N {
        let bits = all_or_none(mask & LANE_BITS[lane] == LANE_BITS[lane]);
        row[lane] = chosen[lane] & bits | others[lane] & !bits;
    }
    row
}

/// The bits that are set in any lane of `mask`.
#[inline(always)]
pub fn any_bits<const N: usize>(row: &Row<N>, mask: u32) -> u32 {
    let or = |row: &Row<N>| row.iter().fold(0, |bits, value| bits | value);
    if mask == u32::MAX { or(row) } else { or(&select(mask, row, &[0; N])) }
}

impl<const N: usize> Registers<'_, N> {
    #[inline(always)]
    pub fn row(&self, register: Reg) -> &Row<N> {
        // The host's constants are in its frames.
        if N == 1 {
            return &self.rows[register.0 as usize];
        }
        let rows = if register.is_constant() { self.constants } else { &*self.rows };
        &rows[register.index()]
    }

    #[inline(always)]
    pub fn write(&mut self, register: Reg, values: &Row<N>, mask: u32) {
        let row = &mut self.rows[register.0 as usize];
        // In WebAssembly, to copy a row is a call into the browser, which is slower than to blend it.
        let copies = N == 1 || mask == u32::MAX && !cfg!(target_family = "wasm");
        if copies { *row = *values } else { blend(row, values, mask) }
    }

    /// One lane of a value of one or two rows.
    #[inline(always)]
    pub fn lane(&self, register: Reg, rows: u32, lane: usize) -> u64 {
        let high = if rows == 2 { self.row(register.plus(1))[lane] } else { 0 };
        u64::from(high) << 32 | u64::from(self.row(register)[lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, register: Reg, rows: u32, lane: usize, value: u64) {
        for row in 0..rows.min(2) {
            self.rows[(register.0 + row) as usize][lane] = (value >> (32 * row)) as u32;
        }
    }

    /// Gives every lane in `mask` the same value.
    pub fn fill(&mut self, register: Reg, rows: u32, value: u64, mask: u32) {
        for row in 0..rows.min(2) {
            self.write(register.plus(row), &[(value >> (32 * row)) as u32; N], mask);
        }
    }

    /// One lane's arguments of a library call. An `int` is widened with its sign.
    pub fn arguments(&self, instr: &Instr, parameters: &[Type], lane: usize) -> Vec<u64> {
        let value = |(register, ty): (Reg, &Type)| {
            let bits = self.lane(register, shape::rows(ty), lane);
            ty.scalar().map_or(bits, |scalar| scalar.integer(bits) as u64)
        };
        shape::consecutive(instr.b, parameters).map(value).collect()
    }

    /// Reads an operand as a function of the lane.
    #[inline(always)]
    fn operand<T: Bits>(&self, register: Reg) -> impl Fn(usize) -> T {
        let low = if size_of::<T>() == 0 { &[0; N] } else { self.row(register) };
        let high = if T::WIDE { self.row(register.plus(1)) } else { &[0; N] };
        move |lane| T::from_word(u64::from(high[lane]) << 32 | u64::from(low[lane]))
    }

    #[inline(always)]
    pub fn compute(&mut self, op: Op, instr: &Instr, mask: u32) {
        op.apply(Compute::<N, false> { registers: self, instr, mask });
    }

    /// The same in a function of its own, where a whole warp's loops do not crowd their caller.
    #[inline(never)]
    pub fn compute_apart(&mut self, op: Op, instr: &Instr, mask: u32) {
        // SIMD can shift only by one amount for all lanes.
        let by_constant = Compute::<N, true> { registers: self, instr, mask };
        match op {
            Op::Shl32 if instr.b.is_constant() => Op::Shl32.apply(by_constant),
            Op::ShrI32 if instr.b.is_constant() => Op::ShrI32.apply(by_constant),
            Op::ShrU32 if instr.b.is_constant() => Op::ShrU32.apply(by_constant),
            _ => self.compute(op, instr, mask),
        }
    }

    /// The lanes, active or not, in which a `Divide` divides by zero.
    #[inline(always)]
    pub fn zero_divisors(&self, instr: &Instr) -> u32 {
        let (low, high) = (self.row(instr.b), self.row(instr.b.plus(u32::from(instr.rows) - 1)));
        lanes_where::<N>(|lane| low[lane] | high[lane] == 0)
    }

    /// The lanes, active or not, in which a comparison holds.
    #[inline(always)]
    pub fn test(&self, op: Op, instr: &Instr) -> u32 {
        op.apply(Test { registers: self, instr })
    }

    /// The address that an instruction names in one lane.
    #[inline(always)]
    pub fn address(&self, instr: &Instr, lane: usize) -> Pointer {
        let scale = i64::from(instr.scale());
        let distance = match instr.access.index {
            Index::Unsigned => i64::from(self.row(instr.b)[lane]) * scale,
            Index::Signed => i64::from(self.row(instr.b)[lane] as i32) * scale,
            Index::Wide => (self.lane(instr.b, 2, lane) as i64).wrapping_mul(scale),
        };
        Pointer(self.lane(instr.a, 2, lane)).plus(distance.wrapping_add(instr.offset().into()))
    }

    /// The low half of each lane's address, if the high half is the base's. Usually nothing
    /// carries into it.
    #[inline(always)]
    pub fn near_addresses(&self, instr: &Instr, mask: u32) -> Option<Row<N>> {
        let (base, index) = (self.row(instr.a), self.row(instr.b));
        let (scale, offset) = (instr.scale() as u32, instr.offset() as u32);
        let base_bits = if instr.a.is_constant() { base[0] } else { any_bits(base, mask) };
        let farthest = u64::from(base_bits)
            + u64::from(any_bits(index, mask)) * u64::from(scale)
            + u64::from(offset);
        if farthest >= 1 << 31
            || instr.access.index == Index::Wide && any_bits(self.row(instr.b.plus(1)), mask) != 0
        {
            return None;
        }
        let mut low = [0; N];
        for lane in 0..N {
            low[lane] =
                base[lane].wrapping_add(index[lane].wrapping_mul(scale)).wrapping_add(offset);
        }
        Some(low)
    }

    /// The low and high halves of the address in each lane of `mask`.
    #[inline(always)]
    pub fn addresses(&self, instr: &Instr, mask: u32) -> [Row<N>; 2] {
        if N > 1
            && let Some(low) = self.near_addresses(instr, mask)
        {
            return [low, *self.row(instr.a.plus(1))];
        }
        let [mut low, mut high] = [[0; N]; 2];
        for lane in crate::lanes(mask) {
            let Pointer(address) = self.address(instr, lane);
            (low[lane], high[lane]) = (address as u32, (address >> 32) as u32);
        }
        [low, high]
    }
}

/// Out of line, so that each operation's loop is not followed by a copy of it.
#[inline(never)]
fn blend<const N: usize>(row: &mut Row<N>, values: &Row<N>, mask: u32) {
    *row = select(mask, values, row);
}

/// `SAME_B` promises that all lanes have the same second operand.
struct Compute<'r, 'a, const N: usize, const SAME_B: bool> {
    registers: &'r mut Registers<'a, N>,
    instr: &'r Instr,
    mask: u32,
}

impl<const N: usize, const SAME_B: bool> Apply for Compute<'_, '_, N, SAME_B> {
    type Output = ();

    #[inline(always)]
    fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(self, f: impl Fn(A, B, C) -> R) {
        let Self { registers, instr, mask } = self;
        let (mut low, mut high) = ([0; N], [0; N]);
        {
            let (a, b, c) = (
                registers.operand(instr.a),
                registers.operand(instr.b),
                registers.operand(instr.c),
            );
            for lane in 0..N {
                let word = f(a(lane), b(if SAME_B { 0 } else { lane }), c(lane)).to_word();
                (low[lane], high[lane]) = (word as u32, (word >> 32) as u32);
            }
        }
        registers.write(instr.dst, &low, mask);
        if R::WIDE {
            registers.write(instr.dst.plus(1), &high, mask);
        }
    }
}

struct Test<'r, 'a, const N: usize> {
    registers: &'r Registers<'a, N>,
    instr: &'r Instr,
}

impl<const N: usize> Apply for Test<'_, '_, N> {
    type Output = u32;

    #[inline(always)]
    fn apply<A: Bits, B: Bits, C: Bits, R: Bits>(self, f: impl Fn(A, B, C) -> R) -> u32 {
        let (a, b) = (self.registers.operand(self.instr.a), self.registers.operand(self.instr.b));
        lanes_where::<N>(|lane| f(a(lane), b(lane), C::from_word(0)).to_word() != 0)
    }
}
