//! Random kernels that are free of races by construction, and the same with one barrier less.
#![cfg(test)]

mod support;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use warpscope_sim::Settings;
use warpscope_sim::finding::FindingKind;
use warpscope_sim::gpu::Preset;

/// Each thread writes its own cell, and then reads another's. Both need a barrier before them.
#[derive(Clone, Debug)]
struct CellExchange {
    /// Partners stay within a warp, so `__syncwarp()` is enough between the write and the read.
    within_warp: bool,
    distance: u32,
    /// One in so many threads reads, so that warps diverge.
    readers: u32,
    /// How unevenly the threads are delayed first.
    delay: u32,
}

/// A launch whose threads make some exchanges, one after another.
#[derive(Clone, Debug)]
struct RandomKernel {
    blocks: u32,
    warps: u32,
    cell: &'static str,
    is_shared: bool,
    exchanges: Vec<CellExchange>,
}

fn kernels() -> impl Strategy<Value = RandomKernel> {
    let exchange = (any::<bool>(), 1..32u32, 1..5u32, 1..6u32).prop_map(
        |(within_warp, distance, readers, delay)| CellExchange {
            within_warp,
            distance,
            readers,
            delay,
        },
    );
    let cell = prop::sample::select(&["unsigned char", "unsigned short", "unsigned", "size_t"][..]);
    (1..4u32, 1..5u32, cell, any::<bool>(), prop::collection::vec(exchange, 1..5)).prop_map(
        |(blocks, warps, cell, is_shared, exchanges)| RandomKernel {
            blocks,
            warps,
            cell,
            is_shared,
            exchanges,
        },
    )
}

impl RandomKernel {
    fn barrier_count(&self) -> usize {
        2 * self.exchanges.len() - 1
    }

    fn source(&self, without_barrier: Option<usize>) -> String {
        let Self { blocks, cell, .. } = self;
        let threads = 32 * self.warps;
        let mut phases = Vec::new();
        for &CellExchange { within_warp, distance, readers, delay } in &self.exchanges {
            let (barrier, partner) = if within_warp {
                ("__syncwarp();", format!("t ^ {distance}"))
            } else {
                ("__syncthreads();", format!("(t + {distance}) % {threads}"))
            };
            phases.push((
                format!("for (int i = 0; i < t % {delay}; i++) v = v * 5 + 1;\ncells[t] = v;"),
                barrier,
            ));
            phases.push((format!("if (t % {readers} == 0) v += cells[{partner}];"), barrier));
        }
        let mut body = String::new();
        for (index, (work, barrier)) in phases.into_iter().enumerate() {
            let barrier = if Some(index) == without_barrier { "" } else { barrier };
            body += &format!("{work}\n{barrier}\n");
        }
        let cells = if self.is_shared {
            format!("__shared__ {cell} cells[{threads}];")
        } else {
            format!("{cell} *cells = pool[blockIdx.x];")
        };
        format!(
            "__device__ {cell} pool[{blocks}][{threads}];
            __managed__ unsigned total;
            __global__ void k() {{
                {cells}
                unsigned t = threadIdx.x, v = t + blockIdx.x;
                {body}
                atomicAdd(&total, v * t);
            }}
            int main() {{ k<<<{blocks}, {threads}>>>(); cudaDeviceSynchronize(); printf(\"%u\", total); }}"
        )
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_race_is_found_exactly_when_a_barrier_is_missing(
        kernel in kernels(),
        seed in 0..1000u64,
        removed: prop::sample::Index,
    ) {
        let run = |source: &str, preset| {
            warpscope_sim::run(source, Settings { seed, ..Settings::new(preset) })
        };
        let source = kernel.source(None);
        let expected = support::run(&source).stdout;
        for preset in [Preset::H100, Preset::Gtx1080, Preset::Mini] {
            let report = run(&source, preset);
            prop_assert_eq!(&report.findings, &[]);
            prop_assert_eq!(&report.stdout, &expected);
        }

        let source = kernel.source(Some(removed.index(kernel.barrier_count())));
        let kinds = support::kinds(&run(&source, Preset::H100));
        prop_assert!(kinds.contains(&FindingKind::Race), "{kinds:?} in\n{source}");
    }
}
