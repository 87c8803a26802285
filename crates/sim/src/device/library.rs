//! The C library in device code: `printf`, `assert`, `malloc` and `free`.

use warpscope_lang::intrinsic::Library;

use super::execute::Execution;
use super::grid::Outcome;
use crate::code::{LibraryCall, Rows};
use crate::error::CudaError;
use crate::event::Event;
use crate::exec::Use;
use crate::finding::{Explanation, Kind};
use crate::memory::Pointer;
use crate::settings::MAX_OUTPUT_BYTES;
use crate::{explain, format, lanes};

impl Execution<'_, '_> {
    pub fn library(&mut self, call: &LibraryCall, result: Rows, passed: Rows) {
        let pc = self.user_pc;
        let base = self.base();
        if let Some(mark) =
            self.warp.threads.marks.in_arguments(passed.first, &call.parameters, base, self.mask)
        {
            self.use_undefined(Use::Argument, mark);
        }
        if call.function == Library::RequireCooperativeLaunch {
            return self.require_cooperative_launch();
        }
        self.context.across.progress += 1;
        for lane in lanes(self.mask) {
            let arguments = self.registers().arguments(passed.first, &call.parameters, lane);
            let first = Pointer(arguments.first().copied().unwrap_or(0));
            let value = match call.function {
                Library::Printf => self.print(&arguments, lane),
                Library::Malloc => self.allocate_in_heap(first.0, lane),
                Library::AllocationSize => self.context.heap.size_of(first),
                Library::Free => {
                    match self.context.heap.release_in_kernel(first, pc) {
                        Ok(()) if first.0 == 0 => {}
                        Ok(()) => _ = self.context.observer.on(&Event::Freed(first.object())),
                        Err(problem) => self.bad_access(first, problem, 0, true, 1 << lane),
                    }
                    0
                }
                Library::AssertFailed => {
                    let condition = self.view().text(first, usize::MAX, lane).unwrap_or_default();
                    self.fault(Kind::Assert, &[pc], self.mask, &|who| {
                        explain::assertion(&condition, who)
                    });
                    return self.abort(CudaError::Assert);
                }
                _ => {
                    self.fault(Kind::Assert, &[pc], self.mask, &|who| {
                        Explanation::new(format!("`__trap` aborts the kernel in {who}."), "")
                    });
                    return self.abort(CudaError::LaunchFailure);
                }
            };
            self.registers().set_lane(result.first, result.count, lane, value);
        }
    }

    fn allocate_in_heap(&mut self, bytes: u64, lane: usize) -> u64 {
        if let Some(pointer) = self.context.heap.allocate_in_kernel(bytes, self.user_pc) {
            return pointer.0;
        }
        let limit = self.context.heap.kernel_heap.limit;
        self.fault(Kind::InvalidCall, &[self.user_pc], 1 << lane, &|who| {
            explain::full_kernel_heap(who, bytes, limit)
        });
        0
    }

    fn require_cooperative_launch(&mut self) {
        let launch = &self.context.setup.launch;
        if !launch.is_cooperative {
            self.fault(Kind::InvalidLaunch, &[self.user_pc, launch.pc], self.mask, &|_| {
                let message = "`grid.sync()` aborts the kernel, because an ordinary launch does not promise that all blocks run at once.";
                Explanation::new(message, "Launch the kernel with `cudaLaunchCooperativeKernel`.").labelled(["waits for the grid", "an ordinary launch"])
            });
            self.abort(CudaError::LaunchFailure);
        }
    }

    /// Gives the number of arguments, which is what `printf` returns on a GPU.
    fn print(&mut self, arguments: &[u64], lane: usize) -> u64 {
        let pc = self.user_pc;
        match format::format(&mut self.view(), arguments, lane) {
            Err((pointer, problem)) => self.bad_access(pointer, problem, 1, false, 1 << lane),
            Ok(text) if self.context.printed.text.len() + text.len() > MAX_OUTPUT_BYTES => {
                self.fault(Kind::Limit, &[pc], 1 << lane, &|_| explain::too_much_output());
                self.stop(Outcome::Stopped);
            }
            Ok(text) => {
                self.context.printed.first.get_or_insert([pc, self.context.setup.launch.pc]);
                self.context.printed.text.extend(text);
            }
        }
        arguments.len() as u64 - 1
    }
}
