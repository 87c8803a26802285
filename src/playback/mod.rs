//! Moving through time, and choosing the warp to watch.

pub mod picker;
pub mod transport;
mod update;

use warpscope_sim::finding::{Moment, WarpId};
use warpscope_watch::StepTarget;

/// Multiples of the normal pace.
pub const SPEEDS: [f64; 7] = [0.25, 0.5, 1.0, 2.0, 4.0, 16.0, 64.0];
/// The index of the normal pace in [`SPEEDS`].
const NORMAL_SPEED: i32 = 2;
/// How long a step is on show at the normal pace.
const STEP_MS: f64 = 1000.0;
/// While playing, the move to a step takes this share of the step's time, up to a limit.
const MOVING_SHARE: f64 = 0.55;
const LONGEST_MOTION_MS: f64 = 700.0;
/// How long the move takes when someone steps by hand.
const MANUAL_MOTION_MS: f64 = 380.0;

/// A line at which playing stops.
#[derive(PartialEq)]
pub struct Breakpoint {
    /// The index of the line's file.
    pub file: usize,
    pub line: u32,
}

/// Whether and how fast the run plays, and by which unit.
#[derive(Default)]
pub struct PlaybackState {
    pub is_playing: bool,
    /// Another moment has been asked for, and has not arrived.
    pub is_seeking: bool,
    /// Steps up or down [`SPEEDS`] from the normal pace.
    speed: i32,
    /// The cycle on show, while the scrubber counts cycles rather than statements.
    pub cycle: Option<u64>,
    /// The cycle shown before this one, which pictures move from.
    pub previous_cycle: u64,
    /// The editor turns to the file of each step, until someone types or picks a file.
    pub follows_file: bool,
}

/// A move in time, or to another warp.
#[derive(Clone)]
pub enum PlaybackAction {
    Toggle,
    Pause,
    Tick,
    /// Steps by a statement or a cycle, whichever is the unit.
    Step {
        backwards: bool,
    },
    NextEvent {
        backwards: bool,
    },
    RunToLine(u32),
    Seek(StepTarget),
    Faster(i32),
    ByCycle(bool),
    /// Sets the lines of the open file that have a breakpoint.
    Breakpoints(Vec<u32>),
    Watch(WarpId),
    /// Goes to a moment of the run on this side.
    GoTo(usize, Moment),
    /// Whether any of an embed is on screen.
    Visible(bool),
}

impl PlaybackState {
    pub fn pace(&self) -> f64 {
        SPEEDS[(NORMAL_SPEED + self.speed) as usize]
    }

    pub fn change_speed(&mut self, by: i32) {
        self.speed =
            (NORMAL_SPEED + self.speed + by).clamp(0, SPEEDS.len() as i32 - 1) - NORMAL_SPEED;
    }

    pub fn step_ms(&self) -> f64 {
        STEP_MS / self.pace()
    }

    /// How long the move from one step to the next takes.
    pub fn motion_ms(&self) -> f64 {
        if self.is_playing {
            (MOVING_SHARE * self.step_ms()).min(LONGEST_MOTION_MS)
        } else {
            MANUAL_MOTION_MS
        }
    }

    /// A screen reader reads out what each step does, except while they go by too fast for that.
    pub fn aria_live(&self) -> &'static str {
        if self.is_playing { "off" } else { "polite" }
    }
}
