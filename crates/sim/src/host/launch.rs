//! `<<<…>>>`: checks a launch as CUDA does, and queues it.

use std::rc::Rc;

use warpscope_lang::ir::{FunctionId, Side};

use warpscope_lang::types::Type;

use super::capture::Work;
use super::{Process, Step};
use crate::code::{Access, Pc, Processor, Reg, Rows, shape};
use crate::device::{Dim3, Launch};
use crate::error::CudaError;
use crate::explain::{self, grouped};
use crate::finding::Kind;
use crate::gpu::DEFAULT_SHARED_BYTES;
use crate::memory::{self, Pointer, Region};
use crate::occupancy::{Demand, Resource, occupancy};

/// The rows of the grid, the block, the shared bytes and the stream.
const CONFIGURATION_ROWS: usize = 10;

const STREAM_ROW: usize = 8;

/// A launch as the host asks for it.
#[derive(Clone)]
pub struct LaunchRequest {
    pc: Pc,
    kernel: Pointer,
    /// The configuration, and then the arguments.
    words: Vec<u32>,
    types: Vec<Type>,
    is_cooperative: bool,
    estimated_ns: Option<u64>,
}

impl LaunchRequest {
    fn stream(&self) -> u64 {
        Pointer::of_words(&self.words[STREAM_ROW..]).0
    }

    pub fn in_stream(&self, stream: u64) -> Self {
        let mut request = self.clone();
        request.words[STREAM_ROW..][..2].copy_from_slice(&[stream as u32, (stream >> 32) as u32]);
        request
    }
}

