//! The chosen cell: who wrote it, and a way to choose one without a pointer.

use warpscope_watch::{Cell, Topic};
use yew::{Html, html};

use super::Inspect;
use crate::action::Dispatch;
use crate::view::Shown;
use crate::widgets::{number, prose, select};

/// Until someone chooses one, it is the first that a check has found wrong.
pub fn chosen_cell(shown: Shown<'_>) -> Option<&Cell> {
    let first_wrong = shown.side.answers.data.as_ref().and_then(|data| data.first_wrong.as_ref());
    shown.model.scenario.looks.cell.as_ref().or(first_wrong)
}

/// `None` unless a cell of the watched launch is chosen.
pub fn writer(shown: Shown, dispatch: &Dispatch) -> Option<Html> {
    let chosen = chosen_cell(shown)?;
    let answers = &shown.side.answers;
    let Some(writer) = answers.writer.as_ref().filter(|writer| writer.cell == *chosen) else {
        return answers.is_waiting_for(Topic::Writer).then(|| "Looking for its writer…".into());
    };
    Some(html! {
        <>
            {prose(&writer.text)}
            if let Some((moment, lane)) = writer.write {
                <button class="link" onclick={dispatch.on(Inspect::Thread(shown.index, moment, lane))}>
                    {"Go there"}
                </button>
            }
        </>
    })
}

/// Reaches any cell, even one that is not drawn. Each array has its name, the cell to begin with,
/// and its length.
pub fn cell_picker(
    arrays: &[(&str, u32, u32)],
    chosen: Option<&Cell>,
    dispatch: &Dispatch,
) -> Html {
    let cell = |array: &str, index| Inspect::Cell(Some(Cell { array: array.into(), index }));
    let mut options = vec![("Array".into(), Inspect::Cell(None))];
    options.extend(arrays.iter().map(|&(name, first, _)| (name.into(), cell(name, first))));

    let place =
        chosen.and_then(|chosen| arrays.iter().position(|(name, ..)| *name == chosen.array));
    let index = chosen.zip(place).map(|(chosen, place)| {
        let (_, _, length) = arrays[place];
        let array = chosen.array.clone();
        let action = move |index| cell(&array, index as u32);
        number("Index", chosen.index.into(), 0..=length.saturating_sub(1).into(), dispatch, action)
    });
    html! {
        <p class="picker">
            {select("Array", options, place.map_or(0, |place| place + 1), dispatch)}
            {index}
        </p>
    }
}
