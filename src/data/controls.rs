//! The row of choices above the Data view.

use strum::VariantArray;
use warpscope_watch::view::arrays::ArrayPicture;
use warpscope_watch::{ArrayShape, Colouring, Looks};
use yew::{Html, html};

use crate::action::{Dispatch, LookAction};
use crate::inspect::look::{array_list, zoom_buttons};
use crate::view::ShownSide;
use crate::widgets::{number, select, styled_button};

const WIDEST_ROW: u32 = 99_999;

pub fn controls(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let looks = &shown.model.scenario.looks;
    let data = shown.side.answers.data.as_deref();
    let name = |colouring| match colouring {
        Colouring::Value => "value",
        Colouring::Image => "value, as an image",
        Colouring::Block => "writing block",
        Colouring::Thread => "writing thread",
        Colouring::Reads => "times read",
        Colouring::Unwritten => "never written",
    };
    let option = |&colouring| (name(colouring).into(), LookAction::Colour(colouring));
    let colourings = Colouring::VARIANTS.iter().map(option).collect();
    let colouring_list = select("Colour by", colourings, looks.colouring as usize, dispatch);

    let names = data.iter().flat_map(|data| &data.arrays).map(|(name, _)| name);
    let alone = data.filter(|data| data.pictures.len() == 1).map(|data| &data.pictures[0]);
    html! {
        <div class="tools">
            <label>{"Colour by"}{colouring_list}</label>
            {array_list(names, looks, dispatch)}
            {alone.map(|picture| shape_fields(picture, looks, dispatch))}
            <span class="spacer" />
            {zoom_buttons(looks, data.map_or(0, |data| data.most_zoom), dispatch)}
        </div>
    }
}

/// The fields that set the shape of an array which is on show alone.
fn shape_fields(picture: &ArrayPicture, looks: &Looks, dispatch: &Dispatch) -> Html {
    let grid = picture.window.grid;
    let shape =
        ArrayShape { array: picture.name.clone(), columns: grid.columns, channels: grid.channels };
    let is_set = looks.shapes.iter().any(|shape| shape.array == picture.name);

    let of_channels = |channels: u32| {
        // The rows stay as they are.
        let columns = (grid.columns * grid.channels).div_ceil(channels);
        let label = ["1 channel", "2 channels", "RGB", "RGBA"][channels as usize - 1];
        (label.into(), LookAction::Shape(ArrayShape { columns, channels, ..shape.clone() }))
    };
    let options = (1..=4).map(of_channels).collect();
    let channels = select("Channels", options, grid.channels as usize - 1, dispatch);

    let set_width =
        move |columns| LookAction::Shape(ArrayShape { columns: columns as u32, ..shape.clone() });
    let widths = 1..=picture.length.min(WIDEST_ROW).into();
    let width = number("Row width", grid.columns.into(), widths, dispatch, set_width);
    let reset = dispatch.on(LookAction::InferShape(picture.name.clone()));
    html! {
        <>
            <label>{"width"}{width}</label>
            {channels}
            if is_set {
                {styled_button("quiet", "Reset", reset)}
            }
        </>
    }
}
