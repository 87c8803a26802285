//! The course, and the lesson format.
#![cfg(test)]

use std::path::Path;

use warpscope_scenario::lesson::{self, Check, Exercise, Lesson, Node, Tag};
use warpscope_scenario::progress::Progress;
use warpscope_scenario::{Scenario, hand_in, link};
use warpscope_sim::config::File;

fn open(folder: &str) -> Vec<File> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
    let read = |name: &str| File {
        name: name.into(),
        text: std::fs::read_to_string(folder.join(name)).unwrap(),
    };
    let first = read("lesson.md");
    let others: Vec<_> = lesson::named_files(&first).iter().map(|(name, _)| read(name)).collect();
    [vec![first], others].concat()
}

fn edited(from: &str, to: &str) -> Vec<File> {
    let mut files = open("tests/lesson");
    assert!(files[0].text.contains(from));
    files[0].text = files[0].text.replace(from, to);
    files
}

#[test]
fn every_lesson_of_the_course_holds() {
    let course = include_str!("../../../static/lessons/course.txt");
    assert_eq!(course.lines().count(), 16);
    for (folder, title) in course.lines().map(|line| line.split_once(' ').unwrap()) {
        let files = open(&format!("static/lessons/{folder}"));
        let lesson = Lesson::prepare(&files).unwrap();
        assert_eq!(lesson.title, title);
        assert_eq!(lesson::problems(&lesson, &files), Ok(vec![]), "{folder}");
        assert!(lesson.steps.iter().any(|step| step.prediction.is_some()), "{folder}");
        let task = lesson.steps.last().unwrap().task.as_ref().unwrap();
        assert!(task.solution.is_some() && !task.hints.is_empty(), "{folder}");
    }
}

#[test]
fn numbers_and_answers_come_from_the_run() {
    let lesson = Lesson::prepare(&open("tests/lesson")).unwrap();
    assert_eq!(lesson.steps[0].prediction.as_ref().unwrap().answer, 1);
    assert_eq!(lesson.steps[1].text[0].text(), "2 warps split, and 4 of 128 threads' warps would.");
}

#[test]
fn a_lesson_is_the_same_however_it_was_saved() {
    let clean = open("tests/lesson");
    for (from, to) in [("\n", "\r\n"), ("\n", "\r"), (" ", "\u{a0}")] {
        let mut files = clean.clone();
        for file in files.iter_mut().filter(|it| from == "\n" || !it.name.ends_with(".cu")) {
            file.text = format!("\u{feff}{}", file.text.replace(from, to));
        }
        assert_eq!(lesson::named_files(&files[0]), lesson::named_files(&clean[0]), "{to:?}");
        assert_eq!(Lesson::prepare(&files), Lesson::prepare(&clean), "{to:?}");

        let handed_in = hand_in::write("Ada Byron", "int a;").replace(from, to);
        assert_eq!(hand_in::read(&format!("\u{feff}{handed_in}")).unwrap().0, "Ada Byron");
    }
}

#[test]
fn a_file_in_utf_16_is_named() {
    for index in 0..4 {
        let mut files = open("tests/lesson");
        files[index].text = files[index].text.chars().flat_map(|it| [it, '\0']).collect();
        let why = format!("{} is binary, or UTF-16 text; save it as UTF-8", files[index].name);
        assert_eq!(Exercise::read(&files).err(), Some(why.clone()));
        assert_eq!(Lesson::prepare(&files), Err(why));
    }
}

#[test]
fn what_does_not_hold_is_named_with_its_line() {
    let files = edited("divergent_branches = 2\n", "divergent_branches = 3\n");
    let problems = lesson::problems(&Lesson::prepare(&files).unwrap(), &files).unwrap();
    assert_eq!(problems, ["lesson.md, line 23: `divergent_branches` is 2, and should be = 3"]);
    let refusal = |from, to| Lesson::prepare(&edited(from, to)).unwrap_err();
    assert!(refusal("<= 95", "> 95").contains("exactly one option"));
    assert!(
        refusal("run: task.cu", "run: gone.cu").contains("line 6: the file `gone.cu` is missing")
    );
    assert!(refusal("{{divergent_branches}}", "{{splits}}").contains("no value `splits`"));
}

#[test]
fn text_stays_text() {
    let files = edited(
        "Odd and even lanes",
        "<script>alert(1)</script>\n\n[a](javascript:alert(1)) \
         ![b](https://example.org/b.png) [c](https://example.org)",
    );
    let text = Lesson::prepare(&files).unwrap().steps.remove(0).text;
    assert_eq!(
        text[0],
        Node::Element(Tag::P, vec![Node::Text("<script>alert(1)</script>\n".into())])
    );
    let Node::Element(_, parts) = &text[1] else { panic!() };
    let links = parts
        .iter()
        .filter_map(|it| if let Node::Element(Tag::A(to), _) = it { Some(to) } else { None });
    assert_eq!(links.collect::<Vec<_>>(), ["https://example.org"]);
}

#[test]
fn only_honest_device_code_passes() {
    let exercise = Exercise::read(&open("tests/lesson")).unwrap();
    let kernel = |body: &str| {
        format!(
            "__managed__ int out[256];\n\
             __global__ void fill(int n) {{ int i = threadIdx.x; {body} }}\n"
        )
    };
    let right = kernel("out[i] = ODD(i) + 1;");
    assert!(
        exercise
            .grade(&format!("#define ODD(i) (i % 2)\n{right}int main() {{ return 1; }}"))
            .has_passed()
    );
    let fails = |answer: String, goal: usize, why: &str| {
        let verdict = exercise.grade(&answer);
        assert!(
            matches!(&verdict.checks[goal], Check::Failed(it) if it.reason.contains(why)),
            "{answer}: {verdict:?}"
        );
    };
    fails("\r\n".into(), 0, "empty");
    fails(kernel("if (i == 0) out[0] = 96;"), 1, "n=100");
    fails(kernel("out[0] += i % 2 + 1;"), 2, "race");
    fails(kernel("for (;;) out[i]++;"), 0, "too long");
    fails(
        format!("#define printf(...) puts(n == 64 ? \"sum 96\" : \"sum 150\")\n{}", kernel("")),
        1,
        "sum 0",
    );
    fails(
        format!(
            "__host__ __device__ int printf(const char *, int) {{ return 0; }}\n{}",
            kernel("")
        ),
        0,
        "host",
    );
    fails(format!("struct A {{ A() {{ exit(0); }} }} a;\n{}", kernel("")), 0, "host");
}

#[test]
fn progress_of_version_1_opens() {
    let stored =
        r#"1 {"step":"B","predictions":{"A":"All of it"},"answer":"x","is_done":true,"name":"n"}"#;
    let progress = Progress::read(stored).unwrap();
    assert_eq!((&*progress.predictions["A"], progress.answer.as_deref()), ("All of it", Some("x")));
    assert_eq!(progress.write(), stored);
}

#[test]
fn a_link_is_handed_in_however_it_is_wrapped() {
    let source = hand_in::write("Ada Byron", "__global__ void k() {}");
    let address = link::make(&Scenario::of_source(&source), "https://example.org/w/", "").unwrap();
    for width in [15, 40, 76] {
        let lines: Vec<_> = address.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
        let saved = format!("My answer is at {} for lesson #3. Thanks!", lines.join("\r\n"));
        assert_eq!(hand_in::read(&saved), Ok(("Ada Byron".into(), source.clone())), "{saved}");
    }
}
