//! How many blocks fit on an SM at once, by NVIDIA's rules.

use serde::{Deserialize, Serialize};

use crate::gpu::{Gpu, MAX_BLOCK_THREADS, REGISTERS_PER_SM, WARP_SIZE};

/// The most registers per thread that never limit occupancy.
pub const DEFAULT_REGISTERS: u32 = 32;
const MAX_REGISTERS: u32 = 255;
/// A warp is given its registers in multiples of this.
const REGISTER_UNIT: u32 = 256;

/// What one block needs.
#[derive(Clone, Copy, Debug)]
pub struct BlockDemand {
    pub threads: u32,
    pub registers: u32,
    pub shared_bytes: u32,
}

/// Something that the blocks on an SM have to share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum SmResource {
    #[strum(serialize = "warp slots")]
    Warps,
    #[strum(serialize = "block slots")]
    Blocks,
    #[strum(serialize = "registers")]
    Registers,
    #[strum(serialize = "shared memory")]
    SharedMemory,
}

/// How full an SM gets with the blocks of one launch, and what keeps more out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Occupancy {
    pub blocks_per_sm: u32,
    pub warps_per_sm: u32,
    /// The share of an SM's warp slots in use.
    pub occupancy: f32,
    pub limited_by: Vec<SmResource>,
    /// How many blocks each resource in use would allow by itself.
    pub limits: Vec<(SmResource, u32)>,
}

pub fn occupancy(gpu: &Gpu, demand: BlockDemand) -> Occupancy {
    let warps = demand.threads.div_ceil(WARP_SIZE as u32).max(1);
    let by_warps = if (1..=MAX_BLOCK_THREADS).contains(&demand.threads) {
        gpu.warps_per_sm / warps
    } else {
        0
    };
    let limits = [
        (SmResource::Warps, Some(by_warps)),
        (SmResource::Blocks, Some(gpu.blocks_per_sm)),
        (SmResource::Registers, by_registers(demand.registers, warps)),
        (SmResource::SharedMemory, by_shared_memory(gpu, demand.shared_bytes)),
    ];
    let limits: Vec<_> =
        limits.into_iter().filter_map(|(resource, limit)| Some((resource, limit?))).collect();

    let blocks_per_sm = limits.iter().map(|&(_, blocks)| blocks).min().unwrap_or(0);
    let warps_per_sm = blocks_per_sm * warps;
    let tightest = limits.iter().filter(|&&(_, blocks)| blocks == blocks_per_sm);
    Occupancy {
        blocks_per_sm,
        warps_per_sm,
        occupancy: warps_per_sm as f32 / gpu.warps_per_sm as f32,
        limited_by: tightest.map(|&(resource, _)| resource).collect(),
        limits,
    }
}

fn by_registers(registers: u32, warps: u32) -> Option<u32> {
    /// Each quarter of an SM has its own registers, and a warp lives in one of them.
    const QUARTERS: u32 = 4;
    if registers > MAX_REGISTERS {
        return Some(0);
    }
    let per_warp = (registers * WARP_SIZE as u32).next_multiple_of(REGISTER_UNIT);
    let warps_per_quarter = (REGISTERS_PER_SM / QUARTERS).checked_div(per_warp)?;
    Some(QUARTERS * warps_per_quarter / warps)
}

fn by_shared_memory(gpu: &Gpu, bytes: u32) -> Option<u32> {
    if bytes > gpu.shared_per_block {
        return Some(0);
    }
    let unit = if gpu.arch >= 800 { 128 } else { 256 };
    gpu.shared_per_sm.checked_div((bytes + gpu.reserved_shared()).next_multiple_of(unit))
}
