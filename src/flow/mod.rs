//! The Flow view: a row for each barrier phase or launch, and arrows from what is read to what is written.

mod picture;

use std::rc::Rc;

use warpscope_watch::view::flow::{FlowRow, FlowView};
use warpscope_watch::{FlowRows, Looks, Question};
use yew::{Html, html};

use self::picture::FlowPicture;
use crate::action::{Dispatch, Look};
use crate::canvas::{Canvas, Draw};
use crate::data::working;
use crate::inspect::cell::cell_picker;
use crate::inspect::look::{array_list, zoom_buttons};
use crate::view::{Shown, ViewKind};
use crate::widgets::{prose, select};

pub const VIEW: ViewKind = ViewKind {
    questions,
    controls: Some(controls),
    plays_whole_launch: true,
    ..ViewKind::new("Flow", body)
};

fn questions(Shown { model, .. }: Shown) -> Vec<Question> {
    vec![Question::Flow(Looks { wrong: None, ..model.scenario.looks.clone() }.into())]
}

fn controls(shown: Shown, dispatch: &Dispatch) -> Html {
    let looks = &shown.model.scenario.looks;
    let flow = shown.side.answers.flow.as_deref();
    let rows = vec![
        ("phase".into(), Look::Rows(FlowRows::Phases)),
        ("launch".into(), Look::Rows(FlowRows::Launches)),
    ];
    let is_by_launch = flow.map_or(looks.flow_rows == FlowRows::Launches, |flow| flow.is_by_launch);
    let names = flow.iter().flat_map(|flow| &flow.arrays).map(|(name, ..)| name);
    html! {
        <div class="tools">
            <label>{"Rows by"}{select("Rows by", rows, is_by_launch.into(), dispatch)}</label>
            {array_list(names, looks, dispatch)}
            <span class="spacer" />
            {zoom_buttons(looks, flow.map_or(0, |flow| flow.most_zoom), dispatch)}

        </div>
    }
}

fn body(shown: Shown, dispatch: &Dispatch) -> Html {
    let model = shown.model;
    let Some(flow) = &shown.side.answers.flow else { return working(shown) };
    if flow.rows.is_empty() {
        return html! { <p class="empty">{prose(&flow.sentence)}</p> };
    }
    let picture = FlowPicture {
        flow: flow.clone(),
        lane: model.scenario.lane,
        hides_future: model.layout.is_presenting,
    };
    let draw: Draw = Rc::new(move |painter| picture.draw(painter));
    let arrays: Vec<_> =
        flow.arrays.iter().map(|(name, first, length)| (&**name, *first, *length)).collect();
    let cells = || flow.rows.iter().flat_map(|row| &row.cells);
    html! {
        <div class="chart">
            <Canvas dispatch={dispatch.clone()} label={describe(flow)} {draw} />
            <div class="key">
                <ul>
                    <li><i class="written" />{"written"}</li>
                    <li><i class="none" />{"kept"}</li>
                    if cells().any(|cell| cell.is_traced) {
                        <li><i class="traced" />{"makes the chosen cell"}</li>
                    }
                    if cells().any(|cell| cell.is_later) && !model.layout.is_presenting {
                        <li>{"faint: still to come"}</li>
                    }
                    if flow.rows.iter().any(|row| !row.comparisons.is_empty()) {
                        <li>{"dashed: compared"}</li>
                    }
                </ul>
                {cell_picker(&arrays, model.scenario.looks.cell.as_ref(), dispatch)}
            </div>
            <p class="sentence" aria-live="polite">{prose(&flow.sentence)}</p>
        </div>
    }
}

fn describe(flow: &FlowView) -> String {
    let of_row = |row: &FlowRow| {
        let written = row.cells.iter().filter(|cell| cell.is_written).count();
        let texts: Vec<_> = row.cells.iter().take(16).map(|cell| &*cell.text).collect();
        format!("{}, {}: {written} written; {}", row.array, row.label, texts.join(" ").trim())
    };
    let rows: Vec<_> = flow.rows.iter().map(of_row).collect();
    format!("Flow. {}.", rows.join(". "))
}
