//! `<<<…>>>`: checks a launch as CUDA does, and queues it.

use std::rc::Rc;

use warpscope_lang::ir::FunctionId;
use warpscope_lang::types::Type;

use super::capture::CapturedWork;
use super::runtime::CallResult;
use super::{HostContext, HostResult};
use crate::code::{AccessMode, Pc, Reg, RegisterRows, shape};
use crate::device::{Dim3, Launch};
use crate::error::CudaError;
use crate::explain::{self, LaunchProblem};
use crate::finding::FindingKind;
use crate::gpu::{DEFAULT_SHARED_BYTES, MAX_BLOCK_THREADS};
use crate::memory::{self, Pointer};
use crate::occupancy::{BlockDemand, occupancy};

/// The rows of the grid, the block, the shared bytes and the stream.
const CONFIGURATION_ROWS: usize = 10;
const STREAM_ROW: usize = 8;
/// Sizes are cut to this, which is far beyond any limit, so that sums of them cannot overflow.
const MAX_DEMAND: u32 = 1 << 30;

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

impl HostContext<'_> {
    pub(super) fn launch(
        &mut self,
        kernel: Reg,
        arguments: RegisterRows,
        types: &[Type],
    ) -> HostResult {
        self.wait_for_queue_room()?;
        self.check_arguments(arguments, types);
        let kernel = Pointer(self.registers().lane(kernel, 2, 0));
        let words = self.words(arguments);
        self.request_launch(kernel, words, types[4..].to_vec(), false).map(drop)
    }

    /// `cudaLaunchKernel` and its cooperative form, whose arguments lie behind pointers.
    pub(super) fn launch_by_call(&mut self, arguments: RegisterRows) -> HostResult<u64> {
        self.wait_for_queue_room()?;
        let given = self.words(arguments);
        let kernel = Pointer::of_words(&given);
        let argument_list = Pointer::of_words(&given[2..]);
        let is_cooperative = given[4] != 0;
        let mut words = given[5..].to_vec();

        let function = self.kernel(kernel).ok().map(|id| &self.code.program.functions[id]);
        let parameters = function.iter().flat_map(|function| function.parameters());
        let types: Vec<_> = parameters.map(|parameter| parameter.ty.clone()).collect();
        for (index, ty) in (0..).zip(&types) {
            let argument = Pointer(self.get(argument_list.plus(8 * index), 8)?);
            self.read_argument(argument, ty, &mut words)?;
        }
        self.request_launch(kernel, words, types, is_cooperative)
    }

    /// Appends the words in which the value at `argument` is passed to a kernel.
    fn read_argument(&mut self, argument: Pointer, ty: &Type, words: &mut Vec<u32>) -> HostResult {
        let Some(leaves) = shape::leaves(ty) else {
            words.extend([argument.0 as u32, (argument.0 >> 32) as u32]);
            return Ok(());
        };
        for shape::ScalarLeaf { offset, scalar, .. } in leaves {
            let bits = self.get(argument.plus(offset as i64), scalar.size())?;
            let access = AccessMode {
                width: scalar.size() as u8,
                sign_extends: scalar.is_signed(),
                ..AccessMode::default()
            };
            let halves = [access.extend(bits as u32), (bits >> 32) as u32];
            words.extend(&halves[..shape::scalar_rows(scalar) as usize]);
        }
        Ok(())
    }

    fn words(&mut self, rows: RegisterRows) -> Vec<u32> {
        self.registers().rows_from(rows.first)[..rows.count as usize].as_flattened().to_vec()
    }

    /// Queues a launch, or records it if its stream is being captured. Gives CUDA's status.
    fn request_launch(
        &mut self,
        kernel: Pointer,
        words: Vec<u32>,
        types: Vec<Type>,
        is_cooperative: bool,
    ) -> HostResult<u64> {
        let estimated_ns = self.host.library_ns.take();
        let mut request =
            LaunchRequest { pc: self.pc(), kernel, words, types, is_cooperative, estimated_ns };
        let stream = request.stream();
        if self.host.captures.has(stream) {
            let arguments = &mut request.words[CONFIGURATION_ROWS..];
            self.copy_large_arguments(arguments, &request.types, memory::MemoryKind::Host)?;
            let recorded = self.record(stream, CapturedWork::Launch(request));
            return self.status_of(recorded.map(|()| 0));
        }
        match self.check_beside_capture(stream) {
            Ok(()) => self.queue_launch(&request),
            Err(failure) => self.status_of(Err(failure)),
        }
    }

    /// Copies the structs that are too large for registers, since they are passed by address. Gives
    /// the objects that hold the copies.
    fn copy_large_arguments(
        &mut self,
        arguments: &mut [u32],
        types: &[Type],
        kind: memory::MemoryKind,
    ) -> HostResult<Vec<usize>> {
        let mut objects = Vec::new();
        let parameters = shape::consecutive(Reg(0), types);
        for (register, ty) in parameters.filter(|(_, ty)| !shape::in_registers(ty)) {
            let halves = &mut arguments[register.index()..][..2];
            let bytes = ty.size().unwrap_or(0);
            let original = Pointer::of_words(halves);
            self.touch(original, bytes, false, false)?;
            let copy = self.allocate(kind, bytes, false)?;
            self.copy(copy, original, bytes);
            halves.copy_from_slice(&[copy.0 as u32, (copy.0 >> 32) as u32]);
            objects.push(copy.object());
        }
        Ok(objects)
    }

    /// Checks a launch and queues it. Gives CUDA's status.
    pub(super) fn queue_launch(&mut self, request: &LaunchRequest) -> HostResult<u64> {
        let &LaunchRequest { pc, kernel, ref words, is_cooperative, estimated_ns, .. } = request;
        self.flush_printed()?;

        let mut grid = Dim3([words[0], words[1], words[2]]);
        let mut block = Dim3([words[3], words[4], words[5]]);
        let mut dynamic_shared = if words[7] == 0 { words[6] } else { u32::MAX };
        let is_library = |id: FunctionId| self.code.program.functions[id].is_library_kernel();
        if let Some(regroup) = self.settings.regroup
            && regroup.line == self.code.line(pc)
            && !self.kernel(kernel).is_ok_and(is_library)
            && let Some((new_grid, new_block)) = regroup.apply(grid, block)
        {
            dynamic_shared = regroup.scale(dynamic_shared, block);
            grid = new_grid;
            block = new_block;
        }

        let checked = self.kernel(kernel).and_then(|kernel| {
            self.check_launch(kernel, grid, block, dynamic_shared, is_cooperative)?;
            Ok((kernel, self.stream(request.stream())?))
        });
        let Ok((kernel, stream)) = checked else { return Ok(self.note(checked.map(drop))) };

        let mut arguments = words[CONFIGURATION_ROWS..].to_vec();
        let argument_objects = self.copy_large_arguments(
            &mut arguments,
            &request.types,
            memory::MemoryKind::Constant,
        )?;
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
        Launch::kernel_at(self.code, pointer)
    }

    pub(super) fn demand(
        &mut self,
        kernel: FunctionId,
        threads: u64,
        dynamic_shared: u64,
    ) -> BlockDemand {
        let clamp = |value: u64| value.min(MAX_DEMAND.into()) as u32;
        BlockDemand {
            threads: clamp(threads),
            registers: self.device.plans.of(kernel, self.code, self.settings).registers(),
            shared_bytes: Launch::static_shared(self.code, kernel) + clamp(dynamic_shared),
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

        let gpu = &self.settings.gpu;
        let function = &self.code.program.functions[kernel];
        let demand = self.demand(kernel, block.volume(), dynamic_shared.into());
        let allowed_shared = self.allowed_shared(kernel);
        let mut refuse = |error: CudaError, problem: LaunchProblem| {
            self.fault(FindingKind::InvalidLaunch, &|| explain::never_runs(function, &problem));
            Err(error)
        };

        let problem = explain::launch_shape_problem(function, grid, block)
            .or_else(|| explain::shared_memory_problem(demand.shared_bytes, allowed_shared));
        if let Some(problem) = problem {
            return refuse(CudaError::InvalidValue, problem);
        }
        let fit = occupancy(gpu, demand);
        if fit.blocks_per_sm == 0 {
            return refuse(
                CudaError::LaunchOutOfResources,
                explain::no_block_fits(demand, fit.limited_by[0]),
            );
        }
        let room = u64::from(fit.blocks_per_sm * gpu.sms);
        if is_cooperative && grid.volume() > room {
            return refuse(
                CudaError::CooperativeLaunchTooLarge,
                explain::too_large_to_cooperate(grid.volume(), room),
            );
        }
        Ok(())
    }

    /// The most shared memory that a block of a kernel may have, static and dynamic together.
    fn allowed_shared(&self, kernel: FunctionId) -> u32 {
        match self.host.allowed_shared.get(&kernel) {
            Some(opted_in) => opted_in + Launch::static_shared(self.code, kernel),
            None => DEFAULT_SHARED_BYTES,
        }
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

    /// `cudaOccupancyMaxActiveBlocksPerMultiprocessor`.
    pub(super) fn count_resident_blocks(
        &mut self,
        result: u64,
        kernel: Pointer,
        threads: i32,
        dynamic_shared: u64,
    ) -> CallResult {
        if threads <= 0 {
            return Err(self.misuse(CudaError::InvalidValue, "a block needs at least one thread"));
        }
        let kernel = self.kernel(kernel)?;
        let demand = self.demand(kernel, threads as u64, dynamic_shared);

        let is_too_large =
            demand.threads > MAX_BLOCK_THREADS || demand.shared_bytes > self.allowed_shared(kernel);
        let blocks =
            if is_too_large { 0 } else { occupancy(&self.settings.gpu, demand).blocks_per_sm };
        Ok(self.put(result, &blocks.to_le_bytes())?)
    }

    /// The most threads that a block of a kernel can have.
    pub(super) fn most_threads(&self, kernel: Pointer) -> u64 {
        let bound =
            self.kernel(kernel).ok().and_then(|id| self.code.program.functions[id].max_threads);
        bound.unwrap_or(MAX_BLOCK_THREADS).into()
    }
}
