//! The C library in device code: `printf`, `assert`, `malloc` and `free`. What the built-in
//! headers need of the hardware is in the modules below.

mod children;
mod copies;
mod hardware;
mod texture;

use warpscope_lang::intrinsic::LibraryFunction;
use warpscope_lang::types::Type;

pub use self::children::{ChildLaunches, LaunchParent};
pub use self::copies::CopyInFlight;
use super::execute::Execution;
use super::grid::GridOutcome;
use super::traffic::Footprint;
use crate::code::{LibraryCall, Pc, Processor, RegisterRows};
use crate::error::CudaError;
use crate::event::{Access, AccessKind, Event};
use crate::exec::{Row, UndefinedUse, select};
use crate::finding::{Explanation, FindingKind};
use crate::format::{GpuCall, PrintfFormat};
use crate::gpu::WARP_SIZE;
use crate::memory::{Pointer, PointerRegion};
use crate::settings::MAX_OUTPUT_BYTES;
use crate::{explain, lanes};

/// An access that observers have to hear of, though no instruction makes it.
struct ImpliedAccess {
    pc: Pc,
    kind: AccessKind,
    object: Pointer,
    offsets: Row<WARP_SIZE>,
    lanes: u32,
    width: u32,
}

impl Execution<'_, '_> {
    pub fn library(&mut self, call: &LibraryCall, result: RegisterRows, passed: RegisterRows) {
        let pc = self.user_pc;
        self.check_arguments_are_defined(passed, &call.parameters);
        if call.function == LibraryFunction::RequireCooperativeLaunch {
            return self.require_cooperative_launch();
        } else if let LibraryFunction::Device(function) = call.function {
            return self.device_call(function, call, result, passed);
        }

        self.context.grid.progress += 1;
        self.spend_effort(self.mask.count_ones());
        for lane in lanes(self.mask) {
            let arguments = self.registers().arguments(passed.first, &call.parameters, lane);
            let first = Pointer(arguments.first().copied().unwrap_or(0));
            let value = match call.function {
                LibraryFunction::Printf => {
                    self.print(&arguments, &call.parameters, lane).unwrap_or(0)
                }
                LibraryFunction::Malloc => self.allocate_in_heap(first.0, lane),
                LibraryFunction::AllocationSize => self.context.heap.size_of(first),
                LibraryFunction::Free => {
                    self.free_in_heap(first, lane);
                    0
                }
                LibraryFunction::AssertFailed => {
                    let condition = self.view().text(first, usize::MAX, lane).unwrap_or_default();
                    self.fault(FindingKind::Assert, &[pc], self.mask, &|who| {
                        explain::assertion(&condition.bytes, who)
                    });
                    return self.abort(CudaError::Assert);
                }
                LibraryFunction::Trap => {
                    self.fault(FindingKind::Assert, &[pc], self.mask, &|who| {
                        Explanation::new(format!("`__trap` aborts the kernel in {who}."), "")
                    });
                    return self.abort(CudaError::LaunchFailure);
                }
                other => unreachable!("lowering refuses {other:?} on the device"),
            };
            self.registers().set_lane(result.first, result.count, lane, value);
        }
    }

    #[inline(always)]
    fn check_arguments_are_defined(&mut self, passed: RegisterRows, types: &[Type]) {
        let base = self.base();
        if let Some(mark) =
            self.warp.threads.marks.in_arguments(passed.first, types, base, self.mask)
        {
            self.use_undefined(UndefinedUse::Argument, mark);
        }
    }

    /// What is slow to simulate has a budget of its own, in which one lane's library call counts 1.
    pub fn spend_effort(&mut self, effort: u32) {
        const BUDGET: u64 = 40_000_000;
        self.context.grid.effort += u64::from(effort);
        if self.context.grid.effort >= BUDGET.saturating_mul(self.context.settings.patience) {
            self.stop(GridOutcome::Endless(self.moment().warp));
        }
    }

    fn allocate_in_heap(&mut self, bytes: u64, lane: usize) -> u64 {
        if let Some(pointer) = self.context.heap.allocate_in_kernel(bytes, self.user_pc) {
            return pointer.0;
        }
        let limit = self.context.heap.kernel_heap.limit;
        self.fault(FindingKind::InvalidCall, &[self.user_pc], 1 << lane, &|who| {
            explain::full_kernel_heap(who, bytes, limit)
        });
        0
    }

