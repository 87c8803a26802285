//! What is refused before any GPU is opened.
#![cfg(test)]
#![cfg(feature = "run")]

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use warpscope_sim::config::File;
use warpscope_sim::gpu::Preset;
use warpscope_sim::{Settings, build_files};
use warpscope_webgpu::run::{GpuOptions, run};

#[test]
fn earlier_findings_do_not_hide_a_later_bad_access() {
    let settings = Settings::new(Preset::H100);
    let source = "__device__ int cells[2];
        __global__ void k(int at) { cells[at] = threadIdx.x; }
        int main() { k<<<1, 2>>>(0); k<<<1, 1>>>(2); cudaDeviceSynchronize(); }";
    let mut findings = warpscope_sim::run(source, settings.clone()).findings;
    findings.truncate(1);
    assert_eq!(findings[0].kind.to_string(), "race");

    let code = build_files(&[File::main(source)], &settings).ok().unwrap();
    let running =
        pin!(run(code, settings, GpuOptions { in_float: false, findings }, async || true));
    let Poll::Ready(Some(report)) = running.poll(&mut Context::from_waker(Waker::noop())) else {
        unreachable!("a refusal waits for nothing")
    };
    assert!(report.diagnostics[0].message.contains("out-of-bounds"), "{:?}", report.diagnostics);
}
