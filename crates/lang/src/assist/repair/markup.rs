//! What HTML and Markdown make of code: entities, escapes, and what they take for tags or emphasis.

use std::ops::Range;

use super::{Damage, Question, lines};
use crate::lexer::{TokenKind, tokenize};
use crate::outline::range;
use crate::source::FileId;

const ENTITIES: [(&str, char); 14] = [
    ("lt", '<'),
    ("gt", '>'),
    ("amp", '&'),
    ("quot", '"'),
    ("apos", '\''),
    ("nbsp", ' '),
    ("ldquo", '“'),
    ("rdquo", '”'),
    ("lsquo", '‘'),
    ("rsquo", '’'),
    ("ndash", '–'),
    ("mdash", '—'),
    ("minus", '−'),
    ("times", '×'),
];

pub fn entities(text: &str) -> Damage {
    let entity = |(at, _): (usize, &str)| {
        let (character, length) = entity_after_ampersand(&text[at + 1..])?;
        Some((at..at + 1 + length, character.to_string()))
    };
    let mut edits: Vec<_> = text.match_indices('&').filter_map(entity).collect();
    // In code that no page has escaped, `p = &times;` takes an address.
    if !edits.iter().any(|(at, _)| !matches!(&text[at.clone()], "&times;" | "&minus;")) {
        edits.clear();
    }
    let cause = edits.first().map(|(at, character)| {
        format!("a web page has left the HTML `{}` in place of `{character}`", &text[at.clone()])
    });
    Damage { cause: cause.unwrap_or_default(), edits }
}

/// Its character, and its length.
fn entity_after_ampersand(text: &str) -> Option<(char, usize)> {
    const LONGEST_NAME: usize = 8;
    let end = text.bytes().take(LONGEST_NAME + 1).position(|byte| byte == b';')?;
    let name = &text[..end];
    // A page may have escaped it twice.
    if let Some(inner) = text.strip_prefix("amp;")
        && ["lt;", "gt;", "quot;", "#"].iter().any(|start| inner.starts_with(start))
        && let Some((character, length)) = entity_after_ampersand(inner)
    {
        return Some((character, end + 1 + length));
    }
    let character = match name.strip_prefix('#') {
        Some(number) => char::from_u32(match number.strip_prefix(['x', 'X']) {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => number.parse().ok()?,
        })?,
        None => ENTITIES.iter().find(|(known, _)| *known == name)?.1,
    };
    Some((character, end + 1))
}

pub fn escapes(text: &str) -> Damage {
    const ESCAPED: &str = "_*[]#<>{}()+-.!|&~=";
    let escapes =
        |at: usize, characters: &str| text[at + 1..].starts_with(|c| characters.contains(c));
    let tokens = tokenize(text, FileId::MAIN);
    let is_escaped = tokens
        .iter()
        .any(|token| token.text.starts_with('\\') && escapes(range(token).start, ESCAPED));

    // Some programs double each backslash too. Then no `\n` is left with a single one.
    let unpaired = text.replace("\\\\", "");
    let has_doubled = !unpaired.contains("\\n");
    let mut edits = Vec::new();
    let mut backslashes = text.match_indices('\\').filter(|_| is_escaped);
    while let Some((at, _)) = backslashes.next() {
        let is_pair = escapes(at, "\\");
        if is_pair {
            backslashes.next();
        }
        if is_pair && has_doubled || escapes(at, ESCAPED) {
            edits.push((at..at + 1, String::new()));
        }
    }
    Damage { cause: "Markdown has put a backslash before signs such as `_`".into(), edits }
}

/// The standard headers need no `#include` here, so the line can go.
pub fn emptied_includes(text: &str) -> Damage {
    let emptied = lines(text).filter(|(_, line)| matches!(line.trim(), "#include" | "#include <>"));
    Damage {
        cause: "a web page took this header's name for an HTML tag, and dropped it".into(),
        edits: emptied.map(|(at, line)| (at..at + line.len(), String::new())).collect(),
    }
}

/// Of `k<<<blocks, threads>>>()`, a web page leaves `k<<>>()`.
pub fn lost_launch_shape(text: &str) -> Option<Question> {
    let tokens = tokenize(text, FileId::MAIN);
    let at = tokens.windows(2).position(|pair| {
        matches!(&*pair[0].text, "<<" | "<<<") && matches!(&*pair[1].text, ">>" | ">>>")
    })?;
    let brackets = range(&tokens[at]).start..range(&tokens[at + 1]).end;

    // The shape was most likely declared just before.
    let declared = tokens[..at].windows(3).rev().filter(|three| {
        matches!(&*three[0].text, "int" | "dim3" | "unsigned" | "size_t" | "define" | ",")
            && (three[0].is("define") || matches!(&*three[2].text, "=" | "(" | "{"))
    });
    let names: Vec<&str> = declared.map(|three| &*three[1].text).collect();
    let named = |parts: &[&str], other: Option<&str>| {
        let fits = |name: &str| parts.iter().any(|part| name.to_ascii_lowercase().contains(part));
        names.iter().copied().find(|name| fits(name) && Some(*name) != other)
    };
    let blocks = named(&["grid", "blocks_", "nblock", "numblock", "num_block"], None)
        .or(names.iter().copied().find(|name| name.eq_ignore_ascii_case("blocks")));
    let threads = named(&["thread", "block"], blocks);

    let mut shapes: Vec<_> = blocks.zip(threads).into_iter().collect();
    shapes.push(("1", "32"));
    let answer = |(blocks, threads): (&str, &str)| {
        let shape = format!("<<<{blocks}, {threads}>>>");
        (format!("Launch it with `{shape}`"), vec![(brackets.clone(), shape)])
    };
    Some(Question {
        at: brackets.clone(),
        cause: "a web page took this launch's blocks and threads for an HTML tag, and dropped them"
            .into(),
        answers: shapes.into_iter().map(answer).collect(),
    })
}

pub fn lost_underscores(text: &str) -> Damage {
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
    Damage { cause: cause.unwrap_or_default(), edits }
}
