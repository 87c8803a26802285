//! The cache that all SMs share, and that lasts from one launch to the next.
//!
//! It keeps no sets. A line counts as evicted once enough others have been used since, which is
//! what a large cache with a good hash comes to.

use std::ops::Range;
use std::rc::Rc;

use super::effects::{EarlierUse, L2Effects};
use super::footprint::{LINE_BYTES, LINE_SECTORS, sector_count};
use super::{LineNumber, SendingSm};
use crate::recording::LineUse;

/// The table has an entry for each line of 256 MiB. Lines that far apart evict each other.
const PAGES: usize = 4096;
const PAGE_LINES: usize = 512;
/// Data that every SM reads is kept in both halves of the cache, so less than all of it counts.
/// Lines last for between these percentages of its size.
const SHORTEST_LIFE: u32 = 58;
const LONGEST_LIFE: u32 = 86;
/// The percentage that may wait to be written back.
const DIRTY_SHARE: u32 = 40;
const ALL_SECTORS: u8 = 0b1111;

/// What the cache knows of one line.
#[derive(Clone, Copy, Default)]
struct L2Entry {
    line: LineNumber,
    /// The readings of [`L2Clock`] when the line was last used, and when it was first written.
    used_at: u32,
    written_at: u32,
    /// A bit for each sector that is there, and for each that is dirty.
    sectors: u8,
    dirty: u8,
    /// The SM that has read the line lately, and so has a copy in its own half of the cache.
    reader: Option<u8>,
}

impl L2Entry {
    /// DRAM gives two sectors at a time.
    #[inline(always)]
    fn read(&mut self, sectors: u8, reader: Option<u8>) -> DramTraffic {
        let missing = sectors & !self.sectors;
        if missing == 0 {
            let last_reader = std::mem::replace(&mut self.reader, reader);
            let is_far = last_reader != reader && is_far_from_others(self.line);
            return DramTraffic { is_far, ..DramTraffic::default() };
        }
        let fetched = ((missing | missing >> 1) & 0b0101) * 3;
        self.sectors |= fetched;
        DramTraffic { sectors_read: sector_count(fetched), ..DramTraffic::default() }
    }

    /// Gives the number of sectors that become dirty. Only lines that were first written at
    /// readings within `unclean` have yet to be written back.
    #[inline(always)]
    fn write(&mut self, sectors: u8, now: u32, unclean: Range<u32>) -> u32 {
        let is_clean =
            self.written_at.wrapping_sub(unclean.start) >= unclean.end.wrapping_sub(unclean.start);
        if self.dirty == 0 || is_clean {
            self.dirty = 0;
            self.written_at = now;
        }
        let newly_dirty = sector_count(sectors & !self.dirty);
        self.dirty |= sectors;
        self.sectors |= sectors;
        self.reader = None;
        newly_dirty
    }
}

#[cold]
fn new_page() -> Rc<[L2Entry; PAGE_LINES]> {
    Rc::new([L2Entry::default(); PAGE_LINES])
}

/// What an access needs of DRAM.
#[derive(Clone, Copy, Default)]
pub struct DramTraffic {
    pub sectors_read: u32,
    pub sectors_written: u32,
    /// Whether the data has to come from the half of the cache that is far from its reader.
    pub is_far: bool,
}

/// The counts by which the cache tells the age of a line.
#[derive(Clone, Copy, Default)]
pub struct L2Clock {
    /// How many lines have been used. A line that was used a moment ago does not count again.
    used: u32,
    /// The sectors that were made dirty.
    written: u32,
}

impl L2Clock {
    /// Zero if the clock has been turned back to before the earlier reading.
    #[inline(always)]
    pub(super) fn uses_since(self, earlier: Self) -> u32 {
        self.used.wrapping_sub(earlier.used).cast_signed().max(0).cast_unsigned()
    }

    /// The readings at some share of the way to later ones.
    pub fn towards(self, later: Self, share: f64) -> Self {
        let between = |from: u32, to: u32| {
            let distance = f64::from(to.wrapping_sub(from).cast_signed());
            from.wrapping_add_signed((distance * share) as i32)
        };
        Self { used: between(self.used, later.used), written: between(self.written, later.written) }
    }
}

