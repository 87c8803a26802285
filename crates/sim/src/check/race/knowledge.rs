//! What the threads of one resident block have fenced, and what they have seen of flags.
//!
//! Lanes that have done the same are kept as one group, so a warp that stays together costs as
//! little as one thread.

use warpscope_lang::intrinsic::ThreadScope;

use super::record::AccessRecord;
use crate::clock::VectorClock;
use crate::gpu::{MAX_BLOCK_THREADS, WARP_SIZE};
use crate::lanes;

/// One value for fences of any scope, and one for those that reach other blocks.
pub type ByScope<T> = [T; 2];

pub fn scope_index(scope: ThreadScope) -> usize {
    match scope {
        ThreadScope::Block => 0,
        ThreadScope::Device => 1,
    }
}

/// A part of one block's past: for the block, each warp and each thread, all before some time.
#[derive(Clone, Default)]
pub struct Frontier(VectorClock);

impl Frontier {
    const BLOCK: u32 = 0;
    const FIRST_WARP: u32 = 1;
    const FIRST_THREAD: u32 = Self::FIRST_WARP + MAX_BLOCK_THREADS / WARP_SIZE as u32;

    pub fn add_block(&mut self, time: u32) {
        self.0.advance(Self::BLOCK, time);
    }

    pub fn add_lanes(&mut self, warp: usize, mask: u32, time: u32) {
        if mask == u32::MAX {
            return self.0.advance(Self::FIRST_WARP + warp as u32, time);
        }
        for lane in lanes(mask) {
            self.0.advance(Self::FIRST_THREAD + (warp * WARP_SIZE + lane) as u32, time);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.0.merge(&other.0);
    }

    pub fn includes(&self, record: &AccessRecord) -> bool {
        let warp = Self::FIRST_WARP + record.warp() as u32;
        let thread = Self::FIRST_THREAD + u32::from(record.thread);
        [Self::BLOCK, warp, thread].into_iter().any(|index| record.time < self.0.get(index))
    }
}

/// What one thread knows of flags, and has ready for them.
#[derive(Clone, Default)]
pub struct Knowledge {
    /// For each flag, how far into its sequence of signals the thread has seen.
    pub seen: VectorClock,
    /// How much of that it had seen at its last fence.
    pub acquired: ByScope<VectorClock>,
    /// What fences have made ready to be handed on.
    pub fenced: ByScope<Frontier>,
    pub has_fenced: bool,
}

impl Knowledge {
    fn merge(&mut self, other: &Self) {
        self.seen.merge(&other.seen);
        for scope in 0..self.acquired.len() {
            self.acquired[scope].merge(&other.acquired[scope]);
            self.fenced[scope].merge(&other.fenced[scope]);
        }
        self.has_fenced |= other.has_fenced;
    }

    /// Learns what a group's lanes know, each one's own fenced past included.
    fn absorb(&mut self, warp: usize, group: &KnowledgeGroup) {
        self.merge(&group.knowledge);
        for (fenced, time) in self.fenced.iter_mut().zip(group.own_fence) {
            fenced.add_lanes(warp, group.lanes, time);
        }
    }
}

/// Lanes of one warp that all know the same.
#[derive(Clone, Default)]
pub struct KnowledgeGroup {
    pub lanes: u32,
    pub knowledge: Knowledge,
    /// The time of its last fence. Each lane has fenced its own past up to then, and no other's.
    pub own_fence: ByScope<u32>,
    /// The flag through which all of this has been handed on. A spin would only repeat that.
    pub released_through: Option<u32>,
}

/// What each thread of one resident block knows of flags.
#[derive(Default)]
pub struct BlockKnowledge {
    /// By warp. Lanes that are in no group know only what is common.
    groups: Vec<Vec<KnowledgeGroup>>,
    /// What barriers have spread to all threads.
    common: Knowledge,
    /// Some thread has looked at a flag.
    pub has_looked: bool,
    /// Some thread has fenced.
    pub has_fenced: bool,
}

impl BlockKnowledge {
    /// Whether the thread's own knowledge or the block's passes a test.
    pub fn any(&self, thread: u16, test: impl Fn(&Knowledge) -> bool) -> bool {
        let warp = usize::from(thread) / WARP_SIZE;
        let lane = usize::from(thread) % WARP_SIZE;
        let mut groups = self.groups.get(warp).into_iter().flatten();
        let own = groups.find(|group| group.lanes >> lane & 1 == 1);
        test(&self.common) || own.is_some_and(|group| test(&group.knowledge))
    }

    /// Shows `change` groups that together are just these lanes, and what is common.
    pub fn change(
        &mut self,
        warp: usize,
        mask: u32,
        mut change: impl FnMut(&mut KnowledgeGroup, &Knowledge),
    ) {
        self.groups.resize_with(self.groups.len().max(warp + 1), Vec::new);
        let groups = &mut self.groups[warp];

        // A group that is only partly in the mask is split in two.
        let mut ungrouped = mask;
        for index in 0..groups.len() {
            let lanes = groups[index].lanes;
            ungrouped &= !lanes;
            if lanes & mask != 0 && lanes & !mask != 0 {
                groups.push(KnowledgeGroup { lanes: lanes & !mask, ..groups[index].clone() });
                groups[index].lanes &= mask;
            }
        }
        if ungrouped != 0 {
            groups.push(KnowledgeGroup { lanes: ungrouped, ..KnowledgeGroup::default() });
        }

        for group in groups.iter_mut().filter(|group| group.lanes & mask != 0) {
            change(group, &self.common);
        }
    }

    /// Makes all that any thread knows common, as a barrier does.
    pub fn spread_in_block(&mut self) {
        for (warp, groups) in self.groups.iter_mut().enumerate() {
            for group in groups.drain(..) {
                self.common.absorb(warp, &group);
            }
        }
    }

    /// Gives each of some lanes all that any of them knows.
    pub fn spread_in_warp(&mut self, warp: usize, together: u32) {
        if self.groups.get(warp).is_none_or(Vec::is_empty) {
            return;
        }
        let mut knowledge = Knowledge::default();
        self.change(warp, together, |group, _| knowledge.absorb(warp, group));
        self.groups[warp].retain(|group| group.lanes & together == 0);
        self.groups[warp].push(KnowledgeGroup {
            lanes: together,
            knowledge,
            ..KnowledgeGroup::default()
        });
    }

    /// Forgets all flags, but not what has been fenced.
    pub fn forget_flags(&mut self) {
        let own = self.groups.iter_mut().flatten().map(|group| &mut group.knowledge);
        for knowledge in own.chain([&mut self.common]) {
            knowledge.seen = VectorClock::default();
            knowledge.acquired = Default::default();
        }
    }
}
