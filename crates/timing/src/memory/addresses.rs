//! Lays objects out in one space of lines, as an allocator would.

use super::footprint::{LINE_BYTES, SECTOR_BYTES};
use super::l2::{DramTraffic, EarlierUse, L2, L2Clock};
use super::{LineNumber, SendingSm};
use crate::gpu::Gpu;
use crate::recording::{LineUse, MemoryRequest, MemorySpace};

/// Objects start at multiples of this many lines, which make a kilobyte.
const ALIGNMENT: u32 = 8;
const LINE_SECTORS: u32 = LINE_BYTES / SECTOR_BYTES;

/// The lines of one object, and how much of it the running launch seems to have used.
#[derive(Clone, Copy)]
struct ObjectExtent {
    first: LineNumber,
    lines: u32,
    /// L2's clock when the counts below began.
    since: L2Clock,
    /// The first uses of its lines that have moved L2's clock.
    counted: u32,
    /// The sectors that were fetched from DRAM, and those that were made dirty.
    fetched: u32,
    dirtied: u32,
}

impl ObjectExtent {
    fn new(first: LineNumber, lines: u32, since: L2Clock) -> Self {
        Self { first, lines, since, counted: 0, fetched: 0, dirtied: 0 }
    }

    /// The counts start again once L2 may have lost what they tell of.
    #[inline(always)]
    fn earlier_use(&mut self, l2: &L2) -> EarlierUse {
        if !l2.has_room_for(l2.clock.uses_since(self.since)) {
            *self = Self::new(self.first, self.lines, l2.clock);
        }

        let sectors = self.lines * LINE_SECTORS;
        EarlierUse {
            is_counted: self.counted >= self.lines,
            is_fetched: self.fetched >= sectors,
            is_dirty: self.dirtied >= sectors,
        }
    }
}

/// What the memory system keeps from one launch to the next: where objects are, and L2.
#[derive(Clone, Default)]
pub struct AddressMap {
    pub(super) l2: L2,
    /// The first line of each object, or zero if it has none yet.
    objects: Vec<LineNumber>,
    /// The first line of each local of the running launch.
    /// A local has room for every resident warp.
    locals: Vec<LineNumber>,
    /// The objects that the running launch has used, in the order of their lines.
    extents: Vec<ObjectExtent>,
    /// How many warps can be resident at one time.
    seats: u32,
    last_line: LineNumber,
    /// When the requests that are not timed are taken to happen.
    pub untimed_clock: L2Clock,
}

impl AddressMap {
    pub fn new(gpu: &Gpu) -> Self {
        let seats = gpu.sms * gpu.warps_per_sm;
        Self { l2: L2::new(gpu.l2_bytes), seats, ..Self::default() }
    }

    pub(super) fn start_launch(&mut self) {
        self.locals.clear();
        self.extents.clear();
    }

    /// The line that lane 0 uses.
    #[inline(always)]
    pub(crate) fn line_of(&mut self, request: &MemoryRequest, reads: bool) -> LineNumber {
        if request.space == MemorySpace::Local {
            return self.local_line(*request);
        }
        let first = match self.objects.get(request.object as usize) {
            None | Some(0) => self.add_object(*request, reads),
            Some(&first) => first,
        };
        first.wrapping_add(request.offsets[0] / LINE_BYTES)
    }

    /// While everything fits in L2 it is all there, and only timed requests need to pass through.
    #[inline(always)]
    pub fn ignores_untimed_requests(&self) -> bool {
        self.l2.holds_all
    }

    #[inline(always)]
    pub fn l2_clock(&self) -> L2Clock {
        self.l2.clock
    }

    /// Notes when the block that is about to run began, or the timed block that it goes with.
    #[inline(always)]
    pub fn set_block_start(&mut self, clock: L2Clock) {
        self.l2.block_start = clock;
    }

    /// A lead has moved L2's clock by `uses` for a group of `weight` blocks. The others are now
    /// about to run, and to show what they really use.
    pub fn expect_companions(&mut self, uses: u32, weight: u32) {
        if !self.ignores_untimed_requests() {
            self.l2.turn_back(uses - uses / weight);
        }
    }

