//! The host's loads and stores: a quick way for the usual case, and a thorough one for the rest.

use super::{CRASHED, Halt, Process, Step, WHO};
use crate::code::{Instr, Processor};
use crate::event::Event;
use crate::exec::{Mark, Registers};
use crate::explain::BadAccess;
use crate::memory::{Buffer, Kind, PAGE_BYTES, Pointer, Problem, Region, View};

/// The buffer, offset and object's size of an aligned access that no observer needs to hear of.
#[inline(always)]
pub fn locate<'v>(
    pointer: Pointer,
    width: usize,
    view: &'v mut View,
    writes: bool,
    is_watched: bool,
) -> Option<(&'v mut Buffer, u32, u32)> {
    let offset = pointer.small_offset().filter(|offset| offset & (width as u32 - 1) == 0)?;
    let target = view.target(pointer, 1, writes).ok()?;
    if is_watched && target.kind.is_some_and(Kind::is_common) {
        return None;
    }
    (offset | (width as u32 - 1) < target.size).then_some((target.buffer, offset, target.size))
}

#[inline(always)]
pub fn load_simply(
    instr: &Instr,
    registers: &mut Registers<1>,
    view: &mut View,
    is_watched: bool,
) -> Option<()> {
    let pointer = registers.address(instr, 0);
    with_width(
        instr,
        #[inline(always)]
        |width| {
            let (buffer, offset, _) = locate(pointer, width, view, false, is_watched)?;
            let at = offset as usize % PAGE_BYTES;
            let page = buffer.page(offset).filter(|page| page.undefined_bytes(at, width) == 0)?;
            for row in 0..width.div_ceil(4) {
                let value = page.get(at + 4 * row, width);
                let value = if width < 4 { instr.access.extend(value) } else { value };
                registers.write(instr.dst.plus(row as u32), &[value], 1);
            }
            Some(())
        },
    )
}

#[inline(always)]
pub fn store_simply(
    instr: &Instr,
    registers: &Registers<1>,
    view: &mut View,
    is_watched: bool,
) -> Option<()> {
    let pointer = registers.address(instr, 0);
    with_width(
        instr,
        #[inline(always)]
        |width| {
            let (buffer, offset, _) = locate(pointer, width, view, true, is_watched)?;
            let (page, at) = (buffer.page_mut(offset), offset as usize % PAGE_BYTES);
            for row in 0..width.div_ceil(4) {
                page.set(at + 4 * row, width, registers.row(instr.c.plus(row as u32))[0]);
            }
            page.define(at, width);
            Some(())
        },
    )
}

/// Compiles `access` once for each of the usual widths.
#[inline(always)]
fn with_width(instr: &Instr, mut access: impl FnMut(usize) -> Option<()>) -> Option<()> {
    match instr.access.width {
        4 => access(4),
        8 => access(8),
        width @ ..4 => access(width.into()),
        _ => None,
    }
}

impl Process<'_> {
    pub(super) fn load(&mut self, instr: &Instr) -> Step {
        let (pointer, access, pc) =
            (self.registers().address(instr, 0), instr.access, self.host.at.pc);
        let (width, base) = (u32::from(access.width.min(4)), self.host.at.base);
        for row in 0..instr.rows.into() {
            let (buffer, offset) = self.touch(
                pointer.plus((4 * row).into()),
                width.into(),
                false,
                access.is_volatile,
            )?;
            let (value, origin) = if offset.is_multiple_of(width) {
                buffer.load(offset, width as usize, access.is_copy, pc)
            } else {
                buffer.value(offset, width).map_or((0, Some(pc)), |value| (value as u32, None))
            };
            self.registers().write(instr.dst.plus(row), &[access.extend(value)], 1);
            // A struct's members are defined one by one, but a number only as a whole.
            if let Some(origin) = origin {
                let marked = if access.is_copy { row..row + 1 } else { 0..instr.rows.into() };
                marked.for_each(|row| {
                    self.host.threads.marks.set(
                        base + instr.dst.0 + row,
                        1,
                        Mark { lanes: 1, origin },
                    )
                });
            }
        }
        if access.is_volatile && !self.device.is_idle() && self.is_common(pointer) {
            self.host.at.pc += 1;
            return Err(Halt::Poll);
        }
        Ok(())
    }

    pub(super) fn store(&mut self, instr: &Instr) -> Step {
        let (pointer, access) = (self.registers().address(instr, 0), instr.access);
        let width = usize::from(access.width.min(4));
        for row in 0..access.width.div_ceil(4).into() {
            let [value] = *self.registers().row(instr.c.plus(row));
            let mark = self.host.threads.marks.get(self.host.at.base, instr.c.plus(row));
            let (buffer, offset) =
                self.touch(pointer.plus((4 * row).into()), width as u64, true, access.is_volatile)?;
            buffer.write(offset, &value.to_le_bytes()[..width]);
            for offset in (offset..offset + width as u32).filter(|_| mark.lanes != 0) {
                buffer.page_mut(offset).undefine(offset as usize % PAGE_BYTES, 1, mark.origin);
            }
        }
        Ok(())
    }

    pub(super) fn is_common(&self, pointer: Pointer) -> bool {
        self.heap.object(pointer).is_some_and(|object| object.kind.is_common())
    }

    /// Bytes that host code uses. An illegal use crashes the program, as it well might for real.
    pub(super) fn touch(
        &mut self,
        pointer: Pointer,
        bytes: u64,
        writes: bool,
        is_volatile: bool,
    ) -> Step<(&mut Buffer, u32)> {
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
        Ok((self.buffer(pointer), pointer.offset() as u32))
    }

    /// The buffer of a pointer that has been checked. The runtime can reach the GPU's too.
    pub(super) fn buffer(&mut self, pointer: Pointer) -> &mut Buffer {
        match pointer.region() {
            Region::Heap => &mut self.heap.objects[pointer.object()].buffer,
            _ => &mut self.host.threads.stack.objects[pointer.object()].buffer,
        }
    }

    /// Copies between ranges that have been checked, and may overlap.
    pub(super) fn copy(&mut self, to: Pointer, from: Pointer, bytes: u64) {
        let source = self.buffer(from).excerpt(from.offset() as u32, bytes as u32);
        self.buffer(to).copy(
            to.offset() as u32,
            &source,
            (from.offset() as usize % PAGE_BYTES) as u32,
            bytes as u32,
        );
        self.extra_work += bytes / 64;
    }

    pub(super) fn bad_access(
        &mut self,
        pointer: Pointer,
        problem: Problem,
        bytes: u64,
        writes: bool,
    ) {
        let (code, pc) = (self.code, self.pc());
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
    pub(super) fn get(&mut self, pointer: Pointer, bytes: u64) -> Step<u64> {
        let (buffer, offset) = self.touch(pointer, bytes, false, false)?;
        Ok(buffer.value(offset, bytes as u32).unwrap_or(0))
    }

    /// Stores the result of a library call through a pointer argument.
    pub(super) fn put(&mut self, pointer: u64, bytes: &[u8]) -> Step {
        let (buffer, offset) = self.touch(Pointer(pointer), bytes.len() as u64, true, false)?;
        buffer.write(offset, bytes);
        Ok(())
    }
}
