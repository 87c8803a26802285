//! A warp's loads, stores and atomics.

use std::array::from_fn;

use warpscope_timing::{Request, Space};

use super::execute::Execution;
use super::traffic::Footprint;
use crate::code::{self, Address, Load, Processor, Store, Update};
use crate::error::CudaError;
use crate::event::{Access, AccessKind, Event};
use crate::exec::{
    Mark, Places, Registers, Row, Shape, Transfer, Use, all_are, lanes_where, select, write_quads,
};
use crate::explain::BadAccess;
use crate::finding::{self, Explanation};
use crate::gpu::WARP_SIZE;
use crate::lanes;
use crate::memory::{Kind, PAGE_BYTES, Pointer, Problem, Region, View};

type Lanes = Row<WARP_SIZE>;

/// How far past an object an access can go before hardware notices and aborts the kernel.
const UNNOTICED_GLOBAL_BYTES: i64 = 1 << 20;
const UNNOTICED_ON_CHIP_BYTES: i64 = 512;

#[derive(Clone, Copy)]
pub enum MemoryOperation<'a> {
    Load(&'a Load),
    Store(&'a Store),
    Update(&'a Update),
}

impl MemoryOperation<'_> {
    #[inline(always)]
    fn kind(self) -> AccessKind {
        match self {
            Self::Load(_) => AccessKind::Read,
            Self::Store(_) => AccessKind::Write,
            Self::Update(update) => AccessKind::Atomic(update.scope),
        }
    }

    #[inline(always)]
    pub fn address(self) -> Address {
        match self {
            Self::Load(Load { address, .. }) | Self::Store(Store { address, .. }) => *address,
            Self::Update(update) => Address::at(update.pointer),
        }
    }

    #[inline(always)]
    pub fn access(self) -> code::Access {
        match self {
            Self::Load(Load { access, .. }) | Self::Store(Store { access, .. }) => *access,
            Self::Update(update) => code::Access { width: update.width, ..Default::default() },
        }
    }
}

impl Execution<'_, '_> {
    pub fn view(&mut self) -> View<'_> {
        View {
            processor: Processor::Device,
            heap: self.context.heap,
            stack: &mut self.warp.threads.stack,
            shared: &mut self.block.shared,
        }
    }

    #[inline(never)]
    pub fn access(&mut self, operation: MemoryOperation) {
        self.check_rows(operation);
        if !self.context.settings.takes_short_cuts || self.access_simply(operation).is_none() {
            self.access_each_object(operation);
        }
    }

    /// The usual case: a legal access, in which all lanes name the same object.
    #[inline(always)]
    fn access_simply(&mut self, operation: MemoryOperation) -> Option<()> {
        let (address, mask, registers) = (operation.address(), self.mask, self.registers());
        let (high, first) =
            (registers.row(address.base.plus(1)), mask.trailing_zeros() as usize % WARP_SIZE);
        let (start, mut offsets) = (Pointer::of_words(&[0, high[first]]), [0; WARP_SIZE]);
        if matches!(operation, MemoryOperation::Update(_))
            || !address.base.is_constant() && !all_are(high, high[first], mask)
        {
            return None;
        }
        registers.near_addresses(&address, mask, &mut offsets)?;
        if mask != u32::MAX {
            let filler = offsets[first];
            write_quads(&mut offsets, !mask, |_| [filler; 4]);
        }
        self.access_object(operation, start, &offsets, mask)
    }

    #[inline(never)]
    fn access_each_object(&mut self, operation: MemoryOperation) {
        let (mut remaining, kind) = (self.mask, operation.kind());
        let (registers, mut halves) = (self.registers(), [[0; WARP_SIZE]; 2]);
        registers.addresses(&operation.address(), remaining, &mut halves);
        let [low, high] = &halves;
        while let Some(first) = lanes(remaining).next() {
            let group = lanes_where::<WARP_SIZE>(|lane| high[lane] == high[first]) & remaining;
            let (start, offsets) =
                (Pointer::of_words(&[0, high[first]]), select(group, low, low[first]));
            if start.region() == Region::DeviceStack && matches!(kind, AccessKind::Atomic(_)) {
                self.refuse_local_atomic(group);
            }
            remaining &= !match self.access_object(operation, start, &offsets, group) {
                Some(()) => group,
                None => self.refuse(operation, start, &offsets, group),
            };
        }
    }

    /// `None`, with nothing done, unless the access is legal in all of these lanes.
    #[inline(never)]
    fn access_object(
        &mut self,
        operation: MemoryOperation,
        start: Pointer,
        offsets: &Lanes,
        group: u32,
    ) -> Option<()> {
        let how = operation.access();
        let kind = operation.kind();
        let width = how.width.into();
        let moment = self.moment();
        let (pc, base, context) = (self.pc(), self.base(), &mut *self.context);
        let threads = &mut self.warp.threads;
        let mut view = View {
            processor: Processor::Device,
            heap: context.heap,
            stack: &mut threads.stack,
            shared: &mut self.block.shared,
        };
        let target = view.target(start, group, kind != AccessKind::Read).ok()?;
        let pattern = context.across.patterns.of(pc);
        let footprint = pattern.fit(offsets, group, width)?;
        let Footprint { lowest, highest, shape, .. } = footprint;
        let pattern = if context.settings.takes_short_cuts { pattern.number } else { 0 };
        if start.offset() != 0 || highest + width > target.size {
            return None;
        }

        let (region, object_bytes, memory_kind) = (start.region(), target.size, target.kind);
        let own: Lanes;
        let (located, one_page) = if region == Region::DeviceStack {
            own = from_fn(|lane| offsets[lane] + lane as u32 * target.stride);
            (&own, target.buffer.size() as usize <= PAGE_BYTES)
        } else {
            (offsets, (lowest ^ highest) < PAGE_BYTES as u32)
        };
        let registers =
            Registers { rows: &mut threads.rows[base as usize..], constants: self.constants };
        let reports_undefined = region == Region::Heap && !how.is_copy;
        let shape = if region == Region::DeviceStack { Shape::Scattered } else { shape };
        let mut transfer = Transfer {
            pc,
            base,
            registers,
            marks: &mut threads.marks,
            buffer: target.buffer,
            places: Places { offsets: located, lanes: group, shape },
            is_in_one_page: one_page && context.settings.takes_short_cuts,
            reports_undefined,
            stored: Mark::default(),
        };
        let changed = match operation {
            MemoryOperation::Load(load) => {
                transfer.load(load);
                0
            }
            MemoryOperation::Store(store) => transfer.store(store),
            MemoryOperation::Update(update) => {
                transfer.update(update, context.across.random.below(32) as u32)
            }
        };
        let stored = transfer.stored;
        if changed != 0 {
            context.across.progress += 1;
            self.warp.spin.note_write();
        }
        if how.is_volatile || matches!(kind, AccessKind::Atomic(_)) {
            self.warp.spin.note_poll(pc, lowest);
        }

        let space = match memory_kind {
            None if region == Region::Shared => Space::Shared,
            None => Space::Local,
            Some(Kind::Constant | Kind::Literal | Kind::HostLiteral) => Space::Constant,
            Some(Kind::Device | Kind::Managed) => Space::Global,
            Some(Kind::Pinned | Kind::Host) => Space::Host,
        };
        let across = &mut *context.across;
        if memory_kind == Some(Kind::Managed) {
            across.managed_pages.note(start.object(), &footprint);
        }
        let object = start.object() as u32;
        let seat = (self.block.slot * context.setup.thread_indices.len() + self.number) as u32;
        let request =
            Request { pc, space, object, object_bytes, offsets, lanes: group, pattern, seat };
        across.recorder.record(
            &request,
            &mut self.warp.timing,
            &context.setup.plan,
            &mut across.memory.addresses,
            &mut across.tally,
        );
        if matches!(space, Space::Shared | Space::Global | Space::Host) {
            let access = Access {
                pc: self.user_pc,
                kind,
                is_volatile: how.is_volatile,
                slot: self.block.slot,
                moment,
                changed,
                object: start,
                object_bytes,
                footprint: &footprint,
                heap: context.heap,
                shared: &self.block.shared,
            };
            context.observer.on(&Event::Access(&access));
        }
        if stored.lanes != 0 {
            self.use_undefined(Use::Store, stored);
        }
        Some(())
    }

    #[cold]
    fn refuse_local_atomic(&mut self, group: u32) {
        self.fault(finding::Kind::BadPointer, &[self.user_pc], group, &|who| {
            let message = format!("Atomics work only on global and shared memory, and {who} uses one on a local variable.");
            Explanation::new(message, "Each thread has its own copy of a local. Declare the variable `__shared__`, or use global memory.")
        });
        self.abort(CudaError::LaunchFailure);
    }

    /// Reports the lanes whose access is illegal, and gives them. They read zero and write nothing.
    #[cold]
    fn refuse(
        &mut self,
        operation: MemoryOperation,
        start: Pointer,
        offsets: &Lanes,
        group: u32,
    ) -> u32 {
        let width = u64::from(operation.access().width);
        let writes = operation.kind() != AccessKind::Read;
        let (mut refused, mut first) = (0, None);
        for lane in lanes(group) {
            let pointer = Pointer(start.0 | u64::from(offsets[lane]));
            let problem = match self.view().range(pointer, width, lane, writes) {
                Err(problem) => problem,
                Ok(_) if !pointer.0.is_multiple_of(width) => Problem::Misaligned,
                Ok(_) => continue,
            };
            if first.get_or_insert((pointer, problem)).1 == problem {
                refused |= 1 << lane;
            }
        }
        let Some((pointer, problem)) = first else { return group };
        self.bad_access(pointer, problem, width, writes, refused);
        for register in self.context.code.instruction(self.pc()).defs().iter() {
            self.registers().fill(register, 1, 0, refused);
        }
        refused
    }

    pub fn bad_access(
        &mut self,
        pointer: Pointer,
        problem: Problem,
        bytes: u64,
        writes: bool,
        at_fault: u32,
    ) {
        let (code, pc) = (self.context.code, self.user_pc);
        let object = self.view().describe(code, pointer);
        let slack = if pointer.region() == Region::Heap {
            UNNOTICED_GLOBAL_BYTES
        } else {
            UNNOTICED_ON_CHIP_BYTES
        };
        let is_near = object
            .as_ref()
            .is_some_and(|it| (-slack..i64::from(it.size) + slack).contains(&pointer.offset()));
        let access = BadAccess {
            code,
            pc,
            processor: Processor::Device,
            problem,
            pointer,
            bytes,
            writes,
            object,
        };
        self.fault(problem.kind(), &[pc], at_fault, &|who| access.explain(who));
        match problem {
            Problem::OutOfBounds if is_near => {}
            Problem::Misaligned => self.abort(CudaError::MisalignedAddress),
            _ => self.abort(CudaError::IllegalAddress),
        }
    }
}
