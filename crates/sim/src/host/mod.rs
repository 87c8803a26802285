//! The host: one thread that runs `main`, with the C library and the CUDA runtime.

mod access;
mod allocations;
mod attributes;
mod batch;
mod capture;
mod copies;
mod events;
mod execute;
mod files;
mod folder;
mod inner_loop;
mod launch;
mod libc;
mod library_time;
mod limits;
mod rand;
mod runtime;
mod streams;
mod text;

use rustc_hash::FxHashMap;
use warpscope_lang::ir::FunctionId;
use warpscope_lang::types::Type;

use self::capture::Captures;
use self::events::EventHandles;
use self::folder::Folder;
use self::limits::DeviceLimits;
use self::rand::Rand;
use self::streams::StreamHandles;
use crate::code::{Code, Pc, Processor, RegisterRows};
use crate::device::Device;
use crate::event::Observer;
use crate::exec::{CallPosition, Calls, Registers, Threads, UndefinedMark, UndefinedUse};
use crate::explain;
use crate::finding::{Explanation, FindingKind};
use crate::memory::{self, Heap, Pointer, ReachableMemory};
use crate::settings::Settings;

const STACK_BYTES: u64 = 256 << 20;
/// What messages call the host's thread.
const WHO: &str = "the host";
/// The exit codes that a shell reports for a crash, an abort and a division by zero.
const CRASHED: i32 = 139;
const ABORTED: i32 = 134;
const DIVIDED_BY_ZERO: i32 = 136;
/// How many simple instructions the modelled host runs in a nanosecond.
const INSTRUCTIONS_PER_NS: u64 = 4;

/// Why the host cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The GPU must finish its queue first. The instruction then runs again.
    Wait,
    /// The same, in a call that then counts as having waited for the GPU.
    Synchronize,
    /// The host polls memory, so the GPU should get as far as it can.
    Poll,
    /// Standard input must be given more. The instruction then runs again.
    Input,
    Exit(i32),
    /// A limit of the simulator was reached and reported.
    Stopped,
}

/// The outcome of some work that may halt the host.
type HostResult<T = ()> = Result<T, Halt>;

/// What the program has printed.
#[derive(Clone, Default)]
pub struct ProgramOutput {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// The state of the host's thread, and of the libraries that it calls.
#[derive(Clone, Default)]
pub struct Host {
    threads: Threads<1>,
    at: CallPosition,
    calls: Calls<1>,
    batching: inner_loop::Batching,
    scratch: batch::BatchScratch,
    instructions: u64,
    /// Modelled time spent on anything but instructions.
    waited_ns: u64,
    rand: Rand,
    /// The code that `cudaGetLastError` would return.
    last_error: u64,
    pub launches: u32,
    /// The GPU has work that the host has not waited for.
    unsynchronized: bool,
    /// A call has returned the error of a kernel that failed.
    knows_of_failure: bool,
    /// The call that is running has let the GPU get as far as it can.
    has_polled: bool,
    streams: StreamHandles,
    events: EventHandles,
    captures: Captures,
    pub folder: Folder,
    limits: DeviceLimits,
    /// The objects that `cudaHostRegister` has pinned.
    registered: Vec<Pointer>,
    /// The estimate for the next launch, if that is a library's.
    library_ns: Option<u64>,
    /// Dynamic shared memory that kernels have opted in to.
    allowed_shared: FxHashMap<FunctionId, u32>,
}

impl Host {
    pub fn new(code: &Code, heap: &mut Heap, settings: &Settings) -> Self {
        let mut host = Self { folder: Folder::new(settings), ..Self::default() };
        let Some(entry) = code.function(code.program.entry, Processor::Host) else { return host };

        let argc = settings.arguments.len() as u32;
        let argv = store_arguments(heap, &settings.arguments, entry.entry).0;
        _ = host.threads.enter(entry, 0, u64::MAX);
        host.threads.rows[..3].copy_from_slice(&[[argc], [argv as u32], [(argv >> 32) as u32]]);
        host.at.pc = entry.entry;
        host
    }

