//! The words of a race: what is shared, by whom, why nothing orders them, and the usual fix.

use warpscope_lang::intrinsic::{DeviceCall, Library};

use super::order::Order;
use super::shadow::{Class, Record};
use crate::code::analysis::{callee, reachable_instructions};
use crate::code::{Code, Effect, Instruction, Pc};
use crate::device::Launch;
use crate::event::Access;
use crate::explain::{capitalized, element, race_with_copy};
use crate::finding::{Explanation, Kind};
use crate::memory::Description;

const ORDERS_HINT: &str = "Set the flag with `memory_order_release`, and read it with `memory_order_acquire`. Between blocks, both need `thread_scope_device`.";

fn verb(class: Class) -> &'static str {
    match class {
        Class::Atomic | Class::BlockAtomic => "atomically updates",
        _ if class.is_write() => "writes",
        _ => "reads",
    }
}

pub fn race(
    code: &Code,
    launch: &Launch,
    access: &Access,
    order: &Order,
    kind: Kind,
    old: Record,
    new: Record,
) -> Explanation {
    let object = Description::of(code, access.heap, access.shared, access.object);
    let target = object.map_or("the same memory".into(), |object| {
        element(code, new.pc, &object, access.footprint.offsets[new.lane()].into())
    });
    let name = |record: Record| launch.thread_name(record.block.into(), record.thread.into());
    let (first, second) = (capitalized(&name(old)), name(new));
    let there = if code.line(old.pc) == code.line(new.pc) {
        "on the same line".into()
    } else {
        format!("at {}", code.place(new.pc))
    };
    let labels = [new, old].map(|record| format!("{} {}", name(record), verb(record.class)));
    if kind == Kind::SameValueRace {
        let message = format!(
            "{first} writes {target} at {}, and {second} writes the same value {there}, in no fixed order. Either order gives the same result, but CUDA does not promise that.",
            code.place(old.pc)
        );
        return Explanation::new(
            message,
            "Let one thread write it, or use `atomicExch` or `atomicOr`.",
        )
        .labelled(labels);
    }

    if let Some(explanation) = [[old, new], [new, old]].into_iter().find_map(|[copy, other]| {
        let does = format!("{} {}", name(other), verb(other.class));
        (copy.class.is_write() && starts_copy(code, copy.pc))
            .then(|| race_with_copy(code, &target, (copy.pc, &name(copy)), (other.pc, &does)))
    }) {
        return explanation.labelled(labels);
    }

    let hand_over = faulty_hand_over(code, access, order, old, new);
    let (why, mut hint) =
        hand_over.map_or_else(|| cause(launch, order, old, new), |(why, hint)| (why.into(), hint));
    // A store to the very place that it was just loaded from is an update, such as `+=`.
    let is_update = |record: Record| {
        (record.pc.saturating_sub(24)..record.pc).any(|pc| {
            code.instruction(pc).effect() == Effect::Reads
                && code.line(pc) == code.line(record.pc)
                && code.quote(pc) == code.quote(record.pc)
        })
    };
    let same_expression = code.quote(old.pc) == code.quote(new.pc);
    if hand_over.is_none()
        && same_expression
        && [old, new].into_iter().any(|record| record.class.is_write() && is_update(record))
    {
        hint = "Reading, changing and writing back are separate steps, so updates get lost. Use an atomic such as `atomicAdd`.";
    } else if hand_over.is_none() && old.pc == new.pc {
        hint = "Give each thread its own element, let only one thread write, or choose the winner with an atomic such as `atomicMax`.";
    }
    let message = format!(
        "{first} {} {target} at {}, and {second} {} it {there}. Nothing orders the two: {why}.",
        verb(old.class),
        code.place(old.pc),
        verb(new.class)
    );
    Explanation::new(message, hint).labelled(labels)
}

