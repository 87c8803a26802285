//! The summary's figures as text, the same in the page and on the command line.

use super::SpeedLimit;
use crate::explain::{count, duration};
use crate::format::general;
use crate::report::LaunchReport;

/// One headline number of a launch.
pub struct Figure {
    pub name: &'static str,
    pub value: String,
    /// What the value is measured against, or nothing.
    pub context: String,
    pub is_limit: bool,
}

/// Three digits, and the prefix for their thousands.
fn with_prefix(mut value: f64, unit: &str) -> String {
    let mut prefixes = ["", "k", "M", "G", "T", "P"].as_slice();
    while value >= 999.5 && prefixes.len() > 1 {
        value /= 1000.0;
        prefixes = &prefixes[1..];
    }
    format!("{} {}{unit}", general(value, 3, true), prefixes[0])
}

pub fn bytes_text(bytes: u64) -> String {
    with_prefix(bytes as f64, "B")
}

pub fn flops_text(gigaflops: f64) -> String {
    with_prefix(gigaflops * 1e9, "FLOP/s")
}

pub fn rate_text(gigabytes_per_second: f64) -> String {
    with_prefix(gigabytes_per_second * 1e9, "B/s")
}

pub fn time_text(nanoseconds: u64) -> String {
    duration(nanoseconds as f64 / 1e6)
}

pub fn share_text(share: f64) -> String {
    if share > 0.0 && share < 0.005 { "under 1%".into() } else { format!("{:.0}%", 100.0 * share) }
}

impl LaunchReport {
    pub fn figures(&self) -> Vec<Figure> {
        let speed = &self.speed;
        let of_peak = |share| format!("{} of peak", share_text(share));
        let figure = |name, value, context, limits: &[SpeedLimit]| Figure {
            name,
            value,
            context,
            is_limit: limits.contains(&speed.limit),
        };
        let is_scattered_in = |part| speed.busy.busiest().limit == part;
        let memory_limits =
            |part| [part, if is_scattered_in(part) { SpeedLimit::Uncoalesced } else { part }];
        let arithmetic = if speed.peaks.is_for_doubles {
            "Doubles"
        } else if speed.peaks.is_for_tensor_cores {
            "Tensor cores"
        } else {
            "Arithmetic"
        };

        vec![
            figure(
                "Time",
                time_text(speed.kernel_nanoseconds),
                count(self.cycles, "cycle"),
                &[SpeedLimit::LaunchOverhead],
            ),
            figure(
                arithmetic,
                flops_text(speed.rate(speed.flops)),
                of_peak(speed.flops_share()),
                &[SpeedLimit::Arithmetic, SpeedLimit::Doubles, SpeedLimit::TensorCores],
            ),
            figure(
                "DRAM",
                rate_text(speed.rate(speed.bytes.dram)),
                of_peak(speed.dram_share()),
                &memory_limits(SpeedLimit::Dram),
            ),
            figure(
                "L2",
                rate_text(speed.rate(speed.bytes.l2)),
                of_peak(speed.l2_share()),
                &memory_limits(SpeedLimit::L2),
            ),
            figure(
                "Shared and L1",
                share_text(speed.busy.banks().into()),
                "of cycles busy".into(),
                &[
                    memory_limits(SpeedLimit::L1),
                    [SpeedLimit::SharedMemory, SpeedLimit::BankConflicts],
                ]
                .concat(),
            ),
            figure(
                "Occupancy",
                share_text(self.achieved_occupancy.into()),
                count(self.registers, "register"),
                &[SpeedLimit::Occupancy, SpeedLimit::FewBlocks, SpeedLimit::SmallBlocks],
            ),
        ]
    }

    pub fn sampling_note(&self) -> Option<String> {
        let sms = count(self.sampled_sms?, "SM");
        Some(format!("Every thread has run, but the time is estimated from {sms}."))
    }

    /// What the launch takes beyond the kernel's own time, if anything.
    pub fn migration_note(&self) -> Option<String> {
        let migration = self.speed.migration_nanoseconds;
        if migration == 0 {
            return None;
        }
        Some(format!(
            "Moving managed memory to the GPU takes another {}, so the launch lasts {}.",
            time_text(migration),
            time_text(self.nanoseconds)
        ))
    }
}
