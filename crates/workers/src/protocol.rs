//! The messages between the page and its two workers.

use serde::{Deserialize, Serialize};
use warpscope_lang::assist::{Form, Offer};
use warpscope_scenario::lesson::{Lesson, Verdict};
use warpscope_scenario::nvcc::Advice;
use warpscope_sim::config::{Config, File};
use warpscope_sim::finding::WarpId;
use warpscope_sim::report::{FindingReport, Report};
use warpscope_watch::view::{Axis, Point, Timeline};
use warpscope_watch::{Answer, Question, Target};

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// Cancels whatever runs. There is one config, or two to compare.
    Run {
        id: u32,
        files: Vec<File>,
        configs: Vec<Config>,
        watch: WarpId,
        at: Target,
        /// The launch form, if someone has changed it.
        form: Option<Box<Form>>,
    },
    Watch(WarpId, Target),
    Seek(Target),
    /// Whether frames have memory in them, and from which cell of some arrays.
    ShowMemory(Option<Vec<(String, u32)>>),
    Ask {
        side: usize,
        question: Question,
    },
    Stop,
    KeepGoing,
    /// Looks for a seed under which this launch gives another result.
    Prove {
        launch: u32,
    },
    Sweep(Axis),
}

/// For the second worker. Each answer carries the number that its errand had.
#[derive(Debug, Serialize, Deserialize)]
pub enum Errand {
    /// Runs on the visitor's GPU.
    RunForReal(u32, Box<RealJob>),
    StopReal,
    OpenLesson(u32, LessonSource),
    /// A lesson's files, and an answer to its exercise.
    Grade(u32, Vec<File>, String),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum LessonSource {
    Address(String),
    Files(Vec<File>),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LoadedLesson {
    pub lesson: Lesson,
    pub files: Vec<File>,
    /// For a lesson that has no address: the files that may be passed on, or why there are none.
    pub published: Option<Result<Vec<File>, String>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RealJob {
    pub files: Vec<File>,
    pub form: Option<Form>,
    pub config: Config,
    pub in_float: bool,
    /// What the simulator has found so far.
    pub findings: Vec<FindingReport>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Response {
    Ready(Vec<Help>),
    ErrandsReady,
    Lesson(u32, Result<LoadedLesson, String>),
    Verdict(u32, Result<Verdict, String>),
    /// `side` is 1 for the second of two compared runs.
    Update {
        run: u32,
        side: usize,
        update: Box<Update>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Update {
    /// How a kernel without `main` is launched.
    Form(Option<Form>),
    Refused(Report, Vec<Offer>),
    Started,
    Nvcc(Advice),
    /// What runs, how far it has got, and the results so far.
    Progress(String, Option<f32>, Report),
    Report(Report),
    /// Every side has sent its last report.
    Ended {
        can_go_on: bool,
    },
    Timeline(Timeline),
    Answer(Answer),
    /// The first step at which compared runs differ, and how.
    Difference(Option<(u32, String)>),
    /// How many seeds were tried, and the one that differs with how it does.
    Proof(u64, Option<(u64, String)>),
    Point(Axis, Point),
    Real(Report),
}

/// The editor's help on one builtin.
#[derive(Debug, Serialize, Deserialize)]
pub struct Help {
    pub name: String,
    pub declaration: String,
    pub summary: String,
}
