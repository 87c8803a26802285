//! Whose turn it is on an SM.

/// The most warps on one SM of any GPU.
const MOST_WARPS: usize = 64;
const NODES: usize = 2 * MOST_WARPS;
const PLACE_BITS: u32 = MOST_WARPS.ilog2();
pub const NEVER: u64 = u64::MAX >> 16;

/// An SM's warps, each with the cycle in which it next needs attention.
///
/// It is a tournament. A leaf is a cycle with the warp's place in its low bits, and each node is
/// the lesser of its two children.
#[derive(Clone)]
pub struct WarpQueue {
    /// The tournament's nodes. Their fixed number spares every index a check.
    nodes: Box<[u64; NODES]>,
    leaves: usize,
}

impl WarpQueue {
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
        let mut node = (self.leaves + place) % NODES;
        let mut least = cycle << PLACE_BITS | place as u64;
        while node > 1 {
            self.nodes[node] = least;
            least = least.min(self.nodes[node ^ 1]);
            node /= 2;
        }
        self.nodes[1] = least;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_earliest_warp_is_first(cycles in prop::collection::vec(0..9u64, 1..64)) {
            let mut queue = WarpQueue::new(cycles.len());
            for (place, &cycle) in cycles.iter().enumerate() {
                queue.set(place, cycle);
            }
            prop_assert_eq!(Some(queue.first()), cycles.iter().copied().zip(0..).min());
        }
    }
}
