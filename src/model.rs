//! All of the page's state.

use std::rc::Rc;

use warpscope_lang::assist::{Form, Offer};
pub use warpscope_scenario::lesson::Tab as InfoTab;
use warpscope_scenario::nvcc::Advice;
use warpscope_scenario::{Scenario, View};
use warpscope_sim::check::LineCost;
use warpscope_sim::config::File;
use warpscope_sim::device::Waiting;
use warpscope_sim::report::{DiagnosticReport, FindingReport, LaunchReport, Report, Timing};
use warpscope_watch::Cell;
use warpscope_watch::view::{Activity, Axis, Frame, Point, Rows, Timeline};

use crate::browser::drafts::DraftEntry;
use crate::browser::embed::{EmbedOptions, Pane};
use crate::browser::lessons::KeptLesson;
use crate::course::OpenLesson;

/// Multiples of the normal pace.
pub const SPEEDS: [f64; 7] = [0.25, 0.5, 1.0, 2.0, 4.0, 16.0, 64.0];
const NORMAL_SPEED: i32 = 2;
const STEP_MS: f64 = 1000.0;

#[derive(Default)]
pub struct Model {
    pub scenario: Scenario,
    /// The note that came with a link. The scenario's own is for links that are made here.
    pub received_note: String,
    pub editor: EditorState,

    pub status: RunStatus,
    pub diagnostics: Vec<DiagnosticReport>,
    pub offers: Vec<Offer>,
    pub nvcc: Advice,
    /// How a kernel without `main` is launched: the guess, with the changes in the scenario's form.
    pub form: Option<Form>,
    pub lesson: Option<OpenLesson>,
    pub is_loading_lesson: bool,
    /// For each lesson of the course that has been begun, whether it is done.
    pub course: Vec<Option<bool>>,
    pub kept_lessons: Vec<KeptLesson>,
    /// The run, and the one that it is compared with.
    pub sides: [Side; 2],
    pub difference: Option<(u32, String)>,

    pub is_playing: bool,
    /// Steps up or down [`SPEEDS`] from the normal pace.
    pub speed: i32,
    /// The cycle on show, while the scrubber counts cycles rather than statements.
    pub cycle: Option<u64>,
    /// Each is a file's index and a line.
    pub breakpoints: Vec<(usize, u32)>,

    pub why: Option<Vec<Waiting>>,
    pub proof: ProofStatus,
    pub gpu: GpuState,
    pub array_windows: Vec<(String, u32)>,
    pub cell: Option<(Cell, String)>,
    pub profile: Rc<Vec<LineCost>>,
    pub pinned: Option<(LaunchReport, Rc<Vec<LineCost>>)>,

    pub real: RealState,

    pub info_tab: InfoTab,
    pub theme: Theme,
    pub is_presenting: bool,
    pub dialog: Option<Dialog>,
    pub notice: Option<String>,
    /// How this page is embedded, if it is.
    pub embed: Option<EmbedOptions>,
    /// The choices in the Embed dialog.
    pub embed_draft: Rc<EmbedOptions>,
    /// The window's width and height, and the pane in front if an embed has no room for all.
    pub window: (u32, u32),
    pub front_pane: Option<Pane>,
    /// Newest first.
    pub drafts: Vec<DraftEntry>,
    pub renamed_draft: Option<u64>,
}

#[derive(Default)]
pub struct EditorState {
    /// Goes up when the files are replaced from outside, which also ends their undo history.
    pub revision: u32,
    /// The editor's help, as JSON.
    pub builtins: Rc<str>,
    /// The last command, and a count so that the same one can be given again.
    pub command: (Option<EditorCommand>, u32),
    pub can_undo: bool,
    pub can_redo: bool,
}

#[derive(Clone, PartialEq)]
pub enum EditorCommand {
    /// Takes this text as an edit.
    Rewrite(Rc<str>),
    Reveal(u32),
    /// Keeps the current line in sight again, which stops while someone types.
    Follow,
    Focus,
    Undo,
    Redo,
}

impl EditorState {
    pub fn give(&mut self, command: EditorCommand) {
        self.command = (Some(command), self.command.1 + 1);
    }
}

#[derive(Clone, Default, PartialEq)]
pub enum RunStatus {
    /// Nothing has been run, and nothing will be until someone asks.
    #[default]
    Waiting,
    Starting,
    Computing(String, Option<f32>),
    Ended {
        can_go_on: bool,
    },
    Refused,
}

#[derive(Default)]
pub struct Side {
    pub timeline: Option<Rc<Timeline>>,
    pub frame: Option<Rc<Frame>>,
    /// Rows fetched by scrolling away from the frame's own.
    pub rows: Rc<Rows>,
    pub report: Option<Rc<Report>>,
    /// The frame follows straight on from the last one, so the change can be animated.
    pub has_stepped: bool,
}

#[derive(Clone, Default, PartialEq)]
pub enum ProofStatus {
    #[default]
    NotTried,
    Searching,
    Found(String),
    NotFound(u64),
}

