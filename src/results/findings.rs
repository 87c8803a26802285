//! The list of what is wrong with the program.

use warpscope_sim::explain::grouped;
use warpscope_sim::finding::{FindingKind, Severity};
use warpscope_sim::report::FindingReport;
use warpscope_watch::trials::Proof;
use yew::{Html, html};

use crate::action::{Dispatch, DocumentAction, InspectAction, LayoutAction, PlaybackAction};
use crate::compare::side_name;
use crate::inspect::waiting;
use crate::lesson::course::lesson_on;
use crate::lesson::course_page::further_reading;
use crate::model::Model;
use crate::proof::{FindingId, ProofState};
use crate::run::RunStatus;
use crate::view::ShownSide;
use crate::widgets::{button, empty_note, prose};

pub fn findings(model: &Model, dispatch: &Dispatch) -> Html {
    html! {
        for shown in model.sides() {
            if model.is_comparing() {
                <h3 class="side-name">{side_name(shown.index)}</h3>
            }
            {of_side(shown, dispatch)}
        }
    }
}

fn of_side(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let findings = shown.side.findings();
    if findings.is_empty() {
        let has_finished =
            shown.side.report.as_ref().is_some_and(|report| report.exit_code.is_some());
        return empty_note(if has_finished && !shown.model.is_stale() {
            "No races, deadlocks or bad accesses in this run."
        } else {
            "Nothing found so far."
        });
    }
    let items = (0..findings.len()).map(|index| finding(shown, index, dispatch));
    html! { <ul class="findings">{for items}</ul> }
}

/// Gives "line 7", "lines 7, 9", or each line with its file if one is in a header.
fn places(finding: &FindingReport, model: &Model) -> String {
    if finding.places.iter().any(|place| !place.in_main_file) {
        let mut places: Vec<_> = finding
            .places
            .iter()
            .map(|place| format!("{}, line {}", place.file, place.line))
            .collect();
        places.dedup();
        return places.join("; ");
    }
    let lines: Vec<_> = finding.lines.iter().map(u32::to_string).collect();
    match &lines[..] {
        [] if model.program.form.is_some() => "in the launch form".into(),
        [line] => format!("line {line}"),
        _ => format!("lines {}", lines.join(", ")),
    }
}

fn finding(shown: ShownSide, index: usize, dispatch: &Dispatch) -> Html {
    let model = shown.model;
    let finding = &shown.side.findings()[index];
    let id = FindingId { side: shown.index, index };
    let seeds_tried = match model.run.proof {
        ProofState::NotFound { finding, seeds_tried } if finding == id => Some(seeds_tried),
        _ => None,
    };
    html! {
        <li class={if finding.severity == Severity::Error { "error" } else { "warning" }}>
            {title(finding, id, model, dispatch)}
            if let Some(tried) = seeds_tried {
                <p class="unproven">
                    {format!("In {tried} other schedules these accesses got the same values. ")}
                    {"The race still stands: nothing rules out one that differs."}
                </p>
            }
            <p>{prose(&finding.message)}</p>
            if finding.chain.len() > 1 {
                {waiting::chain(&finding.chain, dispatch)}
            }
            <p class="hint">
                {prose(&finding.hint)}
                {" "}
                {further_reading(lesson_on(finding.kind), model, dispatch)}
            </p>
        </li>
    }
}

/// The finding's kind and places, with the buttons that act on it.
fn title(finding: &FindingReport, id: FindingId, model: &Model, dispatch: &Dispatch) -> Html {
    let moment = finding.moment;
    let place = finding.places.first().cloned();
    let sender = dispatch.clone();
    let show = move |_| {
        if let Some(moment) = moment {
            sender.send(PlaybackAction::GoTo(id.side, moment));
        }
        if let Some(place) = &place {
            sender.send(LayoutAction::Reveal(Some(place.file.clone()), place.line));
        }
    };

    let can_prove = Proof::is_possible(finding) && !model.is_stale();
    let can_go_on =
        finding.kind == FindingKind::Limit && model.status == RunStatus::Ended { can_go_on: true };
    let is_proving = model.run.proof.progress().is_some();
    html! {
        <div class="title">
            <b>{finding.kind.to_string()}</b>
            <span>
                {places(finding, model)}
                {(finding.count > 1).then(|| format!(" · {} times", grouped(finding.count)))}
            </span>
            {button("Show me", show.into())}
            if can_prove {
                <button disabled={is_proving} onclick={dispatch.on(InspectAction::Prove(id))}>
                    {"Prove it"}
                </button>
            }
            if can_go_on {
                {button("Keep going", dispatch.on(DocumentAction::KeepGoing))}
            }
        </div>
    }
}
