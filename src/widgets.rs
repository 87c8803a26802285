//! Small pieces that several views use.

use std::fmt::Write;
use std::ops::RangeInclusive;

use warpscope_sim::lanes;
use warpscope_sim::report::Place;
use warpscope_watch::view::{Phrase, Style};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::{
    AttrValue, Callback, Event, Html, Properties, TargetCast, classes, component, html, use_effect,
    use_effect_with, use_mut_ref, use_node_ref,
};

use crate::action::{Action, Dispatch};
use crate::canvas::painter::path_colour;

pub const GLOSSARY: [(&str, &str); 9] = [
    ("lane", "One of the 32 places in a warp. Each runs one thread."),
    ("warp", "32 threads that the GPU runs together, one instruction at a time."),
    ("mask", "One bit per lane, set for the lanes that take part in an instruction."),
    ("block", "Up to 1,024 threads that run on one SM, share memory, and can wait for each other."),
    (
        "barrier",
        "A point, such as __syncthreads(), that no thread of a block passes until all have arrived.",
    ),
    (
        "SM",
        "A streaming multiprocessor. It holds some blocks, and issues instructions from their warps.",
    ),
    ("launch", "One run of a kernel, on a grid of blocks."),
    (
        "occupancy",
        "The share of an SM's warp slots in use. More warps give it more to do while some wait.",
    ),
    (
        "cycle",
        "One tick of the GPU's clock. Here cycles are a model, good for comparing and not for predicting.",
    ),
];

/// A word of the glossary, which explains itself on hover, focus or tap.
pub fn term(text: &str) -> Html {
    let meaning = GLOSSARY
        .iter()
        .find(|(word, _)| text.to_ascii_lowercase().starts_with(&word.to_ascii_lowercase()));
    html! { <span class="term" tabindex="0" data-meaning={meaning.map(|entry| entry.1)}>{text}</span> }
}

/// 32 lanes in a row. Those in `mask` are tall if they run, and short if they wait.
pub fn lane_mask(mask: u32, present: u32, colour: &str, is_running: bool) -> Html {
    let path = |mask, top: u32| {
        lanes(mask).fold(String::new(), |mut path, lane| {
            _ = write!(path, "M{} {top}h3V{}h-3z", 4 * lane, 14 - top);
            path
        })
    };
    html! {
        <svg class="mask" viewBox="0 0 127 14" preserveAspectRatio="none" aria-hidden="true" data-mask={format!("{mask:08x}")}>
            <path d={path(!present, 6)} fill="var(--border-strong)" />
            <path d={path(present & !mask, 0)} fill="var(--track)" />
            <path d={path(mask, if is_running { 0 } else { 4 })} fill={format!("var(--{colour})")} />
        </svg>
    }
}

/// Text in which `backticks` mark code.
pub fn prose(text: &str) -> Html {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 {
            html! { <code>{part}</code> }
        } else {
            html! { {part} }
        }
    };
    code_spans(text).into_iter().enumerate().map(part).collect()
}

/// Cuts a text at its pairs of backticks, so that every other part is code. A backtick that has no
/// partner, stands beside another or is quoted as `'…'` is one that the text speaks of.
pub fn code_spans(text: &str) -> Vec<&str> {
    let is_mark = |&at: &usize| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let is_quoted = before.ends_with(" '") && after.starts_with('\'');
        !is_quoted && !before.ends_with('`') && !after.starts_with('`')
    };
    let marks: Vec<_> = text.match_indices('`').map(|(at, _)| at).filter(is_mark).collect();
    let mut parts = Vec::new();
    let mut start = 0;
    for &[open, close] in marks.as_chunks().0 {
        parts.extend([&text[start..open], &text[open + 1..close]]);
        start = close + 1;
    }
    parts.push(&text[start..]);
    parts
}

pub fn phrases(phrases: &[Phrase]) -> Html {
    let phrase = |Phrase { text, style }: &Phrase| match style {
        Style::Plain => html! { {text} },
        Style::Code => html! { <code>{text}</code> },
        Style::Strong => html! { <b>{text}</b> },
        Style::Path(colour) => {
            html! { <b style={format!("color: var(--{}-text)", path_colour(*colour))}>{text}</b> }
        }
        Style::Fault => html! { <b class="bad">{text}</b> },
        Style::Barrier => html! { <b style="color: var(--barrier-text)">{text}</b> },
    };
    phrases.iter().map(phrase).collect()
}

