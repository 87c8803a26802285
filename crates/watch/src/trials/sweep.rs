//! Runs a program again and again with one number changed, and measures one launch each time.

use warpscope_sim::config::{Config, Knob, Regroup};
use warpscope_sim::explain::grouped;
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::occupancy::SmResource;
use warpscope_sim::report::LaunchReport;

use super::{TrialOrder, TrialOutcome};

const BLOCK_SIZES: [u32; 8] = [8, 16, 32, 64, 128, 256, 512, 1024];
/// No GPU's SM holds more blocks than this.
const MOST_BLOCKS_PER_SM: u64 = 32;
/// Up to this many blocks on an SM, each number is a point. Of more, only some are.
const FEW_BLOCKS_PER_SM: u32 = 8;
/// The small counts of SMs are swept for any GPU, and the others where it has more SMs.
const SMALL_SM_COUNTS: [u32; 4] = [1, 2, 4, 8];
const LARGE_SM_COUNTS: [u32; 4] = [16, 32, 64, 128];

/// The number that a sweep changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Axis {
    BlockSize,
    #[default]
    ResidentWarps,
    Sms,
}

impl Axis {
    /// The axis to offer first. A launch whose blocks each get an SM of their own has only one
    /// number of resident warps, and shows more as its blocks share fewer SMs.
    pub fn suiting(launch: &LaunchReport, config: &Config) -> Self {
        let has_curve = resident_warps(launch, config).len() > 1;
        if has_curve || launch.grid.volume() == 1 { Self::ResidentWarps } else { Self::Sms }
    }
}

/// One finished run of a sweep.
#[derive(Clone, Debug, PartialEq)]
pub struct SweepPoint {
    pub x: u32,
    pub config: Config,
    pub cycles: u64,
    pub scheduler_use: f32,
    /// False if the program then has an error, or prints something else.
    pub is_valid: bool,
}

/// A run that will give a point.
struct PlannedPoint {
    x: u32,
    config: Config,
}

/// The runs along one axis, and the outcomes that have come in.
pub struct Sweep {
    pub axis: Axis,
    pub launch: u32,
    /// Why some or all of the usual points are missing.
    pub note: Option<String>,
    /// The run that the sweep was started from.
    origin: Config,
    planned: Vec<PlannedPoint>,
    /// By order. The program as it is written comes after the points, if it is needed.
    outcomes: Vec<Option<TrialOutcome>>,
}

impl Sweep {
    pub fn new(launch: u32, shown: &LaunchReport, config: &Config, axis: Axis) -> Self {
        let (planned, note) = match axis {
            Axis::BlockSize => block_sizes(shown, config),
            Axis::ResidentWarps => (resident_warps(shown, config), None),
            Axis::Sms => (sm_counts(config), None),
        };
        // Only regrouping can change what a correct program computes.
        let needs_reference = axis == Axis::BlockSize && !planned.is_empty();
        let outcomes = vec![None; planned.len() + usize::from(needs_reference)];
        Self { axis, launch, note, origin: config.clone(), planned, outcomes }
    }

    /// The run with the blocks that the source asks for.
    fn as_written(&self) -> Config {
        Config { regroup: None, ..self.origin.clone() }
    }

    pub fn orders(&self) -> Vec<TrialOrder> {
        let as_written = self.as_written();
        let configs = self.planned.iter().map(|point| &point.config).chain([&as_written]);
        let order = |config: &Config| TrialOrder {
            config: config.clone(),
            launch: self.launch,
            looks_for_errors: self.axis == Axis::BlockSize,
            races: Vec::new(),
        };
        configs.take(self.outcomes.len()).map(order).collect()
    }

    pub fn receive(&mut self, index: usize, outcome: TrialOutcome) {
        self.outcomes[index] = Some(outcome);
    }

    /// The runs that have ended, and all of them.
    pub fn progress(&self) -> (usize, usize) {
        (self.outcomes.iter().flatten().count(), self.outcomes.len())
    }

    /// Whether a run lies on this curve.
    pub fn includes(&self, config: &Config) -> bool {
        let is_as_written = self.axis == Axis::BlockSize && *config == self.as_written();
        let is_planned = self.planned.iter().any(|point| point.config == *config);
        is_as_written || *config == self.origin || is_planned
    }

