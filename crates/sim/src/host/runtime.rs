//! The CUDA runtime: which function carries out each call, and how errors are kept.

use warpscope_lang::intrinsic::RuntimeCall;

use super::capture::stream_argument;
use super::copies::{CopyRequest, Rectangle};
use super::libc::leading;
use super::{Halt, HostContext, HostResult, attributes, library_time};
use crate::bus::SMALL_CALL_NS;
use crate::error::CudaError;
use crate::finding::{self, Explanation};
use crate::memory::{MemoryKind, Pointer};

/// Why a call ends without having done its job.
pub enum CallFailure {
    Returns(CudaError),
    Halts(Halt),
}

/// The outcome of a call of the runtime.
pub type CallResult<T = ()> = Result<T, CallFailure>;

impl From<CudaError> for CallFailure {
    fn from(error: CudaError) -> Self {
        Self::Returns(error)
    }
}

impl From<Halt> for CallFailure {
    fn from(halt: Halt) -> Self {
        Self::Halts(halt)
    }
}

/// The simulator's own work for a call, counted in host instructions.
const CALL_WORK: u64 = 100;

impl HostContext<'_> {
    /// Makes a call, and gives its result.
    pub(super) fn runtime(&mut self, call: RuntimeCall, arguments: &[u64]) -> HostResult<u64> {
        self.extra_work += CALL_WORK;
        let outcome = self.call_runtime(call, arguments);
        self.status_of(outcome)
    }

    /// What a call returns, unless the host must halt.
    pub(super) fn status_of(&mut self, outcome: CallResult<u64>) -> HostResult<u64> {
        match outcome {
            Ok(value) => Ok(value),
            Err(CallFailure::Returns(error)) => Ok(self.note(Err(error))),
            Err(CallFailure::Halts(halt)) => Err(halt),
        }
    }

    fn call_runtime(&mut self, call: RuntimeCall, arguments: &[u64]) -> CallResult<u64> {
        if let Some(failure) = self.known_failure()
            && needs_working_gpu(call)
        {
            return Err(failure.into());
        }
        if self.host.captures.is_active() && self.intercept(call, arguments)? {
            return Ok(0);
        }
        self.dispatch(call, arguments)
    }

    /// The table of all calls. A call that gives no value of its own gives `cudaSuccess`.
    fn dispatch(&mut self, call: RuntimeCall, arguments: &[u64]) -> CallResult<u64> {
        use RuntimeCall::*;
        // Only the asynchronous form of a copy or a fill has a stream, as its last argument.
        let stream = stream_argument(call).and_then(|index| arguments.get(index).copied());
        match (call, leading::<7>(arguments)) {
            (GetLastError, _) => return Ok(self.last_error(true)),
            (PeekAtLastError, _) => return Ok(self.last_error(false)),
            (Succeed, _) => {}
            (Refuse, [error, problem, ..]) => {
                let error = CudaError::from_repr(error as usize).unwrap_or(CudaError::InvalidValue);
                let problem = self.read_text(Pointer(problem), usize::MAX)?;
                return Err(self.misuse(error, &String::from_utf8_lossy(&problem)));
            }

            (NoSuchDevice, _) => return Err(CudaError::InvalidDevice.into()),
            (DeviceAttribute, [number, ..]) => {
                return Ok(attributes::attribute(&self.settings.gpu, number));
            }
            (DeviceName, [result, ..]) => {
                self.put(result, format!("Simulated {}\0", self.settings.gpu.title).as_bytes())?
            }
            (DeviceReset, _) => self.reset()?,
            (SetLimit, [limit, bytes, ..]) => self.set_limit(limit, bytes)?,
            (GetLimit, [result, limit, ..]) => self.get_limit(result, limit)?,
            (Synchronize, _) => self.synchronize()?,

            (Malloc, [result, bytes, ..]) => {
                self.cuda_allocate(MemoryKind::Device, result, bytes)?
            }
            (MallocManaged, [result, bytes, flags, ..]) => {
                self.allocate_managed(result, bytes, flags)?
            }
            (MallocHost, [result, bytes, flags, ..]) => {
                self.allocate_pinned(result, bytes, flags)?
            }
            (MallocAsync, [result, bytes, stream, ..]) => {
                self.given_stream(stream)?;
                self.cuda_allocate(MemoryKind::Device, result, bytes)?
            }
            (Free, [start, ..]) => {
                self.cuda_free(Pointer(start), &[MemoryKind::Device, MemoryKind::Managed])?
            }
            (FreeHost, [start, ..]) => self.cuda_free(Pointer(start), &[MemoryKind::Pinned])?,
            (FreeAsync, [start, stream, ..]) => self.free_in_stream(Pointer(start), stream)?,
            (HostGetDevicePointer, [result, host, flags, ..]) => {
                self.map_pinned(result, Pointer(host), flags)?
            }
            (HostRegister, [start, bytes, ..]) => self.register(Pointer(start), bytes)?,
            (HostUnregister, [start, ..]) => self.unregister(Pointer(start))?,
            (MemoryInUse, _) => {
                self.extra_work += self.heap.objects.len() as u64;
                return Ok(self.device_bytes());
            }
            (MemoryType, [pointer, ..]) => return Ok(self.memory_type(Pointer(pointer))),
            (SymbolAddress, [result, symbol, ..]) => {
                let address = self.symbol(Pointer(symbol))?;
                self.put(result, &address.0.to_le_bytes())?
            }
            (SymbolSize, [result, symbol, ..]) => {
                let address = self.symbol(Pointer(symbol))?;
                self.put(result, &self.heap.size_of(address).to_le_bytes())?
            }
            (Prefetch, [start, bytes, device, stream, ..]) => {
                self.prefetch(Pointer(start), bytes, device as i32, stream)?
            }
            (Advise, [start, bytes, ..]) => self.check_managed(Pointer(start), bytes)?,

            (Memcpy, [to, from, bytes, direction, ..]) => {
                let to = Rectangle::line(Pointer(to), bytes);
                let from = Rectangle::line(Pointer(from), bytes);
                self.cuda_copy(CopyRequest { to, from, direction, stream })?
            }
            (Memcpy2D, [to, to_pitch, from, from_pitch, width, height, direction]) => {
                let to = Rectangle { start: Pointer(to), pitch: to_pitch, width, height };
                let from = Rectangle { start: Pointer(from), pitch: from_pitch, width, height };
                self.cuda_copy(CopyRequest { to, from, direction, stream })?
            }
            (MemcpyToSymbol | MemcpyFromSymbol, [_, _, 0, ..]) => {}
            (MemcpyToSymbol, [symbol, from, bytes, offset, direction, ..]) => {
                let to = Rectangle::line(self.symbol(Pointer(symbol))?.plus(offset as i64), bytes);
                let from = Rectangle::line(Pointer(from), bytes);
                self.copy_symbol(CopyRequest { to, from, direction, stream }, true)?
            }
            (MemcpyFromSymbol, [to, symbol, bytes, offset, direction, ..]) => {
                let to = Rectangle::line(Pointer(to), bytes);
                let from =
                    Rectangle::line(self.symbol(Pointer(symbol))?.plus(offset as i64), bytes);
                self.copy_symbol(CopyRequest { to, from, direction, stream }, false)?
            }
            (Memset, [to, byte, bytes, ..]) => {
                self.cuda_fill(Rectangle::line(Pointer(to), bytes), byte as u8, stream)?
            }
            (Memset2D, [to, pitch, byte, width, height, ..]) => {
                let to = Rectangle { start: Pointer(to), pitch, width, height };
                self.cuda_fill(to, byte as u8, stream)?
            }

            (StreamCreate, [result, flags, ..]) => self.create_stream(result, flags)?,
            (StreamDestroy, [stream, ..]) => self.destroy_stream(stream)?,
            (StreamQuery, [stream, ..]) => self.query_stream(stream)?,
            (StreamWaitEvent, [stream, event, flags, ..]) => {
                self.hold_stream_for_event(stream, event, flags)?
            }
            (StreamSynchronize, [stream, ..]) => {
                let stream = self.given_stream(stream)?;
                self.drain_to_await(stream)?;
                self.spend(SMALL_CALL_NS);
                self.synchronize_stream(stream)?
            }
            (EventCreate, [result, flags, ..]) => self.create_event(result, flags)?,
            (EventDestroy, [event, ..]) => self.destroy_event(event)?,
            (EventRecord, [event, stream, ..]) => self.record_event(event, stream)?,
            (EventQuery, [event, ..]) => self.query_event(event)?,
            (EventSynchronize, [event, ..]) => self.synchronize_event(event)?,
            (EventElapsedTime, [result, start, end, ..]) => {
                self.elapsed_time(result, start, end)?
            }

            (MostThreads, [kernel, ..]) => return Ok(self.most_threads(Pointer(kernel))),
            (KernelRegisters, [kernel, ..]) => {
                return Ok(self.demand(self.kernel(Pointer(kernel))?, 1, 0).registers.into());
            }
            (KernelSharedBytes, [kernel, ..]) => {
                return Ok(self.demand(self.kernel(Pointer(kernel))?, 1, 0).shared_bytes.into());
            }
            (AllowSharedMemory, [kernel, bytes, ..]) => {
                let problem = "a block of this GPU cannot have that much shared memory";
                self.allow_shared_memory(Pointer(kernel), bytes)
                    .map_err(|error| self.misuse(error, problem))?
            }
            (Occupancy, [result, kernel, threads, shared, ..]) => {
                self.count_resident_blocks(result, Pointer(kernel), threads as i32, shared)?
            }
            (LibraryWork, [bytes, multiply_adds, number_bytes, ..]) => {
                let work = library_time::LibraryWork { bytes, multiply_adds, number_bytes };
                self.host.library_ns = Some(work.nanoseconds(&self.settings.gpu));
            }
        }
        Ok(0)
    }

    /// Keeps an error for `cudaGetLastError`, and gives its code.
    pub(super) fn note(&mut self, status: Result<(), CudaError>) -> u64 {
        let Err(error) = status else { return 0 };
        // `NotReady` answers a query, and is not kept as an error.
        if error != CudaError::NotReady {
            self.host.last_error = error as u64;
        }
        error as u64
    }

    fn last_error(&mut self, clears: bool) -> u64 {
        if clears { std::mem::take(&mut self.host.last_error) } else { self.host.last_error }
    }

    /// Reports a mistake that CUDA only answers with an error code.
    pub(super) fn misuse(&mut self, error: CudaError, problem: &str) -> CallFailure {
        let call = self.code.quote(self.pc());
        self.fault(finding::FindingKind::InvalidCall, &|| {
            Explanation::new(
                format!(
                    "`{call}` does nothing: {problem}. CUDA only returns `cudaError{error:?}`."
                ),
                "Check the status that every CUDA call returns.",
            )
        });
        error.into()
    }

    pub(super) fn unknown_handle(&mut self, noun: &str) -> CallFailure {
        let problem = format!("its {noun} was never created, or has been destroyed");
        self.misuse(CudaError::InvalidResourceHandle, &problem)
    }

    /// A kernel's failure, once the host has waited for the GPU since.
    pub(super) fn known_failure(&self) -> Option<CudaError> {
        self.device.failure.filter(|_| self.host.knows_of_failure)
    }

    pub(super) fn flush_printed(&mut self) -> HostResult {
        let printed = std::mem::take(&mut self.device.printed);
        self.emit(false, &printed.text)
    }
}

/// After a kernel has failed, all calls return its error, except those that only look something up.
fn needs_working_gpu(call: RuntimeCall) -> bool {
    use RuntimeCall::*;
    !matches!(
        call,
        GetLastError
            | PeekAtLastError
            | NoSuchDevice
            | DeviceAttribute
            | DeviceName
            | MemoryInUse
            | MemoryType
            | MostThreads
            | DeviceReset
    )
}
