//! What a program can and cannot reach of the real computer.
#![cfg(test)]

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

const COPY: &str = r#"#include <stdio.h>
    int main(int argc, char **argv) {
        FILE *from = fopen(argc > 1 ? argv[1] : "secret.txt", "r");
        if (!from) return puts("nothing"), 0;
        FILE *to = fopen("../out/.copy.txt", "w");
        for (int c; (c = fgetc(from)) != EOF;) fputc(putchar(c), to);
    }"#;

fn folder_with(source: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.cu"), source).unwrap();
    std::fs::write(folder.path().join("secret.txt"), "hush").unwrap();
    folder
}

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpscope"));
    command.args(arguments).current_dir(folder);
    command
}

fn stdout(folder: &Path, arguments: &[&str]) -> String {
    let Output { stdout, .. } = command(folder, arguments).output().unwrap();
    String::from_utf8(stdout).unwrap()
}

#[test]
fn a_program_reads_only_the_files_that_are_named() {
    let folder = folder_with(COPY);
    let path = folder.path();
    assert_eq!(stdout(path, &["run", "a.cu"]), "nothing\n");
    assert_eq!(stdout(path, &["run", "a.cu", "--file", "secret.txt"]), "hush");
    assert_eq!(stdout(path, &["run", "a.cu", "--", "secret.txt"]), "hush");

    let link = stdout(path, &["link", "a.cu", "--base", "https://example.org/"]);
    assert_eq!(stdout(path, &["run", link.trim(), "--", "secret.txt"]), "nothing\n");
    assert_eq!(std::fs::read_dir(path).unwrap().count(), 2, "nothing is written");
}

#[test]
fn written_files_are_saved_inside_the_folder_that_is_given() {
    let folder = folder_with(COPY);
    let report =
        stdout(folder.path(), &["run", "a.cu", "--json", "--save", "kept", "--", "secret.txt"]);
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["files"], serde_json::json!([{ "name": "../out/.copy.txt", "bytes": 4 }]));
    assert_eq!(std::fs::read_to_string(folder.path().join("kept/_.copy.txt")).unwrap(), "hush");
}

#[test]
fn a_prompt_is_printed_before_its_answer_is_read() {
    let folder = folder_with(
        r#"#include <iostream>
        int main() {
            for (int n; std::cout << "size?\n", std::cin >> n;) std::cout << n * n << "\n";
        }"#,
    );
    let mut command = command(folder.path(), &["run", "a.cu"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "size?");
    child.stdin.take().unwrap().write_all(b"12\r\n 3").unwrap();
    assert_eq!(lines.collect::<Vec<_>>(), ["144", "size?", "9", "size?"]);
    assert!(child.wait().unwrap().success());
}
