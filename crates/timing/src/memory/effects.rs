//! What an access does to L2, and which of that other blocks have done before it.

use std::ops::AddAssign;

/// What accesses have done to the cache, whoever else they stand for.
#[derive(Clone, Copy, Default)]
pub struct L2Effects {
    /// The lines that were used, without those that a slow block comes back to.
    pub first_uses: u64,
    /// The sectors that were fetched from DRAM, and those that were made dirty.
    pub fetched: u64,
    pub dirtied: u64,
}

impl L2Effects {
    #[inline(always)]
    pub fn times(self, weight: u32) -> Self {
        let weight = u64::from(weight);
        Self {
            first_uses: self.first_uses * weight,
            fetched: self.fetched * weight,
            dirtied: self.dirtied * weight,
        }
    }
}

impl AddAssign for L2Effects {
    #[inline(always)]
    fn add_assign(&mut self, more: Self) {
        self.first_uses += more.first_uses;
        self.fetched += more.fetched;
        self.dirtied += more.dirtied;
    }
}

/// What SMs that are not timed are taken to have done to a line already.
#[derive(Clone, Copy, Default)]
pub struct EarlierUse {
    /// They have moved the clock on for it.
    pub is_counted: bool,
    pub is_fetched: bool,
    pub is_dirty: bool,
}

impl EarlierUse {
    /// The weight with which a use moves the clock.
    #[inline(always)]
    pub fn clock_weight(self, weight: u32) -> u32 {
        if self.is_counted { 0 } else { weight }
    }

    /// The part of an access's effects that is left for it to bring about.
    #[inline(always)]
    pub fn remainder_of(self, effects: L2Effects) -> L2Effects {
        L2Effects {
            first_uses: if self.is_counted { 0 } else { effects.first_uses },
            fetched: if self.is_fetched { 0 } else { effects.fetched },
            dirtied: if self.is_dirty { 0 } else { effects.dirtied },
        }
    }
}
