//! Kernels that launch kernels. The children run once their parent's threads have ended, which is
//! one legal order, and their times start at their `<<<…>>>`.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpscope_lang::ir::FunctionId;
use warpscope_lang::types::Type;

use crate::code::{Code, Pc, Reg, RegisterRows, shape};
use crate::device::execute::Execution;
use crate::device::{Device, Dim3, Grid, GridOutcome, Launch, QueuedCommand};
use crate::error::CudaError;
use crate::event::Event;
use crate::explain;
use crate::finding::{FindingKind, WarpId};
use crate::gpu::{DEFAULT_SHARED_BYTES, WARP_SIZE};
use crate::lanes;
use crate::memory::{self, PAGE_BYTES, Pointer, PointerRegion};
use crate::occupancy::{BlockDemand, occupancy};
use crate::settings::Settings;

/// The handles of `cudaStreamTailLaunch` and `cudaStreamFireAndForget`. The handles of streams that
/// kernels make come after them.
const TAIL: u64 = 3;
const FIRE_AND_FORGET: u64 = 4;
/// The rows of the grid, the block, the shared bytes and the stream.
const CONFIGURATION_ROWS: usize = 10;
const MOST_WAITING: usize = 100_000;
/// An H100 starts children at most this often.
const SPACING_NS: u64 = 630;

/// The stream that a child is launched in. The children of one queue run one after another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ChildQueue {
    /// The default stream of a block.
    OfBlock(u64),
    Named(u64),
    /// After the parent, and after all of its other children.
    Tail,
}

/// The thread that has launched a kernel, and how many launches its grid had made before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaunchParent {
    pub warp: WarpId,
    pub lane: usize,
    pub earlier_children: usize,
    /// Whether the child is a tail launch, which starts only once the parent's grid has ended.
    pub has_ended: bool,
}

/// A launch by a kernel that is waiting for its parent's grid to end.
#[derive(Clone)]
struct ChildLaunch {
    pc: Pc,
    kernel: FunctionId,
    grid: Dim3,
    block: Dim3,
    dynamic_shared: u32,
    arguments: Vec<u32>,
    argument_objects: Vec<usize>,
    queue: ChildQueue,
    parent: LaunchParent,
    cycle: u64,
}

/// What the threads of one grid have launched.
#[derive(Clone, Default)]
pub struct ChildLaunches {
    waiting: Vec<ChildLaunch>,
    streams_made: u64,
    /// Each thread's last launch error, by block and thread.
    errors: FxHashMap<(u64, usize), CudaError>,
}

impl Execution<'_, '_> {
    pub fn launch_children(&mut self, kernel: Reg, passed: RegisterRows, types: &[Type]) {
        self.check_arguments_are_defined(passed, types);
        self.context.grid.progress += 1;
        for lane in lanes(self.mask) {
            let registers = self.registers();
            let kernel = Pointer(registers.lane(kernel, 2, lane));
            let words: Vec<_> =
                passed.iter().map(|register| registers.row(register)[lane]).collect();
            if let Err(error) = self.launch_child(kernel, &words, &types[4..], lane) {
                let thread = self.thread_of(lane);
                self.context.grid.children.errors.insert(thread, error);
            }
        }
        if self.context.grid.children.waiting.len() > MOST_WAITING {
            self.fault(FindingKind::Limit, &[self.user_pc], self.mask, &|_| {
                explain::too_many_children(MOST_WAITING)
            });
            self.stop(GridOutcome::Stopped);
        }
    }

    fn thread_of(&self, lane: usize) -> (u64, usize) {
        (self.block.index, self.number * WARP_SIZE + lane)
    }

