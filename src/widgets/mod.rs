//! Small pieces that several views use.
//!
//! The page's WebAssembly holds the code of each `html!` block once for each instance of the
//! function around it, so markup stays out of generic functions.
//!
//! A widget that may be absent gives an empty `Html` rather than `None`. Yew pairs children by
//! their places, and `None` takes none, so its siblings would be rebuilt and lose the focus.

mod buttons;
mod fields;
mod glossary;
mod menu;
mod text;

use std::fmt::Write;

use warpscope_sim::lanes;
use yew::{Html, html};

pub use self::buttons::{button, cross_button, file_chooser, styled_button, symbol_button, tab};
pub use self::fields::{number, optional_number, select, text_field};
pub use self::glossary::{GLOSSARY, term};
pub use self::menu::{menu, menu_item};
pub use self::text::{code_spans, empty_note, percent, phrases, place_name, prose};

/// The number of lanes in a warp.
pub const LANES: u8 = 32;

/// The title of each button that asks this, and of the answer.
pub const WHY_WAITING: &str = "Why is this waiting?";

/// 32 lanes in a row. Those in `mask` are tall if they run, and short if they wait.
pub fn lane_mask(mask: u32, present: u32, colour: &str, is_running: bool) -> Html {
    let boxes = |mask, top: u32| {
        let mut path = String::new();
        for lane in lanes(mask) {
            _ = write!(path, "M{} {top}h3V{}h-3z", 4 * lane, 14 - top);
        }
        path
    };
    let masked_top = if is_running { 0 } else { 4 };
    html! {
        <svg
            class="mask"
            viewBox="0 0 127 14"
            preserveAspectRatio="none"
            aria-hidden="true"
            data-mask={format!("{mask:08x}")}
        >
            <path d={boxes(!present, 6)} fill="var(--border-strong)" />
            <path d={boxes(present & !mask, 0)} fill="var(--track)" />
            <path d={boxes(mask, masked_top)} fill={format!("var(--{colour})")} />
        </svg>
    }
}

/// A small square in one of the style sheet's colours, for a legend.
pub fn swatch(colour: &str) -> Html {
    html! { <i style={format!("background: var(--{colour})")} /> }
}

/// An entry of a legend, whose square the style sheet draws by its class.
pub fn key_entry(class: &'static str, meaning: &str) -> Html {
    html! { <li><i {class} />{meaning}</li> }
}

pub fn table_head(columns: &[&str]) -> Html {
    html! {
        <thead>
            <tr>
                for &name in columns {
                    <th scope="col">{name}</th>
                }
            </tr>
        </thead>
    }
}
