//! Happens-before as `docs/findings.md` states it: a full vector clock for every thread, and every
//! access kept and compared with every other.

use std::collections::{BTreeSet, HashMap};

use warpscope_lang::intrinsic::ThreadScope;
use warpscope_sim::code::Pc;
use warpscope_sim::event::{Access, AccessKind, Event, Observer};
use warpscope_sim::lanes;
use warpscope_sim::memory::PointerRegion;

/// For each thread, how many of its accesses are known.
#[derive(Clone, Default)]
struct Clock(Vec<u32>);

impl Clock {
    fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        for (own, &other) in self.0.iter_mut().zip(&other.0) {
            *own = other.max(*own);
        }
    }

    fn count(&self, thread: usize) -> u32 {
        self.0.get(thread).copied().unwrap_or(0)
    }

    fn set(&mut self, thread: usize, count: u32) {
        self.0.resize(self.0.len().max(thread + 1), 0);
        self.0[thread] = count;
    }
}

/// Accesses that have been handed over.
#[derive(Clone, Default)]
struct Handed {
    /// What a fence of any scope has handed over, which holds within its block.
    near: Clock,
    /// What a fence for the whole device has handed over.
    far: Clock,
    /// Atomics whose results have been seen.
    signals: Clock,
}

impl Handed {
    fn join(&mut self, other: &Self) {
        self.near.join(&other.near);
        self.far.join(&other.far);
        self.signals.join(&other.signals);
    }
}

/// What one thread knows to have happened.
#[derive(Clone, Default)]
struct ThreadClocks {
    /// Its own past, and what barriers and syncs have added to that.
    past: Clock,
    fenced: Handed,
    seen: Handed,
    after_any_fence: Handed,
    after_device_fence: Handed,
}

/// One thread's access, with its number among that thread's.
#[derive(Clone, Copy)]
struct KeptAccess {
    thread: usize,
    number: u32,
    kind: AccessKind,
    pc: Pc,
}

/// An address, and for shared memory its block.
type MemoryCell = (u64, usize);

/// The slow checker that the real one is compared with.
pub struct PlainChecker {
    block_size: usize,
    threads: Vec<ThreadClocks>,
    block_in_slot: HashMap<usize, usize>,
    uses: HashMap<MemoryCell, Vec<KeptAccess>>,
    flags: HashMap<MemoryCell, Handed>,
    /// Pairs of instructions, the later one first.
    pub races: Vec<[Pc; 2]>,
    /// Those whose earlier access is an atomic that the later thread has seen without any fence.
    pub doubtful: BTreeSet<[Pc; 2]>,
}

impl PlainChecker {
    pub fn new(blocks: usize, block_size: usize) -> Self {
        Self {
            block_size,
            threads: vec![ThreadClocks::default(); blocks * block_size],
            block_in_slot: HashMap::new(),
            uses: HashMap::new(),
            flags: HashMap::new(),
            races: Vec::new(),
            doubtful: BTreeSet::new(),
        }
    }

    fn threads_of(&self, slot: usize, warp: usize, mask: u32) -> Vec<usize> {
        let first = self.block_in_slot[&slot] * self.block_size + 32 * warp;
        lanes(mask).map(|lane| first + lane).collect()
    }

    fn meet(&mut self, threads: &[usize]) {
        let mut all = ThreadClocks::default();
        for thread in threads.iter().map(|&index| &self.threads[index]) {
            all.past.join(&thread.past);
            all.fenced.join(&thread.fenced);
            all.seen.join(&thread.seen);
            all.after_any_fence.join(&thread.after_any_fence);
            all.after_device_fence.join(&thread.after_device_fence);
        }
        for &index in threads {
            self.threads[index] = all.clone();
        }
    }

    fn fence(&mut self, index: usize, scope: ThreadScope) {
        let thread = &mut self.threads[index];
        thread.fenced.near.join(&thread.past);
        thread.after_any_fence = thread.seen.clone();
        if scope == ThreadScope::Device {
            thread.fenced.far.join(&thread.past);
            thread.after_device_fence = thread.seen.clone();
        }
    }

    fn access(&mut self, access: &Access) {
        let is_shared = access.object.region() == PointerRegion::Shared;
        let owner = if is_shared { self.block_in_slot[&access.slot] } else { 0 };
        let threads =
            self.threads_of(access.slot, access.moment.warp.warp as usize, access.footprint.lanes);
        let cells = lanes(access.footprint.lanes)
            .map(|lane| (access.object.0 + u64::from(access.footprint.offsets[lane]), owner));
        let uses: Vec<(usize, MemoryCell)> = threads.into_iter().zip(cells).collect();
        for &(thread, cell) in &uses {
            let number = self.threads[thread].past.count(thread) + 1;
            self.threads[thread].past.set(thread, number);
            self.compare(cell, KeptAccess { thread, number, kind: access.kind, pc: access.pc });
        }
        if !matches!(access.kind, AccessKind::Atomic(_)) {
            return;
        }
        for &(index, cell) in &uses {
            let thread = &self.threads[index];
            let flag = self.flags.entry(cell).or_default();
            flag.join(&thread.fenced);
            flag.join(&thread.after_any_fence);
            flag.signals.set(index, thread.past.count(index));
        }
        for &(index, cell) in &uses {
            self.threads[index].seen.join(&self.flags[&cell]);
        }
    }

    fn compare(&mut self, cell: MemoryCell, new: KeptAccess) {
        use AccessKind::*;
        let thread = &self.threads[new.thread];
        let earlier = self.uses.entry(cell).or_default();
        for old in earlier.iter() {
            let is_near = old.thread / self.block_size == new.thread / self.block_size;
            let handed = match (new.kind, is_near) {
                (Atomic(_), true) => &thread.seen.near,
                (Atomic(_), false) => &thread.seen.far,
                (_, true) => &thread.after_any_fence.near,
                (_, false) => &thread.after_device_fence.far,
            };
            let knows = |clock: &Clock| clock.count(old.thread) >= old.number;
            let conflicts = !matches!((old.kind, new.kind), (Read, Read) | (Atomic(_), Atomic(_)));
            if !conflicts || knows(&thread.past) || knows(handed) {
                continue;
            }
            if matches!(old.kind, Atomic(_)) && knows(&thread.seen.signals) {
                self.doubtful.insert([new.pc, old.pc]);
            } else if !self.races.contains(&[new.pc, old.pc]) {
                self.races.push([new.pc, old.pc]);
            }
        }
        // A spin would only add the same again.
        earlier.retain(|old| (old.thread, old.pc) != (new.thread, new.pc));
        earlier.push(new);
    }
}

impl Observer for PlainChecker {
    fn on(&mut self, event: &Event) -> bool {
        match *event {
            Event::BlockStarted { block, .. } => {
                self.block_in_slot.insert(block.slot(), block.index() as usize);
            }
            Event::Barrier { block, .. } => {
                let first = block.index() as usize * self.block_size;
                self.meet(&Vec::from_iter(first..first + self.block_size));
            }
            Event::WarpSync { slot, warp, lanes } => self.meet(&self.threads_of(slot, warp, lanes)),
            Event::Fence { slot, warp, lanes, scope } => {
                for thread in self.threads_of(slot, warp, lanes) {
                    self.fence(thread, scope);
                }
            }
            Event::Access(access) => self.access(access),
            _ => {}
        }
        false
    }
}
