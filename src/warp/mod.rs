//! The Warp view: the watched warp's steps, and where its lanes are.

mod picture;

use std::rc::Rc;

use warpscope_sim::explain::{count, lane_list};
use warpscope_watch::view::{Frame, MarkKind};
use yew::{Html, html};

use self::picture::WarpPicture;
use crate::action::{Dispatch, Inspect};
use crate::canvas::painter::path_colour;
use crate::canvas::{Canvas, Draw};
use crate::view::{Shown, ViewKind};
use crate::widgets::{lane_mask, term};

pub const VIEW: ViewKind =
    ViewKind { below: Some(crate::block::block), ..ViewKind::new("Warp", body) };

fn body(shown: Shown, dispatch: &Dispatch) -> Html {
    let Shown { model, index, side } = shown;
    let (Some(frame), Some(timeline)) = (shown.frame(), &side.timeline) else {
        return Html::default();
    };
    let findings = timeline.marks.iter().filter(|mark| mark.kind == MarkKind::Finding);
    let mut flags: Vec<_> = findings.map(|mark| (mark.step, "error")).collect();
    flags.extend(model.run.difference.iter().map(|(step, _)| (*step, "text")));

    let states: Vec<_> = frame
        .groups
        .iter()
        .map(|group| format!("{} {}", lane_list(group.mask), group.state))
        .collect();
    let label =
        format!("Warp {}, step {}: {}.", frame.watch.warp, frame.step + 1, states.join("; "));
    let picture = WarpPicture {
        side: index,
        frame: frame.clone(),
        more_rows: side.answers.rows.clone(),
        steps: timeline.steps,
        lane: model.scenario.lane,
        has_stepped: side.has_stepped,
        hides_future: model.layout.is_presenting,
        flags,
    };
    let draw: Draw = Rc::new(move |painter| picture.draw(painter));
    let motion_ms = model.playback.motion_ms();
    html! {
        <>
            <Canvas dispatch={dispatch.clone()} {label} {draw} moment={shown.step_id()} {motion_ms} />
            if !model.is_comparing() {
                {groups(frame, dispatch)}
            }
        </>
    }
}

/// The convergence groups, or in lockstep the reconvergence stack.
fn groups(frame: &Frame, dispatch: &Dispatch) -> Html {
    let why = |mask: u32| {
        dispatch.on(Inspect::Why {
            side: 0,
            warp: frame.watch.warp,
            lane: Some(mask.trailing_zeros()),
        })
    };
    let stack = frame.stack.iter().enumerate().map(|(depth, entry)| html! {
        <li><button disabled={depth == 0} onclick={why(entry.mask & !frame.stack[0].mask)}>
            {lane_mask(entry.mask, frame.lanes, path_colour(entry.colour), depth == 0)}
            <span>{format!("{} line {}", if depth == 0 { "top: runs" } else { "then" }, entry.line)}
                <small>{entry.rejoin_line.map_or("to the end".into(), |line| format!("until line {line}"))}</small></span>
        </button></li>
    });
    let groups = frame.groups.iter().map(|group| html! {
        <li><button disabled={group.is_running} title={(!group.is_running).then_some("Why is this waiting?")} onclick={why(group.mask)}>
            {lane_mask(group.mask, frame.lanes, path_colour(group.colour), group.is_running)}
            <span>{format!("{} {}", group.mask.count_ones(), group.state)}<small>{&group.reason}</small></span>
        </button></li>
    });
    let exited = frame.groups.iter().fold(frame.lanes, |lanes, group| lanes & !group.mask);
    html! {
        <div class="groups">
            if frame.stack.is_empty() {
                <h2>{"Where the "}{term("lanes")}{" are"}<small>{" as "}{term("masks")}{", in one legal schedule"}</small></h2>
            } else {
                <h2>{"Reconvergence stack"}<small>{" of "}{term("masks")}{"; only the top runs"}</small></h2>
            }
            <ul tabindex="0">
                {if frame.stack.is_empty() { groups.collect::<Html>() } else { stack.collect() }}
                if exited != 0 {
                    <li class="exited">{format!("{} exited", count(exited.count_ones(), "lane"))}</li>
                }
            </ul>
        </div>
    }
}
