//! The observer that builds a [`ValueGraph`] of one block's phases, or of several launches.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use warpscope_lang::types::Type;
use warpscope_sim::code::{Code, Instruction, Pc, Processor, Reg};
use warpscope_sim::device::{Block, ExecutedInstruction, Launch};
use warpscope_sim::event::{Access, AccessKind, Event, ObjectSet, Observer};
use warpscope_sim::exec::Row;
use warpscope_sim::finding::{Moment, WarpId};
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::lanes;
use warpscope_sim::memory::{ObjectDescription, Pointer, PointerRegion};

use super::graph::{ComparedValues, RowKey, RowNote, ValueGraph, ValueNode, ValueWriter};
use super::origins::{FollowedInstruction, LaneOrigins, Origins, ValueOrigin, WarpOrigins};
use crate::arrays::{NamedArray, buffer_of};

/// Recording ends at any of these, which bounds its memory and its time.
pub const MAX_STAGES: u32 = 64;
const MAX_NODES: usize = 300_000;
const MAX_LINKS: usize = 3_000_000;
const MAX_INSTRUCTIONS: u64 = 1_500_000;
/// Of a launch with more threads, only the watched block is followed.
const MOST_THREADS: u64 = 4096;

/// A value that is loaded or stored takes at most this many registers.
const VALUE_ROWS: usize = 4;
/// An access, until its instruction has ended.
struct PendingAccess {
    /// `None` for shared memory between launches, which values only pass through.
    array: Option<u32>,
    object: Pointer,
    pc: Pc,
    kind: AccessKind,
    moment: Moment,
    cells: Vec<AccessedCell>,
}

/// One cell of an access.
struct AccessedCell {
    lane: usize,
    /// Which of the value's registers the cell lies in.
    row: u32,
    /// The cell's index, or else its offset if the access has no array.
    cell: u32,
    /// What the cell holds after the access.
    bits: Option<u64>,
}

/// The origins of everything that one block holds.
struct FollowedBlock {
    sm: usize,
    warps: Vec<WarpOrigins>,
    shared: FxHashMap<(u64, u32), ValueOrigin>,
}

/// Follows every value through some blocks, and adds what they read and write to a graph.
pub struct FlowRecorder {
    code: Rc<Code>,
    watch: WarpId,
    /// The launches whose rows are wanted, or none for the watched block's phases.
    launches: Option<std::ops::Range<u32>>,
    pub graph: ValueGraph,
    pub has_ended: bool,
    pub is_cut_short: bool,
    /// Some blocks were not followed.
    pub is_partial: bool,
    /// The shape of each stage's launch.
    pub launch_shapes: Vec<Launch>,

    stage: u32,
    /// Stages without a write do not count towards the limit.
    written_stages: FxHashSet<u32>,
    instructions: u64,
    constants: Vec<Row<WARP_SIZE>>,
    /// The followed blocks, by slot.
    blocks: FxHashMap<usize, FollowedBlock>,
    origins: Origins,
    pending: Vec<PendingAccess>,
    /// The rows and warps whose variables have been read.
    noted: FxHashSet<(RowKey, u32)>,
    /// The variables that lanes disagree on.
    pub varying: FxHashSet<String>,
}

impl FlowRecorder {
    /// Starts to record. `arrays` are those that the kernel has its own names for, and `running`
    /// is a launch that has just started.
    pub fn new(
        code: Rc<Code>,
        watch: WarpId,
        launches: Option<std::ops::Range<u32>>,
        arrays: Vec<NamedArray>,
        running: Option<&Launch>,
    ) -> Self {
        let mut graph = ValueGraph::default();
        graph.arrays = arrays;
        let mut recorder = Self {
            code,
            watch,
            launches,
            graph,
            has_ended: false,
            is_cut_short: false,
            is_partial: false,
            launch_shapes: Vec::new(),
            stage: 0,
            written_stages: FxHashSet::default(),
            instructions: 0,
            constants: Vec::new(),
            blocks: FxHashMap::default(),
            origins: Origins::default(),
            pending: Vec::new(),
            noted: FxHashSet::default(),
            varying: FxHashSet::default(),
        };
        if let Some(launch) = running {
            recorder.start_launch(launch);
        }
        recorder
    }

