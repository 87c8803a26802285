//! The times of copies, managed memory and streams, against an H100's on PCIe 5.
#![cfg(test)]

mod support;

use support::{programs, run};
use warpscope_sim::gpu::Preset;

const TOLERANCE: f64 = 0.3;

/// The rows that are further off, which `docs/model.md` explains.
const MISSES: [&str; 3] = ["event_fill", "managed_half_missing", "prefetch_to_host"];

fn rows(text: &str) -> Vec<(&str, f64)> {
    let rows = text.lines().map(|line| line.split_once(' ').unwrap());
    rows.map(|(name, microseconds)| (name, microseconds.parse().unwrap())).collect()
}

/// With `--nocapture`, this prints every row.
#[test]
fn transfers_take_about_as_long_as_on_an_h100() {
    let mut misses = Vec::new();
    for program in programs("tests/conformance/transfers") {
        let report = program.run(Preset::H100, 0);
        let answer = program.answer("out");
        assert_eq!(report.findings, [], "{}", program.name());
        let ours = rows(&report.stdout);
        let real = rows(&answer);
        assert_eq!(ours.len(), real.len());
        for ((name, ours), (_, real)) in ours.into_iter().zip(real) {
            let error = ours / real - 1.0;
            println!("{name:28}{ours:9.1}{real:9.1}{:+6.0}%", 100.0 * error);
            if error.abs() > TOLERANCE {
                misses.push(name.to_string());
            }
        }
    }
    assert_eq!(misses, MISSES);
}

#[test]
fn migration_adds_to_the_nanoseconds_of_a_launch_and_not_to_its_cycles() {
    let first_launch = |preparation: &str| {
        let report = run(&format!(
            "__global__ void k(int *p) {{ p[threadIdx.x] = 1; }}
            int main() {{
                int *p;
                cudaMallocManaged(&p, 4096);
                memset(p, 0, 4096);
                {preparation}
                k<<<1, 32>>>(p);
                cudaDeviceSynchronize();
            }}"
        ));
        report.launches[0].clone()
    };
    let faulting = first_launch("");
    let prefetched =
        first_launch("cudaMemPrefetchAsync(p, 4096, {cudaMemLocationTypeDevice, 0}, 0);");
    assert_eq!(faulting.cycles, prefetched.cycles);
    assert!(
        faulting.nanoseconds > 10 * prefetched.nanoseconds,
        "{faulting:?} against {prefetched:?}"
    );
}
