//! The page. It holds no semantics: it sends the worker requests, and draws what comes back.
//!
//! [`model`] is all of its state, [`app`] changes that in answer to an [`action`], [`views`] turn it
//! into HTML, and [`pictures`] into canvas drawings. [`browser`] is the rest of the outside world.

mod action;
mod app;
mod browser;
mod course;
mod editor;
mod examples;
mod model;
mod pictures;
mod views;

fn main() {
    yew::Renderer::<app::App>::new().render();
}