    pub fn is_by_launch(&self) -> bool {
        self.launches.is_some()
    }

    fn wanted_launches(&self) -> std::ops::Range<u32> {
        self.launches.clone().unwrap_or(self.watch.launch..self.watch.launch + 1)
    }

    fn start_launch(&mut self, launch: &Launch) {
        let kernel = self.code.function(launch.kernel, Processor::Device);
        let Some(kernel) = kernel.filter(|_| self.wanted_launches().contains(&launch.index)) else {
            return;
        };
        self.constants.clone_from(&self.code.device_constants);
        let dimensions =
            (Reg::DIMENSIONS.index()..).zip(launch.block.0.iter().chain(&launch.grid.0));
        let arguments = (kernel.parameters as usize..).zip(&launch.arguments);
        for (index, &value) in dimensions.chain(arguments) {
            self.constants[index] = [value; WARP_SIZE];
        }
        self.stage = if self.is_by_launch() { launch.index } else { 0 };
        self.launch_shapes.push(launch.clone());
    }

    fn start_block(&mut self, launch: &Launch, block: &Block) {
        if !self.wanted_launches().contains(&launch.index) {
            return;
        }
        let is_small = launch.grid.volume().saturating_mul(launch.block.volume()) <= MOST_THREADS;
        let is_watched = block.index() == self.watch.block.min(launch.grid.volume() - 1);
        if is_watched || is_small && self.is_by_launch() {
            let warps = (0..launch.warps_per_block()).map(|_| WarpOrigins::default()).collect();
            let followed = FollowedBlock { sm: block.sm(), warps, shared: FxHashMap::default() };
            self.blocks.insert(block.slot(), followed);
        } else {
            self.is_partial = true;
        }
    }

    fn array_of(&self, object: Pointer) -> Option<u32> {
        let index = self.graph.arrays.iter().position(|array| array.start.base() == object)?;
        Some(index as u32)
    }

    /// Adds an array by the host's name for it, since launches may swap their arguments.
    fn adopt(&mut self, access: &Access) -> Option<u32> {
        let object = ObjectDescription::of(&self.code, access.heap, access.shared, access.object)?;
        let origin = self.code.origin(access.pc);
        let is_free = |name: &str| {
            !name.is_empty() && self.graph.arrays.iter().all(|array| array.name != name)
        };
        let own_name = origin.array.as_ref().map_or("", |(name, _)| name);
        let name = [&*object.name, own_name].into_iter().find(|name| is_free(name));
        let name = name.map_or(format!("allocation {}", access.object.object()), String::from);
        let ty = object.ty.or(origin.scalar.map(|scalar| Type::from(scalar).pointer_to()))?;
        self.graph.arrays.push(NamedArray::new(
            name,
            access.object,
            ty,
            access.heap,
            access.shared,
        )?);
        Some(self.graph.arrays.len() as u32 - 1)
    }

    fn note_access(&mut self, access: &Access) {
        let Access { pc, kind, moment, object, footprint, .. } = *access;
        if !self.blocks.contains_key(&access.slot) {
            if kind != AccessKind::Read
                && self.is_by_launch()
                && let Some(array) = self.array_of(object)
            {
                self.graph.note_foreign_write(array);
            }
            return;
        }

        let passes_through = self.is_by_launch() && object.region() == PointerRegion::Shared;
        let array = if passes_through {
            None
        } else {
            self.array_of(object).or_else(|| self.adopt(access))
        };

        let mut cells = Vec::new();
        for lane in lanes(footprint.lanes) {
            let offset = footprint.offsets[lane];
            if let Some(index) = array
                && let Some(buffer) = buffer_of(access)
            {
                let array = &self.graph.arrays[index as usize];
                let touched = array.cells_at(offset, footprint.width);
                for cell in touched.clone() {
                    let row = (cell - touched.start) * array.cell_bytes() / 4;
                    cells.push(AccessedCell { lane, row, cell, bits: array.bits(buffer, cell) });
                }
            } else {
                for row in 0..footprint.width.div_ceil(4) {
                    cells.push(AccessedCell { lane, row, cell: offset + 4 * row, bits: None });
                }
            }
        }
        self.pending.push(PendingAccess { array, object, pc, kind, moment, cells });
    }

