//! What grading makes of an answer.

use serde::{Deserialize, Serialize};
use warpscope_sim::explain::capitalized;

use crate::Scenario;

/// The goals that every exercise has before its own, and their places in a verdict.
pub(super) const COMMON_GOALS: [&str; 3] =
    ["It compiles and ends", "The output is right", "There is no finding"];
const RUNS: usize = 0;
pub(super) const OUTPUT: usize = 1;
pub(super) const NO_FINDING: usize = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// One for each goal, in order.
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Check {
    Passed,
    Failed(Box<Failure>),
    /// The answer did not get far enough.
    NotTried,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub reason: String,
    pub replay: Scenario,
}

impl Verdict {
    pub fn has_passed(&self) -> bool {
        self.checks.iter().all(|check| *check == Check::Passed)
    }

    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.checks
            .iter()
            .filter_map(|check| if let Check::Failed(it) = check { Some(&**it) } else { None })
    }

    /// Keeps the first failure of each goal.
    pub(super) fn fail(&mut self, goal: usize, reason: String, replay: Scenario) {
        const LONGEST: usize = 400;
        if self.checks[goal] == Check::Passed {
            let reason = capitalized(&reason.chars().take(LONGEST).collect::<String>());
            self.checks[goal] = Check::Failed(Box::new(Failure {
                replay: Scenario { note: reason.clone(), ..replay },
                reason,
            }));
        }
    }

    /// The answer cannot be judged any further.
    pub(super) fn abandon(mut self, reason: String, replay: Scenario) -> Self {
        self.fail(RUNS, reason, replay);
        self.checks
            .iter_mut()
            .filter(|it| **it == Check::Passed)
            .for_each(|it| *it = Check::NotTried);
        self
    }
}
