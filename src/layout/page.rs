//! The whole page, as a function of the model.

use yew::{Html, classes, html};

use super::fit::PaneFit;
use super::welcome::welcome;
use super::{LayoutAction, header, stage};
use crate::action::Dispatch;
use crate::browser::embed::Pane;
use crate::document::code::code;
use crate::lesson::{authoring, panel as lesson};
use crate::model::Model;
use crate::playback::transport;
use crate::results::results;
use crate::share::dialogs;
use crate::widgets::{button, prose};

pub fn page(model: &Model, dispatch: &Dispatch) -> Html {
    let fit = PaneFit::of(model);
    let class = classes!(
        "app",
        model.embed.is_some().then_some("embedded"),
        model.layout.is_presenting.then_some("presenting"),
        fit.as_ref().map(|fit| if fit.is_one_column { "cramped one-column" } else { "cramped" }),
        model.playback.is_playing.then_some("playing"),
        model.is_stale().then_some("stale"),
        model.is_comparing().then_some("comparing")
    );
    let style = format!("--motion: {}ms", model.playback.motion_ms());
    html! {
        <div {class} data-hidden={fit.as_ref().map(PaneFit::hidden)} {style}>
            if model.embed.is_none() && !model.layout.is_presenting {
                {header::header(model, dispatch)}
            }
            {notices(model, dispatch)}
            {welcome(model, dispatch)}
            <main>{columns(model, dispatch)}</main>
            {fit.map(|fit| fit.switch(dispatch))}
            if !model.is_concealed() {
                {transport::transport(model, dispatch)}
            }
            {dialogs::dialog(model, dispatch)}
        </div>
    }
}

/// The panes in their two columns. Beside a lesson, the results move to the right one.
fn columns(model: &Model, dispatch: &Dispatch) -> Html {
    let shows = |pane| match &model.embed {
        Some(embed) => embed.panes.contains(&pane),
        None => !model.layout.is_presenting || matches!(pane, Pane::Code | Pane::View),
    };
    let pane = |pane, view: fn(&Model, &Dispatch) -> Html| {
        if shows(pane) { view(model, dispatch) } else { Html::default() }
    };
    html! {
        if model.lesson.is_some() || model.is_loading_lesson {
            <div class="column left">
                {lesson::lesson(model, dispatch)}
                {authoring::editor(model, dispatch).unwrap_or_else(|| pane(Pane::Code, code))}
            </div>
            <div class="column right">
                if model.is_concealed() {
                    {lesson::question(model, dispatch)}
                } else {
                    {pane(Pane::View, stage::stage)}
                    <div class="pair">
                        {pane(Pane::Output, results)}
                        {pane(Pane::Block, below)}
                    </div>
                }
            </div>
        } else {
            <div class="column left">
                {pane(Pane::Code, code)}
                {pane(Pane::Output, results)}
            </div>
            <div class="column right">
                {pane(Pane::View, stage::stage)}
                {pane(Pane::Block, below)}
            </div>
        }
    }
}

fn below(model: &Model, dispatch: &Dispatch) -> Html {
    let below = model.view_kind().below.filter(|_| has_pane_below(model));
    below.map_or(Html::default(), |below| below(model.side(0), dispatch))
}

/// Whether the view has the block, or the occupancy, under it.
pub fn has_pane_below(model: &Model) -> bool {
    !model.is_comparing() && model.view_kind().below.is_some()
}

fn notices(model: &Model, dispatch: &Dispatch) -> Html {
    html! {
        <div class="notices">
            if let Some(notice) = &model.notice {
                <p class="notice" role="alert">
                    <span>{prose(notice)}</span>
                    {button("Dismiss", dispatch.on(LayoutAction::Notice(None)))}
                </p>
            }
            if !model.program.received_note.is_empty() && !model.layout.is_presenting {
                <p class="note">
                    <span tabindex="0">{prose(&model.program.received_note)}</span>
                    {button("Dismiss", dispatch.on(LayoutAction::DismissNote))}
                </p>
            }
        </div>
    }
}
