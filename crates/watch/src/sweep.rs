//! Runs a program again and again with one number changed, and measures one launch each time.

use std::rc::Rc;

use super::Session;
use super::view::{Axis, Point};
use warpscope_sim::Machine;
use warpscope_sim::check::Checkers;
use warpscope_sim::code::Code;
use warpscope_sim::config::{Config, Knob, Regroup};
use warpscope_sim::report::Report;

pub struct Sweep {
    code: Rc<Code>,
    launch: usize,
    /// The output of the run that is shown, unless that run has errors of its own.
    expected: Option<String>,
    /// Last first.
    remaining: Vec<(u32, Config)>,
    running: Option<(Machine, Checkers)>,
}

impl Sweep {
    pub fn new(session: &mut Session, config: &Config, axis: Axis) -> Self {
        let (report, launch) = (session.report(), session.timeline().watch.launch as usize);
        let mut remaining = Vec::new();
        if let Some(shown) = report.launches.get(launch) {
            let (warps, gpu) = (shown.block.volume().div_ceil(32) as u32, config.preset.gpu());
            remaining = match axis {
                Axis::BlockSize => {
                    let sizes = [8, 16, 32, 64, 128, 256, 512, 1024]
                        .map(|threads| Regroup { line: shown.line, threads });
                    let fitting =
                        sizes.into_iter().filter(|it| it.apply(shown.grid, shown.block).is_some());
                    fitting
                        .map(|it| (it.threads, Config { regroup: Some(it), ..config.clone() }))
                        .collect()
                }
                Axis::ResidentWarps => {
                    let others = shown
                        .occupancy
                        .limits
                        .iter()
                        .filter(|limit| limit.0 != warpscope_sim::occupancy::Resource::Blocks);
                    let needed =
                        shown.grid.volume().div_ceil(config.get(Knob::Sms).into()).min(32) as u32;
                    let most = others.map(|limit| limit.1).fold(needed, u32::min);
                    let counts = (1..=most).filter(|&blocks| {
                        blocks <= 4 || most <= 8 || blocks == most || blocks % 4 == 0
                    });
                    counts
                        .map(|blocks| (blocks * warps, config.with(Knob::BlocksPerSm, blocks)))
                        .collect()
                }
                Axis::Sms => {
                    let counts = (0..8)
                        .map(|power| 1 << power)
                        .filter(|&sms| sms < gpu.sms.max(9))
                        .chain(Some(gpu.sms).filter(|&sms| sms > 8));
                    counts.map(|sms| (sms, config.with(Knob::Sms, sms))).collect()
                }
            };
        }
        remaining.reverse();
        // Only regrouping can change what a correct program computes; times may differ anyway.
        let expected = (axis == Axis::BlockSize && !report.has_error()).then_some(report.stdout);
        Self { code: session.machine().code.clone(), launch, expected, remaining, running: None }
    }

    pub fn is_done(&self) -> bool {
        self.remaining.is_empty()
    }

    /// Works on, and gives a point when one is ready.
    pub fn advance(&mut self, work: u64) -> Option<Point> {
        let (_, config) = self.remaining.last()?;
        let (machine, checkers) = self.running.get_or_insert_with(|| {
            let machine = Machine::new(self.code.clone(), config.settings());
            let checkers = Checkers::new(&machine);
            (machine, checkers)
        });
        machine.run(work, checkers);
        if !machine.is_over() {
            return None;
        }
        let (report, is_aborted) =
            (Report::of_run(machine, checkers), machine.aborted_grid().is_some());
        let (x, config) = self.remaining.pop()?;
        self.running = None;
        let is_valid = report.exit_code.is_some()
            && !is_aborted
            && self
                .expected
                .as_ref()
                .is_none_or(|expected| *expected == report.stdout && !report.has_error());
        let launch = report.launches.get(self.launch)?;
        Some(Point {
            x,
            config,
            cycles: launch.cycles,
            scheduler_use: launch.scheduler_use,
            is_valid,
        })
    }
}
