//! The Data view: whole arrays in their real shapes, with the grid laid over them.

mod arrange;
mod colours;
mod controls;
mod picture;

use std::rc::Rc;

use warpscope_watch::view::arrays::{
    ArrayPicture, DataView, EMPTY, HOLE, IN_USE, LATER, Palette, TO_BE_USED, USED, WRONG,
};
use warpscope_watch::{Cell, Looks, Question, Topic};
use yew::{Html, html};

use self::picture::DataPicture;
use crate::action::Dispatch;
use crate::canvas::{Canvas, Draw};
use crate::inspect::cell::{cell_picker, chosen_cell, writer};
use crate::view::{Shown, ViewKind};
use crate::widgets::prose;

pub const VIEW: ViewKind = ViewKind {
    questions,
    controls: Some(controls::controls),
    plays_whole_launch: true,
    ..ViewKind::new("Data", body)
};

fn questions(shown: Shown) -> Vec<Question> {
    let looks = &shown.model.scenario.looks;
    let data = Question::Data(Looks { flow_row: None, ..looks.clone() }.into());
    [data].into_iter().chain(chosen_cell(shown).cloned().map(Question::Writer)).collect()
}

pub fn working(shown: Shown) -> Html {
    let text = if shown.side.has_ended {
        "Replaying the launch…"
    } else {
        "Waiting for the launch to end…"
    };
    html! { <p class="empty" role="status">{text}</p> }
}

fn body(shown: Shown, dispatch: &Dispatch) -> Html {
    let model = shown.model;
    let Some(data) = &shown.side.answers.data else { return working(shown) };
    if data.pictures.is_empty() {
        return html! { <p class="empty">{"This kernel uses no shared or global memory."}</p> };
    }
    let chosen = chosen_cell(shown);
    let picture = DataPicture {
        data: data.clone(),
        cell: chosen.cloned(),
        lane: model.scenario.lane,
        hides_future: model.layout.is_presenting,
    };
    let draw: Draw = Rc::new(move |painter| picture.draw(painter));
    let arrays: Vec<_> = data.arrays.iter().map(|(name, length)| (&**name, 0, *length)).collect();
    let is_behind = model.playback.is_seeking || shown.side.answers.is_waiting_for(Topic::Data);
    let is_busy = is_behind && !model.playback.is_playing;
    html! {
        <div class="chart" aria-busy={is_busy.to_string()}>
            <Canvas dispatch={dispatch.clone()} label={describe(data)} {draw} />
            <div class="key">
                {legend(data, model.layout.is_presenting)}
                {cell_picker(&arrays, chosen, dispatch)}
            </div>
            <p class="sentence" aria-live={if model.playback.is_playing { "off" } else { "polite" }}>
                if let Some(writer) = writer(shown, dispatch) {
                    {chosen.and_then(|cell| place(data, cell))}{writer}
                } else {
                    {prose(&data.sentence)}
                }
                if !data.warning.is_empty() {
                    {" "}<b class="bad">{prose(&data.warning)}</b>
                }
            </p>
        </div>
    }
}

fn place(data: &DataView, cell: &Cell) -> Option<String> {
    let grid = data.pictures.iter().find(|picture| picture.name == cell.array)?.window.grid;
    let (column, row) = grid.place_of(cell.index);
    (grid.rows > 1 && !grid.is_wrapped).then(|| format!("Row {row}, column {column}: "))
}

/// Only what is in the picture is explained.
fn legend(data: &DataView, hides_future: bool) -> Html {
    let pictures = || data.pictures.iter();
    let flags = pictures().flat_map(|picture| &picture.flags).fold(0, |all, flags| all | flags);
    let has = |flag: u8| flags & flag != 0;
    // What lies beyond the end of a wrapped array needs no words.
    let has_empty_cells = pictures().any(|picture| {
        let mut cells = picture.window.cells().zip(&picture.flags);
        cells.any(|(cell, flags)| cell < picture.length && flags & (EMPTY | HOLE) == EMPTY)
    });
    let counts_writes = pictures().any(|picture| picture.palette == Palette::Writes);
    let entries = [
        (has(IN_USE), "in-use", if data.has_barriers { "block, this phase" } else { "block, now" }),
        (has(USED), "used", "block, so far"),
        (has(TO_BE_USED) && !hides_future, "to-be-used", "block, later"),
        (pictures().any(|picture| picture.own_tile.is_some()), "own-tile", "block writes"),
        (pictures().any(|picture| !picture.touched.is_empty()), "touched", "this step"),
        (has(LATER) && !hides_future, "later", "faint: still to come"),
        (has_empty_cells, "none", "nothing"),
        (pictures().any(|picture| picture.within_halo.is_some()), "halo", "inside the halo"),
        (counts_writes || has(HOLE), "wrong", "never written"),
        (counts_writes, "once", "once"),
        (counts_writes, "often", "more often"),
        (has(WRONG), "wrong", "wrong"),
    ];
    html! {
        <ul>
            for (_, class, meaning) in entries.into_iter().filter(|(is_there, ..)| *is_there) {
                <li><i {class} />{meaning}</li>
            }
        </ul>
    }
}

fn describe(data: &DataView) -> String {
    let of_array = |picture: &ArrayPicture| {
        let area = picture.window.area;
        let mut text = format!("{}: {}", picture.name, picture.description);
        if let Some((lowest, highest)) = &picture.scale {
            text += &format!("; from {lowest} to {highest}");
        }
        if !picture.texts.is_empty() {
            let shown = picture.texts.iter().take(area.width.min(16) as usize);
            let texts: Vec<_> = shown
                .map(|text| if text.is_empty() { "?".into() } else { text.replace('\n', "/") })
                .collect();
            text += &format!("; row {} from column {}: {}", area.top, area.left, texts.join(" "));
        }
        text + "."
    };
    format!("Data. {}", data.pictures.iter().map(of_array).collect::<Vec<_>>().join(" "))
}
