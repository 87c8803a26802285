//! Lays objects out in one space of lines, as an allocator would.

use rustc_hash::FxHashMap;

use super::effects::{EarlierUse, L2Effects};
use super::footprint::{LINE_BYTES, LINE_SECTORS};
use super::groups::{ObjectUse, Sharing};
use super::l2::{DramTraffic, L2, L2Clock};
use super::{LineNumber, SendingSm};
use crate::gpu::Gpu;
use crate::recording::{LineUse, MemoryRequest, MemorySpace};

/// Objects start at multiples of this many lines, which make a kilobyte.
const ALIGNMENT: u32 = 8;
/// A launch follows the use of this many objects. Blocks are taken to share no lines of any others.
const MOST_USES: usize = 256;
/// A trial's first block may miss a few objects by leaving early. If it misses this many, the blocks
/// have objects of their own.
const FEWEST_OWN_OBJECTS: usize = 8;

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
    uses: Vec<ObjectUse>,
    /// By object, what a trial of the running launch has shown.
    sharing_in_trial: FxHashMap<u32, Sharing>,
    /// In that trial, neighbours used different objects, such as the arrays of a batch.
    blocks_have_own_objects: bool,
    /// The slot of the timed block that is running.
    running_slot: usize,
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
        self.uses.clear();
        self.sharing_in_trial.clear();
        self.blocks_have_own_objects = false;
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

    /// Notes the block that is about to run, and when it or its timed block began.
    #[inline(always)]
    pub fn set_running_block(&mut self, slot: usize, start: L2Clock) {
        self.running_slot = slot;
        self.l2.block_start = start;
    }

    /// The timed block in a slot has ended, and the rest of its group of `weight` is about to run.
    pub fn expect_companions(&mut self, slot: usize, weight: u32) {
        for object in &mut self.uses {
            self.l2.turn_back(object.end_lead(slot, weight));
        }
    }

    /// Whether L2 may be too small once objects of so many bytes have their lines too.
    pub fn may_overflow_with(&self, bytes: u64) -> bool {
        let lines = (bytes / u64::from(LINE_BYTES)) as u32;
        !self.l2.has_room_for(self.last_line.saturating_add(lines))
    }

    /// Empties L2, so that the untimed blocks of a trial show only what they share.
    pub fn begin_trial(&mut self) {
        self.uses.clear();
        self.l2.empty();
        self.untimed_clock = L2Clock::default();
    }

    /// Takes the one block of a trial that has run for the timed one of a group of `weight`.
    pub fn expect_trial_group(&mut self, weight: u32) {
        for object in &mut self.uses {
            object.expect_group(weight);
        }
    }

    pub fn learn_from_trial(&mut self, trial: &Self) {
        let known = trial.uses.iter().filter(|used| used.sharing.is_known());
        self.sharing_in_trial = known.map(|used| (used.object, used.sharing)).collect();
        let unknown = trial.uses.len() - self.sharing_in_trial.len();
        self.blocks_have_own_objects = unknown >= FEWEST_OWN_OBJECTS;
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
        if let Some(place) = self.note_object(request) {
            self.l2.effects = L2Effects::default();
            self.l2.pass(first, lines, writes, self.untimed_clock);
            self.uses[place].add_untimed(self.l2.effects);
        }
    }

    /// Notes the object of a request, if groups may share its fetches, and gives its place in `uses`.
    #[inline(always)]
    pub(crate) fn note_object(&mut self, request: &MemoryRequest) -> Option<usize> {
        if self.l2.holds_all || request.space != MemorySpace::Global {
            return None;
        }
        let first = self.objects[request.object as usize];
        match self.uses.binary_search_by_key(&first, |used| used.first) {
            Ok(place) => Some(place),
            Err(place) => self.add_use(place, first, *request),
        }
    }

    #[cold]
    fn add_use(
        &mut self,
        place: usize,
        first: LineNumber,
        request: MemoryRequest,
    ) -> Option<usize> {
        let sharing = self.sharing_in_trial.get(&request.object).copied().unwrap_or_default();
        let is_one_blocks_own = self.blocks_have_own_objects && !sharing.is_known();
        if is_one_blocks_own || self.uses.len() == MOST_USES {
            return None;
        }
        let lines = request.object_bytes.div_ceil(LINE_BYTES);
        self.uses.insert(place, ObjectUse::new(request.object, first, lines, sharing, &self.l2));
        Some(place)
    }

    #[inline(always)]
    pub(super) fn read(&mut self, line: LineNumber, sectors: u8, sender: SendingSm) -> DramTraffic {
        self.use_line(line, sender, |l2, earlier| l2.read(line, sectors, sender, earlier))
    }

    #[inline(always)]
    pub(super) fn write(&mut self, used: LineUse, sender: SendingSm) -> DramTraffic {
        self.use_line(used.line, sender, |l2, earlier| l2.write(used, sender, earlier))
    }

    /// Carries out a timed access, without what other blocks of its group have done for it.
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

        let after = self.uses.partition_point(|used| used.first <= line);
        let object = self.uses[..after].last_mut().filter(|used| used.contains(line));
        let Some(object) = object else { return access(&mut self.l2, EarlierUse::default()) };

        let earlier = object.earlier_use(line, &self.l2);
        self.l2.effects = L2Effects::default();
        let traffic = access(&mut self.l2, earlier);
        object.add_timed(self.running_slot, self.l2.effects, sender.weight, earlier);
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
