//! Loops. Lowering keeps to the order of the source, so each is a range of blocks.

use std::ops::Range;

use super::counters::counters;
use super::{BlockId, ControlFlow};
use crate::{Code, Pc, Reg};

/// The blocks of one loop. Two loops are either apart, or one holds the other.
#[derive(Debug)]
pub struct NaturalLoop {
    pub header: BlockId,
    /// The last block, which goes back to the header unless `goto`s have tangled two loops.
    pub latch: BlockId,
    pub instructions: Range<Pc>,
    /// The registers that the loop only accumulates in, if it is small and on the device.
    pub counters: Vec<Reg>,
}

impl NaturalLoop {
    pub fn contains(&self, block: BlockId) -> bool {
        (self.header..=self.latch).contains(&block)
    }

    /// The registers of the frame that the loop may change.
    pub fn written(&self, code: &Code) -> Vec<Reg> {
        let defs = self.instructions.clone().flat_map(|pc| code.instruction(pc).defs().iter());
        let mut written: Vec<u32> = defs.map(|register| register.0).collect();
        written.sort_unstable();
        written.dedup();
        written.into_iter().map(Reg).collect()
    }
}

impl ControlFlow {
    /// The loop that a backward branch goes round.
    pub fn loop_closed_by(&self, branch: Pc, code: &Code) -> Option<&NaturalLoop> {
        let target = code.instruction(branch).target().filter(|&target| target <= branch)?;
        Some(&self.loops[self.block(self.block_of(target)).heads?])
    }

    /// Finds the loops among the blocks from `first` on, inner ones first.
    pub(super) fn find_loops(&mut self, first: usize, code: &Code) {
        let mut latches = vec![None; self.blocks.len() - first];
        for (index, block) in self.blocks.iter().enumerate().skip(first) {
            for header in block.successors.iter().filter(|next| next.index() <= index) {
                latches[header.index() - first] = Some(index);
            }
        }

        for header in (first..self.blocks.len()).rev() {
            let Some(mut latch) = latches[header - first] else { continue };
            // A loop that starts inside this one has to end inside it too.
            let mut inner = header + 1;
            while inner <= latch {
                inner = latches[inner - first].unwrap_or(inner);
                latch = latch.max(inner);
                inner += 1;
            }
            latches[header - first] = Some(latch);

            let instructions = self.blocks[header].start..self.blocks[latch].end;
            self.blocks[header].heads = Some(self.loops.len());
            self.loops.push(NaturalLoop {
                header: BlockId(header as u32),
                latch: BlockId(latch as u32),
                counters: counters(instructions.clone(), code),
                instructions,
            });
        }
    }
}
