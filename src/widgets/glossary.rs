//! The terms that the page explains where it uses them.

use yew::{Html, html};

pub const GLOSSARY: &[(&str, &str)] = &[
    ("lane", "One of the 32 places in a warp. Each runs one thread."),
    ("warp", "32 threads that the GPU runs together, one instruction at a time."),
    ("mask", "One bit per lane, set for the lanes that take part in an instruction."),
    ("block", "Up to 1,024 threads that run on one SM, share memory, and can wait for each other."),
    (
        "barrier",
        "A point, such as __syncthreads(), that no thread of a block passes until all have \
         arrived.",
    ),
    (
        "SM",
        "A streaming multiprocessor. It holds some blocks, and issues instructions from their \
         warps.",
    ),
    ("launch", "One run of a kernel, on a grid of blocks."),
    (
        "occupancy",
        "The share of an SM's warp slots in use. More warps give it more to do while some wait.",
    ),
    (
        "cycle",
        "One tick of the GPU's clock. Here cycles come from a model that is calibrated against a \
         real H100.",
    ),
];

/// A word of the glossary, which explains itself on hover, focus or tap.
pub fn term(text: &str) -> Html {
    let lower_case = text.to_ascii_lowercase();
    let entry =
        GLOSSARY.iter().find(|(word, _)| lower_case.starts_with(&word.to_ascii_lowercase()));
    let meaning = entry.map(|&(_, meaning)| meaning);
    html! { <span class="term" tabindex="0" data-meaning={meaning}>{text}</span> }
}
