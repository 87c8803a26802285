//! Records, for some cycles of one launch, where every block is and what one SM's warps do.

use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use warpscope_sim::Machine;
use warpscope_sim::code::Code;
use warpscope_sim::device::{Block, Companion, Grid, Issue, Stall};
use warpscope_sim::event::{Event, ObjectSet, Observer};

use super::{JobProgress, SlicedJob};
use crate::Session;
use crate::view::{Activity, Residence, WarpSegment};

/// Of the blocks that have yet to start, only this many are listed.
const MOST_NEXT_BLOCKS: usize = 32;

/// A stretch of the watched launch, and the SM whose warps are followed in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CycleRange {
    pub sm: u32,
    pub from: u64,
    pub count: u64,
}

/// Answers what the GPU does during some cycles.
#[derive(Default)]
pub struct ActivityJob {
    running: Option<ActivityReplay>,
}

/// The replay for the question that is being answered.
struct ActivityReplay {
    cycles: CycleRange,
    machine: Machine,
    recorder: ActivityRecorder,
}

impl SlicedJob for ActivityJob {
    type JobQuestion = CycleRange;
    type JobAnswer = Box<Activity>;

    fn advance(
        &mut self,
        cycles: &CycleRange,
        session: &Session,
        work: u64,
    ) -> JobProgress<Option<Box<Activity>>> {
        self.running.take_if(|replay| replay.cycles != *cycles);
        let ActivityReplay { machine, recorder, .. } = self.running.get_or_insert_with(|| {
            let machine = session.before_cycle(cycles.from).machine;
            let recorder = ActivityRecorder::new(&machine, session.watch.launch, *cycles);
            ActivityReplay { cycles: *cycles, machine, recorder }
        });
        let Some(activity) = recorder.advance(machine, work) else { return JobProgress::Working };
        self.running = None;
        JobProgress::Done(activity.map(Box::new))
    }
}

/// The observer that fills in an [`Activity`].
struct ActivityRecorder {
    code: Rc<Code>,
    activity: Activity,

    is_in_launch: bool,
    has_ended: bool,
    /// For each resident slot, the places in `activity.blocks` of its block and the companions.
    residents: Vec<Range<usize>>,
}

impl ActivityRecorder {
    /// Starts to record. `machine` must not have got to cycle `from` of the launch yet.
    fn new(machine: &Machine, launch: u32, CycleRange { sm, from, count }: CycleRange) -> Self {
        let gpu = &machine.settings.gpu;
        let activity = Activity {
            launch,
            from,
            to: from + count,
            sms: gpu.sms,
            slots_per_sm: 0,
            warps_per_block: 0,
            schedulers: gpu.schedulers_per_sm,
            block_count: 0,
            finished_before: 0,
            blocks: Vec::new(),
            next_blocks: Vec::new(),
            sm: sm.min(gpu.sms - 1),
            timed_sm: 0,
            warps: Vec::new(),
        };
        let mut recorder = Self {
            code: machine.code.clone(),
            activity,
            is_in_launch: false,
            has_ended: false,
            residents: Vec::new(),
        };
        recorder.join(machine);
        recorder
    }

    /// Takes up the launch once it is running, with the blocks that are resident already.
    fn join(&mut self, machine: &Machine) {
        let Some(grid) = machine.grid() else { return };
        let launch = grid.launch();
        if self.is_in_launch || launch.index != self.activity.launch {
            return;
        }

        let activity = &mut self.activity;
        activity.slots_per_sm = grid.slots_per_sm() as u32;
        activity.warps_per_block = launch.warps_per_block() as u32;
        activity.block_count = launch.grid.volume();
        activity.finished_before = grid.finished_blocks() + grid.overdue_blocks();
        activity.warps =
            vec![Vec::new(); (activity.slots_per_sm * activity.warps_per_block) as usize];
        activity.timed_sm = grid.timed_sm_for(activity.sm as usize) as u32;

        self.is_in_launch = true;
        self.residents = vec![0..0; grid.blocks().count()];
        for block in grid.blocks().filter(|block| block.is_resident() && block.is_timed()) {
            self.start(block, block.started_at());
        }
    }

