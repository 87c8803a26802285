//! The main panel, with its tabs, and the warp and memory views in it.

use std::rc::Rc;

use strum::VariantArray;
use warpscope_scenario::View;
use warpscope_sim::explain::{count, lane_list};
use warpscope_watch::Cell;
use warpscope_watch::view::{Frame, MarkKind};
use yew::{Html, html};

use super::widgets::{lane_mask, number, prose, select, tab, term};
use super::{gpu, picker, profile, real, waiting};
use crate::action::{Dispatch, Inspect, Layout};
use crate::model::{Model, RunStatus};
use crate::pictures::canvas::{Canvas, Draw};
use crate::pictures::memory::MemoryPicture;
use crate::pictures::painter::path_colour;
use crate::pictures::warp::WarpPicture;

pub fn stage(model: &Model, dispatch: &Dispatch) -> Html {
    let tabs = View::VARIANTS.iter().map(|&view| {
        tab(
            ["Warp", "GPU", "Memory", "Profile", "My GPU"][view as usize],
            model.shows(view),
            Layout::View(view),
            dispatch,
        )
    });
    let body = match (model.frame(), model.scenario.view) {
        (_, View::Real) => real::real(model, dispatch),
        (None, _) => nothing_to_show(model),
        (Some(frame), View::Warp) => {
            html! { <>{warp_canvas(model, 0, dispatch)}{groups(frame, dispatch)}</> }
        }
        (Some(frame), View::Gpu) => gpu::gpu(model, frame, dispatch),
        (Some(frame), View::Memory) => memory(model, frame, dispatch),
        (Some(_), View::Profile) => profile::profile(model, dispatch),
    };
    html! {
        <section class="panel stage" aria-label="Picture of the run">
            <div class="bar"><div class="tabs">{for tabs}</div>{(!model.shows(View::Real)).then(|| picker::picker(model, dispatch))}</div>
            <div class="body" key={model.scenario.view.to_string()}>{body}</div>
            {stale_mark(model)}
            {waiting::popover(model, dispatch)}
        </section>
    }
}

pub fn stale_mark(model: &Model) -> Html {
    html! { if model.is_stale() { <p class="stale-mark">{"Stale: this is the last version that compiled"}</p> } }
}

pub fn nothing_to_show(model: &Model) -> Html {
    let text = match &model.status {
        RunStatus::Waiting if model.is_loading_lesson => "",
        RunStatus::Waiting if model.embed.is_some() => "Waiting for a program.",
        RunStatus::Waiting => {
            "The page closed while this program was running, so it has not been started again. Edit it, or press Run."
        }
        RunStatus::Refused => model
            .diagnostics
            .iter()
            .find(|it| it.line == 0)
            .map_or("The program has errors, so there is nothing to show yet.", |it| &it.message),
        RunStatus::Ended { .. }
            if model.timeline().is_some_and(|timeline| timeline.launch_count == 0) =>
        {
            "No kernel has run, so there is no warp to watch."
        }
        _ => "Waiting for this warp to start…",
    };
    html! { <p class="empty">{prose(text)}</p> }
}

/// Changes with every new step on show, which starts a canvas's motion.
fn moment(frame: &Frame) -> u64 {
    let watch = frame.watch;
    [watch.launch.into(), watch.block, watch.warp.into()]
        .iter()
        .fold(frame.step.into(), |digest: u64, part| digest.wrapping_mul(1_000_003) ^ part)
}

