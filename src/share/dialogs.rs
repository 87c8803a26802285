//! The dialogs: their frame, and those for Share, Embed and Help.

use std::rc::Rc;

use strum::VariantArray;

use warpscope_sim::explain::capitalized;
use web_sys::HtmlDialogElement;
use yew::{
    AttrValue, Callback, Event, Html, Properties, component, html, use_effect_with, use_node_ref,
};

use super::copyable::Copyable;
use super::links;
use crate::action::{Dispatch, Document, Layout};
use crate::browser::{self, embed::EmbedOptions, embed::Pane};
use crate::layout::{Dialog, Theme};
use crate::lesson::course_page::course_page;
use crate::lesson::hand_in::hand_in;
use crate::model::Model;
use crate::widgets::{GLOSSARY, prose, select};

const KEYS: [(&str, &str); 10] = [
    ("Space, or F8", "Play or pause"),
    ("→ and ←, or F10 and Shift+F10", "Step, and step back"),
    ("Shift+→ and Shift+←", "The next and the previous split or barrier"),
    ("Home and End", "The first and the last step"),
    ("+ and −", "Faster and slower"),
    ("Ctrl+Enter, or a click in the lane gutter", "Run to that line"),
    ("F9, or a click on a line number", "Set or clear a breakpoint"),
    ("Page Down and Page Up", "Step, while presenting"),
    ("Ctrl+Z and Ctrl+Shift+Z", "Undo and redo an edit"),
    ("Esc, then Tab", "Leave the editor"),
];

pub fn dialog(model: &Model, dispatch: &Dispatch) -> Html {
    let (title, body) = match model.layout.dialog {
        None => return Html::default(),
        Some(Dialog::Share) => ("Share this moment", share(model, dispatch)),
        Some(Dialog::Embed) => ("Embed in a page", embed(model, dispatch)),
        Some(Dialog::HandIn) => ("Hand in your answer", hand_in(model, dispatch)),
        Some(Dialog::Course) => ("The course", course_page(model, dispatch)),
        Some(Dialog::Help) => ("Keys and terms", help()),
    };
    html! { <Modal {title} onclose={dispatch.on(Layout::Dialog(None))}>{body}</Modal> }
}

fn local_warning() -> Html {
    let text = "This address works only on this computer. To give it to others, put Warpscope on a web server and make it there.";
    html! { if browser::is_local() { <p class="notice">{text}</p> } }
}

fn share(model: &Model, dispatch: &Dispatch) -> Html {
    let made = links::to_scenario(&model.as_shown(), "");
    html! {
        <>
            <p>{"The link holds the program, the GPU and this very step. Nothing is uploaded."}</p>
            <label>{"A note to show with it"}
                <textarea rows="2" maxlength="2000" value={model.scenario.note.clone()} oninput={dispatch.on_value(|note| Some(Document::Note(note)))} />
            </label>
            {made.map_or_else(refusal, |text| html! { <Copyable name="Link" {text} /> })}
            {local_warning()}
            <p><button onclick={dispatch.on(Layout::Dialog(Some(Dialog::Embed)))}>{"Embed it in a page instead"}</button></p>
        </>
    }
}

pub fn refusal(why: String) -> Html {
    html! { <p class="notice"><span>{prose(&capitalized(&why))}</span></p> }
}

fn embed(model: &Model, dispatch: &Dispatch) -> Html {
    let options = &*model.layout.embed_draft;
    let changed = |change: &dyn Fn(&mut EmbedOptions)| {
        let mut options = options.clone();
        change(&mut options);
        Layout::EmbedOptions(Rc::new(options))
    };
    let check = |label: &str, checked: bool, disabled: bool, change: &dyn Fn(&mut EmbedOptions)| {
        html! { <label><input type="checkbox" {checked} {disabled} onchange={dispatch.on(changed(change))} />{label}</label> }
    };
    let pane = |&pane: &Pane| {
        let is_shown = options.panes.contains(&pane);
        let flipped =
            Pane::VARIANTS.iter().copied().filter(|it| options.panes.contains(it) != (*it == pane));
        check(
            &capitalized(&pane.to_string()),
            is_shown,
            is_shown && options.panes.len() == 1,
            &|it| it.panes = flipped.clone().collect(),
        )
    };
    let themes = Theme::VARIANTS
        .iter()
        .map(|&theme| (format!("Theme: {theme}"), changed(&|it| it.theme = theme)))
        .collect();
    let has_lesson = options.has_lesson && model.lesson.is_some();
    let result = links::to_embed(model, options)
        .map_or_else(refusal, |address| iframe(address, options.height(u32::MAX)));
    html! {
        <>
            <p class="options">{for Pane::VARIANTS.iter().map(pane)}{select("Theme of the embed", themes, options.theme as usize, dispatch)}</p>
            <p class="options">
                {check("Read-only", options.is_read_only, false, &|it| it.is_read_only ^= true)}
                {check("Play at once", options.autoplay, false, &|it| it.autoplay ^= true)}
                {check("Start at this moment", options.starts_here && !has_lesson, has_lesson, &|it| it.starts_here ^= true)}
                if model.lesson.is_some() {
                    {check("The whole lesson", has_lesson, false, &|it| it.has_lesson ^= true)}
                }
                {check("Link to Warpscope", options.links_out, false, &|it| it.links_out ^= true)}
            </p>
            {local_warning()}
            <div>{result}</div>
        </>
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
            <Copyable name="HTML" {text} />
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

fn help() -> Html {
    let list = |entries: &[(&str, &str)]| html! { <dl class="help">for (name, meaning) in entries { <dt>{*name}</dt><dd>{*meaning}</dd> }</dl> };
    html! { <>{list(&KEYS)}<hr />{list(&GLOSSARY)}<p><a href="licences.txt">{"Licences of the editor and fonts"}</a></p></> }
}

#[derive(PartialEq, Properties)]
struct ModalProps {
    title: AttrValue,
    onclose: Callback<Event>,
    children: Html,
}

#[component]
fn Modal(props: &ModalProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        _ = node.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal())
    });
    let closer = node.clone();
    let close =
        move |_| closer.cast::<HtmlDialogElement>().into_iter().for_each(|dialog| dialog.close());
    html! {
        <dialog ref={node} aria-label={&props.title} onclose={&props.onclose}>
            <h2>{&props.title}<button class="quiet" aria-label="Close" onclick={close}>{"×"}</button></h2>
            {props.children.clone()}
        </dialog>
    }
}