/// Whether an instruction is part of an asynchronous copy, or calls a builtin that makes one.
fn starts_copy(code: &Code, pc: Pc) -> bool {
    let is_start = |pc: Pc| match *code.instruction(pc) {
        Instruction::Library { call, .. } => {
            code.calls[call as usize].function == Library::Device(DeviceCall::StartCopy)
        }
        _ => false,
    };
    match *code.instruction(pc) {
        Instruction::Call { function, .. } => callee(code, function)
            .is_some_and(|callee| reachable_instructions(code, callee).into_iter().any(is_start)),
        _ => is_start(pc) || code.origin(pc).is_async_copy,
    }
}

/// The cause and the fix, if the two threads try to order themselves by a flag or a lock.
fn faulty_hand_over(
    code: &Code,
    access: &Access,
    order: &Order,
    old: Record,
    new: Record,
) -> Option<(&'static str, &'static str)> {
    let uses_orders = code.sources.file(code.span(new.pc).file).text.contains("memory_order");
    if order.releases.lacks_only_second_fence(&order.blocks[access.slot], &old, &new) {
        if uses_orders {
            return Some((
                "the second thread saw the first one's flag, but did not acquire it in a wide enough scope",
                ORDERS_HINT,
            ));
        }
        return Some((
            "the second thread saw the first one's flag, but has no fence of wide enough scope after that",
            "Call `__threadfence()` after seeing the flag or taking the lock, too.",
        ));
    }
    let in_function = |instruction: &&Instruction| {
        !matches!(instruction, Instruction::Return | Instruction::Exit)
    };
    let is_signal = |instruction: &Instruction| match *instruction {
        Instruction::Call { function, .. } => callee(code, function).is_some_and(|callee| {
            reachable_instructions(code, callee)
                .into_iter()
                .any(|pc| code.instruction(pc).signals())
        }),
        _ => instruction.signals(),
    };
    let mut after_old = code.instructions[old.pc as usize..].iter().take_while(in_function);
    let mut before_new = code.instructions[..new.pc as usize].iter().rev().take_while(in_function);
    let is_data = |record: Record| record.class.is_plain();
    let is_signalled =
        is_data(old) && is_data(new) && after_old.any(is_signal) && before_new.any(is_signal);
    if is_signalled && uses_orders {
        return Some((
            "an atomic only orders other memory if one thread releases it and the other acquires it, in a scope that holds both",
            ORDERS_HINT,
        ));
    }
    (old.block != new.block && is_signalled).then_some((
        "they are in different blocks, and a flag or a lock only orders other memory together with a `__threadfence()` on each side",
        "Call `__threadfence()` before setting the flag or freeing the lock, and after seeing or taking it. `__threadfence_block()` covers only one block.",
    ))
}

fn cause(launch: &Launch, order: &Order, old: Record, new: Record) -> (String, &'static str) {
    if old.block != new.block {
        let [a, b] = [old, new].map(|record| launch.grid.name(record.block.into()));
        if old.class == Class::BlockAtomic || new.class == Class::BlockAtomic {
            return (
                format!(
                    "an atomic with the scope of a block only holds within one block, and these are blocks {a} and {b}"
                ),
                "Use the plain atomic, without `_block`, or `thread_scope_device`.",
            );
        }
        let why =
            format!("`__syncthreads()` only covers one block, and these are blocks {a} and {b}");
        (
            why,
            "Split the work into two launches, or hand the data over with `__threadfence()` on both sides of an atomic flag.",
        )
    } else if old.warp() != new.warp() {
        let why = format!(
            "they are in warps {} and {}, with no `__syncthreads()` between them",
            old.warp(),
            new.warp()
        );
        (why, "Put `__syncthreads()` between the two, where every thread of the block reaches it.")
    } else if order.lockstep {
        ("when lanes store to one place together, only one of them wins".into(), "")
    } else {
        let why = "they are lanes of one warp, which since Volta need not stay in step, and there is no `__syncwarp()` between them";
        (
            why.into(),
            "Read into a local variable, call `__syncwarp()`, then write; or exchange the values with a shuffle.",
        )
    }
}
