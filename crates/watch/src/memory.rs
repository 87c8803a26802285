//! The memory view: the kernel's arrays by name, this step's accesses, and who wrote a cell.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use warpscope_lang::types::{Scalar, Type, TypeKind};

use super::frame::Scene;
use super::tracer::Touch;
use super::variables::{number_kind, widened};
use super::view::{AccessView, ArrayView, MemoryView};
use warpscope_sim::code::{Code, shape};
use warpscope_sim::device::Launch;
use warpscope_sim::device::traffic::SECTOR_BYTES;
use warpscope_sim::event::{AccessKind, Event, Observer};
use warpscope_sim::explain::count;
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::memory::{Description, Kind, Pointer, Region};
use warpscope_sim::{lanes, sorted};

const MAX_ARRAYS: usize = 12;
/// How many cells of an array are sent at a time.
const WINDOW: u32 = 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub array: String,
    pub index: u32,
}

/// Memory that the kernel has a name for, seen as cells of one type.
struct Array {
    name: String,
    start: Pointer,
    ty: Type,
    scalar: Scalar,
    columns: Option<u32>,
    length: u32,
}

/// The one kind of number in a type, or else words; and how many of them make a row.
pub fn cells_of(element: &Type) -> (Scalar, Option<u32>) {
    let mut inner = element;
    while let TypeKind::Array(next, _) = &inner.kind {
        inner = next;
    }
    let leaves = shape::leaves(inner).unwrap_or_default();
    let uniform = leaves
        .first()
        .map(|leaf| leaf.scalar)
        .filter(|&scalar| leaves.iter().all(|leaf| leaf.scalar == scalar));
    let scalar =
        uniform.unwrap_or(if element.alignment() >= 4 { Scalar::Int } else { Scalar::UChar });
    (
        scalar,
        Some((element.size().unwrap_or(1) / scalar.size()) as u32).filter(|&columns| columns > 1),
    )
}

impl Scene<'_> {
    fn arrays(&self) -> Vec<Array> {
        let code = self.code;
        let declared = |start: Pointer| {
            let object = Description::of(code, self.machine.heap(), self.block.shared(), start)?;
            Some((object.name.to_string(), start, object.ty?))
                .filter(|(name, ..)| !name.contains(' '))
        };
        let shared = self
            .grid
            .kernel()
            .shared
            .iter()
            .filter_map(|&index| declared(Pointer::to(Region::Shared, index)));
        let globals = self
            .grid
            .kernel()
            .globals
            .iter()
            .filter_map(|&id| declared(Pointer::to(Region::Heap, id)));
        let function = &code.program.functions[self.grid.launch().kernel];
        let mut words = &self.grid.launch().arguments[..];
        let parameters =
            function.locals.iter().take(function.parameter_count).filter_map(|parameter| {
                let value = words.split_off(..shape::rows(&parameter.ty) as usize)?;
                let start = parameter
                    .ty
                    .pointee()
                    .map(|_| Pointer(u64::from(value[1]) << 32 | u64::from(value[0])))?;
                Some((parameter.name.to_string(), start, parameter.ty.unqualified()))
            });
        let array = |(name, start, ty): (String, Pointer, Type)| {
            let (scalar, columns) = cells_of(ty.decayed().pointee().unwrap_or(&ty));
            let bytes =
                self.buffer(start)?.size().checked_sub(u32::try_from(start.offset()).ok()?)?;
            let length = Some(bytes / scalar.size() as u32).filter(|&length| length > 0)?;
            Some(Array { name, start, ty, scalar, columns, length })
        };
        shared.chain(parameters).chain(globals).filter_map(array).take(MAX_ARRAYS).collect()
    }

    /// `windows` has the first cell wanted of some arrays. The others follow the step's accesses.
    pub fn memory(&self, windows: &[(String, u32)]) -> MemoryView {
        let arrays = self.arrays().into_iter().map(|array| {
            let window =
                windows.iter().find(|window| window.0 == array.name).map(|window| window.1);
            self.array_view(array, window)
        });
        let access = |touch: &Touch| AccessView {
            text: self.code.quote(touch.pc),
            is_shared: touch.object.region() == Region::Shared,
            writes: touch.kind != AccessKind::Read,
            width: touch.width,
            offsets: lanes(touch.lanes).map(|lane| (lane as u8, touch.offsets[lane])).collect(),
            cost: self.cost(touch),
            is_wasteful: self.waste(touch).is_some(),
        };
        MemoryView {
            arrays: arrays.collect(),
            accesses: self.detail.touches.iter().map(access).collect(),
        }
    }

    fn array_view(&self, array: Array, window: Option<u32>) -> ArrayView {
        let (size, start) = (array.scalar.size() as u32, array.start.offset() as u32);
        let mut touched = Vec::new();
        for touch in self.detail.touches.iter().filter(|touch| touch.object == array.start.base()) {
            for (lane, offset) in lanes(touch.lanes)
                .filter_map(|lane| Some((lane, touch.offsets[lane].checked_sub(start)?)))
            {
                touched.extend(
                    (offset / size..(offset + touch.width).div_ceil(size))
                        .map(|cell| (cell, lane as u8, touch.kind != AccessKind::Read)),
                );
            }
        }
        let span = array
            .columns
            .filter(|&columns| columns <= 64)
            .map_or(WINDOW, |columns| WINDOW.next_multiple_of(columns));
        let first =
            window.or(touched.first().map(|touch| touch.0)).unwrap_or(0).min(array.length - 1)
                / span
                * span;
        let value = |cell: u32| {
            self.buffer(array.start)?
                .value(start + cell * size, size)
                .map(|bits| widened(bits, array.scalar))
        };
        let space = match self.machine.heap().object(array.start).map(|object| object.kind) {
            None => "shared",
            Some(Kind::Constant) => "constant",
            Some(Kind::Host) => "host",
            Some(_) => "global",
        };
        ArrayView {
            description: format!("{space} {}", array.ty),
            length: array.length,
            columns: array.columns,
            number: number_kind(array.scalar),
            first,
            cells: (first..array.length.min(first + span)).map(value).collect(),
            touched,
            is_shared: array.start.region() == Region::Shared,
            name: array.name,
        }
    }

    /// What an access asks of the memory system, as the end of a sentence.
    pub fn cost(&self, touch: &Touch) -> String {
        if let Some(sectors) = touch.sectors() {
            let mut offsets = sorted(lanes(touch.lanes).map(|lane| touch.offsets[lane]));
            offsets.dedup();
            let (moved, used) = (sectors * SECTOR_BYTES, offsets.len() as u32 * touch.width);
            let waste = if moved > used {
                format!(", and wastes {} of those bytes", moved - used)
            } else {
                ", and uses them all".into()
            };
            return format!("moves {} ({moved} bytes){waste}", count(sectors, "sector"));
        }
        match touch.wavefronts() {
            (1, _) => "takes one pass through the banks, with no conflict".into(),
            (passes, fewest) if passes <= fewest => {
                format!("takes {passes} passes through the banks, the fewest for so many bytes")
            }
            (passes, fewest) => {
                format!("has a bank conflict: it takes {passes} passes where {fewest} could do")
            }
        }
    }
}

