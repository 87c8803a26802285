//! Asks the worker for what the open view needs, and keeps the answers.

use std::rc::Rc;

use warpscope_sim::check::LineCost;
use warpscope_watch::view::arrays::DataView;
use warpscope_watch::view::flow::FlowView;
use warpscope_watch::view::{Activity, CellWriter, LineRemarks, MemoryView, Schedule, StepRows};
use warpscope_watch::{Answer, AnswerLifetime, Question, Topic};
use warpscope_workers::protocol::Request;

use super::RunStatus;
use crate::app::App;

/// The worker's answers about the watched warp, which are dropped when another is watched.
#[derive(Default)]
pub struct ViewAnswers {
    /// The questions whose answers are up to date or on their way.
    asked: Vec<Question>,
    /// The topics whose answers are on their way.
    awaited: Vec<Topic>,

    /// Rows fetched by scrolling away from the frame's own.
    pub rows: Rc<StepRows>,
    pub profile: Option<Rc<Vec<LineCost>>>,
    pub activity: Option<Rc<Activity>>,
    pub memory: Option<Rc<MemoryView>>,
    pub writer: Option<CellWriter>,
    pub data: Option<Rc<DataView>>,
    pub flow: Option<Rc<FlowView>>,
    pub remarks: Vec<LineRemarks>,
    pub schedule: Option<Rc<Schedule>>,
}

impl ViewAnswers {
    pub fn is_waiting(&self) -> bool {
        !self.awaited.is_empty()
    }

    pub fn is_waiting_for(&self, topic: Topic) -> bool {
        self.awaited.contains(&topic)
    }

    /// Forgets that the questions with this lifetime were asked, so that they are asked again.
    pub fn expire(&mut self, lifetime: AnswerLifetime) {
        self.asked.retain(|question| question.topic().lifetime() != lifetime);
    }

    /// Keeps an answer, or gives it back if it is none to keep.
    pub fn keep(&mut self, answer: Answer) -> Option<Answer> {
        self.awaited.retain(|topic| *topic != answer.topic());
        match answer {
            Answer::Frame(_) | Answer::Why(_) => return Some(answer),
            Answer::Rows(rows) => self.rows = rows.into(),
            Answer::Profile(lines) => self.profile = Some(lines.into()),
            Answer::Activity(activity) => self.activity = activity.map(Rc::from),
            Answer::Memory(memory) => self.memory = memory.map(Rc::new).or(self.memory.take()),
            Answer::Writer(writer) => self.writer = writer,
            Answer::Data(data) => self.data = data.map(Rc::from).or(self.data.take()),
            Answer::Flow(flow) => self.flow = flow.map(Rc::from).or(self.flow.take()),
            Answer::Remarks(remarks) => self.remarks = remarks,
            Answer::Schedule(schedule) => self.schedule = Some(schedule.into()),
        }
        None
    }
}

impl App {
    pub fn ask_for_view(&mut self) {
        if self.model.status == RunStatus::Starting || self.model.is_concealed() {
            return;
        }

        let kind = self.model.view_kind();
        let ready = self.model.sides().filter(|shown| shown.frame().is_some() || !kind.needs_warp);
        let wanted: Vec<_> = ready.map(|shown| (shown.index, (kind.questions)(shown))).collect();
        for (side, questions) in wanted {
            for question in questions {
                self.ask_once(side, question);
            }
        }
    }

    pub fn ask_once(&mut self, side: usize, question: Question) {
        let state = &mut self.model.run.sides[side];
        if state.timeline.is_none() || state.answers.asked.contains(&question) {
            return;
        }

        state.answers.asked.retain(|earlier| earlier.topic() != question.topic());
        state.answers.asked.push(question.clone());
        state.answers.awaited.push(question.topic());
        self.send(Request::Ask { side, question });
    }

    /// Drops all answers and open questions, as when another view has been opened.
    pub fn forget_questions(&mut self) {
        for side in &mut self.model.run.sides {
            side.answers = ViewAnswers::default();
        }
        self.send(Request::ForgetQuestions);
        self.schedule_tick();
    }
}
