//! What an exercise says about every run of an answer: which parts are the learner's, what is
//! compared, and what is tolerated.

use std::rc::Rc;

use warpscope_lang::outline::{Item, ItemRole, constant_range, outline};
use warpscope_sim::explain::listed;
use warpscope_sim::finding::FindingKind;

use super::Result;
use super::results::ResultArray;

/// The most that `budget` may ask for, which is what any run in the page gets.
const MOST_BUDGET: u64 = 50;

/// What holds for every run of an answer to one exercise.
#[derive(Clone, Default, PartialEq)]
pub struct Rules {
    pub open: OpenParts,
    pub results: Vec<ResultArray>,
    pub allowed: Vec<FindingKind>,
    /// What the usual limit on a run's work is multiplied by.
    pub budget: Option<u64>,
    pub solution: Option<Rc<str>>,
}

/// The parts of a starter that the learner writes.
#[derive(Clone, PartialEq)]
pub struct OpenParts {
    pub all_device_code: bool,
    /// Kernels, device functions and variables of the GPU, if not all of them are open.
    pub device_names: Vec<String>,
    pub host_functions: Vec<String>,
    pub constants: Vec<String>,
}

impl Default for OpenParts {
    fn default() -> Self {
        Self {
            all_device_code: true,
            device_names: Vec::new(),
            host_functions: Vec::new(),
            constants: Vec::new(),
        }
    }
}

impl OpenParts {
    pub fn read(list: &str, starter: &str) -> Result<Self> {
        let items = outline(starter);
        let mut open = Self { all_device_code: false, ..Self::default() };
        for name in words_of(list).map(|word| word.trim_end_matches("()")) {
            if name == "main" {
                let why = "`main` makes the inputs, so it cannot be the learner's; \
                           let it call a function such as `solve`";
                return Err(why.into());
            }
            if name == "device" {
                open.all_device_code = true;
                continue;
            }
            match items.iter().find(|item| item.name == name) {
                Some(item) if is_device(item) => open.device_names.push(name.into()),
                _ if constant_range(starter, name).is_some() => open.constants.push(name.into()),
                Some(_) => open.host_functions.push(name.into()),
                None => return Err(format!("the starter has no function or constant `{name}`")),
            }
        }
        if words_of(list).next().is_none() {
            return Err("expected `device`, or the names of functions and constants".into());
        }
        Ok(open)
    }

    pub fn contains(&self, item: &Item) -> bool {
        self.all_device_code && is_device(item) || self.names().any(|name| *name == item.name)
    }

    /// The functions and variables that are open by name.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.device_names.iter().chain(&self.host_functions)
    }

    pub fn has_host_code(&self) -> bool {
        !self.host_functions.is_empty()
    }

    /// Lists the open parts, as in "device code, `solve` and `BLOCK`".
    pub fn describe(&self) -> String {
        let mut parts = Vec::new();
        if self.all_device_code {
            parts.push("device code".to_string());
        }
        for name in self.names().chain(&self.constants) {
            parts.push(format!("`{name}`"));
        }
        listed(&parts)
    }
}

pub fn is_device(item: &Item) -> bool {
    matches!(item.role, ItemRole::Kernel | ItemRole::Device)
}

pub fn read_kinds(list: &str) -> Result<Vec<FindingKind>> {
    let read = |name: &str| {
        serde_json::from_value(name.into()).or(Err(format!("there is no kind of finding `{name}`")))
    };
    words_of(list).map(read).collect()
}

pub fn read_budget(text: &str) -> Result<u64> {
    let budget = text.parse().ok().filter(|budget| (1..=MOST_BUDGET).contains(budget));
    budget.ok_or(format!("a budget is a whole number from 1 to {MOST_BUDGET}"))
}

fn words_of(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ', '\t']).filter(|word| !word.is_empty())
}
