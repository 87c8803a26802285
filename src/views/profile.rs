//! The profile: what the launch and each of its lines cost, and how that changed since a pinned run.

use warpscope_sim::check::{Counters, LineCost, worst_line};
use warpscope_sim::explain::{duration, grouped};
use warpscope_sim::report::LaunchReport;
use yew::{Html, classes, html};

use super::widgets::{percent, prose};
use crate::action::{Dispatch, Inspect, Playback};
use crate::model::Model;

type Measure = (&'static str, &'static str, fn(&Counters) -> String);

const MEASURES: [Measure; 5] = [
    ("SIMD efficiency", "The mean share of a warp's lanes that are active", |it| {
        it.simd_efficiency().map_or(String::new(), percent)
    }),
    ("Divergent branches", "Branches that split a warp", |it| {
        if it.branches == 0 { String::new() } else { grouped(it.divergent_branches) }
    }),
    (
        "Sectors per request",
        "32-byte sectors of global memory that one instruction moves; 4 is ideal for floats",
        |it| it.sectors_per_request().map_or(String::new(), |sectors| format!("{sectors:.1}")),
    ),
    ("Bank conflicts", "Extra passes through shared memory", |it| {
        if it.shared_load_wavefronts + it.shared_store_wavefronts == 0 {
            String::new()
        } else {
            grouped(it.bank_conflicts)
        }
    }),
    ("Stall cycles", "Cycles that warps wait before this can issue, all warps together", |it| {
        grouped(it.stall_cycles.iter().sum())
    }),
];

/// A value, after the pinned run's if that differs.
fn change(before: Option<String>, now: String) -> Html {
    html! { <>if let Some(before) = before.filter(|before| *before != now && !before.is_empty()) { <s>{before}</s>{" "} }{now}</> }
}

pub fn profile(model: &Model, dispatch: &Dispatch) -> Html {
    let Some(launch) = model.launch() else {
        return html! { <p class="empty">{"The profile appears as the run goes on."}</p> };
    };
    let pinned = model.pinned.as_ref();
    let total = |name: &'static str,
                 title: &'static str,
                 value: &dyn Fn(&LaunchReport) -> String| {
        let now = Some(value(launch)).filter(|text| !text.is_empty()).unwrap_or("–".into());
        html! { <div {title}><dt>{name}</dt><dd>{change(pinned.map(|pinned| value(&pinned.0)), now)}</dd></div> }
    };
    let worst = worst_line(&model.profile);
    let row = |line: &LineCost| {
        // Lines move with edits, so the pinned run's are found by their text first.
        let old = pinned.and_then(|(_, lines)| {
            lines
                .iter()
                .find(|old| old.text == line.text)
                .or(lines.iter().find(|old| old.line == line.line))
        });
        html! {
            <tr class={classes!(worst.as_ref().is_some_and(|worst| model.profile[worst.0] == *line).then_some("worst"))}>
                <th scope="row"><button onclick={dispatch.on(Playback::RunToLine(line.line))}><span>{line.line}</span><code>{&line.text}</code></button></th>
                for (_, _, value) in MEASURES {
                    <td>{change(old.map(|old| value(&old.counters)), value(&line.counters))}</td>
                }
            </tr>
        }
    };
    html! {
        <div class="scroll profile" tabindex="0">
            <dl>
                {total("Cycles (modelled)", "From the first instruction to the last", &|launch| grouped(launch.cycles))}
                {total("Time (modelled)", "With the fixed overhead of a launch", &|launch| duration(launch.nanoseconds as f64 / 1e6))}
                {for MEASURES.iter().take(4).map(|(name, title, value)| total(name, title, &|launch| value(&launch.counters)))}
            </dl>
            <p class="summary">
                <span>{worst.as_ref().map(|worst| prose(&worst.1))}</span>
                <button onclick={dispatch.on(Inspect::Pin(pinned.is_none()))} title="Keep these figures, to compare after an edit">
                    {if pinned.is_some() { "Unpin" } else { "Pin this run" }}
                </button>
            </p>
            <table>
                <thead><tr><th scope="col">{"Line"}</th>for (name, title, _) in MEASURES { <th scope="col" {title}>{name}</th> }</tr></thead>
                <tbody>{for model.profile.iter().map(row)}</tbody>
            </table>
        </div>
    }
}
