//! What the page and its workers share: their messages, and what the workers do.

pub mod engine;
pub mod lesson;
pub mod port;
pub mod protocol;
pub mod real;
