//! The Occupancy panel, with the chart of a sweep.

use std::rc::Rc;

use warpscope_sim::config::{Config, Knob};
use warpscope_sim::explain::{count, listed};
use warpscope_sim::report::LaunchReport;
use warpscope_watch::trials::{Axis, SweepPoint};
use yew::{Html, html};

use super::picture::SweepPicture;
use super::{CurrentSweep, SweepAction, SweepState};
use crate::action::{Dispatch, DocumentAction};
use crate::canvas::{Draw, still_canvas};
use crate::view::ShownSide;
use crate::widgets::{button, percent, select, term};

const AXES: [(&str, Axis); 3] = [
    ("block size", Axis::BlockSize),
    ("resident warps", Axis::ResidentWarps),
    ("SM count", Axis::Sms),
];

pub fn occupancy(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let state = &shown.model.program.sweep;
    let config = &shown.model.scenario.config;
    let launch = shown.side.launch();
    let points = state.current.as_ref().map_or(Vec::new(), |current| current.sweep.points());
    let note = state.current.as_ref().and_then(|current| current.sweep.note.as_ref());
    let start = dispatch.on(SweepAction::Start(state.axis));
    let current_x = launch.map_or(0, |launch| x_of(launch, config, state.axis));
    html! {
        <section class="panel occupancy" aria-label="Occupancy">
            <p class="summary">{launch.map(summary)}</p>
            if launch.is_some() || state.current.is_some() {
                {controls(state, &points, config, dispatch)}
                if state.current.is_none() {
                    <p class="empty">{button("Run the sweep", start)}</p>
                } else if !points.is_empty() {
                    {chart(state, points, current_x, dispatch)}
                }
                if let Some(note) = note {
                    <p class="summary hint">{note}</p>
                }
            }
        </section>
    }
}

fn summary(launch: &LaunchReport) -> Html {
    let fit = &launch.occupancy;
    let limits: Vec<_> = fit.limited_by.iter().map(ToString::to_string).collect();
    let rest = format!(
        " achieved. An SM holds {} ({}), limited by its {}, at {} registers a thread. \
         Scheduler use is {}.",
        count(fit.blocks_per_sm, "block"),
        count(fit.warps_per_sm, "warp"),
        listed(&limits),
        launch.registers,
        percent(launch.scheduler_use),
    );
    html! {
        <>
            {term("Occupancy")}{" "}<b>{percent(fit.occupancy)}</b>{" in theory, "}
            <b>{percent(launch.achieved_occupancy)}</b>{rest}
        </>
    }
}

fn controls(
    state: &SweepState,
    points: &[SweepPoint],
    config: &Config,
    dispatch: &Dispatch,
) -> Html {
    let measures = vec![
        ("Cycles".into(), SweepAction::PlotSchedulerUse(false)),
        ("Scheduler use".into(), SweepAction::PlotSchedulerUse(true)),
    ];
    let axes = AXES.map(|(name, axis)| (name.into(), SweepAction::Start(axis)));

    let mut runs = vec![("at…".into(), DocumentAction::Configure(config.clone()))];
    let open = |point: &SweepPoint| {
        (format!("at {}", point.x), DocumentAction::Configure(point.config.clone()))
    };
    runs.extend(points.iter().map(open));
    let open_run =
        points.iter().position(|point| point.config == *config).map_or(0, |index| index + 1);
    html! {
        <p class="summary">
            {select("Measure", measures, state.plots_scheduler_use.into(), dispatch)}
            {" by "}
            {select("Sweep", axes.into(), state.axis as usize, dispatch)}
            {select("Run of the sweep", runs, open_run, dispatch)}
            {state.current.as_ref().map(|current| progress(current, dispatch))}
        </p>
    }
}

fn progress(current: &CurrentSweep, dispatch: &Dispatch) -> Html {
    let (done, all) = current.sweep.progress();
    let label = if current.is_stopped { "Run it again" } else { "Stop the sweep" };
    let action =
        if current.is_stopped { SweepAction::Start(current.sweep.axis) } else { SweepAction::Stop };
    html! {
        if done < all {
            <span class="hint" role="status">{format!("{done} of {all} runs")}</span>
            {button(label, dispatch.on(action))}
        }
    }
}

/// Where the run on show lies on an axis.
fn x_of(launch: &LaunchReport, config: &Config, axis: Axis) -> u32 {
    let fit = &launch.occupancy;
    let sms = config.get(Knob::Sms);
    match axis {
        Axis::BlockSize => launch.block.volume() as u32,
        Axis::ResidentWarps => {
            let blocks = launch.grid.volume().div_ceil(sms.into()).min(fit.blocks_per_sm.into());
            blocks as u32 * fit.warps_per_sm / fit.blocks_per_sm.max(1)
        }
        Axis::Sms => sms,
    }
}

fn chart(state: &SweepState, points: Vec<SweepPoint>, current: u32, dispatch: &Dispatch) -> Html {
    let picture = SweepPicture { points, current, plots_scheduler_use: state.plots_scheduler_use };
    let value = |point: &SweepPoint| format!("{}: {}", point.x, picture.label(point));
    let values: Vec<_> = picture.points.iter().map(value).collect();
    let label = format!("Sweep. {}.", values.join("; "));
    let draw: Draw = Rc::new(move |painter| picture.draw(painter));
    still_canvas(label, draw, dispatch)
}
