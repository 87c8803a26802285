//! Whose turn it is on an SM, and which cycles a scheduler has given away.

/// On one SM of any GPU.
const MOST_WARPS: usize = 64;
const NODES: usize = 2 * MOST_WARPS;
const PLACE_BITS: u32 = MOST_WARPS.ilog2();
pub const NEVER: u64 = u64::MAX >> 16;

/// An SM's warps, each with the cycle in which it next needs attention.
///
/// It is a tournament. A leaf is a cycle with the warp's place in its low bits, and each node is
/// the lesser of its two children.
#[derive(Clone)]
pub struct Queue {
    /// Its fixed size spares every index a check.
    nodes: Box<[u64; NODES]>,
    leaves: usize,
}

impl Queue {
    pub fn new(warps: usize) -> Self {
        Self { nodes: Box::new([NEVER << PLACE_BITS; NODES]), leaves: warps.next_power_of_two() }
    }

    /// The earliest cycle, and the place of its warp. Of equals, the lowest place comes first.
    #[inline(always)]
    pub fn first(&self) -> (u64, usize) {
        (self.nodes[1] >> PLACE_BITS, self.nodes[1] as usize % MOST_WARPS)
    }

    #[inline(always)]
    pub fn set(&mut self, place: usize, cycle: u64) {
        let (mut node, mut least) =
            ((self.leaves + place) % NODES, cycle << PLACE_BITS | place as u64);
        while node > 1 {
            self.nodes[node] = least;
            (least, node) = (least.min(self.nodes[node ^ 1]), node / 2);
        }
        self.nodes[1] = least;
    }

    /// The first cycle in which another warp would come before this one.
    #[inline(always)]
    pub fn overtaken_at(&self, place: usize) -> u64 {
        let (mut node, mut least) = ((self.leaves + place) % NODES, NEVER << PLACE_BITS);
        while node > 1 {
            (least, node) = (least.min(self.nodes[node ^ 1]), node / 2);
        }
        (least + (MOST_WARPS - 1 - place) as u64) >> PLACE_BITS
    }
}

/// The cycles in which one scheduler issues, as one bit each.
#[derive(Clone, Default)]
pub struct Bookings {
    /// The number of the first word, counted from cycle zero.
    first: u64,
    words: Vec<u64>,
}

impl Bookings {
    pub fn forget_before(&mut self, cycle: u64) {
        let passed = (cycle / 64).saturating_sub(self.first);
        self.words.drain(..passed.min(self.words.len() as u64) as usize);
        self.first += passed;
    }

    /// Takes the first `count` free cycles in a row from `earliest` on, and gives the first.
    #[inline(always)]
    pub fn book(&mut self, earliest: u64, count: u64) -> u64 {
        if count == 1
            && let Some(word) = self.words.get_mut((earliest / 64 - self.first) as usize)
        {
            let free = !*word >> (earliest % 64);
            if free != 0 {
                let cycle = earliest + u64::from(free.trailing_zeros());
                *word |= 1 << (cycle % 64);
                return cycle;
            }
        } else if count == 0 {
            return earliest;
        }
        self.search(earliest, count)
    }

    /// No instruction takes more than 64 cycles, so a booking lies within two words.
    #[inline(never)]
    fn search(&mut self, earliest: u64, count: u64) -> u64 {
        let (mut index, mut allowed) =
            ((earliest / 64 - self.first) as usize, u64::MAX << (earliest % 64));
        loop {
            if self.words.len() < index + 2 {
                self.words.resize(index + 8, 0);
            }
            // Each bit tells that `length` cycles are free from there on.
            let (mut low, mut high, mut length) = (!self.words[index], !self.words[index + 1], 1);
            while length < count && low != 0 {
                let more = length.min(count - length);
                (low, high) = (low & (low >> more | high << (64 - more)), high & high >> more);
                length += more;
            }
            if low & allowed != 0 {
                let (at, ones) = ((low & allowed).trailing_zeros(), u64::MAX >> (64 - count));
                self.words[index] |= ones << at;
                self.words[index + 1] |= ones.unbounded_shr(64 - at);
                return (self.first + index as u64) * 64 + u64::from(at);
            }
            (index, allowed) = (index + 1, u64::MAX);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_booking_takes_the_first_gap_that_fits(
            wishes in prop::collection::vec((0..600u64, prop_oneof![Just(1), 1..=64u64]), 0..80)
        ) {
            let (mut bookings, mut taken) = (Bookings::default(), vec![false; 8000]);
            for (now, (delay, count)) in (0..).step_by(7).zip(wishes) {
                let gap = |&at: &u64| !taken[at as usize..][..count as usize].contains(&true);
                let first = (now + delay..).find(gap).unwrap();
                bookings.forget_before(now);
                prop_assert_eq!(bookings.book(now + delay, count), first);
                taken[first as usize..][..count as usize].fill(true);
            }
        }

        #[test]
        fn the_first_warp_stays_first_until_it_is_overtaken(
            cycles in prop::collection::vec(0..9u64, 2..64)
        ) {
            let mut queue = Queue::new(cycles.len());
            cycles.iter().enumerate().for_each(|(place, &cycle)| queue.set(place, cycle));
            let (cycle, place) = queue.first();
            prop_assert_eq!(Some((cycle, place)), cycles.iter().copied().zip(0..).min());
            let overtaken = queue.overtaken_at(place);
            queue.set(place, overtaken - 1);
            prop_assert_eq!(queue.first().1, place);
            queue.set(place, overtaken);
            prop_assert_ne!(queue.first().1, place);
        }
    }
}
