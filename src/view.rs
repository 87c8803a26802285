//! The views of a run. To add one, give it a folder with a [`ViewKind`], and a line in `views!`.

use std::rc::Rc;

use warpscope_scenario::View;
use warpscope_watch::Question;
use warpscope_watch::view::Frame;
use yew::Html;

use crate::action::Dispatch;
use crate::model::Model;
use crate::run::RunSide;

/// Pairs each [`View`] with the module that has its `VIEW`. A view without a line does not compile.
macro_rules! views {
    ($($view:ident => $module:ident,)*) => {
        /// The views, in the order of their tabs.
        pub const TABS: &[View] = &[$(View::$view),*];

        impl ViewKind {
            pub fn of(view: View) -> &'static Self {
                match view {
                    $(View::$view => &crate::$module::VIEW,)*
                }
            }
        }
    };
}

views! {
    Warp => warp,
    Data => data,
    Flow => flow,
    Memory => memory,
    Gpu => gpu,
    Speed => speed,
    Profile => profile,
    Timeline => timeline,
    Real => real,
}

/// Makes a part of a view for one run.
type Render = fn(ShownSide, &Dispatch) -> Html;

/// All that the page needs to know of a view.
pub struct ViewKind {
    pub label: &'static str,
    /// What the view needs of the worker. Each is asked once, and again when its answer expires.
    pub questions: fn(ShownSide) -> Vec<Question>,
    /// What goes above the body, and is there only once when two runs are compared.
    pub controls: Option<Render>,
    pub body: Render,
    /// The panel under the view.
    pub below: Option<Render>,
    /// The view has nothing to show before the watched warp has started.
    pub needs_warp: bool,
    /// The view has a canvas, which can be saved as a PNG file.
    pub has_picture: bool,
    /// The view shows a launch's results, so playing goes on after the watched warp has finished.
    pub plays_whole_launch: bool,
}

impl ViewKind {
    pub const fn new(label: &'static str, body: Render) -> Self {
        Self {
            label,
            questions: |_| Vec::new(),
            controls: None,
            body,
            below: None,
            needs_warp: true,
            has_picture: true,
            plays_whole_launch: false,
        }
    }
}

impl Model {
    pub fn view_kind(&self) -> &'static ViewKind {
        ViewKind::of(self.view())
    }
}

/// The run that a view draws: the only one, or one of two that are compared.
#[derive(Clone, Copy)]
pub struct ShownSide<'a> {
    pub model: &'a Model,
    pub index: usize,
    pub side: &'a RunSide,
}

impl<'a> ShownSide<'a> {
    pub fn frame(self) -> Option<&'a Rc<Frame>> {
        self.side.frame.as_ref()
    }

    /// The cycle on show, which stops at the end of this run's launch.
    pub fn cycle(self) -> u64 {
        let chosen = self.model.playback.cycle.map(|cycle| cycle.min(self.side.cycle_count()));
        chosen.or(self.frame().map(|frame| frame.cycle)).unwrap_or(0)
    }

    /// Changes with every new step on show, which starts a canvas's motion.
    pub fn step_id(self) -> u64 {
        let Some(frame) = self.frame() else { return 0 };
        const MIXING_PRIME: u64 = 1_000_003;

        let watch = frame.watch;
        let mut digest = u64::from(frame.step);
        for part in [watch.launch.into(), watch.block, watch.warp.into()] {
            digest = digest.wrapping_mul(MIXING_PRIME) ^ part;
        }
        digest
    }
}
