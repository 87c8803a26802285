//! How much a launch has asked of each part of the GPU.

use strum::EnumCount;
use warpscope_compiled::Pipe;

/// What a launch has used, summed over the whole GPU.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Floating-point operations of any precision, and those of them on doubles.
    pub flops: u64,
    pub double_flops: u64,
    /// By [`Pipe`], the cycles for which schedulers' pipes were occupied.
    pub pipe_cycles: [u64; Pipe::COUNT],
    /// Shared memory and L1 pass through the same banks, once a cycle on each SM.
    pub shared_passes: u64,
    pub l1_passes: u64,
    pub constant_cycles: u64,
    /// What the lanes load and store.
    pub shared_bytes: u64,
    pub local_bytes: u64,
    /// The sectors that accesses of global memory touch.
    pub global_sectors: u64,
    /// The sectors of global and local memory that loads look for in L1.
    pub l1_read_sectors: u64,
    pub traffic: SectorCounts,
    /// The cycles of work of each channel. Of several alike, the busiest counts.
    pub l2_cycles: u64,
    pub dram_cycles: u64,
    pub atomic_cycles: u64,
    pub bus_cycles: u64,
}

/// The sectors that pass through the memory beyond the SMs.
#[derive(Clone, Copy, Debug, Default)]
pub struct SectorCounts {
    pub l2_read: u64,
    pub l2_missed: u64,
    pub l2_written: u64,
    /// The sectors that are read from DRAM or written to it.
    pub dram: u64,
}

impl Usage {
    pub fn cycles_in(&self, pipe: Pipe) -> u64 {
        self.pipe_cycles[pipe as usize]
    }
}
