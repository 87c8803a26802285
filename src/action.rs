//! Everything that can happen to the page.

use std::rc::Rc;

use warpscope_lang::assist::Form;
use warpscope_scenario::{Scenario, View};
use warpscope_sim::config::{Config, File};
use warpscope_sim::finding::{Moment, WarpId};
use warpscope_watch::view::Axis;
use warpscope_watch::{Cell, Target};
use warpscope_workers::protocol::Response;

use crate::browser::embed::{EmbedOptions, Pane};
use crate::model::{Dialog, InfoTab, Theme};

pub enum Action {
    Document(Document),
    Playback(Playback),
    Inspect(Inspect),
    Layout(Layout),
    Learn(Learn),
    Worker(Response),
    WorkerDied,
    ErrandsDied,
}

/// Changes to what is run.
#[derive(Clone)]
pub enum Document {
    Edit(Edit),
    /// Replaces the main file, in a way that can be undone.
    Rewrite(Rc<str>),
    Undo,
    Redo,
    AddHeader(String),
    Launch(Form),
    Run,
    /// On the visitor's own GPU.
    RunForReal {
        in_float: bool,
    },
    Stop,
    KeepGoing,
    Configure(Config),
    Compare(Option<Config>),
    New,
    OpenExample(usize),
    OpenDraft(u64),
    DeleteDraft(u64),
    NameDraft(u64, String),
    /// Other tabs may have changed them.
    ListSaved,
    OpenFiles(Vec<File>),
    /// The fragment of the page's address has changed.
    OpenLink,
    /// The parent of an embed sends a program, or a request that makes no sense.
    Load(Result<Load, String>),
    Note(String),
    Download,
}

/// A change in the editor.
#[derive(Clone)]
pub struct Edit {
    pub text: String,
    /// Most of the text has just been pasted.
    pub adds_most: bool,
    /// Most of the text that was there is gone.
    pub removes_most: bool,
    /// It is a [`Document::Rewrite`], or the undoing of one.
    pub is_rewrite: bool,
}

#[derive(Clone)]
pub struct Load {
    pub source: String,
    pub config: Config,
    pub is_for_real: bool,
}

#[derive(Clone)]
pub enum Playback {
    Toggle,
    Pause,
    Tick,
    /// By a statement or a cycle, whichever is the unit.
    Step {
        backwards: bool,
    },
    NextEvent {
        backwards: bool,
    },
    RunToLine(u32),
    Seek(Target),
    Faster(i32),
    ByCycle(bool),
    /// The lines of the open file that have one.
    Breakpoints(Vec<u32>),
    Watch(WarpId),
    GoTo(Moment),
    /// Whether any of an embed is on screen.
    Visible(bool),
}

#[derive(Clone)]
pub enum Inspect {
    Lane(u32),
    Why {
        warp: u32,
        lane: Option<u32>,
    },
    /// A block in the GPU view that has no place yet.
    WhyQueued(u64),
    CloseWhy,
    Hold,
    Prove(u32),
    Rows {
        side: usize,
        middle: u32,
    },
    Sm(u32),
    Zoom(i32),
    Sweep(Axis),
    PlotSchedulerUse(bool),
    Cell(Option<Cell>),
    ArrayWindow(String, u32),
    Pin(bool),
}

#[derive(Clone)]
pub enum Layout {
    View(View),
    Info(InfoTab),
    File(usize),
    Reveal(u32),
    Theme(Theme),
    Present(bool),
    Dialog(Option<Dialog>),
    EmbedOptions(Rc<EmbedOptions>),
    Notice(Option<String>),
    DismissNote,
    /// The draft whose name is being typed.
    Rename(Option<u64>),
    /// What the editor's history now allows.
    History {
        can_undo: bool,
        can_redo: bool,
    },
    /// The pane to show in an embed that has no room for all.
    Front(Pane),
    Resized,
    ExportPicture,
    Redraw,
}

#[derive(Clone)]
pub enum Learn {
    /// A lesson of the course by its folder, one that was opened as files, or another by its address.
    Open(String),
    CancelOpening,
    /// Deletes the files of a lesson that was opened as files.
    Forget(String),
    Close,
    GoTo(usize),
    Predict(String),
    Hint,
    Check,
    Replay(Box<Scenario>),
    Restart,
    UseAnswer(String),
    Name(String),
    Download,
}

macro_rules! into_action {
    ($($kind:ident)*) => {$(
        impl From<$kind> for Action {
            fn from(action: $kind) -> Self {
                Self::$kind(action)
            }
        }
    )*};
}

into_action!(Document Playback Inspect Layout Learn);

/// Sends actions to the app.
#[derive(Clone, PartialEq)]
pub struct Dispatch(pub yew::Callback<Action>);

impl Dispatch {
    pub fn send(&self, action: impl Into<Action>) {
        self.0.emit(action.into());
    }

    /// A handler that sends the same action whatever its event.
    pub fn on<E: 'static>(&self, action: impl Into<Action> + Clone + 'static) -> yew::Callback<E> {
        self.0.reform(move |_| action.clone().into())
    }

    /// A handler for a form control. `action` gets the control's value.
    pub fn on_value<E: AsRef<web_sys::Event> + 'static, A: Into<Action>>(
        &self,
        action: impl Fn(String) -> Option<A> + 'static,
    ) -> yew::Callback<E> {
        let send = self.0.clone();
        yew::Callback::from(move |event: E| {
            let value = event.as_ref().target().and_then(|control| {
                js_sys::Reflect::get(&control, &"value".into()).ok()?.as_string()
            });
            value.and_then(&action).into_iter().for_each(|action| send.emit(action.into()));
        })
    }
}
