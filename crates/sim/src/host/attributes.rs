//! The values of `cudaDeviceAttr`, by CUDA's own numbers.

use crate::gpu::*;

pub fn attribute(gpu: &Gpu, number: u64) -> u64 {
    let value = match number {
        1 => MAX_BLOCK_THREADS,
        2..=4 => MAX_BLOCK_SIZE[number as usize - 2],
        5..=7 => MAX_GRID_SIZE[number as usize - 5],
        8 => DEFAULT_SHARED_BYTES,
        9 => CONSTANT_BYTES,
        10 => WARP_SIZE as u32,
        11 => i32::MAX as u32,
        12 | 82 => REGISTERS_PER_SM,
        13 => gpu.clock_mhz * 1000,
        14 => 512,
        16 => gpu.sms,
        36 => gpu.memory_clock_mhz * 1000,
        37 => gpu.memory_bus_bits,
        38 => gpu.l2_bytes,
        39 => gpu.warps_per_sm * WARP_SIZE as u32,
        40 => 3,
        75 => gpu.arch / 100,
        76 => gpu.arch / 10 % 10,
        81 => gpu.shared_per_sm,
        97 => gpu.shared_per_block,
        106 => gpu.blocks_per_sm,
        111 => gpu.reserved_shared(),
        // Overlap, mapped and managed memory, concurrent kernels, unified addresses, cooperative launches.
        15 | 19 | 31 | 41 | 83 | 89 | 95 => 1,
        // Our own, for `totalGlobalMem`.
        1000 => return gpu.memory_bytes,
        _ => 0,
    };
    value.into()
}
