//! The profile: what the launch and each of its lines cost, and the change since a pinned run.

mod measures;
mod pinned;

use warpscope_sim::check::{LineCost, worst_line};
use warpscope_sim::explain::grouped;
use warpscope_sim::report::LaunchReport;
use warpscope_sim::speed::time_text;
use warpscope_watch::Question;
use yew::{Html, classes, html};

use self::measures::MEASURES;
use self::pinned::counterparts;
pub use self::pinned::{PinnedRun, pin_buttons};
use crate::action::{Dispatch, LayoutAction, PlaybackAction};
use crate::view::{ShownSide, ViewKind};
use crate::widgets::{empty_note, prose};

pub const VIEW: ViewKind = ViewKind {
    questions: |_| vec![Question::Profile],
    below: Some(crate::block::block),
    has_picture: false,
    ..ViewKind::new("Profile", body)
};

/// A value, after the pinned run's if that differs.
fn change(before: Option<String>, now: String) -> Html {
    let before = before.filter(|before| *before != now && !before.is_empty());
    html! {
        <>
            if let Some(before) = before {
                <s>{before}</s>{" "}
            }
            {now}
        </>
    }
}

fn body(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let Some((launch, lines)) = shown.side.launch().zip(shown.side.answers.profile.as_ref()) else {
        return empty_note("The profile appears as the run goes on.");
    };

    let pinned = shown.model.program.pinned.last().filter(|_| shown.index == 0);
    let (worst, sentence) = worst_line(lines).unzip();
    let notes = [launch.migration_note(), launch.sampling_note()];
    html! {
        <div class="scroll profile" tabindex="0">
            {totals(launch, pinned.map(|pinned| &pinned.launch))}
            <p class="summary">
                <span>
                    {sentence.as_deref().map(prose)}
                    for note in notes.into_iter().flatten() {
                        <span class="hint">{" "}{note}</span>
                    }
                </span>
                {(shown.index == 0).then(|| pin_buttons(shown.model, dispatch))}
            </p>
            {table(lines, pinned, worst, dispatch)}
        </div>
    }
}

/// The figures of the whole launch.
fn totals(launch: &LaunchReport, pinned: Option<&LaunchReport>) -> Html {
    let total = |name: &str, title: &'static str, value: &dyn Fn(&LaunchReport) -> String| {
        let now = value(launch);
        let now = if now.is_empty() { "–".into() } else { now };
        html! { <div {title}><dt>{name}</dt><dd>{change(pinned.map(value), now)}</dd></div> }
    };
    let cycles = |launch: &LaunchReport| grouped(launch.cycles);
    let time = |launch: &LaunchReport| time_text(launch.speed.kernel_nanoseconds);
    html! {
        <dl>
            {total("Cycles (modelled)", "From the first instruction to the last", &cycles)}
            {total("Time (modelled)", "With the fixed overhead of a launch", &time)}
            for measure in MEASURES.iter().filter(|measure| measure.has_total) {
                {total(measure.name, measure.meaning, &|launch| (measure.value)(&launch.counters))}
            }
        </dl>
    }
}

/// The figures of each line. The line with the index `worst` stands out.
fn table(
    lines: &[LineCost],
    pinned: Option<&PinnedRun>,
    worst: Option<usize>,
    dispatch: &Dispatch,
) -> Html {
    let old_lines = counterparts(pinned.map_or(&[], |pinned| &pinned.lines), lines);
    html! {
        <table>
            <thead>
                <tr>
                    <th scope="col">{"Line"}</th>
                    for measure in MEASURES {
                        <th scope="col" title={measure.meaning}>{measure.name}</th>
                    }
                </tr>
            </thead>
            <tbody>
                for (index, (line, old)) in lines.iter().zip(old_lines).enumerate() {
                    {row(line, old, worst == Some(index), dispatch)}
                }
            </tbody>
        </table>
    }
}

fn row(line: &LineCost, old: Option<&LineCost>, is_worst: bool, dispatch: &Dispatch) -> Html {
    let sender = dispatch.clone();
    let file = line.file.clone();
    let number = line.line;
    let go_there = move |_| {
        sender.send(PlaybackAction::RunToLine(number));
        sender.send(LayoutAction::Reveal(Some(file.clone()), number));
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
            for value in MEASURES.iter().map(|measure| measure.value) {
                <td>{change(old.map(|old| value(&old.counters)), value(&line.counters))}</td>
            }
        </tr>
    }
}
