//! Several `.cu` files as one program.
#![cfg(test)]

use warpscope_sim::check::Checkers;
use warpscope_sim::config::File;
use warpscope_sim::gpu::Preset;
use warpscope_sim::report::Report;
use warpscope_sim::{Machine, Settings, build_files};

fn run(files: &[(&str, &str)]) -> Report {
    let file = |&(name, text): &(&str, &str)| File { name: name.into(), text: text.into() };
    let files: Vec<_> = files.iter().map(file).collect();
    let settings = Settings::new(Preset::H100);
    let mut machine = match build_files(&files, &settings) {
        Ok(code) => Machine::new(code, settings),
        Err(refusal) => return refusal.report(),
    };
    let mut checkers = Checkers::new(&machine);
    machine.run(u64::MAX, &mut checkers);
    Report::of_run(&machine, &mut checkers)
}

const HEADER: &str = "#include <cstdio>
    struct Grid { int cells; static int made; Grid(int); int area() const; };
    struct Failure { int code; };
    extern int calls;
    extern __constant__ int factor;
    __global__ void fill(int *out, Grid grid);
    __device__ int scaled(int);
    namespace tools { int own_number(); void fail(); }";

const MAIN: &str = r#"#include "shared.h"
    #define SIZE 1
    static int number() { return SIZE; }
    static __global__ void mark(int *out) { out[1] = scaled(1); }
    const int LIMIT = 10;
    int main() {
        int *out, three = 3;
        cudaMallocManaged(&out, 8);
        cudaMemcpyToSymbol(factor, &three, 4);
        Grid grid(4);
        fill<<<1, 1>>>(out, grid);
        mark<<<1, 1>>>(out);
        cudaDeviceSynchronize();
        printf("%d %d %d %d %d %d ", out[0], out[1], grid.area(), number(), tools::own_number(), LIMIT);
        try { tools::fail(); } catch (const Failure &failure) { printf("%d ", failure.code); }
        printf("%d %d", calls, Grid::made);
    }"#;

const OTHER: &str = r#"#include "shared.h"
    int SIZE = 2, calls = 5, Grid::made;
    const int LIMIT = 20;
    __constant__ int factor;
    static int number() { return SIZE + LIMIT; }
    static __global__ void mark(int *out) { out[1] = -1; }
    Grid::Grid(int side) : cells(side) { made++; }
    int Grid::area() const { calls++; return cells * cells; }
    __device__ int scaled(int n) { return n * factor; }
    __global__ void fill(int *out, Grid grid) { out[0] = scaled(grid.cells); }
    int tools::own_number() { return number(); }
    void tools::fail() { throw Failure{7}; }"#;

#[test]
fn files_share_what_is_external_and_keep_the_rest() {
    let for_each_side = format!("{OTHER}\n#ifdef __CUDA_ARCH__\n#endif");
    for other in [OTHER, &for_each_side] {
        let mut files = [("main.cu", MAIN), ("other.cu", other), ("shared.h", HEADER)];
        for _ in 0..2 {
            let report = run(&files);
            assert_eq!((report.diagnostics, report.findings), (vec![], vec![]));
            assert_eq!(report.stdout, "12 3 16 1 22 10 7 6 1");
            files.swap(0, 1);
        }
    }
}

#[test]
fn a_static_function_is_not_seen_from_another_file() {
    let report = run(&[
        ("a.cu", "int f();\nint main() { return f(); }"),
        ("b.cu", "static int f() { return 1; }"),
    ]);
    assert_eq!(report.diagnostics[0].message, "`f` is declared but never defined");
}

#[test]
fn a_file_that_is_included_is_compiled_once() {
    let main = "const int N = 3;\n#include \"b.cu\"\nint main() { return f(); }";
    assert_eq!(run(&[("a.cu", main), ("b.cu", "int f() { return N; }")]).exit_code, Some(3));
}

#[test]
fn a_mistake_is_shown_in_its_own_file() {
    let report = run(&[("a.cu", "int main() {}"), ("b.cu", "\nint f() { return n; }")]);
    let place = &report.diagnostics[0].place;
    assert_eq!((place.file.as_str(), place.line), ("b.cu", 2));
}

#[test]
fn the_first_main_runs_and_a_second_is_warned_of() {
    let report = run(&[("a.cu", "int main() { return 1; }"), ("b.cu", "int main() { return 2; }")]);
    assert_eq!((report.exit_code, report.diagnostics[0].place.file.as_str()), (Some(1), "b.cu"));
}
