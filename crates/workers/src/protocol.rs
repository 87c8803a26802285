//! The messages between the page and its two workers.

use serde::{Deserialize, Serialize};
use warpscope_lang::assist::{LaunchForm, Offer};
use warpscope_scenario::lesson::{GradingShare, GradingTrial, IgnoredEdit, Lesson, Verdict};
use warpscope_scenario::nvcc::NvccAdvice;
use warpscope_scenario::scale_down::ScaledDown;
use warpscope_sim::config::{Config, File};
use warpscope_sim::finding::WarpId;
use warpscope_sim::input::DataFile;
use warpscope_sim::report::{FindingReport, Report};
use warpscope_watch::trials::{TrialOrder, TrialOutcome};
use warpscope_watch::view::Timeline;
use warpscope_watch::{Answer, Question, StepTarget};

/// From the page to a simulator.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Cancels whatever runs. There is one config, or two to compare.
    Run {
        id: u32,
        files: Vec<File>,
        configs: Vec<Config>,
        watch: WarpId,
        at: StepTarget,
        /// The launch form, if someone has changed it.
        form: Option<Box<LaunchForm>>,
    },
    /// `at` is looked for in one side, and the other follows to the same step.
    Watch {
        warp: WarpId,
        at: StepTarget,
        side: usize,
    },
    Seek(StepTarget),
    Ask {
        side: usize,
        question: Question,
    },
    ForgetQuestions,
    Stop,
    KeepGoing,
    /// For a worker of the pool: one run of a sweep or a proof, with a number for its answer.
    Try(u32, Box<TrialJob>),
}

/// A trial, with the program that it runs.
#[derive(Debug, Serialize, Deserialize)]
pub struct TrialJob {
    pub files: Vec<File>,
    pub form: Option<LaunchForm>,
    pub order: TrialOrder,
}

/// For the second worker. Each answer carries the number that its errand had.
#[derive(Debug, Serialize, Deserialize)]
pub enum Errand {
    /// Runs on the visitor's GPU.
    RunForReal(u32, Box<RealJob>),
    StopReal,
    OpenLesson(u32, LessonSource),
    /// Does a share of the work of checking an answer.
    Try(u32, ExerciseAnswer, GradingShare),
    /// Makes a verdict of the trials of all shares.
    Conclude(u32, ExerciseAnswer, Vec<GradingTrial>),
    /// Looks for edits that will not count.
    Review(ExerciseAnswer),
}

/// A learner's answer to be graded, with the lesson that it belongs to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExerciseAnswer {
    /// The lesson's files.
    pub files: Vec<File>,
    /// The exercise's place among the lesson's, counted from zero.
    pub exercise: usize,
    pub source: String,
}

/// Where a lesson's files come from.
#[derive(Debug, Serialize, Deserialize)]
pub enum LessonSource {
    Address(String),
    Files(Vec<File>),
}

/// A lesson that has been opened, with the files that it was made from.
#[derive(Debug, Serialize, Deserialize)]
pub struct LoadedLesson {
    pub lesson: Lesson,
    pub files: Vec<File>,
    /// For a lesson that has no address: the files that may be passed on, or why there are none.
    pub published: Option<Result<Vec<File>, String>>,
}

/// A program to run on the visitor's GPU.
#[derive(Debug, Serialize, Deserialize)]
pub struct RealJob {
    pub files: Vec<File>,
    pub form: Option<LaunchForm>,
    pub config: Config,
    pub in_float: bool,
    /// What the simulator has found so far.
    pub findings: Vec<FindingReport>,
}

/// From either worker to the page.
#[derive(Debug, Serialize, Deserialize)]
pub enum Response {
    Ready(Vec<BuiltinHelp>),
    ErrandsReady,
    /// `None` if the program does not build.
    Tried(u32, Option<Box<TrialOutcome>>),
    Lesson(u32, Result<LoadedLesson, String>),
    Trials(u32, Vec<GradingTrial>),
    /// An answer, and its edits that will not count.
    Review(String, Vec<IgnoredEdit>),
    Verdict(u32, Result<Verdict, String>),
    /// `side` is 1 for the second of two compared runs.
    Update {
        run: u32,
        side: usize,
        update: Box<RunUpdate>,
    },
}

/// News of one side of a run.
#[derive(Debug, Serialize, Deserialize)]
pub enum RunUpdate {
    /// How a kernel without `main` is launched.
    Form(Option<LaunchForm>),
    Refused(Report, Vec<Offer>),
    /// All updates from here on are about the new run.
    Started,
    Nvcc(NvccAdvice),
    /// What runs, how far it has got, and the results so far.
    Progress {
        text: String,
        share: Option<f32>,
        report: Report,
    },
    Report(Report),
    /// The program is too large or too slow, and would not be at this size.
    Smaller(ScaledDown),
    /// Comes with the last report.
    Written(Vec<WrittenFile>),
    /// Every side has sent its last report.
    Ended {
        can_go_on: bool,
    },
    Timeline(Timeline),
    Answer(Answer),
    /// The first step at which compared runs differ, and how.
    Difference(Option<(u32, String)>),
    Real(Report),
}

/// A file that the program has written.
#[derive(Debug, Serialize, Deserialize)]
pub struct WrittenFile {
    pub file: DataFile,
    /// The file as BMP, if it is a picture.
    pub picture: Option<Vec<u8>>,
}

/// The editor's help on one builtin.
#[derive(Debug, Serialize, Deserialize)]
pub struct BuiltinHelp {
    pub name: String,
    pub declaration: String,
    pub summary: String,
}
