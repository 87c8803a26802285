//! How far a learner is in a lesson. As stored, it is a version, a space and JSON. Like a link, it
//! must open in every later release, so add a version rather than change one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

const VERSION: &str = "1 ";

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
}

impl Progress {
    pub fn read(stored: &str) -> Option<Self> {
        serde_json::from_str(stored.strip_prefix(VERSION)?).ok()
    }

    pub fn write(&self) -> String {
        format!("{VERSION}{}", serde_json::to_string(self).unwrap_or_default())
    }
}
