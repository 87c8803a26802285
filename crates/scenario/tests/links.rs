//! Links must open for good. Never edit or remove a file in `links/`: add one for a new version.
#![cfg(test)]

use proptest::prelude::*;
use warpscope_lang::assist::{FormArgument, LaunchForm};
use warpscope_scenario::progress::LessonProgress;
use warpscope_scenario::{LessonVisit, OpenError, Scenario, View, link};
use warpscope_sim::config::{Config, File, Hold, Knob, Regroup};
use warpscope_sim::finding::WarpId;
use warpscope_sim::gpu::Preset;
use warpscope_sim::input::{DataFile, ProgramInput};
use warpscope_watch::Anchor;

const BASE: &str = "https://example.org/warpscope/";

fn with_everything() -> Scenario {
    let watch = WarpId { launch: 1, block: 70_000, warp: 3 };
    let edits = vec![
        (Knob::Sms, 2),
        (Knob::WarpsPerSm, 8),
        (Knob::BlocksPerSm, 3),
        (Knob::GlobalLatency, 900),
        (Knob::Registers, 64),
    ];
    Scenario {
        files: vec![
            File::main("#include \"k.cuh\"\nint main() {}\n"),
            File { name: "k.cuh".into(), text: "// größe\n".into() },
        ],
        config: Config {
            preset: Preset::Mini,
            seed: 7,
            edits,
            regroup: Some(Regroup { line: 12, threads: 64 }),
            holds: vec![Hold { warp: watch, line: 5, occurrence: 2 }],
            ..Config::default()
        },
        compare: Some(Config { preset: Preset::Gtx1080, ..Config::default() }),
        view: View::Memory,
        watch,
        lane: Some(31),
        moment: Some(Anchor { line: 9, occurrence: 4, extra: 1 }),
        note: "Why is <b>lane 31</b> idle?".into(),
        ..Scenario::default()
    }
}

#[test]
fn version_1_opens_whole() {
    assert_eq!(link::open(include_str!("links/version-1.txt")), Ok(with_everything()));
}

#[test]
fn version_2_opens_whole() {
    let argument = FormArgument {
        name: "x".into(),
        ty: "float".into(),
        length: Some("96".into()),
        value: "i / 2".into(),
        printing: None,
    };
    let form = LaunchForm {
        kernel: "k".into(),
        template: Some("4".into()),
        shared_bytes: Some("128".into()),
        blocks: "2".into(),
        threads: "48".into(),
        arguments: vec![argument],
        ..LaunchForm::default()
    };
    let progress = LessonProgress {
        step: "Your turn".into(),
        answer: Some("new".into()),
        earlier_answers: vec!["old".into()],
        ..LessonProgress::default()
    };
    let scenario = Scenario {
        open_file: 1,
        form: Some(form),
        steps_beyond: 3,
        cycle: Some(812),
        lesson: Some(LessonVisit {
            files: vec![File { name: "lesson.md".into(), text: "# A".into() }],
            progress,
        }),
        ..with_everything()
    };
    let made = link::make(&scenario, BASE, "").unwrap();
    assert!(made.contains("#2."));
    assert_eq!(link::open(&made).as_ref(), Ok(&scenario));
    assert_eq!(link::open(include_str!("links/version-2.txt")), Ok(scenario));
}

#[test]
fn a_link_wrapped_over_lines_opens_whole() {
    for gap in ["\r\n ", "%20%20", "%0A%09", "%C2%A0", "\n>> ", "%20%3E%20"] {
        let mut wrapped = include_str!("links/version-1.txt").to_string();
        wrapped.insert_str(wrapped.len() / 2, gap);
        assert_eq!(link::open(&wrapped), Ok(with_everything()), "{gap}");
    }
}

#[test]
fn a_new_link_opens_whole() {
    let made = link::make(&with_everything(), BASE, "embed").unwrap();
    assert!(made.starts_with("https://example.org/warpscope/?embed#1."));
    assert_eq!(link::open(&made), Ok(with_everything()));
}

#[test]
fn sixty_lines_fit_in_2000_characters() {
    let first = include_str!("../../../tests/bench/matmul.cu");
    let second = include_str!("../../../tests/bench/collatz.cu");
    let lines: Vec<_> = first.lines().chain(second.lines()).take(60).collect();
    assert_eq!(lines.len(), 60);
    assert!(link::make(&Scenario::of_source(&lines.join("\n")), BASE, "").unwrap().len() < 2000);
}

#[test]
fn a_link_cut_anywhere_in_its_data_is_refused() {
    let made = link::make(&with_everything(), BASE, "").unwrap();
    for end in BASE.len()..made.len() - ".w".len() {
        assert_eq!(link::open(&made[..end]), Err(OpenError::Damaged), "{end}");
    }
}

#[test]
fn a_newer_link_says_so() {
    assert_eq!(link::open("#3.anything.w"), Err(OpenError::Newer));
}

#[test]
fn the_size_limit_holds_both_ways() {
    use base64::Engine;
    let huge = " ".repeat(3 << 20);
    assert_eq!(link::make(&Scenario::of_source(&huge), BASE, ""), Err(OpenError::TooLarge));
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(huge.as_bytes(), 6);
    let data = base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(packed);
    assert_eq!(link::open(&format!("#1.{data}.w")), Err(OpenError::TooLarge));
}

proptest! {
    #[test]
    fn any_text_survives(text: String, note: String) {
        let scenario = Scenario { note, ..Scenario::of_source(&text) };
        prop_assert_eq!(link::open(&link::make(&scenario, BASE, "").unwrap()), Ok(scenario));
    }
}

#[test]
fn input_is_kept_but_for_large_files() {
    let file = |name: &str, bytes: Vec<u8>| DataFile { name: name.into(), bytes: bytes.into() };
    let mut scenario = Scenario::of_source("int main() {}");
    scenario.config.input = ProgramInput {
        arguments: "-n '1 2'".into(),
        standard_input: "3\n".into(),
        files: vec![file("small.bin", vec![0, 255, 13, 10]), file("large.bin", vec![0; 1 << 20])],
    };
    let link = link::make(&scenario, BASE, "").unwrap();
    scenario.config.input.files.pop();
    assert_eq!(link::open(&link), Ok(scenario));
}
