//! Undoes what books, slides and web pages do to code.

use std::ops::Range;

use crate::lexer::{TokenKind, tokenize};
use crate::outline::range;
use crate::source::FileId;

pub struct Repair {
    /// The first damage, and what it is.
    pub at: Range<usize>,
    pub cause: String,
    /// With every kind of damage undone.
    pub text: String,
}

/// A cause, and the replacements that undo it, in order.
type Damage = (String, Vec<(Range<usize>, String)>);

pub fn repair(text: &str) -> Option<Repair> {
    let mut found: Option<Repair> = None;
    for find in [fences, line_numbers, entities, typography, lost_underscores] {
        let current = found.as_ref().map_or(text, |repair| &repair.text);
        let (cause, edits) = find(current);
        let Some((at, _)) = edits.first().cloned() else { continue };
        let (mut text, mut done) = (String::new(), 0);
        for (range, replacement) in edits {
            text += &current[done..range.start.max(done)];
            text += &replacement;
            done = range.end.max(done);
        }
        text += &current[done..];
        found = Some(Repair { text, ..found.unwrap_or(Repair { at, cause, text: String::new() }) });
    }
    found
}

/// The language that a text is in instead, with the line that gives it away.
pub fn other_language(text: &str) -> Option<(Range<usize>, &'static str)> {
    let is_python = |line: &str| {
        let line = line.trim();
        line.starts_with("def ") && line.ends_with(':')
            || (line.starts_with("import ")
                || line.starts_with("from ") && line.contains(" import "))
                && !line.ends_with(';')
    };
    let is_opencl = |line: &str| line.trim_start().starts_with("__kernel ");
    lines(text).find_map(|(at, line)| {
        let language =
            if is_python(line) { "Python" } else { is_opencl(line).then_some("OpenCL")? };
        Some((at..at + line.trim_end().len(), language))
    })
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n')
        .scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)))
}

fn fences(text: &str) -> Damage {
    let fences = lines(text).filter(|(_, line)| line.trim_start().starts_with("```"));
    let edits = fences.map(|(at, line)| (at..at + line.len(), String::new()));
    ("the ``` of a Markdown page was pasted with the code".into(), edits.collect())
}

fn line_numbers(text: &str) -> Damage {
    let numbered = |(at, line): (usize, &str)| {
        let digits = line.trim_start_matches([' ', '\t']);
        let rest = digits.trim_start_matches(|it: char| it.is_ascii_digit());
        let number: u32 = digits[..digits.len() - rest.len()].parse().ok()?;
        let rest = rest.strip_prefix(['.', ':', ')']).or(rest.strip_prefix(" |")).unwrap_or(rest);
        Some((
            number,
            at..at + line.len() - rest.strip_prefix([' ', '\t', '\u{a0}']).unwrap_or(rest).len(),
        ))
    };
    let numbers: Vec<_> = lines(text).filter_map(numbered).collect();
    let rising = numbers
        .windows(2)
        .filter(|pair| (1..=3).contains(&pair[1].0.wrapping_sub(pair[0].0)))
        .count();
    let is_listing = rising > 0
        && 2 * (rising + 1) >= text.lines().filter(|line| !line.trim().is_empty()).count();
    let edits = numbers.into_iter().filter(|_| is_listing).map(|(_, range)| (range, String::new()));
    ("line numbers were pasted with the code".into(), edits.collect())
}

fn entities(text: &str) -> Damage {
    const ENTITIES: [(&str, &str); 6] = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&amp;", "&"),
        ("&quot;", "\""),
        ("&#39;", "'"),
        ("&nbsp;", " "),
    ];
    let entity = |(at, _): (usize, &str)| {
        let (entity, plain) = ENTITIES.iter().find(|it| text[at..].starts_with(it.0))?;
        Some((at..at + entity.len(), plain.to_string()))
    };
    (
        "a web page has left HTML such as `&lt;` in place of `<`".into(),
        text.match_indices('&').filter_map(entity).collect(),
    )
}

