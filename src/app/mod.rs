//! The root component. It owns the model and the page's connections, and routes actions.

mod document;
mod editing;
mod inspect;
mod layout;
mod learn;
mod opening;
mod opening_lesson;
mod playback;
mod updates;

use gloo_timers::callback::Timeout;
use warpscope_watch::Question;
use warpscope_workers::protocol::{Errand, Request};
use yew::{Component, Context, Html};

use self::opening::Arrival;
use self::opening_lesson::WantedLesson;
use crate::action::{Action, Dispatch, Playback};
use crate::browser::drafts::Drafts;
use crate::browser::worker::Worker;
use crate::browser::{self, embed, listeners, storage};
use crate::model::Model;
use crate::views;

pub struct App {
    model: Model,
    dispatch: Dispatch,
    worker: Worker,
    /// The second worker, once it has been needed, and the number of its latest errand for a lesson.
    errands: Option<Worker>,
    errand: u32,
    wanted_lesson: WantedLesson,
    /// What is left to do for the moment of a link, until its first step is on show.
    arrival: Option<Arrival>,
    /// An embed has none.
    drafts: Option<Drafts>,
    /// Numbers the runs, so that what a cancelled one still sends is dropped.
    run: u32,
    /// The program is new, so its first run decides which tab to show.
    is_new_program: bool,
    had_findings: bool,
    /// A lesson's step has chosen the tab, so the run that it starts does not.
    keeps_tab: bool,
    edit_timer: Option<Timeout>,
    play_timer: Option<Timeout>,
    /// The step that was last asked for, until it has arrived. Quick key presses count on from it.
    wanted_step: Option<u32>,
    /// False while the cycle on show was chosen itself, rather than being that of a step.
    follows_frame_cycle: bool,
    is_on_screen: bool,
    /// The last requests that drawing led to, so that each is made only once.
    asked_rows: Option<(usize, u32)>,
    asked_activity: Option<Question>,
}

impl Component for App {
    type Message = Action;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let dispatch = Dispatch(context.link().callback(|action| action));
        let embed = embed::EmbedOptions::of_page();
        let theme = embed.as_ref().map_or_else(storage::theme, |embed| embed.theme);
        listeners::install(&dispatch, embed.is_some());
        let mut app = Self {
            worker: Worker::start("worker", &dispatch, || Action::WorkerDied),
            errands: None,
            errand: 0,
            wanted_lesson: WantedLesson::default(),
            arrival: None,
            drafts: embed.is_none().then(Drafts::default),
            is_on_screen: embed.is_none(),
            model: Model { embed, theme, window: browser::window_size(), ..Model::default() },
            dispatch,
            run: 0,
            is_new_program: true,
            had_findings: false,
            keeps_tab: false,
            edit_timer: None,
            play_timer: None,
            wanted_step: None,
            follows_frame_cycle: true,
            asked_rows: None,
            asked_activity: None,
        };
        layout::apply_theme(theme);
        app.open_first_scenario();
        app
    }

    fn update(&mut self, _: &Context<Self>, action: Action) -> bool {
        match action {
            Action::Document(action) => self.document(action),
            Action::Playback(action)
                if self.model.is_concealed() && !matches!(action, Playback::Visible(_)) => {}
            Action::Playback(action) => self.playback(action),
            Action::Learn(action) => self.learn(action),
            Action::Inspect(action) => self.inspect(action),
            Action::Layout(action) => self.layout(action),
            Action::Worker(response) => self.receive(response),
            Action::WorkerDied => self.replace_worker(),
            Action::ErrandsDied => self.lose_errands(),
        }
        self.fetch_activity();
        true
    }

    fn view(&self, _: &Context<Self>) -> Html {
        views::page(&self.model, &self.dispatch)
    }
}

impl App {
    fn send(&mut self, request: Request) {
        if let (Request::Run { .. } | Request::Stop, Some(errands)) = (&request, &mut self.errands)
        {
            errands.send(&Errand::StopReal);
        }
        self.worker.send(&request);
    }

    fn send_errand(&mut self, errand: &Errand) {
        let start = || Worker::start("errands", &self.dispatch, || Action::ErrandsDied);
        self.errands.get_or_insert_with(start).send(errand);
    }

    fn ask(&mut self, question: Question) {
        self.send(Request::Ask { side: 0, question });
    }

    fn after(&self, milliseconds: f64, action: impl Into<Action> + 'static) -> Option<Timeout> {
        let dispatch = self.dispatch.clone();
        Some(Timeout::new(milliseconds as u32, move || dispatch.send(action)))
    }
}
