//! The observers that every first run has. A replay goes without them.

mod findings;
mod host_races;
mod lines;
mod profile;
mod race;

use std::rc::Rc;

pub use warpscope_timing::Counters;

pub use self::findings::Findings;
use self::host_races::HostRaces;
pub use self::profile::{LaunchRecord, LineCost, MAX_SPANS, Profile, worst_line};
use self::race::RaceChecker;
use crate::event::{Event, ObjectSet, Observer};
use crate::machine::Machine;

/// All checkers and the profile, as one observer.
pub struct Checkers {
    pub findings: Findings,
    pub profile: Profile,
    races: RaceChecker,
    host_races: HostRaces,
}

impl Checkers {
    pub fn new(machine: &Machine) -> Self {
        let code = || Rc::clone(&machine.code);
        Self {
            findings: Findings::new(code()),
            profile: Profile::new(code(), machine.settings.gpu),
            races: RaceChecker::new(code(), &machine.settings),
            host_races: HostRaces::new(code()),
        }
    }
}

impl Observer for Checkers {
    #[inline(always)]
    fn on(&mut self, event: &Event) -> bool {
        self.profile.on(event);
        self.races.on(event, &mut self.findings);
        self.host_races.on(event, &mut self.findings);
        match event {
            Event::Fault(fault) => self.findings.add(fault),
            Event::LaunchStarted { launch, .. } => self.findings.launch_pc = launch.pc,
            _ => {}
        }
        false
    }

    #[inline(always)]
    fn ignored_reads(&self, slot: usize) -> ObjectSet {
        let harmless = self.races.harmless_reads(slot);
        let heap = if self.host_races.minds_kernel() { 0 } else { harmless.heap };
        ObjectSet { heap, ..harmless }
    }
}
