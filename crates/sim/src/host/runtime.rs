//! The CUDA runtime: which function carries out each call, and how errors are kept.

use warpscope_lang::intrinsic::Runtime;

use super::copies::{Rectangle, Transfer};
use super::library_time::LibraryWork;
use super::{Halt, Process, Step, attributes};
use crate::bus::SMALL_CALL_NS;
use crate::code::Processor;
use crate::error::CudaError;
use crate::finding::{self, Explanation};
use crate::gpu::{DEFAULT_SHARED_BYTES, MAX_BLOCK_THREADS};
use crate::memory::{Kind, Pointer};

/// Why a call ends without having done its job.
pub enum Failure {
    Returns(CudaError),
    Halts(Halt),
}

pub type Status<T = ()> = Result<T, Failure>;

impl From<CudaError> for Failure {
    fn from(error: CudaError) -> Self {
        Self::Returns(error)
    }
}

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        Self::Halts(halt)
    }
}

/// The simulator's own work for a call, counted in host instructions.
const CALL_WORK: u64 = 100;

impl Process<'_> {
    /// Makes a call, and gives its result.
    pub(super) fn runtime(&mut self, call: Runtime, arguments: &[u64]) -> Step<u64> {
        self.extra_work += CALL_WORK;
        let outcome = self.call_runtime(call, arguments);
        self.status_of(outcome)
    }

    /// What a call returns, unless the host must halt.
    pub(super) fn status_of(&mut self, outcome: Status<u64>) -> Step<u64> {
        match outcome {
            Ok(value) => Ok(value),
            Err(Failure::Returns(error)) => Ok(self.note(Err(error))),
            Err(Failure::Halts(halt)) => Err(halt),
        }
    }

    fn call_runtime(&mut self, call: Runtime, arguments: &[u64]) -> Status<u64> {
        let [a, b, c, d, e, f, g] =
            std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0));
        // Only the asynchronous form of a copy or a fill has a stream, as its last argument.
        let stream_at = |index: usize| arguments.get(index).copied();
        if let Some(failure) = self.known_failure().filter(|_| needs_working_gpu(call)) {
            return Err(failure.into());
        }
        if self.host.captures.is_active() && self.intercept(call, arguments)? {
            return Ok(0);
        }
        match call {
            Runtime::GetLastError => return Ok(self.last_error(true)),
            Runtime::PeekAtLastError => return Ok(self.last_error(false)),
            Runtime::Succeed => {}
            Runtime::Refuse => {
                let error = CudaError::from_repr(a as usize).unwrap_or(CudaError::InvalidValue);
                let problem = self.read_text(Pointer(b), usize::MAX)?;
                return Err(self.misuse(error, &String::from_utf8_lossy(&problem)));
            }
            Runtime::NoSuchDevice => return Err(CudaError::InvalidDevice.into()),
            Runtime::DeviceAttribute => return Ok(attributes::attribute(&self.settings.gpu, a)),
            Runtime::MemoryInUse => {
                self.extra_work += self.heap.objects.len() as u64;
                return Ok(self.device_bytes());
            }
            Runtime::MostThreads => return Ok(self.most_threads(Pointer(a))),
            Runtime::KernelRegisters => {
                return Ok(self.demand(self.kernel(Pointer(a))?, 1, 0).registers.into());
            }
            Runtime::KernelSharedBytes => {
                return Ok(self.demand(self.kernel(Pointer(a))?, 1, 0).shared_bytes.into());
            }
            Runtime::LibraryWork => {
                let work = LibraryWork { bytes: a, multiply_adds: b, number_bytes: c };
                self.host.library_ns = Some(work.nanoseconds(&self.settings.gpu));
            }
            Runtime::MemoryType => return Ok(self.memory_type(Pointer(a))),
            Runtime::DeviceName => {
                self.put(a, format!("Simulated {}\0", self.settings.gpu.title).as_bytes())?
            }
            Runtime::DeviceReset => self.reset()?,
            Runtime::SetLimit => self.set_limit(a, b)?,
            Runtime::GetLimit => self.get_limit(a, b)?,
            Runtime::Synchronize => self.synchronize()?,

            Runtime::Malloc => self.cuda_allocate(Kind::Device, a, b)?,
            Runtime::MallocManaged => self.allocate_managed(a, b, c)?,
            Runtime::MallocHost => self.allocate_pinned(a, b, c)?,
            Runtime::MallocAsync => {
                self.given_stream(c)?;
                self.cuda_allocate(Kind::Device, a, b)?
            }
            Runtime::Free => self.cuda_free(Pointer(a), &[Kind::Device, Kind::Managed])?,
            Runtime::FreeHost => self.cuda_free(Pointer(a), &[Kind::Pinned])?,
            Runtime::FreeAsync => self.free_in_stream(Pointer(a), b)?,
            Runtime::HostGetDevicePointer => self.map_pinned(a, Pointer(b), c)?,
            Runtime::HostRegister => self.register(Pointer(a), b)?,
            Runtime::HostUnregister => self.unregister(Pointer(a))?,
            Runtime::SymbolAddress => {
                let address = self.symbol(Pointer(b))?;
                self.put(a, &address.0.to_le_bytes())?
            }
            Runtime::SymbolSize => {
                let address = self.symbol(Pointer(b))?;
                self.put(a, &self.heap.size_of(address).to_le_bytes())?
            }
            Runtime::Prefetch => self.prefetch(Pointer(a), b, c as i32, d)?,
            Runtime::Advise => self.check_managed(Pointer(a), b)?,

            Runtime::Memcpy => {
                let [to, from] = [a, b].map(|start| Rectangle::line(Pointer(start), c));
                self.cuda_copy(Transfer { to, from, direction: d, stream: stream_at(4) })?
            }
            Runtime::Memcpy2D => {
                let to = Rectangle { start: Pointer(a), pitch: b, width: e, height: f };
                let from = Rectangle { start: Pointer(c), pitch: d, ..to };
                self.cuda_copy(Transfer { to, from, direction: g, stream: stream_at(7) })?
            }
            Runtime::MemcpyToSymbol | Runtime::MemcpyFromSymbol if c == 0 => {}
            Runtime::MemcpyToSymbol => {
                let to = Rectangle::line(self.symbol(Pointer(a))?.plus(d as i64), c);
                let from = Rectangle::line(Pointer(b), c);
                self.copy_symbol(Transfer { to, from, direction: e, stream: stream_at(5) }, true)?
            }
            Runtime::MemcpyFromSymbol => {
                let to = Rectangle::line(Pointer(a), c);
                let from = Rectangle::line(self.symbol(Pointer(b))?.plus(d as i64), c);
                self.copy_symbol(Transfer { to, from, direction: e, stream: stream_at(5) }, false)?
            }
            Runtime::Memset => {
                self.cuda_fill(Rectangle::line(Pointer(a), c), b as u8, stream_at(3))?
            }
            Runtime::Memset2D => {
                let to = Rectangle { start: Pointer(a), pitch: b, width: d, height: e };
                self.cuda_fill(to, c as u8, stream_at(5))?
            }

            Runtime::StreamCreate => self.create_stream(a, b)?,
            Runtime::StreamDestroy => self.destroy_stream(a)?,
            Runtime::StreamQuery => self.query_stream(a)?,
            Runtime::StreamWaitEvent => self.hold_stream_for_event(a, b, c)?,
            Runtime::StreamSynchronize => {
                let stream = self.given_stream(a)?;
                self.drain_to_await(stream)?;
                self.spend(SMALL_CALL_NS);
                self.synchronize_stream(stream)?
            }
            Runtime::EventCreate => self.create_event(a, b)?,
            Runtime::EventDestroy => self.destroy_event(a)?,
            Runtime::EventRecord => self.record_event(a, b)?,
            Runtime::EventQuery => self.query_event(a)?,
            Runtime::EventSynchronize => self.synchronize_event(a)?,
            Runtime::EventElapsedTime => self.elapsed_time(a, b, c)?,

            Runtime::AllowSharedMemory => {
                let problem = "a block of this GPU cannot have that much shared memory";
                self.allow_shared_memory(Pointer(a), b)
                    .map_err(|error| self.misuse(error, problem))?
            }
            Runtime::Occupancy => self.count_resident_blocks(a, Pointer(b), c as i32, d)?,
        }
        Ok(0)
    }

    /// Keeps an error for `cudaGetLastError`, and gives its code.
    pub(super) fn note(&mut self, status: Result<(), CudaError>) -> u64 {
        let Err(error) = status else { return 0 };
        // That work is not finished yet is an answer, and no error.
        if error != CudaError::NotReady {
            self.host.last_error = error as u64;
        }
        error as u64
    }

    fn last_error(&mut self, clears: bool) -> u64 {
        if clears { std::mem::take(&mut self.host.last_error) } else { self.host.last_error }
    }

    /// Reports a mistake that CUDA only answers with an error code.
    pub(super) fn misuse(&mut self, error: CudaError, problem: &str) -> Failure {
        let call = self.code.quote(self.pc());
        self.fault(finding::Kind::InvalidCall, &|| {
            Explanation::new(
                format!(
                    "`{call}` does nothing: {problem}. CUDA only returns `cudaError{error:?}`."
                ),
                "Check the status that every CUDA call returns.",
            )
        });
        error.into()
    }

    pub(super) fn unknown_handle(&mut self, noun: &str) -> Failure {
        let problem = format!("its {noun} was never created, or has been destroyed");
        self.misuse(CudaError::InvalidResourceHandle, &problem)
    }

    /// A kernel's failure, once the host has waited for the GPU since.
    pub(super) fn known_failure(&self) -> Option<CudaError> {
        self.device.failure.filter(|_| self.host.knows_of_failure)
    }

    pub(super) fn flush_printed(&mut self) -> Step {
        let printed = std::mem::take(&mut self.device.printed);
        self.emit(false, &printed.text)
    }

    fn count_resident_blocks(
        &mut self,
        result: u64,
        kernel: Pointer,
        threads: i32,
        shared: u64,
    ) -> Status {
        if threads <= 0 {
            return Err(self.misuse(CudaError::InvalidValue, "a block needs at least one thread"));
        }
        let id = self.kernel(kernel)?;
        let fixed = self.code.function(id, Processor::Device).map_or(0, |it| it.shared_bytes);
        let allowed = self.host.allowed_shared.get(&id).copied();
        let is_too_large = threads as u32 > MAX_BLOCK_THREADS
            || shared > allowed.unwrap_or(DEFAULT_SHARED_BYTES.saturating_sub(fixed)).into();
        if is_too_large {
            return Ok(self.put(result, &0u32.to_le_bytes())?);
        }
        Ok(self.report_occupancy(result, kernel, threads as u64, shared)??)
    }

    /// The most threads that a block of a kernel can have.
    fn most_threads(&self, kernel: Pointer) -> u64 {
        let bound =
            self.kernel(kernel).ok().and_then(|id| self.code.program.functions[id].max_threads);
        bound.unwrap_or(MAX_BLOCK_THREADS).into()
    }
}

/// After a kernel has failed, all calls return its error, except those that only look something up.
fn needs_working_gpu(call: Runtime) -> bool {
    use Runtime::*;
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
