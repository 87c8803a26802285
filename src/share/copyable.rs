//! A text with a Copy button.

use gloo_utils::document;
use wasm_bindgen::JsCast;
use web_sys::{HtmlDocument, HtmlInputElement};
use yew::{
    AttrValue, FocusEvent, Html, Properties, TargetCast, component, html, use_node_ref, use_state,
};

use super::dialogs::refusal;

/// `name` tells a screen reader what the text is.
pub fn copyable(name: &'static str, text: String) -> Html {
    html! { <Copyable {name} {text} /> }
}

/// A link to copy, or the reason why none could be made.
pub fn copyable_link(link: Result<String, String>) -> Html {
    link.map_or_else(refusal, |link| copyable("Link", link))
}

#[derive(PartialEq, Properties)]
struct CopyableProps {
    name: AttrValue,
    text: AttrValue,
}

/// Copies a field's text, and tells whether that worked. Unlike the clipboard's own interface, this
/// works in an iframe that was given no permission, and over plain HTTP.
fn copy_from(field: &HtmlInputElement) -> bool {
    _ = field.focus();
    field.select();
    document().unchecked_into::<HtmlDocument>().exec_command("copy") == Ok(true)
}

#[component]
fn Copyable(props: &CopyableProps) -> Html {
    let field = use_node_ref();
    // This holds the text that was last tried, and whether it was copied.
    let attempt = use_state(|| None);
    let copy = {
        let field = field.clone();
        let attempt = attempt.clone();
        let text = props.text.clone();
        move |_| {
            let was_copied = field.cast().is_some_and(|field| copy_from(&field));
            attempt.set(Some((text.clone(), was_copied)));
        }
    };

    let was_copied = attempt.as_ref().filter(|(text, _)| *text == props.text).map(|(_, was)| *was);
    let select_all = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    html! {
        <p class="copyable">
            <input
                ref={field}
                type="text"
                readonly=true
                aria-label={&props.name}
                value={&props.text}
                onfocus={select_all}
            />
            <button class="primary" onclick={copy}>
                {if was_copied == Some(true) { "Copied" } else { "Copy" }}
            </button>
            if was_copied == Some(false) {
                <span class="bad" role="alert">
                    {"The browser would not copy it. It is selected, so copy it yourself."}
                </span>
            }
        </p>
    }
}
