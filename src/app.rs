//! The root component. It owns the model and the page's connections, and routes actions.

use gloo_timers::callback::Timeout;
use warpscope_workers::protocol::{Errand, Request};
use yew::{Component, Context, Html};

use crate::action::{Action, Dispatch, PlaybackAction};
use crate::browser::drafts::Drafts;
use crate::browser::worker::Worker;
use crate::browser::{self, embed, listeners, storage};
use crate::layout::{self, LayoutState};
use crate::lesson::WantedLesson;
use crate::model::Model;
use crate::run::RunRequest;
use crate::trials::TrialPool;

/// The model, and the workers, timers and bookkeeping that nothing on screen depends on.
pub struct App {
    pub model: Model,
    pub dispatch: Dispatch,
    pub worker: Worker,
    pub request: RunRequest,
    pub pool: TrialPool,
    /// The worker for lessons and WebGPU, once it has been needed.
    pub errands: Option<Worker>,
    /// The number of the latest errand for a lesson. Responses to earlier ones are dropped.
    pub errand_number: u32,
    /// More errands workers, which share the checking of an answer.
    pub helpers: Vec<Worker>,
    pub wanted_lesson: WantedLesson,
    /// An embed keeps no drafts.
    pub drafts: Option<Drafts>,

    /// The program is new, so its first run decides which tab to show.
    pub is_new_program: bool,
    pub had_findings: bool,
    /// A lesson's step has chosen the tab, so the run that it starts does not.
    pub keeps_tab: bool,

    pub edit_timer: Option<Timeout>,
    /// The pause in typing after which an edited lesson is shown.
    pub preview_timer: Option<Timeout>,
    pub play_timer: Option<Timeout>,
    /// The step that was last asked for, until it arrives. Quick key presses count on from it.
    pub wanted_step: Option<u32>,
    /// False while the cycle on show was chosen itself, rather than being that of a step.
    pub follows_frame_cycle: bool,
    /// The last step is on show because playing has got there, and not because someone chose it.
    pub has_played_to_end: bool,
    pub is_on_screen: bool,
}

pub fn start_simulator(dispatch: &Dispatch) -> Worker {
    let route = |response: Option<_>| response.map_or(Action::WorkerDied, Action::Worker);
    Worker::start("worker", dispatch, Box::new(route))
}

impl Component for App {
    type Message = Action;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let dispatch = Dispatch(context.link().callback(|action| action));
        let embed = embed::EmbedOptions::of_page();
        let theme = embed.as_ref().map_or_else(storage::theme, |embed| embed.theme);
        let window = browser::window_size();
        let layout = LayoutState { theme, window, ..LayoutState::default() };
        listeners::install(&dispatch, embed.is_some());

        let mut app = Self {
            worker: start_simulator(&dispatch),
            request: RunRequest::default(),
            pool: TrialPool::default(),
            errands: None,
            errand_number: 0,
            helpers: Vec::new(),
            wanted_lesson: WantedLesson::default(),

            drafts: embed.is_none().then(Drafts::default),
            is_on_screen: embed.is_none(),
            model: Model { embed, layout, ..Model::default() },
            dispatch,

            is_new_program: true,
            had_findings: false,
            keeps_tab: false,
            edit_timer: None,
            preview_timer: None,
            play_timer: None,
            wanted_step: None,
            follows_frame_cycle: true,
            has_played_to_end: false,
        };

        layout::apply_theme(theme);
        app.open_first_scenario();
        app
    }

    fn update(&mut self, _: &Context<Self>, action: Action) -> bool {
        match action {
            Action::DocumentAction(action) => self.document(action),
            Action::PlaybackAction(action)
                if self.model.is_concealed() && !matches!(action, PlaybackAction::Visible(_)) => {}
            Action::PlaybackAction(action) => self.playback(action),
            Action::InputAction(action) => self.change_input(action),
            Action::LessonAction(action) => self.learn(action),
            Action::InspectAction(action) => self.inspect(action),
            Action::LayoutAction(action) => self.layout(action),
            Action::GpuAction(action) => self.model.program.gpu.update(action),
            Action::LookAction(action) => self.look(action),
            Action::TimelineAction(action) => self.model.program.timeline.update(action),
            Action::SweepAction(action) => self.sweep(action),
            Action::PoolEvent(event) => self.hear_from_pool(event),
            Action::Worker(response) => self.receive(response),
            Action::WorkerDied => self.replace_worker(),
            Action::ErrandsDied => self.lose_errands(),
        }

        self.ask_for_view();
        self.keep_sweep_current();
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        layout::page::page(&self.model, &self.dispatch)
    }
}

impl App {
    pub fn send(&mut self, request: Request) {
        if matches!(request, Request::Run { .. } | Request::Stop)
            && let Some(errands) = &mut self.errands
        {
            errands.send(&Errand::StopReal);
        }
        self.worker.send(&request);
    }

    pub fn send_errand(&mut self, errand: &Errand) {
        let route = |response: Option<_>| response.map_or(Action::ErrandsDied, Action::Worker);
        let start = || Worker::start("errands", &self.dispatch, Box::new(route));
        self.errands.get_or_insert_with(start).send(errand);
    }

    /// Sends an action later, unless the timer has been dropped by then.
    pub fn after(&self, milliseconds: f64, action: impl Into<Action> + 'static) -> Option<Timeout> {
        let dispatch = self.dispatch.clone();
        Some(Timeout::new(milliseconds as u32, move || dispatch.send(action)))
    }
}
