//! Going back and forth in a run, and comparing runs.
#![cfg(test)]

#[path = "../../sim/tests/support/mod.rs"]
mod support;

use support::read;
use warpscope_sim::check::Checkers;
use warpscope_sim::config::{Config, File, Hold};
use warpscope_sim::finding::WarpId;
use warpscope_sim::gpu::Preset;
use warpscope_sim::report::Report;
use warpscope_sim::{Machine, build_files, sorted};
use warpscope_watch::view::{Frame, MemoryView, WarpState};
use warpscope_watch::{Answer, Cycles, Question, Session, Target, first_difference};

fn machine(source: &str, config: &Config) -> Machine {
    let settings = config.settings();
    Machine::new(build_files(&[File::main(source)], &settings).ok().unwrap(), settings)
}

fn session(source: &str, config: &Config) -> Session {
    let mut session =
        Session::new(machine(source, config).code, config.settings(), WarpId::default(), false);
    while session.advance(100_000) {}
    session
}

fn frame(session: &mut Session, step: u32) -> Frame {
    frame_at(session, Target::Step(step))
}

fn frame_at(session: &mut Session, target: Target) -> Frame {
    session.seek(target);
    while session.advance(100_000) {}
    let Some(Answer::Frame(frame)) = session.take_answers().pop() else { unreachable!() };
    *frame
}

fn memory(session: &mut Session) -> MemoryView {
    session.ask(Question::Memory(Vec::new()));
    while session.advance(100_000) {}
    let Some(Answer::Memory(Some(memory))) = session.take_answers().pop() else { unreachable!() };
    memory
}

fn value<'a>(frame: &'a Frame, name: &str, lane: usize) -> &'a str {
    &frame.variables.iter().find(|row| row.name == name).unwrap().values[lane]
}

#[test]
fn slices_do_not_change_a_run() {
    for program in support::programs("tests/conformance/findings") {
        let mut machine = machine(&program.source, &Config::default());
        let mut checkers = Checkers::new(&machine);
        while !machine.is_over() {
            machine.run(777, &mut checkers);
        }
        let whole = program.run(Preset::H100, 0);
        assert_eq!(Report::of_run(&machine, &mut checkers), whole, "{}", program.name());
    }
}

#[test]
fn going_back_shows_what_going_forward_did() {
    for example in support::programs("static/examples") {
        for preset in [Preset::H100, Preset::Gtx1080] {
            if example.name() == "saxpy" {
                continue;
            }
            let mut session = session(&example.source, &Config { preset, ..Config::default() });

            let steps = 0..session.timeline().steps.min(60);
            let mut shown = |step| (frame(&mut session, step), memory(&mut session));
            let forward: Vec<_> = steps.clone().map(&mut shown).collect();
            assert!(forward.len() > 2, "{}", example.name());
            for step in steps.rev() {
                assert_eq!(shown(step), forward[step as usize], "{}", example.name());
            }
        }
    }
}

#[test]
fn any_warp_of_a_million_threads_can_be_watched() {
    let mut session = session(&read("static/examples/saxpy.cu"), &Config::default());
    session.watch(WarpId { launch: 0, block: 4000, warp: 7 });
    assert_eq!(value(&frame(&mut session, 1), "i", 5), (4000 * 256 + 7 * 32 + 5).to_string());
}

#[test]
fn holding_a_warp_causes_a_race_by_hand() {
    let source = read("static/examples/race.cu");
    let holding = |warp| {
        let hold = Hold { warp: WarpId { warp, ..WarpId::default() }, line: 9, occurrence: 0 };
        session(&source, &Config { holds: vec![hold], ..Config::default() })
    };
    let (mut first_waits, mut second_waits) = (holding(0), holding(1));
    assert_eq!(first_waits.report().stdout, "126 and 1\n");
    assert_eq!(second_waits.report().stdout, "63 and 2\n");
    let (_, how) = first_difference(&first_waits, &second_waits).unwrap();
    assert_eq!(how, "line 11 reads different values");
}

fn narration(frame: &Frame) -> String {
    frame.narration.iter().map(|phrase| phrase.text.as_str()).collect()
}

#[test]
fn the_last_step_tells_why_a_warp_never_finishes() {
    for (name, ending) in [
        ("kernel_given_host_array", "an error aborts the kernel: see Findings."),
        ("grid_barrier_too_many_blocks", "the kernel hangs: see Findings."),
    ] {
        let mut session =
            session(&read(&format!("tests/conformance/findings/{name}.cu")), &Config::default());
        let told = narration(&frame(&mut session, u32::MAX));
        assert!(told.ends_with(ending), "{told}");
    }
}

#[test]
fn different_barriers_are_not_narrated_as_one() {
    let mut session = session(
        &read("tests/conformance/findings/barrier_in_both_branches.cu"),
        &Config::default(),
    );
    let mut told = (0..session.timeline().steps).map(|step| narration(&frame(&mut session, step)));
    assert!(told.any(|told| told.contains("some are at another barrier, on line 15")));
}

#[test]
fn a_cycle_shows_memory_as_it_is_then() {
    let source = "__device__ int cells[1024];
        __global__ void k() { cells[blockIdx.x * 32 + threadIdx.x] = 1; }
        int main() { k<<<32, 32>>>(); cudaDeviceSynchronize(); }";
    let mut session = session(source, &Config { preset: Preset::Mini, ..Config::default() });

    let end = session.timeline().launch.unwrap().cycles;
    let mut written_at = |block, cycle| {
        session.watch(WarpId { block, ..WarpId::default() });
        let frame = frame_at(&mut session, Target::Cycle(cycle));
        let cells = &memory(&mut session).arrays[0].cells;
        (cells.iter().filter(|&&cell| cell == Some(1)).count(), frame.block.warps[0].state)
    };
    assert_eq!(written_at(0, end), (1024, WarpState::Finished));
    assert_eq!(written_at(31, 0), (0, WarpState::Queued));
}

/// Launches that are long enough for their warps to get a lead.
fn long_programs() -> impl Iterator<Item = support::Program> {
    let names = ["calls", "division", "histogram", "reduce"];
    support::programs("tests/bench").into_iter().filter(move |it| names.contains(&it.name()))
}

#[test]
fn slices_and_watching_do_not_change_a_long_run() {
    for program in long_programs() {
        let config = Config { seed: 3, ..Config::default() };
        let watch = WarpId { block: 60, warp: 1, ..WarpId::default() };
        let code = machine(&program.source, &config).code;
        let mut watched = Session::new(code, config.settings(), watch, false);
        while watched.advance(777) {}
        assert_eq!(watched.report(), program.run(Preset::H100, 3), "{}", program.name());
    }
}

#[test]
fn a_scheduler_issues_for_one_warp_at_a_time() {
    for program in long_programs() {
        let mut session = session(&program.source, &Config::default());
        session.ask(Question::Activity(Cycles { sm: 5, from: 600, count: 1000 }));
        while session.advance(100_000) {}
        let Some(Answer::Activity(Some(activity))) = session.take_answers().pop() else {
            unreachable!()
        };
        let warps = activity.warps.iter().step_by(activity.schedulers as usize);
        let issuing = warps.flatten().filter(|it| it.stall.is_none());
        let spans = sorted(issuing.map(|it| (it.start, it.end)));
        assert!(spans.len() > 5, "{}", program.name());
        assert!(spans.windows(2).all(|pair| pair[0].1 <= pair[1].0), "{}", program.name());
    }
}
