//! What a pattern of offsets asks of memory. It is worked out once for each place in a line at
//! which the pattern starts.

use warpscope_compiled::{AtomicStyle, OperationAction};

use crate::memory::footprint::{BANK_BYTES, LINE_BYTES, OffsetSpread, fewest_wavefronts};
use crate::plan::AccessSite;
use crate::recording::{LineUse, MemoryRequest, MemorySpace};

/// L1 looks up this many lines in a cycle.
const LINES_PER_CYCLE: u32 = 4;
const FAR_APART_BYTES: u32 = 32 << 10;
/// In shared memory, a float is added by a loop of this many passes for each turn.
const PASSES_PER_FLOAT_UPDATE: u32 = 4;

/// What one request asks of memory.
#[derive(Clone, Default)]
pub(crate) struct AccessSummary {
    pub passes: u32,
    pub bank_conflicts: u32,
    pub sectors: u32,
    /// The lines that it uses, counted from that of lane 0.
    pub lines: Vec<LineUse>,
}

/// The summaries of requests with the same lanes, which differ only by a distance that is added to
/// all offsets.
#[derive(Clone)]
pub struct AccessSummaries {
    /// The [`key`] that the summaries are for, or zero.
    key: u32,
    /// For each byte of a line that lane 0 may use: one more than the place in `all`, or zero.
    places: [u8; LINE_BYTES as usize],
    /// The summaries. Those from `count` on are kept only for their room.
    all: Vec<AccessSummary>,
    count: u8,
}

impl Default for AccessSummaries {
    fn default() -> Self {
        Self { key: 0, places: [0; LINE_BYTES as usize], all: Vec::new(), count: 0 }
    }
}

/// Everything that a summary depends on besides its offsets, as one number, for speed.
#[inline(always)]
fn key(site: &AccessSite, space: MemorySpace, has_lines: bool) -> u32 {
    u32::from(site.action_code) << 16 | (space as u32) << 8 | u32::from(has_lines)
}

#[inline(always)]
fn alignment(space: MemorySpace, first: u32) -> usize {
    // The banks of shared memory look the same from any word.
    (first % if space == MemorySpace::Shared { BANK_BYTES } else { LINE_BYTES }) as usize
}

impl AccessSummaries {
    /// Makes room for another pattern.
    #[inline(always)]
    pub fn forget(&mut self) {
        self.key = 0;
    }

    #[inline(always)]
    pub(crate) fn known(
        &self,
        site: &AccessSite,
        space: MemorySpace,
        has_lines: bool,
        first: u32,
    ) -> Option<&AccessSummary> {
        let place = self.places[alignment(space, first)].wrapping_sub(1);
        self.all.get(usize::from(place)).filter(|_| self.key == key(site, space, has_lines))
    }

    #[inline(always)]
    pub(crate) fn of(
        &mut self,
        request: &MemoryRequest,
        site: &AccessSite,
        has_lines: bool,
    ) -> &AccessSummary {
        let alignment = alignment(request.space, request.offsets[0]);
        if self.known(site, request.space, has_lines, request.offsets[0]).is_none() {
            self.add(alignment, *request, site, has_lines);
        }
        &self.all[usize::from(self.places[alignment] - 1)]
    }

    #[inline(never)]
    fn add(
        &mut self,
        alignment: usize,
        request: MemoryRequest,
        site: &AccessSite,
        has_lines: bool,
    ) {
        let key = key(site, request.space, has_lines);
        if self.key != key {
            self.key = key;
            self.places.fill(0);
            self.count = 0;
        }
        let place = usize::from(self.count);
        if place == self.all.len() {
            self.all.push(AccessSummary::default());
        }
        self.all[place].work_out(&request, site.action, has_lines);
        self.count += 1;
        self.places[alignment] = self.count;
    }
}

impl AccessSummary {
    fn work_out(&mut self, request: &MemoryRequest, action: OperationAction, has_lines: bool) {
        let width = action.width().unwrap_or(4).into();
        let spread = OffsetSpread::new(request.offsets, request.lanes, width);
        self.lines.clear();
        self.sectors = 0;
        self.bank_conflicts = 0;
        match request.space {
            MemorySpace::Nowhere => self.passes = 0,
            MemorySpace::Constant => self.passes = spread.addresses(),
            MemorySpace::Shared => self.in_banks(&spread, action),
            MemorySpace::Local => self.in_local_memory(&spread, has_lines),
            MemorySpace::Global | MemorySpace::Host if has_lines => self.in_lines(&spread, action),
            MemorySpace::Global | MemorySpace::Host => self.in_sectors(&spread),
        }
    }

    fn in_banks(&mut self, spread: &OffsetSpread, action: OperationAction) {
        self.passes = match action {
            OperationAction::Update { style, .. } => match style {
                AtomicStyle::Count | AtomicStyle::Combined => spread.wavefronts(false),
                AtomicStyle::Integer => spread.most_lanes_in_a_bank(),
                AtomicStyle::Float => PASSES_PER_FLOAT_UPDATE * spread.most_lanes_in_a_bank(),
            },
            _ => spread.wavefronts(matches!(action, OperationAction::Load { .. })),
        };
        let fewest = fewest_wavefronts(spread.lanes, spread.width);
        self.bank_conflicts = self.passes.saturating_sub(fewest);
    }

    fn in_lines(&mut self, spread: &OffsetSpread, action: OperationAction) {
        let takes_turns = match action {
            OperationAction::Update { style, .. } => style != AtomicStyle::Combined,
            _ => false,
        };
        self.sectors = spread.lines(takes_turns, &mut self.lines);
        let lines = self.lines.len() as u32;
        // Lanes in different lines cannot share a word, which spares looking for that.
        let are_apart = lines == spread.lanes.count_ones() && spread.width <= BANK_BYTES;
        let wavefronts =
            if are_apart { spread.most_lanes_in_a_bank() } else { spread.wavefronts(false) };
        self.passes = wavefronts.max(lines.div_ceil(LINES_PER_CYCLE));
    }

    /// Works out the counts without the lines. Where lanes are far apart, each sector is taken to
    /// be in a line of its own.
    fn in_sectors(&mut self, spread: &OffsetSpread) {
        self.sectors = spread.sectors();
        self.passes = if self.sectors == spread.lanes.count_ones() && spread.span > FAR_APART_BYTES
        {
            spread.most_lanes_in_a_bank().max(self.sectors.div_ceil(LINES_PER_CYCLE))
        } else if self.sectors > 4 {
            spread.wavefronts(false).max(spread.count(LINE_BYTES).div_ceil(LINES_PER_CYCLE))
        } else {
            spread.wavefronts(false)
        };
    }

    /// A line of local memory holds the same word of all 32 lanes, so lanes that agree on an index
    /// coalesce, and no two share a bank.
    fn in_local_memory(&mut self, spread: &OffsetSpread, has_lines: bool) {
        let words = spread.width.div_ceil(4);
        self.passes = spread.count(4).div_ceil(LINES_PER_CYCLE) * words;
        if !has_lines {
            return;
        }

        let offsets =
            std::array::from_fn(|lane| spread.offsets[lane] / 4 * LINE_BYTES + 4 * lane as u32);
        OffsetSpread::new(&offsets, spread.lanes, 4).lines(false, &mut self.lines);
        let first_words = self.lines.len();
        for word in 1..words {
            for index in 0..first_words {
                let used = self.lines[index];
                self.lines.push(LineUse { line: used.line.wrapping_add(word), ..used });
            }
        }
    }
}
