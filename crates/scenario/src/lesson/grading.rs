//! Grades an answer by running it. The work comes in trials that do not depend on each other, so
//! that several cores can share it.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use warpscope_lang::MAX_SOURCE_BYTES;
use warpscope_lang::outline::{ItemRole, outline};
use warpscope_lang::source::plain;

use super::exercise::{Exercise, RungPace};
use super::judge::{Judgement, judge, measured_run};
use super::run::LessonRunner;
use super::value::total_microseconds;
use super::verdict::{
    COMMON_GOALS, CaseVerdict, EarnedPoints, GoalCheck, GoalFailure, LadderStanding, OUTPUT, RUNS,
    Verdict,
};

/// An answer earns a rank if it takes at most this many times as long as the rank's solution.
pub const RANK_ALLOWANCE: f64 = 1.1;

/// One of several equal parts of the work.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GradingShare {
    pub index: usize,
    pub count: usize,
}

/// The result of one independent piece of the grading.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum GradingTrial {
    /// A case, and how the answer fares on it.
    Case(usize, Box<Judgement>),
    /// A rung of the ladder, and its time in microseconds.
    Rung(usize, f64),
}

impl Exercise {
    pub fn grade(&self, answer: &str) -> Verdict {
        self.conclude(answer, self.try_share(answer, GradingShare { index: 0, count: 1 }))
    }

    /// A bound on the work of one answer, in usual runs.
    pub fn run_count(&self) -> u64 {
        // Each of three rounds may run the answer twice, and the solution.
        let runs = 10 * self.cases.len() + self.ladder.len() + 2 * self.goals.len();
        runs as u64 * self.rules().budget.unwrap_or(1)
    }

    pub fn try_share(&self, answer: &str, share: GradingShare) -> Vec<GradingTrial> {
        let all = 0..self.cases.len() + self.ladder.len();
        self.try_some(answer, all.skip(share.index).step_by(share.count.max(1)))
    }

    /// The trials that tell whether an answer is right, and not what rank it earns.
    pub(super) fn try_cases(&self, answer: &str) -> Vec<GradingTrial> {
        self.try_some(answer, 0..self.cases.len())
    }

    /// Trials are numbered through the cases, and then on through the rungs.
    fn try_some(&self, answer: &str, numbers: impl Iterator<Item = usize>) -> Vec<GradingTrial> {
        if self.objection_to(answer).is_some() {
            return Vec::new();
        }
        let answer: Rc<str> = answer.into();
        let mut runner = LessonRunner::new(&self.files);
        let mut trials = Vec::new();
        for number in numbers {
            match number.checked_sub(self.cases.len()) {
                None => {
                    let judgement = judge(self, number, &answer, &mut runner);
                    trials.push(GradingTrial::Case(number, judgement.into()));
                }
                Some(rung) => {
                    let time = self.time_of_rung(rung, &answer, &mut runner);
                    trials.extend(time.map(|time| GradingTrial::Rung(rung, time)));
                }
            }
        }
        trials
    }

    /// Times a rung's solution on the inputs that the answer is timed on.
    fn time_of_rung(
        &self,
        rung: usize,
        answer: &Rc<str>,
        runner: &mut LessonRunner,
    ) -> Option<f64> {
        match &self.ladder[rung].pace {
            RungPace::Microseconds(time) => Some(*time),
            RungPace::Of(known) => {
                let run = measured_run(self, answer, runner).with_answer(known);
                Some(total_microseconds(&runner.outcome(&run).ok()?.report))
            }
        }
    }

    /// Why an answer is not worth running.
    fn objection_to(&self, answer: &str) -> Option<String> {
        if answer.len() > MAX_SOURCE_BYTES || answer.contains('\0') {
            return Some("it is not UTF-8 text, or it is larger than 1 MB".into());
        }
        if answer.trim().is_empty() {
            return Some("it is empty".into());
        }

        let items = outline(&plain(answer));
        let open = &self.rules().open;
        if open.all_device_code && !items.iter().any(|item| item.role == ItemRole::Kernel) {
            return Some("it has no kernel".into());
        }
        let missing = open.names().find(|name| !items.iter().any(|item| item.name == **name))?;
        Some(format!("it has no `{missing}`"))
    }

