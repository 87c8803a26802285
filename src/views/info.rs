//! The panel under the editor: output, findings and variables.

use warpscope_sim::explain::grouped;
use warpscope_sim::finding::{Kind, Severity};
use warpscope_sim::report::FindingReport;
use warpscope_watch::view::Frame;
use yew::{Html, classes, html};

use super::waiting;
use super::widgets::{prose, select, tab};
use crate::action::{Dispatch, Document, Inspect, Layout, Playback};
use crate::model::{InfoTab, Model, ProofStatus, RunStatus, Side};

/// Of a longer text, the middle is left out.
const SHOWN_BYTES: usize = 20_000;

pub fn info(model: &Model, dispatch: &Dispatch) -> Html {
    let findings = model.findings();
    let worst = findings
        .iter()
        .map(|finding| if finding.severity == Severity::Error { "error" } else { "warning" })
        .min();
    let badge =
        html! { <>{"Findings "}<span class={classes!("badge", worst)}>{findings.len()}</span></> };
    let open =
        |label: Html, which| tab(label, model.info_tab == which, Layout::Info(which), dispatch);
    let body = match model.info_tab {
        InfoTab::Output => {
            let is_last_launch =
                model.timeline().is_some_and(|it| it.watch.launch + 1 >= it.launch_count);
            output(&model.sides[0], is_last_launch && model.is_at_end())
        }
        InfoTab::Findings if findings.is_empty() => {
            let has_run = matches!(model.status, RunStatus::Ended { can_go_on: false });
            html! { <p class="empty">{if has_run { "No races, deadlocks or bad accesses in this run." } else { "Nothing found so far." }}</p> }
        }
        InfoTab::Findings => {
            html! { <ul class="findings">{for findings.iter().map(|it| finding(it, model, dispatch))}</ul> }
        }
        InfoTab::Variables => model
            .frame()
            .map_or(Html::default(), |frame| variables(frame, model.scenario.lane, dispatch)),
    };
    html! {
        <section class={classes!("panel", "info", (model.info_tab == InfoTab::Findings && worst.is_some()).then_some("tall"))} aria-label="Results">
            <div class="bar"><div class="tabs">
                {open("Output".into(), InfoTab::Output)}{open(badge, InfoTab::Findings)}{open("Variables".into(), InfoTab::Variables)}
            </div>{model.frame().filter(|_| model.info_tab == InfoTab::Variables).map(|frame| lane_picker(frame, model.scenario.lane, dispatch))}</div>
            <div class="scroll" tabindex="0" key={model.info_tab as u32}>{body}</div>
        </section>
    }
}

pub fn abridged(text: &str) -> String {
    if text.len() <= SHOWN_BYTES {
        return text.into();
    }
    let (head, tail) = (
        text.floor_char_boundary(SHOWN_BYTES / 2),
        text.floor_char_boundary(text.len() - SHOWN_BYTES / 2),
    );
    format!(
        "{}\n… {} more bytes …\n{}",
        &text[..head],
        grouped((tail - head) as u64),
        &text[tail..]
    )
}

/// What has been printed by this step, what the GPU holds back, and what the rest of the run prints.
pub fn output(side: &Side, is_at_end: bool) -> Html {
    let Some(report) = &side.report else { return Html::default() };
    let frame = side.frame.as_ref().filter(|_| !is_at_end);
    let (printed, later) = report.stdout.split_at(
        report.stdout.floor_char_boundary(frame.map_or(usize::MAX, |frame| frame.printed as usize)),
    );
    let part = |class: &'static str, title: &str, text: &str| {
        html! {
            if !text.is_empty() {
                if !title.is_empty() { <h3>{title}</h3> }
                <pre {class}>{abridged(text)}</pre>
            }
        }
    };
    let buffered = frame.map_or("", |frame| &frame.buffered);
    html! {
        <div class="output">
            {part("printed", "", printed)}
            {part("buffered", "In the GPU's buffer until the host synchronises", buffered)}
            {part("later", "Printed later in the run", later)}
            {part("stderr", "Standard error", &report.stderr)}
            if let Some(code) = report.exit_code.filter(|&code| code != 0) {
                <h3>{format!("The program exits with code {code}.")}</h3>
            } else if report.stdout.is_empty() && report.stderr.is_empty() && buffered.is_empty() {
                <p class="empty">{"Nothing is printed."}</p>
            }
        </div>
    }
}

fn finding(finding: &FindingReport, model: &Model, dispatch: &Dispatch) -> Html {
    let lines: Vec<_> = finding.lines.iter().map(u32::to_string).collect();
    let place = match &lines[..] {
        [] if model.form.is_some() => "in the launch form".into(),
        [line] => format!("line {line}"),
        _ => format!("lines {}", lines.join(", ")),
    };
    let (moment, line, sender) =
        (finding.moment, finding.places.first().map_or(0, |place| place.line), dispatch.clone());
    let show = move |_| {
        moment.into_iter().for_each(|moment| sender.send(Playback::GoTo(moment)));
        sender.send(Layout::Reveal(line));
    };
    // A race with the host does not depend on the GPU's schedule.
    let provable = moment
        .filter(|_| finding.kind == Kind::Race && finding.places.len() == 2 && !model.is_stale());
    let can_go_on =
        finding.kind == Kind::Limit && model.status == RunStatus::Ended { can_go_on: true };
    html! {
        <li class={if finding.severity == Severity::Error { "error" } else { "warning" }}>
            <div class="title">
                <b>{finding.kind.to_string()}</b>
                <span>{place}{(finding.count > 1).then(|| format!(" · {} times", grouped(finding.count)))}</span>
                <button onclick={show}>{"Show me"}</button>
                if let Some(moment) = provable {
                    <button disabled={model.proof == ProofStatus::Searching} onclick={dispatch.on(Inspect::Prove(moment.warp.launch))}>{"Prove it"}</button>
                }
                if can_go_on {
                    <button onclick={dispatch.on(Document::KeepGoing)}>{"Keep going"}</button>
                }
            </div>
            if let (ProofStatus::NotFound(tried), Some(_)) = (&model.proof, provable) {
                <p class="unproven">{format!("{tried} other schedules all gave the same result. The race still stands: nothing rules out one that differs.")}</p>
            }
            <p>{prose(&finding.message)}</p>
            if finding.chain.len() > 1 {
                {waiting::chain(&finding.chain, dispatch)}
            }
            <p class="hint">{prose(&finding.hint)}</p>
        </li>
    }
}

/// The table's 32 headings choose a lane too, but would be as many stops for the Tab key.
fn lane_picker(frame: &Frame, chosen: Option<u32>, dispatch: &Dispatch) -> Html {
    // Choosing the chosen lane again lets go of it.
    let mut options = vec![("Lane".into(), Inspect::Lane(chosen.unwrap_or(0)))];
    options.extend(
        (0..frame.lanes.count_ones()).map(|lane| (format!("Lane {lane}"), Inspect::Lane(lane))),
    );
    html! { <div class="picker">{select("Lane", options, chosen.map_or(0, |lane| lane as usize + 1), dispatch)}</div> }
}

fn variables(frame: &Frame, chosen: Option<u32>, dispatch: &Dispatch) -> Html {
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
                    <th scope="col" class={class(lane)}><button tabindex="-1" onclick={dispatch.on(Inspect::Lane(lane as u32))}>{lane}</button></th>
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
