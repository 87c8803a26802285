//! The lesson's panel: the step's text, its prediction or exercise, and the way on.

use warpscope_scenario::lesson::{Check, Node, Prediction, Tag, Task};
use warpscope_sim::explain::count;
use web_sys::{HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::{AttrValue, Html, Properties, classes, component, html, use_effect_with, use_node_ref};

use crate::action::{Dispatch, Layout, Learn};
use crate::layout::Dialog;
use crate::lesson::{OpenLesson, Origin, course};
use crate::model::Model;
use crate::widgets::prose;

pub fn lesson(model: &Model, dispatch: &Dispatch) -> Html {
    let Some(open) = model.lesson.as_ref().filter(|_| !model.is_loading_lesson) else {
        return loading(dispatch);
    };
    let (step, index, steps) = (open.step(), open.index, open.lesson.steps.len());
    let is_open = |folder: &str| matches!(&open.origin, Origin::Named(name) if name == folder);
    let mut ours =
        course().skip_while(|(folder, _)| !is_open(folder)).filter(|_| model.embed.is_none());
    html! {
        <section class="panel lesson" aria-label="Lesson">
            <div class="scroll" tabindex="0" key={format!("{}{index}{}", open.lesson.title, model.is_concealed())}>
                <p class="where">{format!("{} · step {} of {steps}", open.lesson.title, index + 1)}</p>
                <Title text={step.title.clone()} />
                // It comes first, since a long text would push it out of sight.
                {step.prediction.as_ref().zip(open.choice(step)).map(|(it, chosen)| settled(it, chosen))}
                {for step.text.iter().map(node)}
                {step.task.as_ref().map(|task| exercise(task, open, dispatch))}
            </div>
            <nav aria-label="Steps">
                <button class="turn" disabled={index == 0} onclick={dispatch.on(Learn::GoTo(index.saturating_sub(1)))}>{"Previous"}</button>
                if model.embed.is_none() {
                    <button class="quiet" onclick={dispatch.on(Learn::Close)}>{"Leave"}</button>
                }
                <span class="spacer" />
                if model.is_concealed() {
                    <span class="hint">{"Predict first"}</span>
                }
                if let Some(task) = &step.task {
                    if !task.hints.is_empty() {
                        <button disabled={open.hints_shown >= task.hints.len()} onclick={dispatch.on(Learn::Hint)}>{"Hint"}</button>
                    }
                    <button onclick={dispatch.on(Layout::Dialog(Some(Dialog::HandIn)))}>{"Hand in"}</button>
                    <button class={classes!((!open.progress.is_done).then_some("primary"))} onclick={dispatch.on(Learn::Check)}>{"Check my answer"}</button>
                }
                if index + 1 < steps {
                    <button class="primary turn" disabled={index == open.last_reachable()} onclick={dispatch.on(Learn::GoTo(index + 1))}>{"Next"}</button>
                } else if let Some((folder, _)) = ours.nth(1) {
                    <button class={classes!(open.progress.is_done.then_some("primary"))} onclick={dispatch.on(Learn::Open(folder.into()))}>{"Next lesson"}</button>
                }
            </nav>
        </section>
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
}

/// The focus moves here with each step, so that a screen reader starts to read it.
#[component]
fn Title(props: &TitleProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        _ = node
            .cast::<HtmlElement>()
            .filter(|_| gloo_utils::document().has_focus() == Ok(true))
            .map(|it| it.focus())
    });
    html! { <h2 ref={node} tabindex="-1">{&props.text}</h2> }
}

