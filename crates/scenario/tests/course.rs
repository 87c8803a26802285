//! Every lesson and challenge of the course holds, and grades the answers in `tests/course` as
//! their headings say: `// Right:`, or `// Wrong: PART OF THE REASON`, with `, in exercise N` if
//! need be.
#![cfg(test)]

mod support;

use std::collections::BTreeSet;
use std::sync::Mutex;

use support::{open, read};
use warpscope_scenario::lesson::{self, Exercise, Lesson, MarkdownNode, MarkdownTag};
use warpscope_sim::sorted;

const COURSE: &str = include_str!("../../../static/lessons/course.txt");

fn folders_and_titles() -> impl Iterator<Item = (&'static str, &'static str)> {
    COURSE.lines().filter(|line| !line.starts_with('#')).map(|line| line.split_once(' ').unwrap())
}

/// Runs `check` on all cores, and reports every problem at once. `LESSON=21` picks one folder.
fn check_each(check: fn(&str, &str) -> Vec<String>) {
    let wanted = std::env::var("LESSON").unwrap_or_default();
    let chosen = folders_and_titles().filter(|(folder, _)| folder.contains(&wanted));
    let waiting = Mutex::new(chosen.collect::<Vec<_>>());
    let problems = Mutex::new(Vec::new());
    let take_next = || waiting.lock().unwrap().pop();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some((folder, title)) = take_next() {
                    for problem in check(folder, title) {
                        problems.lock().unwrap().push(format!("{folder}: {problem}"));
                    }
                }
            });
        }
    });
    let problems = problems.into_inner().unwrap();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

fn linked_lessons(node: &MarkdownNode, folders: &mut BTreeSet<String>) {
    let MarkdownNode::Element(tag, children) = node else { return };
    if let MarkdownTag::Lesson(folder) = tag {
        folders.insert(folder.clone());
    }
    for child in children {
        linked_lessons(child, folders);
    }
}

#[test]
fn the_course_lists_each_lesson_folder_once() {
    let lessons = concat!(env!("CARGO_MANIFEST_DIR"), "/../../static/lessons");
    let entries = std::fs::read_dir(lessons).unwrap().map(Result::unwrap);
    let folders = entries.filter(|entry| entry.path().is_dir());
    let on_disk = sorted(folders.map(|entry| entry.file_name().into_string().unwrap()));
    assert_eq!(sorted(folders_and_titles().map(|(folder, _)| folder)), on_disk);
}

#[test]
fn every_lesson_holds() {
    check_each(|folder, title| {
        let files = open(&format!("static/lessons/{folder}"));
        let lesson = match Lesson::prepare(&files) {
            Ok(lesson) => lesson,
            Err(why) => return vec![why],
        };
        assert_eq!(lesson.title, title);
        let task = lesson.steps.last().unwrap().task.as_ref().unwrap();
        assert!(task.solution.is_some() && !task.hints.is_empty(), "{folder}");
        if folder.starts_with("challenge") {
            assert_eq!(task.ranks, ["Bronze", "Silver", "Gold"]);
        } else {
            assert!(lesson.steps.iter().any(|step| step.prediction.is_some()), "{folder}");
        }

        let mut linked = BTreeSet::new();
        for node in lesson.steps.iter().flat_map(|step| &step.text) {
            linked_lessons(node, &mut linked);
        }
        linked.retain(|linked| folders_and_titles().all(|(known, _)| known != linked));
        assert_eq!(linked, BTreeSet::new(), "{folder}");
        [lesson::problems(&lesson, &files).unwrap(), lesson.warnings].concat()
    });
}

/// An answer from `tests/course`, with the grade that its heading gives it.
struct LabelledAnswer {
    exercise: usize,
    /// Part of the reason why it fails, if it is wrong.
    reason: Option<String>,
    source: String,
}

fn answers_in(text: &str) -> Vec<LabelledAnswer> {
    let mut answers: Vec<LabelledAnswer> = Vec::new();
    for line in text.split_inclusive('\n') {
        let is_wrong = line.starts_with("// Wrong");
        if !is_wrong && !line.starts_with("// Right") {
            answers.last_mut().unwrap().source += line;
            continue;
        }
        let (heading, reason) = line.split_once(':').unwrap();
        let number = heading.split_once(", in exercise ").map_or("1", |(_, number)| number);
        answers.push(LabelledAnswer {
            exercise: number.parse::<usize>().unwrap() - 1,
            reason: is_wrong.then(|| reason.trim().into()),
            source: String::new(),
        });
    }
    answers
}

#[test]
fn other_right_answers_pass_and_wrong_ones_fail() {
    check_each(|folder, _| {
        let exercises = Exercise::read_all(&open(&format!("static/lessons/{folder}"))).unwrap();
        let answers = answers_in(&read(&format!("tests/course/{folder}.cu")));
        let kinds: BTreeSet<_> =
            answers.iter().map(|answer| (answer.exercise, answer.reason.is_some())).collect();
        assert_eq!(kinds.len(), 2 * exercises.len(), "{folder} needs a right and a wrong answer");

        let mut problems = Vec::new();
        for LabelledAnswer { exercise, reason, source } in answers {
            let verdict = exercises[exercise].grade(&source);
            let reasons: Vec<_> = verdict.failures().map(|failure| &failure.reason).collect();
            let is_as_labelled = match &reason {
                None => verdict.has_passed(),
                Some(part) => reasons.iter().any(|reason| reason.contains(part)),
            };
            if !is_as_labelled {
                problems.push(format!("expected {reason:?}, and got {reasons:?}"));
            }
        }
        problems
    });
}

#[test]
fn every_question_of_the_index_leads_to_a_lesson_and_every_lesson_has_one() {
    let questions = include_str!("../../../static/lessons/questions.txt").lines();
    let answered: BTreeSet<_> = questions.map(|line| line.split_once(' ').unwrap().0).collect();
    let lessons = folders_and_titles().map(|(folder, _)| folder);
    assert_eq!(answered, lessons.filter(|folder| !folder.starts_with("challenge")).collect());
}
