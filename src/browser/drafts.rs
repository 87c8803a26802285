//! The visitor's own programs, and what each tab has on screen. Editing anything else starts a new
//! draft, so none is ever replaced.

use std::fmt;

use js_sys::Date;
use warpscope_scenario::Scenario;
use warpscope_sim::config::File;
use warpscope_sim::explain::count;
use wasm_bindgen::JsValue;

use super::storage::Storage::{Browser, Tab};
use super::storage::{read_scenario, write_scenario};

/// The keys of a draft's scenario and of its name start with these, and end with its id.
const DRAFT: &str = "warpscope.draft.";
const NAME: &str = "warpscope.name.";
/// The draft that a new tab opens.
const LATEST: &str = "warpscope.latest";
/// The draft that is running. The mark stays only if its tab dies. A reload goes by the tab's own
/// mark, because another tab may be running the same draft, and a new tab by the browser's.
const RUNNING: &str = "warpscope.running";

/// The keys of what a reload of this tab shows: the scenario, its draft, and the lesson's step in
/// which it was edited.
const SHOWN: &str = "warpscope.shown";
const SHOWN_DRAFT: &str = "warpscope.shown-draft";
const SHOWN_STEP: &str = "warpscope.shown-step";

/// Names a draft by the time at which it began, in milliseconds since 1970.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct DraftId(u64);

impl DraftId {
    fn parse(text: &str) -> Option<Self> {
        text.parse().ok().map(Self)
    }

    fn unused() -> Self {
        let mut candidates = (Date::now() as u64..).map(Self);
        candidates.find(|&id| Browser.get(&key(id)).is_none()).unwrap_or_default()
    }
}

impl fmt::Display for DraftId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// This tab's access to the stored drafts.
#[derive(Default)]
pub struct Drafts {
    open: Option<OpenDraft>,
}

/// The draft that is being edited.
struct OpenDraft {
    id: DraftId,
    /// What this tab last saw stored for the draft, which tells whether another has changed it.
    seen: String,
}

/// Where a save has put the program.
#[derive(PartialEq)]
pub enum SaveOutcome {
    InPlace,
    AsNew,
    /// Another tab has changed the draft, so both versions are kept.
    AsFork,
    /// The browser would not store it.
    Refused,
}

/// A draft as the Examples menu lists it.
pub struct DraftEntry {
    pub id: DraftId,
    pub name: String,
    pub details: String,
    pub is_open: bool,
}

fn key(id: DraftId) -> String {
    format!("{DRAFT}{id}")
}

fn all() -> impl Iterator<Item = (DraftId, Scenario)> {
    let ids = Browser.keys_after(DRAFT).into_iter().filter_map(|id| id.parse().ok());
    let read = |id| Some((id, read_scenario(&Browser.get(&key(id))?)?));
    warpscope_sim::sorted(ids).into_iter().map(DraftId).filter_map(read)
}

impl Drafts {
    fn open_id(&self) -> Option<DraftId> {
        self.open.as_ref().map(|open| open.id)
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn leave(&mut self) {
        self.open = None;
        Tab.remove(SHOWN_STEP);
    }

    pub fn open(&mut self, id: DraftId) -> Option<Scenario> {
        let value = Browser.get(&key(id))?;
        let scenario = read_scenario(&value)?;
        Browser.set(LATEST, &id.to_string());
        self.leave();
        self.open = Some(OpenDraft { id, seen: value });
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
            return self.open(DraftId::parse(&Browser.get(LATEST)?)?);
        };
        let scenario = read_scenario(&value)?;
        let id = Tab.get(SHOWN_DRAFT).and_then(|id| DraftId::parse(&id));
        self.open = id.map(|id| OpenDraft { id, seen: value });
        Some(scenario)
    }

    /// Makes a reload of this tab show a scenario.
    pub fn remember(&self, scenario: &Scenario) {
        let (id, value) = match &self.open {
            Some(open) => (open.id.to_string(), open.seen.clone()),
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

    pub fn save(&mut self, scenario: &Scenario) -> SaveOutcome {
        let is_blank = scenario.files.iter().all(|file| file.text.trim().is_empty());
        let saved =
            if is_blank && !self.is_open() { SaveOutcome::InPlace } else { self.store(scenario) };
        if saved == SaveOutcome::Refused {
            Self::default().remember(scenario);
        } else {
            self.remember(scenario);
        }
        saved
    }

    fn store(&mut self, scenario: &Scenario) -> SaveOutcome {
        let stored = self.open_id().and_then(|id| Browser.get(&key(id)));
        let (id, saved) = match (&self.open, stored) {
            (Some(open), Some(stored)) if stored == open.seen => (open.id, SaveOutcome::InPlace),
            (_, Some(_)) => (DraftId::unused(), SaveOutcome::AsFork),
            (_, None) => (DraftId::unused(), SaveOutcome::AsNew),
        };

        let value = write_scenario(scenario);
        if !Browser.set(&key(id), &value) {
            return SaveOutcome::Refused;
        }
        Browser.set(LATEST, &id.to_string());
        self.open = Some(OpenDraft { id, seen: value });
        saved
    }

    pub fn delete(&mut self, id: DraftId) {
        Browser.remove(&key(id));
        Browser.remove(&format!("{NAME}{id}"));
        self.open.take_if(|open| open.id == id);
    }

    pub fn name(&self, id: DraftId, name: &str) {
        Browser.set(&format!("{NAME}{id}"), name.trim());
    }

    /// Lists the drafts, newest first.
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
            let details = format!("{lines} · begun {}", day_and_time(id.0));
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

/// A draft without a name goes by that of its first kernel, or else of its file.
fn default_name(file: &File) -> &str {
    first_kernel_name(&file.text).unwrap_or(&file.name)
}

fn first_kernel_name(source: &str) -> Option<&str> {
    let (_, declaration) = source.split_once("__global__")?;
    declaration.split('(').next()?.split_whitespace().last()
}

fn day_and_time(milliseconds: u64) -> String {
    let date = Date::new(&JsValue::from_f64(milliseconds as f64));
    let day = String::from(date.to_locale_date_string("default", &JsValue::UNDEFINED));
    format!("{day} {:02}:{:02}", date.get_hours(), date.get_minutes())
}
