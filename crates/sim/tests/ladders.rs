//! The timing model against launches that were timed on a real H100.
#![cfg(test)]

mod support;

use std::fmt::Write;

use expect_test::expect_file;
use support::{Program, programs, read};
use warpscope_sim::check::Checkers;
use warpscope_sim::config::File;
use warpscope_sim::gpu::Preset;
use warpscope_sim::report::{LaunchReport, Report};
use warpscope_sim::{Machine, Settings, build_files};

#[derive(serde::Deserialize)]
struct Measured {
    kernel: String,
    nanoseconds: f64,
    registers: u32,
}

/// The launches of one program, but not those that only fill its arrays.
type Ladder = Vec<(LaunchReport, Measured)>;

fn run(program: &Program) -> Ladder {
    let header =
        File { name: "ladder.cuh".into(), text: read("tests/conformance/ladders/ladder.cuh") };
    let settings = Settings::new(Preset::H100);
    let code = build_files(&[File::main(&program.source), header], &settings).ok().unwrap();
    let mut machine = Machine::new(code, settings);
    let mut checkers = Checkers::new(&machine);
    machine.run(u64::MAX, &mut checkers);
    let report = Report::of_run(&machine, &mut checkers);
    assert_eq!(report.exit_code, Some(0), "{}", program.name());
    // The microbenchmarks race on purpose, and have no output on record.
    if program.path.with_extension("out").exists() {
        assert_eq!(
            (report.stdout, report.findings),
            (program.answer("out"), vec![]),
            "{}",
            program.name()
        );
    }
    let measured: Vec<Measured> = serde_json::from_str(&program.answer("json")).unwrap();
    assert_eq!(report.launches.len(), measured.len(), "{}", program.name());
    report
        .launches
        .into_iter()
        .zip(measured)
        .filter(|(_, real)| !real.kernel.starts_with("fill"))
        .collect()
}

fn ladders(folder: &str) -> Vec<Ladder> {
    let programs = programs(&format!("tests/conformance/{folder}"));
    let (first, second) = programs.split_at(programs.len() * 3 / 4);
    std::thread::scope(|scope| {
        let halves =
            [first, second].map(|half| scope.spawn(|| half.iter().map(run).collect::<Vec<_>>()));
        halves.into_iter().flat_map(|half| half.join().unwrap()).collect()
    })
}

#[derive(Debug)]
struct Score {
    launches: usize,
    /// The geometric mean of the factor by which a time is off.
    error: f64,
    /// Of the pairs in one program that differ by over 15%, the share that is the right way round.
    order: f64,
    /// The share of launches whose registers are within 8, or within a quarter.
    registers: f64,
}

fn share(outcomes: impl Iterator<Item = bool>) -> f64 {
    let outcomes: Vec<_> = outcomes.collect();
    outcomes.iter().filter(|&&holds| holds).count() as f64 / outcomes.len() as f64
}

fn score(ladders: &[Ladder]) -> Score {
    let all: Vec<_> = ladders.iter().flatten().collect();
    let misses =
        all.iter().map(|(ours, real)| (ours.nanoseconds as f64 / real.nanoseconds).ln().abs());
    let pairs = ladders.iter().flat_map(|ladder| {
        ladder.iter().flat_map(|slow| ladder.iter().map(move |fast| (slow, fast)))
    });
    let clear_pairs = pairs.filter(|(slow, fast)| slow.1.nanoseconds > 1.15 * fast.1.nanoseconds);
    let is_close =
        |ours: u32, real: u32| ours.abs_diff(real) <= 8 || 4 * ours.abs_diff(real) <= real;
    Score {
        launches: all.len(),
        error: (misses.sum::<f64>() / all.len() as f64).exp(),
        order: share(clear_pairs.map(|(slow, fast)| slow.0.nanoseconds > fast.0.nanoseconds)),
        registers: share(all.iter().map(|(ours, real)| is_close(ours.registers, real.registers))),
    }
}

