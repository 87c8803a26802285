//! The block view: each warp on its own track, and the barrier as a gate across them.

use warpscope_sim::explain::{count, grouped};
use warpscope_sim::finding::WarpId;
use warpscope_watch::view::{BarrierGate, Frame, WarpState, WarpView};
use yew::{Html, classes, html};

use crate::action::{Dispatch, InspectAction, PlaybackAction};
use crate::canvas::painter::path_colour;
use crate::view::ShownSide;
use crate::widgets::{WHY_WAITING, lane_mask, styled_button, term};

/// Tracks are drawn closer together for more warps than this.
const MOST_ROOMY_TRACKS: usize = 4;
/// For more warps than this, only one track at a time has its label.
const MOST_LABELLED_TRACKS: usize = 8;

const UNTIMED: &str =
    "A long launch is timed on a few SMs. The warps of other blocks run one after another.";

pub fn block(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let Some(frame) = shown.frame() else {
        return html! { <section class="panel block" aria-label="Block" /> };
    };
    let view = &frame.block;
    let warp_count = view.warps.len();
    let class = classes!(
        "tracks",
        (MOST_ROOMY_TRACKS + 1..=MOST_LABELLED_TRACKS).contains(&warp_count).then_some("dense"),
        (warp_count > MOST_LABELLED_TRACKS).then_some("crowded"),
        view.gate.is_none().then_some("ungated")
    );
    html! {
        <section class="panel block" aria-label="Block">
            <div class="bar">
                <h2>
                    {term("Block")}{format!(" {}", view.name)}
                    <small>{" on "}{term("SM")}{format!(" {}", frame.sm)}</small>
                </h2>
                if !view.is_timed {
                    <small title={UNTIMED}>{"cycles estimated"}</small>
                }
                if let Some(gate) = &view.gate {
                    {tally(gate)}
                }
                {hold_button(shown, frame, dispatch)}
            </div>
            <div class="scroll">
                <div {class}>
                    for (number, warp) in (0..).zip(&view.warps) {
                        {track(shown.index, frame, number, warp, dispatch)}
                    }
                    if let Some(gate) = &view.gate {
                        {gate_bar(gate)}
                    }
                </div>
            </div>
        </section>
    }
}

/// Holding is offered only where there is another warp to overtake the watched one.
fn hold_button(shown: ShownSide, frame: &Frame, dispatch: &Dispatch) -> Html {
    let model = shown.model;
    let has_other_blocks = shown.side.launch().is_some_and(|launch| launch.grid.volume() > 1);
    let has_rivals = frame.block.warps.len() > 1 || has_other_blocks;
    let can_hold = frame.next.is_some() && !model.is_stale();
    html! {
        if has_rivals && model.embed.is_none() && shown.index == 0 {
            <button
                class="quiet"
                disabled={!can_hold}
                onclick={dispatch.on(InspectAction::Hold)}
                title="Keep this warp here until no other can run, and watch another overtake it"
            >
                {format!("Hold warp {}", frame.watch.warp)}
            </button>
        }
    }
}

fn tally(gate: &BarrierGate) -> Html {
    let state = if gate.is_open {
        "open".into()
    } else {
        let expected = count(gate.expected, if gate.counts_warps { "warp" } else { "thread" });
        format!("{} of {expected} arrived", grouped(gate.arrived.into()))
    };
    html! {
        <p class="tally">
            {term("Barrier")}{format!(" on line {}: ", gate.line)}
            <b>{state}</b>
        </p>
    }
}

fn gate_bar(gate: &BarrierGate) -> Html {
    let percent_full = if gate.is_open { 0 } else { 100 * gate.arrived / gate.expected.max(1) };
    html! {
        <div class={classes!("gate", gate.is_open.then_some("open"))}>
            <i style={format!("height: {percent_full}%")} />
        </div>
    }
}

fn track(side: usize, frame: &Frame, number: u32, warp: &WarpView, dispatch: &Dispatch) -> Html {
    let is_watched = number == frame.watch.warp;
    let is_absent = matches!(warp.state, WarpState::Finished | WarpState::Queued);
    let is_running = warp.state == WarpState::Running;
    let is_waiting = !is_absent && !is_running;

    let colour = match warp.state {
        WarpState::AtBarrier => "barrier",
        _ if is_watched => {
            let group = frame.groups.iter().find(|group| group.mask & warp.mask != 0);
            path_colour(group.map_or(0, |group| group.colour))
        }
        _ => path_colour(0),
    };
    let style = format!(
        "--before: {}; --after: {}; --past: {}",
        warp.position.min(1.0),
        (warp.position - 1.0).max(0.0),
        u8::from(warp.position > 1.0)
    );
    let watch = dispatch.on(PlaybackAction::Watch(WarpId { warp: number, ..frame.watch }));
    let ask_why = dispatch.on(InspectAction::Why { side, warp: number, lane: None });
    html! {
        <div class={classes!("track", is_watched.then_some("watched"))} key={number}>
            {styled_button("name", &format!("warp {number}"), watch)}
            <button
                class="state"
                disabled={!is_waiting}
                title={is_waiting.then_some(WHY_WAITING)}
                onclick={ask_why}
            >
                if is_absent {
                    {warp.state.describe()}
                } else {
                    {format!("line {}", warp.line)}
                    <span>{format!(" · {}", warp.state.describe())}</span>
                }
            </button>
            <div class="rail">
                <div class="runner" {style}>
                    {lane_mask(warp.mask, warp.lanes, colour, is_running)}
                </div>
            </div>
        </div>
    }
}
