//! How far a long run has got, and how much longer it will take.

use super::Machine;
use crate::code::Pc;
use crate::explain::{count, counted_bounds, grouped};

/// A rate is trusted once it has been watched for this long.
const SHORTEST_WATCH_SECONDS: f64 = 0.5;
/// Loops are looked for in only this many of the host's innermost calls.
const MAX_FRAMES: usize = 16;

/// What a gauge measures.
#[derive(Clone, Copy, PartialEq, Eq)]
enum GaugeSubject {
    /// A counting loop of the host, named by the end of its instructions.
    HostLoop(Pc),
    /// All the launches that the host has made so far.
    Queue { launches: u32 },
}

/// Something that counts up to its end.
#[derive(Clone, Copy)]
struct Gauge {
    subject: GaugeSubject,
    done: f64,
    total: f64,
}

/// What to show of a run that is under way.
pub struct RunProgress {
    /// What is running right now, and how long that will take if it is known.
    pub text: String,
    pub share: Option<f32>,
    /// The time left for the loop or the launches at hand. What follows them is not known.
    pub seconds_left: Option<f64>,
}

/// Watches a run, and extrapolates.
#[derive(Default)]
pub struct ProgressEstimator {
    /// Each gauge as it was first seen, and the time of that.
    first_readings: Vec<(Gauge, f64)>,
}

impl ProgressEstimator {
    /// `now` is in seconds, from any start.
    pub fn progress(&mut self, machine: &Machine, now: f64) -> RunProgress {
        let gauges = machine.gauges();
        let goes_on = |first: &Gauge, gauge: &Gauge| {
            first.subject == gauge.subject && first.done <= gauge.done
        };
        self.first_readings.retain(|(first, _)| gauges.iter().any(|gauge| goes_on(first, gauge)));

        let mut longest: Option<(f64, f64)> = None;
        for gauge in &gauges {
            let Some((first, since)) =
                self.first_readings.iter().find(|(first, _)| goes_on(first, gauge))
            else {
                self.first_readings.push((*gauge, now));
                continue;
            };
            if gauge.done > first.done && now - since >= SHORTEST_WATCH_SECONDS {
                let seconds =
                    (gauge.total - gauge.done) * (now - since) / (gauge.done - first.done);
                if longest.is_none_or(|(longest, _)| seconds > longest) {
                    longest = Some((seconds, gauge.done / gauge.total));
                }
            }
        }

        let seconds_left = longest.map(|(seconds, _)| seconds);
        let estimate = seconds_left.map(|seconds| format!(", {} left", rough_time(seconds)));
        let share = longest.map(|(_, share)| share).or(machine.launch_share());
        RunProgress {
            text: machine.activity() + &estimate.unwrap_or_default(),
            share: share.map(|share| share as f32),
            seconds_left,
        }
    }
}

fn rough_time(seconds: f64) -> String {
    let (unit, length) = match seconds {
        ..100.0 => ("second", 1.0),
        ..6000.0 => ("minute", 60.0),
        _ => ("hour", 3600.0),
    };
    format!("about {}", count((seconds / length).round().max(1.0) as u64, unit))
}

impl Machine {
    fn activity(&self) -> String {
        let Some(grid) = &self.device.running else {
            return format!("host code, {}", self.code.place(self.host.user_pc(&self.code)));
        };
        let launch = &grid.setup.launch;
        let name = &self.code.program.functions[launch.kernel].name;
        let all = count(launch.grid.volume(), "block");
        format!("{name}, {} of {all} done", grouped(grid.state.finished_blocks))
    }

    /// The share of the running launch's blocks that are done.
    pub(super) fn launch_share(&self) -> Option<f64> {
        let grid = self.device.running.as_ref()?;
        Some(grid.state.finished_blocks as f64 / grid.setup.launch.grid.volume() as f64)
    }

    fn gauges(&self) -> Vec<Gauge> {
        let mut gauges = Vec::new();
        if let Some(share) = self.launch_share() {
            let launches = self.host.launches;
            let done = f64::from(self.device.launches_started - 1) + share;
            gauges.push(Gauge {
                subject: GaugeSubject::Queue { launches },
                done,
                total: launches.into(),
            });
        }
        for (at, frame) in self.host.frames_outwards(&self.code).take(MAX_FRAMES) {
            let loops = self.code.flow.loops.iter();
            for round in loops.filter(|round| round.instructions.contains(&at)) {
                let Some(bounds) = counted_bounds(&self.code, round) else { continue };
                let [done, total] = bounds.map(|register| f64::from(frame[register.index()][0]));
                if (0.0..total).contains(&done) {
                    gauges.push(Gauge {
                        subject: GaugeSubject::HostLoop(round.instructions.end),
                        done,
                        total,
                    });
                }
            }
        }
        gauges
    }
}
