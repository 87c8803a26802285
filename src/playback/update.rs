//! What the playback controls do.

use warpscope_sim::finding::WarpId;
use warpscope_watch::StepTarget;
use warpscope_workers::protocol::Request;

use super::Breakpoint;
use crate::action::PlaybackAction;
use crate::app::App;
use crate::editor::EditorCommand;

/// Played cycle by cycle at the normal pace, a launch takes about this many frames.
const FRAMES_PER_LAUNCH: f64 = 300.0;
const CYCLE_FRAME_MS: f64 = 60.0;
const WAIT_FOR_VIEW_MS: f64 = 15.0;
/// Steps that are shorter than one frame of the screen are not seen.
const SCREEN_FRAME_MS: f64 = 16.0;

impl App {
    pub fn playback(&mut self, action: PlaybackAction) {
        let step = self.wanted_step.unwrap_or(self.model.step());
        if !matches!(
            action,
            PlaybackAction::Tick | PlaybackAction::Visible(_) | PlaybackAction::Breakpoints(_)
        ) {
            self.model.editor.give(EditorCommand::Follow);
            self.model.playback.follows_file = true;
        }

        match action {
            PlaybackAction::Toggle if self.model.playback.is_playing => self.pause(),
            PlaybackAction::Toggle => self.play(),
            PlaybackAction::Pause => self.pause(),
            PlaybackAction::Tick => self.tick(),
            PlaybackAction::Step { backwards } => {
                self.step_from(step, if backwards { -1 } else { 1 })
            }
            PlaybackAction::NextEvent { backwards } => {
                self.stop_at(StepTarget::Event { from: step, backwards })
            }
            PlaybackAction::RunToLine(line) => {
                self.stop_at(StepTarget::Line { from: step, lines: vec![line], wraps: true })
            }
            PlaybackAction::Seek(StepTarget::Step(step)) => self.stop_at_step(step),
            PlaybackAction::Seek(target) => self.stop_at(target),
            PlaybackAction::Faster(by) => self.model.playback.change_speed(by),
            PlaybackAction::ByCycle(by_cycle) => {
                self.model.playback.cycle = by_cycle.then(|| self.model.shown_cycle())
            }
            PlaybackAction::Breakpoints(lines) => self.set_breakpoints(lines),
            PlaybackAction::Watch(warp) => self.watch(warp, self.moment_for(warp), 0),
            PlaybackAction::GoTo(side, moment) => {
                self.pause();
                self.watch(moment.warp, StepTarget::Instruction(moment.issued), side);
            }
            PlaybackAction::Visible(is_on_screen) => {
                self.is_on_screen = is_on_screen;
                self.schedule_tick();
            }
        }
    }

    /// Plays on, or from the start if the run is at its end.
    fn play(&mut self) {
        self.model.playback.is_playing = true;
        if !self.has_nothing_left_to_play() {
            self.tick();
        } else if self.model.playback.cycle.is_some() {
            self.seek(StepTarget::Cycle(0));
        } else {
            self.seek(StepTarget::Step(0));
        }
    }

    fn step_from(&mut self, step: u32, by: i32) {
        let target = if self.model.playback.cycle.is_some() {
            StepTarget::Cycle(self.model.shown_cycle().saturating_add_signed(by.into()))
        } else {
            let last = self.model.last_step();
            StepTarget::Step(step.min(last).saturating_add_signed(by).min(last))
        };
        self.stop_at(target);
    }

    /// `u32::MAX` stands for the end, which is that of the launch where playing goes on to there.
    fn stop_at_step(&mut self, step: u32) {
        let model = &self.model;
        let ends_with_launch =
            model.playback.cycle.is_some() || model.view_kind().plays_whole_launch;
        if step == u32::MAX && ends_with_launch {
            self.stop_at(StepTarget::Cycle(u64::MAX));
        } else {
            self.stop_at(StepTarget::Step(step.min(model.last_step())));
        }
    }

    fn set_breakpoints(&mut self, lines: Vec<u32>) {
        let file = self.model.scenario.open_file;
        let breakpoints = &mut self.model.program.breakpoints;
        breakpoints.retain(|breakpoint| breakpoint.file != file);
        breakpoints.extend(lines.into_iter().map(|line| Breakpoint { file, line }));
    }

