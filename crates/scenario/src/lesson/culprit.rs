//! Traces wrong cells back to an array of the GPU, and to the thread that wrote the first of them.
//! It takes a second run, so that an answer which is right pays nothing for it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use warpscope_lang::ir::GlobalId;
use warpscope_sim::code::{Code, Pc};
use warpscope_sim::device::Launch;
use warpscope_sim::event::{Access, AccessKind, Event, Observer};
use warpscope_sim::finding::WarpId;
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::memory::{Buffer, MemoryKind, Pointer, PointerRegion};
use warpscope_sim::{Machine, lanes};
use warpscope_watch::WrongCells;

use super::comparison::ResultCell;
use super::results::CopiedArray;
use super::run::LessonRun;

/// This many ranges of wrong cells show any pattern, and are few enough to send to the page.
const MOST_RANGES: usize = 20_000;

/// Where on the GPU a wrong result comes from.
pub struct Culprit {
    /// The wrong cells, in the array of the GPU that the result came from.
    pub cells: WrongCells,
    /// The last launch that was given the array.
    pub launch: u32,
    pub writer: Option<WritingThread>,
}

/// The thread that wrote the first wrong cell last.
pub struct WritingThread {
    pub warp: WarpId,
    pub lane: u32,
    pub line: u32,
    /// The thread's name, such as "thread 5 of block 2".
    pub name: String,
}

/// Runs the program again to find the culprit. There is none if the result is no copy of an array
/// that a kernel has, as when the host adds up its parts.
pub fn find(
    run: &LessonRun,
    result: &CopiedArray,
    wrong_cells: &[(usize, ResultCell)],
) -> Option<Culprit> {
    let &(first, _) = wrong_cells.first()?;
    let address = result.address();
    let mut witness = CulpritSearch {
        address,
        offset: result.bytes_of(first).start,
        stores: BTreeMap::new(),
        launches: Vec::new(),
        copied: BTreeMap::new(),
    };
    let mut machine = Machine::new(run.build().ok()?, run.config.settings());
    machine.run(run.most_work(), &mut witness);

    let is_on_gpu =
        machine.heap().object(address).is_some_and(|object| object.kind != MemoryKind::Host);
    let start = if is_on_gpu { address } else { witness.original_of(result)? };
    let (launch, array) = witness.last_use(start.object(), &machine.code)?;
    let bytes = joined_ranges(result, wrong_cells, start.small_offset()?);
    let writer = witness.writer(start.object(), &machine.code);
    Some(Culprit { cells: WrongCells { array, bytes }, launch, writer })
}

fn joined_ranges(
    result: &CopiedArray,
    cells: &[(usize, ResultCell)],
    start: u32,
) -> Vec<Range<u32>> {
    let mut ranges: Vec<Range<u32>> = Vec::new();
    for &(cell, _) in cells {
        let bytes = result.bytes_of(cell);
        let bytes = start + bytes.start..start + bytes.end;
        match ranges.last_mut() {
            Some(last) if last.end == bytes.start => last.end = bytes.end,
            _ => ranges.push(bytes),
        }
    }
    ranges.truncate(MOST_RANGES);
    ranges
}

/// The lane and the instruction of one store.
struct NotedStore {
    warp: WarpId,
    lane: usize,
    pc: Pc,
}

/// The observer of the second run, which notes the stores and copies that may lead to the result.
struct CulpritSearch {
    address: Pointer,
    /// The offset of the first wrong cell in the result.
    offset: u32,
    /// The last store at that offset in each object, since any may turn out to be the original.
    stores: BTreeMap<usize, NotedStore>,
    launches: Vec<Rc<Launch>>,
    /// Each object as it was when it was last copied from.
    copied: BTreeMap<usize, Buffer>,
}

impl Observer for CulpritSearch {
    fn on(&mut self, event: &Event) -> bool {
        match event {
            Event::LaunchStarted { launch, .. } => self.launches.push(Rc::clone(launch)),
            Event::Access(access) if access.kind != AccessKind::Read => self.note_store(access),
            Event::Copied { pointer, writes: false, heap, .. } => {
                if let Some(object) = heap.object(*pointer) {
                    self.copied.insert(pointer.object(), object.buffer.clone());
                }
            }
            _ => {}
        }
        false
    }
}

impl CulpritSearch {
    fn note_store(&mut self, access: &Access) {
        if access.object.region() != PointerRegion::Heap {
            return;
        }
        let is_result = access.object == self.address.base();
        let start = if is_result { self.address.offset() as u32 } else { 0 };
        let footprint = access.footprint;
        let covers = |lane: &usize| {
            (start + self.offset).wrapping_sub(footprint.offsets[*lane]) < footprint.width
        };
        if let Some(lane) = lanes(footprint.lanes).filter(covers).last() {
            let store = NotedStore { warp: access.moment.warp, lane, pc: access.pc };
            self.stores.insert(access.object.object(), store);
        }
    }

    /// Finds an object that was copied from and had the result's very bits. One that a kernel wrote
    /// is preferred.
    fn original_of(&self, result: &CopiedArray) -> Option<Pointer> {
        let has_result = |buffer: &Buffer| {
            (0..result.cell_count()).all(|cell| {
                let bytes = result.bytes_of(cell);
                bytes.end <= buffer.size()
                    && buffer.value(bytes.start, bytes.len() as u32) == result.bits(cell)
            })
        };
        let originals = self.copied.iter().filter(|(_, buffer)| has_result(buffer));
        let (&object, _) = originals.max_by_key(|(object, _)| self.stores.contains_key(object))?;
        Some(Pointer::to(PointerRegion::Heap, object))
    }

    /// The last launch that could reach an object, and its name there.
    fn last_use(&self, object: usize, code: &Code) -> Option<(u32, String)> {
        if let Some(global) = code.program.globals.get(GlobalId::new(object)) {
            return Some((self.launches.last()?.index, global.name.to_string()));
        }
        let writing_launch = self.stores.get(&object).map(|store| store.warp.launch);
        for launch in self.launches.iter().rev() {
            if writing_launch.is_some_and(|writing| writing != launch.index) {
                continue;
            }
            for (parameter, words) in launch.arguments_of(&code.program.functions[launch.kernel]) {
                let is_object = parameter.ty.pointee().is_some()
                    && Pointer::of_words(words).base() == Pointer::to(PointerRegion::Heap, object);
                if is_object {
                    return Some((launch.index, parameter.name.to_string()));
                }
            }
        }
        None
    }

    fn writer(&self, object: usize, code: &Code) -> Option<WritingThread> {
        let NotedStore { warp, lane, pc } = *self.stores.get(&object)?;
        let launch = self.launches.iter().find(|launch| launch.index == warp.launch)?;
        let mut name = launch.thread_name(warp.block, warp.warp as usize * WARP_SIZE + lane);
        if self.launches.len() > 1 {
            name += &format!(" in launch {}", warp.launch);
        }
        Some(WritingThread { warp, lane: lane as u32, line: code.statement_line(pc), name })
    }
}
