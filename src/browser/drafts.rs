//! The visitor's own programs. Editing anything else starts a new draft, so none is ever replaced.

use js_sys::Date;
use warpscope_scenario::{Scenario, stored};
use wasm_bindgen::JsValue;

use super::storage;

/// Followed by the time at which the draft began. The value is a version, a space and the JSON.
const DRAFT: &str = "warpscope.draft.";
const LATEST: &str = "warpscope.latest";

#[derive(Default)]
pub struct Drafts {
    /// The draft being edited, and what this tab last saw stored for it.
    open: Option<(u64, String)>,
}

fn key(id: u64) -> String {
    format!("{DRAFT}{id}")
}

fn parse(value: &str) -> Option<Scenario> {
    let (version, json) = value.split_once(' ')?;
    stored::read(version.parse().ok()?, json).ok()
}

impl Drafts {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn leave(&mut self) {
        self.open = None;
    }

    pub fn open(&mut self, id: u64) -> Option<Scenario> {
        let value = storage::get(&key(id))?;
        let scenario = parse(&value)?;
        storage::set(LATEST, &id.to_string());
        self.open = Some((id, value));
        Some(scenario)
    }

    pub fn open_latest(&mut self) -> Option<Scenario> {
        self.open(storage::get(LATEST)?.parse().ok()?)
    }

    /// Returns false if the browser would not store it.
    pub fn save(&mut self, scenario: &Scenario) -> bool {
        // If another tab has changed this draft, both versions are kept.
        let own =
            self.open.as_ref().filter(|(id, seen)| storage::get(&key(*id)).as_ref() == Some(seen));
        let fresh = || (Date::now() as u64..).find(|&id| storage::get(&key(id)).is_none());
        let id = own.map(|open| open.0).or_else(fresh).unwrap_or_default();
        let value = format!("{} {}", stored::VERSION, stored::write(scenario));
        let is_saved = storage::set(&key(id), &value) && storage::set(LATEST, &id.to_string());
        if is_saved {
            self.open = Some((id, value));
        }
        is_saved
    }

    pub fn delete(&mut self, id: u64) {
        storage::remove(&key(id));
        self.open.take_if(|open| open.0 == id);
    }

    /// Ids and titles, newest first.
    pub fn list(&self) -> Vec<(u64, String)> {
        let entry = |key: String| {
            let (id, scenario): (u64, _) =
                (key.strip_prefix(DRAFT)?.parse().ok()?, parse(&storage::get(&key)?)?);
            let file = scenario.files.first()?;
            let kernel = file
                .text
                .split_once("__global__")
                .and_then(|(_, rest)| rest.split('(').next()?.split_whitespace().last());
            let date = Date::new(&JsValue::from_f64(id as f64));
            let day = String::from(date.to_locale_date_string("default", &JsValue::UNDEFINED));
            Some((
                id,
                format!(
                    "{:.30} · {day} {:02}:{:02}",
                    kernel.unwrap_or(&file.name),
                    date.get_hours(),
                    date.get_minutes()
                ),
            ))
        };
        warpscope_sim::sorted(storage::keys().into_iter().filter_map(entry))
            .into_iter()
            .rev()
            .collect()
    }
}
