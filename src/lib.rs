//! What the page and its worker share: their messages, and the engine that the worker runs.

pub mod engine;
pub mod protocol;
pub mod real;
