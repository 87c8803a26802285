//! Mangled programs never crash the compiler or the machine. For a long run, set `PROPTEST_CASES`
//! and `PROPTEST_RNG_SEED`.
#![cfg(test)]

mod support;

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use warpscope_lang::assist::{Form, offers};
use warpscope_sim::check::Checkers;
use warpscope_sim::config::File;
use warpscope_sim::gpu::Preset;
use warpscope_sim::{Machine, Settings, build_files, with_input};

const DIRECTIVES: &str = "\n#define \n#undef \n#if \n#ifdef \n#elif \n#else \n#endif \n#include \n#pragma \n \\\n A B F( G(x) \
    (x,...) x ... __VA_ARGS__ # ## ( ) , defined 0 1 -1 / % << ? : && 'a' \"s\" \"main.cu\" <vector> R\"x( )x\" /* */ // __LINE__ \
    0x 1e 18446744073709551616 “ − é &lt; ``` global void main";

/// Each program as its words and signs, with the space after them.
static PROGRAMS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let folders = ["tests/conformance/run/core", "tests/conformance/run/cpp", "tests/programs"];
    let pieces = |source: String| {
        let characters: Vec<_> = source.chars().collect();
        let is_word = |it: &char| it.is_alphanumeric() || *it == '_';
        let joins = |a: &char, b: &char| {
            is_word(a) && is_word(b) || b.is_whitespace() || a == b && "<>:&|+-".contains(*a)
        };
        characters.chunk_by(joins).map(String::from_iter).collect()
    };
    folders.into_iter().flat_map(support::programs).map(|it| pieces(it.source)).collect()
});

fn config() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    let rng_seed =
        if config.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { config.rng_seed };
    ProptestConfig { rng_seed, ..config }
}

/// Does all that the page does with a text, on as much stack as a program's main thread has.
fn survives(text: String) {
    let everything = move || {
        let (files, settings) = ([File::main(&text)], Settings::new(Preset::Mini));
        match build_files(&files, &settings) {
            Ok(code) => {
                let mut machine = Machine::new(code, settings);
                let mut checkers = Checkers::new(&machine);
                machine.run(200_000, &mut checkers);
            }
            Err(refusal) => {
                let errors = refusal.report().diagnostics;
                assert!(!errors.is_empty() && errors.iter().all(|it| !it.message.is_empty()));
                with_input(&files, &settings, |input| offers(input, &refusal.diagnostics));
                Form::guess(&text, "").map(|form| form.complete(&text));
            }
        }
    };
    std::thread::Builder::new().stack_size(8 << 20).spawn(everything).unwrap().join().unwrap();
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_preprocessor_survives(words in prop::collection::vec((select(DIRECTIVES.split(' ').collect::<Vec<_>>()), any::<bool>()), 0..60)) {
        survives(words.iter().flat_map(|&(word, is_spaced)| [word, if is_spaced || word.starts_with('\n') { " " } else { "" }]).collect());
    }

    #[test]
    fn the_parser_and_checker_survive(program: Index, edits in prop::collection::vec((any::<[Index; 3]>(), 0..4usize, 0..6usize, any::<bool>()), 1..4)) {
        let mut pieces = program.get(&PROGRAMS).clone();
        for ([at, donor, from], removed, added, is_own) in edits {
            let donor = if is_own { program } else { donor }.get(&PROGRAMS);
            let at = at.index(pieces.len());
            let new = donor[from.index(donor.len())..].iter().take(added * added / 4 + added % 2).cloned();
            pieces.splice(at..pieces.len().min(at + removed), new);
        }
        let text = pieces.concat();
        prop_assert!(std::panic::catch_unwind(|| survives(text.clone())).is_ok(), "{text}");
    }
}
