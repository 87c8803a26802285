//! The words for a run that is over its budget, which depend on whether its loops are sure to end.

use warpscope_lang::ops::Op;

use crate::code::analysis::NaturalLoop;
use crate::code::{Code, Comparison, Computation, FunctionCode, Instruction, Pc, Reg};
use crate::finding::Explanation;

/// What to say of code that is still running. `calls` are the instruction and the calls around it.
pub fn still_running(code: &Code, subject: &str, calls: impl Iterator<Item = Pc>) -> Explanation {
    const GO_ON: &str = "Let it keep going, or make the problem smaller.";
    let mut loops = Vec::new();
    for pc in calls.filter(|&pc| !code.span(pc).is_builtin()) {
        loops.extend(code.flow.loops.iter().filter(|round| round.instructions.contains(&pc)));
    }
    let Some(open) = loops.iter().rfind(|round| !counts_to_a_bound(code, round)) else {
        let reason = if loops.is_empty() {
            ""
        } else {
            " Its loops count towards their bounds, so it is long rather than endless."
        };
        return Explanation::new(format!("{subject}, so the run was stopped.{reason}"), GO_ON);
    };
    Explanation::new(
        format!("{subject}, so the run was stopped. It may be endless, or just long."),
        format!(
            "{GO_ON} If it should have ended by now, look at what ends the loop at {}.",
            code.place(open.instructions.end - 1)
        ),
    )
}

/// Whether a loop goes on while one value is below another, and only steps one towards the other.
fn counts_to_a_bound(code: &Code, round: &NaturalLoop) -> bool {
    let Some([low, high]) = ordering_tested(code, round.instructions.end - 1) else { return false };
    goes_up(code, round, low) == Some(true) || goes_up(code, round, high) == Some(false)
}

/// The counter and the bound of a loop that counts up.
pub fn counted_bounds(code: &Code, round: &NaturalLoop) -> Option<[Reg; 2]> {
    let bounds = ordering_tested(code, round.instructions.end - 1)?;
    goes_up(code, round, bounds[0])?.then_some(bounds)
}

/// Whether a register goes up, if a loop changes it in one place and by one step.
fn goes_up(code: &Code, round: &NaturalLoop, register: Reg) -> Option<bool> {
    let constant = |register| constant_at(code, round.instructions.start, register);
    let all = round.instructions.clone().map(|pc| code.instruction(pc));
    let changes: Vec<_> = all.filter(|instruction| instruction.defs().contains(register)).collect();
    let &[&Instruction::Compute(Computation { op, operands: [old, step, _], .. })] = &changes[..]
    else {
        return None;
    };
    let step = constant(step).unwrap_or(1) as i32;
    match op {
        _ if old != register || step == 0 => None,
        Op::Add32 | Op::Add64 => Some(step > 0),
        Op::Sub32 | Op::Sub64 => Some(step < 0),
        _ => None,
    }
}

/// The lower and the higher of the integers that a backward branch compares.
fn ordering_tested(code: &Code, branch: Pc) -> Option<[Reg; 2]> {
    let Instruction::Branch { comparison, left, right, .. } = *code.instruction(branch) else {
        return None;
    };
    let (op, [first, second]) = match *code.instruction(branch - 1) {
        Instruction::Compute(test) if test.result == left && comparison == Comparison::NotEqual => {
            (test.op, [test.operands[0], test.operands[1]])
        }
        _ => (comparison.op(), [left, right]),
    };
    match op {
        // No unsigned number is below zero.
        Op::LeU32 | Op::LeU64 if constant_at(code, branch, first) == Some(0) => None,
        Op::LtI32 | Op::LtU32 | Op::LtI64 | Op::LtU64 => Some([first, second]),
        Op::LeI32 | Op::LeU32 | Op::LeI64 | Op::LeU64 => Some([first, second]),
        Op::GtI32 | Op::GtU32 | Op::GtI64 | Op::GtU64 => Some([second, first]),
        _ => None,
    }
}

/// The low word of a register that is a constant in the function around `pc`.
fn constant_at(code: &Code, pc: Pc, register: Reg) -> Option<u32> {
    let is_around = |function: &&FunctionCode| (function.entry..function.end).contains(&pc);
    let function = code.functions.iter().flatten().flatten().find(is_around)?;
    if register.is_constant() {
        // Dimensions and a kernel's arguments are among the constants too, and are zero here.
        let value = code.device_constants.get(register.index())?[0];
        return (value != 0 || register == Reg::ZERO).then_some(value);
    }
    let (first, values) = &function.frame_constants;
    values.get(register.0.checked_sub(*first)? as usize).copied()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;
    use crate::config::File;
    use crate::gpu::Preset;

    /// What is said of a loop with this head, on the host and in a kernel.
    fn messages(head: &str) -> Vec<String> {
        let source = format!(
            "__managed__ int x;
            __global__ void k(int n) {{ for ({head}) x = 1; }}
            int main(int n, char **) {{ for ({head}) x = 1; k<<<1, 1>>>(n); }}"
        );
        let code = crate::build_files(&[File::main(&source)], &Settings::new(Preset::H100));
        let code = code.ok().expect("it compiles");
        let loops = code.flow.loops.iter().map(|round| round.instructions.end - 1);
        loops.map(|pc| still_running(&code, "It runs", [pc].into_iter()).message).collect()
    }

    #[test]
    fn only_a_loop_that_may_not_end_is_called_endless() {
        for (head, may_be_endless) in [
            ("int i = 0; i < n; i++", false),
            ("long i = 0; i < 90000000000; i += 2", false),
            ("int i = n; i >= 0; --i", false),
            ("size_t i = n; i > 0; i--", false),
            ("int i = 0; i < n; i--", true),
            ("unsigned i = n; i >= 0; i--", true),
            ("unsigned char i = 0; i < 300; i++", true),
            ("int i = 1; i != n; i += 2", true),
            ("int i = 0; i < n; i *= 2", true),
        ] {
            let said: Vec<_> =
                messages(head).iter().map(|message| message.contains("may be endless")).collect();
            assert_eq!(said, [may_be_endless; 2], "{head}");
        }
    }
}
