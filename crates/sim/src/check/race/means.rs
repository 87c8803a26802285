//! The ways of ordering threads that a kernel has.

use warpscope_lang::ir::FunctionId;

use crate::code::analysis::reachable_instructions;
use crate::code::{Code, Instruction};

/// What a kernel's code may use beside barriers, which order a whole block.
#[derive(Clone, Copy, Default)]
pub struct OrderingMeans {
    pub has_fences: bool,
    pub has_warp_syncs: bool,
}

impl OrderingMeans {
    pub fn of(code: &Code, kernel: FunctionId) -> Self {
        let mut means = Self::default();
        for pc in reachable_instructions(code, kernel) {
            match code.instruction(pc) {
                Instruction::Fence(_) => means.has_fences = true,
                Instruction::Exchange(exchange) => {
                    means.has_warp_syncs |= exchange.collective.orders_memory();
                }
                _ => {}
            }
        }
        means
    }

    /// Whether some threads of a warp, or some warps, may be ordered without the others.
    pub fn can_order_partly(self) -> bool {
        self.has_fences || self.has_warp_syncs
    }
}
