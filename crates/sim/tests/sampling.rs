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

/// Checks that sampling moves the time of a program's last launch by less than a share of it.
/// `main` can call `zeros(n)`, which gives an array of `n` floats that a kernel has written.
#[track_caller]
fn check_time(kernel: &str, main: &str, tolerance: f64) {
    check_time_on(Preset::H100, kernel, main, tolerance);
}

#[track_caller]
fn check_time_on(preset: Preset, kernel: &str, main: &str, tolerance: f64) {
    let source = format!(
        "__global__ void clear(float4 *to) {{
            to[blockIdx.x * 256 + threadIdx.x] = make_float4(0, 0, 0, 0);
        }}
        float *zeros(int n) {{
            float *array;
            cudaMalloc(&array, n * sizeof(float));
            clear<<<n / 1024, 256>>>((float4 *)array);
            return array;
        }}
        {kernel}
        int main() {{ {main} cudaDeviceSynchronize(); }}"
    );
    let last_launch = |samples_timing| {
        let settings = Settings { samples_timing, ..Settings::new(preset) };
        let mut report = warpscope_sim::run(&source, settings);
        assert_eq!(report.findings, []);
        report.launches.pop().unwrap()
    };
    let whole = last_launch(false);
    let sampled = last_launch(true);

    assert!(sampled.sampled_sms.is_some());
    let ratio = sampled.nanoseconds as f64 / whole.nanoseconds as f64;
    assert!((ratio - 1.0).abs() < tolerance, "{ratio}");
}

#[test]
fn the_first_sm_to_run_does_not_take_the_bandwidth_of_the_others() {
    let kernel = "__global__ void k(const float *matrix, const float *vector, float *out, int n) {
        int i = blockIdx.x * 256 + threadIdx.x;
        float sum = 0;
        for (int j = i % 32; j < n; j += 32) sum += matrix[i / 32 * n + j] * vector[j];
        out[i] = sum;
    }";
    check_time(kernel, "k<<<256, 256>>>(zeros(1 << 22), zeros(2048), zeros(1 << 16), 2048);", 0.07);
}

#[test]
fn lines_that_a_group_shares_are_fetched_and_written_back_once() {
    let kernel = "__global__ void k(const float *in, float *out) {
        int at = (blockIdx.y * 256 + threadIdx.x) * 1024 + blockIdx.x;
        out[at] = in[at] + 1;
    }";
    let arrays = "float *in = zeros(1 << 20), *out = zeros(1 << 20);";
    let launch = "k<<<dim3(1024, 4), 256>>>(in, out);";
    let more_than_l2 = "zeros(12 << 20);";
    check_time(kernel, &format!("{arrays} {launch}"), 0.03);
    check_time(kernel, &format!("{more_than_l2} {arrays} {launch}"), 0.03);
    check_time(kernel, &format!("{arrays} {more_than_l2} {launch}"), 0.03);
}

#[test]
fn tiles_of_an_image_beyond_l2_fetch_their_common_edges_once() {
    let kernel = "const int WIDTH = 4096, HEIGHT = 2048;
        __global__ void k(const float *in, float *out) {
            int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
            int at = y * WIDTH + x;
            if (x > 0 && y > 0 && x < WIDTH - 1 && y < HEIGHT - 1)
                out[at] = in[at - 1] + in[at + 1] + in[at - WIDTH] + in[at + WIDTH];
        }";
    let main = "float *in = zeros(WIDTH * HEIGHT), *out = zeros(WIDTH * HEIGHT);
        k<<<dim3(WIDTH / 16, HEIGHT / 16), dim3(16, 16)>>>(in, out);";
    check_time(kernel, main, 0.03);
}

#[test]
fn neighbours_that_read_the_same_part_fetch_it_once_in_one_wave_or_in_many() {
    let kernel = "__global__ void k(const float4 *in, float *out, int each) {
        float sum = 0;
        for (int i = threadIdx.x; i < each; i += 256) sum += in[blockIdx.x / 4 * each + i].x;
        out[blockIdx.x * 256 + threadIdx.x] = sum;
    }";
    for blocks in [1024, 6144] {
        let main = format!(
            "float *out = zeros(2 << 20);
            k<<<{blocks}, 256>>>((float4 *)zeros(12 << 20), out, (12 << 20) / {blocks});"
        );
        check_time(kernel, &main, 0.03);
    }
}

#[test]
fn blocks_that_each_have_an_array_of_their_own_share_nothing() {
    let kernel = "__global__ void k(float4 **arrays, int n) {
        float4 *own = arrays[blockIdx.x];
        for (int i = threadIdx.x; i < n; i += 512) own[i].x += 1;
    }";
    let main = "float4 *arrays[240], **on_gpu;
        for (int i = 0; i < 240; i++) arrays[i] = (float4 *)zeros(1 << 16);
        cudaMalloc(&on_gpu, sizeof arrays);
        cudaMemcpy(on_gpu, arrays, sizeof arrays, cudaMemcpyHostToDevice);
        k<<<240, 512>>>(on_gpu, 1 << 14);";
    check_time(kernel, main, 0.1);
}

#[test]
fn lines_that_l2_loses_before_a_warp_is_done_with_them_do_not_count_as_shared() {
    let kernel = "__global__ void k(const float *in, float *out) {
        int first = (blockIdx.x * 256 + threadIdx.x) * 32;
        for (int i = first; i < first + 32; i++) out[i] = in[i];
    }";
    check_time_on(Preset::T4, kernel, "k<<<512, 256>>>(zeros(1 << 22), zeros(1 << 22));", 0.08);
}

/// Goes three times through the first `n` elements of three arrays.
const THREE_ROUNDS: &str = "
    __global__ void k(const float4 *a, const float4 *b, float4 *out, int n) {
        for (int round = 0; round < 3; round++)
            for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
                float4 sum = a[i];
                sum.x += b[i].y + round;
                out[i] = sum;
            }
    }";

/// Each array fits in L2, but no two of them do.
const ROUNDS_BEYOND_L2: &str = "
    const int N = 5 << 20;
    float4 *a = (float4 *)zeros(N), *b = (float4 *)zeros(N), *out = (float4 *)zeros(N);
    k<<<1024, 256>>>(a, b, out, N / 4);";

#[test]
fn arrays_that_push_each_other_out_of_l2_are_fetched_again() {
    check_time(THREE_ROUNDS, ROUNDS_BEYOND_L2, 0.03);
}

#[test]
fn lines_that_blocks_come_back_to_age_l2_for_the_next_launch() {
    let main = format!("{ROUNDS_BEYOND_L2} k<<<1024, 256>>>(a, b, out, N / 16);");
    check_time(THREE_ROUNDS, &main, 0.05);
}

#[test]
fn scattered_atomics_do_not_queue_by_chance() {
    let kernel = "__global__ void k(int *bins, int count) {
        unsigned hash = (blockIdx.x * 256 + threadIdx.x) * 2654435761u;
        hash = (hash ^ hash >> 15) * 2246822519u;
        atomicAdd(&bins[(hash ^ hash >> 13) % count], 1);
    }";
    for count in [1024, 16384] {
        check_time(kernel, &format!("k<<<4096, 256>>>((int *)zeros({count}), {count});"), 0.07);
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
