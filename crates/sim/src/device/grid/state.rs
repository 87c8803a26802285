//! What changes as a launch runs, and how an instruction reaches it.

use warpscope_timing::{MemorySystem, Tally};

use super::{GridOutcome, LaunchSetup};
use crate::code::Code;
use crate::device::KernelOutput;
use crate::device::habit::Habits;
use crate::device::library::ChildLaunches;
use crate::device::managed::ManagedPages;
use crate::device::pattern::Patterns;
use crate::event::Observer;
use crate::memory::Heap;
use crate::random::Random;
use crate::settings::Settings;

/// Work is counted in host instructions. A timed warp's instruction takes about as long as this
/// many of them.
pub const TIMED_WORK: u64 = 16;
/// The work of one instruction of a warp that is not timed.
pub const UNTIMED_WORK: u64 = 4;

/// What the SMs of a launch share.
#[derive(Clone)]
pub struct GridState {
    pub started_blocks: u64,
    pub finished_blocks: u64,
    /// Changes whenever anything happens that a spinning thread could notice.
    pub progress: u64,
    pub random: Random,

    pub memory: MemorySystem,
    pub tally: Tally,
    pub patterns: Patterns,
    pub habits: Habits,
    pub managed_pages: ManagedPages,
    pub children: ChildLaunches,

    /// The instructions of bytecode that have run.
    pub issued: u64,
    /// The instructions that were timed, in this launch and the earlier ones.
    pub timed_instructions: u64,
    /// The work that the launch has done so far.
    pub work: u64,
    /// The work at which the current slice ends.
    pub work_allowed: u64,
    /// The size of the pages of locals that the resident warps have touched.
    pub local_bytes: u64,
    /// Fences and library calls, which are slow to simulate, weighed by how slow.
    pub effort: u64,
    /// In a long launch, warps take longer turns, and execution runs ahead of timing.
    pub is_long: bool,
}

impl GridState {
    #[inline(always)]
    pub fn work_left(&self) -> u64 {
        self.work_allowed.saturating_sub(self.work)
    }
}

/// Everything that an instruction can reach beyond its own SM.
pub struct GridContext<'a> {
    pub code: &'a Code,
    pub settings: &'a Settings,
    pub setup: &'a LaunchSetup,
    pub grid: &'a mut GridState,
    pub heap: &'a mut Heap,
    pub printed: &'a mut KernelOutput,
    pub observer: &'a mut dyn Observer,
    /// The observer follows the SM that is running.
    pub is_followed: bool,
    /// Set to end [`Grid::advance`](super::Grid::advance) after the current instruction.
    pub outcome: Option<GridOutcome>,
}

impl GridContext<'_> {
    /// Whether some block of the grid has yet to be dealt to an SM.
    #[inline(always)]
    pub fn has_waiting_blocks(&self) -> bool {
        self.grid.started_blocks < self.setup.launch.grid.volume()
    }
}
