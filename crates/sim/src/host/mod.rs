//! The host: one thread that runs `main`, with the C library and the CUDA runtime.

mod access;
mod allocations;
mod attributes;
mod batch;
mod capture;
mod copies;
mod events;
mod files;
mod folder;
mod inner_loop;
mod launch;
mod libc;
mod library_time;
mod rand;
mod runtime;
mod streams;
mod text;

use rustc_hash::FxHashMap;
use warpscope_lang::ir::FunctionId;

use self::allocations::Limits;
use self::capture::Captures;
use self::events::EventHandles;
use self::folder::Folder;
use self::rand::Rand;
use self::streams::StreamHandles;
use crate::code::{Code, Instruction, Pc, Processor, Rows};
use crate::device::Device;
use crate::event::{Event, Observer};
use crate::exec::{self, Calls, Flow, Mark, Position, Registers, Threads, Use};
use crate::explain;
use crate::finding::{Explanation, Kind};
use crate::memory::{self, Heap, Pointer, View};
use crate::settings::Settings;
use crate::span::{Task, TimeSpan};

const STACK_BYTES: u64 = 256 << 20;
const WHO: &str = "the host";
/// The exit codes that a shell reports for a crash, an abort and a division by zero.
const CRASHED: i32 = 139;
const ABORTED: i32 = 134;
const DIVIDED_BY_ZERO: i32 = 136;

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

type Step<T = ()> = Result<T, Halt>;

#[derive(Clone, Default)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Host {
    threads: Threads<1>,
    at: Position,
    calls: Calls<1>,
    batching: inner_loop::Batching,
    scratch: batch::Scratch,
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
    limits: Limits,
    /// The objects that `cudaHostRegister` has pinned.
    registered: Vec<Pointer>,
    /// The estimate for the next launch, if that is a library's.
    library_ns: Option<u64>,
    /// Dynamic shared memory that kernels have opted in to.
    allowed_shared: FxHashMap<FunctionId, u32>,
}

impl Host {
    pub fn new(code: &Code, heap: &mut Heap, settings: &Settings) -> Self {
        let arguments = &settings.arguments;
        let mut host = Self { folder: Folder::new(settings), ..Self::default() };
        let Some(entry) = code.function(code.program.entry, Processor::Host) else { return host };
        let mut store = |bytes: &[u8]| {
            let pointer =
                heap.allocate(memory::Kind::Host, bytes.len() as u64 + 8, true, entry.entry);
            pointer
                .inspect(|it| heap.objects[it.object()].buffer.write(0, bytes))
                .map_or(0, |it| it.0)
        };
        let pointers: Vec<_> =
            arguments.iter().flat_map(|it| store(it.as_bytes()).to_le_bytes()).collect();
        let list = store(&pointers);
        _ = host.threads.enter(entry, 0, u64::MAX);
        host.threads.rows[..3].copy_from_slice(&[
            [arguments.len() as u32],
            [list as u32],
            [(list >> 32) as u32],
        ]);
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

    /// Modelled time. A simple instruction takes a quarter of a nanosecond.
    fn now_ns(&self) -> u64 {
        self.instructions / 4 + self.waited_ns
    }

    fn wait_until(&mut self, time_ns: u64) {
        self.waited_ns += time_ns.saturating_sub(self.now_ns());
    }
}

/// The host, with everything that it can reach.
pub struct Process<'a> {
    pub host: &'a mut Host,
    pub code: &'a Code,
    pub settings: &'a Settings,
    pub heap: &'a mut Heap,
    pub device: &'a mut Device,
    pub output: &'a mut Output,
    pub observer: &'a mut dyn Observer,
    /// Work beyond single instructions, such as large copies.
    pub extra_work: u64,
}

