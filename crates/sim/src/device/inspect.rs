//! All that can be seen of the GPU from outside this crate, for showing a run.

use super::barrier::Barrier;
use super::{Block, Grid, Launch, Paths, Warp};
use crate::code::{FunctionCode, Pc, Reg};
use crate::exec::Row;
use crate::gpu::WARP_SIZE;
use crate::memory::{Buffer, Pointer};
use warpscope_timing::Ready;

impl Grid {
    pub fn launch(&self) -> &Launch {
        &self.setup.launch
    }

    pub fn kernel(&self) -> &FunctionCode {
        &self.setup.kernel
    }

    /// Every place for a block, SM after SM. One that has ended stays until the next replaces it.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.sms.iter().flat_map(|sm| &sm.blocks)
    }

    pub fn slots_per_sm(&self) -> usize {
        self.sms[0].blocks.len()
    }

    pub fn finished_blocks(&self) -> u64 {
        self.across.finished_blocks
    }

    /// The blocks that have yet to start, in the order in which they will.
    pub fn waiting_blocks(&self) -> impl Iterator<Item = u64> {
        (self.across.started_blocks..).map_while(|turn| self.setup.block_at(turn))
    }

    /// Whether a block is sure not to have started. With a seed's order, no block is.
    pub fn is_yet_to_start(&self, block: u64) -> bool {
        let started = self.across.started_blocks;
        started == 0 || self.setup.starts_in_order() && block >= started
    }

    /// `threadIdx` along each axis, for a warp of any block.
    pub fn thread_indices(&self, warp: usize) -> &[Row<WARP_SIZE>; 3] {
        &self.setup.thread_indices[warp]
    }

    /// A warp's register in the frame that starts at `base`, or a constant.
    pub fn register<'a>(&'a self, warp: &'a Warp, register: Reg, base: u32) -> &'a Row<WARP_SIZE> {
        warp.register(register, base, &self.setup.constants)
    }

    /// The user's instruction whose operation a warp is waiting to issue, if it has got to one.
    pub fn next_to_issue(&self, warp: &Warp) -> Option<Pc> {
        warp.timing.next_user_pc(&self.setup.plan)
    }
}

impl Block {
    /// Its position in the grid, with x counting fastest.
    pub fn index(&self) -> u64 {
        self.common.index
    }

    pub fn sm(&self) -> usize {
        self.common.sm
    }

    /// Its place among all the blocks that are resident at one time.
    pub fn slot(&self) -> usize {
        self.common.slot
    }

    /// The cycle from which its warps can issue.
    pub fn started_at(&self) -> u64 {
        self.common.started_at
    }

    pub fn warps(&self) -> &[Warp] {
        &self.warps
    }

    /// By the index in `Code::shared`.
    pub fn shared(&self) -> &[Buffer] {
        &self.common.shared
    }

    pub fn live_threads(&self) -> u32 {
        self.common.live_threads
    }

    pub fn barrier(&self) -> &Barrier {
        &self.common.barrier
    }

    /// The block as if one of its warps were back on these paths, and running.
    pub fn with_running_warp(&self, warp: usize, paths: &Paths) -> Self {
        let mut block = self.clone();
        block.warps[warp].paths.clone_from(paths);
        block.warps[warp].timing = Default::default();
        block
    }
}

impl Warp {
    pub fn paths(&self) -> &Paths {
        &self.paths
    }

    /// The instructions of bytecode that it has run.
    pub fn instructions_run(&self) -> u64 {
        self.issued
    }

    pub fn is_held(&self) -> bool {
        self.is_held
    }

    /// When it can issue next, and why no sooner.
    pub fn ready(&self) -> Ready {
        self.timing.ready()
    }

    /// The cycle after it last issued.
    pub fn waiting_since(&self) -> u64 {
        self.timing.waiting_since()
    }

    /// A register of the frame that starts at `base`.
    pub fn row(&self, register: Reg, base: u32) -> &Row<WARP_SIZE> {
        self.register(register, base, &[])
    }

    /// The lanes in which a register holds no defined value.
    pub fn undefined_lanes(&self, register: Reg, base: u32) -> u32 {
        self.threads.marks.get(base, register).lanes
    }

    /// Up to 8 bytes of one lane's local in memory, if they exist and are defined.
    pub fn local(&self, start: Pointer, lane: usize, offset: u32, bytes: u32) -> Option<u64> {
        let object = self.threads.stack.objects.get(start.object())?;
        let offset = Some(offset).filter(|offset| offset + bytes <= object.size)?;
        object.buffer.value(lane as u32 * object.stride() + offset, bytes)
    }
}
