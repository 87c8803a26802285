//! The words of a race: what is shared, by whom, why nothing orders them, and the usual fix.

use warpscope_lang::intrinsic::{DeviceCall, LibraryFunction};

use super::order::LaunchOrder;
use super::record::{AccessClass, AccessRecord};
use crate::code::analysis::{callee, reachable_instructions};
use crate::code::{Code, Effect, Instruction, Pc, Reg};
use crate::device::Launch;
use crate::event::Access;
use crate::explain::{capitalized, element, race_with_copy};
use crate::finding::{Explanation, FindingKind};
use crate::memory::ObjectDescription;

/// How many instructions before a store are searched for the load of the same place.
const UPDATE_INSTRUCTIONS: Pc = 24;

const ORDERS_HINT: &str = "Set the flag with `memory_order_release`, and read it with \
    `memory_order_acquire`. Between blocks, both need `thread_scope_device`.";

/// Two records that race.
pub struct RacingPair<'a> {
    pub code: &'a Code,
    pub launch: &'a Launch,
    /// The access that `new` is a lane of.
    pub access: &'a Access<'a>,
    pub order: &'a LaunchOrder,
    pub old: AccessRecord,
    pub new: AccessRecord,
}

/// Why nothing orders two accesses, and what to do about it.
struct Diagnosis {
    reason: String,
    hint: &'static str,
}

impl Diagnosis {
    fn new(reason: &str, hint: &'static str) -> Self {
        Self { reason: reason.into(), hint }
    }
}

impl RacingPair<'_> {
    pub fn explain(&self, kind: FindingKind) -> Explanation {
        let explanation = if kind == FindingKind::SameValueRace {
            self.explain_same_value()
        } else {
            self.explain_copy().unwrap_or_else(|| self.explain_accesses())
        };
        explanation.labelled([self.new, self.old].map(|record| self.action(record)))
    }

    fn explain_same_value(&self) -> Explanation {
        let message = format!(
            "{first} writes {target} at {old_place}, and {second} writes the same value {there}, \
             in no fixed order. Either order gives the same result, but CUDA does not promise \
             that.",
            first = capitalized(&self.thread_name(self.old)),
            target = self.target(),
            old_place = self.code.place(self.old.pc),
            second = self.thread_name(self.new),
            there = self.new_place(),
        );
        Explanation::new(message, "Let one thread write it, or use `atomicExch` or `atomicOr`.")
    }

    /// `None` unless one of the two is the write of an asynchronous copy.
    fn explain_copy(&self) -> Option<Explanation> {
        let is_copy =
            |record: AccessRecord| record.class.is_write() && starts_copy(self.code, record.pc);
        let both_ways = [[self.old, self.new], [self.new, self.old]];
        let [copy, other] = both_ways.into_iter().find(|&[first, _]| is_copy(first))?;

        let copier = self.thread_name(copy);
        let action = self.action(other);
        Some(race_with_copy(self.code, &self.target(), (copy.pc, &copier), (other.pc, &action)))
    }

    fn explain_accesses(&self) -> Explanation {
        let Diagnosis { reason, hint } = self.faulty_hand_over().unwrap_or_else(|| {
            let general = self.missing_order();
            Diagnosis { hint: self.hint_for_one_expression().unwrap_or(general.hint), ..general }
        });
        let message = format!(
            "{first} {old_verb} {target} at {old_place}, and {new_action} it {there}. \
             Nothing orders the two: {reason}.",
            first = capitalized(&self.thread_name(self.old)),
            old_verb = verb(self.old.class),
            target = self.target(),
            old_place = self.code.place(self.old.pc),
            new_action = self.action(self.new),
            there = self.new_place(),
        );
        Explanation::new(message, hint)
    }

    /// The element that both threads use.
    fn target(&self) -> String {
        let Access { heap, shared, object, footprint, .. } = *self.access;
        let Some(object) = ObjectDescription::of(self.code, heap, shared, object) else {
            return "the same memory".into();
        };
        element(self.code, self.new.pc, &object, footprint.offsets[self.new.lane()].into())
    }

    fn thread_name(&self, record: AccessRecord) -> String {
        self.launch.thread_name(record.block.into(), record.thread.into())
    }

    /// A record's thread, and the verb for what it does.
    fn action(&self, record: AccessRecord) -> String {
        format!("{} {}", self.thread_name(record), verb(record.class))
    }

    /// Where the new access is, for a sentence that has already placed the old one.
    fn new_place(&self) -> String {
        if self.code.line(self.old.pc) == self.code.line(self.new.pc) {
            "on the same line".into()
        } else {
            format!("at {}", self.code.place(self.new.pc))
        }
    }

    /// What is wrong, if the two threads try to order themselves by a flag or a lock.
    fn faulty_hand_over(&self) -> Option<Diagnosis> {
        let Self { code, order, old, new, .. } = *self;
        let uses_orders = code.sources.file(code.span(new.pc).file).text.contains("memory_order");
        let block = &order.blocks[self.access.slot];

        if order.releases.lacks_only_second_fence(block, &old, &new) {
            if uses_orders {
                let reason = "the second thread saw the first one's flag, but did not acquire it \
                    in a wide enough scope";
                return Some(Diagnosis::new(reason, ORDERS_HINT));
            }
            let reason = "the second thread saw the first one's flag, but has no fence of wide \
                enough scope after that";
            let hint = "Call `__threadfence()` after seeing the flag or taking the lock, too.";
            return Some(Diagnosis::new(reason, hint));
        }

        if !self.has_signals_between() {
            return None;
        }
        if uses_orders {
            let reason = "an atomic only orders other memory if one thread releases it and the \
                other acquires it, in a scope that holds both";
            return Some(Diagnosis::new(reason, ORDERS_HINT));
        }
        let reason = "they are in different blocks, and a flag or a lock only orders other memory \
            together with a `__threadfence()` on each side";
        let hint = "Call `__threadfence()` before setting the flag or freeing the lock, and after \
            seeing or taking it. `__threadfence_block()` covers only one block.";
        (old.block != new.block).then(|| Diagnosis::new(reason, hint))
    }

    /// Whether both accesses are plain, and their functions signal after the old one and before
    /// the new one.
    fn has_signals_between(&self) -> bool {
        let Self { code, old, new, .. } = *self;
        let is_in_function = |instruction: &&Instruction| {
            !matches!(instruction, Instruction::Return | Instruction::Exit)
        };
        let signals = |instruction: &Instruction| match *instruction {
            Instruction::Call { function, .. } => may_run(code, function, &Instruction::signals),
            _ => instruction.signals(),
        };
        let after_old = code.instructions[old.pc as usize..].iter();
        let before_new = code.instructions[..new.pc as usize].iter().rev();
        old.class.is_plain()
            && new.class.is_plain()
            && after_old.take_while(is_in_function).any(signals)
            && before_new.take_while(is_in_function).any(signals)
    }

    /// The barrier or sync that is missing, by how far apart the two threads are.
    fn missing_order(&self) -> Diagnosis {
        let Self { old, new, .. } = *self;
        if old.block != new.block {
            self.missing_order_of_blocks()
        } else if old.warp() != new.warp() {
            let reason = format!(
                "they are in warps {} and {}, with no `__syncthreads()` between them",
                old.warp(),
                new.warp()
            );
            let hint = "Put `__syncthreads()` between the two, where every thread of the block \
                reaches it.";
            Diagnosis { reason, hint }
        } else if self.order.is_lockstep {
            Diagnosis::new("when lanes store to one place together, only one of them wins", "")
        } else {
            let reason = "they are lanes of one warp, which since Volta need not stay in step, \
                and there is no `__syncwarp()` between them";
            let hint = "Read into a local variable, call `__syncwarp()`, then write; or exchange \
                the values with a shuffle.";
            Diagnosis::new(reason, hint)
        }
    }

    fn missing_order_of_blocks(&self) -> Diagnosis {
        let first = self.launch.grid.name(self.old.block.into());
        let second = self.launch.grid.name(self.new.block.into());
        if self.old.class == AccessClass::BlockAtomic || self.new.class == AccessClass::BlockAtomic
        {
            let reason = format!(
                "an atomic with the scope of a block only holds within one block, and these are \
                 blocks {first} and {second}"
            );
            let hint = "Use the plain atomic, without `_block`, or `thread_scope_device`.";
            return Diagnosis { reason, hint };
        }
        let reason = format!(
            "`__syncthreads()` only covers one block, and these are blocks {first} and {second}"
        );
        let hint = "Split the work into two launches, or hand the data over with \
            `__threadfence()` on both sides of an atomic flag.";
        Diagnosis { reason, hint }
    }

    /// A better hint where an expression races with itself, which no barrier can mend.
    fn hint_for_one_expression(&self) -> Option<&'static str> {
        let Self { code, old, new, .. } = *self;
        let is_same_expression = code.quote(old.pc) == code.quote(new.pc);
        if is_same_expression && (is_update(code, old) || is_update(code, new)) {
            return Some(
                "Reading, changing and writing back are separate steps, so updates get lost. Use \
                 an atomic such as `atomicAdd`.",
            );
        }
        (old.pc == new.pc).then_some(
            "Give each thread its own element, let only one thread write, or choose the winner \
             with an atomic such as `atomicMax`.",
        )
    }
}

