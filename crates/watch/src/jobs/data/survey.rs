//! Replays the watched launch once, to learn what it does to each array.

use std::rc::Rc;

use warpscope_lang::types::Type;
use warpscope_sim::Machine;
use warpscope_sim::code::Code;
use warpscope_sim::device::Launch;
use warpscope_sim::event::{Access, AccessKind, Event, Fault, ObjectSet, Observer};
use warpscope_sim::exec::Row;
use warpscope_sim::finding::{FindingKind, Moment};
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::lanes;
use warpscope_sim::memory::{Buffer, Heap, ObjectDescription, PointerRegion};

use super::cell_set::CellSet;
use super::strides::Probes;
use crate::arrays::{MAX_ARRAYS, NamedArray, arrays_of, buffer_in};
use crate::frame::Scene;

/// The watched block's accesses are kept up to this many, which is about 20 MB.
const MAX_USES: usize = 150_000;
/// More blocks than this are too small to draw.
const MAX_TILES: u64 = 1 << 17;

/// One access of the watched block.
pub struct BlockAccess {
    pub moment: Moment,
    /// The barriers that the block had passed.
    pub phase: u64,
    pub writes: bool,
    pub lanes: u32,
    pub width: u32,
    pub offsets: Row<WARP_SIZE>,
}

/// The lowest and the highest cell that a block writes, and how many writes it makes.
#[derive(Clone, Copy, Default)]
pub struct WrittenExtent {
    pub lowest: u32,
    pub highest: u32,
    pub writes: u32,
}

/// What the launch does to one array. Of shared memory, only the watched block's own is counted.
pub struct ArrayRecord {
    pub array: NamedArray,
    pub is_read: bool,
    pub written: CellSet,
    pub rewritten: CellSet,
    /// What each block writes.
    pub extents: Vec<WrittenExtent>,
    pub overruns: u64,
    pub probes: Probes,

    /// The watched block's accesses, the cells that it reads and writes, and how often it does.
    pub uses: Vec<BlockAccess>,
    pub own_cells: [CellSet; 2],
    pub own_counts: [u64; 2],
}

/// The observer that records what one launch does to each array.
pub struct LaunchSurvey {
    code: Rc<Code>,
    pub launch: Launch,
    block: u64,
    pub records: Vec<ArrayRecord>,
    /// The barriers that the watched block passes.
    pub phases: u64,
    use_count: usize,
    /// The slots of the blocks whose every access matters. From the other blocks, one read of an
    /// object is enough.
    followed_slots: Vec<usize>,
    known_reads: ObjectSet,
    is_in_launch: bool,
    pub has_ended: bool,
    /// Memory as the launch, and the watched block, leave it.
    heap: Heap,
    shared: Vec<Buffer>,
}

impl ArrayRecord {
    fn new(array: NamedArray) -> Self {
        Self {
            array,
            is_read: false,
            written: CellSet::default(),
            rewritten: CellSet::default(),
            extents: Vec::new(),
            overruns: 0,
            probes: Probes::default(),
            uses: Vec::new(),
            own_cells: Default::default(),
            own_counts: [0; 2],
        }
    }

    pub fn is_written(&self) -> bool {
        self.written.count() > 0
    }

    fn note_write(&mut self, access: &Access, blocks: u64) {
        let footprint = access.footprint;
        let mut own = WrittenExtent { lowest: u32::MAX, highest: 0, writes: 0 };
        for lane in lanes(footprint.lanes) {
            for cell in self.array.cells_at(footprint.offsets[lane], footprint.width) {
                if !self.written.insert(cell) {
                    self.rewritten.insert(cell);
                }
                own = own.with(WrittenExtent { lowest: cell, highest: cell, writes: 1 });
            }
        }
        if blocks <= MAX_TILES && own.writes > 0 {
            self.extents.resize(blocks as usize, WrittenExtent::default());
            let extent = &mut self.extents[access.moment.warp.block as usize];
            *extent = if extent.writes == 0 { own } else { extent.with(own) };
        }
    }

    fn note_own(&mut self, access: &Access, writes: bool) {
        let footprint = access.footprint;
        for lane in lanes(footprint.lanes) {
            for cell in self.array.cells_at(footprint.offsets[lane], footprint.width) {
                self.own_cells[usize::from(writes)].insert(cell);
                self.own_counts[usize::from(writes)] += 1;
            }
        }
    }
}

impl WrittenExtent {
    fn with(self, other: Self) -> Self {
        Self {
            lowest: self.lowest.min(other.lowest),
            highest: self.highest.max(other.highest),
            writes: self.writes.saturating_add(other.writes),
        }
    }
}

impl LaunchSurvey {
    /// Starts a survey of `machine`, in which no block of the launch has started.
    pub fn new(scene: &Scene, machine: &Machine) -> Self {
        let launch = scene.grid.launch().clone();
        let arrays = arrays_of(scene.code, &launch, scene.machine.heap(), scene.block.shared());
        Self {
            code: machine.code.clone(),
            block: scene.watch.block,
            records: arrays.into_iter().map(ArrayRecord::new).collect(),
            phases: 0,
            use_count: 0,
            followed_slots: Vec::new(),
            known_reads: ObjectSet::NONE,
            is_in_launch: machine.launches_started() > launch.index,
            has_ended: false,
            heap: Heap::default(),
            shared: Vec::new(),
            launch,
        }
    }

