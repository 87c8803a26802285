//! Idioms that must stay clean, and faults beyond those in `tests/conformance/findings`.
#![cfg(test)]

mod support;

use support::{kinds, run};
use warpscope_sim::Settings;
use warpscope_sim::finding::FindingKind;
use warpscope_sim::gpu::Preset;

/// A program whose kernel has this body, and which prints `total`.
fn program(launch: &str, body: &str) -> String {
    format!(
        "#include <stdio.h>
        __managed__ int total;
        __device__ int lock, next, parts[8];
        __device__ volatile int serving;
        __global__ void k() {{
            {body}
        }}
        int main() {{ k<<<{launch}>>>(); cudaDeviceSynchronize(); printf(\"%d\", total); }}"
    )
}

#[track_caller]
fn assert_clean(launch: &str, body: &str, total: &str) {
    for seed in 0..20 {
        let settings = Settings { seed, ..Settings::new(Preset::H100) };
        let report = warpscope_sim::run(&program(launch, body), settings);
        assert_eq!((report.diagnostics, report.findings), (vec![], vec![]), "seed {seed}");
        assert_eq!(report.stdout, total);
    }
}

#[test]
fn a_loop_without_end_is_found_late_in_a_long_launch() {
    let report = run("__device__ int flag;
        __global__ void k() { for (int i = 0; i < 300; i++) {} while (blockIdx.x == 99 && !flag) {} }
        int main() { k<<<100, 128>>>(); cudaDeviceSynchronize(); }");
    assert_eq!(kinds(&report), [FindingKind::Deadlock]);
}

#[test]
fn the_last_block_may_reset_the_counter() {
    let body = "parts[blockIdx.x] = 2;
        __threadfence();
        if (atomicAdd(&next, 1) == 7) {
            __threadfence();
            for (int i = 0; i < 8; i++) total += parts[i];
            next = 0;
        }";
    assert_clean("8, 1", body, "16");
    assert_eq!(
        kinds(&run(&program("8, 1", &body.replace("== 7", "== 3")))).first(),
        Some(&FindingKind::Race)
    );
}

#[test]
fn a_swap_loop_may_start_from_a_plain_read() {
    let body = "int seen = total, expected;
        do { expected = seen; seen = atomicCAS(&total, expected, expected + 1); } while (seen != expected);";
    assert_clean("2, 64", body, "128");
    let unchecked = program("2, 64", "parts[0] = total; atomicAdd(&total, 1);");
    assert!(run(&unchecked).findings.iter().any(|finding| finding.message.contains("`total`")));
}

#[test]
fn locks_may_be_freed_by_a_volatile_store() {
    let guarded = "__threadfence(); total++; __threadfence();";
    let ticket =
        format!("int t = atomicAdd(&next, 1); while (serving != t); {guarded} serving = t + 1;");
    assert_clean("16, 1", &ticket, "16");
    let swap = format!("while (atomicCAS(&lock, 0, 1)); {guarded} *(volatile int *)&lock = 0;");
    assert_clean("16, 1", &swap, "16");
}

#[test]
fn a_lock_without_fences_is_told_to_add_them() {
    let report =
        run(&program("4, 1", "while (atomicCAS(&lock, 0, 1)); total++; atomicExch(&lock, 0);"));
    assert_eq!(kinds(&report), [FindingKind::Race]);
    assert!(report.findings[0].hint.starts_with("Call `__threadfence()` before"));
}

#[test]
fn an_asynchronous_copy_must_be_waited_for() {
    let source = "int main() {
        int *host, *device;
        cudaMallocHost(&host, 8);
        cudaMalloc(&device, 4);
        cudaMemset(device, 0, 4);
        cudaMemcpyAsync(host, device, 4, cudaMemcpyDeviceToHost);
        host[1] = 1;
        cudaDeviceSynchronize();
        return host[0];
    }";
    assert_eq!(kinds(&run(source)), []);
    assert_eq!(kinds(&run(&source.replace("cudaDeviceSynchronize();", ""))), [FindingKind::Race]);
}

#[test]
fn a_shuffle_needs_a_power_of_two_for_its_width() {
    assert_eq!(
        kinds(&run(&program("1, 32", "__shfl_sync(~0u, 1, 0, 12);"))),
        [FindingKind::WarpMask]
    );
}

/// The error codes are an H100's.
#[test]
fn pointers_that_a_kernel_cannot_use_abort_it() {
    for (body, argument, code) in
        [("*p = 1", "cells", 700), ("int a = 0; atomicAdd(&a, 1)", "0", 719)]
    {
        let report = run(&format!(
            "__device__ int cells[4];
             __global__ void k(int *p) {{ {body}; }}
             int main() {{ k<<<1, 1>>>({argument}); printf(\"%d\", cudaDeviceSynchronize()); }}"
        ));
        assert_eq!((kinds(&report)[0], report.stdout), (FindingKind::BadPointer, code.to_string()));
    }
}

#[test]
fn a_guess_may_end_its_loop_early_and_be_used_once_confirmed() {
    let maximum = "int seen = total;
        while (seen < (int)threadIdx.x) {
            int expected = seen;
            seen = atomicCAS(&total, expected, threadIdx.x);
            if (seen == expected) break;
        }";
    assert_clean("2, 64", maximum, "63");
    let punned = "int seen = total, expected;
        do {
            expected = seen;
            unsigned sum = *(unsigned *)&expected + 2;
            seen = atomicCAS(&total, expected, *(int *)&sum);
        } while (seen != expected);";
    assert_clean("2, 64", punned, "256");
    let ticket = "int expected;
        do expected = total; while (atomicCAS(&total, expected, expected + 1) != expected);
        parts[expected] = 1;";
    let findings = run(&program("1, 8", ticket)).findings;
    assert!(!findings.iter().any(|finding| finding.message.contains("`total`")));
}

#[test]
fn a_guess_that_goes_anywhere_else_is_a_plain_read() {
    for body in [
        "int seen = total; atomicCAS(&total, seen, 7); parts[blockIdx.x] = seen;",
        "int seen = total; atomicCAS(&total, seen, 7); if (seen == 0) atomicAdd(&next, 1);",
        "int seen = total; atomicCAS(&total, seen, 7); printf(\"%d\", seen + 1);",
        "int seen[1] = {total}; atomicCAS(&total, seen[0], 7); parts[blockIdx.x] = seen[0];",
        "if (total == 0) atomicCAS(&total, 0, 7);",
        "int seen = total; atomicCAS(&lock, seen, 7); atomicAdd(&total, 1);",
    ] {
        assert_eq!(kinds(&run(&program("8, 1", body))), [FindingKind::Race], "{body}");
    }
}

#[test]
fn a_guess_is_followed_through_calls() {
    let with_kernel = |body: &str| {
        kinds(&run(&format!(
            "__device__ float best, out[64];
            __device__ float larger(float a, float b) {{ if (a > b) return a; return b; }}
            __device__ float raise(float *to, float value) {{
                int seen = *(int *)to, expected;
                do {{
                    expected = seen;
                    if (__int_as_float(seen) >= value) break;
                    seen = atomicCAS((int *)to, expected, __float_as_int(larger(__int_as_float(expected), value)));
                }} while (seen != expected);
                return __int_as_float(seen);
            }}
            __global__ void k() {{ {body} }}
            int main() {{ k<<<1, 64>>>(); cudaDeviceSynchronize(); }}"
        )))
    };
    assert_eq!(with_kernel("raise(&best, threadIdx.x);"), []);
    assert_eq!(with_kernel("out[threadIdx.x] = raise(&best, threadIdx.x);"), [FindingKind::Race]);
}

#[test]
fn a_warp_sync_spreads_a_fence_to_the_lane_that_signals() {
    let body = "if (threadIdx.x < 4) parts[blockIdx.x * 4 + threadIdx.x] = 2;
        __threadfence();
        __syncwarp();
        if (threadIdx.x == 0 && atomicAdd(&next, 1) == 1) {
            __threadfence();
            for (int i = 0; i < 8; i++) total += parts[i];
        }";
    assert_clean("2, 32", body, "16");
    assert_eq!(
        kinds(&run(&program("2, 32", &body.replace("__syncwarp();", "")))),
        [FindingKind::Race]
    );
}

#[test]
fn a_lane_may_wait_for_one_that_is_still_in_a_smaller_sync() {
    for slow_half in [0, 1] {
        let body = format!(
            "int t = threadIdx.x;
            if (t / 16 == {slow_half}) {{
                for (int i = 0; i < 20; i++) atomicAdd(&next, 1);
                __syncwarp(0xffffu << 16 * {slow_half});
            }}
            else if (t % 16 == 0) __syncwarp(0x10001);
            if (t == 16 * {slow_half}) {{ __syncwarp(0x10001); total = 1; }}"
        );
        assert_clean("1, 32", &body, "1");
    }
}
