//! What a learner hands in: their source under a line with their name, as a file or in a link.

use crate::lesson::is_lesson;
use crate::{Error, link, plain_prose};

const NAME: &str = "// Handed in by: ";

pub fn write(name: &str, source: &str) -> String {
    // A final backslash would carry the comment on to the next line.
    format!(
        "{NAME}{}\n{source}",
        name.replace(|it: char| it.is_control() || it == '\\', " ").trim()
    )
}

#[derive(Clone, Debug, PartialEq)]
pub struct HandIn {
    pub name: String,
    pub source: String,
}

impl HandIn {
    fn of_source(source: String) -> Self {
        let prose = plain_prose(&source);
        let name = prose.lines().next().and_then(|line| line.strip_prefix(NAME));
        Self { name: name.unwrap_or_default().trim().chars().take(200).collect(), source }
    }
}

/// What a file hands in: itself if it is source, or else each link in it.
pub fn read(text: &str) -> Vec<Result<HandIn, Error>> {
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
            Ok(mut scenario) => Ok(HandIn::of_source(scenario.files.swap_remove(0).text)),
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
        let is_data = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        let data = rest.split(|c| !is_data(c)).next()?;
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
