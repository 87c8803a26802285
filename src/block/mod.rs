//! The block view: each warp on its own track, and the barrier as a gate across them.

use warpscope_sim::explain::{count, grouped};
use warpscope_sim::finding::WarpId;
use warpscope_watch::view::{Frame, Gate, WarpState, WarpView};
use yew::{Html, classes, html};

use crate::action::{Dispatch, Inspect, Playback};
use crate::canvas::painter::path_colour;
use crate::view::Shown;
use crate::widgets::{lane_mask, term};

pub fn block(shown: Shown, dispatch: &Dispatch) -> Html {
    let model = shown.model;
    let Some(frame) = shown.frame() else {
        return html! { <section class="panel block" aria-label="Block" /> };
    };
    let (view, can_hold) = (&frame.block, frame.next.is_some() && !model.is_stale());
    let has_rivals =
        view.warps.len() > 1 || shown.side.launch().is_some_and(|launch| launch.grid.volume() > 1);
    let class = classes!(
        "tracks",
        (5..=8).contains(&view.warps.len()).then_some("dense"),
        (view.warps.len() > 8).then_some("crowded"),
        view.gate.is_none().then_some("ungated")
    );
    html! {
        <section class="panel block" aria-label="Block">
            <div class="bar">
                <h2>{term("Block")}{format!(" {}", view.name)}<small>{" on "}{term("SM")}{format!(" {}", frame.sm)}</small></h2>
                if !view.is_timed {
                    <small title="A long launch is timed on a few SMs. The warps of other blocks run one after another.">
                        {"cycles estimated"}
                    </small>
                }
                {view.gate.as_ref().map_or(Html::default(), tally)}
                if has_rivals && model.embed.is_none() && shown.index == 0 {
                    <button class="quiet" disabled={!can_hold} onclick={dispatch.on(Inspect::Hold)}
                        title="Keep this warp here until no other can run, and watch another overtake it">{format!("Hold warp {}", frame.watch.warp)}</button>
                }
            </div>
            <div class="scroll">
                <div {class}>
                    {for (0..).zip(&view.warps).map(|(number, warp)| track(shown.index, frame, number, warp, dispatch))}
                    if let Some(gate) = &view.gate {
                        <div class={classes!("gate", gate.is_open.then_some("open"))}>
                            <i style={format!("height: {}%", if gate.is_open { 0 } else { 100 * gate.arrived / gate.expected.max(1) })} />
                        </div>
                    }
                </div>
            </div>
        </section>
    }
}

fn tally(gate: &Gate) -> Html {
    let expected = count(gate.expected, if gate.counts_warps { "warp" } else { "thread" });
    html! {
        <p class="tally">
            {term("Barrier")}{format!(" on line {}: ", gate.line)}
            <b>{if gate.is_open { "open".into() } else { format!("{} of {expected} arrived", grouped(gate.arrived.into())) }}</b>
        </p>
    }
}

fn track(side: usize, frame: &Frame, number: u32, warp: &WarpView, dispatch: &Dispatch) -> Html {
    let is_watched = number == frame.watch.warp;
    let colour = match warp.state {
        WarpState::AtBarrier => "barrier",
        _ if is_watched => path_colour(
            frame
                .groups
                .iter()
                .find(|group| group.mask & warp.mask != 0)
                .map_or(0, |group| group.colour),
        ),
        _ => path_colour(0),
    };
    let (is_absent, is_running) = (
        matches!(warp.state, WarpState::Finished | WarpState::Queued),
        warp.state == WarpState::Running,
    );
    let state = if is_absent {
        html! { {warp.state.describe()} }
    } else {
        html! { <>{format!("line {}", warp.line)}<span>{format!(" · {}", warp.state.describe())}</span></> }
    };
    let style = format!(
        "--before: {}; --after: {}; --past: {}",
        warp.position.min(1.0),
        (warp.position - 1.0).max(0.0),
        u8::from(warp.position > 1.0)
    );
    html! {
        <div class={classes!("track", is_watched.then_some("watched"))} key={number}>
            <button class="name" onclick={dispatch.on(Playback::Watch(WarpId { warp: number, ..frame.watch }))}>{format!("warp {number}")}</button>
            <button class="state" disabled={is_absent || is_running} title={(!is_absent && !is_running).then_some("Why is this waiting?")}
                onclick={dispatch.on(Inspect::Why { side, warp: number, lane: None })}>{state}</button>
            <div class="rail"><div class="runner" {style}>{lane_mask(warp.mask, warp.lanes, colour, is_running)}</div></div>
        </div>
    }
}
