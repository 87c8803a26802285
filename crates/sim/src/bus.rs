//! The bus between the host and the GPU, and the driver that works it, as data.
//!
//! The figures were measured on two hosts with an H100 on PCIe 5, by `tests/conformance/transfers`.
//! Older generations have half and a quarter of its rates, and the same driver.

use crate::gpu::Gpu;

/// The time that a call takes on the host, by the work that it gives the GPU.
pub const LAUNCH_CALL_NS: u64 = 3_500;
pub const COPY_CALL_NS: u64 = 2_000;
/// The same for a call that only marks a stream, or asks how far it is.
pub const SMALL_CALL_NS: u64 = 1_000;
/// What the first launch adds for loading the code.
pub const FIRST_LAUNCH_NS: u64 = 150_000;
/// From the end of a call until the GPU can begin its work.
pub const DELIVERY_NS: u64 = 3_000;
/// From the end of the GPU's work until a host that waits goes on.
pub const WAKE_NS: u64 = 1_000;

/// A fixed time, and a time for each byte.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BusCost {
    pub fixed_ns: u64,
    /// The same number as gigabytes a second.
    pub bytes_per_ns: f64,
}

impl BusCost {
    pub fn nanoseconds(self, bytes: u64) -> u64 {
        self.fixed_ns + (bytes as f64 / self.bytes_per_ns) as u64
    }
}

/// What copies between the host and one GPU take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bus {
    /// A copy from or to pinned memory. To read the host's memory takes a round trip.
    pub upload: BusCost,
    pub download: BusCost,
    /// The two directions together carry less than twice as much as one.
    pub both_ways_bytes_per_ns: f64,
}

/// The driver has the host's processor move pageable memory through a pinned buffer of this size.
pub const STAGING_BYTES: u64 = 1 << 20;
/// The host's copy into that buffer, and out of it.
pub const STAGING_IN: BusCost = BusCost { fixed_ns: 4_500, bytes_per_ns: 8.7 };
pub const STAGING_OUT: BusCost = BusCost { fixed_ns: 5_000, bytes_per_ns: 12.6 };

/// A launch that finds managed pages missing stalls while the driver maps them, and for those that
/// the host holds, while it takes them from the host too. Their time on the bus comes on top.
pub const MAPPING_ON_GPU: BusCost = BusCost { fixed_ns: 45_000, bytes_per_ns: 14.0 };
pub const UNMAPPING_ON_HOST: BusCost = BusCost { fixed_ns: 150_000, bytes_per_ns: 40.0 };
/// One fault of the host on managed pages that the GPU holds.
pub const FAULT_ON_HOST: BusCost = BusCost { fixed_ns: 22_000, bytes_per_ns: 5.8 };
/// The driver manages pages in blocks of this size.
pub const MANAGED_BLOCK_BYTES: usize = 2 << 20;
/// What a prefetch takes beyond its time on the bus.
pub const PREFETCH_NS: u64 = 45_000;

/// The rate of PCIe 5 in one direction.
const ONE_WAY_BYTES_PER_NS: f64 = 55.0;
/// The host's memory limits the two directions together, and so an older bus meets this later.
const HOST_MEMORY_BYTES_PER_NS: f64 = 87.0;

impl Bus {
    /// Sixteen lanes of PCIe.
    pub const fn pcie(generation: u32) -> Self {
        let slowdown = (1 << (5 - generation)) as f64;
        let bytes_per_ns = ONE_WAY_BYTES_PER_NS / slowdown;
        Self {
            upload: BusCost { fixed_ns: 2_800, bytes_per_ns },
            download: BusCost { fixed_ns: 1_000, bytes_per_ns },
            both_ways_bytes_per_ns: HOST_MEMORY_BYTES_PER_NS.min(2.0 * bytes_per_ns),
        }
    }

    pub fn of(gpu: &Gpu) -> Self {
        match gpu.arch {
            // The GTX 1080 and the T4.
            ..800 => Self::pcie(3),
            // The A100 and the RTX 4090.
            800..900 => Self::pcie(4),
            // The H100 and the RTX 5090.
            900.. => Self::pcie(5),
        }
    }
}

/// A copy or a fill within the GPU's own memory, which moves `bytes` to and from it in all.
pub fn time_in_memory(gpu: &Gpu, bytes: u64) -> u64 {
    const START_NS: u64 = 4_000;
    const SHARE_OF_PEAK: f64 = 0.8;
    let cycles = bytes as f64 / (SHARE_OF_PEAK * gpu.bytes_per_cycle());
    START_NS + gpu.nanoseconds(cycles as u64)
}
