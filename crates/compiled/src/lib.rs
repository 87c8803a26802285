//! What an optimising compiler would make of a kernel. This form is never run: it tells what the
//! bytecode costs, while the bytecode still decides what happens.
//!
//! 1. [`translate`] inlines, unrolls and folds the bytecode into [`values`] on a [`graph`].
//! 2. [`placement`] drops what nothing needs, and lifts the rest out of loops.
//! 3. [`select`] picks machine operations, at the prices in [`costs`].
//! 4. [`regions`] predicates short branches, and cuts the graph into straight stretches.
//! 5. [`widen`] merges neighbouring accesses of on-chip memory.
//! 6. [`schedule`] issues loads early, as far as aliasing and [`registers`] allow.
//! 7. [`assemble`] writes the result as a [`Kernel`].

mod assemble;
mod costs;
mod graph;
mod kernel;
mod listing;
mod math_costs;
mod placement;
mod regions;
mod registers;
mod schedule;
mod select;
mod translate;
mod values;
mod widen;

use warpscope_bytecode::Code;
use warpscope_lang::ir::FunctionId;

pub use self::costs::{OperationCost, Pipe};
use self::graph::KernelGraph;
pub use self::graph::NodeId;
pub use self::kernel::{
    AtomicStyle, CopyStep, Kernel, KernelNode, KernelRegion, Operation, OperationAction, RegionId,
    SCOREBOARDS,
};
use self::placement::ValuePlacement;
use self::select::Selection;

/// Compiles a kernel. `register_limit` is what `-maxrregcount` would ask for.
pub fn compile(code: &Code, kernel: FunctionId, register_limit: Option<u32>) -> Kernel {
    let (graph, placement) = translate_and_place(code, kernel);
    let mut selection = Selection::of(&graph, &placement);
    let mut regions = regions::form(&graph, &placement, &selection);
    for region in &mut regions {
        widen::merge_neighbours(region, &mut selection);
    }
    for region in &mut regions {
        for operation in region.incoming.iter_mut().chain(&mut region.operations) {
            operation.inputs = selection.holders(&operation.inputs);
        }
    }

    let limit = register_limit.unwrap_or(registers::allowed(&code.program.functions[kernel]));
    let registers = registers::allocate(&graph, &mut regions, limit);
    assemble::assemble(&graph, regions, register_limit.unwrap_or(registers))
}

/// Every local array starts out in registers. Those whose address turns out to be needed go to
/// memory, which may in turn show that the address of others is needed.
fn translate_and_place(code: &Code, kernel: FunctionId) -> (KernelGraph, ValuePlacement) {
    let mut locals_in_memory = Vec::new();
    loop {
        let graph = translate::translate(code, kernel, &locals_in_memory);
        let placement = ValuePlacement::of(&graph);
        let addressed = placement.addressed_locals(&graph);
        if addressed.is_empty() {
            return (graph, placement);
        }
        locals_in_memory.extend(addressed);
    }
}
