//! Loads and stores whose lanes go to several pages, as in a column of a large matrix.

use super::LaneOffsets;
use super::row::{Row, write_lanes};
use crate::code::AccessMode;
use crate::lanes;
use crate::memory::{Buffer, PAGE_BYTES};

impl<const N: usize> LaneOffsets<'_, N> {
    /// Fills the first rows of `result`. `None`, with nothing done, unless the values are defined.
    #[inline(never)]
    pub fn load_across_pages(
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
        let used_bytes = u16::MAX >> (16 - access.width);
        for (lane, value) in values.iter_mut().enumerate() {
            let offset = self.offset(lane);
            let page = buffer.page(offset)?;
            let at = offset as usize % PAGE_BYTES;
            if !page.is_all_defined() && page.undefined_in_quad(at) & used_bytes != 0 {
                return None;
            }
            *value = access.extend(page.get(at + 4 * row, access.width.into()));
        }
        Some(())
    }

    /// Stores the first rows of `values`, and gives the lanes that changed anything.
    #[inline(never)]
    pub fn store_across_pages(
        self,
        buffer: &mut Buffer,
        access: AccessMode,
        values: &[Row<N>],
    ) -> u32 {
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
