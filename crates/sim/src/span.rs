//! Stretches of the program's modelled time, for its timeline.

use serde::{Deserialize, Serialize};

use crate::code::Pc;

/// What the host or the GPU is doing during a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SpanTask {
    /// The host is in a call of the runtime.
    Call,
    Launch(u32),
    /// Managed pages move to the GPU for this launch.
    Migration(u32),
    Upload,
    Download,
    /// A copy or a fill that does not cross the bus.
    InMemory,
}

/// One bar of the timeline.
#[derive(Clone, Copy, Debug)]
pub struct TimeSpan {
    pub task: SpanTask,
    /// The host's call, if that is known.
    pub pc: Option<Pc>,
    pub stream: u32,
    pub start_ns: u64,
    pub end_ns: u64,
    pub bytes: u64,
}

impl TimeSpan {
    /// A span that has taken no time yet.
    pub fn starting(task: SpanTask, stream: u32, start_ns: u64) -> Self {
        Self { task, pc: None, stream, start_ns, end_ns: start_ns, bytes: 0 }
    }
}
