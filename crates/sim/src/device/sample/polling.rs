//! Which kernels may wait for another block, and so cannot be timed on a sample.

use warpscope_lang::intrinsic::AtomicOp;
use warpscope_lang::ir::FunctionId;
use warpscope_lang::ops::Op;

use crate::code::analysis::{callee, reachable_instructions};
use crate::code::{Code, Instruction, Pc, Reg};
use crate::memory::{Pointer, PointerRegion};

/// Whether a kernel reads the clock, launches another, or has a loop that may wait for what another
/// block does. Companions run one by one, so such a kernel is timed whole.
pub fn may_wait_for_other_blocks(code: &Code, kernel: FunctionId) -> bool {
    reachable_instructions(code, kernel).into_iter().any(|pc| match code.instruction(pc) {
        Instruction::Clock { .. } | Instruction::Launch { .. } => true,
        _ => is_in_loop(code, pc) && leads_to_poll(code, pc),
    })
}

fn is_in_loop(code: &Code, pc: Pc) -> bool {
    code.flow.loops.iter().any(|candidate| candidate.instructions.contains(&pc))
}

/// Whether an instruction polls, or calls a function that may.
fn leads_to_poll(code: &Code, pc: Pc) -> bool {
    let Instruction::Call { function, .. } = *code.instruction(pc) else { return polls(code, pc) };
    callee(code, function).is_none_or(|callee| {
        reachable_instructions(code, callee).into_iter().any(|pc| polls(code, pc))
    })
}

/// Whether an instruction may be there to see what another block has stored.
fn polls(code: &Code, pc: Pc) -> bool {
    match code.instruction(pc) {
        Instruction::Load(load) => load.access.is_volatile && !is_shared(code, load.address.base),
        Instruction::Update(update) => match update.atomic {
            // Additions gather results, unless they leave memory as it is.
            AtomicOp::Update(Op::Add32 | Op::Add64 | Op::AddF32 | Op::AddF64) => {
                update.value == Reg::ZERO
            }
            AtomicOp::Update(_) => update.value == Reg::ZERO || is_used(code, pc),
            AtomicOp::CompareAndSwap | AtomicOp::Exchange => is_used(code, pc),
        },
        _ => false,
    }
}

fn is_shared(code: &Code, base: Reg) -> bool {
    base.is_constant() && Pointer(code.device_constant(base)).region() == PointerRegion::Shared
}

/// Whether the result of an instruction may be read before it is overwritten.
fn is_used(code: &Code, pc: Pc) -> bool {
    let result = code.instruction(pc).defs().first;
    let overwrites = |pc: Pc| code.instruction(pc).defs().contains(result);
    code.flow
        .reachable(pc + 1, overwrites)
        .into_iter()
        .any(|later| code.instruction(later).uses().iter().any(|rows| rows.contains(result)))
}
