//! What barriers and `__syncwarp` have ordered. Fences and flags are in [`super::release`].

use warpscope_lang::intrinsic::ThreadScope;

use super::knowledge::BlockKnowledge;
use super::record::{AccessClass, AccessRecord, RecordDistance};
use super::release::{self, Releases};
use crate::event::Access;
use crate::gpu::WARP_SIZE;
use crate::lanes;

/// What has been ordered in the running launch.
pub struct LaunchOrder {
    /// The lanes of a warp stay in step, as they did before Volta.
    pub is_lockstep: bool,
    /// Stamps are never reused, so shadow memory needs no clearing.
    last_stamp: u32,
    pub launch_stamp: u32,
    /// By resident slot.
    pub blocks: Vec<BlockOrder>,
    pub releases: Releases,
}

/// What has been ordered in one resident block.
#[derive(Default)]
pub struct BlockOrder {
    /// Its index in the grid.
    pub id: u32,
    /// Changes at every barrier.
    pub stamp: u32,
    /// Goes up at every barrier, warp sync and fence in the block.
    pub clock: u32,
    /// The clock after the last barrier. All that is earlier in the block precedes all later.
    pub last_barrier: u32,
    pub warps: Vec<WarpOrder>,
    pub knowledge: BlockKnowledge,
}

/// What syncs have ordered in one warp.
#[derive(Clone, Default)]
pub struct WarpOrder {
    /// The clock after the last sync of the whole warp.
    pub last_full_sync: u32,
    /// `[a][b]`: lane `a` comes after what lane `b` did before this time.
    pub pairs: Option<Box<[[u32; WARP_SIZE]; WARP_SIZE]>>,
}

impl BlockOrder {
    /// Whether the thread has fenced, or has met one that had.
    pub fn has_fenced(&self, thread: u16) -> bool {
        self.knowledge.has_fenced && self.knowledge.any(thread, |knowledge| knowledge.has_fenced)
    }

    /// The time before which `lane` comes after everything that `other` did.
    fn synced(&self, warp: usize, lane: usize, other: usize) -> u32 {
        let warp = &self.warps[warp];
        warp.pairs.as_ref().map_or(0, |pairs| pairs[lane][other]).max(warp.last_full_sync)
    }
}

impl LaunchOrder {
    pub fn new(is_lockstep: bool) -> Self {
        Self {
            is_lockstep,
            last_stamp: 0,
            launch_stamp: 0,
            blocks: Vec::new(),
            releases: Releases::default(),
        }
    }

    fn new_stamp(&mut self) -> u32 {
        self.last_stamp += 1;
        self.last_stamp
    }

    pub fn start_launch(&mut self) {
        self.launch_stamp = self.new_stamp();
        self.releases = Releases::default();
    }

    pub fn start_block(&mut self, slot: usize, id: u32, warps: usize) {
        self.blocks.resize_with(self.blocks.len().max(slot + 1), BlockOrder::default);
        self.blocks[slot] = BlockOrder {
            id,
            stamp: self.new_stamp(),
            warps: vec![WarpOrder::default(); warps],
            ..BlockOrder::default()
        };
    }

    pub fn barrier(&mut self, slot: usize) {
        let stamp = self.new_stamp();
        let block = &mut self.blocks[slot];
        block.stamp = stamp;
        block.clock += 1;
        block.last_barrier = block.clock;
        block.knowledge.spread_in_block();
    }

    pub fn warp_sync(&mut self, slot: usize, warp: usize, together: u32) {
        let block = &mut self.blocks[slot];
        block.clock += 1;
        block.knowledge.spread_in_warp(warp, together);
        let warp = &mut block.warps[warp];
        if together == u32::MAX {
            *warp = WarpOrder { last_full_sync: block.clock, pairs: None };
            return;
        }

        // Each of these lanes now comes after the others, and after all that any of them did.
        let pairs = warp.pairs.get_or_insert_default();
        let mut known = [0; WARP_SIZE];
        for lane in lanes(together) {
            known = std::array::from_fn(|other| known[other].max(pairs[lane][other]));
        }
        for lane in lanes(together) {
            known[lane] = block.clock;
        }
        for lane in lanes(together) {
            pairs[lane] = known;
        }
    }

    pub fn fence(&mut self, slot: usize, warp: usize, mask: u32, scope: ThreadScope) {
        let block = &mut self.blocks[slot];
        block.clock += 1;
        if self.releases.has_given_up() {
            return;
        }
        release::fence(block, warp, mask, scope, self.is_lockstep);
        if self.is_lockstep {
            block.knowledge.spread_in_warp(warp, u32::MAX);
        }
    }

    /// An atomic or a volatile access may pass on, or pick up, what fences have ordered.
    #[inline]
    pub fn communicate(&mut self, access: &Access) {
        let block = &mut self.blocks[access.slot];
        if !block.knowledge.has_fenced && !self.releases.has_flags() {
            return;
        }
        self.releases.communicate(block, access);
        if self.is_lockstep {
            block.knowledge.spread_in_warp(access.moment.warp.warp as usize, u32::MAX);
        }

        if self.releases.is_full() {
            self.releases.forget();
            for block in &mut self.blocks {
                block.knowledge.forget_flags();
            }
        }
    }

    /// Whether `old` happens before `new`, a record of `block`, without the help of fences.
    #[inline(always)]
    pub fn plainly_precedes(
        &self,
        block: &BlockOrder,
        old: &AccessRecord,
        new: &AccessRecord,
    ) -> bool {
        let precedes_in_warp = || {
            self.is_lockstep
                || old.thread == new.thread
                || old.time < block.synced(new.warp(), new.lane(), old.lane())
        };
        old.block == new.block
            && (old.time < block.last_barrier || (old.warp() == new.warp() && precedes_in_warp()))
    }

    /// Whether `old` happens before `new`, a lane of `access`, by any means.
    #[inline(always)]
    pub fn precedes(
        &self,
        block: &BlockOrder,
        access: &Access,
        old: &AccessRecord,
        new: &AccessRecord,
    ) -> bool {
        let may_be_released = block.knowledge.has_looked || self.releases.has_forgotten;
        self.plainly_precedes(block, old, new)
            || (may_be_released && self.releases.orders(block, access, old, new))
    }

    #[inline(always)]
    pub fn distance(
        &self,
        block: &BlockOrder,
        old: &AccessRecord,
        new: &AccessRecord,
    ) -> RecordDistance {
        if old.class == AccessClass::None {
            RecordDistance::Covered
        } else if old.block != new.block {
            RecordDistance::Block
        } else if old.time < block.last_barrier {
            RecordDistance::Covered
        } else if old.warp() != new.warp() {
            RecordDistance::Warp
        } else if old.thread == new.thread
            || (!self.is_lockstep && self.plainly_precedes(block, old, new))
        {
            RecordDistance::Covered
        } else {
            RecordDistance::Lane
        }
    }
}
