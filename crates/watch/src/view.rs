//! What the page draws, as plain data.

use serde::{Deserialize, Serialize};
use warpscope_lang::ops::narrow_float::NarrowFloat;
use warpscope_sim::device::{Dim3, Stall};
use warpscope_sim::finding::{Moment, WarpId};

use super::fragments::FragmentView;
use super::{Anchor, Cell};
pub use crate::jobs::{LineRemarks, Schedule, ScheduleBar, data_view as arrays, flow_view as flow};

/// Makes each of these types plain data that a worker can send to the page.
macro_rules! data {
    ($($item:item)*) => { $(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] $item)* };
}

pub(crate) use data;

data! {
    /// The watched warp's run as a whole. It grows while the run is computed.
    pub struct Timeline {
        pub watch: WarpId,
        pub steps: u32,
        pub is_complete: bool,
        pub marks: Vec<TimelineMark>,
        pub launch_count: u32,
        pub launch: Option<LaunchShape>,
    }

    /// The watched launch: its kernel, its sizes and its length.
    pub struct LaunchShape {
        pub kernel: String,
        pub line: u32,
        pub grid: Dim3,
        pub block: Dim3,
        pub cycles: u64,
    }

    /// A step that stands out on the scrubber.
    pub struct TimelineMark {
        pub step: u32,
        pub cycle: u64,
        pub kind: MarkKind,
    }

    /// What a mark on the timeline stands for.
    #[derive(Copy)]
    pub enum MarkKind {
        Split,
        Barrier,
        Finding,
    }

    /// Consecutive steps.
    #[derive(Default)]
    pub struct StepRows {
        pub first: u32,
        pub rows: Vec<StepRow>,
    }

    /// One step, as the list of steps shows it.
    pub struct StepRow {
        pub line: u32,
        pub text: String,
        /// The lanes that run.
        pub mask: u32,
        /// Every live lane, with the colour of its path.
        pub paths: Vec<(u32, u8)>,
        /// For a step at a barrier, how full it is, and whether it has opened.
        pub gate: Option<(f32, bool)>,
    }

    /// Everything about one step.
    pub struct Frame {
        pub watch: WarpId,
        pub step: u32,
        pub anchor: Anchor,
        pub cycle: u64,
        /// The next statement that the warp begins, which is where it can be held.
        pub next: Option<Anchor>,
        pub sm: u32,
        pub file: String,
        pub line: u32,
        /// The lanes that have a thread.
        pub lanes: u32,
        pub rows: StepRows,
        /// The groups of lanes, with the running one first.
        pub groups: Vec<LaneGroup>,
        /// In lockstep, the reconvergence stack from the top.
        pub stack: Vec<StackEntry>,
        pub narration: Vec<Phrase>,
        pub block: BlockView,
        pub variables: Vec<LaneValues>,
        /// How many bytes of the output have been printed, and what waits in the GPU's buffer.
        pub printed: u32,
        pub buffered: String,
    }

    /// Lanes that share a path.
    pub struct LaneGroup {
        pub mask: u32,
        pub colour: u8,
        pub is_running: bool,
        pub file: String,
        pub line: u32,
        /// "running line 8", "waiting at line 10".
        pub state: String,
        /// "left the loop", or nothing.
        pub reason: String,
    }

    /// One level of the reconvergence stack.
    pub struct StackEntry {
        pub mask: u32,
        pub colour: u8,
        pub line: u32,
        pub rejoin_line: Option<u32>,
    }

    /// A part of a sentence that has one style.
    pub struct Phrase {
        pub text: String,
        pub style: PhraseStyle,
    }

    /// How one phrase of a sentence is set.
    #[derive(Copy)]
    pub enum PhraseStyle {
        Plain,
        Code,
        Strong,
        Path(u8),
        Barrier,
        Fault,
    }

    /// How far each warp of the watched block has got.
    pub struct BlockView {
        pub name: String,
        pub warps: Vec<WarpView>,
        pub gate: Option<BarrierGate>,
        /// In a block that is not timed, cycles are estimates, and warps run one after another.
        pub is_timed: bool,
    }

    /// One warp of the watched block.
    pub struct WarpView {
        pub mask: u32,
        pub lanes: u32,
        pub line: u32,
        pub state: WarpState,
        /// From 0 at the kernel's start, through 1 at the gate, to 2 at its end.
        pub position: f32,
    }

    /// What a warp of the watched block is doing.
    #[derive(Copy)]
    pub enum WarpState {
        Running,
        Stalled(Stall),
        AtBarrier,
        Blocked,
        Held,
        Queued,
        Finished,
    }

    /// A barrier, and how full it is.
    pub struct BarrierGate {
        pub text: String,
        pub line: u32,
        pub arrived: u32,
        pub expected: u32,
        /// A lockstep GPU counts warps, and any other GPU counts threads.
        pub counts_warps: bool,
        pub is_open: bool,
    }

    /// A variable or a memory access, in each lane. A lane that has none has an empty text.
    pub struct LaneValues {
        pub name: String,
        pub values: Vec<String>,
    }

    /// The kernel's arrays, and what one step does to them.
    pub struct MemoryView {
        pub arrays: Vec<ArrayView>,
        pub accesses: Vec<AccessView>,
        pub fragments: Vec<FragmentView>,
    }

    /// A window on one array.
    pub struct ArrayView {
        pub name: String,
        /// "shared float[16][16]".
        pub description: String,
        pub is_shared: bool,
        pub length: u32,
        /// The length of a row, if it has rows.
        pub columns: Option<u32>,
        pub number: NumberFormat,
        /// A window of the cells, with `None` for those that hold no value.
        pub first: u32,
        pub cells: Vec<Option<u64>>,
        /// The cells that this step uses: the cell, the lane, and whether it writes.
        pub touched: Vec<(u32, u8, bool)>,
    }

    /// How to read the bits of a cell.
    #[derive(Copy)]
    pub enum NumberFormat {
        Signed,
        Unsigned,
        Half,
        BFloat16,
        Float,
        Double,
    }

    /// One memory access of a step, with its cost.
    pub struct AccessView {
        pub text: String,
        pub is_shared: bool,
        pub writes: bool,
        pub width: u32,
        /// Each active lane, with its offset in bytes.
        pub offsets: Vec<(u8, u32)>,
        pub cost: String,
        pub is_wasteful: bool,
    }

    /// What the GPU does during some cycles of a launch.
    pub struct Activity {
        pub launch: u32,
        pub from: u64,
        pub to: u64,
        pub sms: u32,
        pub slots_per_sm: u32,
        pub warps_per_block: u32,
        pub schedulers: u32,
        pub block_count: u64,
        /// Blocks that had finished before `from`.
        pub finished_before: u64,
        pub blocks: Vec<Residence>,
        /// The first of the blocks that start later still.
        pub next_blocks: Vec<u64>,
        pub sm: u32,
        /// The SM that stands for `sm`, if only a sample of the SMs is timed.
        pub timed_sm: u32,
        /// What happens in each warp slot of that SM.
        pub warps: Vec<Vec<WarpSegment>>,
    }

    /// The cycles for which a block has a place on an SM.
    #[derive(Copy)]
    pub struct Residence {
        pub block: u64,
        pub sm: u32,
        pub slot: u32,
        pub start: u64,
        /// This is `u64::MAX` if the end lies beyond the recorded cycles.
        pub end: u64,
    }

    /// Cycles in which a warp issues, or else waits for this reason.
    #[derive(Copy)]
    pub struct WarpSegment {
        pub start: u64,
        pub end: u64,
        pub stall: Option<Stall>,
        pub line: u32,
    }

    /// What a cell holds, and who wrote that.
    pub struct CellWriter {
        pub cell: Cell,
        pub text: String,
        /// When a thread wrote it, and that thread's lane.
        pub write: Option<(Moment, u32)>,
    }
}

impl NumberFormat {
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::Signed => bits as i64 as f64,
            Self::Unsigned => bits as f64,
            Self::Half => NarrowFloat::HALF.value(bits as u32).into(),
            Self::BFloat16 => NarrowFloat::BFLOAT16.value(bits as u32).into(),
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// Integers exactly, and floats to this many significant digits.
    pub fn text(self, bits: u64, digits: usize) -> String {
        match self {
            Self::Signed => (bits as i64).to_string(),
            Self::Unsigned => bits.to_string(),
            _ if self.value(bits).is_finite() => {
                warpscope_sim::format::general(self.value(bits), digits, true)
            }
            _ => self.value(bits).to_string().to_ascii_lowercase(),
        }
    }
}

impl WarpState {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Stalled(Stall::LongScoreboard) => "waiting for memory",
            Self::Stalled(_) => "waiting for a result",
            Self::AtBarrier => "at the barrier",
            Self::Blocked => "waiting for its lanes",
            Self::Held => "held back",
            Self::Queued => "not started",
            Self::Finished => "finished",
        }
    }
}

impl Residence {
    pub fn is_resident(&self, cycle: u64) -> bool {
        (self.start..self.end).contains(&cycle)
    }
}
