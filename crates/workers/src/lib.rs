//! What the page and its workers share: their messages, and what the workers do.

mod engine;
pub mod errands;
mod lesson;
pub mod libraries;
mod picture;
pub mod port;
pub mod protocol;
pub mod real;
pub mod simulator;
