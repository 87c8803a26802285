//! The steps of the watched warp, and ways to find one of them.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use warpscope_sim::code::{Code, Pc, SiteId, SiteKind};
use warpscope_sim::memory::Pointer;

use super::strands::Strand;
use super::tracer::Tracer;
use super::view::{MarkKind, StepRow, StepRows, TimelineMark};

/// A browser cannot scroll over many more rows than this.
pub const MAX_STEPS: usize = 400_000;
/// A scrubber has room for this many marks of each kind.
const MOST_MARKS: usize = 150;

/// What happens in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    Statement,
    /// The rest of a statement, after a call or a barrier in it.
    Resumed,
    /// A warp of the block arrives at the barrier, or exits while the watched one waits there.
    Arrival {
        warp: u8,
        exits: bool,
        arrived: u16,
        expected: u16,
    },
    Release,
}

/// The short row that is kept of each step of the watched warp.
#[derive(Clone, Debug)]
pub struct TracedStep {
    pub site: SiteId,
    pub kind: StepKind,
    /// The step's first instruction.
    pub pc: Pc,
    pub mask: u32,
    /// For a test, the lanes in which it held.
    pub held: Option<u32>,
    /// For a loop's test, the round that it starts.
    pub round: u32,
    /// When the step ended, and how many instructions the warp had run by then.
    pub cycle: u64,
    pub issued: u64,
    /// A digest of what the step loaded, to tell two runs apart.
    pub loaded: u32,
    /// The lanes as they were when the step began.
    pub strands: Rc<[Strand]>,
}

impl TracedStep {
    pub fn splits(&self) -> bool {
        self.held.is_some_and(|held| held != 0 && held != self.mask)
    }

    /// How many paths these lanes are on as the step begins.
    pub fn paths_of(&self, lanes: u32) -> usize {
        self.strands.iter().filter(|strand| strand.mask & lanes != 0).count()
    }

    fn is_own_arrival(&self) -> bool {
        matches!(self.kind, StepKind::Arrival { .. }) && self.mask != 0
    }

    fn is_statement(&self) -> bool {
        self.kind == StepKind::Statement || self.is_own_arrival()
    }

    pub fn line(&self, code: &Code) -> u32 {
        code.sources.line(code.site(self.site).span)
    }

    fn mark(&self) -> Option<MarkKind> {
        match self.kind {
            StepKind::Release => Some(MarkKind::Barrier),
            _ => self.splits().then_some(MarkKind::Split),
        }
    }
}

/// Names a step so that it survives edits elsewhere, and changes to the simulator's timing: the
/// `occurrence`th time, from zero, that the warp begins a statement on `line`. At a barrier,
/// `extra` counts the arrivals and the release after that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    pub line: u32,
    pub occurrence: u32,
    pub extra: u32,
}

/// A way to ask for a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StepTarget {
    Step(u32),
    Anchor(Anchor),
    /// The step in which the warp runs its instruction with this number.
    Instruction(u64),
    /// The last step that has ended by this cycle.
    Cycle(u64),
    /// The next split or barrier after a step, or the previous one.
    Event {
        from: u32,
        backwards: bool,
    },
    /// The next step on one of these lines. The search wraps around if `wraps`.
    Line {
        from: u32,
        lines: Vec<u32>,
        wraps: bool,
    },
}

/// The steps of the watched warp, as far as they are known.
#[derive(Default)]
pub struct Trace {
    pub steps: Vec<TracedStep>,
    pub is_complete: bool,
    /// The first place that the watched block uses in each object.
    pub first_uses: Vec<Pointer>,
}

impl Trace {
    /// Takes what a tracer has found since the last time.
    pub fn take_from(&mut self, tracer: &mut Tracer) {
        self.steps.append(&mut tracer.fresh);
        self.first_uses.clone_from(&tracer.first_uses);
        self.is_complete = tracer.is_done;
    }

    /// Finds the step that a target means. That is `None` while the step may be yet to come.
    pub fn resolve(&self, target: &StepTarget, code: &Code) -> Option<usize> {
        let steps = &self.steps;
        let last = steps.len().checked_sub(1)?;
        let after = |from: u32, test: &dyn Fn(&TracedStep) -> bool| {
            (from as usize + 1..=last).find(|&index| test(&steps[index]))
        };
        let is_event = |step: &TracedStep| step.mark().is_some() || step.is_own_arrival();

        let found = match target {
            StepTarget::Step(step) => Some(*step as usize),
            StepTarget::Anchor(anchor) => self.find_anchor(anchor, code),
            StepTarget::Instruction(number) => {
                Some(steps.partition_point(|step| step.issued <= *number))
            }
            StepTarget::Cycle(cycle) => {
                let next = steps.partition_point(|step| step.cycle <= *cycle);
                (next <= last).then(|| next.saturating_sub(1))
            }
            StepTarget::Event { from, backwards: false } => after(*from, &is_event),
            StepTarget::Event { from, backwards: true } => {
                Some(steps[..last.min(*from as usize)].iter().rposition(is_event).unwrap_or(0))
            }
            StepTarget::Line { from, lines, wraps } => {
                let is_there =
                    |step: &TracedStep| step.is_statement() && lines.contains(&step.line(code));
                match after(*from, &is_there) {
                    None if *wraps && self.is_complete => {
                        Some(steps.iter().position(is_there).unwrap_or(*from as usize))
                    }
                    found => found,
                }
            }
        };
        found.filter(|&index| index <= last).or(self.is_complete.then_some(last))
    }

