//! The code that a function on the device can run.

use rustc_hash::FxHashSet;
use warpscope_lang::ir::FunctionId;

use crate::pointer::Pointer;
use crate::{Code, Instruction, Pc, Processor, Reg};

/// The function that device code calls through a register, unless that varies.
pub fn callee(code: &Code, function: Reg) -> Option<FunctionId> {
    if !function.is_constant() {
        return None;
    }
    let pointer = Pointer(code.device_constant(function));
    // A kernel's parameters lie among the constants too, but are not known yet.
    (pointer.0 != 0).then(|| pointer.function())
}

/// The instructions of a device function, and of all that it may call.
pub fn reachable_instructions(code: &Code, function: FunctionId) -> Vec<Pc> {
    let mut reached = Vec::new();
    let mut entered = FxHashSet::from_iter([function]);
    let mut pending = vec![function];
    while let Some(id) = pending.pop() {
        let Some(function) = code.function(id, Processor::Device) else { continue };
        for pc in function.entry..function.end {
            reached.push(pc);
            let Instruction::Call { function, .. } = *code.instruction(pc) else { continue };
            let Some(callee) = callee(code, function) else {
                // A call through a pointer may lead to any device function.
                return (code.first_device_pc..code.instructions.len() as Pc).collect();
            };
            if entered.insert(callee) {
                pending.push(callee);
            }
        }
    }
    reached
}
