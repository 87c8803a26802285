//! The memory view: the kernel's arrays by name, and this step's accesses.

use warpscope_sim::device::traffic::SECTOR_BYTES;
use warpscope_sim::event::AccessKind;
use warpscope_sim::explain::count;
use warpscope_sim::memory::PointerRegion;
use warpscope_sim::{lanes, sorted};

use super::arrays::NamedArray;
use super::frame::Scene;
use super::looks::Cell;
use super::tracer::StepAccess;
use super::variables::{number_kind, widened};
use super::view::{AccessView, ArrayView, MemoryView};

/// How many cells of an array are sent at a time.
const WINDOW: u32 = 1024;
/// A window holds whole rows if they have at most this many cells.
const LONGEST_WHOLE_ROW: u32 = 64;

impl Scene<'_> {
    /// Builds the view. An array with a cell in `windows` is shown there, and the others follow
    /// the watched block.
    pub fn memory(&self, windows: &[Cell]) -> MemoryView {
        let arrays = self.arrays().into_iter().map(|array| {
            let window = windows.iter().find(|window| window.array == array.name);
            self.array_view(array, window.map(|window| window.index))
        });
        let access = |touch: &StepAccess| AccessView {
            text: self.code.quote(touch.pc),
            is_shared: touch.object.region() == PointerRegion::Shared,
            writes: touch.kind != AccessKind::Read,
            width: touch.width,
            offsets: lanes(touch.lanes).map(|lane| (lane as u8, touch.offsets[lane])).collect(),
            cost: self.cost(touch),
            is_wasteful: self.waste(touch).is_some(),
        };
        MemoryView {
            arrays: arrays.collect(),
            accesses: self.detail.touches.iter().map(access).collect(),
            fragments: self.fragments(),
        }
    }

    /// The cell that the block has used last, or else the one that it will use first.
    fn nearest_use(&self, array: &NamedArray) -> Option<u32> {
        let mut uses = self.latest_uses.iter().chain(&self.trace.first_uses);
        let place = uses.find(|place| place.base() == array.start.base())?;
        array.cells_at(place.offset() as u32, 1).next()
    }

    fn array_view(&self, array: NamedArray, window: Option<u32>) -> ArrayView {
        let touched = self.touched_cells(&array);
        let span = array
            .columns
            .filter(|&columns| columns <= LONGEST_WHOLE_ROW)
            .map_or(WINDOW, |columns| WINDOW.next_multiple_of(columns));
        let first_touched = touched.first().map(|&(cell, ..)| cell);
        let wanted = window.or(first_touched).or(self.nearest_use(&array));
        let first = wanted.unwrap_or(0).min(array.length - 1) / span * span;
        let value = |cell: u32| {
            array.bits(self.buffer(array.start)?, cell).map(|bits| widened(bits, array.scalar))
        };
        ArrayView {
            description: format!("{} {}", array.space, array.ty),
            length: array.length,
            columns: array.columns,
            number: number_kind(array.scalar),
            first,
            cells: (first..array.length.min(first + span)).map(value).collect(),
            touched,
            is_shared: array.is_shared(),
            name: array.name,
        }
    }

    /// What an access asks of the memory system, as the end of a sentence.
    pub fn cost(&self, touch: &StepAccess) -> String {
        if let Some(sectors) = touch.sectors() {
            let mut offsets = sorted(lanes(touch.lanes).map(|lane| touch.offsets[lane]));
            offsets.dedup();
            let moved = sectors * SECTOR_BYTES;
            let used = offsets.len() as u32 * touch.width;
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
