//! The observers that every first run has. A replay goes without them.

mod counters;
mod findings;

use std::rc::Rc;

pub use self::counters::{Counters, LaunchRecord, Profile};
pub use self::findings::Findings;
use crate::event::{Event, Observer};
use crate::machine::Machine;

pub struct Checkers {
    pub findings: Findings,
    pub profile: Profile,
}

impl Checkers {
    pub fn new(machine: &Machine) -> Self {
        Self { findings: Findings::new(Rc::clone(&machine.code)), profile: Profile::default() }
    }
}

impl Observer for Checkers {
    #[inline(always)]
    fn on(&mut self, event: &Event) -> bool {
        self.profile.on(event);
        if let Event::Fault(fault) = event {
            self.findings.add(fault);
        }
        false
    }
}
