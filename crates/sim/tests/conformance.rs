//! Programs whose answers were recorded on a real H100.
#![cfg(test)]

mod support;

use support::programs;
use warpscope_sim::finding::Severity;
use warpscope_sim::gpu::Preset;
use warpscope_sim::occupancy::{BlockDemand, occupancy};

#[test]
fn programs_print_what_an_h100_prints_under_every_seed() {
    let core = programs("tests/conformance/run/core");
    assert_eq!(core.len(), 42);
    let cpp = programs("tests/conformance/run/cpp");
    assert_eq!(cpp.len(), 14);
    let modern = programs("tests/conformance/run/modern");
    assert_eq!(modern.len(), 14);
    for program in core.into_iter().chain(cpp).chain(modern).chain(programs("tests/programs")) {
        for seed in 0..20 {
            let report = program.run(Preset::H100, seed);
            assert_eq!(report.findings, [], "{} with seed {seed}", program.name());
            assert_eq!(report.stdout, program.answer("out"), "{} with seed {seed}", program.name());
            assert_eq!(report.exit_code, Some(0));
        }
    }
}

#[test]
fn benchmarks_print_their_checksums() {
    for program in programs("tests/bench") {
        let report = program.run(Preset::H100, 0);
        assert_eq!(
            (report.stdout, report.findings),
            (program.answer("out"), vec![]),
            "{}",
            program.name()
        );
    }
}

#[test]
fn counters_equal_nsight_computes() {
    for program in programs("tests/conformance/counters") {
        let expected: Vec<serde_json::Map<_, _>> =
            serde_json::from_str(&program.answer("json")).unwrap();
        let report = program.run(Preset::H100, 0);
        assert_eq!((report.launches.len(), &report.findings), (expected.len(), &vec![]));
        for (index, (launch, expected)) in report.launches.iter().zip(expected).enumerate() {
            let mut counters = serde_json::to_value(launch.counters).unwrap();
            counters["kernel"] = launch.kernel.clone().into();
            for (name, value) in expected {
                assert_eq!(
                    counters[&name],
                    value,
                    "{name} of launch {index} in {}",
                    program.name()
                );
            }
        }
    }
}

#[test]
fn timing_curves_have_the_shape_of_an_h100s() {
    let curve = |text: &str| {
        let cycles: Vec<f64> =
            text.lines().map(|row| row.split(' ').nth(1).unwrap().parse().unwrap()).collect();
        cycles.iter().map(|value| value / cycles[0]).collect::<Vec<_>>()
    };
    for program in programs("tests/conformance/timing") {
        let ours = curve(&program.run(Preset::H100, 0).stdout);
        let real = curve(&program.answer("out"));
        assert_eq!(ours.len(), real.len());
        let is_close = ours.iter().zip(&real).all(|(ours, real)| (ours / real - 1.0).abs() <= 0.2);
        assert!(is_close, "{}: {ours:?} against {real:?}", program.name());
    }
}

#[test]
fn occupancy_matches_nvidias_calculator() {
    let table =
        std::fs::read_to_string(support::repository("tests/conformance/occupancy.csv")).unwrap();
    assert_eq!(table.lines().count(), 361);
    for row in table.lines().skip(1) {
        let (gpu, numbers) = row.split_once(',').unwrap();
        let numbers: Vec<u32> = numbers.split(',').map(|number| number.parse().unwrap()).collect();
        let demand =
            BlockDemand { threads: numbers[0], registers: numbers[1], shared_bytes: numbers[2] };
        assert_eq!(
            occupancy(&gpu.parse::<Preset>().unwrap().gpu(), demand).blocks_per_sm,
            numbers[3],
            "{row}"
        );
    }
}

#[test]
fn faulty_programs_give_their_finding_and_correct_ones_none_under_every_seed() {
    let all = programs("tests/conformance/findings");
    assert!(all.len() >= 55, "some programs are missing");
    for program in all {
        let marked: Vec<u32> = (1..)
            .zip(program.source.lines())
            .filter(|(_, line)| line.ends_with("// here"))
            .map(|(number, _)| number)
            .collect();
        let expectations = program
            .source
            .lines()
            .filter_map(|line| line.strip_prefix("// expect ")?.split_once(": "));
        for (gpu, kind) in expectations {
            for seed in 0..20 {
                let findings = program.run(gpu.parse().unwrap(), seed).findings;
                let context =
                    format!("{} on {gpu} with seed {seed}: {findings:#?}", program.name());
                let first_error =
                    findings.iter().find(|finding| finding.severity == Severity::Error);
                let Some(first) = first_error.or(findings.first()) else {
                    assert_eq!(kind, "clean", "{context}");
                    continue;
                };
                assert_eq!(first.kind.to_string(), kind, "{context}");
                assert!(first.lines.iter().any(|line| marked.contains(line)), "{context}");
            }
        }
    }
}
