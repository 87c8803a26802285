//! The Flow view: a row for each barrier phase or launch, with arrows from reads to writes.

mod picture;

use std::rc::Rc;

use warpscope_watch::view::flow::{FlowRow, FlowView};
use warpscope_watch::{FlowRows, Looks, Question};
use yew::{Html, html};

use self::picture::FlowPicture;
use crate::action::{Dispatch, LookAction};
use crate::canvas::{Draw, still_canvas};
use crate::data::working;
use crate::inspect::cell::{PickableArray, cell_picker};
use crate::inspect::look::{array_list, zoom_buttons};
use crate::view::{ShownSide, ViewKind};
use crate::widgets::{key_entry, prose, select};

/// A picture's label gives no more values of a row than this.
const MOST_DESCRIBED: usize = 16;

pub const VIEW: ViewKind = ViewKind {
    questions,
    controls: Some(controls),
    plays_whole_launch: true,
    ..ViewKind::new("Flow", body)
};

fn questions(ShownSide { model, .. }: ShownSide) -> Vec<Question> {
    vec![Question::Flow(Looks { wrong: None, ..model.scenario.looks.clone() }.into())]
}

fn controls(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let looks = &shown.model.scenario.looks;
    let flow = shown.side.answers.flow.as_deref();
    let rows = vec![
        ("phase".into(), LookAction::Rows(FlowRows::Phases)),
        ("launch".into(), LookAction::Rows(FlowRows::Launches)),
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

fn body(shown: ShownSide, dispatch: &Dispatch) -> Html {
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
    let arrays: Vec<_> = flow
        .arrays
        .iter()
        .map(|(name, first, length)| PickableArray { name, first: *first, length: *length })
        .collect();
    html! {
        <div class="chart">
            {still_canvas(describe(flow), draw, dispatch)}
            <div class="key">
                {legend(flow, model.layout.is_presenting)}
                {cell_picker(&arrays, model.scenario.looks.cell.as_ref(), dispatch)}
            </div>
            <p class="sentence" aria-live="polite">{prose(&flow.sentence)}</p>
        </div>
    }
}

fn legend(flow: &FlowView, hides_future: bool) -> Html {
    let cells = || flow.rows.iter().flat_map(|row| &row.cells);
    html! {
        <ul>
            {key_entry("written", "written")}
            {key_entry("none", "kept")}
            if cells().any(|cell| cell.is_traced) {
                {key_entry("traced", "makes the chosen cell")}
            }
            if cells().any(|cell| cell.is_later) && !hides_future {
                <li>{"faint: still to come"}</li>
            }
            if flow.rows.iter().any(|row| !row.comparisons.is_empty()) {
                <li>{"dashed: compared"}</li>
            }
        </ul>
    }
}

fn describe(flow: &FlowView) -> String {
    let of_row = |row: &FlowRow| {
        let written = row.cells.iter().filter(|cell| cell.is_written).count();
        let texts: Vec<_> = row.cells.iter().take(MOST_DESCRIBED).map(|cell| &*cell.text).collect();
        format!("{}, {}: {written} written; {}", row.array, row.label, texts.join(" ").trim())
    };
    let rows: Vec<_> = flow.rows.iter().map(of_row).collect();
    format!("Flow. {}.", rows.join(". "))
}