    pub fn finish(&mut self, machine: &Machine) {
        self.has_ended = true;
        self.heap = machine.heap().clone();
        // A variable that the kernel only might use would be in the way.
        self.records.retain(|record| {
            record.is_read
                || record.is_written()
                || record.overruns > 0
                || record.array.ty.pointee().is_some()
        });
    }

    /// Whether some of the watched block's accesses were not kept.
    pub fn is_cut_short(&self) -> bool {
        self.use_count > MAX_USES
    }

    pub fn final_buffer(&self, array: &NamedArray) -> Option<&Buffer> {
        buffer_in(&self.heap, &self.shared, array.start)
    }

    /// The first cell of an output that the launch leaves without a value. One that writes only a
    /// small part of it may well be one launch of several.
    pub fn first_hole(&self, record: &ArrayRecord) -> Option<u32> {
        let ArrayRecord { array, written, .. } = record;
        let buffer = self
            .final_buffer(array)
            .filter(|_| !array.is_shared() && 2 * written.count() > array.length)?;
        written.find(0..array.length, false).filter(|&cell| array.bits(buffer, cell).is_none())
    }

    /// Adds an array that the kernel reaches through a pointer in memory, by the host's name.
    fn adopt(&mut self, access: &Access) -> Option<()> {
        let origin = self.code.origin(access.pc);
        let object = ObjectDescription::of(&self.code, access.heap, access.shared, access.object)?;
        let is_free = |name: &str| self.records.iter().all(|record| record.array.name != name);
        let name = match &*object.name {
            name if !name.is_empty() && is_free(name) => name.into(),
            _ => format!("allocation {}", access.object.object()),
        };
        let ty = object.ty.or(origin.scalar.map(|scalar| Type::from(scalar).pointer_to()))?;
        let array = NamedArray::new(name, access.object, ty, access.heap, access.shared)?;
        self.records.push(ArrayRecord::new(array));
        Some(())
    }

    fn note(&mut self, access: &Access) {
        let is_own = access.moment.warp.block == self.block;
        let is_accessed = |record: &ArrayRecord| record.array.start.base() == access.object;
        if self.records.len() < MAX_ARRAYS && !self.records.iter().any(is_accessed) {
            self.adopt(access);
        }

        let writes = access.kind != AccessKind::Read;
        let is_shared = access.object.region() == PointerRegion::Shared;
        if !writes {
            let known =
                if is_shared { &mut self.known_reads.shared } else { &mut self.known_reads.heap };
            *known |= 1 << (access.object.object() % 64);
        }

        let counts = is_own || !is_shared;
        for record in self.records.iter_mut().filter(|record| is_accessed(record)) {
            record.probes.note(access, &self.launch);
            record.is_read |= !writes;
            if writes && counts {
                record.note_write(access, self.launch.grid.volume());
            }
            if is_own {
                record.note_own(access, writes);
                self.use_count += 1;
            }
            if is_own && self.use_count <= MAX_USES {
                let footprint = access.footprint;
                record.uses.push(BlockAccess {
                    moment: access.moment,
                    phase: self.phases,
                    writes,
                    lanes: footprint.lanes,
                    width: footprint.width,
                    offsets: *footprint.offsets,
                });
            }
        }
    }

    fn note_overrun(&mut self, fault: &Fault) {
        let name = fault.places.first().and_then(|&pc| self.code.origin(pc).array.as_ref());
        let Some((name, _)) = name else { return };
        for record in self.records.iter_mut().filter(|record| record.array.name == **name) {
            record.overruns += u64::from(fault.count);
        }
    }
}

impl Observer for LaunchSurvey {
    fn ignored_reads(&self, slot: usize) -> ObjectSet {
        if self.followed_slots.contains(&slot) { ObjectSet::NONE } else { self.known_reads }
    }

    fn on(&mut self, event: &Event) -> bool {
        match event {
            Event::LaunchStarted { launch, .. } => {
                self.is_in_launch = launch.index == self.launch.index
            }
            _ if !self.is_in_launch => {}
            Event::Access(access) => self.note(access),
            Event::BlockStarted { block, .. } => {
                self.followed_slots.retain(|&slot| slot != block.slot());
                if block.index() == self.block
                    || Probes::place_of(block.index(), &self.launch).is_some()
                {
                    self.followed_slots.push(block.slot());
                }
            }
            Event::Barrier { block, .. } if block.index() == self.block => self.phases += 1,
            Event::BlockEnded { block, .. } if block.index() == self.block => {
                self.shared = block.shared().to_vec();
            }
            Event::Fault(fault) if fault.kind == FindingKind::OutOfBounds => {
                self.note_overrun(fault)
            }
            Event::LaunchEnded(_) => self.has_ended = true,
            _ => {}
        }
        self.has_ended
    }
}