#[test]
fn the_ladders_take_what_they_take_on_an_h100() {
    let score = score(&ladders("ladders"));
    assert_eq!(score.launches, 86);
    assert!(score.error <= 1.15 && score.order >= 0.97 && score.registers >= 0.85, "{score:?}");
}

#[test]
#[ignore = "it takes minutes; docs/model.md has the command"]
fn all_recorded_launches_are_close_and_plotted() {
    let sets = ["ladders", "more_ladders", "untuned_ladders", "micro"]
        .map(|folder| (folder, ladders(folder)));
    for (folder, ladders) in &sets {
        let score = score(ladders);
        println!("{folder}: {score:.3?}");
        assert!(score.error <= 1.25 && score.order >= 0.95, "{folder}: {score:?}");
    }
    expect_file!["../../../docs/accuracy.svg"].assert_eq(&plot(&sets[..3]));
}

#[test]
#[ignore = "it takes half a minute; docs/kernels.md has the command"]
fn halves_and_tensor_cores_take_about_what_they_take_on_an_h200() {
    let score = score(&ladders("tensor_ladders"));
    println!("{score:.3?}");
    assert!(score.error <= 1.4, "{score:?}");
}

/// Modelled against measured time, from 1 µs to 3 ms on both axes.
fn plot(sets: &[(&str, Vec<Ladder>)]) -> String {
    const COLOURS: [&str; 3] = ["#0072b2", "#009e73", "#d55e00"];
    let along = |nanoseconds: f64| 120.0 * (nanoseconds / 1000.0).log10();
    let place =
        |real: f64, ours: f64| format!("{:.0},{:.0}", 70.0 + along(real), 440.0 - along(ours));
    let mut svg = String::from(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 510 490' font-family='sans-serif' font-size='13'>\n",
    );
    svg += "<title>Modelled against measured time of each launch</title>\n<rect width='510' height='490' fill='white'/>\n";
    for (tick, label) in [(1e3, "1 µs"), (1e4, "10 µs"), (1e5, "100 µs"), (1e6, "1 ms")] {
        let lines = format!(
            "M{} L{} M{} L{}",
            place(tick, 1e3),
            place(tick, 3e6),
            place(1e3, tick),
            place(3e6, tick)
        );
        writeln!(svg, "<path d='{lines}' stroke='#ddd'/>").unwrap();
        writeln!(
            svg,
            "<text x='{:.0}' y='458' text-anchor='middle'>{label}</text>",
            70.0 + along(tick)
        )
        .unwrap();
        writeln!(
            svg,
            "<text x='64' y='{:.0}' text-anchor='end'>{label}</text>",
            444.0 - along(tick)
        )
        .unwrap();
    }
    let band = [(1e3, 1e3), (1e3, 1.25e3), (2.4e6, 3e6), (3e6, 3e6), (3e6, 2.4e6), (1.25e3, 1e3)]
        .map(|(real, ours)| place(real, ours));
    writeln!(svg, "<polygon points='{}' fill='#0002'/>", band.join(" ")).unwrap();
    svg += "<text x='280' y='482' text-anchor='middle'>H100</text>\n<text transform='translate(14,230) rotate(-90)' text-anchor='middle'>Warpscope</text>\n";
    svg += "<text x='480' y='425' text-anchor='end' fill='#555'>grey: within a factor of 1.25</text>\n";
    for (row, ((name, ladders), colour)) in sets.iter().zip(COLOURS).enumerate() {
        writeln!(svg, "<g fill='{colour}'><text x='82' y='{}'>● {name}</text>", 42 + 20 * row)
            .unwrap();
        for (ours, real) in ladders.iter().flatten() {
            let centre = place(real.nanoseconds, ours.nanoseconds as f64);
            writeln!(svg, "<circle transform='translate({centre})' r='3' opacity='.75'/>").unwrap();
        }
        svg += "</g>\n";
    }
    svg + "</svg>\n"
}
