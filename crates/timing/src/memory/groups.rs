//! What a timed block's use of L2 means for the whole group of blocks that it stands for.
//!
//! Its traffic counts once for each block of the group. But a line that several of them use is
//! brought in, fetched and made dirty only once. The untimed blocks show how often that is so.

use super::LineNumber;
use super::effects::{EarlierUse, L2Effects};
use super::footprint::LINE_SECTORS;
use super::l2::{L2, L2Clock};

/// Each line draws one of this many lots, which decides whether it counts as shared.
const LOTS: u64 = 1 << 12;

/// How far the groups that have ended shared the lines of an object.
#[derive(Clone, Copy, Default)]
pub struct Sharing {
    /// What they would have done to L2 if each block had lines of its own.
    unshared: L2Effects,
    /// What they did.
    seen: L2Effects,
}

impl Sharing {
    /// Whether a timed block that has ended has used the object.
    pub fn is_known(&self) -> bool {
        self.unshared.first_uses > 0
    }

    /// Leaves out as large a part of the lines as the groups have saved by sharing.
    #[inline(always)]
    fn earlier_use(&self, line: LineNumber) -> EarlierUse {
        let lot = lot(line);
        let is_saved = |seen: u64, unshared: u64| seen * LOTS < unshared * lot;
        let is_line_shared = is_saved(self.seen.first_uses, self.unshared.first_uses);

        // Untimed warps run one at a time, and so do not push out each other's lines and fetch them
        // again. That is no sharing, and so sectors count as shared only as far as their lines do.
        EarlierUse {
            is_counted: is_line_shared,
            is_fetched: is_line_shared && is_saved(self.seen.fetched, self.unshared.fetched),
            is_dirty: is_line_shared && is_saved(self.seen.dirtied, self.unshared.dirtied),
        }
    }
}

/// A number below [`LOTS`] that has nothing to do with a line's place in its array or in L2.
#[inline(always)]
fn lot(line: LineNumber) -> u64 {
    let mixed = line.wrapping_mul(0x85eb_ca6b);
    let hash = (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35);
    (u64::from(hash) * LOTS) >> u32::BITS
}

/// What a timed block that is still running has done to an object.
#[derive(Clone, Copy, Default)]
struct LeadUse {
    effects: L2Effects,
    /// How far its first uses of lines have moved L2's clock, for its whole group.
    counted: u32,
}

/// The running launch's use of one object.
#[derive(Clone)]
pub struct ObjectUse {
    pub object: u32,
    pub first: LineNumber,
    lines: u32,
    pub sharing: Sharing,
    /// By the slot of the block.
    leads: Vec<LeadUse>,
    /// What has been booked for all groups since L2's clock read `since`.
    booked: L2Effects,
    since: L2Clock,
}

impl ObjectUse {
    pub fn new(object: u32, first: LineNumber, lines: u32, sharing: Sharing, l2: &L2) -> Self {
        let booked = L2Effects::default();
        Self { object, first, lines, sharing, leads: Vec::new(), booked, since: l2.clock }
    }

    #[inline(always)]
    pub fn contains(&self, line: LineNumber) -> bool {
        line - self.first < self.lines
    }

    /// To an object that fits in L2, a launch does each thing only once in all, even if blocks of
    /// different groups share its lines.
    #[inline(always)]
    pub fn earlier_use(&mut self, line: LineNumber, l2: &L2) -> EarlierUse {
        let shared = self.sharing.earlier_use(line);
        if !l2.has_room_for(self.lines) {
            return shared;
        }
        // The counts start again once L2 may have lost what they tell of.
        if !l2.has_room_for(l2.clock.uses_since(self.since)) {
            self.booked = L2Effects::default();
            self.since = l2.clock;
        }

        let sectors = u64::from(self.lines * LINE_SECTORS);
        EarlierUse {
            is_counted: shared.is_counted || self.booked.first_uses >= self.lines.into(),
            is_fetched: shared.is_fetched || self.booked.fetched >= sectors,
            is_dirty: shared.is_dirty || self.booked.dirtied >= sectors,
        }
    }

    /// Notes what the timed block in a slot has done, for a group of `weight` blocks.
    #[inline(always)]
    pub fn add_timed(&mut self, slot: usize, effects: L2Effects, weight: u32, earlier: EarlierUse) {
        let booked = earlier.remainder_of(effects).times(weight);
        self.booked += booked;

        self.leads.resize(self.leads.len().max(slot + 1), LeadUse::default());
        let lead = &mut self.leads[slot];
        lead.effects += effects;
        lead.counted += booked.first_uses as u32;
    }

    #[inline(always)]
    pub fn add_untimed(&mut self, effects: L2Effects) {
        self.sharing.seen += effects;
    }

    /// The timed block in a slot has ended, and the others of its group are about to show what they
    /// really use. Gives how much further it has moved L2's clock than its own uses would.
    pub fn end_lead(&mut self, slot: usize, weight: u32) -> u32 {
        let lead = self.leads.get_mut(slot).map(std::mem::take).unwrap_or_default();
        self.sharing.unshared += lead.effects.times(weight);
        self.sharing.seen += lead.effects;
        lead.counted.wrapping_sub(lead.effects.first_uses as u32)
    }

    /// Takes the one untimed block that has run so far for the timed one of a group.
    pub fn expect_group(&mut self, weight: u32) {
        self.sharing.unshared = self.sharing.seen.times(weight);
    }
}
