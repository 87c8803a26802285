//! The observer that cuts the watched warp's instructions into steps.

use std::rc::Rc;

use warpscope_lang::types::Scalar;
use warpscope_sim::code::{
    AtomicUpdate, Code, Effect, Instruction, LocalAllocation, Pc, SiteId, SiteKind,
};
use warpscope_sim::device::traffic::{Footprint, OffsetSpread, fewest_wavefronts};
use warpscope_sim::device::{Block, ExecutedInstruction, PathWait, Paths, Warp};
use warpscope_sim::event::{Access, AccessKind, Event, ObjectSet, Observer};
use warpscope_sim::exec::Row;
use warpscope_sim::finding::WarpId;
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::memory::{Pointer, PointerRegion};

use super::rounds::Rounds;
use super::strands::{Strand, StrandState, Strands, TestOutcome};
use super::trace::{MAX_STEPS, StepKind, TracedStep};

/// The most accesses that are kept of one step, and objects that are followed.
const MAX_TOUCHES: usize = 16;
const MAX_OBJECTS: usize = 32;

/// A memory access of the latest step.
#[derive(Clone)]
pub struct StepAccess {
    pub pc: Pc,
    pub kind: AccessKind,
    pub lanes: u32,
    pub object: Pointer,
    pub offsets: Row<WARP_SIZE>,
    pub width: u32,
    /// What an atomic gave each lane, as low and high halves.
    pub returned: Option<[Row<WARP_SIZE>; 2]>,
}

impl StepAccess {
    pub fn scalar(&self, code: &Code) -> Option<Scalar> {
        code.origin(self.pc).scalar
    }

    fn spread(&self) -> OffsetSpread<'_> {
        OffsetSpread::new(&self.offsets, self.lanes, self.width)
    }

    /// The 32-byte sectors that the access moves, unless it is in shared memory.
    pub fn sectors(&self) -> Option<u32> {
        (self.object.region() != PointerRegion::Shared).then(|| self.spread().sectors())
    }

    /// The passes that the access takes through the banks, and the fewest for so many bytes.
    pub fn wavefronts(&self) -> (u32, u32) {
        let passes = match self.kind {
            AccessKind::Atomic(_) => self.spread().most_lanes_in_a_bank(),
            AccessKind::Read | AccessKind::Write => {
                self.spread().wavefronts(self.kind == AccessKind::Read)
            }
        };
        (passes, fewest_wavefronts(self.lanes, self.width))
    }
}

/// What is known of the latest step beyond its row.
#[derive(Clone, Default)]
pub struct StepDetail {
    /// The warp's paths as the step began, and the frame that it ran in.
    pub paths: Paths,
    pub base: u32,
    pub depth: u32,
    pub touches: Vec<StepAccess>,
}

impl StepDetail {
    /// Notes what the atomic that has just run gave each lane.
    fn note_returned(&mut self, update: &AtomicUpdate, warp: &Warp, base: u32) {
        let row = |half| *warp.row(update.result.plus(half), base);
        let high = if update.width == 8 { row(1) } else { [0; WARP_SIZE] };
        for touch in &mut self.touches {
            if matches!(touch.kind, AccessKind::Atomic(_)) && touch.returned.is_none() {
                touch.returned = Some([row(0), high]);
            }
        }
    }
}

/// Follows one warp, and makes a step of each statement that it runs.
#[derive(Clone)]
pub struct Tracer {
    code: Rc<Code>,
    pub watch: WarpId,
    /// The resident slot of the watched block, while there is more to trace.
    slot: Option<usize>,
    sm: usize,
    pub is_done: bool,
    /// The steps so far, and those of them that the owner has not taken yet.
    pub count: usize,
    pub fresh: Vec<TracedStep>,
    /// The machine is paused when `count` gets here.
    pub pause_at: usize,
    /// Whether to pause as the watched launch starts too, which is a good place for a checkpoint.
    pub pauses_at_launch: bool,
    /// Whether other warps' arrivals are steps while this one waits at a barrier.
    shows_arrivals: bool,
    pub detail: StepDetail,
    /// The step that has begun and not ended.
    open: Option<TracedStep>,
    strands: Strands,
    /// A copy of the current strands, which steps share for as long as it stays the same.
    shown: Rc<[Strand]>,
    /// The paths and the accesses of the step to come.
    next: StepDetail,
    last_decision: Option<TestOutcome>,
    rounds: Rounds,
    /// The first and the latest place that the watched block has used in each object.
    pub first_uses: Vec<Pointer>,
    pub latest_uses: Vec<Pointer>,
}

