//! What a thread does after it has launched a kernel. Nothing orders that with the kernel, since a
//! parent cannot wait for its child.

use rustc_hash::FxHashMap;

use super::uses::MemoryUse;
use crate::device::{Launch, LaunchParent};
use crate::event::Access;
use crate::finding::WarpId;
use crate::lanes;
use crate::memory::{Pointer, PointerRegion};

/// Of a thread's later accesses, only the first are kept.
const MOST_KEPT: usize = 16;

/// An access that a thread made after it had launched a kernel.
struct LateAccess {
    /// The thread's latest child at the time, as in [`LaunchParent::earlier_children`].
    after_child: usize,
    bytes: std::ops::Range<u64>,
    access: MemoryUse,
}

/// A thread that has launched a kernel.
#[derive(Default)]
struct ParentThread {
    latest_child: usize,
    accesses: Vec<LateAccess>,
}

/// The late accesses of all threads that have launched kernels.
#[derive(Default)]
pub struct Parents {
    /// The threads, by warp and lane.
    threads: FxHashMap<(WarpId, usize), ParentThread>,
    /// The thread that launched the running kernel.
    running: Option<LaunchParent>,
}

impl Parents {
    pub fn start_launch(&mut self, launch: &Launch) {
        self.running = launch.parent;
        if launch.parent.is_none() && !self.threads.is_empty() {
            self.threads = FxHashMap::default();
        }
    }

    pub fn note_child(&mut self, parent: LaunchParent) {
        let thread = self.threads.entry((parent.warp, parent.lane)).or_default();
        thread.latest_child = parent.earlier_children;
    }

    pub fn is_empty(&self) -> bool {
        self.threads.is_empty()
    }

    /// Notes an access, and gives the one by the kernel's parent that it races with, and where.
    pub fn add(&mut self, access: &Access, new: MemoryUse) -> Option<(MemoryUse, Pointer)> {
        let footprint = access.footprint;
        let bytes_of = |lane: usize| {
            let start = access.object.0 + u64::from(footprint.offsets[lane]);
            start..start + u64::from(footprint.width)
        };
        if access.object.region() != PointerRegion::Heap {
            return None;
        }
        for lane in lanes(footprint.lanes) {
            let thread = self.threads.get_mut(&(access.moment.warp, lane));
            if let Some(thread) = thread.filter(|thread| thread.accesses.len() < MOST_KEPT) {
                thread.accesses.push(LateAccess {
                    after_child: thread.latest_child,
                    bytes: bytes_of(lane),
                    access: new,
                });
            }
        }

        let parent = self.running.filter(|parent| !parent.has_ended)?;
        let thread = self.threads.get(&(parent.warp, parent.lane))?;
        let races = |old: &&LateAccess| {
            let mut used = lanes(footprint.lanes).map(bytes_of);
            old.after_child >= parent.earlier_children
                && old.access.conflicts_with(&new)
                && used.any(|own| own.start < old.bytes.end && old.bytes.start < own.end)
        };
        let old = thread.accesses.iter().find(races)?;
        Some((old.access, Pointer(old.bytes.start)))
    }
}
