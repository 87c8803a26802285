//! The host's loads and stores: a quick way for the usual case, and a thorough one for the rest.

use super::{CRASHED, Halt, Host, HostContext, HostResult, WHO};
use crate::bus::FAULT_ON_HOST;
use crate::code::{AccessMode, Load, Processor, Store};
use crate::event::Event;
use crate::exec::{LaneOffsets, LaneSpacing, Registers, Row, Transfer, UndefinedMark};
use crate::explain::BadAccess;
use crate::memory::{
    Buffer, Heap, MemoryKind, PAGE_BYTES, Pointer, PointerProblem, PointerRegion, ReachableMemory,
    Stack,
};

/// The buffer, offset and object's size of an aligned access that no observer needs to hear of.
#[inline(always)]
pub fn locate<'v>(
    pointer: Pointer,
    width: usize,
    view: &'v mut ReachableMemory,
    writes: bool,
    is_watched: bool,
) -> Option<(&'v mut Buffer, u32, u32)> {
    let offset = pointer.small_offset().filter(|offset| offset & (width as u32 - 1) == 0)?;
    let target = view.target(pointer, 1, writes).ok()?;
    if target.kind.is_some_and(MemoryKind::is_common)
        && (is_watched || target.buffer.is_away_from_host(offset))
    {
        return None;
    }
    (offset | (width as u32 - 1) < target.size).then_some((target.buffer, offset, target.size))
}

#[inline(always)]
fn only_lane(offset: &Row<1>) -> LaneOffsets<'_, 1> {
    LaneOffsets { start: 0, steps: offset, lanes: 1, shape: LaneSpacing::Scattered }
}

#[inline(always)]
pub fn load_simply(
    load: &Load,
    registers: &mut Registers<1>,
    view: &mut ReachableMemory,
    is_watched: bool,
) -> Option<()> {
    let pointer = registers.address(&load.address, 0);
    with_width(
        load.access,
        #[inline(always)]
        |access| {
            let (buffer, offset, _) =
                locate(pointer, access.width.into(), view, false, is_watched)?;
            let page = buffer.page(offset)?;
            let offset = [offset];
            let places = only_lane(&offset);
            let result = &mut registers.rows[load.result.0 as usize..];
            if places.undefined_lanes(page, access) != 0 {
                return None;
            }
            places.load(page, access, result);
            Some(())
        },
    )
}

#[inline(always)]
pub fn store_simply(
    store: &Store,
    registers: &Registers<1>,
    view: &mut ReachableMemory,
    is_watched: bool,
) -> Option<()> {
    let pointer = registers.address(&store.address, 0);
    with_width(
        store.access,
        #[inline(always)]
        |access| {
            let (buffer, offset, _) = locate(pointer, access.width.into(), view, true, is_watched)?;
            let values = &registers.rows[store.value.0 as usize..];
            only_lane(&[offset]).store(buffer.page_mut(offset), access, values);
            Some(())
        },
    )
}

/// Compiles `run` once for each of the usual widths.
#[inline(always)]
fn with_width(access: AccessMode, mut run: impl FnMut(AccessMode) -> Option<()>) -> Option<()> {
    match access.width {
        4 => run(AccessMode { width: 4, ..access }),
        8 => run(AccessMode { width: 8, ..access }),
        _ => run(access),
    }
}

