//! Choosing the launch, block and warp to watch.

use warpscope_sim::device::Dim3;
use warpscope_sim::finding::WarpId;
use warpscope_sim::report::LaunchReport;
use yew::{Html, html};

use crate::action::{Dispatch, PlaybackAction};
use crate::model::Model;
use crate::widgets::{LANES, number, select, term};

/// Beyond this many launches, a number is easier than a list.
const MOST_LISTED: usize = 100;

pub fn picker(model: &Model, dispatch: &Dispatch) -> Html {
    let Some(timeline) = model.timeline() else { return Html::default() };
    let Some(launch) = &timeline.launch else { return Html::default() };

    // While another warp is on its way, the fields show what was asked for.
    let wanted = model.scenario.watch;
    let watch = if wanted.launch == timeline.watch.launch { wanted } else { timeline.watch };
    let launches = model.run.sides[0].launches();
    let grid = launch.grid;
    let axes = (0..3).filter(|&axis| axis == 0 || grid.0[axis] > 1);
    let last_warp = launch.block.volume().div_ceil(LANES.into()) - 1;
    let to_warp = move |warp| PlaybackAction::Watch(WarpId { warp: warp as u32, ..watch });
    html! {
        <div class="picker">
            if timeline.launch_count > 1 {
                <span>
                    {term("launch")}
                    {launch_field(launches, timeline.launch_count, watch.launch, dispatch)}
                </span>
            }
            <span>
                {term("block")}
                {for axes.map(|axis| block_field(grid, axis, watch, dispatch))}
            </span>
            <span>
                {term("warp")}
                {number("Warp", watch.warp.into(), 0..=last_warp, dispatch, to_warp)}
            </span>
        </div>
    }
}

/// A list of the launches if all are known and they are few, and otherwise a number.
fn launch_field(known: &[LaunchReport], count: u32, watched: u32, dispatch: &Dispatch) -> Html {
    let to_launch = |launch| PlaybackAction::Watch(WarpId { launch, ..WarpId::default() });
    if known.len() != count as usize || known.len() > MOST_LISTED {
        let range = 0..=u64::from(count) - 1;
        let action = move |index| to_launch(index as u32);
        return number("Launch", watched.into(), range, dispatch, action);
    }

    let options = (0..)
        .zip(known)
        .map(|(index, launch)| (format!("{index}: {}", launch.kernel), to_launch(index)));
    select("Launch", options.collect(), watched as usize, dispatch)
}

/// The watched block's coordinate along one axis of the grid.
fn block_field(grid: Dim3, axis: usize, watch: WarpId, dispatch: &Dispatch) -> Html {
    let now = u64::from(grid.coordinates(watch.block)[axis]);
    let stride: u64 = grid.0[..axis].iter().map(|&size| u64::from(size)).product();
    let action = move |wanted: u64| {
        PlaybackAction::Watch(WarpId {
            block: watch.block - now * stride + wanted * stride,
            ..watch
        })
    };
    let name = ["Block", "Block y", "Block z"][axis];
    number(name, now, 0..=u64::from(grid.0[axis]) - 1, dispatch, action)
}