impl Tracer {
    pub fn new(code: Rc<Code>, watch: WarpId, shows_arrivals: bool) -> Self {
        Self {
            shows_arrivals,
            code,
            watch,
            slot: None,
            sm: 0,
            is_done: false,
            count: 0,
            fresh: Vec::new(),
            pause_at: usize::MAX,
            pauses_at_launch: false,
            detail: StepDetail::default(),
            open: None,
            strands: Strands::default(),
            shown: Rc::new([]),
            next: StepDetail::default(),
            last_decision: None,
            rounds: Rounds::default(),
            first_uses: Vec::new(),
            latest_uses: Vec::new(),
        }
    }

    /// Forgets everything, to trace a warp whose block has yet to start.
    pub fn restart(&mut self, watch: WarpId) {
        *self = Self::new(self.code.clone(), watch, self.shows_arrivals);
    }

    /// Ends the trace, keeping a step that was cut short.
    pub fn finish(&mut self) {
        self.close();
        self.slot = None;
        self.is_done = true;
    }

    #[inline(never)]
    fn on_watched(&mut self, event: &Event) {
        match event {
            Event::LaunchStarted { launch, .. } if launch.index == self.watch.launch => {
                self.watch.block = self.watch.block.min(launch.grid.volume() - 1);
                self.watch.warp = self.watch.warp.min(launch.warps_per_block() as u32 - 1);
            }
            Event::BlockStarted { launch, block, .. }
                if launch.index == self.watch.launch
                    && block.index() == self.watch.block
                    && !self.is_done =>
            {
                self.slot = Some(block.slot());
                self.sm = block.sm();
                self.look_at(block);
            }
            Event::LaunchEnded(grid) if grid.launch().index == self.watch.launch => self.finish(),
            Event::Executed { block, warp, executed } if *warp == self.watch.warp as usize => {
                self.own_issue(block, executed)
            }
            Event::Executed { block, warp, executed } => self.other_issue(block, *warp, executed),
            Event::Access(access) => self.note_access(access),
            _ => {}
        }
    }

    fn note_access(&mut self, access: &Access) {
        let Access { pc, kind, object, footprint, .. } = *access;
        let is_own = access.moment.warp == self.watch;
        let place = object.plus(footprint.lowest.into());
        match self.latest_uses.iter().position(|known| known.base() == object) {
            Some(index) if is_own => self.latest_uses[index] = place,
            None if self.latest_uses.len() < MAX_OBJECTS => {
                self.first_uses.push(place);
                self.latest_uses.push(place);
            }
            _ => {}
        }
        if is_own && self.next.touches.len() < MAX_TOUCHES {
            let Footprint { lanes, width, offsets: &offsets, .. } = *footprint;
            self.next.touches.push(StepAccess {
                pc,
                kind,
                lanes,
                object,
                offsets,
                width,
                returned: None,
            });
        }
    }

    /// Adds an instruction of the watched warp to the open step, which it may also begin or end.
    fn own_issue(&mut self, block: &Block, issue: &ExecutedInstruction) {
        let code = self.code.clone();
        let number = self.watch.warp as usize;
        let instruction = code.instruction(issue.at.pc);
        let origin = code.origin(issue.at.pc);
        let warp = &block.warps()[number];
        self.rounds.forget_loops_left(issue);

        let does_something = origin.starts_site
            || !matches!(
                instruction,
                Instruction::Jump { .. }
                    | Instruction::Allocate(LocalAllocation { may_exist: true, .. })
            );
        if self.open.is_none()
            && does_something
            && let Some(site) = origin.site
        {
            let kind = if origin.starts_site { StepKind::Statement } else { StepKind::Resumed };
            self.open = Some(self.step(site, kind, issue));
            self.next.base = issue.at.base;
            self.next.depth = issue.at.depth;
        }
        let Some(step) = &mut self.open else { return self.look_at(block) };

        step.cycle = issue.cycle;
        step.issued = warp.instructions_run();
        match instruction {
            Instruction::Arrive { .. } => step.kind = arrival(block, number, instruction),
            Instruction::Depart { .. } => step.kind = StepKind::Release,
            Instruction::Load(_) | Instruction::Update(_) => {
                let values = warp.row(instruction.defs().first, issue.at.base);
                step.loaded = warpscope_sim::lanes(issue.mask).fold(step.loaded, |digest, lane| {
                    digest.wrapping_mul(31).wrapping_add(values[lane])
                });
            }
            _ => {}
        }
        if let Instruction::Update(update) = instruction {
            self.next.note_returned(update, warp, issue.at.base);
        }

        if let Some(jumps_if_true) = origin.decides {
            let held = if jumps_if_true { issue.taken } else { issue.mask & !issue.taken };
            let goes_round = code.site(step.site).kind == SiteKind::LoopAgain;
            step.round = if goes_round { self.rounds.begin_another(issue, &code) } else { 1 };
            step.held = Some(held);
            self.last_decision = Some(TestOutcome { site: step.site, held });
        }

        let current = warp.paths().current;
        let following = code.origin(current.at.pc);
        let is_elsewhere = following
            .site
            .is_some_and(|site| site != step.site || current.at.depth != self.next.depth);
        let ends = matches!(
            instruction,
            Instruction::Arrive { .. } | Instruction::Depart { .. } | Instruction::Exit
        ) || current.mask & step.mask == 0;
        if ends || following.starts_site || is_elsewhere {
            self.close();
            self.look_at(block);
        }
    }

