//! A resident block and its warps.

use warpscope_timing::memory::L2Clock;
use warpscope_timing::{SmLoad, WarpTiming};

use super::barrier::{self, Barrier};
use super::collective::exchange_at;
use super::grid::{GridContext, GridOutcome};
use super::library::CopyInFlight;
use super::sample::{Companion, SampleRole};
use super::spin::Spin;
use super::{ExecutedInstruction, Path, Paths};
use crate::code::{Code, Effect, Pc, Reg};
use crate::config::Hold;
use crate::event::Event;
use crate::exec::{Row, Threads, any_bits};
use crate::finding::WarpId;
use crate::gpu::WARP_SIZE;
use crate::memory::Buffer;

/// Starting and ending a warp takes the simulator about as long as this many host instructions.
const WARP_START_WORK: u64 = 48;

/// The threads of one resident warp, with their paths and their timing.
#[derive(Clone, Default)]
pub struct Warp {
    pub(crate) paths: Paths,
    /// The end of the basic block that the warp is in the middle of.
    pub(super) block_end: Option<Pc>,
    /// Timing is waiting for the warp to run bytecode.
    pub(super) is_executing: bool,
    pub(super) timing: WarpTiming,
    /// The instructions of bytecode that the warp has run.
    pub(crate) issued: u64,
    /// Where the warp is to be held. The occurrence counts down as the warp passes the line.
    pub(super) hold: Option<Hold>,
    pub(crate) is_held: bool,
    pub(crate) threads: Threads<WARP_SIZE>,
    pub(super) spin: Spin,
    /// The warp's place among all those that are resident at one time.
    pub(super) seat: u32,
    pub(super) copies: Vec<CopyInFlight>,
}

impl Warp {
    pub(super) fn can_issue(&self) -> bool {
        self.paths.can_run() && !self.is_held
    }

    /// Starts the warp afresh, in the room of the one that was here.
    #[inline(always)]
    fn start(&mut self, lanes: u32, cycle: u64, context: &mut GridContext) {
        self.paths.reset(context.setup.kernel.entry, lanes, context.settings.gpu.is_lockstep());
        self.block_end = None;
        self.is_executing = false;
        self.timing.reset(cycle);
        self.issued = 0;
        self.hold = None;
        self.is_held = false;
        self.spin = Spin::default();
        self.copies.clear();
        self.threads.marks.clear_all();

        let released_bytes = self.threads.stack.clear();
        context.grid.local_bytes = context.grid.local_bytes.saturating_sub(released_bytes);
        context.grid.work += WARP_START_WORK;
    }

