//! Everything that can happen to the page.

use warpscope_workers::protocol::Response;

pub use crate::document::{Document, Edit, Load};
pub use crate::gpu::GpuAction;
pub use crate::input_output::Input;
pub use crate::inspect::Inspect;
pub use crate::inspect::look::Look;
pub use crate::layout::Layout;
pub use crate::lesson::Learn;
pub use crate::playback::Playback;
pub use crate::sweep::SweepAction;
pub use crate::timeline::TimelineAction;
pub use crate::trials::PoolEvent;

macro_rules! actions {
    ($($feature:ident)*) => {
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

actions!(Document Input Playback Inspect Layout Learn GpuAction SweepAction PoolEvent Look TimelineAction);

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
