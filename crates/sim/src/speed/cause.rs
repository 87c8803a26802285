//! Finds the line behind a limit, and says what it does.

use strum::VariantArray;
use warpscope_timing::{Counters, Usage, ratio};

use super::{BusyShares, SpeedLimit, share_text, time_text};
use crate::code::{Code, Instruction, Pc};
use crate::device::{Launch, Stall};
use crate::explain::{count, grouped};
use crate::gpu::{Gpu, LAUNCH_OVERHEAD_NS};

/// All that is known of a launch.
pub struct LaunchEvidence<'a> {
    pub code: &'a Code,
    pub gpu: &'a Gpu,
    pub launch: &'a Launch,
    pub cycles: u64,
    pub usage: Usage,
    pub counters: &'a Counters,
    /// The counters of each of the user's instructions.
    pub instructions: &'a [(Pc, Counters)],
}

/// The weight of one source line, and its heaviest instruction.
struct LineWeight {
    line: u32,
    total: u64,
    /// The instruction's own weight, and the instruction.
    heaviest: (u64, Pc),
}

fn sectors(counters: &Counters) -> u64 {
    counters.global_load_sectors + counters.global_store_sectors
}

fn wavefronts(counters: &Counters) -> u64 {
    counters.shared_load_wavefronts + counters.shared_store_wavefronts
}

/// The sectors that a full warp needs if its lanes use neighbouring elements.
fn fewest_sectors(code: &Code, pc: Pc) -> u8 {
    match code.instruction(pc) {
        Instruction::Load(load) => load.access.width,
        Instruction::Store(store) => store.access.width,
        _ => 4,
    }
}

fn scattered_sectors(code: &Code, pc: Pc, counters: &Counters) -> u64 {
    let threshold = 2.0 * f32::from(fewest_sectors(code, pc).max(4));
    let is_scattered = counters.sectors_per_request().is_some_and(|each| each >= threshold);
    if is_scattered { sectors(counters) } else { 0 }
}

/// The access that moves most sectors among those that are not coalesced, and a clause on it.
pub fn scattered_access(code: &Code, instructions: &[(Pc, Counters)]) -> Option<(Pc, String)> {
    let weight = |(pc, counters): &&(Pc, Counters)| scattered_sectors(code, *pc, counters);
    let (pc, counters) = instructions.iter().max_by_key(weight).filter(|most| weight(most) > 0)?;
    let clause = format!(
        "`{}` on {} is not coalesced: it moves {:.0} sectors per request where {} could do",
        code.quote(*pc),
        code.place(*pc),
        counters.sectors_per_request()?,
        fewest_sectors(code, *pc)
    );
    Some((*pc, clause))
}

