//! Picks the one thing that limits a launch.

use serde::{Deserialize, Serialize};

use super::{BusyShares, LaunchEvidence};
use crate::device::Stall;
use crate::gpu::LAUNCH_OVERHEAD_NS;

/// A part that is busy for this share of the cycles limits the launch.
const SATURATED: f32 = 0.5;
/// Starting blocks goes on beside their work, so it limits only if it takes most of the time.
const MOSTLY: f32 = 0.75;
/// With fewer of the warp slots in use, or of the lanes active, that is worth fixing first.
const LOW_OCCUPANCY: f32 = 0.3;
const LOW_SIMD_EFFICIENCY: f32 = 0.6;

/// What keeps a launch from being faster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum SpeedLimit {
    #[default]
    LaunchOverhead,
    FewBlocks,
    SmallBlocks,
    Occupancy,
    MemoryLatency,
    ArithmeticLatency,
    Barriers,
    Dram,
    L2,
    L1,
    Uncoalesced,
    SharedMemory,
    BankConflicts,
    ConstantMemory,
    Atomics,
    Bus,
    Arithmetic,
    Doubles,
    TensorCores,
    SpecialFunctions,
    Divergence,
}

/// One part of the GPU, and the share of the cycles for which it is busy.
#[derive(Clone, Copy)]
pub(super) struct BusyPart {
    /// What limits a launch that saturates this part.
    pub limit: SpeedLimit,
    pub name: &'static str,
    pub share: f32,
}

impl BusyShares {
    /// Shared memory and L1 use the same banks, so their shares add up.
    pub(super) fn banks(&self) -> f32 {
        (self.shared + self.l1).min(1.0)
    }

    pub(super) fn busiest(&self) -> BusyPart {
        let part = |limit, name, share| BusyPart { limit, name, share };
        let parts = [
            part(SpeedLimit::Arithmetic, "the schedulers", self.schedulers),
            part(SpeedLimit::Arithmetic, "the float units", self.floats),
            part(SpeedLimit::Arithmetic, "the integer units", self.integers),
            part(SpeedLimit::Arithmetic, "the units for halves", self.halves),
            part(SpeedLimit::TensorCores, "the tensor cores", self.tensor_cores),
            part(SpeedLimit::Doubles, "the units for doubles", self.doubles),
            part(
                SpeedLimit::SpecialFunctions,
                "the special function units",
                self.special_functions,
            ),
            if self.shared > self.l1 {
                part(SpeedLimit::SharedMemory, "the banks of shared memory and L1", self.banks())
            } else {
                part(SpeedLimit::L1, "L1", self.banks())
            },
            part(SpeedLimit::ConstantMemory, "the constant cache", self.constant),
            part(SpeedLimit::L2, "L2", self.l2),
            part(SpeedLimit::Dram, "DRAM", self.dram),
            part(SpeedLimit::Atomics, "an atomic unit in L2", self.atomics),
            part(SpeedLimit::Bus, "the bus to the host", self.bus),
        ];
        parts
            .into_iter()
            .fold(parts[0], |most, part| if part.share > most.share { part } else { most })
    }
}

impl SpeedLimit {
    pub(super) fn of(busy: &BusyShares, evidence: &LaunchEvidence) -> Self {
        let busiest = busy.busiest();
        if 2 * evidence.gpu.nanoseconds(evidence.cycles) < LAUNCH_OVERHEAD_NS {
            Self::LaunchOverhead
        } else if busiest.share >= SATURATED {
            busiest.limit.or_its_waste(evidence)
        } else {
            Self::of_idle_gpu(evidence)
        }
    }

    /// A part may be busy with work that better code would not give it.
    fn or_its_waste(self, evidence: &LaunchEvidence) -> Self {
        let efficiency = evidence.counters.simd_efficiency().unwrap_or(1.0);
        match self {
            Self::Dram | Self::L2 | Self::L1 if evidence.scatters_most() => Self::Uncoalesced,
            Self::SharedMemory if evidence.conflicts_much() => Self::BankConflicts,
            Self::SharedMemory if evidence.has_mostly_shared_atomics() => Self::Atomics,
            Self::Arithmetic if efficiency < LOW_SIMD_EFFICIENCY => Self::Divergence,
            _ => self,
        }
    }

    fn of_idle_gpu(evidence: &LaunchEvidence) -> Self {
        let LaunchEvidence { launch, gpu, .. } = evidence;
        let blocks = launch.grid.volume();
        let blocks_per_sm = blocks.div_ceil(gpu.sms.into());
        let warps_per_sm = blocks_per_sm.saturating_mul(launch.warps_per_block() as u64);
        let dispatch_cycles = blocks_per_sm.saturating_mul(gpu.dispatch_cycles.into());

        if dispatch_cycles as f32 >= MOSTLY * evidence.cycles as f32 {
            Self::SmallBlocks
        } else if blocks < gpu.sms.into()
            || (warps_per_sm as f32) < LOW_OCCUPANCY * gpu.warps_per_sm as f32
        {
            Self::FewBlocks
        } else if launch.occupancy.occupancy < LOW_OCCUPANCY {
            Self::Occupancy
        } else {
            match evidence.longest_stall() {
                Stall::Barrier => Self::Barriers,
                Stall::LongScoreboard | Stall::Throttle | Stall::Membar => Self::MemoryLatency,
                Stall::ShortScoreboard
                | Stall::Wait
                | Stall::BranchResolving
                | Stall::NotSelected
                | Stall::PipeThrottle => Self::ArithmeticLatency,
            }
        }
    }

    /// The usual cure.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::LaunchOverhead => "Give each launch more work, or fuse several kernels into one.",
            Self::FewBlocks => "Use a larger problem, or spread this one over more threads.",
            Self::SmallBlocks => "Give each block more to do: more threads, or a grid-stride loop.",
            Self::Occupancy => "Choose a block size, or less of that resource, so that more fit.",
            Self::MemoryLatency => "Let each thread have several loads on their way at once.",
            Self::ArithmeticLatency => "Give each thread several independent results to work on.",
            Self::Barriers => "Do more between barriers, or finish with shuffles within a warp.",
            Self::Dram => {
                "Move fewer bytes: reuse what is loaded, fuse kernels, or narrow the types."
            }
            Self::L2 => "Load what a block needs once, into shared memory.",
            Self::L1 => "Load each value once, into shared memory or a register, and reuse it.",
            Self::Uncoalesced => "Let neighbouring lanes use neighbouring addresses.",
            Self::SharedMemory => {
                "Keep more in registers, so that each load serves several results."
            }
            Self::BankConflicts => "Pad each row by one element, or change the index.",
            Self::ConstantMemory => {
                "Let all lanes read one address, or move the table to shared memory."
            }
            Self::Atomics => "Combine values within each warp or block first, and update once.",
            Self::Bus => "Copy the data to the GPU's own memory first.",
            Self::Arithmetic => {
                "Only fewer instructions help: hoist, simplify, or use tensor cores."
            }
            Self::TensorCores => {
                "Only narrower numbers or fewer products help: this is the fastest unit."
            }
            Self::Doubles => "Use `float` where it will do, and write `1.0f` for `1.0`.",
            Self::SpecialFunctions => {
                "Compute each function, division or conversion once, and reuse it."
            }
            Self::Divergence => "Give neighbouring threads the same path and about as many rounds.",
        }
    }
}
