//! Two runs of the same program side by side, stepped together.

use warpscope_sim::config::Config;
use warpscope_sim::report::Report;
use warpscope_watch::Target;
use yew::{Html, html};

use super::widgets::{phrases, prose};
use super::{header, info, picker, stage, waiting};
use crate::action::{Dispatch, Document, Playback};
use crate::model::{Model, ProofStatus, RunStatus};

pub fn compare(model: &Model, dispatch: &Dispatch) -> Html {
    let Some(other) = &model.scenario.compare else { return Html::default() };
    html! {
        <section class="panel stage" aria-label="Two runs compared">
            <div class="bar">
                <h2>{"Compare"}</h2>
                {picker::picker(model, dispatch)}
                <button class="quiet" onclick={dispatch.on(Document::Compare(None))}>{"Close"}</button>
            </div>
            <p class="verdict">
                if let ProofStatus::Found(what) = &model.proof {
                    <b>{prose(what)}</b>
                }
                if let Some((step, how)) = &model.difference {
                    <span>{prose(&format!("This warp first differs at step {}: {how}.", step + 1))}</span>
                    <button onclick={dispatch.on(Playback::Seek(Target::Step(*step)))}>{"Go there"}</button>
                } else if matches!(model.status, RunStatus::Ended { .. }) {
                    {likeness(model)}
                }
            </p>
            <div class="body sides">
                {side(model, 0, &model.scenario.config, Document::Configure, dispatch)}
                {side(model, 1, other, |config| Document::Compare(Some(config)), dispatch)}
            </div>
            {stage::stale_mark(model)}
            {waiting::popover(model, dispatch)}
        </section>
    }
}

/// What is left to say when the watched warp does the same in both runs.
fn likeness(model: &Model) -> &'static str {
    let [Some(left), Some(right)] = model.sides.each_ref().map(|side| side.report.as_deref())
    else {
        return "";
    };
    if left.stdout != right.stdout {
        "The output differs, though this warp does the same in both. Try another warp."
    } else if !kinds(left).eq(kinds(right)) {
        "The findings differ, though this warp happens to do the same in both."
    } else {
        "This warp runs the same lines and reads the same values in both."
    }
}

fn kinds(report: &Report) -> impl Iterator<Item = String> {
    report.findings.iter().map(|finding| finding.kind.to_string())
}

fn side(
    model: &Model,
    index: usize,
    config: &Config,
    action: fn(Config) -> Document,
    dispatch: &Dispatch,
) -> Html {
    let state = &model.sides[index];
    let outcome = state.report.as_ref().map(|report| {
        let mut kinds: Vec<_> = kinds(report).collect();
        kinds.dedup();
        let ending = if report.exit_code.is_some() { "Finishes" } else { "Does not finish" };
        let found = if kinds.is_empty() { "no findings".into() } else { kinds.join(", ") };
        html! { <b class={(!kinds.is_empty()).then_some("bad")}>{format!("{ending}: {found}")}</b> }
    });
    html! {
        <div class="side" role="group" aria-label={["First run", "Second run"][index]}>
            <div class="setup">{header::gpu_list(config, dispatch, action)}<label>{"seed "}{header::seed_field(config, dispatch, action)}</label></div>
            {stage::warp_canvas(model, index, dispatch)}
            <p class="told" tabindex="0" aria-live={if model.is_playing { "off" } else { "polite" }}>{state.frame.as_ref().map(|frame| phrases(&frame.narration))}</p>
            <div class="outcome" tabindex="0">{outcome}{info::output(state, true)}</div>
        </div>
    }
}
