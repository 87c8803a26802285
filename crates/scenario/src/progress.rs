//! How far a learner is in a lesson. As stored, it is a version, a space and JSON. Like a link, it
//! must open in every later release, so add a version rather than change one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Steps and options go by their text, so that a lesson can gain some without upsetting this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub step: String,
    /// The option chosen in each step that has a prediction.
    pub predictions: BTreeMap<String, String>,
    /// The source in the exercise, once it has been edited.
    pub answer: Option<String>,
    pub is_done: bool,
    /// For handing in.
    pub name: String,
    /// Answers that another one has replaced, the newest first. Version 2 added these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_answers: Vec<String>,
}

impl Progress {
    pub fn read(stored: &str) -> Option<Self> {
        let (_, json) =
            stored.split_once(' ').filter(|(version, _)| matches!(*version, "1" | "2"))?;
        serde_json::from_str(json).ok()
    }

    pub fn write(&self) -> String {
        let version = if self.earlier_answers.is_empty() { 1 } else { 2 };
        format!("{version} {}", serde_json::to_string(self).unwrap_or_default())
    }

    /// Gives the exercise another answer, and keeps the one that it had.
    pub fn replace_answer(&mut self, answer: Option<String>) {
        let replaced = std::mem::replace(&mut self.answer, answer);
        self.keep_earlier(replaced);
    }

    fn keep_earlier(&mut self, answer: Option<String>) {
        let Some(answer) = answer.filter(|answer| !answer.trim().is_empty()) else { return };
        if self.answer.as_ref() != Some(&answer) && !self.earlier_answers.contains(&answer) {
            self.earlier_answers.insert(0, answer);
        }
    }

    /// Adds what one tab has changed since it saw `base`, to a record that others may have changed
    /// too. Tells whether both changed the answer; the other one is then among the earlier answers.
    pub fn merge(&mut self, base: &Self, changed: &Self) -> bool {
        self.step.clone_from(&changed.step);
        self.is_done |= changed.is_done;
        if changed.name != base.name {
            self.name.clone_from(&changed.name);
        }
        for (step, option) in &changed.predictions {
            if base.predictions.get(step) != Some(option) {
                self.predictions.insert(step.clone(), option.clone());
            }
        }

        let is_edited = changed.answer != base.answer;
        let is_edited_elsewhere = self.answer.is_some() && self.answer != base.answer;
        let is_fork = is_edited && is_edited_elsewhere && self.answer != changed.answer;
        if is_fork {
            self.replace_answer(changed.answer.clone());
        } else if is_edited {
            self.answer.clone_from(&changed.answer);
        }
        for answer in changed.earlier_answers.iter().rev() {
            self.keep_earlier(Some(answer.clone()));
        }
        is_fork
    }
}
