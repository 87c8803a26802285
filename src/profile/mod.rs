//! The profile: what the launch and each of its lines cost, and how that changed since a pinned run.

mod pinned;

use warpscope_sim::check::{Counters, LineCost, worst_line};
use warpscope_sim::explain::grouped;
use warpscope_sim::report::LaunchReport;
use warpscope_sim::speed::time_text;
use warpscope_watch::Question;
use yew::{Html, classes, html};

use self::pinned::counterparts;
pub use self::pinned::{Pinned, pin_buttons};
use crate::action::{Dispatch, Layout, Playback};
use crate::view::{Shown, ViewKind};
use crate::widgets::{percent, prose};

pub const VIEW: ViewKind = ViewKind {
    questions: |_| vec![Question::Profile],
    below: Some(crate::block::block),
    has_picture: false,
    ..ViewKind::new("Profile", body)
};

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
        sectors_per_request,
    ),
    ("Bank conflicts", "Extra passes through shared memory", |it| {
        if it.shared_load_wavefronts + it.shared_store_wavefronts == 0 {
            String::new()
        } else {
            grouped(it.bank_conflicts)
        }
    }),
    ("Stall cycles", "Cycles that warps wait here, all warps together", |it| {
        grouped(it.stall_cycles.iter().sum())
    }),
];

/// Loads and stores are kept apart, since their mean would hide one that is not coalesced.
fn sectors_per_request(counters: &Counters) -> String {
    let each = |sectors: u64, requests: u64| {
        (requests > 0).then(|| format!("{:.1}", sectors as f64 / requests as f64))
    };
    let loads = each(counters.global_load_sectors, counters.global_load_requests);
    let stores = each(counters.global_store_sectors, counters.global_store_requests);
    match (loads, stores) {
        (Some(loads), Some(stores)) if loads != stores => format!("load {loads}, store {stores}"),
        (loads, stores) => loads.or(stores).unwrap_or_default(),
    }
}

/// A value, after the pinned run's if that differs.
fn change(before: Option<String>, now: String) -> Html {
    html! { <>if let Some(before) = before.filter(|before| *before != now && !before.is_empty()) { <s>{before}</s>{" "} }{now}</> }
}

fn body(shown: Shown, dispatch: &Dispatch) -> Html {
    let (Some(launch), Some(lines)) = (shown.side.launch(), &shown.side.answers.profile) else {
        return html! { <p class="empty">{"The profile appears as the run goes on."}</p> };
    };
    let pinned = shown.model.program.pinned.last().filter(|_| shown.index == 0);
    let total =
        |name: &'static str, title: &'static str, value: &dyn Fn(&LaunchReport) -> String| {
            let now = Some(value(launch)).filter(|text| !text.is_empty()).unwrap_or("–".into());
            let before = pinned.map(|pinned| value(&pinned.launch));
            html! { <div {title}><dt>{name}</dt><dd>{change(before, now)}</dd></div> }
        };
    let (worst, sentence) = worst_line(lines).unzip();
    let old_lines = counterparts(pinned.map_or(&[], |pinned| &pinned.lines), lines);
    let rows = lines.iter().zip(old_lines).enumerate();
    html! {
        <div class="scroll profile" tabindex="0">
            <dl>
                {total("Cycles (modelled)", "From the first instruction to the last", &|launch| grouped(launch.cycles))}
                {total("Time (modelled)", "With the fixed overhead of a launch", &|launch| time_text(launch.speed.kernel_nanoseconds))}
                for (name, title, value) in MEASURES.iter().take(4) {
                    {total(name, title, &|launch| value(&launch.counters))}
                }
            </dl>
            <p class="summary">
                <span>
                    {sentence.as_deref().map(prose)}
                    for note in [launch.migration_note(), launch.sampling_note()].into_iter().flatten() {
                        <span class="hint">{" "}{note}</span>
                    }
                </span>
                {(shown.index == 0).then(|| pin_buttons(shown.model, dispatch))}
            </p>
            <table>
                <thead><tr>
                    <th scope="col">{"Line"}</th>
                    for (name, title, _) in MEASURES {
                        <th scope="col" {title}>{name}</th>
                    }
                </tr></thead>
                <tbody>
                    for (index, (line, old)) in rows {
                        {row(line, old, worst == Some(index), dispatch)}
                    }
                </tbody>
            </table>
        </div>
    }
}

fn row(line: &LineCost, old: Option<&LineCost>, is_worst: bool, dispatch: &Dispatch) -> Html {
    let (sender, file, number) = (dispatch.clone(), line.file.clone(), line.line);
    let go_there = move |_| {
        sender.send(Playback::RunToLine(number));
        sender.send(Layout::Reveal(Some(file.clone()), number));
    };
    html! {
        <tr class={classes!(is_worst.then_some("worst"))}>
            <th scope="row">
                <button onclick={go_there}>
                    if !line.in_main_file {
                        <small>{&line.file}{" "}</small>
                    }
                    <span>{line.line}</span>
                    <code>{&line.text}</code>
                </button>
            </th>
            for (_, _, value) in MEASURES {
                <td>{change(old.map(|old| value(&old.counters)), value(&line.counters))}</td>
            }
        </tr>
    }
}
