//! Runs a program again and again with one number changed, and measures one launch each time.

use warpscope_sim::config::{Config, Knob, Regroup};
use warpscope_sim::explain::grouped;
use warpscope_sim::occupancy::Resource;
use warpscope_sim::report::LaunchReport;

use super::{Order, Outcome};

const BLOCK_SIZES: [u32; 8] = [8, 16, 32, 64, 128, 256, 512, 1024];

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

#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    pub x: u32,
    pub config: Config,
    pub cycles: u64,
    pub scheduler_use: f32,
    /// False if the program then has an error, or prints something else.
    pub is_valid: bool,
}

pub struct Sweep {
    pub axis: Axis,
    pub launch: u32,
    /// Why some or all of the usual points are missing.
    pub note: Option<String>,
    /// The run that it was started from.
    origin: Config,
    planned: Vec<(u32, Config)>,
    /// By order. The program as it is written comes after the points, if it is needed.
    outcomes: Vec<Option<Outcome>>,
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

    pub fn orders(&self) -> Vec<Order> {
        let as_written = Config { regroup: None, ..self.origin.clone() };
        let configs = self.planned.iter().map(|(_, config)| config).chain([&as_written]);
        let order = |config: &Config| Order {
            config: config.clone(),
            launch: self.launch,
            checks: self.axis == Axis::BlockSize,
            races: Vec::new(),
        };
        configs.take(self.outcomes.len()).map(order).collect()
    }

    pub fn receive(&mut self, index: usize, outcome: Outcome) {
        self.outcomes[index] = Some(outcome);
    }

    /// The runs that have ended, and all of them.
    pub fn progress(&self) -> (usize, usize) {
        (self.outcomes.iter().flatten().count(), self.outcomes.len())
    }

    /// Whether a run lies on this curve.
    pub fn includes(&self, config: &Config) -> bool {
        let is_as_written = self.axis == Axis::BlockSize
            && *config == Config { regroup: None, ..self.origin.clone() };
        is_as_written || *config == self.origin || self.planned.iter().any(|(_, own)| own == config)
    }

    /// Those that are known so far.
    pub fn points(&self) -> Vec<Point> {
        let reference = match self.outcomes.get(self.planned.len()) {
            Some(None) => return Vec::new(),
            // A program with errors of its own has no right result.
            Some(Some(reference)) => Some(reference).filter(|reference| !reference.has_error),
            None => None,
        };
        let point = |((x, config), outcome): (&(u32, Config), &Option<Outcome>)| {
            let outcome = outcome.as_ref()?;
            let launch = outcome.launch.as_ref();
            let agrees = reference.is_none_or(|reference| {
                !outcome.has_error
                    && (reference.output, reference.exit_code)
                        == (outcome.output, outcome.exit_code)
            });
            Some(Point {
                x: *x,
                config: config.clone(),
                cycles: launch.map_or(0, |launch| launch.cycles),
                scheduler_use: launch.map_or(0.0, |launch| launch.scheduler_use),
                is_valid: agrees
                    && launch.is_some()
                    && outcome.exit_code.is_some()
                    && !outcome.is_aborted,
            })
        };
        self.planned.iter().zip(&self.outcomes).filter_map(point).collect()
    }
}

fn block_sizes(shown: &LaunchReport, config: &Config) -> (Vec<(u32, Config)>, Option<String>) {
    if shown.grid.0[1..] != [1, 1] || shown.block.0[1..] != [1, 1] {
        let note = "Only a one-dimensional launch can be regrouped into other blocks.";
        return (Vec::new(), Some(note.into()));
    }
    let own = shown.block.0[0];
    let mut sizes = warpscope_sim::sorted(BLOCK_SIZES.into_iter().chain([own]));
    sizes.dedup();

    let (mut planned, mut left_out) = (Vec::new(), Vec::new());
    for threads in sizes {
        let regroup = Regroup { line: shown.line, threads };
        match regroup.apply(shown.grid, shown.block) {
            Some(_) => planned.push((threads, Config { regroup: Some(regroup), ..config.clone() })),
            None => left_out.push(threads.to_string()),
        }
    }
    let note = format!(
        "Left out: {}. The launch's {} threads do not fill whole blocks of that size.",
        left_out.join(", "),
        grouped(shown.grid.volume() * u64::from(own))
    );
    (planned, Some(note).filter(|_| !left_out.is_empty()))
}

fn resident_warps(shown: &LaunchReport, config: &Config) -> Vec<(u32, Config)> {
    let warps = shown.block.volume().div_ceil(32) as u32;
    let needed = shown.grid.volume().div_ceil(config.get(Knob::Sms).into()).min(32) as u32;
    let limits =
        shown.occupancy.limits.iter().filter(|(resource, _)| *resource != Resource::Blocks);
    let most = limits.map(|(_, blocks)| *blocks).fold(needed, u32::min);
    let is_shown = |&blocks: &u32| blocks <= 4 || most <= 8 || blocks == most || blocks % 4 == 0;
    let point = |blocks| (blocks * warps, config.with(Knob::BlocksPerSm, blocks));
    (1..=most).filter(is_shown).map(point).collect()
}

fn sm_counts(config: &Config) -> Vec<(u32, Config)> {
    let all = config.preset.gpu().sms;
    let powers = (0..8).map(|power| 1 << power).filter(|&sms| sms < all.max(9));
    let counts = powers.chain(Some(all).filter(|&sms| sms > 8));
    counts.map(|sms| (sms, config.with(Knob::Sms, sms))).collect()
}
