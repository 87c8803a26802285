//! Reads a [`Frame`] off a machine that is paused at the end of a step.

use warpscope_sim::Machine;
use warpscope_sim::code::{Code, Pc, SiteKind};
use warpscope_sim::device::{Block, Grid, Path, PathWait, WaitChainEntry, Warp, why_waiting};
use warpscope_sim::finding::{Moment, WarpId};
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::memory::Pointer;

use super::session::TracedMachine;
use super::strands::{BranchChoice, Strand, StrandState};
use super::trace::{StepKind, Trace, TracedStep};
use super::tracer::StepDetail;
use super::view::{Frame, LaneGroup, StackEntry};

/// Where the watched block is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BlockPresence {
    Queued,
    Resident,
    Finished,
}

/// One step, with the whole machine as it left it.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub code: &'a Code,
    pub machine: &'a Machine,
    pub grid: &'a Grid,
    pub block: &'a Block,
    pub warp: &'a Warp,
    pub watch: WarpId,
    pub trace: &'a Trace,
    pub index: usize,
    pub step: &'a TracedStep,
    pub detail: &'a StepDetail,
    /// The cycle that the machine is at, if that is not the end of the step.
    pub later: Option<u64>,
    /// Unless the block is resident, `grid`, `block` and `warp` are those of the step.
    pub presence: BlockPresence,
    /// The latest place that the block has used in each object.
    pub latest_uses: &'a [Pointer],
}

impl<'a> Scene<'a> {
    pub fn new(
        TracedMachine { machine, tracer }: &'a TracedMachine,
        trace: &'a Trace,
    ) -> Option<Self> {
        let watch = tracer.watch;
        let index = tracer.count.checked_sub(1)?;
        let (grid, block) = Self::block_of(machine, watch)?;
        Some(Self {
            code: &machine.code,
            machine,
            grid,
            block,
            warp: block.warps().get(watch.warp as usize)?,
            watch,
            trace,
            index,
            step: trace.steps.get(index)?,
            detail: &tracer.detail,
            later: None,
            presence: BlockPresence::Resident,
            latest_uses: &tracer.latest_uses,
        })
    }

    /// A warp's block, from its start until another takes its place or the launch ends.
    pub fn block_of(machine: &Machine, warp: WarpId) -> Option<(&Grid, &Block)> {
        let grid = machine.grid().or(machine.aborted_grid())?;
        let block =
            grid.blocks().find(|block| block.index() == warp.block && !block.warps().is_empty())?;
        Some((grid, block))
    }

    /// Whether the instruction at a moment, which may be any warp's, has been run.
    pub fn has_run(&self, Moment { warp, issued }: Moment) -> bool {
        if warp.launch != self.watch.launch {
            return warp.launch < self.watch.launch;
        }
        if let Some((_, block)) = Self::block_of(self.machine, warp) {
            return block.warps()[warp.warp as usize].instructions_run() > issued;
        }
        if warp.block == self.watch.block {
            return self.presence == BlockPresence::Finished;
        }
        self.machine.grid().is_none_or(|grid| {
            !grid.is_yet_to_start(warp.block)
                && grid.waiting_blocks().all(|block| block != warp.block)
        })
    }

    /// Whether the last of the warp's lanes leave the kernel in this step.
    pub fn is_exit(&self) -> bool {
        self.index + 1 == self.trace.steps.len() && self.warp.paths().live == 0
    }

    pub fn frame(&self) -> Frame {
        const SHOWN_BUFFER_BYTES: usize = 4000;
        let code = self.code;
        let buffered = self.machine.buffered_output();
        let buffered = &buffered[buffered.len().saturating_sub(SHOWN_BUFFER_BYTES)..];
        Frame {
            watch: self.watch,
            step: self.index as u32,
            anchor: self.trace.anchor(self.index, code),
            cycle: self.step.cycle,
            next: self.trace.next_statement(self.index).map(|next| self.trace.anchor(next, code)),
            sm: self.block.sm() as u32,
            file: self.file(self.step.pc),
            line: self.step.line(code),
            lanes: self.lanes(),
            rows: self.trace.rows_around(self.index, code),
            groups: self.step.strands.iter().map(|strand| self.group(strand)).collect(),
            stack: if self.is_lockstep() { self.stack() } else { Vec::new() },
            narration: self.narration(),
            block: self.block_view(),
            variables: self.variables(),
            printed: self.machine.output.stdout.len() as u32,
            buffered: String::from_utf8_lossy(buffered).into(),
        }
    }

