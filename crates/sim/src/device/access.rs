//! A warp's loads, stores and atomics, whatever their lanes name and whatever is wrong with them.

use super::execute::Execution;
use super::locals::{BYTES_WIPED_PER_WORK, MOST_LOCAL_BYTES, transfer_local};
use super::reporting::MadeAccess;
use super::traffic::Footprint;
use crate::code::{self, Address, AtomicUpdate, Load, Processor, Store};
use crate::error::CudaError;
use crate::event::AccessKind;
use crate::exec::{
    LaneOffsets, Registers, Transfer, UndefinedMark, UndefinedUse, WarpRow, lanes_where, select,
};
use crate::explain::BadAccess;
use crate::finding::{self, Explanation};
use crate::gpu::WARP_SIZE;
use crate::lanes;
use crate::memory::{PAGE_BYTES, Pointer, PointerProblem, PointerRegion, ReachableMemory};

/// How far past an object an access can go before hardware notices and aborts the kernel.
const UNNOTICED_GLOBAL_BYTES: i64 = 1 << 20;
const UNNOTICED_ON_CHIP_BYTES: i64 = 512;

/// An instruction that uses memory.
#[derive(Clone, Copy)]
pub enum MemoryOperation<'a> {
    Load(&'a Load),
    Store(&'a Store),
    Update(&'a AtomicUpdate),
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
    pub fn access(self) -> code::AccessMode {
        match self {
            Self::Load(Load { access, .. }) | Self::Store(Store { access, .. }) => *access,
            Self::Update(update) => code::AccessMode { width: update.width, ..Default::default() },
        }
    }
}

impl Execution<'_, '_> {
    pub fn view(&mut self) -> ReachableMemory<'_> {
        ReachableMemory {
            processor: Processor::Device,
            heap: self.context.heap,
            stack: &mut self.warp.threads.stack,
            shared: &mut self.block.shared,
        }
    }

    #[inline(never)]
    pub fn access(&mut self, operation: MemoryOperation) {
        self.check_rows(operation);
        let kind = operation.kind();
        let mut remaining = self.mask;
        let mut halves = [[0; WARP_SIZE]; 2];
        self.registers().addresses(&operation.address(), remaining, &mut halves);
        let [low, high] = &halves;

        // Each round takes the lanes that name one object.
        while let Some(first) = lanes(remaining).next() {
            let group = lanes_where::<WARP_SIZE>(|lane| high[lane] == high[first]) & remaining;
            let start = Pointer::of_words(&[0, high[first]]);
            let offsets = select(group, low, low[first]);
            if start.region() == PointerRegion::DeviceStack && matches!(kind, AccessKind::Atomic(_))
            {
                self.refuse_local_atomic(group);
            }
            remaining &= !match self.access_object(operation, start, &offsets, group) {
                Some(()) => group,
                None => self.refuse(operation, start, &offsets, group),
            };
        }
    }

    /// `None`, with nothing done, unless the access is legal in all of these lanes.
    #[inline(always)]
    fn access_object(
        &mut self,
        operation: MemoryOperation,
        start: Pointer,
        offsets: &WarpRow,
        group: u32,
    ) -> Option<()> {
        let how = operation.access();
        let kind = operation.kind();
        let width = how.width.into();

        let pc = self.pc();
        let base = self.base();
        let context = &mut *self.context;
        let threads = &mut self.warp.threads;
        let mut view = ReachableMemory {
            processor: Processor::Device,
            heap: context.heap,
            stack: &mut threads.stack,
            shared: &mut self.block.shared,
        };
        let target = view.target(start, group, kind != AccessKind::Read).ok()?;
        let pattern = context.grid.patterns.of(pc, offsets, group, width)?;
        let footprint = pattern.footprint(offsets, width)?;
        let Footprint { lowest, highest, shape, .. } = footprint;
        if start.offset() != 0 || highest + width > target.size {
            return None;
        }

        let region = start.region();
        let object_bytes = target.size;
        let memory = target.kind;
        let registers =
            Registers { rows: &mut threads.rows[base as usize..], constants: self.constants };
        let reports_undefined = region == PointerRegion::Heap && !how.is_copy;
        let held_bytes = target.buffer.held_bytes();
        let mut transfer = Transfer {
            pc,
            base,
            registers,
            marks: &mut threads.marks,
            buffer: target.buffer,
            places: LaneOffsets { start: 0, steps: offsets, lanes: group, shape },
            is_in_one_page: (lowest ^ highest) < PAGE_BYTES as u32
                && context.settings.takes_short_cuts,
            reports_undefined,
            stored: UndefinedMark::default(),
        };
        let changed = match operation {
            _ if region == PointerRegion::DeviceStack => {
                transfer_local(&mut transfer, operation, &footprint)
            }
            MemoryOperation::Load(load) => {
                transfer.load(load);
                0
            }
            MemoryOperation::Store(store) => transfer.store(store),
            MemoryOperation::Update(update) => {
                transfer.update(update, context.grid.random.below(32) as u32)
            }
        };
        let stored = transfer.stored;
        if region == PointerRegion::DeviceStack {
            let touched = u64::from(transfer.buffer.held_bytes() - held_bytes);
            context.grid.local_bytes += touched;
            context.grid.work += touched / BYTES_WIPED_PER_WORK;
        }
        if !context.settings.takes_short_cuts {
            pattern.summaries.forget();
        }
        let is_volatile = how.is_volatile;
        self.report(
            MadeAccess { pc, kind, is_volatile, changed, object: start, object_bytes, memory },
            &footprint,
        );
        if stored.lanes != 0 {
            self.use_undefined(UndefinedUse::Store, stored);
        }
        if region == PointerRegion::DeviceStack && self.context.grid.local_bytes > MOST_LOCAL_BYTES
        {
            self.exhaust_locals();
        }
        Some(())
    }

    #[cold]
    fn refuse_local_atomic(&mut self, group: u32) {
        self.fault(finding::FindingKind::BadPointer, &[self.user_pc], group, &|who| {
            let message = format!(
                "Atomics work only on global and shared memory, and {who} uses one on a local \
                 variable."
            );
            let hint = "Each thread has its own copy of a local. Declare the variable \
                        `__shared__`, or use global memory.";
            Explanation::new(message, hint)
        });
        self.abort(CudaError::LaunchFailure);
    }

    /// Reports the lanes whose access is illegal, and gives them. They read zero and write nothing.
    #[cold]
    fn refuse(
        &mut self,
        operation: MemoryOperation,
        start: Pointer,
        offsets: &WarpRow,
        group: u32,
    ) -> u32 {
        let width = u64::from(operation.access().width);
        let writes = operation.kind() != AccessKind::Read;
        let mut refused = 0;
        let mut first = None;
        for lane in lanes(group) {
            let pointer = Pointer(start.0 | u64::from(offsets[lane]));
            let problem = match self.view().range(pointer, width, lane, writes) {
                Err(problem) => problem,
                Ok(_) if !pointer.0.is_multiple_of(width) => PointerProblem::Misaligned,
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
        problem: PointerProblem,
        bytes: u64,
        writes: bool,
        at_fault: u32,
    ) {
        let code = self.context.code;
        let pc = self.user_pc;
        let object = self.view().describe(code, pointer);
        let slack = if pointer.region() == PointerRegion::Heap {
            UNNOTICED_GLOBAL_BYTES
        } else {
            UNNOTICED_ON_CHIP_BYTES
        };
        let is_near = object.as_ref().is_some_and(|object| {
            (-slack..i64::from(object.size) + slack).contains(&pointer.offset())
        });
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
            PointerProblem::OutOfBounds if is_near => {}
            PointerProblem::Misaligned => self.abort(CudaError::MisalignedAddress),
            _ => self.abort(CudaError::IllegalAddress),
        }
    }
}
