//! What the Data view draws.

use serde::{Deserialize, Serialize};

use crate::looks::Cell;
use crate::view::data;

data! {
    /// Everything that the Data view draws.
    pub struct DataView {
        pub pictures: Vec<ArrayPicture>,
        /// Every array's name and length, also of those that are not drawn.
        pub arrays: Vec<(String, u32)>,
        pub sentence: String,
        /// What looks like a mistake in the kernel, or nothing.
        pub warning: String,
        /// The zoom at which every cell on show has room for its number.
        pub most_zoom: u8,
        pub has_barriers: bool,
        /// The first of the cells that a check has found wrong.
        pub first_wrong: Option<Cell>,
    }

    /// How an array's cells are laid out. A pixel is one cell, or those of a colour.
    #[derive(Copy)]
    pub struct CellLayout {
        pub columns: u32,
        pub rows: u32,
        pub channels: u32,
        /// The array has no rows of its own, and is wrapped like text.
        pub is_wrapped: bool,
    }

    /// A rectangle of pixels.
    #[derive(Copy, Default)]
    pub struct PixelArea {
        pub left: u32,
        pub top: u32,
        pub width: u32,
        pub height: u32,
    }

    /// The part of an array that is on show, of which every `step`th pixel each way is sampled.
    #[derive(Copy)]
    pub struct ArrayWindow {
        pub grid: CellLayout,
        pub area: PixelArea,
        pub step: u32,
    }

    /// How shades become colours.
    #[derive(Copy)]
    pub enum Palette {
        /// For values that are only a background to what the block uses.
        Quiet,
        Heat,
        Grey,
        /// Each sample has three shades.
        Colour,
        /// Shades only tell things apart.
        Hues,
        /// Shades are [`NEVER`], [`ONCE`] or [`OFTEN`].
        Writes,
    }

    /// The picture of one array.
    pub struct ArrayPicture {
        pub name: String,
        /// "float, 64 rows × 48".
        pub description: String,
        pub is_shared: bool,
        pub length: u32,
        pub window: ArrayWindow,

        pub palette: Palette,
        /// What the lowest and the highest shade stand for, or nothing.
        pub scale: Option<(String, String)>,
        /// The shade of zero, which is where bars start.
        pub zero: u8,
        /// These have an entry for each sample, row after row. There are texts only if there are
        /// few samples.
        pub shades: Vec<u8>,
        pub flags: Vec<u8>,
        pub texts: Vec<String>,

        /// What each block writes, where that is a rectangle, and what the watched one does.
        pub tiles: Vec<PixelArea>,
        pub own_tile: Option<PixelArea>,
        /// The tile that the block writes in another array, if it reads that and a halo here.
        pub within_halo: Option<PixelArea>,
        /// The cells that this step uses: the cell, the lane, and whether it writes.
        pub touched: Vec<(u32, u8, bool)>,
        /// How many times threads reach outside the array.
        pub overruns: u64,
    }
}

/// A sample has no value, or nothing to colour it by.
pub const EMPTY: u8 = 1;
/// A sample's shade is the one that it will have at the end of the launch.
pub const LATER: u8 = 2;
/// The watched block has used a sample, is using it in this phase, or will use it.
pub const USED: u8 = 4;
pub const IN_USE: u8 = 8;
pub const TO_BE_USED: u8 = 16;
/// A check has found a sample wrong.
pub const WRONG: u8 = 32;
/// A sample is in an output, and the launch leaves it, or a cell beside it, without a value.
pub const HOLE: u8 = 64;

/// How often a launch writes a cell.
pub const NEVER: u8 = 0;
pub const ONCE: u8 = 1;
pub const OFTEN: u8 = 2;

impl CellLayout {
    /// The column and the row of the pixel that a cell is in.
    #[inline]
    pub fn place_of(self, cell: u32) -> (u32, u32) {
        let pixel = cell / self.channels;
        (pixel % self.columns, pixel / self.columns)
    }

    pub fn cell_at(self, column: u32, row: u32) -> u32 {
        (row * self.columns + column) * self.channels
    }
}

impl PixelArea {
    pub fn size(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub fn right(self) -> u32 {
        self.left + self.width
    }

    pub fn bottom(self) -> u32 {
        self.top + self.height
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right()
            && other.left < self.right()
            && self.top < other.bottom()
            && other.top < self.bottom()
    }

    /// Whether this area is `inner` with a margin that is thin beside it.
    pub fn is_halo_of(self, inner: Self) -> bool {
        let contains = self.left <= inner.left
            && self.top <= inner.top
            && inner.right() <= self.right()
            && inner.bottom() <= self.bottom();
        let grows = |outer: u32, inner: u32| outer > inner && outer <= 2 * inner;
        contains && grows(self.width, inner.width) && grows(self.height, inner.height)
    }

    /// The smallest area that has this one and a pixel in it.
    pub fn grown_to(self, (column, row): (u32, u32)) -> Self {
        if self.size() == 0 {
            return Self { left: column, top: row, width: 1, height: 1 };
        }
        let left = self.left.min(column);
        let top = self.top.min(row);
        let right = self.right().max(column + 1);
        let bottom = self.bottom().max(row + 1);
        Self { left, top, width: right - left, height: bottom - top }
    }
}

impl ArrayWindow {
    pub fn samples_across(&self) -> u32 {
        self.area.width.div_ceil(self.step)
    }

    pub fn samples_down(&self) -> u32 {
        self.area.height.div_ceil(self.step)
    }

    /// The first cell of each sample.
    pub fn cells(&self) -> impl Iterator<Item = u32> {
        let Self { grid, area, step } = *self;
        let rows = (area.top..area.bottom()).step_by(step as usize);
        rows.flat_map(move |row| {
            let columns = (area.left..area.right()).step_by(step as usize);
            columns.map(move |column| grid.cell_at(column, row))
        })
    }

    /// The sample that stands for a pixel.
    #[inline]
    pub fn sample_of(&self, (column, row): (u32, u32)) -> Option<usize> {
        let x = column.checked_sub(self.area.left).filter(|&x| x < self.area.width)?;
        let y = row.checked_sub(self.area.top).filter(|&y| y < self.area.height)?;
        Some((y / self.step * self.samples_across() + x / self.step) as usize)
    }
}
