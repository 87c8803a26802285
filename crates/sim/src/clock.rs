//! A vector clock that is cheap to copy, however many counters it has.
//!
//! It is a tree whose copies share the nodes that they agree on. To advance one counter copies one
//! path, and to merge two clocks visits only the nodes that they do not share.

use std::rc::Rc;

const BITS_PER_LEVEL: u32 = 3;
const WIDTH: usize = 1 << BITS_PER_LEVEL;

/// A node of the tree: counters at the lowest level, and subtrees above it.
#[derive(Clone, Debug)]
enum ClockNode {
    Counters([u32; WIDTH]),
    Children([ClockTree; WIDTH]),
}

/// `None` stands for counters that are all zero.
type ClockTree = Option<Rc<ClockNode>>;

/// A counter for each 32-bit index. All start at zero.
#[derive(Clone, Debug, Default)]
pub struct VectorClock {
    root: ClockTree,
    /// The levels of nodes above the counters.
    height: u32,
}

impl VectorClock {
    pub fn is_zero(&self) -> bool {
        self.root.is_none()
    }

    pub fn get(&self, index: u32) -> u32 {
        if !self.has_room_for(index) {
            return 0;
        }
        let mut tree = &self.root;
        let mut level = self.height;
        loop {
            match tree.as_deref() {
                None => return 0,
                Some(ClockNode::Counters(counters)) => return counters[digit(index, level)],
                Some(ClockNode::Children(children)) => tree = &children[digit(index, level)],
            }
            level -= 1;
        }
    }

    /// Raises one counter to at least `value`.
    pub fn advance(&mut self, index: u32, value: u32) {
        if self.get(index) >= value {
            return;
        }
        while !self.has_room_for(index) {
            self.grow();
        }
        let mut tree = &mut self.root;
        for level in (0..=self.height).rev() {
            let node = tree.get_or_insert_with(|| Rc::new(zero_node(level)));
            match Rc::make_mut(node) {
                ClockNode::Counters(counters) => {
                    counters[digit(index, level)] = value;
                    return;
                }
                ClockNode::Children(children) => tree = &mut children[digit(index, level)],
            }
        }
    }

    /// Raises every counter to at least that of `other`.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.merge_and_count(other, &mut 0);
    }

    /// Merges, and adds the number of nodes that it compares to `compared`. That number bounds the
    /// memory that the merge takes.
    #[inline]
    pub fn merge_and_count(&mut self, other: &Self, compared: &mut usize) {
        if other.is_zero() || is_same(&self.root, &other.root) {
            return;
        }
        let mut other = other.clone();
        while other.height < self.height {
            other.grow();
        }
        while self.height < other.height {
            self.grow();
        }
        self.root = merged(&self.root, &other.root, compared);
    }

    fn has_room_for(&self, index: u32) -> bool {
        index.unbounded_shr(BITS_PER_LEVEL * (self.height + 1)) == 0
    }

    fn grow(&mut self) {
        self.height += 1;
        if self.root.is_some() {
            let mut children: [ClockTree; WIDTH] = Default::default();
            children[0] = self.root.take();
            self.root = Some(Rc::new(ClockNode::Children(children)));
        }
    }
}

/// Which child, or which counter, an index selects at one level of the tree.
fn digit(index: u32, level: u32) -> usize {
    (index >> (BITS_PER_LEVEL * level)) as usize % WIDTH
}

fn zero_node(level: u32) -> ClockNode {
    if level == 0 {
        ClockNode::Counters([0; WIDTH])
    } else {
        ClockNode::Children(Default::default())
    }
}

fn is_same(first: &ClockTree, second: &ClockTree) -> bool {
    first.as_ref().map(Rc::as_ptr) == second.as_ref().map(Rc::as_ptr)
}

/// Gives one of the two trees itself wherever it can, so that nodes stay shared.
fn merged(own: &ClockTree, other: &ClockTree, compared: &mut usize) -> ClockTree {
    let node = match (own.as_deref(), other.as_deref()) {
        (None, _) => return other.clone(),
        (_, None) => return own.clone(),
        _ if is_same(own, other) => return own.clone(),
        (Some(ClockNode::Counters(ours)), Some(ClockNode::Counters(theirs))) => {
            let counters = std::array::from_fn(|at| ours[at].max(theirs[at]));
            if counters == *theirs {
                return other.clone();
            }
            if counters == *ours {
                return own.clone();
            }
            ClockNode::Counters(counters)
        }
        (Some(ClockNode::Children(ours)), Some(ClockNode::Children(theirs))) => {
            *compared += WIDTH;
            let children: [ClockTree; WIDTH] =
                std::array::from_fn(|at| merged(&ours[at], &theirs[at], compared));
            let equals =
                |old: &[ClockTree; WIDTH]| (0..WIDTH).all(|at| is_same(&old[at], &children[at]));
            if equals(theirs) {
                return other.clone();
            }
            if equals(ours) {
                return own.clone();
            }
            ClockNode::Children(children)
        }
        (Some(_), Some(_)) => unreachable!("the two trees are equally high"),
    };
    Some(Rc::new(node))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merge_takes_the_larger_of_each_counter_and_leaves_copies_alone() {
        let mut low = VectorClock::default();
        low.advance(3, 7);
        let mut high = low.clone();
        high.advance(3, 2);
        high.advance(u32::MAX, 9);
        low.advance(4, 1);
        let before = low.clone();

        low.merge(&high);
        let counters = |clock: &VectorClock| [3, 4, 5, u32::MAX].map(|index| clock.get(index));
        assert_eq!(counters(&low), [7, 1, 0, 9]);
        assert_eq!(counters(&high), [7, 0, 0, 9]);
        assert_eq!(counters(&before), [7, 1, 0, 0]);
    }
}