    fn note_instruction(&mut self, block: &Block, number: usize, executed: &ExecutedInstruction) {
        let Some(mut followed) = self.blocks.remove(&block.slot()) else { return };
        let code = self.code.clone();
        let constants = std::mem::take(&mut self.constants);
        let step =
            FollowedInstruction { warp: &block.warps()[number], executed, constants: &constants };
        let instruction = code.instruction(executed.at.pc);

        if self.pending.is_empty() {
            self.note_comparison(instruction, &followed.warps[number], &step);
            followed.warps[number].follow(instruction, &step, &mut self.origins);
        } else {
            self.follow_accesses(instruction, &mut followed, number, &step);
        }

        self.constants = constants;
        self.blocks.insert(block.slot(), followed);
        self.instructions += 1;
        self.is_cut_short = self.graph.nodes.len() > MAX_NODES
            || self.origins.size() + self.graph.input_count > MAX_LINKS
            || self.instructions > MAX_INSTRUCTIONS;
        self.has_ended |= self.is_cut_short;
    }

    /// Follows an instruction that has used shared or global memory.
    fn follow_accesses(
        &mut self,
        instruction: &Instruction,
        block: &mut FollowedBlock,
        number: usize,
        step: &FollowedInstruction,
    ) {
        let mut loaded = [LaneOrigins::default(); VALUE_ROWS];
        for access in std::mem::take(&mut self.pending) {
            if access.kind != AccessKind::Read {
                self.store(&access, instruction, block, number, step);
            }
            if access.kind != AccessKind::Write {
                self.load(&access, block, &mut loaded);
            }
        }

        let is_wide = matches!(instruction, Instruction::Load(load) if load.access.width == 8);
        for (row, register) in instruction.defs().iter().enumerate() {
            let own = &loaded[row.min(VALUE_ROWS - 1)];
            // Both halves of an eight-byte cell come from that one cell.
            let is_high_half = is_wide && *own == LaneOrigins::default();
            block.warps[number].set(register, step, if is_high_half { &loaded[0] } else { own });
        }
    }

    fn load(
        &mut self,
        access: &PendingAccess,
        block: &FollowedBlock,
        loaded: &mut [LaneOrigins; VALUE_ROWS],
    ) {
        for &AccessedCell { lane, row, cell, bits } in &access.cells {
            let origin = match access.array {
                // What an atomic gives back depends on the schedule, and is followed no further.
                _ if access.kind != AccessKind::Read => Origins::NOTHING,
                Some(array) => self.origins.of_cell(self.graph.read(self.stage, array, cell, bits)),
                None => block.shared.get(&(access.object.0, cell)).copied().unwrap_or_default(),
            };
            let place = &mut loaded[row as usize % VALUE_ROWS][lane];
            *place = self.origins.join(*place, origin);
        }
    }

    fn store(
        &mut self,
        access: &PendingAccess,
        instruction: &Instruction,
        block: &mut FollowedBlock,
        number: usize,
        step: &FollowedInstruction,
    ) {
        let warp = &block.warps[number];
        let given = |row| match instruction {
            Instruction::Store(store) => warp.get(store.value.plus(row), step),
            // In a histogram, what comes from the data is not the value but the place.
            Instruction::Update(update) if update.value.is_constant() => {
                warp.get(update.pointer, step)
            }
            Instruction::Update(update) => warp.get(update.value, step),
            _ => LaneOrigins::default(),
        };
        let given: [LaneOrigins; VALUE_ROWS] = std::array::from_fn(|row| given(row as u32));
        let is_atomic = access.kind != AccessKind::Write;

        for &AccessedCell { lane, row, cell, bits } in &access.cells {
            let origin = given[row as usize % VALUE_ROWS][lane];
            let Some(array) = access.array else {
                let held = block.shared.entry((access.object.0, cell)).or_default();
                *held = if is_atomic { self.origins.join(*held, origin) } else { origin };
                continue;
            };
            let node = ValueNode {
                row: RowKey { stage: self.stage, level: 0, array },
                cell,
                bits,
                writer: Some(ValueWriter {
                    moment: access.moment,
                    lane: lane as u8,
                    pc: access.pc,
                }),
                inputs: self.origins.members(origin, MAX_LINKS).unwrap_or_default(),
            };
            let row = self.graph.write(node, is_atomic);
            if self.noted.insert((row, number as u32)) {
                self.note_variables(row, access.pc, step);
            }
        }
        self.written_stages.insert(self.stage);
    }