/// The contents of the cache.
#[derive(Clone, Default)]
pub struct L2 {
    /// The table of entries, whose pages are shared with checkpoints until they change.
    pages: Vec<Option<Rc<[L2Entry; PAGE_LINES]>>>,
    lines: u32,
    /// Whether all objects fit together, so that no line is ever pushed out.
    pub holds_all: bool,
    /// The sectors of all objects together.
    pub object_sectors: u32,
    pub clock: L2Clock,
    /// The clock when the running block began, or the timed block that it goes with.
    pub block_start: L2Clock,
    /// What accesses have done since this was last cleared.
    pub effects: L2Effects,
    /// The dirty sectors that have been written back.
    cleaned: u32,
    /// Parts of a sector, in 256ths, that evictions have yet to write back.
    owed: u32,
}

/// A number below 256 that stands for the hash which places a line.
fn luck(line: LineNumber) -> u32 {
    line.wrapping_mul(0x9e37_79b9) >> 24
}

/// Half of the lines that another SM has brought in lie in the other half of the cache.
fn is_far_from_others(line: LineNumber) -> bool {
    luck(line) % 2 == 1
}

impl L2 {
    pub fn new(bytes: u32) -> Self {
        Self { lines: bytes / LINE_BYTES, ..Self::default() }
    }

    /// A line's entry, without any sectors if it was not there. A use that stands for `weight` like
    /// it moves the clock on that far, unless the line was used a moment ago. A use without a
    /// weight stands only for itself, and counts only if it is a first one.
    #[inline(always)]
    fn entry(&mut self, line: LineNumber, now: u32, weight: Option<u32>) -> &mut L2Entry {
        let page = line as usize / PAGE_LINES % PAGES;
        if page >= self.pages.len() {
            self.pages.resize(page + 1, None);
        }
        let page = self.pages[page].get_or_insert_with(new_page);
        let entry = &mut Rc::make_mut(page)[line as usize % PAGE_LINES];
        // Untimed uses come late, and so the latest use may lie after `now`.
        let age = now.wrapping_sub(entry.used_at).cast_signed().max(0).cast_unsigned();
        if entry.line == line && entry.sectors != 0 && age < self.lines / 8 {
            return entry;
        }

        // A line that was used while the block ran is one that it comes back to, however late.
        let is_from_before = entry.used_at.wrapping_sub(self.block_start.used).cast_signed() <= 0;
        let is_first =
            entry.line != line || entry.sectors == 0 || is_from_before && age >= self.lines / 3;
        let weight = weight.unwrap_or(is_first.into());
        self.effects.first_uses += u64::from(is_first);
        let life =
            self.lines / 100 * (SHORTEST_LIFE + (LONGEST_LIFE - SHORTEST_LIFE) * luck(line) / 256);
        if entry.line != line || age > life && !self.holds_all {
            *entry = L2Entry { line, ..L2Entry::default() };
        }
        self.clock.used = self.clock.used.wrapping_add(weight);
        entry.used_at = now.wrapping_add(weight);
        entry.reader = None;
        entry
    }

    #[inline(always)]
    pub fn read(
        &mut self,
        line: LineNumber,
        sectors: u8,
        SendingSm { sm, weight }: SendingSm,
        earlier: EarlierUse,
    ) -> DramTraffic {
        let holds_all = self.holds_all;
        let entry = self.entry(line, self.clock.used, Some(earlier.clock_weight(weight)));
        if holds_all {
            entry.sectors |= sectors;
        }
        let mut traffic = entry.read(sectors, Some(sm));
        self.effects.fetched += u64::from(traffic.sectors_read);
        if traffic.sectors_read == 0 {
            return traffic;
        }
        if earlier.is_fetched {
            return DramTraffic { is_far: is_far_from_others(line), ..DramTraffic::default() };
        }
        traffic.sectors_written = self.evict(traffic.sectors_read, weight);
        traffic
    }

