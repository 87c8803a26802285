//! Finds races among whole pieces of work: the host's code, launches, and asynchronous copies.

mod explain;
mod parents;
mod uses;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpscope_lang::intrinsic::{LibraryFunction, RuntimeCall};

use self::parents::Parents;
use self::uses::{Actor, MemoryUse, NewUse, ObjectUses};
use super::Findings;
use crate::code::{Code, Instruction};
use crate::device::StreamClock;
use crate::event::{Access, AccessKind, Event};
use crate::exec::LaneSpacing;
use crate::lanes;
use crate::memory::{Heap, Pointer};

/// The checker for races between pieces of work.
pub struct HostRaces {
    code: Rc<Code>,
    /// The uses of each heap object, by its index.
    uses: FxHashMap<usize, ObjectUses>,
    /// How many launches the host has made.
    queued: u32,
    /// What the host has waited for.
    awaited: StreamClock,
    /// The running launch, and what it comes after.
    kernel: Actor,
    kernel_start: StreamClock,
    /// Whether something may come later that is in no order with the running launch.
    is_exposed: bool,
    /// Whether the program ever makes streams, which may race in the GPU's own memory too.
    has_streams: bool,
    parents: Parents,
}

fn access_kind(writes: bool) -> AccessKind {
    if writes { AccessKind::Write } else { AccessKind::Read }
}

impl HostRaces {
    pub fn new(code: Rc<Code>) -> Self {
        let creates_stream = LibraryFunction::Cuda(RuntimeCall::StreamCreate);
        let mut on_gpu = code.instructions.iter().skip(code.first_device_pc as usize);
        let has_children =
            on_gpu.any(|instruction| matches!(instruction, Instruction::Launch { .. }));
        Self {
            has_streams: has_children
                || code.calls.iter().any(|call| call.function == creates_stream),
            parents: Parents::default(),
            code,
            uses: FxHashMap::default(),
            queued: 0,
            awaited: StreamClock::default(),
            kernel: Actor::Host { launches_made: 0 },
            kernel_start: StreamClock::default(),
            is_exposed: false,
        }
    }

    #[inline(always)]
    pub fn on(&mut self, event: &Event, findings: &mut Findings) {
        match *event {
            Event::Access(access) if self.minds_kernel() => self.device_access(access, findings),
            Event::Access(_) => {}
            _ => self.on_host_event(event, findings),
        }
    }

    /// Whether the running launch can race with any other work.
    #[inline(always)]
    pub fn minds_kernel(&self) -> bool {
        self.is_exposed || !self.uses.is_empty()
    }

    fn on_host_event(&mut self, event: &Event, findings: &mut Findings) {
        match *event {
            Event::LaunchQueued(launch) => self.queued = launch.host_index + 1,
            Event::ChildLaunched(parent) => {
                self.parents.note_child(parent);
                self.is_exposed = true;
            }
            Event::LaunchStarted { launch, placement } => {
                self.kernel = Actor::Kernel {
                    work: placement.work,
                    host_index: launch.host_index,
                    launch_pc: launch.pc,
                };
                self.kernel_start = placement.start.clone();
                self.is_exposed = placement.is_exposed || launch.parent.is_some();
                self.parents.start_launch(launch);
            }
            Event::HostAccess { pc, pointer, bytes, writes, is_volatile, heap } => {
                let actor = Actor::Host { launches_made: self.queued };
                let new = MemoryUse { actor, kind: access_kind(writes), pc, moment: None };
                let newcomer =
                    NewUse { new, after: [&self.awaited; 2], is_kept: !is_volatile, is_volatile };
                add(&mut self.uses, &newcomer, (pointer, bytes), &self.code, heap, findings);
            }
            Event::Copied { pc, pointer, bytes, writes, work, start, is_awaited, heap }
                if self.is_contested(pointer, heap) =>
            {
                let new = MemoryUse {
                    actor: Actor::Copy(work),
                    kind: access_kind(writes),
                    pc,
                    moment: None,
                };
                let after = [&self.awaited, start];
                let newcomer = NewUse { new, after, is_kept: !is_awaited, is_volatile: false };
                add(&mut self.uses, &newcomer, (pointer, bytes), &self.code, heap, findings);
            }
            Event::Synchronized { awaited, is_all } => {
                self.awaited.clone_from(awaited);
                if is_all && !self.uses.is_empty() {
                    self.uses = FxHashMap::default();
                }
            }
            Event::Freed(object) => _ = self.uses.remove(&object),
            _ => {}
        }
    }

    /// Whether two pieces of work can use the object at the same time.
    fn is_contested(&self, pointer: Pointer, heap: &Heap) -> bool {
        heap.object(pointer).is_some_and(|object| self.has_streams || object.kind.is_common())
    }

    fn device_access(&mut self, access: &Access, findings: &mut Findings) {
        if !self.is_contested(access.object, access.heap) {
            return;
        }

        let footprint = access.footprint;
        let (starts, length) = match footprint.shape {
            LaneSpacing::Consecutive => (1, footprint.highest - footprint.lowest + footprint.width),
            _ if footprint.lowest == footprint.highest => (1, footprint.width),
            _ => (footprint.lanes, footprint.width),
        };
        let new = MemoryUse {
            actor: self.kernel,
            kind: access.kind,
            pc: access.pc,
            moment: Some(access.moment),
        };
        if !self.parents.is_empty()
            && let Some((old, pointer)) = self.parents.add(access, new)
        {
            explain::report(&self.code, pointer, [old, new], access.heap, findings);
        }

        let after = [&self.awaited, &self.kernel_start];
        let newcomer = NewUse { new, after, is_kept: self.is_exposed, is_volatile: false };
        for lane in lanes(starts) {
            let range = (access.object.plus(footprint.offsets[lane].into()), length.into());
            add(&mut self.uses, &newcomer, range, &self.code, access.heap, findings);
        }
    }
}

/// Checks the use of a range against earlier ones.
#[inline]
fn add(
    uses: &mut FxHashMap<usize, ObjectUses>,
    newcomer: &NewUse,
    (start, bytes): (Pointer, u64),
    code: &Code,
    heap: &Heap,
    findings: &mut Findings,
) {
    let object = start.object();
    let uses = if newcomer.is_kept {
        Some(uses.entry(object).or_default())
    } else {
        uses.get_mut(&object)
    };
    if let Some(uses) = uses
        && let Some((old, offset)) = uses.add(newcomer, start.offset() as u64, bytes)
    {
        let pointer = start.base().plus(offset as i64);
        explain::report(code, pointer, [old, newcomer.new], heap, findings);
    }
}
