//! Questions about a run. Each is answered by a job, which may take a replay and works in slices.

mod activity;
mod writer;

use serde::{Deserialize, Serialize};
use warpscope_sim::check::LineCost;
use warpscope_sim::device::Waiting;

use self::activity::ActivityJob;
pub use self::activity::Cycles;
use self::writer::WriterJob;
use crate::Session;
use crate::looks::Cell;
use crate::view::{Activity, Frame, MemoryView, Rows, Writer};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Question {
    /// The steps around this one.
    Rows(u32),
    /// Why a lane of the watched block waits. `None` takes any of the warp's.
    Why {
        warp: u32,
        lane: Option<u32>,
    },
    Profile,
    /// What the GPU does during some cycles of the watched launch.
    Activity(Cycles),
    /// The kernel's arrays, some of them from a chosen cell on, and this step's accesses.
    Memory(Vec<Cell>),
    Writer(Cell),
}

/// Each question gets one, unless another of its topic takes its place first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    /// The answer to a seek.
    Frame(Box<Frame>),
    Rows(Rows),
    Why(Vec<Waiting>),
    Profile(Vec<LineCost>),
    Activity(Option<Box<Activity>>),
    Memory(Option<MemoryView>),
    Writer(Option<Writer>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Frame,
    Rows,
    Why,
    Profile,
    Activity,
    Memory,
    Writer,
}

/// What makes an answer out of date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    Moment,
    /// The run gets further.
    Report,
    /// Another warp is watched.
    Watch,
}

impl Question {
    pub fn topic(&self) -> Topic {
        match self {
            Self::Rows(_) => Topic::Rows,
            Self::Why { .. } => Topic::Why,
            Self::Profile => Topic::Profile,
            Self::Activity(_) => Topic::Activity,
            Self::Memory(_) => Topic::Memory,
            Self::Writer(_) => Topic::Writer,
        }
    }
}

impl Answer {
    pub fn topic(&self) -> Topic {
        match self {
            Self::Frame(_) => Topic::Frame,
            Self::Rows(_) => Topic::Rows,
            Self::Why(_) => Topic::Why,
            Self::Profile(_) => Topic::Profile,
            Self::Activity(_) => Topic::Activity,
            Self::Memory(_) => Topic::Memory,
            Self::Writer(_) => Topic::Writer,
        }
    }
}

impl Topic {
    pub fn lifetime(self) -> Lifetime {
        match self {
            Self::Frame | Self::Why | Self::Memory | Self::Writer => Lifetime::Moment,
            Self::Profile => Lifetime::Report,
            Self::Rows | Self::Activity => Lifetime::Watch,
        }
    }
}

/// How far a slice of work has got a job.
pub enum Progress<T> {
    Working,
    /// The first run has to get further first.
    Waiting,
    Done(T),
}

impl<T> Progress<T> {
    fn map<U>(self, wrap: impl FnOnce(T) -> U) -> Progress<U> {
        match self {
            Self::Working => Progress::Working,
            Self::Waiting => Progress::Waiting,
            Self::Done(answer) => Progress::Done(wrap(answer)),
        }
    }
}

/// A job outlives its answer, so that it can reuse its replay for the next question.
trait Job {
    type Question;
    type Answer;

    fn advance(
        &mut self,
        question: &Self::Question,
        session: &Session,
        work: u64,
    ) -> Progress<Option<Self::Answer>>;
}

/// They are all about the watched warp, and are replaced with it.
#[derive(Default)]
pub struct Jobs {
    activity: ActivityJob,
    writer: WriterJob,
}

impl Jobs {
    pub fn advance(
        &mut self,
        question: &Question,
        session: &Session,
        work: u64,
    ) -> Progress<Answer> {
        let code = &session.machine().code;
        Progress::Done(match question {
            Question::Activity(cycles) => {
                return self.activity.advance(cycles, session, work).map(Answer::Activity);
            }
            Question::Writer(cell) => {
                return self.writer.advance(cell, session, work).map(Answer::Writer);
            }
            Question::Rows(middle) => {
                Answer::Rows(session.trace.rows_around(*middle as usize, code))
            }
            Question::Why { warp, lane } => {
                let chain = session.scene().map(|scene| scene.why(*warp as usize, *lane));
                Answer::Why(chain.unwrap_or_default())
            }
            Question::Profile => {
                let record = session.checkers.profile.launches.get(session.watch.launch as usize);
                Answer::Profile(record.map(|record| record.lines(code)).unwrap_or_default())
            }
            Question::Memory(windows) => {
                Answer::Memory(session.scene().map(|scene| scene.memory(windows)))
            }
        })
    }
}
