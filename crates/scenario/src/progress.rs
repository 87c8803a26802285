//! How far a learner is in a lesson. As stored, it is a version, a space and JSON. Like a link, it
//! must open in every later release, so add a version rather than change one.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// What a learner has done in one lesson. Steps and options go by their text, so that a lesson
/// can gain some without upsetting this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LessonProgress {
    pub step: String,
    /// The option chosen in each step that has a prediction.
    pub predictions: BTreeMap<String, String>,
    /// The source in the first exercise, once it has been edited.
    pub answer: Option<String>,
    pub is_done: bool,
    /// The name that the learner hands in under.
    pub name: String,
    /// Answers that another one has replaced, the newest first. Version 2 added these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier_answers: Vec<String>,
    /// The sources in the other exercises, by step. Version 3 added these, and what follows.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub later_answers: BTreeMap<String, String>,
    /// The steps whose exercises were passed, in a lesson that has several.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub passed: BTreeSet<String>,
    /// The best rank in each step that has ranks: its height on the ladder, and its name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ranks: BTreeMap<String, (usize, String)>,
}

/// Where the answer to one exercise is kept.
#[derive(Clone, Copy)]
pub enum AnswerSlot<'s> {
    First,
    Later(&'s str),
}

impl LessonProgress {
    pub fn read(stored: &str) -> Option<Self> {
        let (_, json) =
            stored.split_once(' ').filter(|(version, _)| matches!(*version, "1" | "2" | "3"))?;
        serde_json::from_str(json).ok()
    }

    pub fn write(&self) -> String {
        let needs_version_3 =
            !(self.later_answers.is_empty() && self.passed.is_empty() && self.ranks.is_empty());
        let version = if needs_version_3 {
            3
        } else if self.earlier_answers.is_empty() {
            1
        } else {
            2
        };
        format!("{version} {}", serde_json::to_string(self).unwrap_or_default())
    }

    pub fn answer_in(&self, slot: AnswerSlot) -> Option<&String> {
        match slot {
            AnswerSlot::First => self.answer.as_ref(),
            AnswerSlot::Later(step) => self.later_answers.get(step),
        }
    }

    /// Sets an exercise's answer, and gives the one that was there.
    pub fn set_answer(&mut self, slot: AnswerSlot, answer: Option<String>) -> Option<String> {
        match (slot, answer) {
            (AnswerSlot::First, answer) => std::mem::replace(&mut self.answer, answer),
            (AnswerSlot::Later(step), Some(answer)) => {
                self.later_answers.insert(step.into(), answer)
            }
            (AnswerSlot::Later(step), None) => self.later_answers.remove(step),
        }
    }

    /// Gives an exercise another answer, and keeps the one that it had.
    pub fn replace_answer(&mut self, slot: AnswerSlot, answer: Option<String>) {
        let replaced = self.set_answer(slot, answer);
        self.keep_earlier(slot, replaced);
    }

    /// Keeps the higher of this rank and the one that a step had.
    pub fn earn_rank(&mut self, step: &str, rank: (usize, String)) {
        if self.ranks.get(step).is_none_or(|best| *best < rank) {
            self.ranks.insert(step.into(), rank);
        }
    }

    fn keep_earlier(&mut self, slot: AnswerSlot, answer: Option<String>) {
        let Some(answer) = answer.filter(|answer| !answer.trim().is_empty()) else { return };
        if self.answer_in(slot) != Some(&answer) && !self.earlier_answers.contains(&answer) {
            self.earlier_answers.insert(0, answer);
        }
    }

    /// Adds what one tab has changed since it saw `base`, to a record that others may have changed
    /// too. Tells whether both changed an answer; the other one is then among the earlier answers.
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

        self.passed.extend(changed.passed.iter().cloned());
        for (step, rank) in &changed.ranks {
            self.earn_rank(step, rank.clone());
        }

        let mut is_fork = self.merge_answer(AnswerSlot::First, base, changed);
        for step in base.later_answers.keys().chain(changed.later_answers.keys()) {
            is_fork |= self.merge_answer(AnswerSlot::Later(step), base, changed);
        }
        for answer in changed.earlier_answers.iter().rev() {
            self.keep_earlier(AnswerSlot::First, Some(answer.clone()));
        }
        is_fork
    }

    fn merge_answer(&mut self, slot: AnswerSlot, base: &Self, changed: &Self) -> bool {
        let stored = self.answer_in(slot);
        let seen = base.answer_in(slot);
        let own = changed.answer_in(slot);
        let is_edited = own != seen;
        let is_fork = is_edited && stored.is_some() && stored != seen && stored != own;
        if is_fork {
            self.replace_answer(slot, own.cloned());
        } else if is_edited {
            self.set_answer(slot, own.cloned());
        }
        is_fork
    }
}
