//! The ways of ordering threads that a kernel has.

use warpscope_lang::ir::FunctionId;

use crate::code::analysis::reachable_instructions;
use crate::code::{Code, Instruction};

#[derive(Clone, Copy, Default)]
pub struct Means {
    pub has_fences: bool,
    pub has_warp_syncs: bool,
}

impl Means {
    pub fn of(code: &Code, kernel: FunctionId) -> Self {
        let mut means = Self::default();
        for pc in reachable_instructions(code, kernel) {
            let instruction = code.instruction(pc);
            means.has_fences |= matches!(instruction, Instruction::Fence(_));
            means.has_warp_syncs |=
                matches!(instruction, Instruction::Exchange(it) if it.collective.orders_memory());
        }
        means
    }

    /// Whether some threads of a warp, or some warps, may be ordered without the others.
    pub fn can_order_partly(self) -> bool {
        self.has_fences || self.has_warp_syncs
    }
}