#[derive(Default)]
pub struct GpuState {
    pub activity: Option<Rc<Activity>>,
    /// The chosen SM. Without one, it is the watched block's.
    pub sm: Option<u32>,
    /// Doublings of the number of cycles on show.
    pub zoom: i32,
    /// The cycle shown before this one, which blocks move from.
    pub previous_cycle: u64,
    pub axis: Option<Axis>,
    /// `None` until the sweep has been started.
    pub points: Option<Rc<Vec<Point>>>,
    pub plots_scheduler_use: bool,
}

/// The run on the visitor's own GPU.
#[derive(Default)]
pub struct RealState {
    pub is_running: bool,
    pub report: Option<Report>,
    /// The times of the run before, to compare with.
    pub earlier: Vec<Timing>,
}

impl RealState {
    pub fn clear(&mut self) {
        self.is_running = false;
        let real = self.report.take().and_then(|report| report.webgpu);
        if let Some(real) = real.filter(|real| !real.timings.is_empty()) {
            self.earlier = real.timings;
        }
    }
}

#[derive(
    Clone, Copy, Default, PartialEq, strum::EnumString, strum::Display, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Theme {
    #[default]
    Auto,
    Light,
    Dark,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Dialog {
    Share,
    Embed,
    Help,
    HandIn,
}

impl Model {
    /// The first file's text, with the launch form written as a `main`.
    pub fn first_file_with_main(&self) -> String {
        let text = self.scenario.files.first().map_or("", |file| &file.text);
        self.form.as_ref().map_or(text.into(), |form| form.complete(text))
    }

    pub fn frame(&self) -> Option<&Rc<Frame>> {
        self.sides[0].frame.as_ref()
    }

    pub fn timeline(&self) -> Option<&Timeline> {
        self.sides[0].timeline.as_deref()
    }

    pub fn findings(&self) -> &[FindingReport] {
        self.sides[0].report.as_ref().map_or(&[], |report| &report.findings)
    }

    pub fn launch(&self) -> Option<&LaunchReport> {
        self.sides[0].report.as_ref()?.launches.get(self.timeline()?.watch.launch as usize)
    }

    pub fn file(&self) -> Option<&File> {
        self.scenario.files.get(self.scenario.open_file)
    }

    /// The index of the file that a step is in.
    pub fn file_of(&self, frame: &Frame) -> Option<usize> {
        self.scenario.files.iter().position(|file| file.name == frame.file)
    }

    /// The program and its settings, without the moment.
    pub fn as_draft(&self) -> Scenario {
        Scenario { moment: None, note: String::new(), ..self.scenario.clone() }
    }

    /// All that is on screen, for a link.
    pub fn as_shown(&self) -> Scenario {
        Scenario {
            form: self.scenario.form.clone().filter(|_| self.form.is_some()),
            cycle: self.cycle,
            steps_beyond: self.frame().map_or(0, |frame| self.step() - frame.step),
            ..self.scenario.clone()
        }
    }

    /// A prediction is open, so nothing may show what the run does.
    pub fn is_concealed(&self) -> bool {
        self.lesson.as_ref().is_some_and(|open| open.is_unanswered(open.step()))
    }

    pub fn is_in_exercise(&self) -> bool {
        self.lesson.as_ref().is_some_and(OpenLesson::is_in_exercise)
    }

    pub fn is_read_only(&self) -> bool {
        self.embed.as_ref().is_some_and(|embed| embed.is_read_only)
            || self.lesson.as_ref().is_some_and(|open| open.is_replaying)
    }

    pub fn is_comparing(&self) -> bool {
        self.scenario.compare.is_some()
    }

    pub fn shows(&self, view: View) -> bool {
        self.scenario.view == view && !self.is_comparing()
    }

    /// The picture is of an earlier text.
    pub fn is_stale(&self) -> bool {
        !self.diagnostics.is_empty() && self.frame().is_some()
    }

    /// The current step. Of two compared runs, one may have ended before it.
    pub fn step(&self) -> u32 {
        self.sides
            .iter()
            .filter_map(|side| side.frame.as_ref())
            .map(|frame| frame.step)
            .max()
            .unwrap_or(0)
    }

    pub fn step_count(&self) -> u32 {
        self.sides
            .iter()
            .filter_map(|side| side.timeline.as_ref())
            .map(|timeline| timeline.steps)
            .max()
            .unwrap_or(0)
    }

    pub fn shown_cycle(&self) -> u64 {
        self.cycle.or(self.frame().map(|frame| frame.cycle)).unwrap_or(0)
    }

    pub fn cycle_count(&self) -> u64 {
        self.timeline()
            .and_then(|timeline| timeline.launch.as_ref())
            .map_or(0, |launch| launch.cycles)
    }

    pub fn is_at_end(&self) -> bool {
        let is_last = self
            .cycle
            .map_or(self.step() + 1 >= self.step_count(), |cycle| cycle >= self.cycle_count());
        is_last && self.timeline().is_some_and(|timeline| timeline.is_complete)
    }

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
        if self.is_playing { (0.55 * self.step_ms()).min(700.0) } else { 380.0 }
    }
}
