//! Records, for some cycles of one launch, where every block is and what one SM's warps do.

use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use warpscope_sim::Machine;
use warpscope_sim::code::Code;
use warpscope_sim::device::{Block, Companion, Grid, Issue, Stall};
use warpscope_sim::event::{Event, ObjectSet, Observer};

use super::{Job, Progress};
use crate::Session;
use crate::view::{Activity, Residence, Segment};

/// A stretch of the watched launch, and the SM whose warps are followed in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cycles {
    pub sm: u32,
    pub from: u64,
    pub count: u64,
}

#[derive(Default)]
pub struct ActivityJob {
    running: Option<(Cycles, Machine, Survey)>,
}

impl Job for ActivityJob {
    type Question = Cycles;
    type Answer = Box<Activity>;

    fn advance(
        &mut self,
        cycles: &Cycles,
        session: &Session,
        work: u64,
    ) -> Progress<Option<Box<Activity>>> {
        self.running.take_if(|(own, ..)| own != cycles);
        let (_, machine, survey) = self.running.get_or_insert_with(|| {
            let machine = session.before_cycle(cycles.from).machine;
            let survey = Survey::new(&machine, session.watch.launch, *cycles);
            (*cycles, machine, survey)
        });
        let Some(activity) = survey.advance(machine, work) else { return Progress::Working };
        self.running = None;
        Progress::Done(activity.map(Box::new))
    }
}

struct Survey {
    code: Rc<Code>,
    activity: Activity,

    is_in_launch: bool,
    has_ended: bool,
    /// For each resident slot, the places in `activity.blocks` of its block and the companions.
    residents: Vec<Range<usize>>,
}

impl Survey {
    /// `machine` must not have got to cycle `from` of the launch yet.
    fn new(machine: &Machine, launch: u32, Cycles { sm, from, count }: Cycles) -> Self {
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
        let mut survey = Self {
            code: machine.code.clone(),
            activity,
            is_in_launch: false,
            has_ended: false,
            residents: Vec::new(),
        };
        survey.join(machine);
        survey
    }

    /// Takes up the launch once it is running, with the blocks that are resident already.
    fn join(&mut self, machine: &Machine) {
        let Some(grid) = machine
            .grid()
            .filter(|grid| grid.launch().index == self.activity.launch && !self.is_in_launch)
        else {
            return;
        };
        let (launch, activity) = (grid.launch(), &mut self.activity);
        (activity.slots_per_sm, activity.warps_per_block) =
            (grid.slots_per_sm() as u32, launch.warps_per_block() as u32);
        (activity.block_count, activity.finished_before) =
            (launch.grid.volume(), grid.finished_blocks() + grid.overdue_blocks());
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
            self.activity.next_blocks = grid.waiting_blocks().take(32).collect();
        }
        let from = self.activity.from;
        let before = self.activity.blocks.extract_if(.., |block| block.end <= from).count();
        self.activity.finished_before += before as u64;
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

    fn add(&mut self, slot: usize, warp: usize, segment: Segment) {
        let activity = &mut self.activity;
        let (start, end) = (segment.start.max(activity.from), segment.end.min(activity.to));
        let row = slot % activity.slots_per_sm as usize * activity.warps_per_block as usize + warp;
        let segments = &mut activity.warps[row];
        match segments.last_mut() {
            _ if start >= end => {}
            Some(last)
                if (last.end, last.stall, last.line) == (start, segment.stall, segment.line) =>
            {
                last.end = end
            }
            _ => segments.push(Segment { start, end, ..segment }),
        }
    }

    fn issue(&mut self, slot: usize, warp: usize, issue: &Issue) {
        let line = self.code.line(issue.user_pc);
        let ready = issue.ready.cycle().max(issue.waiting_since).min(issue.cycle);
        let parts = [
            (issue.waiting_since, ready, Some(issue.ready.stall())),
            (ready, issue.cycle, Some(Stall::NotSelected)),
            (issue.cycle, issue.cycle + issue.busy, None),
        ];
        for (start, end, stall) in parts {
            self.add(slot, warp, Segment { start, end, stall, line });
        }
    }

    /// A wait is recorded when it ends, and these have not.
    fn add_open_waits(&mut self, grid: &Grid) {
        let sm = self.activity.timed_sm as usize;
        for block in grid.blocks().filter(|block| block.sm() == sm) {
            for (number, warp) in block.warps().iter().enumerate() {
                let Some(path) = warp.paths().active().next() else { continue };
                let (line, stall) = (
                    self.code.line(
                        grid.next_to_issue(warp).unwrap_or(warp.paths().user_pc(path, &self.code)),
                    ),
                    if warp.paths().can_run() { warp.ready().stall() } else { Stall::Barrier },
                );
                let end = if warp.paths().can_run() { warp.ready().cycle() } else { u64::MAX };
                self.add(
                    block.slot(),
                    number,
                    Segment { start: warp.waiting_since(), end, stall: Some(stall), line },
                );
                self.add(
                    block.slot(),
                    number,
                    Segment {
                        start: end,
                        end: grid.floor(),
                        stall: Some(Stall::NotSelected),
                        line,
                    },
                );
            }
        }
    }
}

impl Observer for Survey {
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
