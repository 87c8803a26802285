//! Each variable in each lane.

use warpscope_watch::view::Frame;
use yew::{Html, classes, html};

use crate::action::{Dispatch, InspectAction};
use crate::widgets::select;

/// A list of the lanes. The table's 32 headings choose a lane too, but the Tab key passes them by.
pub fn lane_picker(side: usize, frame: &Frame, chosen: Option<u32>, dispatch: &Dispatch) -> Html {
    // Choosing the chosen lane again lets go of it.
    let mut options =
        vec![("Lane".into(), InspectAction::Lane { side, lane: chosen.unwrap_or(0) })];
    for lane in 0..frame.lanes.count_ones() {
        options.push((format!("Lane {lane}"), InspectAction::Lane { side, lane }));
    }
    let chosen_option = chosen.map_or(0, |lane| lane as usize + 1);
    html! { <div class="picker">{select("Lane", options, chosen_option, dispatch)}</div> }
}

pub fn variables(side: usize, frame: &Frame, chosen: Option<u32>, dispatch: &Dispatch) -> Html {
    let running_groups = frame.groups.iter().filter(|group| group.is_running);
    let running = running_groups.fold(0, |lanes, group| lanes | group.mask);
    // The chosen lane comes first, so that it is in view without scrolling.
    let others = warpscope_sim::lanes(frame.lanes).filter(|&lane| Some(lane as u32) != chosen);
    let lanes: Vec<_> = chosen.map(|lane| lane as usize).into_iter().chain(others).collect();

    let class = |lane: usize| {
        classes!(
            (running >> lane & 1 == 0).then_some("idle"),
            (chosen == Some(lane as u32)).then_some("chosen")
        )
    };
    let heading = |&lane: &usize| {
        let onclick = dispatch.on(InspectAction::Lane { side, lane: lane as u32 });
        html! {
            <th scope="col" class={class(lane)}><button tabindex="-1" {onclick}>{lane}</button></th>
        }
    };
    let cell = |lane: usize, value: &str| {
        html! { <td class={class(lane)}>{if value.is_empty() { "·" } else { value }}</td> }
    };
    html! {
        <table class="variables">
            <thead>
                <tr>
                    <th scope="col">{"lane"}</th>
                    {for lanes.iter().map(heading)}
                </tr>
            </thead>
            <tbody>
                for row in &frame.variables {
                    <tr>
                        <th scope="row" title={row.name.clone()}>{&row.name}</th>
                        {for lanes.iter().map(|&lane| cell(lane, &row.values[lane]))}
                    </tr>
                }
            </tbody>
        </table>
    }
}
