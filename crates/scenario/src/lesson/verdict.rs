//! What grading makes of an answer.

use std::iter::Sum;

use serde::{Deserialize, Serialize};
use warpscope_sim::explain::capitalized;

use super::edits::IgnoredEdit;
use crate::Scenario;

/// The goals that every exercise has before its own, and their places in a verdict.
pub const COMMON_GOALS: [&str; 3] =
    ["It compiles and ends", "The output is right", "There is no finding"];
pub(super) const RUNS: usize = 0;
pub(super) const OUTPUT: usize = 1;
pub(super) const NO_FINDING: usize = 2;

/// The grade of one answer to one exercise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// A check for each goal, the common ones first.
    pub checks: Vec<GoalCheck>,
    pub cases: Vec<CaseVerdict>,
    /// A score for each of the exercise's own goals.
    pub goal_scores: Vec<EarnedPoints>,
    /// Only a right answer to an exercise with ranks has a standing.
    pub standing: Option<LadderStanding>,
    pub ignored_edits: Vec<IgnoredEdit>,
}

impl Verdict {
    pub fn has_passed(&self) -> bool {
        self.checks.iter().all(GoalCheck::has_passed)
    }

    pub fn failures(&self) -> impl Iterator<Item = &GoalFailure> {
        self.checks.iter().filter_map(GoalCheck::failure)
    }

    pub fn score(&self) -> EarnedPoints {
        let of_cases = self.cases.iter().map(|case| case.score);
        of_cases.chain(self.goal_scores.iter().copied()).sum()
    }

    /// The highest rank that is earned. A rank needs every goal as well as the time.
    pub fn rank(&self) -> Option<&str> {
        let standing = self.standing.as_ref().filter(|_| self.has_passed())?;
        let earned = standing.limits.iter().rfind(|(_, limit)| standing.microseconds <= *limit);
        earned.map(|(rank, _)| rank.as_str())
    }
}

/// Whether an answer meets one goal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GoalCheck {
    Passed,
    Failed(Box<GoalFailure>),
    /// The answer did not get far enough.
    NotTried,
}

impl GoalCheck {
    pub fn has_passed(&self) -> bool {
        matches!(self, Self::Passed)
    }

    pub fn failure(&self) -> Option<&GoalFailure> {
        match self {
            Self::Failed(failure) => Some(failure),
            Self::Passed | Self::NotTried => None,
        }
    }
}

/// Why an answer misses a goal, with a run that shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoalFailure {
    pub reason: String,
    /// The replay has no files if there is nothing to run.
    pub replay: Scenario,
}

impl GoalFailure {
    pub(super) fn new(reason: &str, replay: Scenario) -> Self {
        const LONGEST: usize = 400;
        let reason = capitalized(&reason.chars().take(LONGEST).collect::<String>());
        Self { replay: Scenario { note: reason.clone(), ..replay }, reason }
    }

    pub(super) fn without_replay(reason: &str) -> Self {
        Self::new(reason, Scenario::default())
    }
}

/// How an answer fares on one case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseVerdict {
    /// The case's changes to the starter, as the lesson writes them.
    pub changes: String,
    pub is_public: bool,
    pub score: EarnedPoints,
    pub failure: Option<GoalFailure>,
}

/// The points that were earned, and the most that could be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EarnedPoints {
    pub points: f64,
    pub out_of: f64,
}

impl EarnedPoints {
    pub(super) fn new(is_earned: bool, out_of: f64) -> Self {
        Self { points: if is_earned { out_of } else { 0.0 }, out_of }
    }

    /// Rounds to hundredths, for showing. Sums are taken before that, so that full marks stay full.
    pub fn rounded(self) -> Self {
        let round = |points: f64| (points * 100.0).round() / 100.0;
        Self { points: round(self.points), out_of: round(self.out_of) }
    }
}

impl Sum for EarnedPoints {
    fn sum<Scores: Iterator<Item = Self>>(scores: Scores) -> Self {
        let mut total = Self::default();
        for score in scores {
            total.points += score.points;
            total.out_of += score.out_of;
        }
        total
    }
}

/// Where an answer stands on a ladder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LadderStanding {
    pub microseconds: f64,
    /// Each rank, the lowest first, with the longest time that earns it.
    pub limits: Vec<(String, f64)>,
}
