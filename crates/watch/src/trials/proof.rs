//! Looks for a schedule in which one race goes the other way, and says what that changes.

use rustc_hash::FxHashMap;
use warpscope_sim::config::Config;
use warpscope_sim::explain::capitalized;
use warpscope_sim::finding::{Kind, Moment};
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::report::FindingReport;

use super::witness::{Race, Sighting};
use super::{Order, Outcome};

const MOST_SEEDS: usize = 60;
/// Once a seed differs, this many more are tried for a clearer case.
const SEEDS_FOR_A_BETTER_CASE: usize = 20;
/// The search ends early once it has done this much work.
const MOST_WORK: u64 = 1_500_000_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Conclusion {
    Found {
        seed: u64,
        text: String,
        /// Where it shows, in the run with the first seed.
        moment: Moment,
        lane: Option<u32>,
    },
    /// This many other seeds gave the race the same values.
    NotFound(usize),
}

/// How much two runs show, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    WithOtherRaces,
    WithOtherRacesAndOutput,
    Alone,
    AloneAndOutput,
}

pub struct Proof {
    config: Config,
    /// The one in question first.
    races: Vec<Race>,
    /// By seed, from the run's own on. They are judged in that order, whichever ends first.
    outcomes: Vec<Option<Outcome>>,
    judged: usize,
    work: u64,
    best: Option<(Strength, usize, Conclusion)>,
}

impl Proof {
    /// A race with the host does not depend on the GPU's schedule.
    pub fn is_possible(finding: &FindingReport) -> bool {
        finding.kind == Kind::Race && finding.moment.is_some() && finding.places.len() == 2
    }

    pub fn new(findings: &[FindingReport], index: usize, config: &Config) -> Option<Self> {
        let mut races = vec![Race::of(findings.get(index)?)?];
        let others = findings.iter().filter(|other| other.kind == Kind::Race);
        races.extend(others.filter(|other| **other != findings[index]).filter_map(Race::of));
        let outcomes = vec![None; 1 + MOST_SEEDS];
        Some(Self { config: config.clone(), races, outcomes, judged: 0, work: 0, best: None })
    }

    fn seed(&self, index: usize) -> u64 {
        self.config.seed.wrapping_add(index as u64)
    }

    pub fn orders(&self) -> Vec<Order> {
        let order = |index| Order {
            config: Config { seed: self.seed(index), ..self.config.clone() },
            launch: self.races[0].moment.warp.launch,
            checks: false,
            races: self.races.clone(),
        };
        (0..self.outcomes.len()).map(order).collect()
    }

    /// The other seeds that have been tried, and the most that will be.
    pub fn progress(&self) -> (usize, usize) {
        (self.judged, MOST_SEEDS)
    }

    /// Takes the outcome of one of the orders. Once there is a conclusion, no more are needed.
    pub fn receive(&mut self, index: usize, outcome: Outcome) -> Option<Conclusion> {
        *self.outcomes.get_mut(index)? = Some(outcome);
        loop {
            let prints = self.outcomes[0].as_ref()?.output != 0;
            let other = self.outcomes.get_mut(self.judged + 1)?.take()?;
            self.judged += 1;
            self.work += other.work;
            if let Some((strength, conclusion)) = self.judge(&other)
                && self.best.as_ref().is_none_or(|(best, ..)| strength > *best)
            {
                self.best = Some((strength, self.judged, conclusion));
            }

            let clearest = if prints { Strength::AloneAndOutput } else { Strength::Alone };
            let is_enough = self.best.as_ref().is_some_and(|&(strength, index, _)| {
                strength >= clearest || self.judged >= index + SEEDS_FOR_A_BETTER_CASE
            });
            if is_enough || self.judged == MOST_SEEDS || self.work > MOST_WORK {
                let found = self.best.take().map(|(.., conclusion)| conclusion);
                return found.or(Some(Conclusion::NotFound(self.judged)));
            }
        }
    }

    fn judge(&self, other: &Outcome) -> Option<(Strength, Conclusion)> {
        let first = self.outcomes[0].as_ref()?;
        let pairs = first.testimonies.iter().zip(&other.testimonies);
        let mut differences = pairs.map(|(own, theirs)| own.digest != theirs.digest);
        differences.next().filter(|&differs| differs)?;
        let is_alone = !differences.any(|differs| differs);
        let prints_differently = (first.output, first.exit_code) != (other.output, other.exit_code);

        let (strength, effect) = match (is_alone, prints_differently) {
            (true, true) => {
                (Strength::AloneAndOutput, " The two schedules print different results.")
            }
            (false, true) => (
                Strength::WithOtherRacesAndOutput,
                " The two schedules print different results. Another race differs too, and may be the cause.",
            ),
            (true, false) if first.output == 0 => (Strength::Alone, ""),
            (true, false) => (Strength::Alone, " Both still print the same."),
            (false, false) => (Strength::WithOtherRaces, " Another race differs too."),
        };
        let (values, sighting) = self.quote_values(first, other).unzip();
        let values = values.unwrap_or("The racing accesses get different values.".into());
        let conclusion = Conclusion::Found {
            seed: self.seed(self.judged),
            text: values + effect,
            moment: sighting.map_or(self.races[0].moment, |sighting| sighting.moment),
            lane: sighting.map(|sighting| sighting.lane.into()),
        };
        Some((strength, conclusion))
    }

    /// A read that gets different values, or else a cell that is left with different ones.
    fn quote_values(&self, first: &Outcome, other: &Outcome) -> Option<(String, Sighting)> {
        let (own, theirs) = (first.testimonies.first()?, other.testimonies.first()?);
        let differing = |own: &[Sighting], theirs: &[Sighting]| {
            let bits: FxHashMap<u64, u64> =
                theirs.iter().map(|seen| (seen.key, seen.bits)).collect();
            let pairs = own.iter().filter_map(|seen| Some((*seen, *bits.get(&seen.key)?)));
            pairs.into_iter().find(|(seen, bits)| seen.bits != *bits)
        };
        let read = differing(&own.reads, &theirs.reads);
        let (seen, other_bits) = read.or_else(|| differing(&own.writes, &theirs.writes))?;

        let (_, access, number) = own.accesses.iter().find(|(pc, ..)| *pc == seen.pc)?;
        let launch = first.launch.as_ref()?;
        let warp = seen.moment.warp;
        let thread = u64::from(warp.warp) * WARP_SIZE as u64 + u64::from(seen.lane);
        let mut who = format!("thread {}", launch.block.name(thread));
        if launch.grid.volume() > 1 {
            who += &format!(" of block {}", launch.grid.name(warp.block));
        }
        let subject = match read {
            Some(_) => format!("{} reads {access}", capitalized(&who)),
            None => format!("The cell that {who} writes with {access} ends"),
        };
        let text = format!(
            "{subject} as {} with seed {}, and as {} with seed {}.",
            number.text(seen.bits, 9),
            self.seed(0),
            number.text(other_bits, 9),
            self.seed(self.judged)
        );
        Some((text, seen))
    }
}