pub fn tab(
    label: impl Into<Html>,
    is_open: bool,
    action: impl Into<Action> + Clone + 'static,
    dispatch: &Dispatch,
) -> Html {
    html! {
        <button class={classes!("tab", is_open.then_some("open"))} aria-pressed={is_open.to_string()} onclick={dispatch.on(action)}>
            {label.into()}
        </button>
    }
}

/// "Line 7", or with its file if that is a header.
pub fn place_name(place: &Place) -> String {
    match place.in_main_file {
        true => format!("Line {}", place.line),
        false => format!("{}, line {}", place.file, place.line),
    }
}

pub fn percent(share: f32) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// A drop-down list of labels, each with what choosing it does.
pub fn select<A: Into<Action> + Clone + 'static>(
    name: &'static str,
    options: Vec<(String, A)>,
    chosen: usize,
    dispatch: &Dispatch,
) -> Html {
    let labels: Vec<_> = options.iter().map(|option| option.0.clone()).collect();
    let onchange =
        dispatch.on_value(move |index| Some(options.get(index.parse::<usize>().ok()?)?.1.clone()));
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
    let (list, chosen) = (node.clone(), props.chosen);
    use_effect(move || {
        list.cast::<HtmlSelectElement>()
            .into_iter()
            .for_each(|list| list.set_selected_index(chosen as i32))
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
    html! { <Number name={name.to_string()} {value} {range} {onchange} /> }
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
    html! { <Number name={name.to_string()} {value} {range} {placeholder} {onchange} /> }
}

#[derive(PartialEq, Properties)]
struct NumberProps {
    #[prop_or_default]
    placeholder: Option<&'static str>,
    name: AttrValue,
    value: u64,
    range: RangeInclusive<u64>,
    onchange: Callback<u64>,
}

/// It shows the true value, except while someone is typing another.
#[component]
fn Number(props: &NumberProps) -> Html {
    let node = use_node_ref();
    let is_optional = props.placeholder.is_some();
    let text =
        move |value: u64| if is_optional && value == 0 { String::new() } else { value.to_string() };
    let is_being_typed = use_mut_ref(|| false);
    let (field, value, typing) = (node.clone(), props.value, is_being_typed.clone());
    use_effect(move || {
        let input = field.cast::<HtmlInputElement>().filter(|_| !*typing.borrow());
        // Setting the same text again would undo a selection.
        if let Some(input) = input.filter(|input| input.value() != text(value)) {
            input.set_value(&text(value));
        }
    });
    let set_typing = |is_typing| {
        let flag = is_being_typed.clone();
        move || *flag.borrow_mut() = is_typing
    };
    let (start_typing, end_typing, leave) =
        (set_typing(true), set_typing(false), set_typing(false));
    let ((least, most), current, report) =
        (props.range.clone().into_inner(), props.value, props.onchange.clone());
    let onchange = move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let if_empty = if is_optional { 0 } else { current };
        let value = input.value().parse().map_or(if_empty, |value: u64| value.clamp(least, most));
        input.set_value(&text(value));
        end_typing();
        report.emit(value);
    };
    html! {
        <input ref={node} type="number" aria-label={&props.name} min={least.to_string()} max={most.to_string()}
            style={format!("--digits: {}", most.to_string().len().min(7))} placeholder={props.placeholder}
            disabled={least == most} {onchange}
            oninput={move |_| start_typing()} onblur={move |_| leave()} />
    }
}

/// A field for a short text, which counts once it is left or Enter is pressed.
pub fn text_field<A: Into<Action>>(
    name: String,
    value: &str,
    dispatch: &Dispatch,
    action: impl Fn(String) -> A + 'static,
) -> Html {
    html! { <TextField {name} value={value.to_string()} onchange={dispatch.on_value(move |text| Some(action(text)))} /> }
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
        node.cast::<HtmlInputElement>().inspect(|input| input.set_value(value));
    });
    html! { <input ref={node} type="text" spellcheck="false" aria-label={&props.name} style={format!("--digits: {}", props.value.len().max(3))} onchange={&props.onchange} /> }
}
