//! The editor's panel, with the state of the run and any errors in the source.

use warpscope_lang::assist::Offer;
use warpscope_sim::config::Config;
use warpscope_sim::explain::{capitalized, count};
use warpscope_sim::report::DiagnosticReport;
use yew::{Html, html};

use crate::action::{Dispatch, Document, Layout, Learn};
use crate::browser::files;
use crate::editor::EditorState;
use crate::editor::editor;
use crate::model::Model;
use crate::run::RunStatus;
use crate::widgets::{place_name, prose, tab};

pub fn code(model: &Model, dispatch: &Dispatch) -> Html {
    let files = model.scenario.files.iter().enumerate();
    // An answer to an exercise is one file.
    let offers = model.build.offers.iter().filter(|offer| {
        !model.is_read_only() && (!model.is_in_exercise() || matches!(offer, Offer::Rewrite(..)))
    });
    html! {
        <section class="panel code" aria-label="Source">
            <div class="bar">
                <div class="tabs">{for files.map(|(index, file)| tab(file.name.clone(), index == model.scenario.open_file, Layout::File(index), dispatch))}</div>
                <div class="status" role="status">{status(model, dispatch)}</div>
                {history(model, dispatch)}
            </div>
            {editor(model, dispatch)}
            <ul class="errors">
                {for model.build.diagnostics.iter().map(|error| diagnostic(error, dispatch))}
            </ul>
            <div class="offers">{for offers.map(|it| offer(it, dispatch))}</div>
            {crate::input_output::input(model, dispatch)}
            {scale_down(model, dispatch)}
            {super::nvcc::nvcc(model, dispatch)}
            {super::launch_form::launch_form(model, dispatch)}
        </section>
    }
}

pub fn diagnostic(diagnostic: &DiagnosticReport, dispatch: &Dispatch) -> Html {
    let DiagnosticReport { line, place, message, hint, .. } = diagnostic;
    let reveal = Layout::Reveal(Some(place.file.clone()), *line);
    html! {
        <li><button onclick={dispatch.on(reveal)}>
            if *line > 0 {
                <b>{place_name(place)}</b>
            }
            {prose(message)}
            <span class="hint">{prose(&capitalized(hint))}</span>
        </button></li>
    }
}

/// A touch screen has no other way to undo. A keyboard has, so these are no stops for the Tab key.
fn history(model: &Model, dispatch: &Dispatch) -> Html {
    let EditorState { can_undo, can_redo, .. } = model.editor;
    html! {
        if can_undo || can_redo {
            <div class="history">
                <button class="quiet" tabindex="-1" disabled={!can_undo} onclick={dispatch.on(Document::Undo)}>
                    {"Undo"}
                </button>
                <button class="quiet" tabindex="-1" disabled={!can_redo} onclick={dispatch.on(Document::Redo)}>
                    {"Redo"}
                </button>
            </div>
        }
    }
}

fn offer(offer: &Offer, dispatch: &Dispatch) -> Html {
    match offer {
        Offer::Rewrite(label, text) => {
            html! { <button class="primary" onclick={dispatch.on(Document::Rewrite((**text).into()))}>{prose(label)}</button> }
        }
        Offer::AddHeader(name) => html! {
            <>
                <button class="primary" onclick={dispatch.on(Document::AddHeader(name.clone()))}>{format!("Paste {name}")}</button>
                <label class="button">{"Choose the file…"}<input class="unseen" type="file" multiple=true accept=".cuh,.h,.hpp" onchange={files::on_chosen(dispatch)} /></label>
            </>
        },
    }
}

/// It is offered only while the run on show is that of the text in the editor.
fn scale_down(model: &Model, dispatch: &Dispatch) -> Html {
    let is_current = !matches!(model.status, RunStatus::Starting | RunStatus::Refused);
    let can_edit = !model.is_read_only() && !model.is_in_exercise();
    let Some(smaller) = model.run.smaller.as_ref().filter(|_| is_current && can_edit) else {
        return Html::default();
    };
    let rewrite = Document::Rewrite(smaller.text.as_str().into());
    html! {
        <div class="offers scale-down" role="status">
            <span>
                {"This is large for a simulator. With "}
                <code>{smaller.describe()}</code>
                {" it runs in a moment."}
            </span>
            <button class="primary" onclick={dispatch.on(rewrite)}>{"Scale it down"}</button>
        </div>
    }
}

fn status(model: &Model, dispatch: &Dispatch) -> Html {
    let button =
        |label: &str, action| html! { <button onclick={dispatch.on(action)}>{label}</button> };
    let config = &model.scenario.config;
    let revert = || {
        button(
            "Revert",
            Document::Configure(Config { holds: Vec::new(), regroup: None, ..config.clone() }),
        )
    };
    match &model.status {
        _ if model.is_concealed() || model.is_loading_lesson => Html::default(),
        _ if let Some(open) = model.lesson.as_ref().filter(|open| open.is_replaying) => {
            html! { <>{"The case that fails"}<button class="primary" onclick={dispatch.on(Learn::GoTo(open.index))}>{"Back to my answer"}</button></> }
        }
        RunStatus::Waiting if model.embed.is_none() => html! { <>{"Not run yet"}{button("Run", Document::Run)}</> },
        RunStatus::Computing(what, share) => html! {
            <>
                <span class="what">{format!("Running {what}")}</span>
                <progress aria-label="Progress of the run" value={share.map(|share| share.to_string())} />
                {button("Stop", Document::Stop)}
            </>
        },
        _ if let Some((tried, most)) = model.run.proof.progress() => html! {
            <>
                <span class="what">{format!("Trying schedules, {tried} of at most {most}")}</span>
                {button("Stop", Document::Stop)}
            </>
        },
        RunStatus::Ended { can_go_on: true } => html! { <>{"Stopped"}{button("Keep going", Document::KeepGoing)}</> },
        RunStatus::Refused => html! { <span class="bad">{count(model.build.diagnostics.len() as u64, "error")}</span> },
        _ if !config.holds.is_empty() => html! { <>{format!("{} held back", count(config.holds.len() as u64, "warp"))}{revert()}</> },
        _ => config.regroup.map_or(Html::default(), |it| html! { <>{format!("Line {} runs in blocks of {}", it.line, it.threads)}{revert()}</> }),
    }
}