impl LaunchEvidence<'_> {
    pub(super) fn scatters_most(&self) -> bool {
        let each = self.instructions.iter();
        let scattered: u64 = each.map(|(pc, own)| scattered_sectors(self.code, *pc, own)).sum();
        2 * scattered > sectors(self.counters)
    }

    pub(super) fn conflicts_much(&self) -> bool {
        3 * self.counters.bank_conflicts > self.usage.shared_passes
    }

    /// The counters leave atomics out, so atomics make the passes that the counters do not explain.
    pub(super) fn has_mostly_shared_atomics(&self) -> bool {
        2 * wavefronts(self.counters) < self.usage.shared_passes
    }

    /// The stall on which warps spend most time. Being ready but not selected does not count.
    pub(super) fn longest_stall(&self) -> Stall {
        let stalls = Stall::VARIANTS.iter().copied().filter(|&stall| stall != Stall::NotSelected);
        stalls.max_by_key(|&stall| self.counters.stall_cycles[stall as usize]).unwrap_or_default()
    }

    /// The share of the GPU's warp slots that the whole grid would fill.
    fn share_of_room(&self) -> f64 {
        let warps = self.launch.grid.volume() as f64 * self.launch.warps_per_block() as f64;
        warps / f64::from(self.gpu.sms * self.gpu.warps_per_sm)
    }

    /// The heaviest instruction of the heaviest line, unless none has any weight.
    fn heaviest(&self, weight: &dyn Fn(Pc, &Counters) -> u64) -> Option<Pc> {
        let mut lines: Vec<LineWeight> = Vec::new();
        for (pc, counters) in self.instructions {
            let line = self.code.line(*pc);
            let own = weight(*pc, counters);
            match lines.iter_mut().find(|known| known.line == line) {
                Some(known) => {
                    known.total += own;
                    known.heaviest = known.heaviest.max((own, *pc));
                }
                None if own > 0 => {
                    lines.push(LineWeight { line, total: own, heaviest: (own, *pc) })
                }
                None => {}
            }
        }
        let (_, pc) = lines.into_iter().max_by_key(|line| line.total)?.heaviest;
        Some(pc)
    }

    fn conflicting_access(&self) -> Option<(Pc, String)> {
        let pc = self.heaviest(&|_, counters| counters.bank_conflicts)?;
        let (_, counters) = self.instructions.iter().find(|(own, _)| *own == pc)?;
        let passes = wavefronts(counters);
        let times = ratio(passes, passes - counters.bank_conflicts)?;
        let clause = format!(
            "`{}` on {} has bank conflicts: it takes {} times the passes that it needs",
            self.code.quote(pc),
            self.code.place(pc),
            crate::format::general(times.into(), 2, true),
        );
        Some((pc, clause))
    }

    /// The instruction to blame, and one or two sentences.
    pub(super) fn explain(&self, limit: SpeedLimit, busy: &BusyShares) -> (Option<Pc>, String) {
        let (culprit, clause) = self.culprit(limit).unzip();
        let mut text = self.headline(limit, busy);
        if let Some(clause) = clause {
            text += &format!(", and {clause}");
        }
        text += ".";

        // Waste is worth knowing of even where something else is the limit.
        let waste = match limit {
            SpeedLimit::Uncoalesced | SpeedLimit::BankConflicts => None,
            _ if self.scatters_most() => scattered_access(self.code, self.instructions),
            _ if self.conflicts_much() => self.conflicting_access(),
            _ => None,
        };
        if let Some((_, clause)) = &waste {
            text += &format!(" Also, {clause}.");
        }
        (culprit.or(waste.map(|(pc, _)| pc)), text)
    }

    fn headline(&self, limit: SpeedLimit, busy: &BusyShares) -> String {
        let Self { launch, gpu, counters, .. } = self;
        let busiest = busy.busiest();
        let part = busiest.name;
        let share = share_text(busiest.share.into());
        let saturated = |subject: &str| {
            format!("{subject} is the limit: it keeps {part} busy in {share} of the cycles")
        };
        let waiting = |subject: &str| {
            let stall = self.longest_stall();
            let share = ratio(counters.stall_cycles[stall as usize], counters.warp_cycles());
            let share = share_text(share.unwrap_or(0.0).into());
            format!("{subject} the limit: warps spend {share} of their time {}", stall.describe())
        };
        let blocks = count(launch.grid.volume(), "block");
        let threads = count(launch.threads_per_block(), "thread");

        match limit {
            SpeedLimit::LaunchOverhead => format!(
                "The launch itself is the limit: starting any kernel takes {}, and this one works \
                 for only {}",
                time_text(LAUNCH_OVERHEAD_NS),
                time_text(gpu.nanoseconds(self.cycles))
            ),
            SpeedLimit::FewBlocks => format!(
                "Too few threads are the limit: {blocks} of {threads} can fill only {} of the \
                 room on {}",
                share_text(self.share_of_room()),
                count(gpu.sms, "SM")
            ),
            SpeedLimit::SmallBlocks => format!(
                "Starting blocks is the limit: an SM starts one every {} cycles, and these \
                 {blocks} of {threads} do too little to fill it",
                grouped(gpu.dispatch_cycles.into())
            ),
            SpeedLimit::Occupancy => format!(
                "Occupancy is the limit: an SM's {} let in only {}, too few to hide their waits",
                launch.occupancy.limited_by.first().map_or(String::new(), ToString::to_string),
                count(launch.occupancy.warps_per_sm, "warp")
            ),
            SpeedLimit::MemoryLatency => waiting("The latency of memory is"),
            SpeedLimit::ArithmeticLatency => waiting("Chains of dependent instructions are"),
            SpeedLimit::Barriers => waiting("Barriers are"),
            SpeedLimit::Dram | SpeedLimit::L2 | SpeedLimit::L1 => {
                format!("The kernel is memory-bound: {part} is busy in {share} of the cycles")
            }
            SpeedLimit::Arithmetic
            | SpeedLimit::Doubles
            | SpeedLimit::TensorCores
            | SpeedLimit::SpecialFunctions => {
                format!("The kernel is compute-bound: {part} are busy in {share} of the cycles")
            }
            SpeedLimit::Uncoalesced => saturated("Scattered access"),
            SpeedLimit::SharedMemory | SpeedLimit::BankConflicts => {
                format!("Shared memory is the limit: its banks are busy in {share} of the cycles")
            }
            SpeedLimit::ConstantMemory => saturated("Constant memory"),
            SpeedLimit::Atomics => saturated("Atomic updating"),
            SpeedLimit::Bus => saturated("Using the host's memory"),
            SpeedLimit::Divergence => format!(
                "Divergence is the limit: {part} are busy, but only {} of the lanes are active",
                share_text(counters.simd_efficiency().unwrap_or(0.0).into())
            ),
        }
    }

    fn culprit(&self, limit: SpeedLimit) -> Option<(Pc, String)> {
        let on_line = |weight: &dyn Fn(Pc, &Counters) -> u64, what: &str| {
            let pc = self.heaviest(weight)?;
            Some((pc, format!("{} {what}", self.code.place(pc))))
        };
        let stall = self.longest_stall() as usize;
        match limit {
            SpeedLimit::LaunchOverhead
            | SpeedLimit::FewBlocks
            | SpeedLimit::SmallBlocks
            | SpeedLimit::Occupancy
            | SpeedLimit::ConstantMemory => None,
            SpeedLimit::MemoryLatency | SpeedLimit::ArithmeticLatency | SpeedLimit::Barriers => {
                on_line(&|_, own| own.stall_cycles[stall], "waits most")
            }
            SpeedLimit::Dram | SpeedLimit::L2 | SpeedLimit::L1 | SpeedLimit::Bus => {
                on_line(&|_, own| sectors(own), "moves most bytes")
            }
            SpeedLimit::Uncoalesced => scattered_access(self.code, self.instructions),
            SpeedLimit::BankConflicts => self.conflicting_access(),
            SpeedLimit::SharedMemory => on_line(&|_, own| wavefronts(own), "uses them most"),
            SpeedLimit::Atomics => {
                let is_atomic = |pc| {
                    matches!(self.code.instruction(pc), Instruction::Update(_))
                        || self.code.quote(pc).starts_with("atomic")
                };
                on_line(&|pc, own| own.thread_instructions * u64::from(is_atomic(pc)), "makes most")
            }
            SpeedLimit::Arithmetic
            | SpeedLimit::Doubles
            | SpeedLimit::TensorCores
            | SpeedLimit::SpecialFunctions => on_line(&|_, own| own.issue_cycles, "issues most"),
            SpeedLimit::Divergence => {
                on_line(&|_, own| own.divergent_branches, "splits warps most often")
            }
        }
    }
}
