//! The `warpscope` command, as a shell sees it.
#![cfg(test)]

use std::process::Command;

use serde_json::{Value, json};

const RACE: &str = include_str!("../../../static/examples/race.cu");

/// Runs the command in a folder with these files. Gives its exit code, stdout and stderr.
fn warpscope(files: &[(&str, &str)], arguments: &[&str]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpscope"));
    let output = command.args(arguments).current_dir(&folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn a_clean_program_prints_only_its_output() {
    let source = r#"#include <stdio.h>
        int main(int argc, char **argv) { printf("%s\n", argv[1]); }"#;
    let result = warpscope(&[("a.cu", source)], &["run", "a.cu", "--", "hello"]);
    assert_eq!(result, (0, "hello\n".into(), String::new()));
}

#[test]
fn what_nvcc_would_refuse_runs_with_a_warning() {
    let files = [("a.cu", "\nint main() { puts(\"hello\"); }")];
    let (code, stdout, stderr) = warpscope(&files, &["run", "a.cu"]);
    assert_eq!((code, stdout.as_str()), (0, "hello\n"));
    assert!(
        stderr.starts_with("warning: nvcc would refuse") && stderr.contains("a.cu:2:14"),
        "{stderr}"
    );

    let (code, stdout, _) = warpscope(&files, &["run", "a.cu", "--json"]);
    let report: serde_json::Value = serde_json::from_str(&stdout).unwrap();
    let warning = &report["diagnostics"][0];
    assert_eq!((code, &warning["severity"], &warning["line"]), (0, &"warning".into(), &2.into()));
}

#[test]
fn a_finding_is_shown_with_both_its_lines() {
    let (code, _, stderr) = warpscope(&[("a.cu", RACE)], &["run", "a.cu"]);
    assert_eq!(code, 1);
    for part in ["race", "cell[t] *= 2;", "out[t] = cell[63 - t];", "__syncthreads()"] {
        assert!(stderr.contains(part), "{stderr}");
    }
}

#[test]
fn the_json_report_is_all_that_is_printed() {
    let (code, stdout, stderr) = warpscope(&[("a.cu", RACE)], &["run", "a.cu", "--json"]);
    let report: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!((code, stderr.as_str(), &report["exit_code"]), (1, "", &json!(0)));
    assert_eq!(report["findings"][0]["kind"], "race");
    assert_eq!(report["findings"][0]["lines"], json!([9, 11]));
    assert_eq!(report["launches"][0]["block"], json!([64, 1, 1]));
}

#[test]
fn what_cannot_run_exits_with_2() {
    for (argument, words) in [("a.cu", "`x`"), ("b.cu", "cannot read b.cu"), ("#1.abc", "damaged")]
    {
        let (code, stdout, stderr) =
            warpscope(&[("a.cu", "int main() { x; }")], &["run", argument]);
        assert_eq!((code, stdout.as_str()), (2, ""));
        assert!(stderr.contains(words), "{stderr}");
    }
}

#[test]
fn a_link_carries_its_headers_and_reads_no_others() {
    let main = ("a.cu", "#include \"n.h\"\nint main() { printf(\"%d\", N); }");
    let header = ("n.h", "#define N 42");
    let link = |files| warpscope(files, &["link", "a.cu", "--base", "https://example.org/"]).1;
    let both = [main, header];
    let alone = [main];
    assert_eq!(warpscope(&[], &["run", link(&both).trim()]).1, "42");
    assert_eq!(warpscope(&[header], &["run", link(&alone).trim()]).0, 2);
}

#[test]
fn occupancy_names_its_limit() {
    let (_, stdout, _) = warpscope(&[], &["occupancy", "--threads", "256", "--registers", "64"]);
    assert!(stdout.starts_with("4 blocks per SM: 32 of 64 warps, 50% occupancy"), "{stdout}");
    assert!(stdout.lines().any(|line| line.contains("registers") && line.ends_with("the limit")));
}

#[test]
fn wgsl_is_printed_for_the_launched_shape_or_refused_with_its_line() {
    let (code, stdout, _) = warpscope(&[("a.cu", RACE)], &["wgsl", "a.cu"]);
    assert_eq!(code, 0);
    assert!(stdout.contains("const THREADS = 64u;") && stdout.contains("workgroupBarrier()"));
    let fenced = RACE.replace("*= 2;", "*= 2; __threadfence();");
    let (code, _, stderr) = warpscope(&[("a.cu", &fenced)], &["wgsl", "a.cu"]);
    assert!(code == 2 && stderr.contains("no fences") && stderr.contains("a.cu:9"), "{stderr}");
    let grid = RACE.replace("*= 2;", "*= 2; cooperative_groups::this_grid().sync();");
    let grid = grid.replace("<cstdio>", "<cooperative_groups.h>");
    let (code, _, stderr) = warpscope(&[("a.cu", &grid)], &["wgsl", "a.cu"]);
    assert!(code == 2 && stderr.contains("whole grid") && stderr.contains("a.cu:9"), "{stderr}");
}

#[test]
fn several_files_and_macros_make_one_program() {
    let files = [
        (
            "main.cu",
            "#include <stdio.h>\nint size();\nint main() { printf(\"%d %d\", size(), FAST); }",
        ),
        ("size.cu", "int size() { return N; }"),
    ];
    let result = warpscope(&files, &["run", "main.cu", "size.cu", "-DN=6*7", "-D", "FAST"]);
    assert_eq!(result, (0, "42 1".into(), String::new()));
    assert_eq!(warpscope(&files, &["run", "main.cu", "size.cu", "-D", "=3"]).0, 2);
}

#[test]
fn a_program_that_is_too_large_names_the_option_that_makes_it_fit() {
    let source = "#include <cstdio>\r\n#define N (1L << 36)\r\n\
        int main() { char *p; cudaMalloc(&p, N); printf(\"%ld\", (long)N); \
        for (long i = 0; i < N; i++) {} }";
    let files = [("a.cu", source)];
    let (code, _, stderr) = warpscope(&files, &["run", "a.cu"]);
    assert_eq!(code, 1);
    let option = stderr.split("add --set ").nth(1).unwrap().split('.').next().unwrap();

    let (code, stdout, _) = warpscope(&files, &["run", "a.cu", "--set", option]);
    assert_eq!((code, format!("N={stdout}")), (0, option.into()));

    let (code, _, stderr) = warpscope(&files, &["run", "a.cu", "--set", "M=4"]);
    assert_eq!((code, stderr.as_str()), (2, "error: the program has no constant `M` to set\n"));
}
