//! The row of choices above the Data view.

use strum::VariantArray;
use warpscope_watch::view::arrays::ArrayPicture;
use warpscope_watch::{Colouring, Looks, Shape};
use yew::{Html, html};

use crate::action::{Dispatch, Look};
use crate::inspect::look::{array_list, zoom_buttons};
use crate::view::Shown;
use crate::widgets::{number, select};

pub fn controls(shown: Shown, dispatch: &Dispatch) -> Html {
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
    let colourings =
        Colouring::VARIANTS.iter().map(|&own| (name(own).into(), Look::Colour(own))).collect();
    let names = data.iter().flat_map(|data| &data.arrays).map(|(name, _)| name);
    let alone =
        data.and_then(|data| if let [only] = &data.pictures[..] { Some(only) } else { None });
    html! {
        <div class="tools">
            <label>{"Colour by"}{select("Colour by", colourings, looks.colouring as usize, dispatch)}</label>
            {array_list(names, looks, dispatch)}
            {alone.map(|picture| shape_fields(picture, looks, dispatch))}
            <span class="spacer" />
            {zoom_buttons(looks, data.map_or(0, |data| data.most_zoom), dispatch)}

        </div>
    }
}

fn shape_fields(picture: &ArrayPicture, looks: &Looks, dispatch: &Dispatch) -> Html {
    let grid = picture.window.grid;
    let shape =
        Shape { array: picture.name.clone(), columns: grid.columns, channels: grid.channels };
    let is_set = looks.shapes.iter().any(|own| own.array == picture.name);
    let of_channels = |channels: u32| {
        // The rows stay as they are.
        let columns = (grid.columns * grid.channels).div_ceil(channels);
        let label = ["1 channel", "2 channels", "RGB", "RGBA"][channels as usize - 1];
        (label.into(), Look::Shape(Shape { columns, channels, ..shape.clone() }))
    };
    let channels = select(
        "Channels",
        (1..=4).map(of_channels).collect(),
        grid.channels as usize - 1,
        dispatch,
    );
    let set_width = move |columns| Look::Shape(Shape { columns: columns as u32, ..shape.clone() });
    let widths = 1..=picture.length.min(99_999).into();
    let width = number("Row width", grid.columns.into(), widths, dispatch, set_width);
    html! {
        <>
            <label>{"width"}{width}</label>
            {channels}
            if is_set {
                <button class="quiet" onclick={dispatch.on(Look::InferShape(picture.name.clone()))}>{"Reset"}</button>
            }
        </>
    }
}
