//! The main panel, with a tab for each view.

use warpscope_scenario::View;
use yew::{Html, html};

use super::LayoutAction;
use crate::action::Dispatch;
use crate::compare;
use crate::inspect::waiting;
use crate::model::Model;
use crate::playback::picker::picker;
use crate::run::RunStatus;
use crate::view::{ShownSide, TABS, ViewKind};
use crate::widgets::{prose, tab};

pub fn stage(model: &Model, dispatch: &Dispatch) -> Html {
    let is_offered = |view: &&View| **view != View::Real || !model.is_comparing();
    let tabs = TABS.iter().filter(is_offered).map(|&view| {
        let open = dispatch.on(LayoutAction::View(view));
        tab(ViewKind::of(view).label.into(), model.shows(view), open)
    });
    let controls = model.view_kind().controls;
    let label = if model.is_comparing() { "Two runs compared" } else { "Picture of the run" };
    html! {
        <section class="panel stage" aria-label={label} data-view={model.view().to_string()}>
            <div class="bar">
                <div class="tabs">{for tabs}</div>
                {(!model.shows(View::Real)).then(|| picker(model, dispatch))}
                {controls.map(|controls| controls(model.side(0), dispatch))}
            </div>
            if model.is_comparing() {
                {compare::compare(model, dispatch)}
            } else {
                {body(model.side(0), dispatch)}
            }
            {stale_mark(model)}
            {waiting::popover(model, dispatch)}
        </section>
    }
}

/// The open view of one run.
pub fn body(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let kind = shown.model.view_kind();
    html! {
        <div class="body" key={kind.label}>
            if kind.needs_warp && shown.frame().is_none() {
                {nothing_to_show(shown.model)}
            } else {
                {(kind.body)(shown, dispatch)}
            }
        </div>
    }
}

fn stale_mark(model: &Model) -> Html {
    html! {
        if model.is_stale() {
            <p class="stale-mark">{"Stale: this is the last version that compiled"}</p>
        }
    }
}

/// Says why a view has no warp to draw.
pub fn nothing_to_show(model: &Model) -> Html {
    if let Some(note) = model.launch().and_then(|launch| launch.library_note()) {
        let consequence = " It has none of your code to step through.";
        return html! { <p class="empty">{prose(&note)}{consequence}</p> };
    }

    let has_no_launch = model.timeline().is_some_and(|timeline| timeline.launch_count == 0);
    let text = match &model.status {
        RunStatus::Waiting if model.is_loading_lesson => "",
        RunStatus::Waiting if model.embed.is_some() => "Waiting for a program.",
        RunStatus::Waiting => {
            "The page closed while this program was running, so it has not been started again. \
             Edit it, or press Run."
        }
        RunStatus::Refused => match model.build.diagnostics.iter().find(|error| error.line == 0) {
            Some(error_without_place) => &error_without_place.message,
            None => "The program has errors, so there is nothing to show yet.",
        },
        RunStatus::Ended { .. } if has_no_launch => {
            "No kernel has run, so there is no warp to watch."
        }
        _ => "Waiting for this warp to start…",
    };
    html! { <p class="empty">{prose(text)}</p> }
}
