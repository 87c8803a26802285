//! Sentences and figures, as the page shows them.

use warpscope_sim::report::SourcePlace;
use warpscope_watch::view::{Phrase, PhraseStyle};
use yew::{Html, html};

use crate::canvas::painter::path_colour;

/// The sentence that stands in a panel which has nothing else to show.
pub fn empty_note(text: &str) -> Html {
    html! { <p class="empty">{text}</p> }
}

/// Text in which `backticks` mark code.
pub fn prose(text: &str) -> Html {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 {
            html! { <code>{part}</code> }
        } else {
            html! { {part} }
        }
    };
    code_spans(text).into_iter().enumerate().map(part).collect()
}

/// Cuts a text at its pairs of backticks, so that every other part is code. A backtick that has no
/// partner, stands beside another or is quoted as `'…'` is one that the text speaks of.
pub fn code_spans(text: &str) -> Vec<&str> {
    let is_mark = |&at: &usize| {
        let before = &text[..at];
        let after = &text[at + 1..];
        let is_quoted = before.ends_with(" '") && after.starts_with('\'');
        !is_quoted && !before.ends_with('`') && !after.starts_with('`')
    };
    let marks: Vec<_> = text.match_indices('`').map(|(at, _)| at).filter(is_mark).collect();

    let mut parts = Vec::new();
    let mut start = 0;
    for &[open, close] in marks.as_chunks().0 {
        parts.extend([&text[start..open], &text[open + 1..close]]);
        start = close + 1;
    }
    parts.push(&text[start..]);
    parts
}

pub fn phrases(phrases: &[Phrase]) -> Html {
    let phrase = |Phrase { text, style }: &Phrase| match style {
        PhraseStyle::Plain => html! { {text} },
        PhraseStyle::Code => html! { <code>{text}</code> },
        PhraseStyle::Strong => html! { <b>{text}</b> },
        PhraseStyle::Path(colour) => {
            html! { <b style={format!("color: var(--{}-text)", path_colour(*colour))}>{text}</b> }
        }
        PhraseStyle::Fault => html! { <b class="bad">{text}</b> },
        PhraseStyle::Barrier => html! { <b style="color: var(--barrier-text)">{text}</b> },
    };
    phrases.iter().map(phrase).collect()
}

/// Gives "Line 7", or the line with its file if that is a header.
pub fn place_name(place: &SourcePlace) -> String {
    if place.in_main_file {
        format!("Line {}", place.line)
    } else {
        format!("{}, line {}", place.file, place.line)
    }
}

pub fn percent(share: f32) -> String {
    format!("{:.0}%", 100.0 * share)
}
