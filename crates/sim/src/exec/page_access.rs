//! Moves the values of all lanes between registers and one page. The GPU, the host and the host's
//! batches all load and store with these.

use wide::u32x4;

use super::consecutive;
use super::row::{
    Row, all_are, any_bits_of, counts_up, four, lanes_where, quad, vector, write_quads,
};
use crate::code::AccessMode;
use crate::lanes;
use crate::memory::{Definedness, PAGE_BYTES, Page, replace_bytes};

/// How the values that a warp's lanes use lie beside each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LaneSpacing {
    /// Each lane uses the value after its neighbour's.
    Consecutive,
    /// The same, but some lanes take no part.
    ConsecutiveWithGaps,
    /// Consecutive within each four lanes, as in the rows of a tile.
    Runs,
    /// All lanes use one value.
    Uniform,
    /// Each four lanes use one value.
    Repeats,
    #[default]
    Scattered,
}

impl LaneSpacing {
    /// The lanes outside `lanes` have the offset of the first inside.
    #[inline(always)]
    pub fn of(offsets: &Row<32>, lanes: u32, width: u32) -> Self {
        let by_quads = |step: u32| {
            let steps = u32x4::from([0, step, 2 * step, 3 * step]);
            let expected = |quad: usize| u32x4::splat(offsets[4 * quad]) + steps;
            any_bits_of(u32::MAX, |quad| vector(offsets, quad) ^ expected(quad)) == 0
        };
        let lane_zero = offsets[0].wrapping_sub(lanes.trailing_zeros() * width);
        if lanes.count_ones() > 1 && counts_up(offsets, lane_zero, width, lanes) {
            if lanes == u32::MAX { Self::Consecutive } else { Self::ConsecutiveWithGaps }
        } else if offsets[1] != offsets[0] {
            if by_quads(width) { Self::Runs } else { Self::Scattered }
        } else if all_are(offsets, offsets[0], u32::MAX) {
            Self::Uniform
        } else if by_quads(0) {
            Self::Repeats
        } else {
            Self::Scattered
        }
    }
}

/// Where in their buffer the lanes of a legal access go.
#[derive(Clone, Copy)]
pub struct LaneOffsets<'a, const N: usize> {
    /// Each lane's offset is `start` and its step. Any will do outside `lanes`, if it is in the
    /// page's part of the object.
    pub start: u32,
    pub steps: &'a Row<N>,
    pub lanes: u32,
    pub shape: LaneSpacing,
}

