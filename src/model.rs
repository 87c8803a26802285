//! All of the page's state.

use std::rc::Rc;

use warpscope_lang::assist::LaunchForm;
use warpscope_scenario::{Scenario, View};
use warpscope_sim::config::{Config, File};
use warpscope_sim::report::{FindingReport, LaunchReport};
use warpscope_watch::Cell;
use warpscope_watch::view::{Frame, Timeline};

use crate::browser::drafts::DraftEntry;
use crate::browser::embed::EmbedOptions;
use crate::document::BuildOutcome;
use crate::editor::EditorState;
use crate::gpu::GpuState;
use crate::layout::LayoutState;
use crate::lesson::OpenLesson;
use crate::lesson::course::LessonMark;
use crate::lesson::storage::KeptLesson;
use crate::playback::{Breakpoint, PlaybackState};
use crate::profile::PinnedRun;
use crate::real::RealState;
use crate::run::{RunStatus, ShownRun};
use crate::sweep::SweepState;
use crate::timeline::TimelineState;
use crate::view::ShownSide;

/// All of the page's state. State that ends together is one field here, and is replaced whole.
#[derive(Default)]
pub struct Model {
    /// All that a link holds.
    pub scenario: Scenario,
    pub program: ProgramState,
    pub build: BuildOutcome,
    /// The run on show. While the text has errors, it is that of the last text that had none.
    pub run: ShownRun,
    /// How far the run of the latest text has got.
    pub status: RunStatus,

    pub editor: EditorState,
    pub playback: PlaybackState,
    pub layout: LayoutState,
    pub notice: Option<String>,
    /// How this page is embedded, if it is.
    pub embed: Option<EmbedOptions>,
    /// The visitor's drafts, newest first.
    pub drafts: Vec<DraftEntry>,

    pub lesson: Option<OpenLesson>,
    pub is_loading_lesson: bool,
    /// The mark of each lesson of the course that has been begun, by its folder.
    pub lesson_marks: Vec<(&'static str, LessonMark)>,
    pub kept_lessons: Vec<KeptLesson>,
}

/// What outlasts edits, and ends when something else is opened.
#[derive(Default)]
pub struct ProgramState {
    /// The program is the example that a new visitor sees first.
    pub is_welcoming: bool,
    /// The note that came with a link. The scenario's own is for links that are made here.
    pub received_note: String,
    /// How a kernel without `main` is launched: a guess, with the changes in the scenario's form.
    pub form: Option<LaunchForm>,
    pub breakpoints: Vec<Breakpoint>,
    /// For some arrays, a cell that Memory keeps in view until the moment changes.
    pub array_windows: Vec<Cell>,
    pub gpu: GpuState,
    pub sweep: SweepState,
    pub timeline: TimelineState,
    pub pinned: Vec<PinnedRun>,
    pub real: RealState,
}

impl Model {
    /// The first file's text, with the launch form written as a `main`.
    pub fn first_file_with_main(&self) -> String {
        let text = self.scenario.files.first().map_or("", |file| &file.text);
        self.program.form.as_ref().map_or(text.into(), |form| form.complete(text))
    }

    pub fn frame(&self) -> Option<&Rc<Frame>> {
        self.run.sides[0].frame.as_ref()
    }

    pub fn timeline(&self) -> Option<&Timeline> {
        self.run.sides[0].timeline.as_deref()
    }

    pub fn findings(&self) -> &[FindingReport] {
        self.run.sides[0].findings()
    }

    /// Whether the run, or the one that it is compared with, has a finding.
    pub fn has_findings(&self) -> bool {
        self.sides().any(|shown| !shown.side.findings().is_empty())
    }

    pub fn launch(&self) -> Option<&LaunchReport> {
        self.run.sides[0].launch()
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
            form: self.scenario.form.clone().filter(|_| self.program.form.is_some()),
            cycle: self.playback.cycle.map(|_| self.shown_cycle()),
            steps_beyond: self.frame().map_or(0, |frame| self.step() - frame.step),
            ..self.scenario.clone()
        }
    }

    /// A prediction is open, so nothing may show what the run does.
    pub fn is_concealed(&self) -> bool {
        self.lesson.as_ref().is_some_and(|open| open.is_unanswered(open.step()))
    }

    pub fn mark(&self, folder: &str) -> Option<&LessonMark> {
        self.lesson_marks.iter().find(|(marked, _)| *marked == folder).map(|(_, mark)| mark)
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

    /// The open view. Only simulated runs can be compared, so Compare turns My GPU into Warp.
    pub fn view(&self) -> View {
        match self.scenario.view {
            View::Real if self.is_comparing() => View::Warp,
            view => view,
        }
    }

    pub fn shows(&self, view: View) -> bool {
        self.view() == view
    }

    pub fn side(&self, index: usize) -> ShownSide<'_> {
        ShownSide { model: self, index, side: &self.run.sides[index] }
    }

    /// The run, and the one that it is compared with, if there is one.
    pub fn sides(&self) -> impl Iterator<Item = ShownSide<'_>> {
        (0..1 + usize::from(self.is_comparing())).map(|index| self.side(index))
    }

    pub fn config(&self, side: usize) -> &Config {
        self.scenario.compare.as_ref().filter(|_| side == 1).unwrap_or(&self.scenario.config)
    }

    /// The picture is of an earlier text.
    pub fn is_stale(&self) -> bool {
        !self.build.diagnostics.is_empty() && self.frame().is_some()
    }

    /// The current step. Of two compared runs, one may have ended before it.
    pub fn step(&self) -> u32 {
        let frames = self.run.sides.iter().filter_map(|side| side.frame.as_ref());
        frames.map(|frame| frame.step).max().unwrap_or(0)
    }

    /// The last step that is known so far. Of two compared runs, it is the longer one's.
    pub fn last_step(&self) -> u32 {
        let timelines = self.run.sides.iter().filter_map(|side| side.timeline.as_ref());
        let steps = timelines.map(|timeline| timeline.steps).max().unwrap_or(0);
        steps.saturating_sub(1)
    }

    pub fn shown_cycle(&self) -> u64 {
        let chosen = self.playback.cycle.map(|cycle| cycle.min(self.cycle_count()));
        chosen.or(self.frame().map(|frame| frame.cycle)).unwrap_or(0)
    }

    pub fn cycle_count(&self) -> u64 {
        self.run.sides.iter().map(|side| side.cycle_count()).max().unwrap_or(0)
    }

    pub fn is_at_end(&self) -> bool {
        let is_last = match self.playback.cycle {
            Some(cycle) => cycle >= self.cycle_count(),
            None => self.step() >= self.last_step(),
        };
        is_last && self.timeline().is_some_and(|timeline| timeline.is_complete)
    }
}
