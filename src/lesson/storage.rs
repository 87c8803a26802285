//! What the browser keeps of lessons: the progress in each, and those that were opened as files.

use warpscope_scenario::Scenario;
use warpscope_scenario::progress::LessonProgress;
use warpscope_sim::config::File;

use crate::browser::storage::Storage::{Browser, Tab};
use crate::browser::storage::{read_scenario, write_scenario};

/// The key of a lesson's progress is this, the lesson's identity, a line end and its title.
const PROGRESS: &str = "warpscope.progress.";
/// In format version 1, the key was this and the title alone. Such keys are only ever read.
const PROGRESS_BY_TITLE: &str = "warpscope.lesson.";
/// The key of a kept lesson is this and its name. The value is a scenario whose note is the title.
const KEPT: &str = "warpscope.kept.";
/// How the names of kept lessons start.
const KEPT_NAME: &str = "opened-";
/// How the names of lessons start that were edited in the page.
const EDITED_NAME: &str = "edited-";

/// One lesson's stored progress, which other tabs may change too.
pub struct ProgressRecord {
    key: String,
    title: String,
    /// What this tab's progress was when it last agreed with the record.
    seen: LessonProgress,
}

/// What came of merging this tab's progress with the stored one.
pub struct MergeOutcome {
    pub is_stored: bool,
    /// Another tab had changed the answer too.
    pub is_fork: bool,
}

impl ProgressRecord {
    pub fn new(identity: &str, title: &str) -> Self {
        let key = format!("{PROGRESS}{identity}\n{title}");
        Self { key, title: title.into(), seen: LessonProgress::default() }
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn stored(&self) -> Option<LessonProgress> {
        let by_title = || Browser.get(&format!("{PROGRESS_BY_TITLE}{}", self.title));
        LessonProgress::read(&Browser.get(&self.key).or_else(by_title)?)
    }

    /// The stored progress, at this tab's own step if it has one.
    pub fn open(&mut self) -> LessonProgress {
        self.seen = self.stored().unwrap_or_default();
        let step = Tab.get(&self.key).unwrap_or(self.seen.step.clone());
        LessonProgress { step, ..self.seen.clone() }
    }

    /// Stores this tab's changes, and takes in those of other tabs. An answer that is on screen
    /// stays as it is.
    pub fn merge(&mut self, progress: &mut LessonProgress, is_answer_shown: bool) -> MergeOutcome {
        let mut merged = self.stored().unwrap_or(self.seen.clone());
        let is_fork = merged.merge(&self.seen, progress);
        let is_stored = Browser.set(&self.key, &merged.write());
        Tab.set(&self.key, &progress.step);

        if is_answer_shown {
            merged.answer = progress.answer.take();
            merged.later_answers = std::mem::take(&mut progress.later_answers);
        }
        // Changes that could not be stored are still this tab's own next time.
        if is_stored {
            self.seen.clone_from(&merged);
        }
        *progress = merged;
        MergeOutcome { is_stored, is_fork }
    }

    pub fn namesake_answers(&self) -> Vec<String> {
        let ending = format!("\n{}", self.title);
        let keys = Browser.keys_after(PROGRESS).into_iter().map(|rest| format!("{PROGRESS}{rest}"));
        keys.filter(|key| key.ends_with(&ending) && *key != self.key)
            .filter_map(|key| LessonProgress::read(&Browser.get(&key)?))
            .flat_map(|progress| {
                progress.answer.into_iter().chain(progress.later_answers.into_values())
            })
            .collect()
    }
}

/// The name of a lesson that has no address. Stored keys rely on this digest, which is FNV-1a.
pub fn name_by_content(markdown: &str, starter: &str) -> String {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;

    let mut digest = OFFSET_BASIS;
    for byte in markdown.bytes().chain(starter.bytes()) {
        digest = (digest ^ u64::from(byte)).wrapping_mul(PRIME);
    }
    format!("{KEPT_NAME}{digest:016x}")
}

/// A lesson whose files the browser keeps, as the Lessons menu lists it.
pub struct KeptLesson {
    pub name: String,
    pub title: String,
}

pub fn is_kept_name(name: &str) -> bool {
    has_number_after(KEPT_NAME, name) || is_edited_name(name)
}

pub fn edited_name(milliseconds: u64) -> String {
    format!("{EDITED_NAME}{milliseconds:x}")
}

pub fn is_edited_name(name: &str) -> bool {
    has_number_after(EDITED_NAME, name)
}

fn has_number_after(prefix: &str, name: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|number| u64::from_str_radix(number, 16).is_ok())
}

/// Returns false if the browser would not store it.
pub fn keep(name: &str, title: &str, files: &[File]) -> bool {
    let scenario = Scenario { files: files.to_vec(), note: title.into(), ..Scenario::default() };
    Browser.set(&format!("{KEPT}{name}"), &write_scenario(&scenario))
}

pub fn forget(name: &str) {
    Browser.remove(&format!("{KEPT}{name}"));
}

fn kept(name: &str) -> Option<Scenario> {
    read_scenario(&Browser.get(&format!("{KEPT}{name}"))?)
}

pub fn kept_files(name: &str) -> Option<Vec<File>> {
    Some(kept(name)?.files)
}

pub fn list_kept() -> Vec<KeptLesson> {
    let entry = |name: String| Some(KeptLesson { title: kept(&name)?.note, name });
    Browser.keys_after(KEPT).into_iter().filter_map(entry).collect()
}