fn verb(class: AccessClass) -> &'static str {
    match class {
        AccessClass::Atomic | AccessClass::BlockAtomic => "atomically updates",
        _ if class.is_write() => "writes",
        _ => "reads",
    }
}

/// Whether a record is a store to the very place that was just loaded, as in `+=`.
fn is_update(code: &Code, record: AccessRecord) -> bool {
    let loads_same_place = |pc: Pc| {
        code.instruction(pc).effect() == Effect::Reads
            && code.line(pc) == code.line(record.pc)
            && code.quote(pc) == code.quote(record.pc)
    };
    let mut just_before = record.pc.saturating_sub(UPDATE_INSTRUCTIONS)..record.pc;
    record.class.is_write() && just_before.any(loads_same_place)
}

/// Whether an instruction is part of an asynchronous copy, or calls a builtin that makes one.
fn starts_copy(code: &Code, pc: Pc) -> bool {
    let is_start = |instruction: &Instruction| match *instruction {
        Instruction::Library { call, .. } => {
            code.calls[call as usize].function == LibraryFunction::Device(DeviceCall::StartCopy)
        }
        _ => false,
    };
    match code.instruction(pc) {
        Instruction::Call { function, .. } => may_run(code, *function, &is_start),
        other => is_start(other) || code.origin(pc).is_async_copy,
    }
}

/// Whether a call of a known function may lead to an instruction that passes a test.
fn may_run(code: &Code, function: Reg, test: &dyn Fn(&Instruction) -> bool) -> bool {
    let Some(callee) = callee(code, function) else { return false };
    reachable_instructions(code, callee).into_iter().any(|pc| test(code.instruction(pc)))
}
