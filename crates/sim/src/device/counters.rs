//! The GPU's performance counters, kept for each instruction of a launch.

use serde::{Deserialize, Serialize};
use strum::EnumCount;

use super::table::Table;
use super::timing::{Ready, Stall};
use super::traffic::{BANK_BYTES, BANKS};
use crate::code::Pc;
use crate::event::{AccessKind, Traffic};
use crate::gpu::WARP_SIZE;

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
            pub(crate) fn add(&mut self, other: &Self) {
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

    #[inline(always)]
    pub(super) fn add_branch(&mut self, diverges: bool) {
        self.branches += 1;
        self.divergent_branches += u64::from(diverges);
    }

    #[inline(always)]
    pub(super) fn add_traffic(&mut self, traffic: &Traffic) {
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

pub fn ratio(part: u64, whole: u64) -> Option<f32> {
    (whole > 0).then(|| (part as f64 / whole as f64) as f32)
}

/// The counters of one instruction. Most issues take one cycle and have all lanes, so only the
/// exceptions to that are counted.
#[derive(Clone, Default)]
pub struct Entry {
    pub counters: Counters,
    extra_cycles: u64,
    idle_lanes: u64,
}

impl Entry {
    #[inline(always)]
    pub fn add_issue(&mut self, mask: u32, since: u64, ready: Ready, cycle: u64, slots: u64) {
        self.counters.stall_cycles[ready.stall() as usize] += ready.cycle() - since;
        match slots {
            1 => {}
            0 => return,
            _ => self.extra_cycles += slots - 1,
        }
        self.counters.stall_cycles[Stall::NotSelected as usize] += cycle - ready.cycle();
        self.counters.warp_instructions += 1;
        if mask != u32::MAX {
            self.idle_lanes += u64::from(mask.count_zeros());
        }
    }

    fn total(&self) -> Counters {
        let issues = self.counters.warp_instructions;
        Counters {
            issue_cycles: issues + self.extra_cycles,
            thread_instructions: issues * WARP_SIZE as u64 - self.idle_lanes,
            ..self.counters
        }
    }
}

pub type Tally = Table<Entry>;

impl Tally {
    /// The instructions that have run.
    pub fn used(&self) -> impl Iterator<Item = (Pc, Counters)> {
        let totals = self.iter().map(|(pc, entry)| (pc, entry.total()));
        totals.filter(|(_, counters)| counters.warp_cycles() > 0)
    }
}
