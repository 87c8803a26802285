//! The menu of examples and drafts.

use web_sys::HtmlInputElement;
use yew::{
    AttrValue, Callback, Html, KeyboardEvent, Properties, TargetCast, component, html,
    use_effect_with, use_node_ref,
};

use crate::action::{Dispatch, Document, Layout};
use crate::browser::drafts::DraftEntry;
use crate::browser::files;
use crate::layout::header::menu;

use crate::document::examples::EXAMPLES;
use crate::model::Model;

/// A menu that is brought up to date whenever its title is pressed.
pub fn menu_of_saved(
    title: &'static str,
    class: &'static str,
    items: Html,
    dispatch: &Dispatch,
) -> Html {
    menu(title, class, items, Some(dispatch.on(Document::ListSaved)))
}

pub fn file_chooser(label: &'static str, accept: &'static str, dispatch: &Dispatch) -> Html {
    html! {
        <label class="item">
            {label}
            <input class="unseen" type="file" multiple=true {accept} onchange={files::on_chosen(dispatch)} />
        </label>
    }
}

pub fn examples(model: &Model, dispatch: &Dispatch) -> Html {
    let items = html! {
        <>
            <button class="item" onclick={dispatch.on(Document::New)}>{"New program"}</button>
            {file_chooser("Open a file…", ".cu,.cuh,.h,.hpp,.c,.cpp,.txt,.pgm,.ppm,.bmp", dispatch)}
            <hr />
            for (index, example) in EXAMPLES.iter().enumerate() {
                <button class="item" onclick={dispatch.on(Document::OpenExample(index))}>
                    {example.title}
                </button>
            }
            if !model.drafts.is_empty() {
                <hr />
                <h2>{"Your drafts"}</h2>
            }
            {for model.drafts.iter().map(|entry| draft(entry, model, dispatch))}
        </>
    };
    menu_of_saved("Examples", "", items, dispatch)
}

fn draft(entry: &DraftEntry, model: &Model, dispatch: &Dispatch) -> Html {
    let DraftEntry { id, ref name, ref details, is_open } = *entry;
    if model.layout.renamed_draft == Some(id) {
        let onname = dispatch.0.reform(move |name| Document::NameDraft(id, name).into());
        return html! { <div class="draft"><NameField name={name.clone()} {onname} /></div> };
    }
    html! {
        <div class="draft">
            <button
                class="item"
                aria-current={is_open.then_some("true")}
                onclick={dispatch.on(Document::OpenDraft(id))}
            >
                {name}
                <small>{details}</small>
            </button>
            <button
                class="quiet"
                aria-label={format!("Rename {name}")}
                onclick={dispatch.on(Layout::Rename(Some(id)))}
            >
                {"Rename"}
            </button>
            <button
                class="quiet"
                aria-label={format!("Delete {name}")}
                onclick={dispatch.on(Document::DeleteDraft(id))}
            >
                {"×"}
            </button>
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct NameFieldProps {
    name: AttrValue,
    onname: Callback<String>,
}

/// The text is set only once, or each redraw would undo what is being typed.
#[component]
fn NameField(props: &NameFieldProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), props.name.clone()), |(node, name)| {
        if let Some(input) = node.cast::<HtmlInputElement>() {
            input.set_value(name);
            _ = input.focus();
            input.select();
        }
    });
    let onchange = props
        .onname
        .reform(|event: yew::Event| event.target_unchecked_into::<HtmlInputElement>().value());
    let onkeydown = props.onname.filter_reform(|event: KeyboardEvent| {
        (event.key() == "Enter").then(|| event.target_unchecked_into::<HtmlInputElement>().value())
    });
    html! {
        <input
            ref={node}
            type="text"
            maxlength="60"
            aria-label="Name of the draft"
            {onchange}
            onkeydown={move |event| _ = onkeydown.emit(event)}
        />
    }
}
