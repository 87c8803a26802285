//! Timing a sample of a launch changes no value, count or verdict, and its time only a little.
#![cfg(test)]

mod support;

use support::{kinds, programs, run};
use warpscope_sim::check::Checkers;
use warpscope_sim::config::File;
use warpscope_sim::finding::FindingKind;
use warpscope_sim::gpu::Preset;
use warpscope_sim::report::Report;
use warpscope_sim::{Machine, Settings, build_files};

/// A kernel of 400 blocks that is long enough to be sampled.
fn program(body: &str) -> String {
    format!(
        "#include <cstdio>
        const int N = 400 * 256;
        __device__ int a[N + 1], b[N], flag;
        __global__ void k() {{
            __shared__ int s[256];
            int t = threadIdx.x, i = blockIdx.x * 256 + t, x = i;
            for (int round = 0; round < 12; round++) x = x * 3 + round;
            {body}
        }}
        int main() {{ k<<<400, 256>>>(); cudaDeviceSynchronize(); }}"
    )
}

fn machine_for(source: &str) -> Machine {
    let settings = Settings::new(Preset::H100);
    let code = build_files(&[File::main(source)], &settings).ok().unwrap();
    Machine::new(code, settings)
}

#[test]
fn a_sample_counts_exactly_and_times_closely() {
    for program in programs("tests/bench") {
        let name = program.name();
        if !["collatz", "histogram", "reduce", "saxpy", "scattered"].contains(&name) {
            continue;
        }
        let settings = Settings { samples_timing: false, ..Settings::new(Preset::H100) };
        let whole = warpscope_sim::run(&program.source, settings);
        let sampled = run(&program.source);
        assert_eq!(sampled.stdout, whole.stdout, "{name}");

        let whole = &whole.launches[0];
        let sampled = &sampled.launches[0];
        assert!(whole.sampled_sms.is_none() && sampled.sampled_sms.is_some(), "{name}");
        let mut counters = sampled.counters;
        counters.stall_cycles = whole.counters.stall_cycles;
        assert_eq!(counters, whole.counters, "{name}");

        let ratio = sampled.speed.kernel_nanoseconds as f64 / whole.speed.kernel_nanoseconds as f64;
        // Only the blocks of `collatz` differ in their work.
        let tolerance = if name == "collatz" { 0.1 } else { 0.03 };
        assert!((ratio - 1.0).abs() < tolerance, "{name}: {ratio}");
    }
}

#[test]
fn a_fault_of_one_untimed_block_is_found() {
    for (body, kind) in [
        ("a[i] = x; if (i == 77777) a[i + 256] = 1;", FindingKind::Race),
        ("b[i] = a[i]; if (i == 77777) a[12] = 1;", FindingKind::Race),
        ("s[t] = x; if (blockIdx.x != 303) __syncthreads(); b[i] = s[255 - t];", FindingKind::Race),
        ("b[i + (i == N - 1)] = x;", FindingKind::OutOfBounds),
        ("if (i != 77777) s[t] = x; __syncthreads(); b[i] = s[t];", FindingKind::Uninitialized),
        ("b[i] = x / (i - 77777);", FindingKind::DivisionByZero),
        ("if (i == 77777) while (x != x + 1) {}", FindingKind::Deadlock),
    ] {
        let report = run(&program(body));
        assert!(report.launches[0].sampled_sms.is_some(), "{body}");
        assert!(kinds(&report).contains(&kind), "{body}: {:?}", report.findings);
    }
}

#[test]
fn threads_that_keep_to_their_own_cells_do_not_race() {
    for body in [
        "a[i + 1] = a[i + 1] * 2 + x;",
        "for (int c = 0; c < 4; c++) ((char *)a)[4 * i + c] += c;",
        "int j = t * 400 + blockIdx.x; b[j] = x; if (x & 4) b[j] += a[t];",
        "a[i] = x; __syncthreads(); b[i] = a[i ^ 255];",
    ] {
        assert_eq!(run(&program(body)).findings, [], "{body}");
    }
}

#[test]
fn blocks_that_wait_for_each_other_are_all_timed() {
    let report =
        run(&program("if (t == 0) { atomicAdd(&flag, 1); while (atomicAdd(&flag, 0) < 400) {} }"));
    assert_eq!(report.findings, []);
    assert_eq!(report.launches[0].sampled_sms, None);
}

#[test]
fn slices_make_no_difference_to_a_sampled_run() {
    let source =
        program("b[atomicAdd(&flag, 1)] = x; s[t] = x; __syncthreads(); a[i / 2] = s[t ^ 32];");
    let mut machine = machine_for(&source);
    let mut checkers = Checkers::new(&machine);
    while !machine.is_over() {
        machine.run(997, &mut checkers);
    }
    assert_eq!(Report::of_run(&machine, &mut checkers), run(&source));
}

#[test]
fn half_a_megabyte_of_locals_works_in_a_full_grid_and_more_is_refused() {
    let source = |words: u32| {
        format!(
            "#include <cstdio>
            __managed__ int total;
            __global__ void k(int far) {{
                int table[{words}];
                table[3] = 1, table[far] = 2;
                atomicAdd(&total, table[3] + table[far]);
            }}
            int main() {{
                k<<<2048, 256>>>(131000);
                cudaDeviceSynchronize();
                printf(\"%d\", total);
            }}"
        )
    };
    assert_eq!(run(&source(131_072)).stdout, (3 * 2048 * 256).to_string());
    assert_eq!(kinds(&run(&source(131_073))), [FindingKind::Limit]);
}

#[test]
fn a_launch_that_is_far_too_long_is_stopped_early() {
    let source = program("").replace("<<<400,", "<<<400000000,");
    let mut machine = machine_for(&source);
    let mut checkers = Checkers::new(&machine);
    machine.run(u64::MAX, &mut checkers);
    let report = Report::of_run(&machine, &mut checkers);
    assert!(report.findings[0].message.contains("too long"), "{:?}", report.findings);
    assert!(machine.work < 200_000_000, "{}", machine.work);
}
