//! What an instruction's operands looked like when it last made an access.
//!
//! If its index and its base differ from lane to lane just as they did then, the access has the
//! same pattern, and one lane's address tells all the others.

use wide::u32x4;

use super::pattern::Patterns;
use super::traffic::PatternId;
use crate::code::{Address, IndexType, Pc};
use crate::exec::{Registers, WarpRow, all_are, any_bits, any_bits_of, vector, write_quads};
use crate::gpu::WARP_SIZE;
use crate::lanes;
use crate::memory::Pointer;

/// Within this range of an operand, no lane's can have wrapped around.
const SAFE_RANGE: i64 = 1 << 30;
const SIGN_BIT: u32 = 1 << 31;

/// How an operand differs from lane to lane.
#[derive(Clone, Default)]
struct LaneSteps {
    /// From the first active lane's value to each lane's.
    each: WarpRow,
    /// The first lane's value must be at least this.
    least: i64,
}

impl LaneSteps {
    fn learn(&mut self, row: &WarpRow, mask: u32, is_signed: bool) {
        let first = row[first_lane(mask)];
        write_quads(&mut self.each, u32::MAX, |quad| {
            (vector(row, quad) - u32x4::splat(first)).into()
        });

        let has_no_negative_step = || any_bits(&self.each, mask) & SIGN_BIT == 0;
        self.least = if is_signed {
            -SAFE_RANGE / 2
        } else if has_no_negative_step() {
            0
        } else {
            let lowest_step = lanes(mask).map(|lane| self.each[lane] as i32).fold(0, i32::min);
            -i64::from(lowest_step)
        };
    }

    /// Whether an operand has these steps now. `first` is the value of its first active lane.
    #[inline(always)]
    fn fit(&self, row: &WarpRow, mask: u32, first: i64) -> bool {
        let start = u32x4::splat(first as u32);
        let differences = |quad| (vector(row, quad) - start) ^ vector(&self.each, quad);
        let is_in_safe_range = ((first - self.least) as u64) < SAFE_RANGE as u64;
        is_in_safe_range && any_bits_of(mask, differences) == 0
    }
}

/// The operands of one instruction's last access.
#[derive(Clone, Default)]
pub struct Habit {
    index: LaneSteps,
    base: LaneSteps,
    /// The lanes that were active. Zero if the access cannot be recalled.
    mask: u32,
    /// The high word of the pointers.
    object: u32,
    pub pattern: PatternId,
    /// A page of which neither L2 nor managed memory needs to hear again.
    pub known_page: Option<u32>,
}

#[inline(always)]
fn first_lane(mask: u32) -> usize {
    mask.trailing_zeros() as usize % WARP_SIZE
}

/// Whether the high word of a 64-bit index is zero in every active lane.
#[inline(always)]
fn is_wide_index_small(address: &Address, registers: &Registers<WARP_SIZE>, mask: u32) -> bool {
    any_bits(registers.row(address.index.plus(1)), mask) == 0
}

impl Habit {
    /// The start of the object that was named.
    #[inline(always)]
    pub fn object(&self) -> Pointer {
        Pointer::of_words(&[0, self.object])
    }

    /// The first active lane's offset, if the operands are as they were.
    #[inline(always)]
    pub fn recall(
        &self,
        address: &Address,
        registers: &Registers<WARP_SIZE>,
        mask: u32,
    ) -> Option<u32> {
        let lane = first_lane(mask);
        let [base, high, ..] = registers.rows_from(address.base) else { return None };
        let index = registers.row(address.index);
        let first_index = match address.index_type {
            IndexType::Signed => i64::from(index[lane] as i32),
            IndexType::Unsigned => i64::from(index[lane]),
            IndexType::Wide if is_wide_index_small(address, registers, mask) => {
                i64::from(index[lane])
            }
            IndexType::Wide => return None,
        };

        let first_base = i64::from(base[lane]);
        let has_same_base = if address.base.is_constant() {
            high[0] == self.object
        } else {
            all_are(high, self.object, mask) && self.base.fit(base, mask, first_base)
        };
        if mask != self.mask || !has_same_base || !self.index.fit(index, mask, first_index) {
            return None;
        }

        let offset =
            first_base + first_index * i64::from(address.scale) + i64::from(address.offset);
        u32::try_from(offset).ok()
    }

    /// Takes on the operands of an access, and gives the first active lane's offset. `None` unless
    /// all lanes are near the start of one object.
    #[inline(never)]
    pub fn learn(
        &mut self,
        (pc, address, width): (Pc, &Address, u32),
        registers: &Registers<WARP_SIZE>,
        mask: u32,
        patterns: &mut Patterns,
    ) -> Option<u32> {
        let lane = first_lane(mask);
        let [base, high, ..] = registers.rows_from(address.base) else { return None };
        Pointer::of_words(&[0, high[lane]]).small_offset()?;
        if !all_are(high, high[lane], mask) {
            return None;
        }

        let mut offsets = [0; WARP_SIZE];
        registers.near_addresses(address, mask, &mut offsets)?;
        let first = offsets[lane];
        if mask != u32::MAX {
            write_quads(&mut offsets, !mask, |_| [first; 4]);
        }

        self.pattern = patterns.of(pc, &offsets, mask, width)?.id;
        self.index.learn(
            registers.row(address.index),
            mask,
            address.index_type == IndexType::Signed,
        );
        if !address.base.is_constant() {
            self.base.learn(base, mask, false);
        }
        // A wide index that is negative in some lanes has other steps than its low half.
        let is_wide = address.index_type == IndexType::Wide;
        let is_repeatable = !is_wide || is_wide_index_small(address, registers, mask);
        self.mask = if is_repeatable { mask } else { 0 };
        if self.object != high[lane] {
            self.object = high[lane];
            self.known_page = None;
        }
        Some(first)
    }
}

/// The habit of each instruction, during one launch.
#[derive(Clone, Default)]
pub struct Habits {
    first_pc: Pc,
    habits: Vec<Option<Box<Habit>>>,
}

impl Habits {
    pub fn new(instructions: std::ops::Range<Pc>) -> Self {
        Self { first_pc: instructions.start, habits: vec![None; instructions.len()] }
    }

    #[inline(always)]
    pub fn of(&mut self, pc: Pc) -> &mut Habit {
        self.habits[(pc - self.first_pc) as usize].get_or_insert_with(new_habit)
    }
}

#[cold]
fn new_habit() -> Box<Habit> {
    Box::default()
}
