//! Mangled programs never crash the compiler or the machine. For a long run, set `PROPTEST_CASES`
//! and `PROPTEST_RNG_SEED`.
#![cfg(test)]

mod support;

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use warpscope_lang::assist::{LaunchForm, offers};
use warpscope_sim::check::Checkers;
use warpscope_sim::config::File;
use warpscope_sim::gpu::Preset;
use warpscope_sim::{Machine, Settings, build_files, with_input};

const DIRECTIVES: &str = "\n#define \n#undef \n#if \n#ifdef \n#elif \n#else \n#endif \n#include \
    \n#pragma \n \\\n A B F( G(x) (x,...) x ... __VA_ARGS__ # ## ( ) , defined 0 1 -1 / % << ? : \
    && 'a' \"s\" \"main.cu\" <vector> R\"x( )x\" /* */ // __LINE__ 0x 1e 18446744073709551616 “ \
    − é &lt; ``` global void main";

/// Each program as its words and signs, with the space after them.
static PROGRAMS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let folders = ["tests/conformance/run/core", "tests/conformance/run/cpp", "tests/programs"];
    let pieces = |source: String| {
        let characters: Vec<_> = source.chars().collect();
        let is_word = |character: &char| character.is_alphanumeric() || *character == '_';
        let joins = |left: &char, right: &char| {
            is_word(left) && is_word(right)
                || right.is_whitespace()
                || left == right && "<>:&|+-".contains(*left)
        };
        characters.chunk_by(joins).map(String::from_iter).collect()
    };
    folders.into_iter().flat_map(support::programs).map(|program| pieces(program.source)).collect()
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
        let files = [File::main(&text)];
        let settings = Settings::new(Preset::Mini);
        match build_files(&files, &settings) {
            Ok(code) => {
                let mut machine = Machine::new(code, settings);
                let mut checkers = Checkers::new(&machine);
                machine.run(200_000, &mut checkers);
            }
            Err(refusal) => {
                let errors = refusal.report().diagnostics;
                assert!(!errors.is_empty() && errors.iter().all(|error| !error.message.is_empty()));
                with_input(&files, &settings, |input| offers(input, &refusal.diagnostics));
                if let Some(form) = LaunchForm::guess(&text, "") {
                    form.complete(&text);
                }
            }
        }
    };
    std::thread::Builder::new().stack_size(8 << 20).spawn(everything).unwrap().join().unwrap();
}

/// A word of [`DIRECTIVES`], and whether a space follows it.
fn directive_word() -> impl Strategy<Value = (&'static str, bool)> {
    (select(DIRECTIVES.split(' ').collect::<Vec<_>>()), any::<bool>())
}

fn joined(words: &[(&str, bool)]) -> String {
    let mut text = String::new();
    for &(word, is_spaced) in words {
        text += word;
        if is_spaced || word.starts_with('\n') {
            text += " ";
        }
    }
    text
}

/// Replaces a few pieces of a program by a few of its own or of another's.
#[derive(Debug)]
struct Splice {
    at: Index,
    removed: usize,
    donor: Option<Index>,
    from: Index,
    added: usize,
}

fn splice() -> impl Strategy<Value = Splice> {
    let choices = (any::<[Index; 3]>(), 0..4usize, 0..6usize, any::<bool>());
    choices.prop_map(|([at, donor, from], removed, size, is_own)| Splice {
        at,
        removed,
        donor: (!is_own).then_some(donor),
        from,
        added: size * size / 4 + size % 2,
    })
}

fn mangled(program: Index, splices: &[Splice]) -> String {
    let mut pieces = program.get(&PROGRAMS).clone();
    for splice in splices {
        let donor = splice.donor.unwrap_or(program).get(&PROGRAMS);
        let at = splice.at.index(pieces.len());
        let new = donor[splice.from.index(donor.len())..].iter().take(splice.added).cloned();
        pieces.splice(at..pieces.len().min(at + splice.removed), new);
    }
    pieces.concat()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn the_preprocessor_survives(words in prop::collection::vec(directive_word(), 0..60)) {
        survives(joined(&words));
    }

    #[test]
    fn the_parser_and_checker_survive(
        program: Index,
        splices in prop::collection::vec(splice(), 1..4),
    ) {
        let text = mangled(program, &splices);
        prop_assert!(std::panic::catch_unwind(|| survives(text.clone())).is_ok(), "{text}");
    }
}
