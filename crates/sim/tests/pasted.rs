//! Text that is not a whole program, or that copying has damaged.
#![cfg(test)]

mod support;

use support::run;
use warpscope_lang::Cause;
use warpscope_lang::assist::{Form, Offer, offers};
use warpscope_sim::config::File;
use warpscope_sim::gpu::Preset;
use warpscope_sim::{Settings, build_files, with_input};

const CLEAN: &str = r#"__global__ void k(int *p) {
    __shared__ int s[2];
    s[threadIdx.x] = threadIdx.x - 5; // a – dash
    __syncthreads();
    if (threadIdx.x < 1) printf("it’s %d %c\n", s[1], 'x');
}
int main() { k<<<1, 2>>>(0); cudaDeviceSynchronize(); }
"#;

/// The first error, and the first thing that is offered.
#[track_caller]
fn advice(text: &str) -> (String, Cause, Option<Offer>) {
    let (files, settings) = ([File::main(text)], Settings::new(Preset::H100));
    let errors = build_files(&files, &settings).err().unwrap().diagnostics;
    let offer = with_input(&files, &settings, |input| offers(input, &errors)).into_iter().next();
    (errors[0].message.clone(), errors[0].cause.clone(), offer)
}

#[track_caller]
fn rewritten(text: &str, label: &str) -> String {
    match advice(text) {
        (_, _, Some(Offer::Rewrite(offered, text))) if offered.starts_with(label) => text,
        other => panic!("{text}\nwanted {label}: {other:?}"),
    }
}

/// What a kernel prints when its form is left as guessed. It must raise no finding.
#[track_caller]
fn launched(kernel: &str) -> String {
    assert_eq!(advice(kernel).1, Cause::MissingMain, "{kernel}");
    let whole = Form::guess(kernel, "").unwrap().complete(kernel);
    let report = run(&whole);
    assert_eq!((report.launches.len(), report.findings), (1, vec![]), "{whole}");
    report.stdout
}

#[test]
fn harmless_differences_change_nothing() {
    for text in
        [CLEAN.replace("    ", "\u{a0}\t"), CLEAN.replace("<<<", "<< <").replace(">>>", ">> >")]
    {
        assert_eq!(run(&text).stdout, "it’s -4 x\n");
    }
}

#[test]
fn damage_is_named_and_undone() {
    let numbered: String =
        (8..).zip(CLEAN.lines()).map(|(number, line)| format!("{number:02} {line}\n")).collect();
    for (damaged, cause) in [
        (CLEAN.replace("(\"", "(“").replace("\",", "”,").replace("'x'", "‘x’"), "curly quote"),
        (CLEAN.replace("x - 5", "x − 5"), "minus"),
        (numbered, "line numbers"),
        (CLEAN.replace("__", ""), "underscores"),
        (CLEAN.replace("__global__", "**global**"), "underscores"),
        (CLEAN.replace('<', "&lt;").replace('>', "&gt;"), "HTML"),
        (format!("```cuda\n{CLEAN}```\n"), "Markdown"),
    ] {
        assert!(advice(&damaged).0.contains(cause), "{damaged}: {:?}", advice(&damaged));
        assert_eq!(rewritten(&damaged, "Fix it"), CLEAN);
    }
}

#[test]
fn another_language_is_named() {
    assert!(
        advice("import numpy as np\n\ndef add(a, b):\n    return a + b\n").0.contains("Python")
    );
}

#[test]
fn a_kernel_is_launched_from_its_signature() {
    let saxpy = "__global__ void saxpy(int n, float a, const float *__restrict__ x, float y[]) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] = a * x[i] + y[i];
    }";
    assert!(launched(saxpy).starts_with("y[0] = 0\ny[1] = 3\n"));
    let tiled = "#define TILE 16
    template <typename T> __global__ void flip(const T *in, T *out, int width) {
        __shared__ T tile[TILE][TILE];
        int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
        tile[threadIdx.y][threadIdx.x] = in[y * width + x];
        __syncthreads();
        out[y * width + x] = tile[threadIdx.x][threadIdx.y];
    }";
    assert!(launched(tiled).starts_with("out[0] = 0\nout[1] = 2\n"));
    let reduce = "struct Weights { float by; };
    __global__ void sum(unsigned long long *total, const int *in, Weights w, float4 *spare) {
        extern __shared__ int part[];
        part[threadIdx.x] = in[blockIdx.x * blockDim.x * 2 + threadIdx.x];
        atomicAdd(total, part[threadIdx.x]);
    }";
    assert!(launched(reduce).starts_with("total[0] = 564\n"));
}

#[test]
fn bare_statements_are_wrapped() {
    for statements in [
        "if (threadIdx.x % 2) a[i] = b[i] * scale;\nelse a[i] = 0;",
        "for (int s = blockDim.x / 2; s > 0; s >>= 1) {\n  if (tid < s) sdata[tid] += sdata[tid + s];\n  __syncthreads();\n}",
        "int i = threadIdx.x;\nif (i < N) atomicAdd(&bins[data[i] % BINS], 1);",
        "for (int d = 16; d > 0; d /= 2) val += __shfl_down_sync(FULL_MASK, val, d);",
    ] {
        launched(&rewritten(statements, "Wrap it in a kernel"));
    }
    launched(&rewritten(
        "__global__ void k(int *p) { if (threadIdx.x < N) p[threadIdx.x] = 1; }",
        "Define N",
    ));
}

#[test]
fn host_code_that_is_beyond_us_can_be_switched_off() {
    let text = "#include <thrust/device_vector.h>\nconst int step = 3;
__global__ void k(int *p) { p[threadIdx.x] = step; }
int main() { thrust::device_vector<int> v(4); k<<<1, 4>>>(v.data().get()); }";
    let without = rewritten(text, "Run the kernel");
    assert!(without.contains("thrust::device_vector<int> v(4)"), "nothing is lost: {without}");
    assert!(launched(&without).starts_with("p[0] = 3\n"));
}

#[test]
fn a_missing_header_is_asked_for() {
    assert_eq!(
        advice("#include \"common.h\"\nint main() {}").2,
        Some(Offer::AddHeader("common.h".into()))
    );
}
