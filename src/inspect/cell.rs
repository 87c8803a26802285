//! The chosen cell: who wrote it, and a way to choose one without a pointer.

use warpscope_watch::{Cell, Topic};
use yew::{Html, html};

use super::InspectAction;
use crate::action::Dispatch;
use crate::view::ShownSide;
use crate::widgets::{number, prose, select, styled_button};

/// Until someone chooses a cell, the first that a check has found wrong counts as chosen.
pub fn chosen_cell(shown: ShownSide<'_>) -> Option<&Cell> {
    let first_wrong = shown.side.answers.data.as_ref().and_then(|data| data.first_wrong.as_ref());
    shown.model.scenario.looks.cell.as_ref().or(first_wrong)
}

/// Says who wrote the chosen cell. Gives `None` unless a cell of the watched launch is chosen.
pub fn writer(shown: ShownSide, dispatch: &Dispatch) -> Option<Html> {
    let chosen = chosen_cell(shown)?;
    let answers = &shown.side.answers;
    let Some(writer) = answers.writer.as_ref().filter(|writer| writer.cell == *chosen) else {
        return answers.is_waiting_for(Topic::Writer).then(|| "Looking for its writer…".into());
    };
    let go_there = writer.write.map(|(moment, lane)| {
        dispatch.on(InspectAction::Thread { side: shown.index, moment, lane })
    });
    Some(html! {
        <>
            {prose(&writer.text)}
            if let Some(go_there) = go_there {
                {styled_button("link", "Go there", go_there)}
            }
        </>
    })
}

/// An array that the cell picker offers.
pub struct PickableArray<'a> {
    pub name: &'a str,
    /// The index of the cell that choosing the array chooses.
    pub first: u32,
    pub length: u32,
}

/// Fields that reach any cell, even one that is not drawn.
pub fn cell_picker(arrays: &[PickableArray], chosen: Option<&Cell>, dispatch: &Dispatch) -> Html {
    let cell = |array: &str, index| InspectAction::Cell(Some(Cell { array: array.into(), index }));
    let mut options = vec![("Array".into(), InspectAction::Cell(None))];
    options.extend(arrays.iter().map(|array| (array.name.into(), cell(array.name, array.first))));

    let place = chosen.and_then(|cell| arrays.iter().position(|array| array.name == cell.array));
    let index = chosen.zip(place).map(|(chosen, place)| {
        let last = arrays[place].length.saturating_sub(1);
        let array = chosen.array.clone();
        let action = move |index| cell(&array, index as u32);
        number("Index", chosen.index.into(), 0..=last.into(), dispatch, action)
    });
    html! {
        <p class="picker">
            {select("Array", options, place.map_or(0, |place| place + 1), dispatch)}
            {index}
        </p>
    }
}