/// The plain form of a typographic character, and what to call the character.
fn plain_form(character: char) -> Option<(String, &'static str)> {
    let (plain, what) = match character {
        '“' | '”' | '„' | '″' => ("\"", "a curly quote"),
        '‘' | '’' | '′' => ("'", "a curly quote"),
        '−' | '–' | '—' | '‐' | '‑' => ("-", "a typographic minus or dash"),
        '×' | '∗' => ("*", "a typographic sign"),
        '≤' => ("<=", "a typographic sign"),
        '≥' => (">=", "a typographic sign"),
        '≠' => ("!=", "a typographic sign"),
        '⋘' => ("<<<", "a typographic sign"),
        '⋙' => (">>>", "a typographic sign"),
        'ﬁ' => ("fi", "a ligature"),
        'ﬂ' => ("fl", "a ligature"),
        '！'..='～' => {
            return Some((
                char::from_u32(character as u32 - 0xfee0)?.into(),
                "a full-width character",
            ));
        }
        _ => return None,
    };
    Some((plain.into(), what))
}

fn typography(text: &str) -> Damage {
    let strays: Vec<_> = tokenize(text, FileId::MAIN)
        .iter()
        .filter(|it| it.kind == TokenKind::Stray)
        .map(|it| range(it).start)
        .collect();
    let has_stray = |(at, line): &(usize, &str)| {
        strays.get(strays.partition_point(|it| it < at)).is_some_and(|it| *it < at + line.len())
    };
    let (mut cause, mut edits) = (None, Vec::new());
    for (start, line) in lines(text).filter(has_stray) {
        // What a string or a comment says is left as it is.
        let mut in_string = false;
        for (at, character) in line.char_indices() {
            let plain = plain_form(character).filter(|(plain, _)| !in_string || plain == "\"");
            if !in_string && line[at..].starts_with("//") {
                break;
            }
            in_string ^= (character == '"' || plain.as_ref().is_some_and(|it| it.0 == "\""))
                && !line[..at].ends_with('\\');
            if let Some((plain, what)) = plain {
                cause.get_or_insert_with(|| {
                    let culprit = "a word processor or web page";
                    format!("{character} is {what}, which {culprit} put in place of {plain}")
                });
                edits.push((start + at..start + at + character.len_utf8(), plain));
            }
        }
    }
    (cause.unwrap_or_default(), edits)
}

fn lost_underscores(text: &str) -> Damage {
    let tokens = tokenize(text, FileId::MAIN);
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for (at, token) in tokens.iter().enumerate().filter(|it| it.1.kind == TokenKind::Word) {
        // Markdown takes two underscores for bold, and may give that back as stars.
        let mut own = range(token);
        let stars = if text[..own.start].ends_with("**") && text[own.end..].starts_with("**") {
            2
        } else {
            0
        };
        own = own.start - stars..own.end + stars;
        let (before, after) =
            (at.checked_sub(1 + stars).map(|at| &tokens[at]), tokens.get(at + 1 + stars));
        let precedes_word =
            after.is_some_and(|it| it.kind == TokenKind::Word || it.is("*") && stars > 0);
        let whole = match token.text.trim_matches('_') {
            word @ ("global" | "device" | "host" | "shared" | "constant" | "managed"
            | "forceinline")
                if precedes_word && !before.is_some_and(|it| it.is("define")) =>
            {
                format!("__{word}__")
            }
            "restrict" if precedes_word => "__restrict__".into(),
            word @ ("syncthreads" | "syncwarp" | "threadfence")
                if after.is_some_and(|it| it.is("(")) =>
            {
                format!("__{word}")
            }
            _ => continue,
        };
        if text[own.clone()] != whole {
            edits.push((own, whole));
        }
    }
    let cause = edits.first().map(|(at, whole)| {
        format!(
            "`{}` has lost the underscores of `{whole}`, as happens on forums",
            &text[at.clone()]
        )
    });
    (cause.unwrap_or_default(), edits)
}
