//! The lesson's panel: the step's text, its prediction or exercise, and the way on.

use warpscope_scenario::lesson::Prediction;
use web_sys::HtmlElement;
use yew::{AttrValue, Html, Properties, classes, component, html, use_effect_with, use_node_ref};

use super::authoring::AuthorAction;
use super::course::course;
use super::exercise::exercise;
use super::text::text;
use super::{LessonAction, OpenLesson};
use crate::action::{Dispatch, LayoutAction};
use crate::layout::Dialog;
use crate::model::Model;
use crate::widgets::{button, prose, styled_button};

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
    let start_editing = dispatch.on(LessonAction::Author(AuthorAction::Start));
    let links_here = model.embed.is_none().then_some(dispatch);
    let settled_prediction = step.prediction.as_ref().zip(open.choice(step));
    html! {
        <section class="panel lesson" aria-label="Lesson">
            <div class="scroll" tabindex="0" {key}>
                if model.embed.is_none() && !open.is_authoring {
                    {styled_button("quiet edit", "Edit", start_editing)}
                }
                <p class="where">{place}</p>
                <Title text={step.title.clone()} takes_focus={!open.is_authoring} />
                // A prediction's outcome comes first, or a long text would push it out of sight.
                {settled_prediction.map(|(prediction, chosen)| settled(prediction, chosen))}
                {for step.text.iter().map(|node| text(node, links_here))}
                {step.task.as_ref().map(|task| exercise(task, open, dispatch))}
            </div>
            {navigation(open, model, dispatch)}
        </section>
    }
}

fn navigation(open: &OpenLesson, model: &Model, dispatch: &Dispatch) -> Html {
    let go_back = dispatch.on(LessonAction::GoTo(open.index.saturating_sub(1)));
    html! {
        <nav aria-label="Steps">
            <button class="turn" disabled={open.index == 0} onclick={go_back}>{"Previous"}</button>
            if model.embed.is_none() {
                {styled_button("quiet", "Leave", dispatch.on(LessonAction::Close))}
            }
            <span class="spacer" />
            if model.is_concealed() && !open.is_authoring {
                <span class="hint">{"Predict first"}</span>
            }
            {exercise_buttons(open, dispatch)}
            {way_on(open, model, dispatch)}
        </nav>
    }
}

fn exercise_buttons(open: &OpenLesson, dispatch: &Dispatch) -> Html {
    let Some(task) = &open.step().task else { return Html::default() };
    let has_shown_all_hints = open.attempt.hints_shown >= task.hints.len();
    let check_class = if open.has_passed_exercise() { "" } else { "primary" };
    html! {
        <>
            if !task.hints.is_empty() {
                <button disabled={has_shown_all_hints} onclick={dispatch.on(LessonAction::Hint)}>
                    {"Hint"}
                </button>
            }
            {button("Hand in", dispatch.on(LayoutAction::Dialog(Some(Dialog::HandIn))))}
            {styled_button(check_class, "Check my answer", dispatch.on(LessonAction::Check))}
        </>
    }
}

/// The button to the next step, or after the last one to the next lesson of the course.
fn way_on(open: &OpenLesson, model: &Model, dispatch: &Dispatch) -> Html {
    let index = open.index;
    let is_last = index + 1 == open.lesson.steps.len();
    let is_solving = open.is_in_exercise() && !open.has_passed_exercise();
    let next_lesson = course().skip_while(|entry| !open.is_named(entry.folder)).nth(1);
    html! {
        if !is_last {
            <button
                class={classes!("turn", (!is_solving).then_some("primary"))}
                disabled={index >= open.last_reachable()}
                onclick={dispatch.on(LessonAction::GoTo(index + 1))}
            >
                {"Next"}
            </button>
        } else if let Some(next) = next_lesson.filter(|_| model.embed.is_none()) {
            <button
                class={classes!(open.progress.is_done.then_some("primary"))}
                onclick={dispatch.on(LessonAction::Open(next.folder.into()))}
            >
                {"Next lesson"}
            </button>
        }
    }
}

fn loading(dispatch: &Dispatch) -> Html {
    html! {
        <section class="panel lesson" aria-label="Lesson">
            <p class="empty" role="status">
                {"Opening the lesson… "}
                {button("Cancel", dispatch.on(LessonAction::CancelOpening))}
            </p>
        </section>
    }
}

#[derive(PartialEq, Properties)]
struct TitleProps {
    text: AttrValue,
    /// The focus stays with an author who is typing.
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
    let Some(open) = &model.lesson else { return Html::default() };
    let Some(prediction) = &open.step().prediction else { return Html::default() };
    let choose = |option: &String| dispatch.on(LessonAction::Predict(option.clone()));
    html! {
        <section class="panel" aria-label="Prediction">
            <div class="prediction open">
                <h2>{"Predict"}</h2>
                <p>{prose(&prediction.question)}</p>
                for option in &prediction.options {
                    <button onclick={choose(option)}>{prose(option)}</button>
                }
                <p class="hint">{"Read the code and choose. The run then settles it here."}</p>
            </div>
        </section>
    }
}

fn settled(prediction: &Prediction, chosen: usize) -> Html {
    let option = |index: usize| prose(&prediction.options[index]);
    let is_right = chosen == prediction.answer;
    let outcome = if is_right { "✓ The run agrees: " } else { "✓ The run shows: " };
    html! {
        <div class="prediction">
            <p>{prose(&prediction.question)}</p>
            if !is_right {
                <p><b class="wrong">{"✗ You said: "}</b>{option(chosen)}</p>
            }
            <p><b class="right">{outcome}</b>{option(prediction.answer)}</p>
        </div>
    }
}
