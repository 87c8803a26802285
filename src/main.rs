//! The page. It holds no semantics: it sends the workers requests, and draws what comes back.
//!
//! Each feature has a folder with its state, its actions, and the HTML or picture that it makes.
//! [`model`] gathers their states and [`action`] their actions, which [`app`] routes. [`view`]
//! lists the views of a run.

mod action;
mod app;
mod block;
mod browser;
mod canvas;
mod compare;
mod data;
mod document;
mod editor;
mod flow;
mod gpu;
mod input_output;
mod inspect;
mod layout;
mod lesson;
mod memory;
mod model;
mod playback;
mod profile;
mod proof;
mod real;
mod results;
mod run;
mod share;
mod speed;
mod sweep;
mod timeline;
mod trials;
mod view;
mod warp;
mod widgets;

fn main() {
    yew::Renderer::<app::App>::new().render();
}
