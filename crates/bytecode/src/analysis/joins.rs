//! Where divergent lanes meet again: at the immediate post-dominator of their branch.

use super::{BlockId, ControlFlow};

const UNKNOWN: usize = usize::MAX;

impl ControlFlow {
    /// Sets the `join` of the blocks from `first` on, which are one function.
    pub(super) fn find_joins(&mut self, first: usize) {
        let blocks = &mut self.blocks[first..];
        let successors = blocks
            .iter()
            .map(|block| block.successors.iter().map(|next| next.index() - first).collect())
            .collect();
        for (block, join) in blocks.iter_mut().zip(post_dominators(successors)) {
            block.join = BlockId((first + join) as u32);
        }
    }
}

/// Each node's immediate post-dominator, by the iteration of Cooper, Harvey and Kennedy.
fn post_dominators(mut successors: Vec<Vec<usize>>) -> Vec<usize> {
    let exit = successors.len() - 1;
    let order = post_order_from_exit(&mut successors);
    let mut rank = vec![order.len(); successors.len()];
    for (position, &node) in order.iter().enumerate() {
        rank[node] = position;
    }

    let mut dominator = vec![UNKNOWN; successors.len()];
    dominator[exit] = exit;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &node in order.iter().rev() {
            let known = successors[node].iter().copied().filter(|&next| dominator[next] != UNKNOWN);
            let common =
                known.reduce(|left, right| common_dominator(left, right, &dominator, &rank));
            let common = common.unwrap_or(exit);
            changed |= dominator[node] != common;
            dominator[node] = common;
        }
    }
    dominator
}

/// Climbs the tree of dominators from two nodes until the two ways meet.
fn common_dominator(
    mut left: usize,
    mut right: usize,
    dominator: &[usize],
    rank: &[usize],
) -> usize {
    while left != right {
        if rank[left] < rank[right] {
            left = dominator[left];
        } else {
            right = dominator[right];
        }
    }
    left
}

/// All nodes but the exit, in post-order of the reversed graph. An endless loop never reaches the
/// exit, so its last block is given an edge there.
fn post_order_from_exit(successors: &mut [Vec<usize>]) -> Vec<usize> {
    let exit = successors.len() - 1;
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (node, nexts) in successors.iter().enumerate() {
        for &next in nexts {
            predecessors[next].push(node);
        }
    }

    let mut order = Vec::new();
    let mut seen = vec![false; successors.len()];
    seen[exit] = true;
    let roots: Vec<_> = predecessors[exit].iter().copied().chain((0..exit).rev()).collect();
    for root in roots {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        successors[root].push(exit);
        let mut stack = vec![(root, 0)];
        while let Some((node, visited)) = stack.pop() {
            let Some(&earlier) = predecessors[node].get(visited) else {
                order.push(node);
                continue;
            };
            stack.push((node, visited + 1));
            if !std::mem::replace(&mut seen[earlier], true) {
                stack.push((earlier, 0));
            }
        }
    }
    order
}
