//! The GPU view, and the occupancy panel with its sweeps.

use std::rc::Rc;

use warpscope_sim::config::Knob;
use warpscope_sim::explain::count;
use warpscope_watch::view::{Axis, Frame};
use yew::{Html, html};

use super::widgets::{percent, select, term};
use crate::action::{Dispatch, Document, Inspect};
use crate::model::Model;
use crate::pictures::canvas::{Canvas, Draw};
use crate::pictures::gpu::{GpuPicture, census};
use crate::pictures::sweep::SweepPicture;
use crate::pictures::timeline::{STATES, busy_share};

pub fn gpu(model: &Model, frame: &Frame, dispatch: &Dispatch) -> Html {
    let activity =
        model.gpu.activity.clone().filter(|activity| activity.launch == frame.watch.launch);
    let Some((activity, launch)) =
        activity.zip(model.timeline().and_then(|timeline| timeline.launch.as_ref()))
    else {
        return html! { <p class="empty">{"Replaying the launch…"}</p> };
    };
    // Until the next stretch of cycles has arrived, the edge of this one is shown.
    let cycle = model.shown_cycle().clamp(activity.from, activity.to - 1);
    let [queued, resident, finished] = census(&activity, cycle);
    let label = format!(
        "Cycle {cycle} on {}: {queued} blocks waiting, {resident} resident, {finished} finished. SM {} is busy in {} of these cycles.",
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
    let sm = super::widgets::number(
        "SM",
        chosen.into(),
        0..=u64::from(activity.sms) - 1,
        dispatch,
        |sm| Inspect::Sm(sm as u32),
    );
    let picture = GpuPicture {
        activity,
        grid: launch.grid,
        watch: frame.watch,
        cycle,
        previous_cycle: model.gpu.previous_cycle,
    };
    let draw: Draw = Rc::new(move |painter| picture.draw(painter));
    let motion_ms =
        if model.cycle.is_some() && model.is_playing { 120.0 } else { model.motion_ms() };
    html! {
        <>
            <Canvas dispatch={dispatch.clone()} {label} {draw} moment={cycle} {motion_ms} />
            <div class="caption legend">
                if let Some(block) = first_queued {
                    <button class="for-keys" onclick={dispatch.on(Inspect::WhyQueued(block))}>{"Why do blocks wait?"}</button>
                }
                <ul>{legend}</ul>
                <span>
                    {term("SM")}{sm}{term("cycles")}
                    <button aria-label="Fewer cycles" onclick={dispatch.on(Inspect::Zoom(-1))}>{"−"}</button>
                    <button aria-label="More cycles" onclick={dispatch.on(Inspect::Zoom(1))}>{"+"}</button>
                </span>
            </div>
        </>
    }
}

pub fn occupancy(model: &Model, dispatch: &Dispatch) -> Html {
    let Some(launch) = model.launch() else {
        return html! { <section class="panel occupancy" aria-label="Occupancy" /> };
    };
    let (fit, config, axis) =
        (&launch.occupancy, &model.scenario.config, model.gpu.axis.unwrap_or(Axis::ResidentWarps));
    let limits: Vec<_> = fit.limited_by.iter().map(ToString::to_string).collect();
    let axes = [
        ("block size", Axis::BlockSize),
        ("resident warps", Axis::ResidentWarps),
        ("SM count", Axis::Sms),
    ];
    let measures = vec![
        ("Cycles".into(), Inspect::PlotSchedulerUse(false)),
        ("Scheduler use".into(), Inspect::PlotSchedulerUse(true)),
    ];
    let mut runs = vec![("at…".into(), Document::Configure(config.clone()))];
    let mut open_run = 0;
    let chart = match model.gpu.points.clone() {
        None => {
            html! { <p class="empty"><button onclick={dispatch.on(Inspect::Sweep(axis))}>{"Run the sweep"}</button></p> }
        }
        Some(points)
            if points.is_empty()
                && axis == Axis::BlockSize
                && (launch.grid.0[1..] != [1, 1] || launch.block.0[1..] != [1, 1]) =>
        {
            html! { <p class="empty">{"Only a one-dimensional launch can be regrouped into other blocks."}</p> }
        }
        Some(points) => {
            let needed = launch
                .grid
                .volume()
                .div_ceil(config.get(Knob::Sms).into())
                .min(fit.blocks_per_sm.into()) as u32;
            let current = [
                launch.block.volume() as u32,
                needed * fit.warps_per_sm / fit.blocks_per_sm.max(1),
                config.get(Knob::Sms),
            ][axis as usize];
            runs.extend(
                points
                    .iter()
                    .map(|it| (format!("at {}", it.x), Document::Configure(it.config.clone()))),
            );
            open_run =
                points.iter().position(|it| it.config == *config).map_or(0, |index| index + 1);
            let picture = SweepPicture {
                points,
                current,
                plots_scheduler_use: model.gpu.plots_scheduler_use,
            };
            let values: Vec<_> = picture
                .points
                .iter()
                .map(|point| format!("{}: {}", point.x, picture.label(point)))
                .collect();
            let draw: Draw = Rc::new(move |painter| picture.draw(painter));
            html! { <Canvas dispatch={dispatch.clone()} label={format!("Sweep. {}.", values.join("; "))} {draw} /> }
        }
    };
    html! {
        <section class="panel occupancy" aria-label="Occupancy">
            <p class="summary">
                {term("Occupancy")}{" "}<b>{percent(fit.occupancy)}</b>{" in theory, "}<b>{percent(launch.achieved_occupancy)}</b>
                {format!(" achieved. An SM holds {} ({}), limited by its {}, at {} registers a thread.",
                    count(fit.blocks_per_sm, "block"), count(fit.warps_per_sm, "warp"), limits.join(" and "), launch.registers)}
            </p>
            <p class="summary">
                {select("Measure", measures, model.gpu.plots_scheduler_use.into(), dispatch)}{" by "}
                {select("Sweep", axes.map(|(name, axis)| (name.into(), Inspect::Sweep(axis))).into(), axis as usize, dispatch)}
                {select("Run of the sweep", runs, open_run, dispatch)}
            </p>
            {chart}
        </section>
    }
}
