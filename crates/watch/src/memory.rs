//! The memory view: the kernel's arrays by name, and this step's accesses.

use warpscope_sim::device::traffic::SECTOR_BYTES;
use warpscope_sim::event::AccessKind;
use warpscope_sim::explain::count;
use warpscope_sim::memory::Region;
use warpscope_sim::{lanes, sorted};

use super::arrays::Array;
use super::frame::Scene;
use super::looks::Cell;
use super::tracer::Touch;
use super::variables::{number_kind, widened};
use super::view::{AccessView, ArrayView, MemoryView};

/// How many cells of an array are sent at a time.
const WINDOW: u32 = 1024;

impl Scene<'_> {
    /// `windows` has a cell to show of some arrays. The others follow the watched block.
    pub fn memory(&self, windows: &[Cell]) -> MemoryView {
        let arrays = self.arrays().into_iter().map(|array| {
            let window = windows.iter().find(|window| window.array == array.name);
            self.array_view(array, window.map(|window| window.index))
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
            fragments: self.fragments(),
        }
    }

    /// The cell that the block has used last, or else the one that it will use first.
    fn nearest_use(&self, array: &Array) -> Option<u32> {
        let mut uses = self.latest_uses.iter().chain(&self.trace.first_uses);
        let place = uses.find(|place| place.base() == array.start.base())?;
        array.cells_at(place.offset() as u32, 1).next()
    }

    fn array_view(&self, array: Array, window: Option<u32>) -> ArrayView {
        let touched = self.touched_cells(&array);
        let span = array
            .columns
            .filter(|&columns| columns <= 64)
            .map_or(WINDOW, |columns| WINDOW.next_multiple_of(columns));
        let wanted = window.or(touched.first().map(|touch| touch.0)).or(self.nearest_use(&array));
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
