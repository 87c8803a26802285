//! The part of the C library that is not written in the language itself.

use warpscope_lang::intrinsic::LibraryFunction;

use super::rand;
use super::{ABORTED, Halt, HostContext, HostResult, WHO};
use crate::code::{LibraryCall, RegisterRows};
use crate::explain;
use crate::finding::FindingKind;
use crate::memory::{self, Pointer};

/// The first `N` arguments of a call, with zeros for those that it does not have.
pub fn leading<const N: usize>(arguments: &[u64]) -> [u64; N] {
    std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0))
}

impl HostContext<'_> {
    /// Runs a library function, and gives its result.
    pub(super) fn library(
        &mut self,
        call: &LibraryCall,
        arguments: &[u64],
        passed: RegisterRows,
    ) -> HostResult<u64> {
        use LibraryFunction::*;
        Ok(match (call.function, leading::<3>(arguments)) {
            (Rand, _) => self.host.rand.next().into(),
            (Srand, [seed, ..]) => {
                self.host.rand = rand::Rand::new(seed as u32);
                0
            }
            (Printf | Fprintf | Sprintf | Snprintf, _) => self.print(call, arguments)?,
            (Strtod, [text, end, _]) => self.parse_double(text, end)?.to_bits(),
            (Nanoseconds, [sleep_ns, ..]) => self.sleep_and_read_clock(sleep_ns),

            (AssertFailed, [condition, ..]) => {
                let condition = self.read_text(Pointer(condition), usize::MAX)?;
                return self
                    .crash(FindingKind::Assert, ABORTED, &|| explain::assertion(&condition, WHO));
            }
            (Throw, _) => return self.stop(&explain::uncaught_exception),
            (Exit, [code, ..]) => return Err(Halt::Exit((code as u8).into())),

            (Malloc, [bytes, ..]) => self.allocate(memory::MemoryKind::Host, bytes, false)?.0,
            (Calloc, [count, size, _]) => {
                self.allocate(memory::MemoryKind::Host, count.saturating_mul(size), true)?.0
            }
            (Realloc, [old, bytes, _]) => self.reallocate(Pointer(old), bytes)?.0,
            (Free, [pointer, ..]) => self.free(Pointer(pointer)).map(|()| 0)?,
            (AllocationSize, [pointer, ..]) => self.heap.size_of(Pointer(pointer)),
            (Memmove | Memset, [to, _, 0]) => to,
            (Memmove, [to, from, bytes]) => {
                self.touch(Pointer(from), bytes, false, false)?;
                self.touch(Pointer(to), bytes, true, false)?;
                self.copy(Pointer(to), Pointer(from), bytes);
                to
            }
            (Memset, [to, byte, bytes]) => {
                let (buffer, offset) = self.touch(Pointer(to), bytes, true, false)?;
                buffer.fill(offset, bytes as u32, byte as u8);
                self.extra_work += bytes / 64;
                to
            }

            (File(call), _) => self.file_call(call, arguments)?,
            (Capture(call), _) => {
                let outcome = self.capture_call(call, arguments);
                self.status_of(outcome)?
            }
            (Cuda(call), _) => self.runtime(call, arguments)?,
            (CudaLaunch, _) => self.launch_by_call(passed)?,
            (CudaPassSymbol, _) => {
                self.fault(FindingKind::BadPointer, &explain::symbol_as_argument);
                0
            }
            (Trap | RequireCooperativeLaunch | Device(_), _) => {
                unreachable!("lowering refuses these on the host")
            }
        })
    }

    fn sleep_and_read_clock(&mut self, sleep_ns: u64) -> u64 {
        if self.settings.has_steady_clocks {
            return 1000 * self.host.instructions;
        }
        self.host.waited_ns += sleep_ns;
        self.host.now_ns()
    }

    /// Carries out `printf` or one of its relatives, and gives the length of the whole text.
    fn print(&mut self, call: &LibraryCall, arguments: &[u64]) -> HostResult<u64> {
        let before_format = match call.function {
            LibraryFunction::Printf => 0,
            LibraryFunction::Snprintf => 2,
            _ => 1,
        };
        let text =
            self.formatted(&arguments[before_format..], &call.parameters[before_format..])?;
        match (call.function, &arguments[..before_format]) {
            (LibraryFunction::Fprintf, &[stream]) => _ = self.write_stream(stream, &text)?,
            (_, &[buffer]) => self.store_text(buffer, u64::MAX, &text)?,
            (_, &[buffer, size]) => self.store_text(buffer, size, &text)?,
            _ => self.emit(false, &text)?,
        }
        Ok(text.len() as u64)
    }

    pub(super) fn allocate(
        &mut self,
        kind: memory::MemoryKind,
        bytes: u64,
        zeroed: bool,
    ) -> HostResult<Pointer> {
        let pc = self.pc();
        if let Some(pointer) = self.heap.allocate(kind, bytes, zeroed, pc) {
            return Ok(pointer);
        }
        let in_use = self.heap.bytes;
        self.stop(&|| explain::too_much_memory(bytes, in_use))
    }

    fn reallocate(&mut self, old: Pointer, bytes: u64) -> HostResult<Pointer> {
        let new = self.allocate(memory::MemoryKind::Host, bytes, false)?;
        if old.offset() == 0
            && let Some(object) = self.heap.object(old)
        {
            let kept = bytes.min(object.buffer.size().into());
            self.copy(new, old, kept);
        }
        self.free(old)?;
        Ok(new)
    }

    fn free(&mut self, pointer: Pointer) -> HostResult {
        self.unpin(pointer);
        let pc = self.pc();
        self.heap.release(pointer, &[memory::MemoryKind::Host], pc).map_err(|problem| {
            self.bad_access(pointer, problem, 0, true);
            Halt::Exit(ABORTED)
        })
    }
}
