//! Looks for a schedule in which one race goes the other way, and says what that changes.

use rustc_hash::FxHashMap;
use warpscope_sim::config::Config;
use warpscope_sim::explain::capitalized;
use warpscope_sim::finding::{FindingKind, Moment};
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::report::FindingReport;

use super::witness::{KnownRace, QuotedAccess, Sighting};
use super::{TrialOrder, TrialOutcome};

const MOST_SEEDS: usize = 60;
/// Once a seed differs, this many more are tried for a clearer case.
const SEEDS_FOR_A_BETTER_CASE: usize = 20;
/// The search ends early once it has done this much work.
const MOST_WORK: u64 = 1_500_000_000;
/// So many digits tell any two floats apart.
const QUOTED_DIGITS: usize = 9;

/// How a search ends.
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
enum ProofStrength {
    WithOtherRaces,
    WithOtherRacesAndOutput,
    Alone,
    AloneAndOutput,
}

/// A seed under which the race goes another way.
struct DivergingSeed {
    strength: ProofStrength,
    /// The seed's place among the orders.
    index: usize,
    conclusion: Conclusion,
}

/// The search for a seed under which one race goes another way.
pub struct Proof {
    config: Config,
    /// The race in question, and then the others of the run.
    races: Vec<KnownRace>,
    /// By seed, from the run's own on. They are judged in that order, whichever ends first.
    outcomes: Vec<Option<TrialOutcome>>,
    /// How many other seeds have been compared with the first.
    judged: usize,
    work: u64,
    best: Option<DivergingSeed>,
}

impl Proof {
    /// A race with the host does not depend on the GPU's schedule.
    pub fn is_possible(finding: &FindingReport) -> bool {
        finding.kind == FindingKind::Race && finding.moment.is_some() && finding.places.len() == 2
    }

    pub fn new(findings: &[FindingReport], index: usize, config: &Config) -> Option<Self> {
        let mut races = vec![KnownRace::of(findings.get(index)?)?];
        let others = findings.iter().filter(|other| other.kind == FindingKind::Race);
        races.extend(others.filter(|other| **other != findings[index]).filter_map(KnownRace::of));
        let outcomes = vec![None; 1 + MOST_SEEDS];
        Some(Self { config: config.clone(), races, outcomes, judged: 0, work: 0, best: None })
    }

    fn seed(&self, index: usize) -> u64 {
        self.config.seed.wrapping_add(index as u64)
    }

    pub fn orders(&self) -> Vec<TrialOrder> {
        let order = |index| TrialOrder {
            config: Config { seed: self.seed(index), ..self.config.clone() },
            launch: self.races[0].moment.warp.launch,
            looks_for_errors: false,
            races: self.races.clone(),
        };
        (0..self.outcomes.len()).map(order).collect()
    }

    /// The other seeds that have been tried, and the most that will be.
    pub fn progress(&self) -> (usize, usize) {
        (self.judged, MOST_SEEDS)
    }

    /// Takes the outcome of one of the orders. Once there is a conclusion, no more are needed.
    pub fn receive(&mut self, index: usize, outcome: TrialOutcome) -> Option<Conclusion> {
        *self.outcomes.get_mut(index)? = Some(outcome);
        loop {
            let prints = self.outcomes[0].as_ref()?.has_output();
            let other = self.outcomes.get_mut(self.judged + 1)?.take()?;
            self.judged += 1;
            self.work += other.work;
            if let Some(case) = self.judge(&other)
                && self.best.as_ref().is_none_or(|best| case.strength > best.strength)
            {
                self.best = Some(case);
            }

            let clearest =
                if prints { ProofStrength::AloneAndOutput } else { ProofStrength::Alone };
            let is_enough = self.best.as_ref().is_some_and(|best| {
                best.strength >= clearest || self.judged >= best.index + SEEDS_FOR_A_BETTER_CASE
            });
            if is_enough || self.judged == MOST_SEEDS || self.work > MOST_WORK {
                let found = self.best.take().map(|best| best.conclusion);
                return Some(found.unwrap_or(Conclusion::NotFound(self.judged)));
            }
        }
    }

    /// `None` if the race in question goes the same way as under the first seed.
    fn judge(&self, other: &TrialOutcome) -> Option<DivergingSeed> {
        let first = self.outcomes[0].as_ref()?;
        let pairs = first.testimonies.iter().zip(&other.testimonies);
        let mut differences = pairs.map(|(own, theirs)| own.digest != theirs.digest);
        if differences.next() != Some(true) {
            return None;
        }
        let is_alone = !differences.any(|differs| differs);
        let prints_differently = !first.has_same_results_as(other);

        let (strength, effect) = match (is_alone, prints_differently) {
            (true, true) => {
                (ProofStrength::AloneAndOutput, " The two schedules print different results.")
            }
            (false, true) => (
                ProofStrength::WithOtherRacesAndOutput,
                " The two schedules print different results. Another race differs too, and \
                 may be the cause.",
            ),
            (true, false) if !first.has_output() => (ProofStrength::Alone, ""),
            (true, false) => (ProofStrength::Alone, " Both still print the same."),
            (false, false) => (ProofStrength::WithOtherRaces, " Another race differs too."),
        };

        let (values, sighting) = self.quote_values(first, other).unzip();
        let values = values.unwrap_or("The racing accesses get different values.".into());
        let conclusion = Conclusion::Found {
            seed: self.seed(self.judged),
            text: values + effect,
            moment: sighting.map_or(self.races[0].moment, |sighting| sighting.moment),
            lane: sighting.map(|sighting| sighting.lane.into()),
        };
        Some(DivergingSeed { strength, index: self.judged, conclusion })
    }

    /// A read that gets different values, or else a cell that is left with different ones.
    fn quote_values(
        &self,
        first: &TrialOutcome,
        other: &TrialOutcome,
    ) -> Option<(String, Sighting)> {
        let own = first.testimonies.first()?;
        let theirs = other.testimonies.first()?;
        let read = first_differing(&own.reads, &theirs.reads);
        let (seen, other_bits) = read.or_else(|| first_differing(&own.writes, &theirs.writes))?;

        let QuotedAccess { text: access, number, .. } =
            own.accesses.iter().find(|access| access.pc == seen.pc)?;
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
            number.text(seen.bits, QUOTED_DIGITS),
            self.seed(0),
            number.text(other_bits, QUOTED_DIGITS),
            self.seed(self.judged)
        );
        Some((text, seen))
    }
}

/// The first of `own` that has other bits among `theirs`, and those bits.
fn first_differing(own: &[Sighting], theirs: &[Sighting]) -> Option<(Sighting, u64)> {
    let their_bits: FxHashMap<u64, u64> = theirs.iter().map(|seen| (seen.key, seen.bits)).collect();
    let mut pairs = own.iter().filter_map(|seen| Some((*seen, *their_bits.get(&seen.key)?)));
    pairs.find(|(seen, bits)| seen.bits != *bits)
}
