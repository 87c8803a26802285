//! Which objects each access of a kernel may name, as far as registers tell.
//!
//! The high word of a pointer names its object. Those words are followed from the constants, which
//! hold the kernel's arguments and the addresses of its variables, through copies and calls.

use rustc_hash::FxHashMap;
use warpscope_lang::ir::FunctionId;
use warpscope_lang::ops::Op;

use super::callee;
use crate::{Code, Instruction, Pc, Processor, Reg, RegisterRows};

/// A set of the places in `Pointees::constants`. The highest bit stands for any object at all.
type RootSet = u64;
const UNKNOWN: RootSet = 1 << 63;
/// The analysis gives up after looking at this many instructions and registers.
const BUDGET: usize = 2_000_000;
const DEEPEST_CALL: u32 = 16;

/// The objects that each load, store and atomic of one kernel may name.
#[derive(Debug, Default)]
pub struct Pointees {
    constants: Vec<Reg>,
    by_access: FxHashMap<Pc, RootSet>,
    is_complete: bool,
    effort: usize,
}

impl Pointees {
    pub fn of(code: &Code, kernel: FunctionId) -> Self {
        let mut pointees = Self::default();
        pointees.is_complete = pointees.follow_function(code, kernel, &[], 0).is_some();
        pointees
    }

    /// The constants that may be the high word of an access's pointer. `None` if anything may.
    /// A pointer to a local has none.
    pub fn high_words(&self, access: Pc) -> Option<impl Iterator<Item = Reg>> {
        let roots = self.by_access.get(&access).copied().unwrap_or(0);
        if !self.is_complete || roots & UNKNOWN != 0 {
            return None;
        }
        let places = self.constants.iter().enumerate();
        let members = places.filter(move |(place, _)| roots >> place & 1 == 1);
        Some(members.map(|(_, &constant)| constant))
    }

    /// Follows a function whose frame starts as `passed`, and gives the frame as it returns.
    fn follow_function(
        &mut self,
        code: &Code,
        id: FunctionId,
        passed: &[RootSet],
        depth: u32,
    ) -> Option<Vec<RootSet>> {
        if depth >= DEEPEST_CALL {
            return None;
        }
        let function = code.function(id, Processor::Device)?;
        let rows = (function.rows as usize).max(passed.len());
        let mut start = passed.to_vec();
        start.resize(rows, 0);

        let entry = code.flow.block_of(function.entry);
        let mut frames = FxHashMap::from_iter([(entry, start)]);
        let mut pending = vec![entry];
        let mut returned = vec![0; rows];
        while let Some(id) = pending.pop() {
            let block = code.flow.block(id);
            self.effort += (block.end - block.start) as usize + rows;
            if self.effort > BUDGET {
                return None;
            }
            let mut frame = frames[&id].clone();
            for pc in block.start..block.end {
                self.follow(code, pc, &mut frame, depth)?;
            }
            if *code.instruction(block.last()) == Instruction::Return {
                merge(&mut returned, &frame);
            }
            for &next in &block.successors {
                let is_new = !frames.contains_key(&next);
                let known = frames.entry(next).or_insert_with(|| vec![0; rows]);
                let has_grown = merge(known, &frame);
                if (has_grown || is_new) && !pending.contains(&next) {
                    pending.push(next);
                }
            }
        }
        Some(returned)
    }

    fn follow(&mut self, code: &Code, pc: Pc, frame: &mut [RootSet], depth: u32) -> Option<()> {
        let instruction = code.instruction(pc);
        let pointer = match instruction {
            Instruction::Load(load) => Some(load.address.base),
            Instruction::Store(store) => Some(store.address.base),
            Instruction::Update(update) => Some(update.pointer),
            _ => None,
        };
        if let Some(pointer) = pointer {
            let roots = self.roots(pointer.plus(1), frame);
            *self.by_access.entry(pc).or_default() |= roots;
        }

        let defs = instruction.defs();
        let results = match *instruction {
            Instruction::Compute(copy) if matches!(copy.op, Op::Move32 | Op::Move64) => {
                self.all_roots(copy.operands[0].rows(defs.count), frame)
            }
            Instruction::Compute(select) if matches!(select.op, Op::Select32 | Op::Select64) => {
                let mut either = self.all_roots(select.operands[1].rows(defs.count), frame);
                merge(&mut either, &self.all_roots(select.operands[2].rows(defs.count), frame));
                either
            }
            Instruction::Locate { address, .. } => {
                vec![UNKNOWN, self.roots(address.base.plus(1), frame)]
            }
            Instruction::Allocate(_) => vec![UNKNOWN, 0],
            Instruction::Call { function, result, arguments } => {
                let passed =
                    self.all_roots(result.first.rows(result.count + arguments.count), frame);
                self.follow_function(code, callee(code, function)?, &passed, depth + 1)?
            }
            _ => Vec::new(),
        };
        for (row, register) in defs.iter().enumerate() {
            *frame.get_mut(register.index())? = results.get(row).copied().unwrap_or(UNKNOWN);
        }
        Some(())
    }

    fn all_roots(&mut self, rows: RegisterRows, frame: &[RootSet]) -> Vec<RootSet> {
        rows.iter().map(|register| self.roots(register, frame)).collect()
    }

    fn roots(&mut self, register: Reg, frame: &[RootSet]) -> RootSet {
        if !register.is_constant() {
            return frame.get(register.index()).copied().unwrap_or(UNKNOWN);
        }
        match self.constants.iter().position(|&known| known == register) {
            Some(place) => 1 << place,
            None if self.constants.len() == UNKNOWN.ilog2() as usize => UNKNOWN,
            None => {
                self.constants.push(register);
                1 << (self.constants.len() - 1)
            }
        }
    }
}

/// Adds the roots of `other` to those of `frame`, and tells whether any were new.
fn merge(frame: &mut [RootSet], other: &[RootSet]) -> bool {
    let mut has_grown = false;
    for (roots, more) in frame.iter_mut().zip(other) {
        has_grown |= more & !*roots != 0;
        *roots |= more;
    }
    has_grown
}
