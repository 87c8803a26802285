//! "Why is it this slow?": the watched launch's rates, its limit, and its compiled lines.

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
use crate::action::{Dispatch, LayoutAction};
use crate::canvas::{Draw, still_canvas};
use crate::profile::pin_buttons;
use crate::view::{ShownSide, ViewKind};
use crate::widgets::{empty_note, prose, styled_button, table_head};

pub const VIEW: ViewKind = ViewKind {
    // The profile is not shown here, but pinning a run keeps its lines too.
    questions: |_| vec![Question::Remarks, Question::Profile],
    ..ViewKind::new("Speed", body)
};

fn body(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let ShownSide { model, side, .. } = shown;
    let watched = side.timeline.as_ref().map_or(0, |timeline| timeline.watch.launch as usize);
    let has_finished = side.report.as_ref().is_some_and(|report| report.exit_code.is_some());
    let is_launch_over = has_finished || watched + 1 < side.launches().len();
    let Some(launch) = side.launch().filter(|_| is_launch_over) else {
        return empty_note(if side.has_ended {
            "The run does not get to its end, so there is no speed to tell of."
        } else {
            "The figures appear once the launch has ended."
        });
    };
    if let Some(note) = launch.library_note() {
        return empty_note(&note);
    }

    let roofline = Roofline::new(shown, launch);
    let roofline_label = roofline.describe();
    let draw_roofline: Draw = Rc::new(move |painter| roofline.draw(painter));
    let drawn_launch = launch.clone();
    let draw_traffic: Draw = Rc::new(move |painter| traffic::draw(painter, &drawn_launch));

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
                {still_canvas(roofline_label, draw_roofline, dispatch)}
                {still_canvas(traffic::describe(launch), draw_traffic, dispatch)}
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

fn verdict(shown: ShownSide, launch: &LaunchReport, dispatch: &Dispatch) -> Html {
    let speed = &launch.speed;
    let show_line = dispatch.on(LayoutAction::Reveal(Some(speed.file.clone()), speed.line));
    html! {
        <>
            <p class="sentence">
                {prose(&speed.cause)}{" "}{prose(speed.limit.remedy())}
                if speed.line > 0 {
                    {styled_button("link", "Show the line", show_line)}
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
            {table_head(&["As compiled", "Instructions", "Remarks"])}
            <tbody>
                {for lines.iter().map(|line| remarks_row(line, is_culprit(line), dispatch))}
            </tbody>
        </table>
    }
}

fn remarks_row(line: &LineRemarks, is_culprit: bool, dispatch: &Dispatch) -> Html {
    let onclick = dispatch.on(LayoutAction::Reveal(Some(line.file.clone()), line.line));
    html! {
        <tr class={classes!(is_culprit.then_some("worst"))}>
            <th scope="row">
                <button {onclick}><span>{line.line}</span><code>{&line.text}</code></button>
            </th>
            <td>{line.instructions}</td>
            <td>
                for remark in &line.remarks {
                    <div>{prose(remark)}</div>
                }
            </td>
        </tr>
    }
}
