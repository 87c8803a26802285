//! Mangled links never crash the decoder. For a long run, set `PROPTEST_CASES` and
//! `PROPTEST_RNG_SEED`.
#![cfg(test)]

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use warpscope_scenario::{link, stored};

const LINK: &str = include_str!("links/version-1.txt");

fn config() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    let rng_seed =
        if config.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { config.rng_seed };
    ProptestConfig { rng_seed, ..config }
}

/// Each is where, how many bytes go, and what comes instead.
fn edits() -> impl Strategy<Value = Vec<(Index, usize, String)>> {
    let added = "(?s).{0,2}|[0-9]{1,21}|[-\\[\\]{}\",:]{0,3}";
    prop::collection::vec((any::<Index>(), 0..4usize, added), 1..4)
}

proptest! {
    #![proptest_config(config())]

    /// The damage is done to the link's text, to its compressed bytes, or to the JSON inside.
    #[test]
    fn a_mangled_link_is_refused_or_opens_whole(layer in 0..3, edits in edits()) {
        let mangled = |wanted, mut bytes: Vec<u8>| {
            for (at, removed, added) in edits.iter().filter(|_| layer == wanted) {
                let at = at.index(bytes.len());
                bytes.splice(at..bytes.len().min(at + removed), added.bytes());
            }
            bytes
        };
        let json = mangled(0, stored::write(&link::open(LINK).unwrap()).1.into_bytes());
        let packed = mangled(1, miniz_oxide::deflate::compress_to_vec_zlib(&json, 1));
        let text = mangled(2, format!("#1.{}.w", URL_SAFE_NO_PAD.encode(packed)).into_bytes());
        if let Ok(scenario) = link::open(&String::from_utf8_lossy(&text)) {
            prop_assert!(scenario.config.settings().gpu.sms > 0);
            prop_assert_eq!(link::open(&link::make(&scenario, "", "").unwrap()), Ok(scenario));
        }
    }
}
