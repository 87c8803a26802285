//! Which sweep a launch gets.
#![cfg(test)]

#[path = "../../sim/tests/support/mod.rs"]
mod support;

use warpscope_sim::config::Config;
use warpscope_sim::gpu::Preset;
use warpscope_watch::trials::{Axis, Sweep};

#[test]
fn the_first_sweep_of_several_blocks_is_a_curve() {
    let examples = support::programs("static/examples");
    for (name, preset, expected) in
        [("tiled_matmul", Preset::H100, Axis::Sms), ("latency", Preset::Mini, Axis::ResidentWarps)]
    {
        let example = examples.iter().find(|example| example.name() == name).unwrap();
        let report = example.run(preset, 0);
        let launch = &report.launches[0];
        let config = Config { preset, ..Config::default() };

        let axis = Axis::suiting(launch, &config);
        assert_eq!(axis, expected, "{name}");
        assert!(Sweep::new(0, launch, &config, axis).orders().len() > 2, "{name}");
    }
}
