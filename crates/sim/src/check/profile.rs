//! Reads each launch's counters, and adds them up by source line, as a profiler would.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use strum::VariantArray;
use warpscope_lang::source::FileId;
use warpscope_timing::{Counters, ratio};

use crate::code::{Code, Pc};

use crate::device::{Grid, Launch, Stall};
use crate::event::Event;
use crate::explain::count;
use crate::gpu::Gpu;
use crate::machine::Machine;

/// Later launches keep their totals, but not their lines.
const MAX_LAUNCHES_WITH_LINES: usize = 2000;
/// Later launches run and are checked, but not recorded, so that memory stays bounded.
const MAX_LAUNCHES: usize = 50_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineCost {
    pub line: u32,
    pub in_main_file: bool,
    pub text: String,
    pub counters: Counters,
}

pub struct LaunchRecord {
    pub launch: Rc<Launch>,
    pub cycles: u64,
    pub nanoseconds: u64,
    pub counters: Counters,
    /// The cycles for which each SM had a block, added up.
    sm_cycles: u64,
    instructions: Vec<(Pc, Counters)>,
}

impl LaunchRecord {
    pub fn achieved_occupancy(&self, gpu: &Gpu) -> f32 {
        ratio(self.counters.warp_cycles(), self.sm_cycles * u64::from(gpu.warps_per_sm))
            .unwrap_or(0.0)
            .min(self.launch.occupancy.occupancy)
    }

    pub fn scheduler_use(&self, gpu: &Gpu) -> f32 {
        ratio(self.counters.issue_cycles, self.sm_cycles * u64::from(gpu.schedulers_per_sm))
            .unwrap_or(0.0)
            .min(1.0)
    }

    pub fn lines(&self, code: &Code) -> Vec<LineCost> {
        let mut lines = BTreeMap::<(FileId, u32), Counters>::new();
        for (pc, counters) in &self.instructions {
            lines.entry((code.span(*pc).file, code.line(*pc))).or_default().add(counters);
        }
        let cost = |((file, line), counters): ((FileId, u32), Counters)| {
            let text =
                code.sources.file(file).text.lines().nth(line as usize - 1).unwrap_or_default();
            LineCost {
                line,
                in_main_file: file == FileId::MAIN,
                text: text.trim().chars().take(80).collect(),
                counters,
            }
        };
        lines.into_iter().filter(|(_, counters)| counters.warp_instructions > 0).map(cost).collect()
    }
}

pub struct Profile {
    code: Rc<Code>,
    gpu: Gpu,
    /// The launches that have started.
    pub launches: Vec<LaunchRecord>,
}

impl Profile {
    pub fn new(code: Rc<Code>, gpu: Gpu) -> Self {
        Self { code, gpu, launches: Vec::new() }
    }

    #[inline(always)]
    pub fn on(&mut self, event: &Event) {
        match event {
            Event::LaunchStarted { .. } if self.launches.len() == MAX_LAUNCHES => {}
            Event::LaunchStarted { launch, .. } => self.launches.push(LaunchRecord {
                launch: Rc::clone(launch),
                cycles: 0,
                nanoseconds: 0,
                counters: Counters::default(),
                sm_cycles: 0,
                instructions: Vec::new(),
            }),
            Event::LaunchEnded(grid) => self.read(grid),
            _ => {}
        }
    }

    /// Brings the record of a launch that is still running up to date.
    pub fn catch_up(&mut self, machine: &Machine) {
        machine.device.running.iter().for_each(|grid| self.read(grid));
    }

    fn read(&mut self, grid: &Grid) {
        let keeps_lines = self.launches.len() <= MAX_LAUNCHES_WITH_LINES;
        let is_own = |record: &&mut LaunchRecord| record.launch.index == grid.setup.launch.index;
        let Some(record) = self.launches.last_mut().filter(is_own) else { return };
        (record.counters, record.instructions) = Default::default();
        for (pc, counters) in grid.counters() {
            record.counters.add(&counters);
            if keeps_lines && !self.code.span(pc).is_builtin() {
                record.instructions.push((pc, counters));
            }
        }
        record.sm_cycles = grid.sms.iter().map(|sm| sm.busy_until).sum();
        record.cycles = grid.cycles();
        record.nanoseconds = grid.nanoseconds(&self.gpu) + grid.across.managed_pages.migration_ns;
    }
}

/// The line where warps spend most time, and a sentence on why.
pub fn worst_line(lines: &[LineCost]) -> Option<(u32, String)> {
    let LineCost { line, counters, .. } =
        lines.iter().max_by_key(|line| line.counters.warp_cycles())?;
    let share =
        ratio(counters.warp_cycles(), lines.iter().map(|line| line.counters.warp_cycles()).sum())?;
    let (stall, cycles) =
        Stall::VARIANTS.iter().zip(counters.stall_cycles).max_by_key(|&(_, cycles)| cycles)?;
    let mostly =
        if cycles > counters.issue_cycles { stall.describe() } else { "issuing instructions" };
    let mut sentence = format!(
        "Line {line} costs most: warps spend {:.0}% of their time there, mostly {mostly}.",
        100.0 * share
    );
    // A load's cost shows where its value is used, so the cause may be on another line.
    let most = |key: &dyn Fn(&Counters) -> u64| {
        lines.iter().max_by_key(|line| key(&line.counters)).filter(|line| key(&line.counters) > 0)
    };
    let scattered = most(&|it| {
        (it.global_load_sectors + it.global_store_sectors)
            * u64::from(it.sectors_per_request() > Some(16.0))
    });
    if let Some(LineCost { line, counters, .. }) = most(&|it| it.bank_conflicts) {
        sentence +=
            &format!(" Line {line} has {}.", count(counters.bank_conflicts, "bank conflict"));
    } else if let Some(LineCost { line, counters, .. }) = scattered {
        sentence += &format!(
            " Line {line} is not coalesced: it moves {:.0} sectors per request.",
            counters.sectors_per_request()?
        );
    } else if let Some(efficiency) =
        counters.simd_efficiency().filter(|&efficiency| efficiency < 0.7)
    {
        sentence += &format!(" Only {:.0}% of the lanes are active there.", 100.0 * efficiency);
    }
    Some((*line, sentence))
}
