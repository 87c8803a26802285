//! The simulated GPUs, as data.

use serde::{Deserialize, Serialize};
pub use warpscope_bytecode::limits::{CONSTANT_BYTES, DEFAULT_SHARED_BYTES, WARP_SIZE};

use warpscope_compiled::Pipe;

pub const MAX_BLOCK_THREADS: u32 = 1024;
pub const MAX_BLOCK_SIZE: [u32; 3] = [1024, 1024, 64];
pub const MAX_GRID_SIZE: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
pub const REGISTERS_PER_SM: u32 = 65_536;
/// From Volta on, the threads of a warp are scheduled independently.
pub const FIRST_INDEPENDENT_ARCH: u32 = 700;

/// The GPUs that a run can start from.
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

/// The sizes, rates and latencies of one GPU.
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
    /// Cycles for a load that hits in L1, and for one that hits in L2.
    pub l1_latency: u32,
    pub global_latency: u32,
    /// What `global_latency` grows by for a line in the far half of a split L2.
    pub far_latency: u32,
    /// What a miss in L2 adds to `global_latency` while DRAM is idle.
    pub dram_latency: u32,
    /// The room that L1 has, and whether shared memory takes its own out of that.
    pub l1_bytes: u32,
    pub l1_holds_shared: bool,
    /// What L2 can give all SMs together.
    pub l2_sectors_per_cycle: u32,
    /// What a kernel can move across the bus in each direction.
    pub bus_bytes_per_ns: u32,
    /// Cycles for which one warp's instruction occupies each kind of pipe.
    pub float_cycles: u32,
    pub integer_cycles: u32,
    pub double_cycles: u32,
    pub special_cycles: u32,
    pub half_cycles: u32,
    /// A product of 16 × 8 × 16 halves takes three times this.
    pub tensor_cycles: u32,
    /// An SM starts a block at most this often.
    pub dispatch_cycles: u32,
    /// From a block's end to the start of the next in its place.
    pub turnover_cycles: u32,
}

/// What Nsight Compute reports for a launch beyond the work of its SMs, whose caches of code and
/// arguments start cold.
pub const LAUNCH_OVERHEAD_NS: u64 = 2_080;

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
    shared_latency: 25,
    l1_latency: 33,
    global_latency: 290,
    far_latency: 90,
    dram_latency: 380,
    l1_bytes: 256 * KIB,
    l1_holds_shared: true,
    l2_sectors_per_cycle: 124,
    bus_bytes_per_ns: 51,
    float_cycles: 1,
    integer_cycles: 2,
    double_cycles: 2,
    special_cycles: 8,
    half_cycles: 1,
    tensor_cycles: 2,
    dispatch_cycles: 156,
    turnover_cycles: 275,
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
    l1_latency: 40,
    global_latency: 296,
    far_latency: 0,
    dram_latency: 340,
    l1_bytes: 128 * KIB,
    l2_sectors_per_cycle: 64,
    bus_bytes_per_ns: 25,
    double_cycles: 64,
    half_cycles: 2,
    tensor_cycles: 5,
    ..H100
};

/// A GPU so small and quick that a whole run fits on a screen, though any legal block fits on it.
/// Every load takes the same time, and every plain instruction one cycle.
const MINI: Gpu = Gpu {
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
    l1_latency: 0,
    global_latency: 40,
    far_latency: 0,
    dram_latency: 0,
    l1_bytes: 0,
    l2_sectors_per_cycle: 16,
    integer_cycles: 1,
    special_cycles: 4,
    dispatch_cycles: 0,
    turnover_cycles: 0,
    ..H100
};

const GTX1080: Gpu = Gpu {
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
    l1_latency: 82,
    global_latency: 216,
    far_latency: 0,
    dram_latency: 230,
    l1_bytes: 48 * KIB,
    l1_holds_shared: false,
    l2_sectors_per_cycle: 16,
    bus_bytes_per_ns: 12,
    integer_cycles: 1,
    special_cycles: 4,
    double_cycles: 32,
    half_cycles: 128,
    ..H100
};

const T4: Gpu = Gpu {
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
    l1_latency: 32,
    global_latency: 220,
    dram_latency: 230,
    l1_bytes: 96 * KIB,
    l2_sectors_per_cycle: 28,
    bus_bytes_per_ns: 12,
    float_cycles: 2,
    ..RTX4090
};

const A100: Gpu = Gpu {
    title: "A100",
    arch: 800,
    sms: 108,
    shared_per_sm: 164 * KIB,
    shared_per_block: 163 * KIB,
    memory_bytes: 40 * GIB,
    l2_bytes: 40 * KIB * KIB,
    clock_mhz: 1410,
    memory_clock_mhz: 1215,
    l1_latency: 38,
    global_latency: 262,
    dram_latency: 204,
    l1_bytes: 192 * KIB,
    l2_sectors_per_cycle: 100,
    bus_bytes_per_ns: 25,
    float_cycles: 2,
    double_cycles: 4,
    tensor_cycles: 3,
    ..H100
};

const RTX5090: Gpu = Gpu {
    title: "RTX 5090",
    arch: 1200,
    sms: 170,
    memory_bytes: 32 * GIB,
    l2_bytes: 96 * KIB * KIB,
    clock_mhz: 2407,
    memory_clock_mhz: 14_001,
    memory_bus_bits: 512,
    l1_latency: 44,
    global_latency: 360,
    dram_latency: 576,
    l2_sectors_per_cycle: 96,
    bus_bytes_per_ns: 51,
    integer_cycles: 1,
    ..RTX4090
};

impl Preset {
    pub fn gpu(self) -> Gpu {
        match self {
            Self::H100 => H100,
            Self::Mini => MINI,
            Self::Gtx1080 => GTX1080,
            Self::T4 => T4,
            Self::A100 => A100,
            Self::Rtx4090 => RTX4090,
            Self::Rtx5090 => RTX5090,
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

    /// The room that is left for L1. Shared memory takes its own in steps of 32 KiB.
    pub fn l1_bytes_beside(&self, shared_bytes: u32) -> u32 {
        let carved_out = shared_bytes.next_multiple_of(32 * KIB).min(self.shared_per_sm);
        self.l1_bytes.saturating_sub(if self.l1_holds_shared { carved_out } else { 0 })
    }

    pub fn cycles_in(&self, pipe: Pipe) -> u32 {
        match pipe {
            Pipe::Float => self.float_cycles,
            Pipe::Integer | Pipe::Multiply => self.integer_cycles,
            Pipe::Double => self.double_cycles,
            Pipe::Special => self.special_cycles,
            Pipe::Half => self.half_cycles,
            Pipe::Tensor => self.tensor_cycles,
        }
    }

    pub fn cycles(&self, nanoseconds: u64) -> u64 {
        nanoseconds * u64::from(self.clock_mhz) / 1000
    }

    pub fn nanoseconds(&self, cycles: u64) -> u64 {
        cycles * 1000 / u64::from(self.clock_mhz)
    }
}
