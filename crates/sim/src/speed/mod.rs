//! Why a launch takes as long as it does: its rates beside the GPU's peaks, and what limits it.

mod cause;
mod limit;
mod wording;

use serde::{Deserialize, Serialize};
use warpscope_timing::{Pipe, Usage, ratio};

pub use self::cause::{LaunchEvidence, scattered_access};
pub use self::limit::SpeedLimit;
pub use self::wording::{Figure, bytes_text, flops_text, rate_text, share_text, time_text};
use crate::device::traffic::SECTOR_BYTES;
use crate::gpu::{Gpu, WARP_SIZE};

/// The summary of one launch's speed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Speed {
    /// The kernel's own time, over which rates are taken. The launch also takes the migration's.
    pub kernel_nanoseconds: u64,
    pub migration_nanoseconds: u64,
    /// A fused multiply-add counts twice, and a division or a function once.
    pub flops: u64,
    pub bytes: Traffic,
    pub l1_hit_rate: Option<f32>,
    pub l2_hit_rate: Option<f32>,
    pub peaks: Peaks,
    pub busy: BusyShares,
    pub limit: SpeedLimit,
    /// The line that has most to do with the limit, or zero, and its file.
    pub line: u32,
    pub file: String,
    /// The limit and its cause, in a sentence or two.
    pub cause: String,
}

/// The bytes that go through each level of memory, in both directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traffic {
    pub shared: u64,
    pub local: u64,
    pub global: u64,
    pub l2: u64,
    pub dram: u64,
}

/// The GPU's highest rates per nanosecond, which are also billions per second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Peaks {
    /// The peak of the units that do most of the launch's arithmetic. Tensor cores count halves.
    pub flops: f32,
    pub is_for_doubles: bool,
    pub is_for_tensor_cores: bool,
    pub l2_bytes: f32,
    pub dram_bytes: f32,
}

/// The share of the launch's cycles for which each part of the whole GPU is busy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BusyShares {
    pub schedulers: f32,
    pub floats: f32,
    pub integers: f32,
    pub doubles: f32,
    pub halves: f32,
    pub tensor_cores: f32,
    pub special_functions: f32,
    pub shared: f32,
    pub l1: f32,
    pub constant: f32,
    pub l2: f32,
    pub dram: f32,
    pub atomics: f32,
    pub bus: f32,
}

impl Speed {
    pub fn new(
        evidence: &LaunchEvidence,
        kernel_nanoseconds: u64,
        migration_nanoseconds: u64,
    ) -> Self {
        let LaunchEvidence { usage, gpu, .. } = evidence;
        let sectors = usage.traffic;
        let sector_bytes = u64::from(SECTOR_BYTES);
        let hit_rate = |missed, asked| ratio(missed, asked).map(|share| (1.0 - share).max(0.0));

        let busy = BusyShares::new(usage, evidence.counters.issue_cycles, evidence.cycles, gpu);
        let limit = SpeedLimit::of(&busy, evidence);
        let (culprit, cause) = evidence.explain(limit, &busy);
        let sources = &evidence.code.sources;
        let span = culprit.map(|pc| evidence.code.span(pc));
        Self {
            kernel_nanoseconds,
            migration_nanoseconds,
            flops: usage.flops,
            bytes: Traffic {
                shared: usage.shared_bytes,
                local: usage.local_bytes,
                global: usage.global_sectors * sector_bytes,
                l2: (sectors.l2_read + sectors.l2_written) * sector_bytes,
                dram: sectors.dram * sector_bytes,
            },
            l1_hit_rate: hit_rate(sectors.l2_read, usage.l1_read_sectors),
            l2_hit_rate: hit_rate(sectors.l2_missed, sectors.l2_read),
            peaks: Peaks::new(gpu, main_pipe(usage, gpu)),
            busy,
            limit,
            line: span.map_or(0, |span| sources.line(span)),
            file: span.map_or(String::new(), |span| sources.file(span.file).name.clone()),
            cause,
        }
    }

    /// Billions of something per second.
    pub fn rate(&self, amount: u64) -> f64 {
        amount as f64 / self.kernel_nanoseconds.max(1) as f64
    }

    pub fn flops_share(&self) -> f64 {
        self.rate(self.flops) / f64::from(self.peaks.flops)
    }

