//! The editor's panel, with the state of the run and any errors in the source.

use warpscope_sim::config::Config;
use warpscope_sim::explain::{capitalized, count};
use yew::{Html, html};

use super::widgets::{prose, tab};
use crate::action::{Dispatch, Document, Layout};
use crate::editor::editor;
use crate::model::{Model, ProofStatus, RunStatus};

pub fn code(model: &Model, dispatch: &Dispatch) -> Html {
    let files = model.scenario.files.iter().enumerate();
    html! {
        <section class="panel code" aria-label="Source">
            <div class="bar">
                <div class="tabs">{for files.map(|(index, file)| tab(file.name.clone(), index == model.open_file, Layout::File(index), dispatch))}</div>
                <div class="status" role="status">{status(model, dispatch)}</div>
            </div>
            {editor(model, dispatch)}
            <ul class="errors">
                for error in &model.diagnostics {
                    <li><button onclick={dispatch.on(Layout::Reveal(error.line))}>
                        if error.line > 0 {
                            <b>{if error.place.in_main_file { format!("Line {}", error.line) } else { format!("{}, line {}", error.place.file, error.line) }}</b>
                        }
                        {prose(&error.message)}
                        <span class="hint">{prose(&capitalized(&error.hint))}</span>
                    </button></li>
                }
            </ul>
        </section>
    }
}

fn status(model: &Model, dispatch: &Dispatch) -> Html {
    let button =
        |label: &str, action| html! { <button onclick={dispatch.on(action)}>{label}</button> };
    let config = &model.scenario.config;
    let undo = || {
        button(
            "Undo",
            Document::Configure(Config { holds: Vec::new(), regroup: None, ..config.clone() }),
        )
    };
    match &model.status {
        RunStatus::Waiting if model.embed.is_none() => html! { <>{"Not run yet"}{button("Run", Document::Run)}</> },
        RunStatus::Computing(what, share) => html! {
            <>
                <span class="what">{format!("Running {what}")}</span>
                <progress aria-label="Progress of the run" value={share.map(|share| share.to_string())} />
                {button("Stop", Document::Stop)}
            </>
        },
        _ if model.proof == ProofStatus::Searching => html! { <>{"Trying schedules"}{button("Stop", Document::Stop)}</> },
        RunStatus::Ended { can_go_on: true } => html! { <>{"Stopped"}{button("Keep going", Document::KeepGoing)}</> },
        RunStatus::Refused => html! { <span class="bad">{count(model.diagnostics.len() as u64, "error")}</span> },
        _ if !config.holds.is_empty() => html! { <>{format!("{} held back", count(config.holds.len() as u64, "warp"))}{undo()}</> },
        _ => config.regroup.map_or(Html::default(), |it| html! { <>{format!("Line {} runs in blocks of {}", it.line, it.threads)}{undo()}</> }),
    }
}
