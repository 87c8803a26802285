//! Pointing at things in a run: a lane, a cell, a wait, a race. A choice shows in every view.

pub mod cell;
pub mod look;
pub mod waiting;

use warpscope_sim::config::Hold;
use warpscope_sim::device::WaitChainEntry;
use warpscope_sim::finding::{Moment, WarpId};
use warpscope_watch::{Cell, Question};
use warpscope_workers::protocol::Request;

pub use self::look::LookAction;
use crate::action::{DocumentAction, PlaybackAction};
use crate::app::App;
use crate::layout::InfoTab;
use crate::proof::FindingId;

/// Something in a run has been pointed at. `side` tells in which of two compared runs.
#[derive(Clone)]
pub enum InspectAction {
    /// Choosing the chosen lane again lets go of it.
    Lane {
        side: usize,
        lane: u32,
    },
    /// Goes to a lane of some warp, at one of its instructions.
    Thread {
        side: usize,
        moment: Moment,
        lane: u32,
    },
    /// Asks what a warp of the watched block, or one of its lanes, is waiting for.
    Why {
        side: usize,
        warp: u32,
        lane: Option<u32>,
    },
    /// Asks why a block in the GPU view has no place on an SM yet.
    WhyQueued {
        side: usize,
        block: u64,
    },
    CloseWhy,
    Hold,
    Prove(FindingId),
    /// Fetches the Warp view's rows around a step.
    Rows {
        side: usize,
        middle: u32,
    },
    Cell(Option<Cell>),
    /// Shows the part of an array around this cell in Memory.
    ArrayWindow(Cell),
    Pin,
    Unpin,
}

impl App {
    pub fn inspect(&mut self, action: InspectAction) {
        let model = &mut self.model;
        match action {
            InspectAction::Lane { side, lane } => self.choose_lane(side, lane),
            InspectAction::Thread { side, moment, lane } => {
                model.scenario.lane = Some(lane);
                model.playback.cycle = None;
                self.playback(PlaybackAction::GoTo(side, moment));
            }
            InspectAction::Why { side, warp, lane } => {
                self.pause();
                self.send(Request::Ask { side, question: Question::Why { warp, lane } });
            }
            InspectAction::WhyQueued { side, block } => {
                let launch = model.run.sides[side].launch();
                model.run.why = launch.map(|launch| WaitChainEntry::for_room(launch, block));
                self.pause();
            }
            InspectAction::CloseWhy => model.run.why = None,
            InspectAction::Hold => self.hold(),
            InspectAction::Prove(finding) => self.prove(finding),
            InspectAction::Rows { side, middle } => self.ask_once(side, Question::Rows(middle)),
            InspectAction::Cell(cell) => {
                model.scenario.looks.cell.clone_from(&cell);
                model.scenario.looks.flow_row = None;
                if let Some(cell) = cell {
                    self.pause();
                    self.inspect(InspectAction::ArrayWindow(cell));
                }
            }
            InspectAction::ArrayWindow(cell) => {
                model.program.array_windows.retain(|window| window.array != cell.array);
                model.program.array_windows.push(cell);
            }
            InspectAction::Pin => model.pin(),
            InspectAction::Unpin => model.program.pinned.clear(),
        }
    }

    fn choose_lane(&mut self, side: usize, lane: u32) {
        let model = &mut self.model;
        model.run.why = None;
        if model.scenario.lane.take() == Some(lane) {
            return;
        }
        model.scenario.lane = Some(lane);
        model.layout.info_tab = InfoTab::Variables;
        model.layout.info_side = side;

        let groups = model.side(side).frame().map_or(&[][..], |frame| &frame.groups);
        if groups.iter().any(|group| !group.is_running && group.mask >> lane & 1 == 1) {
            let warp = model.scenario.watch.warp;
            self.inspect(InspectAction::Why { side, warp, lane: Some(lane) });
        }
    }

    /// Holds the watched warp where it is, and moves on to another one so that it can overtake.
    fn hold(&mut self) {
        let Some(frame) = self.model.frame() else { return };
        let Some(next) = frame.next else { return };

        let warp = frame.watch;
        let mut config = self.model.scenario.config.clone();
        config.holds.retain(|hold| hold.warp != warp);
        config.holds.push(Hold { warp, line: next.line, occurrence: next.occurrence });
        self.model.scenario.watch = match frame.block.warps.len() as u32 {
            1 => WarpId { block: u64::from(warp.block == 0), ..warp },
            warps => WarpId { warp: (warp.warp + 1) % warps, ..warp },
        };

        self.pause();
        self.document(DocumentAction::Configure(config));
    }
}
