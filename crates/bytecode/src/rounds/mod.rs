//! Finds the host's loops whose rounds can run side by side, one in each lane of a warp.
//!
//! Only registers are judged here. Whether rounds depend on each other through memory shows when
//! they run.

mod splice;

use warpscope_lang::intrinsic::Library;

use self::splice::Spliced;
use crate::{Code, Effect, Instruction, Pc, Processor, Reg, Rows};

/// No frame has so many registers. Those of the functions that a loop calls are numbered from here.
const FIRST_OWN_ROW: u32 = 1 << 30;

/// A set of the loop's registers.
type RegisterSet = u128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    Plain,
    /// It updates a register with values that the loop leaves alone, in every round. So each
    /// round's value is known beforehand.
    Counter,
    /// It updates a register that nothing has read yet, and so can go through the lanes in order.
    Total,
    /// `rand()`, in every round.
    Random,
    /// Rounds that get here run one by one.
    Alone,
}

#[derive(Debug)]
pub struct BatchedInstruction {
    pub instruction: Instruction,
    pub treatment: Treatment,
    pub has_same_operands_in_all_rounds: bool,
}

#[derive(Debug)]
pub struct BatchedLoop {
    /// Its jumps name places in this, and its registers those in `rows` followed by `own_rows`.
    pub body: Vec<BatchedInstruction>,
    /// The rows of the frame that it uses.
    pub rows: Vec<u32>,
    /// What the registers of the functions that it calls start with.
    pub own_rows: Vec<u32>,
    /// The registers that it writes, and those of them whose values may outlast a round.
    pub written: Vec<usize>,
    pub carried: Vec<usize>,
    pub counters: Vec<Instruction>,
    /// The calls of `rand()` in each round.
    pub draws: usize,
}

#[derive(Debug, Default)]
pub struct BatchedLoops {
    pub loops: Vec<BatchedLoop>,
    /// For each instruction of the host, the index of the loop that it is the backward branch of.
    closed_by: Vec<Option<u16>>,
}

impl BatchedLoops {
    /// `code` holds the host's functions, and no others yet.
    pub(crate) fn find(code: &Code) -> Self {
        let mut found = Self { loops: Vec::new(), closed_by: vec![None; code.instructions.len()] };
        for function in
            (0..code.functions.len()).filter_map(|id| code.function(id, Processor::Host))
        {
            for branch in function.entry..function.end {
                let Some(round) = code.flow.loop_closed_by(branch, code) else { continue };
                let mut spliced = Spliced::default();
                let body = round.instructions.start..branch + 1;
                if spliced.add(body, function, &|register| register, code).is_some()
                    && let Some(plan) = plan(&spliced, code)
                {
                    found.closed_by[branch as usize] = found.loops.len().try_into().ok();
                    found.loops.push(plan);
                }
            }
        }
        found
    }

    #[inline(always)]
    pub fn closed_by(&self, branch: Pc) -> Option<usize> {
        self.closed_by[branch as usize].map(usize::from)
    }
}

/// The result and then the operands. Of an instruction that runs alone, only the result matters.
fn operands(instruction: &Instruction) -> Vec<Rows> {
    let mut operands = vec![instruction.defs()];
    if can_run_side_by_side(instruction) {
        operands.extend(instruction.uses());
    }
    operands
}

fn can_run_side_by_side(instruction: &Instruction) -> bool {
    use Instruction::*;
    matches!(
        instruction,
        Compute(_) | Divide(_) | Math { .. } | Locate { .. } | Branch { .. } | Jump { .. }
    ) || matches!(instruction.effect(), Effect::Reads | Effect::Writes)
}

fn set_of(rows: Rows) -> RegisterSet {
    rows.iter().fold(0, |set, register| set | 1 << register.0)
}

fn members(set: RegisterSet) -> Vec<usize> {
    (0..RegisterSet::BITS as usize).filter(|row| set >> row & 1 == 1).collect()
}

fn writes(instruction: &Instruction) -> RegisterSet {
    set_of(instruction.defs())
}

fn reads(instruction: &Instruction) -> RegisterSet {
    operands(instruction).into_iter().skip(1).fold(0, |set, rows| set | set_of(rows))
}

fn plan(Spliced { body, own_rows }: &Spliced, code: &Code) -> Option<BatchedLoop> {
    let used = body.iter().flat_map(operands).flat_map(Rows::iter);
    let mut rows: Vec<u32> = used.map(|register| register.0).collect();
    rows.sort_unstable();
    rows.dedup();
    if rows.len() > RegisterSet::BITS as usize {
        return None;
    }
    let renumbered = |register: Reg| Reg(rows.partition_point(|&row| row < register.0) as u32);
    let body: Vec<_> =
        body.iter().map(|instruction| instruction.with_registers(renumbered)).collect();
    let round = Round::of(&body);
    let varying = round.varying_operands(code);
    let mut treated = Vec::new();
    for (at, instruction) in body.iter().enumerate() {
        let treatment = round.treatment(at, code);
        if treatment == Treatment::Alone && round.is_certain[at] {
            return None;
        }
        treated.push(BatchedInstruction {
            instruction: *instruction,
            treatment,
            has_same_operands_in_all_rounds: !varying[at],
        });
    }
    let own = rows.split_off(rows.partition_point(|&row| row < FIRST_OWN_ROW));
    let own_rows = own.iter().map(|row| own_rows[(row - FIRST_OWN_ROW) as usize]).collect();
    let treated_as = |wanted| treated.iter().filter(move |batched| batched.treatment == wanted);
    let written = round.writes.iter().fold(0, |all, set| all | set);
    let inherited = round.inherited.iter().fold(0, |all, set| all | set);
    Some(BatchedLoop {
        written: members(written),
        carried: members(written & (inherited | !round.always_written)),
        counters: treated_as(Treatment::Counter).map(|batched| batched.instruction).collect(),
        draws: treated_as(Treatment::Random).count(),
        body: treated,
        rows,
        own_rows,
    })
}

