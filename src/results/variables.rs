//! Each variable in each lane.

use warpscope_watch::view::Frame;
use yew::{Html, classes, html};

use crate::action::{Dispatch, Inspect};
use crate::widgets::select;

/// The table's 32 headings choose a lane too, but would be as many stops for the Tab key.
pub fn lane_picker(side: usize, frame: &Frame, chosen: Option<u32>, dispatch: &Dispatch) -> Html {
    // Choosing the chosen lane again lets go of it.
    let mut options = vec![("Lane".into(), Inspect::Lane(side, chosen.unwrap_or(0)))];
    options.extend(
        (0..frame.lanes.count_ones())
            .map(|lane| (format!("Lane {lane}"), Inspect::Lane(side, lane))),
    );
    html! { <div class="picker">{select("Lane", options, chosen.map_or(0, |lane| lane as usize + 1), dispatch)}</div> }
}

pub fn variables(side: usize, frame: &Frame, chosen: Option<u32>, dispatch: &Dispatch) -> Html {
    let running = frame
        .groups
        .iter()
        .filter(|group| group.is_running)
        .fold(0, |lanes, group| lanes | group.mask);
    // The chosen lane comes first, so that it is in view without scrolling.
    let others = warpscope_sim::lanes(frame.lanes).filter(|&lane| Some(lane as u32) != chosen);
    let lanes: Vec<_> = chosen.map(|lane| lane as usize).into_iter().chain(others).collect();
    let class = |lane: usize| {
        classes!(
            (running >> lane & 1 == 0).then_some("idle"),
            (chosen == Some(lane as u32)).then_some("chosen")
        )
    };
    html! {
        <table class="variables">
            <thead><tr>
                <th scope="col">{"lane"}</th>
                for &lane in &lanes {
                    <th scope="col" class={class(lane)}><button tabindex="-1" onclick={dispatch.on(Inspect::Lane(side, lane as u32))}>{lane}</button></th>
                }
            </tr></thead>
            <tbody>
                for row in &frame.variables {
                    <tr>
                        <th scope="row" title={row.name.clone()}>{&row.name}</th>
                        for &lane in &lanes {
                            <td class={class(lane)}>{if row.values[lane].is_empty() { "·" } else { &row.values[lane] }}</td>
                        }
                    </tr>
                }
            </tbody>
        </table>
    }
}