    /// The points that are known so far.
    pub fn points(&self) -> Vec<SweepPoint> {
        let reference = match self.outcomes.get(self.planned.len()) {
            Some(None) => return Vec::new(),
            // A program with errors of its own has no right result.
            Some(Some(reference)) => Some(reference).filter(|reference| !reference.has_error),
            None => None,
        };
        let point = |(planned, outcome): (&PlannedPoint, &Option<TrialOutcome>)| {
            Some(planned.measured(outcome.as_ref()?, reference))
        };
        self.planned.iter().zip(&self.outcomes).filter_map(point).collect()
    }
}

impl PlannedPoint {
    /// `reference` has the right results, if those are known.
    fn measured(&self, outcome: &TrialOutcome, reference: Option<&TrialOutcome>) -> SweepPoint {
        let launch = outcome.launch.as_ref();
        let has_finished = launch.is_some() && outcome.exit_code.is_some() && !outcome.is_aborted;
        let agrees = reference
            .is_none_or(|reference| !outcome.has_error && outcome.has_same_results_as(reference));
        SweepPoint {
            x: self.x,
            config: self.config.clone(),
            cycles: launch.map_or(0, |launch| launch.cycles),
            scheduler_use: launch.map_or(0.0, |launch| launch.scheduler_use),
            is_valid: has_finished && agrees,
        }
    }
}

/// The points, and a note on the sizes that are not among them.
fn block_sizes(shown: &LaunchReport, config: &Config) -> (Vec<PlannedPoint>, Option<String>) {
    if shown.grid.0[1..] != [1, 1] || shown.block.0[1..] != [1, 1] {
        let note = "Only a one-dimensional launch can be regrouped into other blocks.";
        return (Vec::new(), Some(note.into()));
    }
    let own = shown.block.0[0];
    let mut sizes = warpscope_sim::sorted(BLOCK_SIZES.into_iter().chain([own]));
    sizes.dedup();

    let mut planned = Vec::new();
    let mut left_out = Vec::new();
    for threads in sizes {
        let regroup = Regroup { line: shown.line, threads };
        if regroup.apply(shown.grid, shown.block).is_some() {
            let config = Config { regroup: Some(regroup), ..config.clone() };
            planned.push(PlannedPoint { x: threads, config });
        } else {
            left_out.push(threads.to_string());
        }
    }

    let note = format!(
        "Left out: {}. The launch's {} threads do not fill whole blocks of that size.",
        left_out.join(", "),
        grouped(shown.grid.volume() * u64::from(own))
    );
    (planned, Some(note).filter(|_| !left_out.is_empty()))
}

fn resident_warps(shown: &LaunchReport, config: &Config) -> Vec<PlannedPoint> {
    let warps_per_block = shown.block.volume().div_ceil(WARP_SIZE as u64) as u32;
    let blocks_per_sm = shown.grid.volume().div_ceil(config.get(Knob::Sms).into());
    let needed = blocks_per_sm.min(MOST_BLOCKS_PER_SM) as u32;
    // The sweep sets the number of block slots itself, so only the other resources bound it.
    let limits =
        shown.occupancy.limits.iter().filter(|(resource, _)| *resource != SmResource::Blocks);
    let most = limits.map(|(_, blocks)| *blocks).fold(needed, u32::min);

    let is_shown = |&blocks: &u32| {
        most <= FEW_BLOCKS_PER_SM || blocks <= 4 || blocks % 4 == 0 || blocks == most
    };
    let point = |blocks| PlannedPoint {
        x: blocks * warps_per_block,
        config: config.with(Knob::BlocksPerSm, blocks),
    };
    (1..=most).filter(is_shown).map(point).collect()
}

fn sm_counts(config: &Config) -> Vec<PlannedPoint> {
    let all = config.preset.gpu().sms;
    let mut counts = SMALL_SM_COUNTS.to_vec();
    counts.extend(LARGE_SM_COUNTS.into_iter().filter(|&sms| sms < all));
    if counts.iter().all(|&sms| sms < all) {
        counts.push(all);
    }
    let point = |sms| PlannedPoint { x: sms, config: config.with(Knob::Sms, sms) };
    counts.into_iter().map(point).collect()
}
