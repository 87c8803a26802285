//! The part of the C library that is not written in the language itself.

use warpscope_lang::intrinsic::Library;

use super::rand::Rand;
use super::{ABORTED, Halt, Process, Step, WHO};
use crate::code::{LibraryCall, Rows};
use crate::explain;
use crate::finding::{Explanation, Kind};
use crate::memory::{self, MAX_ALLOCATIONS, MAX_BYTES, Pointer};

impl Process<'_> {
    /// Runs a library function, and gives its result.
    pub(super) fn library(
        &mut self,
        call: &LibraryCall,
        arguments: &[u64],
        passed: Rows,
    ) -> Step<u64> {
        let [a, b, c] = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0));
        Ok(match call.function {
            Library::Rand => self.host.rand.next().into(),
            Library::Srand => {
                self.host.rand = Rand::new(a as u32);
                0
            }
            Library::Printf | Library::Fprintf | Library::Sprintf | Library::Snprintf => {
                self.print(call, arguments)?
            }
            Library::AssertFailed => {
                let condition = self.read_text(Pointer(a), usize::MAX)?;
                return self.crash(Kind::Assert, ABORTED, &|| explain::assertion(&condition, WHO));
            }
            Library::Exit => return Err(Halt::Exit((a as u8).into())),
            Library::Malloc => self.allocate(memory::Kind::Host, a, false)?.0,
            Library::Calloc => self.allocate(memory::Kind::Host, a.saturating_mul(b), true)?.0,
            Library::Realloc => {
                let (old, new) = (Pointer(a), self.allocate(memory::Kind::Host, b, false)?);
                if let Some(size) =
                    self.heap.object(old).filter(|_| old.offset() == 0).map(|it| it.buffer.size())
                {
                    self.copy(new, old, b.min(size.into()));
                }
                self.free(old)?;
                new.0
            }
            Library::Free => self.free(Pointer(a)).map(|()| 0)?,
            Library::Memmove | Library::Memset if c == 0 => a,
            Library::Memmove => {
                self.touch(Pointer(b), c, false, false)?;
                self.touch(Pointer(a), c, true, false)?;
                self.copy(Pointer(a), Pointer(b), c);
                a
            }
            Library::Memset => {
                let (buffer, offset) = self.touch(Pointer(a), c, true, false)?;
                buffer.fill(offset, c as u32, b as u8);
                self.extra_work += c / 64;
                a
            }
            Library::AllocationSize => self.heap.size_of(Pointer(a)),
            Library::Throw => {
                let message = "The program throws an exception here. Nothing catches it, so the program aborts.";
                return self.stop(&|| {
                    Explanation::new(message, "Look at the condition that leads to it.")
                });
            }
            Library::Strtod => self.parse_double(a, b)?.to_bits(),
            Library::Nanoseconds if self.settings.has_steady_clocks => {
                1000 * self.host.instructions
            }
            Library::Nanoseconds => {
                self.host.waited_ns += a;
                self.host.now_ns()
            }
            Library::File(call) => self.file_call(call, [a, b, c])?,
            Library::Capture(call) => {
                let outcome = self.capture_call(call, a, b);
                self.status_of(outcome)?
            }
            Library::Cuda(call) => self.runtime(call, arguments)?,
            Library::CudaLaunch => self.launch_by_call(passed)?,
            Library::CudaPassSymbol => {
                self.fault(Kind::BadPointer, &explain::symbol_as_argument);
                0
            }
            Library::Trap | Library::RequireCooperativeLaunch | Library::Device(_) => {
                unreachable!("lowering refuses these on the host")
            }
        })
    }

    /// Gives the length of the whole text.
    fn print(&mut self, call: &LibraryCall, arguments: &[u64]) -> Step<u64> {
        let before_format = match call.function {
            Library::Printf => 0,
            Library::Snprintf => 2,
            _ => 1,
        };
        let text =
            self.formatted(&arguments[before_format..], &call.parameters[before_format..])?;
        match (call.function, &arguments[..before_format]) {
            (Library::Fprintf, &[stream]) => _ = self.write_stream(stream, &text)?,
            (_, &[buffer]) => self.store_text(buffer, u64::MAX, &text)?,
            (_, &[buffer, size]) => self.store_text(buffer, size, &text)?,
            _ => self.emit(false, &text)?,
        }
        Ok(text.len() as u64)
    }

    pub(super) fn allocate(
        &mut self,
        kind: memory::Kind,
        bytes: u64,
        zeroed: bool,
    ) -> Step<Pointer> {
        let pc = self.pc();
        self.heap.allocate(kind, bytes, zeroed, pc).map_or_else(
            || {
                let (wanted, in_use) = (explain::grouped(bytes), explain::grouped(self.heap.bytes));
                self.stop(&|| {
                    let message = format!("This asks for {wanted} bytes with {in_use} in use. Warpscope simulates up to {} GiB, in up to {} allocations at once.", MAX_BYTES >> 30, explain::grouped(MAX_ALLOCATIONS as u64));
                    Explanation::new(message, "Make the problem smaller: the warps behave the same.")
                })
            },
            Ok,
        )
    }

    fn free(&mut self, pointer: Pointer) -> Step {
        self.unpin(pointer);
        let pc = self.pc();
        self.heap.release(pointer, &[memory::Kind::Host], pc).map_err(|problem| {
            self.bad_access(pointer, problem, 0, true);
            Halt::Exit(ABORTED)
        })
    }
}
