//! Finds a smaller size at which a program that is too large runs in a moment.
//!
//! It goes by trial. First all large numbers are made small. Then each is given back its own value,
//! unless the run gets long by that. Those that are left set the size, and grow together for as
//! long as the run stays short.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use warpscope_lang::outline::{NamedNumber, named_numbers, set_constant};
use warpscope_lang::source::plain;
use warpscope_sim::code::Code;
use warpscope_sim::event::Unobserved;
use warpscope_sim::{Machine, MachineStatus, Settings};

/// A trial that looks for the numbers that matter may take this much work: a tenth of a second.
const TRIAL_WORK: u64 = 25_000_000;
/// The size that is offered takes at most this much.
const OFFERED_WORK: u64 = 200_000_000;
/// The sizes that all numbers are cut to at first, until a trial ends.
const SMALL_SIZES: [u64; 3] = [256, 32, 4];
const MOST_NUMBERS: usize = 16;

/// A source with smaller numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScaledDown {
    /// Names, with their new values.
    pub changes: Vec<(String, u64)>,
    pub text: String,
}

impl ScaledDown {
    /// Lists the changes, as in "N = 512, M = 512".
    pub fn describe(&self) -> String {
        let changes: Vec<_> =
            self.changes.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        changes.join(", ")
    }
}

/// Gives another value to a constant, or else to an integer variable that starts as a number.
pub fn set_value(text: &str, name: &str, value: &str) -> Option<String> {
    set_constant(text, name, value).or_else(|| {
        let number = named_numbers(text).into_iter().find(|number| number.name == name)?;
        Some([&text[..number.range.start], value, &text[number.range.end..]].concat())
    })
}

/// What the trials are looking for.
#[derive(Clone, Copy)]
enum SearchStage {
    /// All numbers are cut to the size at this place in [`SMALL_SIZES`].
    Shrinking(usize),
    /// The numbers with this value have it back.
    Restoring(u64),
    /// The numbers that are still cut are doubled together.
    Growing,
}

/// For each number, how many times it is halved.
type Halvings = Vec<u32>;

/// The search for a smaller size, which works in slices.
pub struct SizeSearch {
    text: String,
    settings: Settings,
    numbers: Vec<NamedNumber>,
    stage: SearchStage,
    tried: Halvings,
    trial: Option<Machine>,
    /// The latest trial that ended in time, and its work.
    best: Option<(Halvings, u64)>,
}

impl SizeSearch {
    /// Starts a search in `text`, which is that of the first file.
    pub fn new(text: &str, settings: Settings) -> Self {
        let text = plain(text);
        let mut numbers = named_numbers(&text);
        while let Some(least) = (0..numbers.len()).min_by_key(|&index| magnitude(&numbers[index]))
            && numbers.len() > MOST_NUMBERS
        {
            numbers.remove(least);
        }
        let tried = numbers.iter().map(|number| halvings_to(number, SMALL_SIZES[0])).collect();
        let settings = Settings { patience: 1, ..settings };
        Self {
            text,
            settings,
            numbers,
            stage: SearchStage::Shrinking(0),
            tried,
            trial: None,
            best: None,
        }
    }

    /// Works on, and at the end gives the result, if there is one. `build` makes a program of
    /// another text for the first file.
    pub fn advance(
        &mut self,
        work: u64,
        build: &dyn Fn(&str) -> Option<Rc<Code>>,
    ) -> Option<Option<ScaledDown>> {
        if self.trial.is_none() {
            let code = build(&self.scaled(&self.tried).text);
            self.trial = code.map(|code| Machine::new(code, self.settings.clone()));
        }
        let most =
            if matches!(self.stage, SearchStage::Growing) { OFFERED_WORK } else { TRIAL_WORK };
        if let Some(machine) = &mut self.trial
            && machine.run(work, &mut Unobserved) == MachineStatus::Running
            && machine.work < most
        {
            return None;
        }
        let ended = self.trial.take().filter(|machine| self.has_ended_well(machine));
        if self.go_on(ended.map(|machine| machine.work)) {
            return None;
        }
        let scaled = self.best.as_ref().map(|(halvings, _)| self.scaled(halvings));
        Some(scaled.filter(|scaled| !scaled.changes.is_empty()))
    }