    pub fn lanes(&self) -> u32 {
        self.grid.launch().lanes_of(self.watch.warp as usize)
    }

    pub fn is_lockstep(&self) -> bool {
        self.machine.settings.gpu.is_lockstep()
    }

    fn file(&self, pc: Pc) -> String {
        self.code.sources.file(self.code.span(pc).file).name.clone()
    }

    /// The colour of the first of these lanes in a step.
    pub fn colour_in(step: &TracedStep, lanes: u32) -> u8 {
        step.strands
            .iter()
            .find(|strand| strand.mask & lanes != 0)
            .map_or(0, |strand| strand.colour)
    }

    fn group(&self, strand: &Strand) -> LaneGroup {
        let is_running = strand.state == StrandState::Running;
        let pc = if is_running { self.step.pc } else { strand.pc };
        let line =
            if is_running { self.step.line(self.code) } else { self.code.statement_line(pc) };
        let state = match strand.state {
            StrandState::Running if matches!(self.step.kind, StepKind::Arrival { .. }) => {
                format!("arriving at the barrier, line {line}")
            }
            StrandState::Running => format!("running line {line}"),
            StrandState::Queued => format!("next to run line {line}"),
            StrandState::Waiting(PathWait::Barrier) => format!("at the barrier, line {line}"),
            StrandState::Waiting(PathWait::Spinning) => format!("spinning at line {line}"),
            StrandState::Parked | StrandState::Waiting(_) => format!("waiting at line {line}"),
        };
        let reason = strand.choice.map_or(String::new(), |BranchChoice { site, held }| {
            let site = self.code.site(site);
            let what = match (site.kind, held) {
                (SiteKind::If, true) => "took the if",
                (SiteKind::If, false) => "did not take the if",
                (SiteKind::Switch, _) => "one case of the switch",
                (_, true) => "stayed in the loop",
                (_, false) => "left the loop",
            };
            format!("{what} on line {}", self.code.sources.line(site.span))
        });
        LaneGroup {
            mask: strand.mask,
            colour: strand.colour,
            is_running,
            file: self.file(pc),
            line,
            state,
            reason,
        }
    }

    /// The reconvergence stack. Each join has an entry below those of its paths, as in the classic
    /// description.
    fn stack(&self) -> Vec<StackEntry> {
        let paths = &self.detail.paths;
        let line = |pc| self.code.statement_line(pc);
        let rejoin_line = |join: Option<usize>| join.map(|join| line(paths.joins[join].pc()));
        let entry = |path: &Path| StackEntry {
            mask: path.mask,
            colour: Self::colour_in(self.step, path.mask),
            line: line(paths.user_pc(path, self.code)),
            rejoin_line: rejoin_line(path.join),
        };

        let mut stack = Vec::new();
        let mut level = paths.active().next().and_then(|path| path.join);
        loop {
            stack.extend(paths.active().filter(|path| path.join == level).map(entry));
            let Some(join) = level.map(|join| &paths.joins[join]) else { return stack };
            level = join.parked.join;
            stack.push(StackEntry {
                mask: join.expected,
                colour: 0,
                line: line(join.pc()),
                rejoin_line: rejoin_line(level),
            });
        }
    }

    /// Explains why a lane of the watched block waits. Without a lane, any of the warp's is taken.
    pub fn why(&self, warp: usize, lane: Option<u32>) -> Vec<WaitChainEntry> {
        if self.presence != BlockPresence::Resident {
            return Vec::new();
        }

        // The page shows the watched warp as it is during the step, not after it.
        let is_during = self.later.is_none()
            && !matches!(self.step.kind, StepKind::Arrival { .. })
            && self.index + 1 < self.trace.steps.len();
        let during = is_during
            .then(|| self.block.with_running_warp(self.watch.warp as usize, &self.detail.paths));
        let block = during.as_ref().unwrap_or(self.block);

        let Some(lane) = lane.or_else(|| first_lane(block.warps().get(warp)?)) else {
            return Vec::new();
        };
        why_waiting(self.grid, self.code, block, warp, lane as usize % WARP_SIZE)
    }
}

fn first_lane(warp: &Warp) -> Option<u32> {
    warp.paths().active().next().map(|path| path.mask.trailing_zeros())
}
