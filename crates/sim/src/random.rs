//! The choices that a seed makes among legal schedules. Seed 0 makes none: all is in natural order.

/// A seeded source of choices. It has no state for seed 0.
#[derive(Clone)]
pub struct Random(Option<u64>);

impl Random {
    pub fn new(seed: u64, launch: u32) -> Self {
        Self((seed != 0).then(|| seed.wrapping_mul(0xd134_2543_de82_ef95) ^ u64::from(launch)))
    }

    /// A number below `limit`, from SplitMix64. It is spelt out because stored seeds rely on it.
    #[inline]
    pub fn below(&mut self, limit: u64) -> u64 {
        let Some(state) = &mut self.0 else { return 0 };
        *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) % limit.max(1)
    }

    /// No delay half of the time, and otherwise up to `longest` cycles.
    #[inline]
    pub fn delay(&mut self, longest: u32) -> u64 {
        self.below(2 * u64::from(longest)).saturating_sub(longest.into())
    }

    #[inline]
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for index in 1..items.len() {
            items.swap(index, index - self.below(index as u64 + 1) as usize);
        }
    }

    /// A stride and a start with which `(n * stride + start) % count` visits everything once.
    pub fn permutation(&mut self, count: u64) -> (u64, u64) {
        fn gcd(first: u64, second: u64) -> u64 {
            if second == 0 { first } else { gcd(second, first % second) }
        }
        let stride = (1 + self.below(count)..).find(|&stride| gcd(stride, count) == 1);
        (stride.unwrap_or(1), self.below(count))
    }
}
