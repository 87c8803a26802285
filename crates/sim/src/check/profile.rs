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
use crate::explain::{capitalized, count};
use crate::gpu::Gpu;
use crate::machine::Machine;
use crate::span::{SpanTask, TimeSpan};
use crate::speed::{LaunchEvidence, Speed, scattered_access};

/// Later launches keep their totals, but not their lines.
const MAX_LAUNCHES_WITH_LINES: usize = 2000;
/// Later launches run and are checked, but not recorded, so that memory stays bounded.
const MAX_LAUNCHES: usize = 50_000;
/// The timeline ends after this many calls, copies and launches.
pub const MAX_SPANS: usize = 20_000;
const MAX_LINE_CHARACTERS: usize = 80;
/// A line is said to diverge if a smaller share of its lanes than this is active.
const DIVERGENT_EFFICIENCY: f32 = 0.7;

/// What one source line cost in one launch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineCost {
    pub line: u32,
    pub file: String,
    pub in_main_file: bool,
    pub text: String,
    pub counters: Counters,
    /// A clause on its worst access of global memory, if one is not coalesced.
    pub scattered: Option<String>,
}

/// What is kept of a launch once it has run.
pub struct LaunchRecord {
    pub launch: Rc<Launch>,
    pub cycles: u64,
    pub nanoseconds: u64,
    pub counters: Counters,
    pub speed: Speed,
    pub sampled_sms: Option<u32>,
    /// The cycles for which each SM had a block, added up.
    sm_cycles: u64,
    instructions: Vec<(Pc, Counters)>,
}

impl LaunchRecord {
    pub fn achieved_occupancy(&self, gpu: &Gpu) -> f32 {
        let warp_slot_cycles = self.sm_cycles * u64::from(gpu.warps_per_sm);
        let achieved = ratio(self.counters.warp_cycles(), warp_slot_cycles).unwrap_or(0.0);
        achieved.min(self.launch.occupancy.occupancy)
    }

    pub fn scheduler_use(&self, gpu: &Gpu) -> f32 {
        let scheduler_cycles = self.sm_cycles * u64::from(gpu.schedulers_per_sm);
        ratio(self.counters.issue_cycles, scheduler_cycles).unwrap_or(0.0).min(1.0)
    }

    pub fn lines(&self, code: &Code) -> Vec<LineCost> {
        let mut lines = BTreeMap::<(FileId, u32), Vec<(Pc, Counters)>>::new();
        for &(pc, counters) in &self.instructions {
            lines.entry((code.span(pc).file, code.line(pc))).or_default().push((pc, counters));
        }

        let cost = |((file, line), instructions): ((FileId, u32), Vec<(Pc, Counters)>)| {
            let mut counters = Counters::default();
            for (_, own) in &instructions {
                counters.add(own);
            }
            let text =
                code.sources.file(file).text.lines().nth(line as usize - 1).unwrap_or_default();
            LineCost {
                line,
                file: code.sources.file(file).name.clone(),
                scattered: scattered_access(code, &instructions).map(|(_, clause)| clause),
                in_main_file: file == FileId::MAIN,
                text: text.trim().chars().take(MAX_LINE_CHARACTERS).collect(),
                counters,
            }
        };
        lines.into_iter().map(cost).filter(|line| line.counters.warp_instructions > 0).collect()
    }
}

/// The observer that records launches and the timeline.
pub struct Profile {
    code: Rc<Code>,
    gpu: Gpu,
    /// The launches that have started.
    pub launches: Vec<LaunchRecord>,
    /// What the host and the GPU have spent their time on.
    pub spans: Vec<TimeSpan>,
}

