//! What a learner hands in: their source under a line with their name, as a file or in a link. If
//! the lesson has several exercises, each answer stands under a line with its exercise's title.

use std::collections::BTreeSet;

use warpscope_lang::outline::outline;
use warpscope_lang::source::plain;
use warpscope_sim::config::File;

use crate::lesson::{Exercise, is_lesson};
use crate::{OpenError, link, plain_prose};

const NAME: &str = "// Handed in by: ";
const ANSWER_TO: &str = "// Answer to: ";
/// A name is cut off after this many characters.
const LONGEST_NAME: usize = 200;

pub fn write(name: &str, source: &str) -> String {
    format!("{NAME}{}\n{source}", comment_text(name))
}

/// Makes a text fit in a `//` comment, which a final backslash would carry on to the next line.
fn comment_text(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || letter == '\\', " ").trim().into()
}

/// Writes one of several answers. They are handed in as the files of a link, or as one file.
pub fn write_one_of_several(name: &str, exercise_title: &str, source: &str) -> String {
    write(name, &format!("{ANSWER_TO}{}\n{}\n", comment_text(exercise_title), source.trim_end()))
}

/// A name for a hand-in that any file system takes, such as `answer-Ada-Byron.cu`.
pub fn file_name(name: &str) -> String {
    const MOST_LETTERS: usize = 50;
    let name: String = name.chars().take(MOST_LETTERS).collect();
    let words =
        name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    ["answer"].into_iter().chain(words).collect::<Vec<_>>().join("-") + ".cu"
}

/// A learner's name, and the source that they have handed in.
#[derive(Clone, Debug, PartialEq)]
pub struct HandIn {
    pub name: String,
    pub source: String,
}

impl HandIn {
    fn of_source(source: String) -> Self {
        let prose = plain_prose(&source);
        let name = prose.lines().next().and_then(|line| line.strip_prefix(NAME));
        let name = name.unwrap_or_default().trim().chars().take(LONGEST_NAME).collect();
        Self { name, source }
    }

    fn of_link(mut files: Vec<File>) -> Self {
        if !files[0].text.contains(ANSWER_TO) {
            files.truncate(1);
        }
        Self::of_source(files.into_iter().map(|file| file.text).collect())
    }

    /// The answer to each exercise, if there is one. A bare source answers the exercise whose
    /// starter has its file's name, or else the one whose starter it resembles most.
    pub fn answers(&self, exercises: &[Exercise], file_name: &str) -> Vec<Option<String>> {
        let mut answers = vec![None; exercises.len()];
        if let [only] = &mut answers[..] {
            *only = Some(self.source.clone());
            return answers;
        }

        let source = plain(&self.source);
        let mut current = None;
        for line in source.split_inclusive('\n') {
            if let Some(title) = plain_prose(line).strip_prefix(ANSWER_TO) {
                let has_title = |exercise: &Exercise| comment_text(&exercise.title) == title.trim();
                current = exercises.iter().position(has_title);
            } else if let Some(exercise) = current {
                answers[exercise].get_or_insert_default().push_str(line);
            }
        }
        if answers.iter().all(Option::is_none)
            && let Some(exercise) = most_like(&source, file_name, exercises)
        {
            answers[exercise] = Some(source);
        }
        answers
    }
}

fn most_like(source: &str, file_name: &str, exercises: &[Exercise]) -> Option<usize> {
    let names_in =
        |text: &str| -> BTreeSet<_> { outline(text).into_iter().map(|item| item.name).collect() };
    let own = names_in(source);
    let likeness = |&index: &usize| {
        let starter = exercises[index].starter();
        let has_same_name = starter.name.rsplit('/').next() == Some(file_name);
        (has_same_name, names_in(&starter.text).intersection(&own).count())
    };
    // Of equals, the last is chosen, which in reverse is the first exercise.
    (0..exercises.len()).rev().max_by_key(likeness)
}

/// What a file hands in: itself if it is source, or else each link in it.
pub fn read(text: &str) -> Vec<Result<HandIn, OpenError>> {
    let links = links_in(text);
    let is_cited = |&(at, _): &(usize, String)| is_in_comment(&text[..at]);
    if links.is_empty() || text.contains("__global__") && links.iter().all(is_cited) {
        return vec![Ok(HandIn::of_source(text.into()))];
    }

    let mut hand_ins = Vec::new();
    for (_, fragment) in &links {
        // A web page may show the start of a link as its label.
        let is_shortened =
            links.iter().any(|(_, other)| other != fragment && other.starts_with(fragment));
        let hand_in = match link::open(fragment) {
            Ok(scenario) if is_lesson(&scenario.files) => continue,
            Ok(scenario) => Ok(HandIn::of_link(scenario.files)),
            Err(_) if is_shortened => continue,
            Err(error) => Err(error),
        };
        if hand_in.is_err() || !hand_ins.contains(&hand_in) {
            hand_ins.push(hand_in);
        }
    }
    if hand_ins.is_empty() {
        hand_ins.push(Ok(HandIn::of_source(text.into())));
    }
    hand_ins
}

/// Where each link's fragment starts, and its version and data. A course platform may save a link
/// inside a sentence or a small web page, and wrap or quote its lines.
fn links_in(text: &str) -> Vec<(usize, String)> {
    let link_at = |(at, _): (usize, &str)| {
        let rest = text[at + 1..].split('#').next()?;
        let joined = link::unwrapped(rest);
        let (version, rest) = joined.split_once('.')?;
        let is_data =
            |letter: char| letter.is_ascii_alphanumeric() || letter == '-' || letter == '_';
        let data = rest.split(|letter| !is_data(letter)).next()?;
        // This is how a zlib stream starts in base64.
        let is_packed = matches!(data.as_bytes(), [b'e', b'A'..=b'Z', ..]);
        (is_packed && version.parse::<u32>().is_ok()).then(|| (at, format!("{version}.{data}")))
    };
    text.match_indices('#').filter_map(link_at).collect()
}

/// Whether what follows this text stands in a comment of C.
fn is_in_comment(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default();
    line.replace("://", "").contains("//") || before.rfind("/*") > before.rfind("*/")
}
