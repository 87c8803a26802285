//! One launch: its shape, its arguments, and the names of its threads.

use serde::{Deserialize, Serialize};
use warpscope_lang::ir::{Function, FunctionId, Local, Side};

use super::{LaunchParent, Stream};
use crate::code::{Code, Pc, Processor, shape};
use crate::error::CudaError;
use crate::gpu::WARP_SIZE;
use crate::memory::Pointer;
use crate::occupancy::{BlockDemand, Occupancy};

/// The size of a grid or a block along x, y and z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dim3(pub [u32; 3]);

impl Dim3 {
    pub fn volume(self) -> u64 {
        self.0.iter().fold(1, |volume, &size| volume.saturating_mul(size.into()))
    }

    /// The coordinates of a position, with x counting fastest.
    pub fn coordinates(self, position: u64) -> [u32; 3] {
        let [x, y, _] = self.0.map(|size| u64::from(size.max(1)));
        if position < x {
            return [position as u32, 0, 0];
        }
        [position % x, position / x % y, position / x / y].map(|coordinate| coordinate as u32)
    }

    fn rank(self) -> usize {
        self.0.iter().rposition(|&size| size != 1).map_or(1, |last| last + 1)
    }

    /// "5" in one dimension, "(5, 2)" in more.
    pub fn name(self, position: u64) -> String {
        match &self.coordinates(position).map(|coordinate| coordinate.to_string())[..self.rank()] {
            [x] => x.clone(),
            all => format!("({})", all.join(", ")),
        }
    }
}

impl std::fmt::Display for Dim3 {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0.map(|size| size.to_string())[..self.rank()].join("×"))
    }
}

/// A call of a kernel that has been accepted, with all that is needed to run it.
#[derive(Clone, Debug)]
pub struct Launch {
    /// Counts the launches from zero, in the order in which they start.
    pub index: u32,
    /// How many launches the host had made before this one, or before this one's ancestor.
    pub host_index: u32,
    /// The thread that launched the kernel, unless the host did.
    pub parent: Option<LaunchParent>,
    /// The `<<<…>>>`.
    pub pc: Pc,
    pub kernel: FunctionId,
    pub grid: Dim3,
    pub block: Dim3,
    pub dynamic_shared: u32,
    pub arguments: Vec<u32>,
    /// Copies of arguments too large for registers, which end with the launch.
    pub argument_objects: Vec<usize>,
    pub demand: BlockDemand,
    pub occupancy: Occupancy,
    pub stream: Stream,
    /// When the host's call ended.
    pub issued_ns: u64,
    /// Whether all blocks are resident at once, so that they may wait for each other.
    pub is_cooperative: bool,
    /// For a library's launch, the time that stands in for its simulated one.
    pub estimated_ns: Option<u64>,
}

impl Launch {
    /// The kernel that a function pointer names, if it can be launched.
    pub(crate) fn kernel_at(code: &Code, pointer: Pointer) -> Result<FunctionId, CudaError> {
        let id = pointer.function();
        let is_kernel = pointer == Pointer::to_function(id)
            && code.function(id, Processor::Device).is_some()
            && code.program.functions[id].side == Side::Kernel;
        if is_kernel { Ok(id) } else { Err(CudaError::InvalidDeviceFunction) }
    }

    /// The bytes of shared memory that a kernel declares with a fixed size.
    pub(crate) fn static_shared(code: &Code, kernel: FunctionId) -> u32 {
        code.function(kernel, Processor::Device).map_or(0, |function| function.shared_bytes)
    }

    /// Each of the kernel's parameters, with its registers.
    pub fn arguments_of<'a>(
        &'a self,
        kernel: &'a Function,
    ) -> impl Iterator<Item = (&'a Local, &'a [u32])> {
        let mut rest = &self.arguments[..];
        kernel.parameters().iter().map_while(move |parameter| {
            let words = rest.split_off(..shape::rows(&parameter.ty) as usize)?;
            Some((parameter, words))
        })
    }

    pub fn threads_per_block(&self) -> u32 {
        self.block.volume() as u32
    }

    pub fn warps_per_block(&self) -> usize {
        (self.threads_per_block() as usize).div_ceil(WARP_SIZE)
    }

    /// The lanes of a warp that have a thread. Only a block's last warp can be partial.
    pub fn lanes_of(&self, warp: usize) -> u32 {
        let threads = self.threads_per_block().saturating_sub((warp * WARP_SIZE) as u32);
        !u32::MAX.unbounded_shl(threads)
    }

    /// "thread 5 of block 2", or without the block if there is only one.
    pub fn thread_name(&self, block: u64, thread: usize) -> String {
        let thread = format!("thread {}", self.block.name(thread as u64));
        if self.grid.volume() == 1 {
            thread
        } else {
            format!("{thread} of block {}", self.grid.name(block))
        }
    }
}
