//! The kinds of button that recur. One with other attributes is written where it is used.

use yew::{Callback, Event, Html, MouseEvent, classes, html};

pub fn button(label: &str, onclick: Callback<MouseEvent>) -> Html {
    styled_button("", label, onclick)
}

pub fn styled_button(class: &'static str, label: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button {class} {onclick}>{label}</button> }
}

/// A button that shows a sign, and has a name for screen readers.
pub fn symbol_button(name: &'static str, symbol: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button aria-label={name} {onclick}>{symbol}</button> }
}

/// A small cross that closes or removes something, which `name` tells a screen reader.
pub fn cross_button(name: String, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="quiet" aria-label={name} {onclick}>{"×"}</button> }
}

pub fn tab(label: Html, is_open: bool, onclick: Callback<MouseEvent>) -> Html {
    let class = classes!("tab", is_open.then_some("open"));
    html! { <button {class} aria-pressed={is_open.to_string()} {onclick}>{label}</button> }
}

/// A label that opens the browser's dialog for choosing files, of any type or of those accepted.
pub fn file_chooser(
    class: &'static str,
    label: &str,
    accept: Option<&'static str>,
    onchange: Callback<Event>,
) -> Html {
    html! {
        <label {class}>
            {label}
            <input class="unseen" type="file" multiple=true {accept} {onchange} />
        </label>
    }
}