    /// Whether a trial counts. While numbers that belong together are apart, a program may well
    /// fail, but in the end it must not.
    fn has_ended_well(&self, machine: &Machine) -> bool {
        match (machine.status(), self.stage) {
            (MachineStatus::Exited(code), SearchStage::Growing) => code == 0,
            (MachineStatus::Exited(_), _) => true,
            _ => false,
        }
    }

    /// Picks the next trial, given the work of the last if that ended. Tells whether one is left.
    fn go_on(&mut self, work: Option<u64>) -> bool {
        let earlier_work = self.best.as_ref().map(|(_, work)| *work);
        if let Some(work) = work {
            self.best = Some((self.tried.clone(), work));
        }
        match (self.stage, work) {
            (SearchStage::Shrinking(place), None) => {
                let Some(&small) = SMALL_SIZES.get(place + 1) else { return false };
                self.stage = SearchStage::Shrinking(place + 1);
                self.tried = self.numbers.iter().map(|number| halvings_to(number, small)).collect();
                true
            }
            (SearchStage::Shrinking(_), Some(_)) => self.restore_above(0),
            (SearchStage::Restoring(size), _) => self.restore_above(size),
            (SearchStage::Growing, work) => {
                let Some((work, earlier_work)) = work.zip(earlier_work) else { return false };
                let expected = work.saturating_mul(work) / earlier_work.max(1);
                expected <= OFFERED_WORK && self.grow()
            }
        }
    }

    /// Tries the next larger numbers at their own value. Equal ones tend to belong together.
    fn restore_above(&mut self, done: u64) -> bool {
        let Some((best, _)) = &self.best else { return false };
        self.tried = best.clone();
        let cut = self.numbers.iter().zip(&self.tried).filter(|(_, halvings)| **halvings > 0);
        let Some(size) = cut.map(|(number, _)| magnitude(number)).filter(|&size| size > done).min()
        else {
            self.stage = SearchStage::Growing;
            return self.grow();
        };
        for (number, halvings) in self.numbers.iter().zip(&mut self.tried) {
            if magnitude(number) == size {
                *halvings = 0;
            }
        }
        self.stage = SearchStage::Restoring(size);
        true
    }

    /// Doubles the numbers that are cut, and tells whether any still is.
    fn grow(&mut self) -> bool {
        for halvings in &mut self.tried {
            *halvings = halvings.saturating_sub(1);
        }
        self.tried.iter().any(|&halvings| halvings > 0)
    }

    fn scaled(&self, halvings: &[u32]) -> ScaledDown {
        let mut scaled = ScaledDown { changes: Vec::new(), text: self.text.clone() };
        for (number, &halvings) in self.numbers.iter().zip(halvings).rev() {
            if halvings == 0 {
                continue;
            }
            let value = halved(number, halvings);
            scaled.text.replace_range(number.range.clone(), &value.to_string());
            scaled.changes.insert(0, (number.name.clone(), value));
        }
        scaled
    }
}

fn magnitude(number: &NamedNumber) -> u64 {
    if number.is_exponent { 1 << number.value.min(63) } else { number.value }
}

fn halvings_to(number: &NamedNumber, small: u64) -> u32 {
    magnitude(number).ilog2().saturating_sub(small.ilog2())
}

/// Halves a number some times. A size that blocks of some power of two divide stays such a size.
fn halved(number: &NamedNumber, halvings: u32) -> u64 {
    if number.is_exponent {
        return number.value - u64::from(halvings);
    }
    let value = number.value >> halvings;
    let kept_zeros = number.value.trailing_zeros().min(value.ilog2());
    value >> kept_zeros << kept_zeros
}
