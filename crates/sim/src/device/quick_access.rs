//! The usual load or store: a legal one, of defined values, in one object. Each function here
//! gives `None`, with nothing done, for any other. `access.rs` then takes it.

use warpscope_timing::MemorySpace;
use wide::u32x4;

use super::execute::Execution;
use super::reporting::{MadeAccess, space_of};
use super::sample::SampleRole;
use crate::code::{AccessMode, Address, Load, Pc, Processor, Store};
use crate::event::AccessKind;
use crate::exec::{LaneOffsets, LaneSpacing, Registers, WarpRow, is_below, vector, write_quads};
use crate::gpu::WARP_SIZE;
use crate::memory::{
    Buffer, INTERLEAVED_WORD_BYTES, PAGE_BYTES, Page, PointerRegion, ReachableMemory, interleaved,
};

/// From lane 0's word of a local to each lane's.
static LOCAL_STEPS: WarpRow = {
    let mut steps = [0; WARP_SIZE];
    let mut lane = 0;
    while lane < WARP_SIZE {
        steps[lane] = 4 * lane as u32;
        lane += 1;
    }
    steps
};

#[derive(Clone, Copy)]
enum AccessDirection<'a> {
    Load(&'a Load),
    Store(&'a Store),
}

impl Execution<'_, '_> {
    #[inline(always)]
    pub fn load_quickly(
        &mut self,
        load: &Load,
        pc: Pc,
        registers: &mut Registers<WARP_SIZE>,
    ) -> Option<()> {
        match self.mask {
            u32::MAX => self.load_all_lanes(load, pc, registers),
            _ => self.load_some_lanes(load, pc, registers),
        }
    }

    #[inline(never)]
    fn load_all_lanes(
        &mut self,
        load: &Load,
        pc: Pc,
        registers: &mut Registers<WARP_SIZE>,
    ) -> Option<()> {
        self.access_quickly(AccessDirection::Load(load), pc, registers, u32::MAX)
    }

    #[inline(never)]
    fn load_some_lanes(
        &mut self,
        load: &Load,
        pc: Pc,
        registers: &mut Registers<WARP_SIZE>,
    ) -> Option<()> {
        self.access_quickly(AccessDirection::Load(load), pc, registers, self.mask)
    }

    #[inline(never)]
    pub fn store_quickly(
        &mut self,
        store: &Store,
        pc: Pc,
        registers: &mut Registers<WARP_SIZE>,
    ) -> Option<()> {
        self.access_quickly(AccessDirection::Store(store), pc, registers, self.mask)
    }

    #[inline(always)]
    fn access_quickly(
        &mut self,
        direction: AccessDirection,
        pc: Pc,
        registers: &mut Registers<WARP_SIZE>,
        lanes: u32,
    ) -> Option<()> {
        let (address, access, kind): (&Address, _, _) = match direction {
            AccessDirection::Load(load) => (&load.address, load.access, AccessKind::Read),
            AccessDirection::Store(store) => (&store.address, store.access, AccessKind::Write),
        };
        let context = &mut *self.context;
        let width = u32::from(access.width);
        for subscript in context.code.origin(pc).subscripts.as_deref().unwrap_or_default() {
            is_below(registers.row(subscript.index), subscript.length, lanes).then_some(())?;
        }

        let grid = &mut *context.grid;
        let habit = grid.habits.of(pc);
        let first = match habit.recall(address, registers, lanes) {
            Some(first) if grid.patterns.has(habit.pattern) => first,
            _ => habit.learn((pc, address, width), registers, lanes, &mut grid.patterns)?,
        };
        let pattern = grid.patterns.get(habit.pattern)?;
        let (lowest, highest) = pattern.bounds(first, width)?;
        let object = habit.object();
        let mut view = ReachableMemory {
            processor: Processor::Device,
            heap: context.heap,
            stack: &mut self.warp.threads.stack,
            shared: &mut self.block.shared,
        };
        let target = view.target(object, lanes, kind == AccessKind::Write).ok()?;
        if highest + width > target.size {
            return None;
        }

        let is_in_one_page = (lowest ^ highest) < PAGE_BYTES as u32;
        let places =
            LaneOffsets { start: first, steps: &pattern.steps, lanes, shape: pattern.shape };
        let changed = match direction {
            _ if object.region() == PointerRegion::DeviceStack => {
                (lowest == highest && width >= 4).then_some(())?;
                transfer_local(direction, target.buffer, interleaved(first, 0), registers, lanes)?
            }
            AccessDirection::Load(load) => {
                let result = &mut registers.rows[load.result.index()..];
                places.load_defined(target.buffer, is_in_one_page, access, result)?;
                0
            }
            AccessDirection::Store(store) => {
                let values = registers.rows_from(store.value);
                places.store_in(target.buffer, is_in_one_page, access, values)
            }
        };

        let space = space_of(object, target.kind);
        let is_page_known = is_in_one_page && habit.known_page == Some(first / PAGE_BYTES as u32);
        let is_unheard = match space {
            MemorySpace::Local | MemorySpace::Constant => true,
            _ => kind == AccessKind::Read && self.unheard_reads.contains(object),
        };
        if is_unheard
            && !access.is_volatile
            && self.block.role == SampleRole::Companion
            && (space != MemorySpace::Global || is_page_known)
            && self.warp.timing.count(
                (pc, space, first),
                &pattern.summaries,
                &context.setup.plan,
                &mut grid.tally,
            )
        {
            if changed != 0 {
                grid.progress += 1;
                self.warp.spin.note_write();
            }
            return Some(());
        }

        let made = MadeAccess {
            pc,
            kind,
            is_volatile: access.is_volatile,
            changed,
            object,
            object_bytes: target.size,
            memory: target.kind,
        };
        self.report_habit(made, first, width);
        Some(())
    }

    /// Reports an access that its instruction's habit describes.
    #[inline(never)]
    fn report_habit(&mut self, access: MadeAccess, first: u32, width: u32) -> Option<()> {
        let grid = &mut *self.context.grid;
        let habit = grid.habits.of(access.pc);
        let pattern = grid.patterns.get(habit.pattern)?;
        let mut offsets = [0; WARP_SIZE];
        write_quads(&mut offsets, u32::MAX, |quad| {
            (u32x4::splat(first) + vector(&pattern.steps, quad)).into()
        });
        let footprint = pattern.footprint(&offsets, width)?;
        let is_ignored = grid.memory.addresses.ignores_untimed_requests();
        habit.known_page = is_ignored.then_some(first / PAGE_BYTES as u32);
        self.report(access, &footprint);
        Some(())
    }
}

/// Moves a value that all lanes have at the same place in a local, and gives the lanes that
/// changed memory.
#[inline(always)]
fn transfer_local(
    direction: AccessDirection,
    buffer: &mut Buffer,
    start: u32,
    registers: &mut Registers<WARP_SIZE>,
    lanes: u32,
) -> Option<u32> {
    const WORD: AccessMode =
        AccessMode { width: 4, sign_extends: false, is_volatile: false, is_copy: false };
    let places = |row: u32| {
        let start = start + row * INTERLEAVED_WORD_BYTES;
        LaneOffsets { start, steps: &LOCAL_STEPS, lanes, shape: LaneSpacing::Consecutive }
    };
    // The pages of locals are counted as they are made, which is not here.
    let page: &Page = buffer.page(start)?;
    let mut changed = 0;
    match direction {
        AccessDirection::Load(load) => {
            for row in 0..load.access.rows() {
                (places(row).undefined_lanes(page, WORD) == 0).then_some(())?;
            }
            for row in 0..load.access.rows() {
                places(row).load(page, WORD, &mut registers.rows[load.result.plus(row).index()..]);
            }
        }
        AccessDirection::Store(store) => {
            let page = buffer.page_mut(start);
            for row in 0..store.access.rows() {
                changed |=
                    places(row).store(page, WORD, registers.rows_from(store.value.plus(row)));
            }
        }
    }
    Some(changed)
}
