//! Undoes what books, slides, chats and web pages do to code. Where the damaged text could have
//! been either of two programs, it asks.

mod markup;
mod pages;
mod typography;

use std::ops::Range;

use super::Offer;

/// What copying has done to a text, and the ways to undo it.
pub struct Repair {
    /// The first damage, and what it is.
    pub at: Range<usize>,
    pub cause: String,
    /// The text with every kind of damage undone, and each question settled by its first answer.
    pub text: String,
    /// One that mends all that is certain, or else the answers to the first question.
    pub offers: Vec<Offer>,
}

/// A range, and what replaces it.
type Replacement = (Range<usize>, String);

/// Damage that can be undone in only one way.
struct Damage {
    cause: String,
    /// In order. There are none if the text has no such damage.
    edits: Vec<Replacement>,
}

/// Damage that may have come from either of several texts.
struct Ambiguity {
    at: Range<usize>,
    cause: String,
    /// The likeliest comes first.
    answers: Vec<RepairReading>,
}

/// One answer to a question: what to call it, and the changes that it makes.
struct RepairReading {
    label: String,
    edits: Vec<Replacement>,
}

pub fn repair(text: &str) -> Option<Repair> {
    if let Some(question) = pages::which_program(text) {
        return Some(ask(question, text));
    }
    mend(text).or_else(|| Some(ask(first_question(text)?, text)))
}

/// Undoes every kind of damage that has only one reading.
fn mend(original: &str) -> Option<Repair> {
    let kinds = [
        pages::fences,
        pages::notebook_commands,
        pages::line_numbers,
        markup::entities,
        markup::escapes,
        markup::emptied_includes,
        typography::typography,
        markup::lost_underscores,
    ];
    let mut text = original.to_string();
    let mut first = None;
    for find in kinds {
        let Damage { cause, edits } = find(&text);
        if let Some((at, _)) = edits.first() {
            first.get_or_insert((at.clone(), cause));
            text = apply(&edits, &text);
        }
    }
    let (at, cause) = first?;
    let offers = vec![Offer::Rewrite("Fix it".into(), text.clone())];
    Some(Repair { at, cause, text: settled(text), offers })
}

fn first_question(text: &str) -> Option<Ambiguity> {
    typography::question(text).or_else(|| markup::lost_launch_shape(text))
}

fn ask(Ambiguity { at, cause, answers }: Ambiguity, text: &str) -> Repair {
    let first = answers.first().map_or(text.into(), |answer| apply(&answer.edits, text));
    let offer = |answer: RepairReading| Offer::Rewrite(answer.label, apply(&answer.edits, text));
    Repair { at, cause, text: settled(first), offers: answers.into_iter().map(offer).collect() }
}

/// Gives each open question its first answer.
fn settled(mut text: String) -> String {
    const MOST_QUESTIONS: usize = 8;
    for _ in 0..MOST_QUESTIONS {
        let Some(question) = first_question(&text) else { break };
        text = apply(&question.answers[0].edits, &text);
    }
    text
}

fn apply(edits: &[Replacement], text: &str) -> String {
    let mut edited = String::new();
    let mut done = 0;
    for (range, replacement) in edits {
        edited += &text[done..range.start.max(done)];
        edited += replacement;
        done = range.end.max(done);
    }
    edited + &text[done..]
}

/// The language that a text is in instead, with the line that gives it away.
pub fn other_language(text: &str) -> Option<(Range<usize>, &'static str)> {
    // A chat's answer may have Python beside its CUDA.
    if text.contains("```") && text.contains("__global__") {
        return None;
    }
    let is_python = |line: &str| {
        let line = line.trim();
        let is_function = line.starts_with("def ") && line.ends_with(':');
        let is_import =
            line.starts_with("import ") || line.starts_with("from ") && line.contains(" import ");
        is_function || is_import && !line.ends_with(';')
    };
    let is_opencl = |line: &str| line.trim_start().starts_with("__kernel ");
    lines(text).find_map(|(at, line)| {
        let language =
            if is_python(line) { "Python" } else { is_opencl(line).then_some("OpenCL")? };
        Some((at..at + line.trim_end().len(), language))
    })
}

/// Each line with its line end, and the offset at which it starts.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    text.split_inclusive('\n').map(move |line| {
        let start = end;
        end += line.len();
        (start, line)
    })
}
