//! Ordering by fences: one thread fences and then sets a flag, another sees the flag and fences.
//!
//! A vector clock over threads would have a million entries. Instead each flag numbers the signals
//! made through it, and a thread's clock tells how far into each flag's sequence it has seen.
//!
//! The history of releases is bounded. An access from before what is remembered is given the
//! benefit of the doubt.

use rustc_hash::FxHashMap;
use warpscope_lang::intrinsic::ThreadScope;

use super::knowledge::{ByScope, Frontier, Knowledge, KnowledgeGroup, scope_index};
use super::order::BlockOrder;
use super::record::{AccessClass, AccessRecord};
use crate::clock::VectorClock;
use crate::event::{Access, AccessKind};
use crate::exec::lanes_where;
use crate::gpu::WARP_SIZE;
use crate::lanes;
use crate::memory::PointerRegion;

/// Past this many releases and flags together, all of them are forgotten.
const MAX_RELEASES: usize = 300_000;
/// Past this many releases of one block, the older half is forgotten.
const MAX_RELEASES_OF_A_BLOCK: usize = 8192;
/// A merge of two clocks may compare this many nodes for nothing.
const FREE_NODES_OF_A_MERGE: usize = 128;
/// A launch's budget for the nodes beyond those. See [`Releases::has_given_up`].
const MAX_NODES_MERGED: usize = 4_000_000;

/// A signal by some lanes of a warp, with what it hands on of their block's past.
struct Release {
    time: u32,
    warp: usize,
    lanes: u32,
    /// Each of those lanes hands on its own past up to this time.
    own_fence: ByScope<u32>,
    /// What they hand on of other threads' past.
    fenced: ByScope<Frontier>,
    flag: u32,
    /// Its place in the flag's sequence of signals.
    number: u32,
}

impl Release {
    /// The flag's latest signal, as made by a group of a warp.
    fn new(
        group: &KnowledgeGroup,
        common: &Knowledge,
        flag: &Flag,
        time: u32,
        warp: usize,
    ) -> Self {
        let mut fenced = group.knowledge.fenced.clone();
        for (own, common) in fenced.iter_mut().zip(&common.fenced) {
            own.merge(common);
        }
        Self {
            time,
            warp,
            lanes: group.lanes,
            own_fence: group.own_fence,
            fenced,
            flag: flag.id,
            number: flag.signals,
        }
    }

    fn includes(&self, record: &AccessRecord, scope: usize) -> bool {
        let is_own = record.warp() == self.warp && self.lanes >> record.lane() & 1 == 1;
        (is_own && record.time < self.own_fence[scope]) || self.fenced[scope].includes(record)
    }
}

/// What a block leaves behind for threads that come later.
struct BlockReleases {
    releases: Vec<Release>,
    /// Releases before this time are forgotten.
    since: u32,
}

/// An address that a block has signalled through after a fence.
#[derive(Default)]
struct Flag {
    /// The index of its counter in clocks.
    id: u32,
    /// How many signals have been made through it.
    signals: u32,
    /// The number of the last signal that was a store.
    last_store: u32,
    /// All that its signallers had acquired through flags.
    passed_on: VectorClock,
}

impl Flag {
    /// Takes on what a signaller has acquired, for whoever sees the flag later.
    fn pass_on(&mut self, knowledge: &Knowledge) {
        self.passed_on.merge(&knowledge.acquired[scope_index(ThreadScope::Block)]);
    }
}

/// A flag's address, and for shared memory its block.
type FlagKey = (u64, u32);

/// The flags of the running launch, and what has been handed on through them.
#[derive(Default)]
pub struct Releases {
    /// By block.
    histories: FxHashMap<u32, BlockReleases>,
    flags: FxHashMap<FlagKey, Flag>,
    flags_made: u32,
    /// The releases of all blocks together.
    remembered: usize,
    /// How much of [`MAX_NODES_MERGED`] is spent.
    nodes_merged: usize,
    pub has_forgotten: bool,
}

fn flag_key(access: &Access, lane: usize, block: &BlockOrder) -> FlagKey {
    let owner = if access.object.region() == PointerRegion::Shared { block.id } else { 0 };
    (access.object.0 + u64::from(access.footprint.offsets[lane]), owner)
}