impl Profile {
    pub fn new(code: Rc<Code>, gpu: Gpu) -> Self {
        Self { code, gpu, launches: Vec::new(), spans: Vec::new() }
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
                speed: Speed::default(),
                sampled_sms: None,
                sm_cycles: 0,
                instructions: Vec::new(),
            }),
            Event::LaunchEnded(grid) => self.read(grid),
            Event::Spent(span) if self.spans.len() < MAX_SPANS => self.keep(**span),
            _ => {}
        }
    }

    /// A launch's time is split into moving managed memory and running the kernel.
    #[inline(never)]
    fn keep(&mut self, mut span: TimeSpan) {
        if let SpanTask::Launch(index) = span.task
            && let Some(record) = self.launches.get(index as usize)
            && record.speed.migration_nanoseconds > 0
        {
            let end_ns = span.start_ns + record.speed.migration_nanoseconds;
            self.spans.push(TimeSpan { task: SpanTask::Migration(index), end_ns, ..span });
            span.start_ns = end_ns;
        }
        self.spans.push(span);
    }

    /// Brings the record of a launch that is still running up to date.
    pub fn catch_up(&mut self, machine: &Machine) {
        for grid in machine.device.running.iter() {
            self.read(grid);
        }
    }

    fn read(&mut self, grid: &Grid) {
        let keeps_lines = self.launches.len() <= MAX_LAUNCHES_WITH_LINES;
        let is_own = |record: &&mut LaunchRecord| record.launch.index == grid.setup.launch.index;
        let Some(record) = self.launches.last_mut().filter(is_own) else { return };

        record.counters = Counters::default();
        record.instructions = Vec::new();
        for (pc, counters) in grid.counters() {
            record.counters.add(&counters);
            if keeps_lines && !self.code.span(pc).is_builtin() {
                record.instructions.push((pc, counters));
            }
        }

        record.sampled_sms = grid.sampled_sms();
        record.sm_cycles = grid.sm_cycles();
        record.cycles = grid.cycles();
        let kernel_ns = grid.nanoseconds(&self.gpu);
        let migration_ns = grid.state.managed_pages.migration_ns;
        record.nanoseconds = kernel_ns + migration_ns;

        let evidence = LaunchEvidence {
            code: &self.code,
            gpu: &self.gpu,
            launch: &record.launch,
            cycles: record.cycles,
            usage: grid.usage(),
            counters: &record.counters,
            instructions: &record.instructions,
        };
        record.speed = Speed::new(&evidence, kernel_ns, migration_ns);
    }
}

impl LineCost {
    /// "line 7", with the file's name if it is a header.
    pub fn place(&self) -> String {
        if self.in_main_file {
            format!("line {}", self.line)
        } else {
            format!("line {} of {}", self.line, self.file)
        }
    }
}

/// The index of the line where warps spend most time, and a sentence on why.
pub fn worst_line(lines: &[LineCost]) -> Option<(usize, String)> {
    let index = (0..lines.len()).max_by_key(|&index| lines[index].counters.warp_cycles())?;
    let counters = &lines[index].counters;
    let all_cycles = lines.iter().map(|line| line.counters.warp_cycles()).sum();
    let share = ratio(counters.warp_cycles(), all_cycles)?;
    let (stall, cycles) =
        Stall::VARIANTS.iter().zip(counters.stall_cycles).max_by_key(|&(_, cycles)| cycles)?;
    let mostly =
        if cycles > counters.issue_cycles { stall.describe() } else { "issuing instructions" };
    let mut sentence = format!(
        "{} costs most: warps spend {:.0}% of their time there, mostly {mostly}.",
        capitalized(&lines[index].place()),
        100.0 * share
    );

    // A load's cost shows where its value is used, so the cause may be on another line.
    let most = |key: &dyn Fn(&LineCost) -> u64| {
        lines.iter().max_by_key(|line| key(line)).filter(|line| key(line) > 0)
    };
    let scattered = most(&|line| {
        let sectors = line.counters.global_load_sectors + line.counters.global_store_sectors;
        if line.scattered.is_some() { sectors } else { 0 }
    });
    if let Some(line) = most(&|line| line.counters.bank_conflicts) {
        let conflicts = count(line.counters.bank_conflicts, "bank conflict");
        sentence += &format!(" {} has {conflicts}.", capitalized(&line.place()));
    }
    if let Some(clause) = scattered.and_then(|line| line.scattered.as_ref()) {
        sentence += &format!(" {clause}.");
    }
    if let Some(efficiency) =
        counters.simd_efficiency().filter(|&efficiency| efficiency < DIVERGENT_EFFICIENCY)
    {
        let place = lines[index].place();
        sentence +=
            &format!(" Only {:.0}% of the lanes are active on {place}.", 100.0 * efficiency);
    }
    Some((index, sentence))
}
