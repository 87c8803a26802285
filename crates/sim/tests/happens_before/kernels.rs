//! Kernels with barriers, tiles, flags and locks, of which any part may be missing or too narrow.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use warpscope_sim::check::Checkers;
use warpscope_sim::config::File;
use warpscope_sim::finding::Kind;
use warpscope_sim::gpu::Preset;
use warpscope_sim::{Machine, Settings, Status};

use super::plain_checker::PlainChecker;

/// Some threads: their condition in the source, and the same for block `b` and thread `t`.
type Who = (&'static str, fn(usize, usize) -> bool);

const ALL: Who = ("true", |_, _| true);
const FIRST: Who = ("b == 0 && t == 0", |b, t| b == 0 && t == 0);
const LEADERS: Who = ("t == 0", |_, t| t == 0);
const ONES: [Who; 3] = [
    FIRST,
    ("b == 0 && t == 17", |b, t| b == 0 && t == 17),
    ("b == 1 && t == 3", |b, t| b == 1 && t == 3),
];
const CROWDS: [Who; 8] = [
    ALL,
    LEADERS,
    ("b == 0", |b, _| b == 0),
    ("b == 0 && t < 32", |b, t| b == 0 && t < 32),
    ("b == 0 && t < 16", |b, t| b == 0 && t < 16),
    ("b == 0 && t < 9", |b, t| b == 0 && t < 9),
    ("t % 16 == 0", |_, t| t % 16 == 0),
    ("t == 0 && b != 1", |b, t| t == 0 && b != 1),
];

#[derive(Clone, Debug)]
enum Step {
    Do(Who, String),
    /// Statements that the whole block runs.
    Meet(&'static str),
    Signal(Who),
    /// For all signals so far.
    Wait(Who),
    Locked(Who, [&'static str; 2], String),
}

fn anyone() -> impl Strategy<Value = Who> {
    select([&ONES[..], &CROWDS[..]].concat())
}

fn fence() -> impl Strategy<Value = &'static str> {
    prop_oneof![8 => Just("__threadfence();"), 1 => Just("__threadfence_block();"), 1 => Just("")]
}

fn meeting() -> impl Strategy<Value = Step> {
    let meetings = vec![
        "",
        "__syncthreads();",
        "__syncwarp();",
        "cg::tiled_partition<16>(block).sync();",
        "cg::tiled_partition<8>(block).sync();",
        "cg::tiled_partition<16>(block).sync(); if (t % 16 == 0) __syncwarp(0x10001);",
        "if (t % 32 != 5) __syncwarp(~0x20);",
    ];
    select(meetings).prop_map(Step::Meet)
}

fn sharing() -> impl Strategy<Value = String> {
    let access = select(vec!["v += #;", "v += #;", "v += #;", "atomicAdd(&#, 1);"]);
    let cell =
        select(vec!["cells[0]", "cells[0]", "cells[t % 32]", "cells[t % 3]", "cells[t / 8]"]);
    (access, cell).prop_map(|(access, cell)| access.replace('#', cell))
}

/// Steps that should put what `from` has done before what `to` does next.
fn hand_over(from: Who, to: Who) -> impl Strategy<Value = Vec<Step>> {
    let mostly = |who: Who| prop_oneof![4 => Just(who), 1 => Just(LEADERS), 1 => anyone()];
    let givers = (mostly(from), mostly(from), fence());
    let takers = (mostly(to), mostly(to), fence());
    let by_flag = (givers, takers, [meeting(), meeting(), meeting(), meeting()]).prop_map(
        |(
            (fencer, signaller, first_fence),
            (waiter, second_fencer, second_fence),
            [a, b, c, d],
        )| {
            let give = [a, Step::Do(fencer, first_fence.into()), b, Step::Signal(signaller)];
            let take = [Step::Wait(waiter), c, Step::Do(second_fencer, second_fence.into()), d];
            [give, take].concat()
        },
    );
    prop_oneof![2 => by_flag, 1 => prop::collection::vec(meeting(), 1..3)]
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let write = |who| Step::Do(who, "cells[0] = ++v;".into());
    let parties = || (select(&CROWDS[..]), select(&ONES[..]), sharing());
    let many_then_one = parties().prop_flat_map(move |(many, one, access)| {
        hand_over(many, one).prop_map(move |between| {
            [vec![Step::Do(many, access.clone())], between, vec![write(one)]].concat()
        })
    });
    let there_and_back = parties().prop_flat_map(move |(many, one, access)| {
        (hand_over(one, many), hand_over(many, one)).prop_map(move |(there, back)| {
            [vec![write(one)], there, vec![Step::Do(many, access.clone())], back, vec![write(one)]]
                .concat()
        })
    });
    let inside = prop_oneof![sharing(), Just("cells[0] += ++v;".into())];
    let holders = select([&ONES[..], &CROWDS[4..]].concat());
    let section = (holders, [fence(), fence()], inside)
        .prop_map(|(who, fences, inside)| Step::Locked(who, fences, inside));
    prop_oneof![3 => many_then_one, 2 => there_and_back, 1 => prop::collection::vec(section, 1..4)]
}

fn source(steps: &[Step], blocks: usize, threads: usize, is_shared: bool) -> String {
    let mut body = String::new();
    let (mut flag, mut signals) = (0, 0);
    for step in steps {
        body += &match step {
            Step::Do((who, _), statement) => format!("if ({who}) {{ {statement} }}\n"),
            Step::Meet(statements) => format!("{statements}\n"),
            Step::Signal((who, is_one)) => {
                flag += 1;
                signals =
                    (0..blocks * threads).filter(|at| is_one(at / threads, at % threads)).count();
                format!("if ({who}) atomicAdd(&flags[{flag}], 1);\n")
            }
            Step::Wait((who, _)) => {
                format!("if ({who}) while (atomicAdd(&flags[{flag}], 0) < {signals});\n")
            }
            Step::Locked((who, _), [before, after], inside) => format!(
                "if ({who}) {{ while (atomicCAS(flags, 0, 1)); {before}\n{inside}\n{after} atomicExch(flags, 0); }}\n"
            ),
        };
    }
    let cells = if is_shared {
        "__shared__ int cells[32]; if (t < 32) cells[t] = 0; __syncthreads();"
    } else {
        ""
    };
    format!(
        "namespace cg = cooperative_groups;
        __device__ int cells[32], flags[4];
        __global__ void k() {{
            auto block = cg::this_thread_block();
            int b = blockIdx.x, t = threadIdx.x, v = 1000 * (b * 64 + t + 1);
            {cells}
            {body}
        }}
        int main() {{ k<<<{blocks}, {threads}>>>(); cudaDeviceSynchronize(); }}"
    )
}

#[test]
fn races_between_threads_are_those_of_plain_happens_before() {
    let cases = (steps(), 1..4usize, select(vec![32, 64]), any::<bool>(), 0..1000u64);
    super::check_cases(cases, |(steps, blocks, threads, is_shared, seed)| {
        let source = source(&steps, blocks, threads, is_shared);
        let settings = Settings { seed, ..Settings::new(Preset::H100) };
        let code = warpscope_sim::build_files(&[File::main(&source)], &settings).ok().unwrap();
        let mut machine = Machine::new(code.clone(), settings);
        let (mut checkers, mut plain) =
            (Checkers::new(&machine), PlainChecker::new(blocks, threads));
        let status = machine.run(u64::MAX, &mut (&mut checkers, &mut plain));
        prop_assert_eq!(status, Status::Exited(0), "{}", source);

        let lines = |pair: &[u32; 2]| BTreeSet::from(pair.map(|pc| code.line(pc)));
        let possible: Vec<_> = plain.races.iter().chain(&plain.doubtful).map(lines).collect();
        let mut blamed = BTreeSet::new();
        for finding in &checkers.findings.list {
            let found: BTreeSet<_> =
                finding.places.iter().map(|&span| code.sources.line(span)).collect();
            prop_assert!(
                matches!(finding.kind, Kind::Race | Kind::SameValueRace),
                "{finding:?} in\n{source}"
            );
            prop_assert!(possible.contains(&found), "no race between {found:?} in\n{source}");
            blamed.extend(found);
        }
        if let Some(&[later, _]) = plain.races.first() {
            let line = code.line(later);
            prop_assert!(blamed.contains(&line), "the race at line {line} is missed in\n{source}");
        }
        Ok(!plain.races.is_empty())
    });
}
