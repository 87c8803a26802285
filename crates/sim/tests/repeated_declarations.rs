//! Programs that declare again what the built-in headers have.
#![cfg(test)]

mod support;

use support::run;

#[test]
fn a_prototype_stands_for_the_builtin_and_needs_no_include() {
    let report = run(r#"extern "C" int printf(const char *, ...);
        extern "C" { int abs(int); double cos(double); void *malloc(size_t); }
        double cos(double angle);
        __global__ void k() { printf("%g %g", cos(0.0), cos(0.0f)); }
        int main() {
            extern double sin(double);
            printf("%d %g %g %d ", abs(-2), cos(0.0), sin(0.0), malloc(4) != 0);
            k<<<1, 1>>>();
            cudaDeviceSynchronize();
        }"#);
    assert_eq!(report.diagnostics, []);
    assert_eq!(report.stdout, "2 1 0 1 1 1");
}

#[test]
fn an_extern_variable_is_the_builtin() {
    let report = run(r#"#include <cstdio>
        #include <unistd.h>
        extern char *optarg;
        int main() {
            extern int optind;
            char *arguments[] = {(char *)"run", (char *)"-n", (char *)"7"};
            getopt(3, arguments, "n:");
            printf("%s %d", optarg, optind);
        }"#);
    assert_eq!(report.stdout, "7 3");
}

#[test]
fn a_forward_declaration_leaves_a_builtin_class_complete() {
    let report = run("struct float4;
        struct dim3;
        struct CUstream_st;
        typedef CUstream_st *cudaStream_t;
        int sum(const float4 &, const dim3 &);
        int main() {
            cudaStream_t stream;
            cudaStreamCreate(&stream);
            return sum(make_float4(1, 2, 3, 4), dim3(5, 6));
        }
        int sum(const float4 &point, const dim3 &shape) { return point.w + shape.y; }");
    assert_eq!(report.diagnostics, []);
    assert_eq!(report.exit_code, Some(10));
}

#[test]
fn a_name_that_is_defined_later_is_the_programs_own() {
    let report = run("struct int2;
        int abs(int);
        extern int optind;
        int own(int2 *);
        int sum(int2 *pair) { return own(pair) + abs(-1) + optind; }
        struct int2 { int value; };
        int own(int2 *pair) { return pair->value; }
        int abs(int) { return 20; }
        int optind = 3;
        int main() { int2 pair = {100}; return sum(&pair); }");
    assert_eq!(report.exit_code, Some(123));
}

#[test]
fn a_prototype_of_another_type_still_needs_a_definition() {
    let source = "int abs(int *); int main() { int n = 0; return abs(&n); }";
    let settings = warpscope_sim::Settings::new(warpscope_sim::gpu::Preset::H100);
    let report = warpscope_sim::run(source, settings);
    assert_eq!(report.diagnostics[0].message, "`abs` is declared but never defined");
}
