//! The cheap way to keep track of an object while it is used in a way that cannot race: each unit
//! either by one thread alone, or only for reading.
//!
//! It takes three bits for a unit, and a claim for each access of a warp. At the first access that
//! does not fit, the claims are handed to the shadow, which can tell who came before whom.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use wide::u32x4;

use super::column::LINE_UNITS;
use super::layout::{LaneLayout, LaneLayouts};
use super::record::{AccessClass, AccessRecord};
use crate::device::traffic::Footprint;
use crate::exec::{any_bits_of, vector};

/// How many of a warp's latest claims are looked through before the index is.
const RECENT_CLAIMS: usize = 10;
/// The room that claims may take in any case, and for each unit. Beyond it the shadow is smaller.
const FREE_BYTES: usize = 64 << 10;
const BYTES_PER_UNIT: usize = 12;
/// About what a claim takes more if it comes with a new layout.
const LAYOUT_BYTES: usize = 400;
const WIDEST_UNIT_BYTES: u32 = 4;

/// The three bits of each unit in a line.
#[derive(Clone, Copy, Default)]
struct LineBits {
    used: u32,
    written: u32,
    /// More than one thread may have read these.
    common: u32,
}

/// One access of a warp.
pub struct Claim {
    /// As lane 0 made it.
    pub record: AccessRecord,
    pub first_offset: u32,
    /// The warp's claim before this one.
    previous: u32,
    pub layout: Rc<LaneLayout>,
}

impl Claim {
    /// Whether each lane of an access uses just what it used in this one.
    #[inline(always)]
    fn covers(&self, access: &LedgerEntry) -> bool {
        let layout = &*self.layout;
        let new = access.footprint;
        let first = u32x4::splat(self.first_offset);
        let differences = |quad| (first + vector(&layout.steps, quad)) ^ vector(new.offsets, quad);
        let lane = new.lanes.trailing_zeros() as usize % layout.steps.len();
        self.first_offset.wrapping_add(layout.steps[lane]) == new.offsets[lane]
            && new.lanes & !layout.lanes == 0
            && new.width <= layout.width
            && any_bits_of(new.lanes, differences) == 0
    }
}

/// An access that is to be entered.
pub struct LedgerEntry<'a> {
    pub footprint: &'a Footprint<'a>,
    pub record: AccessRecord,
    /// The warp's place among those that may use the object at one time.
    pub seat: usize,
    /// Whether claims alone can tell how readers stand to each other: nothing orders only some.
    pub allows_common_reads: bool,
}

/// How an access stands to the earlier ones of its warp.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kinship {
    /// It is not known to have used these units.
    None,
    /// Each lane has used its units before.
    Own,
    /// It has made this very access before.
    Repeat,
}

/// The uses of one object under one stamp.
#[derive(Default)]
pub struct Ledger {
    stamp: u32,
    is_open: bool,
    unit_shift: u32,
    lines: Vec<LineBits>,
    /// No line outside this has any bit set.
    dirty: Range<usize>,
    claims: Vec<Claim>,
    /// By seat, the latest claim. It may be out of date.
    latest: Vec<u32>,
    /// By the offset of their first lane, the first `indexed` claims.
    index: FxHashMap<u32, u32>,
    indexed: usize,
    /// The room for more claims.
    bytes_left: usize,
}

impl Ledger {
    /// Tells whether it is in use under this stamp. A new stamp starts it afresh.
    #[inline(always)]
    pub fn is_open(&mut self, stamp: u32, object_bytes: u32, width: u32) -> bool {
        if self.stamp != stamp {
            self.open(stamp, object_bytes, width);
        }
        self.is_open
    }

    #[inline(never)]
    fn open(&mut self, stamp: u32, object_bytes: u32, width: u32) {
        self.stamp = stamp;
        self.is_open = true;
        self.unit_shift = width.min(WIDEST_UNIT_BYTES).ilog2();
        let units = (object_bytes >> self.unit_shift) as usize;

        if let Some(dirty) = self.lines.get_mut(self.dirty.clone()) {
            dirty.fill(LineBits::default());
        }
        self.dirty = Range { start: usize::MAX, end: 0 };
        // A window may reach into the line after its own.
        self.lines.resize(units / LINE_UNITS + 2, LineBits::default());

        self.claims.clear();
        if self.indexed > 0 {
            self.index.clear();
            self.indexed = 0;
        }
        self.bytes_left = units.saturating_mul(BYTES_PER_UNIT).saturating_add(FREE_BYTES);
    }

    /// Gives up its claims, in their order, and takes no more under this stamp.
    pub fn close(&mut self) -> Vec<Claim> {
        self.is_open = false;
        std::mem::take(&mut self.claims)
    }