fn node(node: &Node) -> Html {
    let (tag, children) = match node {
        Node::Text(text) => return html! { {text} },
        Node::Element(tag, children) => (tag, children.iter().map(self::node).collect::<Html>()),
    };
    match tag {
        Tag::A(address) => {
            html! { <a href={address.clone()} target="_blank" rel="noopener noreferrer">{children}</a> }
        }
        Tag::Pre => html! { <pre tabindex="0">{children}</pre> },
        _ => html! { <@{<&'static str>::from(tag)}>{children}</@> },
    }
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

fn exercise(task: &Task, open: &OpenLesson, dispatch: &Dispatch) -> Html {
    let goal = |(index, goal): (usize, &String)| {
        let check = open.verdict.as_ref().and_then(|verdict| verdict.checks.get(index));
        let (class, mark, meaning) = match check {
            Some(Check::Passed) => ("right", "✓", "met"),
            Some(Check::Failed(_)) => ("wrong", "✗", "not met"),
            _ => ("", "○", "not checked"),
        };
        html! {
            <li {class}>
                <span class="mark" role="img" aria-label={meaning}>{mark}</span>
                <div>
                    {prose(goal)}
                    if let Some(Check::Failed(failure)) = check {
                        <p class="hint">{prose(&failure.reason)}</p>
                        if !failure.replay.files.is_empty() {
                            <button onclick={dispatch.on(Learn::Replay(failure.replay.clone().into()))}>{"Show this run"}</button>
                        }
                    }
                </div>
            </li>
        }
    };
    let state = match &open.verdict {
        _ if open.is_checking => "Checking…",
        Some(verdict) if verdict.has_passed() => {
            "Your answer passes, on every launch shape and seed."
        }
        Some(_) => "Not yet.",
        None => "",
    };
    html! {
        <div class="exercise">
            <News class="verdict" text={state} />
            <ul class="goals">{for task.goals.iter().enumerate().map(goal)}</ul>
            for (index, hint) in task.hints.iter().enumerate() {
                <News class="tip" text={if index < open.hints_shown { format!("Hint: {hint}") } else { String::new() }} />
            }
            if open.progress.answer.is_some() {
                <p><button onclick={dispatch.on(Learn::Restart)}>{"Start again"}</button></p>
            }
            {other_answers(open, dispatch)}
            if let Some(solution) = &task.solution {
                <details><summary>{"Show a solution"}</summary><pre tabindex="0">{solution}</pre></details>
            }
        </div>
    }
}

fn other_answers(open: &OpenLesson, dispatch: &Dispatch) -> Html {
    let answers: Vec<_> = open.other_answers().collect();
    let description = |answer: &String| {
        let is_earlier = open.progress.earlier_answers.contains(answer);
        let origin =
            if is_earlier { "An earlier answer" } else { "From another lesson of this title" };
        format!("{origin}, {}", count(answer.lines().count() as u64, "line"))
    };
    html! {
        if !answers.is_empty() {
            <details class="other-answers">
                <summary>{format!("Other answers ({})", answers.len())}</summary>
                for answer in answers {
                    <p>
                        {description(answer)}
                        <button onclick={dispatch.on(Learn::UseAnswer(answer.clone()))}>{"Use it"}</button>
                    </p>
                    <pre tabindex="0">{answer}</pre>
                }
            </details>
        }
    }
}

#[derive(PartialEq, Properties)]
struct NewsProps {
    class: &'static str,
    text: AttrValue,
}

/// An outcome or a hint. It is read out, and the panel scrolls to it, as it may lie below the text.
#[component]
fn News(props: &NewsProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), props.text.clone()), |(node, text)| {
        let line = node.cast::<HtmlElement>().filter(|_| !text.is_empty());
        if let Some((panel, line)) =
            line.and_then(|line| Some((line.closest(".scroll").ok()??, line)))
        {
            panel.set_scroll_top(line.offset_top() - 16);
            // In one column it is the page that scrolls.
            if panel.scroll_height() <= panel.client_height() {
                let options = ScrollIntoViewOptions::new();
                options.set_block(ScrollLogicalPosition::Nearest);
                line.scroll_into_view_with_scroll_into_view_options(&options);
            }
        }
    });
    html! { <p ref={node} class={props.class} role="status">{(!props.text.is_empty()).then(|| prose(&props.text))}</p> }
}