    /// Leaves L2 as a request that is not timed would.
    #[inline(always)]
    pub(crate) fn pass_through_l2(
        &mut self,
        request: &MemoryRequest,
        lines: &[LineUse],
        reads: bool,
        writes: bool,
    ) {
        let first = self.line_of(request, reads);
        if !self.ignores_untimed_requests() {
            self.l2.pass(first, lines, writes, self.untimed_clock);
        }
    }

    /// Notes the object of a timed request.
    #[inline(always)]
    pub(crate) fn note_extent(&mut self, request: &MemoryRequest) {
        if self.l2.holds_all || request.space != MemorySpace::Global {
            return;
        }
        let first = self.objects[request.object as usize];
        let lines = request.object_bytes.div_ceil(LINE_BYTES);
        if let Err(place) = self.extents.binary_search_by_key(&first, |extent| extent.first) {
            self.extents.insert(place, ObjectExtent::new(first, lines, self.l2.clock));
        }
    }

    #[inline(always)]
    pub(super) fn read(&mut self, line: LineNumber, sectors: u8, sender: SendingSm) -> DramTraffic {
        self.use_line(line, sender, |l2, earlier| l2.read(line, sectors, sender, earlier))
    }

    #[inline(always)]
    pub(super) fn write(&mut self, used: LineUse, sender: SendingSm) -> DramTraffic {
        self.use_line(used.line, sender, |l2, earlier| l2.write(used, sender, earlier))
    }

    /// The SMs of a group seem to bring in, fetch and dirty what they share once each. But to an
    /// object that fits in L2, a launch does each of these only once in all.
    #[inline(always)]
    fn use_line(
        &mut self,
        line: LineNumber,
        sender: SendingSm,
        access: impl FnOnce(&mut L2, EarlierUse) -> DramTraffic,
    ) -> DramTraffic {
        if sender.weight == 1 || self.l2.holds_all {
            return access(&mut self.l2, EarlierUse::default());
        }

        let after = self.extents.partition_point(|extent| extent.first <= line);
        let extent = self.extents[..after].last_mut().filter(|extent| {
            line - extent.first < extent.lines && self.l2.has_room_for(extent.lines)
        });
        let Some(extent) = extent else { return access(&mut self.l2, EarlierUse::default()) };

        let earlier = extent.earlier_use(&self.l2);
        let clock_before = self.l2.clock;
        let traffic = access(&mut self.l2, earlier);
        extent.counted += self.l2.clock.first_uses_since(clock_before);
        extent.fetched += sender.weight * traffic.sectors_read;
        extent.dirtied += self.l2.clock.written_since(clock_before);
        traffic
    }

    #[cold]
    fn add_object(&mut self, request: MemoryRequest, reads: bool) -> LineNumber {
        let lines = request.object_bytes.div_ceil(LINE_BYTES);
        let first = self.reserve(lines);
        // Data that a kernel reads before any has written it came from the host, by way of L2.
        if reads && request.space == MemorySpace::Global {
            self.l2.receive(first, lines);
        }
        *slot(&mut self.objects, request.object) = first;
        first
    }

    fn local_line(&mut self, request: MemoryRequest) -> LineNumber {
        let words = request.object_bytes.div_ceil(4);
        if *slot(&mut self.locals, request.object) == 0 {
            *slot(&mut self.locals, request.object) = self.reserve(words.wrapping_mul(self.seats));
        }
        let own = request.seat.wrapping_mul(words).wrapping_add(request.offsets[0] / 4);
        self.locals[request.object as usize].wrapping_add(own)
    }

    fn reserve(&mut self, lines: u32) -> LineNumber {
        let first = (self.last_line / ALIGNMENT * ALIGNMENT).wrapping_add(ALIGNMENT).max(ALIGNMENT);
        self.last_line = first.wrapping_add(lines);
        let sectors = lines.saturating_mul(LINE_SECTORS);
        self.l2.object_sectors = self.l2.object_sectors.saturating_add(sectors);

        let holds_all = self.l2.has_room_for(self.last_line);
        if self.l2.holds_all && !holds_all {
            self.l2.fill(first);
        }
        self.l2.holds_all = holds_all;
        first
    }
}

fn slot(lines: &mut Vec<LineNumber>, index: u32) -> &mut LineNumber {
    lines.resize(lines.len().max(index as usize + 1), 0);
    &mut lines[index as usize]
}
