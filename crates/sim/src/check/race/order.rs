//! What barriers and `__syncwarp` have ordered. Fences and flags are in [`super::release`].

use warpscope_lang::intrinsic::Scope;

use super::knowledge::BlockKnowledge;
use super::release::{self, Releases};
use super::shadow::{Class, Distance, Record};
use crate::event::Access;
use crate::gpu::WARP_SIZE;
use crate::lanes;

pub struct Order {
    pub lockstep: bool,
    /// Stamps are never reused, so shadow memory needs no clearing.
    last_stamp: u32,
    pub launch_stamp: u32,
    /// By resident slot.
    pub blocks: Vec<BlockOrder>,
    pub releases: Releases,
}

#[derive(Default)]
pub struct BlockOrder {
    pub id: u32,
    /// Changes at every barrier.
    pub stamp: u32,
    /// Goes up at every barrier, warp sync and fence in the block.
    pub clock: u32,
    /// The clock after the last barrier. Everything earlier in the block precedes everything later.
    pub barrier: u32,
    pub warps: Vec<WarpOrder>,
    pub knowledge: BlockKnowledge,
}

#[derive(Clone, Default)]
pub struct WarpOrder {
    /// The clock after the last sync of the whole warp.
    pub whole: u32,
    /// `[a][b]`: lane `a` comes after what lane `b` did before this time.
    pub pairs: Option<Box<[[u32; WARP_SIZE]; WARP_SIZE]>>,
}

impl BlockOrder {
    /// Whether the thread has fenced, or has met one that had.
    pub fn has_fenced(&self, thread: u16) -> bool {
        self.knowledge.has_fenced && self.knowledge.any(thread, |knowledge| knowledge.has_fenced)
    }

    /// The time before which `lane` comes after everything that `other` did.
    pub fn synced(&self, warp: usize, lane: usize, other: usize) -> u32 {
        let warp = &self.warps[warp];
        warp.pairs.as_ref().map_or(0, |pairs| pairs[lane][other]).max(warp.whole)
    }
}

impl Order {
    pub fn new(lockstep: bool) -> Self {
        Self {
            lockstep,
            last_stamp: 0,
            launch_stamp: 0,
            blocks: Vec::new(),
            releases: Releases::default(),
        }
    }

    fn stamp(&mut self) -> u32 {
        self.last_stamp += 1;
        self.last_stamp
    }

    pub fn start_launch(&mut self) {
        self.launch_stamp = self.stamp();
        self.releases = Releases::default();
    }

    pub fn start_block(&mut self, slot: usize, id: u32, warps: usize) {
        self.blocks.resize_with(self.blocks.len().max(slot + 1), BlockOrder::default);
        self.blocks[slot] = BlockOrder {
            id,
            stamp: self.stamp(),
            warps: vec![WarpOrder::default(); warps],
            ..BlockOrder::default()
        };
    }

    pub fn barrier(&mut self, slot: usize) {
        let stamp = self.stamp();
        let block = &mut self.blocks[slot];
        (block.stamp, block.clock, block.barrier) = (stamp, block.clock + 1, block.clock + 1);
        block.knowledge.spread_in_block();
    }

    pub fn warp_sync(&mut self, slot: usize, number: usize, together: u32) {
        let block = &mut self.blocks[slot];
        block.clock += 1;
        block.knowledge.spread_in_warp(number, together);
        let warp = &mut block.warps[number];
        if together == u32::MAX {
            *warp = WarpOrder { whole: block.clock, pairs: None };
            return;
        }
        let pairs = warp.pairs.get_or_insert_default();
        let mut known = lanes(together).fold([0; WARP_SIZE], |known, lane| {
            std::array::from_fn(|other| known[other].max(pairs[lane][other]))
        });
        lanes(together).for_each(|lane| known[lane] = block.clock);
        lanes(together).for_each(|lane| pairs[lane] = known);
    }

    pub fn fence(&mut self, slot: usize, warp: usize, mask: u32, scope: Scope) {
        let block = &mut self.blocks[slot];
        block.clock += 1;
        if self.releases.has_given_up() {
            return;
        }
        release::fence(block, warp, mask, scope, self.lockstep);
        if self.lockstep {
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
        if self.lockstep {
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
    pub fn plainly_precedes(&self, block: &BlockOrder, old: &Record, new: &Record) -> bool {
        let in_warp = || {
            self.lockstep
                || old.thread == new.thread
                || old.time < block.synced(new.warp(), new.lane(), old.lane())
        };
        old.block == new.block
            && (old.time < block.barrier || old.warp() == new.warp() && in_warp())
    }

    #[inline(always)]
    pub fn precedes(
        &self,
        block: &BlockOrder,
        access: &Access,
        old: &Record,
        new: &Record,
    ) -> bool {
        let may_be_released = block.knowledge.has_looked || self.releases.has_forgotten;
        self.plainly_precedes(block, old, new)
            || may_be_released && self.releases.orders(block, access, old, new)
    }

    #[inline(always)]
    pub fn distance(&self, block: &BlockOrder, old: &Record, new: &Record) -> Distance {
        if old.class == Class::None {
            Distance::Covered
        } else if old.block != new.block {
            Distance::Block
        } else if old.time < block.barrier {
            Distance::Covered
        } else if old.warp() != new.warp() {
            Distance::Warp
        } else if old.thread == new.thread
            || !self.lockstep && self.plainly_precedes(block, old, new)
        {
            Distance::Covered
        } else {
            Distance::Lane
        }
    }
}
