//! An SM's cache of global and local memory. It starts each launch empty, fetches only the sectors
//! that are asked for, and passes every store on.

use super::LineNumber;
use super::footprint::LINE_BYTES;

const WAYS: usize = 4;

/// One entry of the cache.
#[derive(Clone, Copy, Default)]
pub struct CachedLine {
    line: LineNumber,
    /// A bit for each sector that is there, or on its way.
    pub sectors: u8,
    /// The cycle in which the last of them arrives.
    pub arrives_at: u64,
}

/// A set-associative cache that evicts the line which was used longest ago.
#[derive(Clone)]
pub struct L1 {
    /// Each set has its most recently used line first. The sets are made when first needed.
    sets: Vec<[CachedLine; WAYS]>,
    set_count: usize,
}

impl L1 {
    pub fn new(bytes: u32) -> Self {
        Self { sets: Vec::new(), set_count: (bytes / LINE_BYTES) as usize / WAYS }
    }

    /// A line's entry, which takes the place of the oldest in its set if it has none. A GPU
    /// without this cache gives `None`.
    #[inline(always)]
    pub fn entry(&mut self, line: LineNumber) -> Option<&mut CachedLine> {
        if self.sets.is_empty() {
            self.sets = vec![Default::default(); self.set_count];
        }
        // Multiplying by the golden ratio spreads any stride evenly over the sets.
        let index = (u64::from(line.wrapping_mul(0x9e37_79b9)) * self.set_count as u64) >> 32;
        let set = self.sets.get_mut(index as usize)?;
        if set[0].line != line {
            let way = set.iter().position(|cached| cached.line == line);
            let entry = way.map_or(CachedLine { line, ..CachedLine::default() }, |way| set[way]);
            for younger in (0..way.unwrap_or(WAYS - 1)).rev() {
                set[younger + 1] = set[younger];
            }
            set[0] = entry;
        }
        Some(&mut set[0])
    }
}
