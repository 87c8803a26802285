//! What the playback controls do.

use warpscope_sim::finding::WarpId;
use warpscope_watch::Target;
use warpscope_workers::protocol::Request;

use crate::action::Playback;
use crate::app::App;
use crate::editor::EditorCommand;

/// Played cycle by cycle at the normal pace, a launch takes about this many frames.
const FRAMES_PER_LAUNCH: f64 = 300.0;
const CYCLE_FRAME_MS: f64 = 60.0;
const WAIT_FOR_VIEW_MS: f64 = 15.0;

impl App {
    pub fn playback(&mut self, action: Playback) {
        let step = self.wanted_step.unwrap_or(self.model.step());
        if !matches!(action, Playback::Tick | Playback::Visible(_) | Playback::Breakpoints(_)) {
            self.model.editor.give(EditorCommand::Follow);
            self.model.playback.follows_file = true;
        }
        match action {
            Playback::Toggle if self.model.playback.is_playing => self.pause(),
            Playback::Toggle => {
                self.model.playback.is_playing = true;
                match (
                    self.model.is_at_end() && !self.goes_on_by_cycle(),
                    self.model.playback.cycle,
                ) {
                    (true, Some(_)) => self.seek(Target::Cycle(0)),
                    (true, None) => self.seek(Target::Step(0)),
                    (false, _) => self.tick(),
                }
            }
            Playback::Pause => self.pause(),
            Playback::Tick => self.tick(),
            Playback::Step { backwards } => {
                let (by, last) =
                    (if backwards { -1 } else { 1 }, self.model.step_count().saturating_sub(1));
                let next_cycle = self.model.shown_cycle().saturating_add_signed(by.into());
                let by_cycle = self.model.playback.cycle.map(|_| Target::Cycle(next_cycle));
                self.stop_at(
                    by_cycle.unwrap_or(Target::Step(
                        step.min(last).saturating_add_signed(by).min(last),
                    )),
                );
            }
            Playback::NextEvent { backwards } => {
                self.stop_at(Target::Event { from: step, backwards })
            }
            Playback::RunToLine(line) => {
                self.stop_at(Target::Line { from: step, lines: vec![line], wraps: true })
            }
            Playback::Seek(Target::Step(u32::MAX))
                if self.model.playback.cycle.is_some()
                    || self.model.view_kind().plays_whole_launch =>
            {
                self.stop_at(Target::Cycle(u64::MAX))
            }
            Playback::Seek(Target::Step(step)) => {
                self.stop_at(Target::Step(step.min(self.model.step_count().saturating_sub(1))))
            }
            Playback::Seek(target) => self.stop_at(target),
            Playback::Faster(by) => self.model.playback.change_speed(by),
            Playback::ByCycle(by_cycle) => {
                self.model.playback.cycle = by_cycle.then(|| self.model.shown_cycle())
            }
            Playback::Breakpoints(lines) => {
                let open_file = self.model.scenario.open_file;
                self.model.program.breakpoints.retain(|(file, _)| *file != open_file);
                self.model.program.breakpoints.extend(lines.iter().map(|line| (open_file, *line)));
            }
            Playback::Watch(warp) => {
                // Within a launch, show the other warp at the same time or else the same statement.
                let here = self.model.frame().filter(|frame| frame.watch.launch == warp.launch);
                let at = match here {
                    Some(frame)
                        if frame.watch.block == warp.block
                            || self.model.playback.cycle.is_some() =>
                    {
                        Target::Cycle(self.model.shown_cycle())
                    }
                    Some(frame) => Target::Anchor(frame.anchor),
                    None if self.model.playback.cycle.is_some() && self.model.is_at_end() => {
                        Target::Cycle(u64::MAX)
                    }
                    None => Target::Step(0),
                };
                self.watch(warp, at, 0);
            }
            Playback::GoTo(side, moment) => {
                self.pause();
                self.watch(moment.warp, Target::Instruction(moment.issued), side);
            }
            Playback::Visible(is_on_screen) => {
                self.is_on_screen = is_on_screen;
                self.schedule_tick();
            }
        }
    }

    fn watch(&mut self, warp: WarpId, at: Target, side: usize) {
        self.start_seeking(&at);
        self.model.scenario.watch = warp;
        self.model.program.gpu.sm = None;
        self.send(Request::Watch { warp, at, side });
    }

    /// The moment on show is about to be left for `target`.
    pub fn start_seeking(&mut self, target: &Target) {
        self.follows_frame_cycle = !matches!(target, Target::Cycle(_));
        self.has_played_to_end = false;
        self.model.playback.is_seeking = true;
        self.wanted_step = None;
        self.play_timer = None;
        self.model.run.why = None;
        if let (Target::Cycle(cycle), Some(_)) = (target, self.model.playback.cycle) {
            self.model.playback.cycle = Some(*cycle);
        }
    }

    pub fn pause(&mut self) {
        self.model.playback.is_playing = false;
        self.play_timer = None;
    }

    fn stop_at(&mut self, target: Target) {
        self.pause();
        self.seek(target);
    }

    pub fn seek(&mut self, mut target: Target) {
        if let Target::Cycle(cycle) = &mut target {
            *cycle = self.model.cycle_count().min(*cycle);
            self.model.playback.previous_cycle = self.model.shown_cycle();
            self.model.playback.cycle = Some(*cycle);
        }
        self.start_seeking(&target);
        self.wanted_step = if let Target::Step(step) = target { Some(step) } else { None };
        self.send(Request::Seek(target));
    }

    fn tick(&mut self) {
        // A view that is still being worked out would never catch up.
        if self.model.sides().any(|shown| shown.side.answers.is_waiting()) {
            self.play_timer = self.after(WAIT_FOR_VIEW_MS, Playback::Tick);
            return;
        }
        if self.goes_on_by_cycle() {
            self.model.playback.cycle = Some(self.model.shown_cycle());
        }
        let model = &self.model;
        let stride = (model.cycle_count() as f64 / FRAMES_PER_LAUNCH * model.playback.pace())
            .max(1.0) as u64;
        let from = model.step();
        self.seek(match model.playback.cycle {
            Some(cycle) => Target::Cycle(cycle.saturating_add(stride)),
            // At full speed, nobody is watching the steps in between.
            None if model.playback.step_ms() < 16.0 && !model.program.breakpoints.is_empty() => {
                let lines = model.program.breakpoints.iter().map(|(_, line)| *line).collect();
                Target::Line { from, lines, wraps: false }
            }
            None => Target::Step(from + 1),
        });
    }

    /// Whether the watched warp has finished, and the open view plays the rest of its launch.
    fn goes_on_by_cycle(&self) -> bool {
        let model = &self.model;
        model.view_kind().plays_whole_launch && model.playback.cycle.is_none() && model.is_at_end()
    }

    /// While playing, asks for the next step once this one has been seen.
    pub fn schedule_tick(&mut self) {
        let is_at_end = self.model.is_at_end() && !self.goes_on_by_cycle();
        if is_at_end && self.model.frame().is_some() && self.wanted_step.is_none() {
            self.has_played_to_end |= std::mem::take(&mut self.model.playback.is_playing);
        }
        let delay = if self.model.playback.cycle.is_some() {
            CYCLE_FRAME_MS / self.model.playback.pace().min(1.0)
        } else {
            self.model.playback.step_ms()
        };
        let is_due =
            self.model.playback.is_playing && self.is_on_screen && self.model.frame().is_some();
        self.play_timer = self.after(delay, Playback::Tick).filter(|_| is_due);
    }
}
