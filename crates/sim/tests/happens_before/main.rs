//! The race checkers against plain, slow ones, on random programs that are nearly right.
#![cfg(test)]

mod kernels;
mod plain_checker;
mod streams;
#[path = "../support/mod.rs"]
mod support;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

/// Checks random cases, and that neither verdict is rare among them. `is_racy` gives a case's.
fn check_cases<S: Strategy>(cases: S, is_racy: impl Fn(S::Value) -> Result<bool, TestCaseError>) {
    let config = ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), ..Default::default() };
    let config = proptest::test_runner::contextualize_config(config);
    let verdicts = std::cell::RefCell::new([0; 2]);
    let mut runner = TestRunner::new(ProptestConfig { failure_persistence: None, ..config });
    let result = runner.run(&cases, |case| {
        verdicts.borrow_mut()[usize::from(is_racy(case)?)] += 1;
        Ok(())
    });
    if let Err(failure) = result {
        panic!("{failure}");
    }
    let [clean, racy] = verdicts.into_inner();
    assert!(clean * 4 > racy && racy * 4 > clean, "{clean} are clean and {racy} racy");
}
