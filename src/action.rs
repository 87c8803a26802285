//! Everything that can happen to the page.

use warpscope_workers::protocol::Response;

pub use crate::document::{DocumentAction, EditorChange, LoadRequest};
pub use crate::gpu::GpuAction;
pub use crate::input_output::InputAction;
pub use crate::inspect::InspectAction;
pub use crate::inspect::look::LookAction;
pub use crate::layout::LayoutAction;
pub use crate::lesson::LessonAction;
pub use crate::playback::PlaybackAction;
pub use crate::sweep::SweepAction;
pub use crate::timeline::TimelineAction;
pub use crate::trials::PoolEvent;

/// Declares [`Action`], with a variant and a conversion for each feature's own type of action.
macro_rules! actions {
    ($($feature:ident)*) => {
        /// Something that has happened, which `App::update` passes to the feature that it is for.
        pub enum Action {
            $($feature($feature),)*
            Worker(Response),
            WorkerDied,
            ErrandsDied,
        }

        $(impl From<$feature> for Action {
            fn from(action: $feature) -> Self {
                Self::$feature(action)
            }
        })*
    };
}

actions! {
    DocumentAction
    GpuAction
    InputAction
    InspectAction
    LayoutAction
    LessonAction
    LookAction
    PlaybackAction
    PoolEvent
    SweepAction
    TimelineAction
}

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
        let dispatch = self.clone();
        yew::Callback::from(move |event: E| {
            if let Some(action) = value_of_target(event.as_ref()).and_then(&action) {
                dispatch.send(action);
            }
        })
    }
}

fn value_of_target(event: &web_sys::Event) -> Option<String> {
    let control = event.target()?;
    js_sys::Reflect::get(&control, &"value".into()).ok()?.as_string()
}
