//! The visitor's own programs, and what each tab has on screen. Editing anything else starts a new
//! draft, so none is ever replaced.

use js_sys::Date;
use warpscope_scenario::Scenario;
use warpscope_sim::config::File;
use warpscope_sim::explain::count;
use wasm_bindgen::JsValue;

use super::storage::Storage::{Browser, Tab};
use super::storage::{read_scenario, write_scenario};

/// Each is followed by the draft's id, which is the time at which it began.
const DRAFT: &str = "warpscope.draft.";
const NAME: &str = "warpscope.name.";
/// The draft that a new tab opens.
const LATEST: &str = "warpscope.latest";
/// The draft that is running. The mark stays only if its tab dies. A reload goes by the tab's own
/// mark, because another tab may be running the same draft, and a new tab by the browser's.
const RUNNING: &str = "warpscope.running";

/// What a reload of this tab shows: the scenario, its draft, and the lesson's step it was edited in.
const SHOWN: &str = "warpscope.shown";
const SHOWN_DRAFT: &str = "warpscope.shown-draft";
const SHOWN_STEP: &str = "warpscope.shown-step";

#[derive(Default)]
pub struct Drafts {
    /// The draft being edited, and what this tab last saw stored for it.
    open: Option<(u64, String)>,
}

#[derive(PartialEq)]
pub enum Saved {
    InPlace,
    AsNew,
    /// Another tab has changed the draft, so both versions are kept.
    AsFork,
    /// The browser would not store it.
    Refused,
}

pub struct DraftEntry {
    pub id: u64,
    pub name: String,
    pub details: String,
    pub is_open: bool,
}

fn key(id: u64) -> String {
    format!("{DRAFT}{id}")
}

fn all() -> impl Iterator<Item = (u64, Scenario)> {
    let ids = Browser.keys_after(DRAFT).into_iter().filter_map(|id| id.parse().ok());
    let read = |id| Some((id, read_scenario(&Browser.get(&key(id))?)?));
    warpscope_sim::sorted(ids).into_iter().filter_map(read)
}

impl Drafts {
    fn open_id(&self) -> Option<u64> {
        self.open.as_ref().map(|(id, _)| *id)
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn leave(&mut self) {
        self.open = None;
        Tab.remove(SHOWN_STEP);
    }

    pub fn open(&mut self, id: u64) -> Option<Scenario> {
        let value = Browser.get(&key(id))?;
        let scenario = read_scenario(&value)?;
        Browser.set(LATEST, &id.to_string());
        self.leave();
        self.open = Some((id, value));
        Some(scenario)
    }

    /// Opens the draft that has just these files, as after undoing a paste.
    pub fn open_with(&mut self, files: &[File]) -> Option<Scenario> {
        let (id, _) = all().find(|(_, draft)| draft.files == files)?;
        self.open(id)
    }

    /// What this tab showed before a reload, or in a new tab the latest draft.
    pub fn reopen(&mut self) -> Option<Scenario> {
        let Some(value) = Tab.get(SHOWN) else {
            return self.open(Browser.get(LATEST)?.parse().ok()?);
        };
        let scenario = read_scenario(&value)?;
        self.open = Tab.get(SHOWN_DRAFT).and_then(|id| Some((id.parse().ok()?, value)));
        Some(scenario)
    }

    /// Makes a reload of this tab show a scenario.
    pub fn remember(&self, scenario: &Scenario) {
        let (id, value) = match &self.open {
            Some((id, seen)) => (id.to_string(), seen.clone()),
            None => (String::new(), write_scenario(scenario)),
        };
        if !(Tab.set(SHOWN_DRAFT, &id) && Tab.set(SHOWN, &value)) {
            Tab.remove(SHOWN);
        }
    }

    pub fn remember_step(&self, step_id: &str) {
        Tab.set(SHOWN_STEP, step_id);
    }

    pub fn was_edited_in(&self, step_id: &str) -> bool {
        Tab.get(SHOWN_STEP).is_some_and(|shown| shown == step_id)
    }

    pub fn save(&mut self, scenario: &Scenario) -> Saved {
        let is_blank = scenario.files.iter().all(|file| file.text.trim().is_empty());
        let saved = if is_blank && !self.is_open() { Saved::InPlace } else { self.store(scenario) };
        if saved == Saved::Refused {
            Self::default().remember(scenario);
        } else {
            self.remember(scenario);
        }
        saved
    }

    fn store(&mut self, scenario: &Scenario) -> Saved {
        let fresh = || (Date::now() as u64..).find(|&id| Browser.get(&key(id)).is_none());
        let stored = self.open_id().and_then(|id| Browser.get(&key(id)));
        let (id, saved) = match (&self.open, stored) {
            (Some((id, seen)), Some(stored)) if stored == *seen => (Some(*id), Saved::InPlace),
            (_, Some(_)) => (fresh(), Saved::AsFork),
            (_, None) => (fresh(), Saved::AsNew),
        };
        let id = id.unwrap_or_default();
        let value = write_scenario(scenario);
        if !Browser.set(&key(id), &value) {
            return Saved::Refused;
        }
        Browser.set(LATEST, &id.to_string());
        self.open = Some((id, value));
        saved
    }

    pub fn delete(&mut self, id: u64) {
        Browser.remove(&key(id));
        Browser.remove(&format!("{NAME}{id}"));
        self.open.take_if(|open| open.0 == id);
    }

    pub fn name(&self, id: u64, name: &str) {
        Browser.set(&format!("{NAME}{id}"), name.trim());
    }

    /// Newest first.
    pub fn list(&self) -> Vec<DraftEntry> {
        let mut names = Vec::new();
        let mut entries = Vec::new();
        for (id, scenario) in all() {
            let file = &scenario.files[0];
            let given = Browser.get(&format!("{NAME}{id}")).filter(|name| !name.is_empty());
            let mut name = given.unwrap_or_else(|| format!("{:.30}", default_name(file)));
            let namesakes = names.iter().filter(|other| **other == name).count();
            names.push(name.clone());
            if namesakes > 0 {
                name += &format!(" ({})", namesakes + 1);
            }
            let lines = count(file.text.lines().count() as u64, "line");
            let details = format!("{lines} · begun {}", day_and_time(id));
            entries.push(DraftEntry { id, name, details, is_open: self.open_id() == Some(id) });
        }
        entries.reverse();
        entries
    }

    pub fn set_running(&self) {
        if let Some(id) = self.open_id() {
            Browser.set(RUNNING, &id.to_string());
            Tab.set(RUNNING, &id.to_string());
        }
    }

    pub fn was_running(&self) -> bool {
        let mark = Tab.get(RUNNING).or_else(|| Browser.get(RUNNING));
        self.open_id().is_some_and(|id| mark == Some(id.to_string()))
    }
}

pub fn clear_running() {
    Browser.remove(RUNNING);
    Tab.set(RUNNING, "");
}

/// That of its first kernel, or else of the file.
fn default_name(file: &File) -> &str {
    let after = file.text.split_once("__global__").map(|(_, after)| after);
    after.and_then(|after| after.split('(').next()?.split_whitespace().last()).unwrap_or(&file.name)
}

fn day_and_time(milliseconds: u64) -> String {
    let date = Date::new(&JsValue::from_f64(milliseconds as f64));
    let day = String::from(date.to_locale_date_string("default", &JsValue::UNDEFINED));
    format!("{day} {:02}:{:02}", date.get_hours(), date.get_minutes())
}
