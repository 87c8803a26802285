//! Everything that a run depends on, apart from its source.

use crate::config::{Hold, Regroup};
use crate::gpu::{Gpu, Preset};
use crate::input::DataFile;

pub const MAX_OUTPUT_BYTES: usize = 16 << 20;
/// The instructions of one warp after which it is taken to be endless.
const WARP_BUDGET: u64 = 40_000_000;

/// The GPU, the schedule, the input and the limits of one run.
#[derive(Clone, Debug)]
pub struct Settings {
    pub gpu: Gpu,
    pub seed: u64,
    /// Registers per thread for every kernel, in place of the compiler's choice.
    pub registers: Option<u32>,
    /// `argv`, starting with the program's name.
    pub arguments: Vec<String>,
    pub standard_input: String,
    /// Where the run has read all input so far, it pauses for
    /// [`Machine::give_input`](crate::Machine::give_input).
    pub is_input_live: bool,
    /// What the program's private folder starts with.
    pub files: Vec<DataFile>,
    /// Each is `NAME` or `NAME=VALUE`, as after `-D`.
    pub macros: Vec<String>,
    pub holds: Vec<Hold>,
    /// Regroups the threads of the launches on one line into blocks of this size.
    pub regroup: Option<Regroup>,
    /// Multiplies the budgets after which a run is taken to be endless.
    pub patience: u64,
    /// Leaves launches to another back end, which also measures their time.
    pub is_external: bool,
    /// A launch, and a cycle of it after which every SM pauses for good.
    pub last_cycle: Option<(u32, u64)>,
    /// Tests turn off the quick ways to run code, to see that those change nothing.
    pub takes_short_cuts: bool,
    /// Clocks tell nothing of the GPU's speed, so that two runs' output differs only if their
    /// results do.
    pub has_steady_clocks: bool,
    /// Tests time every block of a long launch, to see how little a sample is off.
    pub samples_timing: bool,
}

impl Settings {
    pub fn new(preset: Preset) -> Self {
        Self {
            gpu: preset.gpu(),
            seed: 0,
            registers: None,
            arguments: vec!["program".into()],
            standard_input: String::new(),
            is_input_live: false,
            files: Vec::new(),
            macros: Vec::new(),
            holds: Vec::new(),
            regroup: None,
            patience: 1,
            is_external: false,
            last_cycle: None,
            takes_short_cuts: true,
            has_steady_clocks: false,
            samples_timing: true,
        }
    }

    #[inline]
    pub(crate) fn warp_budget(&self) -> u64 {
        WARP_BUDGET * self.patience.min(u64::MAX / WARP_BUDGET)
    }
}
