//! How long NVIDIA's own library would take for a launch.
//!
//! The kernels in Warpscope's headers are plain ones, so their simulated time would flatter any
//! kernel that is compared with them. The estimate is the time at a large share of the GPU's peak.

use crate::gpu::{Gpu, LAUNCH_OVERHEAD_NS, WARP_SIZE};

const SHARE_OF_PEAK: f64 = 0.8;
/// What a kernel takes to read its first data and write its last.
const LATENCY_NS: u64 = 1_000;
/// How many times as fast as single precision the tensor cores multiply halves.
const TENSOR_CORE_GAIN: f64 = 12.0;

/// The least work that a launch can do its job with.
pub struct LibraryWork {
    pub bytes: u64,
    pub multiply_adds: u64,
    /// The size of the numbers that are multiplied.
    pub number_bytes: u64,
}

impl LibraryWork {
    pub fn nanoseconds(&self, gpu: &Gpu) -> u64 {
        let cycles_per_warp = match self.number_bytes {
            2 if gpu.arch >= 700 => f64::from(gpu.float_cycles) / TENSOR_CORE_GAIN,
            8 => gpu.double_cycles.into(),
            _ => gpu.float_cycles.into(),
        };
        let lanes = f64::from(gpu.sms * gpu.schedulers_per_sm * WARP_SIZE as u32);
        let arithmetic = self.multiply_adds as f64 * cycles_per_warp / lanes;
        let memory = self.bytes as f64 / gpu.bytes_per_cycle();
        let cycles = arithmetic.max(memory) / SHARE_OF_PEAK;
        LAUNCH_OVERHEAD_NS + LATENCY_NS + gpu.nanoseconds(cycles as u64)
    }
}
