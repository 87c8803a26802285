//! The editor's panel, with the state of the run and any errors in the source.

use warpscope_lang::assist::Offer;
use warpscope_sim::config::Config;
use warpscope_sim::explain::{capitalized, count};
use warpscope_sim::report::DiagnosticReport;
use yew::{Html, html};

use super::launch_form::launch_form;
use super::nvcc::nvcc;
use crate::action::{Dispatch, DocumentAction, LayoutAction, LessonAction};
use crate::browser::files;
use crate::editor::{EditorState, editor};
use crate::input_output::input;
use crate::model::Model;
use crate::run::RunStatus;
use crate::widgets::{button, file_chooser, place_name, prose, styled_button, tab};

pub fn code(model: &Model, dispatch: &Dispatch) -> Html {
    let tabs = model.scenario.files.iter().enumerate().map(|(index, file)| {
        let is_open = index == model.scenario.open_file;
        tab((&file.name).into(), is_open, dispatch.on(LayoutAction::File(index)))
    });
    // An answer to an exercise is one file, so no header is offered there.
    let is_usable = |offer: &&Offer| {
        !model.is_read_only() && (!model.is_in_exercise() || matches!(offer, Offer::Rewrite(..)))
    };
    html! {
        <section class="panel code" aria-label="Source">
            <div class="bar">
                <div class="tabs">{for tabs}</div>
                <div class="status" role="status">{status(model, dispatch)}</div>
                {history(model, dispatch)}
            </div>
            {editor(model, dispatch)}
            <ul class="errors">
                {for model.build.diagnostics.iter().map(|error| diagnostic(error, dispatch))}
            </ul>
            <div class="offers">
                for offer in model.build.offers.iter().filter(is_usable) {
                    {offer_buttons(offer, dispatch)}
                }
            </div>
            {input(model, dispatch)}
            {scale_down(model, dispatch)}
            {nvcc(model, dispatch)}
            {launch_form(model, dispatch)}
        </section>
    }
}

pub fn diagnostic(diagnostic: &DiagnosticReport, dispatch: &Dispatch) -> Html {
    let DiagnosticReport { line, place, message, hint, .. } = diagnostic;
    let reveal = LayoutAction::Reveal(Some(place.file.clone()), *line);
    html! {
        <li>
            <button onclick={dispatch.on(reveal)}>
                if *line > 0 {
                    <b>{place_name(place)}</b>
                }
                {prose(message)}
                <span class="hint">{prose(&capitalized(hint))}</span>
            </button>
        </li>
    }
}

/// Undo and Redo are for touch screens. A keyboard has keys for them, so Tab passes them by.
fn history(model: &Model, dispatch: &Dispatch) -> Html {
    let EditorState { can_undo, can_redo, .. } = model.editor;
    let history_button = |label: &str, is_possible: bool, action: DocumentAction| {
        let onclick = dispatch.on(action);
        html! {
            <button class="quiet" tabindex="-1" disabled={!is_possible} {onclick}>{label}</button>
        }
    };
    html! {
        if can_undo || can_redo {
            <div class="history">
                {history_button("Undo", can_undo, DocumentAction::Undo)}
                {history_button("Redo", can_redo, DocumentAction::Redo)}
            </div>
        }
    }
}

fn offer_buttons(offer: &Offer, dispatch: &Dispatch) -> Html {
    match offer {
        Offer::Rewrite(label, text) => {
            let onclick = dispatch.on(DocumentAction::Rewrite((**text).into()));
            html! { <button class="primary" {onclick}>{prose(label)}</button> }
        }
        Offer::AddHeader(name) => {
            let paste = dispatch.on(DocumentAction::AddHeader(name.clone()));
            let open = files::on_chosen(dispatch);
            html! {
                <>
                    {styled_button("primary", &format!("Paste {name}"), paste)}
                    {file_chooser("button", "Choose the file…", Some(".cuh,.h,.hpp"), open)}
                </>
            }
        }
    }
}

/// A smaller size is offered only while the run on show is that of the text in the editor.
fn scale_down(model: &Model, dispatch: &Dispatch) -> Html {
    let is_current = !matches!(model.status, RunStatus::Starting | RunStatus::Refused);
    let can_edit = !model.is_read_only() && !model.is_in_exercise();
    let Some(smaller) = model.run.smaller.as_ref().filter(|_| is_current && can_edit) else {
        return Html::default();
    };
    let rewrite = DocumentAction::Rewrite(smaller.text.as_str().into());
    html! {
        <div class="offers scale-down" role="status">
            <span>
                {"This is large for a simulator. With "}
                <code>{smaller.describe()}</code>
                {" it runs in a moment."}
            </span>
            {styled_button("primary", "Scale it down", dispatch.on(rewrite))}
        </div>
    }
}

fn status(model: &Model, dispatch: &Dispatch) -> Html {
    if model.is_concealed() || model.is_loading_lesson {
        return Html::default();
    }
    if let Some(open) = &model.lesson
        && open.is_replaying
    {
        let go_back = dispatch.on(LessonAction::GoTo(open.index));
        return with_button(
            "Read-only: the case that fails",
            styled_button("primary", "Back to my answer", go_back),
        );
    }

    let stop = || button("Stop", dispatch.on(DocumentAction::Stop));
    match &model.status {
        RunStatus::Waiting if model.embed.is_none() => {
            with_button("Not run yet", button("Run", dispatch.on(DocumentAction::Run)))
        }
        RunStatus::Computing(what, share) => {
            let value = share.map(|share| share.to_string());
            html! {
                <>
                    <span class="what">{format!("Running {what}")}</span>
                    <progress aria-label="Progress of the run" {value} />
                    {stop()}
                </>
            }
        }
        _ if let Some((tried, most)) = model.run.proof.progress() => html! {
            <>
                <span class="what">{format!("Trying schedules, {tried} of at most {most}")}</span>
                {stop()}
            </>
        },
        RunStatus::Ended { can_go_on: true } => {
            with_button("Stopped", button("Keep going", dispatch.on(DocumentAction::KeepGoing)))
        }
        RunStatus::Refused => {
            let errors = count(model.build.diagnostics.len() as u64, "error");
            html! { <span class="bad">{errors}</span> }
        }
        _ => interference(&model.scenario.config, dispatch),
    }
}

/// Tells of held warps or a changed block size, which make the run differ from the source's own.
fn interference(config: &Config, dispatch: &Dispatch) -> Html {
    let text = if !config.holds.is_empty() {
        format!("{} held back", count(config.holds.len() as u64, "warp"))
    } else if let Some(regroup) = config.regroup {
        format!("Line {} runs in blocks of {}", regroup.line, regroup.threads)
    } else {
        return Html::default();
    };
    let plain = Config { holds: Vec::new(), regroup: None, ..config.clone() };
    with_button(&text, button("Revert", dispatch.on(DocumentAction::Configure(plain))))
}

fn with_button(text: &str, button: Html) -> Html {
    html! { <>{text}{button}</> }
}
