//! Form controls. Each is a component, since what it shows is set by a property and not by markup.

use std::ops::RangeInclusive;

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::{
    AttrValue, Callback, Event, Html, Properties, TargetCast, component, html, use_effect,
    use_effect_with, use_mut_ref, use_node_ref,
};

use crate::action::{Action, Dispatch};

/// A field for a number is no wider than this many digits.
const MOST_DIGITS: usize = 7;
/// A field for a text is at least this many letters wide.
const FEWEST_LETTERS: usize = 3;

/// A drop-down list of labels, each with what choosing it does.
pub fn select<A: Into<Action> + Clone + 'static>(
    name: &'static str,
    options: Vec<(String, A)>,
    chosen: usize,
    dispatch: &Dispatch,
) -> Html {
    let labels = options.iter().map(|(label, _)| label.clone()).collect();
    let onchange = dispatch.on_value(move |index| {
        let (_, action) = options.get(index.parse::<usize>().ok()?)?;
        Some(action.clone())
    });
    select_field(name, labels, chosen, onchange)
}

fn select_field(
    name: &'static str,
    labels: Vec<String>,
    chosen: usize,
    onchange: Callback<Event>,
) -> Html {
    html! { <Select {name} {labels} {chosen} {onchange} /> }
}

#[derive(PartialEq, Properties)]
struct SelectProps {
    name: AttrValue,
    labels: Vec<String>,
    chosen: usize,
    onchange: Callback<Event>,
}

/// Once someone has used a list, only its property says what is selected, not its markup.
#[component]
fn Select(props: &SelectProps) -> Html {
    let node = use_node_ref();
    let list = node.clone();
    let chosen = props.chosen;
    use_effect(move || {
        if let Some(list) = list.cast::<HtmlSelectElement>() {
            list.set_selected_index(chosen as i32);
        }
    });
    html! {
        <select ref={node} aria-label={&props.name} onchange={&props.onchange}>
            for (index, label) in props.labels.iter().enumerate() {
                <option value={index.to_string()}>{label}</option>
            }
        </select>
    }
}

/// A field for a whole number, which is kept within its range.
pub fn number<A: Into<Action>>(
    name: &str,
    value: u64,
    range: RangeInclusive<u64>,
    dispatch: &Dispatch,
    action: impl Fn(u64) -> A + 'static,
) -> Html {
    let onchange = dispatch.0.reform(move |value| action(value).into());
    number_field(name, value, range, None, onchange)
}

/// A field for a whole number that is left empty for zero, and then shows `placeholder`.
pub fn optional_number<A: Into<Action>>(
    name: &str,
    value: u64,
    range: RangeInclusive<u64>,
    placeholder: &'static str,
    dispatch: &Dispatch,
    action: impl Fn(u64) -> A + 'static,
) -> Html {
    let onchange = dispatch.0.reform(move |value| action(value).into());
    number_field(name, value, range, Some(placeholder), onchange)
}

fn number_field(
    name: &str,
    value: u64,
    range: RangeInclusive<u64>,
    placeholder: Option<&'static str>,
    onchange: Callback<u64>,
) -> Html {
    html! { <Number name={name.to_string()} {value} {range} {placeholder} {onchange} /> }
}

#[derive(PartialEq, Properties)]
struct NumberProps {
    placeholder: Option<&'static str>,
    name: AttrValue,
    value: u64,
    range: RangeInclusive<u64>,
    onchange: Callback<u64>,
}

/// The field shows the true value, except while someone is typing another.
#[component]
fn Number(props: &NumberProps) -> Html {
    let node = use_node_ref();
    let current = props.value;
    let (least, most) = props.range.clone().into_inner();
    let is_optional = props.placeholder.is_some();
    let text =
        move |value: u64| if is_optional && value == 0 { String::new() } else { value.to_string() };
    let is_being_typed = use_mut_ref(|| false);

    let field = node.clone();
    let typing = is_being_typed.clone();
    use_effect(move || {
        // Setting the same text again would undo a selection.
        if !*typing.borrow()
            && let Some(input) = field.cast::<HtmlInputElement>()
            && input.value() != text(current)
        {
            input.set_value(&text(current));
        }
    });

    let set_typing = |is_typing| {
        let flag = is_being_typed.clone();
        move || *flag.borrow_mut() = is_typing
    };
    let start_typing = set_typing(true);
    let end_typing = set_typing(false);
    let leave = set_typing(false);
    let report = props.onchange.clone();
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let if_empty = if is_optional { 0 } else { current };
        let value = input.value().parse().map_or(if_empty, |value: u64| value.clamp(least, most));
        input.set_value(&text(value));
        end_typing();
        report.emit(value);
    };
    html! {
        <input
            ref={node}
            type="number"
            aria-label={&props.name}
            min={least.to_string()}
            max={most.to_string()}
            style={format!("--digits: {}", most.to_string().len().min(MOST_DIGITS))}
            placeholder={props.placeholder}
            disabled={least == most}
            {onchange}
            oninput={move |_| start_typing()}
            onblur={move |_| leave()}
        />
    }
}

/// A field for a short text, which counts once it is left or Enter is pressed.
pub fn text_field(name: String, value: &str, onchange: Callback<Event>) -> Html {
    html! { <TextField {name} value={value.to_string()} {onchange} /> }
}

#[derive(PartialEq, Properties)]
struct TextFieldProps {
    name: AttrValue,
    value: AttrValue,
    onchange: Callback<Event>,
}

#[component]
fn TextField(props: &TextFieldProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), props.value.clone()), |(node, value)| {
        if let Some(input) = node.cast::<HtmlInputElement>() {
            input.set_value(value);
        }
    });
    html! {
        <input
            ref={node}
            type="text"
            spellcheck="false"
            aria-label={&props.name}
            style={format!("--digits: {}", props.value.len().max(FEWEST_LETTERS))}
            onchange={&props.onchange}
        />
    }
}
