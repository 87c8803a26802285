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
        14 | 30 => 512,
        // The largest textures.
        21 | 22 => 131_072,
        23 => 65_536,
        24..=26 => 16_384,
        27 | 28 | 42 => 32_768,
        29 | 43 => 2048,
        51 => 32,
        16 => gpu.sms,
        36 => gpu.memory_clock_mhz * 1000,
        37 => gpu.memory_bus_bits,
        38 => gpu.l2_bytes,
        39 => gpu.warps_per_sm * WARP_SIZE as u32,
        40 => 3,
        75 => gpu.arch / 100,
        76 => gpu.arch / 10 % 10,
        81 => gpu.shared_per_sm,
        87 => gpu.double_cycles / gpu.float_cycles,
        97 => gpu.shared_per_block,
        106 => gpu.blocks_per_sm,
        108 if gpu.arch >= 800 => gpu.l2_bytes / 8 * 5,
        109 if gpu.arch >= 800 => 128 << 20,
        111 => gpu.reserved_shared(),
        // Priorities, the L1 cache, preemption, registered memory and pools.
        78..=80 | 90 | 91 | 99 | 115 => 1,
        // Overlap, mapped and managed memory, concurrent kernels, unified addresses, and
        // cooperative launches.
        15 | 19 | 31 | 41 | 83 | 89 | 95 => 1,
        // Our own, for `totalGlobalMem`.
        1000 => return gpu.memory_bytes,
        _ => 0,
    };
    value.into()
}
