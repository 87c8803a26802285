//! Choices of how to see the arrays, which Data and Flow share.

use warpscope_watch::{ArrayShape, Cell, Colouring, FlowRows, Looks};
use yew::{Html, html};

use crate::action::Dispatch;
use crate::app::App;
use crate::widgets::select;

/// A change in how the arrays are shown.
#[derive(Clone)]
pub enum LookAction {
    Colour(Colouring),
    Array(Option<String>),
    Zoom(u8),
    /// Sets an array's shape by hand, or goes back to the inferred one.
    Shape(ArrayShape),
    InferShape(String),
    Rows(FlowRows),
    /// A cell, in a row of Flow. Choosing the chosen one again lets go of it.
    FlowCell(Cell, u32),
}

impl App {
    pub fn look(&mut self, action: LookAction) {
        let looks = &mut self.model.scenario.looks;
        match action {
            LookAction::Colour(colouring) => looks.colouring = colouring,
            LookAction::Array(array) => {
                looks.array = array;
                looks.zoom = 0;
            }
            LookAction::Zoom(zoom) => looks.zoom = zoom,
            LookAction::Shape(shape) => {
                looks.shapes.retain(|earlier| earlier.array != shape.array);
                looks.shapes.push(shape);
            }
            LookAction::InferShape(array) => looks.shapes.retain(|shape| shape.array != array),
            LookAction::Rows(rows) => {
                looks.flow_rows = rows;
                looks.flow_row = None;
            }
            LookAction::FlowCell(cell, row) => {
                let is_chosen = looks.cell.as_ref() == Some(&cell) && looks.flow_row == Some(row);
                looks.cell = (!is_chosen).then_some(cell);
                looks.flow_row = (!is_chosen).then_some(row);
            }
        }
    }
}

/// Chooses one array to show alone.
pub fn array_list<'a>(
    names: impl Iterator<Item = &'a String>,
    looks: &Looks,
    dispatch: &Dispatch,
) -> Html {
    let mut options = vec![("All arrays".to_string(), LookAction::Array(None))];
    options.extend(names.map(|name| (name.clone(), LookAction::Array(Some(name.clone())))));
    let chosen = options.iter().skip(1).position(|(name, _)| Some(name) == looks.array.as_ref());
    html! {
        if options.len() > 2 {
            {select("Arrays on show", options, chosen.map_or(0, |index| index + 1), dispatch)}
        }
    }
}

pub fn zoom_buttons(looks: &Looks, most: u8, dispatch: &Dispatch) -> Html {
    let zoom = looks.zoom.min(most);
    let zoom_out = dispatch.on(LookAction::Zoom(zoom.saturating_sub(1)));
    let zoom_in = dispatch.on(LookAction::Zoom(zoom + 1));
    html! {
        <span class="zoom">
            <button aria-label="Zoom out" disabled={zoom == 0} onclick={zoom_out}>{"−"}</button>
            <button aria-label="Zoom in" disabled={zoom == most} onclick={zoom_in}>{"+"}</button>
        </span>
    }
}
