//! Whole runs that are only compared with each other. They are independent, so any worker can do
//! any of them: a [`Sweep`] or a [`Proof`] gives out orders, and judges their outcomes.

mod proof;
mod sweep;
mod witness;

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use warpscope_sim::check::Checkers;
use warpscope_sim::code::Code;
use warpscope_sim::config::Config;
use warpscope_sim::event::{Event, ObjectSet, Observer};
use warpscope_sim::report::{LaunchReport, Report};
use warpscope_sim::{Machine, Settings};

pub use self::proof::{Conclusion, Proof};
pub use self::sweep::{Axis, Sweep, SweepPoint};
use self::witness::{KnownRace, RaceWitness, Testimony};

/// What a worker is to run, and what to note of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrialOrder {
    pub config: Config,
    /// The launch to report on.
    launch: u32,
    /// A run that looks for errors is slower.
    looks_for_errors: bool,
    races: Vec<KnownRace>,
}

/// What a run came to, as far as comparing it needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrialOutcome {
    /// Covers the printed lines in any order, since threads print in any. Zero if there are none.
    output_digest: u64,
    exit_code: Option<i32>,
    is_aborted: bool,
    has_error: bool,
    launch: Option<LaunchReport>,
    /// For each race of the order.
    testimonies: Vec<Testimony>,
    pub work: u64,
}

impl TrialOutcome {
    fn has_same_results_as(&self, other: &Self) -> bool {
        self.output_digest == other.output_digest && self.exit_code == other.exit_code
    }

    fn has_output(&self) -> bool {
        self.output_digest != 0
    }
}

/// One order, while a worker carries it out.
pub struct TrialRun {
    machine: Machine,
    launch: usize,
    observers: TrialObservers,
}

struct TrialObservers {
    checkers: Checkers,
    looks_for_errors: bool,
    witness: RaceWitness,
}

impl Observer for TrialObservers {
    fn ignored_reads(&self, slot: usize) -> ObjectSet {
        let unchecked =
            if self.looks_for_errors { self.checkers.ignored_reads(slot) } else { ObjectSet::ALL };
        unchecked.common_with(self.witness.ignored_reads(slot))
    }

    fn on(&mut self, event: &Event) -> bool {
        if self.looks_for_errors {
            self.checkers.on(event);
        } else {
            self.checkers.profile.on(event);
        }
        self.witness.on(event)
    }
}

impl TrialRun {
    pub fn new(code: Rc<Code>, order: TrialOrder) -> Self {
        let settings = Settings { has_steady_clocks: true, ..order.config.settings() };
        let machine = Machine::new(code.clone(), settings);
        let observers = TrialObservers {
            checkers: Checkers::new(&machine),
            looks_for_errors: order.looks_for_errors,
            witness: RaceWitness::new(code, order.races),
        };
        Self { machine, launch: order.launch as usize, observers }
    }

    /// Works on, and at the end gives the outcome.
    pub fn advance(&mut self, work: u64) -> Option<TrialOutcome> {
        self.machine.run(work, &mut self.observers);
        if !self.machine.is_over() {
            return None;
        }

        let report = Report::of_run(&self.machine, &mut self.observers.checkers);
        let lines = report.stdout.lines().map(|line| FxBuildHasher.hash_one(line));
        Some(TrialOutcome {
            output_digest: lines.fold(0, u64::wrapping_add),
            exit_code: report.exit_code,
            is_aborted: self.machine.aborted_grid().is_some(),
            has_error: report.has_error(),
            launch: report.launches.into_iter().nth(self.launch),
            testimonies: self.observers.witness.testimonies(),
            work: self.machine.work,
        })
    }
}
