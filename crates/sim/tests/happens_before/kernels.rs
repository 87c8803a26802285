//! Kernels with barriers, tiles, flags and locks, of which any part may be missing or too narrow.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use warpscope_sim::check::Checkers;
use warpscope_sim::config::File;
use warpscope_sim::finding::FindingKind;
use warpscope_sim::gpu::Preset;
use warpscope_sim::{Machine, MachineStatus, Settings};

use super::plain_checker::PlainChecker;

/// Some threads: their condition in the source, and the same condition for a block and a thread.
type Who = (&'static str, fn(usize, usize) -> bool);

const ALL: Who = ("true", |_, _| true);
const FIRST: Who = ("b == 0 && t == 0", |block, thread| block == 0 && thread == 0);
const LEADERS: Who = ("t == 0", |_, thread| thread == 0);
const ONES: [Who; 3] = [
    FIRST,
    ("b == 0 && t == 17", |block, thread| block == 0 && thread == 17),
    ("b == 1 && t == 3", |block, thread| block == 1 && thread == 3),
];
const CROWDS: [Who; 8] = [
    ALL,
    LEADERS,
    ("b == 0", |block, _| block == 0),
    ("b == 0 && t < 32", |block, thread| block == 0 && thread < 32),
    ("b == 0 && t < 16", |block, thread| block == 0 && thread < 16),
    ("b == 0 && t < 9", |block, thread| block == 0 && thread < 9),
    ("t % 16 == 0", |_, thread| thread % 16 == 0),
    ("t == 0 && b != 1", |block, thread| thread == 0 && block != 1),
];

/// One line of a random kernel.
#[derive(Clone, Debug)]
enum KernelStep {
    Do(Who, String),
    /// Statements that the whole block runs.
    Meet(&'static str),
    Signal(Who),
    /// Some threads wait for all signals so far.
    Wait(Who),
    /// Some threads run a statement under a lock, with a fence before it and after it.
    Locked(Who, [&'static str; 2], String),
}

fn anyone() -> impl Strategy<Value = Who> {
    select([&ONES[..], &CROWDS[..]].concat())
}

fn fence() -> impl Strategy<Value = &'static str> {
    prop_oneof![8 => Just("__threadfence();"), 1 => Just("__threadfence_block();"), 1 => Just("")]
}

fn meeting() -> impl Strategy<Value = KernelStep> {
    let meetings = vec![
        "",
        "__syncthreads();",
        "__syncwarp();",
        "cg::tiled_partition<16>(block).sync();",
        "cg::tiled_partition<8>(block).sync();",
        "cg::tiled_partition<16>(block).sync(); if (t % 16 == 0) __syncwarp(0x10001);",
        "if (t % 32 != 5) __syncwarp(~0x20);",
    ];
    select(meetings).prop_map(KernelStep::Meet)
}

fn sharing() -> impl Strategy<Value = String> {
    let access = select(vec!["v += #;", "v += #;", "v += #;", "atomicAdd(&#, 1);"]);
    let cell =
        select(vec!["cells[0]", "cells[0]", "cells[t % 32]", "cells[t % 3]", "cells[t / 8]"]);
    (access, cell).prop_map(|(access, cell)| access.replace('#', cell))
}

/// Steps that should put what `from` has done before what `to` does next.
fn hand_over(from: Who, to: Who) -> impl Strategy<Value = Vec<KernelStep>> {
    let mostly = |who: Who| prop_oneof![4 => Just(who), 1 => Just(LEADERS), 1 => anyone()];
    let givers = (mostly(from), mostly(from), fence());
    let takers = (mostly(to), mostly(to), fence());
    let meetings = [meeting(), meeting(), meeting(), meeting()];
    let by_flag = (givers, takers, meetings).prop_map(|(givers, takers, meetings)| {
        let (fencer, signaller, first_fence) = givers;
        let (waiter, second_fencer, second_fence) = takers;
        let [before_fence, before_signal, after_wait, after_fence] = meetings;
        vec![
            before_fence,
            KernelStep::Do(fencer, first_fence.into()),
            before_signal,
            KernelStep::Signal(signaller),
            KernelStep::Wait(waiter),
            after_wait,
            KernelStep::Do(second_fencer, second_fence.into()),
            after_fence,
        ]
    });
    prop_oneof![2 => by_flag, 1 => prop::collection::vec(meeting(), 1..3)]
}

fn steps() -> impl Strategy<Value = Vec<KernelStep>> {
    let write = |who| KernelStep::Do(who, "cells[0] = ++v;".into());
    let parties = || (select(&CROWDS[..]), select(&ONES[..]), sharing());
    let many_then_one = parties().prop_flat_map(move |(many, one, access)| {
        hand_over(many, one).prop_map(move |between| {
            [vec![KernelStep::Do(many, access.clone())], between, vec![write(one)]].concat()
        })
    });
    let there_and_back = parties().prop_flat_map(move |(many, one, access)| {
        (hand_over(one, many), hand_over(many, one)).prop_map(move |(there, back)| {
            [
                vec![write(one)],
                there,
                vec![KernelStep::Do(many, access.clone())],
                back,
                vec![write(one)],
            ]
            .concat()
        })
    });
    let inside = prop_oneof![sharing(), Just("cells[0] += ++v;".into())];
    let holders = select([&ONES[..], &CROWDS[4..]].concat());
    let section = (holders, [fence(), fence()], inside)
        .prop_map(|(who, fences, inside)| KernelStep::Locked(who, fences, inside));
    prop_oneof![3 => many_then_one, 2 => there_and_back, 1 => prop::collection::vec(section, 1..4)]
}

fn source(steps: &[KernelStep], blocks: usize, threads: usize, is_shared: bool) -> String {
    let mut body = String::new();
    let mut flag = 0;
    let mut signals = 0;
    for step in steps {
        body += &match step {
            KernelStep::Do((who, _), statement) => format!("if ({who}) {{ {statement} }}\n"),
            KernelStep::Meet(statements) => format!("{statements}\n"),
            KernelStep::Signal((who, is_one)) => {
                flag += 1;
                signals =
                    (0..blocks * threads).filter(|at| is_one(at / threads, at % threads)).count();
                format!("if ({who}) atomicAdd(&flags[{flag}], 1);\n")
            }
            KernelStep::Wait((who, _)) => {
                format!("if ({who}) while (atomicAdd(&flags[{flag}], 0) < {signals});\n")
            }
            KernelStep::Locked((who, _), [before, after], inside) => format!(
                "if ({who}) {{ while (atomicCAS(flags, 0, 1)); {before}\n{inside}\n{after} \
                 atomicExch(flags, 0); }}\n"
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
        let mut checkers = Checkers::new(&machine);
        let mut plain = PlainChecker::new(blocks, threads);
        let status = machine.run(u64::MAX, &mut (&mut checkers, &mut plain));
        prop_assert_eq!(status, MachineStatus::Exited(0), "{}", source);

        let lines = |pair: &[u32; 2]| BTreeSet::from(pair.map(|pc| code.line(pc)));
        let possible: Vec<_> = plain.races.iter().chain(&plain.doubtful).map(lines).collect();
        let mut blamed = BTreeSet::new();
        for finding in &checkers.findings.list {
            let found: BTreeSet<_> =
                finding.places.iter().map(|&span| code.sources.line(span)).collect();
            prop_assert!(
                matches!(finding.kind, FindingKind::Race | FindingKind::SameValueRace),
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
