//! The characters that word processors and blogs put in place of plain ones.

use std::ops::Range;

use super::{Ambiguity, Damage, RepairReading, lines};
use crate::lexer::{TokenKind, tokenize};
use crate::outline::range;
use crate::source::FileId;

/// How far Unicode's full-width forms lie above the ASCII characters that they stand for.
const FULL_WIDTH_OFFSET: u32 = 0xfee0;

/// A typographic character in the code.
struct TypographicSign {
    at: Range<usize>,
    what: &'static str,
    /// The plain texts that the character may have been.
    readings: Vec<String>,
}

pub fn typography(text: &str) -> Damage {
    let mut certain = signs(text);
    certain.retain(|sign| sign.readings.len() == 1);
    let cause = certain.first().map(|TypographicSign { at, what, readings }| {
        let culprit = "a word processor or web page";
        format!("{} is {what}, which {culprit} put in place of {}", &text[at.clone()], readings[0])
    });
    let edits = certain.into_iter().map(|sign| (sign.at, sign.readings.concat())).collect();
    Damage { cause: cause.unwrap_or_default(), edits }
}

/// Asks about the first character that may have been either of two things.
pub fn question(text: &str) -> Option<Ambiguity> {
    let TypographicSign { at, what, readings } =
        signs(text).into_iter().find(|sign| sign.readings.len() > 1)?;
    let before = last_word(&text[..at.start]);
    let after = first_word(&text[at.end..]);
    let with = |middle: &str| format!("`{before}{middle}{after}`");
    let either: Vec<_> = readings.iter().map(|reading| with(reading)).collect();
    let answer = |reading: &String| {
        let label = format!("Make it {}", with(reading));
        RepairReading { label, edits: vec![(at.clone(), reading.clone())] }
    };
    let damaged = with(&text[at.clone()]);
    Some(Ambiguity {
        cause: format!("{damaged} has {what} in it; was it {}?", either.join(" or ")),
        answers: readings.iter().map(answer).collect(),
        at,
    })
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}

fn starts_with_letter(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
}

fn first_word(text: &str) -> &str {
    text.split(|character| !is_in_word(character)).next().unwrap_or_default()
}

fn last_word(text: &str) -> &str {
    text.rsplit(|character| !is_in_word(character)).next().unwrap_or_default()
}

fn signs(text: &str) -> Vec<TypographicSign> {
    let tokens = tokenize(text, FileId::MAIN);
    let strays = tokens.iter().filter(|token| token.kind == TokenKind::Stray);
    let strays: Vec<_> = strays.map(|token| range(token).start).collect();
    let has_stray = |(start, line): &(usize, &str)| {
        let next = strays.get(strays.partition_point(|stray| stray < start));
        next.is_some_and(|stray| *stray < start + line.len())
    };

    let mut signs = Vec::new();
    for (start, line) in lines(text).filter(has_stray) {
        // What a string or a comment says is left as it is.
        let mut in_string = false;
        for (at, character) in line.char_indices() {
            if !in_string && line[at..].starts_with("//") {
                break;
            }
            let end = at + character.len_utf8();
            let is_quote = matches!(character, '"' | '“' | '”' | '„' | '″' | '＂');
            if (!in_string || is_quote)
                && let Some((what, readings)) = read(character, &line[..at], &line[end..])
            {
                signs.push(TypographicSign { at: start + at..start + end, what, readings });
            }
            in_string ^= is_quote && !line[..at].ends_with('\\');
        }
    }
    signs
}

/// What to call a typographic character, and what it may have been, between two parts of its line.
fn read(character: char, before: &str, after: &str) -> Option<(&'static str, Vec<String>)> {
    let (what, readings): (_, &[&str]) = match character {
        '“' | '”' | '„' | '″' => ("a curly quote", &["\""]),
        '‘' | '’' | '′' => ("a curly quote", &["'"]),
        '−' | '‐' | '‑' => ("a typographic minus", &["-"]),
        '–' | '—' => ("a typographic dash", read_dash(before, after)),
        '×' => ("a typographic sign", read_cross(before, after)),
        '∗' => ("a typographic sign", &["*"]),
        '≤' => ("a typographic sign", &["<="]),
        '≥' => ("a typographic sign", &[">="]),
        '≠' => ("a typographic sign", &["!="]),
        '⋘' => ("a typographic sign", &["<<<"]),
        '⋙' => ("a typographic sign", &[">>>"]),
        'ﬁ' => ("a ligature", &["fi"]),
        'ﬂ' => ("a ligature", &["fl"]),
        '！'..='～' => {
            let plain = char::from_u32(character as u32 - FULL_WIDTH_OFFSET)?;
            return Some(("a full-width character", vec![plain.into()]));
        }
        _ => return None,
    };
    Some((what, readings.iter().map(ToString::to_string).collect()))
}

/// One dash is made of `--` as well as of `-`.
fn read_dash(before: &str, after: &str) -> &'static [&'static str] {
    const DASHES: [char; 3] = ['–', '—', '-'];
    if before.ends_with(DASHES) || after.starts_with(DASHES) {
        return &["-"];
    }
    let left = before.trim_end();
    let right = after.trim_start();
    let follows_value = left.ends_with(|last| is_in_word(last) || ")].".contains(last))
        && !matches!(last_word(left), "return" | "else" | "do");
    let precedes_variable = starts_with_letter(right) || right.starts_with(['_', '(', '*']);
    let touches_left = left.len() == before.len();
    let touches_right = right.len() == after.len();

    match right.chars().next() {
        // As in `(int)–n` and `if (a) –n`, a parenthesis need not end a value.
        _ if left.ends_with(')') && precedes_variable && touches_right => &["-", "--"],
        _ if !follows_value && precedes_variable => &["--", "-"],
        _ if !follows_value => &["-"],
        Some('>') if touches_right && starts_with_letter(&after[1..]) => &["-", "--"],
        Some('=') if touches_right && !after.starts_with("==") => &["-"],
        Some(')' | ']' | ';' | ',' | '<' | '>' | '=' | '?' | ':' | '/' | '%' | '|') => &["--"],
        Some('+' | '-' | '–' | '*' | '&' | '!') if touches_left => &["--", "-"],
        _ => &["-"],
    }
}

/// A blog turns an `x` between digits into a cross, as in `0×10` and `float4×4`.
fn read_cross(before: &str, after: &str) -> &'static [&'static str] {
    let left = last_word(before);
    let right = first_word(after);
    let is_hexadecimal = left == "0"
        && !before.ends_with(".0")
        && right.starts_with(|first: char| first.is_ascii_hexdigit());
    let is_name = !starts_with_digit(left)
        && left.ends_with(|last: char| last.is_ascii_digit())
        && starts_with_digit(right);
    if is_hexadecimal || is_name { &["x", "*"] } else { &["*"] }
}
