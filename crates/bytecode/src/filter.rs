//! A set of registers in one word, for telling quickly that two sets have none in common.

use crate::Instruction;

/// One bit for all the registers whose numbers leave the same remainder by [`Self::PERIOD`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterFilter(u64);

impl RegisterFilter {
    pub const PERIOD: u32 = u64::BITS;

    /// The registers of its frame that an instruction reads or writes.
    pub fn of_operands(instruction: &Instruction) -> Self {
        let mut filter = Self::default();
        instruction.for_each_operand(|_, rows| {
            for register in rows.iter().filter(|register| !register.is_constant()) {
                filter.set(register.0, true);
            }
        });
        filter
    }

    /// Says whether `register`, or any other that shares its bit, is in the set.
    #[inline]
    pub fn set(&mut self, register: u32, is_in_set: bool) {
        let position = register % Self::PERIOD;
        self.0 = self.0 & !(1 << position) | u64::from(is_in_set) << position;
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// False only if this has none of the registers `in_frame` of the frame that starts at `base`.
    #[inline(always)]
    pub fn may_meet(self, in_frame: Self, base: u32) -> bool {
        self.0 & in_frame.0.rotate_left(base) != 0
    }
}
