//! Inputs that no answer can hold a table of. They follow from the answer's own code, so adding a
//! table changes them, and from the solution's, so a learner cannot work them out beforehand. The
//! same answer still always gets the same grade.

use std::ops::RangeInclusive;

use super::tokens::{body_of_main, bracket_length, spellings, tokens};

/// A source of random numbers that is seeded by an answer.
pub struct Dice(u64);

impl Dice {
    /// Seeds the dice. Comments and layout make no difference, and nor does a hand-in's name.
    pub fn new(answer: &str, solution: &str, case: usize, round: u64) -> Self {
        let mut dice = Self(case as u64 * 1000 + round);
        for word in spellings(answer).into_iter().chain(spellings(solution)) {
            for byte in word.bytes() {
                dice.0 = dice.roll() ^ u64::from(byte);
            }
        }
        dice
    }

    /// Gives the next number of the generator SplitMix64.
    fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = self.0;
        mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn between(&mut self, low: u64, high: u64) -> u64 {
        low + self.roll() % (high - low).saturating_add(1)
    }
}

/// A case's changes with a number for each range such as `n=20..600`.
pub fn settle_ranges(changes: &str, mut choose: impl FnMut(u64, u64) -> u64) -> String {
    let settle = |word: &str| match range_in(word) {
        Some((name, range)) => format!("{name}={}", choose(*range.start(), *range.end())),
        None => word.to_string(),
    };
    changes.split_whitespace().map(settle).collect::<Vec<_>>().join(" ")
}

pub fn has_range(changes: &str) -> bool {
    changes.split_whitespace().any(|word| range_in(word).is_some())
}

fn range_in(word: &str) -> Option<(&str, RangeInclusive<u64>)> {
    let (name, range) = word.split_once('=')?;
    let (first, last) = range.split_once("..")?;
    let first: u64 = first.parse().ok()?;
    let last: u64 = last.parse().ok()?;
    Some((name, first.min(last)..=first.max(last)))
}

/// A program whose `rand()` gives other numbers. Its lines are numbered as before.
pub fn with_other_random_numbers(source: &str, dice: &mut Dice) -> String {
    let seed = dice.between(2, i32::MAX as u64);
    let all = tokens(source);
    if !all.iter().any(|token| token.text == "rand") {
        return source.into();
    }

    let mut insertions = Vec::new();
    if let Some(body) = body_of_main(source) {
        insertions.push((body[0].range.end, format!(" srand({seed});")));
    }
    for at in (1..all.len()).filter(|&at| all[at - 1].text == "srand" && all[at].text == "(") {
        if let Some(length) = bracket_length(&all[at..]) {
            insertions.push((all[at + length - 1].range.start, format!(" ^ {seed}")));
        }
    }
    insertions.sort();

    let mut text = source.to_string();
    for (at, inserted) in insertions.iter().rev() {
        text.insert_str(*at, inserted);
    }
    text
}
