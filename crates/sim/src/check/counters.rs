//! Counts what each launch and each instruction did, as a profiler would.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::device::Launch;
use crate::event::{AccessKind, Event, Traffic};

/// Named as in the JSON report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counters {
    pub global_load_requests: u64,
    pub global_load_sectors: u64,
    pub global_store_requests: u64,
    pub global_store_sectors: u64,
    pub shared_load_wavefronts: u64,
    pub shared_store_wavefronts: u64,
    pub warp_instructions: u64,
    pub thread_instructions: u64,
}

impl Counters {
    fn add_traffic(&mut self, traffic: &Traffic) {
        let (requests, sectors, wavefronts) = match traffic.kind {
            AccessKind::Read => (
                &mut self.global_load_requests,
                &mut self.global_load_sectors,
                &mut self.shared_load_wavefronts,
            ),
            AccessKind::Write => (
                &mut self.global_store_requests,
                &mut self.global_store_sectors,
                &mut self.shared_store_wavefronts,
            ),
            AccessKind::Atomic(_) => return,
        };
        *requests += u64::from(traffic.sectors > 0);
        *sectors += u64::from(traffic.sectors);
        *wavefronts += u64::from(traffic.wavefronts);
    }
}

pub struct LaunchRecord {
    pub launch: Rc<Launch>,
    pub cycles: u64,
    pub counters: Counters,
}

/// The launches that have started.
#[derive(Default)]
pub struct Profile {
    pub launches: Vec<LaunchRecord>,
}

impl Profile {
    #[inline(always)]
    pub fn on(&mut self, event: &Event) {
        if let Event::LaunchStarted { launch, .. } = event {
            self.launches.push(LaunchRecord {
                launch: Rc::clone(launch),
                cycles: 0,
                counters: Counters::default(),
            });
        }
        let Some(record) = self.launches.last_mut() else { return };
        match event {
            Event::Issued(issue) => {
                record.counters.warp_instructions += 1;
                record.counters.thread_instructions += u64::from(issue.mask.count_ones());
                record.cycles = record.cycles.max(issue.cycle + 1);
            }
            Event::Traffic(traffic) => record.counters.add_traffic(traffic),
            Event::LaunchEnded { cycles, .. } => record.cycles = *cycles,
            _ => {}
        }
    }
}
