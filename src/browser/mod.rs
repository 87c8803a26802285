//! The page's dealings with the browser, other than drawing.

pub mod drafts;
pub mod embed;
pub mod files;
pub mod listeners;
pub mod storage;
pub mod worker;

use gloo_utils::window;
use wasm_bindgen::JsValue;

pub fn address() -> String {
    window().location().href().unwrap_or_default()
}

pub fn fragment() -> Option<String> {
    window().location().hash().ok().filter(|hash| hash.len() > 1)
}

pub fn clear_fragment() {
    if let (Some(_), Ok(history)) = (fragment(), window().history()) {
        _ = history.replace_state_with_url(&JsValue::NULL, "", address().split('#').next());
    }
}

/// Whether the page's address means nothing on anyone else's computer.
pub fn is_local() -> bool {
    let host = window().location().hostname().unwrap_or_default();
    ["", "localhost", "[::1]", "0.0.0.0"].contains(&&*host)
        || host.ends_with(".localhost")
        || host.starts_with("127.")
}

pub fn confirm(question: &str) -> bool {
    window().confirm_with_message(question).unwrap_or(false)
}

pub fn prefers_still() -> bool {
    window()
        .match_media("(prefers-reduced-motion: reduce)")
        .ok()
        .flatten()
        .is_some_and(|query| query.matches())
}