    pub fn l2_share(&self) -> f64 {
        self.rate(self.bytes.l2) / f64::from(self.peaks.l2_bytes)
    }

    pub fn dram_share(&self) -> f64 {
        self.rate(self.bytes.dram) / f64::from(self.peaks.dram_bytes)
    }

    /// What lessons can quote, by name. Shares and hit rates are percentages.
    pub fn values(&self) -> [(&'static str, f64); 14] {
        let percent = |share: f32| 100.0 * f64::from(share);
        [
            ("flops", self.flops as f64),
            ("gigaflops", self.rate(self.flops)),
            ("flops_share", 100.0 * self.flops_share()),
            ("dram_bytes", self.bytes.dram as f64),
            ("dram_gigabytes_per_second", self.rate(self.bytes.dram)),
            ("dram_share", 100.0 * self.dram_share()),
            ("l2_bytes", self.bytes.l2 as f64),
            ("l2_share", 100.0 * self.l2_share()),
            ("shared_share", percent(self.busy.shared)),
            ("issue_share", percent(self.busy.schedulers)),
            ("intensity", self.flops as f64 / self.bytes.dram.max(1) as f64),
            ("l1_hit_rate", percent(self.l1_hit_rate.unwrap_or(0.0))),
            ("l2_hit_rate", percent(self.l2_hit_rate.unwrap_or(0.0))),
            ("migration_nanoseconds", self.migration_nanoseconds as f64),
        ]
    }
}

/// The pipe that does most of a launch's floating-point operations.
fn main_pipe(usage: &Usage, gpu: &Gpu) -> Pipe {
    let most_flops_in = |pipe: Pipe| {
        let uses = usage.cycles_in(pipe) / u64::from(gpu.cycles_in(pipe));
        uses as f32 * WARP_SIZE as f32 * pipe.peak_flops()
    };
    let half_of_flops = usage.flops as f32 / 2.0;
    if most_flops_in(Pipe::Tensor) > half_of_flops {
        Pipe::Tensor
    } else if 2 * usage.double_flops > usage.flops {
        Pipe::Double
    } else if most_flops_in(Pipe::Float) < half_of_flops
        && most_flops_in(Pipe::Half) > half_of_flops
    {
        Pipe::Half
    } else {
        Pipe::Float
    }
}

impl Peaks {
    fn new(gpu: &Gpu, pipe: Pipe) -> Self {
        let cycles_per_nanosecond = gpu.clock_mhz as f32 / 1000.0;
        let lanes = (gpu.sms * gpu.schedulers_per_sm) as f32 * WARP_SIZE as f32;
        Self {
            flops: pipe.peak_flops() * lanes / gpu.cycles_in(pipe) as f32 * cycles_per_nanosecond,
            is_for_doubles: pipe == Pipe::Double,
            is_for_tensor_cores: pipe == Pipe::Tensor,
            l2_bytes: (gpu.l2_sectors_per_cycle * SECTOR_BYTES) as f32 * cycles_per_nanosecond,
            dram_bytes: gpu.bytes_per_cycle() as f32 * cycles_per_nanosecond,
        }
    }
}

impl BusyShares {
    fn new(usage: &Usage, issue_cycles: u64, cycles: u64, gpu: &Gpu) -> Self {
        let share = |work, units: u32| {
            ratio(work, cycles * u64::from(units)).map_or(0.0, |share| share.min(1.0))
        };
        let schedulers = gpu.sms * gpu.schedulers_per_sm;
        let pipe = |pipe| share(usage.cycles_in(pipe), schedulers);
        Self {
            schedulers: share(issue_cycles, schedulers),
            floats: pipe(Pipe::Float),
            integers: pipe(Pipe::Integer).max(pipe(Pipe::Multiply)),
            doubles: pipe(Pipe::Double),
            halves: pipe(Pipe::Half),
            tensor_cores: pipe(Pipe::Tensor),
            special_functions: pipe(Pipe::Special),
            shared: share(usage.shared_passes, gpu.sms),
            l1: share(usage.l1_passes, gpu.sms),
            constant: share(usage.constant_cycles, gpu.sms),
            l2: share(usage.l2_cycles, 1),
            dram: share(usage.dram_cycles, 1),
            atomics: share(usage.atomic_cycles, 1),
            bus: share(usage.bus_cycles, 1),
        }
    }
}
