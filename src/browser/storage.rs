//! The browser's storage, which may be blocked or full. The page works without it.

use gloo_utils::window;
use warpscope_scenario::{Scenario, stored};

use crate::layout::Theme;

const THEME: &str = "warpscope.theme";

/// One of the browser's two stores of text.
#[derive(Clone, Copy)]
pub enum Storage {
    /// Local storage, which all tabs share, and which lasts.
    Browser,
    /// Session storage, which outlives a reload and ends with its tab.
    Tab,
}

impl Storage {
    fn area(self) -> Option<web_sys::Storage> {
        match self {
            Self::Browser => window().local_storage().ok()?,
            Self::Tab => window().session_storage().ok()?,
        }
    }

    pub fn get(self, key: &str) -> Option<String> {
        self.area()?.get_item(key).ok()?
    }

    /// Returns false if the value could not be stored.
    pub fn set(self, key: &str, value: &str) -> bool {
        self.area().is_some_and(|area| area.set_item(key, value).is_ok())
    }

    pub fn remove(self, key: &str) {
        if let Some(area) = self.area() {
            _ = area.remove_item(key);
        }
    }

    /// What follows `prefix` in each key that starts with it.
    pub fn keys_after(self, prefix: &str) -> Vec<String> {
        let Some(area) = self.area() else { return Vec::new() };
        let key = |index| Some(area.key(index).ok()??.strip_prefix(prefix)?.to_string());
        (0..area.length().unwrap_or(0)).filter_map(key).collect()
    }
}

/// A scenario is stored as its format's version, a space and its JSON.
pub fn write_scenario(scenario: &Scenario) -> String {
    let (version, json) = stored::write(scenario);
    format!("{version} {json}")
}

pub fn read_scenario(value: &str) -> Option<Scenario> {
    let (version, json) = value.split_once(' ')?;
    stored::read(version.parse().ok()?, json).ok()
}

pub fn theme() -> Theme {
    Storage::Browser.get(THEME).and_then(|theme| theme.parse().ok()).unwrap_or_default()
}

pub fn set_theme(theme: Theme) {
    Storage::Browser.set(THEME, &theme.to_string());
}
