//! Ordering by fences: one thread fences and then sets a flag, another sees the flag and fences.
//!
//! A vector clock over threads would have a million entries. Instead each flag numbers the releases
//! made through it, and a thread's clock tells how far into each flag's sequence it has seen.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpscope_lang::intrinsic::Scope;

use super::order::BlockOrder;
use super::shadow::{Class, Record};
use crate::code::Pc;
use crate::event::{Access, AccessKind};
use crate::gpu::WARP_SIZE;
use crate::lanes;
use crate::memory::Region;

/// Pairs of a flag and a number in its sequence, sorted by flag.
#[derive(Clone, Default)]
struct Clock(Option<Rc<Vec<(u32, u32)>>>);

impl Clock {
    fn entries(&self) -> &[(u32, u32)] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    fn has_seen(&self, flag: u32, number: u32) -> bool {
        let entries = self.entries();
        entries.binary_search_by_key(&flag, |entry| entry.0).is_ok_and(|at| entries[at].1 >= number)
    }

    fn advance(&mut self, flag: u32, number: u32) {
        let entries = Rc::make_mut(self.0.get_or_insert_default());
        match entries.binary_search_by_key(&flag, |entry| entry.0) {
            Ok(at) => entries[at].1 = number,
            Err(at) => entries.insert(at, (flag, number)),
        }
    }

    fn merge(&mut self, other: &Self) {
        let is_same = self.0.as_ref().zip(other.0.as_ref()).is_some_and(|(a, b)| Rc::ptr_eq(a, b));
        if is_same || self.entries().iter().all(|&(flag, number)| other.has_seen(flag, number)) {
            return self.clone_from(other);
        }
        for &(flag, number) in other.entries() {
            if !self.has_seen(flag, number) {
                self.advance(flag, number);
            }
        }
    }
}

/// What a thread has seen of flags, and how much of that it has fenced since.
#[derive(Clone, Default)]
struct Knowledge {
    seen: Clock,
    after_block_fence: Clock,
    after_device_fence: Clock,
}

impl Knowledge {
    fn merge(&mut self, other: &Self) {
        self.seen.merge(&other.seen);
        self.after_block_fence.merge(&other.after_block_fence);
        self.after_device_fence.merge(&other.after_device_fence);
    }
}

/// A fence orders what its thread did before it, and what barriers and syncs had put before that.
#[derive(Clone, Copy, Default)]
struct Fence {
    time: u32,
    barrier: u32,
    warp_sync: u32,
}

#[derive(Clone, Default)]
struct Thread {
    knowledge: Knowledge,
    /// Its last fence of any scope, and its last of device scope.
    fences: [Fence; 2],
    /// The flag, fence and barrier of its last release. A spin would only repeat it.
    released: Option<(u32, u32, u32)>,
}

/// The state of one resident block's threads.
#[derive(Default)]
pub struct Fenced {
    threads: FxHashMap<u16, Thread>,
    /// What barriers have spread to all of them.
    common: Knowledge,
    pub has_acquired: bool,
    /// Whether any thread knows more than `common`.
    has_news: bool,
}

impl Fenced {
    pub fn has_fenced(&self, thread: u16) -> bool {
        self.threads.get(&thread).is_some_and(|thread| thread.fences[0].time != 0)
    }

    fn knows(&self, thread: u16, release: &Release, clock: impl Fn(&Knowledge) -> &Clock) -> bool {
        let own = self.threads.get(&thread).map(|thread| &thread.knowledge);
        own.into_iter()
            .chain([&self.common])
            .any(|it| clock(it).has_seen(release.flag, release.number))
    }

    pub fn merge_all(&mut self) {
        if std::mem::take(&mut self.has_news) {
            self.threads
                .values_mut()
                .for_each(|thread| self.common.merge(&std::mem::take(&mut thread.knowledge)));
        }
    }

    pub fn merge_lanes(&mut self, warp: usize, together: u32) {
        if self.has_news {
            let (threads, mut all) = (
                lanes(together).map(|lane| (warp * WARP_SIZE + lane) as u16),
                Knowledge::default(),
            );
            threads
                .clone()
                .filter_map(|thread| self.threads.get(&thread))
                .for_each(|thread| all.merge(&thread.knowledge));
            threads
                .for_each(|thread| self.threads.entry(thread).or_default().knowledge = all.clone());
        }
    }
}

struct Release {
    pc: Pc,
    thread: u16,
    time: u32,
    /// The block's last barrier. Fences that any thread made before it are released too.
    barrier: u32,
    fences: [Fence; 2],
    flag: u32,
    number: u32,
}

/// What a block leaves behind for threads that come later.
#[derive(Default)]
struct History {
    releases: Vec<Release>,
    /// For each warp: the time, lanes and scope of its fences.
    fences: FxHashMap<usize, Vec<(u32, u32, Scope)>>,
}

struct Flag {
    id: u32,
    count: u32,
    /// Its own count, and all that its releasers had acquired.
    clock: Clock,
}

#[derive(Default)]
pub struct Releases {
    histories: FxHashMap<u32, History>,
    /// By address, and for shared memory by block.
    flags: FxHashMap<(u64, u32), Flag>,
}

impl Releases {
    pub fn any_fence(&self) -> bool {
        !self.histories.is_empty()
    }

