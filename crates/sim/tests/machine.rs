//! The machine's limits, its buffering of output, and its costs.
#![cfg(test)]

mod support;

use support::{kinds, run};
use warpscope_sim::Settings;
use warpscope_sim::finding::FindingKind;
use warpscope_sim::gpu::Preset;

#[test]
fn a_last_partial_wave_is_spread_over_all_sms() {
    let cycles = |blocks: u32| {
        let source = format!(
            "__global__ void k() {{ float a = 1; for (int i = 0; i < 20; i++) a = a * a + 1; }}
            int main() {{ k<<<{blocks}, 128>>>(); cudaDeviceSynchronize(); }}"
        );
        let mut settings = Settings::new(Preset::H100);
        settings.gpu.sms = 4;
        settings.gpu.global_latency = 2000;
        warpscope_sim::run(&source, settings).launches[0].cycles as f64
    };
    // Four SMs hold 64 blocks, which keep their schedulers busy.
    let waves = cycles(96) / cycles(64);
    assert!((1.4..1.6).contains(&waves), "{waves}");
}

#[test]
fn device_output_waits_for_the_host_to_synchronise() {
    let report = run(r#"__global__ void k() { printf("b"); }
        int main() { k<<<1, 1>>>(); printf("a"); cudaDeviceSynchronize(); printf("c"); }"#);
    assert_eq!(report.stdout, "abc");
}

#[test]
fn runaway_programs_end_with_a_message() {
    for source in [
        "int f(int n) { return f(n + 1) + 1; } int main() { return f(0); }",
        "__device__ int f(int n) { return f(n + 1) + 1; }
         __global__ void k() { f(0); } int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }",
        r#"int main() { for (;;) printf("%1000d", 0); }"#,
        "__global__ void k() { for (size_t i = 1; i; i++) {} }
         int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }",
    ] {
        assert_eq!(kinds(&run(source)), [FindingKind::Limit], "{source}");
    }
}

#[test]
fn wild_pointers_are_findings() {
    for (statement, kind) in [
        ("p[4] = 1", FindingKind::OutOfBounds),
        ("p[-1] = 1", FindingKind::OutOfBounds),
        ("*(int *)0 = 1", FindingKind::BadPointer),
        ("*(int *)((char *)p + 1) = 1", FindingKind::Misaligned),
    ] {
        let report = run(&format!(
            "__global__ void k(int *p) {{ {statement}; }}
             int main() {{ int *p; cudaMalloc(&p, 16); k<<<1, 1>>>(p); cudaDeviceSynchronize(); }}"
        ));
        assert_eq!(kinds(&report), [kind], "{statement}");
    }
}

#[test]
fn a_short_if_is_predicated_and_a_simple_choice_is_a_select() {
    let launch = |statement: &str| {
        let report = run(&format!(
            "__managed__ int out[32];
             __global__ void k() {{
                 int v = threadIdx.x;
                 for (int i = 0; i < 200; i++) {{ {statement} }}
                 out[threadIdx.x] = v;
             }}
             int main() {{ k<<<1, 32>>>(); cudaDeviceSynchronize(); }}"
        ));
        report.launches[0].clone()
    };
    let arithmetic = launch("v += (v % 2 != 0) * 3;");
    assert!(launch("if (v % 2 != 0) v += 3;").cycles <= arithmetic.cycles);
    assert_eq!(
        launch("v = v % 2 != 0 ? v + 3 : v;").counters.branches,
        arithmetic.counters.branches
    );
}

#[test]
fn only_the_examples_of_faults_have_findings() {
    for example in support::programs("static/examples") {
        let expected: &[FindingKind] =
            if example.name() == "race" { &[FindingKind::Race] } else { &[] };
        assert_eq!(kinds(&run(&example.source)), expected, "{}", example.name());
    }
}

#[test]
fn a_read_races_however_the_write_gets_there() {
    let findings = |body: &str, arguments: &str| {
        kinds(&run(&format!(
            "__device__ void put(int *to, int value) {{ *to = value; }}
             __global__ void k(int *in, int *out) {{
                 __shared__ int s[64];
                 int t = threadIdx.x, v = 0;
                 s[t] = t;
                 __syncthreads();
                 {body}
             }}
             __device__ int a[64], b[64];
             int main() {{
                 int *p, *q;
                 cudaGetSymbolAddress((void **)&p, a), cudaGetSymbolAddress((void **)&q, b);
                 k<<<1, 64>>>({arguments});
                 cudaDeviceSynchronize();
             }}"
        )))
    };
    let reverse = "out[t] = in[63 - t] + 1;";
    assert_eq!(findings(reverse, "p, q"), []);
    for (body, arguments) in [
        (reverse, "p, p"),
        ("put(out + t, in[63 - t] + 1);", "p, p"),
        ("atomicAdd(out + t, in[63 - t] + 1);", "p, p"),
        ("v = s[63 - t]; if (t >= 32) { put(s + t, v); }", "p, q"),
        (
            "for (int i = 1; i < 3; i++) { s[t] = v + i + 99; __syncthreads(); v = s[63 - t]; }",
            "p, q",
        ),
    ] {
        assert_eq!(findings(body, arguments), [FindingKind::Race], "{body}");
    }
}
