//! The cache that all SMs share, and that lasts from one launch to the next.
//!
//! It keeps no sets. A line counts as evicted once enough others have been used since, which is
//! what a large cache with a good hash comes to.

use std::rc::Rc;

use super::Line;
use super::footprint::{LINE_BYTES, SECTOR_BYTES};

/// The table has an entry for each line of 256 MiB. Lines that far apart evict each other.
const PAGES: usize = 4096;
const PAGE_LINES: usize = 512;
/// Data that every SM reads is kept in both halves of the cache, so less than all of it counts.
/// Lines last for between these percentages of its size.
const SHORTEST_LIFE: u32 = 58;
const LONGEST_LIFE: u32 = 86;
/// The percentage that may wait to be written back.
const DIRTY_SHARE: u32 = 40;

#[derive(Clone, Copy, Default)]
struct Entry {
    line: Line,
    /// The readings of the two counts when it was last used, and first written.
    used_at: u32,
    written_at: u32,
    /// One bit each.
    sectors: u8,
    dirty: u8,
    /// It has been read lately, so both halves of the cache have it.
    is_in_both_halves: bool,
}

/// What an access needs of DRAM.
#[derive(Clone, Copy, Default)]
pub struct Traffic {
    pub sectors_read: u32,
    pub sectors_written: u32,
    /// It has to come from the half of the cache that is far from its reader.
    pub is_far: bool,
}

#[derive(Clone, Default)]
pub struct L2 {
    /// They are shared with checkpoints until they change.
    pages: Vec<Option<Rc<[Entry; PAGE_LINES]>>>,
    lines: u32,
    /// Counts the lines that were used, but those that were used a moment ago not again.
    used: u32,
    /// Counts the sectors that were made dirty, and those of them that have been written back.
    written: u32,
    cleaned: u32,
    /// Parts of a sector, in 256ths, that evictions have yet to write back.
    owed: u32,
}

/// A number below 256 that stands for the hash which places a line.
fn luck(line: Line) -> u32 {
    line.wrapping_mul(0x9e37_79b9) >> 24
}

impl L2 {
    pub fn new(bytes: u32) -> Self {
        Self { lines: bytes / LINE_BYTES, ..Self::default() }
    }

    /// A line's entry, without any sectors if it was not there.
    #[inline(always)]
    fn entry(&mut self, line: Line) -> &mut Entry {
        let page = line as usize / PAGE_LINES % PAGES;
        if page >= self.pages.len() {
            self.pages.resize(page + 1, None);
        }
        let page = self.pages[page].get_or_insert_with(|| Rc::new([Entry::default(); PAGE_LINES]));
        let entry = &mut Rc::make_mut(page)[line as usize % PAGE_LINES];
        let age = self.used.wrapping_sub(entry.used_at);
        if entry.line == line && entry.sectors != 0 && age < self.lines / 8 {
            return entry;
        }

        let life =
            self.lines / 100 * (SHORTEST_LIFE + (LONGEST_LIFE - SHORTEST_LIFE) * luck(line) / 256);
        if entry.line != line || age > life {
            *entry = Entry { line, ..Entry::default() };
        }
        self.used = self.used.wrapping_add(1);
        entry.used_at = self.used;
        entry.is_in_both_halves = false;
        entry
    }

    /// DRAM gives two sectors at a time.
    #[inline(always)]
    pub fn read(&mut self, line: Line, sectors: u8) -> Traffic {
        let entry = self.entry(line);
        let missing = sectors & !entry.sectors;
        if missing == 0 {
            let is_far =
                !std::mem::replace(&mut entry.is_in_both_halves, true) && luck(line) % 2 == 1;
            return Traffic { is_far, ..Traffic::default() };
        }
        let fetched = ((missing | missing >> 1) & 0b0101) * 3;
        entry.sectors |= fetched;
        Traffic {
            sectors_read: fetched.count_ones(),
            sectors_written: self.evict(fetched.count_ones()),
            is_far: false,
        }
    }

    /// A sector that is written only in part has to be fetched as well.
    #[inline]
    pub fn write(&mut self, line: Line, sectors: u8, is_partial: bool) -> Traffic {
        let mut traffic = if is_partial { self.read(line, sectors) } else { Traffic::default() };
        let (written, cleaned) = (self.written, self.cleaned);
        let entry = self.entry(line);
        if entry.dirty == 0
            || entry.written_at.wrapping_sub(cleaned) >= written.wrapping_sub(cleaned)
        {
            entry.dirty = 0;
            entry.written_at = written;
        }
        let newly_dirty = (sectors & !entry.dirty).count_ones();
        entry.dirty |= sectors;
        entry.is_in_both_halves = false;
        entry.sectors |= sectors;
        self.written = written.wrapping_add(newly_dirty);

        let overflow = self.dirty_sectors().saturating_sub(self.sectors() / 100 * DIRTY_SHARE);
        self.cleaned = self.cleaned.wrapping_add(overflow);
        traffic.sectors_written += overflow;
        traffic
    }

    /// Makes room for some sectors, and tells how many dirty ones that pushes out.
    fn evict(&mut self, sectors: u32) -> u32 {
        let room = u64::from(self.sectors() / 100 * LONGEST_LIFE).max(1);
        self.owed += (256 * u64::from(sectors) * u64::from(self.dirty_sectors()) / room) as u32;
        let evicted = (self.owed / 256).min(self.dirty_sectors());
        self.owed %= 256;
        self.cleaned = self.cleaned.wrapping_add(evicted);
        evicted
    }

    /// Notes that the host has written some lines, which passes them through this cache.
    pub fn receive(&mut self, first: Line, count: u32) {
        for line in count.saturating_sub(self.lines)..count {
            self.entry(first.wrapping_add(line)).sectors = 0b1111;
        }
    }

    fn sectors(&self) -> u32 {
        self.lines * (LINE_BYTES / SECTOR_BYTES)
    }

    fn dirty_sectors(&self) -> u32 {
        self.written.wrapping_sub(self.cleaned)
    }
}
