//! Questions about a run. Each is answered by a job, which may take a replay and works in slices.

mod activity;
mod data;
mod flow;
mod remarks;
mod schedule;
mod writer;

use serde::{Deserialize, Serialize};
use warpscope_sim::check::LineCost;
use warpscope_sim::device::WaitChainEntry;

use self::activity::ActivityJob;
pub use self::activity::CycleRange;
use self::data::DataJob;
pub use self::data::view as data_view;
use self::flow::FlowJob;
pub use self::flow::view as flow_view;
pub use self::remarks::LineRemarks;
pub use self::schedule::{Schedule, ScheduleBar};
use self::writer::WriterJob;
use crate::Session;
use crate::arrays::NamedArray;
use crate::looks::{Cell, Looks};
use crate::view::{Activity, CellWriter, Frame, MemoryView, StepRows};

/// What the page can ask about a run.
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
    Activity(CycleRange),
    /// The kernel's arrays, some of them from a chosen cell on, and this step's accesses.
    Memory(Vec<Cell>),
    Writer(Cell),
    Data(Box<Looks>),
    Flow(Box<Looks>),
    /// What the compiler makes of the watched kernel.
    Remarks,
    Schedule,
}

/// The answer to a question. Each gets one, unless another of its topic takes its place first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    /// The answer to a seek.
    Frame(Box<Frame>),
    Rows(StepRows),
    Why(Vec<WaitChainEntry>),
    Profile(Vec<LineCost>),
    Activity(Option<Box<Activity>>),
    Memory(Option<MemoryView>),
    Writer(Option<CellWriter>),
    Data(Option<Box<data_view::DataView>>),
    Flow(Option<Box<flow_view::FlowView>>),
    Remarks(Vec<LineRemarks>),
    Schedule(Box<Schedule>),
}

/// What a question and its answer are about. Only one question of each topic is open at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Frame,
    Rows,
    Why,
    Profile,
    Activity,
    Memory,
    Writer,
    Data,
    Flow,
    Remarks,
    Schedule,
}

/// What makes an answer out of date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AnswerLifetime {
    /// Another moment is shown.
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
            Self::Data(_) => Topic::Data,
            Self::Flow(_) => Topic::Flow,
            Self::Remarks => Topic::Remarks,
            Self::Schedule => Topic::Schedule,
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
            Self::Data(_) => Topic::Data,
            Self::Flow(_) => Topic::Flow,
            Self::Remarks(_) => Topic::Remarks,
            Self::Schedule(_) => Topic::Schedule,
        }
    }
}

impl Topic {
    pub fn lifetime(self) -> AnswerLifetime {
        match self {
            Self::Frame | Self::Why | Self::Memory | Self::Writer | Self::Data | Self::Flow => {
                AnswerLifetime::Moment
            }
            Self::Profile | Self::Schedule => AnswerLifetime::Report,
            Self::Rows | Self::Activity | Self::Remarks => AnswerLifetime::Watch,
        }
    }
}

/// How far a slice of work has got a job.
pub enum JobProgress<T> {
    Working,
    /// The first run has to get further first.
    Waiting,
    Done(T),
}

impl<T> JobProgress<T> {
    fn map<U>(self, wrap: impl FnOnce(T) -> U) -> JobProgress<U> {
        match self {
            Self::Working => JobProgress::Working,
            Self::Waiting => JobProgress::Waiting,
            Self::Done(answer) => JobProgress::Done(wrap(answer)),
        }
    }
}

/// Answers one kind of question. A job outlives its answer, so that it can reuse its replay.
trait SlicedJob {
    type JobQuestion;
    type JobAnswer;

    fn advance(
        &mut self,
        question: &Self::JobQuestion,
        session: &Session,
        work: u64,
    ) -> JobProgress<Option<Self::JobAnswer>>;
}

/// All the jobs. They are about the watched warp, and are replaced with it.
#[derive(Default)]
pub struct Jobs {
    activity: ActivityJob,
    writer: WriterJob,
    data: DataJob,
    flow: FlowJob,
}

impl Jobs {
    fn array_with(&self, cell: &Cell, session: &Session) -> Option<NamedArray> {
        let named = session.scene()?.arrays().into_iter().find(|array| array.name == cell.array);
        named.or(self.data.array(&cell.array).cloned()).filter(|array| cell.index < array.length)
    }

    pub fn advance(
        &mut self,
        question: &Question,
        session: &Session,
        work: u64,
    ) -> JobProgress<Answer> {
        let code = &session.machine().code;
        let profile = &session.checkers.profile;
        let watched = profile.launches.get(session.watch.launch as usize);
        JobProgress::Done(match question {
            Question::Activity(cycles) => {
                return self.activity.advance(cycles, session, work).map(Answer::Activity);
            }
            Question::Writer(cell) => {
                let Some(array) = self.array_with(cell, session) else {
                    return JobProgress::Done(Answer::Writer(None));
                };
                let question = (array, cell.clone());
                return self.writer.advance(&question, session, work).map(Answer::Writer);
            }
            Question::Data(looks) => {
                return self.data.advance(looks, session, work).map(Answer::Data);
            }
            Question::Flow(looks) => {
                return self.flow.advance(looks, session, work).map(Answer::Flow);
            }
            Question::Remarks => {
                let limit = session.machine().settings.registers;
                let remarks =
                    watched.map(|record| remarks::remarks(code, record.launch.kernel, limit));
                Answer::Remarks(remarks.unwrap_or_default())
            }
            Question::Schedule => Answer::Schedule(
                Schedule::new(profile, code, session.machine().host_nanoseconds()).into(),
            ),
            Question::Rows(middle) => {
                Answer::Rows(session.trace.rows_around(*middle as usize, code))
            }
            Question::Why { warp, lane } => {
                let chain = session.scene().map(|scene| scene.why(*warp as usize, *lane));
                Answer::Why(chain.unwrap_or_default())
            }
            Question::Profile => {
                Answer::Profile(watched.map(|record| record.lines(code)).unwrap_or_default())
            }
            Question::Memory(windows) => {
                Answer::Memory(session.scene().map(|scene| scene.memory(windows)))
            }
        })
    }
}
