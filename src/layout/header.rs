//! The bar at the top: the menus, the GPU, and the ways to pass a scenario on.

use strum::VariantArray;
use warpscope_sim::config::Config;
use warpscope_sim::gpu::Preset;
use yew::{Html, html};

use super::settings::{gpu_list, settings};
use crate::action::{Dispatch, DocumentAction, LayoutAction, LessonAction};
use crate::document::menu::examples;
use crate::layout::{Dialog, Theme};
use crate::lesson::course::course;
use crate::lesson::menu::lessons;
use crate::model::Model;
use crate::widgets::{menu, menu_item, select, styled_button};

pub fn header(model: &Model, dispatch: &Dispatch) -> Html {
    let config = &model.scenario.config;
    let share = dispatch.on(LayoutAction::Dialog(Some(Dialog::Share)));
    html! {
        <header>
            <h1>{"Warpscope"}</h1>
            {lessons(model, dispatch)}
            {examples(model, dispatch)}
            {first_lesson_button(model, dispatch)}
            <span class="spacer" />
            <label class="gpu">
                <span>{"Simulated GPU"}</span>
                {gpu_list(config, dispatch, DocumentAction::Configure)}
            </label>
            {settings(config, dispatch, DocumentAction::Configure)}
            {compare_button(model, dispatch)}
            {more_menu(model, dispatch)}
            {styled_button("primary", "Share", share)}
        </header>
    }
}

/// The first lesson is offered until any lesson of the course has been opened.
fn first_lesson_button(model: &Model, dispatch: &Dispatch) -> Html {
    let is_newcomer = model.lesson_marks.is_empty() && model.lesson.is_none();
    let Some(first) = course().next().filter(|_| is_newcomer) else { return Html::default() };
    let open = dispatch.on(LessonAction::Open(first.folder.into()));
    styled_button("primary", "Start lesson 1", open)
}

fn compare_button(model: &Model, dispatch: &Dispatch) -> Html {
    let config = &model.scenario.config;
    // Lockstep against independent threads is the comparison with most to show.
    let preset = if config.preset == Preset::Gtx1080 { Preset::H100 } else { Preset::Gtx1080 };
    let other = (!model.is_comparing()).then(|| Config { preset, ..config.clone() });
    let onclick = dispatch.on(DocumentAction::Compare(other));
    html! { <button aria-pressed={model.is_comparing().to_string()} {onclick}>{"Compare"}</button> }
}

fn more_menu(model: &Model, dispatch: &Dispatch) -> Html {
    let open = |dialog| dispatch.on(LayoutAction::Dialog(Some(dialog)));
    let has_picture = model.frame().is_some() && model.view_kind().has_picture;
    let save_picture = dispatch.on(LayoutAction::ExportPicture);
    let option = |&theme: &Theme| (format!("Theme: {theme}"), LayoutAction::Theme(theme));
    let themes = Theme::VARIANTS.iter().map(option).collect();
    let items = html! {
        <>
            {menu_item("Present", dispatch.on(LayoutAction::Present(true)))}
            {menu_item("Embed…", open(Dialog::Embed))}
            {menu_item("Download the source", dispatch.on(DocumentAction::Download))}
            <button class="item" disabled={!has_picture} onclick={save_picture}>
                {"Save the picture as PNG"}
            </button>
            {menu_item("Keys and terms", open(Dialog::Help))}
            {select("Theme", themes, model.layout.theme as usize, dispatch)}
        </>
    };
    menu("More", "to-left", items, None)
}