/// Watches a replay for the last write to one cell.
pub struct WriterSearch {
    code: Rc<Code>,
    /// "`out[3]` is 7".
    statement: String,
    cell: Pointer,
    size: u32,
    /// For shared memory, the launch and the block that own it.
    owner: Option<(u32, u64)>,
    value: Option<u64>,
    launch: Option<Rc<Launch>>,
    /// Who wrote it, and what.
    last: Option<(String, Option<u64>)>,
}

impl WriterSearch {
    pub fn new(scene: &Scene, cell: &Cell) -> Option<Self> {
        let array = scene
            .arrays()
            .into_iter()
            .find(|array| array.name == cell.array && cell.index < array.length)?;
        let size = array.scalar.size() as u32;
        let pointer = array.start.plus((cell.index * size).into());
        let value = scene.buffer(pointer)?.value(pointer.offset() as u32, size);
        let index = array.columns.map_or(format!("[{}]", cell.index), |columns| {
            format!("[{}][{}]", cell.index / columns, cell.index % columns)
        });
        let shown = value.map_or("holds no value".into(), |_| {
            format!("is {}", scene.text(value, &array.scalar.into()))
        });
        let owner =
            (pointer.region() == Region::Shared).then_some((scene.watch.launch, scene.watch.block));
        Some(Self {
            code: scene.machine.code.clone(),
            statement: format!("`{}{index}` {shown}", array.name),
            cell: pointer,
            size,
            owner,
            value,
            launch: None,
            last: None,
        })
    }

    pub fn describe(&self) -> String {
        match &self.last {
            Some((writer, value)) if *value == self.value || self.value.is_none() => {
                format!("{}, last written by {writer}.", self.statement)
            }
            _ if self.value.is_none() => format!("{}: nothing has written it yet.", self.statement),
            _ => format!("{}, as the host or its initial value left it.", self.statement),
        }
    }
}

impl Observer for WriterSearch {
    fn on(&mut self, event: &Event) -> bool {
        match event {
            Event::LaunchStarted { launch, .. } => self.launch = Some(Rc::clone(launch)),
            Event::Access(access)
                if access.object == self.cell.base() && access.kind != AccessKind::Read =>
            {
                let (warp, offset) = (access.moment.warp, self.cell.offset() as u32);
                let covers = |&lane: &usize| {
                    access.footprint.offsets[lane] < offset + self.size
                        && offset < access.footprint.offsets[lane] + access.footprint.width
                };
                let writer = lanes(access.footprint.lanes)
                    .filter(covers)
                    .last()
                    .filter(|_| self.owner.is_none_or(|owner| owner == (warp.launch, warp.block)));
                if let (Some(lane), Some(launch)) = (writer, &self.launch) {
                    let buffer = access
                        .heap
                        .object(self.cell)
                        .map(|object| &object.buffer)
                        .or(access.shared.get(self.cell.object()));
                    let (thread, kernel) = (
                        launch.thread_name(warp.block, warp.warp as usize * WARP_SIZE + lane),
                        &self.code.program.functions[launch.kernel].name,
                    );
                    let writer = format!(
                        "{thread} at {}, in launch {} (`{kernel}`)",
                        self.code.place(access.pc),
                        launch.index
                    );
                    self.last =
                        Some((writer, buffer.and_then(|buffer| buffer.value(offset, self.size))));
                }
            }
            _ => {}
        }
        false
    }
}
