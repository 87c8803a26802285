//! The Share, Embed, Hand in and Help dialogs.

use std::rc::Rc;

use gloo_utils::window;
use strum::VariantArray;
use warpscope_scenario::{Scenario, hand_in, link};
use warpscope_sim::explain::capitalized;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{HtmlDialogElement, HtmlInputElement};
use yew::{
    AttrValue, Callback, Event, FocusEvent, Html, Properties, TargetCast, component, html,
    use_effect_with, use_node_ref, use_state,
};

use super::widgets::{GLOSSARY, select};
use crate::action::{Dispatch, Document, Layout, Learn};
use crate::browser::{self, embed::EmbedOptions, embed::Pane};
use crate::model::{Dialog, Model, Theme};

const KEYS: [(&str, &str); 9] = [
    ("Space, or F8", "Play or pause"),
    ("→ and ←, or F10 and Shift+F10", "Step, and step back"),
    ("Shift+→ and Shift+←", "The next and the previous split or barrier"),
    ("Home and End", "The first and the last step"),
    ("+ and −", "Faster and slower"),
    ("Ctrl+Enter, or a click in the lane gutter", "Run to that line"),
    ("F9, or a click on a line number", "Set or clear a breakpoint"),
    ("Page Down and Page Up", "Step, while presenting"),
    ("Esc, then Tab", "Leave the editor"),
];

pub fn dialog(model: &Model, dispatch: &Dispatch) -> Html {
    let (title, body) = match model.dialog {
        None => return Html::default(),
        Some(Dialog::Share) => ("Share this moment", share(model, dispatch)),
        Some(Dialog::Embed) => ("Embed in a page", embed(model, dispatch)),
        Some(Dialog::HandIn) => ("Hand in your answer", hand_in(model, dispatch)),
        Some(Dialog::Help) => ("Keys and terms", help()),
    };
    html! { <Modal {title} onclose={dispatch.on(Layout::Dialog(None))}>{body}</Modal> }
}

fn local_warning() -> Html {
    let text = "This address works only on this computer. To give it to others, put Warpscope on a web server and make it there.";
    html! { if browser::is_local() { <p class="notice">{text}</p> } }
}

fn share(model: &Model, dispatch: &Dispatch) -> Html {
    let made = link::make(&model.whole_scenario(), &browser::address(), "");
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

fn hand_in(model: &Model, dispatch: &Dispatch) -> Html {
    let Some(open) = &model.lesson else { return Html::default() };
    let answer = Scenario::of_source(&hand_in::write(&open.progress.name, open.answer()));
    html! {
        <>
            <p>{"Give your instructor the link or the file. Both hold your name and your code, and nothing is uploaded."}</p>
            <label class="options">{"Your name"}
                <input type="text" maxlength="200" value={open.progress.name.clone()} oninput={dispatch.on_value(|name| Some(Learn::Name(name)))} />
            </label>
            {link::make(&answer, &browser::address(), "").map_or_else(refusal, |text| html! { <Copyable name="Link" {text} /> })}
            <p><button onclick={dispatch.on(Learn::Download)}>{"Download the file"}</button></p>
        </>
    }
}

fn refusal(error: warpscope_scenario::Error) -> Html {
    html! { <p class="notice">{capitalized(&error.to_string())}</p> }
}

fn embed(model: &Model, dispatch: &Dispatch) -> Html {
    let options = &*model.embed_draft;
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
    let scenario = Scenario {
        moment: model.scenario.moment.filter(|_| options.starts_here),
        ..model.whole_scenario()
    };
    let height = options.height(i32::MAX);
    let result = link::make(&scenario, &browser::address(), &options.query()).map_or_else(refusal, |src| {
        let text = format!(r#"<iframe src="{}" title="Warpscope" width="100%" height="{height}" style="border: 0" loading="lazy"></iframe>"#, src.replace('&', "&amp;"));
        html! { <><Copyable name="HTML" {text} /><iframe key={src.clone()} class="preview" title="Preview" src={src.clone()} height={height.to_string()} /></> }
    });
    html! {
        <>
            <p class="options">{for Pane::VARIANTS.iter().map(pane)}{select("Theme of the embed", themes, options.theme as usize, dispatch)}</p>
            <p class="options">
                {check("Read-only", options.is_read_only, false, &|it| it.is_read_only ^= true)}
                {check("Play at once", options.autoplay, false, &|it| it.autoplay ^= true)}
                {check("Start at this moment", options.starts_here, false, &|it| it.starts_here ^= true)}
                {check("Link to Warpscope", options.links_out, false, &|it| it.links_out ^= true)}
            </p>
            {local_warning()}
            <div>{result}</div>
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

#[derive(PartialEq, Properties)]
struct CopyableProps {
    name: AttrValue,
    text: AttrValue,
}

/// The text stands in a field as well, because a browser may refuse to copy.
#[component]
fn Copyable(props: &CopyableProps) -> Html {
    let copied = use_state(|| None);
    let (text, setter) = (props.text.clone(), copied.setter());
    let copy = move |_| {
        let (text, setter) = (text.clone(), setter.clone());
        spawn_local(async move {
            setter.set(
                JsFuture::from(window().navigator().clipboard().write_text(&text))
                    .await
                    .ok()
                    .map(|_| text),
            )
        });
    };
    let select_all = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    html! {
        <p class="copyable">
            <input type="text" readonly=true aria-label={&props.name} value={&props.text} onfocus={select_all} />
            if window().is_secure_context() {
                <button class="primary" onclick={copy}>{if copied.as_ref() == Some(&props.text) { "Copied" } else { "Copy" }}</button>
            }
        </p>
    }
}