    /// `words` are the configuration and then the arguments.
    fn launch_child(
        &mut self,
        kernel: Pointer,
        words: &[u32],
        types: &[Type],
        lane: usize,
    ) -> Result<(), CudaError> {
        let code = self.context.code;
        let pc = self.user_pc;
        let grid = Dim3([words[0], words[1], words[2]]);
        let block = Dim3([words[3], words[4], words[5]]);
        let dynamic_shared = if words[7] == 0 { words[6] } else { u32::MAX };
        let stream_handle = Pointer::of_words(&words[8..]).0;

        let kernel = Launch::kernel_at(code, kernel)?;
        let function = &code.program.functions[kernel];
        let shared_bytes = Launch::static_shared(code, kernel).saturating_add(dynamic_shared);
        let problem = explain::launch_shape_problem(function, grid, block)
            .or_else(|| explain::shared_memory_problem(shared_bytes, DEFAULT_SHARED_BYTES));
        if let Some(problem) = problem {
            self.fault(FindingKind::InvalidLaunch, &[pc], 1 << lane, &|_| {
                explain::never_runs(function, &problem)
            });
            return Err(CudaError::InvalidConfiguration);
        }

        let mut arguments = words[CONFIGURATION_ROWS..].to_vec();
        let argument_objects = self.pass_arguments(&mut arguments, types, lane)?;

        let warp = self.moment().warp;
        let cycle = self.warp.ready().cycle();
        let children = &mut self.context.grid.children;
        let queue = match stream_handle {
            0 => ChildQueue::OfBlock(warp.block),
            TAIL => ChildQueue::Tail,
            FIRE_AND_FORGET => ChildQueue::Named(children.new_stream()),
            handle => ChildQueue::Named(handle),
        };
        let parent = LaunchParent {
            warp,
            lane,
            earlier_children: children.waiting.len(),
            has_ended: queue == ChildQueue::Tail,
        };
        children.waiting.push(ChildLaunch {
            pc,
            kernel,
            grid,
            block,
            dynamic_shared,
            arguments,
            argument_objects,
            queue,
            parent,
            cycle,
        });
        if queue != ChildQueue::Tail {
            self.context.observer.on(&Event::ChildLaunched(parent));
        }
        Ok(())
    }

    /// Checks the pointers among a child's arguments, and copies the structs that are too large for
    /// registers. Gives the objects that hold those copies.
    fn pass_arguments(
        &mut self,
        arguments: &mut [u32],
        types: &[Type],
        lane: usize,
    ) -> Result<Vec<usize>, CudaError> {
        let mut copies = Vec::new();
        for (register, ty) in shape::consecutive(Reg(0), types) {
            let halves = &mut arguments[register.index()..][..shape::rows(ty) as usize];
            if !shape::in_registers(ty) {
                let copy = self.copy_argument(Pointer::of_words(halves), ty, lane)?;
                halves.copy_from_slice(&[copy.0 as u32, (copy.0 >> 32) as u32]);
                copies.push(copy.object());
            } else if ty.pointee().is_some() {
                self.check_child_can_reach(Pointer::of_words(halves), lane)?;
            }
        }
        Ok(copies)
    }

    /// A struct that is too large for registers is passed by the address of a copy.
    fn copy_argument(
        &mut self,
        original: Pointer,
        ty: &Type,
        lane: usize,
    ) -> Result<Pointer, CudaError> {
        let bytes = ty.size().unwrap_or(0);
        let heap = &mut *self.context.heap;
        let copy = heap
            .allocate(memory::MemoryKind::Constant, bytes, false, self.user_pc)
            .ok_or(CudaError::MemoryAllocation)?;
        // The words of a local do not lie side by side.
        for at in (0..bytes as u32).step_by(4) {
            let width = (bytes as u32 - at).min(4);
            let word = Pointer(original.0 + u64::from(at));
            let (excerpt, start) = match self.view().range(word, width.into(), lane, false) {
                Ok((buffer, offset)) => (buffer.excerpt(offset, width), offset % PAGE_BYTES as u32),
                Err(problem) => {
                    self.bad_access(original, problem, bytes, false, 1 << lane);
                    return Err(CudaError::IllegalAddress);
                }
            };
            self.context.heap.objects[copy.object()].buffer.copy(at, &excerpt, start, width);
        }
        Ok(copy)
    }