impl HostContext<'_> {
    pub(super) fn load(&mut self, load: &Load) -> HostResult {
        let pointer = self.registers().address(&load.address, 0);
        self.move_data(pointer, load.access, false, |transfer| transfer.load(load))?;
        if load.access.is_volatile && !self.device.is_idle() && self.is_common(pointer) {
            self.host.at.pc += 1;
            return Err(Halt::Poll);
        }
        Ok(())
    }

    pub(super) fn store(&mut self, store: &Store) -> HostResult {
        let pointer = self.registers().address(&store.address, 0);
        self.move_data(pointer, store.access, true, |transfer| _ = transfer.store(store))
    }

    /// Checks an access, which on the host need not be aligned, and has `run` carry it out.
    fn move_data(
        &mut self,
        pointer: Pointer,
        access: AccessMode,
        writes: bool,
        run: impl FnOnce(&mut Transfer<1>),
    ) -> HostResult {
        let (_, offset) = self.touch(pointer, access.width.into(), writes, access.is_volatile)?;
        let Host { threads, at, .. } = &mut *self.host;
        run(&mut Transfer {
            pc: at.pc,
            base: at.base,
            registers: Registers { rows: &mut threads.rows[at.base as usize..], constants: &[] },
            marks: &mut threads.marks,
            buffer: buffer_of(pointer, self.heap, &mut threads.stack),
            places: only_lane(&[offset]),
            is_in_one_page: false,
            reports_undefined: false,
            stored: UndefinedMark::default(),
        });
        Ok(())
    }

    pub(super) fn is_common(&self, pointer: Pointer) -> bool {
        self.heap.object(pointer).is_some_and(|object| object.kind.is_common())
    }

    /// Checks and announces bytes that host code uses, and gives their buffer and offset. An
    /// illegal use crashes the program, as it well might for real.
    pub(super) fn touch(
        &mut self,
        pointer: Pointer,
        bytes: u64,
        writes: bool,
        is_volatile: bool,
    ) -> HostResult<(&mut Buffer, u32)> {
        if let Err(problem) = self.view().range(pointer, bytes, 0, writes) {
            self.bad_access(pointer, problem, bytes, writes);
            return Err(Halt::Exit(CRASHED));
        }
        if self.host.unsynchronized && self.is_common(pointer) {
            self.observer.on(&Event::HostAccess {
                pc: self.pc(),
                pointer,
                bytes,
                writes,
                is_volatile,
                heap: self.heap,
            });
        }
        self.fetch_managed_pages(pointer, bytes);
        Ok((self.buffer(pointer), pointer.offset() as u32))
    }

    /// The host stalls for each fault on managed memory that the GPU holds.
    fn fetch_managed_pages(&mut self, start: Pointer, bytes: u64) {
        let first = start.offset() as u32;
        let page_start = first - first % PAGE_BYTES as u32;
        for offset in (page_start..first + bytes as u32).step_by(PAGE_BYTES) {
            let buffer = self.buffer(start);
            if buffer.is_away_from_host(offset)
                && let moved @ 1.. = buffer.fetch_to_host(offset)
            {
                self.host.waited_ns += FAULT_ON_HOST.nanoseconds(moved);
            }
        }
    }

    /// The buffer of a pointer that has been checked. The runtime can reach the GPU's too.
    pub(super) fn buffer(&mut self, pointer: Pointer) -> &mut Buffer {
        buffer_of(pointer, self.heap, &mut self.host.threads.stack)
    }

    /// Copies between ranges that have been checked, and may overlap.
    pub(super) fn copy(&mut self, to: Pointer, from: Pointer, bytes: u64) {
        let source = self.buffer(from).excerpt(from.offset() as u32, bytes as u32);
        let source_offset = (from.offset() as usize % PAGE_BYTES) as u32;
        self.buffer(to).copy(to.offset() as u32, &source, source_offset, bytes as u32);
        self.extra_work += bytes / 16;
    }

    pub(super) fn bad_access(
        &mut self,
        pointer: Pointer,
        problem: PointerProblem,
        bytes: u64,
        writes: bool,
    ) {
        let code = self.code;
        let pc = self.pc();
        let object = self.view().describe(code, pointer);
        let access = BadAccess {
            code,
            pc,
            processor: Processor::Host,
            problem,
            pointer,
            bytes,
            writes,
            object,
        };
        self.fault(problem.kind(), &|| access.explain(WHO));
    }

    /// Reads a number of up to 8 bytes that a library call is pointed to.
    pub(super) fn get(&mut self, pointer: Pointer, bytes: u64) -> HostResult<u64> {
        let (buffer, offset) = self.touch(pointer, bytes, false, false)?;
        Ok(buffer.value(offset, bytes as u32).unwrap_or(0))
    }

    /// Stores the result of a library call through a pointer argument.
    pub(super) fn put(&mut self, pointer: u64, bytes: &[u8]) -> HostResult {
        let (buffer, offset) = self.touch(Pointer(pointer), bytes.len() as u64, true, false)?;
        buffer.write(offset, bytes);
        Ok(())
    }
}

fn buffer_of<'a>(pointer: Pointer, heap: &'a mut Heap, stack: &'a mut Stack) -> &'a mut Buffer {
    if pointer.region() == PointerRegion::Heap {
        &mut heap.objects[pointer.object()].buffer
    } else {
        &mut stack.objects[pointer.object()].buffer
    }
}
