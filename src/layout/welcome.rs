//! What a new visitor reads first: what this is, and how a launch is made of blocks and warps.

use warpscope_sim::explain::count;
use warpscope_sim::finding::WarpId;
use yew::{Html, classes, html};

use super::LayoutAction;
use crate::action::{Dispatch, PlaybackAction};
use crate::model::Model;
use crate::widgets::{LANES, cross_button, lane_mask};

/// More blocks or warps than this are only counted.
const MOST_DRAWN: u64 = 8;

pub fn welcome(model: &Model, dispatch: &Dispatch) -> Html {
    let is_wanted =
        model.program.is_welcoming && !model.layout.is_presenting && !model.is_comparing();
    html! {
        if is_wanted {
            <aside class="welcome" aria-label="Welcome">
                <p>
                    <b>{"This page runs CUDA on a simulated GPU."}</b>
                    {" Edit the code or paste your own, and watch what one warp of it does."}
                </p>
                {hierarchy(model, dispatch)}
                {cross_button("Hide the welcome".into(), dispatch.on(LayoutAction::DismissWelcome))}
            </aside>
        }
    }
}

/// The watched launch: its grid, the watched block in that, and the watched warp in that.
fn hierarchy(model: &Model, dispatch: &Dispatch) -> Option<Html> {
    let frame = model.frame()?;
    let launch = model.timeline()?.launch.as_ref()?;
    let watch = frame.watch;
    let blocks = launch.grid.volume();
    let warps = launch.block.volume().div_ceil(LANES.into());
    let in_block = |block| WarpId { block, ..watch };
    let in_warp = |warp| WarpId { warp: warp as u32, ..watch };

    let parts = |class: &'static str, all: u64, watched: u64, warp_of: &dyn Fn(u64) -> WarpId| {
        html! {
            <div {class} aria-hidden="true">
                for index in 0..all.min(MOST_DRAWN) {
                    <i
                        class={classes!((index == watched).then_some("watched"))}
                        onclick={dispatch.on(PlaybackAction::Watch(warp_of(index)))}
                    />
                }
                {(all > MOST_DRAWN).then_some("…")}
            </div>
        }
    };
    Some(html! {
        <ol>
            <li>
                {parts("blocks", blocks, watch.block, &in_block)}
                <span>{format!("a grid of {}", count(blocks, "block"))}</span>
            </li>
            <li>
                {parts("warps", warps, watch.warp.into(), &in_warp)}
                <span>{format!("a block of {}", count(warps, "warp"))}</span>
            </li>
            <li>
                <div class="lanes">{lane_mask(frame.lanes, frame.lanes, "accent", true)}</div>
                <span>{format!("a warp of {}", count(frame.lanes.count_ones(), "thread"))}</span>
            </li>
        </ol>
    })
}
