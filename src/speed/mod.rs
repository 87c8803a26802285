//! "Why is it this slow?": the watched launch's rates, its limit, and what the compiler made of it.

pub mod lessons;
mod roofline;
mod traffic;

use std::rc::Rc;

use warpscope_sim::explain::count;
use warpscope_sim::report::LaunchReport;
use warpscope_watch::Question;
use warpscope_watch::view::LineRemarks;
use yew::{Html, classes, html};

use self::roofline::Roofline;
use crate::action::{Dispatch, Layout};
use crate::canvas::{Canvas, Draw};
use crate::profile::pin_buttons;
use crate::view::{Shown, ViewKind};
use crate::widgets::prose;

/// A pin keeps the profile's lines too.
pub const VIEW: ViewKind = ViewKind {
    questions: |_| vec![Question::Remarks, Question::Profile],
    ..ViewKind::new("Speed", body)
};

fn body(shown: Shown, dispatch: &Dispatch) -> Html {
    let (model, side) = (shown.model, shown.side);
    let watched = side.timeline.as_ref().map_or(0, |timeline| timeline.watch.launch as usize);
    let has_finished = side.report.as_ref().is_some_and(|report| report.exit_code.is_some());
    let Some(launch) =
        side.launch().filter(|_| has_finished || watched + 1 < side.launches().len())
    else {
        let text = match side.has_ended {
            true => "The run does not get to its end, so there is no speed to tell of.",
            false => "The figures appear once the launch has ended.",
        };
        return html! { <p class="empty">{text}</p> };
    };

    if let Some(note) = launch.library_note() {
        return html! { <p class="empty">{note}</p> };
    }

    let roofline = Roofline::new(shown, launch);
    let roofline_label = roofline.describe();
    let draw_roofline: Draw = Rc::new(move |painter| roofline.draw(painter));
    let own = launch.clone();
    let draw_traffic: Draw = Rc::new(move |painter| traffic::draw(painter, &own));
    let shape = format!(
        "{}, {} of {}",
        launch.kernel,
        count(launch.grid.volume(), "block"),
        count(launch.block.volume(), "thread")
    );
    html! {
        <div class="scroll speed" tabindex="0">
            <h2>
                <span>{"Why is it this slow? "}<small>{shape}</small></span>
                {(shown.index == 0).then(|| pin_buttons(model, dispatch))}
            </h2>
            {figures(launch)}
            {verdict(shown, launch, dispatch)}
            <div class="figures">
                <Canvas dispatch={dispatch.clone()} label={roofline_label} draw={draw_roofline} />
                <Canvas dispatch={dispatch.clone()} label={traffic::describe(launch)} draw={draw_traffic} />
            </div>
            {remarks(&side.answers.remarks, launch, dispatch)}
        </div>
    }
}

fn figures(launch: &LaunchReport) -> Html {
    html! {
        <dl>
            for figure in launch.figures() {
                <div class={classes!(figure.is_limit.then_some("limit"))}>
                    <dt>{figure.name}</dt>
                    <dd><b>{figure.value}</b><small>{figure.context}</small></dd>
                </div>
            }
        </dl>
    }
}

fn verdict(shown: Shown, launch: &LaunchReport, dispatch: &Dispatch) -> Html {
    let speed = &launch.speed;
    let show_line = dispatch.on(Layout::Reveal(Some(speed.file.clone()), speed.line));
    html! {
        <>
            <p class="sentence">
                {prose(&speed.cause)}{" "}{prose(speed.limit.remedy())}
                if speed.line > 0 {
                    <button class="link" onclick={show_line}>
                        {"Show the line"}
                    </button>
                }
                {lessons::link(lessons::lesson(speed.limit), shown.model, dispatch)}
            </p>
            <p class="hint">
                {launch.sampling_note().map(|note| note + " ")}
                if let Some(note) = launch.migration_note() {
                    {note}
                    {lessons::link(lessons::MANAGED_MEMORY, shown.model, dispatch)}
                }
            </p>
        </>
    }
}

fn remarks(lines: &[LineRemarks], launch: &LaunchReport, dispatch: &Dispatch) -> Html {
    let is_culprit =
        |line: &LineRemarks| line.line == launch.speed.line && line.file == launch.speed.file;
    html! {
        <table>
            <thead><tr>
                <th scope="col">{"As compiled"}</th>
                <th scope="col">{"Instructions"}</th>
                <th scope="col">{"Remarks"}</th>
            </tr></thead>
            <tbody>
                for line in lines {
                    <tr class={classes!(is_culprit(line).then_some("worst"))}>
                        <th scope="row">
                            <button onclick={dispatch.on(Layout::Reveal(Some(line.file.clone()), line.line))}>
                                <span>{line.line}</span><code>{&line.text}</code>
                            </button>
                        </th>
                        <td>{line.instructions}</td>
                        <td>for remark in &line.remarks { <div>{prose(remark)}</div> }</td>
                    </tr>
                }
            </tbody>
        </table>
    }
}
