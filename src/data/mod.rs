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
use crate::canvas::{Draw, still_canvas};
use crate::inspect::cell::{PickableArray, cell_picker, chosen_cell, writer};
use crate::view::{ShownSide, ViewKind};
use crate::widgets::{empty_note, key_entry, prose};

/// A picture's label gives no more values of a row than this.
const MOST_DESCRIBED: u32 = 16;

pub const VIEW: ViewKind = ViewKind {
    questions,
    controls: Some(controls::controls),
    plays_whole_launch: true,
    ..ViewKind::new("Data", body)
};

fn questions(shown: ShownSide) -> Vec<Question> {
    let looks = &shown.model.scenario.looks;
    let data = Question::Data(Looks { flow_row: None, ..looks.clone() }.into());
    [data].into_iter().chain(chosen_cell(shown).cloned().map(Question::Writer)).collect()
}

/// What Data and Flow show until the worker's first answer has come.
pub fn working(shown: ShownSide) -> Html {
    let text = if shown.side.has_ended {
        "Replaying the launch…"
    } else {
        "Waiting for the launch to end…"
    };
    html! { <p class="empty" role="status">{text}</p> }
}

fn body(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let model = shown.model;
    let Some(data) = &shown.side.answers.data else { return working(shown) };
    if data.pictures.is_empty() {
        return empty_note("This kernel uses no shared or global memory.");
    }

    let chosen = chosen_cell(shown);
    let picture = DataPicture {
        data: data.clone(),
        cell: chosen.cloned(),
        lane: model.scenario.lane,
        hides_future: model.layout.is_presenting,
    };
    let draw: Draw = Rc::new(move |painter| picture.draw(painter));
    let arrays: Vec<_> = data
        .arrays
        .iter()
        .map(|(name, length)| PickableArray { name, first: 0, length: *length })
        .collect();
    let is_behind = model.playback.is_seeking || shown.side.answers.is_waiting_for(Topic::Data);
    let is_busy = is_behind && !model.playback.is_playing;
    html! {
        <div class="chart" aria-busy={is_busy.to_string()}>
            {still_canvas(describe(data), draw, dispatch)}
            <div class="key">
                {legend(data, model.layout.is_presenting)}
                {cell_picker(&arrays, chosen, dispatch)}
            </div>
            <p class="sentence" aria-live={model.playback.aria_live()}>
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

/// Explains the colours and outlines that are in the picture, and no others.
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

    let mut entries = Vec::new();
    let mut explain = |is_there: bool, class, meaning| {
        if is_there {
            entries.push(key_entry(class, meaning));
        }
    };
    let now = if data.has_barriers { "block, this phase" } else { "block, now" };
    explain(has(IN_USE), "in-use", now);
    explain(has(USED), "used", "block, so far");
    explain(has(TO_BE_USED) && !hides_future, "to-be-used", "block, later");
    explain(pictures().any(|picture| picture.own_tile.is_some()), "own-tile", "block writes");
    explain(pictures().any(|picture| !picture.touched.is_empty()), "touched", "this step");
    explain(has(LATER) && !hides_future, "later", "faint: still to come");
    explain(has_empty_cells, "none", "nothing");
    explain(pictures().any(|picture| picture.within_halo.is_some()), "halo", "inside the halo");
    explain(counts_writes || has(HOLE), "wrong", "never written");
    explain(counts_writes, "once", "once");
    explain(counts_writes, "often", "more often");
    explain(has(WRONG), "wrong", "wrong");
    html! { <ul>{for entries}</ul> }
}

fn describe(data: &DataView) -> String {
    let of_array = |picture: &ArrayPicture| {
        let area = picture.window.area;
        let mut text = format!("{}: {}", picture.name, picture.description);
        if let Some((lowest, highest)) = &picture.scale {
            text += &format!("; from {lowest} to {highest}");
        }
        if !picture.texts.is_empty() {
            let shown = picture.texts.iter().take(area.width.min(MOST_DESCRIBED) as usize);
            let texts: Vec<_> = shown
                .map(|text| if text.is_empty() { "?".into() } else { text.replace('\n', "/") })
                .collect();
            text += &format!("; row {} from column {}: {}", area.top, area.left, texts.join(" "));
        }
        text + "."
    };
    format!("Data. {}", data.pictures.iter().map(of_array).collect::<Vec<_>>().join(" "))
}
