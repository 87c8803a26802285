//! A warp's accesses to locals in memory, whose lanes are interleaved word by word.

use std::array::from_fn;

use super::access::MemoryOperation;
use super::execute::Execution;
use super::grid::GridOutcome;
use super::traffic::Footprint;
use crate::code::{AccessMode, Load, Store};
use crate::exec::{LaneOffsets, LaneSpacing, Registers, Row, Transfer};
use crate::finding::{Explanation, FindingKind};
use crate::gpu::WARP_SIZE;
use crate::memory::{INTERLEAVED_WORD_BYTES, PAGE_BYTES, interleaved};

/// What the locals that resident warps have touched may take in all.
pub const MOST_LOCAL_BYTES: u64 = 1 << 30;
/// Wiping this many bytes of locals takes the simulator about as long as one host instruction.
pub const BYTES_WIPED_PER_WORK: u64 = 64;
/// The size of one lane's word.
const WORD_BYTES: u8 = 4;

/// Moves the data one word at a time, and gives the lanes that changed memory.
#[inline(never)]
pub fn transfer_local(
    whole: &mut Transfer<WARP_SIZE>,
    operation: MemoryOperation,
    footprint: &Footprint,
) -> u32 {
    let access =
        AccessMode { width: operation.access().width.min(WORD_BYTES), ..operation.access() };
    let is_uniform = footprint.lowest == footprint.highest && access.width == WORD_BYTES;
    let shape = if is_uniform { LaneSpacing::Consecutive } else { LaneSpacing::Scattered };
    let mut offsets: Row<WARP_SIZE> = from_fn(|lane| interleaved(footprint.offsets[lane], lane));

    let mut changed = 0;
    for row in 0..operation.access().rows() {
        let word_start = u32::from(WORD_BYTES) * row;
        let page_of = |offset| interleaved(offset + word_start, 0) as usize / PAGE_BYTES;
        let mut word = Transfer {
            registers: Registers { rows: whole.registers.rows, ..whole.registers },
            marks: whole.marks,
            buffer: whole.buffer,
            places: LaneOffsets { start: 0, steps: &offsets, lanes: footprint.lanes, shape },
            is_in_one_page: whole.is_in_one_page
                && page_of(footprint.lowest) == page_of(footprint.highest),
            ..*whole
        };
        match operation {
            MemoryOperation::Load(load) => {
                word.load(&Load { result: load.result.plus(row), access, ..*load });
            }
            MemoryOperation::Store(store) => {
                changed |= word.store(&Store { value: store.value.plus(row), access, ..*store });
            }
            // An atomic on a local has already aborted the launch.
            MemoryOperation::Update(_) => {}
        }
        for offset in &mut offsets {
            *offset += INTERLEAVED_WORD_BYTES;
        }
    }

    if let MemoryOperation::Load(load) = operation
        && !access.is_copy
        && whole.marks.any()
    {
        whole.marks.spread(load.result.rows(load.access.rows()), whole.base, footprint.lanes);
    }
    changed
}

impl Execution<'_, '_> {
    /// Stops the run, because the locals have outgrown [`MOST_LOCAL_BYTES`].
    #[cold]
    pub fn exhaust_locals(&mut self) {
        self.fault(FindingKind::Limit, &[self.user_pc], self.mask, &|_| {
            Explanation::new(
                "The threads that run at one time have filled more than 1 GiB of local arrays, \
                 which is too much to simulate.",
                "Launch fewer threads, or make the arrays smaller.",
            )
        });
        self.stop(GridOutcome::Stopped);
    }
}
