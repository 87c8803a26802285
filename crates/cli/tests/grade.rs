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
        (_, 3) => (with_body("out[i] = 96 * (i == 0);"), "fail,pass,fail,pass,not tried"),
        _ => (with_body("out[i] = i % 2 + 1; out[255] = i;"), "fail,pass,pass,fail,not tried"),
    }
}

#[test]
fn each_of_200_mixed_submissions_gets_its_own_row() {
    let folder = tempfile::tempdir().unwrap();
    for index in 0..200 {
        let (bytes, _) = submission(index);
        std::fs::write(folder.path().join(format!("{index:03}.txt")), bytes).unwrap();
    }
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

/// A copy of the lesson in a folder of its own, with a change to its Markdown.
struct Course(tempfile::TempDir);

impl Course {
    fn with(from: &str, to: &str) -> Self {
        let course = Self(tempfile::tempdir().unwrap());
        for name in ["lesson.md", "task.cu", "solution.cu", "private.txt"] {
            let text = std::fs::read_to_string(format!("{LESSON}/{name}")).unwrap();
            course.write(name, text.replace(from, to));
        }
        course
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    /// The exit code, stdout and stderr.
    fn run(&self, arguments: &[&str]) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_warpscope"));
        let output = command.args(arguments).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }
}

#[test]
fn private_cases_count_wherever_they_are_kept() {
    for name in ["./cases.txt", "private/cases.txt", "my cases.txt", "private\\cases.txt"] {
        let course = Course::with("private.txt", name);
        course.write("wired.cu", SOLUTION.replace("i % 2 ? 2 : 1", "96 * (i == 0)"));
        let (code, rows, errors) = course.run(&["grade", ".", "wired.cu"]);
        assert!(code == 2 && rows.is_empty() && errors.contains("line 34: `"), "{errors}");

        course.write(&name.replace('\\', "/"), "case: n=100 | sum 150");
        let (_, rows, _) = course.run(&["grade", ".", "wired.cu"]);
        assert!(rows.contains("wired.cu,,fail,pass,fail"), "{name}: {rows}");
    }
}

#[test]
fn a_solution_is_checked_wherever_it_is_kept() {
    let course = Course::with("solution.cu", "private/my solution.cu");
    course.write("private/my solution.cu", STARTER);
    let (code, _, errors) = course.run(&["lesson", "."]);
    assert!(code == 1 && errors.contains("the solution fails"), "{errors}");
}

#[test]
fn a_solution_that_a_goal_names_is_not_published() {
    let course = Course::with("= 0\n", "= divergent_branches solution.cu\n");
    let files = link::open(&course.run(&["link", ".", "--base", "/"]).1).unwrap().files;
    assert_eq!(files.iter().map(|file| &*file.name).collect::<Vec<_>>(), ["lesson.md", "task.cu"]);
    assert!(files[0].text.contains("| divergent_branches = 0\n"));

    assert_eq!(course.run(&["lesson", ".", "--publish", "site"]).0, 0);
    assert_eq!(std::fs::read_dir(course.0.path().join("site")).unwrap().count(), 2);
    assert_eq!(course.run(&["lesson", "site"]).0, 0);
    assert_eq!(course.run(&["lesson", ".", "--publish", "."]).0, 2);
}

#[test]
fn a_broken_lesson_gets_no_link_and_no_grades() {
    for (from, to) in [("run: task.cu", "run: gone.cu"), ("line: 6", "line: 60")] {
        let (code, link, _) = Course::with(from, to).run(&["link", ".", "--base", "/"]);
        assert_eq!((code, &*link), (2, ""));
    }
    let misspelt = Course::with("divergent_branches = 0", "divergent = 0");
    assert_eq!(misspelt.run(&["grade", ".", "task.cu"]).0, 2);
}

#[test]
fn text_that_is_not_utf_8_is_named() {
    let course = Course::with("", "");
    course.write("answer.cu", [b"// Handed in by: Zo\xeb\n", SOLUTION.as_bytes()].concat());
    let (_, rows, _) = course.run(&["grade", ".", "answer.cu"]);
    assert!(rows.contains("the file is not UTF-8)\",pass,"), "{rows}");

    course.write("lesson.md", b"# Warps\n## Gr\xf6\xdfe");
    let (code, _, errors) = course.run(&["lesson", "."]);
    assert!(code == 2 && errors.contains("lesson.md, line 2: this is not UTF-8"), "{errors}");
}

#[test]
fn a_file_with_two_links_gets_two_rows() {
    let course = Course::with("", "");
    course.write("pair.txt", format!("{}\n{}\n", as_link(SOLUTION), as_link(STARTER)));
    let (_, rows, _) = course.run(&["grade", ".", "pair.txt"]);
    assert!(
        rows.contains("\npair.txt (link 1),,pass") && rows.contains("\npair.txt (link 2),,fail")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn an_answer_that_exhausts_memory_fails_only_itself() {
    let course = Course::with("", "");
    let greedy = "__device__ char big[1 << 29];\n\
        __global__ void fill(int n) { \
        for (int i = 0; i < 2048; i++) big[(i * 64 + threadIdx.x) * 4096] = 1; }";
    course.write("class/1.cu", format!("__managed__ int out[256];\n{greedy}"));
    course.write("class/2.cu", SOLUTION);
    let script =
        format!("ulimit -d 200000; exec {} grade . class", env!("CARGO_BIN_EXE_warpscope"));
    let output = Command::new("sh").args(["-c", &script]).current_dir(&course.0).output().unwrap();
    let rows = String::from_utf8(output.stdout).unwrap();
    assert!(rows.contains("of memory") && rows.contains("class/2.cu,,pass"), "{rows}");
}

#[test]
fn a_reader_that_has_gone_away_is_no_failure() {
    for arguments in [&["lesson", LESSON][..], &["link", LESSON, "--base", "/"]] {
        let (_, writer) = std::io::pipe().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_warpscope"));
        assert!(command.args(arguments).stdout(writer).status().unwrap().success());
    }
}
