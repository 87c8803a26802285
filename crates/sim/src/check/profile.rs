//! Counts what each launch and each source line did, as a profiler would.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use strum::{EnumCount, VariantArray};
use warpscope_lang::source::FileId;

use crate::code::{Code, Opcode, Pc, Unit};
use crate::device::traffic::{BANK_BYTES, BANKS};
use crate::device::{Launch, Stall};
use crate::event::{AccessKind, Event, Issue, Traffic};
use crate::explain::count;
use crate::gpu::{Gpu, WARP_SIZE};

/// Later launches keep their totals, but not their lines.
const MAX_LAUNCHES_WITH_LINES: usize = 2000;

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// Named as in the JSON report.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub struct Counters {
            $($(#[$doc])* pub $name: u64,)*
            /// Warp cycles spent waiting to issue, by [`Stall`].
            pub stall_cycles: [u64; Stall::COUNT],
        }

        impl Counters {
            fn add(&mut self, other: &Self) {
                $(self.$name += other.$name;)*
                self.stall_cycles.iter_mut().zip(other.stall_cycles).for_each(|(sum, more)| *sum += more);
            }
        }
    };
}

counters! {
    global_load_requests,
    global_load_sectors,
    global_store_requests,
    global_store_sectors,
    shared_load_wavefronts,
    shared_store_wavefronts,
    /// Wavefronts beyond the fewest that so many bytes need.
    bank_conflicts,
    warp_instructions,
    thread_instructions,
    branches,
    divergent_branches,
    /// Cycles for which instructions kept their schedulers busy.
    issue_cycles,
}

impl Counters {
    /// The mean share of a warp's lanes that are active.
    pub fn simd_efficiency(&self) -> Option<f32> {
        ratio(self.thread_instructions, self.warp_instructions * WARP_SIZE as u64)
    }

    pub fn sectors_per_request(&self) -> Option<f32> {
        ratio(
            self.global_load_sectors + self.global_store_sectors,
            self.global_load_requests + self.global_store_requests,
        )
    }

    /// All the cycles that warps spent here, issuing or waiting.
    pub fn warp_cycles(&self) -> u64 {
        self.issue_cycles + self.stall_cycles.iter().sum::<u64>()
    }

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
        if traffic.wavefronts > 1 {
            self.bank_conflicts +=
                u64::from(traffic.wavefronts.saturating_sub(traffic.fewest_wavefronts()));
        }
    }
}

impl Traffic {
    pub fn fewest_wavefronts(&self) -> u32 {
        (self.lanes.count_ones() * self.width).div_ceil(BANKS * BANK_BYTES)
    }
}

fn ratio(part: u64, whole: u64) -> Option<f32> {
    (whole > 0).then(|| (part as f64 / whole as f64) as f32)
}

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
    /// The launches that have started.
    pub launches: Vec<LaunchRecord>,
    /// For the running launch: each instruction's counts, and when each SM last issued.
    by_instruction: Vec<Counters>,
    busy_until: Vec<u64>,
    /// The instructions that have been counted, so that a launch need not look at all of them.
    counted: Vec<Pc>,
    is_counted: Vec<bool>,
}

impl Profile {
    pub fn new(code: Rc<Code>) -> Self {
        let by_instruction = vec![Counters::default(); code.instrs.len()];
        Self {
            is_counted: vec![false; code.instrs.len()],
            code,
            launches: Vec::new(),
            by_instruction,
            busy_until: Vec::new(),
            counted: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn on(&mut self, event: &Event) {
        match event {
            Event::Issued(issue) => self.issue(issue),
            Event::Traffic(traffic) => {
                self.by_instruction[traffic.pc as usize].add_traffic(traffic)
            }
            Event::LaunchStarted { launch, .. } => {
                for pc in self.counted.drain(..) {
                    (self.by_instruction[pc as usize], self.is_counted[pc as usize]) =
                        Default::default();
                }
                self.busy_until.clear();
                self.launches.push(LaunchRecord {
                    launch: Rc::clone(launch),
                    cycles: 0,
                    counters: Counters::default(),
                    sm_cycles: 0,
                    instructions: Vec::new(),
                });
            }
            Event::BlockStarted { block, .. } => {
                self.busy_until.resize(self.busy_until.len().max(block.common.sm + 1), 0)
            }
            Event::LaunchEnded { cycles, .. } => {
                self.add_up();
                self.launches.last_mut().into_iter().for_each(|record| record.cycles = *cycles);
            }
            _ => {}
        }
    }

    #[inline(always)]
    fn issue(&mut self, issue: &Issue) {
        let (instr, counters) = (issue.instr, &mut self.by_instruction[issue.user_pc as usize]);

        if !self.is_counted[issue.user_pc as usize] {
            self.is_counted[issue.user_pc as usize] = true;
            self.counted.push(issue.user_pc);
        }

        counters.stall_cycles[issue.stall as usize] += issue.ready_at - issue.waiting_since;
        counters.stall_cycles[Stall::NotSelected as usize] +=
            issue.cycle.saturating_sub(issue.ready_at);
        if instr.unit == Unit::Free {
            return;
        }
        counters.issue_cycles += issue.slots;
        counters.warp_instructions += 1;
        counters.thread_instructions +=
            if issue.mask == u32::MAX { WARP_SIZE as u64 } else { issue.mask.count_ones().into() };
        if instr.is_branch() || instr.opcode == Opcode::Switch {
            counters.branches += 1;
            counters.divergent_branches += u64::from(issue.taken != 0 && issue.taken != issue.mask);
        }
        self.busy_until[issue.block.common.sm] = issue.cycle + 1;
    }

    /// Brings the last launch's record up to date, whether or not it has ended.
    pub fn add_up(&mut self) {
        let keeps_lines = self.launches.len() <= MAX_LAUNCHES_WITH_LINES;
        let Some(record) = self.launches.last_mut() else { return };
        let instructions = self.counted.iter().map(|&pc| (pc, self.by_instruction[pc as usize]));
        record.counters = Counters::default();
        instructions.clone().for_each(|(_, counters)| record.counters.add(&counters));
        record.instructions = instructions
            .filter(|(pc, _)| keeps_lines && !self.code.span(*pc).is_builtin())
            .collect();
        record.sm_cycles = self.busy_until.iter().sum();
        record.cycles = self.busy_until.iter().copied().fold(record.cycles, u64::max);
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
