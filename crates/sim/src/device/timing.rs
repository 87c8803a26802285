//! The cycle model: what instructions cost, and when their results can be used.

use serde::{Deserialize, Serialize};
use strum::{FromRepr, VariantArray};

use crate::code::{Instruction, Reg, Role, Unit};
use crate::gpu::Gpu;

/// Why a warp does not issue, in Nsight Compute's terms.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    FromRepr,
    Serialize,
    Deserialize,
    VariantArray,
    strum::EnumCount,
)]
#[repr(u8)]
pub enum Stall {
    /// For the result of arithmetic.
    #[default]
    Wait,
    BranchResolving,
    /// For shared memory, a shuffle or a special function.
    ShortScoreboard,
    /// For global memory.
    LongScoreboard,
    /// For room in a memory queue.
    Throttle,
    Membar,
    Barrier,
    /// It is ready, but the scheduler picks another warp.
    NotSelected,
}

impl Stall {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Wait => "waiting for arithmetic",
            Self::BranchResolving => "waiting for a branch",
            Self::ShortScoreboard => "waiting for shared memory or a slow operation",
            Self::LongScoreboard => "waiting for global memory",
            Self::Throttle => "waiting for room in a memory queue",
            Self::Membar => "waiting for a fence",
            Self::Barrier => "at a barrier",
            Self::NotSelected => "ready, not picked",
        }
    }
}

/// A cycle and the reason for waiting until then, packed so that the later of two is their maximum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ready(u64);

impl Ready {
    #[inline(always)]
    pub fn at(cycle: u64, stall: Stall) -> Self {
        Self(cycle << 3 | stall as u64)
    }

    #[inline(always)]
    pub fn cycle(self) -> u64 {
        self.0 >> 3
    }

    /// When an instruction can issue. One that is free passes the wait for its operands on to its result.
    #[inline(always)]
    pub fn after(self, operands: Self, unit: Unit) -> Self {
        if unit == Unit::Free { self } else { self.max(operands) }
    }

    #[inline(always)]
    pub fn stall(self) -> Stall {
        Stall::from_repr(self.0 as u8 & 7).unwrap_or_default()
    }
}

/// When each register's value arrives. A warp stalls at the first use of a load, not at the load.
#[derive(Clone, Default)]
pub struct Scoreboard(Vec<Ready>);

impl Scoreboard {
    pub fn reset(&mut self, rows: usize) {
        self.0.clear();
        self.grow(rows);
    }

    pub fn grow(&mut self, rows: usize) {
        self.0.resize((rows + 1).max(self.0.len()), Ready::default());
    }

    /// Constants lie beyond the table. They share its last entry, which is always ready.
    #[inline(always)]
    pub fn operands(&self, instruction: &Instruction, base: u32) -> Ready {
        let last =
            self.0.len().checked_sub(1).unwrap_or_else(|| unreachable!("a warp has started"));
        let ready = |register: Reg| self.0[last.min((base + register.0) as usize)];
        let mut latest = Ready::default();
        instruction.for_each_operand(|role, rows| {
            if role != Role::Result && !matches!(instruction, Instruction::Call { .. }) {
                latest = latest.max(ready(rows.first));
            }
        });
        latest
    }

    /// A write by only some lanes leaves the register waiting for the others' values too.
    #[inline(always)]
    pub fn write(&mut self, instruction: &Instruction, base: u32, ready: Ready, all_lanes: bool) {
        for register in instruction.defs().iter() {
            if let Some(slot) = self.0.get_mut((base + register.0) as usize) {
                *slot = if all_lanes { ready } else { ready.max(*slot) };
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// Cycles for which the scheduler is busy.
    pub slots: u64,
    /// From issue to the result.
    pub result: Ready,
    /// From issue to the warp's next instruction.
    pub next: Ready,
}

impl Cost {
    #[inline(always)]
    pub fn starting_at(self, cycle: u64, operands: Ready) -> Self {
        let later = |ready: Ready| Ready(ready.0 + (cycle << 3));
        Self { result: later(self.result).max(operands), next: later(self.next), ..self }
    }
}

/// The cost of each [`Unit`], in multiples of the GPU's own latencies. The multiples follow
/// dependent chains of each operation, timed on an H100.
pub fn costs(gpu: &Gpu) -> [Cost; Unit::VARIANTS.len()] {
    let (step, shared) = (u64::from(gpu.arithmetic_latency), u64::from(gpu.shared_latency));
    let double = u64::from(gpu.double_cycles);
    let cost = |unit: &Unit| {
        let (slots, latency, stall) = match unit {
            Unit::Free => (0, 0, Stall::Wait),
            Unit::Arithmetic | Unit::Predicate | Unit::Branch | Unit::Memory | Unit::Sync => {
                (1, step, Stall::Wait)
            }
            Unit::Double => (double, (2 * step).max(double), Stall::Wait),
            Unit::Conversion => (4, 3 * step, Stall::ShortScoreboard),
            Unit::Special => (8, 10 * step, Stall::ShortScoreboard),
            Unit::Divide => (16, 16 * step, Stall::ShortScoreboard),
            Unit::Math => (20, 20 * step, Stall::ShortScoreboard),
            Unit::Shuffle => (1, shared, Stall::ShortScoreboard),
        };
        let next = match unit {
            Unit::Branch => Ready::at(2 * step, Stall::BranchResolving),
            Unit::Sync => Ready::at(3 * step, Stall::Barrier),
            _ => Ready::at(slots, Stall::Wait),
        };
        Cost { slots, result: Ready::at(latency, stall), next }
    };
    std::array::from_fn(|index| cost(&Unit::VARIANTS[index]))
}

/// Something that serves requests one after another. Time is kept in sixteenths of a cycle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pipe(u64);

impl Pipe {
    pub const CYCLE: u64 = 16;

    /// Queues work, and gives the cycle in which it is done.
    #[inline]
    pub fn serve(&mut self, cycle: u64, work: u64) -> u64 {
        self.0 = self.0.max(cycle * Self::CYCLE) + work;
        self.free_at()
    }

    pub fn free_at(self) -> u64 {
        self.0 / Self::CYCLE
    }
}

/// An SM's ways to memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pipes {
    pub shared: Pipe,
    pub global: Pipe,
}

/// The work that one sector is for an SM's pipe, when `sms` of them share the memory's bandwidth.
pub fn sector_work(gpu: &Gpu, sms: usize) -> u64 {
    // However few are busy, one SM moves at most two sectors in a cycle.
    let cycles = (32.0 * sms as f64 / gpu.bytes_per_cycle()).max(0.5);
    (cycles * Pipe::CYCLE as f64).round() as u64
}
