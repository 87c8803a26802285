//! Why a warp waits, and until when.

use serde::{Deserialize, Serialize};
use strum::{EnumCount, FromRepr, VariantArray};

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
    EnumCount,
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
    /// For a pipe that other warps keep busy, such as that of doubles or special functions.
    PipeThrottle,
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
            Self::PipeThrottle => "waiting for a busy arithmetic unit",
        }
    }
}

/// A cycle and the reason for waiting until then, packed so that the later of two is their maximum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ReadyCycle(u64);

impl ReadyCycle {
    const STALL_BITS: u32 = 8;

    #[inline(always)]
    pub fn at(cycle: u64, stall: Stall) -> Self {
        Self(cycle << Self::STALL_BITS | stall as u64)
    }

    #[inline(always)]
    pub fn cycle(self) -> u64 {
        self.0 >> Self::STALL_BITS
    }

    #[inline(always)]
    pub fn stall(self) -> Stall {
        Stall::from_repr(self.0 as u8).unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn stall_index(self) -> usize {
        usize::from(self.0 as u8).min(Stall::COUNT - 1)
    }
}
