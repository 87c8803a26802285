//! Tells timing and the observers of an access that a warp has made.

use warpscope_timing::{MemoryRequest, MemorySpace};

use super::execute::Execution;
use super::sample::SampleRole;
use super::traffic::Footprint;
use crate::code::Pc;
use crate::event::{Access, AccessKind, Event};
use crate::memory::{MemoryKind, Pointer, PointerRegion};

/// An access whose data has been moved.
#[derive(Clone, Copy)]
pub struct MadeAccess {
    pub pc: Pc,
    pub kind: AccessKind,
    pub is_volatile: bool,
    /// The lanes whose store changed what was there.
    pub changed: u32,
    pub object: Pointer,
    pub object_bytes: u32,
    /// The kind of allocation, which shared and local memory do not have.
    pub memory: Option<MemoryKind>,
}

#[inline(always)]
pub fn space_of(object: Pointer, memory: Option<MemoryKind>) -> MemorySpace {
    match memory {
        None if object.region() == PointerRegion::Shared => MemorySpace::Shared,
        None => MemorySpace::Local,
        Some(MemoryKind::Constant | MemoryKind::Literal | MemoryKind::HostLiteral) => {
            MemorySpace::Constant
        }
        Some(MemoryKind::Device | MemoryKind::Managed) => MemorySpace::Global,
        Some(MemoryKind::Pinned | MemoryKind::Host) => MemorySpace::Host,
    }
}

impl Execution<'_, '_> {
    #[inline(always)]
    pub fn report(&mut self, access: MadeAccess, footprint: &Footprint) {
        let MadeAccess { pc, kind, object, object_bytes, .. } = access;
        let grid = &mut *self.context.grid;
        if access.changed != 0 {
            grid.progress += 1;
            self.warp.spin.note_write();
        }
        if access.is_volatile || matches!(kind, AccessKind::Atomic(_)) {
            self.warp.spin.note_poll(pc, footprint.lowest);
        }

        let space = space_of(object, access.memory);
        if access.memory == Some(MemoryKind::Managed) {
            grid.managed_pages.note(object.object(), footprint);
        }
        if self.block.role != SampleRole::Trial
            && let Some(pattern) = footprint.pattern.and_then(|id| grid.patterns.get(id))
        {
            let request = MemoryRequest {
                pc,
                space,
                object: object.object() as u32,
                object_bytes,
                offsets: footprint.offsets,
                lanes: footprint.lanes,
                is_timed: self.block.role == SampleRole::Timed,
                seat: self.warp.seat,
            };
            let plan = &self.context.setup.plan;
            let addresses = &mut grid.memory.addresses;
            self.warp.timing.record(
                request,
                &mut pattern.summaries,
                plan,
                addresses,
                &mut grid.tally,
            );
        }

        let is_plain_read = kind == AccessKind::Read && !access.is_volatile;
        if matches!(space, MemorySpace::Shared | MemorySpace::Global | MemorySpace::Host)
            && (!is_plain_read || !self.unheard_reads.contains(object))
        {
            self.announce(access, *footprint);
        }
    }

    #[inline(always)]
    fn announce(&mut self, access: MadeAccess, footprint: Footprint) {
        self.arrive_at(access.pc);
        let access = Access {
            pc: self.user_pc,
            kind: access.kind,
            is_volatile: access.is_volatile,
            slot: self.block.slot,
            moment: self.moment(),
            changed: access.changed,
            object: access.object,
            object_bytes: access.object_bytes,
            footprint: &footprint,
            heap: self.context.heap,
            shared: &self.block.shared,
        };
        self.context.observer.on(&Event::Access(&access));
    }
}
