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
use warpscope_watch::{Answer, CycleRange, Question, Session, StepTarget, first_difference};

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
    frame_at(session, StepTarget::Step(step))
}

fn frame_at(session: &mut Session, target: StepTarget) -> Frame {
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
    let mut first_waits = holding(0);
    let mut second_waits = holding(1);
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
        let frame = frame_at(&mut session, StepTarget::Cycle(cycle));
        let cells = &memory(&mut session).arrays[0].cells;
        (cells.iter().filter(|&&cell| cell == Some(1)).count(), frame.block.warps[0].state)
    };
    assert_eq!(written_at(0, end), (1024, WarpState::Finished));
    assert_eq!(written_at(31, 0), (0, WarpState::Queued));
}

/// Launches that are long enough for their warps to get a lead.
fn long_programs() -> impl Iterator<Item = support::TestProgram> {
    let names = ["calls", "division", "histogram", "reduce"];
    support::programs("tests/bench")
        .into_iter()
        .filter(move |program| names.contains(&program.name()))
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
        session.ask(Question::Activity(CycleRange { sm: 5, from: 600, count: 1000 }));
        while session.advance(100_000) {}
        let Some(Answer::Activity(Some(activity))) = session.take_answers().pop() else {
            unreachable!()
        };
        let warps = activity.warps.iter().step_by(activity.schedulers as usize);
        let issuing = warps.flatten().filter(|segment| segment.stall.is_none());
        let spans = sorted(issuing.map(|segment| (segment.start, segment.end)));
        assert!(spans.len() > 5, "{}", program.name());
        assert!(spans.windows(2).all(|pair| pair[0].1 <= pair[1].0), "{}", program.name());
    }
}

/// What is said at each step of the first warp.
fn narrations(source: &str) -> Vec<String> {
    let mut session = session(source, &Config::default());
    let last = frame(&mut session, u32::MAX).step;
    let said =
        |step| frame(&mut session, step).narration.into_iter().map(|phrase| phrase.text).collect();
    (0..=last).map(said).collect()
}

#[test]
fn the_picture_of_a_fragment_is_the_tile_that_was_loaded() {
    let shapes = [
        ("half", "half", "float", [16, 16, 16]),
        ("half", "half", "half", [32, 8, 16]),
        ("nv_bfloat16", "nv_bfloat16", "float", [8, 32, 16]),
        ("float", "precision::tf32", "float", [16, 16, 8]),
        ("double", "double", "double", [8, 8, 4]),
        ("unsigned char", "unsigned char", "int", [16, 16, 16]),
        ("unsigned char", "unsigned char", "int", [32, 8, 16]),
        ("unsigned char", "unsigned char", "int", [8, 32, 16]),
    ];
    for (stored, factor, sum, [m, n, k]) in shapes {
        let source = format!(
            "#include <mma.h>
            #include <cuda_bf16.h>
            using namespace nvcuda::wmma;
            __managed__ __align__(32) {stored} factors[1024];
            __managed__ __align__(32) {sum} sums[1024];
            __global__ void load() {{
                fragment<matrix_a, {m}, {n}, {k}, {factor}, row_major> a;
                fragment<matrix_b, {m}, {n}, {k}, {factor}, row_major> b;
                fragment<accumulator, {m}, {n}, {k}, {sum}> c;
                load_matrix_sync(a, factors, 32);
                load_matrix_sync(b, factors, 32);
                load_matrix_sync(c, sums, 32, mem_row_major);
            }}
            int main() {{
                for (int i = 0; i < 1024; i++) factors[i] = i % 251, sums[i] = i % 251;
                load<<<1, 32>>>();
                cudaDeviceSynchronize();
            }}"
        );
        let mut session = session(&source, &Config::default());
        frame(&mut session, u32::MAX);
        let fragments = memory(&mut session).fragments;
        assert_eq!(fragments.len(), 3);
        for fragment in fragments {
            for (place, element) in fragment.elements.iter().enumerate() {
                let expected = (place / fragment.columns * 32 + place % fragment.columns) % 251;
                let shown = element.value.map(|bits| fragment.number.text(bits, 6).parse());
                assert_eq!(shown, Some(Ok(expected as f64)), "{} in {source}", fragment.name);
            }
        }
    }
}

