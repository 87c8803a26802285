//! The page's dealings with the browser, other than drawing.

pub mod drafts;
pub mod embed;
pub mod files;
pub mod listeners;
pub mod storage;
pub mod worker;

use gloo_utils::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, Url};

/// The page's elements that match a CSS selector.
fn select_all(selector: &str) -> Vec<Element> {
    let Ok(found) = document().query_selector_all(selector) else { return Vec::new() };
    (0..found.length()).filter_map(|index| Some(found.get(index)?.unchecked_into())).collect()
}

pub fn address() -> String {
    window().location().href().unwrap_or_default()
}

/// The address of a file with a fixed name. The query holds the app's hashed name, so that a cached
/// file of an older build is not used.
pub fn address_in_build(file: &str) -> Result<String, JsValue> {
    let app = document().query_selector("link[rel=modulepreload]")?;
    let app = app.and_then(|link| link.get_attribute("href")).unwrap_or_default();
    let build = app.replace(|letter: char| !letter.is_ascii_alphanumeric(), "");
    Ok(Url::new_with_base(&format!("{file}?{build}"), &address())?.href())
}

pub fn fragment() -> Option<String> {
    window().location().hash().ok().filter(|hash| hash.len() > 1)
}

/// The lesson that the page's address names.
pub fn lesson() -> Option<String> {
    Url::new(&address()).ok()?.search_params().get("lesson")
}

/// Whether the page's address has this flag, which it then loses, so that it acts only once.
pub fn take_flag(name: &str) -> bool {
    let Ok(url) = Url::new(&address()) else { return false };
    let has_flag = url.search_params().has(name);
    if has_flag {
        url.search_params().delete(name);
        replace_address(&url);
    }
    has_flag
}

/// Makes a reload open this lesson, or none, and no link.
pub fn set_lesson(name: Option<&str>) {
    let Ok(url) = Url::new(&address()) else { return };
    match name {
        Some(name) => url.search_params().set("lesson", name),
        None => url.search_params().delete("lesson"),
    }
    url.set_hash("");
    if url.href() != address() {
        replace_address(&url);
    }
}

/// Changes the page's address, without loading it or adding to the tab's history.
fn replace_address(url: &Url) {
    if let Ok(history) = window().history() {
        _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&url.href()));
    }
}

/// An address in full, if it is one on the web.
pub fn web_address(relative: &str) -> Option<String> {
    let url = Url::new_with_base(relative, &address()).ok()?;
    matches!(&*url.protocol(), "http:" | "https:").then(|| url.href())
}

/// Whether the page's address means nothing on anyone else's computer.
pub fn is_local() -> bool {
    let host = window().location().hostname().unwrap_or_default();
    ["", "localhost", "[::1]", "0.0.0.0"].contains(&&*host)
        || host.ends_with(".localhost")
        || host.starts_with("127.")
}

pub fn window_size() -> (u32, u32) {
    let pixels = |size: Result<JsValue, JsValue>| size.ok()?.as_f64();
    let width = pixels(window().inner_width()).unwrap_or_default();
    let height = pixels(window().inner_height()).unwrap_or_default();
    (width as u32, height as u32)
}

/// Asks for a line of text. Gives `None` if that is cancelled, or nothing is typed.
pub fn prompt(question: &str) -> Option<String> {
    let answer = gloo_dialogs::prompt(question, None)?;
    Some(answer.trim().to_string()).filter(|answer| !answer.is_empty())
}

/// The processor's cores, as far as the browser tells. There is at least one.
pub fn cores() -> usize {
    (window().navigator().hardware_concurrency() as usize).max(1)
}

pub fn prefers_still() -> bool {
    let query = window().match_media("(prefers-reduced-motion: reduce)");
    matches!(query, Ok(Some(query)) if query.matches())
}
