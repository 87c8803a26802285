//! The code that a device function can run, and the ways of ordering threads that it has.

use rustc_hash::FxHashSet;
use warpscope_lang::intrinsic::Collective;
use warpscope_lang::ir::FunctionId;

use crate::code::{Code, Instruction, Processor, Reg};
use crate::memory::Pointer;

#[derive(Clone, Copy, Default)]
pub struct Means {
    pub has_fences: bool,
    pub has_warp_syncs: bool,
}

impl Means {
    pub fn of(code: &Code, kernel: FunctionId) -> Self {
        let mut means = Self::default();
        for instruction in reachable_instructions(code, kernel) {
            means.has_fences |= matches!(instruction, Instruction::Fence(_));
            means.has_warp_syncs |= matches!(instruction, Instruction::Exchange(it) if it.collective == Collective::SyncWarp);
        }
        means
    }

    /// Whether some threads of a warp, or some warps, may be ordered without the others.
    pub fn can_order_partly(self) -> bool {
        self.has_fences || self.has_warp_syncs
    }
}

/// The function that device code calls through a register, unless that varies.
pub fn callee(code: &Code, function: Reg) -> Option<FunctionId> {
    let word = |register: Reg| code.device_constants[register.index()][0];
    let pointer = || Pointer::of_words(&[word(function), word(function.plus(1))]);
    // A kernel's parameters lie among the constants too, but are not known yet.
    function.is_constant().then(pointer).filter(|pointer| pointer.0 != 0).map(Pointer::object)
}

/// The instructions of a device function, and of all that it may call.
pub fn reachable_instructions(code: &Code, function: FunctionId) -> Vec<&Instruction> {
    let mut instructions = Vec::new();
    let mut entered = FxHashSet::from_iter([function]);
    let mut pending = vec![function];
    while let Some(id) = pending.pop() {
        let Some(function) = code.function(id, Processor::Device) else { continue };
        for instruction in &code.instructions[function.entry as usize..function.end as usize] {
            instructions.push(instruction);
            let Instruction::Call { function, .. } = *instruction else { continue };
            let Some(callee) = callee(code, function) else {
                return code.instructions[code.first_device_pc as usize..].iter().collect();
            };
            if entered.insert(callee) {
                pending.push(callee);
            }
        }
    }
    instructions
}
