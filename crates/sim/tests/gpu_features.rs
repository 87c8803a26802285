//! Halves, tensor cores and the other features of today's kernels, against an H100's answers.
#![cfg(test)]

mod support;

use support::programs;
use warpscope_sim::gpu::Preset;

#[test]
fn programs_print_what_an_h100_prints() {
    for program in programs("tests/programs/gpu") {
        for seed in 0..3 {
            let report = program.run(Preset::H100, seed);
            assert_eq!(report.findings, [], "{} with seed {seed}", program.name());
            assert_eq!(report.stdout, program.answer("out"), "{} with seed {seed}", program.name());
        }
    }
}
