//! The CUDA runtime and `printf`, against what an H100 answered.
#![cfg(test)]

mod support;

use support::{kinds, programs, run};
use warpscope_sim::Settings;
use warpscope_sim::finding::FindingKind;
use warpscope_sim::gpu::Preset;

#[test]
fn calls_answer_as_on_an_h100_and_only_mistakes_are_reported() {
    let mut differences = Vec::new();
    for program in programs("tests/conformance/runtime") {
        let name = program.name();
        let answer = program.answer("out");
        let report = warpscope_sim::run(&program.source, Settings::new(Preset::H100));
        if report.stdout != answer {
            let wrong =
                report.stdout.lines().zip(answer.lines()).filter(|(ours, real)| ours != real);
            differences.push(format!(
                "{name}: {:?} {:?}",
                Vec::from_iter(wrong),
                report.diagnostics
            ));
        }
        if report.findings.is_empty() != program.source.contains("// expect h100: clean") {
            differences.push(format!("{name}: {:#?}", report.findings));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// What a kernel prints, with an `int i`, a `long l` and a `float f`, and whether it is warned.
fn print_on_gpu(arguments: &str) -> (String, bool) {
    let report = run(&format!(
        "__global__ void k(int i, long l, float f) {{ printf({arguments}); }}
        int main() {{ k<<<1, 1>>>(42, (7L << 32) + 3, 1.5f); cudaDeviceSynchronize(); }}"
    ));
    let is_warned = kinds(&report) == [FindingKind::BadFormat];
    (report.stdout, is_warned)
}

/// Where the H100 printed stray memory, only the text before that is compared.
#[test]
fn a_gpu_prints_the_wrong_words_for_arguments_that_do_not_fit() {
    for (arguments, start) in [
        (r#""%d %d", f, i"#, "0 1073217536"),
        (r#""%f %d", i, i"#, "0.000000 "),
        (r#""%d %f", i, i"#, "42 "),
        (r#""%ld %d", i, i + 1"#, "184683593770 "),
        (r#""%d %d %d %d", l, i, l, i"#, "3 7 42 "),
        (r#""%x %d", (void *)l, i"#, "3 7"),
        (r#""%f %f", l, f"#, "0.000000 1.500000"),
        (r#""%lld %d", f, i"#, "4609434218613702656 42"),
        (r#""%zu %d", (size_t)l, i"#, "3 "),
        (r#""%d %zu", 7, (size_t)l"#, "7 %zu"),
        (r#""%2$d %1$d", 1, 2"#, "%2$d %1$d"),
        (r#""%hhd %d", 300, i"#, "44 "),
        (r#""%.*f %d", 2, f, i"#, "0.00 "),
        (r#""%y %d", i"#, "%y 42"),
        (r#""%d %", i"#, "42 %"),
        (r#""%d %d", i"#, "42 "),
    ] {
        let (text, is_warned) = print_on_gpu(arguments);
        assert!(text.starts_with(start) && is_warned, "{arguments} gives {text:?}, {is_warned}");
    }
}

#[test]
fn signs_promotions_and_spare_arguments_are_no_mismatch() {
    for (arguments, text) in [
        (r#""%i %u", -i, -i"#, "-42 4294967254"),
        (r#""%*d %d", 6, i, i"#, "    42 42"),
        (r#""%hd %d", 70000, i"#, "4464 42"),
        (r#""%d", i, i"#, "42"),
        (r#""%5%|%d", i"#, "%|42"),
        (r#""%.3d %.0f %#.0e", i, f, f"#, "042 2 2.e+00"),
    ] {
        assert_eq!(print_on_gpu(arguments), (text.into(), false));
    }
}

#[test]
fn strings_that_the_library_reads_are_checked() {
    for (body, kind) in [
        ("char *s = (char *)malloc(8); s[0] = 'a'; puts(s);", FindingKind::Uninitialized),
        ("char s[8]; s[0] = '1'; return atof(s);", FindingKind::Uninitialized),
        ("unwritten<<<1, 1>>>();", FindingKind::Uninitialized),
        ("racing<<<1, 64>>>();", FindingKind::Race),
        ("change<<<1, 1>>>(); fputs(text, stderr);", FindingKind::Race),
        ("change<<<1, 1>>>(); char copy[8]; sprintf(copy, text);", FindingKind::Race),
    ] {
        let report = run(&format!(
            r#"__managed__ char text[8] = "abc";
            __global__ void change() {{ text[1] = 'x'; }}
            __global__ void unwritten() {{ __shared__ char s[8]; s[0] = 'a'; printf("%s", s); }}
            __global__ void racing() {{
                if (threadIdx.x == 0) printf("%s", text);
                if (threadIdx.x == 40) text[2] = 'x';
            }}
            int main() {{ {body} cudaDeviceSynchronize(); }}"#
        ));
        assert_eq!(kinds(&report), [kind], "{body}");
    }
}

#[test]
fn a_stack_size_too_large_to_round_up_is_refused() {
    let report = run(r#"int main() {
        cudaError_t error = cudaDeviceSetLimit(cudaLimitStackSize, (size_t)-1);
        size_t bytes;
        cudaDeviceGetLimit(&bytes, cudaLimitStackSize);
        printf("%s %zu", cudaGetErrorName(error), bytes);
    }"#);
    assert_eq!(report.stdout, "cudaErrorInvalidValue 1024");
}
