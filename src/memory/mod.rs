//! The Memory view: this step's accesses, and the arrays around them.

mod access;
mod array;
mod fragments;
mod picture;

use std::rc::Rc;

use warpscope_watch::Question;
use warpscope_watch::view::MemoryView;
use yew::{Html, html};

use self::picture::MemoryPicture;
use crate::action::Dispatch;
use crate::canvas::{Draw, moving_canvas};
use crate::inspect::cell::{PickableArray, cell_picker, writer};
use crate::view::{ShownSide, ViewKind};

pub const VIEW: ViewKind =
    ViewKind { questions, below: Some(crate::block::block), ..ViewKind::new("Memory", body) };

const HINT: &str = "Click a cell to see who wrote it last. \
    Round outlines are read in this step, and square ones written.";
/// A picture's label gives no more values of an array than this.
const MOST_DESCRIBED: usize = 8;

fn questions(ShownSide { model, .. }: ShownSide) -> Vec<Question> {
    let memory = Question::Memory(model.program.array_windows.clone());
    [memory].into_iter().chain(model.scenario.looks.cell.clone().map(Question::Writer)).collect()
}

fn body(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let model = shown.model;
    let Some(memory) = &shown.side.answers.memory else { return Html::default() };

    let chosen = model.scenario.looks.cell.as_ref();
    let picture = MemoryPicture {
        side: shown.index,
        memory: memory.clone(),
        lane: model.scenario.lane,
        cell: chosen.cloned(),
    };
    let draw: Draw = Rc::new(move |painter| picture.draw(painter));
    let label = describe(memory, model.scenario.lane);

    let arrays: Vec<_> = memory
        .arrays
        .iter()
        .map(|array| PickableArray { name: &array.name, first: array.first, length: array.length })
        .collect();
    let caption = writer(shown, dispatch).unwrap_or(HINT.into());
    html! {
        <>
            {moving_canvas(label, draw, shown.step_id(), model.playback.motion_ms(), dispatch)}
            <div class="cells">
                <p class="caption" role="status">{caption}</p>
                {cell_picker(&arrays, chosen, dispatch)}
            </div>
        </>
    }
}

fn describe(memory: &MemoryView, lane: Option<u32>) -> String {
    let mut text = String::from("Memory.");
    for fragment in &memory.fragments {
        text += &fragments::describe(fragment, lane);
    }
    for access in &memory.accesses {
        text += &format!(" {} {}.", access.text, access.cost);
    }
    for array in &memory.arrays {
        let cell = |cell: &Option<u64>| cell.map_or("?".into(), |bits| array.number.text(bits, 6));
        let cells: Vec<_> = array.cells.iter().take(MOST_DESCRIBED).map(cell).collect();
        text += &format!(
            " {}, {}, from {}: {}.",
            array.name,
            array.description,
            array.first,
            cells.join(" ")
        );
    }
    text
}
