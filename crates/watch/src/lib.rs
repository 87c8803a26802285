//! Watching one warp: its steps, and the state of everything at any of them.
//!
//! The first run records only a short row per step of the watched warp, and keeps a few
//! checkpoints. Everything else is read from a second machine that replays to the step in question.

mod arrays;
mod between;
mod block;
mod compare;
pub mod fragments;
mod frame;
mod hardware;
mod jobs;
mod looks;
mod memory;
mod narration;
mod rounds;
mod session;
mod strands;
mod timeline;
mod trace;
mod tracer;
pub mod trials;
mod variables;
pub mod view;

pub use self::arrays::cells_of;
pub use self::compare::first_difference;
pub use self::jobs::{Answer, AnswerLifetime, CycleRange, Question, Topic};
pub use self::looks::{ArrayShape, Cell, Colouring, FlowRows, Looks, WrongCells};
pub use self::session::Session;
pub use self::timeline::TimelineVersion;
pub use self::trace::{Anchor, StepTarget};
pub use self::variables::{number_kind, widened};
