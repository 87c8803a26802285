//! Dispatching a launch, and measuring how long it takes.

use web_time::Instant;

use super::GpuFailure;
use super::device::OpenGpu;

const SAMPLES: usize = 9;
const FEWEST_SAMPLES: usize = 3;
/// An idle GPU runs at a fraction of its clock, and takes a while to speed up.
const WARM_UP_MS: f64 = 400.0;
/// Sampling ends after this long, once it has the fewest samples.
const BUDGET_MS: f64 = 400.0;
/// Browsers round times to 0.1 ms, so a sample is the mean of as many runs as fill this.
const SAMPLE_MS: f64 = 3.0;
const MOST_RUNS: u32 = 64;
/// A run leaves two timestamps of eight bytes each.
const STAMP_BYTES: u64 = 16;

/// Room for timestamps. All dispatches share one, because Metal allows only 32 query sets.
pub struct Timer {
    /// `None` if the GPU has no timestamps.
    queries: Option<wgpu::QuerySet>,
    stamps: wgpu::Buffer,
}

impl Timer {
    pub fn new(gpu: &OpenGpu) -> Self {
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2 * MOST_RUNS,
        };
        let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        Self {
            queries: has_timestamps.then(|| gpu.device.create_query_set(&descriptor)),
            stamps: gpu.buffer(STAMP_BYTES * u64::from(MOST_RUNS), usage),
        }
    }
}

/// One launch with its buffers bound, which can be run any number of times.
pub struct BoundLaunch<'a> {
    pub gpu: &'a OpenGpu,
    pub timer: &'a Timer,
    pub pipeline: &'a wgpu::ComputePipeline,
    pub bindings: wgpu::BindGroup,
    pub groups: [u32; 2],
    pub heap: &'a wgpu::Buffer,
    pub journal: &'a wgpu::Buffer,
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

impl BoundLaunch<'_> {
    /// A copy of memory to start each repetition from, so that they all do the same work.
    pub fn save(&self) -> wgpu::Buffer {
        let saved = self.gpu.storage(self.heap.size());
        self.gpu.submit(|encoder| encoder.copy_buffer_to_buffer(self.heap, 0, &saved, 0, None));
        saved
    }

    /// Runs the launch `runs` times, each from the memory in `from` if that is given. Gives the
    /// mean time in milliseconds.
    pub async fn run(&self, runs: u32, from: Option<&wgpu::Buffer>) -> Result<f64, GpuFailure> {
        let gpu = self.gpu;
        let Timer { queries, stamps } = self.timer;
        let start = Instant::now();
        gpu.submit(|encoder| {
            for run in 0..runs {
                if let Some(saved) = from {
                    encoder.copy_buffer_to_buffer(saved, 0, self.heap, 0, None);
                }
                encoder.clear_buffer(self.journal, 0, Some(8));
                let timestamp_writes =
                    queries.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
                        query_set,
                        beginning_of_pass_write_index: Some(2 * run),
                        end_of_pass_write_index: Some(2 * run + 1),
                    });
                let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                    label: None,
                    timestamp_writes,
                });
                pass.set_pipeline(self.pipeline);
                pass.set_bind_group(0, &self.bindings, &[]);
                pass.dispatch_workgroups(self.groups[0], self.groups[1], 1);
            }
            if let Some(queries) = queries {
                encoder.resolve_query_set(queries, 0..2 * runs, stamps, 0);
            }
        });

        let ticks = |bytes: &[u8]| {
            let stamps: Vec<_> =
                bytes.as_chunks().0.iter().map(|&stamp| u64::from_le_bytes(stamp)).collect();
            stamps.chunks(2).map(|pair| pair[1].saturating_sub(pair[0])).sum::<u64>()
        };
        let ticks = gpu.read(stamps, STAMP_BYTES * u64::from(runs), ticks).await?;
        let total = match queries {
            Some(_) => ticks as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e6,
            None => milliseconds_since(start),
        };
        Ok(total / f64::from(runs))
    }

    /// Warms up, and then gives samples from the fastest to the slowest.
    pub async fn samples(
        &self,
        saved: &wgpu::Buffer,
        is_cold: bool,
    ) -> Result<Vec<f64>, GpuFailure> {
        let start = Instant::now();
        let once = self.run(1, Some(saved)).await?;
        let runs_to_fill = SAMPLE_MS / once;
        let runs_in_budget = BUDGET_MS / milliseconds_since(start);
        let runs = (runs_to_fill.min(runs_in_budget) as u32).clamp(1, MOST_RUNS);

        let warm_up_runs = (8 * runs).min((WARM_UP_MS / once) as u32).clamp(1, MOST_RUNS);
        while is_cold && milliseconds_since(start) < WARM_UP_MS {
            self.run(warm_up_runs, Some(saved)).await?;
        }

        let start = Instant::now();
        let mut samples = Vec::new();
        while samples.len() < FEWEST_SAMPLES
            || samples.len() < SAMPLES && milliseconds_since(start) < BUDGET_MS
        {
            samples.push(self.run(runs, Some(saved)).await?);
        }
        samples.sort_by(f64::total_cmp);
        Ok(samples)
    }
}
