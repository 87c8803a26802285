//! When things happen on the GPU. This crate never sees a value: execution tells it which blocks of
//! bytecode a warp runs, with which lanes and at which addresses, and it issues the compiled
//! operations that stand for them.
//!
//! A [`Plan`] is a compiled kernel priced for one GPU. Each [`WarpTiming`] follows its warp through
//! the plan, an [`SmTiming`] issues for its warps, and all SMs share a [`MemorySystem`].

mod balance;
mod copies;
mod counters;
pub mod gpu;
mod issue;
pub mod memory;
mod plan;
mod port;
mod queue;
mod recording;
mod stall;
mod summary;
mod tally;
mod usage;
mod warp;

pub use warpscope_compiled::Pipe;

pub use self::balance::{Balance, SmLoad};
pub use self::counters::{Counters, ratio};
pub use self::issue::{Issue, IssuePause, SmTiming, Turn, TurnEnvironment};
pub use self::memory::MemorySystem;
pub use self::plan::Plan;
pub use self::queue::{NEVER, WarpQueue};
pub use self::recording::{MemoryRequest, MemorySpace};
pub use self::stall::{ReadyCycle, Stall};
pub use self::summary::AccessSummaries;
pub use self::tally::Tally;
pub use self::usage::Usage;
pub use self::warp::WarpTiming;
