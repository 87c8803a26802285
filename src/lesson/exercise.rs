//! What a step's exercise shows: its goals, the verdict, a ladder of ranks, hints and answers.

use warpscope_scenario::lesson::{ExerciseTask, GoalCheck, GoalFailure, Verdict};
use warpscope_sim::explain::count;
use web_sys::{HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::{AttrValue, Html, Properties, classes, component, html, use_effect_with, use_node_ref};

use super::{LessonAction, OpenLesson};
use crate::action::Dispatch;
use crate::widgets::{button, prose};

pub fn exercise(task: &ExerciseTask, open: &OpenLesson, dispatch: &Dispatch) -> Html {
    let verdict = open.attempt.verdict.as_ref();
    // A hint's element is there before its text, so that a screen reader notices the text arrive.
    let hint = |index: usize| {
        if index < open.attempt.hints_shown {
            format!("Hint: {}", task.hints[index])
        } else {
            String::new()
        }
    };
    html! {
        <div class="exercise">
            <News class="verdict" text={outcome(task, open)} />
            for edit in open.ignored_edits() {
                <p class="ignored">{prose(&edit.message)}</p>
            }
            if !task.ranks.is_empty() {
                {ladder(task, open)}
            }
            <ul class="goals">
                for (index, text) in task.goals.iter().enumerate() {
                    {goal(text, verdict.and_then(|verdict| verdict.checks.get(index)), dispatch)}
                }
            </ul>
            if task.has_points {
                {verdict.map(cases)}
            }
            for index in 0..task.hints.len() {
                <News class="tip" text={hint(index)} />
            }
            <p class="hint">{prose(&format!("You write {}.", task.open_parts))}</p>
            if open.edited_answer().is_some() {
                <p>{button("Start again", dispatch.on(LessonAction::Restart))}</p>
            }
            {other_answers(open, dispatch)}
            if let Some(solution) = &task.solution {
                <details>
                    <summary>{"Show a solution"}</summary>
                    <pre tabindex="0">{solution}</pre>
                </details>
            }
        </div>
    }
}

fn outcome(task: &ExerciseTask, open: &OpenLesson) -> String {
    if open.attempt.check.is_some() {
        return "Checking…".into();
    }

    let Some(verdict) = &open.attempt.verdict else { return String::new() };
    let mut sentence = match &verdict.standing {
        _ if !verdict.has_passed() => "Not yet.".into(),
        None => "Your answer passes, on every launch shape and seed.".into(),
        Some(standing) => {
            let rank = verdict.rank().unwrap_or("no rank yet");
            format!("Your answer passes in {:.1} µs: {rank}.", standing.microseconds)
        }
    };
    if task.has_points {
        let score = verdict.score().rounded();
        sentence += &format!(" {} of {} points.", score.points, score.out_of);
    }
    sentence
}

/// The ranks, with the time that each needs once an answer has been timed.
fn ladder(task: &ExerciseTask, open: &OpenLesson) -> Html {
    let standing = open.attempt.verdict.as_ref().and_then(|verdict| verdict.standing.as_ref());
    let best = open.progress.ranks.get(&open.step().key).map(|(height, _)| *height);
    let rung = |(height, rank): (usize, &String)| {
        let is_earned = best >= Some(height);
        let limit = standing.and_then(|standing| standing.limits.get(height));
        html! {
            <li class={classes!(is_earned.then_some("earned"))}>
                {is_earned.then_some("✓ ")}
                <b>{rank}</b>
                {limit.map(|(_, microseconds)| format!(" {microseconds:.1} µs"))}
            </li>
        }
    };
    html! {
        <ul class="ladder" aria-label="Ranks">{for task.ranks.iter().enumerate().map(rung)}</ul>
    }
}

fn goal(text: &str, check: Option<&GoalCheck>, dispatch: &Dispatch) -> Html {
    let (class, mark, meaning) = match check {
        Some(GoalCheck::Passed) => ("right", "✓", "met"),
        Some(GoalCheck::Failed(_)) => ("wrong", "✗", "not met"),
        Some(GoalCheck::NotTried) | None => ("", "○", "not checked"),
    };
    html! {
        <li {class}>
            <span class="mark" role="img" aria-label={meaning}>{mark}</span>
            <div>
                {prose(text)}
                if let Some(failure) = check.and_then(GoalCheck::failure) {
                    {explanation(failure, dispatch)}
                }
            </div>
        </li>
    }
}

fn explanation(failure: &GoalFailure, dispatch: &Dispatch) -> Html {
    let replay = || dispatch.on(LessonAction::Replay(failure.replay.clone().into()));
    html! {
        <>
            <p class="hint">{prose(&failure.reason)}</p>
            if !failure.replay.files.is_empty() {
                {button("Show this run", replay())}
            }
        </>
    }
}

fn cases(verdict: &Verdict) -> Html {
    let rows = verdict.cases.iter().map(|case| {
        let mark = if case.failure.is_none() { "✓ " } else { "✗ " };
        let score = case.score.rounded();
        html! {
            <tr>
                <td>{mark}<code>{&case.changes}</code></td>
                <td>{format!("{} of {}", score.points, score.out_of)}</td>
            </tr>
        }
    });
    html! {
        <table class="cases">
            <tr><th>{"Case"}</th><th>{"Points"}</th></tr>
            {for rows}
        </table>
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
                        {button("Use it", dispatch.on(LessonAction::UseAnswer(answer.clone())))}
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

/// An outcome or a hint. It is read out, and scrolled to, since it may lie below the step's text.
#[component]
fn News(props: &NewsProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), props.text.clone()), |(node, text)| {
        if !text.is_empty()
            && let Some(line) = node.cast::<HtmlElement>()
        {
            scroll_to(&line);
        }
    });
    let text = (!props.text.is_empty()).then(|| prose(&props.text));
    html! { <p ref={node} class={props.class} role="status">{text}</p> }
}

fn scroll_to(line: &HtmlElement) {
    const ROOM_ABOVE: i32 = 16;

    let Ok(Some(panel)) = line.closest(".scroll") else { return };
    panel.set_scroll_top(line.offset_top() - ROOM_ABOVE);
    // In one column it is the page that scrolls.
    if panel.scroll_height() <= panel.client_height() {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        line.scroll_into_view_with_scroll_into_view_options(&options);
    }
}
