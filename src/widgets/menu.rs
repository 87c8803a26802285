//! A menu that drops down from its title.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::{Callback, Event, Html, KeyboardEvent, MouseEvent, TargetCast, classes, html};

use super::styled_button;

/// When a key closes a menu, the focus goes back to its title instead of being hidden with it.
/// A clicked item gives the focus up, so that Space then plays.
pub fn menu(
    title: &'static str,
    class: &'static str,
    items: Html,
    onpress: Option<Callback<MouseEvent>>,
) -> Html {
    let onkeydown = |event: KeyboardEvent| _ = refocus(&event);
    let onclick = |event: MouseEvent| {
        let is_from_keyboard = event.detail() == 0;
        if is_from_keyboard {
            refocus(&event);
        }
    };
    html! {
        <details class={classes!("menu", class)}>
            <summary onclick={onpress}>{title}</summary>
            <div class="sheet" {onkeydown} {onclick}>{items}</div>
        </details>
    }
}

/// Moves the focus to the title of the menu that an event came from, if that has closed.
fn refocus(event: &Event) -> Option<()> {
    let menu = event.target_dyn_into::<Element>()?.closest(".menu:not([open])").ok()??;
    menu.first_element_child()?.unchecked_into::<HtmlElement>().focus().ok()
}

pub fn menu_item(label: &str, onclick: Callback<MouseEvent>) -> Html {
    styled_button("item", label, onclick)
}
