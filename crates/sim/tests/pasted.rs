//! Text that is not a whole program, or that copying has damaged.
#![cfg(test)]

mod support;

use support::run;
use warpscope_lang::ErrorCause;
use warpscope_lang::assist::{LaunchForm, Offer, offers};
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
fn advice(text: &str) -> (String, ErrorCause, Option<Offer>) {
    let files = [File::main(text)];
    let settings = Settings::new(Preset::H100);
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
    assert_eq!(advice(kernel).1, ErrorCause::MissingMain, "{kernel}");
    let whole = LaunchForm::of(kernel, None).unwrap().complete(kernel);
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
        "for (int s = blockDim.x / 2; s > 0; s >>= 1) {\n  if (tid < s) sdata[tid] += sdata[tid + \
         s];\n  __syncthreads();\n}",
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
    let text = "#include <boost/compute.hpp>\nconst int step = 3;
__global__ void k(int *p) { p[threadIdx.x] = step; }
int main() { boost::compute::vector<int> v(4); k<<<1, 4>>>(v.data().get()); }";
    let without = rewritten(text, "Run the kernel");
    assert!(without.contains("boost::compute::vector<int> v(4)"), "nothing is lost: {without}");
    assert!(launched(&without).starts_with("p[0] = 3\n"));
}

#[test]
fn a_missing_header_is_asked_for() {
    assert_eq!(
        advice("#include \"common.h\"\nint main() {}").2,
        Some(Offer::AddHeader("common.h".into()))
    );
}

/// The labels of all that is offered, each with what the text then prints.
#[track_caller]
fn choices(text: &str) -> Vec<(String, String)> {
    let files = [File::main(text)];
    let settings = Settings::new(Preset::H100);
    let errors = build_files(&files, &settings).err().unwrap().diagnostics;
    let outcome = |offer| match offer {
        Offer::Rewrite(label, text) => (label, run(&text).stdout),
        other => panic!("{other:?}"),
    };
    with_input(&files, &settings, |input| offers(input, &errors)).into_iter().map(outcome).collect()
}

fn printing(expression: &str) -> String {
    format!("int main() {{ int n = 5; printf(\"%d\", {expression}); }}")
}

#[test]
fn a_repair_that_could_go_two_ways_is_asked_about() {
    for (expression, expected) in [
        ("–n", [("Make it `--n`", "4"), ("Make it `-n`", "-5")]),
        ("2 * —n", [("Make it `--n`", "8"), ("Make it `-n`", "-10")]),
        ("0×10", [("Make it `0x10`", "16"), ("Make it `0*10`", "0")]),
        ("n– + 1", [("Make it `n--`", "6"), ("Make it `n-`", "4")]),
    ] {
        let expected = expected.map(|(label, output)| (label.into(), output.into()));
        assert_eq!(choices(&printing(expression)), expected);
    }
    for (expression, output) in [
        ("n – 1", "4"),
        ("n–1", "4"),
        ("–1", "-1"),
        ("(n–, n)", "4"),
        ("n –= 2", "3"),
        ("2×3", "6"),
    ] {
        assert_eq!(choices(&printing(expression)), [("Fix it".into(), output.into())]);
    }

    // What is certain is mended first, and the question remains.
    let mended = rewritten("int main() { int n = 5; printf(“%d”, –n); }", "Fix it");
    assert_eq!(choices(&mended).len(), 2);
}

#[test]
fn chats_notebooks_and_blogs_are_undone() {
    let chat = format!(
        "Sure! Here's the program:\n\n```cpp\n{CLEAN}```\n\nBuild it; then run it:\n```bash\nnvcc \
         a.cu; ./a.out\n```\nThe line\n```cpp\n__syncthreads();\n```\nmatters. In \
         Python:\n```python\nimport cupy\n```\n"
    );
    let (kernel, main) = CLEAN.split_at(CLEAN.find("int main").unwrap());
    let escaped = CLEAN.replace('_', "\\_").replace('*', "\\*").replace('[', "\\[");
    for damaged in [
        chat,
        format!("The kernel:\n```\n{kernel}```\nAnd the host:\n```c++\n{main}```\nDone."),
        format!("{CLEAN}```\nThat's all."),
        format!("~~~cpp\n{CLEAN}~~~\n"),
        format!("%%writefile a.cu\n{CLEAN}!nvcc a.cu\n!./a.out\n"),
        CLEAN.replace('<', "&#60;").replace('>', "&#x3E;").replace('"', "&#34;"),
        CLEAN.replace('<', "&amp;lt;"),
        escaped.replace("\\n", "\\\\n"),
        escaped,
        format!("#include \n{CLEAN}"),
    ] {
        assert_eq!(rewritten(&damaged, "Fix it"), CLEAN, "{damaged}");
    }

    let two =
        format!("Before:\n```\n{CLEAN}```\nAfter:\n```\n{}```\n", CLEAN.replace("- 5", "- 6"));
    let outputs: Vec<_> = choices(&two).into_iter().map(|choice| choice.1).collect();
    assert_eq!(outputs, ["it’s -4 x\n", "it’s -5 x\n"]);
}

