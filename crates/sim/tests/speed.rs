//! Kernels that are written to have one limit are found to have it.
#![cfg(test)]

use warpscope_sim::Settings;
use warpscope_sim::gpu::Preset;
use warpscope_sim::speed::{Speed, SpeedLimit};

/// The body is line 4. `i` is the thread's number, and `a` holds four million floats.
fn speed(shape: &str, body: &str) -> Speed {
    let source = format!(
        "__global__ void k(float *a) {{
            __shared__ float s[1024];
            int i = blockIdx.x * blockDim.x + threadIdx.x, t = threadIdx.x;
            {body}
        }}
        int main() {{
            float *a;
            cudaMalloc(&a, 16 << 20);
            cudaMemset(a, 0, 16 << 20);
            k<<<{shape}>>>(a);
            cudaDeviceSynchronize();
        }}"
    );
    // A T4's L2 holds a quarter of the array.
    let report = warpscope_sim::run(&source, Settings::new(Preset::T4));
    assert!(!report.has_error() && report.errors().is_empty(), "{body}: {report:?}");
    report.launches[0].speed.clone()
}

#[test]
fn each_kernel_has_the_limit_that_it_was_written_for() {
    let repeated = |statement: &str| {
        format!("float x = i; for (int r = 0; r < 200; r++) {statement}; a[i] = x;")
    };
    let in_shared = |index: &str| {
        let loads = repeated(&format!("x += s[{index}]"));
        format!("for (int j = t; j < 1024; j += 256) s[j] = j; __syncthreads(); {loads}")
    };
    let kernels = [
        ("1, 32", "a[i] = 1;".into(), SpeedLimit::LaunchOverhead),
        ("2, 64", repeated("x = sqrtf(x + 1)"), SpeedLimit::FewBlocks),
        ("4096, 256", "for (; i < 4 << 20; i += 1 << 20) a[i] += 1;".into(), SpeedLimit::Dram),
        ("512, 256", "a[32 * i] += 1;".into(), SpeedLimit::Uncoalesced),
        ("160, 256", repeated("x = x * x + 1"), SpeedLimit::Arithmetic),
        ("160, 256", repeated("x = x * 0.1 + 0.3"), SpeedLimit::Doubles),
        ("160, 256", repeated("x = __sinf(x)"), SpeedLimit::SpecialFunctions),
        ("160, 256", in_shared("t % 32 * 32 + r % 32"), SpeedLimit::BankConflicts),
        ("512, 256", "atomicAdd(a, i);".into(), SpeedLimit::Atomics),
    ];
    let found = kernels.each_ref().map(|(shape, body, _)| speed(shape, body).limit);
    assert_eq!(found, kernels.map(|(.., limit)| limit));
}

#[test]
fn operations_and_bytes_are_counted() {
    let speed = speed("4096, 256", "a[i] = 2.5f * a[i + (1 << 20)] + 1;");
    assert_eq!((speed.flops, speed.bytes.global, speed.line), (2 << 20, 8 << 20, 4));
    assert!(speed.cause.contains("memory-bound"), "{}", speed.cause);
    // 2,560 lanes at 1.59 GHz, and 256 bits at 10 GT/s.
    assert_eq!((speed.peaks.flops.round(), speed.peaks.dram_bytes.round()), (8141.0, 320.0));
}