pub fn warp_canvas(model: &Model, side: usize, dispatch: &Dispatch) -> Html {
    let state = &model.sides[side];
    let (Some(frame), Some(timeline)) = (state.frame.clone(), &state.timeline) else {
        return nothing_to_show(model);
    };
    let findings = timeline
        .marks
        .iter()
        .filter(|mark| mark.kind == MarkKind::Finding)
        .map(|mark| (mark.step, "error"));
    let flags = findings
        .chain(
            model
                .difference
                .iter()
                .filter(|_| model.is_comparing())
                .map(|difference| (difference.0, "text")),
        )
        .collect();
    let groups: Vec<_> = frame
        .groups
        .iter()
        .map(|group| format!("{} {}", lane_list(group.mask), group.state))
        .collect();
    let (label, moment) = (
        format!("Warp {}, step {}: {}.", frame.watch.warp, frame.step + 1, groups.join("; ")),
        moment(&frame),
    );
    let picture = WarpPicture {
        side,
        frame,
        more_rows: state.rows.clone(),
        steps: timeline.steps,
        lane: model.scenario.lane,
        has_stepped: state.has_stepped,
        hides_future: model.is_presenting,
        flags,
    };
    let draw: Draw = Rc::new(move |painter| picture.draw(painter));
    html! { <Canvas dispatch={dispatch.clone()} {label} {draw} {moment} motion_ms={model.motion_ms()} /> }
}

/// The convergence groups, or in lockstep the reconvergence stack.
fn groups(frame: &Frame, dispatch: &Dispatch) -> Html {
    let why = |mask: u32| {
        dispatch.on(Inspect::Why { warp: frame.watch.warp, lane: Some(mask.trailing_zeros()) })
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

fn memory(model: &Model, frame: &Rc<Frame>, dispatch: &Dispatch) -> Html {
    let accesses = frame
        .memory
        .iter()
        .flat_map(|memory| &memory.accesses)
        .map(|it| format!("{} {}.", it.text, it.cost));
    let arrays = frame.memory.iter().flat_map(|memory| &memory.arrays).map(|array| {
        let cells: Vec<_> = array
            .cells
            .iter()
            .take(8)
            .map(|cell| cell.map_or("?".into(), |bits| array.number.text(bits, 6)))
            .collect();
        format!("{}, {}, from {}: {}.", array.name, array.description, array.first, cells.join(" "))
    });
    let label = std::iter::once("Memory.".into())
        .chain(accesses)
        .chain(arrays)
        .collect::<Vec<_>>()
        .join(" ");
    let picture = MemoryPicture {
        frame: frame.clone(),
        lane: model.scenario.lane,
        cell: model.cell.as_ref().map(|cell| cell.0.clone()),
    };
    let draw: Draw = Rc::new(move |painter| picture.draw(painter));
    let hint = "Click a cell to see who wrote it last. Round outlines are read in this step, and square ones written.";
    html! {
        <>
            <Canvas dispatch={dispatch.clone()} {label} {draw} moment={moment(frame)} motion_ms={model.motion_ms()} />
            <div class="cells">
                <p class="caption" role="status">{prose(model.cell.as_ref().map_or(hint, |cell| &cell.1))}</p>
                {cell_picker(frame, model.cell.as_ref().map(|cell| &cell.0), dispatch)}
            </div>
        </>
    }
}

/// Reaches any cell without a pointer, even one that is not drawn.
fn cell_picker(frame: &Frame, chosen: Option<&Cell>, dispatch: &Dispatch) -> Html {
    let arrays = frame.memory.as_ref().map_or(&[][..], |memory| &memory.arrays);
    let cell = |array: &str, index| Inspect::Cell(Some(Cell { array: array.into(), index }));
    let mut options = vec![("Array".into(), Inspect::Cell(None))];
    options.extend(arrays.iter().map(|it| (it.name.clone(), cell(&it.name, it.first))));
    let place = chosen.and_then(|chosen| arrays.iter().position(|it| it.name == chosen.array));
    let index = chosen.zip(place).map(|(chosen, place)| {
        let (array, last) = (chosen.array.clone(), arrays[place].length.saturating_sub(1));
        let action = move |index| cell(&array, index as u32);
        number("Index", chosen.index.into(), 0..=last.into(), dispatch, action)
    });
    html! { <p class="picker">{select("Array", options, place.map_or(0, |place| place + 1), dispatch)}{index}</p> }
}