    /// The instruction that the user would say is running.
    pub fn user_pc(&self, code: &Code) -> Pc {
        self.calls.user_pc(self.at, 1, code)
    }

    /// The instruction that is running, and then each call that led to it.
    pub fn calls_outwards<'a>(&'a self, code: &'a Code) -> impl Iterator<Item = Pc> + 'a {
        self.calls.outwards(self.at, 1, code).map(|position| position.pc)
    }

    /// The modelled time since the program started.
    fn now_ns(&self) -> u64 {
        self.instructions / INSTRUCTIONS_PER_NS + self.waited_ns
    }

    fn wait_until(&mut self, time_ns: u64) {
        self.waited_ns += time_ns.saturating_sub(self.now_ns());
    }
}

/// Puts the program's arguments on the heap, and gives `argv`.
fn store_arguments(heap: &mut Heap, arguments: &[String], at: Pc) -> Pointer {
    let mut pointers = Vec::new();
    for argument in arguments {
        let pointer = store_terminated(heap, argument.as_bytes(), at);
        pointers.extend(pointer.0.to_le_bytes());
    }
    store_terminated(heap, &pointers, at)
}

/// Allocates a copy of some bytes, with enough zeros after it to end a string or a list of
/// pointers. Gives null if there is no room.
fn store_terminated(heap: &mut Heap, bytes: &[u8], at: Pc) -> Pointer {
    let size = (bytes.len() + size_of::<Pointer>()) as u64;
    let Some(pointer) = heap.allocate(memory::MemoryKind::Host, size, true, at) else {
        return Pointer(0);
    };
    heap.objects[pointer.object()].buffer.write(0, bytes);
    pointer
}

/// The host, with everything that it can reach.
pub struct HostContext<'a> {
    pub host: &'a mut Host,
    pub code: &'a Code,
    pub settings: &'a Settings,
    pub heap: &'a mut Heap,
    pub device: &'a mut Device,
    pub output: &'a mut ProgramOutput,
    pub observer: &'a mut dyn Observer,
    /// Work beyond single instructions, such as large copies.
    pub extra_work: u64,
}

impl HostContext<'_> {
    fn pc(&self) -> Pc {
        self.host.user_pc(self.code)
    }

    fn registers(&mut self) -> Registers<'_, 1> {
        self.host.threads.registers(self.host.at.base, &[])
    }

    fn view(&mut self) -> ReachableMemory<'_> {
        ReachableMemory::of_host(self.heap, &mut self.host.threads.stack)
    }

    fn fault(&mut self, kind: FindingKind, explain: &dyn Fn() -> Explanation) {
        let pc = self.pc();
        self.observer.fault(kind, &[pc], explain);
    }

    /// Reports a fault that ends the program.
    fn crash<T>(
        &mut self,
        kind: FindingKind,
        exit_code: i32,
        explain: &dyn Fn() -> Explanation,
    ) -> HostResult<T> {
        self.fault(kind, explain);
        Err(Halt::Exit(exit_code))
    }

    /// Reports a limit of the simulator, which ends the run.
    fn stop<T>(&mut self, explain: &dyn Fn() -> Explanation) -> HostResult<T> {
        self.fault(FindingKind::Limit, explain);
        Err(Halt::Stopped)
    }

    fn overflow(&mut self) -> HostResult {
        self.stop(&|| explain::stack_overflow(WHO))
    }

    /// Reports an argument that was never given a value.
    fn check_arguments(&mut self, arguments: RegisterRows, parameters: &[Type]) {
        let marks = &self.host.threads.marks;
        if let Some(mark) = marks.in_arguments(arguments.first, parameters, self.host.at.base, 1) {
            self.use_undefined(UndefinedUse::Argument, mark);
        }
    }

    fn use_undefined(&mut self, how: UndefinedUse, mark: UndefinedMark) {
        let code = self.code;
        let at = self.pc();
        let origin = if code.span(mark.origin).is_builtin() { at } else { mark.origin };
        self.observer.fault(explain::undefined_kind(code, origin), &[origin, at], &|| {
            explain::undefined(code, origin, at, how, WHO)
        });
    }
}