    fn free_in_heap(&mut self, pointer: Pointer, lane: usize) {
        match self.context.heap.release_in_kernel(pointer, self.user_pc) {
            Ok(()) if pointer.0 == 0 => {}
            Ok(()) => _ = self.context.observer.on(&Event::Freed(pointer.object())),
            Err(problem) => self.bad_access(pointer, problem, 0, true, 1 << lane),
        }
    }

    fn require_cooperative_launch(&mut self) {
        let launch = &self.context.setup.launch;
        if !launch.is_cooperative {
            self.fault(FindingKind::InvalidLaunch, &[self.user_pc, launch.pc], self.mask, &|_| {
                let message = "`grid.sync()` aborts the kernel, because an ordinary launch does \
                    not promise that all blocks run at once.";
                let hint = "Launch the kernel with `cudaLaunchCooperativeKernel`.";
                Explanation::new(message, hint)
                    .labelled(["waits for the grid", "an ordinary launch"])
            });
            self.abort(CudaError::LaunchFailure);
        }
    }

    /// Gives the number of arguments, which is what `printf` returns on a GPU.
    fn print(&mut self, arguments: &[u64], types: &[Type], lane: usize) -> Option<u64> {
        let pc = self.user_pc;
        let text = self.read_text(Pointer(arguments[0]), usize::MAX, lane)?;
        let mut format = PrintfFormat::new(&text);
        let arguments = &arguments[1..];
        let types = &types[1..];
        if let Some(mismatch) = format.mismatch(types, Processor::Device) {
            self.fault(FindingKind::BadFormat, &[pc], 1 << lane, &|_| {
                explain::bad_format(&mismatch, types, Processor::Device)
            });
        }
        let GpuCall { values, taken } = format.call_on_gpu(arguments, types);
        let text = format
            .write(&values, |start, most| self.read_text(start, most, lane).ok_or(()))
            .ok()?;

        if self.context.printed.text.len() + text.len() > MAX_OUTPUT_BYTES {
            self.fault(FindingKind::Limit, &[pc], 1 << lane, &|_| explain::too_much_output());
            self.stop(GridOutcome::Stopped);
            return None;
        }
        self.context.printed.first.get_or_insert([pc, self.context.setup.launch.pc]);
        self.context.printed.text.extend(text);
        Some(taken as u64)
    }

    /// Reads a C string of at most `most` bytes, with every check that a loop over it would get.
    fn read_text(&mut self, start: Pointer, most: usize, lane: usize) -> Option<Vec<u8>> {
        let code = self.context.code;
        let pc = self.user_pc;
        let text = match self.view().text(start, most, lane) {
            Ok(text) => text,
            Err((at, problem)) => {
                self.bad_access(at, problem, 1, false, 1 << lane);
                return None;
            }
        };

        self.announce_read(start, text.bytes_read as u32, lane);
        if text.ends_unwritten {
            self.fault(FindingKind::Uninitialized, &[pc], 1 << lane, &|who| {
                explain::unwritten_text(code, pc, text.bytes.len(), who)
            });
        }
        Some(text.bytes)
    }

    /// Tells observers that a lane has read some bytes, if other threads can write them.
    fn announce_read(&mut self, start: Pointer, bytes: u32, lane: usize) {
        let is_writable = self.view().target(start, 1 << lane, true).is_ok();
        if !is_writable || !matches!(start.region(), PointerRegion::Heap | PointerRegion::Shared) {
            return;
        }
        for offset in (start.offset() as u32..).take(bytes as usize) {
            self.announce_implied(ImpliedAccess {
                pc: self.user_pc,
                kind: AccessKind::Read,
                object: start.base(),
                offsets: [offset; WARP_SIZE],
                lanes: 1 << lane,
                width: 1,
            });
        }
    }

    fn announce_implied(&mut self, access: ImpliedAccess) {
        let ImpliedAccess { pc, kind, object, width, .. } = access;
        let Ok(object_bytes) =
            self.view().target(object, access.lanes, false).map(|target| target.size)
        else {
            return;
        };

        let filler = access.offsets[access.lanes.trailing_zeros() as usize % WARP_SIZE];
        let offsets = &select(access.lanes, &access.offsets, filler);
        let footprint = &Footprint::scattered(offsets, access.lanes, width);
        let moment = self.moment();
        self.context.observer.on(&Event::Access(&Access {
            pc,
            kind,
            is_volatile: false,
            slot: self.block.slot,
            moment,
            changed: if kind == AccessKind::Read { 0 } else { access.lanes },
            object,
            object_bytes,
            footprint,
            heap: self.context.heap,
            shared: &self.block.shared,
        }));
    }
}
