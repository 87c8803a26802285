//! The views of a run. To add one, give it a folder with a [`ViewKind`], and a line here.

use std::rc::Rc;

use warpscope_scenario::View;
use warpscope_watch::Question;
use warpscope_watch::view::Frame;
use yew::Html;

use crate::action::Dispatch;
use crate::model::Model;
use crate::run::Side;
use crate::{data, flow, gpu, memory, profile, real, speed, timeline, warp};

/// In the order of their tabs.
pub const VIEWS: [(View, &ViewKind); 9] = [
    (View::Warp, &warp::VIEW),
    (View::Data, &data::VIEW),
    (View::Flow, &flow::VIEW),
    (View::Memory, &memory::VIEW),
    (View::Gpu, &gpu::VIEW),
    (View::Speed, &speed::VIEW),
    (View::Profile, &profile::VIEW),
    (View::Timeline, &timeline::VIEW),
    (View::Real, &real::VIEW),
];

type Render = fn(Shown, &Dispatch) -> Html;

pub struct ViewKind {
    pub label: &'static str,
    /// What it needs of the worker. Each is asked once, and again when its answer is out of date.
    pub questions: fn(Shown) -> Vec<Question>,
    /// What goes above the body, and is there only once when two runs are compared.
    pub controls: Option<Render>,
    pub body: Render,
    /// The panel under it.
    pub below: Option<Render>,
    /// It has nothing to show before the watched warp has started.
    pub needs_warp: bool,
    pub has_picture: bool,
    /// It shows a launch's results, so playing goes on after the watched warp has finished.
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
        VIEWS.iter().find(|(view, _)| self.shows(*view)).map_or(&warp::VIEW, |(_, kind)| kind)
    }
}

/// The run that a view draws: the only one, or one of two that are compared.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub model: &'a Model,
    pub index: usize,
    pub side: &'a Side,
}

impl<'a> Shown<'a> {
    pub fn frame(self) -> Option<&'a Rc<Frame>> {
        self.side.frame.as_ref()
    }

    /// The cycle of its own launch that is on show.
    pub fn cycle(self) -> u64 {
        let chosen = self.model.playback.cycle.map(|cycle| cycle.min(self.side.cycle_count()));
        chosen.or(self.frame().map(|frame| frame.cycle)).unwrap_or(0)
    }

    /// Changes with every new step on show, which starts a canvas's motion.
    pub fn step_id(self) -> u64 {
        let Some(frame) = self.frame() else { return 0 };
        let watch = frame.watch;
        let parts = [watch.launch.into(), watch.block, watch.warp.into()];
        parts
            .iter()
            .fold(frame.step.into(), |digest: u64, part| digest.wrapping_mul(1_000_003) ^ part)
    }
}
