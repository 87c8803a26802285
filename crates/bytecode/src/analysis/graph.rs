//! Basic blocks, and the edges between those of one function.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::NaturalLoop;
use crate::{Code, Instruction, Pc};

/// A block's place in [`ControlFlow::blocks`]. Blocks are in the order of their instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

impl BlockId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// Instructions that the same lanes run in a row. A warp changes paths only between blocks.
#[derive(Clone, Debug)]
pub struct BasicBlock {
    pub start: Pc,
    pub end: Pc,
    /// A call leads to what follows it. So does an exit, since lanes that leave hold up no others.
    pub successors: Vec<BlockId>,
    /// On the device, the first block that all ways from here must pass.
    pub join: BlockId,
    /// The index in [`ControlFlow::loops`] of the loop that starts here.
    pub heads: Option<usize>,
}

impl BasicBlock {
    pub fn last(&self) -> Pc {
        self.end - 1
    }
}

/// The basic blocks and the loops of all functions.
#[derive(Debug, Default)]
pub struct ControlFlow {
    pub blocks: Vec<BasicBlock>,
    pub loops: Vec<NaturalLoop>,
    /// The block of each instruction.
    block_of: Vec<BlockId>,
}

impl ControlFlow {
    #[inline(always)]
    pub fn block(&self, id: BlockId) -> &BasicBlock {
        &self.blocks[id.index()]
    }

    #[inline(always)]
    pub fn block_of(&self, pc: Pc) -> BlockId {
        self.block_of[pc as usize]
    }

    /// Where lanes that part at the end of this instruction's block meet again.
    #[inline]
    pub fn join_after(&self, pc: Pc) -> Pc {
        self.block(self.block(self.block_of(pc)).join).start
    }

    /// Adds the blocks and loops of the function that was lowered last.
    pub(crate) fn add_function(&mut self, function: Range<Pc>, code: &Code) {
        let first_block = self.blocks.len();
        let starts = block_starts(function.clone(), code);
        for pc in function.clone() {
            if starts.contains(&pc) {
                let join = BlockId::default();
                let successors = Vec::new();
                self.blocks.push(BasicBlock { start: pc, end: pc, successors, join, heads: None });
            }
            let current = self.blocks.len() - 1;
            self.blocks[current].end = pc + 1;
            self.block_of.push(BlockId(current as u32));
        }

        // The last instruction is the function's only way out.
        for index in first_block..self.blocks.len() - 1 {
            let successors = successors(self.blocks[index].last(), code).into_iter();
            self.blocks[index].successors = successors.map(|pc| self.block_of(pc)).collect();
        }

        self.find_loops(first_block, code);
        if function.start >= code.first_device_pc {
            self.find_joins(first_block);
        }
    }

    /// The instructions that can run from `start` on in its function, up to and including those
    /// at which `is_end` holds.
    pub fn reachable(&self, start: Pc, is_end: impl Fn(Pc) -> bool) -> Vec<Pc> {
        let mut reached = Vec::new();
        let mut entered = FxHashSet::default();
        let mut pending = vec![start];
        while let Some(first) = pending.pop() {
            let block = self.block(self.block_of(first));
            let end = (first..block.end).find(|&pc| is_end(pc));
            reached.extend(first..=end.unwrap_or(block.last()));
            if end.is_none() {
                let fresh = block.successors.iter().filter(|&&next| entered.insert(next));
                pending.extend(fresh.map(|&next| self.block(next).start));
            }
        }
        reached
    }
}

fn block_starts(function: Range<Pc>, code: &Code) -> FxHashSet<Pc> {
    let mut starts = FxHashSet::from_iter([function.start]);
    for pc in function {
        let instruction = code.instruction(pc);
        if instruction.effect().ends_block() {
            starts.insert(pc + 1);
            starts.extend(successors(pc, code));
        }
        // Lanes that call different functions come to the call again, in turns.
        if matches!(instruction, Instruction::Call { function, .. } if !function.is_constant()) {
            starts.insert(pc);
        }
    }
    starts
}

fn successors(pc: Pc, code: &Code) -> Vec<Pc> {
    let instruction = code.instruction(pc);
    if let Instruction::Switch { table, .. } = instruction {
        let table = &code.switches[*table as usize];
        let cases = table.cases.iter().map(|&(_, target)| target);
        return cases.chain([table.default]).collect();
    }
    let mut successors = Vec::new();
    if !matches!(instruction, Instruction::Jump { .. }) {
        successors.push(pc + 1);
    }
    successors.extend(instruction.target());
    successors
}
