//! The dense views, which are drawn on canvas. Each is a function from plain data to a [`painter`].

pub mod canvas;
pub mod gpu;
pub mod memory;
pub mod painter;
pub mod sweep;
pub mod timeline;
pub mod warp;