/// The index of the scope that a fence needs, to order two records.
fn scope_between(old: &AccessRecord, new: &AccessRecord) -> usize {
    scope_index(if old.block == new.block { ThreadScope::Block } else { ThreadScope::Device })
}

/// A fence makes ready what its thread did before it, and what barriers and syncs had put before
/// that.
pub fn fence(
    block: &mut BlockOrder,
    warp: usize,
    mask: u32,
    scope: ThreadScope,
    is_lockstep: bool,
) {
    let now = block.clock;
    let last_barrier = block.last_barrier;
    let order = &block.warps[warp];
    let whole_warp = if is_lockstep { now } else { order.last_full_sync };

    let mut fence_lanes = |mask: u32, synced: &[u32]| {
        block.knowledge.change(warp, mask, |group, common| {
            let knowledge = &mut group.knowledge;
            knowledge.seen.merge(&common.seen);
            knowledge.has_fenced = true;
            for scope in 0..=scope_index(scope) {
                knowledge.acquired[scope] = knowledge.seen.clone();
                let fenced = &mut knowledge.fenced[scope];
                fenced.add_block(last_barrier);
                fenced.add_lanes(warp, u32::MAX, whole_warp);
                for (other, &time) in synced.iter().enumerate() {
                    fenced.add_lanes(warp, 1 << other, time);
                }
                group.own_fence[scope] = now;
            }
            group.released_through = None;
        });
    };

    match &order.pairs {
        None => fence_lanes(mask, &[]),
        Some(pairs) => {
            for lane in lanes(mask) {
                fence_lanes(1 << lane, &pairs[lane]);
            }
        }
    }
    block.knowledge.has_fenced = true;
}

impl Releases {
    pub fn has_flags(&self) -> bool {
        !self.flags.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.remembered + self.flags.len() > MAX_RELEASES
    }

    /// Whether fences and flags are no longer followed in this launch. Accesses that only they
    /// could order then get the benefit of the doubt.
    ///
    /// Where threads meet at random among very many flags, every clock grows to name them all.
    /// That takes gigabytes with too few releases for [`Self::is_full`], and the clocks would only
    /// grow again after [`Self::forget`]. So this budget is the one thing that is never renewed.
    pub fn has_given_up(&self) -> bool {
        self.nodes_merged > MAX_NODES_MERGED
    }

    /// Drops all flags and releases.
    pub fn forget(&mut self) {
        *self = Self {
            flags_made: self.flags_made,
            nodes_merged: self.nodes_merged,
            has_forgotten: true,
            ..Self::default()
        };
    }

    /// An atomic or a volatile access hands on, and picks up, what fences have ordered.
    pub fn communicate(&mut self, block: &mut BlockOrder, access: &Access) {
        if self.has_given_up() {
            return self.forget();
        }

        let offsets = access.footprint.offsets;
        let warp = access.moment.warp.warp as usize;
        let mut remaining = access.footprint.lanes;
        while let Some(first) = lanes(remaining).next() {
            let mask = lanes_where::<WARP_SIZE>(|lane| offsets[lane] == offsets[first]) & remaining;
            remaining &= !mask;
            let key = flag_key(access, first, block);
            if access.kind != AccessKind::Read {
                self.signal(block, key, warp, mask, access.kind == AccessKind::Write);
            }
            // The lanes of one atomic go in no known order, so each may have seen all the others.
            if access.kind != AccessKind::Write {
                self.look(block, key, warp, mask);
            }
        }
    }

    /// Some lanes see every signal so far through a flag.
    fn look(&mut self, block: &mut BlockOrder, key: FlagKey, warp: usize, mask: u32) {
        let Some(flag) = self.flags.get(&key) else { return };
        block.knowledge.has_looked = true;
        block.knowledge.change(warp, mask, |group, _| {
            let mut compared = 0;
            group.knowledge.seen.merge_and_count(&flag.passed_on, &mut compared);
            self.nodes_merged += compared.saturating_sub(FREE_NODES_OF_A_MERGE);
            group.knowledge.seen.advance(flag.id, flag.signals);
        });
    }

