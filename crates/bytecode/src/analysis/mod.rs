//! The control-flow graph of a program, and what follows from it.

mod calls;
mod counters;
mod graph;
mod joins;
mod loops;
mod pointees;

pub use self::calls::{callee, reachable_instructions};
pub use self::graph::{BasicBlock, BlockId, ControlFlow};
pub use self::loops::NaturalLoop;
pub use self::pointees::Pointees;