    /// Finds an anchor's step. If a complete trace lacks it, the nearest step stands in.
    fn find_anchor(&self, anchor: &Anchor, code: &Code) -> Option<usize> {
        let all = 0..self.steps.len();
        let line_of = |index: usize| self.steps[index].line(code);
        let mut starts = all
            .clone()
            .filter(|&index| self.starts_statement(index) && line_of(index) == anchor.line);
        if let Some(start) = starts.clone().nth(anchor.occurrence as usize) {
            let rest = (start + 1..all.end).take_while(|&index| !self.starts_statement(index));
            return Some(start + rest.take(anchor.extra as usize).count());
        }
        if !self.is_complete {
            return None;
        }

        let on_later_line = || all.clone().find(|&index| line_of(index) >= anchor.line);
        Some(starts.next_back().or_else(on_later_line).unwrap_or(0))
    }

    /// Whether the warp comes to a barrier in this step or a later one.
    pub fn arrives_from(&self, index: usize) -> bool {
        self.steps[index..].iter().any(|step| step.is_own_arrival())
    }

    fn starts_statement(&self, index: usize) -> bool {
        index == 0 || self.steps[index].is_statement()
    }

    pub fn next_statement(&self, after: usize) -> Option<usize> {
        (after + 1..self.steps.len()).find(|&index| self.starts_statement(index))
    }

    pub fn anchor(&self, index: usize, code: &Code) -> Anchor {
        let start = (0..=index).rfind(|&index| self.starts_statement(index)).unwrap_or(0);
        let line = self.steps[start].line(code);
        let on_line: Vec<_> =
            code.sites.iter().map(|site| code.sources.line(site.span) == line).collect();
        let earlier = (0..start).filter(|&index| {
            on_line[self.steps[index].site as usize] && self.starts_statement(index)
        });
        Anchor { line, occurrence: earlier.count() as u32, extra: (index - start) as u32 }
    }

    /// The splits and barriers, thinned to as many as a scrubber can show.
    pub fn marks(&self) -> Vec<TimelineMark> {
        let stride = self.steps.len().div_ceil(MOST_MARKS).max(1);
        let mut marks = Vec::new();
        for (chunk, steps) in self.steps.chunks(stride).enumerate() {
            for kind in [MarkKind::Split, MarkKind::Barrier] {
                if let Some(at) = steps.iter().position(|step| step.mark() == Some(kind)) {
                    let step = (chunk * stride + at) as u32;
                    marks.push(TimelineMark { step, cycle: steps[at].cycle, kind });
                }
            }
        }
        marks
    }

    /// The rows within reach of a step.
    pub fn rows_around(&self, middle: usize, code: &Code) -> StepRows {
        const REACH: usize = 80;
        let first = middle.min(self.steps.len()).saturating_sub(REACH);
        StepRows {
            first: first as u32,
            rows: self.steps[first..].iter().take(2 * REACH).map(|step| row(step, code)).collect(),
        }
    }
}

fn row(step: &TracedStep, code: &Code) -> StepRow {
    let site = code.site(step.site);
    let source = code.sources.excerpt(site.span);
    let (text, gate) = match (step.kind, site.kind) {
        (StepKind::Arrival { warp, exits, arrived, expected }, _) => {
            let text = if step.mask != 0 {
                source
            } else {
                format!("warp {warp} {}", if exits { "exits" } else { "arrives" })
            };
            (text, Some((f32::from(arrived) / f32::from(expected.max(1)), false)))
        }
        (StepKind::Release, _) => ("the barrier opens".into(), Some((1.0, true))),
        (StepKind::Resumed, _) => (format!("… {source}"), None),
        (_, SiteKind::If) => (format!("if ({source})"), None),
        (_, SiteKind::Switch) => (format!("switch ({source})"), None),
        _ => (source, None),
    };
    let paths = step.strands.iter().map(|strand| (strand.mask, strand.colour)).collect();
    StepRow { line: step.line(code), text, mask: step.mask, paths, gate }
}