    /// Notes a branch on two cells of one array, which is a comparator of a sorting network.
    fn note_comparison(
        &mut self,
        instruction: &Instruction,
        warp: &WarpOrigins,
        step: &FollowedInstruction,
    ) {
        let Instruction::Branch { left, right, .. } = *instruction else { return };
        let left = warp.get(left, step);
        let right = warp.get(right, step);
        for lane in lanes(step.executed.mask) {
            let both = self.origins.join(left[lane], right[lane]);
            if let Some(&[left, right]) = self.origins.members(both, 4).as_deref()
                && self.graph.node(left).row.array == self.graph.node(right).row.array
            {
                self.graph.comparisons.push(ComparedValues { stage: self.stage, left, right });
                self.graph.input_count += 1;
            }
        }
    }

    fn note_variables(&mut self, row: RowKey, pc: Pc, step: &FollowedInstruction) {
        let mut variables = Vec::new();
        for (_, variable) in self.code.variables_in(self.code.origin(step.executed.at.pc).scope) {
            if variable.in_memory || !variable.ty.is_integer() {
                continue;
            }
            let mut values =
                lanes(step.executed.mask).map(|lane| step.value(variable.register, lane));
            let first = values.next().unwrap_or(0);
            if values.any(|value| value != first) {
                self.varying.insert(variable.name.to_string());
            }
            variables.push((variable.name.to_string(), first as i32));
        }
        let note = self
            .graph
            .notes
            .entry(row)
            .or_insert_with(|| RowNote { pc, variables: variables.clone() });
        note.variables.retain(|known| variables.contains(known));
    }

    fn end_stage(&mut self) {
        self.is_cut_short |= !self.is_by_launch() && self.written_stages.len() as u32 >= MAX_STAGES;
        self.has_ended |= self.is_cut_short;
        self.stage += 1;
    }
}

impl Observer for FlowRecorder {
    fn ignored_reads(&self, slot: usize) -> ObjectSet {
        if self.blocks.contains_key(&slot) { ObjectSet::NONE } else { ObjectSet::ALL }
    }

    fn on(&mut self, event: &Event) -> bool {
        match event {
            _ if self.has_ended => {}
            Event::LaunchStarted { launch, .. } => self.start_launch(launch),
            Event::BlockStarted { launch, block, .. } => self.start_block(launch, block),
            Event::Access(access) => self.note_access(access),
            Event::Executed { block, warp, executed } => {
                self.note_instruction(block, *warp, executed)
            }
            Event::Barrier { block, .. }
                if !self.is_by_launch() && self.blocks.contains_key(&block.slot()) =>
            {
                self.end_stage();
            }
            Event::BlockEnded { block, .. } => {
                self.has_ended =
                    self.blocks.remove(&block.slot()).is_some() && !self.is_by_launch();
            }
            Event::Copied { pointer, writes: true, .. } => {
                if let Some(array) = self.array_of(pointer.base()) {
                    self.graph.forget_values(array);
                }
            }
            Event::LaunchEnded(grid) => {
                self.blocks.clear();
                self.has_ended = grid.launch().index + 1 >= self.wanted_launches().end;
            }
            _ => {}
        }
        self.has_ended
    }

    fn follows(&self, sm: usize) -> bool {
        !self.has_ended && self.blocks.values().any(|block| block.sm == sm)
    }
}
