//! The Warp view: the watched warp's steps, and where its lanes are.

mod picture;

use std::rc::Rc;

use warpscope_sim::explain::{count, lane_list};
use warpscope_watch::view::{Frame, MarkKind};
use yew::{Callback, Html, MouseEvent, html};

use self::picture::WarpPicture;
use crate::action::{Dispatch, InspectAction};
use crate::canvas::painter::path_colour;
use crate::canvas::{Draw, moving_canvas};
use crate::view::{ShownSide, ViewKind};
use crate::widgets::{WHY_WAITING, lane_mask, term};

pub const VIEW: ViewKind =
    ViewKind { below: Some(crate::block::block), ..ViewKind::new("Warp", body) };

fn body(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let ShownSide { model, index, side } = shown;
    let Some(frame) = shown.frame() else { return Html::default() };
    let Some(timeline) = &side.timeline else { return Html::default() };

    let findings = timeline.marks.iter().filter(|mark| mark.kind == MarkKind::Finding);
    let mut flags: Vec<_> = findings.map(|mark| (mark.step, "error")).collect();
    flags.extend(model.run.difference.iter().map(|(step, _)| (*step, "text")));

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
            {moving_canvas(describe(frame), draw, shown.step_id(), motion_ms, dispatch)}
            if !model.is_comparing() {
                {groups(frame, dispatch)}
            }
        </>
    }
}

fn describe(frame: &Frame) -> String {
    let states: Vec<_> = frame
        .groups
        .iter()
        .map(|group| format!("{} {}", lane_list(group.mask), group.state))
        .collect();
    format!("Warp {}, step {}: {}.", frame.watch.warp, frame.step + 1, states.join("; "))
}

/// The convergence groups, or in lockstep the reconvergence stack.
fn groups(frame: &Frame, dispatch: &Dispatch) -> Html {
    let exited = frame.groups.iter().fold(frame.lanes, |lanes, group| lanes & !group.mask);
    let exited_lanes = exited.count_ones();
    html! {
        <div class="groups">
            if frame.stack.is_empty() {
                <h2>
                    {"Where the "}{term("lanes")}{" are"}
                    <small>{" as "}{term("masks")}{", in one legal schedule"}</small>
                </h2>
            } else {
                <h2>
                    {"Reconvergence stack"}
                    <small>{" of "}{term("masks")}{"; only the top runs"}</small>
                </h2>
            }
            <ul tabindex="0">
                if frame.stack.is_empty() {
                    {group_items(frame, dispatch)}
                } else {
                    {stack_items(frame, dispatch)}
                }
                if exited_lanes > 0 {
                    <li class="exited">{format!("{} exited", count(exited_lanes, "lane"))}</li>
                }
            </ul>
        </div>
    }
}

fn group_items(frame: &Frame, dispatch: &Dispatch) -> Html {
    let items = frame.groups.iter().map(|group| {
        let title = (!group.is_running).then_some(WHY_WAITING);
        let onclick = ask_why(frame, group.mask, dispatch);
        let colour = path_colour(group.colour);
        html! {
            <li>
                <button disabled={group.is_running} {title} {onclick}>
                    {lane_mask(group.mask, frame.lanes, colour, group.is_running)}
                    <span>
                        {format!("{} {}", group.mask.count_ones(), group.state)}
                        <small>{&group.reason}</small>
                    </span>
                </button>
            </li>
        }
    });
    items.collect()
}

fn stack_items(frame: &Frame, dispatch: &Dispatch) -> Html {
    let items = frame.stack.iter().enumerate().map(|(depth, entry)| {
        let is_top = depth == 0;
        let when = if is_top { "top: runs" } else { "then" };
        let until = match entry.rejoin_line {
            Some(line) => format!("until line {line}"),
            None => "to the end".into(),
        };
        let waiting_lanes = entry.mask & !frame.stack[0].mask;
        html! {
            <li>
                <button disabled={is_top} onclick={ask_why(frame, waiting_lanes, dispatch)}>
                    {lane_mask(entry.mask, frame.lanes, path_colour(entry.colour), is_top)}
                    <span>{format!("{when} line {}", entry.line)}<small>{until}</small></span>
                </button>
            </li>
        }
    });
    items.collect()
}

/// A handler that asks what the first of these lanes is waiting for.
fn ask_why(frame: &Frame, lanes: u32, dispatch: &Dispatch) -> Callback<MouseEvent> {
    let lane = Some(lanes.trailing_zeros());
    dispatch.on(InspectAction::Why { side: 0, warp: frame.watch.warp, lane })
}
