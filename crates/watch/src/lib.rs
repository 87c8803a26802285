//! Watching one warp: its steps, and the state of everything at any of them.
//!
//! The first run records only a short row per step of the watched warp, and keeps a few
//! checkpoints. Everything else is read from a second machine that replays to the step in question.

mod activity;
mod between;
mod block;
mod compare;
mod frame;
mod memory;
mod narration;
mod session;
mod strands;
mod sweep;
mod timeline;
mod trace;
mod tracer;
mod variables;
pub mod view;

pub use self::compare::{Proof, first_difference};
pub use self::memory::{Cell, cells_of};
pub use self::session::{Answer, Question, Session};
pub use self::sweep::Sweep;
pub use self::timeline::Version;
pub use self::trace::{Anchor, Target};
pub use self::variables::{number_kind, widened};