/// How values flow through one round of a spliced body.
struct Round<'a> {
    body: &'a [Instruction],
    /// For each instruction, the registers that it writes.
    writes: Vec<RegisterSet>,
    /// For each instruction, the registers that it may read as an earlier round left them.
    inherited: Vec<RegisterSet>,
    /// Whether every round that gets to the end runs it.
    is_certain: Vec<bool>,
    is_in_inner_loop: Vec<bool>,
    /// The registers that every such round writes.
    always_written: RegisterSet,
}

impl<'a> Round<'a> {
    fn of(body: &'a [Instruction]) -> Self {
        let writes = body.iter().map(writes).collect();
        let mut round = Self {
            body,
            writes,
            inherited: Vec::new(),
            is_certain: Vec::new(),
            is_in_inner_loop: vec![false; body.len()],
            always_written: 0,
        };
        // What is written on every way to each instruction.
        let mut written = vec![RegisterSet::MAX; body.len() + 1];
        written[0] = 0;
        let mut farthest_jump = 0;
        for (at, instruction) in body.iter().enumerate() {
            round.inherited.push(reads(instruction) & !written[at]);
            round.is_certain.push(farthest_jump <= at);
            let after = written[at] | round.writes[at];
            if !matches!(instruction, Instruction::Jump { .. }) {
                written[at + 1] &= after;
            }
            if let Some(target) = instruction.target().map(|target| target as usize)
                && (at + 1..body.len()).contains(&target)
            {
                written[target] &= after;
                farthest_jump = farthest_jump.max(target);
            }
            // Of the jumps back, only the last is this loop's.
            if let Some(target) = instruction.target().map(|target| target as usize)
                && target <= at
                && at + 1 < body.len()
            {
                round.is_in_inner_loop[target..=at].fill(true);
            }
        }
        round.always_written = written[body.len() - 1];
        round
    }

    /// For each instruction, whether it may read a value that differs between the rounds of a batch.
    /// All of those go the same way, and a batch gives up on loading one place that it also stores to.
    fn varying_operands(&self, code: &Code) -> Vec<bool> {
        let all = |sets: &[RegisterSet]| sets.iter().fold(0, |all, set| all | set);
        let mut varying = vec![0; self.body.len() + 1];
        varying[0] = all(&self.writes) & all(&self.inherited);
        let reads: Vec<_> = self.body.iter().map(reads).collect();
        let is_drawn: Vec<_> =
            (0..self.body.len()).map(|at| self.treatment(at, code) == Treatment::Random).collect();
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (at, instruction) in self.body.iter().enumerate() {
                let own =
                    if varying[at] & reads[at] != 0 || is_drawn[at] { self.writes[at] } else { 0 };
                let after = varying[at] & !self.writes[at] | own;
                let target = instruction.target().map(|target| target as usize);
                for next in target
                    .filter(|target| (1..self.body.len()).contains(target))
                    .into_iter()
                    .chain([at + 1])
                {
                    has_grown |= next <= at && after & !varying[next] != 0;
                    varying[next] |= after;
                }
            }
        }
        reads.iter().zip(varying).map(|(reads, varying)| reads & varying != 0).collect()
    }

    fn treatment(&self, at: usize, code: &Code) -> Treatment {
        let instruction = &self.body[at];
        let own = self.writes[at];
        let others = || (0..self.body.len()).filter(move |&other| other != at);
        let written_by_others = others().fold(0, |set, other| set | self.writes[other]);
        let inherited_by_others = others().fold(0, |set, other| set | self.inherited[other]);

        // Each operand of an update is either the register itself or apart from it.
        let is_once = !self.is_in_inner_loop[at];
        let is_update = matches!(instruction, Instruction::Compute(_))
            && is_once
            && own & written_by_others == 0
            && reads(instruction) & own != 0
            && operands(instruction)
                .into_iter()
                .map(set_of)
                .all(|set| set == own || set & own == 0);
        if is_update && own & inherited_by_others == 0 {
            return Treatment::Total;
        }
        if is_update && self.is_certain[at] && reads(instruction) & written_by_others == 0 {
            return Treatment::Counter;
        }

        let is_carried = own & (inherited_by_others | self.inherited[at]) != 0;
        let is_vector = operands(instruction).iter().any(|rows| rows.count > 2);
        let restarts_round = instruction.target() == Some(0) && at + 1 < self.body.len();
        let is_random = matches!(instruction, Instruction::Library { call, .. } if code.calls[*call as usize].function == Library::Rand);
        if is_carried || is_vector || restarts_round || instruction.signals() {
            Treatment::Alone
        } else if is_random && is_once && self.is_certain[at] {
            Treatment::Random
        } else if can_run_side_by_side(instruction) {
            Treatment::Plain
        } else {
            Treatment::Alone
        }
    }
}
