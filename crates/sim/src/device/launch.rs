//! One launch: its shape, its arguments, and the names of its threads.

use serde::{Deserialize, Serialize};
use warpscope_lang::ir::{Function, FunctionId, Local};

use super::{Parent, Stream};
use crate::code::{Pc, shape};
use crate::gpu::WARP_SIZE;
use crate::occupancy::{Demand, Occupancy};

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
        [position % x, position / x % y, position / x / y].map(|it| it as u32)
    }

    fn rank(self) -> usize {
        self.0.iter().rposition(|&size| size != 1).map_or(1, |last| last + 1)
    }

    /// "5" in one dimension, "(5, 2)" in more.
    pub fn name(self, position: u64) -> String {
        match &self.coordinates(position).map(|it| it.to_string())[..self.rank()] {
            [x] => x.clone(),
            all => format!("({})", all.join(", ")),
        }
    }
}

impl std::fmt::Display for Dim3 {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0.map(|it| it.to_string())[..self.rank()].join("×"))
    }
}

#[derive(Clone, Debug)]
pub struct Launch {
    /// Counts the launches from zero, in the order in which they start.
    pub index: u32,
    /// How many launches the host had made before this one, or before the one that it descends from.
    pub host_index: u32,
    /// `None` if the host has launched it.
    pub parent: Option<Parent>,
    /// The `<<<…>>>`.
    pub pc: Pc,
    pub kernel: FunctionId,
    pub grid: Dim3,
    pub block: Dim3,
    pub dynamic_shared: u32,
    pub arguments: Vec<u32>,
    /// Copies of arguments too large for registers, which end with the launch.
    pub argument_objects: Vec<usize>,
    pub demand: Demand,
    pub occupancy: Occupancy,
    pub stream: Stream,
    /// When the host's call ended.
    pub issued_ns: u64,
    /// All of its blocks are resident at once, so that they may wait for each other.
    pub is_cooperative: bool,
    /// For a library's launch, the time that stands in for its simulated one.
    pub estimated_ns: Option<u64>,
}

impl Launch {
    /// Each of the kernel's parameters, with its registers.
    pub fn arguments_of<'a>(
        &'a self,
        kernel: &'a Function,
    ) -> impl Iterator<Item = (&'a Local, &'a [u32])> {
        kernel.locals[..kernel.parameter_count].iter().scan(
            &self.arguments[..],
            |rest, parameter| {
                Some((parameter, rest.split_off(..shape::rows(&parameter.ty) as usize)?))
            },
        )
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
