//! Two runs of the same program side by side, stepped together.

use warpscope_scenario::View;
use warpscope_sim::finding::FindingKind;
use warpscope_watch::StepTarget;
use yew::{Html, html};

use crate::action::{Dispatch, DocumentAction, LayoutAction, PlaybackAction};
use crate::layout::settings::{Configure, gpu_list, seed_field, settings};
use crate::layout::stage;
use crate::model::Model;
use crate::playback::transport::narration;
use crate::proof::ProofState;
use crate::run::{RunSide, RunStatus};
use crate::view::ShownSide;
use crate::widgets::{button, prose, styled_button};
use crate::{block, results};

pub fn compare(model: &Model, dispatch: &Dispatch) -> Html {
    html! {
        <>
            {verdict(model, dispatch)}
            <div class="body sides">
                {side(model.side(0), DocumentAction::Configure, dispatch)}
                {side(model.side(1), |config| DocumentAction::Compare(Some(config)), dispatch)}
            </div>
        </>
    }
}

/// The line above the two runs, which says where they differ.
fn verdict(model: &Model, dispatch: &Dispatch) -> Html {
    let shows_blocks = model.layout.compares_blocks;
    let toggle_blocks = dispatch.on(LayoutAction::CompareBlocks(!shows_blocks));
    let difference = model.run.difference.as_ref().map(|(step, how)| {
        let sentence = format!("This warp first differs at step {}: {how}.", step + 1);
        (sentence, dispatch.on(PlaybackAction::Seek(StepTarget::Step(*step))))
    });
    html! {
        <p class="verdict">
            if let ProofState::Found(what) = &model.run.proof {
                <b>{prose(what)}</b>
            }
            if let Some((sentence, go_there)) = difference {
                <span>{prose(&sentence)}</span>
                {button("Go there", go_there)}
            } else if matches!(model.status, RunStatus::Ended { .. }) {
                <span>{likeness(model)}</span>
            }
            <span class="spacer" />
            <button aria-pressed={shows_blocks.to_string()} onclick={toggle_blocks}>
                {"Blocks"}
            </button>
            {styled_button("quiet", "Close", dispatch.on(DocumentAction::Compare(None)))}
        </p>
    }
}

pub fn side_name(index: usize) -> &'static str {
    ["First run", "Second run"][index]
}

/// What is left to say when the watched warp does the same in both runs.
fn likeness(model: &Model) -> &'static str {
    let [left, right] = &model.run.sides;
    let Some(left_report) = &left.report else { return "" };
    let Some(right_report) = &right.report else { return "" };
    if left_report.stdout != right_report.stdout {
        "The output differs, though this warp does the same in both. Try another warp."
    } else if kinds(left) != kinds(right) {
        "The findings differ, though this warp happens to do the same in both."
    } else {
        "This warp runs the same lines and reads the same values in both."
    }
}

/// The names of the kinds of finding that a run has, each once.
fn kinds(side: &RunSide) -> Vec<String> {
    let mut kinds = Vec::new();
    for kind in side.findings().iter().map(|finding| finding.kind.to_string()) {
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    kinds
}

fn outcome(side: &RunSide) -> Option<Html> {
    let report = side.report.as_ref()?;
    let hangs = report.findings.iter().any(|finding| finding.kind == FindingKind::Deadlock);
    let (ending, nothing) = match report.exit_code {
        Some(_) => ("Finishes", "no findings"),
        None if !side.has_ended => ("Still running", "no findings so far"),
        None if hangs => ("Does not finish", ""),
        None => ("Stopped before its end", "no findings so far"),
    };
    let kinds = kinds(side);
    let found = if kinds.is_empty() { nothing.into() } else { kinds.join(", ") };
    let class = (!kinds.is_empty()).then_some("bad");
    Some(html! { <b {class}>{format!("{ending}: {found}")}</b> })
}

fn side(shown: ShownSide, configure: Configure, dispatch: &Dispatch) -> Html {
    let model = shown.model;
    let config = model.config(shown.index);
    let shows_blocks = model.layout.compares_blocks;
    html! {
        <div class="side" role="group" aria-label={side_name(shown.index)}>
            <div class="setup">
                {gpu_list(config, dispatch, configure)}
                <label>{"seed "}{seed_field(config, dispatch, configure)}</label>
                {settings(config, dispatch, configure)}
            </div>
            {stage::body(shown, dispatch)}
            if shows_blocks {
                {block::block(shown, dispatch)}
            }
            <p class="told" tabindex="0" aria-live={model.playback.aria_live()}>
                {shown.frame().map(|frame| narration(model, frame))}
            </p>
            <div class="outcome" tabindex="0">
                {outcome(shown.side)}
                if model.shows(View::Warp) && !shows_blocks {
                    {results::output(shown.side, true)}
                }
            </div>
        </div>
    }
}
