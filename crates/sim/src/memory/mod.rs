//! Memory: a table of objects. An address is used again only long after it was freed.

mod buffer;
mod description;
mod homes;
mod page;
mod stack;
mod statics;
mod view;

use std::collections::VecDeque;

pub use warpscope_bytecode::limits::MAX_BYTES;
pub use warpscope_bytecode::pointer::{MAX_OBJECTS, Pointer, PointerRegion};

pub use self::buffer::Buffer;
pub use self::description::ObjectDescription;
pub use self::homes::PageHome;
pub use self::page::{Definedness, PAGE_BYTES, Page, replace_bytes};
pub use self::stack::{INTERLEAVED_WORD_BYTES, Stack, interleaved};
pub use self::view::{PointerProblem, ReachableMemory};
use crate::code::Pc;

/// An allocation takes the simulator a few hundred bytes, however small it is.
pub const MAX_ALLOCATIONS: usize = 1_250_000;
/// This many freed objects are remembered, so that a use of one is known for what it is.
const REMEMBERED_OBJECTS: usize = 100_000;

/// Who can reach an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    Host,
    Device,
    Constant,
    Managed,
    Pinned,
    /// Read by both sides, written by neither.
    Literal,
    /// A literal that no device code names, and so the GPU has no copy.
    HostLiteral,
}

impl MemoryKind {
    /// Whether the host and a kernel can both use it, and so race on it.
    pub fn is_common(self) -> bool {
        matches!(self, Self::Managed | Self::Pinned)
    }
}

/// An allocation, a static variable or a literal.
#[derive(Clone)]
pub struct Object {
    pub kind: MemoryKind,
    pub buffer: Buffer,
    /// The call that made it. Static variables have none; their index is their `GlobalId`.
    pub made_at: Option<Pc>,
    pub freed_at: Option<Pc>,
    /// It lies in the [`KernelHeap`].
    pub is_from_kernel: bool,
}

impl Object {
    /// Checks a range for the runtime, which can reach both sides.
    pub fn check_range(&self, start: Pointer, bytes: u64) -> Result<(), PointerProblem> {
        if let Some(at) = self.freed_at {
            return Err(PointerProblem::Freed(at));
        }
        let end = u64::try_from(start.offset()).map(|offset| offset.saturating_add(bytes));
        let fits = end.is_ok_and(|end| end <= self.buffer.size().into());
        if fits { Ok(()) } else { Err(PointerProblem::OutOfBounds) }
    }
}

/// The part of the GPU's memory that `malloc` in a kernel draws on.
#[derive(Clone)]
pub struct KernelHeap {
    pub limit: u64,
    /// A kernel has called `malloc`, and so the limit is fixed.
    pub is_in_use: bool,
    used: u64,
}

impl Default for KernelHeap {
    fn default() -> Self {
        Self { limit: Self::FIRST_LIMIT, is_in_use: false, used: 0 }
    }
}

impl KernelHeap {
    /// CUDA's default for `cudaLimitMallocHeapSize`.
    const FIRST_LIMIT: u64 = 8 << 20;

    /// The room that an allocation takes, with the allocator's own header.
    fn room_for(bytes: u64) -> u64 {
        const GRANULE: u64 = 16;
        const HEADER: u64 = 64;
        bytes.next_multiple_of(GRANULE) + HEADER
    }
}

/// The objects of both sides, but for locals and shared memory.
#[derive(Clone, Default)]
pub struct Heap {
    pub objects: Vec<Object>,
    /// The size of all that are not freed.
    pub bytes: u64,
    pub kernel_heap: KernelHeap,
    /// The objects that have been freed, oldest first.
    freed: VecDeque<u32>,
}

impl Heap {
    /// `None` past the simulator's limits.
    pub fn allocate(
        &mut self,
        kind: MemoryKind,
        bytes: u64,
        zeroed: bool,
        at: Pc,
    ) -> Option<Pointer> {
        let live = self.objects.len() - self.freed.len();
        if bytes > MAX_BYTES.saturating_sub(self.bytes) || live >= MAX_ALLOCATIONS {
            return None;
        }

        self.bytes += bytes;
        let mut buffer = Buffer::new(bytes as u32, zeroed);
        if kind == MemoryKind::Managed {
            buffer.manage(PageHome::Nowhere);
        }
        let object =
            Object { kind, buffer, made_at: Some(at), freed_at: None, is_from_kernel: false };

        let is_crowded = self.freed.len() > REMEMBERED_OBJECTS;
        let Some(oldest) = self.freed.pop_front_if(|_| is_crowded) else {
            self.objects.push(object);
            return Some(Pointer::to(PointerRegion::Heap, self.objects.len() - 1));
        };
        self.objects[oldest as usize] = object;
        Some(Pointer::to(PointerRegion::Heap, oldest as usize))
    }

    /// `None` if the kernels' heap is full.
    pub fn allocate_in_kernel(&mut self, bytes: u64, at: Pc) -> Option<Pointer> {
        self.kernel_heap.is_in_use = true;
        let used = self.kernel_heap.used + KernelHeap::room_for(bytes.min(MAX_BYTES));
        if used > self.kernel_heap.limit {
            return None;
        }
        let pointer = self.allocate(MemoryKind::Device, bytes, false, at)?;
        self.objects[pointer.object()].is_from_kernel = true;
        self.kernel_heap.used = used;
        Some(pointer)
    }

    pub fn object(&self, pointer: Pointer) -> Option<&Object> {
        self.objects.get(pointer.object()).filter(|_| pointer.region() == PointerRegion::Heap)
    }

    pub fn size_of(&self, pointer: Pointer) -> u64 {
        self.object(pointer).map_or(0, |object| object.buffer.size().into())
    }

    /// Frees an object of any kind, unless it is freed already.
    pub fn free(&mut self, index: usize, at: Pc) {
        let object = &mut self.objects[index];
        if object.freed_at.is_some() {
            return;
        }
        let bytes = u64::from(std::mem::take(&mut object.buffer).size());
        object.freed_at = Some(at);
        self.bytes -= bytes;
        if object.is_from_kernel {
            self.kernel_heap.used -= KernelHeap::room_for(bytes);
        }
        self.freed.push_back(index as u32);
    }

    /// Frees what `pointer` is the start of, if the host allocated it as one of these kinds.
    pub fn release(
        &mut self,
        pointer: Pointer,
        kinds: &[MemoryKind],
        at: Pc,
    ) -> Result<(), PointerProblem> {
        self.release_if(pointer, at, |object| {
            kinds.contains(&object.kind) && !object.is_from_kernel
        })
    }

    pub fn release_in_kernel(&mut self, pointer: Pointer, at: Pc) -> Result<(), PointerProblem> {
        self.release_if(pointer, at, |object| object.is_from_kernel)
    }

    fn release_if(
        &mut self,
        pointer: Pointer,
        at: Pc,
        matches_call: impl Fn(&Object) -> bool,
    ) -> Result<(), PointerProblem> {
        if pointer.0 == 0 {
            return Ok(());
        }
        let object = self.object(pointer).ok_or(PointerProblem::NotAllocated)?;
        if let Some(freed_at) = object.freed_at {
            return Err(PointerProblem::Freed(freed_at));
        }
        if object.made_at.is_none() || !matches_call(object) || pointer.offset() != 0 {
            return Err(PointerProblem::NotAllocated);
        }
        self.free(pointer.object(), at);
        Ok(())
    }
}
