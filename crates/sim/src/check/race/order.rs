//! What barriers and `__syncwarp` have ordered. Fences and flags are in [`super::release`].

use warpscope_lang::intrinsic::Scope;

use super::release::{Fenced, Releases};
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
    warps: Vec<WarpOrder>,
    pub fenced: Fenced,
}

#[derive(Clone, Default)]
struct WarpOrder {
    /// The clock after the last sync of the whole warp.
    whole: u32,
    /// `[a][b]`: lane `a` comes after what lane `b` did before this time.
    pairs: Option<Box<[[u32; WARP_SIZE]; WARP_SIZE]>>,
}

impl BlockOrder {
    pub fn has_acquired(&self) -> bool {
        self.fenced.has_acquired
    }

    pub fn has_fenced(&self, thread: u16) -> bool {
        self.fenced.has_fenced(thread)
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
        block.fenced.merge_all();
    }

    pub fn warp_sync(&mut self, slot: usize, number: usize, together: u32) {
        let block = &mut self.blocks[slot];
        block.clock += 1;
        block.fenced.merge_lanes(number, together);
        let warp = &mut block.warps[number];
        if together == u32::MAX {
            warp.whole = block.clock;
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
        self.blocks[slot].clock += 1;
        self.releases.fence(&mut self.blocks[slot], warp, mask, scope, self.lockstep);
    }

    /// An atomic or a volatile access may pass on, or pick up, what fences have ordered.
    #[inline]
    pub fn communicate(&mut self, access: &Access) {
        if self.releases.any_fence() {
            self.releases.communicate(&mut self.blocks[access.slot], access);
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
    pub fn precedes(&self, block: &BlockOrder, old: &Record, new: &Record) -> bool {
        self.plainly_precedes(block, old, new)
            || block.has_acquired() && self.releases.orders(block, old, new)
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
