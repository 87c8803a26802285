//! Moves the values of all lanes between registers and a buffer. They may lie in several pages, as
//! a column of a large matrix does.

use super::LaneOffsets;
use super::row::{Row, write_lanes};
use crate::code::AccessMode;
use crate::lanes;
use crate::memory::{Buffer, PAGE_BYTES};

impl<const N: usize> LaneOffsets<'_, N> {
    /// Fills the first rows of `result`. `None`, with nothing done, unless the values are defined.
    #[inline(always)]
    pub fn load_defined(
        self,
        buffer: &Buffer,
        is_in_one_page: bool,
        access: AccessMode,
        result: &mut [Row<N>],
    ) -> Option<()> {
        if !is_in_one_page {
            return self.load_across_pages(buffer, access, result);
        }
        let page = buffer.page(self.offset(0))?;
        if self.undefined_lanes(page, access) != 0 {
            return None;
        }
        self.load(page, access, result);
        Some(())
    }

    /// Stores the first rows of `values`, and gives the lanes that changed anything.
    #[inline(always)]
    pub fn store_in(
        self,
        buffer: &mut Buffer,
        is_in_one_page: bool,
        access: AccessMode,
        values: &[Row<N>],
    ) -> u32 {
        if is_in_one_page {
            self.store(buffer.page_mut(self.offset(0)), access, values)
        } else {
            self.store_across_pages(buffer, access, values)
        }
    }

    #[inline(never)]
    fn load_across_pages(
        self,
        buffer: &Buffer,
        access: AccessMode,
        result: &mut [Row<N>],
    ) -> Option<()> {
        let mut values = [0; N];
        for (row, result) in result[..access.rows() as usize].iter_mut().enumerate() {
            match access.width {
                4 => self.read_row(buffer, AccessMode { width: 4, ..access }, 0, &mut values)?,
                _ => self.read_row(buffer, access, row, &mut values)?,
            }
            write_lanes(result, &values, self.lanes);
        }
        Some(())
    }

    /// Reads one word of each lane's value, if the whole of each is defined.
    #[inline(always)]
    fn read_row(
        &self,
        buffer: &Buffer,
        access: AccessMode,
        row: usize,
        values: &mut Row<N>,
    ) -> Option<()> {
        for (lane, value) in values.iter_mut().enumerate() {
            let offset = self.offset(lane);
            let page = buffer.page(offset)?;
            let at = offset as usize % PAGE_BYTES;
            if !page.is_all_defined() && page.has_undefined(at, access.width.into()) {
                return None;
            }
            *value = access.extend(page.get(at + 4 * row, access.width.into()));
        }
        Some(())
    }

    #[inline(never)]
    fn store_across_pages(self, buffer: &mut Buffer, access: AccessMode, values: &[Row<N>]) -> u32 {
        let width = access.width.min(4).into();
        let mut changed = 0;
        for (row, values) in (0..access.rows()).zip(values) {
            for lane in lanes(self.lanes) {
                let offset = self.offset(lane) + 4 * row;
                changed |= u32::from(buffer.store(offset, width, values[lane])) << lane;
            }
        }
        changed
    }
}