impl<const N: usize> LaneOffsets<'_, N> {
    #[inline(always)]
    fn in_page(&self, lane: usize) -> usize {
        self.offset(lane) as usize % PAGE_BYTES
    }

    #[inline(always)]
    pub fn offset(&self, lane: usize) -> u32 {
        self.start.wrapping_add(self.steps[lane])
    }

    /// Where in the page lane 0's value is or would be, if the lanes' values are consecutive.
    #[inline(always)]
    fn consecutive_start(&self, width: u8) -> Option<usize> {
        match self.shape {
            LaneSpacing::Consecutive => Some(self.in_page(0)),
            LaneSpacing::ConsecutiveWithGaps => {
                self.in_page(0).checked_sub(self.lanes.trailing_zeros() as usize * width as usize)
            }
            _ => None,
        }
    }

    /// The lanes for which a load would meet a byte that holds no defined value.
    #[inline(always)]
    pub fn undefined_lanes(&self, page: &Page, access: AccessMode) -> u32 {
        if page.is_all_defined() { 0 } else { self.find_undefined_lanes(page, access.width.into()) }
    }

    #[inline(never)]
    fn find_undefined_lanes(self, page: &Page, width: usize) -> u32 {
        let is_one_value = matches!(self.shape, LaneSpacing::Uniform | LaneSpacing::Repeats);
        if width == 4
            && (is_one_value || matches!(self.shape, LaneSpacing::Consecutive | LaneSpacing::Runs))
        {
            let used = if is_one_value { 0xf } else { 0xffff };
            let of_quad = |quad: usize| page.undefined_in_quad(self.in_page(4 * quad));
            if (0..N / 4).fold(0, |bytes, quad| bytes | of_quad(quad)) & used == 0 {
                return 0;
            }
        }
        lanes_where::<N>(|lane| page.has_undefined(self.in_page(lane), width)) & self.lanes
    }

    /// Fills the first rows of `result`, whether or not the bytes are defined.
    #[inline(always)]
    pub fn load(&self, page: &Page, access: AccessMode, result: &mut [Row<N>]) {
        let quad_start = |quad: usize| self.in_page(4 * quad);
        match (self.shape, access.width) {
            (_, 4) if N == 1 => result[0][0] = page.get(self.in_page(0), 4),
            _ if N == 1 => self.load_lane_by_lane(page, access, result),
            (LaneSpacing::Uniform, 4) => {
                let value = page.get(self.in_page(0), 4);
                write_quads(&mut result[0], self.lanes, |_| [value; 4]);
            }
            (LaneSpacing::Runs, 4) => {
                write_quads(
                    &mut result[0],
                    self.lanes,
                    #[inline(always)]
                    |quad| page.get_words(quad_start(quad)),
                );
            }
            (LaneSpacing::Repeats, 4) => {
                write_quads(
                    &mut result[0],
                    self.lanes,
                    #[inline(always)]
                    |quad| [page.get(quad_start(quad), 4); 4],
                );
            }
            _ => {
                if let Some(start) = self.consecutive_start(access.width)
                    && consecutive::load(&page.bytes[start..], access, self.lanes, result).is_some()
                {
                    return;
                }
                self.gather(page, access, result);
            }
        }
    }

    #[inline(never)]
    fn gather(self, page: &Page, access: AccessMode, result: &mut [Row<N>]) {
        if access.width == 1 && !access.sign_extends {
            return self.fill(&mut result[0], |at| page.get(at, 1));
        } else if access.width < 4 {
            return self
                .fill(&mut result[0], |at| access.extend(page.get(at, access.width.into())));
        }
        for (row, result) in result[..access.rows() as usize].iter_mut().enumerate() {
            if matches!(self.shape, LaneSpacing::Uniform | LaneSpacing::Repeats) {
                let word = |quad: usize| page.get(self.in_page(4 * quad) + 4 * row, 4);
                write_quads(
                    result,
                    self.lanes,
                    #[inline(always)]
                    |quad| [word(quad); 4],
                );
            } else {
                self.fill(result, |at| page.get(at + 4 * row, 4));
            }
        }
    }

    #[inline(always)]
    fn fill(&self, result: &mut Row<N>, value_at: impl Fn(usize) -> u32) {
        write_quads(
            result,
            self.lanes,
            #[inline(always)]
            |quad| {
                four(
                    #[inline(always)]
                    |lane| value_at(self.in_page(4 * quad + lane)),
                )
            },
        );
    }

    #[inline(always)]
    fn load_lane_by_lane(&self, page: &Page, access: AccessMode, result: &mut [Row<N>]) {
        for (row, result) in result[..access.rows() as usize].iter_mut().enumerate() {
            for lane in lanes(self.lanes) {
                let value = page.get(self.in_page(lane) + 4 * row, access.width.into());
                result[lane] = access.extend(value);
            }
        }
    }

    /// Stores the first rows of `values`, and gives the lanes that changed anything.
    #[inline(always)]
    pub fn store(&self, page: &mut Page, access: AccessMode, values: &[Row<N>]) -> u32 {
        if N == 1 {
            return self.store_lane_by_lane(page, access, values);
        }
        let warp_bytes = N * usize::from(access.width);
        match self.consecutive_start(access.width) {
            Some(start) if start + warp_bytes <= page.bytes.len() => {
                let newly_defined = self.define_consecutive(page, start, access.width.into());
                let bytes = &mut page.bytes[start..];
                newly_defined | consecutive::store(bytes, access.width, self.lanes, values)
            }
            _ => self.scatter(page, access, values),
        }
    }

    /// Marks the lanes' values as written, and gives the lanes for which that is news.
    #[inline(always)]
    fn define_consecutive(&self, page: &mut Page, start: usize, width: usize) -> u32 {
        if page.is_all_defined() { 0 } else { self.define_stretch(page, start, width) }
    }

    #[inline(never)]
    fn define_stretch(self, page: &mut Page, start: usize, width: usize) -> u32 {
        match page.definedness(start, N * width) {
            Definedness::All => 0,
            Definedness::None if self.lanes == u32::MAX => {
                page.define_groups(start, N * width);
                u32::MAX
            }
            _ => {
                let parts = (0..width).step_by(4);
                parts.fold(0, |news, offset| news | self.define_row(page, offset, width.min(4)))
            }
        }
    }

    #[inline(always)]
    fn define_row(&self, page: &mut Page, offset: usize, width: usize) -> u32 {
        let mut news = 0;
        for lane in lanes(self.lanes) {
            news |= u32::from(page.define(self.in_page(lane % N) + offset, width)) << lane;
        }
        news
    }

    #[inline(never)]
    fn scatter(self, page: &mut Page, access: AccessMode, values: &[Row<N>]) -> u32 {
        if access.width != 4 || self.shape != LaneSpacing::Runs || self.lanes != u32::MAX {
            return self.store_lane_by_lane(page, access, values);
        }
        let mut changed = 0;
        for index in 0..N / 4 {
            let words = quad(&values[0], index);
            changed |= page.replace_words(self.in_page(4 * index), words) << (4 * index);
        }
        changed
    }

    #[inline(always)]
    fn store_lane_by_lane(&self, page: &mut Page, access: AccessMode, values: &[Row<N>]) -> u32 {
        match access.width {
            4 => self.store_row(page, 0, 4, &values[0]),
            1 => self.store_row(page, 0, 1, &values[0]),
            2 => self.store_row(page, 0, 2, &values[0]),
            _ => (0..access.rows() as usize)
                .fold(0, |changed, row| changed | self.store_row(page, 4 * row, 4, &values[row])),
        }
    }

    #[inline(always)]
    fn store_row(&self, page: &mut Page, offset: usize, width: usize, values: &Row<N>) -> u32 {
        let mut changed =
            if page.is_all_defined() { 0 } else { self.define_row(page, offset, width) };
        let bytes = &mut *page.bytes;
        for lane in lanes(self.lanes) {
            let at = self.in_page(lane % N) + offset;
            changed |= u32::from(replace_bytes(bytes, at, width, values[lane % N])) << lane;
        }
        changed
    }
}