    fn check_child_can_reach(&mut self, pointer: Pointer, lane: usize) -> Result<(), CudaError> {
        let is_shared = pointer.region() == PointerRegion::Shared;
        if !is_shared && pointer.region() != PointerRegion::DeviceStack {
            return Ok(());
        }
        self.fault(FindingKind::BadPointer, &[self.user_pc], 1 << lane, &|who| {
            explain::private_memory_for_child(who, is_shared)
        });
        self.abort(CudaError::IllegalAddress);
        Err(CudaError::IllegalAddress)
    }

    pub(super) fn create_streams(&mut self, result: RegisterRows) {
        for lane in lanes(self.mask) {
            let handle = self.context.grid.children.new_stream();
            self.registers().set_lane(result.first, result.count, lane, handle);
        }
    }

    pub(super) fn last_launch_errors(&mut self, clears: bool, result: RegisterRows) {
        for lane in lanes(self.mask) {
            let thread = self.thread_of(lane);
            let errors = &mut self.context.grid.children.errors;
            let error = if clears { errors.remove(&thread) } else { errors.get(&thread).copied() };
            let value = error.map_or(0, |error| error as u64);
            self.registers().set_lane(result.first, result.count, lane, value);
        }
    }
}

impl ChildLaunches {
    fn new_stream(&mut self) -> u64 {
        self.streams_made += 1;
        FIRE_AND_FORGET + self.streams_made
    }
}

impl Device {
    /// Puts the children of a grid that has ended at the front of the queue. Gives their number.
    pub(crate) fn adopt_children(
        &mut self,
        grid: &mut Grid,
        code: &Code,
        settings: &Settings,
    ) -> usize {
        let children = std::mem::take(&mut grid.state.children.waiting);
        let count = children.len();
        let parent = &grid.setup.launch;
        let mut after_parent = self.streams.own_end(parent.stream);
        after_parent.ns = settings.gpu.nanoseconds(grid.setup.first_cycle);

        let mut streams = FxHashMap::default();
        let mut launches = Vec::new();
        let mut joins = Vec::new();
        let mut tails = Vec::new();
        let mut earliest_ns = 0;
        for child in children {
            let issued_ns =
                settings.gpu.nanoseconds(grid.setup.first_cycle + child.cycle).max(earliest_ns);
            earliest_ns = issued_ns + SPACING_NS;
            let (stream, commands) = match child.queue {
                ChildQueue::Tail => (parent.stream, &mut tails),
                queue => {
                    let stream = *streams.entry(queue).or_insert_with(|| {
                        let stream = self.streams.new_for_children();
                        self.streams.hold_until(stream, &after_parent);
                        joins.push(QueuedCommand::Join { child: stream, parent: parent.stream });
                        stream
                    });
                    (stream, &mut launches)
                }
            };
            let demand = BlockDemand {
                threads: child.block.volume() as u32,
                registers: self.plans.of(child.kernel, code, settings).registers(),
                shared_bytes: Launch::static_shared(code, child.kernel) + child.dynamic_shared,
            };

            commands.push(QueuedCommand::Launch(Rc::new(Launch {
                index: parent.index,
                host_index: parent.host_index,
                estimated_ns: None,
                parent: Some(child.parent),
                pc: child.pc,
                kernel: child.kernel,
                grid: child.grid,
                block: child.block,
                dynamic_shared: child.dynamic_shared,
                arguments: child.arguments,
                argument_objects: child.argument_objects,
                demand,
                occupancy: occupancy(&settings.gpu, demand),
                stream,
                issued_ns,
                is_cooperative: false,
            })));
        }

        for command in launches.into_iter().chain(joins).chain(tails).rev() {
            self.queue.push_front(command);
        }
        count
    }
}
