//! glibc's `rand()`: an additive feedback generator over 31 words.

const WORDS: usize = 31;

/// The state behind `rand()` and `srand()`.
#[derive(Clone)]
pub struct Rand {
    state: [u32; WORDS],
    oldest: usize,
}

impl Default for Rand {
    fn default() -> Self {
        Self::new(1)
    }
}

impl Rand {
    pub fn new(seed: u32) -> Self {
        let mut state = [seed.max(1); WORDS];
        for index in 1..WORDS {
            state[index] =
                (16_807 * i64::from(state[index - 1] as i32)).rem_euclid(i32::MAX.into()) as u32;
        }
        let mut rand = Self { state, oldest: 0 };
        // glibc throws the first results away.
        for _ in 0..10 * WORDS {
            rand.next();
        }
        rand
    }

    pub fn next(&mut self) -> u32 {
        let newest = (self.oldest + 3) % WORDS;
        self.state[newest] = self.state[newest].wrapping_add(self.state[self.oldest]);
        self.oldest = (self.oldest + 1) % WORDS;
        self.state[newest] >> 1
    }
}
