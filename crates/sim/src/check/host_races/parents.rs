//! What a thread does after it has launched a kernel. Nothing orders that with the kernel, since a
//! parent cannot wait for its child.

use rustc_hash::FxHashMap;

use super::uses::Use;
use crate::device::{Launch, Parent};
use crate::event::{Access, AccessKind};
use crate::finding::WarpId;
use crate::lanes;
use crate::memory::{Pointer, Region};

/// Of a thread's later accesses, only the first are kept.
const MOST_KEPT: usize = 16;

struct LateAccess {
    /// The thread's latest child at the time, as in [`Parent::earlier_children`].
    after_child: usize,
    bytes: std::ops::Range<u64>,
    access: Use,
}

#[derive(Default)]
struct Thread {
    latest_child: usize,
    accesses: Vec<LateAccess>,
}

#[derive(Default)]
pub struct Parents {
    threads: FxHashMap<(WarpId, usize), Thread>,
    /// The thread that launched the running kernel.
    running: Option<Parent>,
}

impl Parents {
    pub fn start_launch(&mut self, launch: &Launch) {
        self.running = launch.parent;
        if launch.parent.is_none() && !self.threads.is_empty() {
            self.threads = FxHashMap::default();
        }
    }

    pub fn note_child(&mut self, parent: Parent) {
        self.threads.entry((parent.warp, parent.lane)).or_default().latest_child =
            parent.earlier_children;
    }

    pub fn is_empty(&self) -> bool {
        self.threads.is_empty()
    }

    /// Notes an access, and gives the one by the kernel's parent that it races with, and where.
    pub fn add(&mut self, access: &Access, new: Use) -> Option<(Use, Pointer)> {
        let footprint = access.footprint;
        let bytes_of = |lane: usize| {
            let start = access.object.0 + u64::from(footprint.offsets[lane]);
            start..start + u64::from(footprint.width)
        };
        if access.object.region() != Region::Heap {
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
        thread.accesses.iter().filter(|old| old.after_child >= parent.earlier_children).find_map(
            |old| {
                use AccessKind::{Atomic, Read};
                let conflicts =
                    !matches!((old.access.kind, new.kind), (Read, Read) | (Atomic(_), Atomic(_)));
                let mut used = lanes(footprint.lanes).map(bytes_of);
                let overlaps = conflicts
                    && used.any(|own| own.start < old.bytes.end && old.bytes.start < own.end);
                overlaps.then_some((old.access, Pointer(old.bytes.start)))
            },
        )
    }
}
