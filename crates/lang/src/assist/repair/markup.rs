//! What HTML and Markdown make of code: entities, escapes, and supposed tags or emphasis.

use super::{Ambiguity, Damage, RepairReading, lines};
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
    if edits.iter().all(|(at, _)| matches!(&text[at.clone()], "&times;" | "&minus;")) {
        edits.clear();
    }
    let cause = edits.first().map(|(at, character)| {
        format!("a web page has left the HTML `{}` in place of `{character}`", &text[at.clone()])
    });
    Damage { cause: cause.unwrap_or_default(), edits }
}

/// The character of the entity that a text starts with, and the entity's length.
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
        |at: usize, characters: &str| text[at + 1..].starts_with(|next| characters.contains(next));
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

/// Removes each `#include` that has lost its header. The standard headers need none here.
pub fn emptied_includes(text: &str) -> Damage {
    let emptied = lines(text).filter(|(_, line)| matches!(line.trim(), "#include" | "#include <>"));
    Damage {
        cause: "a web page took this header's name for an HTML tag, and dropped it".into(),
        edits: emptied.map(|(at, line)| (at..at + line.len(), String::new())).collect(),
    }
}

/// Of `k<<<blocks, threads>>>()`, a web page leaves `k<<>>()`.
pub fn lost_launch_shape(text: &str) -> Option<Ambiguity> {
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
        let label = format!("Launch it with `{shape}`");
        RepairReading { label, edits: vec![(brackets.clone(), shape)] }
    };
    Some(Ambiguity {
        at: brackets.clone(),
        cause: "a web page took this launch's blocks and threads for an HTML tag, and dropped them"
            .into(),
        answers: shapes.into_iter().map(answer).collect(),
    })
}

pub fn lost_underscores(text: &str) -> Damage {
    const SPECIFIERS: [&str; 7] =
        ["global", "device", "host", "shared", "constant", "managed", "forceinline"];
    const FUNCTIONS: [&str; 3] = ["syncthreads", "syncwarp", "threadfence"];
    let tokens = tokenize(text, FileId::MAIN);
    let mut edits = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if token.kind != TokenKind::Word {
            continue;
        }
        // Markdown takes two underscores for bold, and may give that back as stars.
        let word = range(token);
        let is_bold = text[..word.start].ends_with("**") && text[word.end..].starts_with("**");
        let stars = if is_bold { 2 } else { 0 };
        let own = word.start - stars..word.end + stars;

        let before = at.checked_sub(1 + stars).map(|at| &tokens[at]);
        let after = tokens.get(at + 1 + stars);
        let is_defined = before.is_some_and(|before| before.is("define"));
        let is_called = after.is_some_and(|after| after.is("("));
        let precedes_word =
            after.is_some_and(|after| after.kind == TokenKind::Word || after.is("*") && is_bold);
        let whole = match token.text.trim_matches('_') {
            word if SPECIFIERS.contains(&word) && precedes_word && !is_defined => {
                format!("__{word}__")
            }
            "restrict" if precedes_word => "__restrict__".into(),
            word if FUNCTIONS.contains(&word) && is_called => format!("__{word}"),
            _ => continue,
        };
        if text[own.clone()] != whole {
            edits.push((own, whole));
        }
    }

    let cause = edits.first().map(|(at, whole)| {
        let damaged = &text[at.clone()];
        format!("`{damaged}` has lost the underscores of `{whole}`, as happens on forums")
    });
    Damage { cause: cause.unwrap_or_default(), edits }
}
