//! Local storage, which may be blocked or full. The page works without it.

use gloo_utils::window;
use warpscope_scenario::progress::Progress;
use web_sys::Storage;

use crate::model::Theme;

const THEME: &str = "warpscope.theme";
/// Followed by the title.
const LESSON: &str = "warpscope.lesson.";
const RUNNING: &str = "warpscope.running";

fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

pub fn get(key: &str) -> Option<String> {
    storage()?.get_item(key).ok().flatten()
}

/// Returns false if the value could not be stored.
pub fn set(key: &str, value: &str) -> bool {
    storage().is_some_and(|storage| storage.set_item(key, value).is_ok())
}

pub fn remove(key: &str) {
    storage().into_iter().for_each(|storage| _ = storage.remove_item(key));
}

pub fn keys() -> Vec<String> {
    let all = |storage: Storage| {
        (0..storage.length().unwrap_or(0))
            .filter_map(|index| storage.key(index).ok().flatten())
            .collect()
    };
    storage().map(all).unwrap_or_default()
}

pub fn theme() -> Theme {
    get(THEME).and_then(|theme| theme.parse().ok()).unwrap_or_default()
}

pub fn set_theme(theme: Theme) {
    set(THEME, &theme.to_string());
}

pub fn progress(title: &str) -> Progress {
    get(&format!("{LESSON}{title}")).and_then(|it| Progress::read(&it)).unwrap_or_default()
}

pub fn set_progress(title: &str, progress: &Progress) -> bool {
    set(&format!("{LESSON}{title}"), &progress.write())
}

/// The mark stays only if the tab dies in the middle of a run.
pub fn set_running(is_running: bool) {
    if is_running { _ = set(RUNNING, "1") } else { remove(RUNNING) }
}

pub fn was_running() -> bool {
    get(RUNNING).is_some()
}