impl Process<'_> {
    pub(super) fn launch(&mut self, kernel: Reg, arguments: Rows, types: &[Type]) -> Step {
        self.wait_for_queue_room()?;
        self.check_arguments(arguments, types);
        let kernel = Pointer(self.registers().lane(kernel, 2, 0));
        let words = self.words(arguments);
        self.request_launch(kernel, words, types[4..].to_vec(), false).map(drop)
    }

    /// `cudaLaunchKernel` and its cooperative form, whose arguments lie behind pointers.
    pub(super) fn launch_by_call(&mut self, arguments: Rows) -> Step<u64> {
        self.wait_for_queue_room()?;
        let given = self.words(arguments);
        let (kernel, list, mut words) =
            (Pointer::of_words(&given), Pointer::of_words(&given[2..]), given[5..].to_vec());
        let function = self.kernel(kernel).ok().map(|id| &self.code.program.functions[id]);
        let types: Vec<_> = function
            .iter()
            .flat_map(|it| &it.locals[..it.parameter_count])
            .map(|it| it.ty.clone())
            .collect();
        for (index, ty) in (0..).zip(&types) {
            let argument = Pointer(self.get(list.plus(8 * index), 8)?);
            let Some(leaves) = shape::leaves(ty) else {
                words.extend([argument.0 as u32, (argument.0 >> 32) as u32]);
                continue;
            };
            for shape::Leaf { offset, scalar, .. } in leaves {
                let bits = self.get(argument.plus(offset as i64), scalar.size())?;
                let access = Access {
                    width: scalar.size() as u8,
                    sign_extends: scalar.is_signed(),
                    ..Access::default()
                };
                words.extend(
                    &[access.extend(bits as u32), (bits >> 32) as u32]
                        [..shape::scalar_rows(scalar) as usize],
                );
            }
        }
        self.request_launch(kernel, words, types, given[4] != 0)
    }

    fn words(&mut self, rows: Rows) -> Vec<u32> {
        self.registers().rows_from(rows.first)[..rows.count as usize].as_flattened().to_vec()
    }

    /// Queues a launch, or records it if its stream is being captured. Gives CUDA's status.
    fn request_launch(
        &mut self,
        kernel: Pointer,
        words: Vec<u32>,
        types: Vec<Type>,
        is_cooperative: bool,
    ) -> Step<u64> {
        let estimated_ns = self.host.library_ns.take();
        let mut request =
            LaunchRequest { pc: self.pc(), kernel, words, types, is_cooperative, estimated_ns };
        let stream = request.stream();
        if self.host.captures.has(stream) {
            let arguments = &mut request.words[CONFIGURATION_ROWS..];
            self.copy_large_arguments(arguments, &request.types, memory::Kind::Host)?;
            let recorded = self.record(stream, Work::Launch(request));
            return self.status_of(recorded.map(|()| 0));
        }
        match self.check_beside_capture(stream) {
            Ok(()) => self.queue_launch(&request),
            Err(failure) => self.status_of(Err(failure)),
        }
    }

    /// Structs too large for registers are passed by address, so they are copied now. Gives the copies.
    fn copy_large_arguments(
        &mut self,
        arguments: &mut [u32],
        types: &[Type],
        kind: memory::Kind,
    ) -> Step<Vec<usize>> {
        let mut objects = Vec::new();
        for (register, ty) in
            shape::consecutive(Reg(0), types).filter(|(_, ty)| !shape::in_registers(ty))
        {
            let (halves, bytes) = (&mut arguments[register.index()..][..2], ty.size().unwrap_or(0));
            let original = Pointer::of_words(halves);
            self.touch(original, bytes, false, false)?;
            let copy = self.allocate(kind, bytes, false)?;
            self.copy(copy, original, bytes);
            halves.copy_from_slice(&[copy.0 as u32, (copy.0 >> 32) as u32]);
            objects.push(copy.object());
        }
        Ok(objects)
    }

    /// Gives CUDA's status.
    pub(super) fn queue_launch(&mut self, request: &LaunchRequest) -> Step<u64> {
        let &LaunchRequest { pc, kernel, ref words, is_cooperative, estimated_ns, .. } = request;
        self.flush_printed()?;
        let (grid, block) =
            (Dim3([words[0], words[1], words[2]]), Dim3([words[3], words[4], words[5]]));
        let is_library = |id: FunctionId| self.code.program.functions[id].is_library_kernel();
        let may_regroup = !self.kernel(kernel).is_ok_and(is_library);
        let regroup =
            self.settings.regroup.filter(|it| may_regroup && it.line == self.code.line(pc));
        let mut dynamic_shared = if words[7] == 0 { words[6] } else { u32::MAX };
        let (grid, block) = regroup
            .and_then(|regroup| {
                let shape = regroup.apply(grid, block)?;
                dynamic_shared = regroup.scale(dynamic_shared, block);
                Some(shape)
            })
            .unwrap_or((grid, block));
        let checked = self.kernel(kernel).and_then(|kernel| {
            self.check_launch(kernel, grid, block, dynamic_shared, is_cooperative)?;
            Ok((kernel, self.stream(request.stream())?))
        });
        let Ok((kernel, stream)) = checked else { return Ok(self.note(checked.map(drop))) };
        let mut arguments = words[CONFIGURATION_ROWS..].to_vec();
        let argument_objects =
            self.copy_large_arguments(&mut arguments, &request.types, memory::Kind::Constant)?;
        let issued_ns = self.pay_for_launch();
        let demand = self.demand(kernel, block.volume(), dynamic_shared.into());
        let launch = Rc::new(Launch {
            index: self.host.launches,
            host_index: self.host.launches,
            parent: None,
            pc,
            kernel,
            grid,
            block,
            dynamic_shared,
            arguments,
            argument_objects,
            demand,
            occupancy: occupancy(&self.settings.gpu, demand),
            stream,
            issued_ns,
            is_cooperative,
            estimated_ns,
        });
        self.issue_launch(launch);
        Ok(0)
    }

    pub(super) fn kernel(&self, pointer: Pointer) -> Result<FunctionId, CudaError> {
        let id = pointer.object();
        let is_compiled = pointer == Pointer::to(Region::Function, id)
            && self.code.function(id, Processor::Device).is_some();
        if is_compiled && self.code.program.functions[id].side == Side::Kernel {
            Ok(id)
        } else {
            Err(CudaError::InvalidDeviceFunction)
        }
    }

    pub(super) fn demand(
        &mut self,
        kernel: FunctionId,
        threads: u64,
        dynamic_shared: u64,
    ) -> Demand {
        let static_shared =
            self.code.function(kernel, Processor::Device).map_or(0, |it| it.shared_bytes);
        let clamp = |value: u64| value.min(1 << 30) as u32;
        Demand {
            threads: clamp(threads),
            registers: self.device.plans.of(kernel, self.code, self.settings).registers(),
            shared_bytes: static_shared + clamp(dynamic_shared),
        }
    }

    fn check_launch(
        &mut self,
        kernel: FunctionId,
        grid: Dim3,
        block: Dim3,
        dynamic_shared: u32,
        is_cooperative: bool,
    ) -> Result<(), CudaError> {
        if let Some(failure) = self.known_failure() {
            return Err(failure);
        }
        let (function, threads) = (&self.code.program.functions[kernel], block.volume());
        let demand = self.demand(kernel, threads, dynamic_shared.into());
        let opted_in = self
            .host
            .allowed_shared
            .get(&kernel)
            .map(|bytes| bytes + demand.shared_bytes - dynamic_shared.min(1 << 30));
        let allowed_shared = opted_in.unwrap_or(DEFAULT_SHARED_BYTES);
        let mut error = CudaError::InvalidValue;
        let problem = if let Some(problem) = explain::launch_shape_problem(function, grid, block)
            .or_else(|| explain::shared_memory_problem(demand.shared_bytes, allowed_shared))
        {
            problem
        } else if let fit = occupancy(&self.settings.gpu, demand)
            && fit.blocks_per_sm == 0
        {
            error = CudaError::LaunchOutOfResources;
            let lacks_registers = fit.limited_by[0] == Resource::Registers;
            let need = if lacks_registers {
                format!(
                    ", since each of its {} threads needs about {}",
                    grouped(threads),
                    demand.registers
                )
            } else {
                String::new()
            };
            (
                format!("not even one block fits in an SM's {}{need}", fit.limited_by[0]),
                if lacks_registers {
                    "Use smaller blocks, or make the compiler use fewer registers with `__launch_bounds__`."
                } else {
                    "Use smaller blocks."
                },
            )
        } else if let room =
            u64::from(occupancy(&self.settings.gpu, demand).blocks_per_sm * self.settings.gpu.sms)
            && is_cooperative
            && grid.volume() > room
        {
            error = CudaError::CooperativeLaunchTooLarge;
            (
                format!(
                    "a cooperative launch needs all of its {} blocks on the GPU at once, and {} fit",
                    grouped(grid.volume()),
                    grouped(room)
                ),
                "Launch no more blocks than SMs times `cudaOccupancyMaxActiveBlocksPerMultiprocessor`, and use a grid-stride loop.",
            )
        } else {
            return Ok(());
        };
        self.fault(Kind::InvalidLaunch, &|| explain::never_runs(function, &problem));
        Err(error)
    }

    pub(super) fn allow_shared_memory(
        &mut self,
        kernel: Pointer,
        bytes: u64,
    ) -> Result<(), CudaError> {
        let kernel = self.kernel(kernel)?;
        if self.demand(kernel, 1, bytes).shared_bytes > self.settings.gpu.shared_per_block {
            return Err(CudaError::InvalidValue);
        }
        self.host.allowed_shared.insert(kernel, bytes as u32);
        Ok(())
    }

    pub(super) fn report_occupancy(
        &mut self,
        result: u64,
        kernel: Pointer,
        threads: u64,
        shared: u64,
    ) -> Step<Result<(), CudaError>> {
        match self.kernel(kernel) {
            Ok(kernel) => {
                let demand = self.demand(kernel, threads, shared);
                let blocks = occupancy(&self.settings.gpu, demand).blocks_per_sm;
                self.put(result, &blocks.to_le_bytes()).map(Ok)
            }
            Err(error) => Ok(Err(error)),
        }
    }
}
