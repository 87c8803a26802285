//! The menu of examples and drafts.

use web_sys::HtmlInputElement;
use yew::{
    AttrValue, Callback, Html, KeyboardEvent, Properties, TargetCast, component, html,
    use_effect_with, use_node_ref,
};

use crate::action::{Dispatch, DocumentAction, LayoutAction};
use crate::browser::drafts::DraftEntry;
use crate::browser::files;
use crate::document::examples::EXAMPLES;
use crate::model::Model;
use crate::widgets::{cross_button, file_chooser, menu, menu_item};

const OPENABLE_FILES: &str = ".cu,.cuh,.h,.hpp,.c,.cpp,.txt,.pgm,.ppm,.bmp";

/// A menu that is brought up to date whenever its title is pressed.
pub fn menu_of_saved(
    title: &'static str,
    class: &'static str,
    items: Html,
    dispatch: &Dispatch,
) -> Html {
    menu(title, class, items, Some(dispatch.on(DocumentAction::ListSaved)))
}

/// An item of a menu that opens files with these endings.
pub fn open_item(label: &str, accept: &'static str, dispatch: &Dispatch) -> Html {
    file_chooser("item", label, Some(accept), files::on_chosen(dispatch))
}

pub fn examples(model: &Model, dispatch: &Dispatch) -> Html {
    let items = html! {
        <>
            {menu_item("New program", dispatch.on(DocumentAction::New))}
            {open_item("Open a file…", OPENABLE_FILES, dispatch)}
            <hr />
            for (index, example) in EXAMPLES.iter().enumerate() {
                {menu_item(example.title, dispatch.on(DocumentAction::OpenExample(index)))}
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
        let onname = dispatch.0.reform(move |name| DocumentAction::NameDraft(id, name).into());
        return html! { <div class="draft"><NameField name={name.clone()} {onname} /></div> };
    }

    html! {
        <div class="draft">
            <button
                class="item"
                aria-current={is_open.then_some("true")}
                onclick={dispatch.on(DocumentAction::OpenDraft(id))}
            >
                {name}
                <small>{details}</small>
            </button>
            <button
                class="quiet"
                aria-label={format!("Rename {name}")}
                onclick={dispatch.on(LayoutAction::Rename(Some(id)))}
            >
                {"Rename"}
            </button>
            {cross_button(format!("Delete {name}"), dispatch.on(DocumentAction::DeleteDraft(id)))}
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct NameFieldProps {
    name: AttrValue,
    onname: Callback<String>,
}

/// The field for a draft's name. Its text is set only once, or each redraw would undo the typing.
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

    let typed = |event: &yew::Event| event.target_unchecked_into::<HtmlInputElement>().value();
    let onchange = props.onname.reform(move |event| typed(&event));
    let onname = props.onname.clone();
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Enter" {
            onname.emit(typed(&event));
        }
    };
    html! {
        <input
            ref={node}
            type="text"
            maxlength="60"
            aria-label="Name of the draft"
            {onchange}
            {onkeydown}
        />
    }
}
