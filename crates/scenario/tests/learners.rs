//! What learners store and hand in.
#![cfg(test)]

use warpscope_lang::assist::LaunchForm;
use warpscope_scenario::hand_in::{self, HandIn};
use warpscope_scenario::launch::ProgramFiles;
use warpscope_scenario::progress::LessonProgress;
use warpscope_scenario::{Scenario, link};
use warpscope_sim::config::{Config, File};

#[test]
fn progress_of_version_1_opens() {
    let stored =
        r#"1 {"step":"B","predictions":{"A":"All of it"},"answer":"x","is_done":true,"name":"n"}"#;
    let progress = LessonProgress::read(stored).unwrap();
    assert_eq!((&*progress.predictions["A"], progress.answer.as_deref()), ("All of it", Some("x")));
    assert_eq!(progress.write(), stored);
}

#[test]
fn two_tabs_progress_merges() {
    let base = LessonProgress::default();
    let mut stored = LessonProgress { answer: Some("first".into()), is_done: true, ..base.clone() };
    assert!(!stored.merge(&base, &LessonProgress { step: "B".into(), ..base.clone() }));
    assert_eq!(
        (stored.answer.as_deref(), stored.is_done, &*stored.step),
        (Some("first"), true, "B")
    );

    assert!(stored.merge(&base, &LessonProgress { answer: Some("second".into()), ..base.clone() }));
    assert_eq!(stored.answer.as_deref(), Some("second"));
    assert_eq!(stored.earlier_answers, ["first"]);
    assert_eq!(LessonProgress::read(&stored.write()), Some(stored));
}

fn handed_in(name: &str) -> (String, HandIn) {
    let source = hand_in::write(name, "__global__ void k() {}");
    let address = link::make(&Scenario::of_source(&source), "https://example.org/w/", "").unwrap();
    (address, HandIn { name: name.into(), source })
}

#[test]
fn a_link_is_handed_in_however_it_is_wrapped() {
    let (address, expected) = handed_in("Learner 1");
    for width in [15, 23, 40, 76] {
        let lines: Vec<_> = address.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
        let saved = format!("My answer is at {} for lesson #3. Thanks!", lines.join("\r\n> "));
        assert_eq!(hand_in::read(&saved), [Ok(expected.clone())], "{saved}");
    }
}

#[test]
fn each_link_in_a_message_is_handed_in_once() {
    let [(first_link, first), (second_link, second)] = ["Learner 1", "Learner 2"].map(handed_in);
    let message = format!(
        "Is my __global__ right? <a href=\"{first_link}\">{}…</a> {first_link}\n\
         And hers: {second_link}",
        &first_link[..50]
    );
    assert_eq!(hand_in::read(&message), [Ok(first), Ok(second)]);

    let source = format!("// Begun from {first_link}\n__global__ void mine() {{}}");
    assert_eq!(hand_in::read(&source), [Ok(HandIn { name: String::new(), source })]);
}

const KERNEL: &str = "__global__ void k(int *p, int n) {\n    p[threadIdx.x] = n;\n}\n";

#[test]
fn a_bad_field_of_the_launch_form_is_named() {
    let error_with = |edit: fn(&mut LaunchForm)| {
        let mut form = LaunchForm::of(KERNEL, None).unwrap();
        edit(&mut form);
        let settings = Config::default().settings();
        let (program, built) =
            ProgramFiles::build(vec![File::main(KERNEL)], Some(&form), &settings);
        let errors = program.blame_form(built.err().unwrap().report()).diagnostics;
        assert_eq!((errors.len(), errors[0].line), (1, 0));
        errors[0].message.clone()
    };
    assert!(error_with(|form| form.threads = "many".into()).contains("for the threads: "));
    assert!(error_with(|form| form.threads.clear()).contains("for the threads: "));
    assert!(error_with(|form| form.blocks = "(2".into()).starts_with("in the launch form"));
    assert!(error_with(|form| form.arguments[0].value = "j +".into()).contains("value of `p`"));
    assert!(
        error_with(|form| form.arguments[0].length = Some("m".into())).contains("length of `p`")
    );
    assert!(error_with(|form| form.arguments[1].value = "\"a\"".into()).contains("value of `n`"));
}

#[test]
fn a_form_follows_its_kernel_to_a_new_name_and_yields_to_a_main() {
    let form = LaunchForm { threads: "48".into(), ..LaunchForm::of(KERNEL, None).unwrap() };
    let whole = |text: &str| {
        let scenario = Scenario { form: Some(form.clone()), ..Scenario::of_source(text) };
        let opened = link::open(&link::make(&scenario, "", "").unwrap()).unwrap();
        opened.with_main().files.remove(0).text
    };
    assert!(whole(&KERNEL.replace(" k(", " fill(")).contains("fill<<<1, 48>>>"));
    let with_main = format!("{KERNEL}int main() {{}}");
    assert_eq!(whole(&with_main), with_main);
}
