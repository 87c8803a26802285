//! Finds the last write to one cell before the moment on show.

use std::rc::Rc;

use warpscope_sim::code::Pc;
use warpscope_sim::device::Launch;
use warpscope_sim::event::{Access, AccessKind, Event, ObjectSet, Observer};
use warpscope_sim::finding::Moment;
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::lanes;
use warpscope_sim::memory::{Pointer, PointerRegion};

use super::{JobProgress, SlicedJob};
use crate::Session;
use crate::arrays::{NamedArray, buffer_of};
use crate::frame::Scene;
use crate::looks::Cell;
use crate::session::Replay;
use crate::view::CellWriter;

/// Answers who wrote a cell.
#[derive(Default)]
pub struct WriterJob {
    search: Option<Replay<WriteSearch>>,
}

/// The observer that keeps the latest write to one cell.
#[derive(Clone)]
struct WriteSearch {
    cell: Pointer,
    size: u32,
    /// For shared memory, the launch and the block that own it.
    owner: Option<(u32, u64)>,
    launch: Option<Rc<Launch>>,
    last: Option<CellWrite>,
}

/// One write to the cell.
#[derive(Clone)]
struct CellWrite {
    launch: Rc<Launch>,
    moment: Moment,
    lane: usize,
    pc: Pc,
    value: Option<u64>,
}

impl SlicedJob for WriterJob {
    type JobQuestion = (NamedArray, Cell);
    type JobAnswer = CellWriter;

    fn advance(
        &mut self,
        (array, cell): &(NamedArray, Cell),
        session: &Session,
        work: u64,
    ) -> JobProgress<Option<CellWriter>> {
        let Some(scene) = session.scene() else { return JobProgress::Done(None) };
        let pointer = array.pointer_to(cell.index);
        let is_shared = pointer.region() == PointerRegion::Shared;

        self.search.take_if(|replay| replay.observer().cell != pointer);
        let replay = session.follow(&mut self.search, || {
            let search = WriteSearch {
                cell: pointer,
                size: array.cell_bytes(),
                owner: is_shared.then_some((scene.watch.launch, scene.watch.block)),
                launch: Some(Rc::new(scene.grid.launch().clone())),
                last: None,
            };
            // An earlier launch may have written global memory.
            let runner = if is_shared { session.before_watched_launch() } else { session.start() };
            (runner, search)
        });
        if !replay.advance(work) {
            return JobProgress::Working;
        }
        JobProgress::Done(Some(replay.observer().describe(&scene, array, cell)))
    }
}

impl WriteSearch {
    fn note(&mut self, access: &Access) {
        let warp = access.moment.warp;
        if self.owner.is_some_and(|owner| owner != (warp.launch, warp.block)) {
            return;
        }

        let footprint = access.footprint;
        let offset = self.cell.offset() as u32;
        if offset + self.size <= footprint.lowest || footprint.highest + footprint.width <= offset {
            return;
        }
        let covers = |&lane: &usize| {
            let start = footprint.offsets[lane];
            start < offset + self.size && offset < start + footprint.width
        };
        if let Some(lane) = lanes(footprint.lanes).filter(covers).last()
            && let Some(launch) = &self.launch
        {
            let value = buffer_of(access).and_then(|buffer| buffer.value(offset, self.size));
            let launch = Rc::clone(launch);
            self.last =
                Some(CellWrite { launch, moment: access.moment, lane, pc: access.pc, value });
        }
    }

    fn describe(&self, scene: &Scene, array: &NamedArray, cell: &Cell) -> CellWriter {
        let code = scene.code;
        let value = scene.buffer(self.cell).and_then(|buffer| array.bits(buffer, cell.index));
        let name = array.name_of(cell.index);
        let statement = match value {
            Some(bits) => format!("`{name}` is {}", array.text(bits, 6)),
            None => format!("`{name}` holds no value"),
        };
        // The host may have written the cell since.
        let last = self.last.as_ref().filter(|last| last.value == value || value.is_none());
        let text = match last {
            Some(CellWrite { launch, moment, lane, pc, .. }) => format!(
                "{statement}, last written by {} at {}, in launch {} (`{}`).",
                launch.thread_name(moment.warp.block, moment.warp.warp as usize * WARP_SIZE + lane),
                code.place(*pc),
                launch.index,
                code.program.functions[launch.kernel].name,
            ),
            None if value.is_none() => format!("{statement}: nothing has written it yet."),
            None => format!("{statement}, as the host or its initial value left it."),
        };
        CellWriter {
            cell: cell.clone(),
            text,
            write: last.map(|last| (last.moment, last.lane as u32)),
        }
    }
}

impl Observer for WriteSearch {
    fn ignored_reads(&self, _: usize) -> ObjectSet {
        ObjectSet::ALL
    }

    fn on(&mut self, event: &Event) -> bool {
        match event {
            Event::LaunchStarted { launch, .. } => self.launch = Some(Rc::clone(launch)),
            Event::Access(access)
                if access.object == self.cell.base() && access.kind != AccessKind::Read =>
            {
                self.note(access);
            }
            _ => {}
        }
        false
    }
}
