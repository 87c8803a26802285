//! The runtime and the libraries give an H100's answers, and programs that nvcc refuses still run.
#![cfg(test)]

mod support;

use support::programs;
use warpscope_sim::Settings;
use warpscope_sim::finding::Severity;
use warpscope_sim::gpu::Preset;

#[test]
fn programs_print_what_an_h100_prints() {
    for program in programs("tests/conformance/api") {
        let report = program.run(Preset::H100, 0);
        let is_clean = program.source.starts_with("// expect h100: clean");
        assert_eq!(report.stdout, program.answer("out"), "{}", program.name());
        assert!(
            !is_clean || report.findings.is_empty(),
            "{}: {:#?}",
            program.name(),
            report.findings
        );
    }
}

#[test]
fn what_nvcc_refuses_runs_with_a_warning_on_the_line_at_fault() {
    let all = programs("tests/conformance/nvcc_refuses");
    assert_eq!(all.len(), 33);
    for program in all {
        let report = warpscope_sim::run(&program.source, Settings::new(Preset::H100));
        let name = program.name();
        assert_eq!(report.exit_code, Some(0), "{name}");
        let first = report.diagnostics.first().unwrap_or_else(|| panic!("no warning for {name}"));
        assert_eq!(first.severity, Severity::Warning, "{name}");
        let line = program.source.lines().nth(first.line as usize - 1).unwrap();
        assert!(line.ends_with("// here"), "{name}: {first:?}");
    }
}

#[test]
fn an_exception_that_nothing_catches_ends_the_run_where_it_is_thrown() {
    let report = support::run(
        r#"void fail() { throw 1; }
        int main() { try { fail(); } catch (int) { puts("caught"); } fail(); puts("went on"); }"#,
    );
    assert_eq!((report.stdout.as_str(), report.exit_code), ("caught\n", None));
    assert_eq!(report.findings[0].lines[0], 1);
}

#[test]
fn many_objects_and_many_early_returns_make_a_program_of_moderate_size() {
    let step = |index| {
        format!("std::string s{index} = \"v{index}\"; if (k == {index}) return s{index};\n")
    };
    let steps: String = (0..1000).map(step).collect();
    let source = format!(
        "std::string pick(int k) {{ {steps} return \"\"; }}
        int main() {{ for (int k : {{0, 31, 32, 700}}) puts(pick(k).c_str()); }}"
    );
    let files = [warpscope_sim::config::File::main(&source)];
    let code = warpscope_sim::build_files(&files, &Settings::new(Preset::H100)).ok().unwrap();
    assert!(code.instructions.len() < 100_000, "{}", code.instructions.len());
    let report = support::run(&source);
    assert_eq!((report.stdout.as_str(), report.findings), ("v0\nv31\nv32\nv700\n", vec![]));
}

#[test]
fn many_labels_among_many_objects_make_a_program_of_moderate_size() {
    let step =
        |index| format!("int a{index}[2]; switch (n) {{ case {index}: a{index}[0] = 1; }}\n");
    let steps: String = (0..1000).map(step).collect();
    let files =
        [warpscope_sim::config::File::main(&format!("int main(int n, char **) {{ {steps} }}"))];
    let code = warpscope_sim::build_files(&files, &Settings::new(Preset::H100)).ok().unwrap();
    assert!(code.instructions.len() < 10_000, "{}", code.instructions.len());
}

#[test]
fn a_jump_past_an_array_still_makes_it() {
    let report = support::run(
        r#"int main() {
            int round = 0;
            switch (round) { int skipped[1]; case 0: skipped[0] = 1; printf("%d", skipped[0]); }
            goto inside;
            { int entered[1]; inside: entered[0] = 2 + round; printf("%d", entered[0]); }
            if (round++ == 0) goto inside;
        }"#,
    );
    assert_eq!((report.stdout.as_str(), report.findings), ("123", vec![]));
}
