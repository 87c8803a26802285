//! Everything that can happen to the page.

use warpscope_workers::protocol::Response;

/// Declares [`Action`], with a variant and a conversion for each feature's own type of action, and
/// exports those types from here.
macro_rules! actions {
    ($($module:ident::$feature:ident,)*) => {
        $(pub use crate::$module::$feature;)*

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
    document::DocumentAction,
    gpu::GpuAction,
    input_output::InputAction,
    inspect::InspectAction,
    inspect::LookAction,
    layout::LayoutAction,
    lesson::LessonAction,
    playback::PlaybackAction,
    sweep::SweepAction,
    timeline::TimelineAction,
    trials::PoolEvent,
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
