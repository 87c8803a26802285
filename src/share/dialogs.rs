//! The dialogs: their frame, and those for Share and Help.

use warpscope_sim::explain::capitalized;
use web_sys::HtmlDialogElement;
use yew::{
    AttrValue, Callback, Event, Html, Properties, component, html, use_effect_with, use_node_ref,
};

use super::copyable::copyable_link;
use super::embed_dialog::embed;
use super::links;
use crate::action::{Dispatch, DocumentAction, LayoutAction};
use crate::browser;
use crate::layout::Dialog;
use crate::lesson::course_page::course_page;
use crate::lesson::hand_in::hand_in;
use crate::model::Model;
use crate::widgets::{GLOSSARY, button, cross_button, prose};

const KEYS: &[(&str, &str)] = &[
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
    html! { <Modal {title} onclose={dispatch.on(LayoutAction::Dialog(None))}>{body}</Modal> }
}

pub fn local_warning() -> Html {
    let text = "This address works only on this computer. \
                To give it to others, put Warpscope on a web server and make it there.";
    html! {
        if browser::is_local() {
            <p class="notice">{text}</p>
        }
    }
}

fn share(model: &Model, dispatch: &Dispatch) -> Html {
    let set_note = dispatch.on_value(|note| Some(DocumentAction::Note(note)));
    let open_embed = dispatch.on(LayoutAction::Dialog(Some(Dialog::Embed)));
    html! {
        <>
            <p>{"The link holds the program, the GPU and this very step. Nothing is uploaded."}</p>
            <label>
                {"A note to show with it"}
                <textarea
                    rows="2"
                    maxlength="2000"
                    value={model.scenario.note.clone()}
                    oninput={set_note}
                />
            </label>
            {copyable_link(links::to_scenario(&model.as_shown(), ""))}
            {local_warning()}
            <p>{button("Embed it in a page instead", open_embed)}</p>
        </>
    }
}

/// Says why no link could be made.
pub fn refusal(why: String) -> Html {
    html! { <p class="notice"><span>{prose(&capitalized(&why))}</span></p> }
}

fn help() -> Html {
    html! {
        <>
            {definitions(KEYS)}
            <hr />
            {definitions(GLOSSARY)}
            <p><a href="licences.txt">{"Licences of the editor and fonts"}</a></p>
        </>
    }
}

fn definitions(entries: &[(&str, &str)]) -> Html {
    html! {
        <dl class="help">
            for (name, meaning) in entries {
                <dt>{*name}</dt>
                <dd>{*meaning}</dd>
            }
        </dl>
    }
}

#[derive(PartialEq, Properties)]
struct ModalProps {
    title: AttrValue,
    onclose: Callback<Event>,
    children: Html,
}

/// A dialog that opens as soon as it is rendered.
#[component]
fn Modal(props: &ModalProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        if let Some(dialog) = node.cast::<HtmlDialogElement>() {
            _ = dialog.show_modal();
        }
    });
    let closer = node.clone();
    let close = move |_| {
        if let Some(dialog) = closer.cast::<HtmlDialogElement>() {
            dialog.close();
        }
    };
    html! {
        <dialog ref={node} aria-label={&props.title} onclose={&props.onclose}>
            <h2>{&props.title}{cross_button("Close".into(), close.into())}</h2>
            {props.children.clone()}
        </dialog>
    }
}