    /// Some lanes change a flag, and those that have fenced release through it.
    fn signal(
        &mut self,
        block: &mut BlockOrder,
        key: FlagKey,
        warp: usize,
        mask: u32,
        is_store: bool,
    ) {
        if block.knowledge.has_fenced && !self.flags.contains_key(&key) {
            self.flags.insert(key, Flag { id: self.flags_made, ..Flag::default() });
            self.flags_made = self.flags_made.wrapping_add(1);
        }
        let Some(flag) = self.flags.get_mut(&key) else { return };
        flag.signals += 1;
        if is_store {
            flag.last_store = flag.signals;
        }
        if !block.knowledge.has_fenced {
            return;
        }

        let time = block.clock;
        let since = if self.has_forgotten { time } else { 0 };
        let history =
            self.histories.entry(block.id).or_insert(BlockReleases { releases: Vec::new(), since });
        self.remembered -= history.releases.len();
        block.knowledge.change(warp, mask, |group, common| {
            let has_fenced = group.knowledge.has_fenced || common.has_fenced;
            if has_fenced && group.released_through.replace(flag.id) != Some(flag.id) {
                flag.pass_on(&group.knowledge);
                flag.pass_on(common);
                history.releases.push(Release::new(group, common, flag, time, warp));
            }
        });
        if history.releases.len() > MAX_RELEASES_OF_A_BLOCK {
            history.releases.drain(..MAX_RELEASES_OF_A_BLOCK / 2);
            history.since = history.releases[0].time;
        }
        self.remembered += history.releases.len();
    }

    /// Whether a release after `old` has reached the thread of `new`, which is in `block`.
    pub fn orders(
        &self,
        block: &BlockOrder,
        access: &Access,
        old: &AccessRecord,
        new: &AccessRecord,
    ) -> bool {
        // Volatile and atomic accesses bypass the cache, so they need no second fence.
        let is_cached = new.class.is_plain();
        let scope = scope_between(old, new);
        self.is_seen_signal(block, access, old, new)
            || self.reaches(block, old, new, |knowledge| {
                if is_cached { &knowledge.acquired[scope] } else { &knowledge.seen }
            })
    }

    /// Whether `old` is itself a signal that the thread of `new` has seen. That thread may then
    /// write the flag, as the next holder of a lock does, or the last block with its counter.
    fn is_seen_signal(
        &self,
        block: &BlockOrder,
        access: &Access,
        old: &AccessRecord,
        new: &AccessRecord,
    ) -> bool {
        let Some(flag) = self.flags.get(&flag_key(access, new.lane(), block)) else { return false };
        let latest = match old.class {
            AccessClass::Release => flag.last_store,
            AccessClass::Atomic => flag.signals,
            AccessClass::BlockAtomic if old.block == new.block => flag.signals,
            _ => return false,
        };
        block.knowledge.any(new.thread, |knowledge| knowledge.seen.get(flag.id) >= latest.max(1))
    }

    /// Whether only a fence by the thread of `new` is missing.
    pub fn lacks_only_second_fence(
        &self,
        block: &BlockOrder,
        old: &AccessRecord,
        new: &AccessRecord,
    ) -> bool {
        self.reaches(block, old, new, |knowledge| &knowledge.seen)
    }

    /// Whether the thread of `new` knows of a release that includes `old`, by one of its clocks.
    fn reaches(
        &self,
        block: &BlockOrder,
        old: &AccessRecord,
        new: &AccessRecord,
        clock: impl Fn(&Knowledge) -> &VectorClock,
    ) -> bool {
        let Some(BlockReleases { releases, since }) = self.histories.get(&old.block) else {
            return self.has_forgotten;
        };
        let scope = scope_between(old, new);
        let is_known = |release: &Release| {
            let has_seen =
                |knowledge: &Knowledge| clock(knowledge).get(release.flag) >= release.number;
            block.knowledge.any(new.thread, has_seen)
        };
        let later = &releases[releases.partition_point(|release| release.time <= old.time)..];
        old.time < *since
            || later.iter().any(|release| release.includes(old, scope) && is_known(release))
    }
}
