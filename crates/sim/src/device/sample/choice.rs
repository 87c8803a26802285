//! Which launches are timed on a sample.

use warpscope_lang::intrinsic::Atomic;
use warpscope_lang::ir::FunctionId;
use warpscope_lang::ops::Op;

use super::Companions;
use crate::code::analysis::{callee, reachable_instructions};
use crate::code::{Code, Instruction, Pc, Reg};
use crate::device::grid::{Context, Outcome, UNTIMED_WORK};
use crate::event::Unobserved;
use crate::memory::{Pointer, Region};

const FEWEST_SMS: u64 = 8;
/// A launch of fewer instructions than this is timed whole in about a hundredth of a second.
const LONG_LAUNCH: u64 = 120_000;
/// Once a run has timed this many instructions, short launches are sampled too.
const LONG_RUN: u64 = 600_000;
/// Enough for a warp that waits to show it.
const SHORTEST_TRIAL: u64 = 2000;
/// A trial copies the table of objects.
const MOST_OBJECTS_FOR_TRIAL: usize = 10_000;

pub fn should_sample(context: &mut Context) -> bool {
    let (settings, launch) = (context.settings, &context.setup.launch);
    let blocks = launch.grid.volume();
    let has_holds = settings.holds.iter().any(|hold| hold.warp.launch == launch.index);
    let has_enough_sms = blocks.min(settings.gpu.sms.into()) >= FEWEST_SMS;
    if !settings.samples_timing || has_holds || !has_enough_sms || context.setup.may_wait {
        return false;
    }
    if context.grid.timed_instructions >= LONG_RUN
        || context.heap.objects.len() > MOST_OBJECTS_FOR_TRIAL
    {
        return true;
    }
    // Blocks near the edge of a grid often have less to do.
    let inner =
        |eighths: u64| blocks / 8 * eighths + u64::from(launch.grid.0[0]).min(blocks / 8) / 2;
    let tried = [0, inner(3), inner(4)];
    let blocks_for_each = blocks.div_ceil(tried.len() as u64);
    try_blocks(context, &tried, LONG_LAUNCH.div_ceil(blocks_for_each).max(SHORTEST_TRIAL))
        .is_some_and(|instructions| instructions.saturating_mul(blocks_for_each) >= LONG_LAUNCH)
}

/// Runs some blocks on copies of everything, for up to about `most` instructions, and gives their
/// number. `None` if one cannot go on by itself.
fn try_blocks(context: &mut Context, blocks: &[u64], most: u64) -> Option<u64> {
    let mut trial = Context {
        grid: &mut context.grid.clone(),
        heap: &mut context.heap.clone(),
        printed: &mut Default::default(),
        observer: &mut Unobserved,
        ..*context
    };
    trial.grid.work_allowed = trial.grid.work + most * UNTIMED_WORK;
    Companions::for_trial(blocks).run(&mut trial);
    let is_sound = matches!(trial.outcome, None | Some(Outcome::OutOfFuel));
    is_sound.then_some(trial.grid.work / UNTIMED_WORK)
}

/// Whether a kernel reads the clock, or has a loop that may wait for what another block does.
/// Companions run one by one, so such a kernel is timed whole.
pub fn may_wait_for_other_blocks(code: &Code, kernel: FunctionId) -> bool {
    let is_in_loop = |pc: Pc| code.flow.loops.iter().any(|round| round.instructions.contains(&pc));
    let leads_to_poll = |pc: Pc| match *code.instruction(pc) {
        Instruction::Call { function, .. } => callee(code, function).is_none_or(|callee| {
            reachable_instructions(code, callee).into_iter().any(|pc| polls(code, pc))
        }),
        _ => polls(code, pc),
    };
    reachable_instructions(code, kernel).into_iter().any(|pc| {
        matches!(code.instruction(pc), Instruction::Clock { .. } | Instruction::Launch { .. })
            || is_in_loop(pc) && leads_to_poll(pc)
    })
}

fn polls(code: &Code, pc: Pc) -> bool {
    match code.instruction(pc) {
        Instruction::Load(load) => load.access.is_volatile && !is_shared(code, load.address.base),
        Instruction::Update(update) => match update.atomic {
            // These gather results, unless they leave memory as it is.
            Atomic::Update(Op::Add32 | Op::Add64 | Op::AddF32 | Op::AddF64) => {
                update.value == Reg::ZERO
            }
            Atomic::Update(_) => update.value == Reg::ZERO || is_used(code, pc),
            Atomic::CompareAndSwap | Atomic::Exchange => is_used(code, pc),
        },
        _ => false,
    }
}

fn is_shared(code: &Code, base: Reg) -> bool {
    base.is_constant() && Pointer(code.device_constant(base)).region() == Region::Shared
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
