//! The control-flow graph of a program, and what follows from it.

mod counters;
mod graph;
mod joins;
mod loops;

pub use self::graph::{BasicBlock, BlockId, ControlFlow};
pub use self::loops::Loop;