    pub fn fence(
        &mut self,
        block: &mut BlockOrder,
        warp: usize,
        mask: u32,
        scope: Scope,
        lockstep: bool,
    ) {
        self.histories.entry(block.id).or_default().fences.entry(warp).or_default().push((
            block.clock,
            mask,
            scope,
        ));
        for lane in lanes(mask) {
            let warp_sync = if lockstep { block.clock } else { block.synced(warp, lane, lane) };
            let fence = Fence { time: block.clock, barrier: block.barrier, warp_sync };
            let thread = block.fenced.threads.entry((warp * WARP_SIZE + lane) as u16).or_default();
            let knowledge = &mut thread.knowledge;
            knowledge.seen.merge(&block.fenced.common.seen);
            (thread.fences[0], knowledge.after_block_fence) = (fence, knowledge.seen.clone());
            if scope == Scope::Device {
                (thread.fences[1], knowledge.after_device_fence) = (fence, knowledge.seen.clone());
            }
        }
        block.fenced.has_news = true;
        if lockstep {
            block.fenced.merge_lanes(warp, u32::MAX);
        }
    }

    pub fn communicate(&mut self, block: &mut BlockOrder, access: &Access) {
        let owner = if access.object.region() == Region::Shared { block.id } else { 0 };
        let mut history =
            self.histories.get_mut(&block.id).filter(|_| access.kind != AccessKind::Read);
        let key =
            |lane: usize| (access.object.0 + u64::from(access.footprint.offsets[lane]), owner);
        let thread_of = |lane: usize| (access.moment.warp.warp as usize * WARP_SIZE + lane) as u16;
        // The lanes of one atomic go in no known order, so each may have seen all the others.
        for lane in lanes(access.footprint.lanes) {
            let Some(history) = &mut history else { break };
            let (thread, id) =
                (block.fenced.threads.entry(thread_of(lane)).or_default(), self.flags.len() as u32);
            let flag = self.flags.entry(key(lane)).or_insert(Flag {
                id,
                count: 0,
                clock: Clock::default(),
            });
            let release = Some((flag.id, thread.fences[0].time, block.barrier));
            if std::mem::replace(&mut thread.released, release) != release {
                flag.count += 1;
                flag.clock.merge(&thread.knowledge.after_block_fence);
                flag.clock.merge(&block.fenced.common.after_block_fence);
                flag.clock.advance(flag.id, flag.count);
                let (thread, fences) = (thread_of(lane), thread.fences);
                history.releases.push(Release {
                    pc: access.pc,
                    thread,
                    time: block.clock,
                    barrier: block.barrier,
                    fences,
                    flag: flag.id,
                    number: flag.count,
                });
            }
        }
        for lane in lanes(access.footprint.lanes).filter(|_| access.kind != AccessKind::Write) {
            if let Some(flag) = self.flags.get(&key(lane)) {
                block
                    .fenced
                    .threads
                    .entry(thread_of(lane))
                    .or_default()
                    .knowledge
                    .seen
                    .merge(&flag.clock);
                (block.fenced.has_acquired, block.fenced.has_news) = (true, true);
            }
        }
    }

    /// Whether a release after `old` has reached the thread of `new`, which is in `block`.
    pub fn orders(&self, block: &BlockOrder, old: &Record, new: &Record) -> bool {
        // Volatile and atomic accesses bypass the cache, so they need no second fence.
        let is_cached = matches!(new.class, Class::Read | Class::Write);
        self.is_seen_signal(block, old, new)
            || self.reaches(block, old, new, |knowledge| match is_cached {
                false => &knowledge.seen,
                true if old.block == new.block => &knowledge.after_block_fence,
                true => &knowledge.after_device_fence,
            })
    }

    /// Whether `old` is itself a release that the thread of `new` has seen. That thread may then
    /// write the flag, as the next holder of a lock does, or the last block with its counter.
    fn is_seen_signal(&self, block: &BlockOrder, old: &Record, new: &Record) -> bool {
        let Some(History { releases, .. }) = self.histories.get(&old.block) else { return false };
        let from_then = &releases[releases.partition_point(|release| release.time < old.time)..];
        from_then
            .iter()
            .take_while(|release| release.time == old.time)
            .filter(|release| (release.pc, release.thread) == (old.pc, old.thread))
            .any(|release| block.fenced.knows(new.thread, release, |knowledge| &knowledge.seen))
    }

    /// Whether only a fence by the thread of `new` is missing.
    pub fn lacks_only_second_fence(&self, block: &BlockOrder, old: &Record, new: &Record) -> bool {
        self.reaches(block, old, new, |knowledge| &knowledge.seen)
    }

    fn reaches(
        &self,
        block: &BlockOrder,
        old: &Record,
        new: &Record,
        clock: impl Fn(&Knowledge) -> &Clock,
    ) -> bool {
        let Some(history) = self.histories.get(&old.block) else { return false };
        let is_far = old.block != new.block;
        let own_fence = history.fences.get(&old.warp()).and_then(|fences| {
            let later = &fences[fences.partition_point(|fence| fence.0 <= old.time)..];
            later.iter().find(|(_, lanes, scope)| {
                lanes >> old.lane() & 1 == 1 && (*scope == Scope::Device || !is_far)
            })
        });
        let covers = |release: &Release| {
            let fence = release.fences[usize::from(is_far)];
            let through_warp = if usize::from(release.thread) / WARP_SIZE == old.warp() {
                fence.warp_sync
            } else {
                0
            };
            let fenced_until = if release.thread == old.thread {
                fence.time
            } else {
                fence.barrier.max(through_warp)
            };
            old.time < fenced_until || own_fence.is_some_and(|own| own.0 < release.barrier)
        };
        let later = &history.releases
            [history.releases.partition_point(|release| release.time <= old.time)..];
        later
            .iter()
            .any(|release| covers(release) && block.fenced.knows(new.thread, release, &clock))
    }
}