    /// The verdict on something that cannot be run at all.
    pub fn refuse(&self, reason: String) -> Verdict {
        let judgement = Judgement::of_refusal(GoalFailure::without_replay(&reason));
        self.verdict(vec![judgement; self.cases.len()], Vec::new())
    }

    /// Puts together the trials of all shares, in any order.
    pub fn conclude(&self, answer: &str, trials: Vec<GradingTrial>) -> Verdict {
        if let Some(reason) = self.objection_to(answer) {
            return self.refuse(reason);
        }
        let untried = Judgement::of_refusal(GoalFailure::without_replay("it was not run"));
        let mut judgements = vec![untried; self.cases.len()];
        let mut rung_times = vec![None; self.ladder.len()];
        for trial in trials {
            match trial {
                GradingTrial::Case(case, judgement) => judgements[case] = *judgement,
                GradingTrial::Rung(rung, time) => rung_times[rung] = Some(time),
            }
        }

        // One case shows that the host does the work, and that spoils them all.
        if let Some(failure) = judgements.iter().find_map(|judgement| judgement.bypass.clone()) {
            for judgement in &mut judgements {
                judgement.fail(OUTPUT, failure.clone());
            }
        }
        Verdict {
            ignored_edits: self.ignored_edits(answer),
            ..self.verdict(judgements, rung_times)
        }
    }

    fn verdict(&self, judgements: Vec<Judgement>, rung_times: Vec<Option<f64>>) -> Verdict {
        let mut checks = common_checks(&judgements);
        let is_right = checks.iter().all(GoalCheck::has_passed);
        let measured = &judgements[self.measured_case()];
        // A kernel that does nothing is fast, and never diverges.
        if is_right {
            checks.extend(measured.goals.iter().cloned());
        }
        checks.resize(COMMON_GOALS.len() + self.goals.len(), GoalCheck::NotTried);

        let mut cases = Vec::new();
        for (case, judgement) in self.cases.iter().zip(&judgements) {
            let failure = judgement.failure();
            cases.push(CaseVerdict {
                changes: case.changes.clone(),
                is_public: case.public_number.is_some(),
                score: EarnedPoints::new(failure.is_none(), self.worth(case.points)),
                failure,
            });
        }
        let mut goal_scores = Vec::new();
        for (goal, check) in self.goals.iter().zip(&checks[COMMON_GOALS.len()..]) {
            goal_scores.push(EarnedPoints::new(check.has_passed(), self.worth(goal.points)));
        }

        let standing = (is_right && self.has_ranks()).then(|| {
            let rungs = self.ladder.iter().zip(rung_times);
            let limits =
                rungs.filter_map(|(rung, time)| Some((rung.rank.clone(), time? * RANK_ALLOWANCE)));
            LadderStanding { microseconds: measured.microseconds, limits: limits.collect() }
        });
        Verdict { checks, cases, goal_scores, standing, ignored_edits: Vec::new() }
    }
}

/// Each common goal's first failure. Nothing has passed unless every case ran to its end.
fn common_checks(judgements: &[Judgement]) -> Vec<GoalCheck> {
    let first_failure = |goal: usize| {
        let mut checks = judgements.iter().map(|judgement| &judgement.checks[goal]);
        checks.find(|check| check.failure().is_some()).cloned()
    };
    let otherwise =
        if first_failure(RUNS).is_some() { GoalCheck::NotTried } else { GoalCheck::Passed };
    (0..COMMON_GOALS.len()).map(|goal| first_failure(goal).unwrap_or(otherwise.clone())).collect()
}
