//! Turns the addresses of an access into what it asks of memory, for when its step issues.

use warpscope_bytecode::Pc;
use warpscope_bytecode::limits::WARP_SIZE;
use warpscope_compiled::{Action, AtomicStyle};

use crate::memory::footprint::{BANK_BYTES, LINE_BYTES, Spread};
use crate::memory::{AddressMap, Line};
use crate::plan::Plan;
use crate::tally::Tally;
use crate::warp::WarpTiming;

/// L1 looks up this many lines in a cycle.
const LINES_PER_CYCLE: u32 = 4;
/// In shared memory, a float is added by a loop of this many passes for each turn.
const PASSES_PER_FLOAT_UPDATE: u32 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Space {
    /// No lane made the access.
    #[default]
    Nowhere,
    Shared,
    Constant,
    /// Each lane's own. It goes through the caches like global memory.
    Local,
    Global,
    /// Pinned memory, across the bus.
    Host,
}

/// Some lanes of a warp use one object.
pub struct Request<'a> {
    pub pc: Pc,
    pub space: Space,
    pub object: u32,
    pub object_bytes: u32,
    /// Lanes outside `lanes` repeat the offset of one inside.
    pub offsets: &'a [u32; WARP_SIZE],
    pub lanes: u32,
    /// Requests with the same number, unless that is zero, have the same lanes and differ only by
    /// a distance that is added to all offsets.
    pub pattern: u64,
    /// The warp's place among all that are resident at one time.
    pub seat: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct LineUse {
    pub line: Line,
    /// One bit each.
    pub sectors: u8,
    /// For a store, whether it leaves part of those sectors as it is.
    pub is_partial: bool,
    /// For an atomic, how many more turns lanes with the same address need.
    pub repeats: u8,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Recorded {
    pub space: Space,
    /// The passes through the banks that shared memory and L1 have in common, or for constant
    /// memory the different addresses.
    pub passes: u16,
    pub line_count: u16,
    pub first_line: u32,
}

/// What follows from a pattern at one alignment.
#[derive(Clone, Default)]
struct Summary {
    key: Option<(u64, u32, Action, Space)>,
    passes: u32,
    sectors: u32,
    /// Counted from the line of lane 0.
    lines: Vec<LineUse>,
}

/// An instruction nearly always repeats its pattern, so each keeps its latest summaries.
#[derive(Clone, Default)]
pub struct Recorder {
    first_pc: Pc,
    /// By instruction, then by the word of a line that lane 0 uses.
    summaries: Vec<Vec<Summary>>,
}

impl Recorder {
    pub fn new(instructions: std::ops::Range<Pc>) -> Self {
        Self { first_pc: instructions.start, summaries: vec![Vec::new(); instructions.len()] }
    }

    /// Notes an access that the source makes, unless the compiler has removed it.
    #[inline(always)]
    pub fn record(
        &mut self,
        request: &Request,
        warp: &mut WarpTiming,
        plan: &Plan,
        addresses: &mut AddressMap,
        tally: &mut Tally,
    ) {
        let Some(node) = plan.nodes.get(warp.node.index()) else { return };
        while let Some(site) =
            node.accesses.get(warp.next_site).filter(|site| site.pc <= request.pc)
        {
            if site.pc == request.pc {
                return self.record_step(request, site.step, warp, plan, addresses, tally);
            }
            warp.next_site += 1;
        }
    }

    fn record_step(
        &mut self,
        request: &Request,
        step: u32,
        warp: &mut WarpTiming,
        plan: &Plan,
        addresses: &mut AddressMap,
        tally: &mut Tally,
    ) {
        let planned = &plan.steps[step as usize];
        let summary = self.summary(request, planned.action);
        tally.count_access(step, planned.action, request, summary.sectors, summary.passes);

        let Some(recorded) = warp.accesses.get_mut(usize::from(planned.access)) else { return };
        // Lanes may name several objects, which come one after another.
        if recorded.first_line as usize + usize::from(recorded.line_count) != warp.lines.len() {
            recorded.first_line = warp.lines.len() as u32;
            recorded.line_count = 0;
        }
        recorded.passes = recorded.passes.saturating_add(summary.passes as u16);
        if summary.lines.is_empty() {
            if recorded.line_count == 0 {
                recorded.space = request.space;
            }
            return;
        }
        let first = addresses.line_of(request, !matches!(planned.action, Action::Store { .. }));
        warp.lines.extend(
            summary
                .lines
                .iter()
                .map(|used| LineUse { line: first.wrapping_add(used.line), ..*used }),
        );
        recorded.line_count += summary.lines.len() as u16;
        recorded.space = request.space;
    }

    #[inline(always)]
    fn summary(&mut self, request: &Request, action: Action) -> &Summary {
        // The banks of shared memory look the same from any word.
        let alignment = request.offsets[0]
            % if request.space == Space::Shared { BANK_BYTES } else { LINE_BYTES };
        let summaries = &mut self.summaries[(request.pc - self.first_pc) as usize];
        let index = (alignment / BANK_BYTES) as usize;
        if summaries.len() <= index {
            summaries.resize(index + 1, Summary::default());
        }
        let summary = &mut summaries[index];
        let key = Some((request.pattern, alignment, action, request.space));
        if summary.key != key || request.pattern == 0 {
            summary.key = key;
            summary.work_out(request, action);
        }
        summary
    }
}

impl Summary {
    #[inline(never)]
    fn work_out(&mut self, request: &Request, action: Action) {
        let width = action.width().unwrap_or(4).into();
        let spread = Spread { offsets: request.offsets, lanes: request.lanes, width };
        self.lines.clear();
        self.sectors = 0;
        self.passes = match (request.space, action) {
            (Space::Nowhere, _) => 0,
            (Space::Constant, _) => spread.addresses(),
            (Space::Shared, Action::Update { style, .. }) => match style {
                AtomicStyle::Count | AtomicStyle::Combined => spread.wavefronts(false),
                AtomicStyle::Integer => spread.most_lanes_in_a_bank(),
                AtomicStyle::Float => PASSES_PER_FLOAT_UPDATE * spread.most_lanes_in_a_bank(),
            },
            (Space::Shared, _) => spread.wavefronts(matches!(action, Action::Load { .. })),
            (Space::Local, _) => self.interleave(request, width),
            (Space::Global | Space::Host, _) => {
                let takes_turns = matches!(action, Action::Update { style, .. } if style != AtomicStyle::Combined);
                spread.lines(takes_turns, &mut self.lines);
                self.sectors = self.lines.iter().map(|used| used.sectors.count_ones()).sum();
                spread.wavefronts(false).max((self.lines.len() as u32).div_ceil(LINES_PER_CYCLE))
            }
        };
    }

    /// A line of local memory holds the same word of all 32 lanes, so lanes that agree on an index
    /// coalesce, and no two share a bank.
    fn interleave(&mut self, request: &Request, width: u32) -> u32 {
        let offsets =
            std::array::from_fn(|lane| request.offsets[lane] / 4 * LINE_BYTES + 4 * lane as u32);
        Spread { offsets: &offsets, lanes: request.lanes, width: 4 }.lines(false, &mut self.lines);
        let first_words = self.lines.len();
        for word in 1..width.div_ceil(4) {
            for index in 0..first_words {
                let used = self.lines[index];
                self.lines.push(LineUse { line: used.line.wrapping_add(word), ..used });
            }
        }
        (first_words as u32).div_ceil(LINES_PER_CYCLE) * width.div_ceil(4)
    }
}
