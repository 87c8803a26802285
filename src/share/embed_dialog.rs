//! The Embed dialog: the options of an embed, its HTML and a preview.

use std::rc::Rc;

use strum::VariantArray;
use warpscope_sim::explain::capitalized;
use yew::{Html, html};

use super::copyable::copyable;
use super::dialogs::{local_warning, refusal};
use super::links;
use crate::action::{Dispatch, LayoutAction};
use crate::browser::embed::{EmbedOptions, Pane};
use crate::layout::Theme;
use crate::model::Model;
use crate::widgets::select;

pub fn embed(model: &Model, dispatch: &Dispatch) -> Html {
    let options = &*model.layout.embed_draft;
    let result = match links::to_embed(model, options) {
        Ok(address) => iframe(address, options.height(u32::MAX)),
        Err(why) => refusal(why),
    };
    html! {
        <>
            <p class="options">
                for &pane in Pane::VARIANTS {
                    {pane_checkbox(pane, options, dispatch)}
                }
                {theme_list(options, dispatch)}
            </p>
            {switches(options, model.lesson.is_some(), dispatch)}
            {local_warning()}
            <div>{result}</div>
        </>
    }
}

/// The action that makes one change to the options.
fn changed(options: &EmbedOptions, change: &dyn Fn(&mut EmbedOptions)) -> LayoutAction {
    let mut options = options.clone();
    change(&mut options);
    LayoutAction::EmbedOptions(Rc::new(options))
}

fn checkbox(
    label: &str,
    checked: bool,
    disabled: bool,
    flip: LayoutAction,
    dispatch: &Dispatch,
) -> Html {
    let onchange = dispatch.on(flip);
    html! { <label><input type="checkbox" {checked} {disabled} {onchange} />{label}</label> }
}

/// The last pane that is shown cannot be switched off.
fn pane_checkbox(pane: Pane, options: &EmbedOptions, dispatch: &Dispatch) -> Html {
    let is_shown = options.panes.contains(&pane);
    let is_last = is_shown && options.panes.len() == 1;
    let is_shown_after =
        |other: &Pane| if *other == pane { !is_shown } else { options.panes.contains(other) };
    let flip = changed(options, &|new| {
        new.panes = Pane::VARIANTS.iter().copied().filter(is_shown_after).collect();
    });
    checkbox(&capitalized(&pane.to_string()), is_shown, is_last, flip, dispatch)
}

fn theme_list(options: &EmbedOptions, dispatch: &Dispatch) -> Html {
    let option =
        |&theme: &Theme| (format!("Theme: {theme}"), changed(options, &|new| new.theme = theme));
    let themes = Theme::VARIANTS.iter().map(option).collect();
    select("Theme of the embed", themes, options.theme as usize, dispatch)
}

fn switches(options: &EmbedOptions, is_in_lesson: bool, dispatch: &Dispatch) -> Html {
    let switch = |label, checked, disabled, flag: fn(&mut EmbedOptions) -> &mut bool| {
        let flip = changed(options, &|new| *flag(new) ^= true);
        checkbox(label, checked, disabled, flip, dispatch)
    };
    // A whole lesson has no one moment to start at.
    let has_lesson = options.has_lesson && is_in_lesson;
    let starts_here = options.starts_here && !has_lesson;
    html! {
        <p class="options">
            {switch("Read-only", options.is_read_only, false, |new| &mut new.is_read_only)}
            {switch("Play at once", options.autoplay, false, |new| &mut new.autoplay)}
            {switch("Start at this moment", starts_here, has_lesson, |new| &mut new.starts_here)}
            if is_in_lesson {
                {switch("The whole lesson", has_lesson, false, |new| &mut new.has_lesson)}
            }
            {switch("Link to Warpscope", options.links_out, false, |new| &mut new.links_out)}
        </p>
    }
}

/// The HTML to copy, and what it looks like.
fn iframe(address: String, height: u32) -> Html {
    let source = address.replace('&', "&amp;");
    let text = format!(
        "<iframe src=\"{source}\" title=\"Warpscope\" width=\"100%\" height=\"{height}\" \
         style=\"border: 0\" loading=\"lazy\" allow=\"clipboard-write\"></iframe>"
    );
    html! {
        <>
            {copyable("HTML", text)}
            <iframe
                key={address.clone()}
                class="preview"
                title="Preview"
                src={address.clone()}
                height={height.to_string()}
            />
        </>
    }
}
