//! Moving through time, and choosing the warp to watch.

use warpscope_sim::finding::WarpId;
use warpscope_watch::Target;
use warpscope_workers::protocol::Request;

use super::App;
use crate::action::Playback;
use crate::model::EditorCommand;

/// Played cycle by cycle at the normal pace, a launch takes about this many frames.
const FRAMES_PER_LAUNCH: f64 = 300.0;
const CYCLE_FRAME_MS: f64 = 60.0;

impl App {
    pub(super) fn playback(&mut self, action: Playback) {
        let step = self.wanted_step.unwrap_or(self.model.step());
        if !matches!(action, Playback::Tick | Playback::Visible(_) | Playback::Breakpoints(_)) {
            self.model.editor.give(EditorCommand::Follow);
        }
        match action {
            Playback::Toggle if self.model.is_playing => self.pause(),
            Playback::Toggle => {
                self.model.is_playing = true;
                match (self.model.is_at_end(), self.model.cycle) {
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
                let by_cycle = self
                    .model
                    .cycle
                    .map(|cycle| Target::Cycle(cycle.saturating_add_signed(by.into())));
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
            Playback::Seek(Target::Step(u32::MAX)) if self.model.cycle.is_some() => {
                self.stop_at(Target::Cycle(u64::MAX))
            }
            Playback::Seek(Target::Step(step)) => {
                self.stop_at(Target::Step(step.min(self.model.step_count().saturating_sub(1))))
            }
            Playback::Seek(target) => self.stop_at(target),
            Playback::Faster(by) => self.model.change_speed(by),
            Playback::ByCycle(by_cycle) => {
                self.model.cycle = by_cycle.then(|| self.model.shown_cycle())
            }
            Playback::Breakpoints(lines) => {
                let open_file = self.model.scenario.open_file;
                self.model.breakpoints.retain(|(file, _)| *file != open_file);
                self.model.breakpoints.extend(lines.iter().map(|line| (open_file, *line)));
            }
            Playback::Watch(warp) => {
                // Within a launch, show the other warp at the same time or else the same statement.
                let here = self.model.frame().filter(|frame| frame.watch.launch == warp.launch);
                let at = match here {
                    Some(frame)
                        if frame.watch.block == warp.block || self.model.cycle.is_some() =>
                    {
                        Target::Cycle(self.model.shown_cycle())
                    }
                    Some(frame) => Target::Anchor(frame.anchor),
                    None => Target::Step(0),
                };
                self.watch(warp, at);
            }
            Playback::GoTo(moment) => {
                self.pause();
                self.watch(moment.warp, Target::Instruction(moment.issued));
            }
            Playback::Visible(is_on_screen) => {
                self.is_on_screen = is_on_screen;
                self.schedule_tick();
            }
        }
    }

    fn watch(&mut self, warp: WarpId, at: Target) {
        self.follows_frame_cycle = !matches!(at, Target::Cycle(_));
        (
            self.model.scenario.watch,
            self.model.gpu.sm,
            self.model.why,
            self.wanted_step,
            self.play_timer,
        ) = (warp, None, None, None, None);
        self.send(Request::Watch(warp, at));
    }

    pub(super) fn pause(&mut self) {
        (self.model.is_playing, self.play_timer) = (false, None);
    }

    fn stop_at(&mut self, target: Target) {
        self.pause();
        self.seek(target);
    }

    pub(super) fn seek(&mut self, mut target: Target) {
        if let Target::Cycle(cycle) = &mut target {
            *cycle = self.model.cycle_count().min(*cycle);
            self.model.gpu.previous_cycle = self.model.shown_cycle();
            self.model.cycle = Some(*cycle);
        }
        self.follows_frame_cycle = !matches!(target, Target::Cycle(_));
        self.wanted_step = if let Target::Step(step) = target { Some(step) } else { None };
        self.send(Request::Seek(target));
    }

    fn tick(&mut self) {
        let model = &self.model;
        let stride =
            (model.cycle_count() as f64 / FRAMES_PER_LAUNCH * model.pace()).max(1.0) as u64;
        let from = model.step();
        self.seek(match model.cycle {
            Some(cycle) => Target::Cycle(cycle + stride),
            // At full speed, nobody is watching the steps in between.
            None if model.step_ms() < 16.0 && !model.breakpoints.is_empty() => {
                let lines = model.breakpoints.iter().map(|(_, line)| *line).collect();
                Target::Line { from, lines, wraps: false }
            }
            None => Target::Step(from + 1),
        });
    }

    /// While playing, asks for the next step once this one has been seen.
    pub(super) fn schedule_tick(&mut self) {
        if self.model.is_at_end() && self.model.frame().is_some() && self.wanted_step.is_none() {
            self.model.is_playing = false;
        }
        let delay = if self.model.cycle.is_some() {
            CYCLE_FRAME_MS / self.model.pace().min(1.0)
        } else {
            self.model.step_ms()
        };
        let is_due = self.model.is_playing && self.is_on_screen && self.model.frame().is_some();
        self.play_timer = self.after(delay, Playback::Tick).filter(|_| is_due);
    }
}
