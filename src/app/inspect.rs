//! Questions about the run: waits, races, the GPU's activity, memory and the profile.

use warpscope_scenario::View;
use warpscope_sim::config::Hold;
use warpscope_sim::device::Waiting;
use warpscope_sim::finding::WarpId;
use warpscope_watch::Question;
use warpscope_watch::view::Axis;
use warpscope_workers::protocol::Request;

use super::App;
use crate::action::{Document, Inspect};
use crate::model::{InfoTab, ProofStatus, RunStatus};

/// A sweep starts by itself if the whole run has no more warp instructions than this.
const QUICK_RUN: u64 = 400_000;
/// The cycles of the GPU view's timeline before zooming.
const TIMELINE_CYCLES: u64 = 1200;

impl App {
    pub(super) fn inspect(&mut self, action: Inspect) {
        let model = &mut self.model;
        match action {
            Inspect::Lane(lane) if model.scenario.lane == Some(lane) => {
                (model.scenario.lane, model.why) = (None, None)
            }
            Inspect::Lane(lane) => {
                (model.scenario.lane, model.info_tab, model.why) =
                    (Some(lane), InfoTab::Variables, None);
                if model.frame().is_some_and(|frame| {
                    frame.groups.iter().any(|it| !it.is_running && it.mask >> lane & 1 == 1)
                }) {
                    self.inspect(Inspect::Why {
                        warp: self.model.scenario.watch.warp,
                        lane: Some(lane),
                    });
                }
            }
            Inspect::Why { warp, lane } => {
                self.pause();
                self.ask(Question::Why { warp, lane });
            }
            Inspect::WhyQueued(block) => {
                model.why = model.launch().map(|launch| Waiting::for_room(launch, block));
                self.pause();
            }
            Inspect::CloseWhy => model.why = None,
            Inspect::Hold => self.hold(),
            Inspect::Prove(launch) => {
                model.proof = ProofStatus::Searching;
                self.send(Request::Prove { launch });
            }
            Inspect::Rows { side, middle } => {
                if self.asked_rows.replace((side, middle)) != Some((side, middle)) {
                    self.send(Request::Ask { side, question: Question::Rows { middle } });
                }
            }
            Inspect::Sm(sm) => model.gpu.sm = Some(sm),
            Inspect::Zoom(by) => model.gpu.zoom = (model.gpu.zoom + by).clamp(-5, 3),
            Inspect::Sweep(axis) => {
                (model.gpu.axis, model.gpu.points) = (Some(axis), Some(Default::default()));
                self.send(Request::Sweep(axis));
            }
            Inspect::PlotSchedulerUse(plots) => model.gpu.plots_scheduler_use = plots,
            Inspect::Cell(None) => model.cell = None,
            Inspect::Cell(Some(cell)) => {
                let mut arrays =
                    model.frame().into_iter().flat_map(|it| &it.memory).flat_map(|it| &it.arrays);
                let is_shown = arrays.any(|array| {
                    let window = array.first..array.first + array.cells.len() as u32;
                    array.name == cell.array && window.contains(&cell.index)
                });
                model.cell = Some((cell.clone(), "Looking for its writer…".into()));
                self.pause();
                if !is_shown {
                    self.inspect(Inspect::ArrayWindow(cell.array.clone(), cell.index));
                }
                self.ask(Question::Writer(cell));
            }
            Inspect::ArrayWindow(name, first) => {
                model.array_windows.retain(|window| window.0 != name);
                model.array_windows.push((name, first));
                self.show_view();
            }
            Inspect::Pin(pins) => {
                model.pinned = model
                    .launch()
                    .filter(|_| pins)
                    .map(|launch| (launch.clone(), model.profile.clone()))
            }
        }
    }

    /// Holds the watched warp where it is, and moves on to another one so that it can overtake.
    fn hold(&mut self) {
        let Some((frame, next)) = self.model.frame().and_then(|frame| Some((frame, frame.next?)))
        else {
            return;
        };
        let (mut config, warp) = (self.model.scenario.config.clone(), frame.watch);
        config.holds.retain(|hold| hold.warp != warp);
        config.holds.push(Hold { warp, line: next.line, occurrence: next.occurrence });
        self.model.scenario.watch = match frame.block.warps.len() as u32 {
            1 => WarpId { block: u64::from(warp.block == 0), ..warp },
            warps => WarpId { warp: (warp.warp + 1) % warps, ..warp },
        };
        self.pause();
        self.document(Document::Configure(config));
    }

    /// Tells the worker what the open view needs.
    pub(super) fn show_view(&mut self) {
        let windows = self.model.shows(View::Memory).then(|| self.model.array_windows.clone());
        let is_wanted = windows.is_some();
        self.send(Request::ShowMemory(windows));
        if is_wanted {
            self.refresh_frame();
        }
    }

    /// Fetches what the open view shows of the watched launch as a whole.
    pub(super) fn refresh_launch(&mut self) {
        let model = &self.model;
        if model.shows(View::Profile) {
            self.ask(Question::Profile);
        } else if model.shows(View::Gpu) {
            let launches = model.sides[0].report.iter().flat_map(|report| &report.launches);
            let is_quick =
                launches.map(|launch| launch.counters.warp_instructions).sum::<u64>() < QUICK_RUN;
            if is_quick && matches!(model.status, RunStatus::Ended { can_go_on: false }) {
                self.inspect(Inspect::Sweep(model.gpu.axis.unwrap_or(Axis::ResidentWarps)));
            } else {
                self.model.gpu.points = None;
            }
        }
    }

    /// Keeps the GPU view's stretch of cycles around the one on show.
    pub(super) fn fetch_activity(&mut self) {
        let model = &self.model;
        let Some(frame) =
            model.frame().filter(|_| model.shows(View::Gpu) && model.status != RunStatus::Starting)
        else {
            return;
        };
        let whole = model.cycle_count() + 1;
        let cycles = ((TIMELINE_CYCLES.min(whole) as f64 * 2f64.powi(model.gpu.zoom)) as u64)
            .clamp(8.min(whole), whole);
        // Stretches are equal, so that the last one is not mostly empty.
        let cycles = if matches!(model.status, RunStatus::Ended { .. }) {
            whole.div_ceil(whole.div_ceil(cycles))
        } else {
            cycles
        };
        let question = Question::Activity {
            launch: frame.watch.launch,
            sm: model.gpu.sm.unwrap_or(frame.sm),
            from: model.shown_cycle() / cycles * cycles,
            cycles,
        };
        if self.asked_activity.replace(question.clone()).as_ref() != Some(&question) {
            self.ask(question);
        }
    }
}
