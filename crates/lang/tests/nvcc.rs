//! Warnings of what nvcc would refuse. Each verdict here is that of nvcc 13.0 with GCC 12.
#![cfg(test)]

use std::path::Path;

use warpscope_lang::{CompilerInput, Warning, compile, nvcc};

fn input(text: &str) -> CompilerInput<'_> {
    CompilerInput::new("main.cu", text, 900)
}

#[track_caller]
fn warnings(text: &str) -> Vec<Warning> {
    compile(&input(text))
        .result
        .unwrap_or_else(|errors| panic!("{text}\n{errors:?}"))
        .warnings
        .clone()
}

/// Each paragraph of a file, made a program.
fn cases(text: &str) -> impl Iterator<Item = String> {
    text.split("\n\n").map(|case| format!("{case}\nint main() {{}}\n"))
}

#[test]
fn what_nvcc_accepts_has_no_warning() {
    for case in cases(include_str!("nvcc/accepted.txt")) {
        assert_eq!(warnings(&case), [], "{case}");
    }
}

#[test]
fn what_nvcc_refuses_has_a_warning_that_its_fix_removes() {
    for case in cases(include_str!("nvcc/refused.txt")) {
        let found = warnings(&case);
        assert!(!found.is_empty(), "{case}");
        if found.iter().all(|warning| !warning.fix.is_empty()) {
            assert_eq!(warnings(&nvcc::buildable(&input(&case))), [], "{case}");
        }
    }
}

#[test]
fn fixes_change_no_more_than_they_must() {
    let fixed = nvcc::buildable(&input(
        "// A heading.

__global__ void k(float *p, int n) {
    __shared__ float s[warpSize];
    s[0] = std::min(*p, std::numeric_limits<float>::max()) / sqrt(n);
    assert(n);
}
int main() { auto f = [] __device__ () {}; cudaThreadSynchronize(); }",
    ));
    let expected = "// nvcc: --extended-lambda
// A heading.

#include <float.h>
#include <assert.h>
__global__ void k(float *p, int n) {
    __shared__ float s[32];
    s[0] = min(*p, FLT_MAX) / sqrt(double(n));
    assert(n);
}
int main() { auto f = [] __device__ () {}; cudaDeviceSynchronize(); }";
    assert_eq!(fixed, expected);
}

#[test]
fn locals_that_overflow_a_real_stack_are_named() {
    let overflows =
        |text: &str| warnings(text).iter().any(|warning| warning.message.contains("with `big`"));
    assert!(overflows("int main() { float big[3 << 20]; }"));
    assert!(overflows("int main() { int n = 1 << 20; float big[3 * n]; }"));
    assert!(overflows("void f() { char big[5 << 20]; } int main() { char other[4 << 20]; f(); }"));
    assert!(!overflows("int main() { static float big[3 << 20]; float small[1 << 20]; }"));
    assert!(!overflows("void f() { char big[5 << 20]; } int main() { f(); f(); }"));
    assert!(!overflows("void unused() { char big[9 << 20]; } int main() {}"));
    let fixed = nvcc::buildable(&input("int main() { float big[3 << 20]; }"));
    assert_eq!(fixed, "int main() { static float big[3 << 20]; }");
}

#[test]
fn the_examples_the_lessons_and_the_tests_build_with_nvcc() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut paths = vec![repository.join("static"), repository.join("tests/conformance")];
    let mut checked = 0;
    while let Some(path) = paths.pop() {
        if path.is_dir() && !path.ends_with("nvcc_refuses") {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "cu") {
            // An exercise may not compile until it is done.
            if let Ok(program) = compile(&input(&std::fs::read_to_string(&path).unwrap())).result {
                assert_eq!(program.warnings, [], "{}", path.display());
                checked += 1;
            }
        }
    }
    assert!(checked > 200, "{checked}");
}
