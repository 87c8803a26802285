//! The timing model against launches that were timed on a real H100.
#![cfg(test)]

mod support;

use expect_test::expect_file;
use support::{TestProgram, programs, read};
use warpscope_sim::check::Checkers;
use warpscope_sim::config::File;
use warpscope_sim::gpu::Preset;
use warpscope_sim::report::{LaunchReport, Report};
use warpscope_sim::{Machine, Settings, build_files};

/// A launch as the real GPU ran it.
#[derive(serde::Deserialize)]
struct Measured {
    kernel: String,
    nanoseconds: f64,
    registers: u32,
}

/// One launch, in the model and on the real GPU.
struct LadderRung {
    ours: LaunchReport,
    real: Measured,
}

impl LadderRung {
    /// The logarithm of the factor by which the modelled time is off.
    fn miss(&self) -> f64 {
        (self.ours.nanoseconds as f64 / self.real.nanoseconds).ln().abs()
    }

    fn has_close_registers(&self) -> bool {
        let difference = self.ours.registers.abs_diff(self.real.registers);
        difference <= 8 || 4 * difference <= self.real.registers
    }
}

/// The launches of one program, but not those that only fill its arrays.
type Ladder = Vec<LadderRung>;

fn run(program: &TestProgram) -> Ladder {
    let header =
        File { name: "ladder.cuh".into(), text: read("tests/conformance/ladders/ladder.cuh") };
    let settings = Settings::new(Preset::H100);
    let code = build_files(&[File::main(&program.source), header], &settings).ok().unwrap();
    let mut machine = Machine::new(code, settings);
    let mut checkers = Checkers::new(&machine);
    machine.run(u64::MAX, &mut checkers);
    let report = Report::of_run(&machine, &mut checkers);

    let name = program.name();
    assert_eq!(report.exit_code, Some(0), "{name}");
    // The microbenchmarks race on purpose, and have no output on record.
    if program.path.with_extension("out").exists() {
        assert_eq!(report.stdout, program.answer("out"), "{name}");
        assert_eq!(report.findings, [], "{name}");
    }

    let measured: Vec<Measured> = serde_json::from_str(&program.answer("json")).unwrap();
    assert_eq!(report.launches.len(), measured.len(), "{name}");
    let rungs =
        report.launches.into_iter().zip(measured).map(|(ours, real)| LadderRung { ours, real });
    rungs.filter(|rung| !rung.real.kernel.starts_with("fill")).collect()
}

/// Runs the programs of a folder, on two threads.
fn ladders(folder: &str) -> Vec<Ladder> {
    let programs = programs(&format!("tests/conformance/{folder}"));
    let (first, second) = programs.split_at(programs.len() * 3 / 4);
    std::thread::scope(|scope| {
        let threads =
            [first, second].map(|part| scope.spawn(|| part.iter().map(run).collect::<Vec<_>>()));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    })
}

#[derive(Debug)]
struct Score {
    launches: usize,
    /// The geometric mean of the factor by which a time is off.
    error: f64,
    /// Of the pairs in one program that differ by over 15%, the share that is in the right order.
    order: f64,
    /// The share of launches whose registers are within 8, or within a quarter.
    registers: f64,
}

fn share(outcomes: &[bool]) -> f64 {
    outcomes.iter().filter(|&&holds| holds).count() as f64 / outcomes.len() as f64
}

fn score(ladders: &[Ladder]) -> Score {
    let mut are_in_order = Vec::new();
    for ladder in ladders {
        for slow in ladder {
            for fast in ladder {
                if slow.real.nanoseconds > 1.15 * fast.real.nanoseconds {
                    are_in_order.push(slow.ours.nanoseconds > fast.ours.nanoseconds);
                }
            }
        }
    }

    let rungs = || ladders.iter().flatten();
    let launches = rungs().count();
    let are_close: Vec<_> = rungs().map(LadderRung::has_close_registers).collect();
    Score {
        launches,
        error: (rungs().map(LadderRung::miss).sum::<f64>() / launches as f64).exp(),
        order: share(&are_in_order),
        registers: share(&are_close),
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

/// The ends of both axes of the plot, in nanoseconds.
const SHORTEST: f64 = 1e3;
const LONGEST: f64 = 3e6;

const PLOT_HEAD: &str = "\
<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 510 490' font-family='sans-serif' \
font-size='13'>
<title>Modelled against measured time of each launch</title>
<rect width='510' height='490' fill='white'/>
";

const PLOT_CAPTIONS: &str = "\
<text x='280' y='482' text-anchor='middle'>H100</text>
<text transform='translate(14,230) rotate(-90)' text-anchor='middle'>Warpscope</text>
<text x='480' y='425' text-anchor='end' fill='#555'>grey: within a factor of 1.25</text>
";

/// How many pixels along an axis a time lies.
fn along(nanoseconds: f64) -> f64 {
    120.0 * (nanoseconds / SHORTEST).log10()
}

/// The coordinates of a measured and a modelled time.
fn place(real: f64, ours: f64) -> String {
    format!("{:.0},{:.0}", 70.0 + along(real), 440.0 - along(ours))
}

/// The grid lines and the labels for one time, on both axes.
fn tick(time: f64, label: &str) -> String {
    let upright = format!("M{} L{}", place(time, SHORTEST), place(time, LONGEST));
    let level = format!("M{} L{}", place(SHORTEST, time), place(LONGEST, time));
    let x = 70.0 + along(time);
    let y = 444.0 - along(time);
    format!(
        "<path d='{upright} {level}' stroke='#ddd'/>\n\
         <text x='{x:.0}' y='458' text-anchor='middle'>{label}</text>\n\
         <text x='64' y='{y:.0}' text-anchor='end'>{label}</text>\n"
    )
}

/// The area in which the two times are within a factor of 1.25.
fn band() -> String {
    let corners = [
        place(SHORTEST, SHORTEST),
        place(SHORTEST, SHORTEST * 1.25),
        place(LONGEST / 1.25, LONGEST),
        place(LONGEST, LONGEST),
        place(LONGEST, LONGEST / 1.25),
        place(SHORTEST * 1.25, SHORTEST),
    ];
    format!("<polygon points='{}' fill='#0002'/>\n", corners.join(" "))
}

/// Modelled against measured time, with a colour for each set of ladders.
fn plot(sets: &[(&str, Vec<Ladder>)]) -> String {
    const COLOURS: [&str; 3] = ["#0072b2", "#009e73", "#d55e00"];
    let mut svg = String::from(PLOT_HEAD);
    for (time, label) in [(1e3, "1 µs"), (1e4, "10 µs"), (1e5, "100 µs"), (1e6, "1 ms")] {
        svg += &tick(time, label);
    }
    svg += &band();
    svg += PLOT_CAPTIONS;

    for (row, ((name, ladders), colour)) in sets.iter().zip(COLOURS).enumerate() {
        let legend_y = 42 + 20 * row;
        svg += &format!("<g fill='{colour}'><text x='82' y='{legend_y}'>● {name}</text>\n");
        for LadderRung { ours, real } in ladders.iter().flatten() {
            let centre = place(real.nanoseconds, ours.nanoseconds as f64);
            svg += &format!("<circle transform='translate({centre})' r='3' opacity='.75'/>\n");
        }
        svg += "</g>\n";
    }
    svg + "</svg>\n"
}
