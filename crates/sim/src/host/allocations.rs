//! The runtime's memory: allocations, symbols, and where managed pages are.

use super::HostContext;
use super::copies::Rectangle;
use super::limits::DeviceLimits;
use super::runtime::{CallFailure, CallResult};
use crate::bus::COPY_CALL_NS;
use crate::device::QueuedCommand;
use crate::error::CudaError;
use crate::event::Event;
use crate::finding::{self, Explanation};
use crate::memory::{MemoryKind, Object, PageHome, Pointer, PointerProblem};

/// `cudaMemAttachGlobal` and `cudaMemAttachHost`.
const MANAGED_FLAGS: [u64; 2] = [1, 2];
/// The flags for portable, mapped and write-combined memory together.
const PINNED_FLAGS: u64 = 7;
/// `cudaCpuDeviceId`.
const CPU_DEVICE: i32 = -1;
/// The bytes that count as one instruction of the simulator's own work, in a prefetch and a reset.
const PREFETCH_BYTES_PER_WORK: u64 = 16 << 10;
const RESET_BYTES_PER_WORK: u64 = 16;

impl HostContext<'_> {
    /// The bytes of the GPU's memory that are in use.
    pub(super) fn device_bytes(&self) -> u64 {
        let is_on_device =
            |object: &&Object| matches!(object.kind, MemoryKind::Device | MemoryKind::Managed);
        let on_device = self.heap.objects.iter().filter(is_on_device);
        on_device.map(|object| u64::from(object.buffer.size())).sum()
    }

    /// Allocates memory, and stores its address at the address `result`.
    pub(super) fn cuda_allocate(
        &mut self,
        kind: MemoryKind,
        result: u64,
        bytes: u64,
    ) -> CallResult {
        if result == 0 {
            return Err(self.misuse(CudaError::InvalidValue, "it needs the address of a pointer"));
        }
        if bytes > self.settings.gpu.memory_bytes {
            self.put(result, &0u64.to_le_bytes())?;
            return Err(CudaError::MemoryAllocation.into());
        }
        let pointer = if bytes == 0 { Pointer(0) } else { self.allocate(kind, bytes, false)? };
        Ok(self.put(result, &pointer.0.to_le_bytes())?)
    }

    pub(super) fn allocate_managed(&mut self, result: u64, bytes: u64, flags: u64) -> CallResult {
        if !MANAGED_FLAGS.contains(&flags) {
            let problem = "its flags must be `cudaMemAttachGlobal` or `cudaMemAttachHost`";
            return Err(self.misuse(CudaError::InvalidValue, problem));
        }
        self.cuda_allocate(MemoryKind::Managed, result, bytes)
    }

    pub(super) fn allocate_pinned(&mut self, result: u64, bytes: u64, flags: u64) -> CallResult {
        if flags & !PINNED_FLAGS != 0 {
            let problem = "these are not flags of pinned memory";
            return Err(self.misuse(CudaError::InvalidValue, problem));
        }
        self.cuda_allocate(MemoryKind::Pinned, result, bytes)
    }

    pub(super) fn cuda_free(&mut self, pointer: Pointer, kinds: &[MemoryKind]) -> CallResult {
        // Nothing is waited for where there is nothing to free.
        if pointer.0 == 0 {
            return Ok(());
        }
        self.synchronize()?;
        self.release(pointer, kinds)
    }

    /// Frees memory in a stream. To work in other streams, that is like a write of all of it.
    pub(super) fn free_in_stream(&mut self, pointer: Pointer, stream: u64) -> CallResult {
        let stream = self.given_stream(stream)?;
        self.drain()?;
        let whole = Rectangle::line(pointer.base(), self.heap.size_of(pointer));
        self.start_transfer(stream, &[(whole, true)], false);
        self.release(pointer, &[MemoryKind::Device])
    }

    fn release(&mut self, pointer: Pointer, kinds: &[MemoryKind]) -> CallResult {
        let pc = self.pc();
        let released = self.heap.release(pointer, kinds, pc);
        released.map_err(|problem| self.refuse(pointer, problem, 0, true))?;
        if pointer.0 != 0 {
            self.observer.on(&Event::Freed(pointer.object()));
        }
        Ok(())
    }

    /// Reports a pointer that CUDA only answers with an error code.
    pub(super) fn refuse(
        &mut self,
        pointer: Pointer,
        problem: PointerProblem,
        bytes: u64,
        writes: bool,
    ) -> CallFailure {
        self.bad_access(pointer, problem, bytes, writes);
        CudaError::InvalidValue.into()
    }

    pub(super) fn map_pinned(&mut self, result: u64, host: Pointer, flags: u64) -> CallResult {
        if flags != 0 {
            return Err(self.misuse(CudaError::InvalidValue, "its flags must be 0"));
        }
        if !self.is_common(host) {
            return Err(self.misuse(CudaError::InvalidValue, "the memory is not pinned"));
        }
        Ok(self.put(result, &host.0.to_le_bytes())?)
    }

    /// Pins the whole of the object that the range is in. An object on the stack stays as it is.
    pub(super) fn register(&mut self, start: Pointer, bytes: u64) -> CallResult {
        self.check_readable(start, bytes)?;
        if self.host.registered.contains(&start) {
            let problem = "the memory has been registered before";
            return Err(self.misuse(CudaError::HostMemoryAlreadyRegistered, problem));
        }
        if bytes == 0 || (self.is_common(start) && !self.is_partly_registered(start)) {
            let problem = "it needs some memory that is neither pinned nor managed";
            return Err(self.misuse(CudaError::InvalidValue, problem));
        }

        self.change_kind(start, MemoryKind::Host, MemoryKind::Pinned);
        self.host.registered.push(start);
        Ok(())
    }

    /// Whether any range in a pointer's object is registered.
    fn is_partly_registered(&self, pointer: Pointer) -> bool {
        self.host.registered.iter().any(|other| other.base() == pointer.base())
    }

    fn check_readable(&mut self, start: Pointer, bytes: u64) -> CallResult {
        let checked = self.view().range(start, bytes, 0, false).map(drop);
        checked.map_err(|problem| self.refuse(start, problem, bytes, false))
    }

    pub(super) fn unregister(&mut self, start: Pointer) -> CallResult {
        self.synchronize()?;
        let Some(index) = self.host.registered.iter().position(|&other| other == start) else {
            let problem = "the memory is not registered";
            return Err(self.misuse(CudaError::HostMemoryNotRegistered, problem));
        };
        self.host.registered.swap_remove(index);
        if !self.is_partly_registered(start) {
            self.change_kind(start, MemoryKind::Pinned, MemoryKind::Host);
        }
        Ok(())
    }

    /// Ends every registration in an object, as freeing it does.
    pub(super) fn unpin(&mut self, pointer: Pointer) {
        let count = self.host.registered.len();
        self.host.registered.retain(|other| other.base() != pointer.base());
        if self.host.registered.len() < count {
            self.change_kind(pointer, MemoryKind::Pinned, MemoryKind::Host);
        }
    }

    fn change_kind(&mut self, pointer: Pointer, from: MemoryKind, to: MemoryKind) {
        if self.heap.object(pointer).is_some_and(|object| object.kind == from) {
            self.heap.objects[pointer.object()].kind = to;
        }
    }

    /// The number in `cudaMemoryType`.
    pub(super) fn memory_type(&self, pointer: Pointer) -> u64 {
        let object = self.heap.object(pointer).filter(|object| object.freed_at.is_none());
        match object.map(|object| object.kind) {
            None | Some(MemoryKind::Host | MemoryKind::Literal | MemoryKind::HostLiteral) => 0,
            Some(MemoryKind::Pinned) => 1,
            Some(MemoryKind::Device | MemoryKind::Constant) => 2,
            Some(MemoryKind::Managed) => 3,
        }
    }

    /// The address on the GPU of the variable that the host names.
    pub(super) fn symbol(&mut self, name: Pointer) -> CallResult<Pointer> {
        let is_managed =
            |object: &Object| object.kind == MemoryKind::Managed && object.made_at.is_none();
        // A managed variable has one address on both sides, and so no stand-in.
        let managed = self.heap.object(name).is_some_and(is_managed).then_some(name);
        if let Some(address) = name.stands_for().or(managed)
            && address.offset() == 0
            && self.heap.object(address).is_some()
        {
            return Ok(address);
        }

        self.fault(finding::FindingKind::BadPointer, &|| {
            let message = "The symbol of this call is not a `__device__` or `__constant__` \
                variable, so the call does nothing.";
            let hint = "Give the variable by its plain name, without `&` or quotes. For memory \
                from `cudaMalloc`, use `cudaMemcpy`.";
            Explanation::new(message, hint)
        });
        Err(CudaError::InvalidSymbol.into())
    }

    pub(super) fn check_managed(&mut self, start: Pointer, bytes: u64) -> CallResult {
        if self.heap.object(start).is_none_or(|object| object.kind != MemoryKind::Managed) {
            return Err(self.misuse(CudaError::InvalidValue, "the memory is not managed"));
        }
        if bytes == 0 {
            return Err(self.misuse(CudaError::InvalidValue, "its range is empty"));
        }
        self.check_readable(start, bytes)
    }

    pub(super) fn prefetch(
        &mut self,
        start: Pointer,
        bytes: u64,
        device: i32,
        stream: u64,
    ) -> CallResult {
        self.wait_for_queue_room()?;
        let stream = self.given_stream(stream)?;
        let to = match device {
            CPU_DEVICE => PageHome::Host,
            0 => PageHome::Gpu,
            _ => return Err(self.misuse(CudaError::InvalidDevice, "the only GPU has the number 0")),
        };
        self.check_managed(start, bytes)?;

        let issued_ns = self.spend(COPY_CALL_NS);
        self.extra_work += bytes / PREFETCH_BYTES_PER_WORK;
        self.device.queue.push_back(QueuedCommand::Prefetch {
            start,
            bytes,
            to,
            stream,
            issued_ns,
        });
        Ok(())
    }

    /// Leaves the GPU as it was when the program started.
    pub(super) fn reset(&mut self) -> CallResult {
        if let Err(CallFailure::Halts(halt)) = self.synchronize() {
            return Err(halt.into());
        }

        while let Some(&pointer) = self.host.registered.last() {
            self.unpin(pointer);
        }
        let pc = self.pc();
        for index in 0..self.heap.objects.len() {
            let object = &self.heap.objects[index];
            let is_allocation = object.made_at.is_some() && object.freed_at.is_none();
            if is_allocation && object.kind != MemoryKind::Host {
                self.heap.free(index, pc);
                self.observer.on(&Event::Freed(index));
            }
        }
        self.extra_work += self.heap.objects.len() as u64 + self.heap.bytes / RESET_BYTES_PER_WORK;
        self.heap.reset_device(&self.code.program);

        self.device.failure = None;
        self.device.events.clear();
        self.host.knows_of_failure = false;
        self.host.last_error = 0;
        self.host.limits = DeviceLimits::default();
        self.host.allowed_shared.clear();
        self.host.streams.destroy_all();
        self.host.events.destroy_all();
        Ok(())
    }
}
