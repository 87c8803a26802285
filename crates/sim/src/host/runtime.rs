//! The CUDA runtime: memory, copies, synchronisation, events and errors.

use warpscope_lang::intrinsic::Library;

use super::{Process, Step, attributes};
use crate::device::Engine;
use crate::error::CudaError;
use crate::event::Event;
use crate::finding::{self, Explanation};
use crate::memory::{Kind, Pointer, Problem};

/// What a runtime call reports, unless the host halts.
pub type Status = Step<Result<(), CudaError>>;

const HOST_TO_DEVICE: u64 = 1;
const DEVICE_TO_HOST: u64 = 2;
const DEVICE_TO_DEVICE: u64 = 3;
const DEFAULT_DIRECTION: u64 = 4;

/// A copy over PCIe: its fixed cost, and its rate.
const COPY_NS: u64 = 8_000;
const BUS_BYTES_PER_NS: u64 = 12;

impl Process<'_> {
    pub(super) fn runtime(&mut self, function: Library, arguments: &[u64]) -> Step<u64> {
        let [a, b, c, d, e] =
            std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0));
        let status = match function {
            Library::CudaGetLastError => return Ok(std::mem::take(&mut self.host.last_error)),
            Library::CudaPeekAtLastError => return Ok(self.host.last_error),
            Library::CudaDeviceAttribute => {
                return Ok(attributes::attribute(&self.settings.gpu, a));
            }
            Library::CudaDeviceName => {
                return self
                    .put(a, format!("Simulated {}\0", self.settings.gpu.title).as_bytes())
                    .map(|()| 0);
            }
            Library::CudaPassSymbol => {
                self.fault(finding::Kind::BadPointer, &|| {
                    let message = "The host passes the address of a `__device__` or `__constant__` variable to a kernel. On the host that name is only a stand-in, so the kernel gets a pointer that it cannot use, here null.";
                    Explanation::new(message, "Use the variable by name inside the kernel, or get its address with `cudaGetSymbolAddress`.")
                });
                return Ok(0);
            }
            Library::CudaMemoryInUse => return Ok(self.device_bytes()),
            Library::CudaSetError if a != 0 => {
                self.host.last_error = a;
                return Ok(a);
            }
            Library::CudaDeviceReset => self.reset()?,
            Library::CudaSynchronize => self.synchronize()?,
            Library::CudaStreamSynchronize => self.synchronize_stream(a)?,
            Library::CudaEventSynchronize => self.synchronize_event(a)?,
            _ if let Some(failure) = self.known_failure() => Err(failure),
            Library::CudaMalloc => self.cuda_allocate(Kind::Device, a, b)?,
            Library::CudaMallocManaged => self.cuda_allocate(Kind::Managed, a, b)?,
            Library::CudaMallocHost => self.cuda_allocate(Kind::Pinned, a, b)?,
            Library::CudaFree => self.cuda_free(Pointer(a), &[Kind::Device, Kind::Managed])?,
            Library::CudaFreeHost => self.cuda_free(Pointer(a), &[Kind::Pinned])?,
            Library::CudaMemcpy => self.cuda_copy(Pointer(a), Pointer(b), c, d, None)?,
            Library::CudaMemcpyAsync => self.cuda_copy(Pointer(a), Pointer(b), c, d, Some(e))?,
            Library::CudaMemcpyToSymbol if !self.is_symbol(Pointer(a)) => {
                Err(CudaError::InvalidSymbol)
            }
            Library::CudaMemcpyToSymbol => {
                self.cuda_copy(Pointer(a).plus(d as i64), Pointer(b), c, DEFAULT_DIRECTION, None)?
            }
            Library::CudaMemcpyFromSymbol if !self.is_symbol(Pointer(b)) => {
                Err(CudaError::InvalidSymbol)
            }
            Library::CudaMemcpyFromSymbol => {
                self.cuda_copy(Pointer(a), Pointer(b).plus(d as i64), c, DEFAULT_DIRECTION, None)?
            }
            Library::CudaMemset => self.cuda_fill(Pointer(a), b as u8, c, d)?,
            Library::CudaStreamCreate => self.create_stream(a, b)?,
            Library::CudaEventCreate => self.create_event(a, b)?,
            Library::CudaEventRecord => self.queue_event(a, b, true)?,
            Library::CudaStreamWaitEvent => self.queue_event(b, a, false)?,
            Library::CudaEventElapsedTime => self.elapsed_time(a, b, c)?,
            Library::CudaAllowSharedMemory => self.allow_shared_memory(Pointer(a), b),
            Library::CudaOccupancy => self.report_occupancy(a, Pointer(b), c, d)?,
            _ => Ok(()),
        };
        Ok(self.note(status))
    }

    /// Keeps an error for `cudaGetLastError`, and gives its code.
    pub(super) fn note(&mut self, status: Result<(), CudaError>) -> u64 {
        let Err(error) = status else { return 0 };
        self.host.last_error = error as u64;
        error as u64
    }

    /// A kernel's failure, once the host has waited for that kernel.
    pub(super) fn known_failure(&self) -> Option<CudaError> {
        self.device.failure.filter(|_| !self.host.unsynchronized)
    }

    pub(super) fn flush_printed(&mut self) -> Step {
        let printed = std::mem::take(&mut self.device.printed);
        self.emit(false, &printed.text)
    }

    fn reset(&mut self) -> Status {
        _ = self.synchronize()?;
        let pc = self.pc();
        for index in 0..self.heap.objects.len() {
            let kinds = [Kind::Device, Kind::Managed, Kind::Pinned];
            _ = self.heap.release(Pointer::to(crate::memory::Region::Heap, index), &kinds, pc);
        }
        (self.device.failure, self.host.last_error) = (None, 0);
        Ok(Ok(()))
    }

    fn device_bytes(&self) -> u64 {
        let on_device =
            self.heap.objects.iter().filter(|it| matches!(it.kind, Kind::Device | Kind::Managed));
        on_device.map(|object| u64::from(object.buffer.size())).sum()
    }

    fn cuda_allocate(&mut self, kind: Kind, result: u64, bytes: u64) -> Status {
        if bytes > self.settings.gpu.memory_bytes {
            return Ok(Err(CudaError::MemoryAllocation));
        }
        let pointer = if bytes == 0 { Pointer(0) } else { self.allocate(kind, bytes, false)? };
        self.put(result, &pointer.0.to_le_bytes()).map(Ok)
    }

    fn cuda_free(&mut self, pointer: Pointer, kinds: &[Kind]) -> Status {
        let (status, pc) = (self.synchronize()?, self.pc());
        let released = |()| {
            self.heap
                .release(pointer, kinds, pc)
                .map_err(|problem| self.refuse(pointer, problem, 0, true))
        };
        Ok(status
            .and_then(released)
            .inspect(|()| _ = self.observer.on(&Event::Freed(pointer.object()))))
    }

    /// Reports an argument that CUDA only answers with an error code.
    fn refuse(
        &mut self,
        pointer: Pointer,
        problem: Problem,
        bytes: u64,
        writes: bool,
    ) -> CudaError {
        self.bad_access(pointer, problem, bytes, writes);
        CudaError::InvalidValue
    }

    fn is_symbol(&mut self, pointer: Pointer) -> bool {
        let is_on_device = |kind| matches!(kind, Kind::Device | Kind::Constant | Kind::Managed);
        let is_symbol = self
            .heap
            .object(pointer)
            .is_some_and(|it| it.made_at.is_none() && is_on_device(it.kind));
        if !is_symbol {
            self.fault(finding::Kind::BadPointer, &|| {
                let message = "The symbol of this copy is not a `__device__` or `__constant__` variable, so nothing is copied.";
                Explanation::new(message, "Give the variable by its plain name, without `&` or quotes. For memory from `cudaMalloc`, use `cudaMemcpy`.")
            });
        }
        is_symbol
    }

    /// Checks a range on either side, and tells whether it is in the GPU's own memory.
    fn check_range(
        &mut self,
        pointer: Pointer,
        bytes: u64,
        writes: bool,
        must_be_on_device: bool,
    ) -> Result<bool, CudaError> {
        let object =
            self.heap.object(pointer).filter(|it| !matches!(it.kind, Kind::Host | Kind::Literal));
        let checked = match object {
            Some(object) if let Some(at) = object.freed_at => Err(Problem::Freed(at)),
            Some(object)
                if pointer.offset() >= 0
                    && bytes.saturating_add(pointer.offset() as u64)
                        <= object.buffer.size().into() =>
            {
                return Ok(object.kind != Kind::Pinned);
            }
            Some(_) => Err(Problem::OutOfBounds),
            None => self.view().range(pointer, bytes, 0, writes).map(drop),
        };
        checked.map_err(|problem| self.refuse(pointer, problem, bytes, writes))?;
        if must_be_on_device {
            self.fault(finding::Kind::BadPointer, &|| {
                let role = if writes { "destination" } else { "source" };
                let message = format!("The {role} of this call should be GPU memory, but it is host memory. CUDA returns an error and does nothing.");
                Explanation::new(message, "The destination comes first. Check the order of the pointers, and the direction.")
            });
            return Err(CudaError::InvalidValue);
        }
        Ok(false)
    }

    fn cuda_copy(
        &mut self,
        to: Pointer,
        from: Pointer,
        bytes: u64,
        direction: u64,
        // A plain `cudaMemcpy` has none.
        asynchronous_stream: Option<u64>,
    ) -> Status {
        let is_on_device = |pointer| {
            self.heap
                .object(pointer)
                .is_some_and(|it| matches!(it.kind, Kind::Device | Kind::Constant))
        };
        let will_wait = asynchronous_stream.is_none() && !(is_on_device(to) && is_on_device(from));
        let Ok(stream) = self.stream(asynchronous_stream.unwrap_or(0)) else {
            return Ok(Err(CudaError::InvalidResourceHandle));
        };
        self.drain(will_wait && !self.device.streams.can_overlap())?;
        if direction > DEFAULT_DIRECTION {
            return Ok(Err(CudaError::InvalidMemcpyDirection));
        } else if bytes == 0 {
            return Ok(Ok(()));
        }
        let sides = self
            .check_range(to, bytes, true, matches!(direction, HOST_TO_DEVICE | DEVICE_TO_DEVICE))
            .and_then(|to_device| {
                Ok((
                    to_device,
                    self.check_range(
                        from,
                        bytes,
                        false,
                        matches!(direction, DEVICE_TO_HOST | DEVICE_TO_DEVICE),
                    )?,
                ))
            });
        let (to_device, from_device) = match sides {
            Ok(sides) => sides,
            Err(error) => return Ok(Err(error)),
        };
        if self.device.failure.is_none() {
            self.copy(to, from, bytes);
        }
        let (engine, nanoseconds) = match (to_device, from_device) {
            (true, true) if !will_wait => (Engine::Compute, self.memory_time(2 * bytes)),
            (true, _) => (Engine::Upload, COPY_NS + bytes / BUS_BYTES_PER_NS),
            (false, _) => (Engine::Download, COPY_NS + bytes / BUS_BYTES_PER_NS),
        };
        // A copy back to memory that is not pinned blocks, whatever it is called.
        let blocks = will_wait || !to_device && !self.is_common(to);
        self.transfer(stream, (engine, nanoseconds), &[(to, true), (from, false)], bytes, blocks);
        if blocks { self.synchronize_stream(stream as u64) } else { Ok(Ok(())) }
    }

    fn cuda_fill(&mut self, to: Pointer, byte: u8, bytes: u64, stream: u64) -> Status {
        self.drain(false)?;
        Ok(self.stream(stream).and_then(|stream| {
            self.check_range(to, bytes, true, true)?;
            self.buffer(to).fill(to.offset() as u32, bytes as u32, byte);
            self.extra_work += bytes / 64;
            // CUDA waits for the fill of memory that the host can use too.
            let is_awaited = stream == 0 && self.is_common(to);
            self.transfer(
                stream,
                (Engine::Compute, self.memory_time(bytes)),
                &[(to, true)],
                bytes,
                is_awaited,
            );
            Ok(())
        }))
    }

    /// How long the GPU's memory needs for this many bytes.
    fn memory_time(&self, bytes: u64) -> u64 {
        let gpu = &self.settings.gpu;
        super::launch::START_NS + gpu.nanoseconds((bytes as f64 / gpu.bytes_per_cycle()) as u64)
    }

    /// Puts a copy or a fill in a stream. Each range is a start, and whether it is written.
    fn transfer(
        &mut self,
        stream: usize,
        (engine, nanoseconds): (Engine, u64),
        ranges: &[(Pointer, bool)],
        bytes: u64,
        is_awaited: bool,
    ) {
        let (now, pc, streams) = (self.now(), self.pc(), &mut self.device.streams);
        let (work, start) = &streams.start(stream, engine, &now);
        streams.spend(stream, engine, nanoseconds);
        let has_streams = streams.can_overlap();
        let is_contested = |kind: Kind| {
            kind.is_common() || has_streams && matches!(kind, Kind::Device | Kind::Constant)
        };
        for &(pointer, writes) in ranges
            .iter()
            .filter(|it| self.heap.object(it.0).is_some_and(|it| is_contested(it.kind)))
        {
            self.host.unsynchronized |= !is_awaited;
            self.observer.on(&Event::Copied {
                pc,
                pointer,
                bytes,
                writes,
                work: *work,
                start,
                is_awaited,
                heap: self.heap,
            });
        }
    }
}
