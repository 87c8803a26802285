//! Gives a warp's lanes their colours. A strand is lanes with a common history: they keep their
//! colour from the branch that parted them until they meet the others again.

use warpscope_sim::code::{Code, Pc, SiteId, SiteKind};
use warpscope_sim::device::{Path, Paths, Wait};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    /// On another path, which has its turn later.
    Queued,
    /// At a join.
    Parked,
    Waiting(Wait),
}

/// Which way a statement sent some lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub site: SiteId,
    pub held: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strand {
    pub mask: u32,
    /// Zero is the whole warp's.
    pub colour: u8,
    pub state: State,
    /// Where it goes on. The running strand has zero, so that it is the same from step to step.
    pub pc: Pc,
    pub choice: Option<Choice>,
}

#[derive(Clone, Default)]
pub struct Strands {
    pub current: Vec<Strand>,
    /// Strands that have split, to be taken up again when their lanes meet.
    ancestors: Vec<Strand>,
}

impl Strands {
    /// Follows the warp's paths. `decision` is the last test, and the lanes in which it held.
    pub fn update(&mut self, paths: &Paths, decision: Option<(SiteId, u32)>, code: &Code) {
        let mut old = std::mem::take(&mut self.current);
        old.iter_mut().chain(&mut self.ancestors).for_each(|strand| strand.mask &= paths.live);
        if let Some((site, held)) = decision {
            // A test that parted lanes in an earlier round may now send all that are left one way.
            let running = old.iter_mut().filter(|strand| strand.state == State::Running);
            for strand in running.filter(|strand| [0, strand.mask].contains(&(held & strand.mask)))
            {
                let is_same_test =
                    |choice: &&mut Choice| code.site(choice.site).span == code.site(site).span;
                if let Some(choice) = strand.choice.as_mut().filter(is_same_test) {
                    *choice = Choice { site, held: held & strand.mask != 0 };
                }
            }
        }
        let state = |path: &Path| match path.wait {
            Wait::None if path.mask == paths.current.mask => State::Running,
            Wait::None => State::Queued,
            wait => State::Waiting(wait),
        };
        let active = paths.active().map(|path| {
            (path, state(path), path.join.map_or(0, |join| paths.joins[join].expected))
        });
        let parked = paths
            .joins
            .iter()
            .filter(|join| join.parked.mask != 0)
            .map(|join| (&join.parked, State::Parked, join.expected));
        for (path, state, expected) in active.chain(parked) {
            let pc = if state == State::Running { 0 } else { paths.user_pc(path, code) };
            let sources = || old.iter().filter(|strand| strand.mask & path.mask != 0);
            if state != State::Parked && (sources().count() != 1 || path.mask == paths.live) {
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
                let same = |it: &Strand| {
                    it.state == State::Parked
                        && state == State::Parked
                        && (it.pc, it.choice) == (pc, strand.choice)
                };
                strand.colour =
                    old.iter().find(|it| same(it)).map_or(strand.colour, |it| it.colour);
                match self.current.iter_mut().find(|it| same(it)) {
                    Some(twin) => twin.mask |= strand.mask,
                    None => self.current.push(strand),
                }
            }
        }
        let is_split = |ancestor: &Strand| {
            !self.current.iter().any(|it| it.mask & ancestor.mask == ancestor.mask)
        };
        self.ancestors.retain(is_split);
    }

    fn merged<'a>(
        &self,
        mask: u32,
        live: u32,
        sources: impl Iterator<Item = &'a Strand>,
    ) -> (u8, Option<Choice>) {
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
        decision: Option<(SiteId, u32)>,
        old: &[Strand],
        code: &Code,
    ) {
        if has_own_join && !self.ancestors.contains(whole) {
            self.ancestors.push(*whole);
        }
        part.choice = decision.map(|(site, held)| Choice { site, held: held & part.mask != 0 });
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
