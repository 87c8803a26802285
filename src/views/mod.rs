//! The model as HTML. Each view is a plain function of it.

mod block;
mod code;
mod compare;
mod copyable;
mod dialogs;
mod fit;
mod gpu;
mod header;
mod info;
mod launch;
mod lesson;
mod library;
mod links;
mod nvcc;
mod picker;
mod profile;
mod real;
mod stage;
mod transport;
mod waiting;
mod widgets;

use warpscope_scenario::View;
use yew::{Html, classes, html};

use self::fit::Fit;
pub use self::widgets::code_spans;
use self::widgets::prose;
use crate::action::{Dispatch, Layout};
use crate::browser::embed::Pane;
use crate::model::Model;

pub fn page(model: &Model, dispatch: &Dispatch) -> Html {
    let shows = |pane| match &model.embed {
        Some(embed) => embed.panes.contains(&pane),
        None => !model.is_presenting || matches!(pane, Pane::Code | Pane::View),
    };
    let pane = |pane, view: fn(&Model, &Dispatch) -> Html| {
        if shows(pane) { view(model, dispatch) } else { Html::default() }
    };
    let (stage, below): (fn(&_, &_) -> _, fn(&_, &_) -> _) = match model.scenario.view {
        _ if model.is_comparing() => (compare::compare, |_, _| Html::default()),
        View::Real => (stage::stage, |_, _| Html::default()),
        View::Gpu => (stage::stage, gpu::occupancy),
        _ => (stage::stage, block::block),
    };
    let fit = Fit::of(model);
    let class = classes!(
        "app",
        model.embed.is_some().then_some("embedded"),
        model.is_presenting.then_some("presenting"),
        fit.as_ref().map(|fit| if fit.is_one_column { "cramped one-column" } else { "cramped" }),
        model.is_playing.then_some("playing"),
        model.is_stale().then_some("stale"),
        model.is_comparing().then_some("comparing")
    );
    html! {
        <div {class} data-hidden={fit.as_ref().map(Fit::hidden)} style={format!("--motion: {}ms", model.motion_ms())}>
            if model.embed.is_none() && !model.is_presenting {
                {header::header(model, dispatch)}
            }
            {notices(model, dispatch)}
            <main>
                if model.lesson.is_some() || model.is_loading_lesson {
                    <div class="column left">{lesson::lesson(model, dispatch)}{pane(Pane::Code, code::code)}</div>
                    <div class="column right">
                        if model.is_concealed() {
                            {lesson::question(model, dispatch)}
                        } else {
                            {pane(Pane::View, stage)}
                            <div class="pair">{pane(Pane::Output, info::info)}{pane(Pane::Block, below)}</div>
                        }
                    </div>
                } else {
                    <div class="column left">{pane(Pane::Code, code::code)}{pane(Pane::Output, info::info)}</div>
                    <div class="column right">{pane(Pane::View, stage)}{pane(Pane::Block, below)}</div>
                }
            </main>
            {fit.map(|fit| fit.switch(dispatch))}
            if !model.is_concealed() {
                {transport::transport(model, dispatch)}
            }
            {dialogs::dialog(model, dispatch)}
        </div>
    }
}

/// Whether the view has the block, or the occupancy, under it.
fn has_pane_below(model: &Model) -> bool {
    !model.is_comparing() && model.scenario.view != View::Real
}

fn notices(model: &Model, dispatch: &Dispatch) -> Html {
    html! {
        <div class="notices">
            if let Some(notice) = &model.notice {
                <p class="notice" role="alert">
                    <span>{prose(notice)}</span>
                    <button onclick={dispatch.on(Layout::Notice(None))}>{"Dismiss"}</button>
                </p>
            }
            if !model.received_note.is_empty() && !model.is_presenting {
                <p class="note">
                    <span tabindex="0">{prose(&model.received_note)}</span>
                    <button onclick={dispatch.on(Layout::DismissNote)}>{"Dismiss"}</button>
                </p>
            }
        </div>
    }
}
