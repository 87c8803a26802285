//! Choosing the launch, block and warp to watch.

use warpscope_sim::finding::WarpId;
use yew::{Html, html};

use crate::action::{Dispatch, Playback};
use crate::model::Model;
use crate::widgets::{number, select, term};

/// Beyond this many launches, a number is easier than a list.
const MOST_LISTED: usize = 100;

pub fn picker(model: &Model, dispatch: &Dispatch) -> Html {
    let Some((timeline, launch)) =
        model.timeline().and_then(|timeline| Some((timeline, timeline.launch.as_ref()?)))
    else {
        return Html::default();
    };
    // While another warp is on its way, the fields show what was asked for.
    let wanted = model.scenario.watch;
    let watch = if wanted.launch == timeline.watch.launch { wanted } else { timeline.watch };
    let grid = launch.grid;
    let launches = model.run.sides[0].report.as_ref().map_or(&[][..], |report| &report.launches);
    let to_launch = |launch| Playback::Watch(WarpId { launch, ..WarpId::default() });
    let launch_control =
        if launches.len() == timeline.launch_count as usize && launches.len() <= MOST_LISTED {
            let options = (0..)
                .zip(launches)
                .map(|(index, launch)| (format!("{index}: {}", launch.kernel), to_launch(index)));
            select("Launch", options.collect(), watch.launch as usize, dispatch)
        } else {
            number(
                "Launch",
                watch.launch.into(),
                0..=u64::from(timeline.launch_count) - 1,
                dispatch,
                move |index| to_launch(index as u32),
            )
        };
    let axes = (0..3).filter(|&axis| axis == 0 || grid.0[axis] > 1).map(|axis| {
        let (now, stride) = (
            u64::from(grid.coordinates(watch.block)[axis]),
            grid.0[..axis].iter().map(|&size| u64::from(size)).product::<u64>(),
        );
        let action = move |wanted: u64| {
            Playback::Watch(WarpId { block: watch.block - now * stride + wanted * stride, ..watch })
        };
        number(
            ["Block", "Block y", "Block z"][axis],
            now,
            0..=u64::from(grid.0[axis]) - 1,
            dispatch,
            action,
        )
    });
    let last_warp = launch.block.volume().div_ceil(32) - 1;
    html! {
        <div class="picker">
            if timeline.launch_count > 1 {
                <span>{term("launch")}{launch_control}</span>
            }
            <span>{term("block")}{for axes}</span>
            <span>{term("warp")}{number("Warp", watch.warp.into(), 0..=last_warp, dispatch, move |warp| Playback::Watch(WarpId { warp: warp as u32, ..watch }))}</span>
        </div>
    }
}
