//! A resident block and its warps.

use warpscope_timing::WarpTiming;

use super::barrier::Barrier;
use super::collective::exchange_at;
use super::spin::Spin;

use super::{Launch, Path, Paths};
use crate::code::{Code, FunctionCode, Pc, Reg};
use crate::config::Hold;
use crate::exec::{Marks, Row, Threads, any_bits};
use crate::gpu::WARP_SIZE;
use crate::memory::{Buffer, Stack};

#[derive(Clone, Default)]
pub struct Warp {
    pub(crate) paths: Paths,
    /// The end of the basic block that it is in the middle of.
    pub(super) block_end: Option<Pc>,
    /// Timing is waiting for it to run bytecode.
    pub(super) is_executing: bool,
    pub(super) timing: WarpTiming,
    /// The instructions of bytecode that it has run.
    pub(crate) issued: u64,
    /// Its occurrence counts down as the warp passes the line.
    pub(super) hold: Option<Hold>,
    pub(crate) is_held: bool,
    pub(crate) threads: Threads<WARP_SIZE>,

    pub(super) spin: Spin,
}

impl Warp {
    pub(super) fn can_issue(&self) -> bool {
        self.paths.can_run() && !self.is_held
    }

    /// Follows the warp towards its hold. `issued` is the instruction that it has just run, if any.
    #[cold]
    pub(super) fn approach_hold(&mut self, issued: Option<Pc>, code: &Code) {
        let Some(hold) = &mut self.hold else { return };
        let line = hold.line;
        let begins_line = |pc| code.origin(pc).starts_site && code.statement_line(pc) == line;
        hold.occurrence = hold.occurrence.saturating_sub(issued.is_some_and(begins_line).into());
        self.is_held =
            hold.occurrence == 0 && self.paths.can_run() && begins_line(self.paths.current.at.pc);
    }

    /// The value of a register in any frame.
    pub(super) fn register<'a>(
        &'a self,
        register: Reg,
        base: u32,
        constants: &'a [Row<WARP_SIZE>],
    ) -> &'a Row<WARP_SIZE> {
        let row = if register.is_constant() {
            constants.get(register.index())
        } else {
            self.threads.rows.get((base + register.0) as usize)
        };
        row.unwrap_or(&[0; WARP_SIZE])
    }

    /// The live lanes that the masks of a path at a collective name.
    pub(super) fn named_lanes(
        &self,
        path: &Path,
        code: &Code,
        constants: &[Row<WARP_SIZE>],
    ) -> u32 {
        let masks = self.register(exchange_at(path, code).mask, path.at.base, constants);
        any_bits(masks, path.mask) & self.paths.live
    }
}

/// What the warps of a block have in common.
#[derive(Clone, Default)]
pub struct Common {
    /// Its position in the grid, with x counting fastest.
    pub index: u64,
    pub coordinates: [u32; 3],
    pub sm: usize,
    /// Its place among all the blocks that are resident at one time.
    pub slot: usize,
    pub started_at: u64,
    pub shared: Vec<Buffer>,
    pub barrier: Barrier,
    pub live_threads: u32,
    /// The latest `return` or closing brace that threads left by.
    pub last_exit: Option<Pc>,
}

#[derive(Clone, Default)]
pub struct Block {
    pub(crate) common: Common,
    pub(crate) warps: Vec<Warp>,
}

impl Block {
    /// Makes this the block at `index`, reusing the registers of the one that was here.
    pub(super) fn start(
        &mut self,
        index: u64,
        cycle: u64,
        launch: &Launch,
        kernel: &FunctionCode,
        code: &Code,
        lockstep: bool,
    ) {
        let mut shared = std::mem::take(&mut self.common.shared);
        shared.resize(code.shared.len(), Buffer::default());
        shared[0] = Buffer::new(launch.dynamic_shared, false);
        for (buffer, variable) in shared.iter_mut().zip(&code.shared).skip(1) {
            let bytes = variable.and_then(|id| code.program.globals[id].ty.size());
            *buffer = Buffer::new(bytes.unwrap_or(0) as u32, false);
        }
        self.common = Common {
            index,
            started_at: cycle,
            coordinates: launch.grid.coordinates(index),
            shared,
            barrier: Barrier::default(),
            live_threads: launch.threads_per_block(),
            last_exit: None,
            ..self.common
        };
        self.warps.resize_with(launch.warps_per_block(), Warp::default);
        for (number, warp) in self.warps.iter_mut().enumerate() {
            warp.paths.reset(kernel.entry, launch.lanes_of(number), lockstep);
            warp.block_end = None;
            warp.is_executing = false;
            warp.timing.reset(cycle);
            warp.issued = 0;
            warp.hold = None;
            warp.is_held = false;
            warp.spin = Spin::default();
            warp.threads.marks = Marks::default();
            warp.threads.stack = Stack::default();
            warp.threads.rows.resize(kernel.rows as usize, [0; WARP_SIZE]);
        }
    }

    pub fn is_resident(&self) -> bool {
        self.common.live_threads > 0
    }
}