    /// Returns false if the access does not fit. The ledger then has to be closed.
    #[inline(always)]
    pub fn enter(&mut self, access: &LedgerEntry, layouts: &mut LaneLayouts) -> bool {
        let footprint = access.footprint;
        let is_narrower_than_a_unit = footprint.width >> self.unit_shift == 0;
        if !matches!(access.record.class, AccessClass::Read | AccessClass::Write)
            || is_narrower_than_a_unit
        {
            return false;
        }
        let (layout, is_new_layout) = layouts.of(footprint, self.unit_shift);
        self.dirty.start = self.dirty.start.min(self.unit_at(footprint.lowest) / LINE_UNITS);
        self.dirty.end = self.dirty.end.max(self.unit_at(footprint.highest) / LINE_UNITS + 2);

        let first_lane = footprint.lanes.trailing_zeros() as usize % footprint.offsets.len();
        let unit = self.unit_at(footprint.offsets[first_lane]);
        let is_used = self.lines[unit / LINE_UNITS].used >> (unit % LINE_UNITS) & 1 == 1;
        let kinship = if is_used { self.kinship(access) } else { Kinship::None };
        if kinship == Kinship::Repeat {
            return true;
        }

        let bytes = size_of::<Claim>() + if is_new_layout { LAYOUT_BYTES } else { 0 };
        if !self.mark(access, layout, kinship == Kinship::Own) || bytes > self.bytes_left {
            return false;
        }
        self.bytes_left -= bytes;
        self.add_claim(access, layout);
        true
    }

    #[inline(always)]
    fn unit_at(&self, offset: u32) -> usize {
        (offset >> self.unit_shift) as usize
    }

    /// Sets the bits of an access. Returns false if bits that were already set forbid it. `is_own`
    /// tells that each lane has used its units before.
    #[inline(always)]
    fn mark(&mut self, access: &LedgerEntry, layout: &LaneLayout, is_own: bool) -> bool {
        let first_unit = access.footprint.offsets[0] >> self.unit_shift;
        let writes = access.record.class == AccessClass::Write;
        let mut clashes = 0;
        match (is_own, writes) {
            (true, false) => {}
            (true, true) => self.visit_lines(layout, first_unit, |line, units| {
                clashes |= line.common & units;
                line.written |= units;
            }),
            (false, true) if layout.has_repeats => return false,
            (false, true) => self.visit_lines(layout, first_unit, |line, units| {
                clashes |= line.used & units;
                line.used |= units;
                line.written |= units;
            }),
            (false, false) => self.visit_lines(layout, first_unit, |line, units| {
                let common = if layout.has_repeats { units } else { line.used & units };
                clashes |= if access.allows_common_reads { line.written & units } else { common };
                line.common |= common;
                line.used |= units;
            }),
        }
        clashes == 0
    }

    #[inline(always)]
    fn add_claim(&mut self, access: &LedgerEntry, layout: &Rc<LaneLayout>) {
        if self.latest.len() <= access.seat {
            self.latest.resize(access.seat + 1, 0);
        }
        let previous = std::mem::replace(&mut self.latest[access.seat], self.claims.len() as u32);
        self.claims.push(Claim {
            record: access.record,
            first_offset: access.footprint.offsets[0],
            previous,
            layout: Rc::clone(layout),
        });
    }

    /// Shows `visit` each line that a layout covers, with its units there.
    #[inline(always)]
    fn visit_lines(
        &mut self,
        layout: &LaneLayout,
        first_unit: u32,
        mut visit: impl FnMut(&mut LineBits, u32),
    ) {
        for window in &layout.windows {
            let unit = first_unit.wrapping_add(window.distance) as usize;
            let units = u64::from(window.units) << (unit % LINE_UNITS);
            visit(&mut self.lines[unit / LINE_UNITS], units as u32);
            if units >> LINE_UNITS != 0 {
                visit(&mut self.lines[unit / LINE_UNITS + 1], (units >> LINE_UNITS) as u32);
            }
        }
    }

    #[inline(never)]
    fn kinship(&mut self, access: &LedgerEntry) -> Kinship {
        let is_by_same_warp = |claim: &&Claim| claim.record.is_same_warp(&access.record);
        let mut kinship = Kinship::None;
        let mut next = self.latest.get(access.seat).copied().unwrap_or(u32::MAX);
        for _ in 0..RECENT_CLAIMS {
            let Some(claim) = self.claims.get(next as usize).filter(is_by_same_warp) else { break };
            if claim.covers(access) {
                if claim.record == access.record && claim.layout.width == access.footprint.width {
                    return Kinship::Repeat;
                }
                kinship = Kinship::Own;
            }
            if claim.previous >= next {
                break;
            }
            next = claim.previous;
        }

        if kinship == Kinship::None && self.may_be_own(access) {
            return self.kinship_by_index(access);
        }
        kinship
    }

    /// Whether an access would close the ledger unless it is by those who used its units before.
    fn may_be_own(&self, access: &LedgerEntry) -> bool {
        let unit = self.unit_at(access.footprint.lowest);
        access.record.class == AccessClass::Write
            || self.lines[unit / LINE_UNITS].written >> (unit % LINE_UNITS) & 1 == 1
    }

    /// Looks for an older claim that starts where the access does.
    fn kinship_by_index(&mut self, access: &LedgerEntry) -> Kinship {
        // The lanes before the first that takes part repeat its offset.
        for (number, claim) in self.claims.iter().enumerate().skip(self.indexed) {
            self.index.entry(claim.first_offset).or_insert(number as u32);
        }
        self.indexed = self.claims.len();

        let number = self.index.get(&access.footprint.offsets[0]);
        let claim = number.map(|&number| &self.claims[number as usize]);
        let is_own =
            |claim: &Claim| claim.record.is_same_warp(&access.record) && claim.covers(access);
        if claim.is_some_and(is_own) { Kinship::Own } else { Kinship::None }
    }
}