    /// A sector that is written only in part has to be fetched as well.
    #[inline]
    pub fn write(&mut self, used: LineUse, sender: SendingSm, earlier: EarlierUse) -> DramTraffic {
        let weight = sender.weight;
        let mut traffic = if used.is_partial {
            self.read(used.line, used.sectors, sender, earlier)
        } else {
            DramTraffic::default()
        };

        let written = self.clock.written;
        let unclean = self.cleaned..written;
        let entry = self.entry(used.line, self.clock.used, Some(earlier.clock_weight(weight)));
        let newly_dirty = entry.write(used.sectors, written, unclean);
        self.effects.dirtied += u64::from(newly_dirty);
        if earlier.is_dirty {
            return traffic;
        }

        // What an untimed block has made dirty may seem clean, but no sector is dirty twice.
        let clean = self.object_sectors.saturating_sub(self.dirty_sectors());
        self.clock.written = written.wrapping_add((weight * newly_dirty).min(clean));

        let overflow =
            self.dirty_sectors().saturating_sub(self.sectors() / 100 * DIRTY_SHARE) / weight;
        self.cleaned = self.cleaned.wrapping_add(weight * overflow);
        traffic.sectors_written += overflow;
        traffic
    }

    /// Forgets every line. What untimed blocks write at the first readings then stays dirty.
    pub fn empty(&mut self) {
        self.pages.clear();
        // A sector is dirty only if it was written at a reading before the clock's.
        self.clock = L2Clock { used: 0, written: 1 };
        self.cleaned = 0;
    }

    /// Takes back some uses that were only expected.
    pub fn turn_back(&mut self, uses: u32) {
        self.clock.used = self.clock.used.wrapping_sub(uses);
    }

    pub fn has_room_for(&self, lines: u32) -> bool {
        lines <= self.lines / 100 * SHORTEST_LIFE
    }

    /// Notes that some lines, which are counted from `first`, were used `then` by a block that is
    /// not timed.
    #[inline(never)]
    pub fn pass(&mut self, first: LineNumber, lines: &[LineUse], writes: bool, then: L2Clock) {
        let dirty = self.cleaned..self.clock.written;
        for used in lines {
            let entry = self.entry(first.wrapping_add(used.line), then.used, None);
            let mut effects = L2Effects::default();
            if !writes || used.is_partial {
                effects.fetched = entry.read(used.sectors, None).sectors_read.into();
            }
            if writes {
                effects.dirtied = entry.write(used.sectors, then.written, dirty.clone()).into();
            }
            self.effects += effects;
        }
    }

    /// Makes room for some sectors, and tells how many dirty ones that pushes out.
    fn evict(&mut self, sectors: u32, weight: u32) -> u32 {
        let room = u64::from(self.sectors() / 100 * LONGEST_LIFE).max(1);
        self.owed += (256 * u64::from(sectors) * u64::from(self.dirty_sectors()) / room) as u32;
        let evicted = (self.owed / 256).min(self.dirty_sectors() / weight);
        self.owed %= 256;
        self.cleaned = self.cleaned.wrapping_add(weight * evicted);
        evicted
    }

    /// Makes sure that all lines before `end` are there, as if they had been used in their order.
    pub fn fill(&mut self, end: LineNumber) {
        for line in 0..end {
            self.entry(line, self.clock.used.wrapping_sub(end - line), Some(0)).sectors =
                ALL_SECTORS;
        }
    }

    /// Notes that the host has written some lines, which passes them through this cache.
    pub fn receive(&mut self, first: LineNumber, count: u32) {
        for line in count.saturating_sub(self.lines)..count {
            self.entry(first.wrapping_add(line), self.clock.used, Some(1)).sectors = ALL_SECTORS;
        }
    }

    fn sectors(&self) -> u32 {
        self.lines * LINE_SECTORS
    }

    fn dirty_sectors(&self) -> u32 {
        self.clock.written.wrapping_sub(self.cleaned)
    }
}