impl Process<'_> {
    /// Runs up to `fuel` instructions. It returns early after a call that did much work.
    pub fn run(&mut self, fuel: &mut u64) -> Step {
        while *fuel > 0 && self.extra_work == 0 {
            let done = if self.settings.takes_short_cuts { self.run_simple(*fuel) } else { 0 };
            self.extra_work += done.saturating_sub(*fuel);
            *fuel = fuel.saturating_sub(done);
            if *fuel > 0 {
                self.run_one()?;
                (self.host.instructions, *fuel) = (self.host.instructions + 1, *fuel - 1);
            }
        }
        Ok(())
    }

    fn run_one(&mut self) -> Step {
        let (code, base) = (self.code, self.host.at.base);
        let instruction = code.instruction(self.host.at.pc);
        if self.host.threads.marks.any() {
            let threads = &mut self.host.threads;
            let registers = Registers { rows: &mut threads.rows[base as usize..], constants: &[] };
            if let Some((how, mark)) = threads.marks.follow(instruction, &registers, base, 1) {
                self.use_undefined(how, mark);
            }
        }
        match exec::step::<1, false>(instruction, &mut self.registers(), 1) {
            Flow::Next | Flow::Branch { taken: 0, .. } => {}
            Flow::Branch { target, .. } => return self.go_to(target),
            Flow::Load(load) => self.load(load)?,
            Flow::Store(store) => self.store(store)?,
            Flow::Other => return self.timed(instruction),
        }
        self.go_to(self.host.at.pc + 1)
    }

    fn go_to(&mut self, pc: Pc) -> Step {
        self.host.at.pc = pc;
        Ok(())
    }

    /// Tells observers of a call in which the host waits, or has the driver work.
    fn timed(&mut self, instruction: &Instruction) -> Step {
        let (at, waited_before) = (self.host.at, self.host.waited_ns);
        let outcome = self.other(instruction);
        if self.host.waited_ns > waited_before {
            let end_ns = self.host.now_ns();
            let start_ns = end_ns - (self.host.waited_ns - waited_before);
            let pc = Some(self.host.calls.user_pc(at, 1, self.code));
            let span = TimeSpan { pc, end_ns, ..TimeSpan::starting(Task::Call, 0, start_ns) };
            self.observer.on(&Event::Spent(&span));
        }
        outcome
    }

    fn other(&mut self, instruction: &Instruction) -> Step {
        let code = self.code;
        let Host { threads, at, calls, .. } = &mut *self.host;
        match *instruction {
            Instruction::Call { function, result, arguments: _ } => {
                let pointer = Pointer(threads.registers(at.base, &[]).lane(function, 2, 0));
                let Some(function) = Threads::<1>::callee(code, pointer) else {
                    return self.crash(Kind::BadPointer, CRASHED, &|| explain::not_a_function(WHO));
                };
                return threads
                    .call(result.first, function, at, calls, 1, STACK_BYTES)
                    .or_else(|_| self.overflow());
            }
            Instruction::Return => {
                threads.leave(at, calls, 1, code);
                return Ok(());
            }
            Instruction::Switch { value, table } => {
                let value = self.registers().lane(value.first, value.count, 0);
                let target = code.switches[table as usize].target(value);
                return self.go_to(target);
            }
            Instruction::Divide(_) => {
                let pc = self.pc();
                return self.crash(Kind::DivisionByZero, DIVIDED_BY_ZERO, &|| {
                    explain::division_by_zero(code, pc, WHO, true)
                });
            }
            Instruction::Allocate(allocation) => threads
                .allocate(&allocation, at, &[], 1, STACK_BYTES)
                .or_else(|_| self.overflow())?,
            Instruction::Undefine { result } => threads.undefine(result, at, 1),
            Instruction::Library { call, result, arguments } => {
                let call = &code.calls[call as usize];
                self.check_arguments(arguments, &call.parameters);
                let values = self.registers().arguments(arguments.first, &call.parameters, 0);
                let value = self.library(call, &values, arguments)?;
                self.registers().set_lane(result.first, result.count, 0, value);
            }
            Instruction::Launch { launch, kernel, arguments } => {
                self.launch(kernel, arguments, &code.launches[launch as usize])?;
            }
            Instruction::Compute(_)
            | Instruction::Math { .. }
            | Instruction::Locate { .. }
            | Instruction::Load(_)
            | Instruction::Store(_)
            | Instruction::Branch { .. }
            | Instruction::Jump { .. } => unreachable!("`exec::step` leaves these to nobody"),
            Instruction::Update(_)
            | Instruction::Fence(_)
            | Instruction::Exit
            | Instruction::Arrive { .. }
            | Instruction::Depart { .. }
            | Instruction::Exchange(_)
            | Instruction::ThreadIndex { .. }
            | Instruction::BlockIndex { .. }
            | Instruction::ActiveMask { .. }
            | Instruction::Clock { .. } => unreachable!("lowering refuses these on the host"),
        }
        self.go_to(self.host.at.pc + 1)
    }

    fn pc(&self) -> Pc {
        self.host.user_pc(self.code)
    }

    fn registers(&mut self) -> Registers<'_, 1> {
        self.host.threads.registers(self.host.at.base, &[])
    }

    fn view(&mut self) -> View<'_> {
        View::of_host(self.heap, &mut self.host.threads.stack)
    }

    fn fault(&mut self, kind: Kind, explain: &dyn Fn() -> Explanation) {
        let pc = self.pc();
        self.observer.fault(kind, &[pc], explain);
    }

    fn crash<T>(
        &mut self,
        kind: Kind,
        exit_code: i32,
        explain: &dyn Fn() -> Explanation,
    ) -> Step<T> {
        self.fault(kind, explain);
        Err(Halt::Exit(exit_code))
    }

    fn stop<T>(&mut self, explain: &dyn Fn() -> Explanation) -> Step<T> {
        self.fault(Kind::Limit, explain);
        Err(Halt::Stopped)
    }

    fn overflow(&mut self) -> Step {
        self.stop(&|| explain::stack_overflow(WHO))
    }

    fn check_arguments(&mut self, arguments: Rows, parameters: &[warpscope_lang::types::Type]) {
        if let Some(mark) =
            self.host.threads.marks.in_arguments(arguments.first, parameters, self.host.at.base, 1)
        {
            self.use_undefined(Use::Argument, mark);
        }
    }

    fn use_undefined(&mut self, how: Use, mark: Mark) {
        let (code, at) = (self.code, self.pc());
        let origin = if code.span(mark.origin).is_builtin() { at } else { mark.origin };
        self.observer.fault(explain::undefined_kind(code, origin), &[origin, at], &|| {
            explain::undefined(code, origin, at, how, WHO)
        });
    }
}
