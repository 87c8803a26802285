//! The quick ways to run code must change nothing that a run reports.
#![cfg(test)]

mod support;

use support::programs;
use warpscope_sim::Settings;
use warpscope_sim::gpu::Preset;

#[test]
fn a_run_without_any_short_cut_reports_the_same() {
    for folder in ["run/core", "run/cpp", "findings", "counters", "timing"] {
        for program in programs(&format!("tests/conformance/{folder}")) {
            let plain = Settings { takes_short_cuts: false, ..Settings::new(Preset::H100) };
            let thorough = warpscope_sim::run(&program.source, plain);
            assert_eq!(program.run(Preset::H100, 0), thorough, "{}", program.name());
        }
    }
}