#[test]
fn a_launch_that_has_lost_its_shape_is_offered_one() {
    let text = "__global__ void k() { if (!threadIdx.x) printf(\"%d \", blockDim.x); }
        int main() { int blockSize = 8; int numBlocks = 2; k<<>>(); cudaDeviceSynchronize(); }";
    let expected = [
        ("Launch it with `<<<numBlocks, blockSize>>>`".into(), "8 8 ".into()),
        ("Launch it with `<<<1, 32>>>`".into(), "32 ".into()),
    ];
    assert_eq!(choices(text), expected);
}

#[test]
fn a_bare_if_and_else_is_wrapped() {
    for statements in [
        "if (threadIdx.x < 16) {\n  A();\n  B(x, 2);\n} else {\n  X();\n}\nZ();",
        "if (threadIdx.x % 2) { a[i] = 1; } else if (i > 4) { a[i] = 2; } else { a[i] = 3; }",
        "if (threadIdx.x < 4) x = 1; else x = 2;",
        "if (threadIdx.x < 4) {\n  ...\n} else { … }",
        "if (threadIdx.x < 4) x = 1;\nelse if (threadIdx.x < 8) y = f(x);\nelse printf(\"no\");",
        "int v;\nif (threadIdx.x & 1)\n    v = 1;\nelse\n    v = 2;",
    ] {
        launched(&rewritten(statements, "Wrap it in a kernel"));
    }
}

#[test]
fn results_are_printed_in_full() {
    for (ty, value, printed) in [
        ("int", "1234567", "1234567"),
        ("long long", "-12345678901234567", "-12345678901234567"),
        ("unsigned long long", "~0ull", "18446744073709551615"),
        ("Count", "4000000000u", "4000000000"),
        ("Real", "1234567", "1234567"),
        ("Real", "0.1f", "0.1"),
        ("double", "1234567.891", "1234567.891"),
    ] {
        let kernel = format!(
            "typedef unsigned Count;\nusing Real = float;\n__global__ void k({ty} *out) {{ \
             out[threadIdx.x] = {value}; }}"
        );
        assert!(launched(&kernel).starts_with(&format!("out[0] = {printed}\n")), "{kernel}");
    }
}

#[test]
fn an_array_is_printed_however_it_is_written() {
    for statement in [
        "out[t] |= in[t];",
        "out[t] ^= in[t];",
        "++out[t];",
        "out[t]--;",
        "(out[t])++;",
        "out[t] <<= in[t];",
        "set(out, t);",
        "bump(out[t]);",
        "set(&out[t], 0);",
        "*(out + t) = in[t];",
        "int &cell = out[t]; cell = min(in[t], 3);",
        "int *own = out + t; *own = 1;",
    ] {
        let kernel = format!(
            "__device__ void set(int *p, int i) {{ p[i] = 7; }}\n__device__ void bump(int &n) {{ \
             n++; }}\n__global__ void k(int *in, int *out) {{ int t = threadIdx.x; {statement} }}"
        );
        assert!(launched(&kernel).starts_with("out[0] = "), "{statement}");
    }
}

#[test]
fn a_parameter_may_have_any_name() {
    let sum = "__global__ void sum(float *sum) { sum[threadIdx.x] = 2; }";
    assert!(launched(sum).starts_with("sum[0] = 2\n"));
    let index = "__global__ void k(int *i, int k) { i[threadIdx.x] = k; }";
    assert!(launched(index).starts_with("i[0] = 64\n"));
}
