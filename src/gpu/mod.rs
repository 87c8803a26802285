//! The GPU view: where the blocks are, and what one SM's warps wait for.

mod picture;
mod stalls;

use std::rc::Rc;

use warpscope_sim::explain::count;
use warpscope_watch::{Cycles, Question};
use yew::{Html, html};

use self::picture::{GpuPicture, census};
use self::stalls::{STATES, busy_share};
use crate::action::{Dispatch, Inspect};
use crate::canvas::{Canvas, Draw};
use crate::view::{Shown, ViewKind};
use crate::widgets::{percent, term};

pub const VIEW: ViewKind =
    ViewKind { questions, below: Some(crate::sweep::occupancy), ..ViewKind::new("GPU", body) };

/// The cycles on show before zooming.
const CYCLES_ON_SHOW: u64 = 1200;

#[derive(Default)]
pub struct GpuState {
    /// The chosen SM. Without one, it is the watched block's.
    pub sm: Option<u32>,
    /// Doublings of the number of cycles on show.
    zoom: i32,
}

#[derive(Clone)]
pub enum GpuAction {
    Sm(u32),
    Zoom(i32),
}

impl GpuState {
    pub fn update(&mut self, action: GpuAction) {
        match action {
            GpuAction::Sm(sm) => self.sm = Some(sm),
            GpuAction::Zoom(by) => self.zoom = (self.zoom + by).clamp(-5, 3),
        }
    }
}

/// The stretch of cycles around the one on show.
fn questions(shown: Shown) -> Vec<Question> {
    let Some(frame) = shown.frame() else { return Vec::new() };
    let state = &shown.model.program.gpu;
    let whole = shown.side.cycle_count() + 1;
    let zoomed = CYCLES_ON_SHOW.min(whole) as f64 * 2f64.powi(state.zoom);
    let mut count = (zoomed as u64).clamp(8.min(whole), whole);
    // Stretches are equal, so that the last one is not mostly empty.
    if shown.side.has_ended {
        count = whole.div_ceil(whole.div_ceil(count));
    }
    let from = shown.cycle() / count * count;
    vec![Question::Activity(Cycles { sm: state.sm.unwrap_or(frame.sm), from, count })]
}

fn body(shown: Shown, dispatch: &Dispatch) -> Html {
    let model = shown.model;
    let launch = shown.side.timeline.as_ref().and_then(|timeline| timeline.launch.as_ref());
    let (Some(frame), Some(activity), Some(launch)) =
        (shown.frame(), shown.side.answers.activity.clone(), launch)
    else {
        return html! { <p class="empty">{"Replaying the launch…"}</p> };
    };
    // Until the next stretch of cycles has arrived, the edge of this one is shown.
    let cycle = shown.cycle().clamp(activity.from, activity.to - 1);
    let [queued, resident, finished] = census(&activity, cycle);
    let label = format!(
        "Cycle {cycle} on {}: {queued} blocks waiting, {resident} resident, {finished} finished. SM {} is busy in {} of the cycles in which it has a block.",
        count(activity.sms, "SM"),
        activity.sm,
        percent(busy_share(&activity) as f32),
    );
    let seen = STATES
        .iter()
        .filter(|state| activity.warps.iter().flatten().any(|segment| segment.stall == state.0));
    let legend: Html = seen.map(|(_, colour, name, nsight)| html! {
        <li title={format!("In Nsight Compute: {nsight}")}><i style={format!("background: var(--{colour})")} />{*name}</li>
    }).collect();
    let recorded = activity.blocks.iter().find(|it| it.start > cycle).map(|it| it.block);
    let first_queued = recorded.or(activity.next_blocks.first().copied());
    let chosen = activity.sm;
    let sm = crate::widgets::number(
        "SM",
        chosen.into(),
        0..=u64::from(activity.sms) - 1,
        dispatch,
        |sm| GpuAction::Sm(sm as u32),
    );
    let picture = GpuPicture {
        side: shown.index,
        activity,
        grid: launch.grid,
        watch: frame.watch,
        cycle,
        previous_cycle: model.playback.previous_cycle,
    };
    let draw: Draw = Rc::new(move |painter| picture.draw(painter));
    let motion_ms = if model.playback.cycle.is_some() && model.playback.is_playing {
        120.0
    } else {
        model.playback.motion_ms()
    };
    html! {
        <>
            <Canvas dispatch={dispatch.clone()} {label} {draw} moment={cycle} {motion_ms} />
            <div class="caption legend">
                if let Some(block) = first_queued {
                    <button class="for-keys" onclick={dispatch.on(Inspect::WhyQueued(shown.index, block))}>{"Why do blocks wait?"}</button>
                }
                <ul>{legend}</ul>
                <span>
                    {term("SM")}{sm}{term("cycles")}
                    <button aria-label="Fewer cycles" onclick={dispatch.on(GpuAction::Zoom(-1))}>{"−"}</button>
                    <button aria-label="More cycles" onclick={dispatch.on(GpuAction::Zoom(1))}>{"+"}</button>
                </span>
            </div>
        </>
    }
}
