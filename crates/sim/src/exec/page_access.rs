//! Moves the values of all lanes between registers and one page. The GPU, the host and the host's
//! batches all load and store with these.

use std::array::from_fn;

use super::row::{Row, write_quads};
use crate::code::Access;
use crate::lanes;
use crate::memory::{PAGE_BYTES, Page};

/// What each group of four lanes asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// All 32 lanes take part, and each uses the value after its neighbour's.
    Consecutive,
    /// The same within each four, as in the rows of a tile.
    Runs,
    /// One value for each four.
    Repeats,
    #[default]
    Scattered,
}

/// Where in their buffer the lanes of a legal access go.
#[derive(Clone, Copy)]
pub struct Places<'a, const N: usize> {
    /// Any offset will do outside `lanes`, if it is in the page's part of the object.
    pub offsets: &'a Row<N>,
    pub lanes: u32,
    pub shape: Shape,
}

impl<const N: usize> Places<'_, N> {
    #[inline(always)]
    fn in_page(&self, lane: usize) -> usize {
        self.offsets[lane] as usize % PAGE_BYTES
    }

    /// The lanes for which a load would meet a byte that holds no defined value.
    #[inline(always)]
    pub fn undefined_lanes(&self, page: &Page, access: Access) -> u32 {
        if page.is_all_defined() { 0 } else { self.find_undefined_lanes(page, access.width.into()) }
    }

    #[inline]
    fn find_undefined_lanes(&self, page: &Page, width: usize) -> u32 {
        let mut undefined = 0;
        for lane in 0..N {
            let at = self.in_page(lane);
            let upper_half = if width > 8 { page.undefined_bytes(at + 8, 8) } else { 0 };
            let bytes = page.undefined_bytes(at, width.min(8)) | upper_half;
            undefined |= u32::from(bytes != 0) << lane;
        }
        undefined & self.lanes
    }

    /// Fills the first rows of `result`, whether or not the bytes are defined.
    #[inline(always)]
    pub fn load(&self, page: &Page, access: Access, result: &mut [Row<N>]) {
        let quad_start = |quad: usize| self.in_page(4 * quad);
        match (self.shape, access.width) {
            (_, 4) if N == 1 => result[0][0] = page.get(self.in_page(0), 4),
            _ if N == 1 => self.load_lane_by_lane(page, access, result),
            (Shape::Consecutive | Shape::Runs, 4) => {
                write_quads(&mut result[0], self.lanes, |quad| page.get_words(quad_start(quad)));
            }
            (Shape::Repeats, 4) => {
                write_quads(&mut result[0], self.lanes, |quad| [page.get(quad_start(quad), 4); 4]);
            }
            _ => self.gather(page, access, result),
        }
    }

    #[inline(never)]
    fn gather(&self, page: &Page, access: Access, result: &mut [Row<N>]) {
        if access.width < 4 {
            return self.load_lane_by_lane(page, access, result);
        }
        for (row, result) in result[..access.rows() as usize].iter_mut().enumerate() {
            let word = |lane: usize| page.get(self.in_page(lane) + 4 * row, 4);
            write_quads(result, self.lanes, |quad| from_fn(|lane| word(4 * quad + lane)));
        }
    }

    #[inline(always)]
    fn load_lane_by_lane(&self, page: &Page, access: Access, result: &mut [Row<N>]) {
        for (row, result) in result[..access.rows() as usize].iter_mut().enumerate() {
            for lane in lanes(self.lanes) {
                let value = page.get(self.in_page(lane) + 4 * row, access.width.into());
                result[lane] = access.extend(value);
            }
        }
    }

    /// Stores the first rows of `values`, and gives the lanes that changed anything.
    #[inline(always)]
    pub fn store(&self, page: &mut Page, access: Access, values: &[Row<N>]) -> u32 {
        if (self.shape, access.width) == (Shape::Consecutive, 4)
            && let Ok(whole_warp) = values[0][..].try_into()
            && let Some(changed) = page.replace_words(self.in_page(0), whole_warp)
        {
            return changed;
        }
        match access.width {
            4 => self.store_row(page, 0, 4, &values[0]),
            width @ ..4 => self.store_row(page, 0, width.into(), &values[0]),
            _ => (0..access.rows() as usize)
                .fold(0, |changed, row| changed | self.store_row(page, 4 * row, 4, &values[row])),
        }
    }

    #[inline(always)]
    fn store_row(&self, page: &mut Page, offset: usize, width: usize, values: &Row<N>) -> u32 {
        let mut changed = 0;
        for lane in lanes(self.lanes) {
            let differs = page.replace(self.in_page(lane) + offset, width, values[lane]);
            changed |= u32::from(differs) << lane;
        }
        changed
    }
}
