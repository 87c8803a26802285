//! The steps of the watched warp, and ways to find one of them.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::strands::Strand;
use super::tracer::Tracer;
use super::view::{Mark, MarkKind, Row, Rows};
use warpscope_sim::code::{Code, Pc, SiteId, SiteKind};
use warpscope_sim::memory::Pointer;

/// A browser cannot scroll over many more rows than this.
pub const MAX_STEPS: usize = 400_000;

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

#[derive(Clone, Debug)]
pub struct Step {
    pub site: SiteId,
    pub kind: StepKind,
    /// Its first instruction.
    pub pc: Pc,
    pub mask: u32,
    /// For a test, the lanes in which it held.
    pub held: Option<u32>,
    /// For a loop's test, the round that it starts.
    pub round: u32,
    /// When it ended, and how many instructions the warp had run by then.
    pub cycle: u64,
    pub issued: u64,
    /// A digest of what it loaded, to tell two runs apart.
    pub loaded: u32,
    /// The lanes as they were when it began.
    pub strands: Rc<[Strand]>,
}

impl Step {
    pub fn splits(&self) -> bool {
        self.held.is_some_and(|held| held != 0 && held != self.mask)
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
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

#[derive(Default)]
pub struct Trace {
    pub steps: Vec<Step>,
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

    /// `None` while the step may be yet to come.
    pub fn resolve(&self, target: &Target, code: &Code) -> Option<usize> {
        let (steps, last) = (&self.steps, self.steps.len().checked_sub(1)?);
        let after = |from: u32, test: &dyn Fn(&Step) -> bool| {
            (from as usize + 1..=last).find(|&index| test(&steps[index]))
        };
        let is_event = |step: &Step| step.mark().is_some() || self.is_own_arrival(step);
        let found = match target {
            Target::Step(step) => Some(*step as usize),
            Target::Anchor(anchor) => {
                let mut starts = (0..=last).filter(|&index| {
                    self.starts_statement(index) && steps[index].line(code) == anchor.line
                });
                let nearest = || {
                    starts
                        .clone()
                        .next_back()
                        .or((0..=last).find(|&index| steps[index].line(code) >= anchor.line))
                };
                let fallback = nearest().or(Some(0)).filter(|_| self.is_complete);
                let within = |start: usize| {
                    (start + 1..=last)
                        .take_while(|&index| !self.starts_statement(index))
                        .take(anchor.extra as usize)
                        .last()
                        .unwrap_or(start)
                };
                starts.nth(anchor.occurrence as usize).map(within).or(fallback)
            }
            Target::Instruction(number) => {
                Some(steps.partition_point(|step| step.issued <= *number))
            }
            Target::Cycle(cycle) => Some(steps.partition_point(|step| step.cycle <= *cycle))
                .filter(|&next| next <= last)
                .map(|next| next.saturating_sub(1)),
            Target::Event { from, backwards: false } => after(*from, &is_event),
            Target::Event { from, backwards: true } => {
                Some(steps[..last.min(*from as usize)].iter().rposition(is_event).unwrap_or(0))
            }
            Target::Line { from, lines, wraps } => {
                let is_there =
                    |step: &Step| self.is_statement(step) && lines.contains(&step.line(code));
                let wrapped = || {
                    steps
                        .iter()
                        .position(is_there)
                        .or(Some(*from as usize))
                        .filter(|_| *wraps && self.is_complete)
                };
                after(*from, &is_there).or_else(wrapped)
            }
        };
        found.filter(|&index| index <= last).or(self.is_complete.then_some(last))
    }

    /// Whether the warp comes to a barrier in this step or a later one.
    pub fn arrives_from(&self, index: usize) -> bool {
        self.steps[index..].iter().any(|step| self.is_own_arrival(step))
    }

    fn is_own_arrival(&self, step: &Step) -> bool {
        matches!(step.kind, StepKind::Arrival { .. }) && step.mask != 0
    }

    fn is_statement(&self, step: &Step) -> bool {
        step.kind == StepKind::Statement || self.is_own_arrival(step)
    }

    fn starts_statement(&self, index: usize) -> bool {
        index == 0 || self.is_statement(&self.steps[index])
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
    pub fn marks(&self) -> Vec<Mark> {
        let stride = self.steps.len().div_ceil(150).max(1);
        let in_chunk = |(chunk, steps): (usize, &[Step])| {
            let first = |kind| {
                steps.iter().position(|step| step.mark() == Some(kind)).map(|at| Mark {
                    step: (chunk * stride + at) as u32,
                    cycle: steps[at].cycle,
                    kind,
                })
            };
            [first(MarkKind::Split), first(MarkKind::Barrier)]
        };
        self.steps.chunks(stride).enumerate().flat_map(in_chunk).flatten().collect()
    }

    /// The rows within reach of a step.
    pub fn rows_around(&self, middle: usize, code: &Code) -> Rows {
        const REACH: usize = 80;
        let first = middle.min(self.steps.len()).saturating_sub(REACH);
        Rows {
            first: first as u32,
            rows: self.steps[first..].iter().take(2 * REACH).map(|step| row(step, code)).collect(),
        }
    }
}

fn row(step: &Step, code: &Code) -> Row {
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
    Row { line: step.line(code), text, mask: step.mask, paths, gate }
}