    /// Runs on, and at the end gives the activity, if the launch happened at all.
    fn advance(&mut self, machine: &mut Machine, work: u64) -> Option<Option<Activity>> {
        machine.run(work, self);
        self.join(machine);
        let grid = machine.grid().filter(|_| self.is_in_launch && !self.has_ended);
        if !self.has_ended
            && !machine.is_over()
            && grid.is_none_or(|grid| grid.floor() < self.activity.to)
        {
            return None;
        }

        if let Some(grid) = grid {
            self.add_open_waits(grid);
            self.activity.next_blocks = grid.waiting_blocks().take(MOST_NEXT_BLOCKS).collect();
        }
        let activity = &mut self.activity;
        let recorded = activity.blocks.len();
        activity.blocks.retain(|block| block.end > activity.from);
        activity.finished_before += (recorded - activity.blocks.len()) as u64;
        Some(self.is_in_launch.then(|| self.activity.clone()))
    }

    fn start(&mut self, block: &Block, cycle: u64) {
        let blocks = &mut self.activity.blocks;
        let first = blocks.len();
        let slot = block.slot() as u32 % self.activity.slots_per_sm;
        let own = Companion { block: block.index(), sm: block.sm() };
        for Companion { block, sm } in std::iter::once(&own).chain(block.companions()) {
            blocks.push(Residence {
                block: *block,
                sm: *sm as u32,
                slot,
                start: cycle,
                end: u64::MAX,
            });
        }
        self.residents[block.slot()] = first..blocks.len();
    }

    /// Adds the part of a segment that is in the recorded cycles, joined to the last if alike.
    fn add(&mut self, slot: usize, warp: usize, segment: WarpSegment) {
        let activity = &mut self.activity;
        let start = segment.start.max(activity.from);
        let end = segment.end.min(activity.to);
        if start >= end {
            return;
        }

        let row = slot % activity.slots_per_sm as usize * activity.warps_per_block as usize + warp;
        let segments = &mut activity.warps[row];
        match segments.last_mut() {
            Some(last)
                if last.end == start
                    && last.stall == segment.stall
                    && last.line == segment.line =>
            {
                last.end = end
            }
            _ => segments.push(WarpSegment { start, end, ..segment }),
        }
    }

    fn issue(&mut self, slot: usize, warp: usize, issue: &Issue) {
        let line = self.code.line(issue.user_pc);
        let ready = issue.ready.cycle().max(issue.waiting_since).min(issue.cycle);
        let mut add =
            |start, end, stall| self.add(slot, warp, WarpSegment { start, end, stall, line });
        add(issue.waiting_since, ready, Some(issue.ready.stall()));
        add(ready, issue.cycle, Some(Stall::NotSelected));
        add(issue.cycle, issue.cycle + issue.busy, None);
    }

    /// Adds the waits that have not ended, since any other is recorded at its end.
    fn add_open_waits(&mut self, grid: &Grid) {
        let sm = self.activity.timed_sm as usize;
        for block in grid.blocks().filter(|block| block.sm() == sm) {
            for (number, warp) in block.warps().iter().enumerate() {
                let paths = warp.paths();
                let Some(path) = paths.active().next() else { continue };
                let pc = grid.next_to_issue(warp).unwrap_or(paths.user_pc(path, &self.code));
                let line = self.code.line(pc);
                let stall = if paths.can_run() { warp.ready().stall() } else { Stall::Barrier };
                let ready = if paths.can_run() { warp.ready().cycle() } else { u64::MAX };

                let mut add = |start, end, stall| {
                    self.add(block.slot(), number, WarpSegment { start, end, stall, line })
                };
                add(warp.waiting_since(), ready, Some(stall));
                add(ready, grid.floor(), Some(Stall::NotSelected));
            }
        }
    }
}

impl Observer for ActivityRecorder {
    fn on(&mut self, event: &Event) -> bool {
        match event {
            Event::LaunchStarted { launch, .. } => return launch.index == self.activity.launch,
            _ if !self.is_in_launch || self.has_ended => {}
            Event::LaunchEnded(_) => self.has_ended = true,
            Event::BlockStarted { block, .. } | Event::BlockEnded { block, .. }
                if !block.is_timed() => {}
            Event::BlockStarted { block, cycle, .. } => self.start(block, *cycle),
            Event::BlockEnded { block, cycle, .. } => {
                for residence in &mut self.activity.blocks[self.residents[block.slot()].clone()] {
                    residence.end = *cycle;
                }
            }
            Event::Issued { slot, warp, issue }
                if issue.cycle + issue.busy > self.activity.from =>
            {
                self.issue(*slot, *warp, issue)
            }
            _ => {}
        }
        self.has_ended
    }

    fn ignored_reads(&self, _: usize) -> ObjectSet {
        ObjectSet::ALL
    }

    fn follows(&self, sm: usize) -> bool {
        self.is_in_launch && sm == self.activity.timed_sm as usize
    }
}
