//! A frame's registers, and the addresses that instructions make of them.

use warpscope_lang::types::Type;
use wide::u32x4;

use super::row::{Row, any_bits, any_bits_of, lanes_where, vector, write_lanes, write_quads};
use crate::code::{Address, Computation, IndexType, Reg, shape};
use crate::memory::Pointer;

/// The current frame's registers and the program's constants, for `N` lanes.
pub struct Registers<'a, const N: usize> {
    pub rows: &'a mut [Row<N>],
    pub constants: &'a [Row<N>],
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

    /// A register and all after it.
    #[inline(always)]
    pub fn rows_from(&self, register: Reg) -> &[Row<N>] {
        let rows = if register.is_constant() { self.constants } else { &*self.rows };
        &rows[register.index()..]
    }

    #[inline(always)]
    pub fn write(&mut self, register: Reg, values: &Row<N>, mask: u32) {
        write_lanes(&mut self.rows[register.0 as usize], values, mask);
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
    pub fn arguments(&self, first: Reg, parameters: &[Type], lane: usize) -> Vec<u64> {
        let value = |(register, ty): (Reg, &Type)| {
            let bits = self.lane(register, shape::rows(ty), lane);
            ty.scalar().map_or(bits, |scalar| scalar.integer(bits) as u64)
        };
        shape::consecutive(first, parameters).map(value).collect()
    }

    /// The lanes, active or not, in which a `Divide` divides by zero.
    #[inline(never)]
    pub fn zero_divisors(&self, division: &Computation) -> u32 {
        let divisor = division.operands[1];
        let low = self.row(divisor);
        let high = self.row(divisor.plus(division.op.operand_rows()[1] - 1));
        lanes_where::<N>(|lane| low[lane] | high[lane] == 0)
    }

    /// What an address is in one lane.
    #[inline(always)]
    pub fn address(&self, address: &Address, lane: usize) -> Pointer {
        let scale = i64::from(address.scale);
        let distance = match address.index_type {
            IndexType::Unsigned => i64::from(self.row(address.index)[lane]) * scale,
            IndexType::Signed => i64::from(self.row(address.index)[lane] as i32) * scale,
            IndexType::Wide => (self.lane(address.index, 2, lane) as i64).wrapping_mul(scale),
        };
        Pointer(self.lane(address.base, 2, lane)).plus(distance.wrapping_add(address.offset.into()))
    }

    /// Works out the low half of each lane's address, if the high half is the base's. Usually
    /// nothing carries into it. Rows are filled in place here, because to return one would copy it.
    #[inline(always)]
    pub fn near_addresses(&self, address: &Address, mask: u32, low: &mut Row<N>) -> Option<()> {
        let base = self.row(address.base);
        let index = self.row(address.index);
        let base_bits = if address.base.is_constant() { base[0] } else { any_bits(base, mask) };
        let scale = u64::from(address.scale.unsigned_abs());
        let reach = u64::from(base_bits) + u64::from(address.offset.unsigned_abs());
        let is_near = reach + u64::from(any_bits(index, mask)) * scale < 1 << 31
            && (address.index_type != IndexType::Wide
                || any_bits(self.row(address.index.plus(1)), mask) == 0);
        if !is_near && !self.is_near_with_signs(address, mask, reach) {
            return None;
        }
        let scale = u32x4::splat(address.scale as u32);
        let offset = u32x4::splat(address.offset as u32);
        write_quads(
            low,
            u32::MAX,
            #[inline(always)]
            |at| (vector(base, at) + vector(index, at) * scale + offset).into(),
        );
        let may_borrow = !is_near || address.offset | address.scale < 0;
        (!may_borrow || any_bits(low, mask) < 1 << 31).then_some(())
    }

    /// Whether indices, some of which may be negative, are too small to carry out of 31 bits.
    #[inline(never)]
    fn is_near_with_signs(&self, address: &Address, mask: u32, reach: u64) -> bool {
        let index = self.row(address.index);
        let signs = |at| u32x4::ZERO - (vector(index, at) >> 31u32);
        let has_signs = match address.index_type {
            IndexType::Unsigned => false,
            IndexType::Signed => true,
            IndexType::Wide => {
                let high = self.row(address.index.plus(1));
                any_bits_of(mask, |at| vector(high, at) ^ signs(at)) == 0
            }
        };
        let farthest = u64::from(any_bits_of(mask, |at| vector(index, at) ^ signs(at))) + 1;
        has_signs && reach + farthest * u64::from(address.scale.unsigned_abs()) < 1 << 31
    }

    /// The low and high halves of the address in each lane of `mask`.
    #[inline(always)]
    pub fn addresses(&self, address: &Address, mask: u32, [low, high]: &mut [Row<N>; 2]) {
        if self.near_addresses(address, mask, low).is_some() {
            return write_lanes(high, self.row(address.base.plus(1)), mask);
        }
        for lane in crate::lanes(mask) {
            let Pointer(bits) = self.address(address, lane);
            low[lane] = bits as u32;
            high[lane] = (bits >> 32) as u32;
        }
    }
}
