//! `warpscope grade`, on a class's worth of submissions.
#![cfg(test)]

use std::process::Command;

use warpscope_scenario::{Scenario, hand_in, link};

const LESSON: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/lesson");
const STARTER: &str = include_str!("../../../tests/lesson/task.cu");
const SOLUTION: &str = include_str!("../../../tests/lesson/solution.cu");

fn as_link(source: &str) -> String {
    link::make(&Scenario::of_source(source), "https://example.org/", "").unwrap()
}

/// A submission, with its results: overall, then for each goal.
fn submission(index: usize) -> (Vec<u8>, &'static str) {
    const UNREADABLE: &str = "fail,fail,not tried,not tried,not tried";
    let with_body = |body| SOLUTION.replace("out[i] = i % 2 ? 2 : 1;", body).into_bytes();
    match (index, index % 5) {
        (0, _) => (Vec::new(), UNREADABLE),
        (1, _) => (vec![0x50, 0x4b, 3, 4, 0, 0xff, 0xfe], UNREADABLE),
        (2, _) => (as_link(SOLUTION).as_bytes()[..80].to_vec(), UNREADABLE),
        (3, _) => (with_body("while (true) out[i]++;"), UNREADABLE),
        (4, _) => (with_body("out[i] = ;"), UNREADABLE),
        (_, 0) => (
            hand_in::write("=HYPERLINK(\"x\"), \"A\"", SOLUTION).replace('\n', "\r\n").into(),
            "pass,pass,pass,pass,pass",
        ),
        (_, 1) => (
            format!(
                "<p>Mine: <a href=\"{}\">here</a></p>",
                as_link(&hand_in::write("Zoë", SOLUTION))
            )
            .into(),
            "pass,pass,pass,pass,pass",
        ),
        (_, 2) => (STARTER.into(), "fail,pass,pass,pass,fail"),
        (_, 3) => (with_body("out[i] = 96 * (i == 0);"), "fail,pass,fail,pass,pass"),
        _ => (with_body("out[i] = i % 2 + 1; out[255] = i;"), "fail,pass,pass,fail,pass"),
    }
}

#[test]
fn each_of_200_mixed_submissions_gets_its_own_row() {
    let folder = tempfile::tempdir().unwrap();
    (0..200).for_each(|index| {
        std::fs::write(folder.path().join(format!("{index:03}.txt")), submission(index).0).unwrap()
    });
    let output = Command::new(env!("CARGO_BIN_EXE_warpscope"))
        .args(["grade", LESSON])
        .arg(folder.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let mut table = csv::Reader::from_reader(&output.stdout[..]);
    assert_eq!(&table.headers().unwrap()[6], "No warp splits");
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 200);
    for (index, row) in rows.iter().enumerate() {
        assert_eq!(row.iter().collect::<Vec<_>>()[2..7].join(","), submission(index).1, "{row:?}");
        assert_eq!(row[7].is_empty(), &row[2] == "pass", "{row:?}");
    }
    assert_eq!((&rows[5][1], &rows[6][1]), ("'=HYPERLINK(\"x\"), \"A\"", "Zoë"));

    // The hard-wired answer fails on the private case, and its link shows that again.
    let replay =
        Command::new(env!("CARGO_BIN_EXE_warpscope")).args(["run", &rows[8][8]]).output().unwrap();
    assert!(rows[8][7].contains("n=100"), "{:?}", rows[8]);
    assert_eq!(replay.stdout, b"sum 96\n");
}

#[test]
fn a_lesson_link_leaves_the_private_files_out() {
    let arguments = ["link", &format!("{LESSON}/lesson.md"), "--base", "https://example.org/"];
    let output = Command::new(env!("CARGO_BIN_EXE_warpscope")).args(arguments).output().unwrap();
    let files = link::open(str::from_utf8(&output.stdout).unwrap()).unwrap().files;
    assert_eq!(files.iter().map(|file| &*file.name).collect::<Vec<_>>(), ["lesson.md", "task.cu"]);
}

#[test]
fn grading_without_the_private_cases_says_so() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["lesson.md", "task.cu", "solution.cu"] {
        std::fs::copy(format!("{LESSON}/{name}"), folder.path().join(name)).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpscope"));
    let output = command.args(["grade", ".", "task.cu"]).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(output.stderr.starts_with(b"warning: going on without private.txt"), "{output:?}");
}

#[test]
fn a_reader_that_has_gone_away_is_no_failure() {
    for arguments in [&["lesson", LESSON][..], &["link", LESSON, "--base", "/"]] {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_warpscope"));
        assert!(command.args(arguments).stdout(writer).status().unwrap().success());
    }
}
