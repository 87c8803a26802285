//! The lesson's panel: the step's text, its prediction or exercise, and the way on.

use warpscope_scenario::lesson::Prediction;
use web_sys::HtmlElement;
use yew::{AttrValue, Html, Properties, classes, component, html, use_effect_with, use_node_ref};

use super::authoring::Author;
use super::course::course;
use super::exercise::exercise;
use super::text::text;
use super::{Learn, OpenLesson};
use crate::action::{Dispatch, Layout};
use crate::layout::Dialog;
use crate::model::Model;
use crate::widgets::prose;

pub fn lesson(model: &Model, dispatch: &Dispatch) -> Html {
    let Some(open) = model.lesson.as_ref().filter(|_| !model.is_loading_lesson) else {
        return loading(dispatch);
    };
    let step = open.step();
    let title = &open.lesson.title;
    let place = match open.lesson.steps.len() {
        1 => title.clone(),
        steps => format!("{title} · step {} of {steps}", open.index + 1),
    };
    // With a new key, the panel is scrolled to its top again.
    let key = format!("{title}{}{}", open.index, model.is_concealed());
    let links_here = model.embed.is_none().then_some(dispatch);
    let settled_prediction = step.prediction.as_ref().zip(open.choice(step));
    html! {
        <section class="panel lesson" aria-label="Lesson">
            <div class="scroll" tabindex="0" {key}>
                if model.embed.is_none() && !open.is_authoring {
                    <button class="quiet edit" onclick={dispatch.on(Learn::Author(Author::Start))}>
                        {"Edit"}
                    </button>
                }
                <p class="where">{place}</p>
                <Title text={step.title.clone()} takes_focus={!open.is_authoring} />
                // It comes first, since a long text would push it out of sight.
                {settled_prediction.map(|(prediction, chosen)| settled(prediction, chosen))}
                {for step.text.iter().map(|node| text(node, links_here))}
                {step.task.as_ref().map(|task| exercise(task, open, dispatch))}
            </div>
            {navigation(open, model, dispatch)}
        </section>
    }
}

fn navigation(open: &OpenLesson, model: &Model, dispatch: &Dispatch) -> Html {
    let index = open.index;
    let is_last = index + 1 == open.lesson.steps.len();
    let is_solving = open.is_in_exercise() && !open.has_passed_exercise();
    let next_lesson = course().skip_while(|entry| !open.is_named(entry.folder)).nth(1);
    html! {
        <nav aria-label="Steps">
            <button
                class="turn"
                disabled={index == 0}
                onclick={dispatch.on(Learn::GoTo(index.saturating_sub(1)))}
            >
                {"Previous"}
            </button>
            if model.embed.is_none() {
                <button class="quiet" onclick={dispatch.on(Learn::Close)}>{"Leave"}</button>
            }
            <span class="spacer" />
            if model.is_concealed() && !open.is_authoring {
                <span class="hint">{"Predict first"}</span>
            }
            if let Some(task) = &open.step().task {
                if !task.hints.is_empty() {
                    <button
                        disabled={open.attempt.hints_shown >= task.hints.len()}
                        onclick={dispatch.on(Learn::Hint)}
                    >
                        {"Hint"}
                    </button>
                }
                <button onclick={dispatch.on(Layout::Dialog(Some(Dialog::HandIn)))}>{"Hand in"}</button>
                <button class={classes!(is_solving.then_some("primary"))} onclick={dispatch.on(Learn::Check)}>
                    {"Check my answer"}
                </button>
            }
            if !is_last {
                <button
                    class={classes!("turn", (!is_solving).then_some("primary"))}
                    disabled={index >= open.last_reachable()}
                    onclick={dispatch.on(Learn::GoTo(index + 1))}
                >
                    {"Next"}
                </button>
            } else if let Some(next) = next_lesson.filter(|_| model.embed.is_none()) {
                <button
                    class={classes!(open.progress.is_done.then_some("primary"))}
                    onclick={dispatch.on(Learn::Open(next.folder.into()))}
                >
                    {"Next lesson"}
                </button>
            }
        </nav>
    }
}

fn loading(dispatch: &Dispatch) -> Html {
    html! {
        <section class="panel lesson" aria-label="Lesson">
            <p class="empty" role="status">
                {"Opening the lesson… "}
                <button onclick={dispatch.on(Learn::CancelOpening)}>{"Cancel"}</button>
            </p>
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct TitleProps {
    text: AttrValue,
    /// An author who is typing keeps it.
    takes_focus: bool,
}

/// The focus moves here with each step, so that a screen reader starts to read it.
#[component]
fn Title(props: &TitleProps) -> Html {
    let node = use_node_ref();
    let takes_focus = props.takes_focus;
    use_effect_with(node.clone(), move |node| {
        let may_focus = takes_focus && gloo_utils::document().has_focus() == Ok(true);
        if let Some(title) = node.cast::<HtmlElement>().filter(|_| may_focus) {
            _ = title.focus();
        }
    });
    html! { <h2 ref={node} tabindex="-1">{&props.text}</h2> }
}

/// An open prediction stands where the picture will be.
pub fn question(model: &Model, dispatch: &Dispatch) -> Html {
    let Some(prediction) = model.lesson.as_ref().and_then(|open| open.step().prediction.as_ref())
    else {
        return Html::default();
    };
    html! {
        <section class="panel" aria-label="Prediction">
            <div class="prediction open">
                <h2>{"Predict"}</h2>
                <p>{prose(&prediction.question)}</p>
                for option in &prediction.options {
                    <button onclick={dispatch.on(Learn::Predict(option.clone()))}>{prose(option)}</button>
                }
                <p class="hint">{"Read the code and choose. The run then settles it here."}</p>
            </div>
        </section>
    }
}

fn settled(prediction: &Prediction, chosen: usize) -> Html {
    let right = prose(&prediction.options[prediction.answer]);
    html! {
        <div class="prediction">
            <p>{prose(&prediction.question)}</p>
            if chosen != prediction.answer {
                <p><b class="wrong">{"✗ You said: "}</b>{prose(&prediction.options[chosen])}</p>
            }
            <p><b class="right">{if chosen == prediction.answer { "✓ The run agrees: " } else { "✓ The run shows: " }}</b>{right}</p>
        </div>
    }
}