    /// Follows the warp towards its hold. `issued` is the instruction that it has just run, if any.
    #[cold]
    pub(super) fn approach_hold(&mut self, issued: Option<Pc>, code: &Code) {
        let Some(hold) = &mut self.hold else { return };
        let line = hold.line;
        let begins_line = |pc| code.origin(pc).starts_site && code.statement_line(pc) == line;
        if issued.is_some_and(begins_line) {
            hold.occurrence = hold.occurrence.saturating_sub(1);
        }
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
pub struct BlockState {
    /// The block's position in the grid, with x counting fastest.
    pub index: u64,
    pub coordinates: [u32; 3],
    pub sm: usize,
    /// The block's place among all those that are resident at one time.
    pub slot: usize,
    pub started_at: u64,
    pub l2_clock_at_start: L2Clock,
    /// No earlier block of the launch has had this slot.
    pub is_first_in_slot: bool,
    pub role: SampleRole,
    /// The blocks that this one is timed for.
    pub companions: Vec<Companion>,
    pub shared: Vec<Buffer>,
    pub barrier: Barrier,
    pub live_threads: u32,
    /// The latest `return` or closing brace that threads left by.
    pub last_exit: Option<Pc>,
}

/// A block that is resident on an SM.
#[derive(Clone, Default)]
pub struct Block {
    pub(crate) state: BlockState,
    pub(crate) warps: Vec<Warp>,
}

impl Block {
    /// Makes this the block at `index`, in the room of the one that was here.
    pub(super) fn start(&mut self, index: u64, cycle: u64, context: &mut GridContext) {
        let launch = &*context.setup.launch;
        if self.warps.is_empty() {
            self.make_room(context);
        }

        let state = &mut self.state;
        state.index = index;
        state.coordinates = launch.grid.coordinates(index);
        state.started_at = cycle;
        state.l2_clock_at_start = context.grid.memory.addresses.l2_clock();
        state.barrier = Barrier::default();
        state.live_threads = launch.threads_per_block();
        state.last_exit = None;
        for buffer in &mut state.shared {
            buffer.clear();
        }

        for (number, warp) in self.warps.iter_mut().enumerate() {
            warp.start(launch.lanes_of(number), cycle, context);
        }
        for hold in &context.settings.holds {
            if hold.warp.launch == launch.index
                && hold.warp.block == index
                && let Some(warp) = self.warps.get_mut(hold.warp.warp as usize)
            {
                warp.hold = Some(*hold);
                warp.approach_hold(None, context.code);
            }
        }

        context.observer.on(&Event::BlockStarted { launch, block: self, cycle });
        context.is_followed = context.observer.follows(self.state.sm);
    }

    /// Allocates shared memory and registers, which every later block in this slot uses again.
    fn make_room(&mut self, context: &GridContext) {
        let code = context.code;
        let launch = &*context.setup.launch;
        // The first shared variable is the dynamic one, whose size the launch gives.
        self.state.shared.push(Buffer::new(launch.dynamic_shared, false));
        for variable in code.shared.iter().skip(1) {
            let bytes = variable.and_then(|id| code.program.globals[id].ty.size());
            self.state.shared.push(Buffer::new(bytes.unwrap_or(0) as u32, false));
        }

        let mut warp = Warp::default();
        warp.threads.rows = vec![[0; WARP_SIZE]; context.setup.kernel.rows as usize];
        let seats = self.state.slot * launch.warps_per_block()..;
        let seated = seats.map(|seat| Warp { seat: seat as u32, ..warp.clone() });
        self.warps = seated.take(launch.warps_per_block()).collect();
    }

    /// Does what an instruction means beyond its warp. Tells whether it has opened the barrier.
    #[inline(always)]
    pub(super) fn attend(
        &mut self,
        warp: usize,
        executed: &ExecutedInstruction,
        context: &mut GridContext,
    ) -> bool {
        let launch = &*context.setup.launch;
        let may_release = context.code.instruction(executed.at.pc).effect() == Effect::Arrives;
        let has_opened_barrier = may_release && barrier::release_if_complete(self, context);
        if context.is_followed
            && context.observer.on(&Event::Executed { block: self, warp, executed })
        {
            context.outcome.get_or_insert(GridOutcome::Paused);
        }

        if !self.is_resident() {
            let cycle = executed.cycle + 1;
            context.observer.on(&Event::BlockEnded { launch, block: self, cycle });
            context.grid.finished_blocks += 1;
            context.grid.progress += 1;
        } else if !has_opened_barrier && self.warps[warp].issued >= context.settings.warp_budget() {
            let warp = WarpId { launch: launch.index, block: self.state.index, warp: warp as u32 };
            context.outcome = Some(GridOutcome::Endless(warp));
        }
        has_opened_barrier
    }

    /// Ends the hold of each warp that is being held, and tells whether there was one.
    pub(super) fn release_held(&mut self) -> bool {
        let mut has_released = false;
        for warp in self.warps.iter_mut().filter(|warp| warp.is_held) {
            warp.hold = None;
            warp.is_held = false;
            has_released = true;
        }
        has_released
    }

    /// How many blocks this one's timing stands for, itself included.
    #[inline(always)]
    pub(super) fn weight(&self) -> u32 {
        self.state.companions.len() as u32 + 1
    }

    pub(super) fn load(&self) -> SmLoad {
        self.warps.iter().map(|warp| warp.timing.load()).fold(SmLoad::default(), SmLoad::beside)
    }

    #[inline(always)]
    pub fn is_resident(&self) -> bool {
        self.state.live_threads > 0
    }
}
