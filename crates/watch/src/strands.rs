//! Gives a warp's lanes their colours. A strand is lanes with a common history: they keep their
//! colour from the branch that parted them until they meet the others again.

use warpscope_sim::code::{Code, Pc, SiteId, SiteKind};
use warpscope_sim::device::{Path, PathWait, Paths};

/// What a strand is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StrandState {
    Running,
    /// The strand is on another path, which has its turn later.
    Queued,
    /// The strand waits at a join.
    Parked,
    Waiting(PathWait),
}

/// Which way a statement sent some lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BranchChoice {
    pub site: SiteId,
    pub held: bool,
}

/// The latest test that a warp has run, and the lanes in which it held.
#[derive(Clone, Copy)]
pub struct TestOutcome {
    pub site: SiteId,
    pub held: u32,
}

impl TestOutcome {
    fn choice_of(self, lanes: u32) -> BranchChoice {
        BranchChoice { site: self.site, held: self.held & lanes != 0 }
    }
}

/// Lanes with a common history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strand {
    pub mask: u32,
    /// Colour zero is that of the whole warp.
    pub colour: u8,
    pub state: StrandState,
    /// Where the strand goes on. The running one has zero, to stay the same from step to step.
    pub pc: Pc,
    pub choice: Option<BranchChoice>,
}

/// How a warp's lanes are divided into strands.
#[derive(Clone, Default)]
pub struct Strands {
    pub current: Vec<Strand>,
    /// Strands that have split, to be taken up again when their lanes meet.
    ancestors: Vec<Strand>,
}

impl Strands {
    /// Brings the strands up to date with the warp's paths.
    pub fn update(&mut self, paths: &Paths, decision: Option<TestOutcome>, code: &Code) {
        let mut old = std::mem::take(&mut self.current);
        for strand in old.iter_mut().chain(&mut self.ancestors) {
            strand.mask &= paths.live;
        }
        if let Some(decision) = decision {
            renew_choices(&mut old, decision, code);
        }

        let state = |path: &Path| match path.wait {
            PathWait::None if path.mask == paths.current.mask => StrandState::Running,
            PathWait::None => StrandState::Queued,
            wait => StrandState::Waiting(wait),
        };
        let active = paths.active().map(|path| {
            let expected = path.join.map_or(0, |join| paths.joins[join].expected);
            (path, state(path), expected)
        });
        let parked = paths
            .joins
            .iter()
            .filter(|join| join.parked.mask != 0)
            .map(|join| (&join.parked, StrandState::Parked, join.expected));
        for (path, state, expected) in active.chain(parked) {
            let pc = if state == StrandState::Running { 0 } else { paths.user_pc(path, code) };
            let sources = || old.iter().filter(|strand| strand.mask & path.mask != 0);
            if state != StrandState::Parked && (sources().count() != 1 || path.mask == paths.live) {
                let (colour, choice) = self.merged(path.mask, paths.live, sources());
                self.current.push(Strand { mask: path.mask, colour, state, pc, choice });
                continue;
            }

            // Lanes parked at one join stay apart by how they got there.
            for source in sources() {
                let mut strand = Strand { mask: source.mask & path.mask, state, pc, ..*source };
                if strand.mask != source.mask {
                    self.part(&mut strand, source, expected == source.mask, decision, &old, code);
                }
                self.add(strand, &old);
            }
        }

        let is_split = |ancestor: &Strand| {
            !self.current.iter().any(|strand| strand.mask & ancestor.mask == ancestor.mask)
        };
        self.ancestors.retain(is_split);
    }

    /// Adds a strand. Lanes that are parked at one join after the same choice form one strand,
    /// which keeps its colour.
    fn add(&mut self, mut strand: Strand, old: &[Strand]) {
        let Strand { state, pc, choice, .. } = strand;
        let is_twin = |other: &Strand| {
            state == StrandState::Parked
                && other.state == StrandState::Parked
                && other.pc == pc
                && other.choice == choice
        };
        if let Some(earlier) = old.iter().find(|other| is_twin(other)) {
            strand.colour = earlier.colour;
        }
        match self.current.iter_mut().find(|other| is_twin(other)) {
            Some(twin) => twin.mask |= strand.mask,
            None => self.current.push(strand),
        }
    }

    /// The colour and the choice of lanes that have met: those that they had before they split,
    /// or else those of their largest part.
    fn merged<'a>(
        &self,
        mask: u32,
        live: u32,
        sources: impl Iterator<Item = &'a Strand>,
    ) -> (u8, Option<BranchChoice>) {
        let ancestor = self.ancestors.iter().find(|ancestor| ancestor.mask == mask).copied();
        let like = ancestor.or(sources.max_by_key(|strand| strand.mask.count_ones()).copied());
        like.filter(|_| mask != live).map_or((0, None), |strand| (strand.colour, strand.choice))
    }

    /// Colours one part of a strand that has split.
    fn part(
        &mut self,
        part: &mut Strand,
        whole: &Strand,
        has_own_join: bool,
        decision: Option<TestOutcome>,
        old: &[Strand],
        code: &Code,
    ) {
        if has_own_join && !self.ancestors.contains(whole) {
            self.ancestors.push(*whole);
        }
        part.choice = decision.map(|decision| decision.choice_of(part.mask));

        // Lanes that go round a loop again, or on to the next `else if`, are still on their path.
        let is_loop =
            |site| matches!(code.site(site).kind, SiteKind::LoopEntry | SiteKind::LoopAgain);
        let carries_on = part.choice.is_some_and(|choice| {
            choice.held == is_loop(choice.site) && (!has_own_join || choice.held)
        });
        let is_taken = |colour| self.current.iter().any(|strand| strand.colour == colour);
        if whole.colour == 0 || !carries_on || is_taken(whole.colour) {
            let is_free = |&colour: &u8| {
                !is_taken(colour)
                    && !old.iter().chain(&self.ancestors).any(|strand| strand.colour == colour)
            };
            part.colour = (1..).find(is_free).unwrap_or(1);
        }
    }
}

/// Updates the choice of a strand that a test has parted in an earlier round, when that test now
/// sends all of its lanes one way.
fn renew_choices(strands: &mut [Strand], decision: TestOutcome, code: &Code) {
    for strand in strands.iter_mut().filter(|strand| strand.state == StrandState::Running) {
        let held = decision.held & strand.mask;
        if (held == 0 || held == strand.mask)
            && let Some(choice) = &mut strand.choice
            && code.site(choice.site).span == code.site(decision.site).span
        {
            *choice = decision.choice_of(strand.mask);
        }
    }
}
