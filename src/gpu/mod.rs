//! The GPU view: where the blocks are, and what one SM's warps wait for.

mod picture;
mod stalls;

use std::rc::Rc;

use warpscope_sim::explain::count;
use warpscope_watch::view::Activity;
use warpscope_watch::{CycleRange, Question};
use yew::{Html, html};

use self::picture::{BlockCensus, GpuPicture};
use self::stalls::{STATES, busy_share};
use crate::action::{Dispatch, InspectAction};
use crate::canvas::{Draw, moving_canvas};
use crate::view::{ShownSide, ViewKind};
use crate::widgets::{empty_note, number, percent, styled_button, swatch, symbol_button, term};

pub const VIEW: ViewKind =
    ViewKind { questions, below: Some(crate::sweep::occupancy), ..ViewKind::new("GPU", body) };

/// The cycles on show before zooming.
const CYCLES_ON_SHOW: u64 = 1200;
const FEWEST_CYCLES: u64 = 8;
/// How often the number of cycles on show can be halved, and doubled.
const MOST_HALVINGS: i32 = 5;
const MOST_DOUBLINGS: i32 = 3;
/// How long blocks take to move while the launch is played by cycle.
const CYCLE_MOTION_MS: f64 = 120.0;

/// What has been chosen in the GPU view.
#[derive(Default)]
pub struct GpuState {
    /// The chosen SM. Without one, it is the watched block's.
    pub sm: Option<u32>,
    /// Doublings of the number of cycles on show.
    zoom: i32,
}

/// A choice in the GPU view.
#[derive(Clone)]
pub enum GpuAction {
    Sm(u32),
    Zoom(i32),
}

impl GpuState {
    pub fn update(&mut self, action: GpuAction) {
        match action {
            GpuAction::Sm(sm) => self.sm = Some(sm),
            GpuAction::Zoom(by) => {
                self.zoom = (self.zoom + by).clamp(-MOST_HALVINGS, MOST_DOUBLINGS)
            }
        }
    }
}

/// Asks for the stretch of cycles around the one on show.
fn questions(shown: ShownSide) -> Vec<Question> {
    let Some(frame) = shown.frame() else { return Vec::new() };
    let state = &shown.model.program.gpu;
    let whole = shown.side.cycle_count() + 1;
    let zoomed = CYCLES_ON_SHOW.min(whole) as f64 * 2f64.powi(state.zoom);
    let mut count = (zoomed as u64).clamp(FEWEST_CYCLES.min(whole), whole);
    // Stretches are equal, so that the last one is not mostly empty.
    if shown.side.has_ended {
        count = whole.div_ceil(whole.div_ceil(count));
    }
    let from = shown.cycle() / count * count;
    vec![Question::Activity(CycleRange { sm: state.sm.unwrap_or(frame.sm), from, count })]
}

fn body(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let playback = &shown.model.playback;
    let launch = shown.side.timeline.as_ref().and_then(|timeline| timeline.launch.as_ref());
    let replaying = || empty_note("Replaying the launch…");
    let Some((frame, launch)) = shown.frame().zip(launch) else { return replaying() };
    let Some(activity) = &shown.side.answers.activity else { return replaying() };

    // Until the next stretch of cycles has arrived, the edge of this one is shown.
    let cycle = shown.cycle().clamp(activity.from, activity.to - 1);
    let picture = GpuPicture {
        side: shown.index,
        activity: activity.clone(),
        grid: launch.grid,
        watch: frame.watch,
        cycle,
        previous_cycle: playback.previous_cycle,
    };
    let draw: Draw = Rc::new(move |painter| picture.draw(painter));
    let plays_by_cycle = playback.cycle.is_some() && playback.is_playing;
    let motion_ms = if plays_by_cycle { CYCLE_MOTION_MS } else { playback.motion_ms() };
    html! {
        <>
            {moving_canvas(describe(activity, cycle), draw, cycle, motion_ms, dispatch)}
            {caption(shown.index, activity, cycle, dispatch)}
        </>
    }
}

fn describe(activity: &Activity, cycle: u64) -> String {
    let BlockCensus { queued, resident, finished } = BlockCensus::at(activity, cycle);
    format!(
        "Cycle {cycle} on {}: {queued} blocks waiting, {resident} resident, {finished} finished. \
         SM {} is busy in {} of the cycles in which it has a block.",
        count(activity.sms, "SM"),
        activity.sm,
        percent(busy_share(activity) as f32),
    )
}

/// The legend under the picture, and the choice of the SM and of the number of cycles.
fn caption(side: usize, activity: &Activity, cycle: u64, dispatch: &Dispatch) -> Html {
    let recorded = activity.blocks.iter().find(|residence| residence.start > cycle);
    let first_queued =
        recorded.map(|residence| residence.block).or(activity.next_blocks.first().copied());
    let ask_why = first_queued.map(|block| dispatch.on(InspectAction::WhyQueued { side, block }));

    let sms = 0..=u64::from(activity.sms) - 1;
    let sm_field = number("SM", activity.sm.into(), sms, dispatch, |sm| GpuAction::Sm(sm as u32));
    html! {
        <div class="caption legend">
            if let Some(ask_why) = ask_why {
                {styled_button("for-keys", "Why do blocks wait?", ask_why)}
            }
            {legend(activity)}
            <span>
                {term("SM")}{sm_field}{term("cycles")}
                {symbol_button("Fewer cycles", "−", dispatch.on(GpuAction::Zoom(-1)))}
                {symbol_button("More cycles", "+", dispatch.on(GpuAction::Zoom(1)))}
            </span>
        </div>
    }
}

/// Names the colours of the states that occur in the cycles on show.
fn legend(activity: &Activity) -> Html {
    let occurs = |stall| activity.warps.iter().flatten().any(|segment| segment.stall == stall);
    html! {
        <ul>
            for state in STATES.iter().filter(|state| occurs(state.stall)) {
                <li title={format!("In Nsight Compute: {}", state.nsight_name)}>
                    {swatch(state.colour)}{state.name}
                </li>
            }
        </ul>
    }
}
