//! The page's dealings with the browser, other than drawing.

pub mod drafts;
pub mod embed;
pub mod files;

pub mod listeners;
pub mod storage;
pub mod worker;

use gloo_utils::{document, window};
use wasm_bindgen::JsValue;
use web_sys::Url;

pub fn address() -> String {
    window().location().href().unwrap_or_default()
}

/// The address of a file with a fixed name. The app's hashed name in it keeps a cached old one away.
pub fn address_in_build(file: &str) -> Result<String, JsValue> {
    let app = document().query_selector("link[rel=modulepreload]")?;
    let app = app.and_then(|link| link.get_attribute("href")).unwrap_or_default();
    let build = app.replace(|it: char| !it.is_ascii_alphanumeric(), "");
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
    let (Ok(url), Ok(history)) = (Url::new(&address()), window().history()) else { return false };
    let has_flag = url.search_params().has(name);
    if has_flag {
        url.search_params().delete(name);
        _ = history.replace_state_with_url(&JsValue::NULL, "", Some(&url.href()));
    }
    has_flag
}

/// Makes a reload open this lesson, or none, and no link.
pub fn set_lesson(name: Option<&str>) {
    let (Ok(url), Ok(history)) = (Url::new(&address()), window().history()) else { return };
    match name {
        Some(name) => url.search_params().set("lesson", name),
        None => url.search_params().delete("lesson"),
    }
    url.set_hash("");
    if url.href() != address() {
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

pub fn confirm(question: &str) -> bool {
    window().confirm_with_message(question).unwrap_or(false)
}

/// `None` if it is cancelled, or nothing is typed.
pub fn prompt(question: &str) -> Option<String> {
    let answer = window().prompt_with_message(question).ok()??;
    Some(answer.trim().to_string()).filter(|answer| !answer.is_empty())
}

pub fn prefers_still() -> bool {
    window()
        .match_media("(prefers-reduced-motion: reduce)")
        .ok()
        .flatten()
        .is_some_and(|query| query.matches())
}
