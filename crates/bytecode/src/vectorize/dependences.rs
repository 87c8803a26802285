//! How values flow through one round of a loop, and from one round into the next.

use warpscope_lang::intrinsic::LibraryFunction;

use super::BatchTreatment;
use super::registers::{RegisterSet, has_vector_form, operands, reads, set_of, union, writes};
use crate::{Code, Instruction};

/// What is known of a spliced body's registers. Each list has an entry for every instruction.
pub struct Dependences<'a> {
    body: &'a [Instruction],
    /// The registers that the instruction writes.
    writes: Vec<RegisterSet>,
    /// The registers that the instruction may read as an earlier round left them.
    inherited: Vec<RegisterSet>,
    /// Whether every round that gets to the end runs the instruction.
    pub is_certain: Vec<bool>,
    is_in_inner_loop: Vec<bool>,
    /// The registers that every round that gets to the end writes.
    always_written: RegisterSet,
}

impl<'a> Dependences<'a> {
    pub fn of(body: &'a [Instruction]) -> Self {
        let writes: Vec<_> = body.iter().map(writes).collect();
        let mut inherited = Vec::new();
        let mut is_certain = Vec::new();
        let mut is_in_inner_loop = vec![false; body.len()];
        // What is written on every way to each instruction.
        let mut written = vec![RegisterSet::MAX; body.len() + 1];
        written[0] = 0;
        let mut farthest_jump = 0;

        for (at, instruction) in body.iter().enumerate() {
            inherited.push(reads(instruction) & !written[at]);
            is_certain.push(farthest_jump <= at);
            let after = written[at] | writes[at];
            if !matches!(instruction, Instruction::Jump { .. }) {
                written[at + 1] &= after;
            }

            let Some(target) = target_of(instruction) else { continue };
            if (at + 1..body.len()).contains(&target) {
                written[target] &= after;
                farthest_jump = farthest_jump.max(target);
            }
            // Of the jumps back, only the last is this loop's.
            if target <= at && at + 1 < body.len() {
                is_in_inner_loop[target..=at].fill(true);
            }
        }

        let always_written = written[body.len() - 1];
        Self { body, writes, inherited, is_certain, is_in_inner_loop, always_written }
    }

    /// The registers that any instruction writes.
    pub fn written(&self) -> RegisterSet {
        union(self.writes.iter().copied())
    }

    fn all_inherited(&self) -> RegisterSet {
        union(self.inherited.iter().copied())
    }

    /// The written registers whose values may outlast a round.
    pub fn carried(&self) -> RegisterSet {
        self.written() & (self.all_inherited() | !self.always_written)
    }

    /// For each instruction, whether it may read a value that differs between the rounds of a
    /// batch. Those rounds all go the same way, and a batch gives up on loading one place that it
    /// also stores to, so values differ only through what is inherited and through `rand()`.
    pub fn varying_operands(&self, treatments: &[BatchTreatment]) -> Vec<bool> {
        let reads: Vec<_> = self.body.iter().map(reads).collect();
        // The registers that vary before each instruction.
        let mut varying = vec![0; self.body.len() + 1];
        varying[0] = self.written() & self.all_inherited();

        let mut has_grown = true;
        while has_grown {
            has_grown = false;
            for (at, instruction) in self.body.iter().enumerate() {
                let mut after = varying[at] & !self.writes[at];
                if varying[at] & reads[at] != 0 || treatments[at] == BatchTreatment::Random {
                    after |= self.writes[at];
                }

                let is_inside = |target: &usize| (1..self.body.len()).contains(target);
                let target = target_of(instruction).filter(is_inside);
                for next in target.into_iter().chain([at + 1]) {
                    has_grown |= next <= at && after & !varying[next] != 0;
                    varying[next] |= after;
                }
            }
        }
        reads.iter().zip(varying).map(|(reads, varying)| reads & varying != 0).collect()
    }

    pub fn treatment(&self, at: usize, code: &Code) -> BatchTreatment {
        let instruction = &self.body[at];
        let result = self.writes[at];
        let others = || (0..self.body.len()).filter(move |&other| other != at);
        let written_by_others = union(others().map(|other| self.writes[other]));
        let inherited_by_others = union(others().map(|other| self.inherited[other]));
        let runs_once = !self.is_in_inner_loop[at];

        if runs_once && updates_in_place(instruction) && result & written_by_others == 0 {
            if result & inherited_by_others == 0 {
                return BatchTreatment::Reduction;
            }
            if self.is_certain[at] && reads(instruction) & written_by_others == 0 {
                return BatchTreatment::Counter;
            }
        }

        let is_carried = result & (inherited_by_others | self.inherited[at]) != 0;
        let has_wide_operand = operands(instruction).iter().any(|rows| rows.count > 2);
        let restarts_round = instruction.target() == Some(0) && at + 1 < self.body.len();
        if is_carried || has_wide_operand || restarts_round || instruction.signals() {
            BatchTreatment::Scalar
        } else if calls_rand(instruction, code) && runs_once && self.is_certain[at] {
            BatchTreatment::Random
        } else if has_vector_form(instruction) {
            BatchTreatment::Vector
        } else {
            BatchTreatment::Scalar
        }
    }
}

fn target_of(instruction: &Instruction) -> Option<usize> {
    instruction.target().map(|target| target as usize)
}

/// Whether a computation reads its own result's register, and no operand is only a part of that.
fn updates_in_place(instruction: &Instruction) -> bool {
    let result = writes(instruction);
    let is_whole_or_apart = |set: RegisterSet| set == result || set & result == 0;
    matches!(instruction, Instruction::Compute(_))
        && reads(instruction) & result != 0
        && operands(instruction).into_iter().map(set_of).all(is_whole_or_apart)
}

fn calls_rand(instruction: &Instruction, code: &Code) -> bool {
    let Instruction::Library { call, .. } = instruction else { return false };
    code.calls[*call as usize].function == LibraryFunction::Rand
}
