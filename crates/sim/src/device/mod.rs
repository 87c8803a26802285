//! The GPU: a queue of launches, of which one at a time runs on the SMs.

mod access;
mod barrier;
mod block;
mod calendar;
mod collective;

mod execute;
mod grid;
mod habit;
mod inspect;
mod lasting;
mod launch;
mod library;
mod locals;
mod managed;
mod paths;
mod pattern;
mod queue;
mod quick_access;
mod reporting;
mod rows;
mod sample;

mod sm;
mod spin;
mod streams;
mod stretch;
mod stuck;
pub mod traffic;
mod turn;

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;
pub use warpscope_timing::{Issue, Stall};

pub use self::block::{Block, Warp};
pub use self::grid::{Grid, GridOutcome};

pub(crate) use self::lasting::PersistentState;
pub(crate) use self::lasting::{CompiledKernel, KernelPlans};
pub use self::launch::{Dim3, Launch};
pub use self::library::LaunchParent;
pub use self::paths::{Path, PathWait, Paths};
pub use self::queue::{LaunchCost, LaunchPlacement, QueuedCommand};
pub use self::sample::Companion;
pub use self::streams::{Stream, StreamClock, StreamResource, Streams, WorkId};
pub use self::stuck::why_waiting;
pub use self::turn::ExecutedInstruction;
use crate::code::Pc;
use crate::error::CudaError;
pub use crate::finding::WaitChainEntry;

/// The GPU, with the launch that is running and the work that waits.
#[derive(Clone, Default)]
pub struct Device {
    pub queue: VecDeque<QueuedCommand>,
    pub running: Option<Box<Grid>>,
    /// The last launch as it was when it failed, to be looked at.
    pub aborted: Option<Box<Grid>>,
    /// A launch for another back end to take.
    pub external: Option<Rc<Launch>>,
    pub launches_started: u32,
    /// The stream of the latest launch by the host.
    host_stream: Stream,
    pub(crate) plans: KernelPlans,
    /// `None` before the first launch, and while one has it.
    pub(crate) lasting: Option<PersistentState>,
    pub streams: Streams,
    /// Where each event was last recorded.
    pub events: FxHashMap<u64, StreamClock>,
    pub printed: KernelOutput,
    /// The error of a kernel that was aborted. Every later call returns it.
    pub failure: Option<CudaError>,
}

/// What kernels have printed, held back until the host synchronises.
#[derive(Clone, Default)]
pub struct KernelOutput {
    pub text: Vec<u8>,
    /// The first `printf` in the buffer, and its launch.
    pub first: Option<[Pc; 2]>,
}

impl Device {
    pub fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.running.is_none()
    }
}
