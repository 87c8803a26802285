//! Notes for each cell who wrote it last, or how often it has been read.

use warpscope_sim::event::{Access, AccessKind, Event, ObjectSet, Observer};
use warpscope_sim::finding::WarpId;
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::lanes;

use super::view::ArrayWindow;
use crate::arrays::NamedArray;
use crate::looks::Colouring;

/// Every cell of an array up to this length has a mark, so zooming needs no new replay. In a
/// longer array, only the samples on show have marks.
const MOST_CELLS: u32 = 1 << 19;

/// The marks of one array's cells.
#[derive(Clone)]
struct ArrayMarks {
    array: NamedArray,
    window: Option<ArrayWindow>,
    /// A count, or one more than a block's or a thread's number.
    marks: Vec<u32>,
}

/// The observer that marks the cells of the arrays on show.
#[derive(Clone)]
pub struct CellMarker {
    colouring: Colouring,
    watch: WarpId,
    arrays: Vec<ArrayMarks>,
}

impl ArrayMarks {
    #[inline]
    fn place_of(&self, cell: u32) -> Option<usize> {
        let Some(window) = &self.window else { return Some(cell as usize) };
        let (column, row) = window.grid.place_of(cell);
        let sample = window.sample_of((column, row))?;
        let is_sampled = (column - window.area.left).is_multiple_of(window.step)
            && (row - window.area.top).is_multiple_of(window.step)
            && cell.is_multiple_of(window.grid.channels);
        is_sampled.then_some(sample)
    }
}

impl CellMarker {
    pub fn new(colouring: Colouring, watch: WarpId, shown: &[(&NamedArray, ArrayWindow)]) -> Self {
        let of_array = |&(array, window): &(&NamedArray, ArrayWindow)| ArrayMarks {
            array: array.clone(),
            window: Some(window).filter(|_| array.length > MOST_CELLS),
            marks: Vec::new(),
        };
        Self { colouring, watch, arrays: shown.iter().map(of_array).collect() }
    }

    /// Whether the two take note of the same things.
    pub fn is_like(&self, other: &Self) -> bool {
        let subjects = |marks: &Self| -> Vec<_> {
            marks.arrays.iter().map(|own| (own.array.name.clone(), own.window)).collect()
        };
        self.colouring == other.colouring && subjects(self) == subjects(other)
    }

    /// The only window that can be shown of a long array.
    pub fn window(&self, index: usize) -> Option<ArrayWindow> {
        self.arrays[index].window
    }

    /// The mark of each of a window's samples, for the array at this place among those shown.
    pub fn sample(&self, index: usize, window: &ArrayWindow) -> Vec<u32> {
        let own = &self.arrays[index];
        let mark = |cell| own.marks.get(own.place_of(cell)?).copied();
        window.cells().map(|cell| mark(cell).unwrap_or(0)).collect()
    }

    fn note(&mut self, access: &Access) {
        let warp = access.moment.warp;
        let footprint = access.footprint;
        let is_read = access.kind == AccessKind::Read;
        if warp.launch != self.watch.launch || is_read != (self.colouring == Colouring::Reads) {
            return;
        }

        for own in self.arrays.iter_mut().filter(|own| own.array.start.base() == access.object) {
            if own.array.is_shared() && warp.block != self.watch.block {
                continue;
            }
            let samples = |window: ArrayWindow| window.samples_across() * window.samples_down();
            own.marks.resize(own.window.map_or(own.array.length, samples) as usize, 0);
            for lane in lanes(footprint.lanes) {
                for cell in own.array.cells_at(footprint.offsets[lane], footprint.width) {
                    let Some(place) = own.place_of(cell) else { continue };
                    own.marks[place] = match self.colouring {
                        Colouring::Reads => own.marks[place].saturating_add(1),
                        Colouring::Block => (warp.block as u32).saturating_add(1),
                        _ => warp.warp * WARP_SIZE as u32 + lane as u32 + 1,
                    };
                }
            }
        }
    }
}

impl Observer for CellMarker {
    fn ignored_reads(&self, _: usize) -> ObjectSet {
        if self.colouring == Colouring::Reads { ObjectSet::NONE } else { ObjectSet::ALL }
    }

    fn on(&mut self, event: &Event) -> bool {
        if let Event::Access(access) = event {
            self.note(access);
        }
        false
    }
}