    /// Makes a step of another warp's arrival at the barrier at which the watched one waits.
    fn other_issue(&mut self, block: &Block, warp: usize, issue: &ExecutedInstruction) {
        let instruction = &self.code.instruction(issue.at.pc).clone();
        if instruction.effect() != Effect::Arrives || self.open.is_some() {
            return;
        }

        let is_idle = self.shown.iter().all(|strand| strand.state != StrandState::Running);
        let waiting = self.shown.iter().find(|strand| {
            self.shows_arrivals
                && is_idle
                && strand.state == StrandState::Waiting(PathWait::Barrier)
        });
        if let Some(&Strand { pc, .. }) = waiting
            && let Some(site) = self.code.origin(pc).site
        {
            let issued = block.warps()[self.watch.warp as usize].instructions_run();
            let kind = arrival(block, warp, instruction);
            self.open = Some(TracedStep { pc, mask: 0, issued, ..self.step(site, kind, issue) });
            self.next.base = self.detail.base;
            self.next.depth = self.detail.depth;
            self.close();
        }
        self.look_at(block);
    }

    fn step(&self, site: SiteId, kind: StepKind, issue: &ExecutedInstruction) -> TracedStep {
        TracedStep {
            site,
            kind,
            pc: issue.at.pc,
            mask: issue.mask,
            held: None,
            round: 0,
            cycle: issue.cycle,
            issued: 0,
            loaded: 0,
            strands: self.shown.clone(),
        }
    }

    fn close(&mut self) {
        if let Some(step) = self.open.take() {
            self.fresh.push(step);
            self.count += 1;
            std::mem::swap(&mut self.detail, &mut self.next);
            self.next.touches.clear();
        }
    }

    /// Takes note of the watched warp's paths, for the step to come.
    fn look_at(&mut self, block: &Block) {
        let paths = block.warps()[self.watch.warp as usize].paths();
        if paths.live == 0 || self.count == MAX_STEPS {
            return self.finish();
        }
        self.next.paths.clone_from(paths);
        self.strands.update(paths, self.last_decision.take(), &self.code);
        if *self.shown != *self.strands.current {
            self.shown = self.strands.current.as_slice().into();
        }
    }
}

fn arrival(block: &Block, warp: usize, instruction: &Instruction) -> StepKind {
    let barrier = block.barrier();
    // The last arrival has already opened the barrier.
    let arrived = if barrier.first.is_some() { barrier.arrived } else { block.live_threads() };
    StepKind::Arrival {
        warp: warp as u8,
        exits: *instruction == Instruction::Exit,
        arrived: arrived as u16,
        expected: block.live_threads() as u16,
    }
}

impl Observer for Tracer {
    fn ignored_reads(&self, slot: usize) -> ObjectSet {
        if self.slot == Some(slot) { ObjectSet::NONE } else { ObjectSet::ALL }
    }

    #[inline(always)]
    fn on(&mut self, event: &Event) -> bool {
        let concerns_us = match event {
            Event::Executed { block, .. } => self.slot == Some(block.slot()),
            Event::Access(access) => self.slot == Some(access.slot),
            Event::LaunchStarted { .. } | Event::LaunchEnded(_) | Event::BlockStarted { .. } => {
                true
            }
            _ => false,
        };
        if concerns_us {
            self.on_watched(event);
        }
        let is_at_launch = match event {
            Event::LaunchStarted { launch, .. } => launch.index == self.watch.launch,
            _ => false,
        };
        self.count >= self.pause_at || is_at_launch && self.pauses_at_launch
    }

    fn follows(&self, sm: usize) -> bool {
        self.slot.is_some() && sm == self.sm
    }
}
