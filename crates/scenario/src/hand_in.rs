//! What a learner hands in: their source under a line with their name, as a file or in a link.

use crate::{Error, link, plain_prose};

const NAME: &str = "// Handed in by: ";

pub fn write(name: &str, source: &str) -> String {
    // A final backslash would carry the comment on to the next line.
    format!(
        "{NAME}{}\n{source}",
        name.replace(|it: char| it.is_control() || it == '\\', " ").trim()
    )
}

/// The name and the source in a file, or in the link that the file holds.
pub fn read(text: &str) -> Result<(String, String), Error> {
    let mut source = text.to_string();
    // A course platform may save a link inside a sentence or a small web page, and wrap its lines.
    let fragment = source
        .split(['"', '\'', '<', '>'])
        .find_map(|part| part.split_once("://")?.1.split('#').nth(1));
    if let Some(fragment) = fragment.filter(|_| !source.contains("__global__")) {
        let first_word = fragment.split_whitespace().next().unwrap_or_default();
        source =
            link::open(first_word).or_else(|_| link::open(fragment))?.files.swap_remove(0).text;
    }
    let prose = plain_prose(&source);
    let name = prose.lines().next().and_then(|line| line.strip_prefix(NAME)).unwrap_or_default();
    Ok((name.trim().chars().take(200).collect(), source))
}