#[test]
fn a_step_says_what_the_hardware_makes_of_it() {
    let steps = narrations(
        "#include <mma.h>
        #include <cuda_pipeline.h>
        using namespace nvcuda::wmma;
        struct Shape { __device__ virtual int sides() { return 0; } };
        struct Square : Shape { __device__ int sides() override { return 4; } };
        __managed__ int out[32];
        __global__ void child() {}
        __global__ void kernel() {
            __shared__ int tile[32];
            __pipeline_memcpy_async(&tile[threadIdx.x], &out[threadIdx.x], 4);
            __pipeline_commit();
            __pipeline_wait_prior(0);
            fragment<matrix_a, 16, 16, 16, half, row_major> a;
            fragment<matrix_b, 16, 16, 16, half, row_major> b;
            fragment<accumulator, 16, 16, 16, float> c;
            fill_fragment(a, 1), fill_fragment(b, 1), fill_fragment(c, 0);
            mma_sync(c, a, b, c);
            Shape circle;
            Square square;
            Shape *shape = threadIdx.x % 2 ? &circle : &square;
            out[threadIdx.x] = shape->sides();
            if (threadIdx.x == 0) child<<<1, 1>>>();
        }
        int main() { kernel<<<1, 32>>>(); cudaDeviceSynchronize(); }",
    );
    for note in
        ["only starts the copy", "4,096 multiply-adds", "2 different functions", "grid of its own"]
    {
        assert_eq!(
            steps.iter().filter(|step| step.contains(note)).count(),
            1,
            "{note}: {steps:#?}"
        );
    }
}

#[test]
fn halves_and_bit_fields_are_shown_as_numbers() {
    let source = "#include <cuda_fp16.h>
        struct Flags { unsigned low : 3; int high : 5; };
        __global__ void kernel() {
            Flags flags = {threadIdx.x, -3};
            half2 pair = __floats2half2_rn(1.5f, threadIdx.x);
        }
        int main() { kernel<<<1, 32>>>(); cudaDeviceSynchronize(); }";
    let frame = frame(&mut session(source, &Config::default()), u32::MAX);
    let shown = ["flags.low", "flags.high", "pair.x", "pair.y"].map(|name| value(&frame, name, 10));
    assert_eq!(shown, ["2", "-3", "1.5", "10"]);
}

fn frames(kernel: &str) -> Vec<Frame> {
    let source = format!(
        "__device__ int cells[64];\n__global__ void k() {{\n{kernel}\n}}\n\
         int main() {{ k<<<1, 64>>>(); cudaDeviceSynchronize(); }}"
    );
    let mut session = session(&source, &Config::default());
    (0..session.timeline().steps).map(|step| frame(&mut session, step)).collect()
}

#[test]
fn lanes_that_break_have_taken_the_if() {
    let frames = frames("for (int i = 0; i < 9; i++) {\nif (i == threadIdx.x % 2)\nbreak;\n}");
    let breaking = frames
        .iter()
        .filter(|frame| frame.line == 5)
        .map(|frame| &*frame.groups.iter().find(|group| group.is_running).unwrap().reason);
    assert_eq!(breaking.collect::<Vec<_>>(), ["took the if on line 4"; 2]);
}

#[test]
fn rounds_are_counted_afresh_after_a_break() {
    let frames = frames(
        "for (int pass = 0; pass < 2; pass++) {\nint i = 0;\n\
         do { if (i == 2) break; i++; }\nwhile (i < 9);\n}",
    );
    let told = frames.iter().filter(|frame| frame.line == 6).map(narration);
    let rounds: Vec<_> = told.map(|told| told.rsplit(' ').next().unwrap().to_string()).collect();
    assert_eq!(rounds, ["2.", "3.", "2.", "3."]);
}

#[test]
fn an_atomic_shows_what_it_returned() {
    let frames = frames("int old = atomicAdd(&cells[threadIdx.x], 5);\ncells[threadIdx.x] = old;");
    let row = frames[0].variables.iter().find(|row| row.name.starts_with("atomicAdd")).unwrap();
    assert_eq!(row.values[3], "0");
}

#[test]
fn a_warp_is_not_past_a_gate_at_which_its_lanes_wait() {
    let frames = frames("if (threadIdx.x % 2 == 0) __syncthreads();\nelse cells[threadIdx.x] = 1;");
    let is_waiting =
        |frame: &&Frame| frame.groups.iter().any(|group| group.state.starts_with("at the barrier"));
    let positions: Vec<_> =
        frames.iter().filter(is_waiting).map(|frame| frame.block.warps[0].position).collect();
    assert!(
        !positions.is_empty() && positions.iter().all(|&position| position <= 1.0),
        "{positions:?}"
    );
}

#[test]
fn a_view_that_replays_the_launch_does_not_hold_up_the_output() {
    let source = r#"__device__ int cells[1 << 18];
        __global__ void fill() { cells[blockIdx.x * 256 + threadIdx.x] = 1; }
        int main() {
            fill<<<1024, 256>>>();
            cudaDeviceSynchronize();
            for (volatile int round = 0; round < 2000; round = round + 1) {}
        }"#;
    let config = Config::default();
    let code = machine(source, &config).code;
    let mut session = Session::new(code, config.settings(), WarpId::default(), false);
    session.seek(StepTarget::Step(0));
    while !session.has_answers() {
        session.advance(1000);
    }
    session.ask(Question::Data(Box::default()));
    let is_data = |answer: &Answer| matches!(answer, Answer::Data(Some(_)));

    while !session.is_over() {
        session.advance(1000);
    }
    assert!(!session.take_answers().iter().any(is_data));

    while session.advance(1000) {}
    assert!(session.take_answers().iter().any(is_data));
}