    /// Within a launch, another warp is shown at the same time, or else at the same statement.
    fn moment_for(&self, warp: WarpId) -> StepTarget {
        let model = &self.model;
        let by_cycle = model.playback.cycle.is_some();
        match model.frame().filter(|frame| frame.watch.launch == warp.launch) {
            Some(frame) if by_cycle || frame.watch.block == warp.block => {
                StepTarget::Cycle(model.shown_cycle())
            }
            Some(frame) => StepTarget::Anchor(frame.anchor),
            None if by_cycle && model.is_at_end() => StepTarget::Cycle(u64::MAX),
            None => StepTarget::Step(0),
        }
    }

    fn watch(&mut self, warp: WarpId, at: StepTarget, side: usize) {
        self.start_seeking(&at);
        self.model.scenario.watch = warp;
        self.model.program.gpu.sm = None;
        self.send(Request::Watch { warp, at, side });
    }

    /// The moment on show is about to be left for `target`.
    pub fn start_seeking(&mut self, target: &StepTarget) {
        self.follows_frame_cycle = !matches!(target, StepTarget::Cycle(_));
        self.has_played_to_end = false;
        self.model.playback.is_seeking = true;
        self.wanted_step = None;
        self.play_timer = None;
        self.model.run.why = None;
        if let StepTarget::Cycle(cycle) = target
            && self.model.playback.cycle.is_some()
        {
            self.model.playback.cycle = Some(*cycle);
        }
    }

    pub fn pause(&mut self) {
        self.model.playback.is_playing = false;
        self.play_timer = None;
    }

    fn stop_at(&mut self, target: StepTarget) {
        self.pause();
        self.seek(target);
    }

    pub fn seek(&mut self, mut target: StepTarget) {
        if let StepTarget::Cycle(cycle) = &mut target {
            *cycle = self.model.cycle_count().min(*cycle);
            self.model.playback.previous_cycle = self.model.shown_cycle();
            self.model.playback.cycle = Some(*cycle);
        }
        self.start_seeking(&target);
        self.wanted_step = if let StepTarget::Step(step) = target { Some(step) } else { None };
        self.send(Request::Seek(target));
    }

    fn tick(&mut self) {
        // A view that is still being worked out would never catch up.
        if self.model.sides().any(|shown| shown.side.answers.is_waiting()) {
            self.play_timer = self.after(WAIT_FOR_VIEW_MS, PlaybackAction::Tick);
            return;
        }

        if self.goes_on_by_cycle() {
            self.model.playback.cycle = Some(self.model.shown_cycle());
        }
        self.seek(self.next_target());
    }

    /// Where playing goes next.
    fn next_target(&self) -> StepTarget {
        let model = &self.model;
        if let Some(cycle) = model.playback.cycle {
            let stride = model.cycle_count() as f64 / FRAMES_PER_LAUNCH * model.playback.pace();
            return StepTarget::Cycle(cycle.saturating_add(stride.max(1.0) as u64));
        }

        // At full speed, nobody is watching the steps between breakpoints.
        let breakpoints = &model.program.breakpoints;
        if model.playback.step_ms() < SCREEN_FRAME_MS && !breakpoints.is_empty() {
            let lines = breakpoints.iter().map(|breakpoint| breakpoint.line).collect();
            return StepTarget::Line { from: model.step(), lines, wraps: false };
        }
        StepTarget::Step(model.step() + 1)
    }

    /// Whether the watched warp has finished, and the open view plays the rest of its launch.
    fn goes_on_by_cycle(&self) -> bool {
        let model = &self.model;
        model.view_kind().plays_whole_launch && model.playback.cycle.is_none() && model.is_at_end()
    }

    fn has_nothing_left_to_play(&self) -> bool {
        self.model.is_at_end() && !self.goes_on_by_cycle()
    }

    /// While playing, asks for the next step once this one has been seen.
    pub fn schedule_tick(&mut self) {
        let has_frame = self.model.frame().is_some();
        if self.has_nothing_left_to_play() && has_frame && self.wanted_step.is_none() {
            self.has_played_to_end |= std::mem::take(&mut self.model.playback.is_playing);
        }

        let delay = if self.model.playback.cycle.is_some() {
            CYCLE_FRAME_MS / self.model.playback.pace().min(1.0)
        } else {
            self.model.playback.step_ms()
        };
        let is_due = self.model.playback.is_playing && self.is_on_screen && has_frame;
        self.play_timer = if is_due { self.after(delay, PlaybackAction::Tick) } else { None };
    }
}
