//! The simulated GPUs, as data.

use serde::{Deserialize, Serialize};
pub use warpscope_bytecode::limits::{CONSTANT_BYTES, DEFAULT_SHARED_BYTES, WARP_SIZE};

pub const MAX_BLOCK_THREADS: u32 = 1024;
pub const MAX_BLOCK_SIZE: [u32; 3] = [1024, 1024, 64];
pub const MAX_GRID_SIZE: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
pub const REGISTERS_PER_SM: u32 = 65_536;
/// From Volta on, the threads of a warp are scheduled independently.
pub const FIRST_INDEPENDENT_ARCH: u32 = 700;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::Display,
    strum::VariantArray,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    #[default]
    H100,
    Mini,
    Gtx1080,
    T4,
    A100,
    Rtx4090,
    Rtx5090,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gpu {
    pub title: &'static str,
    /// The compute capability, as in `__CUDA_ARCH__`.
    pub arch: u32,
    pub sms: u32,
    pub schedulers_per_sm: u32,
    pub warps_per_sm: u32,
    pub blocks_per_sm: u32,
    pub shared_per_sm: u32,
    /// The most shared memory that a block can opt in to.
    pub shared_per_block: u32,
    pub memory_bytes: u64,
    pub l2_bytes: u32,
    pub clock_mhz: u32,
    pub memory_clock_mhz: u32,
    pub memory_bus_bits: u32,
    /// Cycles from an arithmetic instruction to one that uses its result.
    pub arithmetic_latency: u32,
    pub shared_latency: u32,
    pub global_latency: u32,
    /// Cycles for which one warp's `double` instruction occupies its scheduler.
    pub double_cycles: u32,
}

const KIB: u32 = 1024;
const GIB: u64 = 1 << 30;

const H100: Gpu = Gpu {
    title: "H100",
    arch: 900,
    sms: 132,
    schedulers_per_sm: 4,
    warps_per_sm: 64,
    blocks_per_sm: 32,
    shared_per_sm: 228 * KIB,
    shared_per_block: 227 * KIB,
    memory_bytes: 85_017_493_504,
    l2_bytes: 50 * KIB * KIB,
    clock_mhz: 1980,
    memory_clock_mhz: 2619,
    memory_bus_bits: 5120,
    arithmetic_latency: 4,
    shared_latency: 29,
    global_latency: 296,
    double_cycles: 2,
};

const RTX4090: Gpu = Gpu {
    title: "RTX 4090",
    arch: 890,
    sms: 128,
    warps_per_sm: 48,
    blocks_per_sm: 24,
    shared_per_sm: 100 * KIB,
    shared_per_block: 99 * KIB,
    memory_bytes: 24 * GIB,
    l2_bytes: 72 * KIB * KIB,
    clock_mhz: 2520,
    memory_clock_mhz: 10_501,
    memory_bus_bits: 384,
    double_cycles: 64,
    ..H100
};

impl Preset {
    pub fn gpu(self) -> Gpu {
        match self {
            Self::H100 => H100,
            // Small and quick enough that a whole run fits on a screen, yet any legal block fits.
            Self::Mini => Gpu {
                title: "Mini",
                sms: 4,
                schedulers_per_sm: 1,
                warps_per_sm: 32,
                blocks_per_sm: 4,
                shared_per_sm: 64 * KIB,
                shared_per_block: 63 * KIB,
                memory_bytes: GIB,
                l2_bytes: KIB * KIB,
                clock_mhz: 1000,
                memory_clock_mhz: 2000,
                memory_bus_bits: 256,
                arithmetic_latency: 2,
                shared_latency: 6,
                global_latency: 40,
                ..H100
            },
            Self::Gtx1080 => Gpu {
                title: "GTX 1080",
                arch: 610,
                sms: 20,
                shared_per_sm: 96 * KIB,
                shared_per_block: 48 * KIB,
                memory_bytes: 8 * GIB,
                l2_bytes: 2 * KIB * KIB,
                clock_mhz: 1733,
                memory_clock_mhz: 5005,
                memory_bus_bits: 256,
                arithmetic_latency: 6,
                shared_latency: 24,
                global_latency: 216,
                double_cycles: 32,
                ..H100
            },
            Self::T4 => Gpu {
                title: "T4",
                arch: 750,
                sms: 40,
                warps_per_sm: 32,
                blocks_per_sm: 16,
                shared_per_sm: 64 * KIB,
                shared_per_block: 64 * KIB,
                memory_bytes: 16 * GIB,
                l2_bytes: 4 * KIB * KIB,
                clock_mhz: 1590,
                memory_clock_mhz: 5001,
                memory_bus_bits: 256,
                global_latency: 220,
                ..RTX4090
            },
            Self::A100 => Gpu {
                title: "A100",
                arch: 800,
                sms: 108,
                shared_per_sm: 164 * KIB,
                shared_per_block: 163 * KIB,
                memory_bytes: 40 * GIB,
                l2_bytes: 40 * KIB * KIB,
                clock_mhz: 1410,
                memory_clock_mhz: 1215,
                global_latency: 262,
                double_cycles: 4,
                ..H100
            },
            Self::Rtx4090 => RTX4090,
            Self::Rtx5090 => Gpu {
                title: "RTX 5090",
                arch: 1200,
                sms: 170,
                memory_bytes: 32 * GIB,
                l2_bytes: 96 * KIB * KIB,
                clock_mhz: 2407,
                memory_clock_mhz: 14_001,
                memory_bus_bits: 512,
                global_latency: 360,
                ..RTX4090
            },
        }
    }
}

impl Gpu {
    /// Before Volta, a warp has one program counter and a reconvergence stack.
    pub fn is_lockstep(&self) -> bool {
        self.arch < FIRST_INDEPENDENT_ARCH
    }

    /// Shared memory that the system takes from every block.
    pub fn reserved_shared(&self) -> u32 {
        if self.arch >= 800 { KIB } else { 0 }
    }

    pub fn bytes_per_cycle(&self) -> f64 {
        2.0 * f64::from(self.memory_clock_mhz * self.memory_bus_bits / 8)
            / f64::from(self.clock_mhz)
    }

    pub fn nanoseconds(&self, cycles: u64) -> u64 {
        cycles * 1000 / u64::from(self.clock_mhz)
    }
}
