//! All that can be seen of the GPU from outside this crate, for showing a run.

use warpscope_timing::ReadyCycle;

use super::barrier::Barrier;
use super::sample::SampleRole;
use super::{Block, Companion, Grid, Launch, Paths, Warp};
use crate::code::{FunctionCode, Pc, Reg};
use crate::exec::Row;
use crate::gpu::WARP_SIZE;
use crate::memory::{Buffer, Pointer, interleaved};

impl Grid {
    pub fn launch(&self) -> &Launch {
        &self.setup.launch
    }

    pub fn kernel(&self) -> &FunctionCode {
        &self.setup.kernel
    }

    /// Every place for a block: that of the companions, if the launch has any, and then SM after
    /// SM. One that has ended stays until the next replaces it.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let companion = self.companions.as_ref().and_then(|companions| companions.block());
        companion.into_iter().chain(self.sms.iter().flat_map(|sm| &sm.blocks))
    }

    /// How many SMs are timed, if that is only a sample of them.
    pub fn sampled_sms(&self) -> Option<u32> {
        self.companions.as_ref().map(|_| self.sms.len() as u32)
    }

    /// The SM whose timing stands for that of `sm`.
    pub fn timed_sm_for(&self, sm: usize) -> usize {
        let timed = self.sms.iter().find(|timed| timed.group.sms.contains(&sm));
        timed.map_or(sm, |timed| timed.group.timed)
    }

    pub fn slots_per_sm(&self) -> usize {
        self.sms[0].blocks.len()
    }

    pub fn finished_blocks(&self) -> u64 {
        self.state.finished_blocks
    }

    /// How many companions have yet to run to their end, though their lead has ended.
    pub fn overdue_blocks(&self) -> u64 {
        let Some(companions) = &self.companions else { return 0 };
        companions.waiting().len() as u64
            + u64::from(companions.block().is_some_and(Block::is_resident))
    }

    /// The blocks that have yet to start, in the order in which they will.
    pub fn waiting_blocks(&self) -> impl Iterator<Item = u64> {
        (self.state.started_blocks..).map_while(|turn| self.setup.block_at(turn))
    }

    /// Whether a block is sure not to have started. With a seed's order, no block is.
    pub fn is_yet_to_start(&self, block: u64) -> bool {
        let started = self.state.started_blocks;
        let leads = self.blocks().filter(|lead| lead.is_resident());
        let due = self.companions.iter().flat_map(|companions| companions.waiting());
        let mut companions = leads.flat_map(Block::companions).chain(due);
        started == 0
            || self.setup.starts_in_order() && block >= started
            || companions.any(|companion| companion.block == block)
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
    /// The block's position in the grid, with x counting fastest.
    pub fn index(&self) -> u64 {
        self.state.index
    }

    pub fn sm(&self) -> usize {
        self.state.sm
    }

    /// The block's place among all those that are resident at one time.
    pub fn slot(&self) -> usize {
        self.state.slot
    }

    /// An untimed block's cycles are estimates, and its warps run one after another.
    pub fn is_timed(&self) -> bool {
        self.state.role == SampleRole::Timed
    }

    /// The blocks that are taken to start and end with this one. They run once it has ended.
    pub fn companions(&self) -> &[Companion] {
        &self.state.companions
    }

    /// The cycle from which the block's warps can issue.
    pub fn started_at(&self) -> u64 {
        self.state.started_at
    }

    pub fn warps(&self) -> &[Warp] {
        &self.warps
    }

    /// The block's shared variables, in the order of `Code::shared`.
    pub fn shared(&self) -> &[Buffer] {
        &self.state.shared
    }

    pub fn live_threads(&self) -> u32 {
        self.state.live_threads
    }

    pub fn barrier(&self) -> &Barrier {
        &self.state.barrier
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

    /// How many instructions of bytecode the warp has run.
    pub fn instructions_run(&self) -> u64 {
        self.issued
    }

    pub fn is_held(&self) -> bool {
        self.is_held
    }

    /// When the warp can issue next, and why no sooner.
    pub fn ready(&self) -> ReadyCycle {
        self.timing.ready()
    }

    /// The cycle after the warp last issued.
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
        if offset + bytes > object.size {
            return None;
        }
        (offset..offset + bytes).rev().try_fold(0, |value, offset| {
            Some(value << 8 | object.buffer.value(interleaved(offset, lane), 1)?)
        })
    }
}
