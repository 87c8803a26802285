//! Programs without end are stopped in bounded memory. They have this process to themselves.
#![cfg(test)]

mod support;

use support::{kinds, programs};
use warpscope_sim::finding::FindingKind;
use warpscope_sim::gpu::Preset;

/// The most memory that this process has held so far. Only Linux tells.
fn peak_megabytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    Some(peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() >> 10)
}

#[test]
fn endless_programs_end_with_a_limit_within_500_megabytes() {
    for program in programs("tests/conformance/endless") {
        assert_eq!(
            kinds(&program.run(Preset::H100, 0)),
            [FindingKind::Limit],
            "{}",
            program.name()
        );
        let peak = peak_megabytes();
        assert!(peak.is_none_or(|peak| peak < 500), "{} takes {peak:?} MB", program.name());
    }
}
