//! Finds the edits of an answer that grading leaves out, so that none is dropped in silence.

use serde::{Deserialize, Serialize};
use warpscope_lang::outline::{Item, outline, set_constant};
use warpscope_lang::source::plain;

use super::constants::value_in;
use super::rules::OpenParts;
use super::splice::Starter;
use super::tokens::{spellings, tokens};

/// A change in an answer that grading leaves out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IgnoredEdit {
    /// The lines of the answer, counted from one.
    pub lines: Vec<u32>,
    pub message: String,
}

pub fn ignored_edits(starter: &str, answer: &str, open: &OpenParts) -> Vec<IgnoredEdit> {
    let answer = plain(answer);
    let mut starter = starter.to_string();
    for name in &open.constants {
        let chosen = value_in(&answer, name).and_then(|value| set_constant(&starter, name, value));
        starter = chosen.unwrap_or(starter);
    }
    let starter = Starter::new(&starter, open);

    let mut edits = Vec::new();
    for item in outline(&answer) {
        if starter.takes(&item, &answer) {
            continue;
        }
        let written = spellings(&answer[item.range.clone()]);
        let originals: Vec<_> = starter.fixed_namesakes(&item, &answer).collect();
        if originals.iter().any(|original| spellings(original) == written) {
            continue;
        }
        let what = if originals.is_empty() { "The new" } else { "The change to" };
        let message = format!(
            "{what} `{}` does not count. You write {}; the rest is the exercise's own.",
            item.name,
            open.describe()
        );
        edits.push(IgnoredEdit { lines: changed_lines(&item, &answer, &originals), message });
    }
    edits
}

/// The lines of an item that no original has. If lines were only removed, it is the first.
fn changed_lines(item: &Item, answer: &str, originals: &[&str]) -> Vec<u32> {
    let known: Vec<_> = originals.iter().flat_map(|original| code_lines(original)).collect();
    let lines_before = answer[..item.range.start].matches('\n').count() as u32;
    let lines = code_lines(&answer[item.range.clone()]);
    let mut changed: Vec<_> = lines
        .iter()
        .filter(|line| !known.iter().any(|original| original.words == line.words))
        .collect();
    if changed.is_empty() {
        changed.extend(lines.first());
    }
    changed.iter().map(|line| lines_before + line.number).collect()
}

/// The tokens on one line.
struct CodeLine<'t> {
    number: u32,
    words: Vec<&'t str>,
}

fn code_lines(text: &str) -> Vec<CodeLine<'_>> {
    let mut lines: Vec<CodeLine> = Vec::new();
    let mut number = 1;
    let mut counted = 0;
    for token in tokens(text) {
        number += text[counted..token.range.start].matches('\n').count() as u32;
        counted = token.range.start;
        match lines.last_mut().filter(|line| line.number == number) {
            Some(line) => line.words.push(token.text),
            None => lines.push(CodeLine { number, words: vec![token.text] }),
        }
    }
    lines
}
